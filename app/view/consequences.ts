import { ConsequenceContext } from "../assessment/consequences/context.ts";
import { findExemption } from "../assessment/consequences/exemptions.ts";
import { createOperand, FileOperations } from "../assessment/consequences/file-operations.ts";
import { findConsequences, getDiskDependency } from "../assessment/consequences/find-consequences.ts";
import { Inventory } from "../assessment/consequences/inventory.ts";
import { describeLoss, type LossOperation, reportLoss } from "../assessment/consequences/losses.ts";
import type { FileSpan, Statement } from "../assessment/consequences/report.ts";
import type { Invocation } from "../analysis/graph/model.ts";
import type { FollowedScript } from "../assessment/scripts/follow-scripts.ts";
import { listShadowedLaunches } from "../assessment/scripts/shadowed-launches.ts";
import { toDisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import { sanitizeText } from "../display/sanitize.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { createFinding, type Finding, limitFindings, type PathOperation } from "../findings/finding.ts";
import { listMaskedValues, listMaskedValuesWithin, type TextAnalysis } from "../inspect/text-analysis.ts";
import type { Consequence } from "../protocol/bridge.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { Span } from "../text/span.ts";
import type { CardWriter } from "./card-writer.ts";

const MAX_STATEMENTS = 20;
const MAX_NAME_LENGTH = 200;
const NO_SPAN = { start: 0, end: 0 };
const OVERFLOW_STATEMENT: Consequence = [{ text: toDisplayText("More follows, too much to list.") }];

/**
 * Adds what the script in `textAnalysis` does to the disk if it starts in the absolute directory `cwd`. Call it before
 * the text is written, since it changes `textAnalysis`. `script` is the followed script that holds the text, if any.
 */
export function addConsequences(
  writer: CardWriter,
  textAnalysis: TextAnalysis,
  cwd: string,
  script?: FollowedScript,
): void {
  const { workspace } = writer;
  const graph = textAnalysis.analysis?.graph;
  if (!workspace || !graph) return;
  const shadowedLaunches = script ? [] : listShadowedLaunches(textAnalysis.source.text, graph, workspace);
  omitInvocations(textAnalysis, shadowedLaunches);
  if (getDiskDependency(textAnalysis.analysis) === "none") return;
  const context = new ConsequenceContext(workspace, writer.pathContext);
  context.skippedInvocations = new Set(shadowedLaunches);
  // The request's changes already include those of a script that it spells out.
  const earlierChanges = script && !script.isNewContent && writer.changesByOffset.get(script.requestOffset);
  if (earlierChanges) context.inheritChanges(earlierChanges);
  findConsequences(context, graph, cwd);
  if (!script) writer.changesByOffset = context.changesByOffset;
  const { findings, exemptSpans, fileSpans, savedDiscardStarts, statements, createdPaths } = context.report;
  // A finding that names the discarded files replaces the general one, which has the same code.
  const isSuperseded = ({ type, start }: Finding): boolean =>
    type === "discards-changes" &&
    (savedDiscardStarts.includes(start) ||
      findings.some((other) => other.type === "discards-file-changes" && other.start === start));
  const keptFindings = textAnalysis.findings.filter((finding) => !isSuperseded(finding));
  textAnalysis.findings = sortBySeverity([
    ...keptFindings
      .flatMap((finding) => applyExemption(finding, exemptSpans))
      .map((finding) => applyFileKind(finding, fileSpans)),
    ...limitFindings(findings),
  ]);
  addStatements(writer, statements, textAnalysis);
  for (const path of createdPaths) writer.createdPaths.add(path);
}

/** Reports what an edit request loses. With `isDiffShown`, an overwritten tracked file gets no caution. */
export function reportFileLoss(
  writer: CardWriter,
  absolutePath: string,
  operation: LossOperation,
  isDiffShown: boolean,
): void {
  if (!writer.workspace) return;
  const context = new ConsequenceContext(writer.workspace, writer.pathContext);
  const path = new FileOperations(context).links.tracePath(absolutePath, operation === "overwrite")?.realPath;
  if (path === undefined || findExemption(context, path)) return;
  const inventory = new Inventory(context);
  if (!context.isDirectory(path)) inventory.addPath(path);
  if (inventory.fileCount === inventory.getPaths("empty").length && inventory.isComplete) return;
  const loss = { span: NO_SPAN, operation, subject: context.formatPath(path), inventory };
  if (isDiffShown && operation === "overwrite" && inventory.getPaths("modified").length > 0)
    describeLoss(context, loss);
  else reportLoss(context, loss);
  writeReport(writer, context);
}

/** Reports where `path` leads if it contains a link. `path` may be relative to the request's working directory. */
export function reportLinkTarget(writer: CardWriter, path: string, operation: PathOperation): void {
  const { workspace } = writer;
  if (!workspace || workspace.disk.isExpired()) return;
  const context = new ConsequenceContext(workspace, writer.pathContext);
  const absolutePath = toAbsolutePath(
    workspace.cwd,
    path.replace(/^~(?=\/|$)/, () => workspace.home),
  );
  const files = new FileOperations(context);
  // A tool's argument may not be a path at all, so one that cannot be examined is reported only if it is a link.
  const isResolved = files.links.tracePath(absolutePath, true) !== undefined;
  if (!isResolved && workspace.disk.getStatus(absolutePath)?.kind !== "link") return;
  files.resolveOperand(createOperand(absolutePath, path, NO_SPAN), operation, operation !== "delete");
  writeReport(writer, context);
}

function applyExemption(finding: Finding, exemptSpans: Span[]): Finding | [] {
  const { type, subject, start, end, isOverflow } = finding;
  const isDeletion =
    type === "deletes-directory" || type === "deletes-glob" || type === "deletes-search-results";
  if ((!isDeletion && type !== "empties-file") || isOverflow) return finding;
  if (!exemptSpans.some((span) => span.start === start && span.end === end)) return finding;
  return isDeletion ? createFinding("deletes-exempt", { subject, start, end }) : [];
}

/** Rewords the recursive deletion of a target that names no directory. */
function applyFileKind(finding: Finding, fileSpans: FileSpan[]): Finding {
  const { type, subject, start, end, isOverflow } = finding;
  if (type !== "deletes-directory" || isOverflow) return finding;
  const span = fileSpans.find((other) => other.start === start && other.end === end);
  return span ? createFinding(span.findingType, { subject, start, end }) : finding;
}

/** Removes the findings and effects of `invocations`, which will not run. */
function omitInvocations(textAnalysis: TextAnalysis, invocations: Invocation[]): void {
  if (invocations.length === 0) return;
  const analysis = textAnalysis.analysis!;
  const spans = invocations.flatMap((invocation) => [invocation, invocation.program, ...invocation.args]);
  const isKept = ({ start, end }: Span): boolean =>
    !spans.some((span) => span.start === start && span.end === end);
  textAnalysis.findings = textAnalysis.findings.filter(
    (finding) => isKept(finding) || !analysis.findings.includes(finding),
  );
  textAnalysis.analysis = {
    ...analysis,
    programs: analysis.programs.filter(isKept),
    writes: analysis.writes.filter(isKept),
    deletes: analysis.deletes.filter(isKept),
  };
}

function writeReport(writer: CardWriter, { report }: ConsequenceContext): void {
  for (const finding of report.findings) writer.reportFinding(finding);
  addStatements(writer, report.statements);
}

function addStatements(
  { consequences }: CardWriter,
  statements: Statement[],
  textAnalysis?: TextAnalysis,
): void {
  for (const statement of statements) {
    if (consequences.length > MAX_STATEMENTS) return;
    const consequence = formatStatement(statement, textAnalysis);
    const json = JSON.stringify(consequence);
    if (consequences.some((other) => JSON.stringify(other) === json)) continue;
    consequences.push(consequences.length < MAX_STATEMENTS ? consequence : OVERFLOW_STATEMENT);
  }
}

function formatStatement(
  { parts, start, end }: Statement,
  textAnalysis: TextAnalysis | undefined,
): Consequence {
  const knownValues = textAnalysis && [
    ...listMaskedValues(textAnalysis),
    ...listMaskedValuesWithin(textAnalysis, { start, end }),
  ];
  return parts
    .filter((part) => part !== "")
    .map((part) =>
      typeof part === "string"
        ? { text: sanitizeText(part) }
        : {
            text: truncateDisplayText(redactLine(part.name, { knownValues }), MAX_NAME_LENGTH),
            isName: true,
          },
    );
}
