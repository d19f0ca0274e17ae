import type { StaticCommand } from "../languages/analyzer.ts";
import { findProgramSpec } from "../programs/registry.ts";
import { collapseDotSegments } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { isSafeGitOutput } from "./git-output.ts";
import { expandArguments } from "./globs.ts";
import { startCheckTimer } from "./read-check.ts";
import { parseReadOnlyInvocation } from "./read-only-invocation.ts";
import { isSafeSearch } from "./recursive-search.ts";
import { joinPath, type ResolvedCommand } from "./resolved-commands.ts";

/**
 * Whether `commands`, started in `cwd`, may read an absolute path that `isSelected` accepts: by name, through a glob,
 * in a recursive search or in a patch. For a program that is not a known reader, only its arguments are checked.
 */
export function mayReadPath(
  commands: StaticCommand[],
  cwd: string,
  workspace: Workspace,
  isSelected: (path: string) => boolean,
): boolean {
  for (const command of commands) {
    if (mayCommandReadPath({ ...command, cwd, workspace }, isSelected)) return true;
    if (command.program === "cd") cwd = workspace.resolve(joinPath(cwd, command.args[0] ?? "")) ?? cwd;
  }
  return false;
}

function mayCommandReadPath(command: ResolvedCommand, isProtected: (path: string) => boolean): boolean {
  const { workspace, program } = command;
  const isExpired = startCheckTimer(workspace.disk);
  const args = expandArguments(command, isExpired)?.args;
  if (!args) return true;
  const wrappedIndex =
    findProgramSpec(program)?.wraps?.operands === "command"
      ? args.findIndex((word) => findProgramSpec(word))
      : -1;
  if (wrappedIndex >= 0) {
    const wrapped = {
      ...command,
      program: args[wrappedIndex]!,
      args: args.slice(wrappedIndex + 1),
      globs: undefined,
    };
    return mayCommandReadPath(wrapped, isProtected);
  }

  const invocation = parseReadOnlyInvocation(program, args);
  const cwd = workspace.resolve(invocation?.directories.reduce(joinPath, command.cwd) ?? command.cwd);
  if (cwd === undefined) return true;
  const isNamed = (invocation?.paths ?? args).some((word) => {
    const path = joinPath(cwd, word);
    return (
      isExpired() || isProtected(collapseDotSegments(path)) || isProtected(workspace.resolve(path) ?? path)
    );
  });
  if (isNamed || !invocation) return isNamed;
  const check = { invocation, command: { ...command, cwd }, isProtected, isExpired };
  const repository = program === "git" ? workspace.disk.findRepository(cwd, workspace.home) : "none";
  if (repository === "unreadable") return true;
  return !(repository === "none" ? isSafeSearch(check) : isSafeGitOutput(repository, check));
}
