import { createStream } from "../../analysis/graph/model.ts";
import { getEnclosingSpan, sliceWord } from "../../analysis/graph/shell-words.ts";
import type { EffectRecorder, OutputPath } from "../code/effect-recorder.ts";
import {
  concatenate,
  createExpansion,
  createOpaque,
  createUnion,
  getStaticText,
  joinValues,
  listWords,
  type Value,
} from "../code/values.ts";
import { isSwitch, recordWindowsCommand } from "./commands.ts";

/** A line break, an operator, a redirection, or a word. A quote that is not closed ends with its line. */
const TOKEN = /\n|&&?|\|\|?|[()]|\d?>>?(?:&\d)?|<|(?:\^\r?[^]|"[^"\n]*"?|[^\s&|()<>^",;])+/g;
const WORD_PART =
  /\^\r?[^]|"|%%?~?[a-z]*\d|%([a-z_][\w()]{0,60})(?::[^%\n]{0,60})?%|!([a-z_]\w{0,60})!|%%?~?[a-z]\b/gi;
const LINE_CONTINUATION = /^\^\r?\n$/;
const COMPARISON = /^(?:==|equ|neq|lss|leq|gtr|geq)$/i;

interface CommandState {
  words: Value[];
  input?: Value;
  outputPaths: OutputPath[];
}

/** Reads a cmd command line or batch file. */
export function readCmd(recorder: EffectRecorder): void {
  new CmdReader(recorder).readScript();
}

class CmdReader {
  readonly #recorder: EffectRecorder;
  readonly #variables = new Map<string, Value>();

  constructor(recorder: EffectRecorder) {
    this.#recorder = recorder;
  }

