import type { Disk } from "../disk.ts";
import ignore, { type Ignore } from "ignore";
import { readText } from "./git-files.ts";

const MAX_IGNORE_BYTES = 256 * 1024;
/** A pattern becomes a regular expression, whose worst-case time is a power of its number of wildcards. */
const MAX_WILDCARD_COUNT = 5;

/** The `.gitignore` files of a working tree, read on demand, and its exclude files. */
export class IgnoreRules {
  readonly #disk: Disk;
  readonly #rootPath: string;
  readonly #ignoresCase: boolean;
  readonly #excludes: Ignore | undefined;
  readonly #matchers = new Map<string, Ignore | undefined>();
  readonly #directoryResults = new Map<string, boolean>();

  /** `excludePaths` is in ascending order of precedence. */
  constructor(disk: Disk, rootPath: string, excludePaths: string[], ignoresCase: boolean) {
    this.#disk = disk;
    this.#rootPath = rootPath;
    this.#ignoresCase = ignoresCase;
    this.#excludes = this.#readMatcher(excludePaths);
  }

  /** `path` is relative to the root, and ends with a slash if it is a directory. */
  isIgnored(path: string): boolean {
    if (path === "" || path === "/") return false;
    const isIgnored =
      this.#directoryResults.get(path) ?? (this.isIgnored(getParentPrefix(path)) || this.#matchesRule(path));
    if (path.endsWith("/")) this.#directoryResults.set(path, isIgnored);
    return isIgnored;
  }

  /** The deepest file that has a matching rule decides. */
  #matchesRule(path: string): boolean {
    for (let prefix = path; prefix !== "";) {
      prefix = getParentPrefix(prefix);
      if (!this.#matchers.has(prefix))
        this.#matchers.set(prefix, this.#readMatcher([`${this.#rootPath}/${prefix}.gitignore`]));
      const result = this.#matchers.get(prefix)?.test(path.slice(prefix.length));
      if (result?.ignored || result?.unignored) return result.ignored;
    }
    return this.#excludes?.ignores(path) ?? false;
  }

  #readMatcher(paths: string[]): Ignore | undefined {
    const patterns = paths
      .flatMap((path) => readText(this.#disk, path, MAX_IGNORE_BYTES)?.split(/\r?\n/) ?? [])
      // Both replacements err towards "not ignored", which exempts nothing.
      .map((line) =>
        line.split(/\*+/).length <= MAX_WILDCARD_COUNT + 1 ? line : line.startsWith("!") ? "!*" : "",
      );
    if (patterns.length === 0) return undefined;
    return ignore({ ignorecase: this.#ignoresCase, allowRelativePaths: true }).add(patterns);
  }
}

function getParentPrefix(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}
