import type { Span } from "../../text/span.ts";
import { type Grammar, parseSyntaxTree } from "../syntax-trees.ts";

const OPENING_QUOTE = /^[a-zA-Z]{0,2}("""|'''|["'`])/;

/** Lists the contents of the strings without interpolation that precede the first syntax error in `text`. */
export function listCodeLiterals(grammar: Grammar, text: string): Span[] | undefined {
  const cursor = parseSyntaxTree(grammar, text)?.cursor();
  if (!cursor) return undefined;
  const literals: Span[] = [];
  while (cursor.next()) {
    const { name, from, to } = cursor;
    if (cursor.type.isError) return literals.filter(({ end }) => end < from);
    const isString = name === "String" || name === "AttributeValue" || name === "TemplateString";
    const opening = isString && OPENING_QUOTE.exec(text.slice(from, from + 5));
    if (!opening || (name === "TemplateString" && cursor.node.getChild("Interpolation"))) continue;
    const literal = { start: from + opening[0].length, end: to - opening[1]!.length };
    if (literal.start < literal.end) literals.push(literal);
  }
  return literals;
}
