// A branch that is deleted or moved by force drops the commits that no other ref has.
import type { Invocation } from "../../analysis/graph/model.ts";
import { tryRead } from "../../text/errors.ts";
import type { Commit } from "../../workspace/git/history.ts";
import { findCommonAncestors } from "../../workspace/git/revisions.ts";
import { type GitCommand, splitGitArguments } from "./git-command.ts";

/** Whether `invocation` is a `git branch` that deletes, replaces or moves a branch without git's own check. */
export function mayDropBranch(invocation: Invocation): boolean {
  const { subcommand, tokens } = splitGitArguments(invocation);
  return (
    subcommand === "branch" &&
    tokens.some((token) => token.type === "option" && /^(?:-[DMCf]$|--forc)/.test(token.name))
  );
}

/** Records the `git branch` of `command` as unchecked, unless a ref that stays has every commit that it drops. */
export function recordDroppedCommits(command: GitCommand): void {
  const { context, invocation, operands, uncertainties } = command;
  if (!mayDropBranch(invocation)) return;
  const names = operands.map((word) => command.getText(word));
  const isDeletion = command.hasOption("-d", "-D", "--delete");
  const isRenameOrCopy = command.hasOption("-m", "-M", "--move", "-c", "-C", "--copy");
  const droppedNames = isDeletion ? names : isRenameOrCopy ? names.slice(-1) : names.slice(0, 1);
  const currentBranches = command.listBranches();
  const keptRevisions = isDeletion
    ? currentBranches.flatMap((branch) => (branch && !names.includes(branch) ? `refs/heads/${branch}` : []))
    : [names.length > 1 ? names[isRenameOrCopy ? 0 : 1] : "HEAD"];
  const isProved =
    uncertainties.length === 0 &&
    !invocation.argumentSource &&
    !command.hasOption("-r", "--remotes") &&
    droppedNames.every((name) => keepsCommits(command, name, keptRevisions));
  if (!isProved) context.recordUnchecked(invocation, "unknown-history", command.name);
}

/** Whether the branch `name` is absent, or is contained in one of `keptRevisions` or in a branch on `origin`. */
export function keepsCommits(
  command: GitCommand,
  name: string | undefined,
  keptRevisions: (string | undefined)[],
): boolean {
  const { repository, changes } = command;
  // `-` and `@{-1}` name another branch.
  if (name === undefined || /^-|@/.test(name) || changes.findRevisionChange(name)) return false;
  const revisions = [
    ...keptRevisions.flatMap((revision) =>
      revision && !changes.findRevisionChange(revision) ? revision : [],
    ),
    `refs/remotes/origin/${name}`,
    "refs/remotes/origin/HEAD",
  ];
  const isContained = tryRead(() => {
    const tip = repository.getHistory().resolveCommit(`refs/heads/${name}`);
    return !tip || isReachable(command, tip, revisions);
  });
  return isContained === true;
}

/** Whether a switch to `revision` may leave behind commits that were made on a detached `HEAD`. */
export function dropsDetachedCommits(command: GitCommand, revision: string): boolean {
  const { repository, changes } = command;
  if (revision === "HEAD" || changes.switches.length > 0 || repository.readSymbolicRef("HEAD")) return false;
  if (changes.changedBy.head) return true;
  const isKept = tryRead(() => {
    const { refs } = repository;
    if (refs.readReflog("HEAD")[0]?.message.startsWith("checkout:")) return true;
    const tip = repository.getHistory().resolveCommit("HEAD");
    return tip !== undefined && isReachable(command, tip, [revision, ...refs.listBranchAndTagIds()]);
  });
  return isKept !== true;
}

/** Whether `tip` is in the history of one of `revisions`. Throws if that cannot be read. */
function isReachable({ context, repository }: GitCommand, tip: Commit, revisions: string[]): boolean {
  const history = repository.getHistory();
  const commits = revisions.flatMap((revision) => history.resolveCommit(revision) ?? []);
  if (commits.length === 0) return false;
  const { mergeBases } = findCommonAncestors([tip], commits, history, () => context.disk.isExpired());
  return mergeBases.some(({ id }) => id === tip.id);
}
