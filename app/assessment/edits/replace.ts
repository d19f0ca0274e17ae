import { formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { FileChange } from "../../protocol/request.ts";
import { convertToCrlf } from "./line-endings.ts";
import { straightenQuotes } from "./claude-code-rules.ts";
import { type ApplyResult, applyToNormalizedText, createMismatch, createUncompared } from "./result.ts";

type Replace = FileChange & { action: "replace" };

/** Bounds the result of a replace-all, whose size is a product. */
const MAX_GROWTH_LENGTH = 4 * 1024 * 1024;

/** Applies `change` to `text`. An empty `before` fills an empty file. */
export function applyReplace(text: string, change: Replace): ApplyResult {
  if (change.before !== "")
    return applyToNormalizedText(text, change.before, (normalized) => replaceMatches(normalized, change));
  return text.trim() === ""
    ? { text: change.after }
    : createMismatch(toDisplayText("it creates a file that already exists"));
}

function replaceMatches(text: string, change: Replace): ApplyResult {
  // In a file with mixed line endings, the lines to replace may be among those with CRLF.
  const usesCrlf = !text.includes(change.before);
  const before = usesCrlf ? convertToCrlf(change.before) : change.before;
  const after = usesCrlf ? convertToCrlf(change.after) : change.after;
  const parts = text.split(before);
  if (parts.length === 1) return describeMissingText(text, change.before);
  if (parts.length > 2 && !change.replaceAll)
    return createMismatch(
      formatDisplayText`the text to replace occurs ${parts.length - 1} times, and must be unique`,
    );
  const matchCount = parts.length - 1;
  if (matchCount * (after.length - before.length) > MAX_GROWTH_LENGTH)
    return createUncompared(formatDisplayText`the result of ${matchCount} replacements is too large`);
  return { text: parts.join(after), matchCount };
}

/** Some agents retry with looser matching, so a near match is not reported as a certain failure. */
function describeMissingText(text: string, before: string): ApplyResult {
  const looseBefore = normalizeLoosely(before);
  return createMismatch(
    looseBefore !== "" && normalizeLoosely(text).includes(looseBefore)
      ? toDisplayText(
          "the text to replace differs from the file in whitespace or quotes. The agent may still match it loosely",
        )
      : toDisplayText("the text to replace is not in the file"),
  );
}

function normalizeLoosely(text: string): string {
  return straightenQuotes(text).replaceAll(/\s+/g, "");
}
