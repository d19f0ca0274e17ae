// An edit as the agent sent it, without the file on disk.
import { getContentFormat } from "../../inspect/content-format.ts";
import { analyzeText, type TextAnalysis } from "../../inspect/text-analysis.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { Span } from "../../text/span.ts";
import type { AssessedPath, TextAnalyzer } from "../text-analyzer.ts";
import { findAddedFindings } from "./added-findings.ts";
import { compareLines, type DiffLine, splitLines } from "./line-diff.ts";
import { findChangedWords, shiftSpans } from "./word-diff.ts";

/** Diff lines, analyzed as one `text`, since a key or a run of blank lines spans several. */
export interface Fragment {
  lines: DiffLine[];
  text: TextAnalysis;
}

export interface AssessedChange {
  change: FileChange;
  path: AssessedPath;
  destination?: AssessedPath;
  fragment?: Fragment;
}

const PATCH_STYLES: Record<string, DiffLine["style"]> = { "+": "added", "-": "removed", " ": "context" };
const CONTEXT_LINE_COUNT = 2;
/** A longer fragment gets no word marks, since comparing its words would delay the first paint. */
const MAX_MARKED_LINE_COUNT = 200;

export function assessSentChange(analyzer: TextAnalyzer, change: FileChange): AssessedChange {
  const movedTo = change.action === "patch" ? change.movedTo : undefined;
  return {
    change,
    path: analyzer.analyzePath(change.path, change.action === "delete" ? "delete" : "write"),
    destination: movedTo === undefined ? undefined : analyzer.analyzePath(movedTo, "write"),
    fragment: analyzeChangeLines(analyzer, change),
  };
}

export function analyzeChangeLines(analyzer: TextAnalyzer, change: FileChange): Fragment | undefined {
  const format = getContentFormat(change.path, change.action === "write" ? "whole" : "fragment");
  return analyzeFragment(listDiffLines(change), (text) => analyzer.analyzeText(text, { format }));
}

/** Returns the lines that differ between `before` and `after`, with `CONTEXT_LINE_COUNT` lines around them. */
export function analyzeHunks(before: string, after: string): Fragment | undefined {
  const lines = compareLines(splitLines(before), splitLines(after));
  const isNearChange = (index: number): boolean =>
    lines
      .slice(Math.max(0, index - CONTEXT_LINE_COUNT), index + CONTEXT_LINE_COUNT + 1)
      .some(({ style }) => style !== "context");
  const skipped: DiffLine = { style: "hunk", text: "…\n" };
  const kept = lines.map((line, index) => (isNearChange(index) ? line : skipped));
  return analyzeFragment(
    kept.filter((line, index) => line !== kept[index - 1]),
    (text) => analyzeText(text, {}),
  );
}

/** Returns undefined if `lines` is empty. Only added text has findings. */
function analyzeFragment(lines: DiffLine[], analyze: (text: string) => TextAnalysis): Fragment | undefined {
  if (lines.length === 0) return undefined;
  const texts = lines.map(({ text }) => (text.endsWith("\n") ? text : `${text}\n`));
  const textAnalysis = analyze(texts.join(""));
  const comparesWords = lines.length <= MAX_MARKED_LINE_COUNT || textAnalysis.anomalies.length > 0;
  const changedWords = findChangedWords(comparesWords ? lines : []);
  const changedSpans: Span[] = [];
  const addedSpans: Span[] = [];
  let offset = 0;
  for (const [index, { style }] of lines.entries()) {
    const end = offset + texts[index]!.length;
    const wordSpans = shiftSpans(changedWords.get(index), offset);
    for (const span of wordSpans ?? []) changedSpans.push(span);
    if (style !== "context" && style !== "removed")
      for (const span of wordSpans ?? [{ start: offset, end }]) addedSpans.push(span);
    offset = end;
  }
  return {
    lines,
    text: { ...textAnalysis, findings: findAddedFindings(textAnalysis, addedSpans), changedSpans },
  };
}

function listDiffLines(change: FileChange): DiffLine[] {
  switch (change.action) {
    case "write":
      return splitLines(change.content).map((text) => ({ style: "added", text }));
    case "replace":
      return compareLines(splitLines(change.before), splitLines(change.after));
    case "patch":
      return splitLines(change.lines).map((text) => {
        const style = PATCH_STYLES[text[0]!];
        return style ? { style, text: text.slice(1) } : { style: "hunk", text };
      });
    case "delete":
      return [];
  }
}
