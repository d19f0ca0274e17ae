import type { GitRepository } from "../../workspace/git/repository.ts";
import type { Overlay } from "../../workspace/overlay.ts";
import type { GitCommand } from "./git-command.ts";
import { Inventory } from "./inventory.ts";
import type { PathSelector } from "./repository-changes.ts";
import { listUntrackedFiles } from "./untracked-files.ts";

const MAX_SUBMODULE_DEPTH = 4;

/** Collects the files that one git command rewrites or removes. */
export class ReplacedFiles {
  readonly inventory: Inventory;
  /** Those whose content changes. */
  readonly realPaths = new Set<string>();
  /** The number of selected files, whether or not they are changed. */
  selectedCount = 0;
  /** The index holds a version of some selected file that is neither committed nor in the working tree. */
  hasStagedVersion = false;
  readonly #command: GitCommand;
  readonly #isRemoval: boolean;

  constructor(command: GitCommand, isRemoval: boolean) {
    this.inventory = new Inventory(command.context);
    this.#command = command;
    this.#isRemoval = isRemoval;
  }

  /** Adds the selected tracked files that differ from `HEAD`, or may by then. Returns false if they cannot be listed. */
  addTrackedFiles(repository: GitRepository, isSelected: PathSelector): boolean {
    const { overlay } = this.#command.context;
    const files = repository.listTrackedFiles(isSelected);
    const staged = repository.compareIndex("HEAD");
    for (const { path, worktreeState } of files ?? []) {
      const realPath = `${repository.rootPath}/${path}`;
      const isUntouched = overlay.isUntouched(realPath);
      if (isUntouched && worktreeState === "unchanged" && staged?.has(path) === false) continue;
      this.hasStagedVersion ||= worktreeState !== "unchanged" && staged?.has(path) !== false;
      // Restoring a deleted file discards its deletion.
      if (isUntouched && worktreeState === "deleted" && !this.#isRemoval)
        this.inventory.addState(realPath, "modified", repository);
      if (overlay.listEntries(realPath).some(({ type }) => type === "file" || type === "link"))
        this.inventory.addNewFile(realPath);
      this.#addPath(repository, path);
    }
    this.selectedCount += files?.length ?? 0;
    return files !== undefined;
  }

  /** Adds what the files of a revision replace. `differences` is what `compareIndex` returns for it. */
  addRevisionFiles(
    differences: ReadonlyMap<string, boolean>,
    isSelected: PathSelector,
    rewritesIndex: boolean,
  ): void {
    const { context, repository } = this.#command;
    const staged = rewritesIndex ? repository.compareIndex("HEAD") : undefined;
    for (const [path, isInRevision] of differences) {
      if (!isSelected(path)) continue;
      const realPath = `${repository.rootPath}/${path}`;
      this.realPaths.add(realPath);
      const isPlainTrackedFile =
        repository.isTracked(path) === true &&
        context.overlay.isUntouched(realPath) &&
        !context.overlay.mayBeDirectory(realPath);
      if (!isInRevision || isPlainTrackedFile) continue;
      const hasObstacle = this.#addPath(repository, path);
      // A staged deletion is undone.
      if (!hasObstacle && staged?.has(path)) this.inventory.addState(realPath, "staged", repository);
      if (hasObstacle || staged?.has(path)) this.selectedCount++;
    }
  }

  /** Adds the selected files that only an earlier command, such as `git add` or `git checkout`, puts in the index. */
  addNewlyTrackedFiles(isSelected: PathSelector): void {
    const { context, repository, changes } = this.#command;
    const addedPaths = changes.indexChanges
      .filter(({ kind }) => kind === "add")
      .flatMap((addition) => {
        const selection = { includesIgnored: addition.isForced === true, entersBuildDirectories: true };
        return listUntrackedFiles(this.#command, this.inventory, selection).paths.filter(addition.isSelected);
      });
    const checkedOutPaths = [...changes.checkedOutPaths.keys()].filter((path) => !repository.isTracked(path));
    // A reset brings back the entries of `HEAD` that the index lacks now.
    const resets = changes.indexChanges.filter(({ kind, time }) => kind !== "add" && time < context.time);
    const resetPaths = (resets.length > 0 ? listUnindexedPaths(repository) : []).filter((path) =>
      resets.some((reset) => reset.isSelected(path)),
    );
    for (const path of new Set([...addedPaths, ...checkedOutPaths, ...resetPaths]))
      if (isSelected(path) && this.#addPath(repository, path)) this.selectedCount++;
  }

  addSubmodule(rootPath: string, depth = 0): void {
    const { context } = this.#command;
    if (this.#isRemoval) return this.inventory.addPath(rootPath, true);
    if (!context.disk.getStatus(`${rootPath}/.git`)) return;
    const submodule = context.findRepository(rootPath);
    if (typeof submodule === "string" || depth >= MAX_SUBMODULE_DEPTH)
      return void (this.inventory.isComplete = false);
    if (!this.addTrackedFiles(submodule, () => true)) this.inventory.isComplete = false;
    context
      .getRepositoryChanges(submodule)
      .indexChanges.push({ isSelected: () => true, kind: "reset", time: context.time });
    for (const path of submodule.listSubmodules()) this.addSubmodule(`${rootPath}/${path}`, depth + 1);
  }

  /** Returns whether something may be in the way of the file `path`. */
  #addPath({ rootPath }: GitRepository, path: string): boolean {
    const realPath = `${rootPath}/${path}`;
    const obstaclePath = findObstacle(this.#command.context.overlay, rootPath, path);
    this.realPaths.add(realPath);
    if (obstaclePath) this.inventory.addPath(this.#isRemoval ? realPath : obstaclePath, true);
    return obstaclePath !== undefined;
  }
}

/** Lists the files of `HEAD` that the index lacks. */
export function listUnindexedPaths(repository: GitRepository): string[] {
  return [...(repository.compareIndex("HEAD") ?? [])].flatMap(([path, isInHead]) =>
    isInHead && !repository.hasIndexEntry(path) ? path : [],
  );
}

/** Returns the real path of what git removes to create the file `path`: that path, or a file in place of a parent. */
export function findObstacle(overlay: Overlay, rootPath: string, path: string): string | undefined {
  let current = rootPath;
  for (const name of path.split("/")) {
    current += `/${name}`;
    const entries = overlay.listEntries(current).filter(({ type }) => type !== "absent");
    if (entries.length === 0) return undefined;
    if (entries.some((entry) => entry.type === "disk" && entry.kind !== "directory")) break;
  }
  return current;
}
