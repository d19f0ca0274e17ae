import { findAncestorIn, getParentPath, isWithin } from "../../text/paths.ts";
import type { FileState, GitRepository, RepositoryLookup } from "../../workspace/git/repository.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import { type Entry, isDirectoryEntry } from "../../workspace/overlay.ts";
import type { Exemption, FileCategory, Loss, Uncertainty } from "../operations.ts";
import type { WalkContext } from "../walk-context.ts";
import { findFileState } from "./copy-targets.ts";
import {
  findExemption,
  inspectBuildDirectory,
  isBuildDirectory,
  isInBuildDirectory,
  isSessionFile,
} from "./exemptions.ts";
import type { Save } from "./repository-changes.ts";

interface LostFile {
  /** Its category unless git holds its uncommitted content. */
  category: FileCategory;
  state?: FileState;
  repository?: GitRepository;
  /** The earlier commands that take its content. */
  saves?: Save[];
}

/** Collects what an operation destroys, wherever earlier commands have moved it from. Paths are real paths. */
export class Inventory {
  /** False if a directory was unreadable or a limit was exceeded. */
  isComplete = true;
  readonly exemptions = new Set<Exemption>();
  readonly uncertainties: Uncertainty[] = [];
  /** Whether something that is not exempt exists, if only a directory. */
  hasOtherContent = false;
  readonly #context: WalkContext;
  readonly #time: number;
  /** The time of the last command that was not understood. It may have undone an earlier save. */
  readonly #opaqueTime: number;
  readonly #files = new Map<string, LostFile>();
  readonly #sessionPaths = new Set<string>();
  readonly #buildPaths = new Set<string>();
  readonly #gitDirectories = new Set<string>();
  readonly #certainSaves = new Map<GitRepository, Save[]>();
  #directoryCount = 0;
  #hasNewFiles = false;
  #hasSessionWork = false;

  constructor(context: WalkContext) {
    this.#context = context;
    this.#time = context.time;
    this.#opaqueTime =
      context.opaqueCommands.findLast(({ changesTree, risksWork }) => risksWork || !changesTree)?.time ?? -1;
  }

  get isFull(): boolean {
    return this.#files.size > MAX_FILES || this.#directoryCount > MAX_FILES || this.#context.disk.isExpired();
  }

  /** Returns a function to call after the walk. It names an earlier command that has saved every change for good. */
  trackCompleteSaves(repository: GitRepository): () => Loss["savingSubcommand"] {
    const saves = this.#listSaves(repository).filter(({ isComplete }) => isComplete);
    return () => findSavingSubcommand(saves);
  }

