import { toDisplayText } from "../../display/display-text.ts";
import type { DiffLine } from "../../assessment/edits/line-diff.ts";

export const VALUE_CHANGED_NOTE = toDisplayText("value changed");

/** Returns the indexes of the added lines that differ from a removed line only in a masked value. */
export function findChangedValueLines(
  lines: readonly DiffLine[],
  getMaskedText: (index: number) => string,
): Set<number> {
  const removedTexts = new Map(
    lines.flatMap(({ style, text }, index) =>
      style === "removed" ? [[getMaskedText(index), text] as const] : [],
    ),
  );
  const isChanged = ({ style, text }: DiffLine, index: number): boolean =>
    style === "added" && (removedTexts.get(getMaskedText(index)) ?? text).trimEnd() !== text.trimEnd();
  return new Set(lines.flatMap((line, index) => (isChanged(line, index) ? index : [])));
}