  readScript(): void {
    const recorder = this.#recorder;
    const { text } = recorder;
    const pattern = new RegExp(TOKEN);
    let command: CommandState = { words: [], outputPaths: [] };
    let redirection: string | undefined;
    let groupDepth = 0;
    // The words of `for %i in (…)`, while its list is being read.
    let loop: Value[] | undefined;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { 0: token, index: from } = match;
      const to = from + token.length;
      const keyword = getStaticText(command.words[0])?.toLowerCase();
      if (command.words.length === 0 && /^@?(?:rem$|:)/i.test(token)) {
        pattern.lastIndex = text.includes("\n", to) ? text.indexOf("\n", to) : text.length;
        recorder.recordToken(from, pattern.lastIndex, "comment");
      } else if (token === "(" && keyword === "for" && !loop) {
        loop = command.words;
        command = { words: [], outputPaths: [] };
      } else if (token === ")" && loop) {
        this.#bindLoopVariable(loop, command.words);
        loop = undefined;
        command = { words: [], outputPaths: [] };
      } else if (
        (token === "(" && keyword && !/^(?:if|else|do)$/.test(keyword)) ||
        (token === ")" && groupDepth === 0)
      ) {
        // Outside a block, a parenthesis is text.
        continue;
      } else if (LINE_CONTINUATION.test(token)) {
        continue;
      } else if (/^[\n&|()]/.test(token)) {
        if (loop) continue;
        groupDepth += token === "(" ? 1 : token === ")" ? -1 : 0;
        recorder.recordToken(from, to, "operator");
        const output = this.#runCommand(command);
        command = { words: [], outputPaths: [], input: token === "|" ? output : undefined };
      } else if (/^(?:\d?>|<)/.test(token)) {
        recorder.recordToken(from, to, "operator");
        redirection = token.includes("&") ? undefined : token;
      } else {
        const word = this.#readWord(
          command.words.length === 0 && token.startsWith("@") ? from + 1 : from,
          to,
        );
        if (!redirection) command.words.push(word);
        else if (redirection === "<")
          command.input = createExpansion("{input}", word.word, recorder.readFile(word));
        else if (!/^nul$/i.test(word.word.text))
          command.outputPaths.push({ path: word, isAppend: redirection.includes(">>") });
        if (token.startsWith('"')) recorder.recordToken(from, to, "string");
        else if (!redirection && command.words.length === 1) recorder.recordToken(from, to, "program");
        else if (isSwitch(word)) recorder.recordToken(from, to, "flag");
        redirection = undefined;
      }
    }
    this.#runCommand(command);
  }

  #readWord(from: number, to: number): Value {
    const recorder = this.#recorder;
    const parts: Value[] = [];
    let offset = from;
    let isQuoted = false;
    for (const { 0: part, 1: name, 2: delayedName, index } of recorder.text
      .slice(from, to)
      .matchAll(WORD_PART)) {
      const start = from + index;
      if (part.startsWith("^") && isQuoted) continue;
      parts.push(recorder.readLiteral(offset, start));
      offset = start + (part.startsWith("^") && !part.endsWith("\n") ? 1 : part.length);
      if (part === '"') isQuoted = !isQuoted;
      else if (!part.startsWith("^")) parts.push(this.#readVariable(name ?? delayedName, start, offset));
    }
    return concatenate([...parts, recorder.readLiteral(offset, to)], recorder.getSpan(from, to));
  }

  /** `name` is undefined for a loop variable or a batch parameter. */
  #readVariable(name: string | undefined, from: number, to: number): Value {
    const recorder = this.#recorder;
    const label = recorder.text.slice(from, to);
    const span = recorder.getSpan(from, to);
    const assigned = this.#variables.get(name?.toLowerCase() ?? `%${label.at(-1)}`);
    if (assigned || !name) return assigned ?? createOpaque(`{${label}}`, span);
    return recorder.readEnvironmentVariable(/^cd$/i.test(name) ? "PWD" : name, span, `{${label}}`);
  }

  #bindLoopVariable(header: Value[], items: Value[]): void {
    const variable = header.at(-2)?.word;
    const name = /(\w)\}?$/.exec(variable?.text.slice(-3) ?? "")?.[1];
    if (!variable || !name || items.length === 0) return;
    const isParsed = header.some(({ word }) => /^\/[fl]$/i.test(word.text));
    this.#variables.set(
      `%${name}`,
      isParsed ? createOpaque(`{%${name}}`, variable) : createUnion(`{%${name}}`, variable, items),
    );
    // `for /f` runs a command in single quotes.
    const commandText = concatenate(
      items.flatMap((item) => [item, " "]),
      variable,
    ).word;
    if (isParsed && /^['`]/.test(commandText.text))
      this.#recorder.evaluateCode(
        "cmd",
        { word: sliceWord(commandText, 1, commandText.text.length - 2) },
        variable,
      );
  }

  /** Records `command`, and returns its output. */
  #runCommand({ words, input, outputPaths }: CommandState): Value | undefined {
    const recorder = this.#recorder;
    const argv = words.slice(skipPrefixes(words));
    const [program, ...args] = argv;
    let output = createStream();
    const span = program && getEnclosingSpan(listWords(argv), program.word);
    if (program && span) {
      const name = getStaticText(program)?.toLowerCase();
      if (name === "set") this.#assignVariable(args);
      else if (name === "echo") output = createStream([joinValues(args, " ", span).word]);
      if (name !== "set" && !name?.startsWith(":") && !recordWindowsCommand(argv, span, recorder))
        output = recorder.startProgram(argv, span, input);
    }
    for (const { path, isAppend } of outputPaths)
      recorder.writeFile(path, { content: output, replacesContent: !isAppend });
    return span && createExpansion("{output}", span, output);
  }

  #assignVariable(args: Value[]): void {
    const operands = args.filter((argument) => !isSwitch(argument));
    if (!operands[0]) return;
    const { word } = joinValues(operands, " ", getEnclosingSpan(listWords(operands), operands[0].word));
    const nameLength = word.text.indexOf("=");
    if (nameLength < 1) return;
    const name = word.text.slice(0, nameLength);
    this.#variables.set(
      name.toLowerCase(),
      operands.length < args.length
        ? createOpaque(`{%${name}%}`, word)
        : { word: sliceWord(word, nameLength + 1) },
    );
  }
}

/** Returns the index of the program in `words`, after any `if` condition, `else`, `do`, `call` or `start`. */
function skipPrefixes(words: Value[]): number {
  const getText = (index: number): string => words[index]?.word.text.slice(0, 300).toLowerCase() ?? "";
  let index = 0;
  for (;;) {
    const keyword = getText(index);
    if (!/^(?:if|else|do|call|start)$/.test(keyword)) return index;
    index++;
    if (keyword === "start")
      while (index < words.length && /^(?:\/\w+|)$|^[^\\/]* /.test(getText(index))) index++;
    if (keyword !== "if") continue;
    while (/^(?:\/i|not)$/.test(getText(index))) index++;
    index += /^(?:exist|defined|errorlevel)$/.test(getText(index))
      ? 2
      : COMPARISON.test(getText(index + 1))
        ? 3
        : 1;
  }
}
