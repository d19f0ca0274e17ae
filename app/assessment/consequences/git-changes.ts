// Logs the files of a working tree that a git command changes, whether or not anything is lost.
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { sliceWord } from "../../analysis/graph/shell-words.ts";
import type { ChangeCertainty } from "../../workspace/change-log.ts";
import { type CommandSite, listExistingPaths, logChanges, resolveWordPaths } from "./computed-targets.ts";
import { type GitCommand, splitGitArguments } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import { logPatchedFiles } from "./patch-targets.ts";
import type { PathSelector } from "./repository-changes.ts";
import { listUntrackedFiles } from "./untracked-files.ts";

/** These change no file that exists in the working tree, or log their changes as targets. */
const UNLOGGED_SUBCOMMAND =
  /^(?:add|commit|push|fetch|tag|branch|config|remote|reflog|update-ref|mv|clone|init|gc|repack|prune|maintenance|update-index|symbolic-ref|lfs|credential)$/;

const MAX_REVISIONS = 8;

/** Logs a git command whose repository is not known, or that runs in none. */
export function logUnlocatedGitChanges(
  site: CommandSite,
  invocation: Invocation,
  isOutsideRepository: boolean,
): void {
  const { context, directories } = site;
  const { subcommand, globalTokens } = splitGitArguments(invocation);
  const log = context.workspace.changeLog;
  if (!log || UNLOGGED_SUBCOMMAND.test(subcommand) || (isOutsideRepository && subcommand !== "apply")) return;
  const otherRoots = globalTokens.flatMap((token) =>
    token.type === "option" && /^(?:-C|--work-tree)$/.test(token.name) && token.value
      ? resolveWordPaths(site, token.value)
      : [],
  );
  log.hasUnresolvedTarget = true;
  // A directory that is not known may be in the request's own repository.
  const ownRoots = directories.certainty === "unknown" ? [context.realCwd] : [];
  logChanges(context, otherRoots.length > 0 ? otherRoots : [...directories.paths, ...ownRoots], {
    contents: "possible",
    skipsDependencies: true,
  });
}

/** Logs the output of a subcommand that otherwise only reads. */
export function logGitOutputs(site: CommandSite, invocation: Invocation): void {
  const { subcommand } = splitGitArguments(invocation);
  const hasOwnOutput = subcommand === "format-patch" || subcommand === "bundle";
  const option = hasOwnOutput ? /^(?:-o|--output|--output-directory|create)$/ : /^--output$/;
  const optionPrefix = hasOwnOutput ? /^(?:--output(?:-directory)?=|-o(?=.))/ : /^--output=/;
  const { args } = invocation;
  const words = args.flatMap((word, index) => {
    const prefix = optionPrefix.exec(word.text)?.[0];
    if (prefix) return sliceWord(word, prefix.length);
    return option.test(args[index - 1]?.text ?? "") ? word : [];
  });
  logChanges(
    site.context,
    words.flatMap((word) => resolveWordPaths(site, word)),
    { certainty: "certain" },
  );
}

