import type { Invocation } from "../../analysis/graph/model.ts";
import { hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { getBaseName, getParentPath, isWithin } from "../../text/paths.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import { type Entry, isDirectoryEntry, type Mutation } from "../../workspace/overlay.ts";
import type { Uncertainty } from "../operations.ts";
import { isTemporaryRoot } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import { logChanges } from "./computed-targets.ts";
import { recordTargets } from "./copy-targets.ts";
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
  /** It may copy any part of a tree, and a source with a trailing slash stands for its contents, as for `rsync -r`. */
  mergesTrees?: boolean;
  /** A source that is a link is copied as a link. */
  keepsLinks?: boolean;
  /** Further sources are given when it runs. */
  hasSuppliedSources?: boolean;
  /** It fails unless the destination is a directory, as with several sources or `--target-directory`. */
  needsDirectory?: boolean;
  uncertainties: Uncertainty[];
}

interface Pair {
  /** Undefined if it is computed at run time. */
  source: string | undefined;
  target: string;
  linkText: string | undefined;
  realSources: string[];
  /** The source may be a directory. */
  isTree: boolean;
}

interface Destination {
  realPaths: string[];
  entries: Entry[];
  /** The sources may be put inside it. */
  mayBeDirectory: boolean;
}

const SHELL_VARIABLE_NAME = /(?<=\$\{?)\w+/g;
const UNKNOWN_FILE: Mutation = { type: "file", text: undefined };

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
    // A mirror counts as replacing its whole destination.
    mergesTrees:
      invocation.name === "rsync" &&
      hasOption(invocation, ["-a", "-r", "--archive", "--recursive"]) &&
      !hasBehavior(invocation, "mirrors"),
    keepsLinks: hasOption(invocation, ["-P", "-d", "--no-dereference"]),
    hasSuppliedSources: invocation.argumentSource !== undefined,
  };
}

/** Records the files that `copy` replaces, and what it creates and moves. */
export function applyCopy(context: WalkContext, copy: Copy): void {
  const { destination, sources, replacesContent, followsLink } = copy;
  const pairs = listPairs(context, copy);
  recordReplacedFiles(context, copy, pairs);
  recordUnknownSources(context, copy);
  const isExact =
    [destination, ...sources].every(({ certainty }) => certainty === "exact") &&
    copy.uncertainties.length === 0;
  // Several sources are refused unless the destination is a directory.
  const targetCount = new Set(pairs.map(({ target }) => target)).size;
  let isReliable = isExact && replacesContent && pairs.length > 0 && targetCount === pairs.length;
  for (const pair of pairs) {
    if (context.disk.isExpired()) return;
    for (const { realPath } of context.overlay.tracePath(pair.target, followsLink))
      if (!applyPair(context, copy, pair, realPath, isExact)) isReliable = false;
  }
  context.execution.isReliable = isReliable;
}

function recordReplacedFiles(context: WalkContext, copy: Copy, pairs: Pair[]): void {
  const { destination, sources } = copy;
  const isComplete = sources.every((source) => source.isComplete);
  const operand: Operand = { ...destination, globs: [], paths: [], isComplete };
  for (const { target, realSources, isTree } of pairs)
    if (!isTree) operand.paths.push(target);
    else if (copy.isRecursive || copy.mergesTrees)
      for (const path of realSources) collectCollisions(context, path, target, operand);
  const realPaths = resolveLinks(context, operand, "write", copy.followsLink);
  const isInsideDestination = realPaths.length === 1 && !destination.paths.includes(operand.paths[0]!);
  if (isInsideDestination) operand.subject = context.formatPath(realPaths[0]!);
  if (!copy.replacesContent || operand.paths.length === 0)
    return context.addOperation(describeAccess(context, "write", destination, realPaths));
  // Restoring the replaced file would otherwise leave the moved one nowhere.
  if (copy.kind === "move")
    for (const { target, realSources } of pairs)
      if (context.overlay.tracePath(target, false).some(({ realPath }) => context.overlay.mayExist(realPath)))
        recordTargets(context, realSources);
  recordDestruction(context, {
    access: "overwrite",
    operand,
    realPaths: [...realPaths, ...listDisplacedPaths(copy, pairs)],
    uncertainties: copy.uncertainties,
  });
}

