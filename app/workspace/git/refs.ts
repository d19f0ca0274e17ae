import { InputError } from "../../text/errors.ts";
import { memoize } from "../../text/memoize.ts";
import type { Disk } from "../disk.ts";
import type { GitDirectories } from "./discovery.ts";
import { listNames, readText } from "./git-files.ts";

const MAX_SYMBOLIC_DEPTH = 5;
const OBJECT_ID = /^(?:[\da-f]{64}|[\da-f]{40})\b/;
/** See https://git-scm.com/docs/git-check-ref-format. Some of these, such as `./docs`, are paths of a ref's file. */
const INVALID_REF_NAME = /\.\.|@\{|[^!-~\x80-\uffff]|[~^:?*[\\]|(?:^|\/)(?:[./]|$)|\.lock(?:\/|$)|\.$/;
const PER_WORKTREE_REF = /^(?:refs\/)?(?:main-worktree|worktrees?|bisect|rewritten)\//;
const REFLOG_ENTRY = /^([\da-f]+) ([\da-f]+) [^\t\n]*\t?([^\n]*)/gm;

export interface ReflogEntry {
  oldId: string;
  newId: string;
  message: string;
}

/** Reads loose and packed refs. A method throws if its result cannot be established. */
export class RefStore {
  readonly #disk: Disk;
  readonly #directories: GitDirectories;
  readonly #usesReftable: boolean;
  readonly #getPackedRefs = memoize(
    () => readText(this.#disk, `${this.#directories.commonDirectory}/packed-refs`) ?? "",
  );

  constructor(disk: Disk, directories: GitDirectories, usesReftable: boolean) {
    this.#disk = disk;
    this.#directories = directories;
    this.#usesReftable = usesReftable;
  }

  readSymbolicRef(fullName: string): string | undefined {
    return /^ref:\s*(\S+)/.exec(this.#readLooseRef(fullName) ?? "")?.[1];
  }

  /** Returns undefined if `HEAD` is detached. */
  getBranch(): string | undefined {
    return /^refs\/heads\/(.*)/.exec(this.readSymbolicRef("HEAD") ?? "")?.[1];
  }

  /** Finds the ref that `name` abbreviates, in the order of https://git-scm.com/docs/gitrevisions. */
  findRef(name: string): { fullName: string; id: string } | undefined {
    const fullNames = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map(
      (prefix) => prefix + name,
    );
    for (const fullName of [...fullNames, `refs/remotes/${name}/HEAD`]) {
      const id = this.resolveRef(fullName);
      if (id) return { fullName, id };
    }
    return undefined;
  }

  resolveRef(fullName: string, depth = 0): string | undefined {
    if (depth > MAX_SYMBOLIC_DEPTH || INVALID_REF_NAME.test(fullName)) return undefined;
    const text = this.#readLooseRef(fullName);
    if (text?.startsWith("ref:")) return this.resolveRef(text.slice(4).trim(), depth + 1);
    const id = OBJECT_ID.exec(text ?? this.#readPackedRef(fullName))?.[0];
    if (!id && text) throw new InputError(`Ref ${fullName} is malformed`);
    return id;
  }

  /** Returns the newest entry first, and no entry if the ref has no log. */
  readReflog(fullName: string): ReflogEntry[] {
    const text = readText(this.#disk, `${this.#getDirectory(fullName)}/logs/${fullName}`) ?? "";
    return Array.from(text.matchAll(REFLOG_ENTRY), ([, oldId = "", newId = "", message = ""]) => ({
      oldId,
      newId,
      message,
    })).reverse();
  }

  /** Yields the object id of each branch, and then of each tag. */
  *listBranchAndTagIds(): Generator<string> {
    for (const prefix of ["refs/heads", "refs/tags"]) {
      const directory = this.#getDirectory(`${prefix}/`);
      const looseNames = new Set([prefix]);
      // The loop visits what it adds.
      for (const fullName of looseNames) {
        const path = `${directory}/${fullName}`;
        if (this.#disk.getStatus(path)?.kind === "directory")
          for (const name of listNames(this.#disk, path)) looseNames.add(`${fullName}/${name}`);
        const id = this.resolveRef(fullName);
        if (id) yield id;
      }
      for (const [, id, fullName] of this.#getPackedRefs().matchAll(/^([\da-f]+) (.*)/gm))
        if (fullName!.startsWith(`${prefix}/`) && !looseNames.has(fullName!)) yield id!;
    }
  }

  /** Lists the objects in whose place git reads others. */
  listReplacedIds(): string[] {
    return [
      ...listNames(this.#disk, `${this.#getDirectory("refs/replace")}/refs/replace`),
      ...(this.#getPackedRefs().match(/(?<= refs\/replace\/).*/g) ?? []),
    ];
  }

  #getDirectory(fullName: string): string {
    if (this.#usesReftable || PER_WORKTREE_REF.test(fullName))
      throw new InputError(`Ref ${fullName} is not supported`);
    return fullName.startsWith("refs/") ? this.#directories.commonDirectory : this.#directories.gitDirectory;
  }

  #readLooseRef(fullName: string): string | undefined {
    if (INVALID_REF_NAME.test(fullName)) return undefined;
    const path = `${this.#getDirectory(fullName)}/${fullName}`;
    if (this.#disk.getStatus(path)?.kind === "link") throw new InputError(`Ref ${fullName} is a link`);
    if (/^(?:refs\/|[A-Z_]*HEAD$)/.test(fullName)) return readText(this.#disk, path);
    // Some versions of git take any file in its directories for a ref, if it holds an id.
    for (const otherPath of [path, `${this.#directories.commonDirectory}/${fullName}`])
      if (/^(?:ref:|[\da-f]{40})/i.test(this.#disk.readStart(otherPath, 40) ?? ""))
        throw new InputError(`Ref ${fullName} is not supported`);
    return undefined;
  }

  /** Returns the start of the ref's line, or an empty string. */
  #readPackedRef(fullName: string): string {
    const text = fullName.startsWith("refs/") ? this.#getPackedRefs() : "";
    const end = text.indexOf(` ${fullName}\n`);
    return end < 0 ? "" : text.slice(text.lastIndexOf("\n", end) + 1, end);
  }
}
