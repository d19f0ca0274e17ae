// The git commands that move `HEAD` or a branch, and that may discard files on the way.
import { toAbsolutePath } from "../../text/paths.ts";
import { dropsDetachedCommits, keepsCommits, recordDroppedCommits } from "./git-dropped-commits.ts";
import type { GitCommand } from "./git-command.ts";
import { recordDiscard, recordOverlookedChanges, recordTreeChange } from "./git-discards.ts";

const NEW_BRANCH_OPTIONS = ["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"];

/** What the operand of `git switch` or `git checkout` names. */
interface SwitchTarget {
  /** Empty if it is computed at run time. */
  revision: string;
  /** Undefined if it is no branch. */
  branch?: string;
  /** It is `HEAD` or a local branch, which a new branch does not track by default. */
  isLocal: boolean;
}

/** The first operand of `git checkout` is a revision or a path. */
export function applyCheckout(command: GitCommand): void {
  const { context, repository, directory, operands } = command;
  const firstText = operands[0] && command.getText(operands[0]);
  const isRevision = firstText !== undefined && repository.resolveRevision(firstText) !== undefined;
  const namesTrackedFiles = (): boolean => {
    const isSelected = command.compilePathspecs(operands.slice(0, 1));
    // A computed operand may be a path.
    if (!isSelected)
      return (
        operands.length > 1 ||
        command.invocation.argumentSource !== undefined ||
        /\b(?:diff|ls-files|status)\b/.test(operands[0]!.text)
      );
    return (
      repository.hasTrackedFile(isSelected) ||
      context.overlay.mayExist(toAbsolutePath(directory, firstText ?? ""))
    );
  };
  const revisionCount =
    command.findDoubleDash() ?? (operands.length === 0 || (!isRevision && namesTrackedFiles()) ? 0 : 1);
  const pathspecs = operands.slice(revisionCount);
  const revision = revisionCount > 0 ? (firstText ?? "") : undefined;
  const hasPaths =
    pathspecs.length > 0 ||
    command.invocation.argumentSource !== undefined ||
    command.hasOption("--pathspec-from-file", "-p", "--patch");
  if (!hasPaths || command.hasOption(...NEW_BRANCH_OPTIONS)) return applySwitch(command);
  recordDiscard(command, {
    pathspecs,
    revision,
    rewritesIndex: revision !== undefined,
    isOverlay: !command.hasOption("--no-overlay"),
  });
}

/** A change of branch discards changes only if it is forced. */
export function applySwitch(command: GitCommand): void {
  const { context, invocation, operands, name } = command;
  const target = resolveSwitchTarget(command);
  if (command.hasOption("-f", "--force", "--discard-changes"))
    recordDiscard(command, { revision: target.revision, rewritesIndex: true });
  else if (command.uncertainties.length > 0 || target.revision === "") {
    context.recordUnchecked(invocation, "unknown-files", name);
    context.recordOpaqueCommand(name, { changesTree: true, risksWork: command.uncertainties.length > 0 });
  } else if (operands.length > 0) recordTreeChange(command, target.revision);
  const [resetBranch] = command.getOptionValues("-B", "-C", "--force-create");
  if (
    (resetBranch && !keepsCommits(command, command.getText(resetBranch), [target.revision])) ||
    dropsDetachedCommits(command, target.revision)
  )
    context.recordUnchecked(invocation, "unknown-history", name);
  if (operands.length > 0) command.changes.changedBy.head ??= name;
  if (command.hasOption(...NEW_BRANCH_OPTIONS)) return switchToNewBranch(command, target);
  const isDetached = command.hasOption("-d", "--detach");
  if (operands.length === 0 && !isDetached) return;
  const branch = isDetached || command.hasOption("-t", "--track") ? undefined : target.branch;
  command.changes.switches.push({ branch, execution: context.execution });
}

function resolveSwitchTarget(command: GitCommand): SwitchTarget {
  const { repository, changes, operands } = command;
  const name = operands[0] ? (command.getText(operands[0]) ?? "") : "HEAD";
  const exists = (revision: string): boolean => repository.resolveRevision(revision) !== undefined;
  // Unlike other commands, these prefer a branch to a tag of the same name.
  if (exists(`refs/heads/${name}`) || changes.switches.some(({ branch }) => branch === name))
    return {
      revision: exists(`refs/tags/${name}`) ? `refs/heads/${name}` : name,
      branch: name,
      isLocal: true,
    };
  // Git creates a missing branch from the remote one with that name.
  const remoteName = `refs/remotes/origin/${name}`;
  if (!command.hasOption(...NEW_BRANCH_OPTIONS) && !exists(name) && exists(remoteName))
    return { revision: remoteName, branch: name, isLocal: false };
  return { revision: name, isLocal: name === "HEAD" };
}

