import type { Disk } from "../disk.ts";
import { tryRead } from "../../text/errors.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import { memoize } from "../../text/memoize.ts";
import { expandHome, getConfigDirectory, readGitConfig } from "./config.ts";
import { findGitDirectories, findRepositoryRoot, type GitDirectories } from "../../git/discovery.ts";
import { createGitFileReader, listNames, readText } from "./git-files.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { containsPath, loadIndex } from "./index-cache.ts";
import { DIRECTORY_MODE, GITLINK_MODE } from "../../git/index-file.ts";
import { ObjectStore } from "./object-store.ts";
import { RefStore } from "./refs.ts";
import type { GitConfig, GitRepository, RepositoryLookup, TrackedFile } from "./repository.ts";
import { compareIndexWithTree, compareTrees, readCommit } from "./trees.ts";
import { WorktreeComparer } from "./worktree-comparer.ts";

const MAX_COMPARED_FILES = 100_000;
const MAX_CACHED_COMPARISONS = 8;
const MAX_WORKTREES = 200;

/** Returns a function that finds the repository of a real path, and opens each repository once. */
export function createRepositoryFinder(disk: Disk): (directory: string, home: string) => RepositoryLookup {
  const lookups = new Map<string, RepositoryLookup>();
  return (directory, home) => {
    let lookup = lookups.get(directory);
    if (lookup) return lookup;
    if (disk.isExpired()) return "unreadable";
    const rootPath = findRepositoryRoot(directory, createGitFileReader(disk));
    if (rootPath === undefined) lookup = "none";
    else {
      lookup = lookups.get(rootPath) ?? tryRead(() => openRepository(disk, rootPath, home)) ?? "unreadable";
      lookups.set(rootPath, lookup);
    }
    lookups.set(directory, lookup);
    return lookup;
  };
}

function openRepository(disk: Disk, rootPath: string, home: string): GitRepository | undefined {
  const found = findGitDirectories(rootPath, createGitFileReader(disk));
  const gitDirectory = found && disk.resolvePath(found.gitDirectory);
  const commonDirectory = found && disk.resolvePath(found.commonDirectory);
  if (!gitDirectory || !commonDirectory) return undefined;
  const directories = { gitDirectory, commonDirectory };
  const config = readGitConfig(disk, directories, home);
  const worktreePath = gitDirectory === commonDirectory ? config.get("core.worktree")?.at(-1) : undefined;
  if (worktreePath && disk.resolvePath(toAbsolutePath(gitDirectory, worktreePath)) !== rootPath)
    return undefined;
  return createRepository({ ...directories, rootPath, home, config, disk });
}

interface RepositoryContext extends GitDirectories {
  rootPath: string;
  home: string;
  config: GitConfig;
  disk: Disk;
}

