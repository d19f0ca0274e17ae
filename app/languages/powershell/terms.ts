// Reads the operands of PowerShell: strings, variables, groups, and their members and method calls.
import type { Escapes } from "../../analysis/graph/shell-words.ts";
import { recordCall } from "../code/calls.ts";
import { concatenate, createOpaque, createText, extendName, type Value } from "../code/values.ts";
import { POWERSHELL_CALLS } from "./cmdlets.ts";
import type { Scanner } from "./scanner.ts";

const VARIABLE = /\$(?:\{([^}\n]{1,200})\}|((?:\w{1,20}:(?!:))?\w+|[$?^]))/y;
const TYPE_LITERAL = /\[([a-z_][\w.+]{0,200})(?:\[[\w.,[\] ]{0,200}\])?\]/iy;
const BARE_TEXT = /(?:`[^\r\n]|[^\s;|&(){},"'$<>`])+|\$/y;
const CONTROL_ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "0": "\0" };
const BARE_ESCAPES: Escapes = { pattern: /`[^]/g, decode: (escape) => escape.slice(1) };
const EXPANDABLE_ESCAPES: Escapes = {
  pattern: /`[^]|""/g,
  decode: (escape) => CONTROL_ESCAPES[escape[1]!] ?? escape.slice(1),
};
const VERBATIM_ESCAPES: Escapes = { pattern: /''/g, decode: () => "'" };
const AUTOMATIC_VARIABLES: Record<string, string> = {
  home: "~",
  pwd: ".",
  true: "true",
  false: "false",
  null: "",
  profile: "~/.profile",
};

export interface TermContext {
  scanner: Scanner;
  variables: Map<string, Value>;
  /** Reads statements up to `closer`, and returns their value. Injected because they contain terms in turn. */
  readGroup: (closer: string, isHashtable?: boolean) => Value;
}

export function normalizeVariableName(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(?:global|script|local|using):/, "")
    .replace(/^psitem$/, "_");
}

