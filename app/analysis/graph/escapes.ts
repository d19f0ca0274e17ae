import type { Escapes } from "./shell-words.ts";

function dropBackslash(escape: string): string {
  return escape === "\\\n" ? "" : escape.slice(1);
}

export const UNQUOTED_ESCAPES: Escapes = { pattern: /\\[^]/g, decode: dropBackslash };
export const DOUBLE_QUOTED_ESCAPES: Escapes = { pattern: /\\[$`"\\\n]/g, decode: dropBackslash };
/** The escapes of an unquoted here-document, and of a backtick substitution. */
export const HERE_DOCUMENT_ESCAPES: Escapes = { pattern: /\\[$`\\\n]/g, decode: dropBackslash };
export const LEADING_TABS: Escapes = { pattern: /(?<![^\n])\t+/g, decode: () => "" };

const NAMED_ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  E: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The escapes of `$'…'`, `printf` and `echo -e`. */
export const C_STYLE_ESCAPES: Escapes = {
  pattern: /\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|c[^]|[abeEfnrtv\\'"?])/g,
  decode(escape) {
    const letter = escape.charAt(1);
    if (letter === "c") return String.fromCharCode(escape.charCodeAt(2) & 0x1f);
    if (/\d/.test(letter)) return String.fromCharCode(Number.parseInt(escape.slice(1), 8) & 0xff);
    if (escape.length === 2) return NAMED_ESCAPES[letter] ?? letter;
    return String.fromCodePoint(Math.min(Number.parseInt(escape.slice(2), 16), 0x10ffff));
  },
};
