import { InputError } from "../../text/errors.ts";
import { DIRECTORY_MODE, getEntryId, type GitIndex } from "./index-file.ts";
import type { ObjectStore } from "./object-store.ts";

const MAX_TREE_DEPTH = 200;

export interface TreeEntry {
  mode: number;
  id: string;
}

/** A file or submodule that differs between two snapshots. `path` is relative to the root of the working tree. */
export interface PathChange {
  path: string;
  /** Undefined if that snapshot has no file or submodule at `path`. */
  oldMode: number | undefined;
  newMode: number | undefined;
}

/** Lists the changes from the tree `rootId` to `index`. An undefined id is the empty tree. */
export function compareTreeWithIndex(
  objects: ObjectStore,
  rootId: string | undefined,
  index: GitIndex,
): PathChange[] {
  if (rootId !== undefined && index.treeIds.get("") === rootId) return [];
  const equalDirectories = new Set<string>();
  const treeFiles = new Map(
    listTreeFiles(
      objects,
      rootId,
      "",
      (id, prefix) => index.treeIds.get(prefix) === id && Boolean(equalDirectories.add(prefix)),
    ),
  );
  const changes: PathChange[] = [];
  for (const entry of index.entries) {
    const { path, mode, isConflicted } = entry;
    if (path === changes.at(-1)?.path) continue;
    const treeFile = treeFiles.get(path);
    treeFiles.delete(path);
    const isEqual = treeFile
      ? !isConflicted && treeFile.mode === mode && treeFile.id === getEntryId(index, entry)
      : hasAncestorIn(equalDirectories, path);
    if (!isEqual) changes.push({ path, oldMode: treeFile?.mode, newMode: mode });
  }
  for (const [path, { mode }] of treeFiles) changes.push({ path, oldMode: mode, newMode: undefined });
  return changes;
}

/** Yields each file and submodule below the tree `id`, whose path is `prefix`, except in the trees that are skipped. */
export function* listTreeFiles(
  objects: ObjectStore,
  id: string | undefined,
  prefix: string,
  isSkipped?: (id: string, prefix: string) => boolean,
): Generator<[path: string, entry: TreeEntry]> {
  for (const [name, entry] of readTree(objects, id, prefix)) {
    if (!isTree(entry)) yield [prefix + name, entry];
    else if (!isSkipped?.(entry.id, `${prefix}${name}/`))
      yield* listTreeFiles(objects, entry.id, `${prefix}${name}/`, isSkipped);
  }
}

/** An undefined id is the empty tree. */
export function* compareTrees(
  objects: ObjectStore,
  oldId: string | undefined,
  newId: string | undefined,
  prefix = "",
): Generator<PathChange> {
  if (oldId === newId) return;
  const oldEntries = readTree(objects, oldId, prefix);
  const newEntries = readTree(objects, newId, prefix);
  for (const name of new Set([...oldEntries.keys(), ...newEntries.keys()])) {
    const pair = [oldEntries.get(name), newEntries.get(name)];
    // A change of mode alone counts too: between a file and a link, git prints the content.
    if (pair[0]?.id === pair[1]?.id && pair[0]?.mode === pair[1]?.mode) continue;
    const [oldTreeId, newTreeId] = pair.map((entry) => (isTree(entry) ? entry!.id : undefined));
    const [oldMode, newMode] = pair.map((entry) => (isTree(entry) ? undefined : entry?.mode));
    yield* compareTrees(objects, oldTreeId, newTreeId, `${prefix}${name}/`);
    if (oldMode !== undefined || newMode !== undefined) yield { path: prefix + name, oldMode, newMode };
  }
}

export function isTree(entry: TreeEntry | undefined): boolean {
  return entry?.mode === DIRECTORY_MODE;
}

/** An undefined `id` is the empty tree. `prefix` is its path, which limits the depth. */
export function readTree(
  objects: ObjectStore,
  id: string | undefined,
  prefix: string,
): Map<string, TreeEntry> {
  if (prefix.split("/").length > MAX_TREE_DEPTH) throw new InputError(`Tree ${id} exceeds MAX_TREE_DEPTH`);
  const entries = new Map<string, TreeEntry>();
  const bytes = id === undefined ? Buffer.alloc(0) : objects.readObject(id).content;
  for (let offset = 0; offset < bytes.length;) {
    const modeEnd = bytes.indexOf(0x20, offset);
    const nameEnd = bytes.indexOf(0, offset);
    if (modeEnd < 0 || nameEnd < modeEnd) throw new InputError(`Tree ${id} is malformed`);
    const mode = Number.parseInt(bytes.toString("latin1", offset, modeEnd), 8);
    offset = nameEnd + 1 + objects.hashLength;
    const name = bytes.toString("utf8", modeEnd + 1, nameEnd);
    if (/^\.{0,2}$|\//.test(name)) throw new InputError(`Tree ${id} has a name that is not one segment`);
    entries.set(name, { mode, id: bytes.toString("hex", nameEnd + 1, offset) });
  }
  return entries;
}

function hasAncestorIn(prefixes: ReadonlySet<string>, path: string): boolean {
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
    if (prefixes.has(path.slice(0, end + 1))) return true;
  return false;
}
