// A replacement may hold only a secret's value, whose name is in the file. Without the file, nothing identifies it.
import type { UnnamedValues } from "../../assessment/edits/assess-edits.ts";
import type { DisplayText } from "../../display/display-text.ts";
import { classifyValue, type ValueClass } from "./value-candidates.ts";

/** The position of a replacement's rows in a flat text. */
export interface ReplacementRows {
  /** The index of the line that holds its first row. */
  lineIndex: number;
  isInConfiguration: boolean;
}

const MARKER = "⟨secret: unchecked value⟩";
const HEADING = /^(?:Edit|Write the whole of|Delete|With these arguments|With this environment)\b/;
const CONFIGURATION_PATH =
  /(?:\.(?:ini|cfg|conf|cnf|config|properties|tfvars)|(?:^|[\\/ ._-])(?:\w*settings|config(?:uration)?|secrets?|credentials?|env|database|application|compose|values)(?:[._-][\w.-]{0,40})?|\bconfig[\\/][\w.-]{1,80})$/i;

/** Whether the file at `path` is named like one that holds passwords among its settings. */
export function isConfigurationPath(path: string): boolean {
  return CONFIGURATION_PATH.test(path.slice(-200));
}

/** Masks the unnamed values of each edit in `transcript`. `isReplacement` tells which, by index, can start within a line. */
export function maskUnnamedValues(
  transcript: DisplayText,
  unnamedValues: UnnamedValues,
  isReplacement: (changeIndex: number) => boolean = () => true,
): DisplayText {
  if (unnamedValues === "none") return transcript;
  const headings = transcript
    .split("\n")
    .flatMap((line, index) => (HEADING.test(line) ? { line, index } : []));
  const replacements = headings
    .filter(({ line }, changeIndex) => line.startsWith("Edit ") && isReplacement(changeIndex))
    .map(({ line, index }) => ({
      lineIndex: index + 1,
      isInConfiguration: isConfigurationPath(line.replace(/, at every match$/, "")),
    }));
  return maskReplacementRows(transcript, replacements, unnamedValues);
}

/**
 * Masks the first old and new line of each of `replacements`, if it may be a value. Any later line starts where a line
 * of the file does, and so has its name.
 */
export function maskReplacementRows(
  text: DisplayText,
  replacements: readonly ReplacementRows[],
  unnamedValues: UnnamedValues,
): DisplayText {
  if (unnamedValues === "none") return text;
  const lines = text.split("\n");
  for (const { lineIndex, isInConfiguration } of replacements) {
    const rows = listFirstRows(lines, lineIndex).map((index) => {
      const sign = /^[-+ ]/.exec(lines[index]!)?.[0] ?? "";
      return { index, sign, valueClass: classifyValue(lines[index]!.slice(sign.length)) };
    });
    // What replaces a password, or is replaced by one, is a password too.
    const hasPassword = rows.some(({ valueClass }) => valueClass === "password");
    const masksAllText = unnamedValues === "any" || hasPassword;
    const isMasked = (valueClass: ValueClass): boolean =>
      masksAllText
        ? valueClass !== "none"
        : valueClass === "word" || (isInConfiguration && valueClass === "name");
    for (const { index, sign, valueClass } of rows) if (isMasked(valueClass)) lines[index] = sign + MARKER;
  }
  return lines.join("\n") as DisplayText;
}

/** Lists the indexes of the first old and new line from `startIndex`. An unchanged line is the first of both texts. */
function listFirstRows(lines: readonly string[], startIndex: number): number[] {
  const firstLine = lines[startIndex];
  if (firstLine === undefined || HEADING.test(firstLine)) return [];
  if (!/^[-+]/.test(firstLine)) return [startIndex];
  let index = startIndex + 1;
  while (lines[index]?.[0] === firstLine[0]) index++;
  return /^[-+]/.test(lines[index] ?? "") ? [startIndex, index] : [startIndex];
}
