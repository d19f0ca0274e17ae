import { getAddressHost } from "../../analysis/effects/hosts.ts";
import { createNestedScope, type DataFlowGraph, type Scope } from "../../analysis/graph/data-flow-graph.ts";
import {
  createStream,
  type FlowNode,
  type ShellWord,
  type Stream,
  type Target,
} from "../../analysis/graph/model.ts";
import { createWord, type Escapes, SourceMap } from "../../analysis/graph/shell-words.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { getVariableDirectory } from "../../analysis/paths/path-normalization.ts";
import type { FindingType } from "../../findings/catalog.ts";
import { createFinding } from "../../findings/finding.ts";
import { getParentPath } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import type { SyntaxRole } from "../../text/syntax-token.ts";
import { recordInvocation } from "../bash/invocations.ts";
import { recordCodeExecution } from "../bash/nested-scripts.ts";
import { createExpansion, createOpaque, createText, listWords, type Value } from "./values.ts";

const MAX_LABEL_LENGTH = 60;
const MAX_PATH_LENGTH = 4096;
const ANCHORED_PATH = /^(?:~|[a-z]:)?[/\\][^\n]{1,300}$/i;
/** On Windows, a command string goes to cmd. These forms are not valid in a POSIX shell. */
const CMD_COMMAND =
  /^\s*(?:(?:rd|rmdir|del|erase)\s[^\n]{0,300}?(?<=\s)\/[sqf]\b|(?:rd|del|erase)\s|format\s+[a-z]:)/i;
const WINDOWS_DIRECTORIES: Record<string, string> = {
  homepath: "~",
  appdata: "~/AppData/Roaming",
  systemdrive: "C:",
  systemroot: "C:/Windows",
  windir: "C:/Windows",
  programfiles: "C:/Program Files",
};

/** The target of a redirection. */
export interface OutputPath {
  path: Value;
  isAppend: boolean;
}

interface WriteOptions {
  content?: FlowNode;
  replacesContent?: boolean;
  movedFrom?: Value;
}

/**
 * The one model of effects. A language reader reports to it what the code does, and it adds that to the data flow
 * graph, where the same rules judge it as a shell command's effects.
 */
export class EffectRecorder {
  /** The code. An expansion of the enclosing shell is a run of placeholders. */
  readonly text: string;
  readonly language: string;
  readonly graph: DataFlowGraph;
  readonly #source: SourceMap;
  readonly #scope: Scope;
  readonly #tokens: [Span, SyntaxRole][] = [];
  readonly #readPaths = new Set<string>();
  #opensSocket = false;
  #attachedShell: Span | undefined;

