/**
 * Returns a getter that calls `build` on first use. V8 expands the Unicode properties of a regular expression literal
 * at parse time, which would add tens of milliseconds to CLI startup.
 */
export function memoize<T>(build: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= build();
    return value;
  };
}
