// The syntax of references, and the functions of make that only transform text.
import { getBaseName } from "../../text/paths.ts";

type TextFunction = (args: string[]) => string;

/** The functions whose arguments are all expanded first. */
export const TEXT_FUNCTIONS: Record<string, TextFunction> = {
  subst: ([from = "", to = "", text = ""]) => (from ? text.split(from).join(to) : text),
  patsubst: ([from = "", to = "", text]) =>
    mapWords(text, (word) => substitutePattern(from.trim(), to.trim(), word)),
  addprefix: ([prefix = "", text]) => mapWords(text, (word) => prefix.trim() + word),
  addsuffix: ([suffix = "", text]) => mapWords(text, (word) => word + suffix.trim()),
  strip: ([text]) => splitMakeWords(text).join(" "),
  sort: ([text]) => [...new Set(splitMakeWords(text))].sort().join(" "),
  dir: ([text]) => mapWords(text, (word) => word.slice(0, word.lastIndexOf("/") + 1) || "./"),
  notdir: ([text]) => mapWords(text, getBaseName),
  basename: ([text]) => mapWords(text, (word) => word.replace(/\.[^./]*$/, "")),
  firstword: ([text]) => splitMakeWords(text)[0] ?? "",
  lastword: ([text]) => splitMakeWords(text).at(-1) ?? "",
  word: ([index, text]) => splitMakeWords(text)[Number(index) - 1] ?? "",
  findstring: ([part = "", text = ""]) => (text.includes(part) ? part : ""),
  filter: ([patterns, text]) => filterWords(patterns, text, true),
  "filter-out": ([patterns, text]) => filterWords(patterns, text, false),
  words: ([text]) => String(splitMakeWords(text).length),
  wordlist: ([first, last, text]) =>
    splitMakeWords(text)
      .slice(Number(first) - 1, Number(last))
      .join(" "),
  suffix: ([text]) => mapWords(text, (word) => /\.[^./]*$/.exec(word)?.[0] ?? ""),
};

/** The cost, in characters, of the functions whose work is a product of their arguments. It is deducted first. */
export const FUNCTION_COSTS: Record<string, (args: string[]) => number> = {
  subst: ([from = "", to = "", text = ""]) => (from ? (text.split(from).length - 1) * to.length : 0),
  patsubst: ([from = "", to = "", text]) => (from.length + to.length) * splitMakeWords(text).length,
  addprefix: measureAffixCost,
  addsuffix: measureAffixCost,
  filter: measureFilterCost,
  "filter-out": measureFilterCost,
};

/** Returns the offset after the bracket that closes the reference at `start`. */
export function findReferenceEnd(text: string, start: number): number {
  const opening = text.charAt(start + 1);
  const closing = opening === "(" ? ")" : "}";
  for (let index = start + 1, depth = 0; index < text.length; index++) {
    if (text[index] === opening) depth++;
    else if (text[index] === closing && --depth === 0) return index + 1;
  }
  return text.length;
}

/** Returns the index of the first of `characters` that is outside every reference, or -1. */
export function findOutsideReferences(text: string, characters: string, start = 0): number {
  for (let index = start; index < text.length; index++) {
    if (text[index] === "$" && /[({]/.test(text.charAt(index + 1))) index = findReferenceEnd(text, index) - 1;
    else if (characters.includes(text[index]!)) return index;
  }
  return -1;
}

export function splitArguments(text: string): string[] {
  const args = [];
  let start = 0;
  for (let end; (end = findOutsideReferences(text, ",", start)) >= 0; start = end + 1)
    args.push(text.slice(start, end));
  return [...args, text.slice(start)];
}

/** Splits at whitespace, but keeps the command of a `$(shell)` in one word. */
export function splitMakeWords(text = ""): string[] {
  const words = [];
  let start = 0;
  for (let end; (end = findOutsideReferences(text, " \t\n", start)) >= 0; start = end + 1)
    words.push(text.slice(start, end));
  return [...words, text.slice(start)].filter(Boolean);
}

/** Returns the part of `word` that the `%` of `pattern` matches, or undefined if it does not match. */
export function matchStem(pattern: string, word: string): string | undefined {
  const [prefix = "", suffix] = pattern.split("%");
  if (suffix === undefined) return pattern === word ? "" : undefined;
  const isMatch = word.length >= pattern.length - 1 && word.startsWith(prefix) && word.endsWith(suffix);
  return isMatch ? word.slice(prefix.length, word.length - suffix.length) : undefined;
}

function substitutePattern(from: string, to: string, word: string): string {
  const stem = matchStem(from, word);
  return stem === undefined ? word : to.replace("%", () => stem);
}

function filterWords(
  patternText: string | undefined,
  text: string | undefined,
  keepsMatches: boolean,
): string {
  const words = new Set(splitMakeWords(patternText));
  const patterns = listPatterns(patternText);
  return mapWords(text, (word) =>
    (words.has(word) || patterns.some((pattern) => matchStem(pattern, word) !== undefined)) === keepsMatches
      ? word
      : "",
  );
}

function listPatterns(text: string | undefined): string[] {
  return splitMakeWords(text).filter((word) => word.includes("%"));
}

function measureFilterCost([patternText, text]: string[]): number {
  return listPatterns(patternText).join("").length * splitMakeWords(text).length;
}

export function measureAffixCost([affix = "", text]: string[]): number {
  return affix.length * splitMakeWords(text).length;
}

export function mapWords(text: string | undefined, callback: (word: string) => string): string {
  return splitMakeWords(text).map(callback).filter(Boolean).join(" ");
}
