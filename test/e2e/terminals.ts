/** Real xterm windows and tmux servers, with a stub agent that runs hooks inside them. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { xdotool } from "./desktop.ts";

export interface StubAgent {
  pid: number;
  /** Runs a hook's `line` as a child of the agent, with `env` added, and returns its output. */
  runHook: (line: string, payload?: unknown, env?: Record<string, string>) => Promise<string>;
}

export interface TmuxServer {
  socketPath: string;
  runCommand: (...args: string[]) => string;
  /** Starts an agent in the pane that `args` creates, for example `["split-window", "-d", "-t", "main"]`. */
  startAgent: (args: string[]) => Promise<StubAgent & { paneId: string }>;
  /** Attaches a client in a new xterm, and returns the window's id. */
  attachXterm: (sessionName: string) => Promise<number>;
  /** Returns the id of the pane that each client displays. */
  listDisplayedPanes: () => string[];
}

/** Keeps a pane or a window open until its terminal closes. */
export const IDLE_COMMAND = ["cat", "-"];

export function getActiveWindowId(): number | undefined {
  try {
    return Number(execFileSync("xdotool", ["getactivewindow"], { encoding: "utf8", stdio: "pipe" }));
  } catch {
    return undefined;
  }
}

/** Use it as a fixture: `terminals: provideTerminals`. */
export async function provideTerminals({}, use: (terminals: TestTerminals) => Promise<void>): Promise<void> {
  const terminals = new TestTerminals();
  await use(terminals);
  await terminals.close();
}

export class TestTerminals {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), "ps-terminal-")));
  readonly #env = {
    PATH: process.env.PATH,
    DISPLAY: process.env.DISPLAY,
    HOME: this.directory,
    LANG: "C.UTF-8",
  };
  readonly #cleanups: (() => unknown)[] = [];
  #pathCount = 0;

  /** Opens an xterm that runs `command`, and returns its window's id once it has the focus. */
  async openXterm(command = IDLE_COMMAND): Promise<number> {
    const idPath = this.#createPath();
    const script = 'echo "$WINDOWID" >"$0"; exec "$@"';
    const xterm = spawn("xterm", ["-e", "/bin/sh", "-c", script, idPath, ...command], {
      cwd: this.directory,
      env: this.#env,
      stdio: "ignore",
    });
    const exited = once(xterm, "exit");
    this.#cleanups.push(() => xterm.kill("SIGKILL") && exited);
    let windowId = 0;
    await expect(() => {
      windowId = Number(readFileSync(idPath, "utf8"));
      // Fails until the window manager has adopted the window.
      execFileSync("xdotool", ["get_desktop_for_window", String(windowId)], { stdio: "pipe" });
    }).toPass({ intervals: [25], timeout: 20_000 });
    await this.focusWindow(windowId);
    return windowId;
  }

  async focusWindow(windowId: number): Promise<void> {
    xdotool("windowactivate", windowId);
    await expect.poll(getActiveWindowId, { intervals: [25] }).toBe(windowId);
  }

  /** Starts an agent in a new xterm, without tmux. `launcher` precedes the agent's command. */
  startXtermAgent(launcher: string[] = []): Promise<StubAgent & { windowId: number }> {
    return this.startAgent(async (command) => ({
      windowId: await this.openXterm([...launcher, ...command]),
    }));
  }

  /** Starts an agent with `launchCommand`, and adds the fields that this returns to the result. */
  async startAgent<Fields>(
    launchCommand: (command: string[]) => Fields | Promise<Fields>,
  ): Promise<StubAgent & Fields> {
    const controlPath = this.#createPath();
    const server = createServer();
    this.#cleanups.push(() => server.close());
    await once(server.listen(controlPath), "listening");
    const connected = once(server, "connection");
    const fields = await launchCommand([
      process.execPath,
      join(import.meta.dirname, "stub-agent.mjs"),
      controlPath,
    ]);
    const [connection] = (await connected) as [Socket];
    this.#cleanups.push(() => connection.destroy());
    const replies = createInterface({ input: connection })[Symbol.asyncIterator]();
    const readReply = async () => JSON.parse((await replies.next()).value);
    const runHook: StubAgent["runHook"] = (line, payload = {}, env = {}) => {
      connection.write(`${JSON.stringify({ line, payload, env })}\n`);
      return readReply();
    };
    return { pid: await readReply(), runHook, ...fields };
  }

  /** Starts a server with one idle session, `main`, and no client. `launcher` precedes the server's command. */
  startTmuxServer(launcher: string[] = []): TmuxServer {
    const socketPath = this.#createPath();
    const tmuxCommand = ["tmux", "-f", "/dev/null", "-S", socketPath];
    const execute = ([program = "", ...args]: string[]) =>
      execFileSync(program, args, { cwd: this.directory, env: this.#env, encoding: "utf8" }).trim();
    const runCommand = (...args: string[]) => execute([...tmuxCommand, ...args]);
    const listDisplayedPanes = () =>
      runCommand("list-clients", "-F", "#{pane_id}").split("\n").filter(Boolean);
    const serverPid = execute([
      ...launcher,
      ...tmuxCommand,
      "new-session",
      "-dP",
      "-F#{pid}",
      "-smain",
      ...IDLE_COMMAND,
    ]);
    this.#cleanups.push(() => process.kill(Number(serverPid)));
    return {
      socketPath,
      runCommand,
      listDisplayedPanes,
      startAgent: (args) =>
        this.startAgent((command) => ({ paneId: runCommand(...args, "-P", "-F#{pane_id}", ...command) })),
      attachXterm: async (sessionName) => {
        const clientCount = listDisplayedPanes().length;
        const windowId = await this.openXterm([...tmuxCommand, "attach-session", "-t", sessionName]);
        await expect.poll(listDisplayedPanes, { intervals: [25] }).toHaveLength(clientCount + 1);
        return windowId;
      },
    };
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanups.splice(0).reverse()) await cleanUp();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  }

  #createPath(): string {
    return join(this.directory, String(this.#pathCount++));
  }
}
