import { EventEmitter } from "node:events";
import type { SessionEvent, SessionView } from "../../app/protocol/sessions.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import type { ChangeCounts, FinishReport } from "../../app/view/finish-labels.ts";
import type { SettingsFile } from "../store/settings.ts";
import type { TurnRecords } from "../store/turn-records.ts";
import { raceTimeout } from "../support/delay.ts";
import type { AgentSessions } from "./agent-sessions.ts";
import { getSessionKey } from "./call-log.ts";
import type { CallTracker } from "./call-tracker.ts";
import type { SnapshotService } from "./snapshot-service.ts";
import { listTurnFiles } from "./turn-files.ts";
import type { Turn } from "./turns.ts";

interface Dependencies {
  sessions: AgentSessions;
  calls: CallTracker;
  snapshots: SnapshotService;
  turnRecords: TurnRecords;
  settings: SettingsFile;
}

/** The end of a shorter turn is reported only if it had a stand-in. */
const LONG_TURN_MS = Number(process.env.PLAINSIGHT_LONG_TURN_MS) || 30_000;
/** After this time, a report goes out without counts. */
const COUNT_TIMEOUT_MS = 15_000;
const MAX_STAND_IN_TURNS = 200;

/** Decides which turns the user is told about, and counts their changes. */
export class FinishReports extends EventEmitter<{ reported: [FinishReport] }> {
  readonly #dependencies: Dependencies;
  /** By session key: the turn in which a copy stood in for a card, until that is reported. */
  readonly #standInTurns = new BoundedMap<string, Turn>(MAX_STAND_IN_TURNS);
  readonly #reportedTurns = new WeakSet<Turn>();

  constructor(dependencies: Dependencies) {
    super();
    this.#dependencies = dependencies;
    const { sessions, calls } = dependencies;
    calls.on("standIn", (sessionKey, turn) => this.#standInTurns.set(sessionKey, turn));
    sessions.on("finished", (session, durationMs, key) => this.#reportLongTurn(session, durationMs, key));
    sessions.on("dropped", (sessionKey) => this.#reportStandIn(sessionKey, "stopped", false));
  }

  /** Call after `CallTracker.applyEvent`. A turn may end with any event, and a subagent may work after that. */
  applyEvent({ agent, session, activity, isFromSubagent }: SessionEvent, remote: boolean): void {
    const sessionKey = getSessionKey(agent, session, remote);
    if (this.#standInTurns.get(sessionKey)?.endedAt === undefined) return;
    const hasCheckpoints = !isFromSubagent && (activity === "finished" || activity === "interrupted");
    const ending = activity === "finished" || isFromSubagent ? "finished" : "stopped";
    this.#reportStandIn(sessionKey, ending, hasCheckpoints);
  }

  #reportStandIn(sessionKey: string, ending: FinishReport["ending"], hasCheckpoints: boolean): void {
    const turn = this.#standInTurns.get(sessionKey);
    const session = turn && this.#dependencies.sessions.findView(sessionKey);
    this.#standInTurns.delete(sessionKey);
    if (!session) return;
    this.#reportedTurns.add(turn);
    const durationMs = (turn.endedAt ?? Date.now()) - turn.startedAt;
    const report = { session, turnId: turn.id, ending, durationMs, hasStandIn: true };
    void this.#emitReport(report, hasCheckpoints ? turn : undefined);
  }

  #reportLongTurn(session: SessionView, durationMs: number, sessionKey: string): void {
    const { calls, settings } = this.#dependencies;
    if (durationMs < LONG_TURN_MS || !settings.current.notifyWhenFinished) return;
    const lastTurn = calls.findLastTurn(sessionKey);
    // An agent that resumes with no prompt and no watched call has no turn here.
    const turn = (lastTurn?.endedAt ?? 0) > Date.now() - durationMs ? lastTurn : undefined;
    if (turn && this.#reportedTurns.has(turn)) return;
    void this.#emitReport(
      { session, turnId: turn?.id, ending: "finished", durationMs, hasStandIn: false },
      turn,
    );
  }

  async #emitReport(report: FinishReport, countedTurn: Turn | undefined): Promise<void> {
    const counts =
      countedTurn && this.#countChanges(countedTurn).catch(this.#dependencies.snapshots.logFailure);
    this.emit("reported", {
      ...report,
      counts: await raceTimeout(Promise.resolve(counts), COUNT_TIMEOUT_MS),
    });
  }

  /** Returns undefined for no change too: checkpoints cover only working trees, so they cannot prove that. */
  async #countChanges(turn: Turn): Promise<ChangeCounts | undefined> {
    const { snapshots, turnRecords } = this.#dependencies;
    await turn.waitForCheckpoints({ savesCheckpoints: false });
    const { files, gaps } = await listTurnFiles(snapshots, turnRecords.getTurnSource([turn.id]));
    const actions = files.map(({ view }) => view.action).filter((action) => action !== "unknown");
    if (actions.length === 0) return undefined;
    const deletedCount = actions.filter((action) => action === "deleted").length;
    const isLowerBound = actions.length < files.length || gaps.length + turn.gaps.size > 0;
    return { changedCount: actions.length - deletedCount, deletedCount, isLowerBound };
  }
}
