import type { Assessment } from "../assessment/assessment.ts";
import { formatDisplayText, toDisplayText } from "../display/display-text.ts";
import { SOURCE_LABELS } from "../display/format-finding.ts";
import type { FindingSource } from "../findings/finding.ts";
import type { Card, TextRun } from "../protocol/bridge.ts";
import { writeArguments } from "./argument-rows.ts";
import type { CardWriter, LineTraits } from "./card-writer.ts";
import { buildQuestionViews, writePlan } from "./dialogs.ts";
import { writeChange } from "./edits/fragment-diff.ts";
import { writeEdits } from "./edits/write-edits.ts";
import { ProseWriter } from "./prose-writer.ts";
import { writeScriptRows } from "./script-rows.ts";

/** The rows of a request, and the parts of its card that lie outside them. */
export interface RequestLayout extends Pick<Card, "questions" | "directory" | "description"> {
  writer: CardWriter;
}

export const TOOL_HEADING = toDisplayText("Call ");

const getNumberedTraits: LineTraits = (index) => ({ line: index + 1 });

/** With `isTextOnly`, the writer keeps only its transcripts. */
export function layOutRequest(assessment: Assessment, { isTextOnly = false } = {}): RequestLayout {
  const { subject, environment } = assessment;
  const writer = new ProseWriter({ isTextOnly });
  writeSubject(writer, subject);
  const questions = subject.kind === "question" ? buildQuestionViews(writer, subject.questions) : undefined;
  if (assessment.arguments.length > 0 && subject.kind !== "tool")
    writer.writeHeading(toDisplayText("With these arguments"));
  writeArguments(writer, assessment.arguments);
  if (environment) {
    writer.writeHeading(toDisplayText("With this environment"));
    writer.writeLines(environment, getNumberedTraits);
  }
  for (const finding of assessment.generalFindings) writer.listFinding(finding);
  writeScriptRows(writer, assessment.scripts);
  const directory = writeField(writer, assessment, "directory");
  const description = writeField(writer, assessment, "description");
  writeField(writer, assessment, "agent");
  writer.listOverflow();
  writer.rows.flush();
  return { writer, questions, directory, description };
}

function writeSubject(writer: ProseWriter, subject: Assessment["subject"]): void {
  if (subject.kind === "script") writer.writeLines(subject.text, getNumberedTraits);
  else if (subject.kind === "changes") for (const change of subject.changes) writeChange(writer, change);
  else if (subject.kind === "edits") writeEdits(writer, subject.edits);
  else if (subject.kind === "plan") writePlan(writer, subject);
  else if (subject.kind === "tool") {
    writer.writeHeading(TOOL_HEADING);
    writer.writeInline(subject.name);
  }
}

/** A long field is written to the rows, since nothing may be allowed from a truncated text. */
function writeField(
  writer: CardWriter,
  { fields }: Assessment,
  source: FindingSource,
): TextRun[] | undefined {
  const field = fields[source];
  if (!field?.isLong) return field && writer.formatField(field.text);
  writer.writeHeading(formatDisplayText`In ${SOURCE_LABELS[source]}`);
  writer.writeLines(field.text, getNumberedTraits);
  return [{ text: toDisplayText("Shown in full above"), role: "label" }];
}
