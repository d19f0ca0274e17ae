// Turns a chain into its parts: each without its wrappers, and with the directory in which it runs.
import type { StaticCommand } from "../languages/analyzer.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { removeWrappers } from "./launchers.ts";
import {
  dominatesCommands,
  isEnterable,
  isWithinWordLimit,
  resolveCdTarget,
  resolveSafePath,
} from "./resolved-commands.ts";

/** Stands for a command whose output is redirected to a file. */
const FILE_WRITER: StaticCommand = { program: "tee", args: [] };

export interface CommandPart {
  /**
   * The command without its wrappers, assignments and redirects, and without git's `-C`. The read-only check uses
   * `earlierCommands` to tell whether the repository may have changed before it runs.
   */
  command: StaticCommand & { earlierCommands?: StaticCommand[] };
  /** The real path of its working directory. For `cd`, that of the target. */
  cwd: string;
  /** Each as `NAME=value`, in order. */
  assignments: string[];
  outputFiles: string[];
  /** The directory against which the shell resolves `outputFiles`. */
  shellDirectory: string;
  /** Whether its standard input is a pipe or a here-document. */
  hasInput: boolean;
}

/** Returns the parts of `commands`, or one clause that says why the directory of some part is not allowed. */
export function resolveCommandParts(
  commands: StaticCommand[],
  startDirectory: string,
  workspaces: Workspace[],
): CommandPart[] | string {
  if (!isWithinWordLimit(commands)) return "the command is too long";
  const findDirectory = (resolve: (workspace: Workspace) => string | undefined): string | undefined =>
    workspaces.reduce<string | undefined>((path, workspace) => path ?? resolve(workspace), undefined);
  const parts: CommandPart[] = [];
  let shellDirectory = startDirectory;
  for (const [index, written] of commands.entries()) {
    const { assignments = [], outputFiles = [], hasLiteralInput, ...unwrapped } = removeWrappers(written);
    let command: StaticCommand = unwrapped;
    let cwd: string | undefined = shellDirectory;
    const base = { ...command, cwd: shellDirectory };
    if (command.program === "cd") {
      if (assignments.length > 0) return "cd has a variable prefix";
      cwd = findDirectory((workspace) => resolveCdTarget({ ...base, workspace }));
    } else if (hasGitDirectoryOption(command)) {
      const [, path = "", ...args] = command.args;
      command = { ...command, args, globs: command.globs?.map((globIndex) => globIndex - 2) };
      cwd = findDirectory((workspace) => {
        const realPath = resolveSafePath({ ...base, workspace }, path, "read");
        return realPath !== undefined && isEnterable(realPath, workspace) ? realPath : undefined;
      });
    }
    if (cwd === undefined) return "it changes to a directory that is not known to be inside the project";
    const hasInput = hasLiteralInput ?? command.precedingOperator === "|";
    const earlierCommands = parts.map((part) => (part.outputFiles.length > 0 ? FILE_WRITER : part.command));
    parts.push({
      command: { ...command, earlierCommands },
      cwd,
      assignments,
      outputFiles,
      shellDirectory,
      hasInput,
    });
    if (command.program !== "cd" || cwd === shellDirectory) continue;
    // A failed redirect would skip the `cd`.
    if (outputFiles.length > 0 || !dominatesCommands(written, commands.slice(index + 1)))
      return "the directory of a later command depends on whether cd runs";
    shellDirectory = cwd;
  }
  return parts;
}

function hasGitDirectoryOption({ program, args, globs }: StaticCommand): boolean {
  return program === "git" && args[0] === "-C" && args.length > 2 && args[2] !== "-C" && !globs?.includes(1);
}
