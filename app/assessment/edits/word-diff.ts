import type { Span } from "../../text/span.ts";
import { DIFF_TIMEOUT_MS, type DiffLine, findCommonItems, type IndexPair } from "./line-diff.ts";

const WORD = /[\p{L}\p{N}\p{M}_]+|[ \t]+|[^]/gu;
/** The number of added lines that are tried as the counterpart of one removed line. */
const MAX_CANDIDATE_COUNT = 12;
/** Less similar lines are unrelated, and marking their words would be noise. */
const MIN_SIMILARITY = 0.4;

/**
 * Pairs removed lines with the added lines that resemble them. Maps the index of each paired line to the spans of
 * its text that the other lacks. An empty span marks where only the other has text.
 * Lines that are not reached within `timeoutMs` stay unpaired.
 */
export function findChangedWords(
  lines: readonly DiffLine[],
  timeoutMs = DIFF_TIMEOUT_MS,
): Map<number, Span[]> {
  const deadline = performance.now() + timeoutMs;
  const spansByLine = new Map<number, Span[]>();
  const wordsByLine: string[][] = [];
  const getWords = (index: number): string[] =>
    (wordsByLine[index] ??= lines[index]!.text.replace(/\n$/, "").match(WORD) ?? []);
  const skipStyle = (start: number, style: DiffLine["style"]): number => {
    while (lines[start]?.style === style) start++;
    return start;
  };

  for (let start = 0; start < lines.length;) {
    const removedEnd = skipStyle(start, "removed");
    const addedEnd = skipStyle(removedEnd, "added");
    let firstCandidate = removedEnd;
    for (let removed = start; removed < removedEnd && firstCandidate < addedEnd; removed++) {
      if (performance.now() > deadline) return spansByLine;
      // With as many added lines left as removed ones, the next added line is the likely counterpart.
      const isAligned = removedEnd - removed === addedEnd - firstCandidate;
      const candidateEnd = Math.min(addedEnd, firstCandidate + MAX_CANDIDATE_COUNT);
      let best = { index: -1, similarity: MIN_SIMILARITY };
      for (let index = firstCandidate; index < candidateEnd; index++) {
        const similarity = measureSimilarity(getWords(removed), getWords(index));
        if (similarity > best.similarity) best = { index, similarity };
        if (isAligned && best.index === firstCandidate) break;
      }
      if (best.index < 0) continue;
      const pairs = findCommonItems(getWords(removed), getWords(best.index), deadline - performance.now());
      pairs.push([getWords(removed).length, getWords(best.index).length]);
      spansByLine.set(removed, listUnmatchedSpans(getWords(removed), pairs, 0));
      spansByLine.set(best.index, listUnmatchedSpans(getWords(best.index), pairs, 1));
      firstCandidate = best.index + 1;
    }
    start = Math.max(addedEnd, start + 1);
  }
  return spansByLine;
}

/** Returns the Dice coefficient of two lists of words, ignoring whitespace. Two blank lines have 1. */
function measureSimilarity(oldWords: string[], newWords: string[]): number {
  const counts = new Map<string, number>();
  let totalCount = 0;
  let sharedCount = 0;
  for (const word of oldWords.filter(isNonBlank)) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
    totalCount++;
  }
  for (const word of newWords.filter(isNonBlank)) {
    const count = counts.get(word) ?? 0;
    if (count > 0) sharedCount++;
    counts.set(word, count - 1);
    totalCount++;
  }
  return totalCount === 0 ? 1 : (2 * sharedCount) / totalCount;
}

function isNonBlank(word: string): boolean {
  return word[0] !== " " && word[0] !== "\t";
}

/** Returns the spans of `words` between the matches in `pairs`. Spans that only one space separates are joined. */
function listUnmatchedSpans(words: string[], pairs: IndexPair[], side: 0 | 1): Span[] {
  const spans: Span[] = [];
  let previous = [-1, -1];
  let offset = 0;
  for (const pair of pairs) {
    const start = offset;
    for (let index = previous[side]! + 1; index < pair[side]; index++) offset += words[index]!.length;
    if (pair[0] > previous[0]! + 1 || pair[1] > previous[1]! + 1) {
      const last = spans.at(-1);
      if (last?.end === start - 1 && words[previous[side]!] === " ") last.end = offset;
      else spans.push({ start, end: offset });
    }
    offset += words[pair[side]]?.length ?? 0;
    previous = pair;
  }
  return spans;
}

export function shiftSpans(spans: Span[] | undefined, offset: number): Span[] | undefined {
  return spans?.map(({ start, end }) => ({ start: start + offset, end: end + offset }));
}
