// Applies the unified diff that OpenCode or Copilot computed for one file.
import { formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import { splitLines } from "./line-diff.ts";
import { createLineFinder, type LineFinder } from "./line-search.ts";
import {
  type ApplyResult,
  applyToNormalizedText,
  createMismatch,
  createUncompared,
  TIMEOUT_RESULT,
} from "./result.ts";

interface HunkLine {
  sign: string;
  /** With its line break, unless the diff says that it has none. */
  text: string;
}

interface Hunk {
  /** The index in the old file that the header states. */
  startIndex: number;
  lines: HunkLine[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@/;
const CREATION_HEADER = /^(?:(?:new|create) file mode 100644|--- (?:a)?\/dev\/null)$/;
/** Header lines that describe no effect. Any other, such as a mode change, must stay on the card. */
const INERT_HEADER =
  /^(?:index [\da-f]+\.\.[\da-f]+(?: \d+)?|=+|(?:---|\+\+\+|Index:|diff --git) [\x20-\x7e]*|)$/;
const UNKNOWN_FORMAT_RESULT = createUncompared(toDisplayText("the patch has lines in an unknown format"));

/** Whether `patch` has no old lines, and so states the whole content of a file. */
export function isCreationPatch(patch: string): boolean {
  const [hunk, nextHunk] = parseHunks(patch) ?? [];
  return (
    !!hunk &&
    !nextHunk &&
    hunk.startIndex <= 1 &&
    hunk.lines.every(({ sign }) => sign === "+") &&
    (hunk.startIndex === 0 || patch.split("\n", 8).some((line) => CREATION_HEADER.test(line)))
  );
}

export function applyUnifiedPatch(text: string, patch: string, isExpired: () => boolean): ApplyResult {
  const hunks = parseHunks(patch);
  if (!hunks) return UNKNOWN_FORMAT_RESULT;
  if (isCreationPatch(patch)) return { text: hunks[0]!.lines.map((line) => line.text).join("") };
  return applyToNormalizedText(text, patch, (normalized) => applyHunks(normalized, hunks, isExpired));
}

/** Returns undefined unless every line of `patch` is understood. */
function parseHunks(patch: string): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  for (const line of patch.split("\n")) {
    const header = HUNK_HEADER.exec(line);
    const lines = hunks.at(-1)?.lines;
    const lastLine = lines?.at(-1);
    // The header of a hunk without old lines names the line before it.
    if (header)
      hunks.push({ startIndex: Math.max(0, Number(header[1]) - (header[2] === "0" ? 0 : 1)), lines: [] });
    else if (!lines) {
      if (!INERT_HEADER.test(line) && !CREATION_HEADER.test(line)) return undefined;
    } else if (/^(?:[-+ ]|$)/.test(line)) lines.push({ sign: line[0] ?? " ", text: `${line.slice(1)}\n` });
    else if (lastLine && line === "\\ No newline at end of file")
      lastLine.text = lastLine.text.replace(/\n$/, "");
    else return undefined;
  }
  return hunks;
}

function applyHunks(text: string, hunks: Hunk[], isExpired: () => boolean): ApplyResult {
  const fileLines = splitLines(text);
  let findTrimmedLines: LineFinder | undefined;
  let result = "";
  let lineIndex = 0;
  for (const [hunkIndex, hunk] of hunks.entries()) {
    const oldLines = hunk.lines.filter(({ sign }) => sign !== "+");
    let start: number | undefined = hunk.startIndex;
    let indentation = start < lineIndex ? undefined : matchHunk(fileLines, start, oldLines);
    if (indentation === undefined) {
      findTrimmedLines ??= createLineFinder(
        fileLines.map((line) => line.trim()),
        isExpired,
      );
      start = findTrimmedLines(
        oldLines.map((line) => line.text.trim()),
        lineIndex,
      );
      indentation = start === undefined ? undefined : matchHunk(fileLines, start, oldLines);
    }
    if (start === undefined || indentation === undefined)
      return isExpired()
        ? TIMEOUT_RESULT
        : createMismatch(formatDisplayText`hunk ${hunkIndex + 1} does not match the file`);
    result += fileLines.slice(lineIndex, start).join("");
    lineIndex = start;
    let isLineOpen = false;
    for (const line of hunk.lines) {
      const fileLine = line.sign === "+" ? undefined : (fileLines[lineIndex++] ?? "");
      if (line.sign === "-" || fileLine === "") continue;
      const newLine = fileLine ?? indentLine(line, indentation);
      result += isLineOpen ? `\n${newLine}` : newLine;
      isLineOpen = !newLine.endsWith("\n");
    }
  }
  return { text: result + fileLines.slice(lineIndex).join("") };
}

/**
 * Returns the indentation that `oldLines` lack compared with `fileLines` at `start`, or undefined if they differ
 * otherwise. OpenCode removes the common indentation from its diffs.
 */
function matchHunk(fileLines: string[], start: number, oldLines: HunkLine[]): string | undefined {
  // A diff may count the empty string after the final line break as a line.
  const lineCount = oldLines.length - (oldLines.at(-1)?.text === "\n" ? 1 : 0);
  if (start + lineCount > fileLines.length) return undefined;
  const sampleIndex = oldLines.findIndex(isDedented);
  const sample = (fileLines[start + sampleIndex] ?? "").trimEnd();
  const indentation =
    sampleIndex < 0
      ? ""
      : sample.slice(0, Math.max(0, sample.length - oldLines[sampleIndex]!.text.trimEnd().length));
  const isMatch = oldLines.every(
    (line, offset) => (fileLines[start + offset] ?? "").trimEnd() === indentLine(line, indentation).trimEnd(),
  );
  return isMatch && indentation.trim() === "" ? indentation : undefined;
}

/** OpenCode leaves a line unchanged if it looks like a file header. */
function isDedented({ sign, text }: HunkLine): boolean {
  return text.trim() !== "" && !/^(?:---|\+\+\+)/.test(sign + text.slice(0, 2));
}

function indentLine(line: HunkLine, indentation: string): string {
  return isDedented(line) ? indentation + line.text : line.text;
}
