// Compares a rule's pattern with one command, both in their canonical spelling.
import {
  type CanonicalCommand,
  type CommandWord,
  countVerbs,
  takesSeveralGoals,
} from "../programs/canonical-commands.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import { isPush, namesRemote } from "./push-readings.ts";
import type { RestrictionMatch } from "./saved-rule.ts";

type WordTest = (pattern: string, word: CommandWord) => boolean;

export function compareCommands(pattern: CanonicalCommand, command: CanonicalCommand): RestrictionMatch {
  if (!containsPattern(pattern, command, mayMatchWord)) return "none";
  return containsPattern(pattern, { ...command, mayHaveOtherOptions: false }, matchesWord)
    ? "certain"
    : "possible";
}

function matchesWord(pattern: string, { text, isEveryValue }: CommandWord): boolean {
  return isEveryValue === true || matchesWildcards(pattern, text);
}

function mayMatchWord(pattern: string, word: CommandWord): boolean {
  return (
    matchesWord(pattern, word) || word.candidates?.some((text) => haveCommonMatch(pattern, text)) === true
  );
}

/** Whether some text matches both patterns. */
function haveCommonMatch(first: string, second: string): boolean {
  if (!first.includes("*") || !second.includes("*"))
    return matchesWildcards(first, second) || matchesWildcards(second, first);
  const [a, b] = [first.split("*"), second.split("*")] as [string[], string[]];
  return (
    (a[0]!.startsWith(b[0]!) || b[0]!.startsWith(a[0]!)) &&
    (a.at(-1)!.endsWith(b.at(-1)!) || b.at(-1)!.endsWith(a.at(-1)!))
  );
}

function containsPattern(pattern: CanonicalCommand, command: CanonicalCommand, isMatch: WordTest): boolean {
  const patternWords = pattern.wordLists.at(-1)!;
  const hasOptions = [...pattern.options].every(([name, values]) =>
    listOptionValues(command, name)
      ? // A word that need not be the option's value is matched with the other words.
        values.every(
          ({ text, optionName }) => optionName !== undefined || hasValue(command, name, text, isMatch),
        )
      : command.mayHaveOtherOptions,
  );
  if (!hasOptions) return false;
  const texts = patternWords
    .filter(({ text, optionName }) => !optionName || !hasValue(command, optionName, text, isMatch))
    .map(({ text }) => text);
  const verbCount =
    isPush(pattern) && namesRemote(texts)
      ? 2
      : countVerbs(
          pattern.spec,
          texts.map((text) => ({ text })),
        );
  const isUnordered = takesSeveralGoals(pattern.spec) || isPush(pattern);
  return command.wordLists.some((words) => containsWords(words, texts, verbCount, isUnordered, isMatch));
}

/** Returns undefined if `command` lacks the option `name`, which may have wildcards. */
function listOptionValues(
  { options, unlistedOptions }: CanonicalCommand,
  name: string,
): CommandWord[] | undefined {
  const names = [
    ...[...options.keys()].filter((option) => matchesWildcards(name, option)),
    ...unlistedOptions.filter((option) => name.startsWith(option) && !name.startsWith(`${option}-`)),
  ];
  return names.length > 0 ? [...new Set(names)].flatMap((option) => options.get(option) ?? []) : undefined;
}

function hasValue(command: CanonicalCommand, name: string, pattern: string, isMatch: WordTest): boolean {
  const isMethod = name === command.spec?.spellings?.method?.option;
  return (listOptionValues(command, name) ?? []).some((word) =>
    isMethod
      ? isMatch(pattern.toUpperCase(), { ...word, text: word.text.toUpperCase() })
      : isMatch(pattern, word),
  );
}

/** Whether `patterns` match some of `words`. The first `verbCount` must lead: `git stash push` is not `git push`. */
function containsWords(
  words: CommandWord[],
  patterns: string[],
  verbCount: number,
  isUnordered: boolean,
  isMatch: WordTest,
): boolean {
  let offset = 0;
  for (const [patternIndex, pattern] of patterns.entries()) {
    const isVerb = patternIndex < verbCount;
    let index = offset;
    for (; index < words.length && !isMatch(pattern, words[index]!); index++) {
      const { optionName, expandsTo } = words[index]!;
      if (isVerb && !optionName && expandsTo !== "words") return false;
    }
    if (index === words.length) return false;
    const isReusable = words[index]!.expandsTo === "words" && isMatch === mayMatchWord;
    if (isVerb || !isUnordered) offset = index + Number(!isReusable);
  }
  return true;
}
