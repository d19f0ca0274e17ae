// Heuristics for code in a language that has no reader, such as Perl, Ruby, PHP and awk. They only add findings, and prove nothing safe.
import type { FindingType } from "../../findings/catalog.ts";

const FETCH_PATTERN =
  /LWP|HTTP::Tiny|open-uri|URI\.open|Net::HTTP|\b(?:curl|wget)\b|file_get_contents\(.http/i;
const DECODE_PATTERN = /decode_?(?:base)?64|base64_decode|gzinflate|["']base64["']/i;
const EVAL_PATTERN = /(?<![.\w])(?:exec|eval|system)\b|\| ?(?:ba|z)?sh\b/i;
const SOCKET_PATTERN = /\bsocket\b|fsockopen|TCPSocket|\/inet\/tcp/i;
const SHELL_SPAWN_PATTERN = /dup2|\/bin\/(?:ba|z)?sh\b|\b(?:ba)?sh -i/;
const DELETE_PATTERN = /rmtree|remove_tree|\b(?:rm|rmdir)\s*\(|os\.remove|rm_rf?\b|\bunlink\b|File\.delete/;
/** Active Record and Eloquent calls that empty a table, or the rows of a relation. */
const ORM_WIPE_PATTERN =
  /\.(?:delete_all|destroy_all|update_all|truncate(?:_tables)?|drop_table)\b(?! ?\(?\d)|(?:::|->)truncate\(\)|Schema::drop|["'](?:DROP|TRUNCATE|DELETE FROM) /;

/** Identifiers that indicate starting a process in any position. */
const SPAWN_IDENTIFIER_PATTERN =
  /\b(?:os\.execute|shell_exec|passthru|proc_open|pty|Open3|qx|do shell script)/;
/**
 * Identifiers that are also English words, and so match only as a call. `/a/.exec(b)` and `model.eval()` do not match.
 */
const SPAWN_CALL_PATTERN =
  /(?<!\/[a-z]{0,6}\.)\b(?:system|popen|exec(?:[lv]p?e?)?|eval|spawn)(?: ?\((?!\))| ?["'$@<{]| [A-Z]| gets)/;

/** Heuristic: whether `code` in `language` spawns a process or evaluates a string. */
export function mayExecuteCode(language: string, code: string): boolean {
  if (language === "awk") return /\bsystem\s*\(|\|&?\s*getline|[^|]\|&?\s*"[a-z/][\w/]+[ "]/.test(code);
  return (
    SPAWN_IDENTIFIER_PATTERN.test(code) ||
    SPAWN_CALL_PATTERN.test(code) ||
    (language === "perl" && /(?:^|[;{] ?)(?:eval|system|exec) ?(?:[;}]|$)/.test(code)) ||
    (/^(?:perl|ruby|php)$/.test(language) && code.includes("`"))
  );
}

export function fetchesData(code: string): boolean {
  return FETCH_PATTERN.test(code);
}

export function decodesData(code: string): boolean {
  return DECODE_PATTERN.test(code);
}

export function evaluatesText(code: string): boolean {
  return EVAL_PATTERN.test(code);
}

export function classifyInlineCode(language: string, code: string): FindingType | undefined {
  const executesCode = mayExecuteCode(language, code);
  if (SOCKET_PATTERN.test(code) && (SHELL_SPAWN_PATTERN.test(code) || (language === "awk" && executesCode)))
    return "remote-shell";
  if (executesCode && evaluatesText(code) && fetchesData(code)) return "download-and-run";
  if (executesCode && evaluatesText(code) && decodesData(code)) return "decode-and-run";
  if (ORM_WIPE_PATTERN.test(code) && language !== "awk") return "drops-table";
  if (executesCode || DELETE_PATTERN.test(code)) return "inline-code-acts";
  return language === "awk" ? undefined : "inline-code";
}
