import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import { getContentFormat } from "../../inspect/content-format.ts";
import { analyzeText, type TextAnalysis } from "../../inspect/text-analysis.ts";
import type { Span } from "../../text/span.ts";
import type { TextAnalyzer } from "../text-analyzer.ts";
import { findAddedFindings } from "./added-findings.ts";
import { analyzeSide, type Side, type SideOptions } from "./diff-side.ts";
import type { FileEdit } from "./edit-plan.ts";
import { compareFiles, type DiffTimer, type FileDiff } from "./file-diff.ts";
import type { FileLocation } from "./file-location.ts";

/** The diff of one file, and the analyses of its whole old and new text. Only added text has findings. */
export interface Comparison extends Omit<Side, "text"> {
  diff: FileDiff;
  oldSide: TextAnalysis;
  newSide: TextAnalysis;
}

/** What a comparison needs of an edit, which a change between two checkpoints has too. */
export interface ComparedEdit
  extends
    Pick<FileEdit, "before" | "after" | "changes" | "destination" | "isCell">,
    Pick<SideOptions, "knownValues"> {
  location: Pick<FileLocation, "path" | "realPath">;
}

export function compareEdit(analyzer: TextAnalyzer, edit: ComparedEdit, timer: DiffTimer): Comparison {
  const diff = compareContents(edit, timer);
  // The new text comes first, since only the first secrets of a request are retained.
  const newSide = analyzeEditSide(analyzer, edit, diff, "added");
  const oldSide = analyzeEditSide(analyzer, edit, diff, "removed");
  return {
    diff,
    oldSide: { ...oldSide.text, findings: [] },
    newSide: { ...newSide.text, findings: findAddedFindings(newSide.text, listAddedSpans(diff)) },
    hasMasks: oldSide.hasMasks || newSide.hasMasks,
    hasShortSecret: oldSide.hasShortSecret || newSide.hasShortSecret,
  };
}

/** The part of a comparison that its line counts and findings need. It is not masked enough to be displayed. */
export type BriefComparison = Pick<Comparison, "diff" | "newSide">;

/** Like `compareEdit`, but without the old side and the storage-level masks, which take most of the time. */
export function compareEditBriefly(edit: ComparedEdit, timer: DiffTimer): BriefComparison {
  const diff = compareContents(edit, timer);
  const format = getContentFormat(getSyntaxPath(edit, "added"), "whole");
  const newSide = analyzeText(diff.newText, { format, knownValues: edit.knownValues });
  return { diff, newSide: { ...newSide, findings: findAddedFindings(newSide, listAddedSpans(diff)) } };
}

function compareContents({ before, after = "", isCell }: ComparedEdit, timer: DiffTimer): FileDiff {
  return { ...compareFiles(before.kind === "text" ? before.text : "", after, timer), isCell };
}

/** Returns the path that decides the syntax of the text that holds the lines with `style`. */
export function getSyntaxPath(
  { location, destination, isCell }: ComparedEdit,
  style: "added" | "removed",
): string {
  const { path, realPath } = style === "removed" ? location : (destination ?? location);
  return isCell ? "cell.py" : (realPath ?? path);
}

/** Analyzes the text that holds the lines with `style`. */
function analyzeEditSide(
  analyzer: TextAnalyzer,
  edit: ComparedEdit,
  diff: FileDiff,
  style: "added" | "removed",
): Side {
  const { location, destination = location, changes, knownValues } = edit;
  const isOld = style === "removed";
  const text = isOld ? (diff.removedCount > 0 ? diff.oldText : "") : diff.newText;
  const fragments = changes.flatMap((change) =>
    change.action === "replace" ? change[isOld ? "before" : "after"] : [],
  );
  const patches = changes.flatMap((change) => (change.action === "patch" ? change.lines : []));
  return analyzeSide(analyzer, text, {
    path: getSyntaxPath(edit, style),
    isCredentialFile: [location, destination]
      .flatMap((candidate) => [candidate.path, candidate.realPath ?? ""])
      .some((candidate) => isCredentialPath(candidate.replaceAll("\\", "/"))),
    changedLines: diff.lines.filter((line) => line.style === style),
    quotedTexts: isOld ? [...fragments, ...patches] : undefined,
    fragments,
    knownValues,
  });
}

/** Lists the text that the edit adds. It includes a line break, unless the old text already ends lines in CRLF. */
function listAddedSpans({ lines, oldEnding }: FileDiff): Span[] {
  const lineBreakLength = oldEnding === "CRLF" || oldEnding === "mixed" ? 0 : 1;
  return lines.flatMap(({ style, start, end, changedWords }) =>
    style === "added" ? (changedWords ?? { start, end: end + lineBreakLength }) : [],
  );
}
