import type { Span } from "../text/span.ts";
import { type DisplayText, formatDisplayText } from "./display-text.ts";
import { type Replacement, createReplacement, overlayReplacements } from "./replacements.ts";

const SPACE = String.raw`[ \t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]`;
const FOLD_AFTER_TEXT = 21;
const FOLD_AT_LINE_START = 65;
const FOLD_BLANK_LINES = 4;

const LONG_RUN = new RegExp(`${SPACE}{${FOLD_AFTER_TEXT}}${SPACE}*`, "g");
const BLANK_LINE = new RegExp(String.raw`${SPACE}*\r?\n|${SPACE}+$`, "y");
const BEFORE_BLANK_LINES = new RegExp(String.raw`\n(?=(?:${SPACE}*\r?\n){${FOLD_BLANK_LINES - 1}})`, "g");

/** Returns a replacement for each whitespace run long enough to move text out of view, in order. */
export function findGaps(text: string): Replacement[] {
  const gaps: Replacement[] = [];
  LONG_RUN.lastIndex = 0;
  for (let run = LONG_RUN.exec(text); run; run = LONG_RUN.exec(text)) {
    const count = run[0].length;
    const isLeading = run.index === 0 || text[run.index - 1] === "\n";
    if (isLeading && count < FOLD_AT_LINE_START) continue;
    gaps.push(
      createReplacement(
        "gap",
        run.index,
        run.index + count,
        `${isLeading ? "" : " "}⟨+${count} whitespace chars⟩`,
      ),
    );
  }
  return text.includes("\n") ? overlayReplacements(gaps, findBlankLines(text)) : gaps;
}

export function formatFoldedLines(count: number): DisplayText {
  return formatDisplayText`⟨+${count} blank lines⟩`;
}

function findBlankLines(text: string): Replacement[] {
  const gaps: Replacement[] = [];
  for (let start = 0; ; start = BEFORE_BLANK_LINES.lastIndex) {
    let count = 0;
    let end = start;
    for (BLANK_LINE.lastIndex = start; BLANK_LINE.test(text); count++) end = BLANK_LINE.lastIndex;
    if (count >= FOLD_BLANK_LINES) {
      const gap = createReplacement(
        "gap",
        start,
        text[end - 1] === "\n" ? end - 1 : end,
        formatFoldedLines(count),
      );
      gaps.push({ ...gap, blankLineCount: count });
    }
    BEFORE_BLANK_LINES.lastIndex = end;
    if (!BEFORE_BLANK_LINES.test(text)) return gaps;
  }
}

/**
 * Whether a whitespace span in a file is alignment, as of comments or tables. Only a run that moves text out of an
 * editor's viewport is padding.
 */
export function isAlignment(text: string, { start, end }: Span): boolean {
  const run = text.slice(start, end);
  if (run.includes("\n")) return run.split("\n", 41).length <= 40;
  const following = text.slice(end, end + 4);
  // The run is followed only by a line continuation or a table border.
  if (/^[\\|]?(?:\r?\n|$)/.test(following)) return true;
  const isComment = /^(?:#|\/[/*]|\*|--|<!--|[;%!]\s?[;%!A-Z]|[|│║](?! ?(?:ba)?sh))/.test(following);
  return measureColumns(run) < (isComment || start === 0 || text[start - 1] === "\n" ? 160 : 65);
}

/** Returns the maximum rendered width of `whitespace`, in columns. */
function measureColumns(whitespace: string): number {
  let width = 0;
  for (const space of whitespace) width += space === "\t" ? 8 : /[\u2001\u2003\u3000]/.test(space) ? 2 : 1;
  return width;
}

/** Patterns for padding that is split into runs, each below the `FOLD_*` thresholds. */
const SPLIT_PADDING_RULES = [
  // Runs of spaces or tabs after text.
  {
    pattern: new RegExp(String.raw`(?<=\S)(?:${SPACE}{6}|${SPACE}{0,5}\t)${SPACE}*`, "g"),
    getSize: measureColumns,
    threshold: 72,
  },
  // Empty words and escaped spaces.
  { pattern: /(?:(?:''|""|\\) {1,5}){12,500}/g, getSize: (run: string): number => run.length, threshold: 72 },
  // Indentation made of wide characters.
  {
    pattern: new RegExp(String.raw`(?<=^|\n)${SPACE}{16}${SPACE}*`, "g"),
    getSize: measureColumns,
    threshold: 160,
    isStandalone: true,
  },
  // Lines that are empty, or hold nothing but a continuation, a comment sign or an empty word.
  {
    pattern: new RegExp(String.raw`\n(?:${SPACE}*(?:[#:;.\\'"]{1,3}${SPACE}*){0,2}\r?\n){2,500}`, "g"),
    getSize: (lines: string): number => lines.split("\n").length - 2,
    threshold: 9,
  },
];
const MAX_FILLER_LENGTH = 6;

/** Returns the padding that `findGaps` does not fold because filler characters split it into short runs. */
export function findSplitPadding(text: string, gaps: readonly Span[], isFile: boolean): Span[] {
  const paddingSpans: Span[] = [];
  const contentEnd = text.trimEnd().length;
  for (const { pattern, getSize, threshold, isStandalone } of SPLIT_PADDING_RULES) {
    let chain: (Span & { size: number; isReported?: boolean }) | undefined;
    let gap = 0;
    for (const { 0: run, index: start } of text.matchAll(pattern)) {
      const end = start + run.length;
      while ((gaps[gap]?.end ?? Infinity) <= start) gap++;
      if (end >= contentEnd || (gaps[gap]?.start ?? Infinity) < end) continue;
      if (isStandalone || !chain || !isFiller(text, chain.end, start, run)) chain = { start, end, size: 0 };
      chain.end = end;
      chain.size += getSize(run);
      if (chain.size >= (isFile ? 3 * threshold : threshold) && !chain.isReported) {
        chain.isReported = true;
        paddingSpans.push(chain);
      }
    }
  }
  return paddingSpans.sort((a, b) => a.start - b.start);
}

/** Whether the text between `start` and `end`, which precedes `nextRun`, is too short to be content. */
function isFiller(text: string, start: number, end: number, nextRun: string): boolean {
  if (end - start > FOLD_AT_LINE_START) return false;
  const between = text.slice(start, end);
  // Two blank lines are common in code, so at most 2 characters between them count as filler.
  if (nextRun.startsWith("\n"))
    return between.trim().length <= (nextRun.split("\n", 5).length > 4 ? MAX_FILLER_LENGTH : 2);
  // Tab-separated values and aligned tables have content between their runs, and a line break after them.
  const maxFillerLength = nextRun.length < 8 ? (/[\p{L}\p{N}]/u.test(between) ? 0 : 2) : nextRun.length / 3;
  return between.length <= maxFillerLength && !between.includes("\n");
}
