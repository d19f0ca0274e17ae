import { memoize } from "../text/memoize.ts";
import type { DisplayText } from "./display-text.ts";
import { formatEscape } from "./escapes.ts";

export type Markup = "plain" | "slack" | "discord" | "telegram";

export interface Preview {
  text: string;
  /** False if `text` is truncated. A request must not be allowed from a truncated preview. */
  complete: boolean;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

export function escapeEntities(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character]!);
}

/** Replaces each match of `pattern` with a display escape, for characters that a platform cannot quote. */
function escapeMatches(text: string, pattern: RegExp): string {
  return text.replace(pattern, (character) => formatEscape(character.charCodeAt(0)));
}

/** Each platform's code block delimiters, and an `escape` function that prevents content from closing the block. */
const MARKUPS: Record<Markup, { open: string; close: string; escape: (text: string) => string }> = {
  plain: { open: "", close: "", escape: (text) => text },
  // Slack autolinks URLs and mentions even inside a code block.
  slack: {
    open: "```",
    close: "```",
    escape: (text) => escapeEntities(escapeMatches(text, /`|@(?=\w)|:(?=\/\/)|(?<=\bwww)\./gi)),
  },
  // Discord parses mentions before formatting.
  discord: {
    open: "```\n",
    close: "\n```",
    escape: (text) => escapeMatches(text, /`|@(?=everyone|here)|(?<=<)@/g),
  },
  // MarkdownV2.
  telegram: { open: "```\n", close: "\n```", escape: (text) => text.replace(/[`\\]/g, "\\$&") },
};

const MARKER_PATTERN = /⟨[^⟨⟩\n]{1,40}⟩|\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|[rnt])/y;
const getGraphemeSegmenter = memoize(() => new Intl.Segmenter("en"));

/** Formats `display` as `markup` within `limit` UTF-16 code units, an upper bound on any platform's character count. */
export function buildPreview(display: DisplayText, limit: number, markup: Markup): Preview {
  if (!Object.hasOwn(MARKUPS, markup))
    throw new RangeError("markup must be plain, slack, discord or telegram.");
  if (!(limit >= 0)) throw new RangeError("limit must be a number, 0 or more.");
  const { open, close, escape } = MARKUPS[markup];
  const wrapInCodeBlock = (text: string): string => open + escape(text) + close;
  if (display.length <= limit && wrapInCodeBlock(display).length <= limit)
    return { text: wrapInCodeBlock(display), complete: true };

  const characterCount = countCharacters(display);
  const truncateAt = (end: number): string => {
    const prefix = display.slice(0, end);
    return wrapInCodeBlock(`${prefix}⟨+${characterCount - countCharacters(prefix)} more chars⟩`);
  };
  const offsets = findTruncationOffsets(display, limit);
  let low = 0;
  let high = offsets.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (truncateAt(offsets[middle]!).length <= limit) low = middle + 1;
    else high = middle;
  }
  const text =
    low > 0
      ? truncateAt(offsets[low - 1]!)
      : [`…${characterCount}`, "…"].find(({ length }) => length <= limit);
  return { text: text ?? "", complete: false };
}

export function truncateDisplayText(display: DisplayText, limit: number): DisplayText {
  return buildPreview(display, limit, "plain").text as DisplayText;
}

/** Returns the offsets up to `limit` that do not split a grapheme, escape or marker. */
function findTruncationOffsets(display: string, limit: number): number[] {
  const head = display.slice(0, limit + 64);
  // Loading the segmenter takes milliseconds, and each code point below U+0300 is a grapheme of its own.
  const starts = /[\u0300-\u27e7\u27ea-\uffff]/.test(head)
    ? Array.from(getGraphemeSegmenter().segment(head), ({ index }) => index)
    : Array.from(head, (_, index) => index);
  let markerEnd = 0;
  return starts.filter((start) => {
    if (start < markerEnd || start > limit) return false;
    MARKER_PATTERN.lastIndex = start;
    if (MARKER_PATTERN.test(head)) markerEnd = MARKER_PATTERN.lastIndex;
    return true;
  });
}

export function countCharacters(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}
