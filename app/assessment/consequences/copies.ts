import { hasBehavior } from "../../programs/conditions.ts";
import { getBaseName, getParentPath, toAbsolutePath } from "../../text/paths.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { findExemption } from "./exemptions.ts";
import type { FileOperations, Operand } from "./file-operations.ts";
import { isProcessPath } from "./links.ts";
import { MAX_FILES } from "./target-paths.ts";
import { TEMPORARY_PATH_PREFIX } from "./word-expander.ts";

/** A `cp`, `mv`, `ln` or `install` command. */
export interface Copy {
  invocation: Invocation;
  /** The working directory, if it is known. */
  directory: string | undefined;
  /** An element is undefined if that source is computed at run time. */
  sources: (Operand | undefined)[];
  destination: Operand;
}

/** Reports the files that `copy` replaces, and records what it creates and moves. */
export function applyCopy(context: ConsequenceContext, files: FileOperations, copy: Copy): void {
  const { invocation, destination, sources } = copy;
  const allSources = sources.flatMap((source) => source?.paths ?? [undefined]);
  // A destination with several values depends on a loop variable, and so do as many sources.
  const isPaired = destination.paths.length > 1 && destination.paths.length === allSources.length;
  for (const [index, path] of destination.paths.slice(0, MAX_FILES).entries()) {
    if (isProcessPath(path) || context.disk.isExpired()) continue;
    const realPath = files.links.tracePath(
      path,
      !hasBehavior(invocation, "treats-destination-as-file"),
    )?.realPath;
    const isDirectory =
      realPath !== undefined &&
      !hasBehavior(invocation, "treats-destination-as-file") &&
      (path.endsWith("/") || context.isDirectory(realPath) || realPath.startsWith(TEMPORARY_PATH_PREFIX));
    const pairs = (isPaired ? [allSources[index]] : allSources).map((source) => ({
      source,
      target: isDirectory ? source && `${path}/${getBaseName(source.replace(/\/+$/, ""))}` : path,
    }));
    if (isDirectory && pairs.some(({ target }) => !target)) {
      if (hasBehavior(invocation, "moves")) context.moveOrigins.set(realPath, undefined);
      if (hasBehavior(invocation, "replaces-content") && context.disk.getStatus(realPath))
        context.addStatement(
          destination,
          "May overwrite files in ",
          { name: destination.subject },
          ": their names are only known when it runs.",
        );
    }
    applyPairs(
      context,
      files,
      copy,
      pairs.flatMap(({ source, target }) => (target ? { source, target } : [])),
    );
  }
}

interface Pair {
  source: string | undefined;
  target: string;
}

function applyPairs(context: ConsequenceContext, files: FileOperations, copy: Copy, pairs: Pair[]): void {
  const { invocation, destination, sources } = copy;
  const isMove = hasBehavior(invocation, "moves");
  const replacesContent = hasBehavior(invocation, "replaces-content");
  const followsLink = !hasBehavior(invocation, "replaces-link");
  const operand = {
    ...destination,
    globs: [],
    paths: [] as string[],
    isComplete: sources.every((source) => source?.isComplete ?? true),
  };
  for (const { source, target } of pairs) {
    const realSource = source && files.links.tracePath(source, !isMove)?.realPath;
    if (realSource && context.isDirectory(realSource) && hasBehavior(invocation, "copies-recursively"))
      collectCollisions(context, realSource, target, operand);
    else if (
      !realSource ||
      !context.isDirectory(realSource) ||
      hasBehavior(invocation, "creates-symbolic-link")
    )
      operand.paths.push(target);
  }
  const realPaths = files.resolveOperand(operand, "write", followsLink);
  const subject =
    realPaths.length === 1 && !destination.paths.includes(operand.paths[0]!)
      ? context.formatPath(realPaths[0]!)
      : destination.subject;
  if (replacesContent) files.overwriteFiles({ ...operand, subject }, realPaths);

  for (const { source, target } of pairs) {
    const realTarget = context.disk.isExpired()
      ? undefined
      : files.links.tracePath(target, followsLink)?.realPath;
    if (realTarget === undefined) continue;
    const realSource = source && files.links.tracePath(source, false)?.realPath;
    if (isMove && !(realSource && isExemptSource(context, realSource)))
      recordMove(context, realSource, realTarget, replacesContent);
    else
      files.recordCreation(
        realTarget,
        !hasBehavior(invocation, "creates-symbolic-link") && context.isDirectory(realSource ?? ""),
      );
    if (source && hasBehavior(invocation, "creates-symbolic-link")) {
      // The target of a link is relative to the link's directory.
      const linkText =
        source.startsWith(`${copy.directory}/`) &&
        sources.some((word) => !/^[/~$]/.test(word?.subject ?? "/"))
          ? source.slice(copy.directory!.length + 1)
          : source;
      context.createdLinks.set(realTarget, toAbsolutePath(getParentPath(realTarget), linkText));
    }
  }
}

function isExemptSource(context: ConsequenceContext, path: string): boolean {
  return !findAncestorIn(context.moveOrigins, path) && findExemption(context, path) !== undefined;
}

/** A moved file is not the session's own: deleting it at its destination loses what is at `source` now. */
export function recordMove(
  context: ConsequenceContext,
  source: string | undefined,
  target: string,
  isUnconditional: boolean,
): void {
  const { moveOrigins, vacatedPaths } = context;
  moveOrigins.set(target, source && moveOrigins.has(source) ? moveOrigins.get(source) : source);
  if (!source || source === target || !isUnconditional || !context.isDirectory(getParentPath(target))) return;
  moveOrigins.delete(source);
  vacatedPaths.add(source);
}

/** Adds to `operand` the existing files that copying the tree `source` to `target` writes to. */
function collectCollisions(
  context: ConsequenceContext,
  source: string,
  target: string,
  operand: Operand,
): void {
  const pending = [""];
  for (let suffix; (suffix = pending.pop()) !== undefined;) {
    const realTarget = context.disk.resolvePath(target + suffix);
    if (realTarget === undefined || !context.disk.getStatus(realTarget)) continue;
    if (findExemption(context, realTarget) === "build-output") continue;
    const { entries, isComplete } = context.listDirectory(source + suffix, MAX_FILES);
    operand.isComplete &&= isComplete;
    for (const { name, kind } of entries) {
      if (kind === "directory") pending.push(`${suffix}/${name}`);
      else if (context.disk.getStatus(`${realTarget}/${name}`))
        operand.paths.push(`${target}${suffix}/${name}`);
    }
  }
}
