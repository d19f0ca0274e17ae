import { createFinding } from "../../findings/finding.ts";
import { formatCount, formatInteger } from "../../text/counts.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { FileState } from "../../workspace/git/repository.ts";
import type { ShellWord } from "../../analysis/graph/model.ts";
import type { ConsequenceContext } from "./context.ts";
import type { GitCommand } from "./git-command.ts";
import { getNameFields, listNames, type StatementPart } from "./report.ts";
import { followsStashChange } from "./saved-changes.ts";

const MAX_LISTED_STASHES = 5;

/** What a command that rewrites tracked files replaces. */
interface Discard {
  /** Undefined for the whole working tree. */
  pathspecs?: ShellWord[];
  /** The revision that the files come from, or undefined for the index. */
  revision?: string;
  /** The index is rewritten too, so staged changes are lost. */
  rewritesIndex: boolean;
  /** Files that `revision` lacks are left alone. */
  isOverlay?: boolean;
  /** The selected files are deleted, so one that is already deleted loses nothing. */
  isRemoval?: boolean;
}

export function reportUnknownDiscard(
  context: ConsequenceContext,
  { invocation }: Pick<GitCommand, "invocation">,
): void {
  context.addStatement(invocation, "What git would discard could not be established.");
}

/** Handles `git checkout`, whose first operand is a revision or a path. */
export function applyCheckout(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository, directory } = command;
  const { operands } = invocation;
  const dashIndex = command.findDoubleDash();
  const firstText = operands[0] && command.getText(operands[0]);
  const isRevision = firstText !== undefined && repository.resolveRevision(firstText) !== undefined;
  const namesTrackedFiles = (): boolean => {
    const isSelected = command.compilePathspecs(operands.slice(0, 1));
    if (!isSelected || firstText === undefined) return false;
    return (
      repository.hasTrackedFile(isSelected) ??
      context.disk.getStatus(toAbsolutePath(directory, firstText)) !== undefined
    );
  };
  const revisionCount = dashIndex ?? (operands.length === 0 || (!isRevision && namesTrackedFiles()) ? 0 : 1);
  const pathspecs = operands.slice(revisionCount);
  const revision = revisionCount > 0 ? (firstText ?? "") : undefined;
  if (pathspecs.length > 0 && command.countOptions("-b", "-B", "--orphan") === 0)
    reportDiscard(context, command, {
      pathspecs,
      revision,
      rewritesIndex: revision !== undefined,
      isOverlay: command.countOptions("--no-overlay") === 0,
    });
  else applySwitch(context, command);
}

/** Handles a change of branch, which discards changes only if it is forced. */
export function applySwitch(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository } = command;
  const [operand] = invocation.operands;
  const revision = operand ? command.getText(operand) : "HEAD";
  if (command.countOptions("-f", "--force", "--discard-changes") > 0)
    reportDiscard(context, command, { revision: revision ?? "", rewritesIndex: true });
  const [newBranch] = command.getOptionValues(
    "-b",
    "-B",
    "-c",
    "-C",
    "--create",
    "--force-create",
    "--orphan",
  );
  const isBranch =
    command.countOptions("-d", "--detach") === 0 &&
    repository.resolveRevision(`refs/heads/${revision}`) !== undefined;
  if (newBranch) context.switchedBranches.set(repository.rootPath, command.getText(newBranch));
  else if (operand) context.switchedBranches.set(repository.rootPath, isBranch ? revision : undefined);
}

export function applyRestore(context: ConsequenceContext, command: GitCommand): void {
  const rewritesIndex = command.countOptions("-S", "--staged") > 0;
  const source = command.getOptionValues("-s", "--source").at(-1);
  const revision = source ? (command.getText(source) ?? "") : rewritesIndex ? "HEAD" : undefined;
  const isOverlay = command.countOptions("--overlay") > 0;
  reportDiscard(context, command, {
    pathspecs: command.invocation.operands,
    revision,
    rewritesIndex,
    isOverlay,
  });
}

export function applyHardReset(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository } = command;
  const revision = invocation.operands[0] ? (command.getText(invocation.operands[0]) ?? "") : "HEAD";
  reportDiscard(context, command, { revision, rewritesIndex: true });
  const branch = repository.readSymbolicRef("HEAD")?.replace("refs/heads/", "");
  if (
    branch &&
    revision &&
    !context.switchedBranches.has(repository.rootPath) &&
    repository.resolveRevision(revision) !== repository.resolveRevision("HEAD")
  )
    context.addStatement(invocation, "Moves the branch ", { name: branch }, " to ", { name: revision }, ".");
}

/** Handles `git rm --force`. Without that option, git refuses to remove a file that has changes. */
export function applyForcedRemoval(context: ConsequenceContext, command: GitCommand): void {
  reportDiscard(context, command, {
    pathspecs: command.invocation.operands,
    rewritesIndex: true,
    isRemoval: true,
  });
}

