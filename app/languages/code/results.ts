// The results of common library functions, for `CallSpec.returns`.
import { blankExpansions, sliceWord, SourceMap } from "../../analysis/graph/shell-words.ts";
import type { Span } from "../../text/span.ts";
import { type Call, getArgument, type Parameter } from "./call-spec.ts";
import {
  concatenate,
  createOpaque,
  createText,
  getStaticText,
  joinValues,
  resolvePath,
  type Value,
} from "./values.ts";

const MAX_TEMPLATE_LENGTH = 4096;

type Result = (call: Call) => Value | undefined;

export function returnText(text: string): Result {
  return ({ span }) => createText(text, span);
}

export function returnArgument(...parameter: Parameter): Result {
  return (call) => getArgument(call, parameter);
}

export function returnJoinedPath({ args, span }: Call): Value {
  return joinValues(args, "/", span);
}

export function returnResolvedPath({ args, span }: Call): Value {
  return resolvePath(args, span);
}

/** The parent of a computed path is unknown, since the path may have any number of segments. */
export function getParentPath(path: Value | undefined, span: Span): Value | undefined {
  if (!path?.word.isStatic) return undefined;
  const { text } = path.word;
  const index = text.lastIndexOf("/");
  // `file/..` does not resolve on disk, so the name is removed where that is exact.
  if (index > 0 && /^(?:[a-z]:)?\//i.test(text) && !/^\.{0,2}$|\\/.test(text.slice(index + 1)))
    return concatenate([{ word: sliceWord(path.word, 0, index) }], span);
  return concatenate([path, "/.."], span);
}

/** Returns a listing whose entries are `getEntry(call)`. */
export function returnListing(getEntry: Result): Result {
  return (call) => ({ ...createOpaque(call.label, call.span), entry: getEntry(call) });
}

/** Returns the words of a command line as a list. */
export function splitCommandLine(text: Value | undefined): Value | undefined {
  if (!text || text.word.text.length > MAX_TEMPLATE_LENGTH) return undefined;
  const source = new SourceMap(text.word.fragments, text.word);
  const items = Array.from(source.text.matchAll(/"[^"]*"|'[^']*'|\S+/g), ({ 0: token, index }) => {
    const quoteLength = /^["']/.test(token) && token.length > 1 ? 1 : 0;
    return { word: source.slice(index + quoteLength, index + token.length - quoteLength) };
  });
  return { word: text.word, items };
}

/** Replaces each match of `placeholder` in `template`. Its first group, if any, is an index or a keyword. */
export function formatTemplate(
  template: Value,
  placeholder: RegExp,
  { args, keywords, span }: Pick<Call, "args" | "keywords" | "span">,
): Value | undefined {
  const { word } = template;
  if (word.text.length > MAX_TEMPLATE_LENGTH) return undefined;
  const source = new SourceMap(word.fragments, word);
  const parts: Value[] = [];
  let offset = 0;
  for (const { 0: token, 1: key, index } of blankExpansions(word).matchAll(placeholder)) {
    const value = key ? (keywords.get(key) ?? args[Number(key)]) : args[parts.length / 2];
    parts.push({ word: source.slice(offset, index) }, value ?? createOpaque("{…}", span));
    offset = index + token.length;
  }
  return parts.length > 0
    ? concatenate([...parts, { word: source.slice(offset, word.text.length) }], span)
    : undefined;
}

/** Whether `call` has no argument but an empty filter. */
export function hasNoFilter({ args: [filter], keywords }: Call): boolean {
  const conditions = filter?.fields?.get("where") ?? filter;
  return keywords.size === 0 && (!conditions || conditions.fields?.size === 0);
}

/** Returns a predicate that tests the qualified name of a call's function. */
export function matchCallee(pattern: RegExp): (call: Call) => boolean {
  return ({ callee }) => pattern.test(callee.name ?? "");
}

export function hasTextArgument(pattern: RegExp): (call: Call) => boolean {
  return ({ args }) => args.some((argument) => pattern.test(getStaticText(argument) ?? ""));
}
