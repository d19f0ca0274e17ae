import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import { isBuildDirectory } from "./exemptions.ts";
import type { GitCommand } from "./git-command.ts";
import type { Inventory } from "./inventory.ts";
import type { PathSelector } from "./repository-changes.ts";

/** Which untracked files are listed. */
export interface UntrackedSelection {
  includesIgnored: boolean;
  /** Only ignored files are listed. */
  isIgnoredOnly?: boolean;
  /** An untracked directory is left alone. */
  skipsDirectories?: boolean;
  includesRepositories?: boolean;
  /** A build directory is listed file by file. */
  entersBuildDirectories?: boolean;
  /** Further ignore rules, which apply even with `includesIgnored`. */
  isExcluded?: PathSelector;
  /** A directory that it rejects is not listed. */
  mayEnter?: PathSelector;
  startPath?: string;
}

export interface UntrackedFiles {
  /** Relative to the root. A build directory and a nested repository are each one path. */
  paths: string[];
  /** A path is listed only because an earlier command may have changed the ignore rules. */
  dependsOnChangedRules: boolean;
}

/** A directory that is to be listed. */
interface Scope {
  /** Its path with a trailing slash, or empty for the root. */
  prefix: string;
  isExcluded: boolean;
  /** An earlier command may have changed the ignore rules that apply in it, so none of them is trusted. */
  hasOtherRules: boolean;
}

/** Lists every file that may be untracked by then. It marks `inventory` as incomplete if a limit is exceeded. */
export function listUntrackedFiles(
  command: GitCommand,
  inventory: Inventory,
  selection: UntrackedSelection,
): UntrackedFiles {
  const { context, repository } = command;
  const { includesIgnored, isIgnoredOnly, startPath = "" } = selection;
  const result: UntrackedFiles = { paths: [], dependsOnChangedRules: false };
  const scopes: Scope[] = [
    {
      prefix: startPath && `${startPath}/`,
      isExcluded: false,
      hasOtherRules: mayChangeRulesFor(command, startPath),
    },
  ];
  for (const scope of scopes) {
    const directory = `${repository.rootPath}/${scope.prefix}`.slice(0, -1);
    const { entries, isComplete } = context.overlay.listDirectory(directory, MAX_FILES + 2);
    const hasOtherRules = scope.hasOtherRules || mayChangeIgnoreFile(command, scope.prefix);
    inventory.isComplete &&= isComplete && !inventory.isFull;
    for (const { name, kind } of inventory.isFull ? [] : entries) {
      const path = scope.prefix + name;
      const isDirectory = kind === "directory";
      if (name === ".git" || (!isDirectory && !mayBeUntracked(command, path))) continue;
      // `--exclude` adds ignore rules, which `-x` still respects and `-X` deletes.
      const isExcluded = scope.isExcluded || selection.isExcluded?.(path) === true;
      const rulePath = isDirectory ? `${path}/` : path;
      const isKeptNow = isIgnoredOnly
        ? !isExcluded && !repository.mayBeIgnored(rulePath)
        : isExcluded || (!includesIgnored && repository.isIgnored(rulePath));
      const isKept = isKeptNow && (!hasOtherRules || isExcluded);
      result.dependsOnChangedRules ||= isKeptNow && !isKept;
      const action = isDirectory
        ? chooseDirectoryAction(command, selection, path, isKept, isKeptNow)
        : undefined;
      if (action === "enter" && selection.mayEnter?.(path) !== false)
        scopes.push({ prefix: `${path}/`, isExcluded, hasOtherRules });
      if (action === "list" || (!isKept && (!isDirectory || mayBeFile(command, path))))
        result.paths.push(path);
    }
  }
  return result;
}

function chooseDirectoryAction(
  command: GitCommand,
  selection: UntrackedSelection,
  path: string,
  isKept: boolean,
  isKeptNow: boolean,
): "skip" | "enter" | "list" {
  const { context, repository, changes } = command;
  const realPath = `${repository.rootPath}/${path}`;
  const gitEntries = context.overlay.listEntries(`${realPath}/.git`);
  if (gitEntries.some(({ type }) => type === "disk")) {
    if (
      selection.includesRepositories &&
      !selection.skipsDirectories &&
      !isKept &&
      mayBeUntracked(command, path)
    )
      return "list";
    if (gitEntries.every(({ type }) => type === "disk")) return "skip";
  }
  // A directory that is not ignored itself may hold ignored files.
  if (repository.isTracked(path) || (selection.isIgnoredOnly && isKeptNow)) return "enter";
  const mayBecomeTracked =
    changes.indexChanges.some(({ kind }) => kind === "add") || changes.checkedOutPaths.size > 0;
  if (isKept || (selection.skipsDirectories && !mayBecomeTracked)) return "skip";
  const isListedWhole = !selection.isExcluded && !selection.entersBuildDirectories;
  return isListedWhole && isBuildDirectory(context, repository, realPath) ? "list" : "enter";
}

/** Whether an earlier command may have put a file in place of the directory `path`. */
function mayBeFile({ context, repository }: GitCommand, path: string): boolean {
  return context.overlay
    .listEntries(`${repository.rootPath}/${path}`)
    .some((entry) => entry.type === "disk" && entry.kind !== "directory");
}

/** Whether the index may lack an entry for `path` by then. */
export function mayBeUntracked({ context, repository, changes }: GitCommand, path: string): boolean {
  if (!repository.hasIndexEntry(path) || changes.checkedOutPaths.get(path) === "removed") return true;
  return changes.indexChanges.some(({ kind, isSelected, time }) => {
    if (kind === "add" || time >= context.time || !isSelected(path)) return false;
    if (kind === "remove") return true;
    // A reset drops an entry that `HEAD` lacks.
    const staged = repository.compareIndex("HEAD");
    return (
      staged?.has(path) !== false && (changes.changedBy.head !== undefined || staged?.get(path) !== true)
    );
  });
}

/** Whether an earlier command may have changed an ignore rule that applies to `path`. */
export function mayChangeRulesFor(command: GitCommand, path: string): boolean {
  const { context, repository, changes } = command;
  const prefixes = ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
  return (
    changes.shared.changedBy.config !== undefined ||
    !context.overlay.isUntouched(`${repository.commonDirectory}/info`) ||
    prefixes.some((prefix) => mayChangeIgnoreFile(command, prefix))
  );
}

/** A stash takes an ignore file's uncommitted changes away. */
function mayChangeIgnoreFile(
  { context: { overlay }, repository, changes }: GitCommand,
  prefix: string,
): boolean {
  const path = `${prefix}.gitignore`;
  const realPath = `${repository.rootPath}/${path}`;
  if (!overlay.isUntouched(realPath)) return true;
  return (
    changes.saves.some(({ subcommand }) => subcommand === "stash") &&
    (overlay.mayExist(realPath) || repository.isTracked(path) === true) &&
    repository.getFileState(path) !== "committed"
  );
}
