import { listPatternArguments } from "../../analysis/effects/argument-selection.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { tryParseJson } from "../../text/errors.ts";
import { type DecodedWord, EXPANSION_MARK } from "../../text/masking-regions.ts";
import type { Span } from "../../text/span.ts";
import { type TextFormat, UNKNOWN_FORMAT } from "../../text/text-format.ts";
import { getFileFormat, getLanguageFormat } from "../formats/formats.ts";
import { listDeclaredSecrets } from "./declared-secrets.ts";

type WordTraits = Partial<Omit<DecodedWord, "text" | "getSourceSpans">>;

const PARAMETER_DEFAULT = /\$\{(\w+):?[-=]$/;
const MAX_SHORT_WORD_LENGTH = 5;
const NAME = /^[\w.:/@-]{2,120}$/;
const OPTION = /^--[a-z][\w-]*(?:=|$)|^-[a-zA-Z]{1,12}$/;

/** Lists the words of `script`, each with what its position implies about secrets. */
export function listDecodedWords(graph: DataFlowGraph, script: string): DecodedWord[] {
  const traitsByWord = new Map<ShellWord, WordTraits>();
  const addTraits = (word: ShellWord, traits: WordTraits): void => {
    // A word that was sliced or joined shares its fragments with the words that the script has.
    for (const { owner } of word.fragments)
      if (owner) traitsByWord.set(owner, Object.assign(traitsByWord.get(owner) ?? {}, traits));
  };
  const setFormat = (flow: FlowNode, format: TextFormat): void => {
    for (const text of resolveStaticText(flow, graph, { start: 0, end: 0 }).texts)
      addTraits(text, { format });
  };
  const derivedWords: DecodedWord[] = [];

  for (const { name, value } of graph.assignments) derivedWords.push(toDecodedWord(value, { name }, false));
  for (const invocation of graph.invocations) {
    for (const [word, name] of listNamedArguments(invocation)) addTraits(word, { name });
    for (const word of listPatternArguments(invocation)) addTraits(word, { isPattern: true });
    if (hasBehavior(invocation, "queries-database"))
      for (const word of [...invocation.args.filter(({ text }) => text.includes(" ")), invocation.stdin])
        if (word) setFormat(word, getLanguageFormat("sql"));
    for (const [word, declaredSecret] of listDeclaredSecrets(invocation, graph))
      derivedWords.push(toDecodedWord(word, { declaredSecret }, false));
  }
  for (const { language, texts } of graph.executions)
    if (language !== "shell")
      for (const text of texts) addTraits(text, { format: getLanguageFormat(language) });
  for (const { access, value } of graph.targets) {
    const content = access === "write" && graph.findWrittenFile(value);
    const isAppended = />>\s*$/.test(script.slice(Math.max(0, value.start - 4), value.start));
    if (content) setFormat(content, getFileFormat(value.text, isAppended ? "fragment" : "whole"));
  }

  // A short word has no room for a name and a value, so only its position can make it a secret.
  const words = graph.values.filter(
    (word) =>
      (!word.isReparsed || graph.problems.length > 0) &&
      (word.text.length > MAX_SHORT_WORD_LENGTH || traitsByWord.has(word)),
  );
  return derivedWords.concat(
    words.map((word) => toDecodedWord(word, traitsByWord.get(word) ?? getDefaultTraits(word, script), true)),
  );
}

/** Lists each argument that follows its name, as in `--password VALUE` and `config set api_key VALUE`. */
function listNamedArguments({ args, commands, spec }: Invocation): [ShellWord, string][] {
  const { wraps, attachedValueOptions = [] } = commands.at(-1)!;
  const named: [ShellWord, string][] = [];
  for (let index = 1; index < args.length; index++) {
    const word = args[index]!;
    const name = args[index - 1]!.text;
    if (!NAME.test(name) || OPTION.test(word.text)) continue;
    // In `-psecret`, the text after the option is its value. A wrapped command has its own invocation.
    if (
      attachedValueOptions.includes(name.slice(0, 2)) ||
      (wraps?.operands === "command" && !name.startsWith("--"))
    )
      continue;
    if (name.startsWith("-") || isSettingName(args, index - 1) || (!spec && name === "password" && index > 1))
      named.push([word, name]);
  }
  return named;
}

/** Whether `args[index]` follows `set` or `config`. In `secret set NAME`, what follows the name is not its value. */
function isSettingName(args: ShellWord[], index: number): boolean {
  const verbIndex = args[index - 1]?.text.startsWith("-") ? index - 2 : index - 1;
  return /^(?:set|config)$/.test(args[verbIndex]?.text ?? "") && args[verbIndex - 1]?.text !== "secret";
}

function getDefaultTraits({ start, text }: ShellWord, script: string): WordTraits {
  const name = /[-=]/.test(script[start - 1] ?? "")
    ? PARAMETER_DEFAULT.exec(script.slice(Math.max(0, start - 90), start))?.[1]
    : undefined;
  if (name) return { name, isDefault: true };
  return isJson(text) ? { format: getLanguageFormat("json") } : {};
}

function isJson(text: string): boolean {
  return /^\s*[{[]\s*["{]/.test(text) && tryParseJson(text) !== undefined;
}

function toDecodedWord(word: ShellWord, traits: WordTraits, isWholeWord: boolean): DecodedWord {
  const { fragments } = word;
  const offsets = [0];
  let text = "";
  for (const { kind, text: part } of fragments) {
    text += kind === "expansion" ? EXPANSION_MARK.repeat(part.length) : part;
    offsets.push(text.length);
  }
  const quotedIndex = fragments.findIndex(({ quoted }) => quoted);
  const { format = UNKNOWN_FORMAT, name, isDefault, isPattern, declaredSecret } = traits;
  const unquotedLength = isWholeWord && word.word ? offsets.at(quotedIndex)! : 0;
  let index = 0;
  const getSourceSpans = ({ start, end }: Span): Span[] => {
    const spans: Span[] = [];
    // Successive spans are mostly in order, so the search resumes at the previous fragment.
    while (index > 0 && offsets[index]! > start) index--;
    while (offsets[index + 1]! <= start) index++;
    for (let next = index; next < fragments.length && offsets[next]! < end; next++) {
      const fragment = fragments[next]!;
      const shift = fragment.start - offsets[next]!;
      if (fragment.kind === "decoded") spans.push(fragment);
      else if (fragment.kind !== "expansion")
        spans.push({
          start: Math.max(fragment.start, start + shift),
          end: Math.min(fragment.end, end + shift),
        });
    }
    return spans;
  };
  return { text, format, unquotedLength, name, isDefault, isPattern, declaredSecret, getSourceSpans };
}