/** Calls `applyModel`, which applies `command` to the overlay, and logs what `command` changes. */
export function logGitChanges(shellSite: CommandSite, command: GitCommand, applyModel: () => void): void {
  const { context, subcommand, operands, repository, directory, invocation } = command;
  const log = context.workspace.changeLog;
  log?.namedPaths.add(directory);
  const site: CommandSite = { ...shellSite, directories: { paths: [directory], certainty: "exact" } };
  if (log) logNewRepository(site, command);
  // The files of a patch are also targets of the copy.
  if ((!log && subcommand !== "apply") || UNLOGGED_SUBCOMMAND.test(subcommand)) return applyModel();
  const { overlay } = context;
  const startTime = overlay.time;
  const opaqueCount = context.opaqueCommands.length;
  const hasEarlierStash = command.changes.shared.changedBy.stash !== undefined;
  applyModel();
  const modeledPaths = overlay.listPathsChangedSince(startTime);
  const isOpaque = context.opaqueCommands.length > opaqueCount;
  const logModeledPaths = (certainty: ChangeCertainty): void =>
    logChanges(context, modeledPaths, { certainty, contents: certainty });

  if (subcommand === "stash") return logStash(site, command, hasEarlierStash);
  if (subcommand === "apply" || (subcommand === "am" && operands.length > 0)) {
    if (
      command.hasOption("--apply") ||
      !command.hasOption("--check", "--stat", "--numstat", "--summary", "--cached")
    )
      logPatchedFiles(
        site,
        invocation,
        operands.filter(({ text }) => text !== "-"),
        [repository.rootPath],
      );
  } else if (subcommand === "revert" || subcommand === "cherry-pick") logCommits(command);
  else if (subcommand === "merge" || subcommand === "rebase") {
    // Only a file that differs from the other revision can change.
    const isCompared =
      operands.length > 0 &&
      context.opaqueCommands.length === opaqueCount + 1 &&
      !command.hasOption("--onto", "-i");
    logModeledPaths("possible");
    if (!isCompared) logTrackedFiles(command, "possible");
  } else if (subcommand === "rm") {
    const isSelected = command.compilePathspecs(operands);
    if (!command.hasOption("--cached", "-n", "--dry-run"))
      logTrackedFiles(command, isSelected ? "certain" : "possible", isSelected);
  } else if (subcommand === "worktree") logModeledPaths("certain");
  else if (subcommand === "submodule") {
    const submodules = isOpaque ? repository.listSubmodules() : [];
    logChanges(
      context,
      submodules.map((path) => `${repository.rootPath}/${path}`),
      { certainty: "possible", contents: "possible" },
    );
  } else {
    const changesOnlyIndex =
      (subcommand === "reset" &&
        !command.hasOption("--hard", "--merge", "--keep") &&
        operands.every(({ isStatic }) => isStatic)) ||
      (subcommand === "restore" &&
        command.hasOption("-S", "--staged") &&
        !command.hasOption("-W", "--worktree"));
    if (
      command.uncertainties.length === 0 &&
      (changesOnlyIndex || (subcommand === "clean" && command.isDryRun))
    )
      return;
    logModeledPaths(subcommand === "pull" ? "possible" : "certain");
    if (/^(?:checkout|restore|clean)$/.test(subcommand)) logPathspecs(site, operands);
    if (isOpaque && subcommand === "clean") logChanges(context, [directory], { contents: "possible" });
    else if (isOpaque)
      logUnknownCheckout(command, subcommand === "restore" ? command.compilePathspecs(operands) : undefined);
  }
}

/** Logs the directory in which `command` makes a repository or a working tree. */
function logNewRepository(
  site: CommandSite,
  { context, subcommand, operands, repository }: GitCommand,
): void {
  const verb = subcommand === "worktree" ? operands[0]?.text : subcommand;
  const isWorktree = subcommand === "worktree" && (verb === "add" || verb === "move");
  if (!isWorktree && verb !== "clone" && verb !== "init") return;
  const paths = operands.slice(Number(verb !== "init")).flatMap((word) => resolveWordPaths(site, word));
  logChanges(context, paths, { certainty: "possible", contents: verb === "move" ? "possible" : undefined });
  if (isWorktree)
    logChanges(context, paths, {
      contents: "possible",
      source: repository.rootPath,
      skipsDependencies: true,
    });
}

/** Logs the tracked files, and those that `HEAD` or a revision which `command` names would bring back. */
export function logUnknownCheckout(command: GitCommand, isSelected: PathSelector = () => true): void {
  const { context, repository, operands } = command;
  if (!context.workspace.changeLog) return;
  logTrackedFiles(command, "possible", isSelected);
  const words = [...operands, ...command.getOptionValues("-s", "--source")].slice(0, MAX_REVISIONS);
  const revisions = new Set(["HEAD", ...words.flatMap((word) => command.getText(word) ?? [])]);
  for (const revision of revisions)
    for (const [path, isInRevision] of repository.compareIndex(revision) ?? [])
      if (isInRevision && isSelected(path))
        logChanges(context, [`${repository.rootPath}/${path}`], { certainty: "possible" });
}

