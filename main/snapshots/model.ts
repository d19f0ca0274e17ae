// What a snapshot holds. Every path is a raw, absolute, real path. A `Manifest` is persisted, encrypted.
import type { RemovedRef } from "../../app/assessment/copy-plan.ts";
import type { ChangeJobs, CheckpointRange } from "./change-model.ts";
import type { RestoreJobs } from "./restore-model.ts";

/** Where the bytes of a file are: in the store, or under a branch or a tag of the git directory `gitRoot`. */
export type Content = { blobId: string } | { objectId: string; gitRoot: string };

/**
 * `statusKey` is from `getStatusKey`, for the very bytes that were saved. For a file that a checkpoint has only through
 * a `BaseCommit`, it is empty and `modifiedAt` is zero.
 */
export type SavedEntry = { path: string } & (
  | {
      type: "file";
      mode: number;
      size: number;
      modifiedAt: number;
      statusKey: string;
      isRacy?: true;
      content: Content;
    }
  | { type: "link"; target: string }
  | { type: "directory"; mode: number }
  /** Nothing was there, so a restore removes what is there now. */
  | { type: "absent" }
);

export type FileEntry = Extract<SavedEntry, { type: "file" }>;

export type SkipReason =
  | "too-large"
  | "too-many"
  | "store-full"
  | "disk-full"
  | "unreadable"
  | "changing"
  | "timeout"
  | "git-directory"
  /** The key is locked or lost, or the store cannot be opened. */
  | "unavailable";

/** For a directory, it stands for everything below it that the snapshot has no entry for. */
export interface SkippedPath {
  path: string;
  reason: SkipReason;
  /** Set for a file that a checkpoint has skipped, so that a change to it is noticed. */
  status?: { size: number; statusKey: string };
}

/** A commit under a branch or a tag. Below `path`, a checkpoint records only what differs from its tree. */
export interface BaseCommit {
  /** The root of the working tree. */
  path: string;
  gitRoot: string;
  treeId: string;
  /** The permission bits that the files and directories of the tree lack. */
  umask: number;
}

export interface CheckpointDetails {
  /** Of the project and of the repositories within it. */
  bases: BaseCommit[];
  headId?: string;
  /** Nothing is known about these: build output, git directories, mounts, special files and withheld paths. */
  excludedPaths: string[];
}

export interface Manifest {
  /** The root of the project. */
  root: string;
  entries: SavedEntry[];
  skipped: SkippedPath[];
  removedRefs?: RemovedRef[];
  /** Set for a checkpoint, whose paths are looked up through `CheckpointReader`. */
  checkpoint?: CheckpointDetails;
}

/**
 * In the order of eviction. `turn-start` is the first checkpoint of a turn, `targets` also what a restore replaced, and
 * `protected` is never evicted.
 */
export const SNAPSHOT_KINDS = ["checkpoint", "turn-start", "targets", "protected"] as const;
export type SnapshotKind = (typeof SNAPSHOT_KINDS)[number];

/** The share of `maxStoreBytes` that the snapshots of one session may take. */
export const SESSION_SHARE = 1 / 4;

export interface StoreLimits {
  maxStoreBytes: number;
  retentionMs: number;
}

/** What every job that saves is given. */
export interface SaveOptions {
  root: string;
  /** Opaque. The snapshots of one session get `SESSION_SHARE` of the store. */
  sessionKey: string;
  limits: StoreLimits;
  /** In epoch milliseconds. What is not saved by then is skipped. */
  deadline: number;
}

export interface TargetsJob extends SaveOptions {
  /** A directory includes everything below it. */
  paths: string[];
  excludedPaths: string[];
  /** They are saved first. */
  priorityPaths: string[];
  /** The call may damage the repository, so no file is recorded by its object id. */
  distrustsGit: boolean;
  /** If it is complete, it stands in for a card, and is not evicted before it expires. */
  isProtected: boolean;
  removedRefs: RemovedRef[];
}

/** A snapshot is complete if it has an `id` and no `skipReason`. */
export interface SnapshotSummary {
  /** Undefined if there was nothing to save, or if nothing could be written. */
  id?: string;
  /** Why the first skipped path was skipped, or why nothing could be written. */
  skipReason?: SkipReason;
  fileCount: number;
  hasCredentialFile: boolean;
  /** The `statusKey` of each saved file that was copied, or is among `priorityPaths`. */
  statusKeys: Map<string, string>;
}

export interface CheckpointJob extends SaveOptions {
  /** The last checkpoint of `root`, whose unchanged entries are kept without reading their files. */
  previousId?: string;
  /** The paths of which no new copy may be made. */
  withheldPaths: string[];
  /** It is the first checkpoint of a turn, which later checkpoints do not evict. */
  startsTurn?: boolean;
}

export interface PathChange {
  path: string;
  /** `unknown`: it is a skipped directory, or could not be examined, so it may or may not have changed. */
  action: "created" | "changed" | "deleted" | "unknown";
  /** Undefined where the snapshot has skipped it. */
  before?: SavedEntry;
  after?: SavedEntry;
  /** Why `before` or `after` is undefined. */
  skipReason?: SkipReason;
}

export interface CheckpointSummary {
  /** Equal to `previousId` if nothing has changed, which renews that checkpoint. Undefined if none could be written. */
  id?: string;
  skipReason?: SkipReason;
  /** Since `previousId`. Empty without one. */
  changes: PathChange[];
}

/** The state at the start of a turn, or of several consecutive ones. */
export interface TurnSource {
  /** The first and the last checkpoint of each working tree. */
  ranges: CheckpointRange[];
  /** The targets of its calls, oldest first. They supply the files that no checkpoint covers. */
  snapshotIds: string[];
}

/** The state that a restore returns to. */
export interface RestoreSource {
  /** The targets of a call, or what a restore replaced. It takes precedence over `beforeId`. */
  snapshotId?: string;
  /** The checkpoints before and after. The paths that differ between them are restored. */
  beforeId?: string;
  afterId?: string;
  /** When the call or turn ended, in epoch milliseconds. A file that was changed later is marked. */
  finishedAt?: number;
  /** It takes the place of the ids above. */
  turn?: TurnSource;
}

export interface StoreUsage {
  usedBytes: number;
  /** What a new snapshot could take, after eviction and within the free space of the disk. */
  availableBytes: number;
  limitedBy: "store-full" | "disk-full";
  snapshotCount: number;
}

/** The jobs that the main thread can run on the store. */
export interface SnapshotJobs extends RestoreJobs, ChangeJobs {
  saveTargets(job: TargetsJob): SnapshotSummary;
  saveCheckpoint(job: CheckpointJob): CheckpointSummary;
  getUsage(limits: StoreLimits): StoreUsage;
  /** Returns when the newest snapshot that has a copy of one of `paths` was made, in epoch milliseconds. */
  findLatestCopy(paths: string[]): number | undefined;
  deleteExpired(limits: StoreLimits): void;
  deleteAll(input: undefined): void;
}

/** Runs a job off the main thread. It rejects with an `InputError` if the store or its key cannot be opened. */
export type SnapshotRunner = <Name extends keyof SnapshotJobs>(
  name: Name,
  input: Parameters<SnapshotJobs[Name]>[0],
) => Promise<ReturnType<SnapshotJobs[Name]>>;
