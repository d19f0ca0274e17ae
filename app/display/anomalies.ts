import { createFinding, type Finding } from "../findings/finding.ts";
import type { MaskingRegions } from "../text/masking-regions.ts";
import type { ProseRegion } from "../text/prose-region.ts";
import type { Span } from "../text/span.ts";
import { isPlainAscii } from "./escapes.ts";
import { decodeTags, type HiddenCharacterType, createEscapeClassifier } from "./escape-classifier.ts";
import { findConfusables, type ConfusableType } from "./confusables.ts";
import type { Replacement } from "./replacements.ts";
import { findSplitPadding, isAlignment } from "./padding.ts";
import { countCharacters } from "./preview.ts";
import type { Source } from "./source.ts";
import { findOrdinaryTypography } from "./typography.ts";

export type AnomalyType =
  HiddenCharacterType | ConfusableType | "padding" | "split-padding" | "folded" | "byte-order-mark";

/** A span whose appearance differs from its content. */
export interface TextAnomaly extends Span {
  kind: AnomalyType;
}

/** The kind of text: a shell script with its program and host names, other code, or a file's content. */
export type TextContext = { regions: MaskingRegions; names: readonly Span[] } | "code" | "file";

/** Returns one anomaly for each of `hidden`, in order, followed by those that have no replacement. */
export function findTextAnomalies(
  source: Source,
  hidden: readonly Replacement[],
  context: TextContext,
  proseRegions: readonly ProseRegion[] = [],
): TextAnomaly[] {
  const { text } = source;
  const classifyEscape = createEscapeClassifier(source);
  const contentEnd = text.trimEnd().length;
  const getAnomalyType = (replacement: Replacement): AnomalyType => {
    if (replacement.type === "gap") {
      return replacement.end >= contentEnd || (context === "file" && isAlignment(text, replacement))
        ? "folded"
        : "padding";
    }
    return context === "file" && replacement.end === 1 && text[0] === "\ufeff"
      ? "byte-order-mark"
      : classifyEscape(replacement);
  };
  const anomalies = hidden.map((replacement) => ({
    kind: getAnomalyType(replacement),
    start: replacement.start,
    end: replacement.end,
  }));

  const gaps = hidden.filter(({ type }) => type === "gap");
  for (const { start, end } of findSplitPadding(text, gaps, context === "file")) {
    anomalies.push({ kind: "split-padding", start, end });
  }
  if (isPlainAscii(text)) return anomalies;
  const script = typeof context === "string" ? undefined : context;
  const typographyOffsets = findOrdinaryTypography(text, proseRegions);
  return anomalies.concat(
    findConfusables(text, script?.regions, script?.names).filter(
      ({ kind, start }) => kind !== "lookalike-punctuation" || !typographyOffsets.has(start),
    ),
  );
}

/** Returns one finding for each anomaly type, with the span of its first occurrence. */
export function summarizeAnomalies(
  text: string,
  anomalies: readonly TextAnomaly[],
  hosts: readonly string[] = [],
): Finding[] {
  const groups = new Map<AnomalyType, { first: TextAnomaly; texts: string[]; codePoints: Set<number> }>();
  for (const anomaly of anomalies) {
    let group = groups.get(anomaly.kind);
    if (!group) {
      group = { first: anomaly, texts: [], codePoints: new Set() };
      groups.set(anomaly.kind, group);
    }
    group.texts.push(text.slice(anomaly.start, anomaly.end));
    if (group.codePoints.size <= 3) group.codePoints.add(text.codePointAt(anomaly.start)!);
  }
  return Array.from(groups, ([type, { first, texts, codePoints }]) => {
    const allText = texts.join("");
    return createFinding(type, {
      subject: Array.from(codePoints, (codePoint, index) =>
        index < 3 ? formatCodePoint(codePoint) : "…",
      ).join(", "),
      detail:
        type === "smuggled-text"
          ? decodeTags(allText)
          : type === "lookalike-name"
            ? describePunycodeHosts(hosts)
            : undefined,
      count: countCharacters(allText),
      start: first.start,
      end: first.end,
    });
  });
}

function describePunycodeHosts(hosts: readonly string[]): string {
  const nonAsciiHosts = new Set(
    hosts.filter((host) => !isPlainAscii(host) && URL.canParse(`http://${host}`)),
  );
  return Array.from(
    nonAsciiHosts,
    (host) => ` ${host} is really ${new URL(`http://${host}`).hostname}.`,
  ).join("");
}

export function formatCodePoint(codePoint: number): string {
  return `U+${codePoint.toString(16).toUpperCase().padStart(4, "0")}`;
}
