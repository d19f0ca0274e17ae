import { createHash } from "node:crypto";
import { InputError, tryRead } from "../../text/errors.ts";
import { getParentPath } from "../../text/paths.ts";
import type { Disk, FileStatus } from "../disk.ts";
import type { Attributes } from "./attributes.ts";
import type { GitConfig } from "./config.ts";
import { readBytes } from "./git-files.ts";
import { type ContentMatch, getStatusKey, type LoadedIndex, matchesStatData } from "./index-cache.ts";
import { EXECUTABLE_MODE, getEntryId, getEntryStats, type IndexEntry, LINK_MODE } from "./index-file.ts";
import { createBlobHash } from "./object-store.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_HASHED_BYTES = 128 * 1024 * 1024;
/** The budget cost of opening a file, in bytes. */
const FILE_COST = 4096;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([\da-f]{64})\nsize (\d+)\n$/;

/** How a file in the working tree compares with its index entry. */
export type WorktreeState = "unchanged" | "modified" | "deleted" | "unknown";

interface WorktreeSources {
  disk: Disk;
  rootPath: string;
  commonDirectory: string;
  index: LoadedIndex;
  config: GitConfig;
  readAttributes(path: string): Attributes;
  readBlob(entry: IndexEntry): Buffer;
}

/**
 * Compares working tree files with their index entries, as `git status` does. It runs no filter and trusts none, since
 * one may drop content: `unchanged` means that git holds the file, apart from the line endings that it converts.
 */
export class WorktreeComparer {
  readonly #sources: WorktreeSources;
  readonly #filterNames: Set<unknown>;
  readonly #tracksExecutableBit: boolean;
  #byteBudget = MAX_HASHED_BYTES;

