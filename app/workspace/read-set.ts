import { lstatSync, type Stats } from "node:fs";
import { hasErrorCode, isReadError } from "../text/errors.ts";

/** The stat data of every path that a result rests on. It can be sent between threads. */
export interface ReadSet {
  /** Separated by NUL characters. */
  paths: string;
  /** `STAMP_LENGTH` numbers for each path. */
  stamps: Float64Array;
  /** False if equal stat data would prove nothing: a file had just been changed, or a read failed or timed out. */
  isVerifiable: boolean;
}

export type StatResult = Stats | "absent" | "unreadable";

/** Mode, inode, birth time, size, mtime and ctime. */
const STAMP_LENGTH = 6;
/** The part of a stamp that a change of content leaves as it is. The rest is NaN if the content was not used. */
const IDENTITY_LENGTH = 3;
/** Bounds the interval in which two writes can get the same timestamp. FAT has the coarsest one. */
const FINE_TICK_MS = 50;
const COARSE_TICK_MS = 2050;
const LSTAT_OPTIONS = { throwIfNoEntry: false } as const;

/** Calls `lstat` once for each path, and keeps the results. Call it before reading what it describes. */
export class ReadRecorder {
  readonly #startTime = Date.now();
  readonly #records = new Map<string, { result: StatResult; usesContent: boolean }>();
  #isVerifiable = true;

  /** Without `usesContent`, only the existence and type of `path` are recorded. */
  readStats(path: string, usesContent: boolean): StatResult {
    let record = this.#records.get(path);
    if (!record) this.#records.set(path, (record = { result: readStats(path), usesContent }));
    record.usesContent ||= usesContent;
    return record.result;
  }

  /** Whether any later write is certain to change `stats`. */
  isSettled(stats: Stats): boolean {
    return isSettledAt(stats, this.#startTime);
  }

  markUnverifiable(): void {
    this.#isVerifiable = false;
  }

  getReads(): ReadSet {
    // A path with a NUL character can never exist.
    const records = [...this.#records].filter(([path]) => !path.includes("\0"));
    const stamps = new Float64Array(records.length * STAMP_LENGTH).fill(NaN);
    let isVerifiable = this.#isVerifiable;
    for (const [index, [, { result, usesContent }]] of records.entries()) {
      stamps.set(
        createStamp(result).slice(0, usesContent ? STAMP_LENGTH : IDENTITY_LENGTH),
        index * STAMP_LENGTH,
      );
      if (usesContent && typeof result !== "string") isVerifiable &&= this.isSettled(result);
    }
    return { paths: records.map(([path]) => path).join("\0"), stamps, isVerifiable };
  }
}

/** Whether any write after `time`, in epoch milliseconds, is certain to change these stats. */
export function isSettledAt({ mtimeMs, ctimeMs }: Stats, time: number): boolean {
  const tickMs = mtimeMs % 10 === 0 && ctimeMs % 10 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
  return ctimeMs < time - tickMs && Math.abs(mtimeMs - time) > tickMs;
}

/** Whether reading the disk again would give the same results. It may be false although nothing has changed. */
export function areReadsCurrent({ paths, stamps, isVerifiable }: ReadSet): boolean {
  return (
    isVerifiable &&
    paths.split("\0", stamps.length / STAMP_LENGTH).every((path, pathIndex) =>
      createStamp(readStats(path)).every((value, fieldIndex) => {
        const recorded = stamps[pathIndex * STAMP_LENGTH + fieldIndex];
        return recorded === value || Number.isNaN(recorded);
      }),
    )
  );
}

function createStamp(result: StatResult): number[] {
  if (typeof result === "string") return [result === "absent" ? -1 : -2];
  return [result.mode, result.ino, result.birthtimeMs, result.size, result.mtimeMs, result.ctimeMs];
}

function readStats(path: string): StatResult {
  // Calling `lstat` on a UNC path would contact its host.
  if (process.platform === "win32" && /^[\\/]{2}/.test(path)) return "unreadable";
  try {
    return lstatSync(path, LSTAT_OPTIONS) ?? "absent";
  } catch (error) {
    if (!isReadError(error)) throw error;
    return hasErrorCode(error, "ENOTDIR", "ENAMETOOLONG") ? "absent" : "unreadable";
  }
}
