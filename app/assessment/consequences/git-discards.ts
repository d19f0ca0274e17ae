// The git commands that replace tracked files.
import type { ShellWord } from "../../analysis/graph/model.ts";
import { type DiscardOperation, listLostFiles, type Uncertainty } from "../operations.ts";
import { logUnknownCheckout } from "./git-changes.ts";
import { recordTargets } from "./copy-targets.ts";
import type { GitCommand } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import { findObstacle, listUnindexedPaths, ReplacedFiles } from "./replaced-files.ts";
import type { PathSelector } from "./repository-changes.ts";
import { mayBeUntracked, mayChangeRulesFor } from "./untracked-files.ts";

/** What a command that rewrites tracked files replaces. */
export interface Discard {
  /** Undefined for the whole working tree. */
  pathspecs?: ShellWord[];
  /** The revision that the files come from, or undefined for the index. It is empty if it is computed. */
  revision?: string;
  /** The index is rewritten too, so staged changes are lost. */
  rewritesIndex: boolean;
  /** Files that `revision` lacks are left alone. */
  isOverlay?: boolean;
  /** The selected files are deleted, so one that is already deleted loses nothing. */
  isRemoval?: boolean;
  /** Only the files of the selected submodules are replaced. */
  isForSubmodules?: boolean;
  mayDropCommits?: boolean;
  movedBranch?: DiscardOperation["movedBranch"];
}

/** Records a discard whose files could not be established. */
export function recordUnknownDiscard(
  { context, invocation }: Pick<GitCommand, "context" | "invocation">,
  action: DiscardOperation["action"],
): void {
  context.addOperation({
    type: "discard",
    ...context.describeOrigin(invocation, [], "unknown"),
    action,
    pathspecs: [],
    selectedCount: 0,
  });
}

/**
 * Records what a command loses although it keeps or refuses all other changes: those that `--assume-unchanged` hides,
 * for a removal those to a conflicted file, and for a reset whatever is in the way of a tracked file.
 */
export function recordOverlookedChanges(
  command: GitCommand,
  pathspecs: ShellWord[] | undefined,
  action: "reset" | "remove",
): void {
  const { context, invocation, repository, changes } = command;
  const { overlay } = context;
  const isSelected = (pathspecs && command.compilePathspecs(pathspecs)) ?? (() => true);
  const files = changes.changedBy.flags ? undefined : repository.listTrackedFiles(isSelected);
  if (!files) return context.recordUnchecked(invocation, "unknown-files", command.name);
  const inventory = new Inventory(context);
  // A reset also restores the files of `HEAD` that the index lacks.
  const unindexedFiles = listUnindexedPaths(repository)
    .filter((path) => isSelected(path))
    .map((path) => ({ path, worktreeState: "deleted" }));
  for (const { path, worktreeState } of [...files, ...unindexedFiles]) {
    const realPath = `${repository.rootPath}/${path}`;
    if (worktreeState === "unchanged" && overlay.isUntouched(realPath)) continue;
    const obstaclePath = action === "reset" ? findObstacle(overlay, repository.rootPath, path) : undefined;
    if (obstaclePath && (obstaclePath !== realPath || overlay.mayBeDirectory(realPath)))
      inventory.addPath(obstaclePath, true);
    else if (action === "remove" && repository.isConflicted(path)) inventory.addPath(realPath, true);
    else if (repository.isAssumedUnchanged(path) && !repository.skipsWorktree(path))
      inventory.addPath(realPath, true);
  }
  if (inventory.hasOtherContent) addPossibleLoss(command, action, inventory);
}

