import { type Grammar, parseArguments, sliceArgument, toArguments } from "../programs/argument-parser.ts";
import { findProgramSpec, normalizeProgramName } from "../programs/registry.ts";
import { mayStartCommand } from "../programs/started-commands.ts";
import { isExistingDataFile, isProjectPathPattern, pathExists } from "./project-paths.ts";
import { parseReadOnlyInvocation } from "./read-only-invocation.ts";
import { isReadOnlyCommand } from "./read-only.ts";
import { type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";
import type { OptionListRule } from "./rule-types.ts";

/** A URL, a remote path or package, a file of arguments, a setting, or standard input. */
const NON_PATH_PATTERN = /^[@+~]|^[^/]*[^:/]:(?!:)|[=\n]|\w@|^-$/;
/** An option value that needs no existing file to be valid. */
const PLAIN_VALUE_PATTERN = /^(?:\d{1,4}|[a-z][a-z-]{0,15})$/;

/** The arguments of a command, less those that a rule lets vary. */
interface ComparedArguments {
  words: string[];
  options: string[];
}

export function matchesOptionListRule(
  rule: OptionListRule,
  command: ResolvedCommand,
  hasInput: boolean,
): boolean {
  if (rule.program !== command.program || command.globs) return false;
  const compared = rule.operands === "read" ? parseReader(command) : !hasInput && parseWriter(rule, command);
  if (!compared) return false;
  const { requiredOptions, optionalOptions } = rule;
  return (
    JSON.stringify(compared.words) === JSON.stringify(rule.words) &&
    requiredOptions.every((name) => compared.options.includes(name)) &&
    compared.options.every((name) => requiredOptions.includes(name) || optionalOptions.includes(name))
  );
}

function parseReader(command: ResolvedCommand): ComparedArguments | undefined {
  const invocation = parseReadOnlyInvocation(command.program, command.args);
  if (!invocation || !isReadOnlyCommand(command)) return undefined;
  return { words: invocation.subcommand, options: invocation.options.map(({ name }) => name) };
}

function isEligible(command: ResolvedCommand, hasPathSyntax: boolean): boolean {
  const { program, args } = command;
  if (parseReadOnlyInvocation(program, args)) return false;
  if (program.includes("/") && resolveSafePath(command, program, "read") === undefined) return false;
  const spec = findProgramSpec(normalizeProgramName(program));
  if (!spec) return true;
  if (spec.rules?.requiresExactRule || spec.readOnly || (spec.interpreter && !hasPathSyntax)) return false;
  // An option before the subcommand can point a program such as git at other settings or another repository.
  return !(spec.readOnlyPrefixOptions && args[0]?.startsWith("-")) && !mayStartCommand(spec, args);
}

function parseWriter(rule: OptionListRule, command: ResolvedCommand): ComparedArguments | undefined {
  const { args, cwd, workspace } = command;
  if (cwd.slice(workspace.root.length + 1) !== rule.directory) return undefined;
  const pathSyntax = rule.pathSyntax?.subcommands.every((word, index) => word === args[index])
    ? rule.pathSyntax
    : undefined;
  if ((pathSyntax && rule.operands !== "files") || !isEligible(command, pathSyntax !== undefined))
    return undefined;
  const acceptsFiles = !rule.pathSyntax && rule.operands !== "none";
  // The rule holds each option as it was written, so clusters are not split.
  const grammar: Grammar = {
    syntax: "words",
    valueOptions: new Set(pathSyntax?.textOptions),
    switches: new Set([...rule.switches, ...(pathSyntax?.switches ?? [])]),
    unknownOptionsTakeValues: true,
  };
  const isProjectPath = (text: string): boolean =>
    !NON_PATH_PATTERN.test(text) && isProjectPathPattern(text, command, "write");
  const words = [...(pathSyntax?.subcommands ?? [])];
  const options: string[] = [];
  let hasFiles = false;
  for (const token of parseArguments(toArguments(args), grammar, sliceArgument, words.length).tokens) {
    if (token.type === "operand") {
      const { text } = token.word;
      if (!isProjectPath(text)) return undefined;
      if (pathSyntax || (acceptsFiles && words.length > 0 && isExistingDataFile(text, command)))
        hasFiles = true;
      else if (hasFiles) return undefined;
      else words.push(text);
    } else if (token.type === "option") {
      const { name, isAttached } = token;
      const value = token.value?.text;
      const isText = grammar.valueOptions.has(name);
      // A separate value that begins with a dash may be read as an option.
      if (isText && !isAttached && (value ?? "-").startsWith("-")) return undefined;
      if (isText || value === undefined) options.push(name);
      else if (isProjectPath(value) && (PLAIN_VALUE_PATTERN.test(value) || pathExists(value, command)))
        words.push(...(isAttached ? [`${name}=${value}`] : [name, value]));
      else return undefined;
    }
  }
  return rule.operands === "some-files" && !hasFiles ? undefined : { words, options };
}
