import type { AppClient } from "./app-client.ts";
import type { AcpMessage, ToolCallUpdate } from "./json-rpc.ts";

/** An agent reports `requires_action` just before its permission request, which a card or a rule may answer. */
const WAITING_DELAY_MS = 250;

/** Reports the start and end of turns. In ACP v1 a turn ends with its prompt's response, in v2 with a `state_update`. */
export class TurnReporter {
  readonly #app: AppClient;
  readonly #runningSessions = new Set<string>();
  readonly #waitingTimers = new Map<string, NodeJS.Timeout>();

  constructor(app: AppClient) {
    this.#app = app;
  }

  /** Returns the handler of the prompt's response. */
  startTurn(sessionId: string, blocks: unknown): (result: AcpMessage["result"]) => void {
    const texts = Array.isArray(blocks) ? blocks.map((block: { text?: unknown } | null) => block?.text) : [];
    const prompt = texts.filter((text) => typeof text === "string").join(" ");
    this.#app.reportActivity(sessionId, "prompted", { prompt });
    return (result) => {
      const isAcknowledgement = result?.messageId !== undefined && result.stopReason === undefined;
      if (!isAcknowledgement && !this.#runningSessions.has(sessionId))
        this.#endTurn(sessionId, result?.stopReason);
    };
  }

  /** `hasCard`: the app is deciding a request of the session, and so tracks its waiting. */
  applyState(sessionId: string, { state, stopReason }: ToolCallUpdate, hasCard: boolean): void {
    this.cancelWaiting(sessionId);
    if (state === "idle") {
      // An agent repeats `idle` when a session is resumed.
      if (this.#runningSessions.delete(sessionId) || stopReason === "cancelled")
        this.#endTurn(sessionId, stopReason);
      return;
    }
    if (state !== "running" && state !== "requires_action") return;
    this.#runningSessions.add(sessionId);
    if (state === "running") return this.#app.reportActivity(sessionId, "working");
    const reportWaiting = (): void => this.#app.reportActivity(sessionId, "waiting");
    if (!hasCard) this.#waitingTimers.set(sessionId, setTimeout(reportWaiting, WAITING_DELAY_MS));
  }

  cancelWaiting(sessionId: string): void {
    clearTimeout(this.#waitingTimers.get(sessionId));
    this.#waitingTimers.delete(sessionId);
  }

  #endTurn(sessionId: string, stopReason: unknown): void {
    this.#app.reportActivity(sessionId, stopReason === "cancelled" ? "interrupted" : "finished");
  }
}
