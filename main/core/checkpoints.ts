import { lstat, realpath } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { ignoreReadError } from "../../app/text/errors.ts";
import { getParentPath } from "../../app/text/paths.ts";
import { normalizeSeparators } from "../../app/workspace/real-path.ts";
import type { PathChange, SavedEntry } from "../snapshots/model.ts";
import type { SettingsFile } from "../store/settings.ts";
import type { TurnRecords } from "../store/turn-records.ts";
import { raceTimeout, waitForDelay } from "../support/delay.ts";
import type { SnapshotService } from "./snapshot-service.ts";

interface Dependencies {
  snapshots: SnapshotService;
  settings: SettingsFile;
  turnRecords: TurnRecords;
}

export interface Checkpoint {
  id: string;
  startedAt: number;
  finishedAt: number;
  /** The files that the checkpoint before it lacks, except for `movedPaths`. */
  createdPaths: string[];
  /** The new files that have the content of a file that is gone. */
  movedPaths: string[];
  /** When the last of the changes since that one was made. Infinite if one of them has no time, as a deletion. */
  lastChangedAt: number;
}

interface WorkingTree {
  /** Oldest first. */
  checkpoints: Checkpoint[];
  lastRun?: Promise<Checkpoint | undefined>;
  /** It has not started, so every caller can share it. */
  queuedRun?: Promise<Checkpoint | undefined>;
  /** `queuedRun` is the first checkpoint of a turn. */
  startsTurn?: boolean;
  /** The number of consecutive slow runs. The first of a repository copies the most, so one is tolerated. */
  slowCount: number;
  /** A slow working tree is not scanned again before this time. */
  idleUntil: number;
}

const CHECKPOINT_TIMEOUT_MS = 10_000;
const SLOW_CHECKPOINT_MS = 2000;
const SLOW_COUNT_LIMIT = 2;
const MAX_WORKING_TREES = 50;
const MAX_RECENT_CHECKPOINTS = 8;
const MAX_CREATED_PATHS = 2000;
const MAX_WITHHELD_PATHS = 20_000;
const WITHHOLDING_TIMEOUT_MS = 10 * 60 * 1000;
const MAX_DIRECTORY_LENGTH = 4096;

/** Saves the checkpoints of each working tree, one at a time. None of its promises rejects. */
export class Checkpoints {
  readonly #dependencies: Dependencies;
  readonly #workingTrees = new BoundedMap<string, WorkingTree>(MAX_WORKING_TREES);
  /** The time until which no copy is made of each path. */
  readonly #withheldPaths = new BoundedMap<string, number>(MAX_WITHHELD_PATHS);

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  get isEnabled(): boolean {
    const { snapshots, paused } = this.#dependencies.settings.current;
    return snapshots && !paused;
  }

  /** It changes whenever the checkpoints saved so far are deleted. */
  get deletionCount(): number {
    return this.#dependencies.snapshots.deletionCount;
  }

  /** Whether the working tree at the real path `root` gets checkpoints. */
  isEnabledFor(root: string): boolean {
    const { snapshots } = this.#dependencies;
    return this.isEnabled && snapshots.isProjectRoot(root) && snapshots.isEnabledFor(root);
  }

  /** Returns the real path of the working tree that contains `directory`. */
  async findRoot(directory: string): Promise<string | undefined> {
    if (!isAbsolute(directory) || directory.length > MAX_DIRECTORY_LENGTH || directory.includes("\0"))
      return undefined;
    const realPath = normalizeSeparators((await realpath(directory).catch(ignoreReadError)) ?? "");
    for (let path = realPath; path.includes("/"); path = getParentPath(path))
      if (await lstat(`${path}/.git`).catch(ignoreReadError)) return path;
    return undefined;
  }

  /** Returns the recent checkpoints of `root` that this process has saved, oldest first. */
  listCheckpoints(root: string): readonly Checkpoint[] {
    return this.#workingTrees.get(root)?.checkpoints ?? [];
  }

