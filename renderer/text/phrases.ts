import type { Word } from "./words.ts";

/** Words that are laid out in one direction. */
export interface Phrase {
  words: Word[];
  isRightToLeft: boolean;
}

/** No tab or line break, which would separate columns or paragraphs. */
const SPACES = /^[ \xa0\u2009\u202f]+$/;

/** Joins the right-to-left words of prose that have only spaces between them. Every other word is a phrase of its own. */
export function groupWordsIntoPhrases(words: readonly Word[]): Phrase[] {
  const phrases: Phrase[] = [];
  /** The index of the right-to-left phrase that only spaces have followed. */
  let openIndex: number | undefined;
  for (const word of words) {
    const isRightToLeft = word.script === "rtl";
    const isProse = word.runs.every((run) => run.isProse || run.shapingCodePoint);
    if (isProse && isRightToLeft && openIndex !== undefined) {
      const spaces = phrases.splice(openIndex + 1).flatMap((phrase) => phrase.words);
      phrases[openIndex]!.words.push(...spaces, word);
      continue;
    }
    if (isProse && isRightToLeft) openIndex = phrases.length;
    else if (!isProse || !isSpace(word)) openIndex = undefined;
    phrases.push({ words: [word], isRightToLeft });
  }
  return phrases;
}

function isSpace({ runs }: Word): boolean {
  return runs.every(({ text, type }) => type === undefined && SPACES.test(text));
}
