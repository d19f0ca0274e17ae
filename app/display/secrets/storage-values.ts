import { findLineEnd, getLinePrefix, matchAt, skipPattern } from "../../text/scanning.ts";
import type { Span } from "../../text/span.ts";
import { type TextFormat, UNKNOWN_FORMAT } from "../../text/text-format.ts";
import type { Candidate } from "./candidate.ts";
import { AUTHORIZATION_SCHEME, type ValueContext } from "./display-values.ts";
import { findNamedValues, type NamedValue } from "./named-values.ts";
import { classifySecretName, type SecretName } from "../../text/secret-names.ts";
import { readQuotedValue } from "./quoted-values.ts";
import { isEvidentPath, isGenerated, isNonSecret } from "./value-shapes.ts";

type BoundedValue = NamedValue & { scanLimit: number };

const MAX_EXPRESSION_LENGTH = 4096;
const MAX_NESTED_NAMES = 6;
/** What may stand before a name whose value extends to the end of the line. */
const STATEMENT_PREFIX = /^[\s#;/*+-]*(?:(?:export|set|ENV|ARG|define) +)?["']?$/;
const BLOCK_INDICATOR = /(?:[|>][-+\d]{0,2})?[ \t]*(?=\r?\n)/y;
const QUERY_VALUE = /(?:(?!&[\w.[\]-]{2,40}=)\S)*/y;
/** The rest of a word after a closing quote, unless it is another setting or a call. Free text has no quoting rules. */
const QUOTED_VALUE_TAIL = /["'][;&|][^\s="'`()]{1,200}(?=$|[\s`])/y;
/** Within a string of code: an interpolated name, or the end of the string before a concatenated one. */
const INSERTED_VALUE = /[$#]?\{[a-z_][a-z_.]{0,60}\}(?=[\s;"'])|["'] [+.] \$?[a-z_]/y;
const UNQUOTED_VALUE = /\S*/y;
/** A call, a member access or a type, as opposed to a literal. */
const EXPRESSION =
  /^(?:await |new )?[a-z_$][\w$]*(?:(?:\.|::|->)[a-z_$][\w$]*)*(?:\((?:[\w$.,= ]*\)[;,]?$|["'])|\[["'])/i;
const DEFAULT_OPERATOR =
  /(?:,|\|\||\?\?|\/\/|\bor|\belse|default ?=|[?:+]|\b(?:Field|Secret\w{0,8}|Some|String::from)\()\s*$/;
const FILTER_OPERAND =
  /\(*(?:(?:\$\w{1,40}|env(?=\.)|(?=\.))(?:\.(?:[a-z_]\w{0,40}|"[\w .-]{1,40}")?\??|\[[\w"$:-]{0,40}\]\??){0,12})(?=$|[\s,;|)}'"])/iy;
const FILTER_PROGRAM = /\b(?:jq|yq|gojq|jaq|[gm]?awk)\b[^']*'[^']*$/;
const INSERT_COLUMNS = /\binsert\s+into\s+\S{1,200}\s*\(([^()]{1,2000})\)\s*values\b/gi;

/** Finds everything in `text` that may be the value of a secret name, whatever its syntax. */
export function findStorageValues(text: string, context: ValueContext): Candidate[] {
  const candidates: Candidate[] = [];
  let scannedLength = 0;
  const namedValues = [...findNamedValues(text), ...findManifestSecrets(text)].sort(
    (a, b) => a.start - b.start,
  );
  for (const [index, named] of namedValues.entries()) {
    if (named.start < scannedLength) continue;
    // Each later name is scanned by itself, so ending an expression soon after them keeps the time linear.
    const scanLimit = namedValues[index + MAX_NESTED_NAMES]?.start ?? text.length;
    const spans = listValueSpans(text, { ...named, scanLimit }, context);
    for (const span of spans) {
      const candidate = toStorageCandidate(text, span, named.secret);
      if (candidate) candidates.push(candidate);
      if ((candidate && spans.length === 1) || span.end - named.start > 256) scannedLength = span.end;
    }
  }
  return candidates.concat(findInsertedSecrets(text));
}

/** Returns the candidate for the value at `span`, unless that value is certainly not a secret. */
export function toStorageCandidate(text: string, span: Span, secret: SecretName): Candidate | undefined {
  const start =
    secret.label === "password" ? span.start : skipPattern(AUTHORIZATION_SCHEME, text, span.start);
  const value = text.slice(start, span.end).trim();
  const isPassword = secret.label === "password" && secret.display === "any";
  const mayBeOnlyLikePath = isPassword && /^[\w~.-]*\//.test(value) && !isEvidentPath(value);
  if (isNonSecret(value) && !mayBeOnlyLikePath) return undefined;
  if (secret.storage === "unusual" && !isUnusual(value)) return undefined;
  return { label: secret.label, start, end: span.end };
}

/** Whether `value` is neither a word, an identifier, a location, a short number nor an expression made of those. */
export function isUnusual(value: string): boolean {
  if (value.length < 6 || /^[a-z]+:\/\//.test(value)) return false;
  if (isGenerated(value) || /^\d{8,}$/.test(value)) return true;
  return (
    /[!@#$%^&*~+?`|\\]/.test(value) ||
    (!/\s/.test(value) && /^[^/.]*[a-z]\d[^/.]*$|[<>;'"{}[\]]\w/i.test(value))
  );
}

function listValueSpans(text: string, named: BoundedValue, context: ValueContext): Span[] {
  const { start, form } = named;
  const { unquotedLength = 0 } = context;
  const format = context.format.kind === "code" && isInString(text, named) ? UNKNOWN_FORMAT : context.format;
  if (format !== context.format && matchAt(INSERTED_VALUE, text, start)) return [];
  if (form === "tight" && start <= unquotedLength) return [{ start, end: text.length }];
  if (form === "element") return [readElementContent(text, named)];
  const quoted = readQuotedValue(text, start);
  const isStatement = STATEMENT_PREFIX.test(getLinePrefix(text, named.nameStart, 200));
  // In a file without quoting rules, such as an INI file, a quote is part of the value.
  const isPartOfValue = quoted && isStatement && format.kind !== "code" && !endsStatement(text, quoted.end);
  if (quoted && !isPartOfValue) {
    const tail =
      format.kind === "unknown" && !context.isPattern && matchAt(QUOTED_VALUE_TAIL, text, quoted.end);
    return [tail ? { start: quoted.start - 1, end: quoted.end + tail[0].length } : quoted];
  }
  if (form === "query") return [trimClosingSyntax(text, start, skipPattern(QUERY_VALUE, text, start))];
  if (format.kind === "code" || isFilterExpression(text, named, context))
    return listExpressionValues(text, named);

  const lineEnd = findLineEnd(text, start);
  const rest = text.slice(start, Math.min(lineEnd, start + 200));
  const isBlock = form === "spaced" && matchAt(BLOCK_INDICATOR, text, start);
  if (isBlock) return isStatement ? listIndentedLines(text, named, format) : listNextLineValue(text, lineEnd);
  if (/^[[{(]\s*(?:["'{[]|$)/.test(rest) || (format.kind === "unknown" && EXPRESSION.test(rest))) {
    const spans = listExpressionValues(text, named);
    if (spans.length > 0 || /^[[{(]\s*$/.test(rest) || EXPRESSION.test(rest)) return spans;
  }
  if (isStatement && form !== "word")
    return [{ start, end: lineEnd }, ...listIndentedLines(text, named, format)];
  const span = trimClosingSyntax(text, start, skipPattern(UNQUOTED_VALUE, text, start));
  const value = text.slice(start, span.end);
  const isProse = form !== "tight" && !/passw|requirepass/i.test(named.name) && /^[a-z]+[.,]?$/i.test(value);
  if (matchAt(AUTHORIZATION_SCHEME, text, start))
    return [trimClosingSyntax(text, start, skipPattern(/\S+[ \t]+\S*/y, text, start))];
  return (isProse && !named.name.startsWith("-")) || (form === "word" && value.startsWith("-")) ? [] : [span];
}

/** Whether the value is a path or variable in a jq, yq or awk program, as in `{pass: .x}` and `token=$2`. */
function isFilterExpression(text: string, { start, form }: NamedValue, { isPattern }: ValueContext): boolean {
  const operand = matchAt(FILTER_OPERAND, text, start)?.[0];
  // In a sed script, `password=$name` and `password=.name` are literal text.
  if (!operand || (form !== "spaced" && !/^\$\d\d?$/.test(operand))) return false;
  const prefix = getLinePrefix(text, start, 200);
  // The program may also be the value of an option such as `--jq`, where only its own syntax identifies it.
  return (
    isPattern === true || FILTER_PROGRAM.test(prefix) || (/\{[^}]*$/.test(prefix) && /^\.\D*$/.test(operand))
  );
}

/** Whether an odd number of quotes precedes the value on its line, as in `print("token: expired")`. */
function isInString(text: string, { start }: NamedValue): boolean {
  return /["']/.test(getLinePrefix(text, start, 200).replaceAll(/"[^"]*"|'[^']*'/g, ""));
}

function endsStatement(text: string, closingQuoteOffset: number): boolean {
  return /^\\{0,3}["'`]{1,3}(?:[,;]?[ \t]*(?:\r?\n|$)|[,;]? |,["'])/.test(
    text.slice(closingQuoteOffset, closingQuoteOffset + 80),
  );
}

function trimClosingSyntax(text: string, start: number, end: number): Span {
  const closing = /["'`]?[)\]}]?[,;]?$/.exec(text.slice(Math.max(start + 1, end - 3), end))![0];
  return { start, end: end - closing.length };
}

function readElementContent(text: string, { start }: NamedValue): Span {
  const content = text.slice(start, start + MAX_EXPRESSION_LENGTH);
  if (/^\s*<!\[CDATA\[/.test(content)) return readQuotedValue(text, start + content.indexOf("<"))!;
  return { start, end: start + Math.max(0, content.indexOf("</")) };
}

function listNextLineValue(text: string, lineEnd: number): Span[] {
  const quoted = readQuotedValue(text, skipPattern(/\s{0,200}/y, text, lineEnd));
  return quoted ? [quoted] : [];
}

/** Lists the lines that are indented under the name: a YAML block, or the continuation of a value. */
function listIndentedLines(text: string, { nameStart, start }: NamedValue, format: TextFormat): Span[] {
  const indentation = getLinePrefix(text, nameStart, 200).replace(/["']$/, "").length;
  const isMapping = /^[ \t]*\r?\n/.test(text.slice(start, start + 80));
  const spans: Span[] = [];
  for (let lineStart = findLineEnd(text, start) + 1; lineStart < text.length;) {
    const end = findLineEnd(text, lineStart);
    const contentStart = skipPattern(/[ \t\r]*/y, text, lineStart);
    const isListItem = isMapping && text.startsWith("- ", contentStart);
    if (contentStart < end && contentStart - lineStart < indentation + (isListItem ? 0 : 1)) break;
    const valueStart = isMapping
      ? skipPattern(/(?:- )?(?:[a-z][\w.-]*:(?: |$))?/imy, text, contentStart)
      : contentStart;
    // Under `if not token:` in a text of unknown format, the lines are statements.
    const isCode = format.kind === "unknown" && isMapping && /^\w+[ (.]/.test(text.slice(valueStart, end));
    if (valueStart < end && !isCode) spans.push({ start: valueStart, end });
    lineStart = end + 1;
  }
  return spans;
}

/** Lists the literals of an expression that may be its result: a default, or an element of a collection. */
function listExpressionValues(text: string, { start, scanLimit }: BoundedValue): Span[] {
  const numberEnd = skipPattern(/\d{4,}\b/y, text, start);
  if (numberEnd > start) return [{ start, end: numberEnd }];
  const isCollection = /[[{(]/.test(text[start] ?? "");
  const limit = Math.min(scanLimit, start + MAX_EXPRESSION_LENGTH);
  const spans: Span[] = [];
  for (let index = start, depth = 0; index < limit; index++) {
    const character = text[index]!;
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character) && --depth < 0) break;
    else if (depth === 0 && ",;\n".includes(character)) break;
    else if (index > start && /^(?:[ (]=>|\) ?\{)/.test(text.slice(index - 1, index + 2))) break;
    const quoted = /["'`]/.test(character) ? readQuotedValue(text, index) : undefined;
    if (!quoted) continue;
    const value = text.slice(quoted.start, quoted.end);
    const isKey = /^["']\s*:/.test(text.slice(quoted.end, quoted.end + 8));
    const isResult = isCollection || DEFAULT_OPERATOR.test(text.slice(Math.max(start, index - 24), index));
    const isName = /^[\w.-]+$/.test(value) && classifySecretName(value) !== undefined;
    if (!isKey && !isName && value.length >= 4 && (isResult || isUnusual(value))) spans.push(quoted);
    index = quoted.end + (text.startsWith(character.repeat(3), index) ? 2 : 0);
  }
  return spans;
}

/** Finds the strings of each `INSERT` that has a column with a secret name. */
function findInsertedSecrets(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  let index = 0;
  for (const match of text.matchAll(INSERT_COLUMNS)) {
    const secret = match[1]!
      .split(",")
      .map((column) => classifySecretName(column.trim()))
      .find((name) => name?.storage === "any");
    if (!secret) continue;
    for (
      index = Math.max(index, match.index + match[0].length);
      index < text.length && text[index] !== ";";
      index++
    ) {
      const quoted = text[index] === "'" ? readQuotedValue(text, index) : undefined;
      if (quoted) candidates.push({ label: secret.label, ...quoted });
      index = quoted?.end ?? index;
    }
  }
  return candidates;
}

/** Finds the `data` of a Kubernetes Secret, in which every value is a secret whatever its name. */
function findManifestSecrets(text: string): NamedValue[] {
  if (!/^kind: *["']?Secret\b/m.test(text)) return [];
  return Array.from(text.matchAll(/^(?:data|stringData):/gm), ({ 0: name, index }) => ({
    secret: { label: "secret", display: "none", storage: "any" },
    name,
    nameStart: index,
    start: index + name.length,
    form: "spaced",
  }));
}
