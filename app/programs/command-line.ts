import {
  type Argument,
  type Grammar,
  parseArguments,
  type SliceArgument,
  type Token,
} from "./argument-parser.ts";
import type { CommandSpec, Condition, OptionNames, ProgramSpec } from "./program-spec.ts";

/** A program's arguments, parsed according to its spec. */
export interface CommandLine<Word extends Argument> {
  /** Undefined for a program that has no spec. */
  spec: ProgramSpec | undefined;
  /** The spec of the program, then that of each subcommand. */
  commands: CommandSpec[];
  /** The words that selected `commands[1]` and onwards. */
  subcommands: Word[];
  /** The tokens of each of `commands`. */
  tokens: Token<Word>[][];
  args: Word[];
  /** Each option at any level, with its values. */
  options: Map<string, Word[]>;
  /** The operands of the last of `commands`. */
  operands: Word[];
}

interface CompiledCommand {
  spec: CommandSpec;
  grammar: Grammar;
  subcommands: Map<string, CompiledCommand>;
}

const UNKNOWN_PROGRAM: ProgramSpec = { names: [], examples: {} };
const compiledPrograms = new Map<ProgramSpec, CompiledCommand>();

export function parseCommandLine<Word extends Argument>(
  spec: ProgramSpec | undefined,
  args: Word[],
  slice: SliceArgument<Word>,
): CommandLine<Word> {
  const line: CommandLine<Word> = {
    spec,
    commands: [],
    subcommands: [],
    tokens: [],
    args,
    options: new Map(),
    operands: [],
  };
  let command = compileProgram(spec ?? UNKNOWN_PROGRAM);
  for (let start = 0; ;) {
    const { tokens, subcommandIndex } = parseArguments(args, command.grammar, slice, start);
    line.commands.push(command.spec);
    line.tokens.push(tokens);
    for (const token of tokens) {
      if (token.type === "option") addOption(line.options, token.name, token.value);
      else if (token.type === "operand" && subcommandIndex === undefined) line.operands.push(token.word);
    }
    if (subcommandIndex === undefined) return line;
    line.subcommands.push(args[subcommandIndex]!);
    command = command.subcommands.get(args[subcommandIndex]!.text)!;
    start = subcommandIndex + 1;
  }
}

export function hasOption(
  { options }: { options: ReadonlyMap<string, unknown> },
  names: OptionNames = [],
): boolean {
  return options.size > 0 && names.some((name) => options.has(name));
}

/** Returns the values of the options `names`, in order of appearance. */
export function getOptionValues<Word extends Argument>(
  line: CommandLine<Word>,
  names: OptionNames = [],
): Word[] {
  if (!hasOption(line, names)) return [];
  const values: Word[] = [];
  for (const tokens of line.tokens)
    for (const token of tokens)
      if (token.type === "option" && token.value && names.includes(token.name)) values.push(token.value);
  return values;
}

/** Returns the spec of the innermost subcommand, or of the program if there is none. */
export function getInnermostCommand({ commands }: CommandLine<Argument>): CommandSpec {
  return commands.at(-1)!;
}

/** Lists every option that takes a value, whichever field of `spec` declares it. */
export function listValueOptions(spec: CommandSpec): string[] {
  const { wraps, interpreter, readOnly, effects = [], secrets = [], attachedValueOptions = [] } = spec;
  return [
    spec.valueOptions,
    spec.commandSettings?.options,
    wraps?.scriptOptions,
    wraps?.programOptions,
    wraps?.environmentOptions,
    wraps?.placeholderOptions,
    interpreter?.codeOptions,
    interpreter?.fileOptions,
    readOnly?.numberOptions,
    readOnly?.textOptions,
    readOnly?.pathOptions,
    readOnly?.pairOptions,
    Object.keys(readOnly?.patternOptions ?? {}),
    ...effects.map(({ options }) => options),
    ...secrets.map(({ options }) => options?.filter((name) => !attachedValueOptions.includes(name))),
  ].flatMap((names) => names ?? []);
}

