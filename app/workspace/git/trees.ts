import { DIRECTORY_MODE, getEntryId, type GitIndex, GITLINK_MODE } from "../../git/index-file.ts";
import { InputError } from "../../text/errors.ts";
import type { ObjectStore } from "./object-store.ts";

const MAX_TREE_DEPTH = 200;

export interface TreeEntry {
  mode: number;
  id: string;
}

/** Reads the commit `id`, or the commit that the annotated tag `id` points to. */
export function readCommit(objects: ObjectStore, id: string): { treeId: string; parentIds: string[] } {
  const [header = ""] = objects.readObject(id).toString("latin1").split("\n\n", 1);
  const taggedId = /^object ([\da-f]+)/.exec(header)?.[1];
  if (taggedId) return readCommit(objects, taggedId);
  const treeId = /^tree ([\da-f]+)/.exec(header)?.[1];
  if (!treeId) throw new InputError(`Object ${id} is not a commit`);
  return { treeId, parentIds: header.match(/(?<=^parent )[\da-f]+/gm) ?? [] };
}

/** Maps each path at which `index` differs from the tree `rootId` to whether the tree has a file there. */
export function compareIndexWithTree(
  objects: ObjectStore,
  index: GitIndex,
  rootId: string | undefined,
): Map<string, boolean> {
  const differences = new Map<string, boolean>();
  if (rootId !== undefined && index.treeIds.get("") === rootId) return differences;
  const treeFiles = new Map<string, TreeEntry>();
  const equalDirectories = new Set<string>();
  const visitTree = (id: string, prefix: string, depth: number): void => {
    if (index.treeIds.get(prefix) === id) return void equalDirectories.add(prefix);
    for (const [name, entry] of readTree(objects, id, depth)) {
      if (entry.mode === DIRECTORY_MODE) visitTree(entry.id, `${prefix}${name}/`, depth + 1);
      else treeFiles.set(prefix + name, entry);
    }
  };
  if (rootId !== undefined) visitTree(rootId, "", 0);
  for (const entry of index.entries) {
    const { path, mode, isConflicted } = entry;
    const treeFile = treeFiles.get(path);
    treeFiles.delete(path);
    const isEqual = treeFile
      ? !isConflicted && treeFile.mode === mode && treeFile.id === getEntryId(index, entry)
      : hasAncestorIn(equalDirectories, path);
    if (!isEqual && mode !== GITLINK_MODE) differences.set(path, treeFile !== undefined);
  }
  for (const path of treeFiles.keys()) differences.set(path, true);
  return differences;
}

/** Lists the files that differ between two trees. An undefined id is the empty tree. */
export function compareTrees(
  objects: ObjectStore,
  oldId: string | undefined,
  newId: string | undefined,
  depth = 0,
): string[] {
  if (oldId === newId) return [];
  const oldEntries = readTree(objects, oldId, depth);
  const newEntries = readTree(objects, newId, depth);
  return [...new Set([...oldEntries.keys(), ...newEntries.keys()])].flatMap((name) => {
    const pair = [oldEntries.get(name), newEntries.get(name)];
    if (pair[0]?.id === pair[1]?.id) return [];
    const [oldTreeId, newTreeId] = pair.map((entry) =>
      entry?.mode === DIRECTORY_MODE ? entry.id : undefined,
    );
    if (!oldTreeId && !newTreeId) return name;
    return compareTrees(objects, oldTreeId, newTreeId, depth + 1).map((path) => `${name}/${path}`);
  });
}

export function readTree(
  objects: ObjectStore,
  id: string | undefined,
  depth: number,
): Map<string, TreeEntry> {
  if (depth > MAX_TREE_DEPTH) throw new InputError(`Tree ${id} exceeds MAX_TREE_DEPTH`);
  const entries = new Map<string, TreeEntry>();
  const bytes = id === undefined ? Buffer.alloc(0) : objects.readObject(id);
  for (let offset = 0; offset < bytes.length;) {
    const modeEnd = bytes.indexOf(0x20, offset);
    const nameEnd = bytes.indexOf(0, offset);
    if (modeEnd < 0 || nameEnd < modeEnd) throw new InputError(`Tree ${id} is malformed`);
    const mode = Number.parseInt(bytes.toString("latin1", offset, modeEnd), 8);
    offset = nameEnd + 1 + objects.hashLength;
    entries.set(bytes.toString("utf8", modeEnd + 1, nameEnd), {
      mode,
      id: bytes.toString("hex", nameEnd + 1, offset),
    });
  }
  return entries;
}

function hasAncestorIn(prefixes: ReadonlySet<string>, path: string): boolean {
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
    if (prefixes.has(path.slice(0, end + 1))) return true;
  return false;
}
