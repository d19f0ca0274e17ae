import { InputError } from "../../text/errors.ts";
import { memoize } from "../../text/memoize.ts";
import type { Disk } from "../disk.ts";
import type { GitConfig } from "./config.ts";
import { readText } from "./git-files.ts";
import { ObjectStore } from "./object-store.ts";
import type { RefStore } from "./refs.ts";
import { findPushRef, findUpstreamRef } from "./tracking-refs.ts";
import { compareTrees, type PathChange } from "./trees.ts";

export interface Commit {
  id: string;
  treeId: string;
  /** Empty at the boundary of a shallow clone. */
  parentIds: string[];
  /** The committer date, in seconds. */
  timestamp: number;
}

interface HistorySources {
  disk: Disk;
  commonDirectory: string;
  hashLength: number;
  refs: RefStore;
  getConfig(): GitConfig;
}

const MAX_TAG_DEPTH = 16;
/** A name, the content of its `@{…}`, and its suffixes. */
const REVISION = /^((?:(?!@\{)[^~^:])*)(?:@\{([^{}]*)\})?((?:[~^]\d{0,4}|\^\{(?:commit)?\})*)$/;
/** An abbreviated object id, alone or at the end of the output of `git describe`. */
const ABBREVIATED_ID = /(?:^|-g)([\da-f]{4,64})$/i;

/** The commits and trees of a repository. A method throws if its result cannot be established. */
export class GitHistory {
  readonly objects: ObjectStore;
  readonly #sources: HistorySources;
  readonly #commits = new Map<string, Commit>();
  readonly #getShallowIds = memoize(() => new Set(this.#readIds("shallow")));
  /** The objects for which git reads another object, or other parents. */
  readonly #rewrittenIds: Set<string>;

  constructor(sources: HistorySources) {
    const { disk, commonDirectory, hashLength, refs } = sources;
    this.#sources = sources;
    this.#rewrittenIds = new Set([...refs.listReplacedIds(), ...this.#readIds("info/grafts")]);
    this.objects = new ObjectStore(disk, `${commonDirectory}/objects`, hashLength, this.#rewrittenIds);
  }

  /** Whether the repository has replace refs or grafts. Reading an object that one applies to throws. */
  get isRewritten(): boolean {
    return this.#rewrittenIds.size > 0;
  }

  /** Follows annotated tags, and throws for a tree or a blob. */
  readCommit(id: string): Commit {
    if (!this.#commits.has(id)) this.#commits.set(id, this.#parseCommit(id, 0));
    return this.#commits.get(id)!;
  }

  /** An undefined id is the empty tree. */
  compareTrees(oldTreeId: string | undefined, newTreeId: string | undefined): PathChange[] {
    return [...compareTrees(this.objects, oldTreeId, newTreeId)];
  }

  /** Like `resolveRevision`, for the commit that the object leads to. */
  resolveCommit(revision: string): Commit | undefined {
    const id = this.resolveRevision(revision);
    return id === undefined ? undefined : this.readCommit(id);
  }

  /**
   * Returns the object id of `revision`, or undefined if git cannot resolve it either. Of the syntax in
   * https://git-scm.com/docs/gitrevisions, it throws for dates, searches, paths and types other than `commit`.
   */
  resolveRevision(revision: string): string | undefined {
    const [, name, selector, suffixes = ""] = REVISION.exec(revision) ?? [];
    if (name === undefined) throw new InputError(`Revision ${revision} is not supported`);
    const refName = name === "@" ? "HEAD" : name;
    let id = selector === undefined ? this.#resolveName(refName) : this.#resolveSelector(refName, selector);
    for (const [, operator, digits] of suffixes.matchAll(/\^\{\w*\}|([~^])(\d*)/g)) {
      const count = operator ? Number(digits || 1) : 0;
      id &&= this.readCommit(id).id;
      for (let step = operator === "~" ? count : Math.min(count, 1); id && step > 0; step--)
        id = this.readCommit(id).parentIds[operator === "~" ? 0 : count - 1];
    }
    return id;
  }

  #resolveName(name: string): string | undefined {
    const prefix = ABBREVIATED_ID.exec(name)?.[1]?.toLowerCase();
    if (prefix?.length === name.length && name.length === this.#sources.hashLength * 2) return prefix;
    const ref = this.#sources.refs.findRef(name);
    const ids = new Set([...(ref ? [ref.id] : []), ...(prefix ? this.objects.findObjectIds(prefix) : [])]);
    if (ids.size > 1) throw new InputError(`Revision ${name} is ambiguous`);
    return [...ids][0];
  }

  /** Resolves `name@{selector}`. An empty `name` stands for the current branch. */
  #resolveSelector(name: string, selector: string): string | undefined {
    const { refs, getConfig } = this.#sources;
    if (/^(?:u|upstream|push)$/i.test(selector)) {
      const branch = name === "" || name === "HEAD" ? refs.getBranch() : name;
      getConfig().assertComplete();
      const ref = branch && (/^u/i.test(selector) ? findUpstreamRef : findPushRef)(branch, getConfig());
      return ref ? refs.findRef(ref)?.id : undefined;
    }
    if (name === "" && /^-[1-9]\d{0,3}$/.test(selector)) {
      const previousName = refs
        .readReflog("HEAD")
        .flatMap(({ message }) => /^checkout: moving from (.*?) to /.exec(message)?.[1] ?? [])
        .at(-Number(selector) - 1);
      const id = previousName && this.#resolveName(previousName);
      // `git checkout` prefers a branch to a tag of the same name, and other commands prefer the tag.
      if (id && id !== (refs.resolveRef(`refs/heads/${previousName}`) ?? id))
        throw new InputError(`Revision ${previousName} is ambiguous`);
      return id;
    }
    if (!/^\d{1,4}$/.test(selector)) throw new InputError(`Revision ${name}@{${selector}} is not supported`);
    const ref = refs.findRef(name || (refs.readSymbolicRef("HEAD") ?? "HEAD"));
    if (!ref) return undefined;
    const entries = refs.readReflog(ref.fullName);
    const index = Number(selector);
    // The versions of git differ in which of two neighbouring entries they take the id from.
    const id = index === 0 ? ref.id : entries[index - 1]?.oldId.replace(/^0+$/, "") || undefined;
    if (entries[0]?.newId !== ref.id || id !== entries[index]?.newId)
      throw new InputError(`The reflog of ${ref.fullName} has a gap`);
    return id;
  }

  #parseCommit(id: string, tagDepth: number): Commit {
    const { type, content } = this.objects.readObject(id);
    const text = content.toString("latin1");
    const [, targetId, parentLines = ""] =
      /^(?:object|tree) ([\da-f]+)\n((?:parent [\da-f]+\n)*)/.exec(text) ?? [];
    if (type === "tag" && targetId && tagDepth < MAX_TAG_DEPTH)
      return this.#parseCommit(targetId, tagDepth + 1);
    if (type !== "commit" || !targetId) throw new InputError(`Object ${id} is not a commit`);
    return {
      id,
      treeId: targetId,
      parentIds: this.#getShallowIds().has(id) ? [] : (parentLines.match(/[\da-f]{40,}/g) ?? []),
      timestamp: Number(/^committer .*> (\d+)/m.exec(text)?.[1] ?? 0),
    };
  }

  /** Returns the id at the start of each line of the repository's file `name`. */
  #readIds(name: string): string[] {
    const { disk, commonDirectory } = this.#sources;
    return (
      readText(disk, `${commonDirectory}/${name}`)
        ?.toLowerCase()
        .match(/^[\da-f]{40,}/gm) ?? []
    );
  }
}
