import { findFirstEndingAfter, type Span } from "../text/span.ts";
import type { DisplayText } from "./display-text.ts";

/** A span of the source that is not rendered as plain text. */
export interface Replacement extends Span {
  type: "escape" | "gap" | "secret" | "lookalike";
  text: DisplayText;
  /** The number of blank lines that a `gap` replaces. */
  blankLineCount?: number;
}

export function createReplacement(
  type: Replacement["type"],
  start: number,
  end: number,
  text: string,
): Replacement {
  return { type, start, end, text: text as DisplayText };
}

/** Merges two ordered lists. Where they overlap, the replacement from `overlay` is extended to cover both. */
export function overlayReplacements(base: Replacement[], overlay: Replacement[]): Replacement[] {
  if (overlay.length === 0) return base;
  if (base.length === 0) return overlay;
  const merged: Replacement[] = [];
  let baseIndex = 0;
  for (const overlayItem of overlay) {
    let { start, end } = overlayItem;
    for (let baseItem = base[baseIndex]; baseItem && baseItem.start < end; baseItem = base[baseIndex]) {
      if (baseItem.end <= start) merged.push(baseItem);
      else {
        start = Math.min(start, baseItem.start);
        end = Math.max(end, baseItem.end);
      }
      baseIndex++;
    }
    start = Math.max(start, merged.at(-1)?.end ?? 0);
    if (start < end)
      merged.push(
        start === overlayItem.start && end === overlayItem.end ? overlayItem : { ...overlayItem, start, end },
      );
  }
  return merged.concat(base.slice(baseIndex));
}

export type DisplaySegment = Replacement | (Span & { type: "text"; text: DisplayText });

/** Yields all of `text` in order: `replacements`, and the plain text between them. */
export function iterateSegments(
  text: string,
  replacements: readonly Replacement[],
): Generator<DisplaySegment> {
  return iterateSpanSegments(text, replacements, { start: 0, end: text.length });
}

/** Like `iterateSegments`, for `span` only. A replacement that overlaps `span` is yielded whole. */
export function* iterateSpanSegments(
  text: string,
  replacements: readonly Replacement[],
  span: Span,
): Generator<DisplaySegment> {
  let { start } = span;
  for (let index = findFirstEndingAfter(replacements, start); start < span.end; index++) {
    const replacement = replacements[index];
    const end = Math.min(replacement?.start ?? Infinity, span.end);
    if (start < end) yield { type: "text", start, end, text: text.slice(start, end) as DisplayText };
    if (!replacement || end === span.end) return;
    yield replacement;
    start = replacement.end;
  }
}

export function applyReplacements(text: string, replacements: readonly Replacement[]): DisplayText {
  let result = "";
  let start = 0;
  for (const replacement of replacements) {
    result += text.slice(start, replacement.start) + replacement.text;
    start = replacement.end;
  }
  return (result + text.slice(start)) as DisplayText;
}