  constructor(sources: WorktreeSources) {
    const { config } = sources;
    this.#sources = sources;
    this.#filterNames = new Set(
      [...config.keys()].flatMap((name) => /^filter\.(.*)\.(?:clean|process)$/s.exec(name)?.[1] ?? []),
    );
    this.#tracksExecutableBit = process.platform !== "win32" && config.getBoolean("core.filemode") !== false;
  }

  compareEntry(entry: IndexEntry): WorktreeState {
    return (
      (this.#sources.disk.isExpired() ? undefined : tryRead(() => this.#compareFile(entry))) ?? "unknown"
    );
  }

  /** Whether the file has exactly the bytes of `entry`, and no carriage return that git could convert. */
  isIdentical(entry: IndexEntry): boolean {
    const { disk, rootPath, index } = this.#sources;
    const path = `${rootPath}/${entry.path}`;
    if (entry.isConflicted || entry.mode === LINK_MODE || disk.resolvePath(path) !== path) return false;
    const content = disk.isExpired() ? undefined : tryRead(() => readBytes(disk, path));
    return (
      content !== undefined && !content.includes("\r") && this.#hashBlob(content) === getEntryId(index, entry)
    );
  }

  #compareFile(entry: IndexEntry): WorktreeState {
    const { disk, rootPath, index, config } = this.#sources;
    const path = `${rootPath}/${entry.path}`;
    const isBehindLink = Boolean(disk.traceLinks(getParentPath(path))?.linkTargets.length);
    const status = isBehindLink ? undefined : disk.getStatus(path);
    // A name that is not valid UTF-8 is decoded lossily, so `path` is not the entry's file.
    if (entry.path.includes("\ufffd") || !(status || isBehindLink || disk.isAbsent(path))) return "unknown";
    if (!status) return entry.skipsWorktree ? "unchanged" : "deleted";
    if (entry.isConflicted || entry.isIntentToAdd || !this.#hasEntryMode(entry, status)) return "modified";

    const recordedSize = getEntryStats(index, entry).size;
    // Git records a size of zero for an entry whose stat data it does not trust.
    if (recordedSize !== status.size % 2 ** 32 && recordedSize !== 0) return "modified";
    const hasEqualStats = matchesStatData(index, entry, status);
    const mayHaveFilter = this.#filterNames.size > 0 || config.unreadSetting !== undefined;
    if (hasEqualStats && !mayHaveFilter) return "unchanged";

    const attributes =
      entry.mode === LINK_MODE ? new Map() : tryRead(() => this.#sources.readAttributes(entry.path));
    const filterName = attributes?.get("filter");
    const isFiltered = !attributes || this.#filterNames.has(filterName);
    if (hasEqualStats && !isFiltered) return "unchanged";
    if (isFiltered && filterName === "lfs" && this.#isInLfsStore(entry, path, status, hasEqualStats))
      return "unchanged";
    const match = this.#compareContent(entry, path, status);
    if (match === "identical") return "unchanged";
    if (isFiltered || attributes.get("ident") === true || attributes.get("working-tree-encoding"))
      return "unknown";
    return match !== "none" &&
      entry.mode !== LINK_MODE &&
      convertsLineEnds(attributes, config, match === "text-crlf")
      ? "unchanged"
      : "modified";
  }

  #hasEntryMode({ mode }: IndexEntry, { kind, isExecutable }: FileStatus): boolean {
    if (mode === LINK_MODE)
      return (
        kind === "link" || (kind === "file" && this.#sources.config.getBoolean("core.symlinks") === false)
      );
    return kind === "file" && (!this.#tracksExecutableBit || isExecutable === (mode === EXECUTABLE_MODE));
  }

  /** Whether Git LFS has a local copy of the file, to which the entry points. */
  #isInLfsStore(entry: IndexEntry, path: string, status: FileStatus, hasEqualStats: boolean): boolean {
    const { disk, commonDirectory, readBlob } = this.#sources;
    const [, id, size] = LFS_POINTER.exec(readBlob(entry).toString("latin1", 0, 1024)) ?? [];
    if (!id || Number(size) !== status.size) return false;
    const storedPath = `${commonDirectory}/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`;
    if (disk.getStatus(storedPath)?.size !== status.size) return false;
    if (hasEqualStats) return true;
    this.#chargeBudget(status);
    return createHash("sha256").update(this.#readContent(path, status)).digest("hex") === id;
  }

  #compareContent(entry: IndexEntry, path: string, status: FileStatus): ContentMatch {
    const { index } = this.#sources;
    // A cached result costs the same, so that the outcome does not depend on the cache.
    this.#chargeBudget(status);
    const statusKey = getStatusKey(status);
    const cached = index.contentChecks.get(entry);
    if (cached?.statusKey === statusKey) return cached.match;
    const content = this.#readContent(path, status);
    const id = getEntryId(index, entry);
    let match: ContentMatch = this.#hashBlob(content) === id ? "identical" : "none";
    if (match === "none" && content.includes("\r\n")) {
      const text = content.toString("latin1").replaceAll("\r\n", "\n");
      if (this.#hashBlob(Buffer.from(text, "latin1")) === id)
        match = isBinary(text) ? "binary-crlf" : "text-crlf";
    }
    if (status.isSettled) index.contentChecks.set(entry, { statusKey, match });
    return match;
  }

  #chargeBudget({ size }: FileStatus): void {
    if (size > Math.min(MAX_FILE_BYTES, this.#byteBudget))
      throw new InputError(`size ${size} exceeds the hash budget`);
    this.#byteBudget -= size + FILE_COST;
  }

  #readContent(path: string, { kind }: FileStatus): Buffer {
    const { disk } = this.#sources;
    const content = kind === "link" ? disk.readLink(path) : readBytes(disk, path, MAX_FILE_BYTES);
    if (content === undefined) throw new InputError(`${path} cannot be read`);
    return typeof content === "string" ? Buffer.from(content) : content;
  }

  #hashBlob(content: Uint8Array): string {
    return createBlobHash(this.#sources.index.hashLength, content.length).update(content).digest("hex");
  }
}

/** Whether `git add` replaces CRLF in a file. `isText` is the result of git's own detection. */
function convertsLineEnds(attributes: Attributes, config: GitConfig, isText: boolean): boolean {
  const text = ["text", "crlf"]
    .map((name) => attributes.get(name))
    .find((value) => /^(?:true|false|auto|input)$/.test(`${value}`));
  if (text !== undefined) return text === "auto" ? isText : text !== false;
  if (/^(?:lf|crlf)$/.test(`${attributes.get("eol")}`)) return true;
  return (
    isText &&
    (config.getBoolean("core.autocrlf") ?? config.getLastValue("core.autocrlf")?.toLowerCase() === "input")
  );
}

/** Git's heuristic, for a `text` whose CRLF is already replaced. */
function isBinary(text: string): boolean {
  const controlCount = text.replaceAll(/[ -~\x80-\xff\b\t\n\f]/g, "").replaceAll("\x1b", "").length;
  const printableCount = text.replaceAll("\n", "").length - controlCount;
  return text.includes("\0") || text.includes("\r") || printableCount >> 7 < controlCount;
}
