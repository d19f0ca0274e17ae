/** Returns the offset after what the sticky `pattern` matches at `offset`, or `offset` if it does not match. */
export function skipPattern(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/** Returns the match of the sticky `pattern` at `offset`. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Returns the offset of the line feed that ends the line at `offset`, or the length of `text`. */
export function findLineEnd(text: string, offset: number): number {
  const index = text.indexOf("\n", offset);
  return index < 0 ? text.length : index;
}

/** Returns the text between the start of the line and `offset`, cut to its last `maxLength` characters. */
export function getLinePrefix(text: string, offset: number, maxLength: number): string {
  const prefix = text.slice(Math.max(0, offset - maxLength), offset);
  return prefix.slice(prefix.lastIndexOf("\n") + 1);
}
