// Finds the literal that code uses where a secret is not set, as in `env.DB_PASSWORD || "value"`.
import { getLinePrefix, matchAt, skipPattern } from "../../text/scanning.ts";
import { classifySecretName } from "../../text/secret-names.ts";
import type { Span } from "../../text/span.ts";
import type { Candidate } from "./candidate.ts";
import { iterateNames } from "./named-values.ts";
import { readQuotedValue } from "./quoted-values.ts";
import { toStorageCandidate } from "./storage-values.ts";

const MAX_EXPRESSION_LENGTH = 240;
const MIN_DEFAULT_LENGTH = 4;
/** What may stand between an operator and its literal: a closure's parameters, a conversion or a string prefix. */
const LITERAL_PREFIX = String.raw`\s*(?:(?:\|\w*\||\(\) ?[-=]>|lambda:|\{)\s*)?(?:[\w:.]{1,24}\(|\()?[rbu@]?$`;
const DEFAULT_OPERATOR = new RegExp(
  String.raw`(?:(?:\|\||\?\?|//)=?|\?:|\s\?\s[^"'?:]+\s:|\b(?:or|else)\b|(?:default|fallback|or_?else|_or(?:_else)?|getOr|ifBlank|ifEmpty)\w{0,10}\s*(?:=>|[(=:{ ]))${LITERAL_PREFIX}`,
  "i",
);
/** Ruby's `fetch(name) { "value" }`. */
const BLOCK = /^\) ?(?:\{|do)\s*$/;
/** A function that returns the first of its arguments that is set, and the start of its first argument. */
const COALESCING_CALL =
  /\b(?:coalesce|ifnull|nvl|try|Or|firstNon\w{1,8}|\w{0,24}(?:default|OrElse)\w{0,10})\([^,\n]{0,60}$/i;
const NEXT_ARGUMENT = /^[)\]]*,\s*$/;
/** A statement that assigns the variable if it is empty, up to the literal. */
const CONDITIONAL_ASSIGNMENT =
  /\s{0,40}if [^\n]{0,40}?(?:not |!|== ?(?:""|''|nil|null)|is None)[^\n]{0,40}?[{:)]\s{1,40}[\w$.]{1,40} = (?=["'`])/y;
const CONTINUED_LINE_END = /(?:[|?:,(]|\bor)\s*$/;
const CONTINUATION = /\s{0,80}(?:[.?:]|\|\||or\b)/y;
/** What follows a literal that is tested or is a key, and so is no result. */
const TEST_OR_KEY = /["'`]\s?(?:[=!]=|(?:not )?in\b|:|\])/y;
const PARAMETER_DEFAULT = /[-=]([^}\n]{1,256})\}/y;

export function findDefaultValues(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  for (const { name, start, end } of iterateNames(text)) {
    const secret = classifySecretName(name);
    if (!secret) continue;
    const span = findParameterDefault(text, { start, end }) ?? findDefaultLiteral(text, { start, end });
    const candidate = span && toStorageCandidate(text, span, secret);
    if (candidate) candidates.push(candidate);
  }
  return candidates;
}

/** Finds the default of `${NAME-value}`. Its hyphen and the start of the value have been read as part of the name. */
function findParameterDefault(text: string, name: Span): Span | undefined {
  if (!text.startsWith("${", name.start - 2)) return undefined;
  const operatorOffset = skipPattern(/[A-Z\d_]{0,80}/y, text, name.start);
  const value = matchAt(PARAMETER_DEFAULT, text, operatorOffset)?.[1];
  return value ? { start: operatorOffset + 1, end: operatorOffset + 1 + value.length } : undefined;
}

/** Scans the rest of the expression that contains `name` for a literal after a default operator. */
function findDefaultLiteral(text: string, name: Span): Span | undefined {
  const isQuoted = /["'`]/.test(text[name.end] ?? "");
  const offset = name.end + Number(isQuoted);
  const limit = Math.min(text.length, offset + MAX_EXPRESSION_LENGTH);
  // A quoted name is an argument, so a later argument of the same call may be its default.
  let depth = Number(isQuoted && text[offset] === ",");
  for (let index = offset, codeStart = offset; index < limit; index++) {
    const character = text[index]!;
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth = Math.max(0, depth - 1);
    else if (character === "\n" && depth === 0 && !isContinued(text, index))
      return readConditionalAssignment(text, index);
    else if (character === ";") return readConditionalAssignment(text, index + 1);
    else if (/["'`]/.test(character)) {
      const literal = readQuotedValue(text.slice(0, limit + MAX_EXPRESSION_LENGTH), index);
      if (!literal) return undefined;
      const code = text.slice(codeStart, index);
      const isDefault =
        DEFAULT_OPERATOR.test(code.slice(-80)) ||
        (codeStart === offset && isAdjacentDefault(text, name, code));
      if (isDefault && isResult(text, literal)) return literal;
      if (depth === 0 && !isDefault) return undefined;
      index = literal.end;
      codeStart = index + 1;
    } else if (character === "," && depth === 0 && !matchAt(/, ?["']/y, text, index)) return undefined;
    else if (text.startsWith("&&", index) || text.startsWith(" {\n", index)) return undefined;
  }
  return undefined;
}

/** Whether the literal that only `code` separates from `name` is its default, by the syntax around both. */
function isAdjacentDefault(text: string, name: Span, code: string): boolean {
  const prefix = getLinePrefix(text, name.start, 100);
  return (
    (BLOCK.test(code) && /fetch\(["']$/.test(prefix)) ||
    (NEXT_ARGUMENT.test(code) && COALESCING_CALL.test(prefix)) ||
    (/^[)\]]* : $/.test(code) && prefix.includes(" ? "))
  );
}

function isContinued(text: string, lineEnd: number): boolean {
  return (
    CONTINUED_LINE_END.test(text.slice(Math.max(0, lineEnd - 8), lineEnd)) ||
    matchAt(CONTINUATION, text, lineEnd) !== null
  );
}

function readConditionalAssignment(text: string, offset: number): Span | undefined {
  const start = skipPattern(CONDITIONAL_ASSIGNMENT, text, offset);
  const literal =
    start > offset ? readQuotedValue(text.slice(0, start + MAX_EXPRESSION_LENGTH), start) : undefined;
  return literal && isResult(text, literal) ? literal : undefined;
}

/** Whether `literal` may be the secret, as opposed to a key, an operand of a test or the name of another variable. */
function isResult(text: string, { start, end }: Span): boolean {
  const value = text.slice(start, end);
  const isName =
    /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) ||
    (text[start - 2] === "(" && /get\w*\(.$/i.test(text.slice(Math.max(0, start - 9), start)));
  return (
    value.length >= MIN_DEFAULT_LENGTH && !isName && !value.includes("\n") && !matchAt(TEST_OR_KEY, text, end)
  );
}
