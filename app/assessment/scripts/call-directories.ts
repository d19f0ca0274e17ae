// The directories in which the wrappers of a command run it.
import type { Invocation } from "../../analysis/graph/model.ts";
import { getInnermostCommand, getOptionValues } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import { resolveArguments } from "./call-arguments.ts";
import type { Call } from "./calls.ts";
import { MAX_DEFINITIONS } from "./definition.ts";
import { listParents } from "./launches.ts";
import { parsePackageSelection } from "./task-call.ts";
import { selectPackages } from "./workspaces.ts";

/** Lists the working directories of `call`, as after `env -C` or `pnpm -r exec`. An unknown one is undefined. */
export function listCallDirectories(call: Call): (string | undefined)[] {
  const { invocation } = call;
  const chain = [...listParents(invocation), invocation];
  let directories = [call.directory];
  // `find -execdir` is no parent of its command.
  if (chain[0]!.location === "unknown-directory") return [undefined];
  for (const [index, wrapper] of chain.slice(0, -1).entries()) {
    const entered = directories.flatMap((directory) =>
      directory === undefined ? undefined : enterWrapper(wrapper, chain[index + 1]!, directory, call),
    );
    // The shell's directory already holds a `cd` inside the wrapper, taken from the wrong start.
    const isMisplaced =
      entered[0] !== directories[0] && wrapper.directoryChange !== invocation.directoryChange;
    directories = isMisplaced || entered.length > MAX_DEFINITIONS ? [undefined] : [...new Set(entered)];
  }
  return directories;
}

function enterWrapper(
  wrapper: Invocation,
  child: Invocation,
  start: string,
  call: Call,
): (string | undefined)[] {
  const { shellText, files, report } = call;
  // npx takes the options of `npm exec`.
  const spec = wrapper.name === "npx" ? findProgramSpec("npm") : wrapper.spec;
  const runner = spec?.tasks;
  const directoryWords = getOptionValues(
    wrapper,
    getInnermostCommand(wrapper).wraps?.directoryOptions ?? runner?.directoryOptions,
  ).filter((word) => word.start < child.start);
  let directory = start;
  for (const { text, isKnown } of resolveArguments(shellText, directoryWords, call.directory)) {
    if (!isKnown) return [undefined];
    directory = toAbsolutePath(directory, text);
  }
  if (spec && runner?.format === "package-json") {
    const ownWords = wrapper.args.filter((word) => word.start < child.start);
    const selection = parsePackageSelection(
      spec,
      runner,
      resolveArguments(shellText, ownWords, call.directory),
    );
    const { workspaces, selectsAllWorkspaces, selectsRoot } = selection;
    if (workspaces.some(({ isKnown }) => !isKnown)) return [undefined];
    if (workspaces.length > 0 || selectsAllWorkspaces || selectsRoot)
      return selectPackages(selection, { files, report, cwd: files.resolvePath("", directory) }).map(
        (manifest) => manifest.directory,
      );
    return [directory];
  }
  return [
    directoryWords.length === 0 && hasBehavior(wrapper, "runs-in-other-directory") ? undefined : directory,
  ];
}
