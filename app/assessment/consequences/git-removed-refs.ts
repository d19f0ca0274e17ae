// The refs that a git command deletes or moves by force, with the commits that they name now.
import type { Invocation } from "../../analysis/graph/model.ts";
import { tryRead } from "../../text/errors.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { RemovedRef } from "../copy-plan.ts";
import { type GitCommand, splitGitArguments } from "./git-command.ts";

/** With these subcommands, every commit under a branch or a tag stays under one. */
const REF_PRESERVING_SUBCOMMAND =
  /^(?:add|stage|rm|mv|clean|restore|stash|apply|config|sparse-checkout|init|clone|merge|cherry-pick|revert|am|push)$/;
const DELETE_OPTIONS = ["-d", "-D", "--delete"];
const FORCE_OPTIONS = ["-f", "--force"];
const MAX_STASHES = 100;

/** Whether `invocation` is a `git branch` or `git tag` that may delete or replace a ref. */
export function mayRemoveNamedRef(invocation: Invocation): boolean {
  const { subcommand, tokens } = splitGitArguments(invocation);
  return (
    (subcommand === "branch" || subcommand === "tag") &&
    tokens.some((token) => token.type === "option" && /^(?:-[dDMCf]$|--(?:forc|d))/.test(token.name))
  );
}

/** Call it before `command` is applied. */
export function recordRemovedRefs(command: GitCommand): void {
  const { context, repository, subcommand } = command;
  const { copyTargets } = context;
  if (subcommand === "stash") return recordRemovedStashes(command);
  const names = listRemovedNames(command);
  copyTargets.mayRemoveRefs ||= names === undefined || names.length > 0;
  const kind = subcommand === "tag" ? "tag" : "branch";
  for (const name of names ?? []) {
    if (name === undefined || /^-|@/.test(name)) {
      if (mayRemoveNamedRef(command.invocation)) copyTargets.obstacles.add("git-directory");
      continue;
    }
    const ref = `refs/${kind === "tag" ? "tags" : "heads"}/${name}`;
    const commitId = tryRead(() => repository.getHistory().resolveCommit(ref))?.id;
    if (commitId) addRef(command, { kind, name, commitId });
  }
}

/** Returns undefined if any ref may be removed. A name is undefined if it is computed at run time. */
function listRemovedNames(command: GitCommand): (string | undefined)[] | undefined {
  const { subcommand, operands, invocation, repository } = command;
  const names = operands.map((word) => command.getText(word));
  switch (subcommand) {
    case "branch":
    case "tag":
      if (!mayRemoveNamedRef(invocation) || command.hasOption("-r", "--remotes")) return [];
      if (invocation.argumentSource) return [...names, undefined];
      if (command.hasOption(...DELETE_OPTIONS) || !command.hasOption(...FORCE_OPTIONS, "-M", "-C"))
        return names;
      return subcommand === "branch" && command.hasOption("-m", "-M", "--move", "-c", "-C", "--copy")
        ? names.slice(-1)
        : names.slice(0, 1);
    case "checkout":
    case "switch":
      if (command.uncertainties.length > 0) return undefined;
      return command.getOptionValues("-B", "-C", "--force-create").map((word) => command.getText(word));
    case "commit":
      return invocation.args.some(({ text }) => text.startsWith("--am")) ? command.listBranches() : [];
    case "reset": {
      if (names.length === 0 || command.findDoubleDash() === 0 || names[0] === "HEAD") return [];
      const isPath = names[0] !== undefined && repository.resolveRevision(names[0]) === undefined;
      if (isPath)
        return command.context.overlay.mayExist(toAbsolutePath(command.directory, names[0]!))
          ? []
          : undefined;
      return names.length > 1 ? [] : command.listBranches();
    }
    case "rebase":
      if (command.hasOption("--abort", "--continue", "--skip", "--quit")) return undefined;
      return command.listBranches().concat(command.hasOption("--onto") ? names.slice(2) : names.slice(1));
    case "update-ref":
      return names[0]?.startsWith("refs/heads/") ? [names[0].slice("refs/heads/".length)] : undefined;
    default:
      return REF_PRESERVING_SUBCOMMAND.test(subcommand) ? [] : undefined;
  }
}

function recordRemovedStashes(command: GitCommand): void {
  const { repository, changes, operands, invocation, tokens } = command;
  const verb = tokens[0]?.type === "operand" ? operands[0]!.text : "push";
  if (!/^(?:drop|clear|pop|branch)$/.test(verb)) return;
  const stashIndex = command.getStashIndex(operands[verb === "branch" ? 2 : 1]);
  // A command that adds or removes a stash renumbers the others.
  const isKnown = stashIndex !== undefined && !changes.shared.changedBy.stash && !invocation.argumentSource;
  if (!isKnown && verb !== "drop" && verb !== "clear") return;
  const stashes = (repository.listStashes(() => false) ?? []).filter(
    (_stash, index) => !isKnown || verb === "clear" || index === stashIndex,
  );
  if (stashes.length > MAX_STASHES) command.context.copyTargets.obstacles.add("git-directory");
  for (const { message, commitId } of stashes.slice(0, MAX_STASHES))
    addRef(command, { kind: "stash", name: message, commitId });
}

function addRef({ context, repository }: GitCommand, ref: Omit<RemovedRef, "root">): void {
  const { removedRefs } = context.copyTargets;
  const isListed = removedRefs.some(
    ({ kind, name, commitId }) => kind === ref.kind && name === ref.name && commitId === ref.commitId,
  );
  if (!isListed) removedRefs.push({ ...ref, root: repository.rootPath });
}
