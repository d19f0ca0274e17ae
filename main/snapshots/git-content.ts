// The proof that git holds a file's very bytes under a branch or a tag, and reading those bytes back.
import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { InputError, isReadError, tryRead } from "../../app/text/errors.ts";
import { getBaseName, getParentPath } from "../../app/text/paths.ts";
import type { Commit } from "../../app/workspace/git/history.ts";
import { findEntry, matchesStatData } from "../../app/workspace/git/index-cache.ts";
import { getEntryId } from "../../app/workspace/git/index-file.ts";
import { createBlobHash, ObjectStore } from "../../app/workspace/git/object-store.ts";
import type { GitRepository } from "../../app/workspace/git/repository.ts";
import { findCommonAncestors } from "../../app/workspace/git/revisions.ts";
import { isTree, readTree, type TreeEntry } from "../../app/workspace/git/trees.ts";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import type { Content } from "./model.ts";
import { READ_FLAGS, toStatData } from "./source-file.ts";

export type GitContent = Extract<Content, { objectId: string }>;
export type Tree = ReadonlyMap<string, TreeEntry>;

/** A blob is read back whole, so a larger file is copied instead. */
export const MAX_GIT_FILE_BYTES = 16 * 1024 * 1024;
/** The default of `core.bigFileThreshold`. A later repack may store a blob as a delta against one of up to this size. */
const MAX_DELTA_BASE_BYTES = 512 * 1024 * 1024;
/** Up to this size, hashing a file is faster than reading its attributes and the header of its blob. */
const MAX_SMALL_FILE_BYTES = 16 * 1024;
/** The conversions that can change a file's bytes and keep its size, which that of line endings cannot. */
const CONVERSION_ATTRIBUTES = ["filter", "ident", "working-tree-encoding"];
const MAX_COMPARED_REFS = 200;
const ANCESTOR_SEARCH_TIMEOUT_MS = 250;
const EMPTY_TREE: Tree = new Map();

const chunk = Buffer.allocUnsafeSlow(256 * 1024);

/**
 * Returns a function that gives the object that holds the regular file at the real path `path`, whose `lstat` result is
 * `stats`, or undefined if the file must be copied. It serves one job, until `deadline` in epoch milliseconds.
 */
export function createGitContentFinder(
  deadline: number,
): (path: string, stats: Stats) => GitContent | undefined {
  const disk = openLocalDisk(deadline - Date.now());
  const home = homedir();
  const treeReaders = new Map<GitRepository, TreeReader | undefined>();
  return (path, stats) => {
    const repository = disk.findRepository(getParentPath(path), home);
    if (typeof repository === "string") return undefined;
    if (!treeReaders.has(repository)) {
      const commit = findBaseCommit(repository);
      treeReaders.set(repository, commit && new TreeReader(repository.getHistory().objects, commit.treeId));
    }
    const entry = tryRead(() =>
      treeReaders.get(repository)?.findEntry(path.slice(repository.rootPath.length + 1)),
    );
    return entry && isFileInGit(repository, path, stats, entry)
      ? { objectId: entry.id, gitRoot: repository.commonDirectory }
      : undefined;
  };
}

/**
 * Returns a commit under a branch or a tag that is close to `HEAD`: `HEAD` itself, else its newest such ancestor, else
 * the first branch. Returns undefined if there is none, or if the refs cannot be read.
 */
export function findBaseCommit(repository: GitRepository): Commit | undefined {
  return tryRead(() => {
    const history = repository.getHistory();
    const head = history.resolveCommit("HEAD");
    if (!head || repository.refs.getBranch() !== undefined) return head;
    const deadline = performance.now() + ANCESTOR_SEARCH_TIMEOUT_MS;
    const isExpired = (): boolean => performance.now() > deadline;
    const tips: Commit[] = [];
    for (const id of repository.refs.listBranchAndTagIds()) {
      const tip = tryRead(() => history.readCommit(id));
      if (tip?.id === head.id) return head;
      if (tip && (tips.push(tip) >= MAX_COMPARED_REFS || isExpired())) break;
    }
    const ancestors = tryRead(() => findCommonAncestors([head], tips, history, isExpired).mergeBases) ?? [];
    // `HEAD` is listed first if it is an ancestor itself, and the sort is stable.
    return ancestors.toSorted((left, right) => right.timestamp - left.timestamp)[0] ?? tips[0];
  });
}

