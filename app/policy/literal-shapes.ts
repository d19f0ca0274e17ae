// Reduces a command that no form describes. Nearly every word of it is stored, and must be repeated.
import { findProgramSpec, normalizeProgramName } from "../programs/registry.ts";
import { mayStartCommand } from "../programs/started-commands.ts";
import { type CommandShape, FILE_PLACEHOLDER, ID_PLACEHOLDER, rejectCommand } from "./command-shape.ts";
import type { LaunchedTool } from "./launchers.ts";
import { isExistingDataFile, pathExists } from "./project-paths.ts";
import { parseReadOnlyInvocation } from "./read-only-invocation.ts";
import { type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";
import {
  isStorableOperand,
  isStorableOptionName,
  isStorableOptionValue,
  SECRET_WORD_PATTERN,
} from "./stored-words.ts";

/** A conventional subcommand that only reports. `get` and `log` are not listed, since some programs write with them. */
const READING_VERB =
  /^(?:(?:issues?|prs?|mrs?|tasks?|tickets?|jobs?|pipelines?|sessions?) )?(?:show|view|list|ls|status|describe|info|logs|count|stats) /;
/** A conventional subcommand that only processes the files that it is given. */
const CHECKING_VERB = /^(?:build|test|lint|check|validate|format|fmt) /;
/** A rule ignores the filter after a command, so one for `printenv | grep -c CI` would allow printing every value. */
const PRINTS_SETTINGS_PATTERN =
  /^printenv$|(?:^| )(?:env|inspect|secrets?|vars|variables)(?: |$)| config(?:$| (?:--\w+ )?(?:-l|--list|list|view|show|dump)(?: |$))/;
const READING_SWITCHES = ["-a", "--all", "--json", "--long", "--short", "--verbose", "--no-color"];
const CHECKING_SWITCHES = ["--verbose", "--no-color"];
const COUNT_OPTIONS = ["--limit", "--tail", "--lines"];
/** A number, a hash, or a name with a digit or three segments. A shorter name, such as `set-default`, may be a subcommand. */
const ID_PATTERN = /^(?=.*\d|.*-.*-)[a-z\d]+(?:[-_][a-z\d]+)*(?:\.\d+)*$/i;

export function buildLiteralShape({ command, leadingWords }: LaunchedTool, hasInput: boolean): CommandShape {
  const { program, args } = command;
  if (hasInput) return rejectCommand(`${program} is given input`);
  if (command.globs) return rejectCommand(`${program} is given a glob`);
  if (!isEligibleProgram(command))
    return rejectCommand(`only an exact rule can allow this use of ${program}`);

  if (PRINTS_SETTINGS_PATTERN.test([program, ...args].join(" ")))
    return rejectCommand(`${program} may print secrets`);

  const hasSpec = findProgramSpec(normalizeProgramName(program)) !== undefined;
  const isConventional = !hasSpec && ![program, ...args].some((word) => SECRET_WORD_PATTERN.test(word));
  const text = args.map((word) => `${word} `).join("");
  const isReading = isConventional && READING_VERB.test(text);
  const isChecking = isConventional && CHECKING_VERB.test(text);
  const switches = isReading ? READING_SWITCHES : isChecking ? CHECKING_SWITCHES : [];

  const words: string[] = [];
  // The option to which the next word may belong.
  let pendingOption: string | undefined;
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    const option = pendingOption;
    pendingOption = undefined;
    if (!option && switches.includes(word)) continue;
    if (!option && isReading && COUNT_OPTIONS.includes(word) && /^\d+$/.test(args[index + 1] ?? "")) {
      index++;
      continue;
    }
    let placeholder: string | undefined;
    if (!option && isReading && ID_PATTERN.test(word) && resolveSafePath(command, word, "read"))
      placeholder = ID_PLACEHOLDER;
    if (!option && isChecking && isExistingDataFile(word, command)) placeholder = FILE_PLACEHOLDER;
    if (placeholder) {
      if (words.at(-1) !== placeholder) words.push(placeholder);
      continue;
    }
    const [name, value] = splitOption(word);
    const isStorable = word.startsWith("-")
      ? isStorableOptionName(name) && (value === undefined || isStorableOptionValue(name, value, command))
      : option
        ? isStorableOptionValue(option, word, command)
        : isStorableOperand(
            word,
            [program, ...words].filter((other) => !pathExists(other, command)),
            command,
          );
    if (!isStorable)
      return rejectCommand(`the argument ${word} is free text, may be a secret or is outside the project`);
    if (word.startsWith("-") && word !== "--" && value === undefined) pendingOption = word;
    words.push(word);
  }
  return { words: [...leadingWords, ...words], variations: switches.length > 0 ? ["options"] : [] };
}

/** Splits `--name=value`. A one-letter option is not split, since `=` would be part of its value. */
function splitOption(text: string): [name: string, value?: string] {
  const separatorIndex = text.indexOf("=");
  return separatorIndex > 2 ? [text.slice(0, separatorIndex), text.slice(separatorIndex + 1)] : [text];
}

function isEligibleProgram(command: ResolvedCommand): boolean {
  const { program, args } = command;
  const isValidName = program.includes("/")
    ? /^[\w./-]+$/.test(program) && resolveSafePath(command, program, "read") !== undefined
    : /^\w[\w.+-]*$/.test(program);
  if (!isValidName) return false;
  const spec = findProgramSpec(normalizeProgramName(program));
  if (!spec) return true;
  // A reader that smart mode's checks reject may print a credential, so no pattern may cover it instead.
  if (spec.rules?.requiresExactRule || spec.readOnly || parseReadOnlyInvocation(program, args)) return false;
  const [first = ""] = args;
  const subcommand = spec.subcommands?.find(({ names }) => names.includes(first));
  const hasReadOnlyUse = [subcommand, ...(subcommand?.subcommands ?? [])].some((other) => other?.readOnly);
  if (hasReadOnlyUse && !isGitWriter(args)) return false;
  // An option before the subcommand can point such a program at other settings or another repository.
  if (spec.readOnlyPrefixOptions && first.startsWith("-")) return false;
  if (spec.interpreter && !runsProjectScript(command)) return false;
  return !mayStartCommand(spec, args);
}

/** Whether `args` select a git subcommand that has a read-only use, in a use that prints no file. */
function isGitWriter([subcommand = "", action]: string[]): boolean {
  return (
    ["branch", "tag", "remote", "stash", "worktree"].includes(subcommand) &&
    action !== "show" &&
    action !== "list"
  );
}

/** Whether an interpreter's first argument is a file of the project, or a subcommand that runs a task or installs. */
function runsProjectScript(command: ResolvedCommand): boolean {
  const { program, args } = command;
  const [first = "", second = ""] = args;
  // These change the shell in which the later commands run.
  if (normalizeProgramName(program) === "source") return false;
  if (program === "bun" || program === "deno")
    if (
      first === "install" ||
      (first === (program === "bun" ? "run" : "task") && /^\w[\w:./-]*$/.test(second))
    )
      return true;
  return (
    /^[\w./][\w./+-]*\.\w+$/.test(first) &&
    pathExists(first, command) &&
    !findProgramSpec(program)?.interpreter?.firstOperandIsCode
  );
}
