// The git commands that replace tracked files.
import type { ShellWord } from "../../analysis/graph/model.ts";
import type { GitRepository } from "../../workspace/git/repository.ts";
import { type DiscardOperation, listLostFiles, type Uncertainty } from "../operations.ts";
import { visitUntrackedFiles } from "./git-clean.ts";
import type { GitCommand } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import type { PathSelector } from "./repository-changes.ts";

const MAX_SUBMODULE_DEPTH = 4;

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

/** Records the changes that a command loses although it keeps all others, since `--assume-unchanged` hides them. */
export function recordOverlookedChanges(
  command: GitCommand,
  pathspecs: ShellWord[] | undefined,
  action: DiscardOperation["action"],
): void {
  const { context, invocation, repository, changes } = command;
  if (changes.changedBy.flags) return recordUnknownDiscard(command, action);
  const isSelected = pathspecs && command.compilePathspecs(pathspecs);
  const isOverlooked = (path: string): boolean =>
    repository.isAssumedUnchanged(path) && isSelected?.(path) !== false;
  const inventory = new Inventory(context);
  for (const { path, worktreeState } of repository.listTrackedFiles(isOverlooked) ?? []) {
    const realPath = `${repository.rootPath}/${path}`;
    if (worktreeState !== "unchanged" || !context.overlay.isUntouched(realPath))
      inventory.addPath(realPath, true);
  }
  if (!inventory.hasOtherContent) return;
  const origin = context.describeOrigin(invocation, [], "superset");
  const texts = pathspecs?.map(({ text }) => text) ?? [];
  context.addOperation(() => ({
    type: "discard",
    ...origin,
    action,
    pathspecs: texts,
    selectedCount: 0,
    loss: inventory.toLoss(),
  }));
}

