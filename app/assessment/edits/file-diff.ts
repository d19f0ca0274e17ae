import type { Span } from "../../text/span.ts";
import { compareLines, DIFF_TIMEOUT_MS, type DiffLine, splitLines } from "./line-diff.ts";
import { detectLineEnding, type LineEnding } from "./line-endings.ts";
import { findChangedWords, shiftSpans } from "./word-diff.ts";

/** A line of a whole-file diff. Its span excludes the line break, and indexes the old text only if it is removed. */
export interface FileDiffLine extends DiffLine, Span {
  /** 0 if the line is added. */
  oldNumber: number;
  /** 0 if the line is removed. */
  newNumber: number;
  /** The result of `findChangedWords` as offsets into the whole text, if the line has a counterpart. */
  changedWords?: Span[];
}

export interface FileDiff {
  oldText: string;
  newText: string;
  oldEnding: LineEnding;
  newEnding: LineEnding;
  lines: FileDiffLine[];
  addedCount: number;
  removedCount: number;
  /** The texts are the source of a notebook cell, which has no final newline. */
  isCell?: boolean;
}

const TOTAL_DIFF_TIMEOUT_MS = 800;

/** The time that the comparisons of one request share. */
export class DiffTimer {
  #remainingMs = TOTAL_DIFF_TIMEOUT_MS;

  /** Calls `compare` with the timeout that it may use, and deducts the time that it takes. */
  runTimed<Result>(compare: (timeoutMs: number) => Result): Result {
    const startTime = performance.now();
    const result = compare(Math.min(DIFF_TIMEOUT_MS, this.#remainingMs));
    this.#remainingMs -= performance.now() - startTime;
    return result;
  }
}

/** Compares two whole texts. Unless one has mixed line endings, CRLF equals LF, and the caller states the difference. */
export function compareFiles(oldText: string, newText: string, timer: DiffTimer): FileDiff {
  const oldEnding = detectLineEnding(oldText);
  const newEnding = detectLineEnding(newText);
  const ignoresCr = oldEnding !== "mixed" && newEnding !== "mixed";
  const oldLines = splitLines(oldText);
  const newLines = splitLines(newText);
  const normalizeLine = (line: string): string =>
    ignoresCr && line.endsWith("\r\n") ? `${line.slice(0, -2)}\n` : line;
  const diffLines = timer.runTimed((timeoutMs) =>
    compareLines(oldLines.map(normalizeLine), newLines.map(normalizeLine), timeoutMs),
  );

  const changedWords = timer.runTimed((timeoutMs) => findChangedWords(diffLines, timeoutMs));

  let oldCount = 0;
  let newCount = 0;
  let oldOffset = 0;
  let newOffset = 0;
  const lines = diffLines.map(({ style, text }, index): FileDiffLine => {
    const start = style === "removed" ? oldOffset : newOffset;
    if (style !== "added") oldOffset += oldLines[oldCount++]!.length;
    if (style !== "removed") newOffset += newLines[newCount++]!.length;
    const end = start + text.length - (text.endsWith("\n") ? 1 : 0);
    const oldNumber = style === "added" ? 0 : oldCount;
    const newNumber = style === "removed" ? 0 : newCount;
    return {
      style,
      text,
      start,
      end,
      oldNumber,
      newNumber,
      changedWords: shiftSpans(changedWords.get(index), start),
    };
  });
  const addedCount = lines.length - oldCount;
  return { oldText, newText, oldEnding, newEnding, lines, addedCount, removedCount: lines.length - newCount };
}
