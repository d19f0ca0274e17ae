import loadUnicodeNames from "virtual:unicode-names";
import type { DisplayText } from "./display-text.ts";
import { formatCodePoint } from "./anomalies.ts";
import { getInvalidByte, isLoneSurrogate, type Source } from "./source.ts";

const nameCache = new Map<number, string>();

/** Returns the code point at `offset` and its Unicode name, such as `U+200B` and `ZERO WIDTH SPACE`. */
export function describeCharacterAt(
  source: Source,
  offset: number,
): { code: DisplayText; name: DisplayText } {
  const codePoint = source.text.codePointAt(offset)!;
  const byte = getInvalidByte(source, codePoint);
  const [code, name] =
    byte === undefined
      ? [formatCodePoint(codePoint), getCharacterName(codePoint)]
      : [`0x${byte.toString(16)}`, "INVALID UTF-8 BYTE"];
  return { code: code as DisplayText, name: name as DisplayText };
}

function getCharacterName(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  if (isLoneSurrogate(codePoint)) return "LONE SURROGATE";
  if (/\p{Co}/u.test(character)) return "PRIVATE USE CHARACTER";
  if (/\p{Cn}/u.test(character)) return "UNASSIGNED CODE POINT";
  if (/\p{Unified_Ideograph}/u.test(character)) return "CJK UNIFIED IDEOGRAPH";
  let name = nameCache.get(codePoint);
  if (name === undefined) {
    const names = loadUnicodeNames();
    const key = `\n${codePoint.toString(16)};`;
    const nameStart = names.indexOf(key) + key.length;
    name = nameStart < key.length ? "LETTER" : names.slice(nameStart, names.indexOf("\n", nameStart));
    nameCache.set(codePoint, name);
  }
  return name;
}
