/** The number of lines between two calls of `isExpired`. */
const CHECK_INTERVAL = 256;

/** Returns the first index from `start` at which the lines contain `pattern`. */
export type LineFinder = (pattern: readonly string[], start: number) => number | undefined;

/** Returns a Knuth-Morris-Pratt search in `lines`. It gives up once `isExpired` is true. */
export function createLineFinder(lines: readonly string[], isExpired: () => boolean): LineFinder {
  const lastIndexes = new Map(lines.map((line, index) => [line, index]));
  return (pattern, start) => {
    if (pattern.length === 0) return start <= lines.length ? start : undefined;
    // Without this test, each hunk that needs a looser comparison would first scan the rest of the file.
    if (pattern.some((line) => (lastIndexes.get(line) ?? -1) < start)) return undefined;
    const borderLengths = [0];
    const extendMatch = (length: number, line: string): number => {
      while (length > 0 && pattern[length] !== line) length = borderLengths[length - 1]!;
      return pattern[length] === line ? length + 1 : 0;
    };
    for (const line of pattern.slice(1)) borderLengths.push(extendMatch(borderLengths.at(-1)!, line));
    for (let index = start, length = 0; index < lines.length; index++) {
      if ((index - start) % CHECK_INTERVAL === 0 && isExpired()) return undefined;
      length = extendMatch(length, lines[index]!);
      if (length === pattern.length) return index + 1 - length;
    }
    return undefined;
  };
}
