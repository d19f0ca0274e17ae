import { compileGlob } from "../../text/globs.ts";
import { getBaseName, toAbsolutePath } from "../../text/paths.ts";
import type { ConsequenceContext } from "./context.ts";
import { isBuildDirectory } from "./exemptions.ts";
import type { GitCommand } from "./git-command.ts";
import { reportUnknownDiscard } from "./git-discards.ts";
import { Inventory } from "./inventory.ts";
import { reportLoss } from "./losses.ts";
import { MAX_FILES } from "./target-paths.ts";

/** Reports the untracked files that `git clean` deletes. */
export function applyClean(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository } = command;
  const isSelected = command.compilePathspecs(invocation.operands);
  if (!isSelected || repository.isTracked("") === undefined) return reportUnknownDiscard(context, command);
  const entersUntracked = command.countOptions("-d") > 0 || invocation.operands.length > 0;
  const deletesOnlyIgnored = command.countOptions("-X") > 0;
  const deletesIgnored = deletesOnlyIgnored || command.countOptions("-x") > 0;
  const excludes = command.getOptionValues("-e", "--exclude").map(({ text }) => compileExclude(text));
  const inventory = new Inventory(context);
  let savingSubcommand: string | undefined;
  const startPath =
    invocation.operands.length > 0 ? "" : command.directory.slice(repository.rootPath.length + 1);
  const pending = [{ prefix: startPath && `${startPath}/`, isExcluded: false }];
  for (const { prefix, isExcluded: isParentExcluded } of pending) {
    const { entries, isComplete } = context.listDirectory(`${repository.rootPath}/${prefix}`, MAX_FILES + 2);
    inventory.isComplete &&= isComplete;
    for (const { name, kind } of entries) {
      if (inventory.isFull) break;
      const path = prefix + name;
      const realPath = `${repository.rootPath}/${path}`;
      const isTracked = repository.isTracked(path);
      if (name === ".git" || (isTracked && kind !== "directory")) continue;
      // `--exclude` adds ignore rules, which `-x` still respects and `-X` deletes.
      const isExcluded = isParentExcluded || excludes.some((isMatch) => isMatch(path));
      const isIgnored = isExcluded || repository.isIgnored(kind === "directory" ? `${path}/` : path);
      const isKept = deletesOnlyIgnored ? !isIgnored : isExcluded || (isIgnored && !deletesIgnored);
      if (kind !== "directory") {
        if (isKept || !isSelected(path)) continue;
        const subcommand = context.savedChanges?.findSavingSubcommand(repository, path);
        if (subcommand) savingSubcommand = subcommand;
        else inventory.addFile(realPath, repository);
      } else if (context.disk.getStatus(`${realPath}/.git`)) {
        if (
          !isTracked &&
          !isKept &&
          entersUntracked &&
          isSelected(path) &&
          command.countOptions("-f", "--force") > 1
        )
          inventory.addDirectory(realPath, repository);
      } else if (isTracked || (deletesOnlyIgnored && !isIgnored))
        pending.push({ prefix: `${path}/`, isExcluded });
      else if (isKept || !entersUntracked) continue;
      else if (!isBuildDirectory(context, repository, realPath))
        pending.push({ prefix: `${path}/`, isExcluded });
      else if (deletesIgnored && isSelected(path)) inventory.buildDirectories.push(realPath);
    }
    if (inventory.isFull) {
      inventory.isComplete = false;
      break;
    }
  }
  const heading = [deletesOnlyIgnored ? "Deletes what git ignores" : "Deletes what git does not track"];
  if (savingSubcommand) heading.push(`, after git ${savingSubcommand} has saved changes`);
  const deletesNothing = inventory.isComplete && inventory.fileCount + inventory.gitDirectories.length === 0;
  if (
    savingSubcommand &&
    deletesNothing &&
    !deletesIgnored &&
    context.savedChanges?.findCompleteSubcommand(repository)
  )
    context.report.savedDiscardStarts.push(invocation.start);
  reportLoss(context, {
    span: invocation,
    operation: "delete",
    subject: "untracked files",
    inventory,
    heading,
  });
}

/** Reports the files that `git worktree remove` deletes. */
export function applyWorktreeRemoval(context: ConsequenceContext, command: GitCommand): void {
  const { invocation, repository, directory } = command;
  const [operand] = invocation.operands;
  const subject = operand && command.getText(operand);
  if (!subject) return reportUnknownDiscard(context, command);
  const worktrees = repository.listWorktrees();
  // Git accepts the last segments of a working tree's path, if they are unique.
  const suffixMatches = worktrees.filter((path) => path.endsWith(`/${subject}`));
  const path =
    suffixMatches.length === 1
      ? suffixMatches[0]
      : context.disk.resolvePath(toAbsolutePath(directory, subject));
  if (!path || !worktrees.includes(path))
    return context.addStatement(invocation, { name: subject }, " is not a linked working tree now.");
  // The index is deleted with the working tree, so staged changes are lost too.
  const inventory = new Inventory(context, { losesIndex: true });
  inventory.addPath(path);
  reportLoss(context, { span: invocation, operation: "delete", subject, inventory });
}

/** A pattern without a slash matches a name at any depth. */
function compileExclude(pattern: string): (path: string) => boolean {
  const glob = pattern.replace(/\/$/, "");
  const isMatch = compileGlob(glob.replace(/^\//, ""));
  return (path) => isMatch(glob.includes("/") ? path : getBaseName(path));
}
