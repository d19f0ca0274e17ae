import { type Access, assessPath } from "../../analysis/paths/path-rules.ts";
import type { Finding, PathOperation } from "../../findings/finding.ts";
import { collapseDotSegments, replacePrefix } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import type { LinkTrace } from "../../workspace/disk.ts";
import type { TargetPaths } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";

/** A word of a command, or a path in an edit, with the paths that it names. */
export interface Operand extends Span, TargetPaths {
  /** Raw. */
  subject: string;
}

/** More links than this in one word are reported only if a wildcard does not already cover them. */
const MAX_REPORTED_LINKS = 200;
/** What these paths name depends on the process that opens them. */
const PROCESS_PATH = /^\/(?:dev\/(?:null|zero|tty|std\w+|u?random)$|dev\/fd\/|proc\/)/;
const ACCESSES: Record<PathOperation, Access> = {
  read: "read",
  mention: "read",
  write: "write",
  "possible-write": "write",
  delete: "delete",
  move: "delete",
};

export function isProcessPath(path: string): boolean {
  return PROCESS_PATH.test(collapseDotSegments(path));
}

/** Records the links in `operand`, and returns its real paths. It is marked if one cannot be resolved. */
export function resolveLinks(
  context: WalkContext,
  operand: Operand,
  access: PathOperation,
  followsLink: boolean,
): string[] {
  const { overlay, disk } = context;
  const realPaths = new Set<string>();
  // With a link to the home directory, `link/*` must be judged as `~/*`, and not only by its matches.
  const globTraces = operand.globs.flatMap((glob) =>
    overlay.tracePath(glob, false).map((trace) => ({ glob, trace })),
  );
  for (const { glob, trace } of globTraces) recordLink(context, operand, glob, trace, access);
  let linkCount = 0;
  for (const path of operand.paths) {
    if (isProcessPath(path)) continue;
    if (disk.isExpired()) {
      operand.isComplete = false;
      break;
    }
    const traces = overlay.tracePath(path, followsLink);
    if (traces.length === 0) operand.certainty = "unknown";
    else if (traces.length > 1 && operand.certainty === "exact") operand.certainty = "superset";
    for (const trace of traces.length > 0 ? traces : [undefined]) {
      if (trace) realPaths.add(trace.realPath);
      if (trace?.linkTargets.length === 0 || operand.globs.includes(path)) continue;
      const isCoveredByGlob = globTraces.some(
        (glob) => glob.trace.linkTargets.length === trace?.linkTargets.length,
      );
      if (!isCoveredByGlob || ++linkCount <= MAX_REPORTED_LINKS)
        recordLink(context, operand, path, trace, access);
    }
  }
  return [...realPaths];
}

function recordLink(
  context: WalkContext,
  span: Span,
  path: string,
  trace: LinkTrace | undefined,
  operation: PathOperation,
): void {
  if (trace?.linkTargets.length === 0) return;
  const access = ACCESSES[operation];
  const findings: Finding[] = [];
  const reportedTypes = new Set(assessPath(path, access, context.pathContext).map(({ type }) => type));
  // A settings file may itself be a link into a dotfiles repository, so every hop counts.
  for (const target of trace ? [trace.realPath, ...trace.linkTargets] : [])
    for (const finding of assessPath(
      replacePrefix(target, context.realHome, context.workspace.home),
      access,
      context.pathContext,
    )) {
      if (!reportedTypes.has(finding.type)) findings.push({ ...finding, operation });
      reportedTypes.add(finding.type);
    }
  context.addOperation({
    type: "link",
    ...context.describeOrigin(span, [], trace ? "exact" : "unknown"),
    access: operation,
    path: context.resolveKnownPrefix(collapseDotSegments(path)),
    realPath: trace?.realPath,
    isDangling:
      trace !== undefined && !trace.realPath.includes("*") && !context.overlay.mayExist(trace.realPath),
    findings,
  });
}
