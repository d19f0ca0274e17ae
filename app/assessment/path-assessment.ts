// The operations of a request that names its paths without a script: an edit, or a tool's argument.
import type { PathOperation } from "../findings/finding.ts";
import { toAbsolutePath } from "../text/paths.ts";
import { logChanges } from "./consequences/computed-targets.ts";
import { recordTargets } from "./consequences/copy-targets.ts";
import { describeAccess, recordDestruction } from "./consequences/file-operations.ts";
import { type Operand, resolveLinks } from "./consequences/links.ts";
import type { WalkContext } from "./walk-context.ts";

/** Records an edit's access to `realPath`. With `isDiffShown`, an overwritten tracked file gets no caution. */
export function recordFileAccess(
  context: WalkContext,
  realPath: string,
  access: "write" | "overwrite" | "delete",
  isDiffShown = false,
): void {
  const operand = createOperand(realPath, context.formatPath(realPath));
  if (access !== "write")
    return recordDestruction(context, { access, operand, realPaths: [realPath], isDiffShown });
  context.addOperation(describeAccess(context, access, operand, [realPath]));
  recordTargets(context, [realPath]);
}

/** Records where `path` leads if it contains a link. `path` may be relative to the request's working directory. */
export function recordLinks(context: WalkContext, path: string, operation: PathOperation): void {
  const { disk, cwd, home } = context.workspace;
  const absolutePath = toAbsolutePath(
    cwd,
    path.replace(/^~(?=\/|$)/, () => home),
  );
  // A tool's argument may not be a path at all, so one that cannot be examined is reported only if it is a link.
  const isPath =
    !disk.isExpired() &&
    (context.overlay.tracePath(absolutePath, true).length > 0 ||
      disk.getStatus(absolutePath)?.kind === "link");
  if (!isPath) return;
  const realPaths = resolveLinks(
    context,
    createOperand(absolutePath, path),
    operation,
    operation !== "delete",
  );
  for (const realPath of realPaths) context.workspace.changeLog?.namedPaths.add(realPath);
  if (operation !== "read" && operation !== "mention")
    logChanges(context, [absolutePath, ...realPaths], { certainty: "possible" });
}

function createOperand(path: string, subject: string): Operand {
  return { start: 0, end: 0, subject, paths: [path], globs: [], isComplete: true, certainty: "exact" };
}