function createRepository(context: RepositoryContext): GitRepository {
  const { rootPath, gitDirectory, commonDirectory, config, disk } = context;
  const hashLength = config.get("extensions.objectformat")?.at(-1) === "sha256" ? 32 : 20;
  const refs = new RefStore(disk, context);
  const getObjects = memoize(
    () => new ObjectStore(disk, `${commonDirectory}/objects`, hashLength, () => disk.isExpired()),
  );
  const getIgnoreRules = memoize(() => readIgnoreRules(context));
  const getWorktree = memoize(() => {
    const index = tryRead(() => loadIndex(disk, `${gitDirectory}/index`, hashLength));
    return { index, comparer: index && new WorktreeComparer(disk, rootPath, index) };
  });
  const resolveRevision = (revision: string): string | undefined =>
    tryRead(() => {
      const [, name = "", suffixes = ""] = /^([^~^]+)((?:[~^]\d{0,4})*)$/.exec(revision) ?? [];
      let id = refs.resolveName(name === "@" ? "HEAD" : name);
      for (const [, operator, digits] of suffixes.matchAll(/([~^])(\d*)/g)) {
        const count = Number(digits || 1);
        for (let step = operator === "~" ? count : Math.min(count, 1); id && step > 0; step--)
          id = readCommit(getObjects(), id).parentIds[operator === "~" ? 0 : count - 1];
      }
      return id;
    });
  const compareIndex = (revision: string): Map<string, boolean> | undefined => {
    const { index } = getWorktree();
    const id = resolveRevision(revision);
    // On a branch with no commit, every entry is staged. A reftable repository has no ref files to tell by.
    const isUnborn = revision === "HEAD" && !config.has("extensions.refstorage");
    if (!index || (!id && !isUnborn)) return undefined;
    const differences =
      index.comparisons.get(id) ??
      tryRead(() => compareIndexWithTree(getObjects(), index, id && readCommit(getObjects(), id).treeId));
    if (differences && index.comparisons.size < MAX_CACHED_COMPARISONS)
      index.comparisons.set(id, differences);
    return differences;
  };
  const getStaged = memoize(() => ({ paths: compareIndex("HEAD") }));
  const isIgnored = (path: string): boolean => tryRead(() => getIgnoreRules().isIgnored(path)) ?? false;

  return {
    rootPath,
    commonDirectory,
    config,
    unreadSetting: [...config.keys()].find((name) => /^includeif\.(?!gitdir)/.test(name)),
    isIgnored,
    listSubmodules: memoize(
      () =>
        getWorktree().index?.entries.flatMap(({ path, mode }) => (mode === GITLINK_MODE ? path : [])) ?? [],
    ),
    compareIndex,
    resolveRevision,
    readSymbolicRef: (name) => (config.has("extensions.refstorage") ? undefined : refs.readSymbolicRef(name)),
    getFileState(path) {
      const { index, comparer } = getWorktree();
      if (!index || !comparer) return "unknown";
      const entry = index.entriesByPath.get(path) ?? index.entriesByPath.get(path.normalize());
      if (!entry) return isIgnored(path) ? "ignored" : "untracked";
      const state = comparer.compareEntry(entry);
      if (state !== "unchanged") return state === "modified" ? state : "unknown";
      const { paths } = getStaged();
      return !paths ? "unknown" : paths.has(entry.path) ? "staged" : "committed";
    },
    isTracked(path) {
      const { index } = getWorktree();
      return index && containsPath(index, path);
    },
    isAssumedUnchanged(path) {
      const entries = getWorktree().index?.entriesByPath;
      const entry = entries?.get(path) ?? entries?.get(path.normalize());
      return entry !== undefined && (entry.isAssumedValid || entry.skipsWorktree);
    },
    hasTrackedFile: (isSelected) => getWorktree().index?.entries.some(({ path }) => isSelected(path)),
    listTrackedFiles(isSelected) {
      const { index, comparer } = getWorktree();
      if (!index || !comparer) return undefined;
      const files: TrackedFile[] = [];
      for (const entry of index.entriesByPath.values()) {
        const { path, mode } = entry;
        if (mode === GITLINK_MODE || mode === DIRECTORY_MODE || !isSelected(path)) continue;
        files.push({
          path,
          worktreeState: files.length < MAX_COMPARED_FILES ? comparer.compareEntry(entry) : "unknown",
        });
      }
      return files;
    },
    listStashes(isSelected) {
      const log = readText(disk, `${commonDirectory}/logs/refs/stash`);
      if (log === undefined)
        return refs.resolveName("refs/stash") || config.has("extensions.refstorage") ? undefined : [];
      return Array.from(log.matchAll(/^[\da-f]+ ([\da-f]+) [^\t\n]*\t?([^\n]*)/gm))
        .reverse()
        .map(([, id, message], index) => ({
          message: message!,
          paths: isSelected(index) ? tryRead(() => listStashedPaths(getObjects(), id!)) : undefined,
        }));
    },
    listWorktrees: () =>
      listNames(disk, `${commonDirectory}/worktrees`)
        .slice(0, MAX_WORKTREES)
        .flatMap((name) => {
          const directory = `${commonDirectory}/worktrees/${name}`;
          const path = readText(disk, `${directory}/gitdir`)
            ?.trim()
            .replace(/\/\.git$/, "");
          return (path && disk.resolvePath(toAbsolutePath(directory, path))) || [];
        }),
  };
}

function readIgnoreRules({ disk, rootPath, commonDirectory, config, home }: RepositoryContext): IgnoreRules {
  const globalPath = config.get("core.excludesfile")?.at(-1) ?? `${getConfigDirectory(home)}/ignore`;
  return new IgnoreRules(
    disk,
    rootPath,
    [toAbsolutePath(rootPath, expandHome(globalPath, home)), `${commonDirectory}/info/exclude`],
    config.get("core.ignorecase")?.at(-1) === "true",
  );
}

/** A stash's parents are `HEAD`, the index and, with `--include-untracked`, the untracked files. */
function listStashedPaths(objects: ObjectStore, id: string): string[] {
  const { treeId, parentIds } = readCommit(objects, id);
  const [baseId, indexId, untrackedId] = parentIds
    .slice(0, 3)
    .map((parentId) => readCommit(objects, parentId).treeId);
  return [
    ...new Set([
      ...compareTrees(objects, baseId, treeId),
      ...compareTrees(objects, baseId, indexId),
      ...compareTrees(objects, undefined, untrackedId),
    ]),
  ];
}