function switchToNewBranch(command: GitCommand, startPoint: SwitchTarget): void {
  const { context, repository, changes, operands } = command;
  const [word] = command.getOptionValues(...NEW_BRANCH_OPTIONS);
  const branch = word && command.getText(word);
  const inheritsUpstream = /^(?:always|inherit)$/.test(
    command.getSettings("branch.autosetupmerge").at(-1) ?? "",
  );
  const mayTrack = inheritsUpstream || command.hasOption("-t", "--track") || !startPoint.isLocal;
  if (mayTrack && !command.hasOption("--no-track")) changes.rewiredBranches.add(branch);
  if (command.hasOption("-B", "-C", "--force-create", "--orphan")) changes.undoSaves("commit");
  if (command.hasOption("--orphan")) {
    changes.indexChanges.push({ isSelected: () => true, kind: "remove", time: context.time });
    // `git switch` also removes every tracked file, and with them the ignore rules.
    if (command.subcommand === "switch")
      context.recordOpaqueCommand(command.name, { changesTree: true, risksWork: true });
  }
  recordRefChange(command, [branch]);
  context.execution.isReliable =
    operands.length === 0 &&
    !command.hasOption("--orphan") &&
    branch !== undefined &&
    repository.resolveRevision(`refs/heads/${branch}`) === undefined;
  changes.switches.push({ branch, execution: context.execution });
}

export function applyRestore(command: GitCommand): void {
  const { context, changes, operands } = command;
  const rewritesIndex = command.hasOption("-S", "--staged");
  const source = command.getOptionValues("-s", "--source").at(-1);
  const revision = source ? (command.getText(source) ?? "") : rewritesIndex ? "HEAD" : undefined;
  if (!rewritesIndex || command.hasOption("-W", "--worktree") || command.uncertainties.length > 0)
    return recordDiscard(command, {
      pathspecs: operands,
      revision,
      rewritesIndex,
      isOverlay: command.hasOption("--overlay"),
    });
  const isSelected = command.compilePathspecs(operands) ?? (() => true);
  changes.indexChanges.push({
    isSelected,
    kind: revision === "HEAD" ? "reset" : "remove",
    time: context.time,
  });
  if (revision !== "HEAD") context.recordOpaqueCommand(command.name, { risksWork: true });
}

export function applyReset(command: GitCommand): void {
  const { context, repository, changes, operands } = command;
  const firstText = operands[0] && command.getText(operands[0]);
  const isHard = command.hasOption("--hard", "--merge") || command.uncertainties.length > 0;
  const isPath =
    firstText !== undefined &&
    repository.resolveRevision(firstText) === undefined &&
    context.overlay.mayExist(toAbsolutePath(command.directory, firstText));
  const revisionCount = command.findDoubleDash() ?? Number(operands.length > 0 && (isHard || !isPath));
  const revision = revisionCount > 0 ? (firstText ?? "") : "HEAD";
  const pathspecs = operands.slice(revisionCount);
  const isSameCommit =
    revision === "HEAD" ||
    (!changes.changedBy.head &&
      !changes.findRevisionChange(revision) &&
      repository.resolveRevision(revision) === repository.resolveRevision("HEAD"));
  const branch =
    changes.switches.length === 0
      ? repository.readSymbolicRef("HEAD")?.replace("refs/heads/", "")
      : undefined;
  if (!isSameCommit && pathspecs.length === 0) changes.undoSaves("commit");
  if (isHard)
    recordDiscard(command, {
      revision,
      rewritesIndex: true,
      mayDropCommits:
        !isSameCommit && !command.listBranches().every((name) => keepsCommits(command, name, [revision])),
      movedBranch: branch && revision && !isSameCommit ? { name: branch, revision } : undefined,
    });
  else if (!command.hasOption("--soft")) {
    const isSelected = (pathspecs.length > 0 && command.compilePathspecs(pathspecs)) || (() => true);
    changes.indexChanges.push({ isSelected, kind: isSameCommit ? "reset" : "remove", time: context.time });
    if (command.hasOption("--keep")) recordTreeChange(command, revision);
  }
  // A word that is computed at run time may be `--hard`.
  if (!isHard && revision === "" && !command.hasOption("--soft", "--mixed", "--keep"))
    context.recordUnchecked(command.invocation, "unknown-files", command.name);
  if (isSameCommit) return;
  recordHeadMove(command);
  // What the dropped commits held is now an uncommitted change.
  if (!isHard) context.recordOpaqueCommand(command.name, { risksWork: true });
}

