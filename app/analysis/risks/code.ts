import { attachSpan, type Finding } from "../../findings/finding.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { ShellWord } from "../graph/model.ts";
import type { PathContext } from "../paths/path-normalization.ts";
import { type Access, assessPath } from "../paths/path-rules.ts";

/** Returns the findings that the language readers reported, and those of the paths that code moves or mentions. */
export function findCodeRisks({ code }: DataFlowGraph, pathContext: PathContext): Finding[] {
  const assessWords = (words: ShellWord[], access: Access, operation: Finding["operation"]): Finding[] =>
    words.flatMap((word) =>
      assessPath(word.text, access, pathContext).map((finding) =>
        attachSpan({ ...finding, operation }, word),
      ),
    );
  return [
    ...code.findings,
    ...assessWords(code.moves, "delete", "move"),
    ...assessWords(code.mentions, "read", "mention"),
  ];
}
