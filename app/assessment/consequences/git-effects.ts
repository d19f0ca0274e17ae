import { selectArguments } from "../../analysis/effects/argument-selection.ts";
import { listEffects } from "../../analysis/effects/effects.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import { getInnermostCommand } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { Effect } from "../../programs/program-spec.ts";
import { recordAliasSettings } from "../git-aliases.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import {
  applyBranch,
  applyCheckout,
  applyFetch,
  applyMerge,
  applyTag,
  applyReset,
  applyRestore,
  applySwitch,
} from "./git-branches.ts";
import { logGitChanges, logUnlocatedGitChanges } from "./git-changes.ts";
import { mayDropBranch } from "./git-dropped-commits.ts";
import { applyClean, applySparseCheckout, applyWorktreeRemoval } from "./git-clean.ts";
import { type GitCommand, openGitCommands, splitGitArguments } from "./git-command.ts";
import { recordDiscard, recordOverlookedChanges, recordUnknownDiscard } from "./git-discards.ts";
import { applyPush } from "./git-push.ts";
import { mayRemoveNamedRef, recordRemovedRefs } from "./git-removed-refs.ts";
import { applyAdd, applyCommit, applyStash } from "./git-saves.ts";
import { recordUnknownStaging } from "./git-staging.ts";
import { findUnknownOption } from "./modeled-commands.ts";

interface SubcommandModel {
  apply: (command: GitCommand) => void;
  /** The options that `apply` understands. Undefined if none can make the subcommand do more. */
  options?: string;
  /** What a card can say about it. Without this, it matters only to later commands. */
  reports?: "discard" | "push" | "ignored-files" | "stage";
  /** Whether it discards nothing in any repository. `words` are its options' names and its operands. */
  keepsFiles?: (words: string[]) => boolean;
}

const COMMON_OPTIONS = "-q --quiet -v --verbose --progress --no-progress";
const SUBMODULE_OPTIONS = "--recurse-submodules --no-recurse-submodules";
const SWITCH_OPTIONS = `${SUBMODULE_OPTIONS} -f --force -d --detach -t --track --no-track --guess --orphan --ignore-other-worktrees`;
const ADD: SubcommandModel = {
  apply: applyAdd,
  options: "-A --all -u --update -f --force -n --dry-run",
  reports: "stage",
};
const MERGE: SubcommandModel = { apply: applyMerge, reports: "ignored-files" };

