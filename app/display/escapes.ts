import { skipPattern } from "../text/scanning.ts";
import type { Span } from "../text/span.ts";
import { createLazyPattern } from "./lazy-pattern.ts";
import { createReplacement, overlayReplacements, type Replacement } from "./replacements.ts";
import { getInvalidByte, type Source } from "./source.ts";

/** Code points that are assigned as letters, marks or symbols, but have blank glyphs. */
const BLANK_GLYPHS = String.raw`\u2800\u303f\ufffc\u{13441}\u{13442}\u{16fe4}\u{1d159}`;
const HIDDEN = String.raw`[[\p{C}\p{Default_Ignorable_Code_Point}\u2028\u2029${BLANK_GLYPHS}]--[\t\n]]`;
const COMBINING = String.raw`[\p{M}--${HIDDEN}]`;

/** Fully pointed Hebrew and Burmese put four marks on a letter; Tibetan stacks consonants as marks too. */
const MAX_MARKS = 4;
const MAX_TIBETAN_MARKS = 8;
const MIN_FOLDED_RUN_LENGTH = 4;

const NON_PLAIN_ASCII = /[^\t\n -~]/;
const NEXT_NON_PLAIN_ASCII = new RegExp(NON_PLAIN_ASCII, "g");
const MAY_STACK_MARKS = new RegExp(String.raw`[^\0-\x7f]{${MAX_MARKS + 1}}`);
const getHiddenPattern = createLazyPattern(HIDDEN, "yv");
const getMarkStackPattern = createLazyPattern(`${COMBINING}{${MAX_MARKS + 1}}`, "gv");
const getCombiningMarkPattern = createLazyPattern(COMBINING, "yv");
const getSpacingMarkPattern = createLazyPattern(String.raw`\p{Mc}`, "u");

export function isPlainAscii(text: string): boolean {
  return !NON_PLAIN_ASCII.test(text);
}

export function isHidden(character: string): boolean {
  return character.search(getHiddenPattern()) === 0;
}

/** Returns an escape for each invisible, control or excess combining character, in order. */
export function findEscapes(source: Source): Replacement[] {
  if (isPlainAscii(source.text)) return [];
  const escapes: Replacement[] = [];
  const { text } = source;
  for (let start = 0; (start = findNextHidden(text, start)) >= 0;) start = escapeRun(source, start, escapes);
  return MAY_STACK_MARKS.test(text) ? overlayReplacements(escapes, findStackedMarks(source)) : escapes;
}

/** Returns the offset of the next hidden character, or -1. A Unicode class is slow to test, so ASCII is skipped first. */
function findNextHidden(text: string, offset: number): number {
  for (NEXT_NON_PLAIN_ASCII.lastIndex = offset; NEXT_NON_PLAIN_ASCII.test(text);) {
    const start = NEXT_NON_PLAIN_ASCII.lastIndex - 1;
    if (skipPattern(getHiddenPattern(), text, start) > start) return start;
    NEXT_NON_PLAIN_ASCII.lastIndex = start + getCharacterWidth(text, start);
  }
  return -1;
}

function getCharacterWidth(text: string, offset: number): number {
  return text.codePointAt(offset)! > 0xffff ? 2 : 1;
}

export function formatEscape(codePoint: number): string {
  if (codePoint === 0x0d) return "\\r";
  const hex = codePoint.toString(16);
  if (codePoint < 0x100) return "\\x" + hex.padStart(2, "0");
  if (codePoint < 0x10000) return "\\u" + hex.padStart(4, "0");
  return "\\U" + hex.padStart(8, "0");
}

/** Appends escapes for the character at `start` and its repetitions to `output`. Returns the run's end offset. */
function escapeRun(source: Source, start: number, output: Replacement[]): number {
  const codePoint = source.text.codePointAt(start)!;
  const width = getCharacterWidth(source.text, start);
  let end = start + width;
  while (source.text.codePointAt(end) === codePoint) end += width;

  const count = (end - start) / width;
  const byte = getInvalidByte(source, codePoint);
  const escape = byte === undefined ? formatEscape(codePoint) : `⟨byte 0x${byte.toString(16)}⟩`;
  if (count >= MIN_FOLDED_RUN_LENGTH && byte === undefined)
    output.push(createReplacement("escape", start, end, `⟨${escape} ×${count}⟩`));
  else
    for (let offset = start; offset < end; offset += width)
      output.push(createReplacement("escape", offset, offset + width, escape));
  return end;
}

function findStackedMarks(source: Source): Replacement[] {
  const escapes: Replacement[] = [];
  const { text } = source;
  const stackPattern = getMarkStackPattern();
  const markPattern = getCombiningMarkPattern();
  stackPattern.lastIndex = 0;
  for (let stack = stackPattern.exec(text); stack; stack = stackPattern.exec(text)) {
    const isTibetan = /^[\u0f00-\u0fff]+$/.test(stack[0]);
    let remainingMarks = isTibetan ? MAX_TIBETAN_MARKS : MAX_MARKS;
    let markCount = 0;
    let offset = stack.index;
    markPattern.lastIndex = offset;
    for (let mark = markPattern.exec(text); mark; mark = markPattern.exec(text)) {
      if (!getSpacingMarkPattern().test(mark[0])) remainingMarks--;
      markCount++;
      offset =
        remainingMarks < 0 || markCount > MAX_TIBETAN_MARKS
          ? escapeRun(source, offset, escapes)
          : markPattern.lastIndex;
      markPattern.lastIndex = offset;
    }
    stackPattern.lastIndex = offset;
  }
  return escapes;
}

/** Returns the span of each hidden character. Unlike `findEscapes`, it formats nothing. */
export function findHiddenCharacters(text: string): Span[] {
  const spans: Span[] = [];
  for (let start, end = 0; (start = findNextHidden(text, end)) >= 0;) {
    end = start + getCharacterWidth(text, start);
    spans.push({ start, end });
  }
  return spans;
}
