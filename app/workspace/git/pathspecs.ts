import { InputError } from "../../text/errors.ts";
import { compileGlob } from "../../text/globs.ts";
import { collapseDotSegments, isWithin, toAbsolutePath } from "../../text/paths.ts";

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
  const matchers = paths.map((path) => compilePathspec(foldPath(path)));
  const isExact = paths.length === pathspecs.length && !pathspecs.some((pathspec) => /\/\.?$/.test(pathspec));
  return {
    mayInclude(path) {
      const foldedPath = foldPath(path);
      return paths.length === 0 || matchers.some((matches) => matches(foldedPath));
    },
    includes: (path) => isExact && paths.some((directory) => directory === "" || isWithin(path, directory)),
  };
}

function foldPath(path: string): string {
  return path.normalize().toLowerCase();
}

/** In a pathspec, `*` also matches a slash. From any other special character on, the rest is taken for `*`. */
function compilePathspec(pathspec: string): (path: string) => boolean {
  if (pathspec === "") return () => true;
  if (!/[*?[\\]/.test(pathspec)) return (path) => isWithin(path, pathspec);
  const glob = pathspec.replace(/(?:[?[\\]|\*\*).*/s, "*");
  const matchers = [compileGlob(glob), compileGlob(`${glob}/*`)];
  return (path) => matchers.some((matches) => matches(path));
}
