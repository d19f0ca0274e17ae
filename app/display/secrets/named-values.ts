import { getLinePrefix, matchAt, skipPattern } from "../../text/scanning.ts";
import { classifySecretName, NAME_HINT, PASSWORD_NAME, type SecretName } from "../../text/secret-names.ts";
import type { Span } from "../../text/span.ts";

/** The position at which the value of a secret name begins. Each redaction level decides where it ends. */
export interface NamedValue {
  secret: SecretName;
  name: string;
  /** The offset of the name, or in a name and value pair, of the key `value`. */
  nameStart: number;
  /** The offset of the value, or of its opening quote. */
  start: number;
  /**
   * `tight` is `name=value`, and `query` the same after `?` or `&`. `spaced` is `name: value` or `name = value`.
   * `word` is `name value`, `argument` is `"name", value`, and `element` is `<name>value`.
   */
  form: "tight" | "query" | "spaced" | "word" | "argument" | "element";
}

const MAX_NAME_LENGTH = 80;
/** The distance within which `value=` belongs to a preceding or following `name="password"`. */
const MAX_PAIR_DISTANCE = 400;

const HINT = new RegExp(`${NAME_HINT}|identified |securestring `, "gi");
const NAME_PART = new RegExp(NAME_HINT, "gi");
const NAME_CHARACTER = /[\w.-]/;
const REST_OF_NAME = /[\w.-]*/y;
const CLOSING_QUOTE = /\\{0,3}["'`](?:\]|(?<=\]))?|\[\d{0,4}\](?= ?=)/y;
const SPACE = String.raw`[ \t]{0,64}`;
/** The type in `key: string = …` and `var key string = …`. */
const TYPE = String.raw`(?:[?!]?:${SPACE}|[ \t])[A-Za-z&][\w.<>[\]&|'?, ]{0,40}?(?= =)`;
const ASSIGNMENT = new RegExp(
  String.raw`:[-=](?=\S)|(?:${TYPE}(?= = ?(?:\w{0,2}["'\`]|\()))?${SPACE}(?::=|=>|[?+]?=(?!= |~ )|:(?!:|//))${SPACE}`,
  "y",
);
const ARGUMENT_SEPARATOR = /,\s{0,64}(?:default ?= ?)?(?=\\?["'`])/y;
/** What precedes a quoted name whose default is the next argument, as in `get("name"` and Go's `StringVar(&x, "name"`. */
const ARGUMENT_PREFIX = /(?:\(\s*|\.fetch |\(&[\w.]+, )["']$/;
const WORD_SEPARATOR = /(?:[ \t]|\\\r?\n){1,64}(?=\S)|\((?=["'])/y;
const END_OF_TAG = /(?: [^<>\n]{0,200})?>/y;
/** What stands between `IDENTIFIED` or `ConvertTo-SecureString` and the password. */
const PASSWORD_INTRODUCTION = /(?:with \S{1,64} )?by (?:password )?|(?<=string )(?:-\w+ ){0,3}(?=["'])/iy;
/** What precedes a name that is itself a value, as in `name: DB_PASSWORD` and `variable "password"`. */
const PAIR_NAME = /\b(?:name|key|id|label|element|variable)(?:\\?["'])?\s*[:= >]\s*(?:\\?["'])?$/i;
const PAIR_VALUE = /\b(?:(?:default|string|parameter)?value|default)(?:\\?["'])?[ \t]*([:=>])[ \t]*/gi;
/** As in `<property name="password">value` and `<key>password</key><string>value`. */
const ELEMENT_AFTER_NAME = /^["']>(?=[^<\s])|^<\/key>\s*<string>/;
const NEXT_PAIR = /\bname(?:\\?["'])?\s*[:=]|\bvariable "|\/>|\}/i;

/** Finds each secret name in `text` that a value follows. */
export function findNamedValues(text: string, maxCount = Infinity): NamedValue[] {
  const values: NamedValue[] = [];
  HINT.lastIndex = 0;
  for (let hint; values.length < maxCount && (hint = HINT.exec(text));) {
    if (hint[0].endsWith(" ")) {
      const start = skipPattern(PASSWORD_INTRODUCTION, text, HINT.lastIndex);
      if (matchAt(PASSWORD_INTRODUCTION, text, HINT.lastIndex))
        values.push({ secret: PASSWORD_NAME, name: "password", nameStart: hint.index, start, form: "word" });
      continue;
    }
    const nameEnd = skipPattern(REST_OF_NAME, text, HINT.lastIndex);
    HINT.lastIndex = nameEnd;
    const nameStart = findNameStart(text, hint.index);
    const name = text.slice(Math.max(nameStart, nameEnd - MAX_NAME_LENGTH), nameEnd);
    const position = locateValue(text, nameStart, nameEnd) ?? locatePairedValue(text, nameStart, nameEnd);
    const secret = position && classifySecretName(name);
    if (secret)
      values.push({
        secret,
        name,
        nameStart: position.nameStart ?? nameStart,
        start: position.start,
        form: position.form,
      });
  }
  return values;
}

/** Yields each name in `text` that may be a secret name, with its span. */
export function* iterateNames(text: string): Generator<Span & { name: string }> {
  for (let hint, end = 0; (hint = matchAt(NAME_PART, text, end));) {
    const start = findNameStart(text, hint.index);
    end = skipPattern(REST_OF_NAME, text, hint.index + hint[0].length);
    yield { name: text.slice(Math.max(start, end - MAX_NAME_LENGTH), end), start, end };
  }
}

function findNameStart(text: string, hintStart: number): number {
  let start = hintStart;
  while (hintStart - start < MAX_NAME_LENGTH && NAME_CHARACTER.test(text[start - 1] ?? "")) start--;
  // In `\nTOKEN=`, the `n` belongs to the escape.
  return text[start - 1] === "\\" && start < hintStart ? start + 1 : start;
}

type Position = Pick<NamedValue, "start" | "form"> & { nameStart?: number };

function locateValue(text: string, nameStart: number, nameEnd: number): Position | undefined {
  const previous = text[nameStart - 1] ?? "";
  if (previous === "<" || /<\w{1,20}:$/.test(text.slice(Math.max(0, nameStart - 22), nameStart))) {
    const start = skipPattern(END_OF_TAG, text, nameEnd);
    if (start > nameEnd && text[start - 2] !== "/") return { start, form: "element" };
  }
  const separatorStart = skipPattern(CLOSING_QUOTE, text, nameEnd);
  const separator = matchAt(ASSIGNMENT, text, separatorStart)?.[0];
  if (separator) {
    const start = separatorStart + separator.length;
    if (separator !== "=") return { start, form: "spaced" };
    return { start, form: previous === "?" || previous === "&" ? "query" : "tight" };
  }
  const isQuoted = separatorStart > nameEnd;
  const start = skipPattern(isQuoted ? ARGUMENT_SEPARATOR : WORD_SEPARATOR, text, separatorStart);
  if (start === separatorStart) return undefined;
  const prefix = getLinePrefix(text, nameStart, 40);
  const isOption = text[nameStart] === "-";
  if (isQuoted)
    return isOption || ARGUMENT_PREFIX.test(text.slice(Math.max(0, nameStart - 40), nameStart))
      ? { start, form: "argument" }
      : undefined;
  const name = text.slice(nameStart, nameEnd);
  const isSetting =
    /\b(?:setx?|setenv|SET|ENV|ARG|define) +$/.test(prefix) || /^(?:bearer|requirepass)$/i.test(name);
  const isStatement =
    /^password$/i.test(name) && /^(?:[EN]?\\?['"]|\$\w*\$)/.test(text.slice(start, start + 12));
  const isSetter = text[start - 1] === "(" && /(?:^|\.)(?:set|with)[A-Z_]\w*$/.test(name);
  const isDirective = prefix.trim() === "" && /^\S+[ \t]*(?:\r?\n|$)/.test(text.slice(start, start + 200));
  return isOption || isSetting || isStatement || isSetter || isDirective
    ? { start, form: "word" }
    : undefined;
}

/** Locates `value` in a name and value pair: a Kubernetes variable, an XML setting or a Terraform variable. */
function locatePairedValue(text: string, nameStart: number, nameEnd: number): Position | undefined {
  if (!PAIR_NAME.test(text.slice(Math.max(0, nameStart - 24), nameStart))) return undefined;
  const after = text.slice(nameEnd, nameEnd + MAX_PAIR_DISTANCE);
  const element = ELEMENT_AFTER_NAME.exec(after);
  if (element) return { start: nameEnd + element[0].length, form: "element" };
  const [following] = after.matchAll(PAIR_VALUE);
  const toPosition = (match: RegExpExecArray, offset: number): Position => ({
    nameStart: offset + match.index,
    start: offset + match.index + match[0].length,
    form: match[1] === ">" ? "element" : "spaced",
  });
  if (following && !NEXT_PAIR.test(after.slice(0, following.index))) return toPosition(following, nameEnd);
  const offset = Math.max(0, nameStart - MAX_PAIR_DISTANCE);
  const before = text.slice(offset, nameStart);
  const preceding = [...before.matchAll(PAIR_VALUE)].at(-1);
  const isSamePair =
    preceding && !/[<{]["\s\w]|\n\s*- /.test(before.slice(preceding.index).replace(/"[^"]*"/g, ""));
  return isSamePair ? toPosition(preceding, offset) : undefined;
}
