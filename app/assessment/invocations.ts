// Lists what a request starts, with the arguments that each program will get.
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import {
  type CodeExecution,
  getPlaceholder,
  type Invocation,
  type ShellWord,
} from "../analysis/graph/model.ts";
import { REBINDS_ARGUMENTS, type ShellValue } from "../analysis/graph/shell-state.ts";
import { TEMPORARY_PATH_PREFIX, WordResolver } from "../analysis/paths/word-resolver.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { analyzeBashScript } from "../languages/bash/analyzer.ts";
import { normalizeProgramName } from "../programs/registry.ts";
import type { ArgumentFact, InvocationFact } from "../protocol/request-facts.ts";
import { hasWildcard, unescapeGlob } from "../text/globs.ts";
import { getAnalyzedLanguage } from "../text/language-names.ts";
import { getBaseName } from "../text/paths.ts";
import { quoteShellWord } from "../text/quoting.ts";
import type { RequestContent } from "./assessment.ts";
import { type AliasSettings, expandGitAlias } from "./git-aliases.ts";
import type { Operation } from "./operations.ts";
import type { Definition, Step } from "./scripts/definition.ts";
import { listFileOperands } from "./scripts/launches.ts";
import { hasUnquotedExpansion } from "./shell-text.ts";

const MAX_WORD_LENGTH = 1024;
const MAX_VALUE_COUNT = 16;
const ANY_ARGUMENTS: ArgumentFact = { text: "", candidates: ["*"], expandsTo: "words" };
/** In a language that has no reader, what may start a program. */
const PROCESS_CALL = /\b(?:system|exec\w*|popen\w*|spawn|qx)\b|%x|`/;
/** For a followed task, by the name of the file that defines it, a program that runs such tasks. */
const TASK_RUNNERS: [RegExp, string][] = [
  [/^package\.json$/, "npm"],
  [/^composer\.json$/, "composer"],
  [/^deno\.jsonc?$/, "deno"],
  [/^taskfile\./i, "task"],
  [/mise.*\.toml$/, "mise"],
  [/^pixi\.toml$/, "pixi"],
  [/^(?:pyproject|poe_tasks)\./, "poe"],
];

/** What is known about one text beyond its graph. */
interface TextContext {
  /** The indexes of the push operations, by the offset of their command. */
  pushIndexes: Map<number, number[]>;
  aliasSettings: AliasSettings | undefined;
  /** The value of `"$@"`. */
  scriptArgs: readonly ShellValue[] | undefined;
}

type WordExpander = (word: ShellWord) => ArgumentFact[];

/** Lists every start of a program in the request's script, and then the tasks and scripts that it follows. */
export function listInvocations(
  { subject, scripts }: RequestContent,
  operations: readonly Operation[] = [],
  aliasSettings?: AliasSettings,
): InvocationFact[] {
  const pushesByStep = Map.groupBy(
    [...operations.keys()].filter((index) => operations[index]!.type === "push"),
    (index) => operations[index]!.source.step,
  );
  const listFacts = (
    { source, analysis }: Readonly<TextAnalysis>,
    step?: Step,
    scriptArgs?: readonly ShellValue[],
  ): InvocationFact[] =>
    listTextInvocations(source.text, analysis?.graph, {
      pushIndexes: Map.groupBy(pushesByStep.get(step) ?? [], (index) => operations[index]!.source.start),
      aliasSettings,
      scriptArgs: scriptArgs && !REBINDS_ARGUMENTS.test(source.text) ? scriptArgs : undefined,
    });
  return [
    ...(subject.kind === "script" ? listFacts(subject.text) : []),
    ...scripts.flatMap(({ script, steps }) => [
      ...listTaskFacts(script),
      ...steps.flatMap(({ step, textAnalysis }) => listFacts(textAnalysis, step, script.shellState.args)),
    ]),
  ];
}

/** A target without a recipe is not followed, but its prerequisites name it. */
function listTaskFacts({ kind, name, path, relation }: Definition): InvocationFact[] {
  const program =
    kind === "script" || kind === "task"
      ? TASK_RUNNERS.find(([pattern]) => pattern.test(getBaseName(path)))?.[1]
      : { target: "make", recipe: "just" }[kind as string];
  const names = relation && kind !== "script" ? [name, relation.name] : [name];
  return program ? names.map((text) => ({ program, args: [{ text }], isTask: true })) : [];
}

/** Without `context`, `text` is the body of a git alias. */
function listTextInvocations(
  text: string,
  graph: DataFlowGraph | undefined,
  context?: TextContext,
): InvocationFact[] {
  if (!graph) return [{ program: "", args: [ANY_ARGUMENTS], mentions: listMentions(text, []) }];
  const resolver = new WordResolver(graph, { cwd: undefined, home: "~", maxValueCount: MAX_VALUE_COUNT });
  const expand: WordExpander = (word) =>
    word.text === "$@" && !word.isStatic && context?.scriptArgs
      ? context.scriptArgs.map((value) => (value === undefined ? ANY_ARGUMENTS : { text: value }))
      : expandWord(word, resolver);
  const unreadCode = graph.executions.filter(isUnread);
  const computedPrograms = new Set<unknown>(
    unreadCode.flatMap(({ via, span }) => (via === "program" ? span : [])),
  );
  const isMisparsed =
    graph.problems.length > 0 || graph.code.findings.some(({ code }) => code === "unparsed");
  const hasUnreadCode =
    isMisparsed || graph.code.runsUnknownCode || unreadCode.length > computedPrograms.size;
  const mentions =
    hasUnreadCode || computedPrograms.size > 0
      ? listMentions(text, isMisparsed ? [] : graph.invocations)
      : [];

  const facts = graph.invocations.flatMap((invocation): InvocationFact[] => {
    const { name, program, start } = invocation;
    const args = expandArguments(invocation.args, invocation, expand);
    if (computedPrograms.has(program))
      return [
        { program: name, args },
        { program: "", args, mentions },
      ];
    const alias = name === "git" ? expandGitAlias(args, context?.aliasSettings?.get(invocation)) : undefined;
    const scriptFiles = listFileOperands(invocation, graph).filter(({ role }) => role === "script");
    return [
      { program: name, args, pushIndexes: context?.pushIndexes?.get(start) },
      ...(alias ? listAliasInvocations(alias, context !== undefined) : []),
      ...scriptFiles.map(({ word, args: scriptArgs }): InvocationFact => {
        const [file] = expand(word);
        const fileName = normalizeProgramName(file?.text ?? "");
        const values = expandArguments(scriptArgs, invocation, expand);
        return file?.candidates && /[$`*?]/.test(fileName)
          ? { program: "", args: values, mentions: file.candidates.map(normalizeProgramName) }
          : { program: fileName, args: values };
      }),
    ];
  });
  return hasUnreadCode ? [...facts, { program: "", args: [ANY_ARGUMENTS], mentions }] : facts;
}

