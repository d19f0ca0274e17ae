import { overlapsAny, type Span } from "../text/span.ts";
import { isHidden } from "./escapes.ts";
import { createLazyPattern } from "./lazy-pattern.ts";
import type { Replacement } from "./replacements.ts";
import { getInvalidByte, type Source } from "./source.ts";

export type HiddenCharacterType =
  | "bidi-control"
  | "smuggled-text"
  | "terminal-escape"
  | "control-character"
  | "invisible-character"
  | "invalid-utf8"
  | "stacked-marks"
  | "joiner"
  | "crlf";

/** Scripts whose spelling needs a joiner or non-joiner between letters. */
const JOINING_SCRIPTS = [
  "Arab",
  "Syrc",
  "Nkoo",
  "Mong",
  "Deva",
  "Beng",
  "Guru",
  "Gujr",
  "Orya",
  "Taml",
  "Telu",
  "Knda",
  "Mlym",
  "Sinh",
  "Mymr",
  "Khmr",
  "Tibt",
]
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");
const JOINING_LETTER = String.raw`[[[${JOINING_SCRIPTS}]&&[\p{L}\p{M}]]--\p{scx=Latn}]`;

const getWordJoinerPattern = createLazyPattern(
  String.raw`(?<=${JOINING_LETTER})[\u200c\u200d\u180b-\u180f](?=${JOINING_LETTER})` +
    // After a virama, a joiner also ends a word.
    String.raw`|(?<=[\u094d\u09cd\u0bcd\u0c4d\u0ccd\u0d4d\u0dca])[\u200c\u200d](?![\w\p{C}])` +
    String.raw`|(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f](?!\p{Variation_Selector})`,
  "yv",
);
const getEmojiCandidatePattern = createLazyPattern(
  String.raw`[#*0-9]\ufe0f\u20e3|\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?(?:[\u{e0020}-\u{e007f}]{1,8}|(?:\u200d\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?){1,4})`,
  "gv",
);
const getRgiEmojiPattern = createLazyPattern(String.raw`^\p{RGI_Emoji}`, "v");

/** Returns a function that classifies an escape of `source`. */
export function createEscapeClassifier(source: Source): (escape: Replacement) => HiddenCharacterType {
  const { text } = source;
  let emojiSpans: Span[] | undefined;
  const isInEmoji = (span: Span): boolean => {
    emojiSpans ??= findEmoji(text);
    return overlapsAny(emojiSpans, span);
  };

  return (escape) => {
    const codePoint = text.codePointAt(escape.start)!;
    if (codePoint === 0x0d && escape.end === escape.start + 1 && text[escape.end] === "\n") return "crlf";
    if (codePoint === 0x1b || codePoint === 0x9b) return "terminal-escape";
    if (codePoint < 0xa0) return "control-character";
    if (getInvalidByte(source, codePoint) !== undefined) return "invalid-utf8";
    if ((codePoint >= 0x202a && codePoint <= 0x202e) || (codePoint >= 0x2066 && codePoint <= 0x2069))
      return "bidi-control";
    if (codePoint >= 0xe0000 && codePoint <= 0xe007f) return isInEmoji(escape) ? "joiner" : "smuggled-text";
    if (
      /[\u200c\u200d\u180b-\u180f\ufe0e\ufe0f]/.test(text[escape.start]!) &&
      escape.end === escape.start + 1
    ) {
      const pattern = getWordJoinerPattern();
      pattern.lastIndex = escape.start;
      if (pattern.test(text) || isInEmoji(escape)) return "joiner";
    }
    return isHidden(String.fromCodePoint(codePoint)) ? "invisible-character" : "stacked-marks";
  };
}

function findEmoji(text: string): Span[] {
  return Array.from(text.matchAll(getEmojiCandidatePattern()), ({ 0: cluster, index: start }) => ({
    start,
    end: start + (getRgiEmojiPattern().exec(cluster)?.[0].length ?? 0),
  }));
}

/** Decodes the tag characters in `text` to the printable ASCII that they mirror, and drops all others. */
export function decodeTags(text: string): string {
  return text.replace(/\udb40[\udc20-\udc7e]|[^]/g, (tag) =>
    tag.length === 2 ? String.fromCharCode(tag.charCodeAt(1) - 0xdc00) : "",
  );
}
