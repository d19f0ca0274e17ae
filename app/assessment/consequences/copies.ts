import type { Invocation } from "../../analysis/graph/model.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { getBaseName, getParentPath } from "../../text/paths.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import { isDirectoryEntry } from "../../workspace/overlay.ts";
import type { Uncertainty } from "../operations.ts";
import type { WalkContext } from "../walk-context.ts";
import { describeAccess, recordDestruction } from "./file-operations.ts";
import { isProcessPath, type Operand, resolveLinks } from "./links.ts";

/** A `cp`, `mv`, `ln` or `install` command, or a move in code. */
export interface Copy {
  kind: "copy" | "move" | "hard-link" | "symbolic-link";
  sources: Operand[];
  destination: Operand;
  /** The texts of `sources`, which is what a symbolic link holds. */
  linkTexts?: (string | undefined)[];
  replacesContent: boolean;
  /** It writes through a link at the destination. */
  followsLink: boolean;
  /** It does not copy into a destination that is a directory. */
  treatsDestinationAsFile?: boolean;
  isRecursive?: boolean;
  /** Further sources are given when it runs. */
  hasSuppliedSources?: boolean;
  uncertainties: Uncertainty[];
}

interface Pair {
  /** Undefined if it is computed at run time. */
  source: string | undefined;
  target: string;
  linkText: string | undefined;
}

export function describeCopy(
  invocation: Invocation,
): Omit<Copy, "sources" | "destination" | "uncertainties"> {
  const isLink = invocation.name === "ln";
  return {
    kind: hasBehavior(invocation, "moves")
      ? "move"
      : hasBehavior(invocation, "creates-symbolic-link")
        ? "symbolic-link"
        : isLink
          ? "hard-link"
          : "copy",
    replacesContent: hasBehavior(invocation, "replaces-content"),
    followsLink: !hasBehavior(invocation, "replaces-link"),
    treatsDestinationAsFile: hasBehavior(invocation, "treats-destination-as-file"),
    isRecursive: hasBehavior(invocation, "copies-recursively"),
    hasSuppliedSources: invocation.argumentSource !== undefined,
  };
}

/** Records the files that `copy` replaces, and what it creates and moves. */
export function applyCopy(context: WalkContext, copy: Copy): void {
  const { kind, destination, sources, replacesContent, followsLink } = copy;
  const { overlay } = context;
  const pairs = listPairs(context, copy);
  const operand: Operand = {
    ...destination,
    globs: [],
    paths: [],
    isComplete: sources.every(({ isComplete }) => isComplete),
  };
  const resolvedPairs = pairs.map((pair) => {
    const realSources = pair.source
      ? overlay.tracePath(pair.source, kind === "copy" && !copy.isRecursive).map(({ realPath }) => realPath)
      : [];
    const isTree = kind !== "symbolic-link" && realSources.some((path) => overlay.mayBeDirectory(path));
    if (!isTree) operand.paths.push(pair.target);
    else if (copy.isRecursive)
      for (const path of realSources) collectCollisions(context, path, pair.target, operand);
    return { ...pair, realSources, isTree };
  });
  const realPaths = resolveLinks(context, operand, "write", followsLink);
  const isInsideDestination = realPaths.length === 1 && !destination.paths.includes(operand.paths[0]!);
  if (isInsideDestination) operand.subject = context.formatPath(realPaths[0]!);
  const isExact =
    [destination, ...sources].every(({ certainty }) => certainty === "exact") &&
    copy.uncertainties.length === 0;
  // Of several sources with one target, only the last survives.
  const lastPairs = new Map(resolvedPairs.map((pair) => [pair.target, pair]));
  const displacedPaths = resolvedPairs.flatMap((pair) =>
    kind === "move" &&
    replacesContent &&
    destination.certainty === "exact" &&
    destination.globs.length === 0 &&
    lastPairs.get(pair.target) !== pair
      ? pair.realSources
      : [],
  );
  if (replacesContent && operand.paths.length > 0)
    recordDestruction(context, {
      access: "overwrite",
      operand,
      realPaths: [...realPaths, ...displacedPaths],
      uncertainties: copy.uncertainties,
    });
  else context.addOperation(describeAccess(context, "write", destination, realPaths));

  let isReliable = isExact && replacesContent;
  for (const { source, target, linkText, realSources, isTree } of resolvedPairs) {
    if (context.disk.isExpired()) return;
    for (const { realPath } of overlay.tracePath(target, followsLink)) {
      const exists = overlay.mayExist(realPath);
      // A tree is merged into an existing one, or is refused.
      const isDefinite = isExact && realSources.length <= 1 && (!exists || (replacesContent && !isTree));
      isReliable &&=
        isDefinite &&
        (realPath.includes("\0") || overlay.listEntries(getParentPath(realPath)).every(isDirectoryEntry));
      if (kind === "symbolic-link")
        context.recordChange(
          realPath,
          linkText === undefined ? { type: "unknown" } : { type: "link", target: linkText },
          isDefinite,
        );
      else if (source === undefined)
        context.recordChange(
          realPath,
          kind === "copy" ? { type: "file", text: undefined } : { type: "unknown" },
          false,
        );
      for (const realSource of kind === "symbolic-link"
        ? []
        : realSources.filter((path) => path !== realPath)) {
        const mayBeMissing = overlay.listEntries(realSource).some(({ type }) => type === "absent");
        isReliable &&= !mayBeMissing;
        if (isTree && kind === "copy" && !copy.isRecursive) continue;
        // An earlier program may create a source that is missing now.
        if (mayBeMissing) context.recordChange(realPath, { type: "file", text: undefined }, false);
        context.recordChange(
          realPath,
          { type: kind === "copy" ? "copy" : "move", source: realSource },
          isDefinite && !mayBeMissing,
        );
        if (kind === "move") context.recordChange(realSource, { type: "absent" }, isDefinite);
      }
    }
  }
  context.execution.isReliable = isReliable && pairs.length > 0;
}

