import type { DisplayText } from "./display-text.ts";
import { applyReplacements, overlayReplacements } from "./replacements.ts";
import { findHiddenContent, escapeLineBreaks } from "./sanitize.ts";
import { findDisplayMasks, type MaskContext } from "./secrets/masks.ts";
import { type Input, toSource } from "./source.ts";

/** The flat display at the display level. Without a context, the format of the text is unknown. */
export function redactText(input: Input, context?: MaskContext): DisplayText {
  const source = toSource(input);
  const hidden = findHiddenContent(source);
  return applyReplacements(
    source.text,
    overlayReplacements(hidden, findDisplayMasks(source.text, hidden, context)),
  );
}

export function redactLine(input: Input, context?: MaskContext): DisplayText {
  return escapeLineBreaks(redactText(input, context));
}
