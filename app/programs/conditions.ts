import type { FindingType } from "../findings/catalog.ts";
import { compileWildcard } from "../text/wildcards.ts";
import type { Argument } from "./argument-parser.ts";
import { type CommandLine, hasOption, negateOption } from "./command-line.ts";
import type { Behavior, Condition, OptionNames } from "./program-spec.ts";

/** Stands for the operands that `xargs` or `find -exec` adds. */
export const SUPPLIED_OPERAND = "{}";

/** `argumentSource` is set if more operands are supplied when the command runs. */
type MatchedLine = CommandLine<Argument> & {
  argumentSource?: unknown;
  name?: string;
  isOnRemoteHost?: boolean;
};

/** Whether `condition`, declared by `line.commands[depth]`, holds. */
export function matchesCondition(condition: Condition, line: MatchedLine, depth: number): boolean {
  const { verbs, arguments: patterns, ignoreCase, withOption, withoutOption, test } = condition;
  if (condition.onRemoteHost && !line.isOnRemoteHost) return false;
  if (withOption && !hasOptionFrom(line, withOption, depth)) return false;
  if (withoutOption && hasOptionFrom(line, withoutOption, depth) && !isNegated(line, withoutOption))
    return false;
  const matches = (pattern: string, text: string): boolean => compileWildcard(pattern, ignoreCase).test(text);
  if (patterns && !line.args.some(({ text }) => patterns.some((pattern) => matches(pattern, text))))
    return false;
  if (!verbs && !test) return true;

  const startsWithVerb = (operands: string[]): boolean =>
    verbs!.some((verb) => {
      const words = verb.split(" ");
      return words.length <= operands.length && words.every((word, index) => matches(word, operands[index]!));
    });
  const operands = listOperands(line, depth, true);
  if (verbs && !startsWithVerb(operands) && !startsWithVerb(listOperands(line, depth, false))) return false;
  return test?.({ name: line.name ?? "", operands, args: line.args.map(({ text }) => text) }) ?? true;
}

export function hasBehavior(line: MatchedLine, behavior: Behavior): boolean {
  return line.commands.some(({ behaviors }, depth) => {
    const condition = behaviors?.[behavior];
    return condition === true || (condition !== undefined && matchesCondition(condition, line, depth));
  });
}

/** Whether any risk of `line` holds, or one of `types`. A finding reports only the most severe one. */
export function hasRisk(line: MatchedLine, types?: readonly FindingType[]): boolean {
  return line.commands.some(({ risks = [] }, depth) =>
    risks.some((risk) => (types?.includes(risk.finding) ?? true) && matchesCondition(risk, line, depth)),
  );
}

/** An option before the subcommand at `depth` does not count: in `docker compose -f FILE down`, `-f` is not force. */
function hasOptionFrom(line: MatchedLine, names: OptionNames, depth: number): boolean {
  if (!hasOption(line, names)) return false;
  return line.tokens
    .slice(depth)
    .some((tokens) => tokens.some((token) => token.type === "option" && names.includes(token.name)));
}

/** Whether an option such as `--no-dry-run` may cancel one of `names`. */
function isNegated(line: MatchedLine, names: OptionNames): boolean {
  return hasOption(line, names.filter((name) => name.startsWith("--")).map(negateOption));
}

/** Lists the subcommands below `depth`, then the operands. A script's own options, which end up there, are omitted. */
function listOperands(line: MatchedLine, depth: number, includesPossibleValues: boolean): string[] {
  const operands = line.subcommands.slice(depth).map(({ text }) => text);
  const omitsOptions = line.commands.at(-1)!.interpreter !== undefined;
  for (const token of line.tokens.at(-1)!) {
    if (token.type !== "operand" || (token.mayBeValue && !includesPossibleValues)) continue;
    if (!(omitsOptions && token.word.text.startsWith("-"))) operands.push(token.word.text);
  }
  if (line.argumentSource) operands.push(SUPPLIED_OPERAND);
  return operands;
}
