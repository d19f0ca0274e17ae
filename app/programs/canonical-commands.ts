// Rewrites a command line to one spelling. A rule's pattern and a request's command take the same steps.
import { type CommandLine, getInnermostCommand, listSwitches, parseCommandLine } from "./command-line.ts";
import type { ProgramSpec } from "./program-spec.ts";
import { findProgramSpec, normalizeProgramName } from "./registry.ts";
import { CONVENTIONAL_OPTIONS } from "./specs/spellings.ts";
import type { Spellings } from "./spellings.ts";
import type { TaskRunner } from "./task-runner.ts";

export interface CommandWord {
  text: string;
  /** Set if its value is not known: the values that it may have, in which `*` is any text. */
  candidates?: readonly string[];
  /** With `candidates`. `operand` cannot be an option, and `words` may be any number of arguments. */
  expandsTo?: "operand" | "words";
  /** The option before it, whose value it may be. */
  optionName?: string;
  /** It stands for each value that a pattern may name, as `git push --all` does for branches. */
  isEveryValue?: boolean;
}

export interface CanonicalCommand {
  spec: ProgramSpec | undefined;
  /** The subcommands and operands as they are written, and after each rewrite. The last is canonical. */
  wordLists: CommandWord[][];
  /** By canonical name, with their values. The name of a wrapped command's option starts with `>`. */
  options: Map<string, CommandWord[]>;
  /** The long options that may be abbreviations. */
  unlistedOptions: string[];
  /** A word of unknown value may turn out to be an option. */
  mayHaveOtherOptions: boolean;
}

const MAX_WRAPPER_DEPTH = 3;
const parsingSpecs = new Map<ProgramSpec, ProgramSpec>();
const optionTables = new Map<string, Map<string, string[]>>();

/** Returns the canonical name of the program `written`, and the words that the name implies. */
export function expandProgramName(written: string): [string, ...string[]] {
  // On Windows, a batch file starts npm and Gradle.
  const stem = written.replace(/\.(?:cmd|bat)$/, "");
  const name = findProgramSpec(stem) ? stem : written;
  const programs = findProgramSpec(name)?.spellings?.programs ?? {};
  return Object.hasOwn(programs, name) ? (programs[name]!.split(" ") as [string]) : [name];
}

export function canonicalizeCommand(name: string, args: readonly CommandWord[], depth = 0): CanonicalCommand {
  const [program, ...impliedTexts] = expandProgramName(name);
  const spec = findProgramSpec(program);
  const allArgs: CommandWord[] = [...impliedTexts.map((text) => ({ text })), ...args];
  const line = parseCommand(spec, allArgs);
  const switches = new Set([...line.commands.flatMap(listSwitches), ...(spec?.tasks?.switches ?? [])]);
  const { wraps } = getInnermostCommand(line);
  const wrapsCommand = wraps?.operands === "command" && depth < MAX_WRAPPER_DEPTH;
  const wrappedWords = wrapsCommand ? line.operands.slice((wraps.skippedOperandCount ?? 0) + 1) : [];
  const written: { name: string; value?: CommandWord; takesValue: boolean }[] = [];
  const words: CommandWord[] = [];
  const computedWords: CommandWord[] = [];
  // Were the only operand of `rm "$FILE"` an option, the program would have nothing to act on.
  const needsOperand = spec?.effects !== undefined && !spec.subcommands && line.operands.length === 1;
  let haveOptionsEnded = false;
  for (const [level, tokens] of line.tokens.entries()) {
    for (const [index, token] of tokens.entries()) {
      const previous = tokens[index - 1];
      if (token.type === "double-dash") haveOptionsEnded = true;
      else if (token.type === "option") {
        written.push({ name: token.name, value: token.value, takesValue: token.value !== undefined });
        if (token.value?.expandsTo === "words") computedWords.push(token.value);
      } else {
        const word = trimPath(token.word);
        const mayBeValue = previous?.type === "option" && !previous.value && !switches.has(previous.name);
        words.push(mayBeValue ? { ...word, optionName: previous.name } : word);
        if (mayBeValue) written.at(-1)!.value = words.at(-1);
        const isOperand =
          haveOptionsEnded || word.expandsTo === "operand" || (needsOperand && !word.expandsTo);
        if (!isOperand) computedWords.push(word);
      }
    }
    if (line.subcommands[level]) words.push(line.subcommands[level]);
  }
  // The parser takes `--$NAME` for an option with that very name.
  for (const word of allArgs) if (word.candidates && /^-[^=]*$/.test(word.text)) computedWords.push(word);

  words.length -= wrappedWords.length;
  const wrapped =
    wrappedWords.length > 0
      ? canonicalizeCommand(normalizeProgramName(words.at(-1)!.text), wrappedWords, depth + 1)
      : undefined;
  const wordLists = rewriteVerbs(spec, [...words, ...(wrapped?.wordLists.at(-1) ?? [])]);
  const table = getOptionTable(spec?.spellings, wordLists.at(-1)!);
  const options = new Map([...(wrapped?.options ?? [])].map(([option, values]) => [`>${option}`, values]));
  const listNames = (option: string, takesValue: boolean): string[] =>
    table.get(option) ??
    (takesValue ? undefined : compileOptions(CONVENTIONAL_OPTIONS).get(option)) ?? [option];
  for (const { name: option, value, takesValue } of written)
    for (const canonicalName of listNames(option, takesValue)) {
      if (!options.has(canonicalName)) options.set(canonicalName, []);
      if (value) options.get(canonicalName)!.push(trimPath(value));
    }
  const lastWords = wordLists.at(-1)!.map((word) => {
    return word.optionName ? { ...word, optionName: listNames(word.optionName, false)[0] } : word;
  });
  return {
    spec,
    wordLists: [...wordLists.slice(0, -1), lastWords],
    options,
    unlistedOptions: spec?.acceptsAbbreviations
      ? written.flatMap(({ name: option }) => (/^--./.test(option) && !table.has(option) ? option : []))
      : [],
    mayHaveOtherOptions:
      wrapped?.mayHaveOtherOptions || computedWords.some(({ candidates }) => candidates?.some(mayBeOption)),
  };
}

