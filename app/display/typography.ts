// Distinguishes ordinary typography in prose from punctuation that could be mistaken for syntax.
import type { ProseRegion } from "../text/prose-region.ts";
import { overlapsAny } from "../text/span.ts";
import { createLazyPattern } from "./lazy-pattern.ts";

const DASHES = String.raw`\u2010-\u2015\u2212`;
/** Dashes, single guillemets, and a lone no-break or thin space. */
const PUNCTUATION = new RegExp(String.raw`[${DASHES}\u2039\u203a]|(?<!\s)[\xa0\u2009\u202f](?!\s)`, "g");
const CJK_CHARACTER = /[\u3001-\u9fff\uac00-\ud7af]/;
const CJK_PUNCTUATION = /[\u3000\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f\uff5e]/g;
/** A dash that begins a word, as in `rm —rf`, unless a second one closes a parenthesis, as in Spanish. */
const OPTION_LIKE_DASH = new RegExp(
  String.raw`(?<!\S)[${DASHES}](?=[a-zA-Z-])(?![^\n]{0,200}?\S[${DASHES}])`,
  "g",
);
const URL_PATTERN = /:\/\/[^\s"'“”‘’]+/g;
const getApostrophePattern = createLazyPattern(
  String.raw`(?<=[\p{L}\p{N}])[\xb4\u02bc\u2019](?=\p{L})`,
  "gv",
);

/** For each ASCII quote, its typographic forms, and a quotation that opens and closes with them. */
const QUOTE_STYLES = [
  {
    delimiter: '"',
    quotes: /[\u201c-\u201f\u2033]/g,
    quotation: /(?<!\w)[“„](?![\s;&|<>])[^"“”„]{1,400}(?<![\s;&|])[”“](?!\w)/g,
  },
  {
    delimiter: "'",
    quotes: /[\u2018-\u201b\u2032]/g,
    quotation: /(?<!\w)[‘‚](?![\s;&|<>])(?:[^'‘’‚]|’(?=\w)){1,400}(?<![\s;&|])[’‘](?!\w)/g,
  },
];

/** Returns the offsets in `text` of the characters of `regions` that are ordinary typography. */
export function findOrdinaryTypography(text: string, regions: readonly ProseRegion[]): Set<number> {
  const offsets = new Set<number>();
  for (const { start, end, literals, delimiters } of regions) {
    for (const index of listTypographyIndexes(text.slice(start, end), delimiters)) {
      const offset = start + index;
      if (overlapsAny(literals, { start: offset, end: offset + 1 })) offsets.add(offset);
    }
  }
  return offsets;
}

function listTypographyIndexes(prose: string, delimiters: string): number[] {
  const listIndexes = (pattern: RegExp): number[] =>
    Array.from(prose.matchAll(pattern), ({ index }) => index);
  // A quote that resembles a delimiter and is unpaired looks as if it closed or opened the string.
  const quoteIndexes = QUOTE_STYLES.flatMap(({ delimiter, quotes, quotation }) =>
    delimiters.includes(delimiter)
      ? Array.from(prose.matchAll(quotation), ({ 0: match, index }) => [
          index,
          index + match.length - 1,
        ]).flat()
      : listIndexes(quotes),
  );
  const optionIndexes = new Set(listIndexes(OPTION_LIKE_DASH));
  const urlSpans = Array.from(prose.matchAll(URL_PATTERN), ({ 0: url, index }) => ({
    start: index,
    end: index + url.length,
  }));
  return [
    ...quoteIndexes,
    ...listIndexes(getApostrophePattern()),
    ...listIndexes(PUNCTUATION),
    ...(CJK_CHARACTER.test(prose) ? listIndexes(CJK_PUNCTUATION) : []),
  ].filter((index) => !optionIndexes.has(index) && !overlapsAny(urlSpans, { start: index, end: index + 1 }));
}
