import { overlayReplacements, type Replacement } from "../../display/replacements.ts";
import { findHiddenContent } from "../../display/sanitize.ts";
import { MIN_REPEATED_LENGTH } from "../../display/secrets/repeats.ts";
import { getContentFormat } from "../../inspect/content-format.ts";
import type { TextAnalysis } from "../../inspect/text-analysis.ts";
import { overlapsAny, type Span } from "../../text/span.ts";
import type { TextAnalyzer } from "../text-analyzer.ts";

export interface SideOptions {
  /** Decides the syntax of the text. */
  path: string;
  isCredentialFile: boolean;
  /** The removed lines of the old text, or the added lines of the new text. */
  changedLines: readonly Span[];
  /** The parts of this text that the request quotes, or undefined if it quotes every changed line. */
  quotedTexts?: readonly string[];
  /** The `before` or `after` of each replacement. */
  fragments: readonly string[];
  /** The secrets of other files, which are masked wherever they occur. */
  knownValues?: readonly string[];
}

export interface Side {
  text: TextAnalysis;
  /** It has masks beyond `text.masks`, for the values of a credential file. */
  hasMasks: boolean;
  /** A replacement is part of a secret, and too short to be masked as a repeat, as a PIN is. */
  hasShortSecret: boolean;
}

/** Each lookup searches the whole request. Further values stay masked. */
const MAX_LOOKUP_COUNT = 200;

/** Analyzes the whole old or new `text` of a file, with replacements that each lie within one line. */
export function analyzeSide(analyzer: TextAnalyzer, text: string, options: SideOptions): Side {
  const { path, isCredentialFile, knownValues } = options;
  const textAnalysis = analyzer.analyzeText(text, {
    format: { ...getContentFormat(path, "whole"), isCredentialFile },
    knownValues,
  });
  const secretParts = registerFragments(analyzer, textAnalysis, options);
  const replacements = textAnalysis.replacements.flatMap((replacement) =>
    replacement.blankLineCount ? unfoldBlankLines(text, replacement) : replacement,
  );
  const extraMasks = isCredentialFile ? listUnquotedValues(textAnalysis, options) : [];
  return {
    text: {
      ...textAnalysis,
      replacements: overlayReplacements(replacements, analyzer.reveal ? [] : extraMasks),
    },
    hasMasks: extraMasks.length > 0,
    hasShortSecret: secretParts.some((part) => part.length < MIN_REPEATED_LENGTH),
  };
}

/** Adds and returns the replacements that are only a part of a secret, which nothing in the request identifies as one. */
function registerFragments(
  analyzer: TextAnalyzer,
  textAnalysis: TextAnalysis,
  options: SideOptions,
): string[] {
  const changedValues = textAnalysis
    .getStorageMasks()
    .filter((mask) => overlapsAny(options.changedLines, mask))
    .map(({ start, end }) => textAnalysis.source.text.slice(start, end));
  const allValues = changedValues.join("\n");
  const fragments = options.fragments.slice(0, MAX_LOOKUP_COUNT);
  const parts = fragments.map((fragment) => fragment.trim().replaceAll(/^["'=]+|["',;]$/g, ""));
  const secretParts = parts.filter((part) => part !== "" && allValues.includes(part));
  analyzer.addSecrets(secretParts);
  if (options.isCredentialFile && fragments.length > 0) analyzer.addSecrets(changedValues);
  return secretParts;
}

/** Returns the storage-level masks of the values that only the disk holds. Added text never gets one. */
function listUnquotedValues(
  textAnalysis: TextAnalysis,
  { changedLines, quotedTexts }: SideOptions,
): Replacement[] {
  const quotedText = quotedTexts?.join("\n");
  let lookupCount = 0;
  return textAnalysis.getStorageMasks().filter((mask) => {
    if (!overlapsAny(changedLines, mask)) return true;
    if (quotedText === undefined) return false;
    return (
      ++lookupCount > MAX_LOOKUP_COUNT ||
      !quotedText.includes(textAnalysis.source.text.slice(mask.start, mask.end))
    );
  });
}

/** Returns the escapes and gaps of the single lines that `gap` covers. */
function unfoldBlankLines(text: string, gap: Replacement): Replacement[] {
  return Array.from(text.slice(gap.start, gap.end).matchAll(/[^\n]+/g)).flatMap(({ 0: line, index }) =>
    findHiddenContent({ text: line, fromBytes: false }).map((replacement) => ({
      ...replacement,
      start: gap.start + index + replacement.start,
      end: gap.start + index + replacement.end,
    })),
  );
}