  constructor(language: string, code: ShellWord, scope: Scope) {
    // Without an owner, parsing a string as a script leaves the enclosing shell word one literal.
    this.#source = new SourceMap(
      code.fragments.map((fragment) => ({ ...fragment, owner: undefined })),
      code,
    );
    this.#scope = createNestedScope(scope);
    this.text = this.#source.text;
    this.language = language;
    this.graph = scope.graph;
  }

  /** Maps offsets of `text` to a span of the top-level text. */
  getSpan(from: number, to: number): Span {
    return this.#source.getSpan(from, to);
  }

  /** Returns what stands for the expression between `from` and `to` in a message. */
  getLabel(from: number, to: number): string {
    const text = to - from > MAX_LABEL_LENGTH ? "…" : this.text.slice(from, to);
    return `{${/["'`\n\ue000]/.test(text) ? "…" : text}}`;
  }

  readLiteral(from: number, to: number, escapes?: Escapes): Value {
    const fragments: ShellWord["fragments"] = [];
    if (from < to && escapes) this.#source.appendDecodedFragments(from, to, true, escapes, fragments);
    else if (from < to) this.#source.appendFragments(from, to, true, fragments);
    return { word: createWord(fragments, this.getSpan(from, to)) };
  }

  /** Returns the result of the expression between `from` and `to`, which is computed from `inputs`. */
  createResult(from: number, to: number, inputs: Value[] = []): Value {
    return createOpaque(this.getLabel(from, to), this.getSpan(from, to), listWords(inputs));
  }

  readEnvironmentVariable(name: string, span: Span, label = `{$${name}}`): Value {
    const key = name.toLowerCase();
    const directory = Object.hasOwn(WINDOWS_DIRECTORIES, key)
      ? WINDOWS_DIRECTORIES[key]
      : getVariableDirectory(name);
    if (directory) return createText(directory, span);
    return createExpansion(label, span, createStream([this.graph.getVariable(name)]));
  }

  /** Returns the path of the followed file that holds the code, or of its directory. */
  getScriptPath(part: "file" | "directory", span: Span): Value | undefined {
    const { scriptPath } = this.graph;
    if (scriptPath === undefined || this.#scope.parent) return undefined;
    return createText(part === "file" ? scriptPath : getParentPath(scriptPath) || "/", span);
  }

  listStandardInputs(): FlowNode[] {
    return this.#scope.stdin ? [this.#scope.stdin] : [];
  }

  recordOutput(values: Value[]): void {
    for (const { word } of values) this.graph.code.printedWords.add(word);
    this.#scope.output.from.push({ kind: "stream", from: listWords(values), isOpaque: true });
  }

  recordToken(from: number, to: number, role: SyntaxRole): void {
    if (this.graph.recordToken) this.#tokens.push([this.getSpan(from, to), role]);
  }

  /** Writes the tokens last, so that they replace those of the strings that were parsed as nested scripts. */
  flushTokens(): void {
    this.graph.recordToken?.(this.getSpan(0, this.text.length), undefined);
    for (const [span, role] of this.#tokens) this.graph.recordToken?.(span, role);
  }

  report(type: FindingType, { start, end }: Span, subject = this.language): void {
    this.graph.code.findings.push(createFinding(type, { start, end, subject }));
  }

  reportSyntaxError(from: number, to: number): void {
    this.graph.code.isParsed = false;
    this.report("unparsed-code", this.getSpan(from, to));
  }

  reportExcessiveNesting(): void {
    this.graph.problems.push({ kind: "depth", ...this.getSpan(0, this.text.length) });
  }

  /** Deducts the cost of scanning `values`. One constant may be used many times. */
  consumeBudget(values: Value[], span: Span): boolean {
    const cost = values.reduce((sum, { word }) => sum + 1 + (word.text.length >> 2), 0);
    return this.graph.consumeBudget(cost, this.#scope.depth, span);
  }

  /** Lists a built-in command of the language among the programs. */
  recordBuiltin({ word }: Value): void {
    this.graph.code.builtins.push(word);
  }

  /** Records a program that is started with an argument list. Returns its output. */
  startProgram(argv: Value[], span: Span, input?: Value): Stream {
    const output = createStream();
    if (argv.length === 0 || !this.consumeBudget(argv, span)) return output;
    const { invocations, executions, evaluated } = this.graph;
    const invocationCount = invocations.length;
    const executionCount = executions.length;
    // A copy, since a word that is parsed as a script is marked, and a constant may be used again.
    const words = argv.map(({ word }) => ({ ...word }));
    recordInvocation(words, { ...this.#scope, stdin: input?.word, output });
    const startsMore = invocations.length > invocationCount + 1 || executions.length > executionCount;
    for (const word of startsMore ? words : words.slice(0, 1)) evaluated.push(word);
    const invocation = invocations[invocationCount];
    if (invocation?.spec?.interpreter?.language === "shell" && invocation.operands.length === 0)
      this.attachShell(span);
    return output;
  }

  /** Records a command string that is given to the system's shell. Returns its output. */
  runShellCommand(command: Value, span: Span, input?: Value): Stream {
    const output = createStream();
    if (!this.consumeBudget([command], span)) return output;
    const { word } = command;
    this.graph.evaluated.push(word);
    if (CMD_COMMAND.test(word.text)) this.evaluateCode("cmd", command, span);
    else recordCodeExecution(word, "argument", span, { ...this.#scope, stdin: input?.word, output });
    if (/^(?:\/bin\/)?(?:ba|z)?sh(?: -i)?$/.test(word.text)) this.attachShell(span);
    return output;
  }

  /** Records the evaluation of `code`, and analyzes its statically known text. */
  evaluateCode(language: string, { word: code }: Value, span: Span): void {
    const { graph } = this;
    const resolved = resolveStaticText(code, graph, span);
    const complete = resolved.complete && resolved.texts.every(({ isStatic }) => isStatic);
    graph.evaluated.push(code);
    graph.executions.push({
      code,
      span,
      executor: undefined,
      via: "argument",
      language,
      texts: resolved.texts,
      complete,
    });
    for (const text of resolved.texts)
      this.#scope.walker.walkCode(language, text, this.#scope, !text.isStatic);
  }

  runQuery({ word }: Value, span: Span): void {
    for (const text of resolveStaticText(word, this.graph, span).texts)
      this.#scope.walker.walkCode("sql", text, this.#scope, true);
  }

  /** Records a read of `path`, and returns its content. */
  readFile(path: Value): Stream {
    this.#readPaths.add(path.word.text);
    return this.#addTarget("read", path.word) ? this.graph.readFile(path.word) : createStream();
  }

  /** A write to a path that the code has read is taken for an in-place edit, which replaces nothing. */
  writeFile({ word }: Value, { content, replacesContent, movedFrom }: WriteOptions = {}): void {
    const fields = {
      replacesContent: replacesContent && !this.#readPaths.has(word.text),
      movedFrom: movedFrom?.word,
    };
    if (this.#addTarget("write", word, fields) && content) this.graph.writeFile(word.text, content);
  }

  deletePath({ word, isFiltered }: Value, isRecursive: boolean): void {
    this.#addTarget("delete", word, { searchExtent: isFiltered ? "some" : isRecursive ? "all" : undefined });
  }

  movePath({ word }: Value): void {
    if (this.consumeBudget([{ word }], word)) this.graph.code.moves.push(word);
  }

  /** Records an argument of a function whose effects are not known. */
  mentionPath({ word }: Value): void {
    if (ANCHORED_PATH.test(word.text)) this.graph.code.mentions.push(word);
  }

  changeDirectory({ word }: Value): void {
    if (word.text.length <= MAX_PATH_LENGTH)
      this.graph.directoryChange = { to: word, previous: this.graph.directoryChange };
  }

  /** Records a request to `address`. `payload` holds the data that it sends. */
  contactHost(address: Value, span: Span, payload: Value[] = []): void {
    const host = address.word.text.length <= MAX_PATH_LENGTH ? getAddressHost(address.word) : undefined;
    if (host?.fragments.some(({ kind }) => kind !== "expansion")) this.#addTarget("contact", host);
    this.graph.code.requests.push({ span, sentFlows: listWords([address, ...payload]) });
  }

  openSocket(): void {
    this.#opensSocket = true;
    this.#reportRemoteShell();
  }

  /** Records an interactive shell, or a redirection of the standard streams. With a socket, that is a remote shell. */
  attachShell(span: Span): void {
    this.#attachedShell = span;
    this.#reportRemoteShell();
  }

  #reportRemoteShell(): void {
    if (this.#opensSocket && this.#attachedShell) this.report("remote-shell", this.#attachedShell);
  }

  #addTarget(access: Target["access"], value: ShellWord, fields: Partial<Target> = {}): boolean {
    const { graph } = this;
    if (value.text === "" || !this.consumeBudget([{ word: value }], value)) return false;
    graph.targets.push({
      access,
      value,
      invocation: undefined,
      directoryChange: graph.directoryChange,
      pathSyntax: this.language === "cmd" || this.language === "powershell" ? "windows" : "posix",
      ...fields,
    });
    if (access !== "read") graph.evaluated.push(value);
    return true;
  }
}
