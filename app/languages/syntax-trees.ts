import type { Parser, PartialParse, Tree } from "@lezer/common";

export type Grammar = "python" | "javascript" | "typescript" | "tsx";

/** Parsing takes about 1.5 ms for each KiB. */
export const MAX_PARSED_LENGTH = 256 * 1024;

/** A step of error recovery costs about a hundred ordinary steps. */
const MAX_RECOVERY_STEPS = 1000;
/** One such step may tokenize the rest of the text, so this bounds their number times its length. */
const MAX_RECOVERY_COST = 25_000_000;

const truncatedTrees = new WeakSet<Tree>();
const DIALECTS = { javascript: "jsx", typescript: "ts", tsx: "ts jsx" };
const parsers = new Map<Grammar, Parser>();

/** Loading a grammar takes about 10 ms. The bundler evaluates a required module only when `require` is called. */
function loadParser(grammar: Grammar): Parser {
  if (grammar === "python") return (require("@lezer/python") as typeof import("@lezer/python")).parser;
  const { parser } = require("@lezer/javascript") as typeof import("@lezer/javascript");
  return parser.configure({ dialect: DIALECTS[grammar] });
}

/** Returns the syntax tree of `text`, or undefined if it is longer than `MAX_PARSED_LENGTH`. */
export function parseSyntaxTree(grammar: Grammar, text: string): Tree | undefined {
  if (text.length > MAX_PARSED_LENGTH) return undefined;
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const parse = parser.startParse(text) as PartialParse & { recovering?: number };
  const maxRecoverySteps = Math.min(MAX_RECOVERY_STEPS, Math.ceil(MAX_RECOVERY_COST / text.length));
  let recoveryStepCount = 0;
  for (;;) {
    const tree = parse.advance();
    if (tree) {
      if (parse.stoppedAt !== null) truncatedTrees.add(tree);
      return tree;
    }
    // `recovering` is an internal field of Lezer's parser, which has no option to limit the recovery.
    if (parse.recovering && ++recoveryStepCount === maxRecoverySteps) parse.stopAt(parse.parsedPos);
  }
}

/** Whether `tree` ends before its text does, because the text has too many syntax errors. */
export function isTruncated(tree: Tree): boolean {
  return truncatedTrees.has(tree);
}