/** Maps each path at which the index differs from `revision`, or returns what keeps that from being established. */
function compareWithRevision(
  { context, repository, changes }: GitCommand,
  revision: string,
): ReadonlyMap<string, boolean> | Uncertainty {
  const command = revision === "HEAD" ? undefined : changes.findRevisionChange(revision);
  if (command) return { kind: "command", name: command, risksWork: false };
  const { changedBy, shared, switches, rewiredBranches, indexChanges, saves } = changes;
  const mayChangeBranch = Boolean(
    changedBy.head ?? shared.changedBy.config ?? switches.length + rewiredBranches.size,
  );
  // A stash, and even a reset to the same commit, adds an entry to a reflog.
  const mayChangeReflog =
    shared.changedBy.stash !== undefined ||
    [...indexChanges, ...saves].some(({ time }) => time < context.time);
  const isStale =
    (mayChangeBranch && /^-$|@\{/.test(revision)) || (mayChangeReflog && /@\{\d/.test(revision));
  return (
    (isStale ? undefined : repository.compareIndex(revision)) ?? {
      kind: "revision",
      name: revision || "the revision",
      risksWork: false,
    }
  );
}

export function recordDiscard(command: GitCommand, discard: Discard): void {
  const { context, repository, changes } = command;
  const { pathspecs, revision, rewritesIndex, isRemoval = false } = discard;
  const isSelected = pathspecs ? command.compilePathspecs(pathspecs) : () => true;
  if (rewritesIndex)
    changes.indexChanges.push({
      isSelected: isSelected ?? (() => true),
      kind: isRemoval ? "remove" : "reset",
      time: context.time,
    });
  const uncertainties = [...command.uncertainties, ...context.listEarlierUncertainties()];
  const comparison = revision === undefined ? undefined : compareWithRevision(command, revision);
  const isUncompared = comparison !== undefined && "kind" in comparison;
  if (isUncompared) {
    uncertainties.push(comparison);
    changes.changedBy.files ??= command.name;
  }
  if (isUncompared || uncertainties.some(({ risksWork }) => risksWork))
    logUnknownCheckout(command, isSelected);
  const differences = comparison && !isUncompared ? comparison : new Map<string, boolean>();
  const files = isSelected && collectReplacedFiles(command, discard, isSelected, differences);
  if (!files) {
    context.recordOpaqueCommand(command.name, { changesTree: true });
    return recordUnknownDiscard(command, isRemoval ? "remove" : "reset");
  }
  const submodules = entersSubmodules(command, discard) ? repository.listSubmodules().filter(isSelected) : [];
  for (const path of submodules) files.addSubmodule(`${repository.rootPath}/${path}`);
  if (repository.listSubmodules().length > 0) uncertainties.push(...command.listSettingUncertainties());

  // Unless the index is rewritten, a file keeps its staged content.
  const isDefinite = rewritesIndex && uncertainties.length === 0 && command.areExact(pathspecs ?? []);
  recordTargets(context, files.realPaths);
  if (rewritesIndex && files.hasStagedVersion) context.copyTargets.obstacles.add("staged-version");
  for (const path of files.realPaths)
    context.recordChange(path, { type: isRemoval ? "absent" : "committed" }, isDefinite);
  for (const [path, isInRevision] of differences)
    if (rewritesIndex && isSelected(path)) changes.recordCheckout(path, isInRevision);
  const mayBeFullySaved = submodules.length === 0 && (revision === undefined || revision === "HEAD");
  addDiscardOperation(command, discard, files, uncertainties, mayBeFullySaved);
}

/** Returns undefined if the tracked files cannot be listed. */
function collectReplacedFiles(
  command: GitCommand,
  { isForSubmodules, isOverlay, isRemoval = false, rewritesIndex }: Discard,
  isSelected: PathSelector,
  differences: ReadonlyMap<string, boolean>,
): ReplacedFiles | undefined {
  const files = new ReplacedFiles(command, isRemoval);
  if (isForSubmodules) return files;
  const isLeftAlone = (path: string): boolean =>
    isOverlay === true && differences.get(path) === false && !command.changes.changedBy.head;
  if (!files.addTrackedFiles(command.repository, (path) => isSelected(path) && !isLeftAlone(path)))
    return undefined;
  files.addRevisionFiles(differences, (path) => isSelected(path) && !isLeftAlone(path), rewritesIndex);
  files.addNewlyTrackedFiles(isSelected);
  return files;
}

function entersSubmodules(command: GitCommand, { isForSubmodules, isRemoval }: Discard): boolean {
  if (isForSubmodules || isRemoval) return true;
  if (command.hasOption("--recurse-submodules")) return true;
  return !command.hasOption("--no-recurse-submodules") && command.isEnabled("submodule.recurse");
}

function addDiscardOperation(
  { context, invocation, repository }: GitCommand,
  { pathspecs = [], isRemoval, movedBranch, mayDropCommits }: Discard,
  { inventory, selectedCount }: ReplacedFiles,
  uncertainties: Uncertainty[],
  mayBeFullySaved: boolean,
): void {
  const origin = context.describeOrigin(invocation, [...uncertainties, ...inventory.uncertainties]);
  const findCompleteSave = inventory.trackCompleteSaves(repository);
  context.addOperation(() => {
    const loss = inventory.toLoss();
    const savingSubcommand = findCompleteSave();
    return {
      type: "discard",
      ...origin,
      action: isRemoval ? "remove" : "reset",
      pathspecs: pathspecs.map(({ text }) => text),
      selectedCount,
      loss: { ...loss, savingSubcommand: loss.savingSubcommand ?? savingSubcommand },
      isFullySaved:
        mayBeFullySaved &&
        savingSubcommand !== undefined &&
        listLostFiles(loss).length === 0 &&
        !origin.uncertainties.some(({ risksWork }) => risksWork),
      movedBranch,
      mayDropCommits,
    };
  });
}

/** Records what checking out `revision` does if git keeps uncommitted changes: it still replaces ignored files. */
export function recordTreeChange(command: GitCommand, revision: string): void {
  const { context, invocation, repository, changes } = command;
  const differences = compareWithRevision(command, revision);
  // Git refuses a plain name that does not exist. A pull fetches first.
  const mayExist = context.opaqueCommands.length > 0 || !/^\w[\w./-]*$/.test(revision);
  const isUnchecked = "kind" in differences && (differences.kind === "command" || mayExist);
  if (isUnchecked || command.subcommand === "pull")
    context.recordUnchecked(invocation, "ignored-files", command.name);
  if ("kind" in differences) return context.recordOpaqueCommand(command.name, { changesTree: true });
  const inventory = new Inventory(context);
  const staged = repository.compareIndex("HEAD");
  // After an earlier checkout, the revision may also bring back a file that the index has now.
  const removedPaths = [...changes.checkedOutPaths].flatMap(([path, state]) =>
    state === "removed" && !differences.has(path) ? path : [],
  );
  for (const [path, isInRevision] of [
    ...differences,
    ...removedPaths.map((other) => [other, true] as const),
  ]) {
    const obstaclePath = isInRevision ? findIgnoredObstacle(command, path) : undefined;
    if (obstaclePath) inventory.addPath(obstaclePath, true);
    if (staged?.has(path)) continue;
    context.recordChange(`${repository.rootPath}/${path}`, { type: "committed" }, false);
    changes.recordCheckout(path, isInRevision);
  }
  if (inventory.hasOtherContent) addPossibleLoss(command, "switch", inventory);
}

/** Returns the real path of what may be ignored by then, and be in the way of the file `path`. */
function findIgnoredObstacle(command: GitCommand, path: string): string | undefined {
  const { context, repository } = command;
  const realPath = mayBeUntracked(command, path)
    ? findObstacle(context.overlay, repository.rootPath, path)
    : undefined;
  if (!realPath) return undefined;
  const obstacle = realPath.slice(repository.rootPath.length + 1);
  // Git removes a directory whose files are all ignored, and in a sparse checkout it replaces any untracked file.
  const mayBeIgnored =
    command.isEnabled("core.sparsecheckout") ||
    context.overlay.mayBeDirectory(realPath) ||
    repository.mayBeIgnored(obstacle) ||
    mayChangeRulesFor(command, obstacle);
  return mayBeIgnored ? realPath : undefined;
}

function addPossibleLoss(
  { context, invocation }: GitCommand,
  action: DiscardOperation["action"],
  inventory: Inventory,
): void {
  const origin = context.describeOrigin(invocation, [], "superset");
  context.addOperation(() => ({
    type: "discard",
    ...origin,
    action,
    pathspecs: [],
    selectedCount: 0,
    loss: inventory.toLoss(),
  }));
}
