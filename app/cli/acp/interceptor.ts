import { isDeepStrictEqual } from "node:util";
import type { AppClient } from "./app-client.ts";
import {
  type AcpMessage,
  formatPermissionResponse,
  isRequestId,
  parseMessage,
  type RequestId,
  type ToolCallUpdate,
} from "./json-rpc.ts";
import { ToolCalls } from "./tool-calls.ts";

interface Endpoints {
  sendToAgent: (line: string) => void;
  sendToEditor: (line: Buffer) => void;
}

/** A permission request that the editor has not seen, while the app decides it. */
interface WithheldRequest {
  sessionId: string;
  callKey: string;
  line: Buffer;
  withdrawal: AbortController;
}

const SESSION_METHODS = new Set(["session/new", "session/load", "session/resume", "session/fork"]);
/** Any other line of the agent is relayed without being parsed. */
const AGENT_LINE_MARKERS = [
  "request_permission",
  "tool_call",
  "session_info_update",
  "cancel_request",
  '"id"',
];

/** Follows an ACP conversation, and diverts its permission requests to the app. */
export class AcpInterceptor {
  readonly #app: AppClient;
  readonly #endpoints: Endpoints;
  readonly #toolCalls = new ToolCalls();
  readonly #responseHandlers = new Map<RequestId, (result: AcpMessage["result"]) => void>();
  readonly #withheldRequests = new Map<RequestId, WithheldRequest>();
  /** The session of each permission request that the editor has yet to answer. */
  readonly #forwardedRequests = new Map<RequestId, string>();

  constructor(app: AppClient, endpoints: Endpoints) {
    this.#app = app;
    this.#endpoints = endpoints;
  }

