import { EventEmitter } from "node:events";
import type { CallReport } from "../../app/protocol/hook-event.ts";
import type { SessionEvent } from "../../app/protocol/sessions.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import type { HistoryRow } from "../store/history-row.ts";
import type { History } from "../store/history.ts";
import type { TurnRecords } from "../store/turn-records.ts";
import type { AgentFiles } from "./agent-files.ts";
import type { AuditLog } from "./audit-log.ts";
import { CallChanges } from "./call-changes.ts";
import { isReadOnlyCall } from "./call-effects.ts";
import { getCallKey, getRootSessionKey, getSessionKey } from "./call-log.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { digestCall } from "./editor-sessions.ts";
import type { AssessedRequest, Resolution } from "./queue.ts";
import type { TurnMessages } from "./turn-messages.ts";
import { Turn } from "./turns.ts";

interface Dependencies {
  history: History;
  auditLog: AuditLog;
  turnRecords: TurnRecords;
  checkpoints: Checkpoints;
  agentFiles: AgentFiles;
  turnMessages: TurnMessages;
}

/** One call of an agent, which may arrive twice: from its watch hook, and then as a request. It holds no raw text. */
interface TrackedCall {
  row: HistoryRow;
  turn: Turn;
  /** The id of the latest assessment of it. */
  requestId: string;
  /** Set while it has only been watched, so that a request for the same call can take it over. */
  watchKeys?: { callKey: string; digest: string };
  toolUseId?: string;
  /** `hook.call`, which a `CallReport` repeats. */
  reportKey?: string;
  /** Undefined if it is remote or only reads. */
  changes?: CallChanges;
  /** It has left Plainsight with another outcome than a denial. */
  isReleased?: boolean;
  isResolved?: boolean;
  finishedAt?: number;
}

interface TrackedSession {
  turn?: Turn;
  /** The calls that have not reported their end, oldest first. */
  calls: TrackedCall[];
  /** The call that the last `CallReport` was about. */
  reportedCall?: TrackedCall;
}

const MAX_SESSIONS = 200;
const MAX_TURNS = 500;
const MAX_SESSION_KEY_LENGTH = 1024;
const MAX_OPEN_CALLS = 100;
const UNASKED: Resolution = { ending: "unasked", by: "caller" };
const ESCALATED: Resolution = {
  ending: "handed-back",
  by: "app",
  reason: "It was left to the agent's own prompt.",
};
const SAVED_EARLIER: Resolution = {
  ending: "handed-back",
  by: "app",
  reason: "Its files changed while it waited for an answer. This entry has their earlier copy.",
};

/** Follows each call from its arrival to its end. It gives the call one history row, a turn, and links to its snapshots. */
export class CallTracker extends EventEmitter<{ standIn: [sessionKey: string, Turn] }> {
  readonly #dependencies: Dependencies;
  readonly #sessions = new BoundedMap<string, TrackedSession>(MAX_SESSIONS);
  readonly #turns = new BoundedMap<string, Turn>(MAX_TURNS);
  readonly #calls = new WeakMap<AssessedRequest, TrackedCall>();

  constructor(dependencies: Dependencies) {
    super();
    this.#dependencies = dependencies;
  }

  findLastTurn(sessionKey: string): Turn | undefined {
    return this.#sessions.get(sessionKey)?.turn;
  }

  /** Returns one of the recent turns of this process, whose session may have ended. */
  findTurn(turnId: string): Turn | undefined {
    return this.#turns.get(turnId);
  }

  /** Resolves once the checkpoints of the turn `turnId` hold what its calls have done so far. */
  async settleTurn(turnId: string): Promise<void> {
    const turn = this.#turns.get(turnId);
    // While no call is running, a new change is probably the user's.
    const savesCheckpoints = [...this.#sessions.values()].some(({ calls }) =>
      calls.some((call) => call.turn === turn && call.changes?.isRunning),
    );
    await turn?.waitForCheckpoints({ savesCheckpoints });
  }

