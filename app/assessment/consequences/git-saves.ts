// The git commands that keep uncommitted content, and those that drop what was kept.
import type { ShellWord } from "../../analysis/graph/model.ts";
import type { FileState } from "../../workspace/git/repository.ts";
import { hasUnquotedExpansion } from "../shell-text.ts";
import { recordHeadMove } from "./git-branches.ts";
import { isCleanForced } from "./git-clean.ts";
import type { GitCommand } from "./git-command.ts";
import { recordOverlookedChanges } from "./git-discards.ts";
import { recordStaging } from "./git-staging.ts";
import type { PathSelector, Save } from "./repository-changes.ts";

const MAX_LISTED_STASHES = 5;
/** Each includes those before it. */
const STATES: FileState[] = ["staged", "modified", "untracked", "ignored"];

export function applyAdd(command: GitCommand): void {
  const { context, changes, operands } = command;
  if (command.isDryRun) return;
  recordStaging(command, "add");
  const isUpdate = command.hasOption("-u", "--update");
  const isForced = command.hasOption("-f", "--force");
  const isSelected =
    operands.length > 0 || command.invocation.argumentSource ? command.compilePathspecs(operands) : undefined;
  const isEligible: PathSelector = isUpdate ? command.compileTrackedPaths() : () => true;
  changes.indexChanges.push({
    isSelected: (path) => isEligible(path) && (isSelected?.(path) ?? true),
    kind: "add",
    isForced: isForced || command.uncertainties.length > 0 || context.overlay.hasChangedName(".gitignore"),
    time: context.time,
  });
  if (operands.length > 0 || isUpdate || command.hasOption("-A", "--all"))
    recordSave(command, "add", operands, isUpdate ? "modified" : isForced ? "ignored" : "untracked");
}

export function applyCommit(command: GitCommand): void {
  const { context, changes, operands } = command;
  const takesWorktree = command.hasOption("-a", "-am", "--all") || operands.length > 0;
  recordStaging(command, "commit");
  recordHeadMove(command);
  if (takesWorktree)
    changes.indexChanges.push({
      isSelected: command.compileTrackedPaths(),
      kind: "add",
      time: context.time,
    });
  if (command.hasOption("--amend")) changes.undoSaves("commit");
  recordSave(command, "commit", operands, takesWorktree ? "modified" : "staged");
}

export function applyStash(command: GitCommand): void {
  const { context, changes, operands } = command;
  const verb = command.tokens[0]?.type === "operand" ? operands[0]!.text : "push";
  if (/^(?:list|show|create)$/.test(verb)) return;
  if (verb === "drop" || verb === "clear") recordStashDrop(command, verb === "clear");
  else if (verb === "push" || verb === "save") {
    const pathspecs = verb === "save" ? [] : operands.slice(Number(command.tokens[0]?.type === "operand"));
    const includesUntracked = command.hasOption("-u", "--include-untracked");
    // The stash's own `git clean --force` then deletes nested repositories, which it has not saved.
    if ((includesUntracked || command.hasOption("-a", "--all")) && isCleanForced(command))
      context.recordUnchecked(command.invocation, "unknown-files", command.name);
    recordOverlookedChanges(command, pathspecs.length > 0 ? pathspecs : undefined, "reset");
    recordSave(
      command,
      "stash",
      pathspecs,
      includesUntracked ? "untracked" : command.hasOption("-a", "--all") ? "ignored" : "modified",
    );
  } else context.recordOpaqueCommand(`${command.name} ${verb}`, { changesTree: true, risksWork: true });
  if (verb !== "apply") changes.shared.changedBy.stash ??= command.name;
  if (/^(?:drop|clear|pop|branch)$/.test(verb)) {
    changes.undoSaves("stash");
    // A stash that the request makes has taken the staged content out of the index.
    if (changes.saves.some(({ subcommand }) => subcommand === "stash"))
      changes.indexChanges.push({ isSelected: () => true, kind: "reset", time: context.time });
  }
  if (verb === "branch") changes.switches.push({ branch: undefined, execution: context.execution });
}

