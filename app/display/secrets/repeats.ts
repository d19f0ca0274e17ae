import type { DisplayText } from "../display-text.ts";
import { sanitizeText } from "../sanitize.ts";

/** A shorter value would match unrelated text by chance. */
export const MIN_REPEATED_LENGTH = 6;
/** Bounds the comparisons at one offset. Further values with the same prefix are matched by that prefix alone. */
const MAX_VALUES_PER_PREFIX = 16;
const MARKER = /⟨[^⟨⟩]{1,40}⟩/y;

/** Returns a function that masks every occurrence of the raw `values` in a display text. */
export function createRepeatMasker(values: Iterable<string>): (text: DisplayText) => DisplayText {
  const valuesByPrefix = new Map<string, string[]>();
  for (const value of new Set(values)) {
    if (value.length < MIN_REPEATED_LENGTH) continue;
    const shown = sanitizeText(value);
    const prefix = shown.slice(0, MIN_REPEATED_LENGTH);
    const group = valuesByPrefix.get(prefix) ?? [];
    if (group.length <= MAX_VALUES_PER_PREFIX)
      group.push(group.length < MAX_VALUES_PER_PREFIX ? shown : prefix);
    valuesByPrefix.set(prefix, group);
  }
  if (valuesByPrefix.size === 0) return (text) => text;
  for (const group of valuesByPrefix.values()) group.sort((a, b) => b.length - a.length);

  return (text) => {
    let result = "";
    let copiedLength = 0;
    for (let index = 0; index < text.length; index++) {
      const group = valuesByPrefix.get(text.slice(index, index + MIN_REPEATED_LENGTH));
      const value = group?.find((candidate) => text.startsWith(candidate, index));
      MARKER.lastIndex = index;
      if (value) {
        result += `${text.slice(copiedLength, index)}⟨secret: repeated⟩`;
        copiedLength = index + value.length;
        index = copiedLength - 1;
      } else if (text.startsWith("⟨secret: ", index) && MARKER.test(text)) index = MARKER.lastIndex - 1;
    }
    return (result + text.slice(copiedLength)) as DisplayText;
  };
}