const MODELS: Record<string, SubcommandModel> = {
  reflog: { apply: applyHistoryChange, reports: "discard" },
  "update-ref": { apply: applyHistoryChange, reports: "discard" },
  add: ADD,
  stage: ADD,
  commit: {
    apply: applyCommit,
    reports: "stage",
    options:
      "-a --all -am -m --message -n --no-verify -s --signoff --no-gpg-sign --amend --no-edit --allow-empty",
  },
  stash: {
    apply: applyStash,
    options: "-m --message -u --include-untracked -a --all",
    reports: "discard",
    keepsFiles: ([verb = ""]) => /^(?:-.*|push|save|pop|apply|)$/.test(verb),
  },
  checkout: {
    apply: applyCheckout,
    options: `${SWITCH_OPTIONS} -b -B --ours --theirs --overlay --no-overlay`,
    reports: "discard",
    keepsFiles: (words) => words.join(" ") === "-b",
  },
  switch: {
    apply: applySwitch,
    options: `${SWITCH_OPTIONS} -c -C --create --force-create --discard-changes`,
    reports: "discard",
    keepsFiles: (words) => words.join(" ") === "-c",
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
    keepsFiles: (words) => words.every((word) => /^(?:[^-$`].*|-q|--soft|--mixed)$/.test(word)),
  },
  rm: {
    apply: applyRemoval,
    options: "-f --force -r --cached -n --dry-run --ignore-unmatch",
    reports: "discard",
  },
  mv: { apply: applyMove, options: "-f --force -k -n --dry-run" },
  clean: { apply: applyClean, options: "-f --force -d -x -X -e --exclude -n --dry-run", reports: "discard" },
  "sparse-checkout": { apply: applySparseCheckout, options: "--cone", reports: "discard" },
  worktree: {
    apply: applyWorktree,
    options: "-f --force",
    reports: "discard",
    keepsFiles: ([verb = ""]) => /^(?:add|list|prune|lock|unlock)$/.test(verb),
  },
  submodule: {
    apply: applySubmodule,
    reports: "discard",
    keepsFiles: ([verb = ""]) => /^(?:add|init|status|summary|sync|)$/.test(verb),
  },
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
  fetch: { apply: applyFetch, options: "--all -p --prune -t --tags --no-tags --depth --unshallow" },
  tag: { apply: applyTag },
  ...Object.fromEntries(
    ["merge", "pull", "rebase", "cherry-pick", "revert", "am"].map((name) => [name, MERGE]),
  ),
};

/** These change neither the working tree, the index, a branch nor a setting, apart from the outputs that a spec declares. */
const INERT_SUBCOMMAND =
  /^(?:|archive|blame|bundle|cherry|count-objects|describe|diff-\w+|for-each-ref|format-patch|fsck|hash-object|help|ls-\w+|merge-base|merge-tree|name-rev|notes|range-diff|rev-list|shortlog|show-\w+|var|verify-\w+|version|whatchanged)$/;
/** These change no file of an existing working tree, but what they do change is not modeled. */
const FILE_PRESERVING_SUBCOMMAND =
  /^(?:clone|init|gc|repack|prune|maintenance|update-index|symbolic-ref|lfs|credential)$/;

/** Whether a card can say more about the git command `invocation` once the disk is read. */
export function dependsOnRepository(invocation: Invocation): boolean {
  const { subcommand } = splitGitArguments(invocation);
  if (hasUndeclaredOutput(invocation) || mayRemoveNamedRef(invocation)) return true;
  if (isInertGitCommand(invocation) || FILE_PRESERVING_SUBCOMMAND.test(subcommand)) return false;
  const model = findModel(subcommand);
  return !model || model.reports !== undefined;
}

/** Records what the git command `invocation` destroys or pushes, and what it changes for later commands. */
export function applyGitCommand(
  context: WalkContext,
  shellText: ShellText,
  invocation: Invocation,
  directories: ResolvedPaths,
): void {
  const { subcommand, tokens } = splitGitArguments(invocation);
  if (hasUndeclaredOutput(invocation))
    return context.recordUnchecked(invocation, "unknown-files", `git ${subcommand}`);
  if (isInertGitCommand(invocation)) return;
  const model = findModel(subcommand);
  const name = `git ${subcommand}`;
  const commands = openGitCommands(context, shellText, invocation, directories);
  if (!model) recordAliasSettings(context.aliasSettings, invocation, commands);
  if (hasBehavior(invocation, "changes-working-tree")) context.treeChange = name;
  // With several directories, it is not certain to have run in any one of them.
  if (commands.length > 1)
    context.execution = { ...context.execution, isCertain: () => false, hasSucceeded: () => false };
  const site = { context, shellText, directories };
  for (const command of commands) {
    if (typeof command !== "object") logUnlocatedGitChanges(site, invocation, command === "none");
    if (!model && typeof command === "object")
      logGitChanges(site, command, () => applyUnexaminedCommand(context, invocation, command));
    else if (!model || !command) applyUnexaminedCommand(context, invocation, undefined);
    else if (command !== "none") {
      if (model.options)
        command.uncertainties.push(
          ...findUnknownOption(tokens, `${COMMON_OPTIONS} ${model.options}`),
          ...shellText.findComputedOption(command.operands),
        );
      recordRemovedRefs(command);
      logGitChanges(site, command, () => model.apply(command));
    } else if (model.reports && model.reports !== "stage")
      context.recordUnchecked(invocation, "outside-repository", name);
  }
}

function findModel(subcommand: string): SubcommandModel | undefined {
  return Object.hasOwn(MODELS, subcommand) ? MODELS[subcommand] : undefined;
}

/** Whether a subcommand that otherwise only reads is given an output file that its spec does not declare. */
function hasUndeclaredOutput(invocation: Invocation): boolean {
  const texts = invocation.args.map(({ text }) => text);
  const hasOutput = texts.some(
    (text, index) => /^--output(?:=|$)/.test(text) || (text === "create" && texts[index - 1] === "bundle"),
  );
  const declaresOutput = (effect: Effect): boolean =>
    effect.access === "write" && selectArguments(effect, invocation).length > 0;
  return hasOutput && isInertGitCommand(invocation) && !listEffects(invocation).some(declaresOutput);
}

export function isInertGitCommand(invocation: Invocation): boolean {
  const { subcommand, tokens } = splitGitArguments(invocation);
  const isModeled = findModel(subcommand) !== undefined;
  const firstOption = tokens.find((token) => token.type === "option");
  if (isModeled && (firstOption?.name === "--help" || firstOption?.name === "-h")) return true;
  if (subcommand === "reflog")
    return !invocation.args.some(({ text }) => /^(?:expire|delete|drop)$/.test(text));
  const isReader =
    getInnermostCommand(invocation).readOnly !== undefined &&
    (!isModeled || invocation.subcommands.length > 1);
  return (isReader && subcommand !== "symbolic-ref") || INERT_SUBCOMMAND.test(subcommand);
}

/** Applies a subcommand that has no model, or one whose repository is unknown, in which case `command` is undefined. */
function applyUnexaminedCommand(
  context: WalkContext,
  invocation: Invocation,
  command: GitCommand | undefined,
): void {
  const { subcommand, tokens } = splitGitArguments(invocation);
  const model = findModel(subcommand);
  const name = `git ${subcommand}`;
  const words = tokens.flatMap((token) =>
    token.type === "option" ? token.name : token.type === "operand" ? token.word.text : [],
  );
  const keepsFiles = model ? model.keepsFiles?.(words) : FILE_PRESERVING_SUBCOMMAND.test(subcommand);
  if (model?.reports === "push") {
    const origin = context.describeOrigin(invocation, [], "unknown");
    context.addOperation({ type: "push", ...origin, remote: undefined, urls: [], refs: [] });
  } else if (model?.reports === "stage")
    recordUnknownStaging(context, invocation, subcommand === "commit" ? "commit" : "add");
  else if (model?.reports === "discard" && !keepsFiles)
    recordUnknownDiscard({ context, invocation }, "switch");
  else if (model?.reports === "ignored-files") context.recordUnchecked(invocation, "ignored-files", name);
  else if (mayDropBranch(invocation)) context.recordUnchecked(invocation, "unknown-history", name);
  else if (!model && !keepsFiles) context.recordUnchecked(invocation, "unknown-files", name);
  const isElsewhere = subcommand === "clone" || subcommand === "init";
  context.copyTargets.mayRemoveRefs ||= !isElsewhere;
  if (command && !isElsewhere) recordUnknownChange(command);
  else
    context.recordOpaqueCommand(name, {
      changesTree: subcommand !== "init",
      mayChangeBranch: model?.reports === "discard",
    });
}

/** A subcommand that is not modeled may change anything that git holds. */
function recordUnknownChange({ context, changes, name }: GitCommand): void {
  changes.indexChanges.push({ isSelected: () => true, kind: "reset", time: context.time });
  changes.undoSaves();
  changes.recordRefChange(name);
  changes.shared.changedBy.stash ??= name;
  changes.changedBy.head ??= name;
  changes.changedBy.flags ??= name;
  context.recordOpaqueCommand(name, { changesTree: true, risksWork: true, mayChangeBranch: true });
}

/** A change to a reflog, or to a ref whose reflog holds the stashes, may drop the only copy of a content. */
function applyHistoryChange(command: GitCommand): void {
  const { context, invocation, changes, name } = command;
  context.recordUnchecked(invocation, "unknown-history", name);
  changes.shared.mayLoseHistory = true;
  recordUnknownChange(command);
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
  if (!isRead && !/^(?:user|color|commit)\./.test(first ?? "")) changes.shared.changedBy.config ??= name;
}

/** Without `--force`, git refuses to remove a file that has changes. */
function applyRemoval(command: GitCommand): void {
  const { context, changes, operands } = command;
  if (command.isDryRun) return;
  if (
    !command.hasOption("--cached") &&
    (command.hasOption("-f", "--force") || command.uncertainties.length > 0)
  )
    return recordDiscard(command, { pathspecs: operands, rewritesIndex: true, isRemoval: true });
  if (!command.hasOption("--cached")) recordOverlookedChanges(command, operands, "remove");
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
