import { InputError } from "../../text/errors.ts";
import { compileGlob, hasWildcard } from "../../text/globs.ts";
import { collapseDotSegments, findAncestorIn, isWithin, toAbsolutePath } from "../../text/paths.ts";
import { toByteString } from "./wildmatch.ts";

/** The files that a git command's pathspecs select. Paths are relative to the root of the working tree. */
export interface PathScope {
  /** True for every selected file, and possibly for others. */
  mayInclude(path: string): boolean;
  /** True only for selected files. */
  includes(path: string): boolean;
}

export const WHOLE_TREE: PathScope = { mayInclude: () => true, includes: () => true };

/** Matches `:!pattern`, `:^pattern` and `:(exclude)pattern`. */
export const EXCLUDING_PATHSPEC = /^:(?:[!^]|\(exclude\))/;

/** Selects what is at or below one of `paths`, or matches one of `globs`, whose `*` also matches a slash. */
export function compilePathMatcher(paths: string[], globs: string[]): (path: string) => boolean {
  const literals = new Set(paths);
  if (literals.has("")) return () => true;
  const matchers = globs.filter(hasWildcard).map((glob) => compileGlob(toByteString(glob)));
  return (path) =>
    findAncestorIn(literals, path) !== undefined || matchers.some((isMatch) => isMatch(toByteString(path)));
}

/** Git normalizes a pathspec without following links. Throws if one has other magic, or is outside `rootPath`. */
export function compilePathspecs(pathspecs: string[], cwd: string, rootPath: string): PathScope {
  if (pathspecs.length === 0) return WHOLE_TREE;
  const paths = pathspecs
    .filter((pathspec) => !EXCLUDING_PATHSPEC.test(pathspec))
    .map((pathspec) => {
      const path = collapseDotSegments(toAbsolutePath(cwd, pathspec));
      if (pathspec.startsWith(":") || !isWithin(path, rootPath))
        throw new InputError(`Pathspec ${pathspec} is not supported`);
      return path.slice(rootPath.length + 1);
    });
  // To select a superset, everything from a special character other than a single `*` on is taken for `*`.
  const patterns = paths.map((path) => foldPath(path).replace(/(?:[?[\\]|\*\*).*/s, "*"));
  const mayMatch = compilePathMatcher(
    patterns,
    patterns.filter(hasWildcard).flatMap((glob) => [glob, `${glob}/*`]),
  );
  const isExact = paths.length === pathspecs.length && !pathspecs.some((pathspec) => /\/\.?$/.test(pathspec));
  return {
    mayInclude: (path) => paths.length === 0 || mayMatch(foldPath(path)),
    includes: isExact ? compilePathMatcher(paths, []) : () => false,
  };
}

function foldPath(path: string): string {
  return path.normalize().toLowerCase();
}