/** Maps each path at which the index differs from `revision`, or returns what keeps that from being established. */
export function compareWithRevision(
  { context, repository, changes }: GitCommand,
  revision: string,
): ReadonlyMap<string, boolean> | Uncertainty {
  const command = revision === "HEAD" ? undefined : changes.findRevisionChange(revision);
  if (command) return { kind: "command", name: command, risksWork: false };
  const { changedBy, switches, rewiredBranches, indexChanges, saves } = changes;
  const mayChangeBranch = Boolean(
    changedBy.head ?? changedBy.config ?? switches.length + rewiredBranches.size,
  );
  // A stash, and even a reset to the same commit, adds an entry to a reflog.
  const mayChangeReflog =
    changedBy.stash !== undefined || [...indexChanges, ...saves].some(({ time }) => time < context.time);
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
  const { context, invocation, repository, changes } = command;
  const { pathspecs, revision, rewritesIndex, isOverlay, isRemoval, movedBranch } = discard;
  const action = isRemoval ? "remove" : "reset";
  const isSelected = pathspecs ? command.compilePathspecs(pathspecs) : () => true;
  if (rewritesIndex)
    changes.indexChanges.push({
      isSelected: isSelected ?? (() => true),
      kind: isRemoval ? "remove" : "reset",
      time: context.time,
    });
  const inventory = new Inventory(context);
  const uncertainties = [...command.uncertainties, ...context.listEarlierUncertainties()];
  const comparison =
    revision === undefined ? new Map<string, boolean>() : compareWithRevision(command, revision);
  const differences = "kind" in comparison ? undefined : comparison;
  if (!differences) uncertainties.push(comparison as Uncertainty);
  const replacedPaths = new Set<string>();
  const isReplaced = (path: string): boolean =>
    !discard.isForSubmodules &&
    isSelected!(path) &&
    !(isOverlay && differences?.get(path) === false && !changes.changedBy.head);
  let selectedCount =
    isSelected && addChangedFiles(command, repository, isReplaced, inventory, replacedPaths, isRemoval);
  if (!isSelected || selectedCount === undefined) {
    context.recordOpaqueCommand(command.name, { changesTree: true });
    return recordUnknownDiscard(command, action);
  }

  // An untracked file is replaced by that of `revision`, and a staged deletion is undone.
  const staged = rewritesIndex ? repository.compareIndex("HEAD") : undefined;
  for (const [path, isInSource] of differences ?? []) {
    if (!isSelected(path)) continue;
    const realPath = `${repository.rootPath}/${path}`;
    replacedPaths.add(realPath);
    if (
      !isInSource ||
      (repository.isTracked(path) === true &&
        context.overlay.isUntouched(realPath) &&
        !context.overlay.mayBeDirectory(realPath))
    )
      continue;
    const obstaclePath = findObstacle(command, path);
    if (obstaclePath) inventory.addPath(obstaclePath, true);
    else if (staged?.has(path)) inventory.addState(realPath, "staged", repository);
    if (obstaclePath || staged?.has(path)) selectedCount++;
  }
  // An earlier `git add` makes untracked files subject to it too.
  for (const addition of changes.indexChanges.filter(({ kind }) => kind === "add"))
    visitUntrackedFiles(
      command,
      inventory,
      { includesIgnored: addition.isForced === true },
      (path, realPath) => {
        if (!isSelected(path) || !addition.isSelected(path)) return;
        inventory.addPath(realPath, true);
        replacedPaths.add(realPath);
        selectedCount!++;
      },
    );
  const entersSubmodules =
    discard.isForSubmodules ||
    isRemoval ||
    (!command.hasOption("--no-recurse-submodules") &&
      (command.hasOption("--recurse-submodules") || command.isEnabled("submodule.recurse")));
  const submodules = entersSubmodules ? repository.listSubmodules().filter(isSelected) : [];
  for (const path of submodules) {
    if (isRemoval) inventory.addPath(`${repository.rootPath}/${path}`, true);
    else
      selectedCount += addSubmoduleFiles(
        command,
        `${repository.rootPath}/${path}`,
        inventory,
        replacedPaths,
        0,
      );
  }
  if (repository.listSubmodules().length > 0) uncertainties.push(...command.listSettingUncertainties());

  const isDefinite = uncertainties.length === 0 && (!pathspecs || command.areExact(pathspecs));
  // Without `revision`, a file keeps its staged content.
  for (const path of replacedPaths)
    context.recordChange(path, { type: isRemoval ? "absent" : "committed" }, isDefinite && rewritesIndex);
  const origin = context.describeOrigin(invocation, [...uncertainties, ...inventory.uncertainties]);
  const saves = inventory
    .listSaves(repository)
    .filter(({ isComplete, subcommand }) => isComplete && subcommand !== "add");
  const keepsCommits = revision === undefined || revision === "HEAD";
  context.addOperation(() => {
    const loss = inventory.toLoss();
    const save = saves.find(({ isUndone }) => !isUndone);
    return {
      type: "discard",
      ...origin,
      action,
      pathspecs: pathspecs?.map(({ text }) => text) ?? [],
      selectedCount: selectedCount!,
      loss: {
        ...loss,
        savingSubcommand: loss.savingSubcommand ?? (save?.subcommand as typeof loss.savingSubcommand),
      },
      isFullySaved:
        save !== undefined &&
        keepsCommits &&
        submodules.length === 0 &&
        listLostFiles(loss).length === 0 &&
        !origin.uncertainties.some(({ risksWork }) => risksWork),
      movedBranch,
    };
  });
}

/** Returns the real path of what git removes to create the file `path`: that path, or a file in place of a parent. */
function findObstacle(
  { context: { overlay }, repository }: Pick<GitCommand, "context" | "repository">,
  path: string,
): string | undefined {
  let current = repository.rootPath;
  for (const name of path.split("/")) {
    current += `/${name}`;
    if (!overlay.mayExist(current)) return undefined;
    if (!overlay.mayBeDirectory(current)) break;
  }
  return current;
}

