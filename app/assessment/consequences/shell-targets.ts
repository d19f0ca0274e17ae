// Translates the file targets of a script into operations.
import { selectArguments } from "../../analysis/effects/argument-selection.ts";
import { listEffects } from "../../analysis/effects/effects.ts";
import { findUpstreamSearch } from "../../analysis/effects/search.ts";
import type { FlowNode, Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { getOptionValues, hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { Behavior } from "../../programs/program-spec.ts";
import { collapseDotSegments } from "../../text/paths.ts";
import { isDirectoryEntry, type Mutation } from "../../workspace/overlay.ts";
import { getExactPath, hasUnquotedExpansion, type ResolvedPaths, type ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import {
  describeSearch,
  isUnboundedList,
  logChanges,
  logComputedTarget,
  logUnboundedTarget,
} from "./computed-targets.ts";
import { applyCopy, describeCopy } from "./copies.ts";
import { recordShreddedPaths, recordTargets } from "./copy-targets.ts";
import { isCompiledFile } from "./exemptions.ts";
import {
  describeAccess,
  recordChanges,
  recordDestruction,
  recordDiscardingWrite,
  recordDirectory,
} from "./file-operations.ts";
import { type Operand, resolveLinks } from "./links.ts";
import { listUnknownOptions } from "./modeled-commands.ts";

/** Stands for a compiler's output. A NUL in the first line marks a file as binary. */
const BINARY_CONTENT = "\0";
/** An append loses nothing, so a large log is not copied before each one. */
const MAX_APPENDED_FILE_BYTES = 1024 * 1024;
const XARGS_DELIMITER_OPTIONS = ["-0", "--null", "-d", "--delimiter", "-I", "-i", "--replace"];

/** A target, with what is needed to resolve it. */
interface TargetAccess {
  context: WalkContext;
  shellText: ShellText;
  target: Target;
  directories: ResolvedPaths;
  operand: Operand;
}

/** `-n`, a script file, or one of the commands `c`, `d` and `q`. */
const LINE_DELETING_SED_ARGUMENT =
  /^(?:-[Ersuz]*[nf]|--(?:quiet|silent|file))|(?:^|^-e|[;{\n\d$/!=]) ?[cdDqQ](?:$|[\s;}\\\d])/;
/** A substitution whose pattern matches every character. */
const LINE_REPLACING_SED_ARGUMENT = /s([^\w\s])\^?\.{1,2}(?:\*|\\?\+)?\$?\1/;

export function applyTarget(context: WalkContext, shellText: ShellText, target: Target): void {
  const { access, value, invocation, location, pathSyntax } = target;
  const directories: ResolvedPaths = location
    ? { paths: [], certainty: "unknown" }
    : shellText.resolveDirectories(target.directoryChange);
  const operand = resolveOperand(shellText, value, directories, pathSyntax);
  const targetAccess = { context, shellText, target, directories, operand };
  const isMove = invocation !== undefined && hasBehavior(invocation, "moves");
  if (operand.certainty === "unknown" && (access !== "read" || isMove) && !invocation?.argumentSource) {
    const site = { context, shellText, directories };
    logComputedTarget(site, value);
    const isUnbounded =
      directories.certainty === "unknown" || (access === "delete" && isUnboundedList(value));
    if (isUnbounded && !location) logUnboundedTarget(site);
  }
  if (access === "delete") return applyDeletion(targetAccess);
  if (access === "write") return applyWrite(targetAccess);
  if (hasTargetBehavior(target, "creates-symbolic-link")) return;
  const realPaths = resolveLinks(context, operand, isMove ? "move" : "read", !isMove);
  context.addOperation(describeAccess(context, "read", operand, realPaths));
}

/** In `mv file{.new,}` and `mv *.txt`, one word holds both operands, so the graph has no target for it. */
export function findExpandedDestination(invocation: Invocation): Target | undefined {
  const { operands, directoryChange, location } = invocation;
  const [value, second] = operands;
  if (!value || second || (value.isStatic && !value.fragments.some(({ kind }) => kind === "pattern")))
    return undefined;
  const lacksDestination =
    hasBehavior(invocation, "copies") &&
    !listEffects(invocation).some(
      ({ access, options }) => access === "write" && getOptionValues(invocation, options).length > 0,
    );
  return lacksDestination ? { access: "write", value, invocation, directoryChange, location } : undefined;
}

function resolveOperand(
  shellText: ShellText,
  word: ShellWord,
  directories: ResolvedPaths,
  pathSyntax?: Target["pathSyntax"],
): Operand {
  return {
    ...shellText.resolvePaths(word, directories, pathSyntax),
    start: word.start,
    end: word.end,
    subject: word.isStatic && word.text.startsWith("/") ? collapseDotSegments(word.text) : word.text,
  };
}

function hasTargetBehavior({ invocation }: Target, behavior: Behavior): boolean {
  return invocation !== undefined && hasBehavior(invocation, behavior);
}

function applyDeletion({ context, shellText, target, operand }: TargetAccess): void {
  const { invocation, searchExtent } = target;
  const isSearch = searchExtent === "some";
  // `shred` writes through a link, and by default leaves the file in place.
  const isOverwrite = invocation?.name === "shred";
  const realPaths = resolveLinks(context, operand, isSearch ? "mention" : "delete", isOverwrite);
  if (hasTargetBehavior(target, "shreds")) recordShreddedPaths(context, realPaths);
  const keepsContent =
    hasTargetBehavior(target, "deletes-only-empty-directories") ||
    hasTargetBehavior(target, "moves-to-trash") ||
    invocation?.name === "git";
  if (hasTargetBehavior(target, "moves-to-trash")) logChanges(context, realPaths, { contents: "certain" });
  if (keepsContent) {
    const isRefused = (path: string): boolean =>
      hasTargetBehavior(target, "deletes-only-empty-directories") &&
      context.overlay.listDirectory(path, 1).entries.length > 0;
    recordTargets(
      context,
      realPaths.filter((path) => !isRefused(path)),
      {},
    );
    context.addOperation(describeAccess(context, "write", operand, realPaths));
    return recordChanges(context, operand, realPaths, { type: "absent" }, false);
  }
  const uncertainties = invocation ? listUnknownOptions(invocation, shellText) : [];
  const isRecursive =
    !invocation ||
    searchExtent === "all" ||
    hasBehavior(invocation, "deletes-recursively") ||
    uncertainties.length > 0;
  if (isRecursive && !(searchExtent && invocation))
    logChanges(context, realPaths, { contents: isSearch ? "possible" : "certain" });
  const splitsNames =
    invocation?.parent?.name === "xargs" && !hasOption(invocation.parent, XARGS_DELIMITER_OPTIONS);
  const search = searchExtent && (findUpstreamSearch(invocation?.argumentSource) ?? invocation);
  if (isSearch)
    recordTargets(context, realPaths, {
      names: search && describeSearch(search).names,
      isLoss: true,
      splitsNames,
    });
  // Such a search may leave its roots.
  if (search?.args.some(({ text }) => /^-(?:[HL]|follow|printf)$/.test(text)))
    context.copyTargets.obstacles.add("unknown-targets");
  // `xargs` adds operands, and the finding for this one is all that covers them.
  const hasSuppliedOperands = invocation?.argumentSource !== undefined && !searchExtent;
  recordDestruction(context, {
    access: "delete",
    operand,
    realPaths,
    uncertainties,
    isRecursive,
    isSearch,
    hasSuppliedOperands,
    splitsNames,
  });
  const { overlay } = context;
  const hasOwnOption = (...names: string[]): boolean =>
    invocation !== undefined && hasOption(invocation, names);
  const mayBeAbsent = realPaths.some((path) =>
    overlay.listEntries(path).some(({ type }) => type === "absent"),
  );
  const mayBeDirectory = realPaths.some((path) => overlay.mayBeDirectory(path));
  const deletedPaths = realPaths.filter(
    (path) => isRecursive || !overlay.listEntries(path).every(isDirectoryEntry),
  );
  // `rm` refuses `.` and `..`, and a slash after a file's name.
  const mayBeRefused =
    (mayBeDirectory && !isRecursive) ||
    operand.paths.some((path) => /\/\.\.?\/*$/.test(path) || (path.endsWith("/") && !mayBeDirectory));
  const isDefinite =
    !searchExtent &&
    !mayBeRefused &&
    !isOverwrite &&
    uncertainties.length === 0 &&
    !hasOwnOption("-i", "-I", "--interactive");
  recordChanges(context, operand, deletedPaths, { type: "absent" }, isDefinite);
  context.execution.isReliable =
    deletedPaths.length === realPaths.length &&
    (!invocation || !mayBeAbsent || hasOwnOption("-f", "--force"));
}

function applyWrite(access: TargetAccess): void {
  const { context, shellText, target, directories, operand } = access;
  const { invocation, movedFrom, pathSyntax } = target;
  if (movedFrom) {
    const sources = [resolveOperand(shellText, movedFrom, directories, pathSyntax)];
    return applyShellCopy(access, {
      kind: "move",
      sources,
      replacesContent: target.replacesContent === true,
      followsLink: false,
      uncertainties: [],
    });
  }
  if (hasTargetBehavior(target, "mirrors") && hasTargetBehavior(target, "replaces-content"))
    recordDiscardingWrite(context, operand, resolveLinks(context, operand, "write", true));
  const createsDirectory = hasTargetBehavior(target, "creates-directory");
  if (invocation && hasBehavior(invocation, "copies") && !createsDirectory)
    return applyCopyCommand(access, invocation);

  const realPaths = resolveLinks(context, operand, "write", true);
  const replacesContent = invocation ? hasBehavior(invocation, "replaces-content") : target.replacesContent;
  const isCompiler = hasTargetBehavior(target, "compiles");
  const replacedPaths = realPaths.filter((path) => !isCompiler || !isCompiledFile(context, path));
  if (replacesContent && (replacedPaths.length > 0 || realPaths.length === 0))
    recordDestruction(context, {
      access: "overwrite",
      operand,
      realPaths: replacedPaths,
      uncertainties: invocation && listUnknownOptions(invocation, shellText),
    });
  else if (invocation && mayDeleteLines(invocation)) recordDiscardingWrite(context, operand, realPaths);
  else context.addOperation(describeAccess(context, "write", operand, realPaths));
  if (!replacesContent && !createsDirectory) recordEditedFiles(context, target, realPaths);

  const { overlay } = context;
  const isDefinite = operand.certainty === "exact" && operand.globs.length === 0;
  context.execution.isReliable = !invocation || invocation.name === "tee" || invocation.name === "touch";
  for (const path of realPaths) {
    if (createsDirectory) recordDirectory(context, path, isDefinite);
    else if (hasTargetBehavior(target, "changes-only-metadata")) {
      const isAbsent = overlay.listEntries(path).some(({ type }) => type === "absent");
      if (isAbsent && hasTargetBehavior(target, "creates-file"))
        context.recordChange(path, { type: "file", text: "" }, isDefinite && !overlay.mayExist(path));
    } else if (!overlay.mayBeDirectory(path))
      context.recordChange(path, describeContent(access, replacesContent === true), isDefinite);
    else if (invocation && !replacesContent)
      context.recordChange(path, { type: "edit", appendedText: undefined }, false);
  }
  if (invocation && createsDirectory)
    context.execution.isReliable =
      hasOption(invocation, ["-p", "--parents"]) || realPaths.every((path) => !context.disk.getStatus(path));
}

/** Makes the files of a write that keeps their content targets of the copy. */
function recordEditedFiles(context: WalkContext, target: Target, realPaths: string[]): void {
  const isAppend = target.content !== undefined || hasTargetBehavior(target, "creates-file");
  if (isAppend && hasTargetBehavior(target, "changes-only-metadata")) return;
  recordTargets(
    context,
    realPaths.filter(
      (path) => !isAppend || (context.disk.getStatus(path)?.size ?? 0) <= MAX_APPENDED_FILE_BYTES,
    ),
    hasTargetBehavior(target, "changes-permissions-recursively") ? {} : undefined,
  );
}

/** Whether `invocation` is a `sed` that may drop lines, as `sed -i d` drops all of them. */
function mayDeleteLines({ name, args }: Invocation): boolean {
  return (
    name === "sed" &&
    args.some(({ text }) => LINE_DELETING_SED_ARGUMENT.test(text) || LINE_REPLACING_SED_ARGUMENT.test(text))
  );
}

function applyCopyCommand(access: TargetAccess, invocation: Invocation): void {
  const { shellText, target, directories, operand } = access;
  const sourceWords = listEffects(invocation).flatMap((effect) =>
    effect.access === "read" ? selectArguments(effect, invocation) : [],
  );
  const words = sourceWords.filter((word) => word !== target.value);
  const sources = words.map((word) => resolveOperand(shellText, word, directories));
  const isLastOperand = target.value === invocation.operands.at(-1);
  if (isLastOperand && operand.certainty === "exact" && operand.paths.length > 1) {
    // Of the words that braces, a glob or an array make of the last operand, only the last is the destination.
    if (sources.length === 0 || mayExpandToList(target.value)) {
      sources.push({ ...operand, paths: operand.paths.slice(0, -1) });
      operand.paths = operand.paths.slice(-1);
    } else operand.certainty = "superset";
  }
  if (sources.length === 0 && !invocation.argumentSource && operand.certainty === "exact") return;
  const linkTexts = words.map((word) => shellText.words.resolveText(word, getExactPath(directories)));
  const hasSeveralSources =
    words.length > 1 &&
    words.every(({ isStatic }) => isStatic) &&
    sources.every(({ globs }) => globs.length === 0);
  const isRelative = hasOption(invocation, ["-r", "--relative"]);
  applyShellCopy(access, {
    ...describeCopy(invocation),
    sources,
    needsDirectory: hasSeveralSources || hasOption(invocation, ["-t", "--target-directory"]),
    linkTexts: isRelative ? sources.map(({ paths }) => paths[0]) : linkTexts,
    uncertainties: listUnknownOptions(invocation, shellText),
  });
  // Git refuses to move a file that it does not track.
  if (invocation.name === "git") access.context.execution.isReliable = false;
}

/** Otherwise, several values of `word` are those of a loop variable, or the fields of an unquoted one. */
function mayExpandToList({ text, fragments }: ShellWord): boolean {
  return fragments.some(({ kind }) => kind === "pattern") || /\$\{?(?:\w+\[)?@/.test(text);
}

function applyShellCopy(
  { context, target, operand }: TargetAccess,
  copy: Omit<Parameters<typeof applyCopy>[1], "destination">,
): void {
  if (operand.paths.length > 0) applyCopy(context, { ...copy, destination: operand });
  else
    context.addOperation(describeAccess(context, copy.replacesContent ? "overwrite" : "write", operand, []));
  // In a loop over a glob, a destination such as `"$file.bak"` names files that the glob does not match yet.
  const hasUnmatchedNames = operand.globs.length > 0 && !target.value.isStatic;
  const mayHoldSources = operand.paths.length > 1 && hasUnquotedExpansion(target.value);
  const isNameComputed = operand.certainty === "unknown" || hasUnmatchedNames || mayHoldSources;
  if (copy.kind === "move" && isNameComputed)
    context.recordOpaqueCommand(target.invocation?.name ?? "a move", { risksWork: true });
}

/** Returns the change that a write makes to a file. */
function describeContent(
  { context, shellText, target, directories }: TargetAccess,
  replacesContent: boolean,
): Mutation {
  const { invocation } = target;
  const flow = invocation ? (invocation.name === "tee" ? invocation.stdin : undefined) : target.content;
  const [printer, otherPrinter] = flow?.kind === "stream" ? flow.from : [];
  const isCopy =
    !otherPrinter &&
    printer?.kind === "call" &&
    printer.name === "cat" &&
    printer.args.length === 1 &&
    printer.operands[0];
  const source = replacesContent && isCopy && getExactPath(shellText.resolvePaths(isCopy, directories));
  if (source) return { type: "copy", source: context.overlay.tracePath(source, true)[0]?.realPath ?? source };
  const text = hasTargetBehavior(target, "compiles") ? BINARY_CONTENT : resolveContent(flow, shellText);
  return replacesContent ? { type: "file", text } : { type: "edit", appendedText: text };
}

/** Returns the text that `flow` carries, or undefined if any part of it is computed. */
function resolveContent(flow: FlowNode | undefined, { graph, words }: ShellText): string | undefined {
  if (!flow) return undefined;
  const { texts, complete } = resolveStaticText(flow, graph, { start: 0, end: 0 });
  const parts = texts.map((word) => (word.isStatic ? word.text : words.resolveText(word)));
  if (!complete || parts.includes(undefined)) return undefined;
  return parts.map((part) => (part!.endsWith("\n") ? part : `${part}\n`)).join("");
}
