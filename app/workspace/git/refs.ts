import type { Disk } from "../disk.ts";
import type { GitDirectories } from "../../git/discovery.ts";
import { readText } from "./git-files.ts";

const MAX_SYMBOLIC_DEPTH = 5;
const OBJECT_ID = /^(?:[\da-f]{64}|[\da-f]{40})\b/;
const INVALID_REF_NAME = /\.\.|[\s~^:?*[\\]|^\/|^$/;

/** Reads loose and packed refs. */
export class RefStore {
  readonly #disk: Disk;
  readonly #directories: GitDirectories;
  #packedRefs: string | undefined;

  constructor(disk: Disk, directories: GitDirectories) {
    this.#disk = disk;
    this.#directories = directories;
  }

  readSymbolicRef(name: string): string | undefined {
    return /^ref: (\S+)/.exec(this.#readLooseRef(name) ?? "")?.[1];
  }

  /** Resolves a full object id or a ref name, in the order of https://git-scm.com/docs/gitrevisions. */
  resolveName(name: string): string | undefined {
    if (OBJECT_ID.exec(name)?.[0] === name) return name;
    const fullNames = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map(
      (prefix) => prefix + name,
    );
    for (const fullName of [...fullNames, `refs/remotes/${name}/HEAD`]) {
      const id = this.#resolveRef(fullName, 0);
      if (id) return id;
    }
    return undefined;
  }

  #resolveRef(name: string, depth: number): string | undefined {
    if (depth > MAX_SYMBOLIC_DEPTH || INVALID_REF_NAME.test(name)) return undefined;
    const text = this.#readLooseRef(name);
    if (text?.startsWith("ref: ")) return this.#resolveRef(text.slice(5).trim(), depth + 1);
    if (text !== undefined) return OBJECT_ID.exec(text)?.[0];
    this.#packedRefs ??= readText(this.#disk, `${this.#directories.commonDirectory}/packed-refs`) ?? "";
    const end = this.#packedRefs.indexOf(` ${name}\n`);
    if (end < 0) return undefined;
    return OBJECT_ID.exec(this.#packedRefs.slice(this.#packedRefs.lastIndexOf("\n", end) + 1, end))?.[0];
  }

  #readLooseRef(name: string): string | undefined {
    const { gitDirectory, commonDirectory } = this.#directories;
    if (INVALID_REF_NAME.test(name)) return undefined;
    if (name.startsWith("refs/")) return readText(this.#disk, `${commonDirectory}/${name}`);
    return /^[A-Z_]*HEAD$/.test(name) ? readText(this.#disk, `${gitDirectory}/${name}`) : undefined;
  }
}