  /** Call when Pause starts or ends, since the watched calls in between are not seen. */
  markPause(): void {
    for (const { turn } of this.#sessions.values())
      if (turn?.sessionKey !== undefined && turn.endedAt === undefined) turn.addGap("paused");
  }

  /** Call once for each request or watched call, before it is decided. */
  addCall(assessed: AssessedRequest, isWatched: boolean): void {
    const { request, id } = assessed;
    const { hook } = request;
    const session = this.#ensureSession(getRootSessionKey(request));
    const call = findWatchedCall(session, assessed, isWatched) ?? this.#createCall(session, assessed);
    call.changes?.cancelStart();
    Object.assign(call, { requestId: id, isReleased: false, isResolved: false });
    call.watchKeys = isWatched ? { callKey: getCallKey(request), digest: digestCall(request) } : undefined;
    call.turn.hasWatchedCall ||= isWatched;
    call.toolUseId ??= hook?.toolUseId;
    call.reportKey = hook?.call;
    call.row.isWatched = isWatched;
    this.#calls.set(assessed, call);
    this.#dependencies.history.attachRow(assessed, call.row);
  }

  /** Returns undefined unless the call may write, and the first checkpoint of its turn is not finished. */
  waitForCheckpoint(assessed: AssessedRequest): Promise<void> | undefined {
    return this.#calls.get(assessed)?.changes?.waitForCheckpoint(assessed);
  }

  /** Links the row of `assessed` to the copy of its targets, whether or not the row is written yet. */
  linkCopy(assessed: AssessedRequest, snapshotId: string): void {
    const call = this.#calls.get(assessed);
    if (call) this.#dependencies.history.updateLinks(call.row, { snapshotId });
  }

  /** Adds a row for a copy of the targets of `assessed` whose files a later copy does not hold. */
  recordEarlierCopy(assessed: AssessedRequest, snapshotId: string): void {
    const earlier = { ...assessed };
    this.#dependencies.history.attachRow(earlier, { links: { snapshotId, finishedAt: assessed.arrivedAt } });
    this.#dependencies.auditLog.recordUnaskedCall(earlier, SAVED_EARLIER);
  }

  markStandIn(assessed: AssessedRequest): void {
    const call = this.#calls.get(assessed);
    if (call) this.#dependencies.history.updateLinks(call.row, { hasStandIn: true });
    if (call?.turn.sessionKey !== undefined) this.emit("standIn", call.turn.sessionKey, call.turn);
  }

  /** Records a watched call. Unless it has a copy, the row is written after the answer to the hook. */
  applyScreening(assessed: AssessedRequest, decision: "pass" | "ask"): void {
    const call = this.#calls.get(assessed);
    const writeRow = (): void => {
      if (call?.requestId === assessed.id)
        this.#dependencies.auditLog.recordUnaskedCall(assessed, decision === "pass" ? UNASKED : ESCALATED);
    };
    // A hook that cannot wait was told to ask before the copy was complete.
    if (call && decision === "ask")
      this.#dependencies.history.updateLinks(call.row, { hasStandIn: undefined });
    if (call?.row.links.snapshotId) writeRow();
    else setImmediate(writeRow);
    this.#releaseCall(assessed, decision === "pass" ? "starts" : "may-start");
  }

  applyResolution(assessed: AssessedRequest, { ending }: Resolution): void {
    const isAskedAgain = assessed.request.hook?.allowBehavior === "prompts";
    const starts = ending === "unasked" || (ending === "allowed" && !isAskedAgain);
    const mayStart = ending === "allowed" || ending === "handed-back" || ending === "in-terminal";
    this.#releaseCall(assessed, starts ? "starts" : mayStart ? "may-start" : "stops");
  }

  /** Call before the `SessionEvent` of the same hook. */
  applyReport({ agent, session: sessionId, call: reportKey }: CallReport, remote: boolean): void {
    const session = this.#sessions.get(getSessionKey(agent, sessionId, remote));
    if (session && reportKey !== undefined)
      session.reportedCall = session.calls.findLast((call) => call.reportKey === reportKey);
  }

  /** `cwd` is the directory of the session, which not every event has. */
  applyEvent(event: SessionEvent, remote: boolean, cwd: string | undefined): void {
    const { activity, finishedCall, isFromSubagent } = event;
    const sessionKey = getSessionKey(event.agent, event.session, remote);
    const session = this.#ensureSession(sessionKey);
    if (finishedCall) this.#finishCall(session, finishedCall);
    // The time that a person takes at the agent's own prompt is no part of a call.
    if (activity === "waiting") for (const call of session.calls) call.changes?.cancelStart();
    if (isFromSubagent || !["prompted", "finished", "interrupted", "ended"].includes(activity)) return;
    for (const call of session.calls) call.changes?.supersede();
    // A turn that reported no end has been over for a while, and the changes since then are the user's.
    session.turn?.endTurn({ savesCheckpoints: activity === "finished" || activity === "interrupted" });
    if (activity === "ended") this.#sessions.delete(sessionKey);
    if (activity === "prompted") {
      session.turn = this.#createTurn(sessionKey);
      if (!remote && cwd !== undefined) void session.turn.startDirectory(cwd);
    }
    if (session.turn) this.#dependencies.turnMessages.applyEvent(session.turn.id, event);
  }

  #ensureSession(sessionKey: string): TrackedSession {
    const session = this.#sessions.get(sessionKey) ?? { calls: [] };
    if (sessionKey.length <= MAX_SESSION_KEY_LENGTH) this.#sessions.set(sessionKey, session);
    return session;
  }