/** Adds the selected tracked files that differ from `HEAD`, or may by then. Returns the number of selected files. */
function addChangedFiles(
  { context }: GitCommand,
  repository: GitRepository,
  isSelected: PathSelector,
  inventory: Inventory,
  replacedPaths: Set<string>,
  isRemoval = false,
): number | undefined {
  const { overlay } = context;
  const files = repository.listTrackedFiles(isSelected);
  const staged = repository.compareIndex("HEAD");
  for (const { path, worktreeState } of files ?? []) {
    const realPath = `${repository.rootPath}/${path}`;
    const isUntouched = overlay.isUntouched(realPath);
    if (isUntouched && worktreeState === "unchanged" && staged?.has(path) === false) continue;
    if (isUntouched && worktreeState === "deleted" && !isRemoval)
      inventory.addState(realPath, "modified", repository);
    else if (isUntouched && !overlay.mayExist(realPath)) continue;
    else if (overlay.listEntries(realPath).some(({ type }) => type === "file" || type === "link"))
      inventory.addNewFile(realPath);
    if (!isUntouched || worktreeState !== "deleted") inventory.addPath(realPath, true);
    else if (!isRemoval) {
      const obstaclePath = findObstacle({ context, repository }, path);
      if (obstaclePath) inventory.addPath(obstaclePath, true);
    }
    replacedPaths.add(realPath);
  }
  return files?.length;
}

function addSubmoduleFiles(
  command: GitCommand,
  rootPath: string,
  inventory: Inventory,
  replacedPaths: Set<string>,
  depth: number,
): number {
  const { context } = command;
  if (!context.disk.getStatus(`${rootPath}/.git`)) return 0;
  const submodule = context.findRepository(rootPath);
  const isReadable = typeof submodule !== "string" && depth < MAX_SUBMODULE_DEPTH;
  const count = isReadable
    ? addChangedFiles(command, submodule, () => true, inventory, replacedPaths)
    : undefined;
  if (!isReadable || count === undefined) inventory.isComplete = false;
  if (!isReadable) return 0;
  context
    .getRepositoryChanges(submodule)
    .indexChanges.push({ isSelected: () => true, kind: "reset", time: context.time });
  return submodule
    .listSubmodules()
    .reduce(
      (sum, path) =>
        sum + addSubmoduleFiles(command, `${rootPath}/${path}`, inventory, replacedPaths, depth + 1),
      count ?? 0,
    );
}

/** Records what checking out `revision` does if git keeps uncommitted changes: it still replaces ignored files. */
export function recordTreeChange(command: GitCommand, revision: string): void {
  const { context, invocation, repository } = command;
  const differences = compareWithRevision(command, revision);
  // A pull fetches first. Git refuses a plain name that does not exist.
  const mayExist = context.opaqueCommands.length > 0 || !/^\w[\w./-]*$/.test(revision);
  const isUnchecked = "kind" in differences && (differences.kind === "command" || mayExist);
  if (isUnchecked || command.subcommand === "pull")
    context.recordUnchecked(invocation, "ignored-files", command.name);
  if ("kind" in differences) return context.recordOpaqueCommand(command.name, { changesTree: true });
  const inventory = new Inventory(context);
  const staged = repository.compareIndex("HEAD");
  for (const [path, isInSource] of differences) {
    const obstaclePath = isInSource && !repository.isTracked(path) ? findObstacle(command, path) : undefined;
    const obstacle = obstaclePath?.slice(repository.rootPath.length + 1);
    if (
      obstacle &&
      repository.mayBeIgnored(context.overlay.mayBeDirectory(obstaclePath!) ? `${obstacle}/` : obstacle)
    )
      inventory.addPath(obstaclePath!, true);
    if (!staged?.has(path))
      context.recordChange(`${repository.rootPath}/${path}`, { type: "committed" }, false);
  }
  const origin = context.describeOrigin(invocation, [], "superset");
  if (inventory.hasOtherContent)
    context.addOperation(() => ({
      type: "discard",
      ...origin,
      action: "switch",
      pathspecs: [],
      selectedCount: 0,
      loss: inventory.toLoss(),
    }));
}
