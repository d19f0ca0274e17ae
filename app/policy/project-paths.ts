// Decides which words are paths inside the directory of a rule.
import type { Access } from "../analysis/paths/path-rules.ts";
import { expandBraces } from "../text/braces.ts";
import { findRepositoryRoot } from "../workspace/git/discovery.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { expandGlob } from "./globs.ts";
import { startCheckTimer } from "./read-check.ts";
import { joinPath, type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";

const MAX_OPERAND_LENGTH = 1024;
const MAX_BRACE_ALTERNATIVES = 16;
/** Syntax that a tool may expand itself, although the shell received it quoted. */
const GLOB_SYNTAX = /[*?[\]{}()!\\]/;
/** An option, a URL, a remote path, a pathspec with magic, a package version, a file of arguments or a setting. */
const NON_PATH_PATTERN = /^$|^[-@+~]|[:=\n]|\w@/;
/** The suffix that selects a test in a file, as in `a.py::test_one[x]` and `a_spec.rb:12`. */
export const TEST_SELECTOR = /(?<=[\w])(?:::\w[\w:]*(?:\[[\w .,=-]*\])?|(?::\d+)+)$/;
/** Extensions of source code and documents. Unlike `.com` or `.app`, none is likely to end the name of a host or app. */
const DATA_FILE_PATTERN =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cpp|hpp|cs|php|lua|exs?|vue|svelte|css|scss|html|mdx?|rst|txt|csv|json|ya?ml|toml|xml|proto)$/;

/** Returns `workspace` without the repositories that are nested in it, bare ones included. */
export function excludeNestedRepositories(workspace: Workspace): Workspace {
  const contains = (path: string): boolean => {
    const realPath = workspace.resolve(path);
    if (realPath === undefined || !workspace.contains(realPath)) return false;
    return findRepositoryRoot(realPath, workspace.disk, workspace.root) === undefined;
  };
  return { ...workspace, contains };
}

/** Returns undefined if `glob` leaves the workspace or has too many matches. */
export function listGlobMatches(glob: string, command: ResolvedCommand): string[] | undefined {
  return expandGlob(glob, command, startCheckTimer(command.workspace.disk));
}

export function pathExists(path: string, { cwd, workspace }: ResolvedCommand): boolean {
  return workspace.disk.exists(joinPath(cwd, path));
}

/** Whether `word` is a path, a test in a file, or a glob, that stays inside the workspace. */
export function isProjectOperand(word: string, command: ResolvedCommand, access: Access): boolean {
  if (word.length > MAX_OPERAND_LENGTH) return false;
  const path = word.replace(TEST_SELECTOR, "");
  return (
    !NON_PATH_PATTERN.test(path.replace(/^[a-z]:\//i, "/")) && isProjectPathPattern(path, command, access)
  );
}

/** Whether `pattern` stays inside the workspace, both as a literal path and as a glob that the program expands. */
export function isProjectPathPattern(pattern: string, command: ResolvedCommand, access: Access): boolean {
  const isSafe = (path: string): boolean => resolveSafePath(command, path, access) !== undefined;
  if (!isSafe(pattern)) return false;
  if (!GLOB_SYNTAX.test(pattern)) return true;
  // A route such as `app/(shop)/[id]/page.tsx` is a literal name.
  if (/^(?:\/?(?:[\w.-]+|\(\w[\w-]*\)|\[{1,2}(?:\.{3})?\w+\]{1,2})(?=\/|$))+\/?$/.test(pattern))
    return !/(?:^|\/)\.\.(?:\/|$)/.test(pattern) && pathExists(pattern, command);
  // Tools differ in whether they expand a range or nested braces.
  if (/\.\.|\{[^}]*\{/.test(pattern)) return false;
  const { words, isComplete } = expandBraces([pattern], MAX_BRACE_ALTERNATIVES);
  return (
    isComplete &&
    words.every((glob) => {
      if (!/^[\w./*?+@-]+$/.test(glob) || glob.includes("..") || !isSafe(glob)) return false;
      return (
        !/[*?]/.test(glob) || (listGlobMatches(glob.replaceAll(/\*+/g, "*"), command)?.every(isSafe) ?? false)
      );
    })
  );
}

/** Whether `word` names an existing source file or document. A dot or a slash alone does not make a word a file. */
export function isExistingDataFile(word: string, command: ResolvedCommand): boolean {
  return (
    DATA_FILE_PATTERN.test(word) &&
    pathExists(word, command) &&
    !command.workspace.disk.isDirectory(joinPath(command.cwd, word)) &&
    isProjectOperand(word, command, "write")
  );
}
