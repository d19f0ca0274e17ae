// Recognizes code in the arguments of a tool that Plainsight does not know.
import type { PathContext } from "../analysis/paths/path-normalization.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { attachSpan, createFinding, type Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { BASH_ANALYZER } from "../languages/bash/analyzer.ts";
import { normalizeLanguage } from "../text/language-names.ts";
import { analyzeScript, findAnalyzer } from "../languages/registry.ts";
import { quoteShellWord } from "../text/quoting.ts";
import { mergeNonEmptySpans, overlapsAny } from "../text/span.ts";

/** Only the beginning of a value is sniffed. */
const MAX_SNIFFED_LENGTH = 4096;
const LANGUAGE_KEY = /^(?:language|lang|runtime|interpreter|shell)$/i;
const QUERY_WORD = /^(?:q|query|queries|statements?|stmt|ddl|migration)$/;
const CODE_WORD = /^(?:code|script|source|snippet|program|expression|function|cell)$/;
const COMMAND_WORD = /^(?:commands?|cmd|commandline)$/;

const NAME = String.raw`[\w."\x60[\]$]+`;
const END = String.raw`\s*(?:;|$|--|/\*)`;
/** The whole shape of a statement, since prose such as "delete from an array" has the same first words. */
const SQL_STATEMENT = new RegExp(
  String.raw`(?:^|;|\*/)(?:\s*--[^\n]*\n)*\s*(?:${[
    String.raw`(?:drop\s+(?:table|database|schema|user|role|owned\s+by)|truncate\s+table)\s+(?:if\s+exists\s+)?${NAME}(?:\s*,\s*${NAME})*(?:\s+(?:cascade|restrict|restart\s+identity|with\s*\(force\)))*${END}`,
    String.raw`truncate\s+${NAME}(?:\s*,\s*${NAME})*\s*(?:;|cascade|restart)`,
    String.raw`delete\s+from\s+${NAME}(?:${END}|(?:\s+(?:as\s+)?\w+)?\s+(?:where|using|returning|limit)\s)`,
    String.raw`update\s+${NAME}(?:\s+(?:as\s+)?\w+)?\s+set\s+${NAME}\s*=`,
    String.raw`alter\s+table\s+(?:if\s+exists\s+|only\s+)*${NAME}\s+drop\s`,
    String.raw`with\s+(?:recursive\s+)?${NAME}\s+as\s*\(|do\s+\$|copy\s[^;']{1,300}\s(?:to|from)\s+(?:program\s+)?'`,
  ].join("|")})`,
  "i",
);
const UPPER_CASE_SQL =
  /^\s*(?:SELECT|INSERT|UPDATE|DELETE|DROP|TRUNCATE|ALTER|CREATE|BEGIN|WITH|MERGE|EXEC)\s(?![^]*\b(?:vs|the|how|syntax|example)\b)/;

/** Ordered by precedence. */
const SIGNATURES: [language: string, pattern: RegExp][] = [
  [
    "powershell",
    /(?:^|[;|(={\n])[ \t]*(?:get|set|new|remove|invoke|format|clear|stop|start|write)-(?:item|childitem|content|volume|disk|expression|webrequest|restmethod|process|computer|service|host|output|location)\b|\$env:\w|\[[\w.]{1,80}\]::/i,
  ],
  ["cmd", /^\s*(?:@echo off|(?:rd|rmdir|del|erase) +\/[sqf]\b|format +[a-z]:)/i],
  [
    "typescript",
    /\brequire\(["']|^[ \t]*(?:import .{0,200}["']|(?:const|let|var) [\w{[$])|\) ?=>|\b(?:console|fs|Deno|Bun|prisma)\.\w+[.(]|\bdb\.[\w.]{0,80}(?:drop|deleteMany)\w*\(/m,
  ],
  [
    "python",
    /^[ \t]*(?:import [\w.]+|from [\w.]+ import |def \w+\()|\b(?:os|shutil|subprocess|objects)\.\w+\(|\b(?:__import__|print|open|exec|eval)\(/m,
  ],
];

export interface ArgumentContext {
  toolName: string;
  /** The argument's key, or that of the array that holds it. */
  key: string;
  siblings: [string, unknown][];
}

/** Adds the findings and tokens of the code in an argument, if it is code. The masks stay those of data. */
export function addArgumentAnalysis(
  textAnalysis: TextAnalysis,
  context: ArgumentContext,
  pathContext: PathContext,
): TextAnalysis {
  const { source, masks } = textAnalysis;
  const language = detectLanguage(source.text, context);
  const analyzer = language && findAnalyzer(language.name);
  if (!analyzer) return textAnalysis;
  const analysis = analyzeScript(analyzer, source.text, pathContext);
  // A syntax error in a guessed language is more likely a wrong guess.
  const findings = analysis.findings.filter(({ code }) => language.isDeclared || code !== "unparsed");
  const executableSpans = mergeNonEmptySpans(analysis.executableSpans);
  const executableMask = masks.find((mask) => overlapsAny(executableSpans, mask));
  if (executableMask) findings.push(attachSpan(createFinding("masked-value-runs"), executableMask));
  return { ...textAnalysis, analysis, findings: sortBySeverity([...textAnalysis.findings, ...findings]) };
}

/** Returns the risks of `values` if they are a program and its arguments, as in `command: ["rm", "-r", "a"]`. */
export function findArgumentListRisks(key: string, values: unknown[], pathContext: PathContext): Finding[] {
  if (!/^(?:command|cmd|argv)$/i.test(key) || !values.every((value) => typeof value === "string")) return [];
  return analyzeScript(BASH_ANALYZER, values.map(quoteShellWord).join(" "), pathContext).findings;
}

function splitWords(name: string): string[] {
  return name
    .slice(-200)
    .replaceAll(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

function findLanguageWord(words: string[]): string | undefined {
  return words.map(normalizeLanguage).findLast((word) => findAnalyzer(word));
}

function detectLanguage(
  text: string,
  { toolName, key, siblings }: ArgumentContext,
): { name: string; isDeclared: boolean } | undefined {
  const keyWords = splitWords(key);
  const lastWord = keyWords.at(-1)!;
  const isCommand = COMMAND_WORD.test(lastWord) || /^command_?line$/i.test(key);
  const isCode = isCommand || CODE_WORD.test(lastWord);
  const isQuery = QUERY_WORD.test(lastWord);
  if (keyWords.includes("sql")) return { name: "sql", isDeclared: true };
  if (!isCode && !isQuery)
    return /^(?:python|javascript|typescript|js|powershell|bash)$/.test(key)
      ? { name: key, isDeclared: true }
      : undefined;

  const declared = siblings.find(
    ([name, value]) => LANGUAGE_KEY.test(name) && typeof value === "string",
  )?.[1] as string | undefined;
  const named = declared ?? findLanguageWord(keyWords.slice(0, -1));
  if (named && isCode) return { name: named, isDeclared: true };
  const toolWords = splitWords(toolName);
  const head = text
    .slice(0, MAX_SNIFFED_LENGTH)
    .replaceAll(/\s{2,}/g, (spaces) => (spaces.includes("\n") ? "\n" : " "));
  const isSearch = toolWords.some((word) => /^(?:(?:web)?search|grep|docs?|find)$/.test(word));
  const isSql = SQL_STATEMENT.test(head) || UPPER_CASE_SQL.test(head);
  if (isQuery) {
    const isDatabase = toolWords.some((word) =>
      /^(?:\w*sql\w*|postgres|pg|db|database|supabase|d1|bigquery|snowflake|duckdb)$/.test(word),
    );
    return !isSearch &&
      (isSql ||
        (isDatabase &&
          /^\s*(?:select|insert|update|delete|drop|truncate|alter|create|begin|with)\b/i.test(head)))
      ? { name: "sql", isDeclared: false }
      : undefined;
  }
  const startsAsSql =
    isSql &&
    /^\s*(?:--|\/\*|(?:select|insert|update|delete|drop|truncate|alter|create|begin|with|do|copy)\b)/i.test(
      head,
    );
  const signature = SIGNATURES.find(
    ([name, pattern]) => (!isCommand || name === "powershell" || name === "cmd") && pattern.test(head),
  )?.[0];
  // A command line that starts an interpreter is bash, whatever its inline code looks like.
  const isShell =
    /^\s*(?:#!.{0,20}sh\b|(?:sudo|python[\d.]*|node|pwsh|powershell(?:\.exe)?|bash|sh|cd|rm|git|curl|npx?m?) )/.test(
      head,
    );
  const name = startsAsSql
    ? "sql"
    : isShell
      ? "bash"
      : (signature ??
        findLanguageWord(toolWords) ??
        (isCommand || lastWord === "script" ? "bash" : undefined));
  return name ? { name, isDeclared: false } : undefined;
}
