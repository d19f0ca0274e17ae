import type { Disk } from "../disk.ts";
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { findGitDirectories, type GitDirectories } from "../../git/discovery.ts";
import type { Commit, GitHistory, PathChange } from "../../git/history.ts";
import { DIRECTORY_MODE, getEntryId, GITLINK_MODE, LINK_MODE } from "../../git/index-file.ts";
import { InputError } from "../../text/errors.ts";
import { memoize } from "../../text/memoize.ts";
import { readGitConfig } from "./config.ts";
import { createGitFileReader, listNames, readBytes, readText } from "./git-files.ts";
import { type LoadedIndex, loadIndex } from "./index-cache.ts";
import { ObjectStore } from "./object-store.ts";
import { RefStore } from "./refs.ts";
import { compareIndexWithTree, readTree, type TreeEntry } from "./trees.ts";

const HASH_LENGTH = 20;
const MAX_COMPARED_BYTES = 1024 * 1024;
/** Refs that git resolves and `RefStore` does not. */
const PER_WORKTREE_REF = /^(?:refs\/)?(?:main-worktree|worktrees?|bisect|rewritten)\//;
/** Git rejects these names, such as `docs/` and `./docs`, although they are paths of a ref's file. */
const MALFORMED_REF_NAME = /(?:^|\/)(?:[./]|$)|\.lock(?:\/|$)|\.$/;
/** An abbreviated object id, alone or at the end of the output of `git describe`. */
const ABBREVIATED_ID = /(?:^|-g)([\da-f]{4,40})$/i;

export function openGitHistory(disk: Disk, rootPath: string, isExpired: () => boolean): GitHistory {
  const directories = findGitDirectories(rootPath, createGitFileReader(disk));
  if (!directories) throw new InputError(`${rootPath} is not the root of a working tree`);
  const config = readGitConfig(disk, directories, homedir());
  const getIndex = memoize(() => {
    const index = loadIndex(disk, `${directories.gitDirectory}/index`, HASH_LENGTH);
    if (!index) throw new InputError(`The index of ${rootPath} cannot be parsed`);
    return index;
  });
  const getObjects = memoize(() => {
    if (config.has("extensions.refstorage") || rewritesHistory(disk, directories))
      throw new InputError(`${rootPath} uses reftable, replace refs, grafts or nested alternates`);
    return new ObjectStore(disk, `${directories.commonDirectory}/objects`, HASH_LENGTH, isExpired);
  });
  const readCommit = createCommitReader(disk, directories, getObjects);
  const refs = new RefStore(disk, directories);

  return {
    config,
    readCommit,
    resolveName(name) {
      const id = resolveObjectId(disk, name, directories, refs, getObjects());
      return id === undefined ? undefined : readCommit(id);
    },
    compareTrees: (oldTreeId, newTreeId) => [...listTreeChanges(getObjects(), oldTreeId, newTreeId, "", 0)],
    compareIndex(treeId) {
      const index = getIndex();
      return Array.from(compareIndexWithTree(getObjects(), index, treeId), ([path, isInTree]) => {
        if (path.endsWith("/")) throw new InputError(`The sparse index does not list the files of ${path}`);
        return { path, status: !isInTree ? "added" : index.entriesByPath.has(path) ? "modified" : "deleted" };
      });
    },
    listIndexEntries: () =>
      getIndex().entries.map(({ path, mode }) => ({ path, isSubmodule: mode === GITLINK_MODE })),
    isUnmodified: (path) => !isExpired() && matchesIndexEntry(disk, getIndex(), rootPath, path),
  };
}

/** Returns an empty string for a missing file. Throws if the file exists but cannot be read. */
function readOptionalText(disk: Disk, path: string): string {
  const text = createGitFileReader(disk).exists(path) ? readText(disk, path) : "";
  if (text === undefined) throw new InputError(`${path} cannot be read`);
  return text;
}

/** Whether git may see other objects or parents than `ObjectStore` does. */
function rewritesHistory(disk: Disk, { commonDirectory }: GitDirectories): boolean {
  const alternates = readOptionalText(disk, `${commonDirectory}/objects/info/alternates`).match(/.+/g) ?? [];
  return (
    listNames(disk, `${commonDirectory}/refs/replace`).length > 0 ||
    readOptionalText(disk, `${commonDirectory}/packed-refs`).includes(" refs/replace/") ||
    createGitFileReader(disk).exists(`${commonDirectory}/info/grafts`) ||
    alternates.length > 1 ||
    alternates.some(
      (path) => !/^(?:\/|[a-z]:)/i.test(path) || createGitFileReader(disk).exists(`${path}/info/alternates`),
    )
  );
}

