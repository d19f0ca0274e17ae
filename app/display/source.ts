export type Input = string | Uint8Array;

/**
 * A lossless string form of the input. If `fromBytes` is true, each invalid UTF-8 byte is decoded to the lone
 * surrogate U+DC00 + its value, which valid UTF-8 cannot encode.
 */
export interface Source {
  text: string;
  fromBytes: boolean;
}

export function toSource(input: Input): Source {
  if (typeof input === "string") return { text: input, fromBytes: false };
  if (!ArrayBuffer.isView(input)) throw new TypeError("input must be a string or a Uint8Array.");
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(input);
  return { text: text.includes("\ufffd") ? decodeLosslessly(input) : text, fromBytes: true };
}

export function isLoneSurrogate(codePoint: number): boolean {
  return codePoint >= 0xd800 && codePoint <= 0xdfff;
}

/** Moves `offset` past a surrogate pair that it splits, as an offset from the parser's error recovery can. */
export function alignToCodePoint(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset;
}

/** Returns the invalid UTF-8 byte that `codePoint` encodes in `source`, or undefined. */
export function getInvalidByte(source: Source, codePoint: number): number | undefined {
  return source.fromBytes && isLoneSurrogate(codePoint) ? codePoint - 0xdc00 : undefined;
}

/** Returns the number of input bytes between `start` and `end`. A string is measured as UTF-8. */
export function countSourceBytes(source: Source, start: number, end: number): number {
  let bytes = 0;
  for (let offset = start; offset < end; offset++) {
    const codePoint = source.text.codePointAt(offset)!;
    if (codePoint < 0x80 || getInvalidByte(source, codePoint) !== undefined) bytes += 1;
    else if (codePoint < 0x800) bytes += 2;
    else if (codePoint < 0x10000) bytes += 3;
    else {
      bytes += 4;
      offset++;
    }
  }
  return bytes;
}

function decodeLosslessly(bytes: Uint8Array): string {
  const parts: string[] = [];
  let codePoints: number[] = [];
  for (let offset = 0; offset < bytes.length;) {
    const lead = bytes[offset]!;
    const length = getSequenceLength(bytes, offset);
    let codePoint = length === 0 ? 0xdc00 + lead : length === 1 ? lead : lead & (0x7f >> length);
    for (let index = 1; index < length; index++)
      codePoint = (codePoint << 6) | (bytes[offset + index]! & 0x3f);
    offset += length || 1;
    codePoints.push(codePoint);
    if (codePoints.length === 4096 || offset === bytes.length) {
      parts.push(String.fromCodePoint(...codePoints));
      codePoints = [];
    }
  }
  return parts.join("");
}

/** Returns the length of the well-formed UTF-8 sequence at `offset` (The Unicode Standard, table 3-7), or 0. */
function getSequenceLength(bytes: Uint8Array, offset: number): number {
  const lead = bytes[offset]!;
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const second = bytes[offset + 1] ?? 0;
  if (second < (lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80)) return 0;
  if (second > (lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf)) return 0;
  for (let index = 2; index < length; index++) if (((bytes[offset + index] ?? 0) & 0xc0) !== 0x80) return 0;
  return length;
}
