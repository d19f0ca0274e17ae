// The Markdown structure that makes a text readable. It only styles: no character is removed, replaced or linked.
import type { Row } from "../protocol/bridge.ts";
import type { Span } from "../text/span.ts";
import type { SyntaxToken } from "../text/syntax-token.ts";

export interface MarkdownLayout {
  /** The traits of each line's row. */
  lines: Pick<Row, "style" | "depth">[];
  /** Sorted and disjoint. */
  tokens: SyntaxToken[];
  /** The code spans, code blocks and tables, which are not prose. Sorted and disjoint. */
  codeSpans: Span[];
}

const OPENING_FENCE = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING_FENCE = /^[ \t]*(`{3,}|~{3,})[ \t\r]*$/;
const HEADING_MARKER = /^ {0,3}(#{1,6}) /;
const LIST_MARKER = /^ {0,16}(?:[-*+]|\d{1,4}[.)]) /;
const QUOTE_MARKER = /^ {0,3}> ?/;
const INDENTED_LINE = /^(?: {4}|\t)/;
const TABLE_LINE = /^ {0,8}\|/;
/** A code span or bold text. The lengths are bounded, so that the search is linear. */
const INLINE_SPAN = /(?<!`)(`{1,3})(?!`)[^]{1,1000}?(?<!`)\1(?!`)|\*\*(?=[^\s*])[^*`]{1,1000}\*\*/g;

export function parseMarkdownLayout(text: string): MarkdownLayout {
  const layout: MarkdownLayout = { lines: [], tokens: [], codeSpans: [] };
  let openFence: string | undefined;
  let canStartIndentedCode = true;
  let start = 0;
  for (const line of text.split("\n")) {
    const span = { start, end: start + line.length };
    const fence: string | undefined = (openFence ? CLOSING_FENCE : OPENING_FENCE).exec(line)?.[1];
    const isFence = fence !== undefined && fence.startsWith(openFence ?? "");
    const isIndentedCode: boolean =
      canStartIndentedCode && INDENTED_LINE.test(line) && !LIST_MARKER.test(line);
    if (openFence || isFence || isIndentedCode || TABLE_LINE.test(line)) {
      layout.lines.push({ style: "code-block" });
      if (line !== "") layout.codeSpans.push(span);
      if (isFence) layout.tokens.push({ ...span, role: "markup" });
    } else {
      addProseLine(layout, line, start);
    }
    if (isFence) openFence = openFence ? undefined : fence;
    canStartIndentedCode = isIndentedCode || line.trim() === "";
    start = span.end + 1;
  }
  return layout;
}

/** `offset` is that of `line` in the text. */
function addProseLine({ lines, tokens, codeSpans }: MarkdownLayout, line: string, offset: number): void {
  const { markerLength, ...traits } = classifyProseLine(line);
  lines.push(traits);
  if (markerLength > 0) tokens.push({ start: offset, end: offset + markerLength, role: "markup" });
  for (const { 0: match, 1: backticks, index } of line.slice(markerLength).matchAll(INLINE_SPAN)) {
    const start = offset + markerLength + index;
    const end = start + match.length;
    const delimiterLength = backticks?.length ?? 2;
    tokens.push(
      { start, end: start + delimiterLength, role: "markup" },
      {
        start: start + delimiterLength,
        end: end - delimiterLength,
        role: backticks ? "code-span" : "strong",
      },
      { start: end - delimiterLength, end, role: "markup" },
    );
    if (backticks) codeSpans.push({ start, end });
  }
}

function classifyProseLine(line: string): MarkdownLayout["lines"][number] & { markerLength: number } {
  const heading = HEADING_MARKER.exec(line);
  if (heading)
    return { style: heading[1]!.length === 1 ? "title" : "subtitle", markerLength: heading[0].length };
  const listMarker = LIST_MARKER.exec(line)?.[0];
  // One level of `depth` is two columns wide, so wrapped lines align with the text after the marker.
  if (listMarker)
    return { style: "list-item", depth: listMarker.length / 2, markerLength: listMarker.length };
  const quoteMarker = QUOTE_MARKER.exec(line)?.[0];
  return { style: quoteMarker ? "quote" : "paragraph", markerLength: quoteMarker?.length ?? 0 };
}