  /** Lists the commits and stashes that have certainly happened in `repository`, and the additions to its index. */
  #listSaves(repository: GitRepository): Save[] {
    if (!this.#certainSaves.has(repository))
      this.#certainSaves.set(
        repository,
        this.#context.getRepositoryChanges(repository).listCertainSaves(this.#opaqueTime),
      );
    return this.#certainSaves.get(repository)!;
  }

  /** Adds everything that `path` may hold. Without `isRecursive`, a directory is left out. */
  addPath(path: string, isRecursive: boolean): void {
    const { overlay } = this.#context;
    if (!this.#checkLimits()) return;
    const entries = overlay.listEntries(path).filter((entry) => isRecursive || !isDirectoryEntry(entry));
    const changedNames = isRecursive ? overlay.listChangedNames(path) : new Set<string>();
    for (const entry of entries) this.#addEntry(entry, path, changedNames);
    for (const name of changedNames) this.addPath(`${path}/${name}`, true);
  }

  /** Adds a tracked file whose content an earlier command replaces. */
  addNewFile(path: string): void {
    this.#files.set(path, { category: "session" });
  }

  /** Adds a file that has no content, or none that could be compared. */
  addState(path: string, state: FileState, repository: GitRepository): void {
    this.#files.set(path, {
      category: state === "staged" ? "modified" : state,
      state,
      repository,
      saves: this.#findSaves(path, state, repository),
    });
  }

  listPaths(): string[] {
    return [...this.#files.keys()];
  }

  /** Call it after the walk. */
  toLoss(): Loss {
    const files = new Map<FileCategory, string[]>();
    let savingSubcommand: Loss["savingSubcommand"];
    for (const [path, file] of this.#files) {
      const subcommand = findSavingSubcommand(file.saves ?? []);
      const category = this.#getCategory(path, file, subcommand !== undefined);
      if (category === "saved") savingSubcommand ??= subcommand;
      if (!files.get(category)?.push(path)) files.set(category, [path]);
    }
    return {
      files,
      fileCount: this.#files.size,
      isComplete: this.isComplete,
      buildPaths: [...this.#buildPaths],
      gitDirectories: [...this.#gitDirectories],
      hasNewFiles: this.#hasNewFiles,
      hasSessionWork: this.#hasSessionWork,
      sessionPaths: [...this.#sessionPaths],
      savingSubcommand,
    };
  }

  #getCategory(
    path: string,
    { category, state, repository, saves = [] }: LostFile,
    isSaved: boolean,
  ): FileCategory {
    if (!repository || category === "unknown") return category;
    const changes = this.#context.getRepositoryChanges(repository);
    const isHeld = category === "committed" || state === "staged" || saves.length > 0;
    if (!isHeld) return category;
    if (findAncestorIn(this.#context.removedGitDirectories, repository.commonDirectory)) return "unversioned";
    if (changes.shared.mayLoseHistory) return "unknown";
    if (category === "committed" || isSaved) return isSaved ? "saved" : category;
    const addedAt = saves.findLast(({ subcommand }) => subcommand === "add")?.time;
    const relativePath = path.slice(repository.rootPath.length + 1);
    const isStaged =
      (state === "staged" || addedAt !== undefined) &&
      changes.keepsStagedContent(relativePath, this.#time, addedAt);
    return isStaged ? "staged" : category;
  }

  #addEntry(entry: Entry, path: string, changedNames: ReadonlySet<string>): void {
    const context = this.#context;
    if (entry.type === "unknown")
      this.uncertainties.push({ kind: "other", name: "what is moved there", risksWork: true });
    if (entry.type === "absent" || entry.type === "unknown") return;
    this.#hasNewFiles ||= entry.type === "disk" ? entry.isCopy === true : entry.type !== "directory";
    if (entry.type === "committed") return void (this.hasOtherContent = true);
    if (entry.type !== "disk" || entry.isCopy) return void this.exemptions.add("session");
    const exemption = findExemption(context, entry.path);
    if (exemption === "session") this.#recordSessionFile(entry.path);
    if (exemption === "session" && !isInBuildDirectory(context, entry.path))
      context.copyTargets.paths.add(entry.path);
    if (exemption === "temporary" || exemption === "session") return void this.exemptions.add(exemption);
    if (exemption && this.#isOnlyBuildOutput(entry.path, entry.kind === "directory")) return;
    const repository = context.findRepository(getParentPath(entry.path));
    if (entry.kind !== "other") context.copyTargets.paths.add(entry.path);
    if (/\/\.git\/(?!.*\.lock$)/.test(entry.path))
      this.#addGitDirectory(entry.path.replace(/(?<=\/\.git)\/.*/s, ""), false);
    if (entry.kind === "directory") this.#addDirectory(entry, repository, changedNames, entry.path !== path);
    else
      this.#addFile(
        entry.path,
        repository,
        entry.path !== path || !context.overlay.isOnlyCheckedOut(path),
        entry.edits !== undefined,
      );
  }

  #recordSessionFile(path: string): void {
    const { disk, copyTargets } = this.#context;
    const state = findFileState(this.#context, path);
    this.#hasSessionWork ||= state !== undefined && state !== "committed" && state !== "ignored";
    copyTargets.files.set(path, state === "committed");
    const status = disk.getStatus(path);
    if (state !== "committed" && status?.kind === "file" && status.size > 0) this.#sessionPaths.add(path);
  }

  #isOnlyBuildOutput(path: string, isDirectory: boolean): boolean {
    const verdict = inspectBuildDirectory(this.#context, path, isDirectory);
    if (verdict === "holds-data") return false;
    if (verdict === "too-large")
      this.uncertainties.push({ kind: "other", name: "the rest of so large a directory", risksWork: false });
    this.exemptions.add("build-output");
    this.#buildPaths.add(path);
    this.#context.copyTargets.excludedPaths.add(path);
    return true;
  }

  /** A file that `isChanged` by an earlier command may be absent from a commit or a stash. */
  #addFile(path: string, repository: RepositoryLookup, isChanged = false, isEdited = false): void {
    const { disk, workspace, copyTargets } = this.#context;
    const file: LostFile = { category: repository === "none" ? "unversioned" : "unknown" };
    if (typeof repository !== "string") {
      const state = repository.getFileState(path.slice(repository.rootPath.length + 1));
      file.repository = repository;
      file.state = isEdited && (state === "committed" || state === "staged") ? "modified" : state;
      file.category = file.state === "staged" ? "modified" : file.state;
      if (!isChanged && state !== "committed") file.saves = this.#findSaves(path, state, repository);
    }
    if (file.category !== "committed") {
      const status = disk.getStatus(path);
      if (!status) file.category = "unknown";
      else if (status.kind !== "file" || (status.size === 0 && !isEdited)) file.category = "empty";
      else if (isSessionFile(this.#context, path)) file.category = "session";
      if (file.category === "session") this.#recordSessionFile(path);
    }
    this.hasOtherContent ||=
      file.category !== "session" &&
      !(file.category === "empty" && workspace.sessionPaths.has(getParentPath(path)));
    this.#files.set(path, file);
    copyTargets.files.set(path, file.category === "committed");
  }

  #findSaves(path: string, state: FileState, repository: GitRepository): Save[] {
    const relativePath = path.slice(repository.rootPath.length + 1);
    const saves = this.#listSaves(repository);
    if (saves.length === 0 || repository.isAssumedUnchanged(relativePath)) return [];
    return saves.filter(({ takesFile }) => takesFile(relativePath, state));
  }

  /** `repository` is that of the parent of `rootPath`. The children in `skippedNames` are added through the overlay. */
  #addDirectory(
    { path: rootPath, edits }: Entry & { path: string },
    repository: RepositoryLookup,
    skippedNames: ReadonlySet<string>,
    isMoved: boolean,
  ): void {
    const context = this.#context;
    const pending = [{ path: rootPath, repository }];
    this.hasOtherContent ||= !context.workspace.sessionPaths.has(rootPath);
    if (!this.hasOtherContent) this.exemptions.add("session");
    for (let next; (next = pending.pop());) {
      const { path } = next;
      if (!this.#checkLimits()) return;
      this.#directoryCount++;
      if (path.endsWith("/.git")) {
        this.#addGitDirectory(path, true);
        continue;
      }
      const isBuildOutput =
        path !== rootPath &&
        typeof next.repository !== "string" &&
        isBuildDirectory(context, next.repository, path);
      if (isBuildOutput && this.#isOnlyBuildOutput(path, true)) continue;
      const listing = context.overlay.listDiskDirectory(path, MAX_FILES + 2);
      this.isComplete &&= listing.isComplete;
      if (!listing.isComplete && !context.disk.isExpired())
        context.copyTargets.obstacles.add(context.disk.listDirectory(path, 1) ? "too-many" : "unreadable");
      const owner = listing.entries.some(({ name }) => name === ".git")
        ? context.findRepository(path)
        : next.repository;
      const entries =
        path === rootPath ? listing.entries.filter(({ name }) => !skippedNames.has(name)) : listing.entries;
      const prefix = path === "/" ? "" : path;
      for (const { name, kind } of entries) {
        if (kind === "directory" || name === ".git") continue;
        if (!this.#checkLimits()) return;
        this.#addFile(`${prefix}/${name}`, owner, isMoved || edits !== undefined);
      }
      for (const { name, kind } of entries.toReversed())
        if (kind === "directory") pending.push({ path: `${prefix}/${name}`, repository: owner });
      if (typeof owner !== "string" && isWithin(owner.commonDirectory, rootPath))
        context.removedGitDirectories.add(owner.commonDirectory);
    }
  }

  /** Once a part of a git directory is gone, git may restore nothing. */
  #addGitDirectory(path: string, isWhole: boolean): void {
    this.#context.removedGitDirectories.add(path);
    if (isWhole) this.#gitDirectories.add(path);
    this.hasOtherContent = true;
  }

  /** Returns false, and marks the inventory as incomplete, if nothing more may be added. */
  #checkLimits(): boolean {
    const { isFull } = this;
    if (isFull) this.isComplete = false;
    return !isFull;
  }
}

function findSavingSubcommand(saves: Save[]): Loss["savingSubcommand"] {
  for (const { subcommand, isUndone } of saves) if (subcommand !== "add" && !isUndone) return subcommand;
  return undefined;
}
