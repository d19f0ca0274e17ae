import { BoundedMap } from "../../text/bounded-map.ts";
import { InputError } from "../../text/errors.ts";
import { getParentPath } from "../../text/paths.ts";
import type { Disk, FileStatus } from "../disk.ts";
import { readBytes } from "./git-files.ts";
import {
  DIRECTORY_MODE,
  getEntryId,
  getEntryStats,
  type GitIndex,
  GITLINK_MODE,
  type IndexEntry,
  parseGitIndex,
} from "./index-file.ts";
import type { ObjectStore } from "./object-store.ts";
import { listTreeFiles, type PathChange } from "./trees.ts";

const MAX_INDEX_BYTES = 64 * 1024 * 1024;
const MAX_CACHED_INDEXES = 4;
const MAX_CACHED_COMPARISONS = 8;
/** `FileStatus` holds times as doubles, which are less precise than the index's nanoseconds. */
const TIME_TOLERANCE_MS = 0.001;

export type StatData = Pick<FileStatus, "inode" | "size" | "modifiedAt" | "changedAt">;

/** How a file equals its entry's blob: byte for byte, or once CRLF is replaced in what git detects as text or binary. */
export type ContentMatch = "identical" | "text-crlf" | "binary-crlf" | "none";

/** A parsed index, with the results that stay valid for as long as its file is unchanged. */
export interface LoadedIndex extends GitIndex {
  modifiedAt: number;
  entriesByPath: Map<string, IndexEntry>;
  submodulePaths: string[];
  /** The directories that have an entry below them. Computed on demand. */
  directories?: Set<string>;
  /** The results of `compareTreeWithIndex`, by tree id. */
  comparisons: BoundedMap<string | undefined, PathChange[]>;
  /** The results of hashing working tree files, each with the status that it holds for. */
  contentChecks: Map<IndexEntry, { statusKey: string; match: ContentMatch }>;
}

/** Most requests in a repository need its index, so this outlives a request. */
const cache = new BoundedMap<string, { statusKey: string; index: LoadedIndex }>(MAX_CACHED_INDEXES);

/** Returns an empty index if `path` does not exist. Throws if it cannot be read or parsed. */
export function loadIndex(
  disk: Disk,
  path: string,
  hashLength: number,
  getObjects: () => ObjectStore,
): LoadedIndex {
  if (disk.isAbsent(path))
    return addLookups({ bytes: Buffer.alloc(0), hashLength, entries: [], treeIds: new Map() }, 0);
  const status = disk.getStatus(disk.resolvePath(path) ?? path);
  const statusKey = status && `${getStatusKey(status)} ${hashLength}`;
  const cached = cache.get(path);
  if (cached && cached.statusKey === statusKey) return cached.index;
  const bytes = readBytes(disk, path, MAX_INDEX_BYTES);
  const parsed = bytes && parseGitIndex(bytes, hashLength);
  if (!parsed || !status) throw new InputError(`Index ${path} cannot be parsed`);
  // A sparse index has one entry for each directory outside the checkout.
  if (parsed.entries.some(({ mode }) => mode === DIRECTORY_MODE))
    parsed.entries = parsed.entries.flatMap((entry) =>
      entry.mode === DIRECTORY_MODE
        ? Array.from(
            listTreeFiles(getObjects(), getEntryId(parsed, entry), entry.path),
            ([filePath, file]) => ({ ...entry, ...file, path: filePath }),
          )
        : entry,
    );
  const index = addLookups(parsed, status.modifiedAt);
  if (status.isSettled) cache.set(path, { statusKey: statusKey!, index });
  return index;
}

/** Returns a text that changes whenever a file does, provided that `status.isSettled`. */
export function getStatusKey({ inode, size, modifiedAt, changedAt }: StatData): string {
  return `${inode} ${size} ${modifiedAt} ${changedAt}`;
}

/** Whether `status` proves that a file is as it was when git recorded `entry`. */
export function matchesStatData(index: LoadedIndex, entry: IndexEntry, status: StatData): boolean {
  const recorded = getEntryStats(index, entry);
  return (
    recorded.size === status.size % 2 ** 32 &&
    (recorded.inode === 0 || recorded.inode === status.inode % 2 ** 32) &&
    Math.abs(recorded.modifiedAt - status.modifiedAt) < TIME_TOLERANCE_MS &&
    Math.abs(recorded.changedAt - status.changedAt) < TIME_TOLERANCE_MS &&
    // A file that was changed in the same clock tick as the index may differ although its stat data is equal.
    recorded.modifiedAt <= index.modifiedAt - TIME_TOLERANCE_MS
  );
}

/** Git stores a name in NFC where the file system may list it in NFD. */
export function findEntry({ entriesByPath }: LoadedIndex, path: string): IndexEntry | undefined {
  return (
    entriesByPath.get(path) ??
    (process.platform === "darwin" ? entriesByPath.get(path.normalize()) : undefined)
  );
}

/** Whether `index` has an entry at or below `path`. */
export function containsPath(index: LoadedIndex, path: string): boolean {
  if (!index.directories) {
    index.directories = new Set();
    for (const entry of index.entries)
      for (let directory = entry.path; directory !== "";) {
        directory = getParentPath(directory);
        if (index.directories.has(directory)) break;
        index.directories.add(directory);
      }
  }
  return findEntry(index, path) !== undefined || index.directories.has(path);
}

function addLookups(index: GitIndex, modifiedAt: number): LoadedIndex {
  const entriesByPath = new Map<string, IndexEntry>();
  for (const entry of index.entries) entriesByPath.set(entry.path, entry);
  return {
    ...index,
    modifiedAt,
    entriesByPath,
    submodulePaths: index.entries.filter(({ mode }) => mode === GITLINK_MODE).map(({ path }) => path),
    comparisons: new BoundedMap(MAX_CACHED_COMPARISONS),
    contentChecks: new Map(),
  };
}
