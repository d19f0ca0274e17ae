// Reads the files that are saved, which other processes may be writing.
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { hasErrorCode, isSystemError } from "../../app/text/errors.ts";
import { getStatusKey, type StatData } from "../../app/workspace/git/index-cache.ts";
import { normalizeSeparators } from "../../app/workspace/real-path.ts";
import { CHUNK_BYTES } from "./cipher.ts";
import type { Content, FileEntry, SkipReason } from "./model.ts";

/** The kernel's file clock advances in ticks. Of the file systems with coarse timestamps, FAT has the longest. */
const CLOCK_TICK_MS = 50;
const COARSE_CLOCK_TICK_MS = 2050;
const PERMISSION_BITS = 0o7777;
/** The flags matter if a link or a FIFO has replaced a file since it was listed. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Ends the save of one path. */
export class SkipError extends Error {
  readonly reason: SkipReason;

  constructor(reason: SkipReason) {
    super(reason);
    this.reason = reason;
  }
}

/** Returns the status of `path` without following a link, or undefined if nothing is there. */
export function readStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (!hasErrorCode(error, "ENOTDIR")) throw error;
    return undefined;
  }
}

export function readRealPath(path: string): string {
  return normalizeSeparators(realpathSync.native(path));
}

export function toStatData({ ino, size, mtimeMs, ctimeMs }: Stats): StatData {
  return { inode: ino, size, modifiedAt: mtimeMs, changedAt: ctimeMs };
}

export function toStatusKey(stats: Stats): string {
  return getStatusKey(toStatData(stats));
}

/** Whether a write after `time`, in epoch milliseconds, could leave `stats` as they are. */
export function isRacyStatus({ ctimeMs }: Stats, time: number): boolean {
  return time - ctimeMs <= (ctimeMs % 10 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS);
}

export function getPermissions({ mode }: Stats): number {
  return mode & PERMISSION_BITS;
}

export function toFileEntry(path: string, stats: Stats, content: Content): FileEntry {
  const { size, mtimeMs: modifiedAt } = stats;
  return {
    path,
    type: "file",
    mode: getPermissions(stats),
    size,
    modifiedAt,
    statusKey: toStatusKey(stats),
    content,
  };
}

/** An open regular file. Each method throws a `SkipError` if it cannot be read, or has changed since it was opened. */
export class SourceFile {
  readonly stats: Stats;
  readonly isRacy: boolean;
  readonly #descriptor: number;

  constructor(path: string) {
    const openedAt = Date.now();
    this.#descriptor = readSource(() => openSync(path, READ_FLAGS));
    try {
      this.stats = readSource(() => fstatSync(this.#descriptor));
      if (!this.stats.isFile()) throw new SkipError("changing");
    } catch (error) {
      this.close();
      throw error;
    }
    this.isRacy = isRacyStatus(this.stats, openedAt);
  }

  /** Yields at least one chunk. Each is valid until the next is requested. */
  *readChunks(): Generator<Buffer> {
    const { size } = this.stats;
    // The extra byte detects content beyond `size`, as in a file of /proc.
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES) + 1);
    let position = 0;
    do {
      const length = Math.min(size - position, CHUNK_BYTES);
      const maxLength = position + length === size ? length + 1 : length;
      if (readSource(() => readSync(this.#descriptor, buffer, 0, maxLength, position)) !== length)
        throw new SkipError("changing");
      yield buffer.subarray(0, length);
      position += length;
    } while (position < size);
    const { size: newSize, mtimeMs, ctimeMs } = readSource(() => fstatSync(this.#descriptor));
    if (newSize !== size || mtimeMs !== this.stats.mtimeMs || ctimeMs !== this.stats.ctimeMs)
      throw new SkipError("changing");
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

/** Returns the result of `read`, and turns an error of the file system into a `SkipError`. */
export function readSource<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new SkipError(["ENOENT", "ENOTDIR", "ELOOP"].includes(error.code) ? "changing" : "unreadable");
  }
}
