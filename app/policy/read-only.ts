import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { assessPath } from "../analysis/paths/path-rules.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import { EXCLUDING_PATHSPEC } from "../workspace/git/pathspecs.ts";
import { readsGitObjects } from "./git-output.ts";
import { expandArguments } from "./globs.ts";
import { startCheckTimer } from "./read-check.ts";
import { parseReadOnlyInvocation, type ReadOnlyInvocation } from "./read-only-invocation.ts";
import { isSafeSearch, isSensitivePath } from "./recursive-search.ts";
import { isSafeGitRead } from "./repository.ts";
import { isEnterable, joinPath, type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";

export interface ChainedCommand extends ResolvedCommand {
  /** The commands before it in its chain. Without them, a git command after an operator may print no contents. */
  earlierCommands?: readonly StaticCommand[];
}

/** Smart mode: whether `chainedCommand` provably only reads, stays inside its workspace, and reads no credentials. */
export function isReadOnlyCommand(chainedCommand: ChainedCommand): boolean {
  const isExpired = startCheckTimer(chainedCommand.workspace.disk);
  const expanded = expandArguments(chainedCommand, isExpired);
  const invocation = expanded && parseReadOnlyInvocation(chainedCommand.program, expanded.args);
  const command = invocation && enterDirectories(chainedCommand, invocation);
  if (!invocation || !command) return false;
  // The order of glob matches depends on the locale, so none may become an option value or a pattern.
  const paths = new Set(invocation.paths);
  if (!expanded.matches.every((path) => paths.has(path) && !path.startsWith("-"))) return false;
  const isGit = command.program === "git" && invocation.subcommand.length > 0;
  if (!invocation.paths.every((path) => !isExpired() && isSafeOperand(path, invocation, command)))
    return false;
  if (!isGit)
    return isSafeSearch({
      invocation,
      command,
      isExpired,
      isProtected: (path) => isSensitivePath(path, command),
    });
  if (command.globs || (readsGitObjects(invocation) && mayFollowWrite(chainedCommand))) return false;
  return isSafeGitRead({ invocation, command, isExpired, isProtected: isCredentialPath });
}

/** Whether `command` is a git reader that may print a credential file. No rule should allow it, even an exact one. */
export function mayPrintGitCredentials(command: ChainedCommand): boolean {
  const invocation = command.program === "git" ? parseReadOnlyInvocation("git", command.args) : undefined;
  return invocation !== undefined && readsGitObjects(invocation) && !isReadOnlyCommand(command);
}

/** A proof holds for the repository as it is now, which `git add` or `git fetch` earlier in the chain would change. */
function mayFollowWrite({ precedingOperator, earlierCommands }: ChainedCommand): boolean {
  if (!earlierCommands) return precedingOperator !== undefined;
  return earlierCommands.some(({ program, args }) => !parseReadOnlyInvocation(program, args));
}

/** Applies `git -C`. Returns undefined if a directory is missing or outside the workspace. */
function enterDirectories(
  command: ResolvedCommand,
  { directories }: ReadOnlyInvocation,
): ResolvedCommand | undefined {
  for (const directory of directories) {
    const cwd = resolveSafePath(command, directory, "read");
    if (cwd === undefined || !isEnterable(cwd, command.workspace)) return undefined;
    command = { ...command, cwd };
  }
  return command;
}

function isSafeOperand(path: string, invocation: ReadOnlyInvocation, command: ResolvedCommand): boolean {
  if (command.program === "git" && path.includes(":")) {
    if (EXCLUDING_PATHSPEC.test(path)) return invocation.subcommand[0] !== "blame";
    // Any other leading colon starts a magic pathspec or names an index entry. `REV:path` is checked in full later.
    const revisionPath = /^[^:]+:([^:]*)$/.exec(path)?.[1];
    if (revisionPath === undefined || resolveSafePath(command, revisionPath, "read") === undefined)
      return false;
  }
  if (!invocation.spec.printsOnlyMetadata) return resolveSafePath(command, path, "read") !== undefined;
  const joinedPath = joinPath(command.cwd, path);
  const realPath = command.workspace.resolve(joinedPath);
  return (
    realPath !== undefined &&
    command.workspace.contains(realPath) &&
    [joinedPath, realPath].every((name) =>
      assessPath(name, "read").every(({ type }) => type === "credential-file"),
    ) &&
    // A project inside a credential directory, such as `~/.ssh`, is not listed.
    !isCredentialPath(command.workspace.root)
  );
}
