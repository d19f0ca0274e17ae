import { mayChangeDirectory } from "./directory-changes.ts";
import type { ToolCallUpdate } from "./json-rpc.ts";

interface Session {
  parent?: Session;
  rootId: string;
  /** For a subagent, set only if it differs from its parent's. */
  cwd?: string;
  /** The tick at which a subagent's `cwd` was reported, or 0. A report supersedes earlier changes. */
  reportedAt: number;
  /** The tick at which the last call that may have changed the directory ended, or 0. */
  changedAt: number;
  /** The ids of the unfinished calls that may change the directory. */
  changingCalls: Set<string | undefined>;
}

export interface CallLocation {
  /** The last directory that the editor or the agent named. */
  cwd?: string;
  /** A shell that persists between calls may have left `cwd`. */
  mayHaveMoved: boolean;
}

/** The sessions of one connection and their subagents, with what is known of the directory of each. */
export class SessionTree {
  readonly #sessions = new Map<string, Session>();
  #tick = 0;

  /** Returns the id of the session that the editor started, and that `sessionId` is or descends from. */
  getRootId(sessionId: string): string {
    return this.#sessions.get(sessionId)?.rootId ?? sessionId;
  }

  startSession(sessionId: string, cwd: string | undefined): void {
    this.#ensureSession(sessionId).cwd = cwd;
  }

  endSession(sessionId: string): void {
    for (const [id, { rootId }] of this.#sessions) if (rootId === sessionId) this.#sessions.delete(id);
  }

  /** As in ACP, a `cwd` of undefined keeps the subagent's directory, and null inherits its parent's. */
  updateSubagent(parentId: string, sessionId: string, cwd: unknown): void {
    const parent = this.#ensureSession(parentId);
    const session = this.#ensureSession(sessionId, parent);
    if (cwd === undefined || !session.parent) return;
    session.cwd = typeof cwd === "string" ? cwd : undefined;
    session.reportedAt = typeof cwd === "string" ? ++this.#tick : 0;
  }

  /** Call for each update of a tool call, whether or not the agent asks about it. */
  applyCall(sessionId: string, call: ToolCallUpdate): void {
    if (mayChangeDirectory(call, this.locateCall(sessionId, call.toolCallId).cwd))
      this.#ensureSession(sessionId).changingCalls.add(call.toolCallId);
  }

  endCall(sessionId: string, callId: string | undefined, { isRejected = false } = {}): void {
    if (this.#sessions.get(sessionId)?.changingCalls.delete(callId) && !isRejected) this.markMoved(sessionId);
  }

  /** Without `sessionId`, marks every session. */
  markMoved(sessionId?: string): void {
    const sessions = sessionId === undefined ? this.#sessions.values() : [this.#ensureSession(sessionId)];
    for (const session of sessions) session.changedAt = ++this.#tick;
  }

  locateCall(sessionId: string, callId: string | undefined): CallLocation {
    const location: CallLocation = { mayHaveMoved: false };
    let reportedAt = 0;
    for (let session = this.#sessions.get(sessionId); session; session = session.parent) {
      const { changingCalls, changedAt } = session;
      location.cwd ??= session.cwd;
      reportedAt = Math.max(reportedAt, session.reportedAt);
      location.mayHaveMoved ||=
        changedAt > reportedAt || changingCalls.size > Number(changingCalls.has(callId));
    }
    return location;
  }

  /** An agent replays a session's calls before it confirms the session. `parent` applies only to a new session. */
  #ensureSession(sessionId: string, parent?: Session): Session {
    const session = this.#sessions.get(sessionId) ?? {
      parent,
      rootId: parent?.rootId ?? sessionId,
      reportedAt: 0,
      changedAt: 0,
      changingCalls: new Set(),
    };
    this.#sessions.set(sessionId, session);
    return session;
  }
}
