import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { blankExpansions, sliceWord, SourceMap } from "../../analysis/graph/shell-words.ts";
import { getSoleExpansion, resolveStaticText } from "../../analysis/graph/static-text.ts";
import { getOptionValues } from "../../programs/command-line.ts";
import { matchesCondition } from "../../programs/conditions.ts";
import type { SecretArgument } from "../../programs/program-spec.ts";
import { COMMON_SECRET_ARGUMENTS } from "../../programs/secret-arguments.ts";
import type { DecodedWord, Certainty } from "../../text/masking-regions.ts";

type DeclaredSecret = [
  word: ShellWord,
  kind: NonNullable<DecodedWord["declaredSecret"]>,
  certainty?: Certainty,
];

/** Lists the arguments and the input that the spec of `invocation` declares to be secrets. */
export function listDeclaredSecrets(invocation: Invocation, graph: DataFlowGraph): DeclaredSecret[] {
  const declarations: SecretArgument[] = [];
  for (const [depth, { secrets = [] }] of invocation.commands.entries())
    declarations.push(...secrets.filter((secret) => matchesCondition(secret, invocation, depth)));
  if (invocation.stdin || invocation.operands.some(({ text }) => text === "set" || text === "kv"))
    declarations.push(...COMMON_SECRET_ARGUMENTS.filter((secret) => matchesCondition(secret, invocation, 0)));
  if (declarations.length === 0) return [];
  const secrets = declarations.flatMap((secret) => [
    ...selectWords(secret, invocation, graph).flatMap((word) => extractSecrets(word, secret)),
    ...locateSecrets(secret, invocation, graph),
  ]);
  // In `P=value; mysql -p$P`, the secret is the value of the variable.
  return secrets.flatMap(([word, kind, certainty]) => {
    const values = getSoleExpansion(word) ? resolveStaticText(word, graph, invocation).texts : [word];
    return values.map((value): DeclaredSecret => [value, kind, certainty]);
  });
}

function selectWords(
  { options, operandIndex, input }: SecretArgument,
  invocation: Invocation,
  graph: DataFlowGraph,
): ShellWord[] {
  const { operands } = invocation;
  const operand = typeof operandIndex === "number" ? operands.at(operandIndex) : undefined;
  return [
    ...getOptionValues(invocation, options),
    ...(operandIndex === "all" ? operands : operand ? [operand] : []),
    ...(input && invocation.stdin ? resolveStaticText(invocation.stdin, graph, invocation).texts : []),
  ];
}

function locateSecrets(
  { label, locateInArguments }: SecretArgument,
  invocation: Invocation,
  graph: DataFlowGraph,
): DeclaredSecret[] {
  if (!locateInArguments) return [];
  // In `LOGON=user/password; sqlplus $LOGON`, the secret is a part of the variable's value.
  const words = invocation.args.map(
    (word) => (getSoleExpansion(word) && resolveStaticText(word, graph, invocation).texts.at(-1)) || word,
  );
  return locateInArguments(words.map(blankExpansions)).map(({ index, start, end, isAmbiguous }) => [
    sliceWord(words[index]!, start, end),
    label,
    isAmbiguous ? "ambiguous" : "certain",
  ]);
}

function extractSecrets(
  word: ShellWord,
  { label, separator, inputPattern }: SecretArgument,
): DeclaredSecret[] {
  if (inputPattern) {
    const source = new SourceMap(word.fragments, word);
    return Array.from(source.text.matchAll(inputPattern), ({ indices }) => [
      source.slice(...indices!.groups!.secret!),
      label,
    ]);
  }
  if (separator === undefined) return [[word, label]];
  const index = blankExpansions(word).indexOf(separator);
  if (index < 0) return [];
  return [
    [sliceWord(word, 0, index), "user-name"],
    [sliceWord(word, index + separator.length), label],
  ];
}
