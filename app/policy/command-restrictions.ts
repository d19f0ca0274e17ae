import { ANY_ARGUMENTS } from "../assessment/argument-expander.ts";
import type { PushOperation } from "../assessment/operations.ts";
import { sliceArgument, toArguments } from "../programs/argument-parser.ts";
import {
  applyDefaults,
  type CanonicalCommand,
  canonicalizeCommand,
  type CommandWord,
  countVerbs,
  expandProgramName,
} from "../programs/canonical-commands.ts";
import { getInnermostCommand, parseCommandLine } from "../programs/command-line.ts";
import { getLaunchedCommand, getLaunchedProgramName } from "../programs/launched-commands.ts";
import { findProgramSpec } from "../programs/registry.ts";
import { IMPLIED_COMMANDS } from "../programs/specs/spellings.ts";
import { listCommandStarts } from "../programs/unknown-wrappers.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";
import { BoundedMap } from "../text/bounded-map.ts";
import { memoizeByObject } from "../text/memoize.ts";
import { splitQuotedWords } from "../text/quoting.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import { compareCommands } from "./command-comparison.ts";
import { isPush, listPushReadings, readPushPattern } from "./push-readings.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { RestrictionMatch } from "./saved-rule.ts";

const MAX_CACHED_PATTERNS = 1000;
/** Each of many arguments may start a wrapped command, so only this many words of each are read. */
const MAX_WRAPPED_WORD_COUNT = 256;
const MAX_DEFINITION_WORD_COUNT = 16;
const SCRIPT_FILE = /\/|\.[a-z]+$/i;

interface Pattern {
  /** As it is written, in which `*` is any text. */
  name: string;
  program: string;
  args: CommandWord[];
  command: CanonicalCommand;
}

interface WordPosition {
  /** The words of its statement. */
  words: CommandWord[];
  index: number;
}

const patternsByText = new BoundedMap<string, Pattern[]>(MAX_CACHED_PATTERNS);
const readingsByInvocation = new WeakMap<InvocationFact, CanonicalCommand[]>();
const getWrappedCommands = memoizeByObject(listWrappedCommands);
const getImpliedCommands = memoizeByObject(listImpliedCommands);
const getDefinitionWords = memoizeByObject(indexDefinitionWords);

export function matchCommandRestriction(text: string, { facts }: AnalyzedRequest): RestrictionMatch {
  const mentionResults = new Map<unknown, boolean>();
  const patterns = compilePatterns(text);
  const matches = patterns.flatMap((pattern) =>
    facts.invocations.map((invocation): RestrictionMatch => {
      const { mentions, pushIndexes = [] } = invocation;
      if (invocation.isTask) return matchTask(pattern, invocation);
      if (invocation.definitionText) return matchDefinitionText(pattern, invocation);
      if (mentions) {
        if (!mentionResults.has(mentions)) mentionResults.set(mentions, isMentioned(patterns, mentions));
        return matchUnknownProgram(pattern, invocation, mentionResults.get(mentions)!);
      }
      const pushes = pushIndexes.map((index) => facts.operations[index] as PushOperation);
      return selectStrongest([
        matchInvocation(pattern, invocation, pushes),
        matchWrapped(pattern, invocation),
        matchImplied(pattern, invocation),
      ]);
    }),
  );
  return selectStrongest(matches);
}

function selectStrongest(matches: RestrictionMatch[]): RestrictionMatch {
  return matches.includes("certain") ? "certain" : matches.includes("possible") ? "possible" : "none";
}

/** Returns the pattern in `text`, and for `bash deploy.sh` or `python -m pip`, also that of what it starts. */
function compilePatterns(text: string): Pattern[] {
  if (patternsByText.has(text)) return patternsByText.get(text)!;
  const [program, ...args] = toArguments(splitQuotedWords(text));
  const pattern = createPattern(program?.text ?? "", args);
  const line = parseCommandLine(findProgramSpec(pattern.name), args, sliceArgument);
  const { interpreter } = getInnermostCommand(line);
  const runsFile = line.options.size === 0 && SCRIPT_FILE.test(line.operands[0]?.text ?? "");
  const [started, ...startedArgs] = !interpreter
    ? []
    : runsFile
      ? line.operands
      : getLaunchedCommand(pattern.name, line);
  const startedPatterns = started ? [createPattern(started.text, startedArgs)] : [];
  // The directory of `scripts/*` is no part of a program's name, so that pattern would match every program.
  const patterns = [pattern, ...startedPatterns.filter(({ name }) => /[^*]/.test(name))];
  patternsByText.set(text, patterns);
  return patterns;
}

function createPattern(written: string, args: CommandWord[]): Pattern {
  const name = getLaunchedProgramName(written);
  const command = canonicalizeCommand(name, args);
  const [program] = expandProgramName(name);
  return { name, program, args, command: isPush(command) ? readPushPattern(command) : command };
}

function namesProgram({ name, program }: Pattern, otherName: string): boolean {
  return matchesWildcards(name, otherName) || program === expandProgramName(otherName)[0];
}

function matchInvocation(
  pattern: Pattern,
  invocation: InvocationFact,
  pushes: PushOperation[] = [],
): RestrictionMatch {
  const { program, args } = invocation;
  if (!namesProgram(pattern, program)) return "none";
  if (!readingsByInvocation.has(invocation)) {
    const command = applyDefaults(canonicalizeCommand(program, args));
    readingsByInvocation.set(invocation, isPush(command) ? listPushReadings(command, pushes) : [command]);
  }
  // The arguments of a pattern such as `*npm install` are read as those of the program that it matches.
  const { command } = pattern.name.includes("*") ? createPattern(program, pattern.args) : pattern;
  return selectStrongest(
    readingsByInvocation.get(invocation)!.map((reading) => compareCommands(command, reading)),
  );
}

