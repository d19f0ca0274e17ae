// Applies deletions and writes to the overlay, and records what each destroys.
import { collapseDotSegments, getParentPath, isWithin } from "../../text/paths.ts";
import { type Entry, isDirectoryEntry, isLinkEntry, type Mutation } from "../../workspace/overlay.ts";
import { type Exemption, type FileOperation, listLostFiles, type Uncertainty } from "../operations.ts";
import { isTemporaryRoot } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import { mayFollowCheckout } from "./checkouts.ts";
import { findExemption, isIgnoredDirectory } from "./exemptions.ts";
import { Inventory } from "./inventory.ts";
import type { Operand } from "./links.ts";

/** Those that cover more come first: a temporary directory may have had build output moved into it. */
const EXEMPTIONS: Exemption[] = ["build-output", "temporary"];

export interface Destruction {
  access: "overwrite" | "delete";
  operand: Operand;
  realPaths: string[];
  /** The options of the command that were not understood. */
  uncertainties?: Uncertainty[];
  /** Without it, a directory is not destroyed. */
  isRecursive?: boolean;
  /** Only the matches of a search below `realPaths` are destroyed. */
  isSearch?: boolean;
  /** The command is given further operands when it runs. */
  hasSuppliedOperands?: boolean;
  /** The paths below `realPaths` reach the command through `xargs`, which splits them at whitespace. */
  splitsNames?: boolean;
  isDiffShown?: boolean;
}

const COMMAND_SUBSTITUTION = /^(?:\$\(.*\)|`.*`)$/s;

/** Returns the operation for an access whose content is not examined. */
export function describeAccess(
  context: WalkContext,
  access: FileOperation["access"],
  operand: Operand,
  paths: string[],
): FileOperation {
  const { subject, globs, certainty } = operand;
  return {
    type: "file",
    ...context.describeOrigin(operand, [], certainty),
    access,
    subject,
    namedPaths: globs.length > 0 ? [...globs, ...operand.paths] : operand.paths,
    paths,
    isGlob: globs.length > 0,
    followsCheckout: mayFollowCheckout(context, operand, paths),
  };
}

/** Records a write that may discard any of the content at or below `realPaths`. */
export function recordDiscardingWrite(context: WalkContext, operand: Operand, realPaths: string[]): void {
  const operation = describeAccess(context, "write", operand, realPaths);
  const inventory = new Inventory(context);
  inventory.isComplete = operand.isComplete && operand.certainty !== "unknown";
  for (const path of realPaths) inventory.addPath(path, true);
  context.addOperation(() => ({ ...operation, loss: inventory.toLoss() }));
}

/** Records the operation for `destruction`. The caller records what replaces the files. */
export function recordDestruction(context: WalkContext, destruction: Destruction): void {
  const { access, operand, realPaths, isRecursive = false, isSearch, isDiffShown } = destruction;
  const operation = describeAccess(context, access, operand, realPaths);
  if (realPaths.length === 0)
    return context.addOperation({
      ...operation,
      isComputedList: !isRecursive && COMMAND_SUBSTITUTION.test(operand.subject),
    });
  const inventory = new Inventory(context);
  inventory.isComplete = operand.isComplete;
  const entryLists = realPaths.map((path) => (inventory.isFull ? [] : context.overlay.listEntries(path)));
  const examinedPaths = realPaths.filter((path, index) =>
    examinePath(context, destruction, inventory, path, entryLists[index]!),
  );
  const uncertainties = listUncertainties(context, destruction, inventory);
  if (destruction.splitsNames && inventory.listPaths().some((path) => /\s/.test(context.formatPath(path))))
    uncertainties.push({ kind: "other", name: "the names that xargs splits at spaces", risksWork: true });
  const entries = entryLists.flat().filter(({ type }) => type !== "absent");
  const knowsEveryPath =
    !destruction.hasSuppliedOperands && operand.certainty !== "unknown" && inventory.isComplete;
  const isExempt =
    knowsEveryPath &&
    examinedPaths.length === realPaths.length &&
    !inventory.hasOtherContent &&
    !uncertainties.some(({ risksWork }) => risksWork);
  const isOneLink = realPaths.length === 1 && entries.length === 1 && entries.every(isLinkEntry);
  const fields: Partial<FileOperation> = {
    ...context.describeOrigin(operand, uncertainties, operand.certainty),
    exemption: isExempt
      ? (EXEMPTIONS.find((name) => inventory.exemptions.has(name)) ?? "session")
      : undefined,
    targetKind: knowsEveryPath ? getTargetKind(entries) : undefined,
    isRemovedEarlier: entries.length === 0 && mayExistNow(context, operand),
    linkTarget: isOneLink ? (context.overlay.tracePath(realPaths[0]!, true)[0]?.realPath ?? "") : undefined,
    isIgnoredDirectory:
      isRecursive && !isSearch && knowsEveryPath && namesIgnoredDirectory(context, destruction, inventory),
    isSearch,
    isDiffShown,
  };
  const isRefused =
    !isRecursive && operand.certainty !== "unknown" && entries.length > 0 && entries.every(isDirectoryEntry);
  const hasLoss = isSearch ? isExempt : !isRefused;
  context.addOperation(() => ({ ...operation, ...fields, loss: hasLoss ? inventory.toLoss() : undefined }));
}

