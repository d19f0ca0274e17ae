import type { FindingType } from "../../findings/catalog.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { Invocation, ShellWord } from "../graph/model.ts";
import { sliceWord } from "../graph/shell-words.ts";
import { resolveStaticText } from "../graph/static-text.ts";

const DROP_DATABASE_PATTERN = /\bdropDatabase\s*\(|\bflush(?:all|db)\b/i;
const DROP_COLLECTION_PATTERN = /\.(?:drop\s*\(|(?:deleteMany|remove)\s*\(\s*\{\s*\})/i;

/** Lists the statically known arguments and input of a database client, without the name of an attached option. */
export function listQueryTexts(invocation: Invocation, graph: DataFlowGraph): ShellWord[] {
  const { args, stdin, inputs } = invocation;
  const texts = new Set(
    args.map((word) => sliceWord(word, /^(?:--[\w-]+=|-[a-z])?/i.exec(word.text)![0].length)),
  );
  for (const flow of [stdin, ...inputs, ...args.filter(({ isStatic }) => !isStatic)])
    for (const text of flow ? resolveStaticText(flow, graph, invocation).texts : []) texts.add(text);
  return [...texts];
}

/** Returns the most destructive Redis or MongoDB operation in `texts`. SQL has a reader of its own. */
export function classifyStatements(texts: ShellWord[]): FindingType | undefined {
  // String literals are data, whatever they contain.
  const statements = texts.map(({ text }) => text.replaceAll(/'[^']*'/g, "''"));
  if (statements.some((statement) => DROP_DATABASE_PATTERN.test(statement))) return "drops-database";
  return statements.some((statement) => DROP_COLLECTION_PATTERN.test(statement)) ? "drops-table" : undefined;
}
