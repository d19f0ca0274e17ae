// Splits a command's arguments according to a `CommandForm`, without accessing the disk.
import { findProgramSpec } from "../programs/registry.ts";
import type { CommandForm, FormOptions, OptionList, ValueTest } from "../programs/rule-spec.ts";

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

interface ParsedOption {
  tokens: FormToken[];
  wordCount: number;
}

export function listForms(program: string): CommandForm[] {
  const forms = findProgramSpec(program)?.rules?.forms ?? [];
  return forms.filter(({ programs }) => programs?.includes(program) ?? true);
}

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
    const hasOption = (list: OptionList | undefined): boolean =>
      tokens.some((token) => token.type !== "operand" && listOptions(list).includes(token.name));
    if ((form.withOption && !hasOption(form.withOption)) || hasOption(form.withoutOption)) return undefined;
    if (tokens.some((token) => token.type === "operand" && form.requiredOperands?.test(token.text) === false))
      return undefined;
    return { verbWords: head.verbWords, tokens: [...head.tokens, ...tokens] };
  }
  return undefined;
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
  for (const expected of task ? [...tests, task] : tests) {
    for (let option; (option = parseKnownOption([globalOptions], args, head.nextIndex));) {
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
      const option = parseOption(form, args, index, splitsClusters);
      tokens.push(...option.tokens);
      index += option.wordCount;
    }
  }
  return tokens;
}

function parseOption(
  form: CommandForm,
  args: string[],
  index: number,
  splitsClusters: boolean,
): ParsedOption {
  const text = args[index]!;
  if (listOptions(form.previewSwitches).includes(text))
    return { tokens: [{ type: "preview", name: text }], wordCount: 1 };
  if (listOptions(form.fixedSwitches).includes(text))
    return { tokens: [{ type: "fixed", name: text }], wordCount: 1 };
  const grammars = [form, form.globalOptions ?? {}];
  const known =
    parseKnownOption(grammars, args, index) ?? (splitsClusters && parseCluster(grammars, args, index));
  if (known) return known;
  const [name, attachedValue] = splitOption(text);
  if (attachedValue !== undefined)
    return { tokens: [{ type: "fixed", name, value: attachedValue, isAttached: true }], wordCount: 1 };
  // The arity of the option is unknown, so the next word is stored with it. An option is also parsed on its own.
  const value = args[index + 1];
  if (value?.startsWith("-") && parseKnownOption(grammars, args, index + 1))
    return {
      tokens: [name, splitOption(value)[0]].map((word) => ({ type: "fixed", name: word })),
      wordCount: 1,
    };
  if (value === undefined || value.startsWith("-")) {
    const isKnownNext =
      value === "--" || (value !== undefined && splitsClusters && parseCluster(grammars, args, index + 1));
    return {
      tokens: (isKnownNext ? [name, value] : [name]).map((word) => ({ type: "fixed", name: word })),
      wordCount: 1,
    };
  }
  return { tokens: [{ type: "fixed", name, value }], wordCount: 2 };
}

function parseKnownOption(grammars: FormOptions[], args: string[], index: number): ParsedOption | undefined {
  const text = args[index] ?? "";
  if (isSwitch(grammars, text)) return { tokens: [{ type: "varying", name: text }], wordCount: 1 };
  const [name, attachedValue] = splitOption(text);
  const token = parseValue(grammars, name, attachedValue ?? args[index + 1]);
  return token && { tokens: [token], wordCount: attachedValue === undefined ? 2 : 1 };
}

/** Parses a word such as `-xvs`, `-am` or `-j8`, if each letter is a varying option. */
function parseCluster(grammars: FormOptions[], args: string[], index: number): ParsedOption | undefined {
  const text = args[index]!;
  const tokens: FormToken[] = [];
  for (let offset = 1; offset < text.length; offset++) {
    const name = `-${text.charAt(offset)}`;
    const rest = text.slice(offset + 1);
    const token = parseValue(grammars, name, rest || args[index + 1]);
    if (token) return { tokens: [...tokens, token], wordCount: rest ? 1 : 2 };
    if (!isSwitch(grammars, name)) return undefined;
    tokens.push({ type: "varying", name });
  }
  return tokens.length > 0 ? { tokens, wordCount: 1 } : undefined;
}

function parseValue(grammars: FormOptions[], name: string, value: string | undefined): FormToken | undefined {
  const valueTest = findValueTest(grammars, name);
  if (valueTest === undefined || value === undefined) return undefined;
  if (valueTest === "path") return { type: "varying", name, path: value };
  return valueTest.test(value) ? { type: "varying", name } : undefined;
}

function isSwitch(grammars: FormOptions[], name: string): boolean {
  return grammars.some(({ switches }) => listOptions(switches).includes(name));
}

function findValueTest(grammars: FormOptions[], name: string): ValueTest | "path" | undefined {
  return grammars
    .flatMap(({ values = {} }) => Object.entries(values))
    .find(([names]) => listOptions(names).includes(name))?.[1];
}

/** Splits `--name=value`. A one-letter option is not split, since `=` would be part of its value. */
export function splitOption(text: string): [name: string, value?: string] {
  const separatorIndex = text.indexOf("=");
  return separatorIndex > 2 ? [text.slice(0, separatorIndex), text.slice(separatorIndex + 1)] : [text];
}
