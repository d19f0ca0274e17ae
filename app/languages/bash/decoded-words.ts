import { listPatternArguments } from "../../analysis/effects/argument-selection.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { getSoleExpansion, resolveStaticText } from "../../analysis/graph/static-text.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { tryParseJson } from "../../text/errors.ts";
import { isConnectionString } from "../../text/connection-strings.ts";
import { type DecodedWord, EXPANSION_MARK } from "../../text/masking-regions.ts";
import { classifySecretName } from "../../text/secret-names.ts";
import type { Span } from "../../text/span.ts";
import { UNKNOWN_FORMAT } from "../../text/text-format.ts";
import { getFileFormat, getLanguageFormat } from "../formats/formats.ts";
import { getFileLanguage } from "../../text/language-names.ts";
import { listCredentialWrites } from "./credential-writes.ts";
import { listDeclaredSecrets } from "./declared-secrets.ts";
import { listNamedArguments } from "./named-arguments.ts";

type WordTraits = Partial<Omit<DecodedWord, "text" | "getSourceSpans">>;

const PARAMETER_DEFAULT = /\$\{(\w+):?[-=]$/;
const MAX_SHORT_WORD_LENGTH = 5;

/** Lists the words of `script`, each with what its position implies about secrets. */
export function listDecodedWords(graph: DataFlowGraph, script: string): DecodedWord[] {
  const traitsByWord = new Map<ShellWord, WordTraits>();
  const addTraits = (word: ShellWord, traits: WordTraits): void => {
    // A word that was sliced or joined shares its fragments with the words that the script has.
    for (const { owner } of word.fragments)
      if (owner) traitsByWord.set(owner, Object.assign(traitsByWord.get(owner) ?? {}, traits));
  };
  const addFlowTraits = (flow: FlowNode, traits: WordTraits): void => {
    for (const text of resolveStaticText(flow, graph, { start: 0, end: 0 }).texts) addTraits(text, traits);
  };
  const derivedWords: DecodedWord[] = [];

  const addNamedWord = (word: ShellWord, traits: WordTraits & { name: string }): void => {
    derivedWords.push(toDecodedWord(word, traits, false));
    if (!getSoleExpansion(word) || classifySecretName(traits.name.slice(-80))?.storage !== "any") return;
    // In `PASSWORD=${1:-value}` and `--password "$P"`, the secret is a value of the expansion.
    const certainty = (traits.certainty ?? "certain") === "certain" ? "likely" : traits.certainty;
    for (const text of resolveStaticText(word, graph, word).texts)
      derivedWords.push(toDecodedWord(text, { ...traits, certainty }, false));
  };

  // A task runner also takes its variables from the environment.
  const isInterpolated = graph.invocations.some(interpolatesVariables);
  for (const { name, value } of graph.assignments) addNamedWord(value, { name, isInterpolated });
  // With `isPattern`, the display level ignores this copy of the word.
  for (const [word, credentialRole] of listCredentialWrites(graph))
    derivedWords.push(toDecodedWord(word, { credentialRole, isPattern: true }, false));
  const paths = new Set(graph.targets.map(({ value }) => value));
  for (const invocation of graph.invocations) {
    const isRunner = interpolatesVariables(invocation);
    if (isRunner) for (const word of invocation.args) addTraits(word, { isInterpolated: true });
    for (const { word, name, certainty } of listNamedArguments(invocation))
      if (!word.isReparsed && !(certainty === "possible" && paths.has(word)))
        addNamedWord(word, { name, certainty, isInterpolated: isRunner });
    for (const word of listPatternArguments(invocation)) addTraits(word, { isPattern: true });
    if (hasBehavior(invocation, "queries-database") && !/^(?:redis|valkey)-cli$/.test(invocation.name))
      for (const word of [
        ...invocation.args.filter(({ text }) => text.includes(" ") && !isConnectionString(text)),
        invocation.stdin,
      ])
        if (word) addFlowTraits(word, { format: getLanguageFormat("sql") });
    for (const [word, declaredSecret, certainty] of listDeclaredSecrets(invocation, graph))
      derivedWords.push(toDecodedWord(word, { declaredSecret, certainty }, false));
  }
  for (const { language, texts } of graph.executions)
    if (language !== "shell")
      for (const text of texts) addTraits(text, { format: getLanguageFormat(language) });
  for (const { access, value } of graph.targets) {
    const content = access === "write" && graph.findWrittenFile(value);
    const isAppended = />>\s*$/.test(script.slice(Math.max(0, value.start - 4), value.start));
    if (!content) continue;
    addFlowTraits(content, {
      format: getFileFormat(value.text, isAppended ? "fragment" : "whole"),
      isInterpolated: /^(?:bash|make|dockerfile|cmd)$/.test(getFileLanguage(value.text) ?? ""),
    });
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

/** Whether `invocation` substitutes its variables into the text of shell commands, as make does. */
function interpolatesVariables({ name, spec }: Invocation): boolean {
  return /^(?:makefile|justfile)$/.test(spec?.tasks?.format ?? "") || name === "task";
}

function getDefaultTraits({ start, text }: ShellWord, script: string): WordTraits {
  const name = /[-=]/.test(script[start - 1] ?? "")
    ? PARAMETER_DEFAULT.exec(script.slice(Math.max(0, start - 90), start))?.[1]
    : undefined;
  if (name) return { name, certainty: "likely" };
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
  const {
    format = UNKNOWN_FORMAT,
    name,
    certainty,
    isInterpolated,
    credentialRole,
    isPattern,
    declaredSecret,
  } = traits;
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
  return {
    text,
    format,
    unquotedLength,
    name,
    certainty,
    isInterpolated,
    credentialRole,
    isPattern,
    declaredSecret,
    getSourceSpans,
  };
}
