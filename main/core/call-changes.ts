import type { HistoryRow } from "../store/history-row.ts";
import type { History } from "../store/history.ts";
import { type AgentFiles, type AppearedPaths, FILE_CLOCK_LAG_MS, type ObservedCall } from "./agent-files.ts";
import { getCallEffects } from "./call-effects.ts";
import { getSessionKey } from "./call-log.ts";
import type { Checkpoint, Checkpoints } from "./checkpoints.ts";
import type { AssessedRequest } from "./queue.ts";
import type { Turn } from "./turns.ts";

interface Dependencies {
  history: History;
  checkpoints: Checkpoints;
  agentFiles: AgentFiles;
}

/** A checkpoint that finished this shortly before a release is the state at the call's start. */
const MAX_CHECKPOINT_AGE_MS = 100;
const FIRST_POLL_DELAY_MS = 250;
/** The delay doubles up to this value, so a call that has changed nothing is followed for about 15 seconds. */
const MAX_POLL_DELAY_MS = 8000;
const MAX_POLL_COUNT = 40;

/** Follows one local call that may write: links its row to the checkpoints around it, and reports it to `AgentFiles`. */
export class CallChanges {
  readonly #dependencies: Dependencies;
  readonly #turn: Turn;
  readonly #row: HistoryRow;
  readonly #arrivedAt = Date.now();
  #root: string | undefined;
  #observed: ObservedCall | undefined;
  /** The checkpoint that it started with, if nothing can have changed in between. */
  #startCheckpoint: Checkpoint | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  /** `running`: it was released. `superseded`: it has reported no end, and its session has moved on. */
  #stage: "waiting" | "running" | "superseded" | "finished" = "waiting";

  constructor(turn: Turn, row: HistoryRow, dependencies: Dependencies) {
    this.#turn = turn;
    this.#row = row;
    this.#dependencies = dependencies;
  }

  get isRunning(): boolean {
    return this.#stage === "running";
  }