function listAliasInvocations(
  { args, script }: { args: ArgumentFact[]; script?: string },
  readsScript: boolean,
): InvocationFact[] {
  if (script === undefined) return [{ program: "git", args }];
  const text = [
    script,
    ...args.map((word) => (word.candidates ? "$UNKNOWN" : quoteShellWord(word.text))),
  ].join(" ");
  return listTextInvocations(text, readsScript ? analyzeBashScript(text).graph : undefined);
}

/** Whether `execution` may start programs that are not in the graph. A script file is followed instead. */
function isUnread({ via, complete, language, texts }: CodeExecution): boolean {
  if (via === "file") return false;
  if (language === "shell" || getAnalyzedLanguage(language)) return !complete;
  return texts.some(({ text }) => PROCESS_CALL.test(text));
}

/** Lists the words of `text`, except where they are the program of one of `invocations`, which is matched as such. */
function listMentions(text: string, invocations: readonly Invocation[]): string[] {
  const programEnds = new Set(invocations.flatMap(({ program }) => (program.isStatic ? program.end : [])));
  const mentions = new Set<string>();
  for (const { 0: word, index } of text.matchAll(/[\w.+-]+/g))
    if (word.length <= MAX_WORD_LENGTH && !programEnds.has(index + word.length))
      mentions.add(word.toLowerCase());
  return [...mentions];
}

/** Expands `words`, and adds what `xargs` or `find -exec` supplies to `invocation`. */
function expandArguments(words: ShellWord[], invocation: Invocation, expand: WordExpander): ArgumentFact[] {
  const args = words.flatMap(expand);
  const placeholder = getPlaceholder(invocation);
  if (placeholder === undefined) return args;
  if (!args.some(({ text }) => text.includes(placeholder))) return [...args, ANY_ARGUMENTS];
  const expandsTo = invocation.argumentSource!.kind === "call" ? "operand" : undefined;
  return args.map((word) =>
    word.text.includes(placeholder)
      ? { text: word.text, candidates: [word.text.replaceAll(placeholder, "*")], expandsTo }
      : word,
  );
}

function expandWord(word: ShellWord, resolver: WordResolver): ArgumentFact[] {
  const text = word.text.slice(0, MAX_WORD_LENGTH);
  if (word.fragments.every(({ kind }) => kind === "verbatim" || kind === "decoded")) return [{ text }];
  const { patterns, certainty } = resolver.resolveWord(word);
  const isSplit = hasUnquotedExpansion(word) || /^\$\{?(?:@|\w+\[@\])/.test(text);
  if (certainty === "unknown") {
    const candidate = word.fragments
      .map((fragment) => (fragment.kind === "expansion" || fragment.kind === "pattern" ? "*" : fragment.text))
      .join("");
    const isAnything = isSplit && /^\*+$/.test(candidate);
    return [
      {
        text,
        candidates: [candidate.slice(0, MAX_WORD_LENGTH)],
        expandsTo: isAnything ? "words" : undefined,
      },
    ];
  }
  if (certainty === "superset")
    return [{ text, candidates: patterns.map(toCandidate), expandsTo: isSplit ? "words" : undefined }];
  // A quoted word that is empty is still an argument.
  return (patterns.length > 0 || isSplit ? patterns : [""]).map((pattern) =>
    hasWildcard(pattern) || pattern.startsWith(TEMPORARY_PATH_PREFIX)
      ? { text: unescapeGlob(pattern), candidates: [toCandidate(pattern)], expandsTo: "operand" }
      : { text: unescapeGlob(pattern).slice(0, MAX_WORD_LENGTH) },
  );
}

/** Converts `glob` to a pattern that matches at least as much, and has no other wildcard than `*`. */
function toCandidate(glob: string): string {
  return glob
    .slice(0, MAX_WORD_LENGTH)
    .replaceAll(/\\(.)|\?|\[[^\]]*\]/gs, (_match, literal?: string) => literal ?? "*");
}
