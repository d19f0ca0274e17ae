import { getParentPath, isWithin } from "../../text/paths.ts";
import type { OpaqueCommand, WalkContext } from "../walk-context.ts";

/** These fill a new directory, and replace no file. */
const CREATING_COMMAND = /^git (?:clone|worktree add)$/;

/**
 * Returns the name of an earlier command of the request, such as `git pull`, that may replace, create or remove the file
 * at `path` with a content that is not known. A `path` that ends with a slash stands for the entries of that directory.
 */
export function findEarlierCheckout(context: WalkContext, path: string): string | undefined {
  const { disk, overlay, treeChange } = context;
  const commands = context.opaqueCommands.filter(
    ({ name, changesTree, mayChangeBranch }) =>
      (changesTree || mayChangeBranch) && !CREATING_COMMAND.test(name),
  );
  if (!treeChange && commands.length === 0) return undefined;
  // What a project's own script extracts or patches is part of that script's job.
  const extraction = commands.find((command) => !isCheckout(command) && !command.step);
  if (extraction) return extraction.name;
  const realPath = disk.resolvePath(path) ?? path;
  if (path.endsWith("/") && listCheckedOutNames(context, realPath).length > 0) return treeChange;
  if (realPath.includes("/.git/")) return undefined;
  const repository = context.findRepository(getParentPath(realPath) || "/");
  if (repository === "none") return undefined;
  if (repository === "unreadable") return treeChange;
  const relativePath = realPath.slice(repository.rootPath.length + 1);
  const isInSubmodule =
    repository.rootPath !== context.realCwd && !isWithin(context.realCwd, repository.rootPath);
  const checkout = commands.find(
    (command) => isCheckout(command) && (command.name !== "git submodule" || isInSubmodule),
  );
  if (checkout) return checkout.name;
  const changes = context.getRepositoryChanges(repository);
  const isStashed = changes.saves.some(({ subcommand, takesFile }) => {
    if (subcommand !== "stash") return false;
    const state = repository.getFileState(relativePath);
    const isTracked = state !== "untracked" && state !== "ignored";
    return isTracked ? state !== "committed" : disk.exists(realPath) && takesFile(relativePath, state);
  });
  const isCheckedOut = (other: string): boolean =>
    overlay.listEntries(other).some(({ type }) => type === "committed") ||
    changes.checkedOutPaths.has(other.slice(repository.rootPath.length + 1));
  const isReplaced = isStashed || isCheckedOut(realPath) || isCheckedOut(path);
  return changes.changedBy.files ?? (isReplaced ? treeChange : undefined);
}

/** Lists the entries that an earlier checkout may create in `directory`, which is a real path. */
export function listCheckedOutNames(context: WalkContext, directory: string): string[] {
  const repository = context.treeChange ? context.findRepository(directory) : "none";
  if (typeof repository === "string") return [];
  const prefix = `${directory}/`.slice(repository.rootPath.length + 1);
  const names = [...context.getRepositoryChanges(repository).checkedOutPaths.keys()]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length).split("/")[0]!);
  return [...new Set(names)].filter((name) => context.disk.isAbsent(`${directory}/${name}`));
}

function isCheckout({ name, mayChangeBranch }: OpaqueCommand): boolean {
  return name.startsWith("git ") || mayChangeBranch === true;
}
