import type { Immutable } from "../assessment/assessment.ts";
import type { AssessedPlan, AssessedQuestion } from "../assessment/dialogs.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../display/display-text.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { QuestionView, Row } from "../protocol/bridge.ts";
import type { Subject } from "../protocol/request.ts";
import type { ProseWriter } from "./prose-writer.ts";
import { RowBuffer, unpackBlock } from "./row-buffer.ts";

export function writePlan(writer: ProseWriter, { text, path }: AssessedPlan): void {
  writer.writeMarkdown(text);
  if (!path) return;
  writer.writeHeading(toDisplayText("Plan file "));
  writer.writeInline(path);
}

/** Returns the views of `questions`. They are added to the transcript, but not to the card's rows. */
export function buildQuestionViews(
  writer: ProseWriter,
  questions: Immutable<AssessedQuestion[]>,
): QuestionView[] {
  const cardRows = writer.rows;
  let separator = toDisplayText("");
  const captureRows = (
    prefix: "" | "- " | "  ",
    method: "writeName" | "writeMarkdown" | "writeCodeBlock",
    text: TextAnalysis | undefined,
  ): Row[] => {
    if (!text) return [];
    const rows = new RowBuffer(Infinity);
    writer.rows = rows;
    writer[method](text);
    writer.rows = cardRows;
    cardRows.appendToTranscript(formatDisplayText`${separator}${toDisplayText(prefix)}${rows.transcript}`);
    separator = toDisplayText("\n");
    return rows.packAllBlocks().flatMap(unpackBlock);
  };
  return questions.map(({ header, text, options, isMultiple, allowsText }) => ({
    header: captureRows("", "writeName", header),
    text: captureRows("", "writeMarkdown", text),
    options: options.map(({ label, description, preview }) => ({
      label: captureRows("- ", "writeName", label),
      description: captureRows("  ", "writeMarkdown", description),
      preview: captureRows("  ", "writeCodeBlock", preview),
    })),
    isMultiple,
    allowsText,
  }));
}

/** Returns a headline that quotes nothing, since prose can hold a password. Undefined for any other `subject`. */
export function getDialogHeadline(subject: Subject): DisplayText | undefined {
  if (subject.kind === "plan") return toDisplayText("A plan to review");
  if (subject.kind !== "question") return undefined;
  const questionCount = subject.questions.length;
  return questionCount === 1
    ? toDisplayText("A question to answer")
    : formatDisplayText`${questionCount} questions to answer`;
}
