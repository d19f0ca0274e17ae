import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import { BYTE_ORDER_MARK, convertToCrlf, detectLineEnding } from "./line-endings.ts";

/** The reason why a change has no diff against the disk. */
export interface EditProblem {
  message: DisplayText;
  /** The change does not match the file, as opposed to a file that cannot be compared. */
  isMismatch: boolean;
}

export type ApplyResult = { text: string; matchCount?: number } | { problem: EditProblem };

export function createMismatch(reason: DisplayText): { problem: EditProblem } {
  const message = formatDisplayText`This edit will not apply as written: ${reason}.`;
  return { problem: { message, isMismatch: true } };
}

export function createUncompared(reason: DisplayText): { problem: EditProblem } {
  return {
    problem: { message: formatDisplayText`Not compared with the disk: ${reason}.`, isMismatch: false },
  };
}

export const TIMEOUT_RESULT = createUncompared(toDisplayText("the time limit was reached"));

/**
 * Calls `apply` with `text` as an agent reads it, without a byte order mark and with LF line endings, and restores
 * both in the result. Whichever of the two occurs in `searchText` is left in `text`.
 */
export function applyToNormalizedText(
  text: string,
  searchText: string,
  apply: (normalizedText: string) => ApplyResult,
): ApplyResult {
  const prefix =
    text.startsWith(BYTE_ORDER_MARK) && !searchText.includes(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const isCrlf = !searchText.includes("\r") && detectLineEnding(text) === "CRLF";
  const body = text.slice(prefix.length);
  const result = apply(isCrlf ? body.replaceAll("\r\n", "\n") : body);
  if ("problem" in result) return result;
  return { ...result, text: prefix + (isCrlf ? convertToCrlf(result.text) : result.text) };
}
