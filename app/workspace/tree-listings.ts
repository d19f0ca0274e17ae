import type { Disk } from "./disk.ts";

export interface TreeListing {
  /** The paths below the root, each starting with a slash. The shallowest come first. */
  suffixes: string[];
  isComplete: boolean;
}

/** The number of entries that all listings together may hold. */
const MAX_ENTRIES = 100_000;
const DEPENDENCY_DIRECTORY = /^(?:\.git|node_modules|\.?venv|target|__pycache__)$/;

/** Lists directories recursively, each once. It follows no link below a root. */
export class TreeListings {
  readonly disk: Disk;
  readonly #listings = new Map<string, TreeListing>();
  #remainingCount = MAX_ENTRIES;

  constructor(disk: Disk) {
    this.disk = disk;
  }

  /** The listing is empty unless `root` is a directory. */
  listTree(root: string, skipsDependencies: boolean): TreeListing {
    const key = `${skipsDependencies} ${root}`;
    if (!this.#listings.has(key)) this.#listings.set(key, this.#readTree(root, skipsDependencies));
    return this.#listings.get(key)!;
  }

  #readTree(root: string, skipsDependencies: boolean): TreeListing {
    const { disk } = this;
    const tree: TreeListing = { suffixes: [], isComplete: !disk.isExpired() };
    const directories = tree.isComplete && disk.getStatus(root)?.kind === "directory" ? [""] : [];
    for (const directory of directories) {
      if (this.#remainingCount <= 0 || disk.isExpired()) return { ...tree, isComplete: false };
      const listing = disk.listDirectory(root + directory, this.#remainingCount);
      tree.isComplete &&= listing?.isComplete === true;
      for (const { name, kind } of listing?.entries ?? []) {
        if (skipsDependencies && kind === "directory" && DEPENDENCY_DIRECTORY.test(name)) continue;
        this.#remainingCount--;
        tree.suffixes.push(`${directory}/${name}`);
        if (kind === "directory") directories.push(`${directory}/${name}`);
      }
    }
    return tree;
  }
}
