// Collects what a request changes, by the real paths that it has before the request runs.
import { compileGlob } from "../../text/globs.ts";
import { getBaseName, getParentPath } from "../../text/paths.ts";
import type { FileState } from "../../workspace/git/repository.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import type { CopyObstacle, RemovedRef } from "../copy-plan.ts";
import type { WalkContext } from "../walk-context.ts";
import { findExemption, inspectBuildDirectory, isBuildDirectory, isInBuildDirectory } from "./exemptions.ts";

/** A change to the files below a directory. */
export interface TreeChange {
  /** Globs for base names. Only what has such a name is changed, with its contents. */
  names?: readonly string[];
  /** The files are deleted or replaced, as opposed to being edited. */
  isLoss?: boolean;
  /** A path with whitespace reaches the command as several other paths. */
  splitsNames?: boolean;
}

export class CopyTargets {
  /** A directory includes its content. */
  readonly paths = new Set<string>();
  /** Build output, and the git directories that are left as they are. */
  readonly excludedPaths = new Set<string>();
  readonly shreddedPaths = new Set<string>();
  /** Maps each file at or below `paths` to whether it is known to be committed. */
  readonly files = new Map<string, boolean>();
  /** The lost files that no operation's `loss` lists, which are the matches of searches. */
  readonly lostMatches = new Set<string>();
  /** `expandTrees` lists them after the walk, so that they use up none of its limits. */
  readonly trees: (TreeChange & { path: string })[] = [];
  readonly removedRefs: RemovedRef[] = [];
  readonly obstacles = new Set<CopyObstacle>();
  mayRemoveRefs = false;
}

/** Records a change to what `realPaths` hold by then. Without `tree`, a directory is left out. */
export function recordTargets(context: WalkContext, realPaths: Iterable<string>, tree?: TreeChange): void {
  const { overlay, disk, copyTargets } = context;
  for (const path of realPaths) {
    if (disk.isExpired()) return void copyTargets.obstacles.add("unknown-targets");
    for (const entry of overlay.listEntries(path)) {
      if (entry.type === "unknown" && tree?.isLoss) copyTargets.obstacles.add("unknown-targets");
      if (entry.type !== "disk" || entry.isCopy || entry.kind === "other") continue;
      const isDirectory = entry.kind === "directory";
      if ((isDirectory && !tree) || isDisposable(context, entry.path, isDirectory)) continue;
      if (tree) copyTargets.trees.push({ ...tree, path: entry.path });
      else addFile(context, entry.path);
    }
    if (!tree) continue;
    // What an earlier command moves here may get another name.
    const changedPaths = [...overlay.listChangedNames(path)].map((name) => `${path}/${name}`);
    recordTargets(context, changedPaths, { isLoss: tree.isLoss });
  }
}

/** Like `recordTargets`, for absolute paths that may contain links and dot segments. */
export function recordNamedTargets(context: WalkContext, paths: string[], tree?: TreeChange): void {
  const traces = paths.flatMap((path) => context.overlay.tracePath(path, true));
  recordTargets(context, new Set(traces.map(({ realPath }) => realPath)), tree);
}

/** Records that what `realPaths` hold by then is erased for good. */
export function recordShreddedPaths(context: WalkContext, realPaths: string[]): void {
  const { overlay, copyTargets } = context;
  for (const path of realPaths) {
    for (const entry of overlay.listEntries(path))
      if (entry.type === "disk" && !entry.isCopy) copyTargets.shreddedPaths.add(entry.path);
    recordShreddedPaths(
      context,
      [...overlay.listChangedNames(path)].map((name) => `${path}/${name}`),
    );
  }
}

/** Adds the files of `context.copyTargets.trees`. */
export function expandTrees(context: WalkContext): void {
  const { overlay, disk, copyTargets } = context;
  for (const { path: rootPath, names, isLoss, splitsNames } of copyTargets.trees) {
    const globs = names?.map(compileGlob);
    const kind = disk.getStatus(rootPath)?.kind;
    const pending = [{ path: rootPath, isDirectory: kind === "directory", isInTarget: false }];
    for (let next; (next = pending.pop());) {
      const { path, isDirectory, isInTarget } = next;
      const isTarget = isInTarget || (globs?.some((isMatch) => isMatch(getBaseName(path))) ?? true);
      if (isGitPath(path) && (isTarget || !isLoss)) {
        if (isLoss) copyTargets.obstacles.add("git-directory");
        else if (isInTarget) copyTargets.excludedPaths.add(path);
        continue;
      }
      if (isDirectory && path !== rootPath && isBuildOutput(context, path)) {
        if (isInTarget) copyTargets.excludedPaths.add(path);
        continue;
      }
      if (isTarget && !isInTarget) copyTargets.paths.add(path);
      if (isTarget && splitsNames && /\s/.test(context.formatPath(path)))
        copyTargets.obstacles.add("unknown-targets");
      if (!isDirectory) {
        if (isTarget) countFile(context, path, isLoss === true);
        continue;
      }
      if (copyTargets.files.size > MAX_FILES) return;
      const { entries, isComplete } = overlay.listDiskDirectory(path, MAX_FILES + 1);
      if (!isComplete && isLoss) copyTargets.obstacles.add("unknown-targets");
      for (const entry of entries)
        pending.push({
          path: `${path === "/" ? "" : path}/${entry.name}`,
          isDirectory: entry.kind === "directory",
          isInTarget: isTarget,
        });
    }
  }
}

/** Whether `path` is a git directory, or lies in one. */
export function isGitPath(path: string): boolean {
  return /\/\.git(?:\/|$)/.test(path);
}

function isDisposable(context: WalkContext, path: string, isDirectory: boolean): boolean {
  if (findExemption(context, path) === "temporary") return true;
  return (
    isInBuildDirectory(context, path) && inspectBuildDirectory(context, path, isDirectory) !== "holds-data"
  );
}

function isBuildOutput(context: WalkContext, directory: string): boolean {
  const repository = context.findRepository(getParentPath(directory));
  return (
    typeof repository !== "string" &&
    isBuildDirectory(context, repository, directory) &&
    inspectBuildDirectory(context, directory, true) !== "holds-data"
  );
}

/** An edited file counts as not committed, since comparing it with git's copy would cost as much as saving it. */
function addFile({ copyTargets }: WalkContext, path: string): void {
  copyTargets.paths.add(path);
  if (!copyTargets.files.has(path)) copyTargets.files.set(path, false);
}

function countFile(context: WalkContext, path: string, isLoss: boolean): void {
  const { copyTargets, disk } = context;
  const isCommitted = findFileState(context, path) === "committed";
  copyTargets.files.set(path, isCommitted);
  if (isLoss && !isCommitted && disk.getStatus(path)?.kind === "file") copyTargets.lostMatches.add(path);
}

/** Returns undefined unless the real path `path` is in a repository that can be read. */
export function findFileState(context: WalkContext, path: string): FileState | undefined {
  const repository = context.findRepository(getParentPath(path));
  return typeof repository === "string"
    ? undefined
    : repository.getFileState(path.slice(repository.rootPath.length + 1));
}
