import type { DisplayText } from "./display-text.ts";
import { findEscapes } from "./escapes.ts";
import { applyReplacements, type Replacement, overlayReplacements } from "./replacements.ts";
import { findGaps } from "./padding.ts";
import { type Input, type Source, toSource } from "./source.ts";

/** Returns the escapes and folded whitespace of `source`, in order. */
export function findHiddenContent(source: Source): Replacement[] {
  return overlayReplacements(findEscapes(source), findGaps(source.text));
}

/** Returns the display text of `input`, without masking secrets. */
export function sanitizeText(input: Input): DisplayText {
  const source = toSource(input);
  return applyReplacements(source.text, findHiddenContent(source));
}

/** Escapes line breaks and tabs, for output in which they could be mistaken for layout. */
export function escapeLineBreaks(text: DisplayText): DisplayText {
  return text.replaceAll("\n", "\\n").replaceAll("\t", "\\t") as DisplayText;
}
