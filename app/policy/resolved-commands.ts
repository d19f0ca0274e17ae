import { type Access, assessPath } from "../analysis/paths/path-rules.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Each word costs a file system access, so a longer chain needs manual approval. */
const MAX_WORDS = 400;

/** One command of a chain, with the real path of its working directory. */
export interface ResolvedCommand extends StaticCommand {
  cwd: string;
  workspace: Workspace;
}

export function isWithinWordLimit(commands: StaticCommand[]): boolean {
  const wordCount = commands.reduce(
    (sum, { args, outputFiles = [] }) => sum + args.length + outputFiles.length + 1,
    0,
  );
  return wordCount > 0 && wordCount <= MAX_WORDS;
}

/** Whether `laterCommands` execute only after the given command, and in the same shell process. */
export function dominatesCommands(
  { precedingOperator = ";" }: StaticCommand,
  laterCommands: StaticCommand[],
): boolean {
  if (laterCommands[0]?.precedingOperator === "|") return false;
  return (
    precedingOperator === ";" ||
    (precedingOperator === "&&" &&
      laterCommands.every((next) => next.precedingOperator === "&&" || next.precedingOperator === "|"))
  );
}

export function resolveCdTarget(command: ResolvedCommand): string | undefined {
  const [path = "", ...extraArgs] = command.args;
  // The shell resolves `link/..` lexically, whereas other programs follow the link.
  if (extraArgs.length > 0 || command.globs || /^$|^[-+]|(?:^|\/)\.\.(?:\/|$)/.test(path)) return undefined;
  const realPath = resolveSafePath(command, path, "read");
  return realPath !== undefined && isEnterable(realPath, command.workspace) ? realPath : undefined;
}

/** Whether `path` is a directory that can be opened. */
export function isEnterable(path: string, { disk }: Workspace): boolean {
  return disk.listDirectory(path, 0) !== undefined;
}

export function joinPath(cwd: string, path: string): string {
  return /^(?:[\\/]|[a-z]:)/i.test(path) && !/^[a-z]:[^\\/]/i.test(path) ? path : `${cwd}/${path}`;
}

/** Whether `path` is a git config file that contains a remote's credentials. */
export function containsRemotePassword(path: string, workspace: Workspace): boolean {
  return (
    /\/\.git\/(?:.*\/)?config$/i.test(path) &&
    /https?:\/\/[^/\s]*@|extraheader/i.test(workspace.disk.readText(path) ?? "")
  );
}

/** Returns the real path of `path` if it is inside the workspace and `access` has no finding under either name. */
export function resolveSafePath(
  { cwd, workspace }: ResolvedCommand,
  path: string,
  access: Access,
): string | undefined {
  const joinedPath = joinPath(cwd, path);
  const realPath = workspace.resolve(joinedPath);
  if (realPath === undefined || !workspace.contains(realPath) || containsRemotePassword(realPath, workspace))
    return undefined;
  return [joinedPath, realPath].some((name) => assessPath(name, access).length > 0) ? undefined : realPath;
}