/** Returns `command` with what its program does by default: `yarn` installs, and `curl -d` sends a POST. */
export function applyDefaults(command: CanonicalCommand): CanonicalCommand {
  const { spec, wordLists, options } = command;
  const [verb] = wordLists.at(-1)!;
  const { method } = spec?.spellings ?? {};
  if (method && !options.has(method.option) && (!method.verb || method.verb === verb?.text)) {
    const { value } = method.defaults.find(
      ({ withOption }) => withOption?.some((name) => options.has(name)) ?? true,
    )!;
    const word = { text: value, candidates: command.mayHaveOtherOptions ? ["*"] : undefined };
    return { ...command, options: new Map([...options, [method.option, [word]]]) };
  }
  const defaultVerb = spec?.tasks?.defaultVerb;
  const isQuery = ["-h", "-v", "--help", "--version"].some((name) => options.has(name));
  return defaultVerb && !verb && !isQuery ? { ...command, wordLists: [[{ text: defaultVerb }]] } : command;
}

/** Counts the leading `words` that select what the program does, and so must lead a matching command too. */
export function countVerbs(spec: ProgramSpec | undefined, [first, second]: CommandWord[]): number {
  const isVerb = (word: CommandWord | undefined): boolean => /^[a-z][\w:*-]*$/.test(word?.text ?? "");
  const { spellings, tasks, subcommands, effects } = spec ?? {};
  if (!isVerb(first) || takesSeveralGoals(spec) || (effects && !subcommands && !spellings?.verbs)) return 0;
  const groups = [...(spellings?.verbGroups?.split(" ") ?? []), ...(tasks?.runVerbs ?? [])];
  return isVerb(second) && (groups.includes("*") || groups.includes(first!.text)) ? 2 : 1;
}

export function takesSeveralGoals(spec: ProgramSpec | undefined): boolean {
  return (spec?.tasks?.takesSeveralNames ?? spec?.spellings?.takesSeveralGoals) === true;
}

/** Parses `args`, also by the value options that only the `tasks` and `spellings` of `spec` declare. */
export function parseCommand(spec: ProgramSpec | undefined, args: CommandWord[]): CommandLine<CommandWord> {
  if (spec && !parsingSpecs.has(spec)) {
    const { tasks, spellings } = spec;
    const valueOptions = [
      spec.valueOptions,
      spellings?.valueOptions,
      tasks?.valueOptions,
      tasks?.directoryOptions,
      tasks?.fileOptions,
      tasks?.workspaceOptions,
    ].flatMap((names) => names ?? []);
    parsingSpecs.set(spec, tasks || spellings?.valueOptions ? { ...spec, valueOptions } : spec);
  }
  return parseCommandLine(spec && parsingSpecs.get(spec), args, sliceWord);
}

/** A value such as `$DIRECTORY/file` is no option, whatever its first part is. */
function mayBeOption(candidate: string): boolean {
  return /^[-*][\w*-]*(?:=|$)/.test(candidate);
}

function sliceWord(word: CommandWord, start: number): CommandWord {
  const offset = start + Number(word.text[start] === "=");
  const prefix = word.text.slice(0, offset);
  const candidates = word.candidates?.map((text) => (text.startsWith(prefix) ? text.slice(offset) : "*"));
  return { text: word.text.slice(offset), candidates };
}

/** `./build/` is `build`. */
function trimPath(word: CommandWord): CommandWord {
  const trim = (text: string): string => text.replace(/^\.\/(?=[^/])|(?<=[^/:])\/$/g, "");
  return { ...word, text: trim(word.text), candidates: word.candidates?.map(trim) };
}

