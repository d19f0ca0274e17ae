import type { Span } from "./span.ts";

/** One message, title or description: text for people that nothing parses or runs. */
export interface ProseRegion extends Span {
  /** Its literal text, without quotes, escapes, expansions and substitutions. Sorted and disjoint. */
  literals: Span[];
  /** The ASCII quotes that delimit it. Empty for a here-document, and for a text that is prose as a whole. */
  delimiters: string;
}