  #createTurn(sessionKey: string | undefined): Turn {
    const turn = new Turn(sessionKey, this.#dependencies);
    this.#turns.set(turn.id, turn);
    return turn;
  }

  #createCall(session: TrackedSession, assessed: AssessedRequest): TrackedCall {
    const { request } = assessed;
    const sessionKey = request.session ? getRootSessionKey(request) : undefined;
    // A subagent may work after its parent's turn has ended.
    const isOver = session.turn?.endedAt !== undefined && request.hook?.parentSession === undefined;
    if (!session.turn || isOver || sessionKey === undefined) session.turn = this.#createTurn(sessionKey);
    session.turn.countCall();
    const isReadOnly = isReadOnlyCall(assessed);
    const row: HistoryRow = { sessionKey, turnId: session.turn.id, isReadOnly, links: {} };
    const mayWrite = !request.remote && !isReadOnly;
    const changes = mayWrite ? new CallChanges(session.turn, row, this.#dependencies) : undefined;
    const call = { row, turn: session.turn, changes, requestId: assessed.id };
    session.calls = [...session.calls, call].slice(-MAX_OPEN_CALLS);
    return call;
  }

  #releaseCall(assessed: AssessedRequest, outcome: "starts" | "may-start" | "stops"): void {
    const call = this.#calls.get(assessed);
    if (call?.requestId !== assessed.id) return;
    Object.assign(call, { isResolved: true, isReleased: outcome !== "stops" });
    const { changes, finishedAt, toolUseId, reportKey } = call;
    if (outcome === "starts" && finishedAt === undefined) {
      const calls = this.#sessions.get(getRootSessionKey(assessed.request))?.calls ?? [];
      const earlierCalls = calls.flatMap((other) => (other === call ? [] : (other.changes ?? [])));
      const reportsEnd = assessed.request.hook !== undefined && (toolUseId ?? reportKey) !== undefined;
      changes?.startCall(assessed, earlierCalls, reportsEnd);
    } else changes?.setPossiblyRunning(assessed, outcome !== "stops");
    // Its copy stays, since a denial may come too late. What changes from now on is marked in the preview.
    if (outcome === "stops" && finishedAt === undefined && changes)
      this.#dependencies.history.updateLinks(call.row, { finishedAt: Date.now() });
    // The report of an answer in the terminal arrives before the request is resolved.
    if (finishedAt !== undefined) changes?.finishCall(finishedAt);
  }

  #finishCall(session: TrackedSession, { toolUseId, hasFailed }: SessionEvent["finishedCall"] & {}): void {
    const { calls, reportedCall } = session;
    const isAnonymous = (call: TrackedCall): boolean =>
      call.toolUseId === undefined && (toolUseId === undefined || call.reportKey === undefined);
    const call =
      calls.findLast((other) => toolUseId !== undefined && other.toolUseId === toolUseId) ??
      calls.find((other) => other === reportedCall) ??
      calls.slice(-1).find((last) => last.isReleased && isAnonymous(last));
    session.reportedCall = undefined;
    if (!call) return;
    session.calls = calls.filter((other) => other !== call);
    // A plugin reports a call that was refused as a failure, although it never ran.
    if (hasFailed && call.isResolved && !call.isReleased) return;
    const finishedAt = (call.finishedAt = Date.now());
    const result = hasFailed ? "failed" : "ran";
    setImmediate(() => this.#dependencies.history.updateLinks(call.row, { result, finishedAt }));
    if (call.isResolved) call.changes?.finishCall(finishedAt);
  }
}

/** Returns the watched call of `session` that `assessed` repeats. */
function findWatchedCall(
  session: TrackedSession,
  { request }: AssessedRequest,
  isWatched: boolean,
): TrackedCall | undefined {
  const { hook } = request;
  const calls = session.calls.filter(({ watchKeys }) => watchKeys);
  if (!hook || calls.length === 0) return undefined;
  const sameCall = calls.findLast(({ toolUseId }) => toolUseId !== undefined && toolUseId === hook.toolUseId);
  if (sameCall || isWatched) return sameCall;
  // An agent describes a call to its editor in another way than to its hooks.
  const [name, key] = hook.isInEditor
    ? (["digest", digestCall(request)] as const)
    : (["callKey", getCallKey(request)] as const);
  return calls.findLast(({ watchKeys }) => watchKeys![name] === key);
}
