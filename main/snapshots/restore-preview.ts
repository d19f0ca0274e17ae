// Compares saved entries with the disk. It writes nothing.
import { createHash } from "node:crypto";
import { readdirSync, readlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { MAX_SNAPSHOT_FILES } from "../../app/assessment/copy-plan.ts";
import { tryRead } from "../../app/text/errors.ts";
import { isWithin } from "../../app/text/paths.ts";
import type { Content, SavedEntry } from "./model.ts";
import {
  ABSENT_STATE,
  AncestorCache,
  catchProblem,
  DIRECTORY_MODE_MASK,
  FILE_MODE_MASK,
  hashFile,
  readDiskState,
  RestoreError,
} from "./restore-disk.ts";
import type { DiskEntry, RestoreItem, RestorePreview } from "./restore-model.ts";
import { type ContentReader, listLeafEntries, type SavedState } from "./restore-source.ts";

/** `.git`, in each spelling that a file system of macOS or Windows takes for it. */
const GIT_NAME_PATTERN = /^(?:\.git|git~1)[. ]*(?::.*)?$/is;
const IGNORABLE_PATTERN = /\p{Default_Ignorable_Code_Point}/gu;

interface PreviewOptions {
  readContent: ContentReader;
  /** The real path of the app's data directory. */
  dataDirectory: string;
  finishedAt?: number;
  /** Limits the preview to these entries, and the directories above them. */
  paths?: string[];
}

export function buildPreview(saved: SavedState, options: PreviewOptions): Promise<RestorePreview> {
  return new PreviewBuilder(saved, options).buildPreview();
}

class PreviewBuilder {
  readonly #saved: SavedState;
  readonly #options: PreviewOptions;
  readonly #ancestors = new AncestorCache();
  readonly #items = new Map<string, RestoreItem>();
  readonly #protectedDirectories = new Map<string, boolean>();

  constructor(saved: SavedState, options: PreviewOptions) {
    this.#saved = saved;
    this.#options = options;
  }

  async buildPreview(): Promise<RestorePreview> {
    const { entries, afterEntries: _afterEntries, ...details } = this.#saved;
    const { paths: selectedPaths } = this.#options;
    const leaves = new Set(listLeafEntries(entries));
    const directoryModes = new Map<string, number>();
    const absentDirectories = new Set<string>();
    let unchangedCount = 0;
    for (const entry of entries.values()) {
      const { path } = entry;
      if (selectedPaths && !selectedPaths.some((selected) => isWithin(selected, path))) continue;
      const item: RestoreItem = {
        path,
        entry,
        state: ABSENT_STATE,
        action: "create",
        displaced: [],
        isChangedSince: false,
      };
      let isChanged = true;
      item.problem = await catchProblem(async () => (isChanged = await this.#compareItem(item)));
      const isLeaf = leaves.has(entry);
      if (!isChanged) {
        if (isLeaf && entry.type !== "absent") unchangedCount++;
        continue;
      }
      if (entry.type === "directory" && item.action !== "mode") directoryModes.set(path, entry.mode);
      const isRemovedDirectory = entry.type === "absent" && item.state.type === "directory" && !item.problem;
      if (isRemovedDirectory) absentDirectories.add(path);
      // A directory is created or removed with the items below it, so it needs no item of its own.
      const isImplied = isRemovedDirectory
        ? tryRead(() => readdirSync(path).length) !== 0
        : !isLeaf && (item.action === "create" || item.problem);
      if (!isImplied && (!selectedPaths || selectedPaths.includes(path) || item.action === "replace"))
        this.#items.set(path, item);
    }
    const preview = {
      ...details,
      items: [...this.#items.values()],
      directoryModes,
      absentDirectories,
      unchangedCount,
    };
    return !selectedPaths ? preview : { ...preview, skipped: [], removedRefs: [] };
  }

  /** Completes `item`. Returns false if the disk already has its entry, and throws if it cannot be restored. */
  async #compareItem(item: RestoreItem): Promise<boolean> {
    const { path, entry } = item;
    const state = (item.state = this.#ancestors.readState(path));
    if (entry.type === "absent" && state.type === "absent") return false;
    if (entry.type === "absent") item.action = "remove";
    else if (state.type !== "absent") item.action = "replace";
    if (this.#isProtected(path)) throw new RestoreError("protected");
    if (state.type === "other") throw new RestoreError("obstructed");
    if (entry.type === "file") item.digest = await this.#hashContent(entry.content);
    if (await this.#hasContent(item, entry, item.digest)) {
      const mask = entry.type === "file" ? FILE_MODE_MASK : DIRECTORY_MODE_MASK;
      if (!("mode" in entry) || ((entry.mode ^ state.mode) & mask) === 0) return false;
      item.action = "mode";
    } else if (state.type === "directory" && entry.type !== "absent") {
      this.#listDisplaced(path, item.displaced);
    }
    const required = this.#findRequiredItem(path);
    item.requiredPath = required?.path;
    item.isChangedSince = required?.isChangedSince ?? (await this.#isChangedSince(item));
    return true;
  }

  /** Returns the item that replaces the link or file above `path`. Throws if there is one that no item replaces. */
  #findRequiredItem(path: string): RestoreItem | undefined {
    const ancestor = this.#ancestors.findNonDirectory(path);
    if (!ancestor || ancestor.state.type === "absent") return undefined;
    const item = this.#items.get(ancestor.path);
    if (item?.entry.type === "directory" && !item.problem) return item;
    throw new RestoreError(ancestor.state.type === "link" ? "link-in-path" : "obstructed");
  }

  async #isChangedSince(item: RestoreItem): Promise<boolean> {
    const { finishedAt = Infinity } = this.#options;
    // The status time of a directory also changes with its content.
    const states = [item, ...item.displaced].filter(({ state }) => state.type !== "directory");
    if (states.some(({ state }) => Math.floor(state.changedAt) > finishedAt)) return true;
    const after = this.#saved.afterEntries.get(item.path);
    if (!after || item.state.type === "directory") return false;
    let isSame = false;
    await catchProblem(async () => (isSame = await this.#hasContent(item, after)));
    return !isSame;
  }

  /** Whether the disk has `entry`, apart from its mode. */
  async #hasContent({ path, state }: DiskEntry, entry: SavedEntry, digest?: string): Promise<boolean> {
    if (state.type !== entry.type) return false;
    if (entry.type === "link") return readlinkSync(path) === entry.target;
    if (entry.type !== "file") return true;
    return (
      state.size === entry.size &&
      (await hashFile(path)) === (digest ?? (await this.#hashContent(entry.content)))
    );
  }

  async #hashContent(content: Content): Promise<string> {
    const hash = createHash("sha256");
    for await (const chunk of this.#options.readContent(content)) hash.update(chunk);
    return hash.digest("hex");
  }

  #listDisplaced(directory: string, displaced: DiskEntry[]): void {
    for (const name of readdirSync(directory)) {
      const path = `${directory}/${name}`;
      const state = readDiskState(path);
      // A name that is not valid UTF-8 reads as absent.
      const isSavable = state.type !== "other" && state.type !== "absent";
      if (!isSavable || displaced.length >= MAX_SNAPSHOT_FILES || this.#isProtected(path))
        throw new RestoreError("obstructed");
      if (state.type === "directory") this.#listDisplaced(path, displaced);
      displaced.push({ path, state });
    }
  }

  /** Whether `path` is, or is inside, a git directory or the app's data directory. */
  #isProtected(path: string): boolean {
    const parent = dirname(path);
    if (parent === path) return false;
    if (GIT_NAME_PATTERN.test(basename(path).replaceAll(IGNORABLE_PATTERN, ""))) return true;
    if (path.toLowerCase() === this.#options.dataDirectory.toLowerCase()) return true;
    if (!this.#protectedDirectories.has(parent))
      this.#protectedDirectories.set(parent, this.#isProtected(parent) || this.#isGitDirectory(parent));
    return this.#protectedDirectories.get(parent)!;
  }

  /** A bare repository, or one made with `--separate-git-dir`, can have any name. */
  #isGitDirectory(directory: string): boolean {
    const hasChild = (name: string): boolean =>
      this.#ancestors.readState(`${directory}/${name}`).type !== "absent";
    return ["HEAD", "objects", "refs"].every(hasChild);
  }
}
