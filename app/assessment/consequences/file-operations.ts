// Applies deletions and writes to the overlay, and records what each destroys.
import { isWithin } from "../../text/paths.ts";
import { isDirectoryEntry, isLinkEntry, type Mutation } from "../../workspace/overlay.ts";
import type { FileOperation, Uncertainty } from "../operations.ts";
import type { WalkContext } from "../walk-context.ts";
import { findExemption } from "./exemptions.ts";
import { Inventory } from "./inventory.ts";
import type { Operand } from "./links.ts";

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
  isDiffShown?: boolean;
}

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
  };
}

/** Records the operation for `destruction`. The caller records what replaces the files. */
export function recordDestruction(context: WalkContext, destruction: Destruction): void {
  const { access, operand, realPaths, isRecursive = false, isSearch, isDiffShown } = destruction;
  const { overlay } = context;
  const operation = describeAccess(context, access, operand, realPaths);
  if (realPaths.length === 0)
    return context.addOperation({
      ...operation,
      isComputedList: !isRecursive && /^(?:\$\(.*\)|`.*`)$/s.test(operand.subject),
    });
  const inventory = new Inventory(context);
  inventory.isComplete = operand.isComplete;
  const entryLists = realPaths.map((path) => (inventory.isFull ? [] : overlay.listEntries(path)));
  let isExempt = !destruction.hasSuppliedOperands;
  for (const [index, path] of realPaths.entries()) {
    const entries = entryLists[index]!;
    const isAbsent =
      entries.length > 0 &&
      entries.every(({ type }) => type === "absent") &&
      overlay.listChangedNames(path).size === 0;
    const exemption = isAbsent || isSearch ? findExemption(context, path) : undefined;
    if (isAbsent && exemption) inventory.exemptions.add(exemption);
    else if (isAbsent) isExempt &&= access === "overwrite";
    // A search may match few of the files, so they are examined only where an exemption can hold.
    else if (isSearch && !exemption && entries.some(({ type }) => type === "disk")) isExempt = false;
    else inventory.addPath(path, isRecursive || isSearch === true);
    if (!isRecursive && !isSearch && entries.some(isDirectoryEntry)) isExempt = false;
  }
  const uncertainties = [...(destruction.uncertainties ?? []), ...inventory.uncertainties];
  if (operand.certainty === "unknown")
    uncertainties.push({ kind: "value", name: operand.subject, risksWork: false });
  const isTemporary = inventory.exemptions.has("temporary") && !inventory.hasOtherContent;
  uncertainties.push(
    ...listEarlierUncertainties(context, realPaths, inventory.exemptions.has("build-output")).filter(
      ({ risksWork }) => risksWork || !isTemporary,
    ),
  );
  isExempt &&=
    operand.certainty !== "unknown" &&
    inventory.isComplete &&
    !inventory.hasOtherContent &&
    !uncertainties.some(({ risksWork }) => risksWork);
  const entries = entryLists.flat().filter(({ type }) => type !== "absent");
  const isLink = entries.some(isLinkEntry);
  const namesOnlyFiles =
    !destruction.hasSuppliedOperands &&
    operand.certainty !== "unknown" &&
    inventory.isComplete &&
    !entries.some(
      (entry) => isDirectoryEntry(entry) || entry.type === "committed" || entry.type === "unknown",
    );
  const fields = {
    ...context.describeOrigin(operand, uncertainties, operand.certainty),
    exemption: isExempt ? ([...inventory.exemptions][0] ?? "session") : undefined,
    targetKind: namesOnlyFiles ? (entries.length === 0 ? "absent" : isLink ? "link" : "file") : undefined,
    linkTarget:
      realPaths.length === 1 && entries.length === 1 && isLink
        ? (overlay.tracePath(realPaths[0]!, true)[0]?.realPath ?? "")
        : undefined,
    isSearch,
    isDiffShown,
  } as const;
  const isExamined = isSearch
    ? isExempt
    : isRecursive || entries.length === 0 || !entries.every(isDirectoryEntry);
  context.addOperation(() => ({
    ...operation,
    ...fields,
    loss: isExamined ? inventory.toLoss() : undefined,
  }));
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
    current.includes("/") && !/^\/\0\d+$/.test(current);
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
