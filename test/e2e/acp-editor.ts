import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const EDITOR_INFO = { name: "test-editor", version: "1" };
const AIR_META = {
  jetbrains: { air: { version: 1, capabilities: ["diffPatch", "nativeSubagentSessions"] } },
};

/** The `initialize` parameters that make an agent send each of its message formats. */
export const INITIALIZE_PARAMS = {
  v1: { protocolVersion: 1, clientCapabilities: { subagents: {} } },
  v2: { protocolVersion: 2, info: EDITOR_INFO, capabilities: { subagents: {} } },
  air: { protocolVersion: 1, clientCapabilities: { _meta: AIR_META } },
};

/** A minimal ACP client, in the role of an editor. It never answers a permission request by itself. */
export class AcpEditor {
  /** Every line that it received. */
  readonly lines: string[] = [];
  readonly permissionRequests = [];
  readonly child;
  stderr = "";
  readonly #responseHandlers = new Map();
  #lastId = 0;

  constructor([program, ...args]: string[], options: { cwd: string; env: Record<string, string> }) {
    this.child = spawn(program, args, options);
    this.child.stdin.on("error", () => {});
    this.child.stderr.on("data", (text) => (this.stderr += text));
    createInterface({ input: this.child.stdout }).on("line", (line) => {
      this.lines.push(line);
      const message = line.startsWith("{") ? JSON.parse(line) : {};
      if (message.method === "session/request_permission") this.permissionRequests.push(message);
      else if (message.method === undefined) this.#responseHandlers.get(message.id)?.(message);
    });
  }

  sendMessage(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** Resolves to the whole response. */
  sendRequest(method: string, params: object) {
    const id = ++this.#lastId;
    this.sendMessage({ id, method, params });
    return new Promise((resolve) => this.#responseHandlers.set(id, resolve));
  }

  /** Returns the id of a new session in `cwd`. */
  async startSession(cwd: string, initializeParams: object = INITIALIZE_PARAMS.v1): Promise<string> {
    await this.sendRequest("initialize", initializeParams);
    const response = await this.sendRequest("session/new", { cwd, mcpServers: [] });
    if (response.error) throw new Error(JSON.stringify(response.error));
    return response.result.sessionId;
  }

  sendPrompt(sessionId: string, text: string) {
    return this.sendRequest("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  }

  selectOption({ id, params }, kind: string): void {
    const { optionId } = params.options.find((option) => option.kind === kind);
    this.sendMessage({ id, result: { outcome: { outcome: "selected", optionId } } });
  }

  async close(): Promise<void> {
    // Cline ignores SIGTERM, and exits at the end of its input.
    this.child.stdin.end();
    if (this.child.kill()) await Promise.race([once(this.child, "exit"), sleep(3000)]);
  }
}
