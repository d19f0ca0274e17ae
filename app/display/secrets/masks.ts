import type { DecodedWord, MaskingRegions } from "../../text/masking-regions.ts";
import { intersectSpan, mergeNonEmptySpans, overlapsAny, type Span, subtractSpans } from "../../text/span.ts";
import { type TextFormat, UNKNOWN_FORMAT } from "../../text/text-format.ts";
import { createReplacement, type Replacement } from "../replacements.ts";
import { alignToCodePoint } from "../source.ts";
import type { Candidate } from "./candidate.ts";
import { findNamedValues } from "./named-values.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { findRandomTokens } from "./storage-shapes.ts";
import { findValues, type RedactionLevel } from "./values.ts";
import { findVendorTokens } from "./vendors.ts";
import { stripHiddenCharacters } from "./visible-text.ts";

export interface MaskContext {
  format?: TextFormat;
  /** The name that the whole text is the value of, as with a tool's argument. */
  name?: string;
  /** The secret name of an argument that encloses the text. Only the storage level uses it. */
  outerName?: string;
  /** Values that are masked elsewhere in the same request, and that this text must not disclose. */
  knownValues?: readonly string[];
  /** The text is a name that must stay readable, so only `knownValues` are masked. */
  masksOnlyKnownValues?: boolean;
  /** The arguments that a `ProgramSpec` or a name identifies as secrets, in a text that is not parsed as bash. */
  declaredWords?: readonly DecodedWord[];
}

/** Returns the display-level masks of `text`, in order. `hidden` is the result of `findHiddenContent`. */
export function findDisplayMasks(
  text: string,
  hidden: readonly Replacement[],
  {
    format = UNKNOWN_FORMAT,
    name,
    knownValues = [],
    masksOnlyKnownValues,
    declaredWords = [],
  }: MaskContext = {},
): Replacement[] {
  const visible = stripHiddenCharacters(text, hidden);
  const repeats = knownValues.flatMap((value) => findRepeats(visible.text, value));
  if (masksOnlyKnownValues) return toMasks(text, repeats.map(visible.toSourceSpan));
  const shapes = [...findShapes(visible.text), ...repeats].map(visible.toSourceSpan);
  const findTextValues = (): Candidate[] =>
    findValues(text, { format, name, unquotedLength: 0 }, "display", visible);
  const { shell } = format;
  if (!shell)
    return toMasks(text, [...shapes, ...findTextValues(), ...findWordValues(declaredWords, "display")]);

  if (shapes.length === 0 && !mayHaveValues(visible.text, shell.mayDeclareSecret)) return [];
  const regions = shell.parse(text);
  if (!regions) return toMasks(text, [...shapes, ...findTextValues()]);
  const { literals, unparsedSpans } = regions;
  const names = getProtectedNames(text, regions);
  const parsed = mapSpans([...shapes, ...findWordValues(regions.listWords(), "display")], (span) =>
    intersectSpan(span, literals),
  );
  const unparsed =
    unparsedSpans.length === 0
      ? []
      : [...shapes, ...findTextValues()].filter(
          (candidate) =>
            overlapsAny(unparsedSpans, candidate) && !/[$&]/.test(text.slice(candidate.start, candidate.end)),
        );
  return toMasks(
    text,
    mapSpans([...parsed, ...unparsed], (span) => subtractSpans(span, names)),
  );
}

/** Whether a shell `script` may get a mask. Parsing takes ten times as long as this, and most scripts get none. */
export function mayHaveMasks(script: string, mayDeclareSecret: (script: string) => boolean): boolean {
  const { text } = stripHiddenCharacters(script);
  return mayHaveValues(text, mayDeclareSecret) || findShapes(text).length > 0;
}

function mayHaveValues(text: string, mayDeclareSecret: (script: string) => boolean): boolean {
  return (
    (text.includes("@") && text.includes("://")) ||
    mayDeclareSecret(text) ||
    findNamedValues(text, 1).length > 0
  );
}

