import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { HookCommand } from "../../app/agents/hook-command.ts";
import { isAgentProcessAlive } from "../../main/terminal/agent-process.ts";
import { canShowTerminal, isTerminalInFront, showTerminal } from "../../main/terminal/terminals.ts";
import { startOriginRecorder } from "../e2e/origin-recorder.ts";
import { getActiveWindowId, provideTerminals, type TestTerminals } from "../e2e/terminals.ts";
import { DRIVERS } from "./drivers.ts";
import { startMockModel } from "./mock-model.ts";
import {
  type AgentId,
  answerPrompt,
  test as base,
  expect,
  getAgentExecutable,
  writeSettings,
} from "./session.ts";

function createHooks(event: string, command: string): object {
  return { hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } };
}

/** For each agent, the settings file and the settings that run a hook when a session starts. */
const HOOK_SETTINGS = {
  "claude-code": ({ line }) => [".claude/settings.json", createHooks("SessionStart", line)],
  codex: ({ portableLine }) => [".codex/hooks.json", createHooks("SessionStart", portableLine)],
  gemini: ({ line }) => [".gemini/settings.json", createHooks("SessionStart", line)],
  qwen: ({ line }) => [".qwen/settings.json", createHooks("SessionStart", line)],
  copilot: ({ line }) => [
    ".copilot/hooks/test.json",
    { version: 1, hooks: { sessionStart: [{ type: "command", bash: line }] } },
  ],
} satisfies Partial<Record<AgentId, (hook: HookCommand) => [string, object]>>;

interface Fixtures {
  terminals: TestTerminals;
  recorder: Awaited<ReturnType<typeof startOriginRecorder>>;
  /** Installs the recorder's hook in an agent's settings, and returns the agent's environment. */
  configureAgent: (id: keyof typeof HOOK_SETTINGS) => Record<string, string>;
}

const test = base.extend<Fixtures>({
  terminals: provideTerminals,
  recorder: async ({ terminals }, use) => {
    const recorder = await startOriginRecorder(join(terminals.directory, "app.sock"));
    await use(recorder);
    recorder.close();
  },
  configureAgent: async ({ stopped: app, recorder }, use) => {
    const model = await startMockModel([]);
    await use((id) => {
      const files: Record<string, string | object> = DRIVERS[id].files(model.url, app.projectDirectory);
      const [path, settings] = HOOK_SETTINGS[id](recorder.hook);
      writeSettings(app.home, { ...files, [path]: { ...(files[path] as object), ...settings } });
      return DRIVERS[id].env(model.url);
    });
    model.close();
  },
});

/** Attaches an xterm to the server that the `terminal` fixture started at `index`. */
function attachXterm(terminals: TestTerminals, home: string, index: number): Promise<number> {
  return terminals.openXterm(["tmux", "-S", join(home, `tmux-${index}`), "attach-session"]);
}

for (const id of ["claude-code", "gemini", "qwen", "copilot"] as const) {
  test(`${id}: a hook leads to the agent's pane`, async ({
    stopped: app,
    terminal,
    terminals,
    recorder,
    configureAgent,
  }) => {
    // An agent that pasted this value into the hook's line would break its quoting.
    const env = { ...configureAgent(id), WINDOWID: `1"'` };
    terminal([getAgentExecutable(id), ...DRIVERS[id].args], env);
    await expect.poll(() => recorder.agentProcesses).toHaveLength(1);
    const agentProcess = recorder.agentProcesses[0]!;
    expect(agentProcess.origin.tmux).toMatchObject({ socketPath: join(app.home, "tmux-0"), paneId: "%0" });
    await attachXterm(terminals, app.home, 0);
    await terminals.openXterm();
    await expect.poll(() => showTerminal(agentProcess)).toBe(true);
    expect(await isTerminalInFront(agentProcess)).toBe(true);
    expect(isAgentProcessAlive(agentProcess)).toBe(true);
  });
}

test("codex: sessions of one daemon are matched by directory", async ({
  stopped: app,
  terminal,
  terminals,
  recorder,
  configureAgent,
}) => {
  const env = configureAgent("codex");
  const subdirectory = join(app.projectDirectory, "api");
  mkdirSync(subdirectory);
  const firstTerminal = terminal([getAgentExecutable("codex"), "go"], env);
  await answerPrompt(firstTerminal, /› 1\. Review hooks/, "Down");
  await answerPrompt(firstTerminal, /› 2\. Trust all/, "Enter");
  await expect.poll(() => recorder.agentProcesses).toHaveLength(1);
  terminal([getAgentExecutable("codex"), "-C", subdirectory, "go"], env);
  await expect.poll(() => recorder.agentProcesses).toHaveLength(2);
  terminal([getAgentExecutable("codex"), "go"], env);
  await expect.poll(() => recorder.agentProcesses).toHaveLength(3);

  const agentProcesses = recorder.agentProcesses.map((agentProcess) => agentProcess!);
  expect(new Set(agentProcesses.map(({ pid }) => pid)).size).toBe(1);
  const windowIds: number[] = [];
  for (const index of agentProcesses.keys()) windowIds.push(await attachXterm(terminals, app.home, index));
  for (const index of [0, 1]) {
    await expect.poll(() => showTerminal(agentProcesses[index]!)).toBe(true);
    expect(getActiveWindowId()).toBe(windowIds[index]);
  }
  // The third session shares its directory with a client that was already running.
  expect(await canShowTerminal(agentProcesses[2]!)).toBe(false);
  firstTerminal.hangUp();
  await expect.poll(() => canShowTerminal(agentProcesses[0]!)).toBe(false);
});
