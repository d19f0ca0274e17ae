const compiledPatterns = {
  caseSensitive: new Map<string, RegExp>(),
  caseInsensitive: new Map<string, RegExp>(),
};

/** Returns regular expression source for `pattern`, in which `*` stands for `wildcard` and all else is literal. */
export function getWildcardSource(pattern: string, wildcard: string): string {
  return pattern.replaceAll(/\W/g, (character) => (character === "*" ? wildcard : `\\${character}`));
}

/** Compiles and caches a pattern that matches a whole text. `pattern` must be a constant, never a caller's text. */
export function compileWildcard(pattern: string, ignoreCase = false): RegExp {
  const cache = ignoreCase ? compiledPatterns.caseInsensitive : compiledPatterns.caseSensitive;
  const compiled =
    cache.get(pattern) ?? new RegExp(`^${getWildcardSource(pattern, ".*")}$`, ignoreCase ? "is" : "s");
  cache.set(pattern, compiled);
  return compiled;
}

/** Returns a regular expression that matches where any of `patterns` does. Their flags are dropped. */
export function combinePatterns(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}

/** Returns a regular expression that matches a whole text by one of the whitespace-separated `sources`. */
export function compileAlternatives(sources: string): RegExp {
  return new RegExp(`^(?:${sources.trim().replaceAll(/\s+/g, "|")})$`);
}

/** `*` matches any text. It does not backtrack, so the time is linear, and `pattern` may be a caller's text. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return pattern === text;
  let offset = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const index = offset < 0 ? -1 : text.indexOf(part, offset);
    offset = index < 0 ? -1 : index + part.length;
  }
  return offset >= 0 && text.length - last.length >= offset && text.endsWith(last);
}