/** Reads one argument of a command: a term, or adjacent parts such as `$root\build`. */
export function readArgument(context: TermContext): Value | undefined {
  const { scanner } = context;
  const { recorder, offset: from } = scanner;
  // An argument that begins with a quote or a bracket ends with it: `"a\"b` is two arguments.
  if (scanner.peek(/["'({]|@["'({]/y)) return readTerm(context);
  const splatted = scanner.consume(/@(\w+)(?=\s|$)/y);
  if (splatted) return readVariable(splatted[1]!, from, context);
  const parts: Value[] = [];
  for (;;) {
    const term = scanner.peek(/["'$]/y) ? readTerm(context) : undefined;
    const bare = term ? null : scanner.consume(BARE_TEXT);
    if (!term && !bare) break;
    parts.push(term ?? recorder.readLiteral(bare!.index, scanner.offset, BARE_ESCAPES));
  }
  return parts.length <= 1 ? parts[0] : concatenate(parts, recorder.getSpan(from, scanner.offset));
}

/** Reads an operand with its members, indexes and method calls. */
export function readTerm(context: TermContext): Value | undefined {
  const { scanner } = context;
  const { recorder, offset: from } = scanner;
  let value = readPrimary(context);
  while (value) {
    const member = scanner.consume(/(?:\??\.|::)([a-z_]\w*)(\()?/iy);
    if (!member && !scanner.consume(/\[/y)) break;
    const key = member?.[1]!.toLowerCase() ?? "?";
    const argumentList = member?.[2] ? context.readGroup(")") : member ? undefined : context.readGroup("]");
    const result: Value = {
      ...recorder.createResult(from, scanner.offset, [value]),
      name: extendName(value.name, `.${key}`),
      receiver: value,
    };
    if (member && argumentList) {
      const span = recorder.getSpan(from, scanner.offset);
      const args = argumentList.items ?? [argumentList];
      value = recordCall(
        { callee: result, args, keywords: new Map(), label: result.word.text, span },
        POWERSHELL_CALLS,
        recorder,
      );
    } else if (key !== "fullname" && key !== "path") value = value.fields?.get(key) ?? result;
  }
  return value;
}

function readPrimary(context: TermContext): Value | undefined {
  const { scanner } = context;
  const { recorder, offset: from } = scanner;
  const opening = scanner.consume(/[$@]?\(|@?\{/y)?.[0];
  if (opening) {
    const value = context.readGroup(opening.endsWith("(") ? ")" : "}", opening === "@{");
    // A script block has been read as code, so invoking it starts nothing more.
    return opening === "{" ? createText("", recorder.getSpan(from, from + 1)) : value;
  }
  const quote = scanner.consume(/@["'](?=[ \t]*\r?\n)|["']/y)?.[0];
  if (quote) return readString(quote, from, context);
  const variable = scanner.consume(VARIABLE);
  if (variable) return readVariable(variable[1] ?? variable[2]!, from, context);
  const type = scanner.consume(TYPE_LITERAL);
  if (!type) return undefined;
  return {
    ...recorder.createResult(from, scanner.offset),
    name: type[1]!.toLowerCase().replace(/^system\./, ""),
  };
}

function readVariable(written: string, from: number, { scanner, variables }: TermContext): Value {
  const { recorder } = scanner;
  const name = normalizeVariableName(written);
  const span = recorder.getSpan(from, scanner.offset);
  recorder.recordToken(from, scanner.offset, "expansion");
  const value = variables.get(name);
  if (value) return { ...value, word: { ...value.word, ...span } };
  if (name.startsWith("env:"))
    return recorder.readEnvironmentVariable(written.slice(4), span, `{$${written}}`);
  if (Object.hasOwn(AUTOMATIC_VARIABLES, name)) return createText(AUTOMATIC_VARIABLES[name]!, span);
  const scriptPath =
    /^ps(?:scriptroot|commandpath)$/.test(name) &&
    recorder.getScriptPath(name === "psscriptroot" ? "directory" : "file", span);
  if (scriptPath) return scriptPath;
  // The path analysis takes a label with a leading `$` for a variable that may be empty.
  const isAutomatic = /^(?:ps\w+|_|args|input|myinvocation)$/.test(name);
  return createOpaque(isAutomatic ? `{$${written}}` : `$${written}`, span);
}

function readString(quote: string, from: number, context: TermContext): Value {
  const { scanner } = context;
  const { recorder } = scanner;
  const isExpandable = quote.endsWith('"');
  const isHereString = quote.length === 2;
  const textPattern = isHereString
    ? isExpandable
      ? /`[^]|[^`$\n]+|\n(?!"@)/y
      : /[^\n]+|\n(?!'@)/y
    : isExpandable
      ? /`[^]|""|[^`$"]+/y
      : /''|[^']+/y;
  const escapes = isExpandable ? EXPANDABLE_ESCAPES : isHereString ? undefined : VERBATIM_ESCAPES;
  const parts: Value[] = [];
  let textStart = scanner.offset;
  let tokenStart = from;
  for (;;) {
    if (scanner.consume(textPattern)) continue;
    const textEnd = scanner.offset;
    if (!isExpandable || !scanner.peek(/\$/y)) break;
    const expansion = readPrimary(context);
    if (!expansion) {
      scanner.offset++;
      continue;
    }
    parts.push(recorder.readLiteral(textStart, textEnd, escapes), expansion);
    recorder.recordToken(tokenStart, textEnd, "string");
    textStart = tokenStart = scanner.offset;
  }
  const tail = recorder.readLiteral(textStart, scanner.offset, escapes);
  if (!scanner.consume(isHereString ? /\n["']@/y : /["']/y)) scanner.markError(from);
  recorder.recordToken(tokenStart, scanner.offset, "string");
  return parts.length === 0 ? tail : concatenate([...parts, tail], recorder.getSpan(from, scanner.offset));
}
