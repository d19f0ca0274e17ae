import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type App, test as base, expect } from "../e2e/harness.ts";
import { ALL_DRIVERS, type Driver, type DRIVERS, type StartDriver } from "./drivers.ts";
import { DONE, type MockModel, type ModelScript, startMockModel } from "./mock-model.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

export { expect };
export type AgentId = keyof typeof DRIVERS;
type AnyAgentId = keyof typeof ALL_DRIVERS;

export const MARKER = "mark\u200ber";
export const ESCAPED = String.raw`mark\u200ber`;

export function getAgentExecutable(id: AnyAgentId): string {
  return getInstalledPath(id, ALL_DRIVERS[id].program);
}

/** `id` is a key of `packages.json`, and `path` is relative to its `node_modules`. */
export function getInstalledPath(id: string, path: string): string {
  const installDirectory = process.env.PLAINSIGHT_TEST_AGENTS;
  if (!installDirectory)
    throw new Error("Start these tests with `npm run test:agents`, which keeps the agents offline.");
  return join(installDirectory, id, "node_modules", path);
}

export function writeSettings(home: string, files: ReturnType<Driver["files"]>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Returns the agents that have a self-approving mode, each with the options that start it in that mode. */
export function listSelfApprovingAgents() {
  return (Object.entries(ALL_DRIVERS) as [AnyAgentId, StartDriver][]).flatMap(
    ([id, { selfApproving, createShellCall }]) =>
      selfApproving ? [{ id, createShellCall, ...selfApproving }] : [],
  );
}

/** Returns how each request in history ended, newest first. */
export async function listEndings(app: App): Promise<string[]> {
  const { entries } = await app.invokeAction("searchHistory", { filter: {} });
  return entries.map(({ ending, by }) => `${ending} by ${by}`);
}

/** Waits for the reply that follows the results of the calls. OpenCode shows `DONE` earlier, as the session's title. */
export async function waitForReply(session: Terminal & Pick<MockModel, "getToolResults">): Promise<void> {
  await expect.poll(session.getToolResults).not.toBe("");
  await expect.poll(session.getScreen).toContain(DONE);
}

export async function expectMarker(app: App): Promise<void> {
  await expect.poll(() => readdirSync(app.projectDirectory)).toContain(MARKER);
}

/** An agent ignores keys for a moment after it draws a prompt, so they are pressed until it goes. */
export async function answerPrompt(terminal: Terminal, prompt: RegExp, key: string): Promise<void> {
  await expect.poll(terminal.getScreen).toMatch(prompt);
  await expect(async () => {
    terminal.press(key);
    await expect.poll(terminal.getScreen, { timeout: 2000 }).not.toMatch(prompt);
  }).toPass({ timeout: 20_000 });
}

interface StartOptions {
  /** Flags for `plainsight connect`, or `false` to leave the agent unconnected. */
  connect?: string[] | false;
  /** Overrides the driver's `args`. */
  args?: string[];
  /** Added to the driver's `env`. */
  env?: Record<string, string>;
}

interface Fixtures {
  /** Opens a terminal in the project directory. A failure prints its last screen. */
  terminal: (command: string[], env: Record<string, string>) => Terminal;
  /** Starts a real agent, whose model makes these calls. `getToolResults` returns what the model receives. */
  agent: (
    id: AnyAgentId,
    calls: ModelScript,
    options?: StartOptions,
  ) => Promise<Terminal & { getToolResults: () => string }>;
}

export const test = base.extend<Fixtures>({
  terminal: async ({ stopped: app }, use, info) => {
    const terminals: Terminal[] = [];
    await use((command, env) => {
      const socket = join(app.home, `tmux-${terminals.length}`);
      const baseEnv = { HOME: app.home, PATH: app.env.PATH, LANG: "C.UTF-8", SHELL: "/bin/bash" };
      terminals.push(openTerminal(socket, command, app.projectDirectory, { ...baseEnv, ...env }));
      return terminals.at(-1)!;
    });
    for (const terminal of terminals) {
      if (info.status !== info.expectedStatus && terminal.isOpen())
        console.log(terminal.getScreen().replace(/\n\s*\n/g, "\n"));
      terminal.close();
    }
  },

  agent: async ({ stopped: app, terminal }, use) => {
    const closers: (() => void)[] = [];
    await use(async (id, calls, { connect = [], args = ALL_DRIVERS[id].args, env } = {}) => {
      const driver: StartDriver = ALL_DRIVERS[id];
      const model = await startMockModel(calls);
      closers.push(model.close);
      writeSettings(app.home, driver.files(model.url, app.projectDirectory));
      if (connect)
        expect(await app.runCli(["connect", id, "--yes", ...connect])).toMatchObject({ status: 0 });
      const launcher = driver.interpreter ? [driver.interpreter] : [];
      const session = terminal([...launcher, getAgentExecutable(id), ...args], {
        ...driver.env(model.url),
        ...env,
      });
      if (connect && id === "codex") await trustHooks(session);
      return { ...session, getToolResults: model.getToolResults };
    });
    for (const stop of closers) stop();
  },
});

/** The step that `plainsight connect codex` leaves to the user. */
export async function trustHooks(codex: Terminal): Promise<void> {
  await answerPrompt(codex, /› 1\. Review hooks/, "Down");
  await answerPrompt(codex, /› 2\. Trust all/, "Enter");
}
