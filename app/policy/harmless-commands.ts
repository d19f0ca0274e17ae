// The parts of a chain that need no rule of their own.
import type { StaticCommand } from "../languages/analyzer.ts";
import { includesOption, parseReadOnlyInvocation } from "./read-only-invocation.ts";
import { isReadOnlyCommand } from "./read-only.ts";
import type { ResolvedCommand } from "./resolved-commands.ts";

/** Programs that read only their standard input when they are given no path. */
const FILTERS = new Set(
  "cat head tail grep egrep fgrep rg sed awk jq wc sort uniq cut tr nl tac rev column".split(" "),
);
/** With one of these, grep or rg reads the working directory instead. */
const TRAVERSAL_OPTIONS = [
  "-r",
  "-R",
  "-d",
  "--recursive",
  "--dereference-recursive",
  "--directories",
  "--files",
];

/** Whether `command` only prints its arguments, waits, or sets an exit status or the shell's error handling. */
export function isInertCommand({ program, args, globs }: StaticCommand): boolean {
  if (globs) return false;
  switch (program) {
    case "echo":
      return true;
    case "true":
    case "false":
      return args.length === 0;
    case "sleep":
      return args.length === 1 && /^\d{1,4}(?:\.\d+)?s?$/.test(args[0]!);
    case "printf":
      // `-v` and `%n` assign a variable, and zsh evaluates the argument of `%d` as arithmetic.
      return /^(?!-[^-])(?:[^%\\]|%[s%]|\\[nt])*$/.test(args[0] ?? "-v");
    case "set":
      return /^(?:-[eu]+|-[eu]*o pipefail)$/.test(args.join(" "));
    default:
      return false;
  }
}

/** Whether `command`, given a pipe or a here-document, reads nothing else and writes only to standard output. */
export function isInputFilter(command: ResolvedCommand): boolean {
  if (!FILTERS.has(command.program) || command.globs) return false;
  const invocation = parseReadOnlyInvocation(command.program, command.args);
  if (!invocation || invocation.paths.length > 0) return false;
  if (invocation.spec.traversal && includesOption(invocation, TRAVERSAL_OPTIONS)) return false;
  return isReadOnlyCommand({ ...command, precedingOperator: "|" });
}