/** Lists every option that takes no value, whichever field of `spec` declares it. */
export function listSwitches({ switches, readOnlyPrefixOptions, readOnly }: CommandSpec): string[] {
  return [switches, readOnlyPrefixOptions, readOnly?.switches].flatMap((names) => names ?? []);
}

/** Returns the option that cancels the long option `name`, as `--no-dry-run` does. */
export function negateOption(name: string): string {
  return `--no-${name.slice(2)}`;
}

/**
 * Lists the long options that `grammar` and the innermost of `commands` know. Those that turn a condition on come
 * first, so that an ambiguous prefix, which the program would reject, is never read as a harmless option.
 */
function listLongOptions(commands: CommandSpec[], { valueOptions, switches }: Grammar): string[] {
  const conditions = commands
    .toReversed()
    .flatMap(({ risks = [], effects = [], secrets = [], behaviors = {} }): Condition[] => [
      ...risks,
      ...effects,
      ...secrets,
      ...Object.values(behaviors).filter((condition) => condition !== true),
    ]);
  const isLong = (name: string): boolean => name.startsWith("--");
  const enabling = conditions.flatMap(({ withOption = [] }) => withOption).filter(isLong);
  const disabling = conditions.flatMap(({ withoutOption = [] }) => withoutOption).filter(isLong);
  const declared = [...valueOptions, ...switches, "--help", "--version"].filter(isLong);
  return [...new Set([...enabling, ...disabling, ...declared, ...disabling.map(negateOption)])];
}

function addOption<Word>(options: Map<string, Word[]>, name: string, value: Word | undefined): void {
  const values = options.get(name) ?? [];
  if (value) values.push(value);
  options.set(name, values);
}

function compileProgram(program: ProgramSpec): CompiledCommand {
  const compiled = compiledPrograms.get(program) ?? compileCommand(program, [program]);
  compiledPrograms.set(program, compiled);
  return compiled;
}

/** Compiles the last of `commands`, which lead from `program` to it. */
function compileCommand(program: ProgramSpec, commands: CommandSpec[], inherited?: Grammar): CompiledCommand {
  const spec = commands.at(-1)!;
  const ownSwitches = listSwitches(spec);
  const ownValueOptions = listValueOptions(spec);
  const inherit = (names: Iterable<string> = [], overridden: string[]): string[] =>
    [...names].filter((name) => !overridden.includes(name));
  const subcommands = new Map<string, CompiledCommand>();
  const grammar: Grammar = {
    syntax: program.syntax ?? "getopt",
    valueOptions: new Set([...ownValueOptions, ...inherit(inherited?.valueOptions, ownSwitches)]),
    switches: new Set([...ownSwitches, ...inherit(inherited?.switches, ownValueOptions)]),
    attachedValueOptions: spec.attachedValueOptions,
    acceptsBareNumber: spec.readOnly?.acceptsBareNumber,
    acceptsPlusOptions: program === spec && program.acceptsPlusOptions,
    leadingOperandCount: getLeadingOperandCount(spec),
    subcommands,
  };
  if (program.acceptsAbbreviations) grammar.abbreviableOptions = listLongOptions(commands, grammar);
  for (const subcommand of spec.subcommands ?? []) {
    const compiled = compileCommand(
      program,
      [...commands, subcommand],
      spec.optionsPrecedeSubcommand ? undefined : grammar,
    );
    for (const name of subcommand.names) subcommands.set(name, compiled);
  }
  return { spec, grammar, subcommands };
}

/** The options after a wrapped command or a script belong to that command or script. */
function getLeadingOperandCount({ wraps, interpreter, subcommands }: CommandSpec): number | undefined {
  if (interpreter) return subcommands ? 1 : 0;
  if (!wraps || wraps.afterDoubleDash || wraps.operands === "data" || wraps.operands === "scripts")
    return undefined;
  return wraps.skippedOperandCount ?? 0;
}
