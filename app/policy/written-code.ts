// Finds a chain that writes code and then runs the project's code, which its parts' rules do not allow together.
import { getBaseName, toRelativePath } from "../text/paths.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { CommandPart } from "./command-parts.ts";
import { listEditedPaths } from "./edit-commands.ts";
import { listGitHooks } from "./editable-paths.ts";
import { getOrdinaryKind } from "./file-kinds.ts";
import { isInertCommand, isInputFilter } from "./harmless-commands.ts";
import { getPartCoverage } from "./part-coverage.ts";
import { joinPath } from "./resolved-commands.ts";

/** Returns one clause of raw text if some part may run a file that `parts` write before it, or while it runs. */
export function findWrittenCodeRun(parts: CommandPart[], workspace: Workspace): string | undefined {
  const editedPaths = parts.map(({ command, cwd }) => listEditedPaths({ ...command, cwd, workspace }));
  const runnerIndexes = [...parts.keys()].filter(
    (index) => !editedPaths[index] && runsProjectCode(parts[index]!, workspace),
  );
  const resolvePaths = (paths: string[], cwd: string): string[] =>
    paths.map((path) => workspace.resolve(joinPath(cwd, path)) ?? path);
  let pipelineIndex = 0;
  for (const [index, part] of parts.entries()) {
    if (part.command.precedingOperator !== "|") pipelineIndex = index;
    const paths = [
      ...resolvePaths(part.outputFiles, part.shellDirectory),
      ...resolvePaths(part.command.program === "mkdir" ? [] : (editedPaths[index] ?? []), part.cwd),
    ];
    for (const path of paths) {
      // The parts of a pipeline run concurrently.
      const runnerIndex = runnerIndexes.find(
        (other) => other >= pipelineIndex && mayRunFile(parts[other]!, path, other <= index),
      );
      if (runnerIndex !== undefined)
        return `this writes ${toRelativePath(path, workspace.root)} and also runs the project’s code with ${parts[runnerIndex]!.command.program}`;
    }
  }
  return undefined;
}

/** With `isOwnOutput`, the file at `path` receives the output of `runner`. */
function mayRunFile({ command }: CommandPart, path: string, isOwnOutput: boolean): boolean {
  const name = getBaseName(path);
  const kind = getOrdinaryKind(name);
  if (isOwnOutput ? kind === "source" : kind !== "text") return true;
  // An interpreter or a test runner executes a file of any name that it is given.
  return (
    command.program !== "git" &&
    command.args.some((word) =>
      matchesWildcards(getBaseName(word.replace(/^-.*=/s, "")).replaceAll("?", "*"), name),
    )
  );
}

function runsProjectCode(part: CommandPart, workspace: Workspace): boolean {
  const { command, cwd, hasInput } = part;
  if (command.program === "cd" || isInertCommand(command)) return false;
  if (hasInput && isInputFilter({ ...command, cwd, workspace })) return false;
  const { offeredRule } = getPartCoverage(part, workspace, workspace.root);
  const ruleName = offeredRule?.type === "named" ? offeredRule.name : undefined;
  if (ruleName === "read" || ruleName === "github") return false;
  if (command.program !== "git") return true;
  const [subcommand] = command.args;
  if (subcommand === "add") return false;
  return (ruleName === undefined && subcommand !== "push") || listGitHooks(workspace)?.paths.length !== 0;
}
