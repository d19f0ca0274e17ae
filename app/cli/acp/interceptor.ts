import { isDeepStrictEqual } from "node:util";
import type { AppClient } from "./app-client.ts";
import {
  type AcpMessage,
  formatPermissionResponse,
  getToolCall,
  isRejection,
  isRequestId,
  parseMessage,
  type RequestId,
  type ToolCallUpdate,
} from "./json-rpc.ts";
import { type CallLocation, SessionTree } from "./session-tree.ts";
import { ToolCalls } from "./tool-calls.ts";
import { TurnReporter } from "./turn-reporter.ts";

interface Endpoints {
  sendToAgent: (line: string) => void;
  sendToEditor: (line: Buffer) => void;
}

interface PermissionRequest {
  sessionId: string;
  callId: string | undefined;
  callKey: string;
  line: Buffer;
}

/** A permission request that the editor has not seen, while the app decides it. */
interface WithheldRequest extends PermissionRequest {
  location: CallLocation;
  withdrawal: AbortController;
}

const SESSION_METHODS = new Set(["session/new", "session/load", "session/resume", "session/fork"]);
const CALL_UPDATES = new Set<unknown>(["tool_call", "tool_call_update", "tool_call_content_chunk"]);
const FINAL_STATUSES = new Set<unknown>(["completed", "failed", "cancelled"]);
/** Any other line of the agent is relayed without being parsed. */
const AGENT_LINE_MARKERS = [
  "request_permission",
  "tool_call",
  "session_info_update",
  "state_update",
  "subagent_",
  "cancel_request",
  '"id"',
];

/** Follows an ACP conversation, and diverts its permission requests to the app. */
export class AcpInterceptor {
  readonly #app: AppClient;
  readonly #endpoints: Endpoints;
  readonly #turns: TurnReporter;
  readonly #sessions = new SessionTree();
  readonly #toolCalls = new ToolCalls();
  readonly #responseHandlers = new Map<RequestId, (result: AcpMessage["result"]) => void>();
  readonly #withheldRequests = new Map<RequestId, WithheldRequest>();
  /** The permission requests that the editor has yet to answer. */
  readonly #forwardedRequests = new Map<RequestId, PermissionRequest>();

  constructor(app: AppClient, endpoints: Endpoints) {
    this.#app = app;
    this.#endpoints = endpoints;
    this.#turns = new TurnReporter(app);
  }

