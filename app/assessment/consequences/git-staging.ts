// The files whose content `git add` stages, and `git commit` commits.
import type { Invocation } from "../../analysis/graph/model.ts";
import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import { isWithin } from "../../text/paths.ts";
import type { WalkContext } from "../walk-context.ts";
import type { GitCommand } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import type { PathSelector } from "./repository-changes.ts";
import { listUntrackedFiles } from "./untracked-files.ts";

/** The options that select no more files than the pathspecs, `--all` and `--force` do. */
const PLAIN_OPTION =
  /^(?:-[AuNfnvqamsF]|--(?:all|update|intent-to-add|force|dry-run|verbose|quiet|message|file|signoff|amend|allow-empty|no-(?:edit|verify|gpg-sign)))$/;
/** A pathspec that selects only the path that it spells, and what is below that. */
const LITERAL_PATHSPEC = /^(?!.*(?:^|\/)\.\.?(?:\/|$))[\w.@][\w.@ /-]*$/;

/** Paths are relative to the root of the working tree. */
interface Selection {
  paths: string[];
  isComplete: boolean;
}

export function recordUnknownStaging(
  context: WalkContext,
  invocation: Invocation,
  subcommand: "add" | "commit",
): void {
  const origin = context.describeOrigin(invocation, [], "unknown");
  context.addOperation({ type: "stage", ...origin, subcommand, paths: [], credentialPaths: [] });
}

/** Call it before the command's own index changes are recorded. */
export function recordStaging(command: GitCommand, subcommand: "add" | "commit"): void {
  const { context, changes, repository, invocation, operands } = command;
  if (context.workspace.skipsStaging) return recordUnknownStaging(context, invocation, subcommand);
  const isUnderstood =
    command.tokens.every((token) => token.type !== "option" || PLAIN_OPTION.test(token.name)) &&
    !invocation.argumentSource;
  const pathspecs = isUnderstood ? command.compilePathspecs(operands) : undefined;
  const isSelected = (operands.length > 0 && pathspecs) || (() => true);
  const takesWorktree =
    !pathspecs || operands.length > 0 || command.hasOption("-a", "-A", "-u", "--all", "--update");
  const selections = [
    takesWorktree && listChangedFiles(command, isSelected),
    subcommand === "commit"
      ? listIndexedFiles(command)
      : takesWorktree &&
        !(pathspecs && command.hasOption("-u", "--update")) &&
        listNewFiles(command, isSelected),
  ].filter((selection) => selection !== false);
  const paths = [...new Set(selections.flatMap((selection) => selection.paths))].sort();
  for (const path of paths) changes.stagedPaths.add(path);

  // A command that is merely opaque, such as a test run, is not expected to create a credential file.
  const uncertainties = [
    ...context.opaqueCommands.filter(({ risksWork, changesTree }) => risksWork || changesTree).slice(0, 1),
    ...command.listSettingUncertainties().filter(({ risksWork }) => risksWork),
  ];
  const realPaths = paths.map((path) => `${repository.rootPath}/${path}`);
  context.addOperation({
    type: "stage",
    ...context.describeOrigin(
      invocation,
      uncertainties,
      selections.every(({ isComplete }) => isComplete) ? "superset" : "unknown",
    ),
    subcommand,
    paths: realPaths,
    credentialPaths: realPaths.filter((path) => holdsCredentials(command, path)),
  });
}

/** Lists the tracked files that may differ from their index entries by then. It omits deletions. */
function listChangedFiles({ context, repository }: GitCommand, isSelected: PathSelector): Selection {
  const { overlay } = context;
  const files = repository.listTrackedFiles(isSelected);
  const paths = files?.flatMap(({ path, worktreeState }) => {
    const realPath = `${repository.rootPath}/${path}`;
    const isChanged = overlay.isOnlyCheckedOut(realPath)
      ? worktreeState === "modified" || worktreeState === "unknown"
      : overlay.mayExist(realPath);
    return isChanged ? path : [];
  });
  return { paths: paths ?? [], isComplete: paths !== undefined };
}

/** Lists the index entries that may differ from `HEAD` by then. It omits deletions. */
function listIndexedFiles({ repository, changes }: GitCommand): Selection {
  const staged = repository.compareIndex("HEAD");
  const paths = [...(staged?.keys() ?? [])].filter((path) => repository.hasIndexEntry(path));
  return { paths: [...paths, ...changes.stagedPaths], isComplete: staged !== undefined };
}

function listNewFiles(command: GitCommand, isSelected: PathSelector): Selection {
  const { context, repository, operands, tokens, invocation } = command;
  const includesIgnored =
    invocation.argumentSource !== undefined ||
    !command.areExact(operands) ||
    operands.some((word) => command.getText(word) === undefined && !word.isStatic) ||
    tokens.some((token) => token.type === "option" && /^--?f/.test(token.name));
  const inventory = new Inventory(context);
  const { paths } = listUntrackedFiles(command, inventory, {
    includesIgnored,
    entersBuildDirectories: true,
    mayEnter: compileDirectoryFilter(command),
  });
  // An earlier command that is not understood may create a file that it names.
  const namedPaths = context.opaqueCommands
    .flatMap((opaque) => opaque.namedPaths)
    .filter((path) => isWithin(path, repository.rootPath) && isCredentialPath(path))
    .map((path) => path.slice(repository.rootPath.length + 1))
    .filter((path) => !repository.isTracked(path) && (includesIgnored || !repository.isIgnored(path)));
  return { paths: [...paths, ...namedPaths].filter(isSelected), isComplete: inventory.isComplete };
}

/** Returns a predicate for the directories that hold a selected file, or undefined if any may. */
function compileDirectoryFilter(command: GitCommand): PathSelector | undefined {
  const { operands, directory, repository, uncertainties } = command;
  const areLiteral = operands.every(({ isStatic, text }) => isStatic && LITERAL_PATHSPEC.test(text));
  if (operands.length === 0 || !areLiteral || uncertainties.length > 0 || command.invocation.argumentSource)
    return undefined;
  const paths = operands.map(({ text }) => `${directory}/${text}`.replaceAll(/\/+(?=\/|$)/g, ""));
  return (path) => {
    const realPath = `${repository.rootPath}/${path}`;
    return paths.some((other) => isWithin(other, realPath) || isWithin(realPath, other));
  };
}

/** Whether `path` is a credential file, a link to one, or one that the request copies or moves there. */
function holdsCredentials({ context: { overlay }, repository }: GitCommand, path: string): boolean {
  const sources = overlay.listEntries(path).flatMap((entry) => (entry.type === "disk" ? entry.path : []));
  const linkTargets = overlay.tracePath(path, true).map(({ realPath }) => realPath);
  // The directories above the working tree say nothing about its files.
  return [path, ...sources, ...linkTargets].some((other) =>
    isCredentialPath(
      isWithin(other, repository.rootPath) ? other.slice(repository.rootPath.length + 1) : other,
    ),
  );
}
