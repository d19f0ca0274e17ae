import { type StreamParser, StringStream } from "@codemirror/language";
import type { SyntaxRole, SyntaxToken } from "../../text/syntax-token.ts";

/** The loader of each language's mode. The bundler evaluates a required module only when `require` is called. */
const MODE_LOADERS: Record<string, () => StreamParser<unknown>> = {
  c: () => require("@codemirror/legacy-modes/mode/clike").c,
  cpp: () => require("@codemirror/legacy-modes/mode/clike").cpp,
  csharp: () => require("@codemirror/legacy-modes/mode/clike").csharp,
  dart: () => require("@codemirror/legacy-modes/mode/clike").dart,
  java: () => require("@codemirror/legacy-modes/mode/clike").java,
  kotlin: () => require("@codemirror/legacy-modes/mode/clike").kotlin,
  scala: () => require("@codemirror/legacy-modes/mode/clike").scala,
  css: () => require("@codemirror/legacy-modes/mode/css").sCSS,
  dockerfile: () => require("@codemirror/legacy-modes/mode/dockerfile").dockerFile,
  go: () => require("@codemirror/legacy-modes/mode/go").go,
  html: () => require("@codemirror/legacy-modes/mode/xml").html,
  ini: () => require("@codemirror/legacy-modes/mode/properties").properties,
  json: () => require("@codemirror/legacy-modes/mode/javascript").json,
  lua: () => require("@codemirror/legacy-modes/mode/lua").lua,
  make: () => require("@codemirror/legacy-modes/mode/shell").shell,
  perl: () => require("@codemirror/legacy-modes/mode/perl").perl,
  powershell: () => require("@codemirror/legacy-modes/mode/powershell").powerShell,
  ruby: () => require("@codemirror/legacy-modes/mode/ruby").ruby,
  rust: () => require("@codemirror/legacy-modes/mode/rust").rust,
  sql: () => require("@codemirror/legacy-modes/mode/sql").standardSQL,
  swift: () => require("@codemirror/legacy-modes/mode/swift").swift,
  toml: () => require("@codemirror/legacy-modes/mode/toml").toml,
  xml: () => require("@codemirror/legacy-modes/mode/xml").xml,
  yaml: () => require("@codemirror/legacy-modes/mode/yaml").yaml,
};

/** Maps the first word of a mode's token name to a role. */
const ROLES = new Map<string, SyntaxRole>([
  ["keyword", "keyword"],
  ["string", "string"],
  ["comment", "comment"],
  ["number", "constant"],
  ["atom", "constant"],
  ["bool", "constant"],
  ["def", "function"],
  ["builtin", "function"],
  ["attribute", "function"],
  ["property", "type"],
  ["propertyName", "type"],
  ["tag", "type"],
  ["type", "type"],
  ["typeName", "type"],
]);
/** Some modes take quadratic time in the length of a line, so a longer line gets no colors. */
const MAX_LINE_LENGTH = 1000;
/** A mode may change its state without consuming text, but not indefinitely. */
const MAX_EMPTY_TOKEN_COUNT = 10;
const INDENT_WIDTH = 2;

export function hasStreamMode(language: string): boolean {
  return Object.hasOwn(MODE_LOADERS, language);
}

/** Returns the syntax tokens of `text`, from the CodeMirror mode of `language`. */
export function listStreamTokens(language: string, text: string): SyntaxToken[] {
  if (!hasStreamMode(language)) return [];
  const mode = MODE_LOADERS[language]!();
  const state = mode.startState?.(INDENT_WIDTH) ?? true;
  const tokens: SyntaxToken[] = [];
  let offset = 0;
  for (const line of text.split("\n")) {
    const stream = new StringStream(
      line.length > MAX_LINE_LENGTH ? "" : line.replace(/\r$/, ""),
      4,
      INDENT_WIDTH,
    );
    if (stream.eol()) mode.blankLine?.(state, INDENT_WIDTH);
    for (let emptyCount = 0; !stream.eol() && emptyCount < MAX_EMPTY_TOKEN_COUNT;) {
      const start = stream.pos;
      stream.start = start;
      const role = ROLES.get(mode.token(stream, state)?.split(/[ .]/)[0] ?? "");
      emptyCount = stream.pos > start ? 0 : emptyCount + 1;
      if (!role || stream.pos <= start) continue;
      const last = tokens.at(-1);
      const end = offset + Math.min(stream.pos, line.length);
      if (last?.role === role && last.end === offset + start) last.end = end;
      else tokens.push({ start: offset + start, end, role });
    }
    offset += line.length + 1;
  }
  return tokens;
}
