import { getParentPath, isWithin } from "../../text/paths.ts";
import type { FileState, GitRepository, RepositoryLookup } from "../../workspace/git/repository.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { isBuildDirectory } from "./exemptions.ts";
import { MAX_FILES } from "./target-paths.ts";

/**
 * `unversioned`: in no repository, or in one that is deleted with it. `empty`: not committed, but without content to
 * lose, as a link or a FIFO is. `session`: not committed, and made by this agent session. `saved`: an earlier
 * command commits or stashes it.
 */
export type FileCategory = FileState | "unversioned" | "empty" | "session" | "saved";

const LOST_CATEGORIES: readonly FileCategory[] = ["modified", "untracked", "ignored", "unversioned"];

/** Counts the files that an operation destroys, by whether git can restore them. Paths are real paths. */
export class Inventory {
  fileCount = 0;
  /** False if a directory was unreadable or a limit was exceeded. */
  isComplete = true;
  /** Build output is not walked or counted. */
  readonly buildDirectories: string[] = [];
  /** The `.git` directories that are destroyed. */
  readonly gitDirectories: string[] = [];
  readonly #context: ConsequenceContext;
  readonly #paths = new Map<FileCategory, string[]>();
  readonly #losesIndex: boolean;
  #directoryCount = 0;

  /** `losesIndex`: git's index is destroyed too, so staged changes cannot be restored. */
  constructor(context: ConsequenceContext, { losesIndex = false } = {}) {
    this.#losesIndex = losesIndex;
    this.#context = context;
  }

  get isFull(): boolean {
    return this.fileCount > MAX_FILES || this.#directoryCount > MAX_FILES || this.#context.disk.isExpired();
  }

  getPaths(category: FileCategory): string[] {
    return this.#paths.get(category) ?? [];
  }

  /** Lists the files that git cannot restore, those with uncommitted changes first. */
  listLostPaths(): string[] {
    return LOST_CATEGORIES.flatMap((category) => this.getPaths(category));
  }

  /** Adds the file or the directory tree at `path`, if it exists. */
  addPath(path: string): void {
    const kind = this.#context.disk.getStatus(path)?.kind;
    if (!kind || !this.#checkLimits()) return;
    const repository = this.#context.findRepository(getParentPath(path));
    if (kind === "directory") this.addDirectory(path, repository);
    else this.addFile(path, repository);
  }

  addFile(path: string, repository: RepositoryLookup): void {
    const { disk, workspace } = this.#context;
    let category: FileCategory = repository === "none" ? "unversioned" : "unknown";
    if (typeof repository !== "string")
      category = repository.getFileState(path.slice(repository.rootPath.length + 1));
    if (typeof repository !== "string" && this.#context.vacatedPaths.has(repository.commonDirectory))
      category = "unversioned";
    else if (typeof repository !== "string" && this.#isSaved(path, repository)) category = "saved";
    if (category === "staged" && this.#losesIndex) category = "modified";
    if (category !== "committed" && category !== "staged" && category !== "saved") {
      const status = disk.getStatus(path);
      if (!status) category = "unknown";
      else if (status.kind !== "file" || status.size === 0) category = "empty";
      else if (workspace.sessionPaths.has(path)) category = "session";
    }
    this.fileCount++;
    if (!this.#paths.get(category)?.push(path)) this.#paths.set(category, [path]);
  }

  /** `repository` is that of the parent of `rootPath`. */
  addDirectory(rootPath: string, repository: RepositoryLookup): void {
    const context = this.#context;
    const pending = [{ path: rootPath, repository }];
    for (let next; (next = pending.pop());) {
      const { path } = next;
      if (!this.#checkLimits()) return;
      this.#directoryCount++;
      if (path.endsWith("/.git")) {
        this.gitDirectories.push(path);
        continue;
      }
      if (typeof next.repository !== "string" && isBuildDirectory(context, next.repository, path)) {
        this.buildDirectories.push(path);
        continue;
      }
      const { entries, isComplete } = context.listDirectory(path, MAX_FILES + 2);
      this.isComplete &&= isComplete;
      let owner = entries.some(({ name }) => name === ".git")
        ? context.findRepository(path)
        : next.repository;
      if (typeof owner !== "string" && isWithin(owner.commonDirectory, rootPath)) owner = "none";
      const prefix = path === "/" ? "" : path;
      for (const { name, kind } of entries) {
        if (kind === "directory" || name === ".git") continue;
        if (!this.#checkLimits()) return;
        this.addFile(`${prefix}/${name}`, owner);
      }
      for (const { name, kind } of entries.toReversed())
        if (kind === "directory") pending.push({ path: `${prefix}/${name}`, repository: owner });
    }
  }

  /** A file that has been moved away may be absent from the commit or stash. */
  #isSaved(path: string, repository: GitRepository): boolean {
    const { savedChanges, vacatedPaths } = this.#context;
    if (!savedChanges || findAncestorIn(vacatedPaths, path)) return false;
    return (
      savedChanges.findSavingSubcommand(repository, path.slice(repository.rootPath.length + 1)) !== undefined
    );
  }

  /** Returns false, and marks the inventory as incomplete, if nothing more may be added. */
  #checkLimits(): boolean {
    const { isFull } = this;
    if (isFull) this.isComplete = false;
    return !isFull;
  }
}
