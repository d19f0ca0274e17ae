// Checks the tokens of the argument parser against the allow lists of a `CommandForm`, without accessing the disk.
import {
  type Argument,
  type Grammar,
  parseArguments,
  sliceArgument,
  type Token,
  toArguments,
} from "../programs/argument-parser.ts";
import type { CommandForm, FormOptions, OptionList, ValueTest } from "../programs/rule-spec.ts";
import { mayContainOption } from "../programs/started-commands.ts";

export type FormToken =
  | { type: "operand"; text: string; index: number }
  /** An option that the form lets vary. `path` is a value that must be inside the project. */
  | { type: "varying"; name: string; path?: string }
  | { type: "preview"; name: string }
  /** An option that a pattern must store. `value` is the word that may belong to it. */
  | { type: "fixed"; name: string; value?: string; isAttached?: boolean };

export interface FormArguments {
  /** The verb and the name of the task. */
  verbWords: string[];
  tokens: FormToken[];
}

interface ParsedOption<Result = FormToken> {
  tokens: Result[];
  wordCount: number;
}

/** The options that may vary. */
interface AllowList {
  switches: Set<string>;
  valueTests: Map<string, ValueTest | "path">;
  /** The readings of an option, of which the first that yields only listed options applies. */
  grammars: Grammar[];
}

const UNKNOWN_OPTION_GRAMMAR: Grammar = {
  syntax: "words",
  valueOptions: new Set(),
  switches: new Set(),
  unknownOptionsTakeValues: true,
};

export function listOptions(list: OptionList | undefined): string[] {
  return list?.split(" ") ?? [];
}

/** Returns undefined if `form` does not apply to `args`. */
export function parseFormArguments(
  form: CommandForm,
  args: string[],
  splitsClusters: boolean,
): FormArguments | undefined {
  for (const verb of form.verbs ?? [""]) {
    const head = parseVerb(form, verb, args);
    const tokens = head && parseTokens(form, args, head.nextIndex, splitsClusters);
    if (!tokens) continue;
    return meetsConditions(form, tokens)
      ? { verbWords: head.verbWords, tokens: [...head.tokens, ...tokens] }
      : undefined;
  }
  return undefined;
}

function meetsConditions(
  { withOption, withoutOption, requiredOperands }: CommandForm,
  tokens: FormToken[],
): boolean {
  const names = tokens.flatMap((token) => (token.type === "operand" ? [] : token.name));
  return (
    (!withOption || listOptions(withOption).some((option) => names.includes(option))) &&
    !listOptions(withoutOption).some((option) => names.some((name) => mayContainOption(name, option))) &&
    tokens.every((token) => token.type !== "operand" || requiredOperands?.test(token.text) !== false)
  );
}

/** Only `globalOptions` may precede the verb: any other option could take the verb as its value, or not take its own. */
function parseVerb(
  { globalOptions = {}, task }: CommandForm,
  verb: string,
  args: string[],
): (FormArguments & { nextIndex: number }) | undefined {
  const tests = verb
    .split(" ")
    .filter(Boolean)
    .map((word): ValueTest => (word === "*" ? /^@?\w[\w/-]*$/ : { test: (text) => text === word }));
  const head = { verbWords: [] as string[], tokens: [] as FormToken[], nextIndex: 0 };
  const allowList = compileAllowList([globalOptions], false);
  for (const expected of task ? [...tests, task] : tests) {
    for (let option; (option = parseVaryingOption(allowList, args, head.nextIndex));) {
      head.tokens.push(...option.tokens);
      head.nextIndex += option.wordCount;
    }
    const word = args[head.nextIndex++];
    if (word === undefined || !expected.test(word)) return undefined;
    head.verbWords.push(word);
  }
  return head;
}

function parseTokens(
  form: CommandForm,
  args: string[],
  startIndex: number,
  splitsClusters: boolean,
): FormToken[] | undefined {
  const tokens: FormToken[] = [];
  const allowList = compileAllowList([form, form.globalOptions ?? {}], splitsClusters);
  let haveOptionsEnded = false;
  for (let index = startIndex; index < args.length;) {
    const text = args[index]!;
    if (!text.startsWith("-")) tokens.push({ type: "operand", text, index: index++ });
    else if (haveOptionsEnded) return undefined;
    else if (text === "--") {
      haveOptionsEnded = !form.forwardsArguments;
      tokens.push({ type: "varying", name: text });
      index++;
    } else {
      const option = parseOption(form, allowList, args, index);
      tokens.push(...option.tokens);
      index += option.wordCount;
    }
  }
  return tokens;
}

