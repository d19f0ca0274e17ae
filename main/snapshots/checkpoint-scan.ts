// Walks a working tree and finds what differs from its base commits. It reads a file only to compare it with git.
import { lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import {
  BUILD_DIRECTORY_NAMES,
  type DiskContext,
  inspectBuildDirectory,
  isBuildDirectory,
} from "../../app/assessment/consequences/exemptions.ts";
import { isSystemError, tryRead } from "../../app/text/errors.ts";
import { findAncestorIn } from "../../app/text/paths.ts";
import type { StatData } from "../../app/workspace/git/index-cache.ts";
import { LINK_MODE } from "../../app/workspace/git/index-file.ts";
import type { GitRepository } from "../../app/workspace/git/repository.ts";
import { isTree, readTree, type TreeEntry } from "../../app/workspace/git/trees.ts";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import { isSettledAt } from "../../app/workspace/read-set.ts";
import { getImpliedMode } from "./checkpoint-reader.ts";
import {
  findBaseCommit,
  getBlobId,
  isFileInGit,
  matchesIndex,
  type Tree,
  TreeReader,
} from "./git-content.ts";
import type { BaseCommit, SavedEntry, SkippedPath } from "./model.ts";
import { getPermissions, readStats, toFileEntry, toStatData, toStatusKey } from "./source-file.ts";
import { yieldIfDue } from "./time-slice.ts";

/** The most paths that a checkpoint lists one by one. Past it, whole directories are skipped. */
const MAX_RECORD_COUNT = 60_000;
const WORK_RANK = 0;
const IGNORED_RANK = 1;
/** The file is unmodified, but git converts it, or it is too large to read back. */
const COMMITTED_RANK = 2;

/** A regular file that git cannot restore. */
export interface ScannedFile {
  path: string;
  stats: Stats;
  /** Lower ranks are copied first. */
  rank: number;
}

export interface ScanResult {
  files: ScannedFile[];
  /** Everything else that differs from `bases`. */
  entries: SavedEntry[];
  skipped: SkippedPath[];
  excludedPaths: string[];
  bases: BaseCommit[];
  headId?: string;
}

export interface ScanOptions {
  root: string;
  /** They are left out, with everything below them. */
  excludedPaths: string[];
  /** Both are in epoch milliseconds. */
  startedAt: number;
  deadline: number;
  /** That of `root`. The scan updates it. */
  cache: DirectoryCache;
}

/** What earlier scans found in a directory. Each part holds for as long as the stat data or the id beside it does. */
export class DirectoryCache {
  listing?: StatData & { names: string[] };
  tree?: { id: string; entries: Tree };
  readonly proofs = new Map<string, StatData & { id: string; packsKey: string; isInGit: boolean }>();
  readonly children = new Map<string, DirectoryCache>();
}

interface Base extends BaseCommit {
  repository: GitRepository;
  /** It changes with a repack, which is how an object under a branch can disappear. */
  packsKey: string;
}

interface Directory {
  path: string;
  cache: DirectoryCache;
  /** The nearest repository, and the nearest with a base commit. */
  repository?: GitRepository;
  base?: Base;
  /** The tree that `base` has at `path`. */
  treeId?: string;
  /** Also set if it is untracked and named like build output, as in a project that has no `.gitignore` yet. */
  isIgnored: boolean;
  /** It is in a build directory that also holds a credential file, a database or a repository. */
  isInBuildOutput: boolean;
}

export function scanWorkingTree(options: ScanOptions): Promise<ScanResult> {
  return new WorkingTreeScan(options).scanRoot();
}

class WorkingTreeScan {
  readonly #options: ScanOptions;
  readonly #context: DiskContext;
  readonly #result: ScanResult = { files: [], entries: [], skipped: [], excludedPaths: [], bases: [] };
  readonly #excludedPaths: Set<string>;
  /** These are scanned after the tracked directories, in this order, so that the limits are spent on them last. */
  readonly #untrackedDirectories: { directory: Directory; inode: number }[] = [];
  readonly #ignoredDirectories: { directory: Directory; inode: number }[] = [];
  #device = 0;
  #isTimedOut = false;

  constructor(options: ScanOptions) {
    const disk = openLocalDisk(options.deadline - Date.now());
    this.#options = options;
    this.#excludedPaths = new Set(options.excludedPaths);
    this.#context = {
      disk,
      overlay: {
        listDiskDirectory: (path, maxEntries) =>
          disk.listDirectory(path, maxEntries) ?? { entries: [], isComplete: false },
      },
    };
  }

  async scanRoot(): Promise<ScanResult> {
    const { root: path, cache } = this.#options;
    const result = this.#result;
    const stats = this.#readStats(path);
    if (findAncestorIn(this.#excludedPaths, path)) result.excludedPaths.push(path);
    else if (stats === "absent") result.entries.push({ path, type: "absent" });
    else if (stats === "unreadable" || !stats.isDirectory())
      result.skipped.push({ path, reason: "unreadable" });
    else {
      const root: Directory = { path, cache, isIgnored: false, isInBuildOutput: false };
      this.#device = stats.dev;
      this.#enterRepository(root);
      result.headId = root.repository?.resolveRevision("HEAD");
      await this.#scanDirectory(root, stats);
    }
    for (let next; (next = this.#untrackedDirectories.shift() ?? this.#ignoredDirectories.shift());) {
      const { directory, inode } = next;
      const current = this.#readStats(directory.path);
      if (typeof current !== "string" && current.isDirectory() && current.ino === inode)
        await this.#scanDirectory(directory, current);
      else result.skipped.push({ path: directory.path, reason: "changing" });
    }
    return result;
  }

  /** Makes `directory` use the repository that contains it. Without a base commit, it keeps that of its parent. */
  #enterRepository(directory: Directory): void {
    const repository = this.#context.disk.findRepository(directory.path, homedir());
    if (typeof repository === "string") return;
    directory.repository = repository;
    // With `--separate-git-dir`, it has another name.
    this.#excludedPaths.add(repository.gitDirectory).add(repository.commonDirectory);
    const base = tryRead((): Base | undefined => {
      const commit = findBaseCommit(repository);
      if (!commit) return undefined;
      const { rootPath: path, commonDirectory: gitRoot, gitDirectory } = repository;
      const treeReader = new TreeReader(repository.getHistory().objects, commit.treeId);
      const entry = treeReader.findEntry(directory.path.slice(path.length + 1));
      // Git creates `HEAD` with the same mask as the working files. A wrong guess only adds entries.
      const clearedBits = 0o666 & ~lstatSync(`${gitDirectory}/HEAD`).mode;
      const umask = clearedBits | ((clearedBits & 0o444) >> 2);
      const packsStats = readStats(`${gitRoot}/objects/pack`) ?? lstatSync(`${gitRoot}/objects`);
      const record = { path, gitRoot, treeId: commit.treeId, umask };
      directory.treeId = isTree(entry) ? entry!.id : undefined;
      this.#result.bases.push(record);
      return { ...record, repository, packsKey: `${gitRoot} ${toStatusKey(packsStats)}` };
    });
    directory.base = base ?? directory.base;
  }

  async #scanDirectory(directory: Directory, stats: Stats, treeEntry?: TreeEntry): Promise<void> {
    const { path } = directory;
    const { entries, skipped } = this.#result;
    if (Date.now() > this.#options.deadline) return void skipped.push({ path, reason: "timeout" });
    const names = this.#listNames(directory, stats);
    if (!names) return void skipped.push({ path, reason: "unreadable" });
    const isNestedRoot = path !== this.#options.root && names.includes(".git");
    if (isNestedRoot) {
      directory.isIgnored = false;
      directory.isInBuildOutput = false;
      this.#enterRepository(directory);
    }
    const mode = getPermissions(stats);
    if (isNestedRoot || !isTree(treeEntry) || mode !== getImpliedMode(treeEntry!, directory.base!.umask))
      entries.push({ path, type: "directory", mode });
    const tree = this.#readTree(directory);
    if (directory.treeId && !tree) skipped.push({ path, reason: "unreadable" });

    let trackedCount = 0;
    for (const name of names) {
      const pause = yieldIfDue();
      if (pause) {
        await pause;
        this.#isTimedOut = Date.now() > this.#options.deadline;
      }
      const entry = tree?.get(name);
      if (entry) trackedCount++;
      else if (this.#isFull()) return void skipped.push({ path, reason: "too-many" });
      const subdirectoryScan = this.#scanEntry(directory, name, entry);
      if (subdirectoryScan) await subdirectoryScan;
    }
    if (!tree || trackedCount === tree.size) return;
    const nameSet = new Set(names);
    for (const name of tree.keys())
      if (!nameSet.has(name)) entries.push({ path: `${path}/${name}`, type: "absent" });
  }

  /** Returns a promise only for a directory, since one for each file would slow the scan. */
  #scanEntry(parent: Directory, name: string, treeEntry: TreeEntry | undefined): Promise<void> | undefined {
    const path = `${parent.path}/${name}`;
    const { entries, skipped, excludedPaths } = this.#result;
    // Skipping the parent instead would also discard what has been proved about its other entries.
    const stats = this.#isTimedOut ? "timeout" : this.#readStats(path);
    if (stats === "absent") entries.push({ path, type: "absent" });
    else if (typeof stats === "string") skipped.push({ path, reason: stats });
    else if (this.#isExcluded(parent, name, path, stats)) excludedPaths.push(path);
    else if (stats.isFile()) this.#addFile(parent, name, path, stats, treeEntry);
    else if (stats.isSymbolicLink()) this.#addLink(parent, path, treeEntry);
    else if (!stats.isDirectory() || stats.dev !== this.#device) excludedPaths.push(path);
    else return this.#addDirectory(parent, name, stats, treeEntry);
    return undefined;
  }

  #isExcluded(parent: Directory, name: string, path: string, stats: Stats): boolean {
    return (
      (name.length === 4 && name.toLowerCase() === ".git") ||
      this.#excludedPaths.has(path) ||
      (parent.isInBuildOutput &&
        inspectBuildDirectory(this.#context, path, stats.isDirectory()) !== "holds-data")
    );
  }

  #addDirectory(
    parent: Directory,
    name: string,
    stats: Stats,
    treeEntry?: TreeEntry,
  ): Promise<void> | undefined {
    const { repository, cache } = parent;
    const path = `${parent.path}/${name}`;
    const treeId = isTree(treeEntry) ? treeEntry!.id : undefined;
    const isBuildOutput =
      !treeId && repository !== undefined && isBuildDirectory(this.#context, repository, path);
    if (isBuildOutput && inspectBuildDirectory(this.#context, path, true) !== "holds-data")
      return void this.#result.excludedPaths.push(path);
    if (!cache.children.has(name)) cache.children.set(name, new DirectoryCache());
    const directory: Directory = {
      ...parent,
      path,
      treeId,
      cache: cache.children.get(name)!,
      isIgnored: !treeId && (BUILD_DIRECTORY_NAMES.has(name) || this.#isIgnored(parent, path, "/")),
      isInBuildOutput: isBuildOutput || parent.isInBuildOutput,
    };
    if (treeId) return this.#scanDirectory(directory, stats, treeEntry);
    const queue = directory.isIgnored ? this.#ignoredDirectories : this.#untrackedDirectories;
    return void queue.push({ directory, inode: stats.ino });
  }

  #addFile(parent: Directory, name: string, path: string, stats: Stats, treeEntry?: TreeEntry): void {
    const { files } = this.#result;
    if (!treeEntry)
      return void files.push({ path, stats, rank: this.#isIgnored(parent, path) ? IGNORED_RANK : WORK_RANK });
    if (!this.#isFileInGit(parent, name, path, stats, treeEntry)) {
      const isCommitted = matchesIndex(parent.base!.repository, path, stats, treeEntry.id);
      return void files.push({ path, stats, rank: isCommitted ? COMMITTED_RANK : WORK_RANK });
    }
    const { umask, gitRoot } = parent.base!;
    if (getPermissions(stats) !== getImpliedMode(treeEntry, umask))
      this.#result.entries.push(toFileEntry(path, stats, { objectId: treeEntry.id, gitRoot }));
  }

  #addLink({ base }: Directory, path: string, treeEntry: TreeEntry | undefined): void {
    const bytes = tryRead(() => readlinkSync(path, "buffer"));
    const target = bytes?.toString();
    if (!bytes || !bytes.equals(Buffer.from(target!)))
      return void this.#result.skipped.push({ path, reason: "unreadable" });
    const isInGit =
      treeEntry?.mode === LINK_MODE &&
      getBlobId(bytes, treeEntry.id.length / 2) === treeEntry.id &&
      tryRead(() => base!.repository.getHistory().objects.hasObject(treeEntry.id));
    if (!isInGit) this.#result.entries.push({ path, type: "link", target: target! });
  }

  #isFileInGit(
    { base, cache }: Directory,
    name: string,
    path: string,
    stats: Stats,
    entry: TreeEntry,
  ): boolean {
    const { repository, packsKey } = base!;
    const proof = cache.proofs.get(name);
    const isCurrent = proof?.id === entry.id && entry.mode !== LINK_MODE && hasStatData(stats, proof);
    if (isCurrent && proof.packsKey === packsKey) return proof.isInGit;
    const isInGit =
      isCurrent && proof.isInGit
        ? tryRead(() => repository.getHistory().objects.hasObject(entry.id)) === true
        : isFileInGit(repository, path, stats, entry);
    // After the deadline, git's objects cannot be read, which says nothing about the file.
    if (isSettledAt(stats, this.#options.startedAt) && !this.#context.disk.isExpired())
      cache.proofs.set(name, { id: entry.id, packsKey, isInGit, ...toStatData(stats) });
    return isInGit;
  }

  /** `suffix` is a slash for a directory. */
  #isIgnored({ repository, isIgnored }: Directory, path: string, suffix = ""): boolean {
    if (isIgnored || !repository) return isIgnored;
    const relativePath = path.slice(repository.rootPath.length + 1);
    return repository.isIgnored(relativePath + suffix) && repository.isTracked(relativePath) !== true;
  }

  #isFull(): boolean {
    const { files, entries, skipped, excludedPaths } = this.#result;
    const recordCount = files.length + entries.length + skipped.length + excludedPaths.length;
    return (
      recordCount + this.#untrackedDirectories.length + this.#ignoredDirectories.length >= MAX_RECORD_COUNT
    );
  }

  #listNames({ path, cache }: Directory, stats: Stats): string[] | undefined {
    if (cache.listing && hasStatData(stats, cache.listing)) return cache.listing.names;
    const names = tryRead(() => readdirSync(path));
    const isCacheable =
      names && names.length <= MAX_RECORD_COUNT && isSettledAt(stats, this.#options.startedAt);
    cache.listing = isCacheable ? { names, ...toStatData(stats) } : undefined;
    const nameSet = new Set(names);
    for (const results of [cache.proofs, cache.children])
      for (const name of results.keys()) if (!nameSet.has(name)) results.delete(name);
    return names;
  }

  #readTree({ path, cache, base, treeId }: Directory): Tree | undefined {
    if (treeId === undefined) return undefined;
    if (cache.tree?.id !== treeId) {
      const prefix = path.slice(base!.path.length + 1);
      const entries = tryRead(() => readTree(base!.repository.getHistory().objects, treeId, prefix));
      cache.tree = entries && { id: treeId, entries };
    }
    return cache.tree?.entries;
  }

  #readStats(path: string): Stats | "absent" | "unreadable" {
    try {
      // A name that is not valid UTF-8 is decoded lossily, so `path` does not lead to its file.
      return readStats(path) ?? (path.includes("\ufffd") ? "unreadable" : "absent");
    } catch (error) {
      if (!isSystemError(error)) throw error;
      return "unreadable";
    }
  }
}

function hasStatData(stats: Stats, data: StatData): boolean {
  return (
    stats.ctimeMs === data.changedAt &&
    stats.mtimeMs === data.modifiedAt &&
    stats.ino === data.inode &&
    stats.size === data.size
  );
}
