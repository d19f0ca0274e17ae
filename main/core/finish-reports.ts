import { EventEmitter } from "node:events";
import type { SessionEvent, SessionView } from "../../app/protocol/sessions.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import type { ChangeCounts, FinishReport } from "../../app/view/finish-labels.ts";
import type { SettingsFile } from "../store/settings.ts";
import { raceTimeout } from "../support/delay.ts";
import type { AgentSessions } from "./agent-sessions.ts";
import { getSessionKey } from "./call-log.ts";
import type { CallTracker } from "./call-tracker.ts";
import type { SnapshotService } from "./snapshot-service.ts";
import type { Turn } from "./turns.ts";

interface Dependencies {
  sessions: AgentSessions;
  calls: CallTracker;
  snapshots: SnapshotService;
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
    const counts = { changedCount: 0, deletedCount: 0, isLowerBound: false };
    for (const { beforeId, afterId } of await turn.waitForEndCheckpoints()) {
      if (beforeId !== undefined && beforeId === afterId) continue;
      const changes =
        beforeId === undefined || afterId === undefined
          ? undefined
          : await this.#dependencies.snapshots.runJob("listNetChanges", { beforeId, afterId });
      counts.changedCount += changes?.changedCount ?? 0;
      counts.deletedCount += changes?.deletedCount ?? 0;
      counts.isLowerBound ||=
        !changes || changes.problem !== undefined || changes.files.some(({ action }) => action === "unknown");
    }
    counts.isLowerBound ||= turn.gaps.size > 0;
    return counts.changedCount + counts.deletedCount > 0 ? counts : undefined;
  }
}
