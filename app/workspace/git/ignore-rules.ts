import { tryRead } from "../../text/errors.ts";
import { PathRules, type RuleFiles } from "./path-rules.ts";

/** The `.gitignore` files of a working tree, and its exclude files: https://git-scm.com/docs/gitignore. */
export class IgnoreRules {
  readonly #rules: PathRules<boolean>;
  readonly #directoryResults = new Map<string, boolean | undefined>();

  constructor(files: RuleFiles) {
    this.#rules = new PathRules(files, parseIgnoreLine);
  }

  /** `path` is relative to the root, and ends with a slash if it is a directory. Returns undefined if it is unknown. */
  isIgnored(path: string): boolean | undefined {
    if (path === "" || path === "/") return false;
    if (this.#directoryResults.has(path)) return this.#directoryResults.get(path);
    const isParentIgnored = this.isIgnored(path.slice(0, path.lastIndexOf("/", path.length - 2) + 1));
    const isMatch = isParentIgnored || tryRead(() => this.#rules.listEffects(path).next().value === true);
    const isIgnored = isMatch === false ? isParentIgnored : isMatch;
    if (path.endsWith("/")) this.#directoryResults.set(path, isIgnored);
    return isIgnored;
  }
}

function parseIgnoreLine(line: string): [pattern: string, isIgnored: boolean] | undefined {
  const pattern = line.replaceAll(/(\\.)|( +)/gs, (text: string, escape, _spaces, offset: number) =>
    !escape && offset + text.length === line.length ? "" : text,
  );
  if (pattern === "" || pattern.startsWith("#")) return undefined;
  return pattern.startsWith("!") ? [pattern.slice(1), false] : [pattern, true];
}
