import type { Argument, Token } from "./argument-parser.ts";
import type { CommandLine } from "./command-line.ts";
import { matchesCondition } from "./conditions.ts";
import type { OptionNames } from "./program-spec.ts";

export interface SelectedProse<Word> {
  values: Word[];
  /** The command reads prose from standard input. */
  readsInput: boolean;
}

/** Returns the arguments of `line` that its spec declares to be prose. */
export function selectProseArguments<Word extends Argument>(line: CommandLine<Word>): SelectedProse<Word> {
  const declarations = line.commands.flatMap(({ prose = [] }, depth) =>
    prose.filter((declaration) => matchesCondition(declaration, line, depth)),
  );
  const tokens = line.tokens.at(-1)!;
  return {
    values: declarations.flatMap(({ options, switches }) => listCertainValues(tokens, options, switches)),
    readsInput: declarations.some(({ fileOptions, switches }) =>
      listCertainValues(tokens, fileOptions, switches).some(({ text }) => text === "-"),
    ),
  };
}

/** Lists the values of the options `names`, except where the option may be the value of a preceding one. */
function listCertainValues<Word>(
  tokens: Token<Word>[],
  names: OptionNames = [],
  switches: OptionNames = [],
): Word[] {
  const values: Word[] = [];
  let mayBeValue = false;
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "option") {
      mayBeValue = false;
      continue;
    }
    const nextToken = tokens[index + 1];
    // The value of an option that the grammar does not declare is parsed as an operand.
    const value = token.value ?? (nextToken?.type === "operand" ? nextToken.word : undefined);
    if (value && !mayBeValue && names.includes(token.name)) values.push(value);
    mayBeValue = token.value === undefined && (mayBeValue || !switches.includes(token.name));
  }
  return values;
}
