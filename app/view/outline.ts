import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import { findUpstreamNodes } from "../analysis/graph/flows.ts";
import type { Invocation, ShellWord, Target } from "../analysis/graph/model.ts";
import type { AssessedArgument } from "../assessment/arguments.ts";
import type { Assessment } from "../assessment/assessment.ts";
import { type DisplayText, joinDisplayText, toDisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { applyReplacements, createReplacement, overlayReplacements } from "../display/replacements.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { AffectedFile } from "../protocol/history.ts";
import type { FileChange } from "../protocol/request.ts";
import { formatCount } from "../text/counts.ts";
import { mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import { describeChanges } from "./edits/headline.ts";
import { layOutRequest } from "./request-rows.ts";

const MAX_OUTLINE_LENGTH = 16 * 1024;
const MAX_LISTED_CHANGES = 200;
const MAX_ARGUMENT_LENGTH = 500;
const CONTENT_KEY =
  /content|text|body|data|patch|diff|source|lines$|repl(?:acement)?$|^(?:old|new)(?:_?(?:str|string|code))?$/i;
const PATCH_PROGRAM = /^(?:apply_?patch|patch)$/;

/**
 * Returns the request at the storage level, with line counts in place of file contents and here-document bodies.
 * Returns undefined if it has none of those. `textAssessment` is that of the request's own text.
 */
export function renderOutline(textAssessment: Assessment): DisplayText | undefined {
  const { request, subject } = textAssessment;
  const outline =
    request.subject.kind === "edit"
      ? outlineChanges(request.subject.changes, request.cwd ?? "")
      : subject.kind === "script"
        ? outlineScript(subject.text)
        : outlineArguments(textAssessment);
  return outline && truncateDisplayText(outline, MAX_OUTLINE_LENGTH);
}

function outlineChanges(changes: FileChange[], cwd: string): DisplayText {
  const lines = changes
    .slice(0, MAX_LISTED_CHANGES)
    .map((change) => joinDisplayText([describeChanges([change], cwd), describeSize(change)], ""));
  const omittedCount = changes.length - lines.length;
  if (omittedCount > 0) lines.push(toDisplayText(`And ${formatCount(omittedCount, "more change")}`));
  return joinDisplayText(lines, "\n");
}

function describeSize(change: FileChange): DisplayText {
  if (change.action === "delete") return toDisplayText("");
  if (change.action === "write") return toDisplayText(` (${formatLineCount(change.content)})`);
  if (change.action === "patch" && change.cell) return toDisplayText(` (${formatLineCount(change.lines)})`);
  const { added, removed } = countChangedLines([change])!;
  return toDisplayText(` (+${added} −${removed} lines)`);
}

/** Sums the lines of `changes` as they were sent. Returns undefined if one deletes its file. */
export function countChangedLines(changes: FileChange[]): AffectedFile["lineCounts"] {
  const counts = { added: 0, removed: 0 };
  for (const change of changes) {
    if (change.action === "delete") return undefined;
    if (change.action === "write") counts.added += countLines(change.content);
    else if (change.action === "replace") {
      counts.added += countLines(change.after);
      counts.removed += countLines(change.before);
    } else if (change.cell) counts.added += countLines(change.lines);
    else {
      counts.added += change.lines.match(/^\+/gm)?.length ?? 0;
      counts.removed += change.lines.match(/^-/gm)?.length ?? 0;
    }
  }
  return counts;
}

function outlineScript(script: TextAnalysis): DisplayText | undefined {
  const { text } = script.source;
  const omissions = mergeNonEmptySpans(listContentSpans(script)).map(({ start, end }) => {
    const content = text.slice(start, end);
    const marker = `⟨${formatLineCount(content)}⟩${content.endsWith("\n") ? "\n" : ""}`;
    return createReplacement("gap", start, end, marker);
  });
  if (omissions.length === 0) return undefined;
  const masks = overlayReplacements(script.replacements, script.getStorageMasks());
  return applyReplacements(text, overlayReplacements(masks, omissions));
}

/** Lists the bodies of here-documents and, in a script that writes a file, the text that may become its content. */
function listContentSpans({ source: { text }, analysis }: TextAnalysis): Span[] {
  const { graph, isParsed } = analysis ?? {};
  if (!graph || !isParsed) {
    // Without a full parse, the end of a body is not known.
    const operatorIndex = text.indexOf("<<");
    const start = operatorIndex < 0 ? 0 : text.indexOf("\n", operatorIndex) + 1;
    return start > 0 ? [{ start, end: text.length }] : [];
  }
  const writes = graph.targets.filter(
    ({ access, value }) => access === "write" && !value.text.startsWith("/dev/"),
  );
  const patchers = graph.invocations.filter(appliesPatch);
  if (writes.length + patchers.length === 0) return graph.hereDocumentBodies;
  const writers = findUpstreamNodes([
    ...writes.flatMap(({ content, invocation }) => content ?? invocation ?? []),
    ...patchers,
  ]);
  const contentWords = graph.invocations.flatMap((invocation): (ShellWord | Span)[] => {
    const { name, args, stdin } = invocation;
    const printedWords = name === "echo" || name === "printf" ? args : [];
    if (!writers.has(invocation)) return printedWords.filter((word) => /(?:\n|\\n)./.test(word.text));
    const hereStrings = stdin?.kind === "stream" ? stdin.from.filter((input) => input.kind === "value") : [];
    const dataWords = printedWords.filter((word) => !/^-[neE]+$/.test(word.text));
    const [first, last] = [dataWords[0], dataWords.at(-1)];
    // A redirection may stand between two words.
    const isContiguous =
      first &&
      dataWords.every(({ isStatic }) => isStatic) &&
      !/[<>]/.test(text.slice(first.end, last!.start));
    return [...hereStrings, ...(isContiguous ? [{ start: first.start, end: last!.end }] : dataWords)];
  });
  const multilineWords = [
    ...graph.assignments.map(({ value }) => value),
    ...graph.invocations.flatMap((invocation) => (writers.has(invocation) ? invocation.args : [])),
  ].filter((word) => !word.isReparsed && /\n./.test(word.text));
  // Of a word that also starts a command, only the literal parts are content.
  const programSpans = mergeNonEmptySpans(graph.invocations.map(({ program }) => program));
  return [
    ...graph.hereDocumentBodies,
    ...listWritingCode(graph, writes),
    ...contentWords
      .concat(multilineWords)
      .flatMap((word): Span[] =>
        "fragments" in word && !word.isStatic && overlapsAny(programSpans, word)
          ? word.fragments.filter(({ kind }) => kind !== "expansion")
          : [word],
      ),
  ];
}

function appliesPatch({ name, subcommands }: Invocation): boolean {
  return name === "git" ? subcommands[0]?.text === "apply" : PATCH_PROGRAM.test(name);
}

/** Lists the inline code in other languages that writes a file, since any of its literals may be the content. */
function listWritingCode({ executions }: DataFlowGraph, writes: Target[]): Span[] {
  const pathSpans = mergeNonEmptySpans(writes.flatMap(({ value, pathSyntax }) => (pathSyntax ? value : [])));
  return executions
    .flatMap(({ language, texts }) => (language === "shell" ? [] : texts))
    .filter((code) => overlapsAny(pathSpans, code));
}

function outlineArguments(assessment: Assessment): DisplayText | undefined {
  // By depth: whether that key, or one above it, names content.
  const isContentKey: boolean[] = [];
  const entries = assessment.arguments.map((entry): Assessment["arguments"][number] => {
    const { depth, key } = entry;
    isContentKey[depth] = isContentKey[depth - 1] || CONTENT_KEY.test(key.source.text);
    const content = getContent(entry, isContentKey[depth]);
    return content ? { ...entry, value: { kind: "literal", json: `(${formatLineCount(content)})` } } : entry;
  });
  if (entries.every((entry, index) => entry === assessment.arguments[index])) return undefined;
  return layOutRequest({ ...assessment, arguments: entries }, { isTextOnly: true }).writer.rows.transcript;
}

/** Returns the value of an argument that may be the content of a file. */
function getContent({ value }: Pick<AssessedArgument, "value">, isContentKey: boolean): string | undefined {
  if (value.kind !== "string") return undefined;
  const { text } = value.text.source;
  return isContentKey || text.length > MAX_ARGUMENT_LENGTH || text.includes("\n") ? text : undefined;
}

function formatLineCount(text: string): string {
  return formatCount(countLines(text), "line");
}

function countLines(text: string): number {
  let lineCount = 0;
  for (let offset = 0; offset < text.length; lineCount++) offset = text.indexOf("\n", offset) + 1 || Infinity;
  return lineCount;
}