function reportDiscard(context: ConsequenceContext, command: GitCommand, discard: Discard): void {
  const { invocation, repository } = command;
  const { pathspecs, revision, rewritesIndex, isOverlay, isRemoval } = discard;
  const isSelected = pathspecs ? command.compilePathspecs(pathspecs) : () => true;
  const trackedFiles = isSelected && repository.listTrackedFiles(isSelected);
  const toRealPath = (path: string): string => `${repository.rootPath}/${path}`;
  if (!isSelected || !trackedFiles) {
    reportUnknownDiscard(context, command);
    context.addFinding(invocation, createFinding("discards-unchecked-changes"));
    return;
  }
  const staged = rewritesIndex ? repository.compareIndex("HEAD") : new Map<string, boolean>();
  const sourceDifferences = revision === undefined ? undefined : repository.compareIndex(revision);
  const changedPaths = new Set<string>();
  let uncheckedCount = 0;
  const { savedChanges } = context;
  const completeSubcommand = savedChanges?.findCompleteSubcommand(repository);
  let savingSubcommand = completeSubcommand;
  const isSaved = (path: string, state?: FileState): boolean => {
    const subcommand = savedChanges?.findSavingSubcommand(repository, path, state);
    savingSubcommand ??= subcommand;
    return subcommand !== undefined;
  };
  for (const { path, worktreeState } of trackedFiles) {
    if (isOverlay && sourceDifferences?.get(path) === false) continue;
    const isChanged = worktreeState === "modified" || (worktreeState === "deleted" && !isRemoval);
    const hasChanges = isChanged || staged?.has(path);
    if (!hasChanges && worktreeState !== "unknown" && staged) continue;
    if (isSaved(path, worktreeState === "unchanged" ? "staged" : "modified")) continue;
    if (hasChanges) changedPaths.add(path);
    else uncheckedCount++;
  }
  // These are not in the index: a staged deletion is undone, and an untracked file is replaced by that of `revision`.
  let extraCount = 0;
  for (const [path, isInSource] of sourceDifferences ?? []) {
    if (!isInSource || !isSelected(path) || repository.isTracked(path)) continue;
    if (!staged?.has(path) && !context.disk.getStatus(toRealPath(path))?.size) continue;
    if (isSaved(path, context.disk.getStatus(toRealPath(path)) ? undefined : "staged")) continue;
    changedPaths.add(path);
    extraCount++;
  }

  const changedRealPaths = [...changedPaths].sort().map(toRealPath);
  const names = changedRealPaths.map((path) => context.formatPath(path));
  const scope: StatementPart[] = pathspecs?.length
    ? listNames(pathspecs.map(({ text }) => text))
    : ["the working tree"];
  const parts = [
    isRemoval ? "Removes " : "Resets ",
    ...scope,
    `: ${formatCount(trackedFiles.length + extraCount, "file")}`,
  ];
  if (names.length > 0)
    parts.push(
      `, ${formatInteger(names.length)} with uncommitted changes. Git cannot restore the changes to `,
      ...listNames(names),
      ".",
    );
  else if (savingSubcommand) parts.push(`, after git ${savingSubcommand} has saved any uncommitted changes.`);
  else parts.push(uncheckedCount > 0 ? "." : ", none with uncommitted changes.");
  if (uncheckedCount > 0)
    parts.push(` ${formatCount(uncheckedCount, "file")} could not be checked for changes.`);
  context.addStatement(invocation, ...parts);
  // Another revision may drop commits, and submodules are not stashed.
  const keepsCommits = revision === undefined || revision === "HEAD";
  const entersSubmodules =
    command.countOptions("--recurse-submodules") > 0 || command.getSettings("submodule.recurse").length > 0;
  if (completeSubcommand && names.length === 0 && keepsCommits && !entersSubmodules)
    context.report.savedDiscardStarts.push(invocation.start);
  if (changedRealPaths.some((path) => !context.workspace.sessionPaths.has(path)))
    context.addFinding(invocation, createFinding("discards-file-changes", getNameFields(names)));
  else if (uncheckedCount > 0) context.addFinding(invocation, createFinding("discards-unchecked-changes"));
}

/** Handles `git stash drop` and `git stash clear`. */
export function applyStashDrop(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository } = command;
  const [verb, operand] = invocation.operands;
  const dropsAll = verb?.text === "clear";
  const indexText = operand ? /^(?:stash@\{)?(\d+)\}?$/.exec(command.getText(operand) ?? "")?.[1] : "0";
  const isSelected = (index: number): boolean =>
    dropsAll ? index < MAX_LISTED_STASHES : index === Number(indexText);
  const stashes = indexText === undefined ? undefined : repository.listStashes(isSelected);
  if (!stashes || followsStashChange(command.graph, invocation))
    return reportUnknownDiscard(context, command);
  if (!stashes.some((_, index) => isSelected(index)))
    return context.addStatement(invocation, "There is no such stash now.");
  if (dropsAll)
    context.addStatement(
      invocation,
      `Drops ${formatInteger(stashes.length)} ${stashes.length === 1 ? "stash" : "stashes"}.`,
    );
  for (const [index, { message, paths }] of stashes.entries()) {
    if (!isSelected(index)) continue;
    const names = paths?.map((path) => context.formatPath(`${repository.rootPath}/${path}`));
    const contents = names
      ? [`changes to ${formatCount(names.length, "file")}, `, ...listNames(names), "."]
      : ["its files could not be read."];
    context.addStatement(invocation, "Drops the stash ", { name: message }, ": ", ...contents);
  }
}
