import { InputError, tryRead } from "../../text/errors.ts";
import { memoize } from "../../text/memoize.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { Disk } from "../disk.ts";
import { createAttributeReader } from "./attributes.ts";
import { parseBoolean, type Setting } from "./config-file.ts";
import { getSystemPath, GitConfig, readSettings } from "./config.ts";
import {
  findGitDirectories,
  findLinkedWorktree,
  findRepositoryRoot,
  type GitDirectories,
} from "./discovery.ts";
import { listNames, readBytes } from "./git-files.ts";
import { GitHistory } from "./history.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { containsPath, findEntry, type LoadedIndex, loadIndex } from "./index-cache.ts";
import { getEntryId, GITLINK_MODE, type IndexEntry } from "./index-file.ts";
import { RefStore } from "./refs.ts";
import { compareTreeWithIndex, type PathChange } from "./trees.ts";
import { WorktreeComparer, type WorktreeState } from "./worktree-comparer.ts";

const MAX_COMPARED_FILES = 100_000;
const MAX_WORKTREES = 200;
const MAX_RULE_FILE_BYTES = 256 * 1024;

/**
 * `staged`: the file equals its index entry, which differs from `HEAD`. `modified`: it differs from its index entry.
 * `unknown`: the index, the file, `HEAD` or an ignore rule could not be read within the limits, or a filter applies.
 */
export type FileState = "committed" | "staged" | "modified" | "untracked" | "ignored" | "unknown";

export interface TrackedFile {
  path: string;
  worktreeState: WorktreeState;
}

export interface Stash {
  message: string;
  commitId: string;
  /** Undefined if the stash's commits could not be read. */
  paths: string[] | undefined;
}

/** `unreadable`: there is a repository, but it is bare or invalid, or its working tree is elsewhere. */
export type RepositoryLookup = GitRepository | "none" | "unreadable";

/** Returns a function that finds the repository of a real path, and opens each repository once. */
export function createRepositoryFinder(disk: Disk): (directory: string, home: string) => RepositoryLookup {
  const lookups = new Map<string, RepositoryLookup>();
  return (directory, home) => {
    let lookup = lookups.get(directory);
    if (lookup) return lookup;
    const rootPath = findRepositoryRoot(directory, disk);
    lookup =
      rootPath === undefined ? "none" : (lookups.get(rootPath) ?? openRepository(disk, rootPath, home));
    lookups.set(directory, lookup).set(rootPath ?? directory, lookup);
    return lookup;
  };
}

function openRepository(disk: Disk, rootPath: string, home: string): RepositoryLookup {
  const found = findGitDirectories(rootPath, disk);
  const gitDirectory = found && disk.resolvePath(found.gitDirectory);
  const commonDirectory = found && disk.resolvePath(found.commonDirectory);
  if (!gitDirectory || !commonDirectory) return "unreadable";
  const repository = new GitRepository(disk, rootPath, { gitDirectory, commonDirectory }, home);
  // `core.worktree` is read from these two files only, and that of the first is not shared with linked working trees.
  const sharedSettings = gitDirectory === commonDirectory ? repository.localSettings : undefined;
  const ownSettings = parseBoolean(repository.getLocalValue("extensions.worktreeconfig") ?? "")
    ? tryRead(() => readSettings(disk, `${gitDirectory}/config.worktree`) ?? [])
    : [];
  if (!ownSettings) return "unreadable";
  const settings = [...(sharedSettings ?? []), ...ownSettings];
  const worktreePath = toAbsolutePath(gitDirectory, new Map(settings).get("core.worktree") ?? rootPath);
  return disk.resolvePath(worktreePath) === disk.resolvePath(rootPath) ? repository : "unreadable";
}

/**
 * The state of one working tree, read from git's files on demand. Paths are relative to `rootPath`. No method starts a
 * program. Unless it is stated that one throws, its result is undefined if it could not be established.
 */
export class GitRepository {
  readonly rootPath: string;
  /** The real path of the directory that holds the objects and refs. */
  readonly commonDirectory: string;
  /** The settings of the repository's own file, without includes. Undefined if that is missing or cannot be parsed. */
  readonly localSettings: Setting[] | undefined;
  readonly #disk: Disk;
  readonly gitDirectory: string;
  readonly #hashLength: number;
  readonly refs: RefStore;
  readonly #getConfig: () => GitConfig;
  readonly #indexComparisons = new Map<string, ReadonlyMap<string, boolean> | undefined>();

