// The git commands that delete untracked files.
import { compileGlob, hasWildcard } from "../../text/globs.ts";
import { getBaseName, isWithin, toAbsolutePath } from "../../text/paths.ts";
import { listLostFiles, type Uncertainty } from "../operations.ts";
import { recordDestruction } from "./file-operations.ts";
import type { GitCommand } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import type { PathSelector } from "./repository-changes.ts";
import { listUntrackedFiles, type UntrackedSelection } from "./untracked-files.ts";

export function applyClean(command: GitCommand): void {
  const { operands, repository, directory } = command;
  if (command.isDryRun) return;
  const isIgnoredOnly = command.hasOption("-X");
  const excludeTexts = command.getOptionValues("-e", "--exclude").map((word) => command.getText(word));
  // Only a pattern whose meaning is certain may keep a file from being reported.
  const isSimple = (text: string | undefined): boolean =>
    text !== undefined && !/^[!#]|\*\*|\\|\/.*\*|\*.*\//.test(text);
  const excludes = excludeTexts.every(isSimple)
    ? excludeTexts.map((text) => compileExclude(text!, command))
    : [];
  if (excludes.length < excludeTexts.length)
    command.uncertainties.push({ kind: "option", name: "--exclude", risksWork: true });
  recordUntrackedDeletion(command, command.compilePathspecs(operands), {
    includesIgnored: isIgnoredOnly || command.hasOption("-x") || excludes.length < excludeTexts.length,
    isIgnoredOnly: isIgnoredOnly && excludes.length === excludeTexts.length,
    skipsDirectories: !command.hasOption("-d") && operands.length === 0,
    includesRepositories: command.countOptions("-f", "--force") + Number(isCleanForced(command)) > 1,
    isExcluded: excludes.length > 0 ? (path) => excludes.some((isMatch) => isMatch(path)) : undefined,
    startPath: operands.length > 0 ? "" : directory.slice(repository.rootPath.length + 1),
  });
}

/** In some versions of git, turning this setting off counts as one `--force`. */
export function isCleanForced(command: GitCommand): boolean {
  return command.getSettings("clean.requireforce").length > 0 && !command.isEnabled("clean.requireforce");
}

/** A sparse checkout deletes the ignored files in each tracked directory that it leaves out. */
export function applySparseCheckout(command: GitCommand): void {
  const [verb, ...words] = command.operands;
  if (!/^(?:set|init|reapply|clean)$/.test(verb?.text ?? "")) return;
  const keptDirectories =
    command.uncertainties.length > 0
      ? []
      : words.flatMap((word) => command.getText(word)?.replace(/\/$/, "") ?? []);
  const isSelected: PathSelector = (path) =>
    path.includes("/") &&
    command.repository.isTracked(path.slice(0, path.indexOf("/"))) === true &&
    !keptDirectories.some((kept) => isWithin(path, kept));
  recordUntrackedDeletion(command, isSelected, { includesIgnored: true, isIgnoredOnly: true });
  command.changes.shared.changedBy.config ??= command.name;
  command.context.recordOpaqueCommand(command.name, { changesTree: true });
}

function recordUntrackedDeletion(
  command: GitCommand,
  isSelected: PathSelector | undefined,
  selection: UntrackedSelection,
): void {
  const { context, invocation, repository, operands } = command;
  const fields = {
    type: "discard",
    action: selection.isIgnoredOnly ? "clean-ignored" : "clean",
    pathspecs: [] as string[],
    selectedCount: 0,
  } as const;
  if (!isSelected || repository.isTracked("") === undefined) {
    context.recordOpaqueCommand(command.name);
    return context.addOperation({ ...fields, ...context.describeOrigin(invocation, [], "unknown") });
  }
  const inventory = new Inventory(context);
  const deletedPaths: string[] = [];
  const { paths, dependsOnChangedRules } = listUntrackedFiles(command, inventory, selection);
  for (const path of paths) {
    const realPath = `${repository.rootPath}/${path}`;
    // A build directory is listed as a whole, and a pathspec may select a part of it.
    const isPartlySelected =
      operands.some(({ text }) => text.includes(`${getBaseName(path)}/`) || hasWildcard(text)) &&
      context.overlay.mayBeDirectory(realPath);
    if (isSelected(path)) deletedPaths.push(realPath);
    if (isSelected(path) || isPartlySelected) inventory.addPath(realPath, true);
  }
  const uncertainties: Uncertainty[] = [
    ...command.uncertainties,
    ...inventory.uncertainties,
    ...command.listSettingUncertainties(),
    ...context.listEarlierUncertainties(),
  ];
  const isExact =
    !dependsOnChangedRules &&
    uncertainties.length === 0 &&
    command.subcommand === "clean" &&
    command.areExact(operands);
  for (const path of deletedPaths)
    context.recordChange(path, { type: "absent" }, isExact && command.changes.indexChanges.length === 0);
  const origin = context.describeOrigin(invocation, uncertainties, isExact ? "exact" : "superset");
  const findCompleteSave = inventory.trackCompleteSaves(repository);
  context.addOperation(() => {
    const loss = inventory.toLoss();
    const losesNothing = loss.isComplete && listLostFiles(loss).length + loss.gitDirectories.length === 0;
    const isFullySaved =
      losesNothing &&
      !selection.includesIgnored &&
      findCompleteSave() !== undefined &&
      !uncertainties.some(({ risksWork }) => risksWork);
    return { ...fields, ...origin, loss, isFullySaved };
  });
}

/** Without `--force`, git refuses to remove a working tree that has changes, but still deletes its ignored files. */
export function applyWorktreeRemoval(command: GitCommand): void {
  const { context, invocation, repository, directory } = command;
  const operand = command.operands[1];
  const subject = operand && command.getText(operand);
  const worktrees = repository.listWorktrees();
  // Git accepts the last segments of a working tree's path, if they are unique.
  const suffixMatches = worktrees.filter((path) => path.endsWith(`/${subject}`));
  const path =
    suffixMatches.length === 1
      ? suffixMatches[0]
      : subject && context.disk.resolvePath(toAbsolutePath(directory, subject));
  const worktree = path && worktrees.includes(path) ? context.findRepository(path) : undefined;
  if (!subject || !path || !worktree) {
    return subject && context.opaqueCommands.length === 0
      ? context.recordUnchecked(invocation, "not-a-worktree", subject)
      : context.recordUnchecked(invocation, "unknown-files", command.name);
  }
  // The index is deleted with the working tree, so staged changes are lost too.
  if (typeof worktree !== "string")
    context
      .getRepositoryChanges(worktree)
      .indexChanges.push({ isSelected: () => true, kind: "remove", time: context.time });
  const { start, end } = invocation;
  const target = {
    start,
    end,
    subject,
    paths: [path],
    globs: [],
    isComplete: true,
    certainty: "exact" as const,
  };
  recordDestruction(context, {
    access: "delete",
    operand: target,
    realPaths: [path],
    isRecursive: true,
    uncertainties: command.uncertainties,
  });
  context.recordChange(path, { type: "absent" }, true);
}

/** A pattern without a slash matches a name at any depth, and one that ends in a slash matches only a directory. */
function compileExclude(pattern: string, { context, repository }: GitCommand): PathSelector {
  const glob = pattern.replace(/\/$/, "");
  const isMatch = compileGlob(glob.replace(/^\//, ""));
  return (path) =>
    isMatch(glob.includes("/") ? path : getBaseName(path)) &&
    (glob === pattern || context.overlay.mayBeDirectory(`${repository.rootPath}/${path}`));
}