/** Of several files that are moved to one target, only the last survives. */
function listDisplacedPaths({ kind, destination }: Copy, pairs: Pair[]): string[] {
  // In `mv "$file" "$file.bak"`, each match of the glob has a target of its own.
  if (kind !== "move" || (destination.globs.length > 0 && destination.subject.includes("$"))) return [];
  const lastPairs = new Map(pairs.map((pair) => [pair.target, pair]));
  return pairs.flatMap((pair) => (lastPairs.get(pair.target) === pair ? [] : pair.realSources));
}

/** A source whose name is not known may replace any file in a directory, and one that is moved another source. */
function recordUnknownSources(context: WalkContext, copy: Copy): void {
  const { kind, destination, sources } = copy;
  if (!copy.hasSuppliedSources && sources.every(({ certainty }) => certainty !== "unknown")) return;
  for (const path of destination.paths.filter((other) => !isProcessPath(other))) {
    const { realPaths, entries, mayBeDirectory } = inspectDestination(context, copy, path);
    if (mayBeDirectory) logChanges(context, realPaths, { contents: "possible", skipsDependencies: true });
    if (mayBeDirectory && kind !== "copy")
      for (const realPath of realPaths) context.recordChange(realPath, { type: "unknown" }, false);
    const mayReplaceFile = mayBeDirectory && entries.some(({ type }) => type === "disk");
    const mayReplaceSource = kind === "move" && copy.hasSuppliedSources;
    if (copy.replacesContent && (mayReplaceFile || mayReplaceSource))
      context.recordUnchecked(destination, "unknown-names", destination.subject);
  }
}

/** Records what `pair` puts at `realTarget`. Returns whether that is predicted to succeed. */
function applyPair(
  context: WalkContext,
  copy: Copy,
  pair: Pair,
  realTarget: string,
  isExact: boolean,
): boolean {
  const { overlay } = context;
  const { kind } = copy;
  const { source, linkText, realSources, isTree } = pair;
  // A tree is merged into an existing one, or is refused.
  const replacesTarget = !overlay.mayExist(realTarget) || (copy.replacesContent && !isTree);
  const isDefinite = isExact && realSources.length <= 1 && replacesTarget;
  const hasParent =
    realTarget.includes("\0") || overlay.listEntries(getParentPath(realTarget)).every(isDirectoryEntry);
  if (kind === "symbolic-link") {
    const link: Mutation = linkText === undefined ? { type: "unknown" } : { type: "link", target: linkText };
    // A link to itself is refused.
    const isCreated = isDefinite && !realSources.includes(realTarget);
    context.recordChange(realTarget, link, isCreated);
    return isCreated && hasParent;
  }
  if (source === undefined)
    context.recordChange(realTarget, kind === "copy" ? UNKNOWN_FILE : { type: "unknown" }, false);
  if (isTree && kind === "copy" && !copy.isRecursive) return false;
  let hasSources = true;
  for (const realSource of realSources) {
    // A file cannot be copied or moved onto itself, nor a directory into itself.
    const isRefused = isWithin(realTarget, realSource);
    const mayBeMissing = overlay.listEntries(realSource).some(({ type }) => type === "absent");
    hasSources &&= !isRefused && !mayBeMissing;
    // `cp` has copied some of the files by the time that it refuses.
    if (isTree && (!isRefused || kind === "copy"))
      logChanges(context, [realTarget], { certainty: "certain", contents: "certain", source: realSource });
    if (isRefused) continue;
    if (kind === "move") logChanges(context, [realSource], { certainty: "certain", contents: "certain" });
    // An earlier program may create a source that is missing now.
    if (mayBeMissing) context.recordChange(realTarget, UNKNOWN_FILE, false);
    const mutation: Mutation = { type: kind === "copy" ? "copy" : "move", source: realSource };
    context.recordChange(realTarget, mutation, isDefinite && !mayBeMissing);
    if (kind === "move") context.recordChange(realSource, { type: "absent" }, isDefinite);
  }
  return isDefinite && hasParent && hasSources;
}

