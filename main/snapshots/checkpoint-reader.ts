// The state of each path at a checkpoint: its own records, over the trees of its base commits.
import { constants } from "node:fs";
import { InputError, tryRead } from "../../app/text/errors.ts";
import { findAncestorIn, getBaseName, getParentPath, isWithin } from "../../app/text/paths.ts";
import { GITLINK_MODE, LINK_MODE } from "../../app/workspace/git/index-file.ts";
import { isTree, type TreeEntry } from "../../app/workspace/git/trees.ts";
import { openObjectStore, readGitContent, TreeReader } from "./git-content.ts";
import type { BaseCommit, Manifest, SavedEntry, SkippedPath, SkipReason } from "./model.ts";

/** Something may or may not have been at `path`, so a restore must leave it alone. */
export interface UnknownState extends Pick<SkippedPath, "path" | "status"> {
  type: "unknown";
  reason: SkipReason | "excluded";
  /** Set if it is unknown because a directory above `path` is. */
  isInherited?: true;
}

export type PathState = SavedEntry | UnknownState;

/** Returns the permission bits that a checkpoint implies for a file or a directory of a base commit. */
export function getImpliedMode(entry: TreeEntry, umask: number): number {
  return (isTree(entry) || entry.mode & constants.S_IXUSR ? 0o777 : 0o666) & ~umask;
}

/** It keeps git's files as it first saw them, so it serves one job. */
export class CheckpointReader {
  readonly root: string;
  readonly #records = new Map<string, PathState>();
  /** For each directory with a record below it, the names that lead to one. */
  readonly #recordedNames = new Map<string, Set<string>>();
  readonly #bases: Map<string, BaseCommit>;
  readonly #treeReaders = new Map<BaseCommit, TreeReader | undefined>();

  /** Throws unless `manifest` is that of a checkpoint. */
  constructor({ root, entries, skipped, checkpoint }: Manifest) {
    if (!checkpoint) throw new InputError("The snapshot is not a checkpoint");
    this.root = root;
    this.#bases = new Map(checkpoint.bases.map((base) => [base.path, base]));
    for (const path of checkpoint.excludedPaths)
      this.#addRecord({ path, type: "unknown", reason: "excluded" });
    for (const record of skipped) this.#addRecord({ ...record, type: "unknown" });
    for (const entry of entries) if (!this.#records.has(entry.path)) this.#addRecord(entry);
  }

  /** Returns an entry of type `absent` only if the checkpoint proves that nothing was at `path`. */
  getState(path: string): PathState {
    return (
      this.#findRecordedState(path) ??
      tryRead(() => this.#readBaseEntry(path)) ?? { path, type: "unknown", reason: "unreadable" }
    );
  }

  /**
   * Returns a text that is equal in two checkpoints only if everything below `path` is, apart from the names that
   * `listRecordedNames` returns, or else undefined.
   */
  getTreeKey(path: string): string | undefined {
    if ((this.#findRecordedState(path)?.type ?? "directory") !== "directory") return undefined;
    const found = tryRead(() => this.#findTreeEntry(path));
    return found && `${found.entry.id} ${found.entry.mode} ${found.base.umask}`;
  }

  /** Lists the names in the directory `path` that have a record at or below them. */
  listRecordedNames(path: string): string[] {
    return [...(this.#recordedNames.get(path) ?? [])];
  }

  /** Lists the names in the directory `path` that a record or a base commit has. `isComplete` is false if git has lost the latter. */
  listNames(path: string): { names: string[]; isComplete: boolean } {
    const state = this.#findRecordedState(path);
    const base = state && state.type !== "directory" ? undefined : this.#findBase(path);
    const treeNames = base
      ? tryRead(() => [
          ...this.#getTreeReader(base)
            .listDirectory(path.slice(base.path.length + 1))
            .keys(),
        ])
      : [];
    return {
      names: [...this.listRecordedNames(path), ...(treeNames ?? [])],
      isComplete: treeNames !== undefined,
    };
  }

  hasRecord(path: string): boolean {
    return this.#records.has(path);
  }

  #addRecord(record: PathState): void {
    this.#records.set(record.path, record);
    for (let path = record.path; path.length > this.root.length; path = getParentPath(path)) {
      const names = this.#recordedNames.get(getParentPath(path));
      this.#recordedNames.set(getParentPath(path), (names ?? new Set<string>()).add(getBaseName(path)));
      if (names) break;
    }
  }

  #findRecordedState(path: string): PathState | undefined {
    if (!isWithin(path, this.root)) return { path, type: "unknown", reason: "excluded" };
    for (let current = path; current.length >= this.root.length; current = getParentPath(current)) {
      const record = this.#records.get(current);
      if (record && current === path) return record;
      if (!record || record.type === "directory") continue;
      // Only a regular file has a status, and nothing is below one.
      return record.type === "unknown" && !record.status
        ? { ...record, path, isInherited: true }
        : { path, type: "absent" };
    }
    return undefined;
  }

  #readBaseEntry(path: string): SavedEntry {
    const found = this.#findTreeEntry(path);
    // The directory of a submodule has a record if it exists.
    if (!found || found.entry.mode === GITLINK_MODE) return { path, type: "absent" };
    const { base, entry } = found;
    const mode = getImpliedMode(entry, base.umask);
    if (isTree(entry)) return { path, type: "directory", mode };
    const { objects } = this.#getTreeReader(base);
    const content = { objectId: entry.id, gitRoot: base.gitRoot };
    if (entry.mode === LINK_MODE)
      return { path, type: "link", target: readGitContent(content, objects).toString() };
    const size = objects.readObjectSize(entry.id);
    return { path, type: "file", mode, size, modifiedAt: 0, statusKey: "", content };
  }

  #findBase(path: string): BaseCommit | undefined {
    return this.#bases.get(findAncestorIn(this.#bases, path) ?? "");
  }

  #findTreeEntry(path: string): { base: BaseCommit; entry: TreeEntry } | undefined {
    const base = this.#findBase(path);
    const entry = base && this.#getTreeReader(base).findEntry(path.slice(base.path.length + 1));
    return entry && { base, entry };
  }

  #getTreeReader(base: BaseCommit): TreeReader {
    const { gitRoot, treeId } = base;
    if (!this.#treeReaders.has(base))
      this.#treeReaders.set(
        base,
        tryRead(() => new TreeReader(openObjectStore(gitRoot, treeId), treeId)),
      );
    const reader = this.#treeReaders.get(base);
    if (!reader) throw new InputError(`The objects of ${gitRoot} cannot be listed`);
    return reader;
  }
}
