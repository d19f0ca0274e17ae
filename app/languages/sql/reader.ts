import type { Escapes } from "../../analysis/graph/shell-words.ts";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import type { Value } from "../code/values.ts";
import { findStatementRisks } from "./statements.ts";
import { type SqlToken, tokenizeSql } from "./tokens.ts";

const DOUBLED_QUOTE: Escapes = { pattern: /''/g, decode: () => "'" };
const KEYWORD =
  /^(?:ALTER|AND|AS|BEGIN|BY|CASCADE|COLUMN|COMMIT|COPY|CREATE|DATABASE|DELETE|DO|DROP|END|EXISTS|FROM|GRANT|GROUP|HAVING|IF|IN|INDEX|INSERT|INTO|JOIN|LIMIT|NOT|NULL|ON|OR|ORDER|SCHEMA|SELECT|SET|TABLE|TO|TRUNCATE|UNION|UPDATE|VALUES|WHERE|WITH)$/;

/** What a string is, by the words that precede it. */
const STRING_OPERANDS: [context: RegExp, role: "command" | "query" | "write" | "read"][] = [
  [/\b(?:PROGRAM|XP_CMDSHELL|SYS_EXEC \()(?: N)?$/, "command"],
  [
    /\b(?:DO(?: LANGUAGE \w+)?|EXEC(?:UTE)?(?: IMMEDIATE| FORMAT \(| \()?|SP_EXECUTESQL|PREPARE \w+ FROM)(?: N)?$/,
    "query",
  ],
  [/\b(?:OUTFILE|DUMPFILE|VACUUM INTO|WRITEFILE \()$|^\\? ?COPY .*\bTO$/, "write"],
  [/\b(?:INFILE|(?:LOAD_FILE|PG_READ_FILE|READFILE|READ_CSV|READ_TEXT) \()$|^\\? ?COPY .*\bFROM$/, "read"],
];

/**
 * Reads SQL of any common dialect. Where the dialects disagree about strings and comments, it reads the text both
 * ways. With `isFragment`, an unterminated string is no error.
 */
export function readSql(recorder: EffectRecorder, isFragment: boolean): void {
  const { text } = recorder;
  const standard = tokenizeSql(text, "standard");
  const mysql = /\\'|\\"|#|--\S|\/\*M?!/.test(text) ? tokenizeSql(text, "mysql") : undefined;
  const readings = mysql ? [standard, mysql] : [standard];
  const complete = readings.filter(({ errorOffset }) => errorOffset === undefined);
  for (const { tokens } of complete.length > 0 ? complete : readings) readTokens(tokens, recorder);
  if (complete.length === 0) {
    // The rest is read as code, since the quote may be the mistake.
    const offset = standard.errorOffset!;
    readTokens(
      tokenizeSql(" ".repeat(offset) + text.slice(offset).replaceAll(/['"`$*]/g, " "), "standard").tokens,
      recorder,
    );
    if (!isFragment) recorder.reportSyntaxError(offset, text.length);
  }
  for (const { kind, text: word, from, to } of (complete[0] ?? standard).tokens) {
    if (kind === "string" || kind === "comment") recorder.recordToken(from, to, kind);
    else if (KEYWORD.test(word)) recorder.recordToken(from, to, "keyword");
  }
}

function readTokens(tokens: SqlToken[], recorder: EffectRecorder): void {
  let statement: SqlToken[] = [];
  for (const token of tokens) {
    if (token.kind === "directive") readDirective(token, recorder);
    else if (token.text === ";" || token.text === "GO") {
      readStatement(statement, recorder);
      statement = [];
    } else if (token.kind !== "comment") statement.push(token);
  }
  readStatement(statement, recorder);
}

function readStatement(tokens: SqlToken[], recorder: EffectRecorder): void {
  for (const { type, from, to } of findStatementRisks(tokens))
    recorder.report(type, recorder.getSpan(from, to));
  for (const [index, { kind, from, to, quoteLength }] of tokens.entries()) {
    if (kind !== "string") continue;
    const context = [...tokens.slice(0, Math.min(index, 2)), ...tokens.slice(Math.max(2, index - 3), index)]
      .map(({ text }) => text.slice(0, 30))
      .join(" ");
    const role = STRING_OPERANDS.find(([pattern]) => pattern.test(context))?.[1];
    if (role)
      recordOperand(
        role,
        recorder.readLiteral(
          from + quoteLength,
          to - quoteLength,
          quoteLength === 1 ? DOUBLED_QUOTE : undefined,
        ),
        recorder,
      );
  }
}

function readDirective({ from, to }: SqlToken, recorder: EffectRecorder): void {
  const match = /^(?:(\\!|\.shell|\.system)|\\[ow]|\.output|\.once|\.backup|\.save)\s*(\|?)/.exec(
    recorder.text.slice(from, to),
  );
  if (match)
    recordOperand(
      match[1] || match[2] ? "command" : "write",
      recorder.readLiteral(from + match[0].length, to),
      recorder,
    );
}

function recordOperand(
  role: (typeof STRING_OPERANDS)[number][1],
  value: Value,
  recorder: EffectRecorder,
): void {
  if (role === "command") {
    recorder.report("query-starts-program", value.word);
    recorder.runShellCommand(value, value.word);
  } else if (role === "query") recorder.runQuery(value, value.word);
  else if (role === "write") recorder.writeFile(value, { replacesContent: true });
  else recorder.readFile(value);
}
