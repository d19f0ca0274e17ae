import { createHash } from "node:crypto";
import type { Disk, FileStatus } from "../disk.ts";
import { readBytes } from "./git-files.ts";
import type { LoadedIndex } from "./index-cache.ts";
import { getEntryId, getEntryStats, type IndexEntry, LINK_MODE } from "../../git/index-file.ts";
import type { TrackedFile } from "./repository.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_HASHED_BYTES = 128 * 1024 * 1024;
/** The budget cost of opening a file, in bytes. */
const FILE_COST = 4096;
/** `Stats` holds times as doubles, which are less precise than the index's nanoseconds. */
const TIME_TOLERANCE_MS = 0.001;

type WorktreeState = TrackedFile["worktreeState"];

/** Compares working tree files with their index entries, as `git status` does, but without running filters. */
export class WorktreeComparer {
  readonly #rootPath: string;
  readonly #index: LoadedIndex;
  readonly #disk: Disk;
  #byteBudget = MAX_HASHED_BYTES;

  constructor(disk: Disk, rootPath: string, index: LoadedIndex) {
    this.#rootPath = rootPath;
    this.#index = index;
    this.#disk = disk;
  }

  compareEntry(entry: IndexEntry): WorktreeState {
    if (this.#disk.isExpired()) return "unknown";
    return this.#compareFile(entry, `${this.#rootPath}/${entry.path}`);
  }

  #compareFile(entry: IndexEntry, path: string): WorktreeState {
    const stats = this.#disk.getStatus(path);
    if (!stats && !this.#disk.isAbsent(path)) return "unknown";
    // A name that is not valid UTF-8 is decoded lossily, so `path` is not the entry's file.
    if (!stats)
      return entry.skipsWorktree ? "unchanged" : entry.path.includes("\ufffd") ? "unknown" : "deleted";
    const hasEntryType = stats.kind === "file" || (entry.mode === LINK_MODE && stats.kind === "link");
    if (entry.isConflicted || !hasEntryType) return "modified";
    const recorded = getEntryStats(this.#index, entry);
    const hasEqualSize = recorded.size === stats.size % 2 ** 32;
    // Git records a size of zero for an entry whose stat data it does not trust.
    if (!hasEqualSize && recorded.size !== 0) return "modified";
    // A file that was changed in the same clock tick as the index may differ although its stat data is equal.
    const isRacy = recorded.mtimeMs > this.#index.mtimeMs - TIME_TOLERANCE_MS;
    const hasEqualTimes =
      Math.abs(recorded.mtimeMs - stats.modifiedAt) < TIME_TOLERANCE_MS &&
      Math.abs(recorded.ctimeMs - stats.changedAt) < TIME_TOLERANCE_MS;
    return hasEqualSize && hasEqualTimes && !isRacy ? "unchanged" : this.#compareContent(entry, path, stats);
  }

  #compareContent(entry: IndexEntry, path: string, stats: FileStatus): WorktreeState {
    if (stats.size > Math.min(MAX_FILE_BYTES, this.#byteBudget)) return "unknown";
    // A cached result costs the same, so that the outcome does not depend on the cache.
    this.#byteBudget -= stats.size + FILE_COST;
    const statKey = `${stats.inode} ${stats.size} ${stats.modifiedAt} ${stats.changedAt}`;
    let check = this.#index.contentChecks.get(entry);
    if (check?.statKey !== statKey) {
      const content = readContent(this.#disk, path, stats);
      if (!content) return "unknown";
      const id = getEntryId(this.#index, entry);
      check = {
        statKey,
        isEqual: this.#hashBlob(content) === id || this.#hashBlob(normalizeLineEnds(content)) === id,
      };
      if (stats.isSettled) this.#index.contentChecks.set(entry, check);
    }
    return check.isEqual ? "unchanged" : "modified";
  }

  #hashBlob(content: Uint8Array): string {
    const hash = createHash(this.#index.hashLength === 20 ? "sha1" : "sha256");
    return hash.update(`blob ${content.length}\0`).update(content).digest("hex");
  }
}

function readContent(disk: Disk, path: string, stats: FileStatus): Uint8Array | undefined {
  return stats.kind === "link"
    ? Buffer.from(disk.readLink(path) ?? "")
    : readBytes(disk, path, MAX_FILE_BYTES);
}

/** Applies the conversion of `core.autocrlf` and the `text` attribute. */
function normalizeLineEnds(content: Uint8Array): Uint8Array {
  if (content.includes(0)) return content;
  return Buffer.from(Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}