function logPathspecs(site: CommandSite, words: ShellWord[]): void {
  logChanges(site.context, listExistingPaths(site, words), { certainty: "certain" });
}

export function logTrackedFiles(
  { context, repository }: Pick<GitCommand, "context" | "repository">,
  contents: ChangeCertainty,
  isSelected: PathSelector = () => true,
): void {
  const { rootPath } = repository;
  const hasFile = (isMatch: (path: string) => boolean): boolean =>
    repository.hasTrackedFile((path) => isSelected(path) && isMatch(`${rootPath}/${path}`)) !== false;
  logChanges(context, [rootPath], repository.getIndex() ? { contents, hasFile } : { contents: "possible" });
}

/** `paths` are relative to the root. Undefined stands for any tracked file. */
function logFiles(
  command: GitCommand,
  paths: string[] | undefined,
  certainty: ChangeCertainty = "certain",
): void {
  const { context, repository } = command;
  if (paths)
    logChanges(
      context,
      paths.map((path) => `${repository.rootPath}/${path}`),
      { certainty },
    );
  else logTrackedFiles(command, "possible");
}

/** Logs the files of the commits that `command` applies or reverts. */
function logCommits(command: GitCommand): void {
  const { operands, repository, changes } = command;
  if (operands.length === 0) logFiles(command, undefined);
  for (const word of operands) {
    const revision = command.getText(word);
    const isKnown =
      revision !== undefined && !changes.shared.refChanges.some(({ command: name }) => name !== command.name);
    logFiles(command, isKnown ? repository.listCommittedPaths(revision) : undefined);
  }
}

function logStash(site: CommandSite, command: GitCommand, hasEarlierStash: boolean): void {
  const { context, repository, operands, tokens } = command;
  const hasVerb = tokens[0]?.type === "operand";
  const verb = hasVerb ? operands[0]!.text : "push";
  if (/^(?:pop|apply|branch)$/.test(verb)) {
    // What the request itself stashes is already logged. If that is nothing, the latest stash is applied instead.
    if (
      hasEarlierStash &&
      operands.length === 1 &&
      command.changes.saves.some(({ subcommand }) => subcommand === "stash")
    ) {
      const [latest = { paths: [] }] = repository.listStashes((index) => index === 0) ?? [];
      return logFiles(command, latest.paths, "possible");
    }
    const stashIndex = command.getStashIndex(operands[1]);
    if (stashIndex === undefined || hasEarlierStash) return logFiles(command, undefined);
    const stashes = repository.listStashes((index) => index === stashIndex);
    return logFiles(command, stashes?.length === 0 ? [] : stashes?.[stashIndex]?.paths);
  }
  if (verb !== "push" && verb !== "save") return;
  const pathspecs = verb === "save" ? [] : operands.slice(Number(hasVerb));
  const isSelected = pathspecs.length > 0 ? command.compilePathspecs(pathspecs) : () => true;
  const files = isSelected && repository.listTrackedFiles(isSelected);
  const staged = repository.compareIndex("HEAD");
  logPathspecs(site, pathspecs);
  if (!files || !staged) return logFiles(command, undefined);
  const includesIgnored = command.hasOption("-a", "--all");
  const untrackedPaths =
    includesIgnored || command.hasOption("-u", "--include-untracked")
      ? listUntrackedFiles(command, new Inventory(context), { includesIgnored, entersBuildDirectories: true })
          .paths
      : [];
  const changedPaths = files.flatMap(({ path, worktreeState }) =>
    worktreeState === "unchanged" ? [] : path,
  );
  logFiles(command, [...changedPaths, ...staged.keys(), ...untrackedPaths].filter(isSelected));
}
