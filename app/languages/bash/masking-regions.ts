import type { DataFlowGraph, Scope } from "../../analysis/graph/data-flow-graph.ts";
import { mayHaveSecretArgument } from "../../programs/secret-arguments.ts";
import type { DecodedWord, Literal, MaskingRegions } from "../../text/masking-regions.ts";
import { compareByStart, mergeSpans, overlapsAny, type Span } from "../../text/span.ts";
import type { TextFormat } from "../../text/text-format.ts";
import { listDecodedWords } from "./decoded-words.ts";
import { isTooLong } from "./limits.ts";
import { buildDataFlowGraph } from "./walk.ts";

/** Returns the format of a shell script whose regions `parse` returns. */
export function createShellFormat(parse: (script: string) => MaskingRegions | undefined): TextFormat {
  return { kind: "unknown", shell: { mayDeclareSecret: mayHaveSecretArgument, parse } };
}

/** Returns what a mask may cover in `script`, or undefined if it is too long to parse. */
export function parseMaskingRegions(
  script: string,
  walkCode: Scope["walker"]["walkCode"],
): MaskingRegions | undefined {
  return isTooLong(script) ? undefined : getMaskingRegions(buildDataFlowGraph(script, { walkCode }), script);
}

export function getMaskingRegions(graph: DataFlowGraph, script: string): MaskingRegions {
  const unparsedSpans = mergeSpans(graph.problems);
  const names: Span[] = [];
  for (const { program } of graph.invocations) names.push({ start: program.start, end: program.end });
  for (const { access, invocation, value } of graph.targets)
    if (access !== "read" || !invocation) names.push({ start: value.start, end: value.end });
  let words: DecodedWord[] | undefined;
  return {
    literals: listLiterals(graph, unparsedSpans),
    names: names.sort(compareByStart),
    unparsedSpans,
    listWords: () => (words ??= listDecodedWords(graph, script)),
  };
}

function listLiterals(graph: DataFlowGraph, unparsedSpans: Span[]): Literal[] {
  const literals: Literal[] = [];
  for (const { fragments, word, isReparsed } of graph.values) {
    if (isReparsed) continue;
    for (const { kind, text, start, end, quoted } of fragments) {
      if (kind !== "verbatim") continue;
      if (!text.includes("\n")) literals.push({ start, end, quoted, word });
      else
        for (const { 0: line, index } of text.matchAll(/(?:[^\r\n]|\r(?!\n))+/g))
          literals.push({ start: start + index, end: start + index + line.length, quoted, word });
    }
  }
  let previousEnd = 0;
  return literals.sort(compareByStart).filter((literal) => {
    if (literal.start < previousEnd || overlapsAny(unparsedSpans, literal)) return false;
    previousEnd = literal.end;
    return true;
  });
}
