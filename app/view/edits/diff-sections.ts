import type { FileDiffLine } from "../../assessment/edits/file-diff.ts";

/** The lines of a diff from index `start` up to `end`. */
export interface DiffSection {
  start: number;
  end: number;
  isFolded: boolean;
}

const CONTEXT_LINE_COUNT = 3;
/** A longer unchanged line is folded even next to a change. */
const MAX_CONTEXT_LINE_LENGTH = 400;
/** The number of lines of a deleted file that are displayed before the fold. */
const DELETED_LINE_COUNT = 12;
const MAX_DEFINITION_LENGTH = 160;
const DEFINITION =
  /\b(?:def|class|function|func|fn|impl|interface|struct|enum|module|namespace|trait)\b|[{:[(]\s*$|^\[.+\]\s*$/;
const CONTROL_FLOW =
  /^[\s})\]]*(?:(?:if|else|elif|for|while|switch|case|try|catch|except|finally|with|do|return)\b|[#/*{]|[)\]])/;

/** Splits `lines` into the changes with their context, and the unchanged lines to fold. */
export function splitIntoSections(lines: readonly FileDiffLine[], isDeletion: boolean): DiffSection[] {
  const isShort = (index: number): boolean => lines[index]!.text.length <= MAX_CONTEXT_LINE_LENGTH;
  const folds: DiffSection[] = [];
  const addFold = (start: number, end: number): void => {
    // A fold takes a row too, so it must replace at least two.
    if (end - start > 1 || (end > start && !isShort(start))) folds.push({ start, end, isFolded: true });
  };
  if (isDeletion) {
    let start = 0;
    while (start < Math.min(lines.length, DELETED_LINE_COUNT) && isShort(start)) start++;
    addFold(start, lines.length);
  }
  for (let runStart = 0, runEnd = 0; runStart < lines.length; runStart = ++runEnd) {
    while (lines[runEnd]?.style === "context") runEnd++;
    let start = runStart;
    let end = runEnd;
    if (runStart > 0) while (start < Math.min(end, runStart + CONTEXT_LINE_COUNT) && isShort(start)) start++;
    if (runEnd < lines.length)
      while (end > Math.max(start, runEnd - CONTEXT_LINE_COUNT) && isShort(end - 1)) end--;
    addFold(start, end);
  }

  const sections: DiffSection[] = [];
  let start = 0;
  for (const fold of folds) {
    if (start < fold.start) sections.push({ start, end: fold.start, isFolded: false });
    sections.push(fold);
    start = fold.end;
  }
  if (start < lines.length) sections.push({ start, end: lines.length, isFolded: false });
  return sections;
}

/** Returns the folded line that opens the definition around the first change after `fold`, judged by indentation. */
export function findEnclosingLine(
  lines: readonly FileDiffLine[],
  fold: DiffSection,
): FileDiffLine | undefined {
  let changeIndex = fold.end;
  while (lines[changeIndex]?.style === "context") changeIndex++;
  let indentation = lines[changeIndex]?.text.search(/\S|$/) ?? 0;
  for (let index = changeIndex - 1; index >= fold.start && indentation > 0; index--) {
    const { text } = lines[index]!;
    const lineIndentation = text.search(/\S/);
    if (lineIndentation < 0 || lineIndentation >= indentation) continue;
    if (text.length <= MAX_DEFINITION_LENGTH && DEFINITION.test(text) && !CONTROL_FLOW.test(text))
      return index < fold.end ? lines[index] : undefined;
    // The line that closes a list of parameters has the indentation of its definition.
    if (!/[)\]{]/.test(text[lineIndentation]!)) indentation = lineIndentation;
  }
  return undefined;
}
