import type { Assessment } from "../assessment/assessment.ts";
import { toDisplayText } from "../display/display-text.ts";
import { sanitizeText } from "../display/sanitize.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { CardWriter } from "./card-writer.ts";

/** Writes every argument as an indented tree. */
export function writeArguments(writer: CardWriter, entries: Assessment["arguments"]): void {
  for (const { depth, key, value, path } of entries) {
    writer.rows.startRow({ depth });
    writer.writeInline(key, "label");
    writer.writeLabel(toDisplayText(": "));
    writer.listRowFindings(path?.findings ?? []);
    if (value.kind === "string") writeString(writer, value.text, depth);
    else if (value.kind === "number") writer.writeInline(value.text, "keyword");
    else if (value.kind === "literal")
      writer.rows.addRun({ text: sanitizeText(value.json), role: "keyword" });
  }
}

function writeString(writer: CardWriter, textAnalysis: TextAnalysis, depth: number): void {
  const value = textAnalysis.source.text;
  // The transcript has no colors, so quotes distinguish the string "false" from the boolean.
  writer.rows.addPunctuation(toDisplayText('"'));
  // Line numbers keep the second line of a value from being mistaken for the next argument.
  writer.writeLines(textAnalysis, (index) => ({ depth: depth + 1, line: index + 1 }), !value.includes("\n"));
  writer.rows.addPunctuation(value.endsWith("\n") ? toDisplayText('\n"') : toDisplayText('"'));
}
