// Finds a known command in the arguments of a program that has no spec, as in `rtk git push --force`.
import { type Argument, sliceArgument, toArguments } from "./argument-parser.ts";
import { type CommandLine, getInnermostCommand, hasOption, parseCommandLine } from "./command-line.ts";
import { hasBehavior, hasRisk, matchesCondition } from "./conditions.ts";
import { getLaunchedCommand, getLaunchedProgramName } from "./launched-commands.ts";
import { findProgramSpec } from "./registry.ts";

/** The wrapped program is expected among this many leading arguments, or after `--`. */
const MAX_PROGRAM_INDEX = 32;
/** Only this many words of a candidate are examined, which keeps the time linear. */
const MAX_WORD_COUNT = 64;
const MAX_SCRIPT_LENGTH = 2000;
const MAX_DEPTH = 2;
/** A program or verb after which the arguments are names or text. */
const TAKES_TEXT_PATTERN =
  /^(?:(?:--)?help|man|tldr|cheat|whatis|apropos|info|docs?|explain|completions?|(?:un|re)?install|add|remove|upgrade|update|search|list|show|alias|say|log|logger|print|note|comment|ask)$/;
/** A verb or option after which one argument may be a shell script. */
const TAKES_SCRIPT_PATTERN = /^(?:run|exec|--|-[cx]|--(?:command|cmd|exec|run))$/;
/** Programs whose name is more often another program's own verb. */
const COMMON_VERB_PATTERN =
  /^(?:at|batch|console|enable|eval|exec|fetch|format|halt|hash|history|init|install|make|migrate|mount|passwd|patch|reboot|script|service|shutdown|source|umount|unset)$/;
const PROGRAM_WORD_PATTERN = /^(?:[\w./-]*bin\/)?[a-z][\w.+-]{0,39}$/;
const PATH_PATTERN = /^\.|[/~*$]|\.[a-z]\w{0,9}$/i;

export type WrappedCommand<Word> = { words: Word[] } | { script: Word };

/** Returns the command that `args` of the unknown program `name` hold, if its own arguments show that it is one. */
export function findWrappedCommand<Word extends Argument>(
  name: string,
  args: Word[],
): WrappedCommand<Word> | undefined {
  for (const { index, mayBeScript } of listCommandStarts(name, args)) {
    if (isKnownCommand(args.slice(index, index + MAX_WORD_COUNT), 0)) return { words: args.slice(index) };
    if (mayBeScript && holdsKnownCommand(args[index]!, 0)) return { script: args[index]! };
  }
  return undefined;
}

/** Lists the arguments of the unknown program `name` at which a command may start. */
export function listCommandStarts(
  name: string,
  args: readonly Argument[],
): { index: number; mayBeScript: boolean }[] {
  if (args.length === 0 || TAKES_TEXT_PATTERN.test(name)) return [];
  const dashIndex = args.findIndex(({ text }) => text === "--");
  const textIndex = args.slice(0, MAX_PROGRAM_INDEX).findIndex(({ text }) => TAKES_TEXT_PATTERN.test(text));
  const indexes = [...args.slice(0, textIndex < 0 ? MAX_PROGRAM_INDEX : textIndex).keys()];
  if (dashIndex >= 0 && dashIndex + 1 >= indexes.length && args[dashIndex + 1]) indexes.push(dashIndex + 1);
  // In `rtk grep rm -r src`, the remaining arguments belong to `grep`.
  const startsReader = dashIndex < 0 && findProgramSpec(args[0]!.text)?.readOnly;
  return indexes
    .slice(0, startsReader ? 1 : undefined)
    .map((index) => ({ index, mayBeScript: TAKES_SCRIPT_PATTERN.test(args[index - 1]?.text ?? "") }));
}

function holdsKnownCommand({ text }: Argument, depth: number): boolean {
  return text
    .slice(0, MAX_SCRIPT_LENGTH)
    .split(/[;&|\n]+/, MAX_PROGRAM_INDEX)
    .some((command) => isKnownCommand(toArguments(command.trim().split(/\s+/, MAX_WORD_COUNT)), depth));
}

/** A program's name alone proves nothing: it may be a package, a language or a topic. */
function isKnownCommand([program, ...args]: Argument[], depth: number): boolean {
  if (!program || args.length === 0 || !PROGRAM_WORD_PATTERN.test(program.text)) return false;
  const name = getLaunchedProgramName(program.text);
  const spec = findProgramSpec(name);
  if (!spec || COMMON_VERB_PATTERN.test(program.text)) return false;
  const line = { ...parseCommandLine(spec, args, sliceArgument), name };
  const { interpreter, wraps } = getInnermostCommand(line);
  if (line.subcommands.length > 0 || hasRisk(line) || destroysFiles(line)) return true;
  if (hasBehavior(line, "queries-database")) return line.options.size > 0 || args.length > 1;
  if (hasBehavior(line, "downloads")) return line.operands.some(({ text }) => text.includes("://"));
  if (hasOption(line, spec.searchCommandOptions)) return true;
  if (interpreter && hasOption(line, interpreter.language === "shell" ? ["-c"] : interpreter.codeOptions))
    return true;
  if (spec.tasks && ["run", "test"].includes(line.operands[0]?.text ?? "")) return true;
  if (depth >= MAX_DEPTH) return false;
  if (!wraps) return isKnownCommand(getLaunchedCommand(name, line), depth + 1);
  const command = line.operands.slice(wraps.skippedOperandCount);
  return (
    isKnownCommand(command, depth + 1) || (command.length === 1 && holdsKnownCommand(command[0]!, depth + 1))
  );
}

/** In `TOOL rm NAME`, `rm` is the tool's own verb, so an operand must look like a path or the deletion be recursive. */
function destroysFiles(line: CommandLine<Argument>): boolean {
  if (hasBehavior(line, "deletes-recursively")) return line.operands.length > 0;
  const replacesContent = hasBehavior(line, "replaces-content");
  const destroysOperands = line.spec!.effects?.some(
    (effect) =>
      effect.operands !== undefined &&
      (effect.access === "delete" || (effect.access === "write" && replacesContent)) &&
      matchesCondition(effect, line, 0),
  );
  return destroysOperands === true && line.operands.some(({ text }) => PATH_PATTERN.test(text));
}
