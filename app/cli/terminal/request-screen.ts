import type { WriteStream } from "node:tty";
import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../../display/display-text.ts";
import type { DisplaySegment } from "../../display/replacements.ts";
import type { Row, TextRun } from "../../protocol/bridge.ts";
import { formatCount } from "../../text/counts.ts";
import type { RequestView } from "../../view/request-view.ts";
import { DIFF_PREFIXES, unpackBlock } from "../../view/row-buffer.ts";
import { AnsiFormatter } from "./ansi-formatter.ts";

/** The rows of the prompt that are neither the command nor a finding. */
const FRAME_ROW_COUNT = 4;

/** Formats the same view that the window draws, for a terminal. */
export function formatRequestScreen(
  { summary, card, laterBlocks }: RequestView,
  output: WriteStream,
): string {
  const formatter = new AnsiFormatter(output);
  const formatRuns = (runs: TextRun[] = []): string => formatter.formatSegments(runs.map(toSegment));
  const rows = [card.firstBlock, ...laterBlocks.map(unpackBlock)].flat();
  const lines = formatRuns(rows.flatMap(prependLineBreak).slice(1)).split("\n");
  const rowCount = lines.reduce(
    (sum, line) => sum + Math.ceil((line.length + 2) / (output.columns || 80)),
    0,
  );
  const overflows = rowCount + card.findings.length + FRAME_ROW_COUNT > (output.rows || 24);
  return [
    `\n${summary.agent} asks to run, in ${formatRuns(card.directory)}:\n`,
    card.description ? `It says: ${formatRuns(card.description)}\n` : "",
    // The prefix keeps a line of the command from being mistaken for a line of the prompt.
    ...lines.map((line) => `${formatter.applyStyle("dim", "│")} ${line}\n`),
    overflows ? `That is ${formatCount(lines.length, "line")}: scroll up to read all of it.\n` : "",
    ...card.effects.map(
      ({ verb, names, more }) =>
        `${verb}s: ${joinDisplayText(names, ", ")}${more > 0 ? ` and ${more} more` : ""}\n`,
    ),
    ...card.consequences.map(
      (parts) => `${parts.map(({ text, isName }) => (isName ? `‘${text}’` : text)).join("")}\n`,
    ),
    formatter.formatFindings(card.findings),
  ].join("");
}

/** A row of text without a line number continues the previous line. A diff line gets its numbers and its sign. */
function prependLineBreak({ runs, line, style, gutter, note }: Row): TextRun[] {
  const sign = style && DIFF_PREFIXES[style];
  const noteRuns = note ? [{ text: formatDisplayText` (${note})` }] : [];
  if (line === undefined && (style === undefined || sign)) return runs;
  const lineNumbers = gutter?.columns.map((number) => `${String(number || "").padStart(gutter.digitCount)} `);
  const prefix = (lineNumbers?.join("") ?? "") as DisplayText;
  return [{ text: formatDisplayText`\n${prefix}${sign ?? toDisplayText("")}` }, ...runs, ...noteRuns];
}

function toSegment({ text, type }: TextRun): Pick<DisplaySegment, "type" | "text"> {
  return { text, type: type === "joiner" ? "escape" : (type ?? "text") };
}
