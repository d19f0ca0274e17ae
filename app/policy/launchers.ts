// Finds the command behind a wrapper such as `timeout`, or behind a launcher such as `npx`.
import type { StaticCommand } from "../languages/analyzer.ts";
import { findProgramSpec } from "../programs/registry.ts";
import type { Ecosystem, Launcher } from "../programs/rule-spec.ts";
import { getParentPath, isWithin } from "../text/paths.ts";
import { pathExists } from "./project-paths.ts";
import { type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";

const MAX_DEPTH = 4;
/** The directories in which a project's dependencies install their programs. */
const TOOL_DIRECTORIES: [RegExp, Ecosystem | undefined][] = [
  [/^(?:\.\/)?node_modules\/\.bin\/[\w.-]+$/, "node"],
  [/^(?:\.\/)?\.?venv\/bin\/[\w.-]+$/, "python"],
  [/^(?:\.\/)?vendor\/bin\/[\w.-]+$/, "php"],
  [/^(?:\.\/)?bin\/(?:rails|rake|rspec|rubocop)$/, "ruby"],
  [/^\.\/(?:gradlew|mvnw)$/, undefined],
];

export interface LaunchedTool {
  command: ResolvedCommand;
  /** The words before the arguments of `command`, as they were written. */
  leadingWords: string[];
  ecosystem?: Ecosystem;
}

/** Returns `command` without the wrappers that do not change what it does. It does not access the disk. */
export function removeWrappers(command: StaticCommand): StaticCommand {
  let current = command;
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const launched = findLaunchedCommand(current);
    // A wrapped `cd` runs in another process, and does not change the shell's directory.
    if (!launched || launched.launcher.ecosystem || launched.command.program === "cd") break;
    current = launched.command;
  }
  return current;
}

/** Returns the tool that `command` starts, or `command` itself. Returns undefined if a launcher could download it. */
export function findLaunchedTool(command: ResolvedCommand): LaunchedTool | undefined {
  let current = command;
  let ecosystem: Ecosystem | undefined;
  const directory = TOOL_DIRECTORIES.find(([pattern]) => pattern.test(command.program));
  if (directory) {
    const isInside = resolveSafePath(command, getParentPath(command.program), "read") !== undefined;
    if (!isInside || !pathExists(command.program, command)) return undefined;
    current = { ...command, program: command.program.slice(command.program.lastIndexOf("/") + 1) };
    ecosystem = directory[1];
  }
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const launched = findLaunchedCommand(current);
    if (!launched?.launcher.ecosystem) break;
    if (ecosystem && ecosystem !== launched.launcher.ecosystem) return undefined;
    ecosystem = launched.launcher.ecosystem;
    current = { ...current, ...launched.command };
    if (ecosystem === "node" && !isInstalledNodeTool(current)) return undefined;
  }
  const leadingWords = [command.program, ...command.args.slice(0, command.args.length - current.args.length)];
  return { command: current, leadingWords, ecosystem };
}

function findLaunchedCommand(
  command: StaticCommand,
): { command: StaticCommand; launcher: Launcher } | undefined {
  const { program, args, globs, assignments = [] } = command;
  // Each argument must stay one word, so that the matched text gives the number of arguments.
  const text = args.map((word) => `${/^\S+$/.test(word) ? word : "?"} `).join("");
  for (const launcher of findProgramSpec(program.replace(/^python3(?:\.\d+)?$/, "python"))?.rules
    ?.launchers ?? []) {
    const prefix = launcher.prefix.exec(text)?.[0];
    if (prefix === undefined) continue;
    const prefixLength = prefix.split(" ").length - 1;
    let programIndex = prefixLength;
    while (launcher.acceptsAssignments && args[programIndex]?.includes("=")) programIndex++;
    const name = args[programIndex] ?? "";
    const namePattern = launcher.ecosystem ? /^\w[\w.-]*$/ : /^[\w./][\w./+-]*$/;
    if (!namePattern.test(name) || globs?.some((index) => index <= programIndex)) continue;
    const allAssignments = [...assignments, ...args.slice(prefixLength, programIndex)];
    return {
      launcher,
      command: {
        ...command,
        program: name,
        args: args.slice(programIndex + 1),
        globs: globs?.map((index) => index - programIndex - 1),
        assignments: allAssignments.length > 0 ? allAssignments : undefined,
      },
    };
  }
  return undefined;
}

function isInstalledNodeTool({ program, cwd, workspace }: ResolvedCommand): boolean {
  for (
    let directory = cwd;
    directory && isWithin(directory, workspace.root);
    directory = getParentPath(directory)
  )
    if (workspace.disk.exists(`${directory}/node_modules/.bin/${program}`)) return true;
  return false;
}
