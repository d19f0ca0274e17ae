import type { Escapes } from "../../analysis/graph/shell-words.ts";

const NAMED_ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\n": "",
};

function decodeEscape(escape: string): string {
  const letter = escape.charAt(1);
  if (!escape.startsWith("\\")) return letter;
  if (/[0-7]/.test(letter)) return String.fromCharCode(Number.parseInt(escape.slice(1), 8));
  if (escape.length === 2) return NAMED_ESCAPES[letter] ?? letter;
  return String.fromCodePoint(Math.min(Number.parseInt(escape.slice(2).replace("{", ""), 16), 0x10ffff));
}

/** Python keeps the backslash of an unknown escape, as in `"C:\Windows"`. */
export const PYTHON_ESCAPES: Escapes = {
  pattern: /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[abfnrtv\n\\'"])/g,
  decode: decodeEscape,
};

export const JAVASCRIPT_ESCAPES: Escapes = {
  pattern: /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|u\{[\da-fA-F]{1,8}\}|[^])/g,
  decode: (escape) => (escape === "\\a" ? "a" : decodeEscape(escape)),
};
