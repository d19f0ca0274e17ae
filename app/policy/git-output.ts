// Proves that the output of a read-only git command holds no protected file.
import type { GitHistory } from "../workspace/git/history.ts";
import { compilePathspecs, EXCLUDING_PATHSPEC, WHOLE_TREE } from "../workspace/git/pathspecs.ts";
import type { GitRepository } from "../workspace/git/repository.ts";
import { parseRevision, resolveCommit, type Revision } from "../workspace/git/revisions.ts";
import { isReadError } from "../text/errors.ts";
import { collapseDotSegments, isWithin } from "../text/paths.ts";
import { isSafeDiff, isSafeGrep, isSafeLog, areSafeChanges, type PatchCheck } from "./git-patches.ts";
import type { ReadCheck } from "./read-check.ts";
import { includesOption, type ReadOnlyInvocation } from "./read-only-invocation.ts";
import { joinPath, resolveSafePath } from "./resolved-commands.ts";

/** These select commits by their content, which reveals it although no patch is printed. */
const PICKAXE_OPTIONS = ["-S", "-G"];
export const URL_CREDENTIALS = /https?:\/\/[^/\s]*@/i;

export function printsContents(invocation: ReadOnlyInvocation): boolean {
  const { printsContents: conditions = [] } = invocation.spec;
  return conditions.some(
    ({ withOption, withoutOption }) =>
      (!withOption || includesOption(invocation, withOption)) && !includesOption(invocation, withoutOption),
  );
}

/** Whether the safety of `invocation` depends on the repository's refs, objects or index. */
export function readsGitObjects(invocation: ReadOnlyInvocation): boolean {
  // `git show` prints a blob whatever its options are.
  return printsContents(invocation) || invocation.subcommand[0] === "show";
}

/** Returns false if the proof fails, needs unsupported syntax or an unreadable object, or exceeds the timeout. */
export function isSafeGitOutput(repository: GitRepository, check: ReadCheck): boolean {
  const { invocation, command, isExpired } = check;
  const listsRemotes = invocation.subcommand[0] === "remote";
  const usesPickaxe = includesOption(invocation, PICKAXE_OPTIONS);
  if (!readsGitObjects(invocation) && !listsRemotes && !usesPickaxe) return true;
  try {
    repository.config.assertComplete();
    // A global `url.BASE.insteadOf` is applied to the URLs that are printed.
    if (listsRemotes) return ![...repository.config.keys()].some((name) => URL_CREDENTIALS.test(name));
    // A repository above the project, such as one of dotfiles, holds files from outside it.
    if (!command.workspace.contains(repository.rootPath)) return false;
    return !repository.getHistory().isRewritten && proveOutput(repository, check) && !isExpired();
  } catch (error) {
    if (!isReadError(error)) throw error;
    return false;
  }
}

function proveOutput(repository: GitRepository, check: ReadCheck): boolean {
  const { rootPath } = repository;
  const history = repository.getHistory();
  const { invocation, command } = check;
  const subcommand = invocation.subcommand.join(" ");
  const { paths, pathsAfterDashes } = invocation;
  // Given a path outside the repository, `git diff` compares two directories on disk.
  if (paths.some((text) => text === "--" || !isInside(joinPath(command.cwd, text), rootPath, check)))
    return false;
  let operands = paths.slice(0, paths.length - (pathsAfterDashes?.length ?? 0));
  const patchCheck: PatchCheck = {
    repository,
    history,
    invocation,
    args: command.args,
    scope: WHOLE_TREE,
    pathspecCount: 0,
    isProtected: (path) => check.isProtected(`${rootPath}/${path}`),
    isExpired: check.isExpired,
  };
  if (subcommand === "stash show") return isSafeStash(paths, patchCheck);
  if (subcommand === "stash list") return false;
  if (subcommand === "cat-file")
    return paths.every((text) =>
      text.includes(":")
        ? isSafeRevisionPath(text, rootPath, check, history)
        : resolveCommit(text, history) !== undefined,
    );
  let hasObjectOperand = false;
  if (subcommand === "show") {
    const objectNames = operands.filter((text) => /^[^:]+:/.test(text));
    if (!objectNames.every((text) => isSafeRevisionPath(text, rootPath, check, history))) return false;
    operands = operands.filter((text) => !objectNames.includes(text));
    hasObjectOperand = objectNames.length > 0;
  }

  // Without `--`, the first operand that is not a revision starts the pathspecs.
  const revisions: Revision[] = [];
  const pathspecs = [...(pathsAfterDashes ?? [])];
  for (const [index, text] of operands.entries()) {
    const revision = EXCLUDING_PATHSPEC.test(text) ? undefined : parseRevision(text, history);
    if (revision) revisions.push(revision);
    // Before `--`, git exits with "bad revision".
    else if (pathsAfterDashes) return true;
    else {
      pathspecs.push(...operands.slice(index));
      break;
    }
  }
  const scopePathspecs = subcommand === "grep" && pathspecs.length === 0 ? ["."] : pathspecs;
  const scope = compilePathspecs(scopePathspecs, command.cwd, rootPath);
  const scopedCheck = { ...patchCheck, scope, pathspecCount: pathspecs.length };
  if (!printsContents(invocation))
    return !includesOption(invocation, PICKAXE_OPTIONS) || isSafeGrep([], scopedCheck);
  if (subcommand === "diff") return isSafeDiff(revisions, scopedCheck);
  if (subcommand === "grep") return isSafeGrep(revisions, scopedCheck);
  if (hasObjectOperand && revisions.length === 0 && invocation.options.length === 0) return true;
  return isSafeLog(revisions, scopedCheck);
}

function isInside(path: string, rootPath: string, { command }: ReadCheck): boolean {
  return [collapseDotSegments(path), command.workspace.resolve(path) ?? ""].every((name) =>
    isWithin(name, rootPath),
  );
}

/** In `REV:path`, the path is relative to the root of the working tree unless it starts with `./` or `../`. */
function isSafeRevisionPath(text: string, rootPath: string, check: ReadCheck, history: GitHistory): boolean {
  const { command, isProtected } = check;
  const [, name, path] = /^([^:]+):([^:]*)$/.exec(text) ?? [];
  if (name === undefined || path === undefined) return false;
  // This throws for a tree id, below which the path would say nothing about the file.
  resolveCommit(name, history);
  const absolutePath = collapseDotSegments(`${/^\.\.?\//.test(path) ? command.cwd : rootPath}/${path}`);
  return !isProtected(absolutePath) && resolveSafePath(command, absolutePath, "read") !== undefined;
}

/** A stash's other parents hold the index and the untracked files. */
function isSafeStash(operands: string[], check: PatchCheck): boolean {
  const [name = "0", ...extraOperands] = operands;
  const stash = resolveCommit(/^\d+$/.test(name) ? `stash@{${name}}` : name, check.history);
  if (!stash || extraOperands.length > 0) return extraOperands.length === 0;
  const { history } = check;
  const [baseTreeId, , untrackedTreeId] = stash.parentIds.map((id) => history.readCommit(id).treeId);
  return (
    areSafeChanges(history.compareTrees(baseTreeId, stash.treeId), check) &&
    areSafeChanges(history.compareTrees(undefined, untrackedTreeId), check)
  );
}
