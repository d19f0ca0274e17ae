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

/** Returns a function that calls `build` once for each object. A result lives as long as its object. */
export function memoizeByObject<Key extends object, Value extends object>(
  build: (key: Key) => Value,
): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.get(key) ?? values.set(key, build(key)).get(key)!;
}
