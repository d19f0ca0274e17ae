import type { Highlighter } from "@lezer/highlight";
import type { SyntaxRole, SyntaxToken } from "../../text/syntax-token.ts";
import { type Grammar, parseSyntaxTree } from "../syntax-trees.ts";

type HighlightModule = typeof import("@lezer/highlight");

let highlighter: Highlighter | undefined;

function createHighlighter({ tagHighlighter, tags }: HighlightModule): Highlighter {
  const tagsByRole = {
    keyword: [tags.keyword],
    string: [tags.string, tags.regexp, tags.escape],
    comment: [tags.comment],
    constant: [tags.number, tags.bool, tags.null, tags.atom],
    function: [tags.variableName, tags.propertyName, tags.definition(tags.variableName)].map(tags.function),
    type: [tags.typeName, tags.className],
  } satisfies Partial<Record<SyntaxRole, unknown>>;
  return tagHighlighter(Object.entries(tagsByRole).map(([role, tag]) => ({ tag, class: role })));
}

/** Returns the syntax tokens of `text`, from its Lezer syntax tree. */
export function listGrammarTokens(grammar: Grammar, text: string): SyntaxToken[] {
  const tree = parseSyntaxTree(grammar, text);
  if (!tree) return [];
  const highlightModule = require("@lezer/highlight") as HighlightModule;
  highlighter ??= createHighlighter(highlightModule);
  const tokens: SyntaxToken[] = [];
  highlightModule.highlightTree(tree, highlighter, (start, end, classes) => {
    tokens.push({ start, end, role: classes.split(" ").at(-1) as SyntaxRole });
  });
  return tokens;
}
