import type { Invocation } from "../../analysis/graph/model.ts";
import { getInnermostCommand } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import {
  applyBranch,
  applyCheckout,
  applyMerge,
  applyReset,
  applyRestore,
  applySwitch,
} from "./git-branches.ts";
import { applyClean, applySparseCheckout, applyWorktreeRemoval } from "./git-clean.ts";
import { type GitCommand, openGitCommands, splitGitArguments } from "./git-command.ts";
import { recordDiscard, recordUnknownDiscard } from "./git-discards.ts";
import { applyPush } from "./git-push.ts";
import { applyAdd, applyCommit, applyStash } from "./git-saves.ts";
import { findUnknownOption } from "./modeled-commands.ts";

interface SubcommandModel {
  apply: (command: GitCommand) => void;
  /** The options that `apply` understands. Undefined if none can make the subcommand do more. */
  options?: string;
  /** What a card can say about it. Without this, it matters only to later commands. */
  reports?: "discard" | "push" | "ignored-files";
}

const COMMON_OPTIONS = "-q --quiet -v --verbose --progress --no-progress";
const SUBMODULE_OPTIONS = "--recurse-submodules --no-recurse-submodules";
const SWITCH_OPTIONS = `${SUBMODULE_OPTIONS} -f --force -d --detach -t --track --no-track --guess --orphan --ignore-other-worktrees`;
const MERGE: SubcommandModel = { apply: applyMerge, reports: "ignored-files" };
const CHANGES_REFS: SubcommandModel = {
  apply: ({ changes, name }) => void (changes.changedBy.refs ??= name),
};

const MODELS: Record<string, SubcommandModel> = {
  add: { apply: applyAdd, options: "-A --all -u --update -f --force -n --dry-run" },
  commit: {
    apply: applyCommit,
    options:
      "-a --all -am -m --message -n --no-verify -s --signoff --no-gpg-sign --amend --no-edit --allow-empty",
  },
  stash: { apply: applyStash, options: "-m --message -u --include-untracked -a --all", reports: "discard" },
  checkout: {
    apply: applyCheckout,
    options: `${SWITCH_OPTIONS} -b -B --ours --theirs --overlay --no-overlay`,
    reports: "discard",
  },
  switch: {
    apply: applySwitch,
    options: `${SWITCH_OPTIONS} -c -C --create --force-create --discard-changes`,
    reports: "discard",
  },
  restore: {
    apply: applyRestore,
    options: `${SUBMODULE_OPTIONS} -s --source -S --staged -W --worktree --ours --theirs --overlay --no-overlay`,
    reports: "discard",
  },
  reset: {
    apply: applyReset,
    options: `${SUBMODULE_OPTIONS} --hard --soft --mixed --keep --merge -p --patch -N`,
    reports: "discard",
  },
  rm: {
    apply: applyRemoval,
    options: "-f --force -r --cached -n --dry-run --ignore-unmatch",
    reports: "discard",
  },
  mv: { apply: applyMove, options: "-f --force -k -n --dry-run" },
  clean: { apply: applyClean, options: "-f --force -d -x -X -e --exclude -n --dry-run", reports: "discard" },
  "sparse-checkout": { apply: applySparseCheckout, options: "--cone", reports: "discard" },
  worktree: { apply: applyWorktree, options: "-f --force", reports: "discard" },
  submodule: { apply: applySubmodule, reports: "discard" },
  push: {
    apply: applyPush,
    options: `-f --force --force-with-lease --force-if-includes -u --set-upstream -d --delete --all --branches --mirror --tags
      --follow-tags --no-follow-tags -n --dry-run --no-verify --verify --atomic --porcelain -o --push-option --repo --signed
      --thin --no-thin -4 -6 --recurse-submodules`,
    reports: "push",
  },
  branch: {
    apply: applyBranch,
    options: `-a --all -r --remotes -l --list --show-current --contains --merged --no-merged --no-contains --points-at --sort
      --format --no-color -d -D --delete -f --force -m -M --move -c -C --copy -t --track --no-track`,
  },
  config: { apply: applySettingChange },
  remote: { apply: applySettingChange },
  fetch: CHANGES_REFS,
  tag: CHANGES_REFS,
  ...Object.fromEntries(
    ["merge", "pull", "rebase", "cherry-pick", "revert", "am"].map((name) => [name, MERGE]),
  ),
};

/** These change neither the working tree, the index, a branch nor a setting, apart from the outputs that a spec declares. */
const INERT_SUBCOMMAND =
  /^(?:|archive|blame|bundle|cherry|count-objects|describe|diff-\w+|for-each-ref|format-patch|fsck|hash-object|help|ls-\w+|merge-base|merge-tree|name-rev|notes|range-diff|reflog|rev-list|shortlog|show-\w+|var|verify-\w+|version|whatchanged)$/;
/** These change no file of an existing working tree, but what they do change is not modeled. */
const FILE_PRESERVING_SUBCOMMAND =
  /^(?:clone|init|gc|repack|prune|maintenance|update-ref|update-index|symbolic-ref|lfs|credential)$/;

/** Whether a card can say more about the git command `invocation` once the disk is read. */
export function dependsOnRepository(invocation: Invocation): boolean {
  const { subcommand } = splitGitArguments(invocation);
  if (isInert(invocation, subcommand) || FILE_PRESERVING_SUBCOMMAND.test(subcommand)) return false;
  return !Object.hasOwn(MODELS, subcommand) || MODELS[subcommand]!.reports !== undefined;
}

