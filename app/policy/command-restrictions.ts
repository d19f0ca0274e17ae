import { sliceArgument, toArguments } from "../programs/argument-parser.ts";
import { parseCommandLine } from "../programs/command-line.ts";
import { findProgramSpec, normalizeProgramName } from "../programs/registry.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { RestrictionMatch } from "./saved-rule.ts";

/** Spellings of one option. Taking two different options for the same can only deny more. */
const OPTION_SYNONYMS = [
  ["-f", "--force", "--force-with-lease"],
  ["-r", "-R", "--recursive"],
  ["-d", "-D", "--delete"],
  ["-a", "-A", "--all"],
  ["-g", "--global"],
];

export function matchCommandRestriction(text: string, { facts }: AnalyzedRequest): RestrictionMatch {
  const [program = "", ...args] = Array.from(
    text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    (match) => match[1] ?? match[2] ?? match[0],
  );
  const name = normalizeProgramName(program);
  const candidates = facts.invocations.filter((invocation) => matchesWildcards(name, invocation.program));
  if (candidates.length === 0) return "none";
  const line = parseCommandLine(findProgramSpec(name), toArguments(args), sliceArgument);
  const words = [...line.subcommands, ...line.operands].map((word) => word.text);
  const startsWithVerb =
    /^[a-z][\w:-]*$/.test(words[0] ?? "") && (line.spec?.subcommands !== undefined || !line.spec?.effects);
  const isMatch = candidates.some(
    (invocation) =>
      [...line.options.keys()].every(
        (option) =>
          hasOption(invocation, option) ||
          (line.spec?.acceptsAbbreviations && hasAbbreviation(invocation, option)),
      ) && containsWords(invocation, words, startsWithVerb),
  );
  return isMatch ? "certain" : "none";
}

function hasOption({ options }: InvocationFact, option: string): boolean {
  const spellings = OPTION_SYNONYMS.find((group) => group.includes(option)) ?? [option];
  return spellings.some((spelling) => options.some((name) => matchesWildcards(spelling, name)));
}

/** The parser expands only the options that a spec declares, and a pattern may name any. */
function hasAbbreviation({ options }: InvocationFact, option: string): boolean {
  return options.some((name) => /^--./.test(name) && option.startsWith(name));
}

/** Whether `patterns` match words of `invocation` in order. A verb must come first: `git stash push` is not `git push`. */
function containsWords(
  { words, uncertainWordCount }: InvocationFact,
  patterns: string[],
  startsWithVerb: boolean,
): boolean {
  let offset = 0;
  for (const [index, pattern] of patterns.entries()) {
    const position = words.findIndex(
      (word, wordIndex) => wordIndex >= offset && matchesWildcards(pattern, word),
    );
    if (position < 0 || (index === 0 && startsWithVerb && position > uncertainWordCount)) return false;
    offset = position + 1;
  }
  return true;
}