function rewriteVerbs(spec: ProgramSpec | undefined, words: CommandWord[]): CommandWord[][] {
  const { verbs = {}, verbSeparator } = spec?.spellings ?? {};
  const lists = [words];
  /** Replaces the first `count` words from `start` on. A `*` in `texts` keeps the word at its index. */
  const replaceWords = (start: number, count: number, texts: string[]): void => {
    const current = lists.at(-1)!;
    const replacement = texts.map((text, index) => (text === "*" ? current[start + index]! : { text }));
    lists.push(current.toSpliced(start, count, ...replacement));
  };
  const parts = verbSeparator && !words[1]?.candidates ? words[1]?.text.split(verbSeparator, 3) : undefined;
  if (parts?.length === 2) lists.push(words.toSpliced(1, 1, ...parts.map((text) => ({ text }))));
  // The first word may be the value of an option, in which case the verb follows it.
  const starts = words[0]?.optionName && words[1] ? [1, 0] : [0];
  const fullVerb = spec?.tasks && words[0] && expandVerbPrefix(spec.tasks, verbs, words[0].text);
  if (fullVerb) replaceWords(0, 1, [fullVerb]);
  for (const [canonical, aliases] of Object.entries(verbs))
    for (const alias of aliases.split(", ").map((text) => text.split(" "))) {
      const current = lists.at(-1)!;
      const start = starts.find((offset) =>
        alias.every((text, index) => {
          const word = current[offset + index];
          return word !== undefined && (text === "*" || text === word.text);
        }),
      );
      if (start !== undefined) replaceWords(start, alias.length, canonical.split(" "));
    }
  const [first] = lists.at(-1)!;
  const runWords = spec?.tasks && first && toRunWords(spec, verbs, first.text);
  if (runWords)
    lists.push(
      lists.at(-1)!.toSpliced(0, 1, ...runWords.map((text) => (text === first.text ? first : { text }))),
    );
  return lists;
}

function listOwnVerbs(tasks: TaskRunner, verbs: Record<string, string>): string[] {
  const { runVerbs = [], shorthands = {}, lifecycles = {}, otherVerbs = [], reservedVerbs = [] } = tasks;
  return [
    ...[
      runVerbs,
      otherVerbs,
      reservedVerbs,
      tasks.workspaceVerbs ?? [],
      tasks.allWorkspacesVerbs ?? [],
    ].flat(),
    ...[shorthands, lifecycles, verbs].flatMap((table) => Object.keys(table)),
  ];
}

/** A runner that lists all of its verbs accepts a prefix of only one. */
function expandVerbPrefix(
  tasks: TaskRunner,
  verbs: Record<string, string>,
  prefix: string,
): string | undefined {
  const matches = new Set(listOwnVerbs(tasks, verbs).filter((verb) => verb.startsWith(prefix)));
  return tasks.otherVerbs && matches.size === 1 ? [...matches][0] : undefined;
}

/** Returns what replaces `verb` if it runs a task: `npm t` is `npm run test`, and `yarn build` is `yarn run build`. */
function toRunWords(spec: ProgramSpec, verbs: Record<string, string>, verb: string): string[] | undefined {
  const { runVerbs = [], shorthands = {}, lifecycles = {}, reservedVerbs } = spec.tasks!;
  const [runVerb] = runVerbs;
  if (!runVerb || verb.includes("*")) return undefined;
  if (runVerbs.includes(verb)) return verb === "watch" ? undefined : [runVerb];
  if (Object.hasOwn(shorthands, verb) && !Object.hasOwn(lifecycles, verb))
    return [runVerb, ...shorthands[verb]!];
  return reservedVerbs && !listOwnVerbs(spec.tasks!, verbs).includes(verb) ? [runVerb, verb] : undefined;
}

/** Maps each listed option after `words` to its canonical names. */
function getOptionTable(spellings: Spellings | undefined, words: CommandWord[]): Map<string, string[]> {
  const groups = spellings?.options ?? {};
  const paths = [0, 1, 2].map((count) =>
    words
      .slice(0, count)
      .map(({ text }) => text)
      .join(" "),
  );
  return compileOptions(
    paths.flatMap((path) => (Object.hasOwn(groups, path) ? groups[path]! : [])).join(" "),
  );
}

/** `groups` must be made of constants, since the result is cached. */
function compileOptions(groups: string): Map<string, string[]> {
  if (!optionTables.has(groups)) {
    const entries = groups.split(" ").flatMap((group) => {
      const names = group.split(",");
      return names.map((name): [string, string[]] => [name, names.at(-1)!.split("+")]);
    });
    optionTables.set(groups, new Map(entries));
  }
  return optionTables.get(groups)!;
}
