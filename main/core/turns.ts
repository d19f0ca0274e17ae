import { randomUUID } from "node:crypto";
import { hasLocalDirectory } from "../../app/assessment/request-workspace.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import type { CheckpointGap, TurnRecord, TurnRecords } from "../store/turn-records.ts";
import { raceTimeout, waitForDelay } from "../support/delay.ts";
import type { Checkpoint, Checkpoints } from "./checkpoints.ts";
import type { AssessedRequest } from "./queue.ts";

interface Dependencies {
  checkpoints: Checkpoints;
  turnRecords: TurnRecords;
}

/** `run` is the first checkpoint, until it has finished. */
interface WorkingTreeStart {
  run?: Promise<unknown>;
  lastId?: string;
  /** `Checkpoints.deletionCount` when it started. */
  deletionCount: number;
}

const MAX_DIRECTORIES = 100;
const MAX_WORKING_TREES = 20;
/** A read from a stalled file system never returns. */
const LOOKUP_TIMEOUT_MS = 1000;

/** The calls between a prompt and the agent's answer, with a first and a last checkpoint of each working tree. */
export class Turn implements TurnRecord {
  readonly id = randomUUID();
  readonly startedAt = Date.now();
  readonly sessionKey: string | undefined;
  endedAt?: number;
  hasWatchedCall = false;
  callCount = 0;
  readonly gaps = new Set<CheckpointGap>();
  readonly #pendingSaves = new Set<Promise<unknown>>();
  readonly #dependencies: Dependencies;
  /** The root of the working tree of each directory that is in one. */
  readonly #roots = new BoundedMap<string, string>(MAX_DIRECTORIES);
  readonly #starts = new BoundedMap<string, WorkingTreeStart>(MAX_WORKING_TREES);

  /** Without a `sessionKey`, it is the turn of one call, and is stored only if it gets a checkpoint. */
  constructor(sessionKey: string | undefined, dependencies: Dependencies) {
    this.sessionKey = sessionKey;
    this.#dependencies = dependencies;
    if (sessionKey !== undefined) this.#scheduleSave();
  }

  /** Returns the working tree of a call, as a promise if it is not known yet. */
  findRoot({ request, facts, match }: AssessedRequest): string | undefined | Promise<string | undefined> {
    if (!hasLocalDirectory(request)) return undefined;
    if (!this.#dependencies.checkpoints.isEnabled) return void this.addGap("disabled");
    // A checkpoint around the call could copy what it erases.
    if (facts.copyPlan?.shredsUnknownFiles) return undefined;
    const project = facts.project ?? match.project;
    if (project) return project.repositoryId === undefined ? void this.addGap("no-repository") : project.root;
    return this.#roots.get(request.cwd!) ?? this.#lookUpRoot(request.cwd!);
  }

  /** Starts the first checkpoint of the working tree of `directory`, in the background. */
  async startDirectory(directory: string): Promise<void> {
    if (!this.#dependencies.checkpoints.isEnabled) return void this.addGap("disabled");
    const root = await this.#lookUpRoot(directory);
    if (root !== undefined) void this.#startWorkingTree(root);
  }

  /** Returns undefined if the first checkpoint of `root` has finished, or if it gets none. */
  waitForStart(root: string): Promise<void> | undefined {
    const run = this.#startWorkingTree(root);
    return (
      run &&
      this.#dependencies.checkpoints.waitForRun(root, run).then(() => {
        if (this.#starts.get(root)?.run) this.addGap("late");
      })
    );
  }

  /** Saves a checkpoint of `root`, which becomes the turn's last. */
  async saveCheckpoint(root: string): Promise<Checkpoint | undefined> {
    const { checkpoints, turnRecords } = this.#dependencies;
    const start = this.#starts.get(root);
    const isFirst = start?.lastId === undefined;
    const save = checkpoints.saveCheckpoint(root, this.sessionKey ?? this.id, isFirst);
    this.#pendingSaves.add(save);
    const checkpoint = await save;
    this.#pendingSaves.delete(save);
    if (!checkpoint && start) this.addGap(checkpoints.isEnabledFor(root) ? "failed" : "disabled");
    if (!checkpoint || !start || start.lastId === checkpoint.id) return checkpoint;
    if (start.lastId === undefined) turnRecords.saveTurn(this);
    start.lastId = checkpoint.id;
    turnRecords.addCheckpoint(this.id, root, checkpoint.id);
    return checkpoint;
  }

  /** Resolves once the checkpoints that are under way are recorded. With `savesCheckpoints`, it first starts new ones. */
  async waitForCheckpoints({ savesCheckpoints }: { savesCheckpoints: boolean }): Promise<void> {
    if (savesCheckpoints) for (const root of this.#starts.keys()) void this.saveCheckpoint(root);
    await Promise.all(this.#pendingSaves);
    // A gap is written in the next iteration of the event loop.
    await waitForDelay();
  }

  countCall(): void {
    this.callCount++;
    if (this.endedAt !== undefined) this.#scheduleSave();
  }

  addGap(gap: CheckpointGap): void {
    if (this.gaps.has(gap)) return;
    this.gaps.add(gap);
    if (this.sessionKey !== undefined || this.#starts.size > 0) this.#scheduleSave();
  }

  /** Without `savesCheckpoints`, the last checkpoints stay those after its calls. */
  endTurn({ savesCheckpoints }: { savesCheckpoints: boolean }): void {
    if (this.endedAt !== undefined) return;
    this.endedAt = Date.now();
    if (this.sessionKey !== undefined || this.#starts.size > 0) this.#scheduleSave();
    if (savesCheckpoints) for (const root of this.#starts.keys()) void this.saveCheckpoint(root);
  }

  #startWorkingTree(root: string): Promise<unknown> | undefined {
    if (!this.#dependencies.checkpoints.isEnabledFor(root)) return void this.addGap("excluded");
    const { deletionCount } = this.#dependencies.checkpoints;
    if (this.#starts.get(root)?.deletionCount !== deletionCount) {
      if (this.#starts.has(root)) this.addGap("late");
      const start: WorkingTreeStart = { deletionCount };
      this.#starts.set(root, start);
      start.run = this.saveCheckpoint(root).then(() => delete start.run);
    }
    return this.#starts.get(root)!.run;
  }

  async #lookUpRoot(directory: string): Promise<string | undefined> {
    const root = await raceTimeout(this.#dependencies.checkpoints.findRoot(directory), LOOKUP_TIMEOUT_MS);
    if (root === undefined) this.addGap("no-repository");
    else this.#roots.set(directory, root);
    return root;
  }

  /** The write follows the answer to the hook. */
  #scheduleSave(): void {
    setImmediate(() => this.#dependencies.turnRecords.saveTurn(this));
  }
}