function listPairs(context: WalkContext, copy: Copy): Pair[] {
  const { kind, destination, sources, linkTexts = [] } = copy;
  const { overlay } = context;
  const items = sources.flatMap(({ paths, certainty }, index) => [
    ...paths.map((source) => ({ source, linkText: paths.length === 1 ? linkTexts[index] : source })),
    ...(certainty === "unknown" ? [{ source: undefined, linkText: undefined }] : []),
  ]);
  if (copy.hasSuppliedSources) items.push({ source: undefined, linkText: undefined });
  // A destination with several values depends on a loop variable, and so do as many sources.
  const isPaired =
    destination.paths.length > 1 && destination.paths.length === items.length && !destination.globs.length;
  const pairs: Pair[] = [];
  for (const [index, path] of destination.paths.entries()) {
    if (isProcessPath(path) || context.disk.isExpired()) continue;
    const realPaths = overlay.tracePath(path, true).map(({ realPath }) => realPath);
    const entries = realPaths.flatMap((realPath) => overlay.listEntries(realPath));
    const isTemporary = realPaths.some((realPath) => /^\/\0\d+$/.test(realPath));
    const mayBeDirectory =
      !copy.treatsDestinationAsFile && (path.endsWith("/") || isTemporary || entries.some(isDirectoryEntry));
    const mayBeFile =
      !mayBeDirectory || entries.some((entry) => entry.type !== "absent" && !isDirectoryEntry(entry));
    for (const item of isPaired ? [items[index]!] : items) {
      if (pairs.length > MAX_FILES) destination.isComplete = false;
      if (pairs.length > MAX_FILES) return pairs;
      if (mayBeFile) pairs.push({ ...item, target: path });
      if (mayBeDirectory && item.source)
        pairs.push({
          ...item,
          target: `${path.replace(/\/$/, "")}/${getBaseName(item.source.replace(/\/+$/, ""))}`,
        });
    }
    if (!mayBeDirectory || items.every(({ source }) => source)) continue;
    for (const realPath of kind === "copy" ? [] : realPaths)
      context.recordChange(realPath, { type: "unknown" }, false);
    if (copy.replacesContent && entries.some(({ type }) => type === "disk"))
      context.addOperation({
        type: "unchecked",
        ...context.describeOrigin(destination, [], "unknown"),
        reason: "unknown-names",
        subject: destination.subject,
      });
  }
  return pairs;
}

/** Adds to `operand` the existing files that copying the tree `source` to `target` writes to. */
function collectCollisions({ overlay }: WalkContext, source: string, target: string, operand: Operand): void {
  const pending = [""];
  for (let suffix; (suffix = pending.pop()) !== undefined;) {
    const realTargets = overlay.tracePath(target + suffix, true).map(({ realPath }) => realPath);
    if (!realTargets.some((path) => overlay.mayBeDirectory(path))) continue;
    const { entries, isComplete } = overlay.listDirectory(source + suffix, MAX_FILES);
    operand.isComplete &&= isComplete;
    for (const { name, kind } of entries) {
      if (kind === "directory") pending.push(`${suffix}/${name}`);
      else if (realTargets.some((path) => overlay.mayExist(`${path}/${name}`)))
        operand.paths.push(`${target}${suffix}/${name}`);
    }
  }
}
