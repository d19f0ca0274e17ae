// Applies the hunks of an `Update File` section with the matching rules of Codex (codex-rs/apply-patch).
import { formatDisplayText } from "../../display/display-text.ts";
import { trimTrailingWhitespace, trimWhitespace } from "../../text/whitespace.ts";
import { createLineFinder, type LineFinder } from "./line-search.ts";
import { type ApplyResult, createMismatch, TIMEOUT_RESULT } from "./result.ts";

interface Hunk {
  /** The text after `@@`: a line that precedes the hunk. */
  anchor?: string;
  /** Each starts with `+`, `-` or a space. */
  lines: string[];
  isAtEnd: boolean;
}

/** Each comparison is tried on the rest of the file before the next, looser one. */
const NORMALIZERS: ((line: string) => string)[] = [
  (line) => line,
  trimTrailingWhitespace,
  trimWhitespace,
  (line) =>
    trimWhitespace(line)
      .replaceAll(/[\u2010-\u2015\u2212]/g, "-")
      .replaceAll(/[\u2018-\u201b]/g, "'")
      .replaceAll(/[\u201c-\u201f]/g, '"')
      .replaceAll(/[\xa0\u2002-\u200a\u202f\u205f\u3000]/g, " "),
];

/** Context lines keep their text and line ending. Added lines get the first line ending of `text`. */
export function applyCodexPatch(text: string, patch: string, isExpired: () => boolean): ApplyResult {
  const hunks = parseHunks(patch);
  if (hunks.length === 0) return { text };
  const lineEnding = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const terminatedText = /[^\r\n]/.test(text.slice(-1)) ? text + lineEnding : text;
  const fileLines = terminatedText.match(/[^\r\n]*(?:\r\n?|\n)/g) ?? [];
  const findPattern = createPatternFinder(fileLines, isExpired);
  const reportMismatch = (hunkIndex: number): ApplyResult =>
    isExpired()
      ? TIMEOUT_RESULT
      : createMismatch(formatDisplayText`hunk ${hunkIndex + 1} does not match the file`);

  let result = "";
  let appendedText = "";
  let copiedCount = 0;
  let searchStart = 0;
  for (const [hunkIndex, hunk] of hunks.entries()) {
    if (hunk.anchor !== undefined) {
      const anchorIndex = findPattern([hunk.anchor], searchStart, false);
      if (anchorIndex === undefined) return reportMismatch(hunkIndex);
      searchStart = anchorIndex + 1;
    }
    let { lines } = hunk;
    // A hunk without old lines is appended to the file, whatever its anchor.
    if (listOldLines(lines).length === 0) {
      appendedText += lines.map((line) => line.slice(1) + lineEnding).join("");
      continue;
    }
    let startIndex = findPattern(listOldLines(lines), searchStart, hunk.isAtEnd);
    if (startIndex === undefined && listOldLines(lines).at(-1) === "") {
      lines = dropFinalEmptyLines(lines);
      startIndex = findPattern(listOldLines(lines), searchStart, hunk.isAtEnd);
    }
    if (startIndex === undefined) return reportMismatch(hunkIndex);
    result += fileLines.slice(copiedCount, startIndex).join("");
    copiedCount = startIndex;
    for (const line of lines) {
      if (line[0] === "+") result += line.slice(1) + lineEnding;
      else if (line[0] === " ") result += fileLines[copiedCount++];
      else copiedCount++;
    }
    searchStart = copiedCount;
  }
  return { text: result + fileLines.slice(copiedCount).join("") + appendedText };
}

function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let hunk: Hunk | undefined;
  for (const line of patch.split("\n")) {
    const isHeader = line.startsWith("@@");
    if (!hunk && line.trim() === "" && (line === "" || hunks.length > 0)) continue;
    if (isHeader || !hunk) {
      const anchor = isHeader ? trimTrailingWhitespace(line.slice("@@ ".length)) : "";
      hunk = { anchor: anchor || undefined, lines: [], isAtEnd: false };
      hunks.push(hunk);
    }
    if (line.startsWith("*** End of File")) {
      hunk.isAtEnd = true;
      hunk = undefined;
    } else if (!isHeader) hunk.lines.push(/^[-+]/.test(line) ? line : ` ${line.slice(1)}`);
  }
  return hunks;
}

function listOldLines(lines: string[]): string[] {
  return lines.filter((line) => line[0] !== "+").map((line) => line.slice(1));
}

/** Removes the last old line, which stands for the end of the file, and the last new line if that is empty too. */
function dropFinalEmptyLines(lines: string[]): string[] {
  const oldIndex = lines.findLastIndex((line) => line[0] !== "+");
  const newIndex = lines.findLastIndex((line) => line[0] !== "-");
  return lines.flatMap((line, index) => {
    const isOld = line[0] !== "+" && index !== oldIndex;
    const isNew = line[0] !== "-" && (index !== newIndex || line.length > 1);
    return isOld || isNew ? (isOld ? (isNew ? " " : "-") : "+") + line.slice(1) : [];
  });
}

function createPatternFinder(
  fileLines: string[],
  isExpired: () => boolean,
): (pattern: string[], start: number, isAtEnd: boolean) => number | undefined {
  const lines = fileLines.map((line) => line.slice(0, line.endsWith("\r\n") ? -2 : -1));
  const finders: LineFinder[] = [];
  return (pattern, start, isAtEnd) => {
    const searchStart = isAtEnd ? Math.max(start, lines.length - pattern.length) : start;
    for (const [level, normalize] of NORMALIZERS.entries()) {
      finders[level] ??= createLineFinder(lines.map(normalize), isExpired);
      const index = finders[level](pattern.map(normalize), searchStart);
      if (index !== undefined) return index;
    }
    return undefined;
  };
}