  /** Returns true if `line` is withheld from the editor. */
  inspectAgentLine(line: Buffer): boolean {
    if (!AGENT_LINE_MARKERS.some((marker) => line.includes(marker))) return false;
    const { id, method, params, result } = parseMessage(line);
    const sessionId = params?.sessionId;
    if (method === undefined && id !== undefined) {
      this.#responseHandlers.get(id)?.(result);
      this.#responseHandlers.delete(id);
    }
    if (method === "$/cancel_request") this.#cancelRequests((_request, other) => other === params?.requestId);
    if (typeof sessionId !== "string") return false;
    if (method === "session/update" && params?.update) this.#applyUpdate(sessionId, params.update, line);
    if (method !== "session/request_permission" || !isRequestId(id) || this.#withheldRequests.has(id))
      return false;
    void this.#divertRequest(id, sessionId, getCallKey(sessionId, params?.toolCall), Buffer.from(line));
    return true;
  }

  /** The skipped line may have changed any call, so no earlier description is trusted. */
  skipAgentLine(start: Buffer): void {
    if (!start.includes("tool_call")) return;
    this.#toolCalls.clear();
    for (const id of this.#withheldRequests.keys()) this.#forwardRequest(id);
  }

  inspectEditorLine(line: Buffer): void {
    const { id, method, params } = parseMessage(line);
    const sessionId = params?.sessionId ?? "";
    if (method === "session/cancel" || method === "session/close")
      // Deferred, so that the agent gets the cancellation before its consequence.
      queueMicrotask(() => this.#cancelRequests((request) => request.sessionId === sessionId));
    if (method === "session/close") this.#app.endSession(sessionId);
    if (id === undefined) return;
    if (method === undefined && this.#forwardedRequests.has(id)) {
      this.#app.reportActivity(this.#forwardedRequests.get(id)!, "working");
      this.#forwardedRequests.delete(id);
    } else if (method === "initialize") {
      this.#responseHandlers.set(id, (result) => {
        this.#app.agentInfo = result?.agentInfo ?? this.#app.agentInfo;
      });
    } else if (SESSION_METHODS.has(method ?? "")) {
      this.#responseHandlers.set(id, (result) => {
        if (result !== undefined) this.#app.startSession(result?.sessionId ?? sessionId, params?.cwd);
      });
    } else if (method === "session/prompt") this.#startTurn(id, sessionId, params?.prompt);
  }

  /** Withdraws every card. Call it when the editor has gone. */
  cancelAllRequests(): void {
    this.#cancelRequests(() => true);
  }

  #startTurn(id: RequestId, sessionId: string, blocks: unknown): void {
    const texts = Array.isArray(blocks) ? blocks.map((block: { text?: unknown } | null) => block?.text) : [];
    const prompt = texts.filter((text) => typeof text === "string").join(" ");
    this.#app.reportActivity(sessionId, "prompted", { prompt });
    this.#responseHandlers.set(id, (result) => {
      this.#app.reportActivity(sessionId, result?.stopReason === "cancelled" ? "interrupted" : "finished");
    });
  }

  #applyUpdate(sessionId: string, update: ToolCallUpdate, line: Buffer): void {
    const { sessionUpdate: type, status, title } = update;
    if (type === "session_info_update" && typeof title === "string")
      this.#app.reportActivity(sessionId, "updated", { title });
    if (type !== "tool_call" && type !== "tool_call_update") return;
    const callKey = getCallKey(sessionId, update);
    if (status === "completed" || status === "failed") {
      this.#toolCalls.deleteCall(callKey);
      return this.#cancelRequests((request) => request.callKey === callKey);
    }
    for (const [id, request] of this.#withheldRequests)
      if (request.callKey === callKey && this.#changesCall(request, update)) this.#forwardRequest(id);
    this.#toolCalls.addUpdate(callKey, update, line);
  }

  /** Whether `update` makes the card of `request` out of date. */
  #changesCall({ callKey, line }: WithheldRequest, update: ToolCallUpdate): boolean {
    const shown = [...this.#toolCalls.listLines(callKey), line].map(parseMessage);
    const getShownValue = (field: string): unknown =>
      shown.map(({ params }) => (params?.toolCall ?? params?.update)?.[field]).findLast(Boolean);
    const fields = getShownValue("rawInput") ? ["rawInput"] : ["rawInput", "title", "content"];
    return fields.some((field) => update[field] && !isDeepStrictEqual(update[field], getShownValue(field)));
  }

  async #divertRequest(id: RequestId, sessionId: string, callKey: string, line: Buffer): Promise<void> {
    const withdrawal = new AbortController();
    this.#withheldRequests.set(id, { sessionId, callKey, line, withdrawal });
    const lines = [...this.#toolCalls.listLines(callKey), line];
    const optionId = await this.#app.requestDecision(sessionId, lines, withdrawal.signal);
    if (withdrawal.signal.aborted) return;
    if (optionId === undefined) return this.#forwardRequest(id);
    this.#withheldRequests.delete(id);
    this.#endpoints.sendToAgent(formatPermissionResponse(id, { outcome: "selected", optionId }));
  }

  #takeRequest(id: RequestId): WithheldRequest {
    const request = this.#withheldRequests.get(id)!;
    this.#withheldRequests.delete(id);
    request.withdrawal.abort();
    return request;
  }

  #forwardRequest(id: RequestId): void {
    const { sessionId, line } = this.#takeRequest(id);
    this.#forwardedRequests.set(id, sessionId);
    this.#endpoints.sendToEditor(line);
    this.#app.reportActivity(sessionId, "waiting");
  }

  #cancelRequests(isSelected: (request: WithheldRequest, id: RequestId) => boolean): void {
    for (const [id, request] of this.#withheldRequests) {
      if (!isSelected(request, id)) continue;
      this.#takeRequest(id);
      this.#endpoints.sendToAgent(formatPermissionResponse(id, { outcome: "cancelled" }));
    }
  }
}

function getCallKey(sessionId: string, call: ToolCallUpdate | undefined): string {
  return JSON.stringify([sessionId, call?.toolCallId]);
}