/** Matches a pattern that names one task, whichever runner starts that task, and whatever leads to it. */
function matchTask({ command }: Pattern, { program, args }: InvocationFact): RestrictionMatch {
  const { tasks } = command.spec ?? {};
  if (!tasks || tasks.format !== findProgramSpec(program)?.tasks?.format || command.options.size > 0)
    return "none";
  const texts = command.wordLists.at(-1)!.map(({ text }) => text);
  if (tasks.runVerbs && texts.shift() !== tasks.runVerbs[0]) return "none";
  return texts.length === 1 && texts[0] !== "*" && matchesWildcards(texts[0]!, args[0]!.text)
    ? "certain"
    : "none";
}

/** Matches a command that starts at any word of `invocation.definitionText`, whose format is not known. */
function matchDefinitionText(pattern: Pattern, invocation: InvocationFact): RestrictionMatch {
  const hasMatch = [...getDefinitionWords(invocation)].some(
    ([program, positions]) =>
      namesProgram(pattern, program) &&
      positions.some(({ words, index }) => {
        const args = words.slice(index + 1, index + MAX_DEFINITION_WORD_COUNT);
        return matchInvocation(pattern, { program, args }) !== "none";
      }),
  );
  return hasMatch ? "possible" : "none";
}

/** Groups the words of `definitionText` by the program that each would name. Comment lines are skipped. */
function indexDefinitionWords({ definitionText = "" }: InvocationFact): Map<string, WordPosition[]> {
  const statements = definitionText.replace(/^[ \t]*(?:#|\/\/).*|\\\r?\n/gm, " ").split(/[;&|\n]|\\n/);
  const positions = statements.flatMap((statement) => {
    const words = (statement.match(/[^\s'"`()[\]<>,\\]+/g) ?? []).map((text) => ({ text }));
    return words.map((_word, index) => ({ words, index }));
  });
  return Map.groupBy(positions, ({ words, index }) => getLaunchedProgramName(words[index]!.text));
}

/** One of `mentions` may be a glob, such as `*.sh`. */
function isMentioned(patterns: Pattern[], mentions: readonly string[]): boolean {
  return mentions.some((word) =>
    patterns.some((pattern) =>
      word.includes("*")
        ? /\w/.test(word) && matchesWildcards(word, pattern.name)
        : namesProgram(pattern, getLaunchedProgramName(word)),
    ),
  );
}

/** A program that is not known may be the pattern's if the text names that, or if it is given the pattern's verb. */
function matchUnknownProgram(pattern: Pattern, { args }: InvocationFact, isNamed: boolean): RestrictionMatch {
  const { spec, wordLists } = pattern.command;
  const match = matchInvocation(pattern, { program: pattern.name, args });
  const hasVerb = match === "certain" && args.length > 0 && countVerbs(spec, wordLists.at(-1)!) > 0;
  return hasVerb || (isNamed && match !== "none") ? "possible" : "none";
}

/** Matches a command among the arguments of a program that may start it. Its name alone may be a topic or a package. */
function matchWrapped(pattern: Pattern, invocation: InvocationFact): RestrictionMatch {
  const matches = getWrappedCommands(invocation).map((wrapped) => matchInvocation(pattern, wrapped));
  const match = selectStrongest(matches);
  return match === "certain" && pattern.args.length === 0 ? "possible" : match;
}

/** Matches the commands that `invocation` may amount to, by `IMPLIED_COMMANDS`. */
function matchImplied(pattern: Pattern, invocation: InvocationFact): RestrictionMatch {
  const commands = getImpliedCommands(invocation);
  return commands.some((command) => matchInvocation(pattern, command) !== "none") ? "possible" : "none";
}

function listImpliedCommands({ program, args }: InvocationFact): InvocationFact[] {
  const line = [program, ...args.slice(0, MAX_WRAPPED_WORD_COUNT).map(({ text }) => text)].join(" ");
  return IMPLIED_COMMANDS.filter(([regex]) => regex.test(line))
    .flatMap(([regex, replacement]) => splitCommands(line.replace(regex, replacement)))
    .flatMap(toInvocation)
    .map((implied) => ({
      ...implied,
      args: implied.args.map((word) => (word.text.includes("$") ? ANY_ARGUMENTS : word)),
    }));
}

function listWrappedCommands({ program, args }: InvocationFact): InvocationFact[] {
  const spec = findProgramSpec(program);
  const commands: (readonly CommandWord[])[] = [];
  for (const { index, mayBeScript } of spec ? [] : listCommandStarts(program, args)) {
    const { text } = args[index]!;
    const end = index + MAX_WRAPPED_WORD_COUNT;
    if (!/\s/.test(text))
      commands.push([...args.slice(index, end), ...(end < args.length ? [ANY_ARGUMENTS] : [])]);
    else if (mayBeScript) commands.push(...splitCommands(text));
  }
  // Where no script has the name, `yarn eslint` starts the program.
  if (spec?.tasks?.format === "package-json" && spec.tasks.reservedVerbs?.length) {
    const [verb, name] = canonicalizeCommand(program, args).wordLists.at(-1)!;
    const index = verb?.text === "run" ? args.findIndex(({ text }) => text === name?.text) : -1;
    if (index >= 0) commands.push(args.slice(index));
  }
  return commands.flatMap(toInvocation);
}

function splitCommands(script: string): CommandWord[][] {
  return script.split(/[;&|\n]+/).map((part) => toArguments(splitQuotedWords(part)));
}

function toInvocation([first, ...args]: readonly CommandWord[]): InvocationFact | [] {
  return first ? { program: getLaunchedProgramName(first.text), args } : [];
}