/** `widestState` is the last of `STATES` that the command takes from the working tree. */
function recordSave(
  command: GitCommand,
  subcommand: Save["subcommand"],
  pathspecs: ShellWord[],
  widestState: FileState,
): void {
  const { context, changes, repository, directory } = command;
  const { time, execution } = context;
  const isSelected = compileSavedPaths(command, pathspecs);
  const startTime = context.opaqueCommands.at(-1)?.time ?? -1;
  const additions =
    subcommand === "add"
      ? []
      : changes.listCertainSaves(startTime).filter((save) => save.subcommand === "add");
  const removals = changes.indexChanges.filter(({ kind }) => kind !== "add");
  const hasOtherRules = context.overlay.hasChangedName(".gitignore");
  const takenStates = STATES.slice(0, STATES.indexOf(widestState) + 1);
  const isAdded = (path: string, state: FileState): boolean =>
    additions.some(
      (addition) =>
        addition.takesFile(path, state) &&
        !removals.some((removal) => removal.time > addition.time && removal.isSelected(path)),
    );
  /** Returns the state that `path` may have by then in which the fewest commands take it. */
  const getLaterState = (path: string, state: FileState): FileState => {
    const mayBeUnstaged = removals.some(
      (removal) =>
        removal.isSelected(path) &&
        (removal.kind === "remove" || repository.compareIndex("HEAD")?.has(path) !== false),
    );
    if (state === "ignored" || (state !== "untracked" && !mayBeUnstaged)) return state;
    return hasOtherRules || repository.mayBeIgnored(path) ? "ignored" : "untracked";
  };
  const takesFile: Save["takesFile"] = (path, state) =>
    isSelected?.(path) === true && (takenStates.includes(getLaterState(path, state)) || isAdded(path, state));
  const isWholeTree =
    pathspecs.length === 0 ||
    (directory === repository.rootPath && pathspecs.every(({ text }) => text === "."));
  const isComplete =
    isSelected !== undefined &&
    isWholeTree &&
    removals.length === 0 &&
    (widestState !== "staged" || additions.some((addition) => addition.isComplete));
  changes.saves.push({ subcommand, takesFile, isComplete, execution, time });
}

/** Returns undefined unless it is certain which paths `command` takes. */
function compileSavedPaths(command: GitCommand, pathspecs: ShellWord[]): PathSelector | undefined {
  const { invocation } = command;
  const isUnderstood =
    // An unquoted expansion can split into further options and pathspecs.
    !invocation.args.some(hasUnquotedExpansion) &&
    command.uncertainties.length === 0 &&
    command.areExact(pathspecs) &&
    !invocation.parent &&
    command.listSettingUncertainties().length === 0;
  if (!isUnderstood) return undefined;
  return pathspecs.length > 0 ? command.compilePathspecs(pathspecs) : () => true;
}

function recordStashDrop(command: GitCommand, dropsAll: boolean): void {
  const { context, invocation, repository, changes } = command;
  const stashIndex = command.getStashIndex(command.operands[1]);
  const isSelected = (index: number): boolean =>
    dropsAll ? index < MAX_LISTED_STASHES : index === stashIndex;
  // A command that adds or removes a stash renumbers the others.
  const stashes =
    stashIndex === undefined || changes.shared.changedBy.stash || invocation.argumentSource
      ? undefined
      : repository.listStashes(isSelected);
  const selected = stashes?.filter((_stash, index) => isSelected(index)) ?? [];
  context.addOperation({
    type: "stash-drop",
    ...context.describeOrigin(
      invocation,
      stashes ? context.listEarlierUncertainties() : [],
      stashes ? "exact" : "unknown",
    ),
    dropsAll,
    droppedCount: dropsAll ? (stashes?.length ?? 0) : selected.length,
    stashes: selected.map(({ message, paths }) => ({
      message,
      paths: paths?.map((path) => `${repository.rootPath}/${path}`),
    })),
  });
}
