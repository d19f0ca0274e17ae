// A branch that is deleted or replaced by force loses its reflog, and with it the commits that no other ref has.
import type { Invocation } from "../../analysis/graph/model.ts";
import { tryRead } from "../../text/errors.ts";
import { findCommonAncestors } from "../../workspace/git/revisions.ts";
import { type GitCommand, splitGitArguments } from "./git-command.ts";

/** Whether `invocation` is a `git branch` that deletes or replaces a branch without git's own check. */
export function mayDropBranch(invocation: Invocation): boolean {
  const { subcommand, tokens } = splitGitArguments(invocation);
  const hasOption = (pattern: RegExp): boolean =>
    tokens.some((token) => token.type === "option" && pattern.test(token.name));
  return (
    subcommand === "branch" &&
    (hasOption(/^-[DMC]$/) || (hasOption(/^(?:-f|--forc)/) && hasOption(/^(?:-[dmc]$|--(?:d|mo|cop))/)))
  );
}

/** Records the `git branch` of `command` as unchecked, unless a ref that stays has every commit that it drops. */
export function recordDroppedCommits(command: GitCommand): void {
  const { context, invocation, operands, uncertainties } = command;
  if (!mayDropBranch(invocation)) return;
  const names = operands.map((word) => command.getText(word));
  const isDeletion = command.hasOption("-d", "-D", "--delete");
  const isProved =
    uncertainties.length === 0 &&
    !invocation.argumentSource &&
    !command.hasOption("-r", "--remotes") &&
    (isDeletion ? names : names.slice(-1)).every(
      (name) => name !== undefined && isMerged(command, name, names),
    );
  if (!isProved) context.recordUnchecked(invocation, "unknown-history", command.name);
}

/** Whether the branch `name` is absent, or is contained in a current branch or in its counterpart on `origin`. */
function isMerged(command: GitCommand, name: string, operandNames: (string | undefined)[]): boolean {
  const { context, repository, changes } = command;
  // `-` and `@{-1}` name another branch.
  if (/^-|@/.test(name) || changes.findRevisionChange(name)) return false;
  const keptRefs = [
    ...command
      .listBranches()
      .map((branch) => branch && !operandNames.includes(branch) && `refs/heads/${branch}`),
    `refs/remotes/origin/${name}`,
    "refs/remotes/origin/HEAD",
  ].filter((ref) => typeof ref === "string");
  const result = tryRead(() => {
    const history = repository.getHistory();
    const tip = history.resolveCommit(`refs/heads/${name}`);
    if (!tip) return true;
    const keptCommits = keptRefs.flatMap((ref) => history.resolveCommit(ref) ?? []);
    const { mergeBases } = findCommonAncestors([tip], keptCommits, history, () => context.disk.isExpired());
    return mergeBases.some(({ id }) => id === tip.id);
  });
  return result === true;
}