/** The returned function follows annotated tags, and throws for a tree or a blob. */
function createCommitReader(
  disk: Disk,
  { commonDirectory }: GitDirectories,
  getObjects: () => ObjectStore,
): (id: string) => Commit {
  const commits = new Map<string, Commit>();
  const getShallowIds = memoize(
    () => new Set(readOptionalText(disk, `${commonDirectory}/shallow`).split("\n")),
  );
  const parseCommit = (id: string): Commit => {
    const { type, content } = getObjects().readTypedObject(id);
    const [, targetId, parentLines = ""] =
      /^(?:object|tree) ([\da-f]{40})\n((?:parent [\da-f]{40}\n)*)/.exec(content.toString("latin1")) ?? [];
    if (type === "tag" && targetId) return parseCommit(targetId);
    if (type !== "commit" || !targetId) throw new InputError(`Object ${id} is not a commit`);
    return {
      id,
      treeId: targetId,
      parentIds: getShallowIds().has(id) ? [] : (parentLines.match(/[\da-f]{40}/g) ?? []),
      timestamp: Number(/^committer .*> (\d+)/m.exec(content.toString("latin1"))?.[1] ?? 0),
    };
  };
  return (id) => {
    const commit = commits.get(id) ?? parseCommit(id);
    commits.set(id, commit);
    return commit;
  };
}

function resolveObjectId(
  disk: Disk,
  name: string,
  { gitDirectory, commonDirectory }: GitDirectories,
  refs: RefStore,
  objects: ObjectStore,
): string | undefined {
  const stashIndex = /^stash@\{(\d{1,4})\}$/.exec(name)?.[1];
  if (stashIndex !== undefined) {
    const log = readOptionalText(disk, `${commonDirectory}/logs/refs/stash`);
    const ids = log.match(/(?<=^[\da-f]{40} )[\da-f]{40}/gm)?.reverse() ?? [];
    if (ids[0] !== resolveObjectId(disk, "stash", { gitDirectory, commonDirectory }, refs, objects))
      throw new InputError("The reflog of refs/stash does not end at its value");
    return ids[Number(stashIndex)];
  }
  // Git also takes any file in its directory for a ref, if it holds an id.
  const isOtherRef =
    !/^(?:refs\/|[A-Z_]*HEAD$)/.test(name) &&
    [gitDirectory, commonDirectory].some((directory) =>
      /^(?:ref:|[\da-f]{40})/i.test(readText(disk, `${directory}/${name}`) ?? ""),
    );
  if (isOtherRef || name.includes("@{") || PER_WORKTREE_REF.test(name))
    throw new InputError(`Revision ${name} is not supported`);

  const refId =
    MALFORMED_REF_NAME.test(name) || /^[\da-f]{40}$/i.test(name) ? undefined : refs.resolveName(name);
  const prefix = ABBREVIATED_ID.exec(name)?.[1]?.toLowerCase();
  const ids = new Set([...(refId ? [refId] : []), ...(prefix ? objects.findObjectIds(prefix) : [])]);
  if (ids.size > 1) throw new InputError(`Revision ${name} is ambiguous`);
  return [...ids][0];
}

function* listTreeChanges(
  objects: ObjectStore,
  oldId: string | undefined,
  newId: string | undefined,
  prefix: string,
  depth: number,
): Generator<PathChange> {
  if (oldId === newId) return;
  const oldEntries = readTree(objects, oldId, depth);
  const newEntries = readTree(objects, newId, depth);
  for (const name of new Set([...oldEntries.keys(), ...newEntries.keys()])) {
    const pair = [oldEntries.get(name), newEntries.get(name)];
    // A change of mode alone counts too: between a file and a link, git prints the content.
    if (pair[0]?.id === pair[1]?.id && pair[0]?.mode === pair[1]?.mode) continue;
    const [oldTree, newTree] = pair.map((entry) => (isTree(entry) ? entry : undefined));
    const [oldFile, newFile] = pair.map((entry) => (isTree(entry) ? undefined : entry));
    yield* listTreeChanges(objects, oldTree?.id, newTree?.id, `${prefix}${name}/`, depth + 1);
    if (!oldFile && !newFile) continue;
    yield {
      path: prefix + name,
      status: !oldFile ? "added" : !newFile ? "deleted" : "modified",
      isSubmodule: pair.some((entry) => entry?.mode === GITLINK_MODE),
    };
  }
}

function isTree(entry: TreeEntry | undefined): boolean {
  return entry?.mode === DIRECTORY_MODE;
}

/** With a carriage return, a line ending conversion could make git print every line of an identical file. */
function matchesIndexEntry(disk: Disk, index: LoadedIndex, rootPath: string, path: string): boolean {
  const entry = index.entriesByPath.get(path);
  const isLinked = disk.resolvePath(`${rootPath}/${path}`) !== `${rootPath}/${path}`;
  if (!entry || entry.isConflicted || entry.mode === LINK_MODE || isLinked) return false;
  const bytes = readBytes(disk, `${rootPath}/${path}`, MAX_COMPARED_BYTES);
  if (!bytes || bytes.includes("\r")) return false;
  return (
    createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex") ===
    getEntryId(index, entry)
  );
}
