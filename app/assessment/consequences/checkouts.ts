// The paths that an earlier command of the request, such as `git switch`, fills with files that are not on the disk now.
import type { Invocation } from "../../analysis/graph/model.ts";
import { getInnermostCommand } from "../../programs/command-line.ts";
import { collapseDotSegments } from "../../text/paths.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import type { Operand } from "./links.ts";

const IGNORE_FILE_NAMES = [".gitignore", ".ignore", ".rgignore"];
const RECURSIVE_OPTION = /^(?:-[a-zA-Z]*[rRd]|--(?:rec|der|dir))/;

/** Whether a checkout may change what is at or below `realPaths`, or a link that leads there from `operand`. */
export function mayFollowCheckout(
  context: WalkContext,
  { paths, globs }: Pick<Operand, "paths" | "globs">,
  realPaths: string[],
): boolean {
  const { overlay, opaqueCommands, hasCheckout } = context;
  if (realPaths.length + globs.length === 0) return false;
  if (opaqueCommands.some(({ changesTree }) => changesTree)) return true;
  if (!hasCheckout) return false;
  const namedPaths = new Set(paths.map((path) => context.resolveKnownPrefix(collapseDotSegments(path))));
  const changesIgnoreRules = IGNORE_FILE_NAMES.some((name) => overlay.hasChangedName(name));
  const mayDiffer = (path: string): boolean =>
    !namedPaths.has(path) ||
    !overlay.isUntouched(path) ||
    (changesIgnoreRules && overlay.mayBeDirectory(path));
  return globs.length > 0 || realPaths.some(mayDiffer);
}

/**
 * Records a read of each directory that `invocation`, which has no targets, searches, lists or enters, if a checkout
 * may have changed it.
 */
export function recordCheckedOutDirectories(
  context: WalkContext,
  shellText: ShellText,
  invocation: Invocation,
  directories: ResolvedPaths,
): void {
  const { name, args, operands } = invocation;
  const recordRead = (subject: string, paths: string[]): void =>
    context.addOperation({
      type: "file",
      ...context.describeOrigin(invocation, [], "superset"),
      access: "read",
      subject,
      namedPaths: paths,
      paths: [],
      followsCheckout: true,
    });
  const searchesDirectory =
    name === "rg"
      ? !invocation.stdin
      : name.endsWith("grep") && args.some(({ text }) => RECURSIVE_OPTION.test(text));
  if (searchesDirectory) {
    const realPaths = directories.paths.map((path) => context.disk.resolvePath(path) ?? path);
    if (mayFollowCheckout(context, { paths: directories.paths, globs: [] }, realPaths))
      recordRead("the directory", directories.paths);
    return;
  }
  if (!context.hasCheckout || (name !== "cd" && !getInnermostCommand(invocation).readOnly)) return;
  // No content is printed, so it only matters whether the path itself may become a link.
  for (const word of operands) {
    const { paths } = shellText.resolvePaths(word, directories);
    const mayBeReplaced = (path: string): boolean =>
      context.overlay
        .listEntries(context.resolveKnownPrefix(collapseDotSegments(path)))
        .some(({ type }) => type === "committed");
    if (paths.some(mayBeReplaced)) recordRead(word.text, paths);
  }
}
