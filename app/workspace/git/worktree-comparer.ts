import { createHash } from "node:crypto";
import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { hasErrorCode, isReadError } from "../../text/errors.ts";
import { readRegularFile } from "../regular-file.ts";
import type { LoadedIndex } from "./index-cache.ts";
import { getEntryId, getEntryStats, type IndexEntry, LINK_MODE } from "../../git/index-file.ts";
import type { TrackedFile } from "./repository.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_HASHED_BYTES = 128 * 1024 * 1024;
/** The budget cost of opening a file, in bytes. */
const FILE_COST = 4096;
/** `Stats` holds times as doubles, which are less precise than the index's nanoseconds. */
const TIME_TOLERANCE_MS = 0.001;
const LSTAT_OPTIONS = { throwIfNoEntry: false } as const;

type WorktreeState = TrackedFile["worktreeState"];

/** Compares working tree files with their index entries, as `git status` does, but without running filters. */
export class WorktreeComparer {
  readonly #rootPath: string;
  readonly #index: LoadedIndex;
  readonly #isExpired: () => boolean;
  #byteBudget = MAX_HASHED_BYTES;

  constructor(rootPath: string, index: LoadedIndex, isExpired: () => boolean) {
    this.#rootPath = rootPath;
    this.#index = index;
    this.#isExpired = isExpired;
  }

  compareEntry(entry: IndexEntry): WorktreeState {
    if (this.#isExpired()) return "unknown";
    try {
      return this.#compareFile(entry, `${this.#rootPath}/${entry.path}`);
    } catch (error) {
      if (!isReadError(error)) throw error;
      return hasErrorCode(error, "ENOTDIR") ? "deleted" : "unknown";
    }
  }

  #compareFile(entry: IndexEntry, path: string): WorktreeState {
    const stats = lstatSync(path, LSTAT_OPTIONS);
    // A name that is not valid UTF-8 is decoded lossily, so `path` is not the entry's file.
    if (!stats)
      return entry.skipsWorktree ? "unchanged" : entry.path.includes("\ufffd") ? "unknown" : "deleted";
    const hasEntryType = stats.isFile() || (entry.mode === LINK_MODE && stats.isSymbolicLink());
    if (entry.isConflicted || !hasEntryType) return "modified";
    const recorded = getEntryStats(this.#index, entry);
    const hasEqualSize = recorded.size === stats.size % 2 ** 32;
    // Git records a size of zero for an entry whose stat data it does not trust.
    if (!hasEqualSize && recorded.size !== 0) return "modified";
    // A file that was changed in the same clock tick as the index may differ although its stat data is equal.
    const isRacy = recorded.mtimeMs > this.#index.mtimeMs - TIME_TOLERANCE_MS;
    const hasEqualTimes =
      Math.abs(recorded.mtimeMs - stats.mtimeMs) < TIME_TOLERANCE_MS &&
      Math.abs(recorded.ctimeMs - stats.ctimeMs) < TIME_TOLERANCE_MS;
    return hasEqualSize && hasEqualTimes && !isRacy ? "unchanged" : this.#compareContent(entry, path, stats);
  }

  #compareContent(entry: IndexEntry, path: string, stats: Stats): WorktreeState {
    if (stats.size > Math.min(MAX_FILE_BYTES, this.#byteBudget)) return "unknown";
    // A cached result costs the same, so that the outcome does not depend on the cache.
    this.#byteBudget -= stats.size + FILE_COST;
    const statKey = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    let check = this.#index.contentChecks.get(entry);
    if (check?.statKey !== statKey) {
      const content = readContent(path, stats);
      if (!content) return "unknown";
      const id = getEntryId(this.#index, entry);
      check = {
        statKey,
        isEqual: this.#hashBlob(content) === id || this.#hashBlob(normalizeLineEnds(content)) === id,
      };
      this.#index.contentChecks.set(entry, check);
    }
    return check.isEqual ? "unchanged" : "modified";
  }

  #hashBlob(content: Uint8Array): string {
    const hash = createHash(this.#index.hashLength === 20 ? "sha1" : "sha256");
    return hash.update(`blob ${content.length}\0`).update(content).digest("hex");
  }
}

function readContent(path: string, stats: Stats): Uint8Array | undefined {
  if (stats.isSymbolicLink()) return readlinkSync(path, "buffer");
  const result = readRegularFile(path, MAX_FILE_BYTES);
  return result.status === "read" ? result.bytes : undefined;
}

/** Applies the conversion of `core.autocrlf` and the `text` attribute. */
function normalizeLineEnds(content: Uint8Array): Uint8Array {
  if (content.includes(0)) return content;
  return Buffer.from(Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}
