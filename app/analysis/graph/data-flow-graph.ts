import type { Script } from "unbash";
import { getBaseName } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import type { SyntaxToken } from "../../text/syntax-token.ts";
import { ControlFlow } from "./control-flow.ts";
import {
  type Assignment,
  type CodeEffects,
  type CodeExecution,
  createStream,
  type DirectoryChange,
  type FlowNode,
  type Invocation,
  type ParseProblem,
  type ShellFunction,
  type ShellWord,
  type Stream,
  type Target,
} from "./model.ts";
import type { SourceMap } from "./shell-words.ts";

const MAX_DEPTH = 40;
/** Nested text is parsed once per level, so a total budget is needed to keep the time linear. */
const BUDGET_PER_CHARACTER = 6;
const BASE_BUDGET = 20_000;

/** The variable name that represents all of `$1`, `$2` and `$@`. */
export const POSITIONAL_VARIABLE = "@";

export type TokenRecorder = (span: Span, role: SyntaxToken["role"] | undefined) => void;

/** The state of the syntax tree traversal at one node. */
export interface Scope {
  graph: DataFlowGraph;
  source: SourceMap;
  depth: number;
  stdin: FlowNode | undefined;
  /** The wrapper or interpreter that executes this scope. */
  parent?: Invocation;
  /** Collects the invocations that write to this scope's standard output. */
  output: Stream;
  /** True under a wrapper such as `ssh`. */
  isOnRemoteHost?: boolean;
  /** The words that `sh -c` was given as `$0`, `$1` and so on. */
  positionalWords?: ShellWord[];
  /** The spans of the current script's words. Comments and operators lie between them. */
  wordSpans: Span[];
  /** Injected because words and scripts are mutually recursive. */
  walker: {
    walkScript(script: Script, scope: Scope): void;
    walkSource(source: SourceMap, scope: Scope): void;
    walkCode(language: string, code: ShellWord, scope: Scope, isFragment?: boolean): void;
  };
}

export function createNestedScope(scope: Scope): Scope {
  return { ...scope, depth: scope.depth + 1 };
}

/** The words, invocations and data flows collected in one traversal of a script. */
export class DataFlowGraph {
  readonly values: ShellWord[] = [];
  readonly invocations: Invocation[] = [];
  readonly assignments: Assignment[] = [];
  readonly targets: Target[] = [];
  readonly executions: CodeExecution[] = [];
  readonly problems: ParseProblem[] = [];
  readonly hereDocumentBodies: Span[] = [];
  /** Data that is evaluated as arithmetic, which executes any substitution in an array index. */
  readonly evaluated: FlowNode[] = [];
  readonly variables = new Map<string, Stream>();
  /** The union of all variables, for `env` and `${!name}`. */
  readonly environment = createStream();
  /** Files that the script writes, keyed by base name because the working directory may change. */
  readonly files = new Map<string, Stream>();
  readonly functions = new Map<string, ShellFunction>();
  /** The inputs of `>(…)` substitutions whose command has not ended yet. */
  readonly openSubstitutionInputs: Stream[] = [];
  /** Redirections to `/dev/tcp` and `/dev/udp`. `output` is the data written to `path`. */
  readonly sockets: { path: ShellWord; output: Stream }[] = [];
  /** Redirections with `>`. `output` is the data written to `path`. */
  readonly truncations: { path: ShellWord; output: Stream }[] = [];
  /** The start offsets of expansions that the shell performs before their own command assigns the variable. */
  readonly earlyExpansionStarts = new Set<number>();
  /** The standard output of the top-level script. */
  readonly output = createStream();
  readonly code: CodeEffects = {
    findings: [],
    builtins: [],
    moves: [],
    mentions: [],
    printedWords: new Set(),
    requests: [],
    isParsed: true,
    runsUnknownCode: false,
  };
  readonly flow = new ControlFlow(this);
  /** The variables that are appended to or unset, so that their assigned values are not all of their values. */
  readonly computedVariables = new Set<string>();
  firstDirectoryChangeOffset = Infinity;
  readonly recordToken: TokenRecorder | undefined;
  root: Script | undefined;
  /** The absolute path of a followed file, to which its code may refer. */
  scriptPath: string | undefined;
  directoryChange: DirectoryChange | undefined;
  /** The directories that `pushd` saved. */
  readonly directoryStack: (DirectoryChange | undefined)[] = [];
  #budget: number;

  constructor(length: number, recordToken: TokenRecorder | undefined) {
    this.#budget = length * BUDGET_PER_CHARACTER + BASE_BUDGET;
    this.recordToken = recordToken;
  }

  /**
   * Deducts `cost` from the budget. If the budget or `MAX_DEPTH` is exceeded, records a problem at `span` and
   * returns false.
   */
  consumeBudget(cost: number, depth: number, span: Span): boolean {
    if (depth <= MAX_DEPTH && cost <= this.#budget) {
      this.#budget -= cost;
      return true;
    }
    this.problems.push({ kind: "depth", start: span.start, end: span.end });
    return false;
  }

  getVariable(parameter: string): Stream {
    const name = /^[\d*]/.test(parameter) && !this.variables.has(parameter) ? POSITIONAL_VARIABLE : parameter;
    let stream = this.variables.get(name);
    if (!stream) {
      stream = { kind: "stream", from: [], variable: name };
      this.variables.set(name, stream);
      this.environment.from.push(stream);
    }
    return stream;
  }

  writeFile(path: string, content: FlowNode): void {
    const name = getBaseName(path);
    const file = this.files.get(name);
    if (file) file.from.push(content);
    else this.files.set(name, createStream([content]));
  }

  findWrittenFile(path: ShellWord): Stream | undefined {
    return this.files.size === 0 ? undefined : this.files.get(getBaseName(path.text));
  }

  /** Returns the content of `path`: a process substitution's output, or what the script wrote to the file. */
  readFile(path: ShellWord): Stream {
    const content = path.text.startsWith("<(") ? path : this.findWrittenFile(path);
    return { kind: "stream", from: content ? [content] : [], path };
  }
}
