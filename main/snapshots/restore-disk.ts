// How a restore reads and reaches a path of a project without following a link.
import { createHash } from "node:crypto";
import {
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import { hasErrorCode, InputError, isReadError } from "../../app/text/errors.ts";
import type { DiskState } from "./restore-model.ts";
import { getPermissions, READ_FLAGS, readRealPath } from "./source-file.ts";
import { yieldIfDue } from "./time-slice.ts";

/** A restored file never gets the setuid or setgid bit. */
export const FILE_MODE_MASK = 0o777;
export const DIRECTORY_MODE_MASK = 0o3777;
export const OWNER_MODE = 0o700;
export const ABSENT_STATE: DiskState = {
  type: "absent",
  mode: 0,
  size: 0,
  identity: "",
  changedAt: 0,
  linkCount: 0,
};

const HAS_DESCRIPTOR_PATHS = process.platform === "linux" && existsSync("/proc/self/fd");
const readBuffer = Buffer.allocUnsafe(256 * 1024);

export class RestoreError extends InputError {
  readonly problem: RestoreProblem;

  constructor(problem: RestoreProblem) {
    super(`The path cannot be restored: ${problem}`);
    this.problem = problem;
  }
}

/** Runs `operation`. Returns the problem if it fails because of a file or a snapshot. */
export async function catchProblem(operation: () => unknown): Promise<RestoreProblem | undefined> {
  await yieldIfDue();
  try {
    await operation();
    return undefined;
  } catch (error) {
    if (error instanceof RestoreError) return error.problem;
    if (!isReadError(error)) throw error;
    if (hasErrorCode(error, "ENOSPC", "EDQUOT", "EFBIG")) return "disk-full";
    if (hasErrorCode(error, "EACCES", "EPERM", "EROFS")) return "no-permission";
    if (hasErrorCode(error, "ELOOP")) return "link-in-path";
    if (hasErrorCode(error, "ENOTDIR", "EISDIR")) return "obstructed";
    return hasErrorCode(error, "EEXIST", "ENOENT", "ENOTEMPTY") ? "changed" : "io-error";
  }
}

export function readDiskState(path: string): DiskState {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return ABSENT_STATE;
  const { dev, ino, size, mtimeMs, ctimeMs: changedAt, nlink: linkCount } = stats;
  const mode = getPermissions(stats);
  if (stats.isDirectory())
    return { type: "directory", mode, size, identity: `${dev} ${ino}`, changedAt, linkCount };
  const type = stats.isFile() ? "file" : stats.isSymbolicLink() ? "link" : "other";
  return { type, mode, size, identity: `${dev} ${ino} ${size} ${mtimeMs}`, changedAt, linkCount };
}

/** Throws unless `state` is `expected`. */
export function assertUnchanged(state: DiskState, expected: DiskState): void {
  // A restore itself changes the status time of a directory, and of the other names of a hard link.
  const comparesTime = expected.type !== "directory" && expected.linkCount === 1;
  if (
    state.type !== expected.type ||
    state.identity !== expected.identity ||
    state.mode !== expected.mode ||
    (comparesTime && state.changedAt !== expected.changedAt)
  )
    throw new RestoreError("changed");
}

/** Returns the SHA-256 of the regular file at `path`. */
export async function hashFile(path: string): Promise<string> {
  const descriptor = openSync(path, READ_FLAGS);
  try {
    if (!fstatSync(descriptor).isFile()) throw new RestoreError("changed");
    const hash = createHash("sha256");
    for (let length; (length = readSync(descriptor, readBuffer)) > 0; await yieldIfDue())
      hash.update(readBuffer.subarray(0, length));
    return hash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}

/** Reads the states of paths, and caches those of their ancestors. */
export class AncestorCache {
  readonly #firstNonDirectories = new Map<string, { path: string; state: DiskState } | undefined>();

  /** Returns the highest ancestor of `path` that is missing or is no directory. */
  findNonDirectory(path: string): { path: string; state: DiskState } | undefined {
    const parent = dirname(path);
    if (parent === path) return undefined;
    if (!this.#firstNonDirectories.has(parent)) {
      const found = this.findNonDirectory(parent) ?? { path: parent, state: readDiskState(parent) };
      this.#firstNonDirectories.set(parent, found.state.type === "directory" ? undefined : found);
    }
    return this.#firstNonDirectories.get(parent);
  }

  /** A path below a link or a file is absent. */
  readState(path: string): DiskState {
    return this.findNonDirectory(path) ? ABSENT_STATE : readDiskState(path);
  }
}

/**
 * Calls `operation` with a path to `path`, and one to its parent, which must be a real path. On Linux both go through an
 * open descriptor, so a link that is swapped in during `operation` cannot redirect it. Node has no `openat`.
 */
export async function accessPath(
  path: string,
  operation: (anchoredPath: string, anchor: string) => unknown,
): Promise<void> {
  const directory = dirname(path);
  const descriptor = HAS_DESCRIPTOR_PATHS
    ? openSync(directory, constants.O_RDONLY | constants.O_DIRECTORY)
    : undefined;
  try {
    const anchor = descriptor === undefined ? directory : `/proc/self/fd/${descriptor}`;
    if (readRealPath(anchor) !== directory) throw new RestoreError("link-in-path");
    await operation(`${anchor}/${basename(path)}`, anchor);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Creates `directory` and its missing ancestors. Their owner can write to them, whatever `modes` has. */
export async function createDirectories(
  directory: string,
  modes: ReadonlyMap<string, number>,
): Promise<void> {
  const { type } = readDiskState(directory);
  if (type === "directory") return;
  if (type !== "absent") throw new RestoreError(type === "link" ? "link-in-path" : "obstructed");
  if (dirname(directory) !== directory) await createDirectories(dirname(directory), modes);
  const mode = modes.get(directory);
  await accessPath(directory, (anchoredPath) =>
    mkdirSync(anchoredPath, mode === undefined ? 0o777 : OWNER_MODE),
  );
  if (mode !== undefined) await setDirectoryMode(directory, mode | OWNER_MODE);
}

export function setDirectoryMode(directory: string, mode: number): Promise<void> {
  return accessDirectory(directory, (descriptor) => fchmodSync(descriptor, mode & DIRECTORY_MODE_MASK));
}

export function flushDirectory(directory: string): Promise<void> {
  return accessDirectory(directory, fsyncSync);
}

async function accessDirectory(directory: string, operation: (descriptor: number) => void): Promise<void> {
  // Windows cannot open a directory, and has no directory modes.
  if (process.platform === "win32") return;
  await accessPath(directory, (anchoredPath) => {
    const descriptor = openSync(anchoredPath, READ_FLAGS | constants.O_DIRECTORY);
    try {
      operation(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}