/** Whether the regular file at `path` has exactly the bytes of the blob `entry`, and `repository` stores that blob. */
export function isFileInGit(
  repository: GitRepository,
  path: string,
  stats: Stats,
  entry: TreeEntry,
): boolean {
  if ((entry.mode & constants.S_IFMT) !== constants.S_IFREG || stats.size > MAX_GIT_FILE_BYTES) return false;
  const isStored = tryRead(() => {
    const { objects } = repository.getHistory();
    if (stats.size <= MAX_SMALL_FILE_BYTES)
      return hashFile(path, stats, objects.hashLength) === entry.id && objects.hasObject(entry.id);
    if (objects.readObjectSize(entry.id) !== stats.size) return false;
    return (
      (matchesIndex(repository, path, stats, entry.id) && !mayBeConverted(repository, path)) ||
      hashFile(path, stats, objects.hashLength) === entry.id
    );
  });
  return isStored === true;
}

/** Opens the objects of the git directory `gitRoot`, whose ids look like `id`. Throws if they cannot be listed. */
export function openObjectStore(gitRoot: string, id: string): ObjectStore {
  const disk = openLocalDisk(Infinity);
  return new ObjectStore(disk, `${gitRoot}/objects`, id.length / 2, new Set(), MAX_DELTA_BASE_BYTES);
}

/** Returns the bytes of a blob, verified against its id. Throws an `InputError` if git no longer has them. */
export function readGitContent({ objectId, gitRoot }: GitContent, objects?: ObjectStore): Buffer {
  try {
    const { content } = (objects ?? openObjectStore(gitRoot, objectId)).readObject(objectId);
    if (getBlobId(content, objectId.length / 2) !== objectId) throw new InputError("Its hash differs");
    return content;
  } catch (cause) {
    if (!isReadError(cause)) throw cause;
    throw new InputError(`Object ${objectId} is missing from its repository, or damaged`, { cause });
  }
}

export function getBlobId(content: Buffer, hashLength: number): string {
  return createBlobHash(hashLength, content.length).update(content).digest("hex");
}

/** Looks up relative paths in the tree of a commit. A method throws if a tree cannot be read. */
export class TreeReader {
  readonly objects: ObjectStore;
  readonly #root: TreeEntry;
  readonly #trees = new Map<string, Tree>();

  constructor(objects: ObjectStore, treeId: string) {
    this.objects = objects;
    this.#root = { mode: constants.S_IFDIR, id: treeId };
  }

  findEntry(path: string): TreeEntry | undefined {
    return path === "" ? this.#root : this.listDirectory(getParentPath(path)).get(getBaseName(path));
  }

  /** Returns no entries if the commit has no directory at `path`. */
  listDirectory(path: string): Tree {
    let tree = this.#trees.get(path);
    if (!tree) {
      const entry = this.findEntry(path);
      tree = isTree(entry) ? readTree(this.objects, entry!.id, path) : EMPTY_TREE;
      this.#trees.set(path, tree);
    }
    return tree;
  }
}

/** Whether the index proves that git has read or written the file at `path` as the blob `id`, possibly converting it. */
export function matchesIndex(repository: GitRepository, path: string, stats: Stats, id: string): boolean {
  const index = repository.getIndex();
  const entry = index && findEntry(index, path.slice(repository.rootPath.length + 1));
  if (!entry || entry.isConflicted || entry.isAssumedValid || entry.skipsWorktree) return false;
  return getEntryId(index, entry) === id && matchesStatData(index, entry, toStatData(stats));
}

function mayBeConverted(repository: GitRepository, path: string): boolean {
  const attributes = tryRead(() =>
    repository.getAttributeReader()(path.slice(repository.rootPath.length + 1)),
  );
  return !attributes || CONVERSION_ATTRIBUTES.some((name) => attributes.get(name));
}

/** Returns the blob id of the file at `path`, or undefined if `stats` no longer describes it. */
function hashFile(path: string, stats: Stats, hashLength: number): string | undefined {
  const descriptor = openSync(path, READ_FLAGS);
  try {
    const { ino, size, ctimeMs } = fstatSync(descriptor);
    if (ino !== stats.ino || size !== stats.size || ctimeMs !== stats.ctimeMs) return undefined;
    const hash = createBlobHash(hashLength, size);
    for (let position = 0; position < size;) {
      const length = readSync(descriptor, chunk, 0, chunk.length, position);
      if (length === 0) return undefined;
      hash.update(chunk.subarray(0, length));
      position += length;
    }
    return hash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}
