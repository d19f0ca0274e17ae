import type { Finding } from "../../findings/finding.ts";
import type { CommandLine } from "../../programs/command-line.ts";
import type { Span } from "../../text/span.ts";

/** A substring of a word after quote removal, with its span in the top-level text. */
export interface WordFragment extends Span {
  text: string;
  /**
   * `verbatim` and `pattern` fragments map to the top-level text character for character. A `decoded` fragment
   * replaces an escape such as `\x72`. The `text` of an `expansion` is its source text.
   */
  kind: "verbatim" | "pattern" | "decoded" | "expansion";
  quoted: boolean;
  /** The data that an `expansion` fragment expands to. */
  expansionSource: Stream | undefined;
  /** The word that this fragment was parsed as part of. */
  owner: ShellWord | undefined;
}

/** A word, part of a word, comment or here-document. */
export interface ShellWord extends Span {
  kind: "value";
  text: string;
  fragments: WordFragment[];
  /** True if no fragment is an expansion. */
  isStatic: boolean;
  word: Span | undefined;
  /** True if the word was parsed as a nested script, whose words supersede it. */
  isReparsed: boolean;
}

/** A pipe, variable, file or substitution. `from` holds its upstream nodes. */
export interface Stream {
  kind: "stream";
  from: FlowNode[];
  /** Set on a variable. */
  variable?: string;
  /** Set on a file that is read. */
  path?: ShellWord;
  /** Set on the input of `xargs -I`: the word that each item replaces. */
  placeholder?: string;
  /** Set on a command's standard output if it is redirected to a file. */
  isRedirected?: boolean;
  /** Set on a value that code computes from `from`, whose text it therefore does not have. */
  isOpaque?: boolean;
  /** Set on the result of a library call that is a source of taint, or a new temporary path. */
  origin?: "network" | "decoded" | "environment" | "temporary-path";
}

/** A `cd` invocation, linked to the `previous` one. `to` is undefined if it has no operand. */
export interface DirectoryChange {
  to: ShellWord | undefined;
  previous: DirectoryChange | undefined;
  /** Undefined in other languages than bash. */
  invocation?: Invocation;
}

/** Set under a wrapper that runs its command on another machine or in a container, or in another directory. */
export type ExecutionLocation = "remote" | "unknown-directory";

/** One execution of a program, by the shell or by a wrapper. */
export interface Invocation extends Span, CommandLine<ShellWord> {
  kind: "call";
  program: ShellWord;
  /** The normalized program name: `/bin/RM` is `rm`, and `python3.12` is `python`. */
  name: string;
  stdin: FlowNode | undefined;
  /** Other sources of its output: files that the script wrote earlier, or a function body. */
  inputs: FlowNode[];
  /** The source of additional arguments under `xargs` or `find -exec`. */
  argumentSource: FlowNode | undefined;
  /** True under a wrapper such as `ssh`. */
  isOnRemoteHost?: boolean;
  /** It is an unknown program or a script file, and its arguments hold a known command that it may run. */
  isUndeclaredWrapper?: boolean;
  /** The wrapper or interpreter that executes it. */
  parent: Invocation | undefined;
  directoryChange: DirectoryChange | undefined;
  location?: ExecutionLocation;
}

/** A node of the data flow graph. */
export type FlowNode = ShellWord | Stream | Invocation;

export interface Target {
  access: "read" | "write" | "delete" | "contact";
  value: ShellWord;
  invocation: Invocation | undefined;
  directoryChange: DirectoryChange | undefined;
  /** Set if the targets are the results of a search under the path in `value`. */
  searchExtent?: "all" | "some";
  /** Set on a write with no `invocation` that discards the file's content, as `>` does. */
  replacesContent?: boolean;
  /** Set on a redirection: the output that it receives. */
  content?: Stream;
  /** Set on a write by code that moves the path in this word to `value`. */
  movedFrom?: ShellWord;
  /** Set on a path in another language. With `windows`, a backslash separates segments too. */
  pathSyntax?: "posix" | "windows";
  location?: ExecutionLocation;
}

/** Data that is executed as code. */
export interface CodeExecution {
  code: FlowNode;
  span: Span;
  /** The invocation that executes `code`, or undefined for the shell itself. */
  executor: Invocation | undefined;
  /** `pasted`: the code is interpolated into a parsed script, as by `xargs -I`. */
  via: "program" | "argument" | "input" | "file" | "pasted";
  /** `shell`, or the name of another interpreter. */
  language: string;
  /** The statically known parts of the code. */
  texts: ShellWord[];
  /** True if `texts` is all the code that can be executed. */
  complete: boolean;
}

/** What the readers of other languages record besides invocations, targets and executions. */
export interface CodeEffects {
  findings: Finding[];
  /** The cmdlets and cmd built-ins that are run. */
  builtins: ShellWord[];
  /** The paths that are moved away. */
  moves: ShellWord[];
  /** The absolute paths that are passed to unknown functions. */
  mentions: ShellWord[];
  /** The arguments of the functions that print. */
  printedWords: Set<ShellWord>;
  requests: { span: Span; sentFlows: FlowNode[] }[];
  isParsed: boolean;
  /** Some of the code starts a program, or evaluates text, that is not statically known. */
  runsUnknownCode: boolean;
}

export interface Assignment extends Span {
  name: string;
  value: ShellWord;
}

export interface ParseProblem extends Span {
  kind: "syntax" | "depth";
}

export interface ShellFunction extends Span {
  input: Stream;
  output: Stream;
  /** True if its body runs `"$@"` as a command. */
  runsArguments?: boolean;
}

/** Returns the word that `xargs` or `find -exec` replaces with each item. */
export function getPlaceholder({ argumentSource }: Invocation): string | undefined {
  return argumentSource && ((argumentSource.kind === "stream" && argumentSource.placeholder) || "{}");
}

export function createStream(from: FlowNode[] = []): Stream {
  return { kind: "stream", from };
}
