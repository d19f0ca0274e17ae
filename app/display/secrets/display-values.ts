import type { DecodedWord } from "../../text/masking-regions.ts";
import { memoize } from "../../text/memoize.ts";
import { getLinePrefix, matchAt, skipPattern } from "../../text/scanning.ts";
import type { SecretName } from "../../text/secret-names.ts";
import { findFirstEndingAfter, type Span } from "../../text/span.ts";
import type { TextFormat } from "../../text/text-format.ts";
import type { Candidate } from "./candidate.ts";
import { findNamedValues, type NamedValue } from "./named-values.ts";
import { isGenerated, isReference, mayBeCode, mayBeSetting } from "./value-shapes.ts";

/** Characters that cannot end a string or comment, or separate two commands, in any language. */
export const INERT_RUN = /[\w+/=.~@%!#*^:?\u00a5-\u167f\u3001-\ud7ff-]*/y;
/** What follows a whole unquoted value. Before anything else, a mask would cover only the start of a secret. */
const END_OF_VALUE = /$|\s|\\?["'](?!\w)|\\[nr]|[&,;] ?[\w.[\]-]{1,80}=|[,;](?:$|\s|["'])/y;
const OPENING_QUOTE = /(?:[rbuEN@]|br|rb)?(\\?["'`])(?:\1\1)?|/y;
export const AUTHORIZATION_SCHEME =
  /(?:bearer|basic|token|bot|digest|negotiate|api-?key|key|sso-key)[ \t]{1,8}/iy;
const COOKIE_NAME = /(?:; ?)?[\w.-]{1,80}=/y;
/** Too short for a token or key, or a marker such as `<pad>`. Only a password may be that short. */
const SHORT_VALUE = /^(?:.{1,4}|[a-zA-Z]{5}|<[|/]?[a-z_-]+\|?>|\[[A-Z]+\])$/;
const PATTERN_PROGRAM = /\b(?:g?sed|perl|[gm]?awk|e?grep|rg)\b/;
/** In a data file, the reader may expand or execute such a value. */
const TEMPLATE_OR_COMMAND = /\$\(.*\)|\$\{.*\}|\{\{.*\}\}|`.*`|\s(?:\|\|?|&&|>|-{1,2}[a-z]+)\s|;\s|\n/;

/** Code with one of these names may execute any of its strings. */
export const EVALUATES_STRINGS =
  /\b(?:eval|exec\w{0,12}|system|spawn\w{0,6}|popen|subprocess|Function|iex|Invoke-Expression)\b/;

export type ValueContext = Pick<DecodedWord, "format" | "isPattern"> & { unquotedLength?: number };

/** Finds the values of secret names in `text` that are literal data, each as a whole. */
export function findDisplayValues(text: string, context: ValueContext): Candidate[] {
  const namedValues = findNamedValues(text);
  if (namedValues.length === 0) return [];
  const { format, unquotedLength = 0 } = context;
  const getLiterals = memoize(() => format.listLiterals?.(text) ?? []);
  const isEvaluated = memoize(() => format.kind === "code" && EVALUATES_STRINGS.test(text));
  const candidates: Candidate[] = [];
  let scannedLength = 0;
  for (const named of namedValues) {
    if (named.nameStart < scannedLength) continue;
    if (/^(?:set-)?cookie$/i.test(named.name)) {
      for (const cookie of findCookies(text, skipPattern(OPENING_QUOTE, text, named.start)))
        scannedLength = candidates[candidates.push(cookie) - 1]!.end;
      continue;
    }
    const secret = getDisplayName(named);
    if (secret.display === "none") continue;
    const span =
      named.form === "tight" && named.start <= unquotedLength
        ? getRestOfWord(text, named.start, unquotedLength)
        : (findLiteral(text, named, format, getLiterals) ?? findInertValue(text, named, format, getLiterals));
    if (!span) continue;
    const candidate = toDisplayCandidate(text, span, secret);
    const value = text.slice(span.start, span.end);
    if (candidate && !(isEvaluated() && (/\s/.test(value) || !isGenerated(value))))
      candidates.push(candidate);
    if (candidate || value.length > 256) scannedLength = span.end;
  }
  return candidates;
}

/** Returns the candidate for the literal at `span`, unless the value is one that the display must show. */
export function toDisplayCandidate(text: string, span: Span, secret: SecretName): Candidate | undefined {
  const start =
    secret.label === "password" ? span.start : skipPattern(AUTHORIZATION_SCHEME, text, span.start);
  const value = text.slice(start, span.end);
  const isPassword = secret.label === "password";
  if (secret.display === "none" || isReference(value) || mayBeCode(value)) return undefined;
  if (mayBeSetting(value, isPassword && secret.display === "any")) return undefined;
  const isShort = SHORT_VALUE.test(value) || (secret.isOption && /^[a-z]{1,7}$/i.test(value));
  if (isShort && !isPassword && secret.label !== "pin") return undefined;
  if (secret.label === "token" && /[;|] ?[a-z]+(?: |$)/.test(value)) return undefined;
  if (secret.label === "pin" && !/^\d{4,12}$/.test(value)) return undefined;
  if (secret.display === "generated" && !isGenerated(value)) return undefined;
  return { label: secret.label, start, end: span.end };
}

/** Finds the values in `name=value; name=value`, from `offset` on. */
export function findCookies(text: string, offset: number): Candidate[] {
  const cookies: Candidate[] = [];
  for (let start, end = offset; (start = skipPattern(COOKIE_NAME, text, end)) > end;) {
    end = skipPattern(INERT_RUN, text, start);
    if (end - start >= 6 && matchAt(END_OF_VALUE, text, end)) cookies.push({ label: "cookie", start, end });
  }
  return cookies;
}

/** In a URL, `?key=` is an API key. Elsewhere a bare `key` usually names an object. */
function getDisplayName({ secret, name, form }: NamedValue): SecretName {
  return form === "query" && name === "key" ? { ...secret, display: "generated" } : secret;
}

/** In the unquoted `password=a,host=b`, the next setting is not part of the value. */
function getRestOfWord(text: string, start: number, unquotedLength: number): Span {
  const index = text.slice(start, unquotedLength).search(/,[\w.-]{1,40}=/);
  return { start, end: index < 0 ? text.length : start + index };
}

/** Returns the literal that the format's tokenizer finds at the value's position. */
function findLiteral(
  text: string,
  named: NamedValue,
  format: TextFormat,
  getLiterals: () => Span[],
): Span | undefined {
  const start = skipPattern(OPENING_QUOTE, text, named.start);
  const literals = getLiterals();
  const literal = literals[findFirstEndingAfter(literals, start)];
  if (literal?.start !== start) return undefined;
  const value = text.slice(start, Math.min(literal.end, start + 4096));
  return (format.kind === "data" ? TEMPLATE_OR_COMMAND : /[\r\n]/).test(value) ? undefined : literal;
}

/** Where no tokenizer delimits the value, returns it only if all of it consists of inert characters. */
function findInertValue(
  text: string,
  named: NamedValue,
  format: TextFormat,
  getLiterals: () => Span[],
): Span | undefined {
  const { 0: opening, 1: quote } = matchAt(OPENING_QUOTE, text, named.start)!;
  const start = named.start + opening.length;
  const tokenStart = skipPattern(AUTHORIZATION_SCHEME, text, start);
  const end = skipPattern(INERT_RUN, text, tokenStart);
  const value = text.slice(tokenStart, end);
  // A value that starts with an operator may follow a closing quote, as in `"token="+name+""`.
  if (!/^[^\W_]|^[/+][\w/+=]{20}/.test(value) || value.includes(".*")) return undefined;
  if (/[/^|]/.test(text[named.nameStart - 1] ?? "") && named.form !== "element") return undefined;
  if (PATTERN_PROGRAM.test(getLinePrefix(text, named.nameStart, 500))) return undefined;
  const span = { start, end };
  if (named.form === "element") return text.startsWith("</", end) ? span : undefined;
  if (quote) return text.startsWith(quote, end) ? span : undefined;
  const isShellOperator = format.shell !== undefined && /[;|&<>)]/.test(text[end] ?? "");
  if (!isShellOperator && !matchAt(END_OF_VALUE, text, end)) return undefined;

  // In `"password=a b"`, the value may include the next word.
  const mayContinue = matchAt(/ +\w(?![\w.-]*=)/y, text, end) !== null;
  const literals = getLiterals();
  const isInLiteral = (literals[findFirstEndingAfter(literals, start)]?.start ?? Infinity) <= named.nameStart;
  return isUnquotedLiteral(named, value, isInLiteral ? "unknown" : format.kind, {
    hasScheme: tokenStart > start,
    mayContinue,
  })
    ? span
    : undefined;
}

function isUnquotedLiteral(
  { name, form, secret }: NamedValue,
  value: string,
  kind: TextFormat["kind"],
  { hasScheme, mayContinue }: { hasScheme: boolean; mayContinue: boolean },
): boolean {
  const isHeader = form === "spaced" && (hasScheme || /^(?:x|api|private)-/i.test(name));
  if (form === "query" || isHeader || /^\d+$/.test(value))
    return kind !== "code" || form !== "query" || isGenerated(value);
  if (kind === "code") return false;
  const isConventional = name.startsWith("-") || name === name.toUpperCase() || secret.label === "password";
  if (form === "tight" && isConventional && !mayContinue) return true;
  // In `token = config.v2.token` and `token: expired`, the value is an expression or prose.
  return isGenerated(value) && (kind === "data" || !/^\w+(?:\.\w+)+$/.test(value));
}