  /** Whether the checkpoints of `root` take too long to be waited for, or to be saved before each call. */
  isSlow(root: string): boolean {
    return (this.#workingTrees.get(root)?.slowCount ?? 0) >= SLOW_COUNT_LIMIT;
  }

  /** Keeps `paths`, which a call is about to erase, out of the next checkpoints. */
  withholdPaths(paths: readonly string[]): void {
    for (const path of paths) this.#withheldPaths.set(path, Date.now() + WITHHOLDING_TIMEOUT_MS);
  }

  /** Returns a checkpoint that starts after this call, or undefined if none can be saved. */
  saveCheckpoint(root: string, sessionKey: string, startsTurn: boolean): Promise<Checkpoint | undefined> {
    const tree = this.#workingTrees.get(root) ?? { checkpoints: [], slowCount: 0, idleUntil: 0 };
    this.#workingTrees.set(root, tree);
    tree.startsTurn = startsTurn || (tree.queuedRun !== undefined && tree.startsTurn);
    tree.queuedRun ??= tree.lastRun = Promise.resolve(tree.lastRun).then(async () => {
      if (tree.idleUntil > Date.now()) await waitForDelay(tree.idleUntil - Date.now());
      tree.queuedRun = undefined;
      if (!this.isEnabledFor(root)) return undefined;
      return this.#runJob(root, tree, sessionKey).catch(this.#dependencies.snapshots.logFailure);
    });
    return tree.queuedRun;
  }

  /** Waits for `run`, a checkpoint of `root`, for at most `CHECKPOINT_TIMEOUT_MS`. */
  async waitForRun(root: string, run: Promise<unknown>): Promise<void> {
    if (this.isSlow(root)) return;
    const isFinished = await raceTimeout(
      run.then(() => true),
      CHECKPOINT_TIMEOUT_MS,
    );
    const tree = this.#workingTrees.get(root);
    if (tree && !isFinished) tree.slowCount = SLOW_COUNT_LIMIT;
  }

  async #runJob(root: string, tree: WorkingTree, sessionKey: string): Promise<Checkpoint | undefined> {
    const { snapshots, turnRecords } = this.#dependencies;
    const startedAt = Date.now();
    for (const [path, time] of this.#withheldPaths) if (time < startedAt) this.#withheldPaths.delete(path);
    const { id, changes } = await snapshots.runJob("saveCheckpoint", {
      root,
      sessionKey,
      startsTurn: tree.startsTurn,
      limits: snapshots.limits,
      deadline: startedAt + CHECKPOINT_TIMEOUT_MS,
      previousId: tree.checkpoints.at(-1)?.id ?? turnRecords.findLastCheckpoint(root),
      withheldPaths: [...snapshots.listExcludedDirectories(), ...this.#withheldPaths.keys()],
    });
    const finishedAt = Date.now();
    tree.slowCount = finishedAt - startedAt > SLOW_CHECKPOINT_MS ? tree.slowCount + 1 : 0;
    if (this.isSlow(root))
      tree.idleUntil = finishedAt + Math.min(finishedAt - startedAt, CHECKPOINT_TIMEOUT_MS);
    if (id === undefined) return undefined;
    const lastChangedAt = changes.reduce((time, change) => Math.max(time, getChangeTime(change)), 0);
    const checkpoint = { id, startedAt, finishedAt, ...listNewFiles(changes), lastChangedAt };
    tree.checkpoints = [...tree.checkpoints, checkpoint].slice(-MAX_RECENT_CHECKPOINTS);
    return checkpoint;
  }
}

function listNewFiles(changes: PathChange[]): Pick<Checkpoint, "createdPaths" | "movedPaths"> {
  const deletedContents = new Set(
    changes.flatMap(({ action, before }) => (action === "deleted" ? (getContentId(before) ?? []) : [])),
  );
  const newFiles = changes
    .filter(({ action, after }) => action === "created" && after?.type === "file")
    .slice(0, MAX_CREATED_PATHS);
  const listPaths = (isMoved: boolean): string[] =>
    newFiles.flatMap(({ path, after }) =>
      deletedContents.has(getContentId(after)!) === isMoved ? path : [],
    );
  return { createdPaths: listPaths(false), movedPaths: listPaths(true) };
}

function getContentId(entry: SavedEntry | undefined): string | undefined {
  return entry?.type === "file" ? JSON.stringify(entry.content) : undefined;
}

/** The last field of a status key is the time of the change, which a move cannot preserve. */
function getChangeTime({ action, after }: PathChange): number {
  if (action === "created" && after?.type === "directory") return 0;
  return (after?.type === "file" && Number(after.statusKey.split(" ").at(-1))) || Infinity;
}