function namesIgnoredDirectory(
  context: WalkContext,
  { operand, realPaths }: Destruction,
  inventory: Inventory,
): boolean {
  const [path = "", otherPath] = realPaths;
  const isLiteral =
    !otherPath &&
    operand.globs.length === 0 &&
    !/[$`]/.test(operand.subject) &&
    operand.paths.every((other) => context.resolveKnownPrefix(collapseDotSegments(other)) === path);
  if (
    !isLiteral ||
    path.includes("\0") ||
    (context.disk.getStatus(path)?.kind ?? "directory") !== "directory"
  )
    return false;
  const repository = context.findRepository(getParentPath(path));
  return (
    typeof repository !== "string" &&
    isIgnoredDirectory(context, repository, path) &&
    inventory.listPaths().every((other) => isWithin(other, path))
  );
}

/** Adds the `entries` of `path` to `inventory`. Returns false if `inventory` alone cannot show `path` to be exempt. */
function examinePath(
  context: WalkContext,
  { access, isRecursive = false, isSearch = false }: Destruction,
  inventory: Inventory,
  path: string,
  entries: Entry[],
): boolean {
  const isAbsent =
    entries.length > 0 &&
    entries.every(({ type }) => type === "absent") &&
    context.overlay.listChangedNames(path).size === 0;
  const isOnDisk = entries.some((entry) => entry.type === "disk" && entry.path === path);
  const exemption = !isOnDisk || isSearch ? findExemption(context, path) : undefined;
  if (exemption && (isAbsent || exemption === "temporary")) inventory.exemptions.add(exemption);
  if (isAbsent) return exemption !== undefined || access === "overwrite";
  // A search may match few of the files, so they are examined only where an exemption can hold.
  if (isSearch && !exemption && entries.some(({ type }) => type === "disk")) return false;
  inventory.addPath(path, isRecursive || isSearch);
  return isRecursive || isSearch || !entries.some(isDirectoryEntry);
}

function listUncertainties(
  context: WalkContext,
  { operand, realPaths, uncertainties = [] }: Destruction,
  inventory: Inventory,
): Uncertainty[] {
  const isTemporary = inventory.exemptions.has("temporary") && !inventory.hasOtherContent;
  const valueUncertainty: Uncertainty = { kind: "value", name: operand.subject, risksWork: false };
  return [
    ...uncertainties,
    ...inventory.uncertainties,
    ...(operand.certainty === "unknown" ? [valueUncertainty] : []),
    ...listEarlierUncertainties(context, realPaths, inventory.exemptions.has("build-output")).filter(
      ({ risksWork }) => risksWork || !isTemporary,
    ),
  ];
}

/** `entries` holds no absent one. Returns undefined if one of them may be a directory. */
function getTargetKind(entries: Entry[]): FileOperation["targetKind"] {
  if (
    entries.some((entry) => isDirectoryEntry(entry) || entry.type === "committed" || entry.type === "unknown")
  )
    return undefined;
  return entries.length === 0 ? "absent" : entries.some(isLinkEntry) ? "link" : "file";
}

/** Whether `operand` names something on the disk as it is before the request. */
function mayExistNow({ disk, overlay }: WalkContext, { paths, globs }: Operand): boolean {
  if (!overlay.hasChanges) return false;
  return globs.length > 0 || paths.some((path) => !path.includes("\0") && disk.getStatus(path) !== undefined);
}

/** A program that is given both a build directory and a path outside it may move work into that directory. */
function listEarlierUncertainties(
  context: WalkContext,
  realPaths: string[],
  isBuildOutput: boolean,
): Uncertainty[] {
  const isInside = (path: string): boolean => realPaths.some((target) => isWithin(path, target));
  const mover =
    isBuildOutput &&
    context.opaqueCommands.find(
      ({ namedPaths }) =>
        namedPaths.some(isInside) &&
        namedPaths.some((path) => !isInside(path) && context.disk.getStatus(path)),
    );
  return mover ? [{ ...mover, risksWork: true }] : context.listEarlierUncertainties();
}

/** Records `mutation` for each of `realPaths`. */
export function recordChanges(
  context: WalkContext,
  operand: Operand,
  realPaths: string[],
  mutation: Mutation,
  isDefinite = true,
): void {
  for (const path of realPaths)
    context.recordChange(path, mutation, isDefinite && operand.certainty === "exact");
}

/** Records that `path` is a directory, with its missing ancestors. */
export function recordDirectory(context: WalkContext, path: string, isDefinite: boolean): void {
  const missingPaths: string[] = [];
  const { overlay } = context;
  for (
    let current = path;
    current.includes("/") && !isTemporaryRoot(current);
    current = current.slice(0, current.lastIndexOf("/"))
  ) {
    const entries = overlay.listEntries(current);
    if (!entries.some(({ type }) => type === "absent")) break;
    missingPaths.unshift(current);
    // A directory that may exist keeps its content.
    isDefinite &&= entries.length === 1;
  }
  for (const missingPath of missingPaths)
    context.recordChange(missingPath, { type: "directory" }, isDefinite);
}

/** Whether a directory among `realPaths` may hold a file that git cannot restore. */
export function mayHoldUncommittedWork(context: WalkContext, realPaths: string[]): boolean {
  const inventory = new Inventory(context);
  for (const path of realPaths) if (context.disk.isDirectory(path)) inventory.addPath(path, true);
  const loss = inventory.toLoss();
  return !loss.isComplete || listLostFiles(loss).length > 0;
}