  /** Returns true if `line` is withheld from the editor. */
  inspectAgentLine(line: Buffer): boolean {
    if (!AGENT_LINE_MARKERS.some((marker) => line.includes(marker))) return false;
    const message = parseMessage(line);
    if (Array.isArray(message)) this.skipAgentLine(line, "message: expected no batch");
    const { id, method, params, result } = message;
    const sessionId = params?.sessionId;
    if (method === undefined && id !== undefined) {
      this.#responseHandlers.get(id)?.(result);
      this.#responseHandlers.delete(id);
    }
    if (method === "$/cancel_request") this.#cancelRequests((_request, other) => other === params?.requestId);
    if (method === "session/update" && typeof sessionId === "string" && params?.update)
      this.#applyUpdate(sessionId, params.update, line);
    if (method !== "session/request_permission") return false;
    if (typeof sessionId !== "string" || !isRequestId(id) || this.#withheldRequests.has(id)) {
      this.#app.reportUnrecognized("request: expected a sessionId and an unused id");
      return false;
    }
    const call = getToolCall(params);
    this.#sessions.applyCall(sessionId, call);
    const callId = call.toolCallId;
    void this.#divertRequest(id, {
      sessionId,
      callId,
      callKey: getCallKey(sessionId, callId),
      line: Buffer.from(line),
    });
    return true;
  }

  /** For a line that is relayed unread, or its `start`. What was known of the calls that it may change is dropped. */
  skipAgentLine(start: Buffer, reason = "message: expected at most 6 MiB"): void {
    if (start.includes('request_permission"')) this.#app.reportUnrecognized(reason);
    else if (!start.includes('"tool_call')) return;
    if (start.includes('"command"')) this.#sessions.markMoved();
    const text = start.toString();
    const callIds = listFieldValues(text, "toolCallId");
    const sessionIds = listFieldValues(text, "sessionId");
    const isNamed = callIds.length > 0 && sessionIds.length === 1;
    const withheldKeys = Array.from(this.#withheldRequests.values(), ({ callKey }) => callKey);
    const keys = isNamed
      ? callIds.map((callId) => getCallKey(sessionIds[0]!, callId))
      : [...this.#toolCalls.listKeys(), ...withheldKeys];
    for (const key of keys) this.#toolCalls.loseCall(key);
    for (const [id, { callKey }] of this.#withheldRequests)
      if (!this.#toolCalls.isComplete(callKey)) this.#forwardIncompleteRequest(id);
    this.#renewRelocatedRequests();
  }

  inspectEditorLine(line: Buffer): void {
    const { id, method, params, result } = parseMessage(line);
    const sessionId = params?.sessionId ?? "";
    if (method === "session/cancel" || method === "session/close")
      // Deferred, so that the agent gets the cancellation before its consequence.
      queueMicrotask(() => {
        this.#cancelRequests((request) => this.#belongsTo(request, sessionId));
        if (method === "session/close") this.#sessions.endSession(sessionId);
      });
    if (method === "session/close") this.#app.endSession(sessionId);
    if (id === undefined) return;
    const forwarded = method === undefined ? this.#forwardedRequests.get(id) : undefined;
    if (forwarded) {
      this.#forwardedRequests.delete(id);
      this.#applyAnswer(forwarded, result?.outcome?.optionId);
      this.#app.reportActivity(this.#sessions.getRootId(forwarded.sessionId), "working");
    } else if (method === "initialize") {
      this.#responseHandlers.set(id, (response) => {
        this.#app.agentInfo = response?.agentInfo ?? response?.info ?? this.#app.agentInfo;
        this.#app.protocolVersion = response?.protocolVersion;
      });
    } else if (SESSION_METHODS.has(method ?? "")) {
      this.#responseHandlers.set(id, (response) => {
        if (response === undefined) return;
        this.#sessions.startSession(response?.sessionId ?? sessionId, params?.cwd);
        this.#app.startSession(response?.sessionId ?? sessionId, params?.cwd);
      });
    } else if (method === "session/prompt")
      this.#responseHandlers.set(id, this.#turns.startTurn(sessionId, params?.prompt));
  }

  /** Withdraws every card. Call it when the editor has gone. */
  cancelAllRequests(): void {
    this.#cancelRequests(() => true);
  }

  #belongsTo(request: PermissionRequest, sessionId: string): boolean {
    return request.sessionId === sessionId || this.#sessions.getRootId(request.sessionId) === sessionId;
  }

  #applyUpdate(sessionId: string, update: ToolCallUpdate, line: Buffer): void {
    const { sessionUpdate: type, title, sessionId: childId, subagentSessionId: airChildId } = update;
    if (type === "session_info_update" && typeof title === "string")
      this.#app.reportActivity(sessionId, "updated", { title });
    else if (type === "state_update") {
      const hasCard = [...this.#withheldRequests.values()].some((request) =>
        this.#belongsTo(request, sessionId),
      );
      this.#turns.applyState(sessionId, update, hasCard);
    } else if (type === "subagent_update" && typeof childId === "string") {
      this.#sessions.updateSubagent(sessionId, childId, update.cwd);
      this.#renewRelocatedRequests();
    } else if (type === "subagent_spawned" && typeof airChildId === "string") {
      this.#sessions.updateSubagent(sessionId, airChildId, undefined);
      // AIR's format does not say if a subagent has a worktree of its own.
      this.#sessions.markMoved(airChildId);
    } else if (CALL_UPDATES.has(type)) this.#applyCallUpdate(sessionId, update, line);
  }

  #applyCallUpdate(sessionId: string, update: ToolCallUpdate, line: Buffer): void {
    const callKey = getCallKey(sessionId, update.toolCallId);
    this.#sessions.applyCall(sessionId, update);
    if (FINAL_STATUSES.has(update.status)) {
      this.#sessions.endCall(sessionId, update.toolCallId);
      this.#toolCalls.deleteCall(callKey);
      this.#cancelRequests((request) => request.callKey === callKey);
      return this.#renewRelocatedRequests();
    }
    for (const [id, request] of this.#withheldRequests)
      if (request.callKey === callKey && this.#toolCalls.changesCard(callKey, request.line, update))
        this.#forwardRequest(id);
    this.#toolCalls.addUpdate(callKey, update, line);
  }

  /** Replaces each card whose directory has changed, or become unknown, while it waited. */
  #renewRelocatedRequests(): void {
    const relocated = [...this.#withheldRequests].filter(
      ([, { sessionId, callId, location }]) =>
        !isDeepStrictEqual(location, this.#sessions.locateCall(sessionId, callId)),
    );
    for (const [id] of relocated) void this.#divertRequest(id, this.#takeRequest(id));
  }

  async #divertRequest(id: RequestId, request: PermissionRequest): Promise<void> {
    const { sessionId, callId, callKey, line } = request;
    const rootId = this.#sessions.getRootId(sessionId);
    const location = this.#sessions.locateCall(sessionId, callId);
    const withdrawal = new AbortController();
    this.#withheldRequests.set(id, { ...request, location, withdrawal });
    this.#turns.cancelWaiting(rootId);
    if (!this.#toolCalls.isComplete(callKey)) return this.#forwardIncompleteRequest(id);
    const origin = { subagentId: rootId === sessionId ? undefined : sessionId, location };
    const lines = [...this.#toolCalls.listLines(callKey), line];
    const optionId = await this.#app.requestDecision(rootId, origin, lines, withdrawal.signal);
    if (withdrawal.signal.aborted) return;
    if (optionId === undefined) return this.#forwardRequest(id);
    this.#withheldRequests.delete(id);
    this.#applyAnswer(request, optionId);
    this.#endpoints.sendToAgent(formatPermissionResponse(id, { outcome: "selected", optionId }));
  }

  #applyAnswer({ sessionId, callId, line }: PermissionRequest, optionId: unknown): void {
    if (isRejection(parseMessage(line).params, optionId))
      this.#sessions.endCall(sessionId, callId, { isRejected: true });
  }

  #forwardIncompleteRequest(id: RequestId): void {
    this.#app.reportUnrecognized("toolCall: expected its updates within the size limits, and in no batch");
    this.#forwardRequest(id);
  }

  #takeRequest(id: RequestId): WithheldRequest {
    const request = this.#withheldRequests.get(id)!;
    this.#withheldRequests.delete(id);
    request.withdrawal.abort();
    return request;
  }

  #forwardRequest(id: RequestId): void {
    const request = this.#takeRequest(id);
    this.#forwardedRequests.set(id, request);
    this.#endpoints.sendToEditor(request.line);
    this.#app.reportActivity(this.#sessions.getRootId(request.sessionId), "waiting");
  }

  #cancelRequests(isSelected: (request: WithheldRequest, id: RequestId) => boolean): void {
    for (const [id, request] of this.#withheldRequests) {
      if (!isSelected(request, id)) continue;
      this.#takeRequest(id);
      this.#endpoints.sendToAgent(formatPermissionResponse(id, { outcome: "cancelled" }));
    }
  }
}

function getCallKey(sessionId: string, callId: string | undefined): string {
  return JSON.stringify([sessionId, callId]);
}

/** Returns the distinct values of the string fields called `name` in `text`, which may be incomplete JSON. */
function listFieldValues(text: string, name: string): string[] {
  const matches = text.matchAll(new RegExp(String.raw`"${name}":\s*"([^"\\]{1,256})"`, "g"));
  return [...new Set(Array.from(matches, (match) => match[1]!))];
}
