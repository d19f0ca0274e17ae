import type { Disk } from "../disk.ts";
import { readBytes } from "./git-files.ts";
import { type GitIndex, type IndexEntry, parseGitIndex } from "../../git/index-file.ts";

const MAX_INDEX_BYTES = 64 * 1024 * 1024;
const MAX_CACHED_INDEXES = 4;

/** A parsed index, with the results that stay valid for as long as its file is unchanged. */
export interface LoadedIndex extends GitIndex {
  mtimeMs: number;
  entriesByPath: Map<string, IndexEntry>;
  /** The directories that have an entry below them. Computed on demand. */
  directories?: Set<string>;
  /** The results of `compareIndexWithTree`, by commit id. */
  comparisons: Map<string | undefined, Map<string, boolean>>;
  /** The results of hashing working tree files, each with the stat data that it holds for. */
  contentChecks: Map<IndexEntry, { statKey: string; isEqual: boolean }>;
}

/** A card is rebuilt every second while it is displayed, so this outlives a request. */
const cache = new Map<string, { statKey: string; index: LoadedIndex | undefined }>();

/** Returns an empty index if `path` does not exist, and undefined if it cannot be parsed. */
export function loadIndex(disk: Disk, path: string, hashLength: number): LoadedIndex | undefined {
  const stats = disk.getStatus(disk.resolvePath(path) ?? path);
  if (!stats && !disk.isAbsent(path)) return undefined;
  if (!stats) return addLookups({ bytes: Buffer.alloc(0), hashLength, entries: [], treeIds: new Map() }, 0);
  const statKey = [stats.inode, stats.size, stats.modifiedAt, stats.changedAt, hashLength].join();
  const cached = cache.get(path);
  if (cached?.statKey === statKey) return cached.index;
  const bytes = readBytes(disk, path, MAX_INDEX_BYTES);
  const parsed = bytes && parseGitIndex(bytes, hashLength);
  const index = parsed && addLookups(parsed, stats.modifiedAt);
  if (!bytes || !stats.isSettled) return index;
  cache.delete(path);
  cache.set(path, { statKey, index });
  if (cache.size > MAX_CACHED_INDEXES) cache.delete(cache.keys().next().value!);
  return index;
}

/** Whether `index` has an entry at or below `path`. */
export function containsPath(index: LoadedIndex, path: string): boolean {
  if (!index.directories) {
    index.directories = new Set();
    for (const entry of index.entries)
      for (let directory = entry.path; directory !== "";) {
        directory = directory.slice(0, Math.max(0, directory.lastIndexOf("/")));
        if (index.directories.has(directory)) break;
        index.directories.add(directory);
      }
  }
  return index.entriesByPath.has(path) || index.directories.has(path);
}

function addLookups(index: GitIndex, mtimeMs: number): LoadedIndex {
  const entriesByPath = new Map<string, IndexEntry>();
  for (const entry of index.entries) entriesByPath.set(entry.path, entry);
  return { ...index, mtimeMs, entriesByPath, comparisons: new Map(), contentChecks: new Map() };
}