  /** Returns undefined if there is nothing to wait for. */
  waitForCheckpoint(assessed: AssessedRequest): Promise<void> | undefined {
    const plan = assessed.facts.copyPlan;
    this.#dependencies.checkpoints.withholdPaths(plan?.shreddedPaths ?? []);
    if (plan?.shreddedPaths.length || plan?.shredsUnknownFiles) this.#turn.addGap("erased");
    const waitForRoot = (root: string | undefined): Promise<void> | undefined => {
      this.#root = root;
      const wait = root === undefined ? undefined : this.#turn.waitForStart(root);
      if (!wait) this.#linkLatestCheckpoint();
      return wait?.then(() => this.#linkLatestCheckpoint());
    };
    const root = this.#turn.findRoot(assessed);
    return root instanceof Promise ? root.then(waitForRoot) : waitForRoot(root);
  }

  /** For a call that was left to its agent, and may start at any time or never. */
  setPossiblyRunning(assessed: AssessedRequest, isReleased: boolean): void {
    this.#observed = observeCall(assessed, this.#arrivedAt);
    this.#stage = isReleased ? "running" : "waiting";
  }

  /** For a call that starts now. `earlierCalls` are those of its session, which have probably ended. */
  startCall(assessed: AssessedRequest, earlierCalls: CallChanges[], expectsReport: boolean): void {
    const { checkpoints, agentFiles } = this.#dependencies;
    const root = this.#root;
    const observed = (this.#observed = observeCall(assessed, Date.now()));
    const { project } = assessed.facts;
    this.#stage = "running";
    agentFiles.startCall(
      observed,
      root === undefined ? [] : [...new Set([root, project?.directory ?? root])],
    );
    if (!expectsReport) this.#schedulePoll(FIRST_POLL_DELAY_MS, 0, undefined);
    const latest = root === undefined ? undefined : checkpoints.listCheckpoints(root).at(-1);
    const isCurrent =
      latest && latest.startedAt >= this.#arrivedAt && latest.finishedAt > Date.now() - MAX_CHECKPOINT_AGE_MS;
    this.#startCheckpoint = isCurrent ? latest : undefined;
    for (const call of earlierCalls) call.supersede(call.#root === root ? this.#startCheckpoint : undefined);
    if (root !== undefined && !isCurrent && observed.isOpaque && !checkpoints.isSlow(root))
      void this.#turn.saveCheckpoint(root);
  }

  /** For a released call that its agent then asks about, so that it has not started. */
  cancelStart(): void {
    clearTimeout(this.#pollTimer);
    if (this.#observed) this.#observed.startState = undefined;
  }

  /** Takes `checkpoint`, or else a new one, as the state after a call that has reported no end so far. */
  supersede(checkpoint?: Checkpoint): void {
    if (this.#stage !== "running") return;
    this.#stage = "superseded";
    clearTimeout(this.#pollTimer);
    const finishedAt = Date.now();
    // Once polling has seen the call's changes, later ones are someone else's.
    if (this.#row.links.afterId !== undefined && this.#row.links.afterId !== this.#row.links.beforeId) return;
    void Promise.resolve(checkpoint ?? this.#saveCheckpoint()).then((after) => {
      if (this.#stage === "superseded") this.#linkEnd(after, this.#row.links.finishedAt ?? finishedAt);
    });
  }

  /** For a call whose agent reported that it ended at `finishedAt`. */
  finishCall(finishedAt: number): void {
    this.#stage = "finished";
    clearTimeout(this.#pollTimer);
    const appearedPaths = this.#saveCheckpoint().then((after) => {
      this.#linkEnd(after, finishedAt);
      return this.#listAppearedPaths();
    });
    if (this.#observed) this.#dependencies.agentFiles.finishCall(this.#observed, finishedAt, appearedPaths);
  }

  /** A caller that reports no end has ended when the working tree, having changed, stays the same for one delay. */
  #schedulePoll(delayMs: number, pollCount: number, previousId: string | undefined): void {
    const poll = async (): Promise<void> => {
      void this.#dependencies.agentFiles.waitForPredictedFiles();
      const after = await this.#saveCheckpoint();
      if (this.#stage !== "running") return;
      const { beforeId } = this.#row.links;
      const hasChanged = after?.id !== (previousId ?? beforeId);
      if (pollCount === 0 || (after && hasChanged)) this.#linkEnd(after, after?.finishedAt ?? Date.now());
      const isQuiet = !hasChanged && (after?.id !== beforeId || delayMs === MAX_POLL_DELAY_MS);
      if (after && !isQuiet && pollCount < MAX_POLL_COUNT)
        return this.#schedulePoll(Math.min(delayMs * 2, MAX_POLL_DELAY_MS), pollCount + 1, after.id);
      this.#stage = "superseded";
    };
    this.#pollTimer = setTimeout(() => void poll(), delayMs).unref();
  }

  async #saveCheckpoint(): Promise<Checkpoint | undefined> {
    return this.#root === undefined ? undefined : this.#turn.saveCheckpoint(this.#root);
  }

  #listCheckpoints(): readonly Checkpoint[] {
    return this.#root === undefined ? [] : this.#dependencies.checkpoints.listCheckpoints(this.#root);
  }

  #linkLatestCheckpoint(): void {
    const { history, checkpoints } = this.#dependencies;
    if (this.#stage === "finished" || this.#root === undefined || !checkpoints.isEnabledFor(this.#root))
      return;
    history.updateLinks(this.#row, { beforeId: this.#listCheckpoints().at(-1)?.id });
  }

  #linkEnd(after: Checkpoint | undefined, finishedAt: number): void {
    const beforeId = this.#findBeforeId();
    const afterId = beforeId === undefined ? undefined : after?.id;
    this.#dependencies.history.updateLinks(this.#row, { beforeId, afterId, finishedAt });
    if (this.#turn.sessionKey === undefined) this.#turn.endTurn({ savesCheckpoints: false });
  }

  /** Prefers a checkpoint that finished after the release, as long as all that it found had changed before that. */
  #findBeforeId(): string | undefined {
    const checkpoints = this.#listCheckpoints();
    let { beforeId } = this.#row.links;
    const index = checkpoints.findIndex(({ id }) => id === beforeId);
    if (index < 0 || !this.#observed) return beforeId;
    for (const { id, lastChangedAt } of checkpoints.slice(index + 1)) {
      if (lastChangedAt >= this.#observed.startedAt - FILE_CLOCK_LAG_MS) break;
      beforeId = id;
    }
    return beforeId;
  }

  #listAppearedPaths(): AppearedPaths {
    const paths: AppearedPaths = { provedPaths: [], otherPaths: [], movedPaths: [] };
    const startedAt = this.#observed?.startedAt ?? Infinity;
    let previous: Checkpoint | undefined;
    for (const checkpoint of this.#listCheckpoints()) {
      const isProved = previous && (previous === this.#startCheckpoint || previous.startedAt >= startedAt);
      previous = checkpoint;
      if (checkpoint.finishedAt < startedAt) continue;
      (isProved ? paths.provedPaths : paths.otherPaths).push(...checkpoint.createdPaths);
      paths.movedPaths.push(...checkpoint.movedPaths);
    }
    return paths;
  }
}

function observeCall(assessed: AssessedRequest, startedAt: number): ObservedCall {
  const { agent, session } = assessed.request;
  const sessionKey = session ? getSessionKey(agent, session) : undefined;
  return { ...getCallEffects(assessed), sessionKey, startedAt };
}
