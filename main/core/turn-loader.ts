import { type DisplayText, formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import type { ActionInputs, HistoryEntry, SessionName, SessionView } from "../../app/protocol/bridge.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";
import type { TurnReviewView } from "../../app/protocol/turn-review.ts";
import { InputError } from "../../app/text/errors.ts";
import { isWithin } from "../../app/text/paths.ts";
import type { RestoreSource, TurnSource } from "../snapshots/model.ts";
import type { History } from "../store/history.ts";
import type { SettingsFile } from "../store/settings.ts";
import type { CheckpointGap, StoredTurn, TurnRecords } from "../store/turn-records.ts";
import { raceTimeout } from "../support/delay.ts";
import type { AgentSessions } from "./agent-sessions.ts";
import type { CallTracker } from "./call-tracker.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { SnapshotService } from "./snapshot-service.ts";
import { listTurnFiles, markReplacedFiles, type TurnFiles } from "./turn-files.ts";
import type { TurnMessages } from "./turn-messages.ts";

interface Dependencies {
  history: History;
  turnRecords: TurnRecords;
  sessions: AgentSessions;
  calls: CallTracker;
  checkpoints: Checkpoints;
  snapshots: SnapshotService;
  turnMessages: TurnMessages;
  settings: SettingsFile;
}

/** One turn, or all the turns of a session. */
export interface LoadedTurns extends Omit<TurnFiles, "gaps"> {
  view: Omit<TurnReviewView, "reviewId">;
  source: RestoreSource;
  /** The keyed hash of the session. */
  session: string | undefined;
  turnIds: string[];
}

/** A checkpoint may be queued behind another, and each takes at most 10 seconds. */
const SETTLE_TIMEOUT_MS = 30_000;
const MAX_SETTLED_TURNS = 10;
const ROOT_LOOKUP_TIMEOUT_MS = 1000;

const GAP_TEXTS: Record<
  | CheckpointGap
  | "unfinished"
  | "remote"
  | "expired"
  | "unknown"
  | "unwatched"
  | "unrecorded"
  | "unlisted"
  | "quit",
  DisplayText
> = {
  disabled: toDisplayText("Copies were turned off or Plainsight was paused, so files were not compared."),
  excluded: toDisplayText("The directory is left out of copies, so its files were not compared."),
  "no-repository": toDisplayText(
    "The agent worked in a directory that is not in a git repository. Such a directory gets no checkpoint, so its files were not compared.",
  ),
  failed: toDisplayText("A checkpoint could not be saved, so changes may be missing."),
  late: toDisplayText(
    "The first checkpoint finished after a call had started, so its changes may be missing.",
  ),
  erased: toDisplayText(
    "A call was about to erase files securely, so those were left out of the comparison.",
  ),
  paused: toDisplayText("Plainsight was paused, so calls may be missing."),
  quit: toDisplayText("Plainsight quit before the turn's end, so later calls and changes may be missing."),
  unlisted: toDisplayText("Some calls have no entry: they were not recorded, or were deleted from History."),
  unfinished: toDisplayText("The last checkpoint is not finished, so the latest changes may be missing."),
  remote: toDisplayText("The session runs on another machine, so its files were not compared."),
  expired: toDisplayText("Checkpoints have expired, and with them the calls that nobody was asked about."),
  unknown: toDisplayText("There is no checkpoint, so files were not compared."),
  unwatched: toDisplayText(
    "No unasked call of this session was recorded. If its agent is not watched, the calls that it approved itself are missing.",
  ),
  unrecorded: toDisplayText(
    "Settings turn off the recording of calls that nobody was asked about, so those are missing.",
  ),
};

/** Collects what is known about a turn or a session, for its review. */
export class TurnLoader {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Waits for the checkpoints that are under way. Throws if the store cannot be read. */
  async loadTurns(target: ActionInputs["openTurnReview"]): Promise<LoadedTurns> {
    const { turnRecords, history, turnMessages, settings } = this.#dependencies;
    const { isWholeSession = false } = target;
    const session = this.#findSession(target);
    const listTurns = (): StoredTurn[] => turnRecords.listTurns(session, target.turnId);
    const isSettled = await this.#settleTurns(listTurns().slice(-MAX_SETTLED_TURNS));
    const allTurns = listTurns();
    const turn =
      allTurns.find(({ id }) => id === target.turnId) ??
      allTurns.findLast(({ isEmpty }) => !isEmpty) ??
      allTurns.at(-1);
    if (target.turnId !== undefined && turn?.id !== target.turnId)
      throw new InputError("this turn is no longer recorded.");
    const turns = isWholeSession ? allTurns : turn ? [turn] : [];
    const turnIds = turns.map(({ id }) => id);
    const entries = history.listTurnEntries(turnIds);
    const turnSource = turnRecords.getTurnSource(turnIds);
    const { gaps: fileGaps, ...turnFiles } = await this.#listFiles(turnSource);
    markReplacedFiles(turnFiles.files, entries);
    const live = this.#findLiveSession(session);
    const name = live ?? getEntryName(entries[0]);
    const lastTurn = turns.at(-1);
    const isRunning =
      lastTurn !== undefined &&
      lastTurn === allTurns.at(-1) &&
      lastTurn.endedAt === undefined &&
      isWorking(live);
    const gapNames = this.#listGaps(turns, entries, turnSource, name?.remote === true);
    // A call of a running turn has no entry while it waits.
    if (!isRunning && this.#lacksEntries(turns, entries)) gapNames.add("unlisted");
    if (isRunning && !settings.current.recordUnaskedCalls) gapNames.add("unrecorded");
    if (!isSettled) gapNames.add("unfinished");
    if (!this.#isWatched(session, allTurns, entries)) gapNames.add("unwatched");
    const view = {
      name: name && {
        agent: name.agent,
        project: name.project,
        branch: name.branch,
        ordinal: name.ordinal,
        remote: name.remote,
      },
      sessionId: live?.id,
      turns: allTurns
        .filter((other) => !other.isEmpty || other === turn)
        .map(({ id, startedAt }) => ({ id, startedAt, prompt: turnMessages.getMessages(id).prompt })),
      turnId: turn?.id,
      isWholeSession,
      isRunning,
      lastMessage: lastTurn && turnMessages.getMessages(lastTurn.id).lastMessage,
      files: turnFiles.files.map((file) => file.view),
      isCompared: turnFiles.trees.length > 0,
      canRestore:
        turnFiles.files.length + turnSource.snapshotIds.length > 0 ||
        turnFiles.trees.some(({ beforeId, afterId }) => beforeId !== afterId),
      entries,
      gaps: [...new Set([...fileGaps, ...Array.from(gapNames, (gapName) => GAP_TEXTS[gapName])])],
    };
    const finishedAt = isRunning ? Date.now() : lastTurn?.endedAt;
    return { ...turnFiles, view, source: { turn: turnSource, finishedAt }, session, turnIds };
  }

  /** Returns the paths that changed between the turns `turnIds`, which is probably the user's work. */
  async findPathsChangedBetween(turnIds: string[]): Promise<{ paths: Set<string>; isComplete: boolean }> {
    const { turnRecords, snapshots } = this.#dependencies;
    const result = { paths: new Set<string>(), isComplete: true };
    for (const range of turnRecords.listRangesBetween(turnIds)) {
      const { files, problem } = await snapshots.runJob("listNetChanges", range);
      for (const { path } of files) result.paths.add(path);
      result.isComplete &&= !problem;
    }
    return result;
  }

  async listRestoreWarnings({ view, session, turnIds, trees, root }: LoadedTurns): Promise<DisplayText[]> {
    const { sessions, checkpoints, turnRecords } = this.#dependencies;
    const warnings: DisplayText[] = [];
    if (isWorking(this.#findLiveSession(session)))
      warnings.push(toDisplayText("The agent is still working, and may change these files again."));
    const roots = [root, ...trees.map((tree) => tree.root)].filter(Boolean);
    const sharesDirectory = async (cwd: string): Promise<boolean> => {
      const directory = (await raceTimeout(checkpoints.findRoot(cwd), ROOT_LOOKUP_TIMEOUT_MS)) ?? cwd;
      return roots.some((other) => isWithin(directory, other));
    };
    const otherDirectories = sessions
      .listKeyedSessions()
      .flatMap(({ key, cwd, view: { remote } }) =>
        remote || !cwd || turnRecords.hashSession(key) === session ? [] : cwd,
      );
    if (
      turnRecords.hasOtherSession(turnIds) ||
      (await Promise.all(otherDirectories.map(sharesDirectory))).includes(true)
    )
      warnings.push(
        toDisplayText("Another session shares this directory, so some of these changes may be its work."),
      );
    const hasCommit = view.entries.some(
      (entry) =>
        !hasNotRun(entry) &&
        entry.result !== "failed" &&
        entry.effects?.some(({ type }) => type === "commit"),
    );
    if (trees.some(({ isHeadMoved }) => isHeadMoved) || hasCommit)
      warnings.push(
        toDisplayText(
          "Commits were made or checked out, and they stay: a restore changes only files, which git then shows as uncommitted changes.",
        ),
      );
    return warnings;
  }

  #findSession({ sessionId, session, turnId }: ActionInputs["openTurnReview"]): string | undefined {
    const { sessions, turnRecords } = this.#dependencies;
    if (turnId !== undefined) return turnRecords.findSession(turnId);
    if (session !== undefined) return session;
    const live = sessions.listKeyedSessions().find(({ view }) => view.id === sessionId);
    if (!live) throw new InputError("the session has ended. History has its entries.");
    return turnRecords.hashSession(live.key);
  }

  #findLiveSession(session: string | undefined): SessionView | undefined {
    const { sessions, turnRecords } = this.#dependencies;
    return sessions.listKeyedSessions().find(({ key }) => turnRecords.hashSession(key) === session)?.view;
  }

  /** Returns false on a timeout. */
  async #settleTurns(turns: StoredTurn[]): Promise<boolean> {
    const settled = Promise.all(turns.map(({ id }) => this.#dependencies.calls.settleTurn(id)));
    return (await raceTimeout(settled, SETTLE_TIMEOUT_MS)) !== undefined;
  }

  /** The calls are still reviewed if the saved files cannot be opened. */
  async #listFiles(source: TurnSource): Promise<TurnFiles> {
    try {
      return await listTurnFiles(this.#dependencies.snapshots, source);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const gap = formatDisplayText`The saved files cannot be read, so files were not compared: ${redactLine(error.message)}`;
      return { files: [], trees: [], root: "", gaps: [gap] };
    }
  }

  #listGaps(
    turns: StoredTurn[],
    entries: HistoryEntry[],
    { ranges }: TurnSource,
    isRemote: boolean,
  ): Set<keyof typeof GAP_TEXTS> {
    const { calls } = this.#dependencies;
    const gaps = new Set<keyof typeof GAP_TEXTS>(isRemote ? ["remote"] : turns.flatMap((turn) => turn.gaps));
    const mayHaveWritten = entries.some((entry) => !entry.isReadOnly && !hasNotRun(entry));
    if (turns.some(({ isExpired }) => isExpired)) gaps.add("expired");
    if (gaps.size === 0 && ranges.length === 0 && mayHaveWritten) gaps.add("unknown");
    if (
      turns.some(({ id, endedAt, isExpired }) => endedAt === undefined && !isExpired && !calls.findTurn(id))
    )
      gaps.add("quit");
    return gaps;
  }

  #lacksEntries(turns: StoredTurn[], entries: HistoryEntry[]): boolean {
    const { calls } = this.#dependencies;
    const callCount = turns.reduce((sum, turn) => sum + (calls.findTurn(turn.id) ?? turn).callCount, 0);
    return callCount > entries.filter(({ ending }) => ending !== "restored").length;
  }

  #isWatched(session: string | undefined, turns: StoredTurn[], entries: HistoryEntry[]): boolean {
    const { calls, turnRecords } = this.#dependencies;
    return (
      entries.some(({ ending }) => ending === "unasked") ||
      turns.some(({ id }) => calls.findTurn(id)?.hasWatchedCall) ||
      (session !== undefined && turnRecords.hasUnaskedEntry(session))
    );
  }
}

function isWorking(session: SessionView | undefined): boolean {
  return session?.state === "working" || session?.state === "waiting";
}

function getEntryName(entry: HistoryEntry | undefined): SessionName | undefined {
  if (!entry) return undefined;
  const { agent, repository, folder, branch, remote } = entry;
  return { agent, project: repository ?? folder, branch: branch ?? undefined, remote };
}