/** Records what the git command `invocation` destroys or pushes, and what it changes for later commands. */
export function applyGitCommand(
  context: WalkContext,
  shellText: ShellText,
  invocation: Invocation,
  directories: ResolvedPaths,
): void {
  const { subcommand, tokens } = splitGitArguments(invocation);
  if (isInert(invocation, subcommand)) return;
  const model = Object.hasOwn(MODELS, subcommand) ? MODELS[subcommand] : undefined;
  const name = `git ${subcommand}`;
  const origin = context.describeOrigin(invocation, [], "unknown");
  const commands = openGitCommands(context, shellText, invocation, directories);
  if (hasBehavior(invocation, "changes-working-tree")) context.treeChange = name;
  // With several directories, it is not certain to have run in any one of them.
  if (commands.length > 1)
    context.execution = { ...context.execution, isCertain: () => false, hasSucceeded: () => false };
  for (const command of commands) {
    if (typeof command === "object" && model) {
      if (model.options)
        command.uncertainties.push(...findUnknownOption(tokens, `${COMMON_OPTIONS} ${model.options}`));
      model.apply(command);
    } else if (command === "none" && model) {
      if (model.reports)
        context.addOperation({ type: "unchecked", ...origin, reason: "outside-repository", subject: name });
    } else {
      if (model?.reports === "push")
        context.addOperation({ type: "push", ...origin, remote: undefined, urls: [], refs: [] });
      else if (model?.reports === "discard") recordUnknownDiscard({ context, invocation }, "switch");
      else if (!model && !FILE_PRESERVING_SUBCOMMAND.test(subcommand))
        context.addOperation({ type: "unchecked", ...origin, reason: "unknown-files", subject: name });
      const isElsewhere = subcommand === "clone" || subcommand === "init";
      if (typeof command === "object" && !isElsewhere) recordUnknownChange(command);
      else
        context.recordOpaqueCommand(name, {
          changesTree: true,
          mayChangeBranch: !isElsewhere && model?.reports === "discard",
        });
    }
  }
}

function isInert(invocation: Invocation, subcommand: string): boolean {
  const isReader =
    getInnermostCommand(invocation).readOnly !== undefined &&
    (!Object.hasOwn(MODELS, subcommand) || invocation.subcommands.length > 1);
  return (isReader && subcommand !== "symbolic-ref") || INERT_SUBCOMMAND.test(subcommand);
}

/** A subcommand that is not modeled may change anything that git holds. */
function recordUnknownChange({ context, changes, name }: GitCommand): void {
  changes.indexChanges.push({ isSelected: () => true, kind: "reset", time: context.time });
  changes.undoSaves();
  for (const part of ["refs", "stash", "head"] as const) changes.changedBy[part] ??= name;
  context.recordOpaqueCommand(name, { changesTree: true, risksWork: true, mayChangeBranch: true });
}

function applySettingChange({ changes, name, operands, subcommand, tokens }: GitCommand): void {
  const [first, second] = operands.map(({ text }) => text);
  const isRead =
    subcommand === "remote"
      ? /^(?:show|prune|update|)$/.test(first ?? "")
      : /^(?:get|list)$/.test(first ?? "") ||
        (second === undefined &&
          !tokens.some(
            (token) => token.type === "option" && /unset|remove|rename|edit|^-e$/.test(token.name),
          ));
  if (!isRead && !/^(?:user|color|commit)\./.test(first ?? "")) changes.changedBy.config ??= name;
}

/** Without `--force`, git refuses to remove a file that has changes. */
function applyRemoval(command: GitCommand): void {
  const { context, changes, operands } = command;
  if (command.hasOption("-n", "--dry-run")) return;
  if (
    !command.hasOption("--cached") &&
    (command.hasOption("-f", "--force") || command.uncertainties.length > 0)
  )
    return recordDiscard(command, { pathspecs: operands, rewritesIndex: true, isRemoval: true });
  changes.indexChanges.push({
    isSelected: command.compilePathspecs(operands) ?? (() => true),
    kind: "remove",
    time: context.time,
  });
}

/** The move of the files is a target of the invocation. */
function applyMove(command: GitCommand): void {
  const { context, changes, operands } = command;
  const isSelected = command.compilePathspecs(operands) ?? (() => true);
  changes.indexChanges.push(
    { isSelected, kind: "reset", time: context.time },
    { isSelected, kind: "add", isForced: true, time: context.time },
  );
}

function applyWorktree(command: GitCommand): void {
  const verb = command.operands[0]?.text ?? "";
  if (verb === "remove") applyWorktreeRemoval(command);
  else if (!/^(?:prune|lock|unlock)$/.test(verb))
    command.context.recordOpaqueCommand(`${command.name} ${verb}`, {
      changesTree: true,
      risksWork: verb === "move",
    });
}

function applySubmodule(command: GitCommand): void {
  const [verb, ...pathspecs] = command.operands;
  if (!verb || /^(?:status|summary|foreach)$/.test(verb.text)) return;
  const isRemoval = verb.text === "deinit";
  // Like a working tree that is removed, a submodule that is deinitialized loses its ignored files even without force.
  if (isRemoval || (verb.text === "update" && command.hasOption("-f", "--force")))
    recordDiscard(command, {
      pathspecs: pathspecs.length > 0 ? pathspecs : undefined,
      rewritesIndex: false,
      isForSubmodules: true,
      isRemoval,
    });
  command.context.recordOpaqueCommand(command.name, { changesTree: true });
}
