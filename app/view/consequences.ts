import type { StatementPart } from "../assessment/consequences/statement-parts.ts";
import { describeOperation } from "../assessment/consequences/statements.ts";
import type { Operation } from "../assessment/operations.ts";
import { assessFileLoss, assessLinks, type PathAssessment } from "../assessment/path-assessment.ts";
import { toDisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import { sanitizeText } from "../display/sanitize.ts";
import type { PathOperation } from "../findings/finding.ts";
import { listMaskedValues, listMaskedValuesWithin, type TextAnalysis } from "../inspect/text-analysis.ts";
import type { Consequence } from "../protocol/bridge.ts";
import { toRelativePath } from "../text/paths.ts";
import type { CardWriter } from "./card-writer.ts";

const MAX_STATEMENTS = 20;
const MAX_NAME_LENGTH = 200;
const OVERFLOW_STATEMENT: Consequence = [
  { text: toDisplayText("More follows, too much to list, and is not checked here.") },
];

/** Reports what an edit request loses. With `isDiffShown`, an overwritten tracked file gets no caution. */
export function reportFileLoss(
  writer: CardWriter,
  absolutePath: string,
  access: "delete" | "overwrite",
  isDiffShown: boolean,
): void {
  if (writer.workspace)
    writeAssessment(
      writer,
      assessFileLoss(writer.workspace, writer.pathContext, absolutePath, access, isDiffShown),
    );
}

/** Reports where `path` leads if it contains a link. `path` may be relative to the request's working directory. */
export function reportLinkTarget(writer: CardWriter, path: string, operation: PathOperation): void {
  if (writer.workspace)
    writeAssessment(writer, assessLinks(writer.workspace, writer.pathContext, path, operation));
}

function writeAssessment(writer: CardWriter, { operations, findings }: PathAssessment): void {
  for (const finding of findings) writer.reportFinding(finding);
  for (const operation of operations) addConsequences(writer, operation);
}

/** Adds the sentences for `operation`. `textAnalysis` is the text that it comes from. */
export function addConsequences(
  { consequences, workspace }: CardWriter,
  operation: Operation,
  textAnalysis?: TextAnalysis,
): void {
  if (consequences.length > MAX_STATEMENTS) return;
  const directory = workspace!.disk.resolvePath(workspace!.cwd) ?? workspace!.cwd;
  for (const parts of describeOperation(operation, (path) => toRelativePath(path, directory))) {
    const knownValues = textAnalysis && [
      ...listMaskedValues(textAnalysis),
      ...listMaskedValuesWithin(textAnalysis, operation.source),
    ];
    const consequence = formatStatement(parts, knownValues);
    const json = JSON.stringify(consequence);
    if (consequences.length > MAX_STATEMENTS || consequences.some((other) => JSON.stringify(other) === json))
      continue;
    consequences.push(consequences.length < MAX_STATEMENTS ? consequence : OVERFLOW_STATEMENT);
  }
}

function formatStatement(parts: StatementPart[], knownValues: string[] | undefined): Consequence {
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
