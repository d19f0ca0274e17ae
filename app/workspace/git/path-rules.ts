// What ignore files and attribute files share: their patterns, and the order in which they are consulted.
import { InputError, tryRead } from "../../text/errors.ts";
import { compileWildmatch, splitPath, toByteString } from "./wildmatch.ts";

/** Takes the names of a path relative to the rule's file. Throws if the result is unknown. */
type PathMatcher = (names: string[], isDirectory: boolean) => boolean;

interface PathRule<Effect> {
  matches: PathMatcher;
  effect: Effect;
}

/** Each function returns the content of a file, or undefined if it is missing, and throws if that is unknown. */
export interface RuleFiles {
  /** `prefix` is empty or ends with a slash. */
  readDirectoryFile(prefix: string): Buffer | undefined;
  /** The files that precede and follow those of the working tree, in descending order of precedence. */
  overridingFiles: (() => Buffer | undefined)[];
  fallbackFiles: (() => Buffer | undefined)[];
  ignoresCase: boolean;
}

/** Some versions of git let such a `**` match slashes although it does not start a segment. */
const PREFIXED_GLOBSTAR = /^([^*?[\\]*[^*?[\\/])\*{2,}(?=\/|$)/;

/** The rule files of a working tree, read on demand. */
export class PathRules<Effect> {
  readonly #files: RuleFiles;
  readonly #parseLine: (line: string) => [pattern: string, effect: Effect] | undefined;
  readonly #rules = new Map<unknown, PathRule<Effect>[] | undefined>();

  /** `parseLine` takes a byte string. */
  constructor(files: RuleFiles, parseLine: (line: string) => [pattern: string, effect: Effect] | undefined) {
    this.#files = files;
    this.#parseLine = parseLine;
  }

  /**
   * Yields the effect of each rule that matches `path`, in descending order of precedence. It throws on reaching a
   * file or a rule whose effect is unknown. A directory's path ends with a slash.
   */
  *listEffects(path: string): Generator<Effect> {
    const { readDirectoryFile, overridingFiles, fallbackFiles, ignoresCase } = this.#files;
    const isDirectory = path.endsWith("/");
    const names = splitPath(toByteString(isDirectory ? path.slice(0, -1) : path), ignoresCase);
    const prefixes: string[] = [];
    for (let end = 0; prefixes.length < names.length; end = path.indexOf("/", end) + 1)
      prefixes.unshift(path.slice(0, end));
    let depth = names.length;
    for (const source of [...overridingFiles, ...prefixes, ...fallbackFiles]) {
      const isInTree = typeof source === "string";
      if (!this.#rules.has(source))
        this.#rules.set(
          source,
          tryRead(() => this.#parseFile(isInTree ? readDirectoryFile(source) : source())),
        );
      const rules = this.#rules.get(source);
      if (!rules) throw new InputError(`A rule file for ${path} cannot be read or parsed`);
      const relativeNames = isInTree ? names.slice(--depth) : names;
      for (const { matches, effect } of rules) if (matches(relativeNames, isDirectory)) yield effect;
    }
  }

  #parseFile(bytes: Buffer | undefined): PathRule<Effect>[] {
    const lines =
      bytes
        ?.toString("latin1")
        .replace(/^\xef\xbb\xbf/, "")
        .split("\n") ?? [];
    return lines.reverse().flatMap((line) => {
      const rule = this.#parseLine(line.replace(/\r$/, "").split("\0", 1)[0]!);
      return rule ? { matches: compilePathPattern(rule[0], this.#files.ignoresCase), effect: rule[1] } : [];
    });
  }
}

/** A pattern without a slash matches a name at any depth, and one that ends in a slash matches only a directory. */
function compilePathPattern(pattern: string, ignoresCase: boolean): PathMatcher {
  const requiresDirectory = pattern.endsWith("/");
  const glob = pattern.replace(/\/$/, "");
  const matches = glob.includes("/")
    ? compileAnchoredPattern(glob.replace(/^\//, ""), ignoresCase)
    : compileNamePattern(glob, ignoresCase);
  return (names, isDirectory) => (isDirectory || !requiresDirectory) && matches(names);
}

function compileNamePattern(glob: string, ignoresCase: boolean): (names: string[]) => boolean {
  // Most rules are a name or an extension, and every file is tested against each.
  const [literal = ""] = splitPath(glob.replace(/^\*/, ""), ignoresCase);
  if (!/[*?[\\]/.test(literal))
    return glob.startsWith("*")
      ? (names) => names.at(-1)!.endsWith(literal)
      : (names) => names.at(-1) === literal;
  const matches = compileWildmatch(glob, ignoresCase);
  return (names) => matches(names.slice(-1));
}

function compileAnchoredPattern(glob: string, ignoresCase: boolean): (names: string[]) => boolean {
  const matches = compileWildmatch(glob, ignoresCase);
  const prefix = PREFIXED_GLOBSTAR.exec(glob)?.[1];
  if (prefix === undefined) return matches;
  const matchesRest = compileWildmatch(glob.slice(prefix.length), ignoresCase);
  const foldedPrefix = splitPath(prefix, ignoresCase).join("/");
  return (names) => {
    const path = names.join("/");
    const isMatch = matches(names);
    if (!isMatch && path.startsWith(foldedPrefix) && matchesRest(path.slice(prefix.length).split("/")))
      throw new InputError(`The meaning of ${glob} depends on git's version`);
    return isMatch;
  };
}