function parseOption(form: CommandForm, allowList: AllowList, args: string[], index: number): ParsedOption {
  const text = args[index]!;
  if (listOptions(form.previewSwitches).includes(text))
    return { tokens: [{ type: "preview", name: text }], wordCount: 1 };
  if (listOptions(form.fixedSwitches).includes(text))
    return { tokens: [{ type: "fixed", name: text }], wordCount: 1 };
  const varying = parseVaryingOption(allowList, args, index);
  if (varying) return varying;

  const { name, value, isAttached } = parseUnknownOption(args, index);
  if (value !== undefined)
    return { tokens: [{ type: "fixed", name, value, isAttached }], wordCount: isAttached ? 1 : 2 };
  // Its arity is unknown, so a following option may be its value, and is stored although it could vary.
  const nextText = args[index + 1] ?? "";
  const nextName = parseUnknownOption(args, index + 1).name;
  const isNextVarying = nextText === "--" || parseVaryingOption(allowList, args, index + 1);
  const names = isNextVarying
    ? [name, allowList.switches.has(nextText) || allowList.valueTests.has(nextName) ? nextName : nextText]
    : [name];
  return { tokens: names.map((word) => ({ type: "fixed", name: word })), wordCount: 1 };
}

function parseUnknownOption(
  args: string[],
  index: number,
): { name: string; value?: string; isAttached?: boolean } {
  const [token] = tokenizeOption(args, index, UNKNOWN_OPTION_GRAMMAR)?.tokens ?? [];
  return token?.type === "option" ? { ...token, value: token.value?.text } : { name: args[index]! };
}

/** Returns undefined unless each option in `args[index]` is listed, with a value that its test accepts. */
function parseVaryingOption(
  { switches, valueTests, grammars }: AllowList,
  args: string[],
  index: number,
): ParsedOption | undefined {
  const toVaryingToken = (token: Token<Argument>): FormToken | undefined => {
    if (token.type !== "option") return undefined;
    const { name, value } = token;
    if (!value) return switches.has(name) ? { type: "varying", name } : undefined;
    const valueTest = valueTests.get(name);
    if (valueTest === "path") return { type: "varying", name, path: value.text };
    return valueTest?.test(value.text) ? { type: "varying", name } : undefined;
  };
  for (const grammar of grammars) {
    const parsed = tokenizeOption(args, index, grammar);
    const tokens = parsed?.tokens.map(toVaryingToken);
    if (tokens?.every((token) => token !== undefined)) return { tokens, wordCount: parsed!.wordCount };
  }
  return undefined;
}

/** Returns the tokens of `args[index]`, and of the next word if that is its value. */
function tokenizeOption(
  args: string[],
  index: number,
  grammar: Grammar,
): ParsedOption<Token<Argument>> | undefined {
  const words = toArguments(args.slice(index, index + 2));
  // In `-a=b`, `=` may be part of the value.
  if (words.length === 0 || (grammar.syntax === "words" && /^-.?=/.test(words[0]!.text))) return undefined;
  const alone = parseArguments(words.slice(0, 1), grammar, sliceArgument).tokens;
  const { tokens } = parseArguments(words, grammar, sliceArgument);
  return tokens.length === alone.length
    ? { tokens, wordCount: words.length }
    : { tokens: alone, wordCount: 1 };
}

function compileAllowList(lists: FormOptions[], splitsClusters: boolean): AllowList {
  const switches = new Set(lists.flatMap((list) => listOptions(list.switches)));
  const valueTests: AllowList["valueTests"] = new Map();
  for (const [names, valueTest] of lists.flatMap(({ values = {} }) => Object.entries(values)))
    for (const name of listOptions(names)) if (!valueTests.has(name)) valueTests.set(name, valueTest);
  const valueOptions = new Set([...valueTests.keys()].filter((name) => !switches.has(name)));
  const grammars: Grammar[] = [{ syntax: "words", switches, valueOptions }];
  // In a cluster, an option that is in both lists takes a value if there is a valid one.
  if (splitsClusters)
    for (const names of [new Set(valueTests.keys()), valueOptions])
      grammars.push({ syntax: "getopt", switches, valueOptions: names });
  return { switches, valueTests, grammars };
}