  /** Throws if the refs or the object directories cannot be read. */
  readonly getHistory = memoize(
    () =>
      new GitHistory({
        disk: this.#disk,
        commonDirectory: this.commonDirectory,
        hashLength: this.#hashLength,
        refs: this.refs,
        getConfig: this.#getConfig,
      }),
  );

  /** The wrapper lets `memoize` remember a failure. */
  readonly #loadIndex = memoize(() => ({
    index: tryRead(() =>
      loadIndex(this.#disk, `${this.gitDirectory}/index`, this.#hashLength, () => this.getHistory().objects),
    ),
  }));

  readonly #getIgnoreRules = memoize(
    () =>
      new IgnoreRules({
        readDirectoryFile: (prefix) =>
          this.#readTreeRuleFile(`${prefix}.gitignore`, (entry) => entry.skipsWorktree),
        overridingFiles: [],
        fallbackFiles: [
          () => this.#readRuleFile(`${this.commonDirectory}/info/exclude`),
          () => this.#readRuleFile(this.config.getFilePath("core.excludesfile", "ignore")),
        ],
        ignoresCase: this.config.getBoolean("core.ignorecase") === true,
      }),
  );

  readonly getAttributeReader = memoize(() =>
    createAttributeReader({
      readDirectoryFile: (prefix) => this.#readTreeRuleFile(`${prefix}.gitattributes`, () => true),
      overridingFiles: [() => this.#readRuleFile(`${this.commonDirectory}/info/attributes`)],
      fallbackFiles: [
        () => this.#readRuleFile(this.config.getFilePath("core.attributesfile", "attributes")),
        () => this.#readRuleFile(getSystemPath("gitattributes")),
      ],
      ignoresCase: this.config.getBoolean("core.ignorecase") === true,
    }),
  );

  readonly #getComparer = memoize(
    () =>
      new WorktreeComparer({
        disk: this.#disk,
        rootPath: this.rootPath,
        commonDirectory: this.commonDirectory,
        index: this.requireIndex(),
        config: this.config,
        readBlob: (entry) => this.#readBlob(entry),
        readAttributes: this.getAttributeReader(),
      }),
  );

  constructor(disk: Disk, rootPath: string, directories: GitDirectories, home: string) {
    const localSettings = tryRead(() => readSettings(disk, `${directories.commonDirectory}/config`));
    this.rootPath = rootPath;
    this.commonDirectory = directories.commonDirectory;
    this.localSettings = localSettings;
    this.#disk = disk;
    this.gitDirectory = directories.gitDirectory;
    this.#hashLength = this.getLocalValue("extensions.objectformat") === "sha256" ? 32 : 20;
    this.refs = new RefStore(
      disk,
      directories,
      (this.getLocalValue("extensions.refstorage") ?? "files") !== "files",
    );
    this.#getConfig = memoize(
      () =>
        new GitConfig({ ...directories, disk, home, localSettings, getBranch: () => this.refs.getBranch() }),
    );
  }

  get config(): GitConfig {
    return this.#getConfig();
  }

  /** The name of an include, or the path of a file, because of which `config` may be incomplete. */
  get unreadSetting(): string | undefined {
    return this.config.unreadSetting;
  }

  /** Returns the real path of `hooksPath`, or else of `core.hooksPath` or `.git/hooks`. It need not exist. */
  getHooksDirectory(hooksPath?: string): string | undefined {
    return tryRead(() => this.#disk.resolvePath(this.config.getHooksDirectory(this.rootPath, hooksPath)));
  }

  getLocalValue(name: string): string | undefined {
    return this.localSettings?.findLast((setting) => setting[0] === name)?.[1];
  }

  getIndex(): LoadedIndex | undefined {
    return this.#loadIndex().index;
  }

  /** Like `getIndex`, but throws if it cannot be read. */
  requireIndex(): LoadedIndex {
    const index = this.getIndex();
    if (!index) throw new InputError(`The index of ${this.rootPath} cannot be read`);
    return index;
  }

  getFileState(path: string): FileState {
    const index = this.getIndex();
    const entry = index && findEntry(index, path);
    if (!entry) {
      const isIgnored = index && this.#evaluateIgnoreRules(path);
      return isIgnored === undefined ? "unknown" : isIgnored ? "ignored" : "untracked";
    }
    const state = this.#getComparer().compareEntry(entry);
    if (state !== "unchanged") return state === "modified" ? state : "unknown";
    const stagedPaths = this.compareIndex("HEAD");
    return !stagedPaths ? "unknown" : stagedPaths.has(entry.path) ? "staged" : "committed";
  }

  /** Whether an ignore rule certainly matches `path`, tracked or not. A directory's path ends with a slash. */
  isIgnored(path: string): boolean {
    return this.#evaluateIgnoreRules(path) === true;
  }

  /** Like `isIgnored`, but also true if a rule that could decide cannot be read or evaluated. */
  mayBeIgnored(path: string): boolean {
    return this.#evaluateIgnoreRules(path) !== false;
  }

  /** Whether the index has `path` or a file below it. */
  isTracked(path: string): boolean | undefined {
    const index = this.getIndex();
    return index && containsPath(index, path);
  }

  /** Whether the index has an entry for `path` itself, as opposed to files below it. */
  hasIndexEntry(path: string): boolean {
    return this.#findEntry(path) !== undefined;
  }

  /** Whether `path` has `--skip-worktree`, which keeps git from writing it. */
  skipsWorktree(path: string): boolean {
    return this.#findEntry(path)?.skipsWorktree === true;
  }

  isConflicted(path: string): boolean {
    return this.#findEntry(path)?.isConflicted === true;
  }

  /** Whether git overlooks changes to `path`, because of `--assume-unchanged` or `--skip-worktree`. */
  isAssumedUnchanged(path: string): boolean {
    const entry = this.#findEntry(path);
    return entry !== undefined && (entry.isAssumedValid || entry.skipsWorktree);
  }

  /** Whether `git diff` provably prints no line of the tracked file `path`, whatever its attributes are. */
  isIdenticalToIndex(path: string): boolean {
    const entry = this.#findEntry(path);
    return entry !== undefined && this.#getComparer().isIdentical(entry);
  }

  hasTrackedFile(isSelected: (path: string) => boolean): boolean | undefined {
    return this.getIndex()?.entries.some(({ path }) => isSelected(path));
  }

  /** Omits submodules. */
  listTrackedFiles(isSelected: (path: string) => boolean): TrackedFile[] | undefined {
    const index = this.getIndex();
    return (
      index &&
      [...index.entriesByPath.values()]
        .filter(({ path, mode }) => mode !== GITLINK_MODE && isSelected(path))
        .map((entry, fileIndex) => ({
          path: entry.path,
          worktreeState: fileIndex < MAX_COMPARED_FILES ? this.#getComparer().compareEntry(entry) : "unknown",
        }))
    );
  }

  listSubmodules(): string[] {
    return this.getIndex()?.submodulePaths ?? [];
  }

  /** Lists the changes from the tree `treeId`, or from the empty tree, to the index. Throws if they are unknown. */
  listIndexChanges(treeId: string | undefined): PathChange[] {
    const index = this.requireIndex();
    const changes =
      index.comparisons.get(treeId) ?? compareTreeWithIndex(this.getHistory().objects, treeId, index);
    index.comparisons.set(treeId, changes);
    return changes;
  }

  /**
   * Maps each path at which the index differs from `revision` to whether `revision` has an entry there. It omits a
   * submodule that checking out `revision` leaves as it is.
   */
  compareIndex(revision: string): ReadonlyMap<string, boolean> | undefined {
    if (!this.#indexComparisons.has(revision))
      this.#indexComparisons.set(
        revision,
        tryRead(() => this.#compareIndex(revision)),
      );
    return this.#indexComparisons.get(revision);
  }

  /** Returns the object id of `revision`. `-` stands for the previous branch, as in `git checkout`. */
  resolveRevision(revision: string): string | undefined {
    return tryRead(() => this.getHistory().resolveRevision(revision === "-" ? "@{-1}" : revision));
  }

  /** Returns the full name of the ref that the symbolic ref `name` points to. */
  readSymbolicRef(name: string): string | undefined {
    return tryRead(() => this.refs.readSymbolicRef(name));
  }

  /** Returns the stashes, newest first. Only those that `isSelected` accepts have `paths`. */
  listStashes(isSelected: (index: number) => boolean): Stash[] | undefined {
    return tryRead(() => {
      const entries = this.refs.readReflog("refs/stash");
      if (entries[0]?.newId !== this.refs.resolveRef("refs/stash")) return undefined;
      return entries.map(({ newId, message }, index) => ({
        message,
        commitId: newId,
        paths: isSelected(index) ? tryRead(() => listStashedPaths(this.getHistory(), newId)) : undefined,
      }));
    });
  }

  /** Lists the paths that the commit `revision` changes. Returns undefined for a merge, and if it cannot be read. */
  listCommittedPaths(revision: string): string[] | undefined {
    const id = this.resolveRevision(revision);
    return tryRead(() => {
      const history = this.getHistory();
      const commit = id === undefined ? undefined : history.readCommit(id);
      if (!commit || commit.parentIds.length > 1) return undefined;
      const parentTreeId = commit.parentIds[0] && history.readCommit(commit.parentIds[0]).treeId;
      return history.compareTrees(parentTreeId, commit.treeId).map(({ path }) => path);
    });
  }

  /** Returns the absolute paths of the linked working trees. */
  listWorktrees(): string[] {
    const names = tryRead(() => listNames(this.#disk, `${this.commonDirectory}/worktrees`)) ?? [];
    return names
      .slice(0, MAX_WORKTREES)
      .flatMap((name) => findLinkedWorktree(`${this.commonDirectory}/worktrees/${name}`, this.#disk) ?? []);
  }

  #compareIndex(revision: string): Map<string, boolean> | undefined {
    const history = this.getHistory();
    // On a branch with no commit, every entry is staged.
    const id = revision === "HEAD" ? history.resolveRevision(revision) : this.resolveRevision(revision);
    if (!id && revision !== "HEAD") return undefined;
    const keepsSubmodule = ({ path, oldMode, newMode }: PathChange): boolean =>
      (oldMode ?? newMode) === GITLINK_MODE &&
      (newMode ?? oldMode) === GITLINK_MODE &&
      (this.#disk.getStatus(`${this.rootPath}/${path}`)?.kind ?? "directory") === "directory";
    return new Map(
      this.listIndexChanges(id && history.readCommit(id).treeId)
        .filter((change) => !keepsSubmodule(change))
        .map(({ path, oldMode }) => [path, oldMode !== undefined]),
    );
  }

  #evaluateIgnoreRules(path: string): boolean | undefined {
    return this.#disk.isExpired() ? undefined : this.#getIgnoreRules().isIgnored(path);
  }

  #findEntry(path: string): IndexEntry | undefined {
    const index = this.getIndex();
    return index && findEntry(index, path);
  }

  #readBlob(entry: IndexEntry): Buffer {
    return this.getHistory().objects.readObject(getEntryId(this.requireIndex(), entry)).content;
  }

  #readRuleFile(path: string): Buffer | undefined {
    return readBytes(this.#disk, toAbsolutePath(this.rootPath, path), MAX_RULE_FILE_BYTES);
  }

  /** Git follows no link to a rule file in the working tree. For a missing one, it may read the index entry. */
  #readTreeRuleFile(path: string, isReadFromIndex: (entry: IndexEntry) => boolean): Buffer | undefined {
    const isLink = this.#disk.getStatus(`${this.rootPath}/${path}`)?.kind === "link";
    const bytes = isLink ? undefined : this.#readRuleFile(`${this.rootPath}/${path}`);
    const entry = bytes ? undefined : this.#findEntry(path);
    return entry && isReadFromIndex(entry) ? this.#readBlob(entry) : bytes;
  }
}

/** A stash's parents are `HEAD`, the index and, with `--include-untracked`, the untracked files. */
function listStashedPaths(history: GitHistory, id: string): string[] {
  const { treeId, parentIds } = history.readCommit(id);
  const [baseId, indexId, untrackedId] = parentIds
    .slice(0, 3)
    .map((parentId) => history.readCommit(parentId).treeId);
  const changes = [
    ...history.compareTrees(baseId, treeId),
    ...history.compareTrees(baseId, indexId),
    ...history.compareTrees(undefined, untrackedId),
  ];
  return [...new Set(changes.map(({ path }) => path))];
}
