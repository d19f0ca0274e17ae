/** Matches one item. Undefined matches any number of items, as `*` does. */
export type SequenceToken<Item> = ((item: Item) => boolean) | undefined;

const GLOB_TOKEN = /\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|[^\][]|\[(?!:))*\]|./gsu;
const CHARACTER_CLASSES: Record<string, string> = {
  alpha: "a-zA-Z",
  alnum: "a-zA-Z0-9",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

/** Compiles `glob`, with `*`, `?`, `[…]` and backslash escapes. A regular expression could take exponential time. */
export function compileGlob(glob: string): (name: string) => boolean {
  const tokens = Array.from(glob.matchAll(GLOB_TOKEN), ([text]) => compileToken(text));
  return (name) => matchesTokens(tokens, Array.from(name));
}

/** Whether `tokens` match all of `items`. It takes at most the product of their lengths in steps. */
export function matchesTokens<Item>(tokens: SequenceToken<Item>[], items: ArrayLike<Item>): boolean {
  let tokenIndex = 0;
  let starIndex = -1;
  let backtrackIndex = 0;
  for (let index = 0; index < items.length;) {
    if (tokenIndex < tokens.length && !tokens[tokenIndex]) {
      starIndex = tokenIndex++;
      backtrackIndex = index;
    } else if (tokens[tokenIndex]?.(items[index]!)) {
      tokenIndex++;
      index++;
    } else if (starIndex < 0) return false;
    else {
      tokenIndex = starIndex + 1;
      index = ++backtrackIndex;
    }
  }
  while (tokenIndex < tokens.length && !tokens[tokenIndex]) tokenIndex++;
  return tokenIndex === tokens.length;
}

export function hasWildcard(glob: string): boolean {
  return /[*?[]/.test(glob.replaceAll(/\\./gs, ""));
}

/** Escapes the punctuation of globs and brace expansions. */
export function escapeGlob(text: string): string {
  return text.replaceAll(/[\\*?[\]{},]/g, "\\$&");
}

export function unescapeGlob(glob: string): string {
  return glob.replaceAll(/\\(.)/gs, "$1");
}

function compileToken(text: string): SequenceToken<string> {
  if (text === "*") return undefined;
  if (text === "?") return () => true;
  const literal = unescapeGlob(text);
  if (!text.startsWith("[") || text.length < 3) return (character) => character === literal;
  const isNegated = /^\[[!^]/.test(text);
  const members = literal
    .slice(isNegated ? 2 : 1, -1)
    .replaceAll(/\[:([a-z]+):\]/g, (_match, name: string) =>
      Object.hasOwn(CHARACTER_CLASSES, name) ? CHARACTER_CLASSES[name]! : " -~",
    );
  const ranges = Array.from(members.matchAll(/(.)(?:-(.))?/gsu), ([, low = "", high = low]) => ({
    low,
    high,
  }));
  return (character) => ranges.some(({ low, high }) => low <= character && character <= high) !== isNegated;
}
