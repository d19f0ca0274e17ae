/** Every option that is not a whole word ends at the first character that cannot be an option letter. */
const CLUSTER = /^-[\w#@?]*/;
/** An option with an attached value. A name that holds an expansion is not split. */
const ATTACHED_VALUE = /^[^=$`]*=/;

/** The name given to a bare count, as in `head -20`. It is part of stored rules. */
export const BARE_NUMBER_OPTION = "-N";

export interface Argument {
  text: string;
}

/** Returns `word` from the index `start` on. */
export type SliceArgument<Word> = (word: Word, start: number) => Word;

export interface Grammar {
  syntax: "getopt" | "separate-values" | "words" | "tar";
  valueOptions: ReadonlySet<string>;
  switches: ReadonlySet<string>;
  attachedValueOptions?: readonly string[];
  /** The long options that may be abbreviated. A prefix of several stands for the first. */
  abbreviableOptions?: readonly string[];
  acceptsBareNumber?: boolean;
  acceptsPlusOptions?: boolean;
  /** An unknown option takes the next argument as its value, unless that begins with a dash. */
  unknownOptionsTakeValues?: boolean;
  /** After this many operands, the next operand and all that follows it are operands, as a wrapper's command is. */
  leadingOperandCount?: number;
  /** Parsing ends at a first operand that is one of these. */
  subcommands?: { has: (name: string) => boolean };
}

export type Token<Word> =
  /** `isAbbreviated`: only a prefix of `name` was written. */
  | { type: "option"; name: string; value?: Word; isAttached?: boolean; isAbbreviated?: boolean }
  /** `mayBeValue`: it comes before every certain operand, directly after an option of unknown arity. */
  | { type: "operand"; word: Word; mayBeValue: boolean }
  | { type: "double-dash" };

export interface ParsedArguments<Word> {
  tokens: Token<Word>[];
  /** The index of the subcommand at which parsing ended. */
  subcommandIndex?: number;
}

/** Splits `words`, from the index `start` on, into options, values and operands. */
export function parseArguments<Word extends Argument>(
  words: readonly Word[],
  grammar: Grammar,
  slice: SliceArgument<Word>,
  start = 0,
): ParsedArguments<Word> {
  const { syntax, valueOptions, switches, leadingOperandCount = Infinity } = grammar;
  const tokens: Token<Word>[] = [];
  let index = start;
  let operandCount = 0;
  let hasCertainOperand = false;
  let haveOptionsEnded = false;

  const addOption = (name: string, isAbbreviated = false): void => {
    const next = words[index];
    const guessesValue =
      grammar.unknownOptionsTakeValues && !switches.has(name) && !next?.text.startsWith("-");
    const takesValue = valueOptions.has(name) || guessesValue;
    tokens.push({ type: "option", name, value: takesValue ? next : undefined, isAbbreviated });
    if (takesValue) index++;
  };
  const addCluster = (word: Word): void => {
    const { text } = word;
    const letterCount = CLUSTER.exec(text)![0].length;
    for (let offset = 1; offset < letterCount; offset++) {
      const name = `-${text.charAt(offset)}`;
      const acceptsValue = valueOptions.has(name) || grammar.attachedValueOptions?.includes(name);
      if (acceptsValue && isAttachedValue(text.slice(offset + 1), syntax)) {
        tokens.push({ type: "option", name, value: slice(word, offset + 1), isAttached: true });
        return;
      }
      addOption(name);
    }
    if (letterCount < text.length) tokens.push({ type: "option", name: `-${text.slice(letterCount)}` });
  };

  if (syntax === "tar" && /^[a-zA-Z]+$/.test(words[index]?.text ?? "")) {
    for (const letter of words[index++]!.text) addOption(`-${letter}`);
  }
  while (index < words.length) {
    const word = words[index++]!;
    const { text } = word;
    const isDeclared = valueOptions.has(text) || switches.has(text);
    const hasOptionPrefix = text.startsWith("-") || (grammar.acceptsPlusOptions && text.startsWith("+"));
    if (haveOptionsEnded || !(isDeclared || (hasOptionPrefix && text.length > 1))) {
      if (!hasCertainOperand && grammar.subcommands?.has(text)) return { tokens, subcommandIndex: index - 1 };
      const mayBeValue: boolean = !hasCertainOperand && hasUnknownArity(tokens.at(-1), switches);
      tokens.push({ type: "operand", word, mayBeValue });
      hasCertainOperand ||= !mayBeValue;
      haveOptionsEnded ||= ++operandCount > leadingOperandCount;
    } else if (text === "--" && syntax !== "words") {
      tokens.push({ type: "double-dash" });
      haveOptionsEnded = true;
    } else if (isDeclared || text.startsWith("+")) addOption(text);
    else if (grammar.acceptsBareNumber && /^-\d+$/.test(text)) addOption(BARE_NUMBER_OPTION);
    else if (syntax === "words" || text.startsWith("--")) {
      const prefix = ATTACHED_VALUE.exec(text)?.[0];
      const written = prefix?.slice(0, -1) ?? text;
      const name = expandAbbreviation(written, grammar);
      const isAbbreviated = name !== written;
      if (prefix === undefined) addOption(name, isAbbreviated);
      else
        tokens.push({
          type: "option",
          name,
          value: slice(word, prefix.length),
          isAttached: true,
          isAbbreviated,
        });
    } else addCluster(word);
  }
  return { tokens };
}

function expandAbbreviation(name: string, { abbreviableOptions }: Grammar): string {
  if (!abbreviableOptions || name.length < 3 || abbreviableOptions.includes(name)) return name;
  return abbreviableOptions.find((option) => option.startsWith(name)) ?? name;
}

/** Whether `suffix`, which follows an option letter that takes a value, is that value instead of further letters. */
function isAttachedValue(suffix: string, syntax: Grammar["syntax"]): boolean {
  return syntax === "separate-values" ? /^\d+$/.test(suffix) : suffix !== "";
}

function hasUnknownArity<Word>(token: Token<Word> | undefined, switches: ReadonlySet<string>): boolean {
  return token?.type === "option" && token.value === undefined && !switches.has(token.name);
}

export function toArguments(texts: readonly string[]): Argument[] {
  return texts.map((text) => ({ text }));
}

export function sliceArgument({ text }: Argument, start: number): Argument {
  return { text: text.slice(start) };
}
