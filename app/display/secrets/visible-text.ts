import { findFirstEndingAfter, type Span } from "../../text/span.ts";
import { findHiddenCharacters } from "../escapes.ts";

import type { Candidate } from "./candidate.ts";

/** Some language ends a line at each of these, so they are kept. */
const LINE_BREAKS = "\r\v\f\x85\u2028\u2029";

export interface VisibleText {
  text: string;
  /** Maps a span of `text` to the source. */
  toSourceSpan: (candidate: Candidate) => Candidate;
}

/** Removes the hidden characters of `source`, so that none can split a secret and leave it unmasked. */
export function stripHiddenCharacters(
  source: string,
  hidden: readonly (Span & { type?: string })[] = findHiddenCharacters(source),
): VisibleText {
  if (hidden.length === 0) return { text: source, toSourceSpan: (span) => span };

  const keptSpans: (Span & { shift: number })[] = [];
  let text = "";
  let offset = 0;
  const keepUpTo = (end: number): void => {
    if (offset === end) return;
    keptSpans.push({ start: text.length, end: text.length + end - offset, shift: offset - text.length });
    text += source.slice(offset, end);
  };
  for (const { type, start, end } of hidden) {
    if (type === "gap" || LINE_BREAKS.includes(source[start]!)) continue;
    keepUpTo(start);
    offset = end;
  }
  keepUpTo(source.length);

  const toSourceOffset = (index: number): number =>
    index + ((keptSpans[findFirstEndingAfter(keptSpans, index)] ?? keptSpans.at(-1))?.shift ?? 0);
  return {
    text,
    toSourceSpan: (span) => {
      const start = toSourceOffset(span.start);
      return {
        label: span.label,
        start,
        end: span.end > span.start ? toSourceOffset(span.end - 1) + 1 : start,
      };
    },
  };
}
