import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { expect } from "@playwright/test";
import { type AgentProcess, isAgentProcessAlive } from "../../main/terminal/agent-process.ts";
import { readProcessFile } from "../../main/terminal/process-table.ts";
import { canShowTerminal, isTerminalInFront, showTerminal } from "../../main/terminal/terminals.ts";
import { xdotool } from "./desktop.ts";
import { startOriginRecorder } from "./origin-recorder.ts";
import {
  getActiveWindowId,
  IDLE_COMMAND,
  provideTerminals,
  type StubAgent,
  type TestTerminals,
} from "./terminals.ts";
import { test as base } from "./virtual-desktop.ts";

interface Fixtures {
  terminals: TestTerminals;
  /** Runs a `notify` hook in `agent`, with `env` added, and returns the process that it identifies. */
  identifyAgent: (agent: StubAgent, env?: Record<string, string>) => Promise<AgentProcess>;
}

const test = base.extend<Fixtures>({
  terminals: provideTerminals,
  identifyAgent: async ({ terminals }, use) => {
    const recorder = await startOriginRecorder(join(terminals.directory, "app.sock"));
    await use(async (agent, env) => {
      await agent.runHook(recorder.hook.line, {}, env);
      const agentProcess = recorder.agentProcesses.pop();
      expect(agentProcess?.pid).toBe(agent.pid);
      return agentProcess!;
    });
    recorder.close();
  },
});

test.skip(process.platform !== "linux", "It drives X11 and reads /proc.");

async function expectNoMatch(agentProcess: AgentProcess): Promise<void> {
  for (const action of [canShowTerminal, showTerminal, isTerminalInFront])
    expect(await action(agentProcess), action.name).toBe(false);
}

/** Returns a tmux server with a client, and an agent in a window that the client does not display. */
async function startBackgroundPane(terminals: TestTerminals, launcher?: string[]) {
  const tmux = terminals.startTmuxServer(launcher);
  const agent = await tmux.startAgent(["new-window", "-d"]);
  const windowId = await tmux.attachXterm("main");
  return { tmux, agent, windowId };
}

test.describe("X11", () => {
  test("raises the agent's minimized window, whatever WINDOWID claims", async ({
    terminals,
    identifyAgent,
  }) => {
    const agent = await terminals.startXtermAgent();
    expect(await isTerminalInFront(await identifyAgent(agent))).toBe(true);
    xdotool("windowminimize", "--sync", agent.windowId);
    const otherWindowId = await terminals.openXterm();
    const agentProcess = await identifyAgent(agent, { WINDOWID: String(otherWindowId) });
    expect(await canShowTerminal(agentProcess)).toBe(true);
    expect(await isTerminalInFront(agentProcess)).toBe(false);
    expect(await showTerminal(agentProcess)).toBe(true);
    expect(getActiveWindowId()).toBe(agent.windowId);
  });

  test("needs WINDOWID when one process has several windows", async ({ terminals, identifyAgent }) => {
    const agent = await terminals.startXtermAgent(["env", "-u", "WINDOWID"]);
    const otherWindowId = await terminals.openXterm();
    const setPid = [
      "-f",
      "_NET_WM_PID",
      "32c",
      "-set",
      "_NET_WM_PID",
      xdotool("getwindowpid", agent.windowId),
    ];
    await once(spawn("xprop", ["-id", String(otherWindowId), ...setPid]), "exit");
    await expectNoMatch(await identifyAgent(agent));
    expect(await showTerminal(await identifyAgent(agent, { WINDOWID: String(agent.windowId) }))).toBe(true);
    expect(getActiveWindowId()).toBe(agent.windowId);
  });

  test("has no match for an agent without a controlling terminal", async ({ terminals, identifyAgent }) => {
    await expectNoMatch(await identifyAgent(await terminals.startXtermAgent(["setsid", "--fork", "--wait"])));
  });

  test("has no match once the agent has exited", async ({ terminals, identifyAgent }) => {
    const agent = await terminals.startXtermAgent(["/bin/sh", "-c", '"$@"; exec cat', "sh"]);
    const agentProcess = await identifyAgent(agent);
    process.kill(agent.pid, "SIGKILL");
    await expect.poll(() => isAgentProcessAlive(agentProcess)).toBe(false);
    await expectNoMatch(agentProcess);
  });

  test("ignores relative PATH entries, and has no match without xdotool", async ({
    terminals,
    identifyAgent,
  }) => {
    const agentProcess = await identifyAgent(await terminals.startXtermAgent());
    const markerPath = join(terminals.directory, "marker");
    writeFileSync(join(terminals.directory, "xdotool"), `#!/bin/sh\n: >${markerPath}\n`, { mode: 0o755 });
    const { PATH } = process.env;
    process.env.PATH = relative(process.cwd(), terminals.directory);
    await expectNoMatch(agentProcess).finally(() => Object.assign(process.env, { PATH }));
    expect(existsSync(markerPath)).toBe(false);
  });
});

