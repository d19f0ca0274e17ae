import { CONNECTION_KEY, isConnectionString } from "../../text/connection-strings.ts";
import { getLinePrefix, matchAt, skipPattern } from "../../text/scanning.ts";
import type { Span } from "../../text/span.ts";
import type { TextFormat } from "../../text/text-format.ts";
import type { Candidate } from "./candidate.ts";
import { INERT_RUN } from "./display-values.ts";
import { readQuotedValue } from "./quoted-values.ts";
import { isNonSecret, mayBeCode } from "./value-shapes.ts";

const MAX_SETTING_DISTANCE = 200;
const PASSWORD_KEY = /(?<![\w.$-])(?:[a-z_]{0,20}passw(?:or)?d|pwd|pass) ?=(?![=>~]) ?/gi;
/** Another setting before or after the password. The group is the separator between them. */
const PRECEDING_SETTING = new RegExp(
  String.raw`(?<![\w.$-])${CONNECTION_KEY}=(?:[^,"']*(;) ?|\S*[^\s,] +)$`,
  "i",
);
const FOLLOWING_SETTING = new RegExp(String.raw`^(?:[^;\n]*(;) ?|\S*[^\s,] +)${CONNECTION_KEY}=`, "i");
/** ODBC encloses a value in braces, and doubles a closing brace within it. */
const BRACED_VALUE = /\{(?:[^}\n]|\}\}){1,256}\}(?=[;"'`]|$)/y;
/** A quote ends a value only where it may end the enclosing string. */
const SEMICOLON_VALUE = /(?:[^;\n"'`]|["'`](?=\w)){0,256}/y;
const SPACE_VALUE = /(?:\\ |[^\s"'`]|["'`](?=\w)){0,256}/y;
/** A placeholder of a format string. Braces also quote a value in ODBC, so a bare pair must hold a likely variable. */
const INTERPOLATION =
  /^(?:[$#]\{[a-z_][\w.[\]]*\}|\{(?:[a-z]{0,3}|\d|(?=.*(?:pass|pw|secret|[_.]))[a-z_.]+)\}|%(?:\(\w+\))?[sv]|\$[a-z_]+|\?)$/i;
/** `user:password@` without a scheme, before the address that Go's MySQL driver and others take. */
const SCHEMELESS_LOGON =
  /(?<=^|[\s"'`=(])(?!jdbc:)[\w.¤-]{1,64}:(?!\/\/)(\S{1,128}?)@(?:(?:tcp[46]?|unix|cloudsql)\(|\/\w|[\w.-]{1,100}:\d{2,5}(?![\w.]))/dg;

/** Finds the password of each `key=value` connection string, as in libpq, ODBC and ADO.NET, and of each DSN. */
export function findConnectionPasswords(text: string): Candidate[] {
  const spans = listPasswordSpans(text);
  if (text.includes("@"))
    for (const { indices } of text.matchAll(SCHEMELESS_LOGON))
      spans.push({ start: indices![1]![0], end: indices![1]![1] });
  return toCandidates(text, spans);
}

/** Finds the password of a `text` that is one connection string, if no reader could take it for code. */
export function findLiteralConnectionPasswords(text: string, format: TextFormat): Candidate[] {
  if (format.kind === "code" || !isConnectionString(text)) return [];
  const isInert = ({ start, end }: Span): boolean =>
    skipPattern(INERT_RUN, text, start) >= end && !mayBeCode(text.slice(start, end));
  return toCandidates(text, listPasswordSpans(text).filter(isInert));
}

function toCandidates(text: string, spans: Span[]): Candidate[] {
  return spans.flatMap((span) => {
    const value = text.slice(span.start, span.end).trim();
    return isNonSecret(value) || INTERPOLATION.test(value) ? [] : { label: "password", ...span };
  });
}

function listPasswordSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: key, index } of text.matchAll(PASSWORD_KEY)) {
    if (index < (spans.at(-1)?.end ?? 0)) continue;
    const start = index + key.length;
    const setting =
      PRECEDING_SETTING.exec(getLinePrefix(text, index, MAX_SETTING_DISTANCE)) ??
      FOLLOWING_SETTING.exec(text.slice(start, start + MAX_SETTING_DISTANCE));
    if (setting) spans.push(readValue(text, start, setting[1] ? SEMICOLON_VALUE : SPACE_VALUE));
  }
  return spans;
}

function readValue(text: string, start: number, unquotedValue: RegExp): Span {
  // In `"host=h password=" + name`, the quote closes the enclosing string.
  if (matchAt(/\\?["'`](?:$|[\s+.,;)])/y, text, start)) return { start, end: start };
  const pattern = matchAt(BRACED_VALUE, text, start) ? BRACED_VALUE : unquotedValue;
  return (
    (matchAt(/\\?["']/y, text, start) && readQuotedValue(text, start)) || {
      start,
      end: skipPattern(pattern, text, start),
    }
  );
}
