import type { FindingType } from "../../findings/catalog.ts";
import { quoteShellWord } from "../../text/quoting.ts";
import type { ShellState, ShellValue } from "../../analysis/graph/shell-state.ts";
import type { ScriptFiles } from "./script-files.ts";

/** A text that one interpreter process runs. All of its strings are raw. */
export interface Step {
  text: string;
  /** `text` without the arguments that the caller appended, if it has any. */
  definedText?: string;
  /** `bash`, or another result of `normalizeLanguage`. */
  language: string;
  /** The line of the defining file on which `text` starts. */
  line: number;
  /** All of `text` is on that line, as a JSON string is. */
  isOneLine?: boolean;
}

/** A task or script file that a command starts. */
export interface Definition {
  /** `expansion` is code that runs while a Makefile or justfile is read. `arguments` is a script's `"$@"`. */
  kind: "script" | "target" | "recipe" | "task" | "file" | "expansion" | "arguments";
  name: string;
  /** The absolute path of the defining file. */
  path: string;
  /** The directory in which the steps start. */
  cwd: string;
  steps: Step[];
  shellState: ShellState;
  /** Set for a prerequisite, or a pre or post script. */
  relation?: { order: "before" | "after"; name: string };
  /** The content is what the request writes to `path`, and not what is on disk. */
  isNewContent?: boolean;
  /** It is a file that a test runner is given. */
  isTest?: boolean;
  /** The files whose variables were substituted into the steps, so that their secrets can be masked. */
  variableSources?: string[];
}

/** An argument of a command. Unless it `isKnown`, `text` is a shell word that still holds its expansions. */
export interface CallArgument {
  text: string;
  isKnown: boolean;
}

/** Returns one of `options`. What calls it is repeated for the others, and gets the same index for the same `key`. */
export type Choose = <Option>(key: unknown, options: readonly Option[]) => Option;

/** What is needed to read a project's files. */
export interface ReadContext {
  files: ScriptFiles;
  cwd: string;
  /** Reports why something was not followed. */
  report(type: FindingType, subject: string, detail?: string): void;
}

/** The surroundings of one command that starts a task or a file. */
export interface CallContext extends ReadContext {
  /** The environment that it inherits. */
  variables: ReadonlyMap<string, ShellValue>;
  /** Records a shell or a setting with which the tasks run, for their pins. */
  recordSetting?(text: string): void;
}

/** The surroundings of one candidate of a call that starts tasks. */
export interface TaskContext extends CallContext {
  /** The directory of the command, before the runner's own options change it to `cwd`. */
  startDirectory: string;
  choose: Choose;
}

/** The most definitions that one request may show. */
export const MAX_DEFINITIONS = 150;
/** The greatest length of a chain of scripts or includes. */
export const MAX_DEPTH = 16;

export function toKnownArgument(text: string): CallArgument {
  return { text, isKnown: true };
}

export function toShellValue({ text, isKnown }: CallArgument): ShellValue {
  return isKnown ? text : undefined;
}

/** Returns the command line `text` with `args` appended, as a package manager does. */
export function appendArguments(text: string, args: readonly CallArgument[]): string {
  return args.length === 0 ? text : [text.trimEnd(), ...args.map(quoteArgument)].join(" ");
}

function quoteArgument({ text, isKnown }: CallArgument): string {
  if (!isKnown) return `"${text}"`;
  return /^[\w-]+=[\w@%+:,./-]*$/.test(text) ? text : quoteShellWord(text);
}

export function getLineNumber(text: string, offset: number): number {
  let line = 1;
  for (let index = text.indexOf("\n"); index >= 0 && index < offset; index = text.indexOf("\n", index + 1))
    line++;
  return line;
}

/** Returns the line of the defining file that holds `offset` of the text of `step`. */
export function getSourceLine({ text, line, isOneLine }: Step, offset: number): number {
  return isOneLine ? line : line + getLineNumber(text, offset) - 1;
}
