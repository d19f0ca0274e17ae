import type { DisplayText } from "../display/display-text.ts";
import {
  applyReplacements,
  createReplacement,
  iterateSpanSegments,
  overlayReplacements,
  type Replacement,
} from "../display/replacements.ts";
import { findHiddenContent } from "../display/sanitize.ts";
import { findDisplayMasks, findStorageMasks, type MaskContext } from "../display/secrets/masks.ts";
import { createRepeatMasker } from "../display/secrets/repeats.ts";
import { isGenerated } from "../display/secrets/value-shapes.ts";
import { type Input, toSource } from "../display/source.ts";
import { overlapsAny } from "../text/span.ts";
import { findEmbeddedCommandMasks } from "./embedded-commands.ts";

const MARKER_PATTERN = /⟨secret[^⟨⟩]*⟩/g;

/** Returns the storage-level masks of `text`, including those of the commands that its lines contain. */
export function findAllStorageMasks(
  text: string,
  hidden: readonly Replacement[],
  displayMasks: readonly Replacement[],
  context: MaskContext,
): Replacement[] {
  const commandMasks = findEmbeddedCommandMasks(text, context.format);
  return findStorageMasks(text, hidden, [...displayMasks, ...commandMasks], context);
}

/** Lists the masked values of `text` whose repeats must be masked too. */
export function listRepeatableValues(text: string, masks: readonly Replacement[]): string[] {
  return masks.flatMap((mask) => {
    const value = text.slice(mask.start, mask.end).replace(/^(["'])(.*)\1,?$/, "$2");
    // A credential file also holds values such as `localhost` and `production`.
    return mask.text === "⟨secret: value⟩" && !isGenerated(value) ? [] : value;
  });
}

/** Returns the storage-level masks that `display` lacks. Its raw text is no longer at hand. */
export function findMissingMasks(display: string, context: MaskContext = {}): Replacement[] {
  // A marker has the form `secret: value`, which would be masked again, so it is searched as one word of its length.
  // That word must not read as an identifier or as prose, or the rest of the same value would be taken for those too.
  const searchedText = display.replace(MARKER_PATTERN, ({ length }) => "9".padEnd(length, "%"));
  const markers = Array.from(display.matchAll(MARKER_PATTERN), ({ 0: text, index }) =>
    createReplacement("secret", index, index + text.length, text),
  );
  // A mask may cover a marker and more of the same value. Only the parts outside the markers are replaced.
  return findAllStorageMasks(searchedText, [], [], context).flatMap((mask) =>
    overlapsAny(markers, mask)
      ? [...iterateSpanSegments(display, markers, mask)]
          .filter(({ type, text }) => type === "text" && /[\p{L}\p{N}]/u.test(text))
          .map(({ start, end }) => ({ ...mask, start, end }))
      : mask,
  );
}

/** Adds the storage-level masks to `display`. */
export function maskDisplayForStorage(display: DisplayText): DisplayText {
  return applyReplacements(display, findMissingMasks(display));
}

/** Returns the flat display at the storage level, for a text that is kept or sent away. */
export function redactForStorage(input: Input, context: MaskContext = {}): DisplayText {
  const source = toSource(input);
  const { text } = source;
  const hidden = findHiddenContent(source);
  const masks = findAllStorageMasks(
    text,
    hidden,
    findDisplayMasks(text, hidden, { format: context.format }),
    context,
  );
  const maskRepeats = createRepeatMasker([
    ...(context.knownValues ?? []),
    ...listRepeatableValues(text, masks),
  ]);
  return maskRepeats(applyReplacements(text, overlayReplacements(hidden, masks)));
}