/** Records that `command` changes the refs `names`. Undefined stands for any ref. */
function recordRefChange(command: GitCommand, names: (string | undefined)[]): void {
  const isKnown =
    command.uncertainties.length === 0 && !command.invocation.argumentSource && !names.includes(undefined);
  command.changes.recordRefChange(command.name, (name) => !isKnown || names.includes(name));
}

/** Records that `command` moves `HEAD`, and with it the current branch. */
export function recordHeadMove(command: GitCommand): void {
  command.changes.changedBy.head ??= command.name;
  recordRefChange(command, command.listBranches());
}

export function applyTag(command: GitCommand): void {
  recordRefChange(
    command,
    command.operands.map((word) => command.getText(word)),
  );
}

/** Without a refspec that has a destination, a fetch moves no local branch. */
export function applyFetch(command: GitCommand): void {
  const { repository, changes, operands, name } = command;
  const configuredRefspecs = [...repository.config].flatMap(([key, values]) =>
    /^remote\..+\.fetch$/.test(key) ? values : [],
  );
  const keepsBranches =
    command.uncertainties.length === 0 &&
    operands.every((word) => command.getText(word)?.includes(":") === false) &&
    configuredRefspecs.every((refspec) => refspec.includes(":refs/remotes/"));
  const isBranch = (ref: string): boolean => repository.resolveRevision(`refs/heads/${ref}`) !== undefined;
  changes.recordRefChange(name, (ref) => !keepsBranches || !isBranch(ref));
}

export function applyBranch(command: GitCommand): void {
  const { context, changes, operands } = command;
  const names = operands.map((word) => command.getText(word));
  if (command.hasOption("-u", "--set-upstream-to", "--unset-upstream") || command.uncertainties.length > 0)
    changes.shared.changedBy.config ??= command.name;
  recordDroppedCommits(command);
  if (operands.length === 0 || command.hasOption("-l", "--list", "--contains", "--merged", "--no-merged"))
    return;
  const isRename = command.hasOption("-m", "-M", "--move");
  const namesEveryRef = isRename || command.hasOption("-d", "-D", "--delete", "-c", "-C", "--copy");
  const changedNames = namesEveryRef ? names : names.slice(0, 1);
  recordRefChange(command, isRename ? [...changedNames, ...command.listBranches()] : changedNames);
  if (command.hasOption("-d", "-D", "--delete", "-f", "--force", "-M", "-C")) changes.undoSaves("commit");
  changes.rewiredBranches.add(
    command.hasOption("-m", "-M", "--move", "-c", "-C", "--copy") ? names.at(-1) : names[0],
  );
  if (!isRename) return;
  const branches = command.listBranches();
  const renamesHead = names.length === 1 || branches.every((branch) => branch === names[0]);
  const mayRenameHead =
    renamesHead ||
    names[0] === undefined ||
    branches.some((branch) => branch === undefined || branch === names[0]);
  if (mayRenameHead)
    changes.switches.push({
      branch: names.at(-1),
      execution: renamesHead ? context.execution : { ...context.execution, isCertain: () => false },
    });
}

/** A merge, rebase or pull keeps uncommitted changes or refuses to start. Aborting one discards them. */
export function applyMerge(command: GitCommand): void {
  const { context, changes, operands, subcommand } = command;
  // Git resets the working tree after an automatic stash, and after a merge that fails.
  recordOverlookedChanges(command, undefined, "reset");
  if (command.hasOption("--abort", "--skip"))
    recordDiscard(command, { revision: "HEAD", rewritesIndex: true });
  else if (subcommand === "pull")
    recordTreeChange(
      command,
      operands[1] ? `${command.getText(operands[0]!)}/${command.getText(operands[1])}` : "@{upstream}",
    );
  else for (const word of operands.slice(0, 2)) recordTreeChange(command, command.getText(word) ?? "");
  changes.changedBy.head ??= command.name;
  changes.recordRefChange(command.name);
  context.recordOpaqueCommand(command.name, {
    changesTree: true,
    mayChangeBranch:
      subcommand === "rebase" && (operands.length > 1 || command.hasOption("--abort", "--continue")),
  });
}