function inspectDestination({ overlay }: WalkContext, copy: Copy, path: string): Destination {
  const realPaths = overlay.tracePath(path, true).map(({ realPath }) => realPath);
  const entries = realPaths.flatMap((realPath) => overlay.listEntries(realPath));
  // `ln -n` treats only a link to a directory as a file.
  const isOwnDirectory = (): boolean =>
    overlay.tracePath(path, false).some(({ realPath }) => overlay.mayBeDirectory(realPath));
  const isTreatedAsFile = copy.treatsDestinationAsFile && !(copy.kind.endsWith("link") && isOwnDirectory());
  const mayBeDirectory =
    !isTreatedAsFile &&
    (copy.needsDirectory ||
      path.endsWith("/") ||
      realPaths.some(isTemporaryRoot) ||
      entries.some(isDirectoryEntry));
  return { realPaths, entries, mayBeDirectory };
}

function listPairs(context: WalkContext, copy: Copy): Pair[] {
  const { destination } = copy;
  const sources = listSources(context, copy);
  const isPaired = destination.paths.length === sources.length && mayShareLoopVariable(copy);
  const pairs: Pair[] = [];
  for (const [index, path] of destination.paths.entries()) {
    if (isProcessPath(path) || context.disk.isExpired()) continue;
    const { entries, mayBeDirectory } = inspectDestination(context, copy, path);
    const mayBeFile =
      !copy.needsDirectory &&
      (!mayBeDirectory || entries.some((entry) => entry.type !== "absent" && !isDirectoryEntry(entry)));
    for (const item of isPaired ? [sources[index]!] : sources) {
      if (pairs.length > MAX_FILES) {
        destination.isComplete = false;
        return pairs;
      }
      const isContents = copy.mergesTrees && item.source?.endsWith("/");
      const name = isContents ? "." : item.source && getBaseName(item.source.replace(/\/+$/, ""));
      if (mayBeFile) pairs.push({ ...item, target: path });
      if (mayBeDirectory && name) pairs.push({ ...item, target: `${path.replace(/\/$/, "")}/${name}` });
    }
  }
  return pairs;
}

/** Whether each value of the destination may belong to one value of the source, as in `mv "$name" "$name.bak"`. */
function mayShareLoopVariable({ destination, sources }: Copy): boolean {
  const names = destination.subject.match(SHELL_VARIABLE_NAME);
  const isShared = (name: string): boolean =>
    sources.some(({ subject }) => subject.match(SHELL_VARIABLE_NAME)?.includes(name));
  return destination.paths.length > 1 && destination.globs.length === 0 && (names?.every(isShared) ?? true);
}

function listSources({ overlay }: WalkContext, copy: Copy): Omit<Pair, "target">[] {
  const { kind, linkTexts = [] } = copy;
  const followsLink = kind === "copy" && !copy.isRecursive && !copy.keepsLinks;
  const unknownSource = { source: undefined, linkText: undefined, realSources: [], isTree: false };
  const sources = copy.sources.flatMap(({ paths, certainty }, index) => [
    ...paths.map((source) => {
      const realSources = overlay.tracePath(source, followsLink).map(({ realPath }) => realPath);
      const isTree = kind !== "symbolic-link" && realSources.some((path) => overlay.mayBeDirectory(path));
      return { source, linkText: paths.length === 1 ? linkTexts[index] : source, realSources, isTree };
    }),
    ...(certainty === "unknown" ? [unknownSource] : []),
  ]);
  return copy.hasSuppliedSources ? [...sources, unknownSource] : sources;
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
