import type { MaskingRegions } from "../text/masking-regions.ts";
import { findFirstEndingAfter, mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import { createLazyPattern } from "./lazy-pattern.ts";

export type ConfusableType =
  "mixed-script" | "lookalike-name" | "lookalike-syntax" | "lookalike-punctuation" | "typed-marker";

export interface Confusable extends Span {
  kind: ConfusableType;
}

/** Scripts with letters that are confusable with Latin ones, and stylized Latin letters. */
const LATIN_LIKE = String.raw`[[\p{sc=Cyrl}\p{sc=Grek}\p{sc=Armn}\p{sc=Cher}\p{sc=Copt}\p{sc=Lisu}\p{sc=Cans}\u0261\u1d00-\u1d22\u212a\u2170-\u217f\uff21-\uff5a\u{1d400}-\u{1d7cb}]&&[\p{L}\p{Nl}]]`;
/** Greek letters that appear in units and formulas (`5μs`, `kΩ`, `Δt`) and are not confusable with Latin ones. */
const SYMBOL_GREEK = "[ΓΔΘΛΞΠΣΦΨΩβδεζθλμξπσφψω]";

const getLatinLikePattern = createLazyPattern(`[${LATIN_LIKE}--${SYMBOL_GREEK}]`, "v");
const getLatinPattern = createLazyPattern(String.raw`[\p{sc=Latn}--${LATIN_LIKE}]`, "v");
/** The letter of a `\n` or `%s` is not part of the word that follows it. */
const getWordPattern = createLazyPattern(
  String.raw`[\\%][a-zA-Z]|\\e?\[[\d;]{0,12}m|[\p{L}\p{M}\p{Nl}]{2,200}`,
  "gv",
);

const SPACES = String.raw`\xa0\u1680\u2000-\u200a\u202f\u205f\u3000`;
const QUOTES = String.raw`\xb4\u02b9-\u02bd\u02c8\u02ca\u02cb\u02dd\u02ee\u2018-\u201f\u2032-\u2036\ua78b\ua78c\u1fef`;
const DASHES = String.raw`\u02d7\u2010-\u2015\u2043\u2212\u2796\ufe58`;
const SLASHES = String.raw`\u2044\u2215\u2216\u2571\u2572\u27cb\u27cd\u29f5\u29f8\u29f9`;
const OPERATORS = String.raw`\u01c0\u02c2\u02c3\u02dc\u037e\u2024\u2039\u203a\u2217\u2223\u2236\u223c\u2502\ua789\ufe50-\ufe6b\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff5e`;
const getSyntaxLikePattern = createLazyPattern(
  // A combining mark on a space or on punctuation changes how that syntax looks.
  String.raw`[${SPACES}${QUOTES}${DASHES}${SLASHES}${OPERATORS}]|(?<=[\s!-\/:-@\[-\x60\{-~])[\p{M}--\p{DI}]`,
  "gv",
);
/** Curly quotes around one word that needs no quoting, so they cannot disguise syntax as data. */
const REDUNDANT_QUOTES = /(?<=\s)[“‘][\w*.-]{1,80}[”’](?=\s|$)/g;
const NON_ASCII_SPACE = new RegExp(`[${SPACES}]`, "g");
const CJK_CHARACTER = /[\u3001-\u9fff\uac00-\ud7af]/;
const MARKER = /[⟨〈〈❬❮⧼](?=[^\n]{0,24}?(?:whitespace|blank line|secret|byte 0x|× ?\d|more char)|\s?\+\d)/gi;

/** Returns the visible characters that are confusable with others, in order. `regions` is set for a shell script. */
export function findConfusables(
  text: string,
  regions?: MaskingRegions,
  names: readonly Span[] = [],
): Confusable[] {
  const confusables: Confusable[] = [];
  for (const { index } of text.matchAll(MARKER))
    confusables.push({ kind: "typed-marker", start: index, end: index + 1 });
  for (const name of names) {
    for (const { 0: run, index } of text.slice(name.start, name.end).matchAll(/[^\0-\x7f]+/g)) {
      for (const letters of run.matchAll(getVisibleLettersPattern())) {
        const start = name.start + index + letters.index;
        confusables.push({ kind: "lookalike-name", start, end: start + letters[0].length });
      }
    }
  }
  if (getLatinLikePattern().test(text)) findMixedScriptWords(text, confusables);
  findConfusableSyntax(text, regions, confusables);

  let end = 0;
  return confusables
    .sort((a, b) => a.start - b.start)
    .filter((confusable) => {
      if (confusable.start < end) return false;
      end = confusable.end;
      return true;
    });
}

const getVisibleLettersPattern = createLazyPattern(
  String.raw`[[\p{L}\p{N}\u3002\uff0e\uff61]--\p{DI}]{1,200}`,
  "gv",
);

/** For each mixed-script word, appends the letters of its minority script to `output`. */
function findMixedScriptWords(text: string, output: Confusable[]): void {
  for (const { 0: word, index } of text.matchAll(getWordPattern())) {
    if (!getLatinLikePattern().test(word) || !getLatinPattern().test(word)) continue;
    const latinLetters: Confusable[] = [];
    const nonLatinLetters: Confusable[] = [];
    let start = index;
    for (const letter of word) {
      const group = getLatinLikePattern().test(letter)
        ? nonLatinLetters
        : getLatinPattern().test(letter)
          ? latinLetters
          : undefined;
      group?.push({ kind: "mixed-script", start, end: start + letter.length });
      start += letter.length;
    }
    output.push(...(nonLatinLetters.length <= latinLetters.length ? nonLatinLetters : latinLetters));
  }
}

/** Appends confusable punctuation to `output`: as syntax where the shell parses it, as punctuation in quoted text. */
function findConfusableSyntax(text: string, regions: MaskingRegions | undefined, output: Confusable[]): void {
  const names = mergeNonEmptySpans(regions?.names ?? []);
  const redundantQuoteSpans = Array.from(
    regions ? text.matchAll(REDUNDANT_QUOTES) : [],
    ({ 0: word, index }) => ({
      start: index,
      end: index + word.length,
    }),
  );
  for (const { 0: character, index: start } of text.matchAll(
    regions ? getSyntaxLikePattern() : NON_ASCII_SPACE,
  )) {
    const span = { start, end: start + character.length };
    const literal = regions?.literals[findFirstEndingAfter(regions.literals, start)];
    const isInData = literal !== undefined && literal.start <= start && (literal.quoted || !literal.word);
    const isInSyntax =
      regions !== undefined &&
      (!(isInData || overlapsAny(redundantQuoteSpans, span)) || overlapsAny(names, span));
    const isCjkPunctuation = character >= "\u3000" && CJK_CHARACTER.test(text[start - 1] ?? "");
    if (isCjkPunctuation && !isInSyntax) continue;
    output.push({
      kind: isInSyntax && !isCjkPunctuation ? "lookalike-syntax" : "lookalike-punctuation",
      ...span,
    });
  }
}
