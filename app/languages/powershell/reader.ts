import type { EffectRecorder, OutputPath } from "../code/effect-recorder.ts";
import { formatTemplate } from "../code/results.ts";
import { reportSyntaxError } from "../code/syntax-errors.ts";
import {
  concatenate,
  createText,
  createUnion,
  getStaticText,
  joinValues,
  type Value,
} from "../code/values.ts";
import { type CommandArgument, recordCommand } from "./commands.ts";
import { Scanner } from "./scanner.ts";
import { normalizeVariableName, readArgument, readTerm, type TermContext } from "./terms.ts";

/** Bounds the recursion of the reader. */
const MAX_GROUP_DEPTH = 100;
const ELEMENT_END = /[\r\n;|)}]|&&|$/y;
const KEYWORD =
  /(?:if|elseif|else|foreach(?=\s*\()|for|while|do|until|switch(?:\s+-\w+)*|try|catch|finally|trap|param|begin|process|end|return|throw|exit|break|continue|default)(?![\w.\\/-])/iy;
const DEFINITION = /(?:function|filter|class|enum)\s+([\w:.-]+)/iy;
const ASSIGNMENT = /(?:\[[\w.[\]]{1,100}\]\s{0,9})?\$((?:\w{1,20}:)?\w+)[ \t]*(\+?=|in\b)/iy;
const HASHTABLE_KEY = /(?:([\w.-]+)|"([^"\n]{0,200})"|'([^'\n]{0,200})')[ \t]*=/y;
const EXPRESSION_START = /[$"'({[@!,+-]|\d[\d.]*(?:[kmgt]b)?(?![\w\\/])/iy;
const REDIRECTION = /[\d*]?>>?(&\d)?|</y;

/** Reads a PowerShell script. Every block is read as if it ran. */
export function readPowerShell(recorder: EffectRecorder): void {
  const reader = new PowerShellReader(recorder);
  reader.readGroup("");
  if (reader.scanner.errorOffset !== undefined) reportSyntaxError(recorder, reader.scanner.errorOffset);
}

class PowerShellReader implements TermContext {
  readonly scanner: Scanner;
  readonly variables = new Map<string, Value>();
  readonly #recorder: EffectRecorder;
  readonly #closers: string[] = [];
  #isInParameterList = false;

  constructor(recorder: EffectRecorder) {
    this.scanner = new Scanner(recorder);
    this.#recorder = recorder;
  }

  readGroup(closer: string, isHashtable = false): Value {
    const { scanner } = this;
    const from = scanner.offset;
    const values: Value[] = [];
    const fields = new Map<string, Value>();
    if (this.#closers.push(closer) > MAX_GROUP_DEPTH) {
      this.#recorder.reportExcessiveNesting();
      scanner.offset = scanner.text.length;
    }
    for (
      scanner.skipTrivia(true);
      !scanner.isAtEnd && scanner.text[scanner.offset] !== closer;
      scanner.skipTrivia(true)
    ) {
      if (scanner.consume(/;|&&|\|\|/y)) continue;
      const statementStart = scanner.offset;
      const key = isHashtable ? scanner.consume(HASHTABLE_KEY) : null;
      const value = this.#readStatement();
      if (value) values.push(value);
      if (key && value) fields.set((key[1] ?? key[2] ?? key[3]!).toLowerCase(), value);
      if (scanner.offset === statementStart) scanner.markError(scanner.offset++);
    }
    if (!scanner.isAtEnd) scanner.offset++;
    else if (closer) scanner.markError(from);
    this.#closers.pop();
    if (values.length === 1 && !isHashtable) return values[0]!;
    const result = this.#recorder.createResult(from, scanner.offset, values);
    return isHashtable ? { ...result, fields } : { ...result, items: values };
  }

  #readStatement(): Value | undefined {
    const { scanner } = this;
    scanner.skipTrivia(true);
    const keyword = scanner.consume(DEFINITION) ?? scanner.consume(KEYWORD);
    if (keyword) {
      this.#recorder.recordToken(keyword.index, scanner.offset, "keyword");
      scanner.skipTrivia();
      if ((keyword[1] || /^param$/i.test(keyword[0])) && scanner.consume(/\(/y)) this.#readParameterList();
      return undefined;
    }
    const assignment = scanner.consume(ASSIGNMENT);
    if (!assignment) return this.#readPipeline();
    this.#recorder.recordToken(assignment.index, scanner.offset - assignment[2]!.length, "expansion");
    scanner.skipTrivia(true);
    const name = normalizeVariableName(assignment[1]!);
    const span = this.#recorder.getSpan(assignment.index, scanner.offset);
    const assigned = scanner.peek(KEYWORD) ? undefined : this.#readPipeline();
    let value = assigned ?? this.#recorder.createResult(assignment.index, scanner.offset);
    const previous = this.variables.get(name);
    if (assignment[2] === "+=" && previous) value = this.#add(previous, value, assignment.index);
    else if (/^in$/i.test(assignment[2]!) && value.items?.length)
      value = createUnion(`{$${name}}`, span, value.items.slice(0, 256));
    this.variables.set(name, value);
    return undefined;
  }

  /** The caller supplies each parameter, so its value is unknown but not unset. */
  #readParameterList(): void {
    const { scanner } = this;
    const from = scanner.offset;
    const isNested = this.#isInParameterList;
    this.#isInParameterList = true;
    this.readGroup(")");
    this.#isInParameterList = isNested;
    if (isNested) return;
    for (const { 0: variable, 1: written, index } of scanner.text
      .slice(from, scanner.offset)
      .matchAll(/(?<=^|[,\]])\s{0,99}\$(\w+)/g))
      if (!this.variables.has(written!.toLowerCase()))
        this.variables.set(
          written!.toLowerCase(),
          this.#recorder.createResult(from + index + variable.indexOf("$"), from + index + variable.length),
        );
  }

  #readPipeline(): Value | undefined {
    const { scanner } = this;
    let value = this.#readElement(undefined);
    for (;;) {
      const { offset } = scanner;
      if (!scanner.consume(/\s{0,200}\|(?!\|)/y)) return value;
      this.#recorder.recordToken(offset, scanner.offset, "operator");
      scanner.skipTrivia(true);
      if (scanner.isAtEnd) scanner.markError(offset);
      if (value)
        this.variables.set(
          "_",
          value.items?.length ? createUnion("{$_}", value.word, value.items.slice(0, 256)) : value,
        );
      value = this.#readElement(value);
    }
  }

  #readElement(input: Value | undefined): Value | undefined {
    const { scanner } = this;
    const isInvoked = scanner.consume(/&(?!&)|\.(?=[\s$("'])/y) !== null;
    scanner.skipTrivia();
    const isExpression =
      !isInvoked && (scanner.peek(EXPRESSION_START) !== null || this.#closers.at(-1) === "]");
    const outputPaths: OutputPath[] = [];
    const value = isExpression ? this.#readExpression(outputPaths) : this.#readCommand(input, outputPaths);
    for (const { path, isAppend } of outputPaths)
      this.#recorder.writeFile(path, { content: value?.word, replacesContent: !isAppend });
    return value;
  }

  #readRedirection(outputPaths: OutputPath[]): boolean {
    const redirection = this.scanner.consume(REDIRECTION);
    if (!redirection) return false;
    this.scanner.skipTrivia();
    const path = redirection[1] ? undefined : readArgument(this);
    if (path && redirection[0] !== "<") outputPaths.push({ path, isAppend: redirection[0].includes(">>") });
    return true;
  }

  #readCommand(input: Value | undefined, outputPaths: OutputPath[]): Value | undefined {
    const { scanner } = this;
    const from = scanner.offset;
    // An attribute's argument, as in `[Parameter(Mandatory = $true)]`, is no command.
    if (this.#isInParameterList && scanner.consume(/\w+(?=\s{0,9}[=,)])\s{0,9}=?/y)) return undefined;
    const program = readArgument(this);
    if (!program) return undefined;
    if (program.word.isStatic && program.word.text !== "")
      this.#recorder.recordToken(from, scanner.offset, "program");
    const args: CommandArgument[] = [];
    for (scanner.skipTrivia(); !scanner.peek(ELEMENT_END); scanner.skipTrivia()) {
      if (this.#readRedirection(outputPaths)) continue;
      if (scanner.consume(/&/y)) break;
      const start = scanner.offset;
      const parameter = scanner.consume(/-([a-z`]\w*)(?::(?=[$"'(])|(?=[\s;|)}]|$))/iy);
      if (parameter) {
        const span = this.#recorder.getSpan(start, scanner.offset);
        this.#recorder.recordToken(start, scanner.offset, "flag");
        const attachedValue = parameter[0].endsWith(":") ? readArgument(this) : undefined;
        args.push({
          value: createText(parameter[0], span),
          parameter: parameter[1]!.toLowerCase(),
          attachedValue,
        });
        continue;
      }
      const value = this.#readArgumentList();
      if (value) args.push({ value });
      if (scanner.offset === start) scanner.offset++;
    }
    return recordCommand(program, args, input, this.#recorder.getSpan(from, scanner.offset), this.#recorder);
  }

  #readArgumentList(): Value | undefined {
    const { scanner } = this;
    const from = scanner.offset;
    const items: Value[] = [];
    do {
      if (items.length > 0) scanner.skipTrivia(true);
      const item = readArgument(this);
      if (item) items.push(item);
    } while (scanner.consume(/[ \t]{0,99},/y));
    return items.length <= 1
      ? items[0]
      : { ...this.#recorder.createResult(from, scanner.offset, items), items };
  }

  #readExpression(outputPaths: OutputPath[]): Value | undefined {
    const { scanner } = this;
    const from = scanner.offset;
    const items: Value[] = [];
    let template: Value | undefined;
    let operator = ",";
    for (; !scanner.peek(ELEMENT_END); scanner.skipTrivia(operator !== "")) {
      if (scanner.text[scanner.offset] === "]" && this.#closers.at(-1) === "]") break;
      if (this.#readRedirection(outputPaths)) continue;
      // The right side of an assignment to a member or a list may be a command.
      if (!this.#isInParameterList && scanner.consume(/[+-]?=/y)) return undefined;
      const start = scanner.offset;
      const isBlock = scanner.text[start] === "{";
      const term =
        readTerm(this) ??
        (scanner.consume(/[\w\ue000][\w.\ue000]*/y) && this.#recorder.readLiteral(start, scanner.offset));
      if (!term) {
        operator = scanner.consume(/-[a-z]+|\+\+|--|[^]/iy)![0].toLowerCase();
        if (operator === "++" || operator === "--") operator = "";
        if (operator === "-f") template = items.pop();
        continue;
      }
      const left = operator === "," || operator === "-f" ? undefined : items.pop();
      items.push(left ? this.#applyOperator(operator, left, term, from) : term);
      operator = "";
      if (isBlock) break;
    }
    const span = this.#recorder.getSpan(from, scanner.offset);
    const formatted =
      template && formatTemplate(template, /\{(\d+)\}/g, { args: items, keywords: new Map(), span });
    if (formatted || items.length <= 1) return formatted ?? items[0];
    return { ...this.#recorder.createResult(from, scanner.offset, items), items };
  }

  #applyOperator(operator: string, left: Value, right: Value, from: number): Value {
    if (operator === "+") return this.#add(left, right, from);
    const span = this.#recorder.getSpan(from, this.scanner.offset);
    if (operator === "-join" && left.items) return joinValues(left.items, right, span);
    // A cast, as in `[string]$path`, keeps the value.
    if (operator === "" && left.name && getStaticText(left) === undefined) return right;
    return this.#recorder.createResult(from, this.scanner.offset, [left, right]);
  }

  #add(left: Value, right: Value, from: number): Value {
    if (!left.items) return concatenate([left, right], this.#recorder.getSpan(from, this.scanner.offset));
    const items = [...left.items.slice(0, 256), ...(right.items?.slice(0, 256) ?? [right])];
    return { ...this.#recorder.createResult(from, this.scanner.offset, [left, right]), items };
  }
}
