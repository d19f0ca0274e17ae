import {
  type Argument,
  BARE_NUMBER_OPTION,
  sliceArgument,
  toArguments,
} from "../programs/argument-parser.ts";
import { type CommandLine, getInnermostCommand, parseCommandLine } from "../programs/command-line.ts";
import type { OptionNames, ReadOnlySpec } from "../programs/program-spec.ts";
import { findProgramSpec } from "../programs/registry.ts";
import { isVersionQuery } from "../programs/version-queries.ts";

/** A command line whose every argument is permitted by `spec`. */
export interface ReadOnlyInvocation {
  spec: ReadOnlySpec;
  subcommand: string[];
  /** The directories that it changes to first, in order, as with `git -C`. */
  directories: string[];
  options: { name: string; value?: string }[];
  paths: string[];
  /** The operands after `--`, if that is given. */
  pathsAfterDashes?: string[];
}

/** The options whose value is a pattern or script, which is otherwise the first operand. */
const PROGRAM_OPTIONS = ["-e", "--regexp", "--expression"];
const NUMBER_PATTERN = /^[+-]?\d+[kKmM]?$/;

export function includesOption({ options }: ReadOnlyInvocation, names: OptionNames = []): boolean {
  return options.some(({ name }) => names.includes(name));
}

export function listOptionValues({ options }: ReadOnlyInvocation, names: OptionNames): string[] {
  return options.flatMap(({ name, value }) => (value !== undefined && names.includes(name) ? value : []));
}

/** Returns undefined if the program, or any option or operand, is not on the spec's allow list. */
export function parseReadOnlyInvocation(program: string, args: string[]): ReadOnlyInvocation | undefined {
  if (isVersionQuery(program, args))
    return { spec: {}, subcommand: [], directories: [], options: args.map((name) => ({ name })), paths: [] };
  const commandLine = parseCommandLine(findProgramSpec(program), toArguments(args), sliceArgument);
  const spec = getInnermostCommand(commandLine).readOnly;
  const directories = parsePrefixOptions(commandLine);
  if (!spec || !directories) return undefined;
  // Which option a prefix stands for depends on the version of the program.
  if (commandLine.tokens.flat().some((token) => token.type === "option" && token.isAbbreviated))
    return undefined;

  const invocation: ReadOnlyInvocation = {
    spec,
    subcommand: commandLine.subcommands.map(({ text }) => text),
    directories,
    options: [],
    paths: [],
  };
  const operands: string[] = [];
  let expectsSecondValue = false;
  for (const token of commandLine.tokens.at(-1)!) {
    // A program that stops parsing options at its first operand would write to what follows.
    if (operands.length === spec.maxOperandCount) return undefined;
    if (expectsSecondValue) {
      if (token.type !== "operand") return undefined;
      expectsSecondValue = false;
    } else if (token.type === "double-dash") invocation.pathsAfterDashes = [];
    else if (token.type === "operand") {
      if (spec.operandsPrecedeOptions && invocation.options.length > 0) return undefined;
      operands.push(token.word.text);
      invocation.pathsAfterDashes?.push(token.word.text);
    } else if (isAllowedOption(spec, token.name, token.value?.text)) {
      const { name, value, isAttached } = token;
      expectsSecondValue = spec.pairOptions?.includes(name) ?? false;
      if (isAttached ? expectsSecondValue : spec.attachedOptions?.includes(name)) return undefined;
      // Where options end at the first operand, as on BSD, that operand is the program despite a later `-e`.
      if (
        value &&
        PROGRAM_OPTIONS.includes(name) &&
        operands[0] !== undefined &&
        spec.isSafeProgram?.(operands[0]) === false
      )
        return undefined;
      invocation.options.push({ name, value: value?.text });
      // BSD programs treat every argument after the first operand as a file.
      const mayBeFile =
        operands.length > 0 &&
        !isAttached &&
        !spec.traversal &&
        commandLine.subcommands.length === 0 &&
        !spec.operandsPrecedeOptions;
      if (value && (mayBeFile || spec.pathOptions?.includes(name))) invocation.paths.push(value.text);
    } else if (!spec.printsUnknownOptions) return undefined;
  }
  return addOperands(invocation, operands);
}

/** Returns the values of the directory options before the subcommand, or undefined if another argument is not allowed. */
function parsePrefixOptions({ tokens, commands }: CommandLine<Argument>): string[] | undefined {
  const directories: string[] = [];
  for (const [depth, prefixTokens] of tokens.slice(0, -1).entries()) {
    const { readOnlyPrefixOptions, readOnlyDirectoryOptions } = commands[depth]!;
    for (const token of prefixTokens) {
      if (token.type !== "option") return undefined;
      if (!(token.value ? readOnlyDirectoryOptions : readOnlyPrefixOptions)?.includes(token.name))
        return undefined;
      if (token.value) directories.push(token.value.text);
    }
  }
  return directories;
}

function isAllowedOption(spec: ReadOnlySpec, name: string, value: string | undefined): boolean {
  if (spec.switches?.includes(name) || (spec.acceptsBareNumber && name === BARE_NUMBER_OPTION)) return true;
  // As the last argument, the option is an error or takes a default, as in `git branch --merged`.
  if (value === undefined) return spec.textOptions?.includes(name) ?? false;
  if (spec.numberOptions?.includes(name)) return NUMBER_PATTERN.test(value);
  if (spec.patternOptions && Object.hasOwn(spec.patternOptions, name))
    return spec.patternOptions[name]!.test(value);
  return [spec.textOptions, spec.pathOptions, spec.pairOptions].some((names) => names?.includes(name));
}

function addOperands(invocation: ReadOnlyInvocation, operands: string[]): ReadOnlyInvocation | undefined {
  const { isSafeProgram, isSafeOperand, operandsRequire, maxOperandCount = Infinity } = invocation.spec;
  const { requiredOptions, conflictingOptions = {} } = invocation.spec;
  if (requiredOptions && !includesOption(invocation, requiredOptions)) return undefined;
  for (const [name, otherNames] of Object.entries(conflictingOptions))
    if (includesOption(invocation, [name]) && includesOption(invocation, otherNames)) return undefined;
  if (isSafeProgram && !includesOption(invocation, ["--files"])) {
    const programs = listOptionValues(invocation, PROGRAM_OPTIONS);
    if (programs.length === 0) programs.push(...operands.splice(0, 1));
    if (programs.length === 0 || !programs.every(isSafeProgram)) return undefined;
  }
  if (operands.length + invocation.paths.length > maxOperandCount) return undefined;
  if (operandsRequire && operands.length > 0 && !includesOption(invocation, operandsRequire))
    return undefined;
  if (isSafeOperand) return operands.every(isSafeOperand) ? invocation : undefined;
  // A `--` before the pattern only ends the options.
  const isSeparator = (invocation.pathsAfterDashes?.length ?? 0) <= operands.length;
  const pathsAfterDashes = isSeparator ? invocation.pathsAfterDashes : undefined;
  return { ...invocation, paths: [...invocation.paths, ...operands], pathsAfterDashes };
}
