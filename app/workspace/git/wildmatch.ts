// Git's globs: https://git-scm.com/docs/gitignore#_pattern_format. They match bytes, so `?` does not match `é`.
import { InputError } from "../../text/errors.ts";
import { matchesTokens, type SequenceToken } from "../../text/globs.ts";

/** A `]` at the start of a set is a member of it. */
const TOKEN = /\*+|\\.|\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:\[:[^\]]*:\]|\\.|\[(?!:[^\]]*:\])|[^[\]\\])*\]|./gs;
const SET_MEMBER = /\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?/gs;
/** Finding the end of a set takes cubic time in the worst case. */
const MAX_PATTERN_LENGTH = 512;
const CHARACTER_CLASSES = new Map(
  Object.entries({
    alnum: /[a-z\d]/i,
    alpha: /[a-z]/i,
    blank: /[ \t]/,
    cntrl: /[^ -~\x80-\xff]/,
    digit: /\d/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[ \t\n\r]/,
    upper: /[A-Z]/,
    xdigit: /[\da-f]/i,
  }),
);

/** Returns one character for each UTF-8 byte of `text`. */
export function toByteString(text: string): string {
  return /[\x80-\uffff]/.test(text) ? Buffer.from(text).toString("latin1") : text;
}

/** Splits the byte string `path` into the argument of a matcher. */
export function splitPath(path: string, ignoresCase: boolean): string[] {
  return (ignoresCase ? toAsciiLowerCase(path) : path).split("/");
}

/**
 * Compiles the byte string `pattern`, in which only `**` matches a slash. A malformed one matches nothing.
 * Throws if it is longer than `MAX_PATTERN_LENGTH`.
 */
export function compileWildmatch(pattern: string, ignoresCase: boolean): (names: string[]) => boolean {
  if (pattern.length > MAX_PATTERN_LENGTH) throw new InputError("pattern exceeds MAX_PATTERN_LENGTH");
  const segments = [{ texts: [] as string[], endsInSlash: false }];
  for (const [text] of pattern.matchAll(TOKEN)) {
    segments.at(-1)!.endsInSlash = text === "/";
    if (text === "/" || text === "\\/") segments.push({ texts: [], endsInSlash: false });
    else segments.at(-1)!.texts.push(text);
  }
  const tokens = segments.flatMap(({ texts, endsInSlash }): SequenceToken<string>[] => {
    // `**` may match no segment only before an unescaped slash.
    if (texts.length === 1 && texts[0]!.startsWith("**"))
      return endsInSlash ? [undefined] : [() => true, undefined];
    const segment = texts.map((text) => compileToken(text, ignoresCase));
    return [(name) => matchesTokens(segment, name)];
  });
  return (names) => matchesTokens(tokens, names);
}

function compileToken(text: string, ignoresCase: boolean): SequenceToken<string> {
  if (text.startsWith("*")) return undefined;
  if (text === "?") return () => true;
  if (text === "[" || text === "\\") return () => false;
  if (text.startsWith("[")) return compileSet(text, ignoresCase);
  // Git does not fold the case of an escaped letter, nor of a single member of a set.
  const literal = text.length === 1 && ignoresCase ? toAsciiLowerCase(text) : text.at(-1);
  return (character) => character === literal;
}

function compileSet(text: string, ignoresCase: boolean): SequenceToken<string> {
  const isNegated = /^\[[!^]/.test(text);
  const members = Array.from(text.slice(isNegated ? 2 : 1, -1).matchAll(SET_MEMBER));
  if (members.some(([, name]) => name !== undefined && !CHARACTER_CLASSES.has(name))) return () => false;
  return (character) => {
    const variants =
      ignoresCase && /[a-z]/.test(character) ? [character, character.toUpperCase()] : [character];
    const isMember = members.some(([, name, low, high]) =>
      variants.some((variant) =>
        name
          ? CHARACTER_CLASSES.get(name)!.test(variant)
          : character === low!.at(-1) || (high && low!.at(-1)! <= variant && variant <= high.at(-1)!),
      ),
    );
    return isMember !== isNegated;
  };
}

function toAsciiLowerCase(text: string): string {
  return text.replaceAll(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