test.describe("tmux", () => {
  test("switches session, window and pane, and raises the client's window", async ({
    terminals,
    identifyAgent,
  }) => {
    const tmux = terminals.startTmuxServer();
    tmux.runCommand("new-session", "-d", "-s", "work", ...IDLE_COMMAND);
    tmux.runCommand("new-window", "-d", "-t", "work:5", ...IDLE_COMMAND);
    const agent = await tmux.startAgent(["split-window", "-d", "-t", "work:5"]);
    const windowId = await tmux.attachXterm("main");
    const otherWindowId = await terminals.openXterm();
    const agentProcess = await identifyAgent(agent, { WINDOWID: String(otherWindowId) });
    expect(await canShowTerminal(agentProcess)).toBe(true);
    expect(tmux.listDisplayedPanes()).toEqual(["%0"]);

    expect(await showTerminal(agentProcess)).toBe(true);
    expect(tmux.listDisplayedPanes()).toEqual([agent.paneId]);
    expect(getActiveWindowId()).toBe(windowId);
    expect(await isTerminalInFront(agentProcess)).toBe(true);

    await terminals.focusWindow(otherWindowId);
    expect(await isTerminalInFront(agentProcess)).toBe(false);
    await terminals.focusWindow(windowId);
    tmux.runCommand("select-pane", "-t", "work:5.0");
    expect(await isTerminalInFront(agentProcess)).toBe(false);
  });

  test("needs a client on the pane's session, or exactly one client", async ({
    terminals,
    identifyAgent,
  }) => {
    const tmux = terminals.startTmuxServer();
    const agent = await tmux.startAgent(["new-session", "-d", "-s", "work"]);
    const agentProcess = await identifyAgent(agent);
    await expectNoMatch(agentProcess);
    await tmux.attachXterm("main");
    const otherWindowId = await tmux.attachXterm("main");
    await expectNoMatch(agentProcess);
    const windowId = await tmux.attachXterm("work");
    await terminals.focusWindow(otherWindowId);
    expect(await showTerminal(agentProcess)).toBe(true);
    expect(getActiveWindowId()).toBe(windowId);
    expect(tmux.listDisplayedPanes().sort()).toEqual(["%0", "%0", agent.paneId]);
  });

  test("follows a client that runs in another tmux", async ({ terminals, identifyAgent }) => {
    const innerTmux = terminals.startTmuxServer();
    const agent = await innerTmux.startAgent(["new-window", "-d"]);
    const outerTmux = terminals.startTmuxServer();
    outerTmux.runCommand("new-window", "-d", "tmux", "-S", innerTmux.socketPath, "attach-session");
    await expect.poll(innerTmux.listDisplayedPanes).toEqual(["%0"]);
    const windowId = await outerTmux.attachXterm("main");
    await terminals.openXterm();
    expect(await showTerminal(await identifyAgent(agent))).toBe(true);
    expect([innerTmux.listDisplayedPanes(), outerTmux.listDisplayedPanes()]).toEqual([["%1"], ["%1"]]);
    expect(getActiveWindowId()).toBe(windowId);
  });

  test("rejects a pane in which the agent does not run", async ({ terminals, identifyAgent }) => {
    const { tmux, agent } = await startBackgroundPane(terminals);
    await expectNoMatch(await identifyAgent(agent, { TMUX_PANE: "%0" }));
    const TMUX = tmux.runCommand("display-message", "-p", "#{socket_path},#{pid},0");
    const xtermAgent = await terminals.startXtermAgent();
    expect(await showTerminal(await identifyAgent(xtermAgent, { TMUX, TMUX_PANE: agent.paneId }))).toBe(true);
    expect(tmux.listDisplayedPanes()).toEqual(["%0"]);
  });

  test("never connects to a socket that replaced the server's, nor starts a server", async ({
    terminals,
    identifyAgent,
  }) => {
    const { tmux, agent } = await startBackgroundPane(terminals);
    const agentProcess = await identifyAgent(agent);
    expect(await canShowTerminal(agentProcess)).toBe(true);
    let connectionCount = 0;
    const otherServer = createServer((connection) => {
      connectionCount++;
      connection.destroy();
    });
    await once(otherServer.unref().listen(`${tmux.socketPath}.other`), "listening");
    renameSync(`${tmux.socketPath}.other`, tmux.socketPath);
    await expectNoMatch(agentProcess);
    otherServer.close();
    expect(connectionCount).toBe(0);

    rmSync(tmux.socketPath);
    await expectNoMatch(agentProcess);
    expect(existsSync(tmux.socketPath)).toBe(false);
  });

  test("rejects a server that is more confined than the app", async ({ terminals, identifyAgent }) => {
    test.skip(
      /NoNewPrivs:\s+1/.test(readProcessFile(process.pid, "status")!),
      "The test itself is confined.",
    );
    const { agent } = await startBackgroundPane(terminals, ["setpriv", "--no-new-privs"]);
    await expectNoMatch(await identifyAgent(agent));
  });
});
