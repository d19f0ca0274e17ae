// The operations of a request that names its paths without a script: an edit, or a tool's argument.
import type { PathContext } from "../analysis/paths/path-normalization.ts";
import type { Finding, PathOperation } from "../findings/finding.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import { recordDestruction } from "./consequences/file-operations.ts";
import { type Operand, resolveLinks } from "./consequences/links.ts";
import { applyOperations } from "./consequences/operation-findings.ts";
import type { Operation } from "./operations.ts";
import { WalkContext } from "./walk-context.ts";

export interface PathAssessment {
  operations: Operation[];
  findings: Finding[];
}

/** Assesses what an edit loses at `absolutePath`. With `isDiffShown`, an overwritten tracked file gets no caution. */
export function assessFileLoss(
  workspace: RequestWorkspace,
  pathContext: PathContext,
  absolutePath: string,
  access: "delete" | "overwrite",
  isDiffShown: boolean,
): PathAssessment {
  const context = new WalkContext(workspace, pathContext);
  const realPaths = context.overlay
    .tracePath(absolutePath, access === "overwrite")
    .map(({ realPath }) => realPath);
  const operand = createOperand(absolutePath, context.formatPath(realPaths[0] ?? absolutePath));
  if (realPaths.length > 0) recordDestruction(context, { access, operand, realPaths, isDiffShown });
  return completeAssessment(context);
}

/** Assesses where `path` leads if it contains a link. `path` may be relative to the request's working directory. */
export function assessLinks(
  workspace: RequestWorkspace,
  pathContext: PathContext,
  path: string,
  operation: PathOperation,
): PathAssessment {
  const context = new WalkContext(workspace, pathContext);
  const { disk, cwd, home } = workspace;
  const absolutePath = toAbsolutePath(
    cwd,
    path.replace(/^~(?=\/|$)/, () => home),
  );
  // A tool's argument may not be a path at all, so one that cannot be examined is reported only if it is a link.
  const isPath =
    !disk.isExpired() &&
    (context.overlay.tracePath(absolutePath, true).length > 0 ||
      disk.getStatus(absolutePath)?.kind === "link");
  if (isPath) resolveLinks(context, createOperand(absolutePath, path), operation, operation !== "delete");
  return completeAssessment(context);
}

function createOperand(path: string, subject: string): Operand {
  return { start: 0, end: 0, subject, paths: [path], globs: [], isComplete: true, certainty: "exact" };
}

function completeAssessment(context: WalkContext): PathAssessment {
  const operations = context.listOperations();
  return { operations, findings: applyOperations([], operations, (path) => context.formatPath(path)) };
}