/** Returns the storage-level masks of `text`, in order. They cover `displayMasks`, whose labels they keep. */
export function findStorageMasks(
  text: string,
  hidden: readonly Replacement[],
  displayMasks: readonly Replacement[],
  { format = UNKNOWN_FORMAT, name, outerName, declaredWords = [] }: MaskContext = {},
): Replacement[] {
  const visible = stripHiddenCharacters(text, hidden);
  const shapes = [...findShapes(visible.text, true), ...findRandomTokens(visible.text)];
  const regions = format.shell?.parse(text);
  const textValues =
    regions?.unparsedSpans.length === 0 && !format.isCredentialFile
      ? []
      : findValues(text, { format, name: outerName ?? name, unquotedLength: 0 }, "storage", visible);
  const wordValues = findWordValues(regions?.listWords() ?? declaredWords, "storage");
  const masks = toMasks(text, [...textValues, ...wordValues, ...shapes.map(visible.toSourceSpan)]);
  return mergeMasks([...displayMasks.map((mask) => ({ ...mask })), ...masks]);
}

/** With `includesPaths`, a vendor token is also found where it is part of a path or host. */
function findShapes(text: string, includesPaths = false): Candidate[] {
  return [...findVendorTokens(text, includesPaths), ...findPrivateKeys(text)];
}

function findWordValues(words: readonly DecodedWord[], level: RedactionLevel): Candidate[] {
  const candidates: Candidate[] = [];
  for (const word of words)
    for (const candidate of mapSpans(findValues(word.text, word, level), word.getSourceSpans))
      candidates.push(candidate);
  return candidates;
}

/** A name may be the result of a substitution, whose own command can have secret arguments. */
function getProtectedNames(text: string, { names, literals }: MaskingRegions): Span[] {
  if (!/[(`]/.test(text)) return mergeNonEmptySpans(names);
  return mergeNonEmptySpans(
    names.flatMap((name) => {
      const substitutionIndex = text.slice(name.start, name.end).search(/[(`]/);
      if (substitutionIndex < 0) return name;
      const start = name.start + substitutionIndex;
      const end = name.start + text.slice(name.start, name.end).search(/[^)`]*$/);
      return subtractSpans(name, intersectSpan({ start, end }, literals));
    }),
  );
}

function findRepeats(text: string, value: string): Candidate[] {
  const repeats: Candidate[] = [];
  for (let start = 0; (start = text.indexOf(value, start)) >= 0; start += value.length)
    repeats.push({ label: "secret", start, end: start + value.length });
  return repeats;
}

/** Replaces each candidate with one for each of the spans that `getSpans` returns for it. */
function mapSpans(candidates: Candidate[], getSpans: (span: Span) => Span[]): Candidate[] {
  const mapped: Candidate[] = [];
  for (const candidate of candidates)
    for (const { start, end } of getSpans(candidate)) mapped.push({ label: candidate.label, start, end });
  return mapped;
}

/** Makes a mask for each line of each candidate, without the whitespace at its ends. */
function toMasks(text: string, candidates: Candidate[]): Replacement[] {
  const masks: Replacement[] = [];
  for (const { label, start, end } of candidates) {
    let lineStart = start;
    for (const line of text.slice(start, end).split("\n")) {
      const maskStart = alignToCodePoint(text, lineStart + line.length - line.trimStart().length);
      const maskEnd = alignToCodePoint(text, lineStart + line.trimEnd().length);
      if (maskStart < maskEnd)
        masks.push(createReplacement("secret", maskStart, maskEnd, `⟨secret: ${label}⟩`));
      lineStart += line.length + 1;
    }
  }
  return mergeMasks(masks);
}

/** Merges overlapping masks in place. The sort is stable, so of two with the same start the first gives the label. */
function mergeMasks(masks: Replacement[]): Replacement[] {
  const merged: Replacement[] = [];
  for (const mask of masks.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && mask.start <= last.end) last.end = Math.max(last.end, mask.end);
    else merged.push(mask);
  }
  return merged;
}
