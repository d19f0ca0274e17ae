// Lists what a request starts, with the arguments that each program will get.
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { CodeExecution, Invocation } from "../analysis/graph/model.ts";
import { REBINDS_ARGUMENTS, type ShellValue } from "../analysis/graph/shell-state.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { analyzeBashScript } from "../languages/bash/analyzer.ts";
import { normalizeProgramName } from "../programs/registry.ts";
import type { ArgumentFact, InvocationFact } from "../protocol/request-facts.ts";
import { getAnalyzedLanguage } from "../text/language-names.ts";
import { getBaseName } from "../text/paths.ts";
import { quoteShellWord } from "../text/quoting.ts";
import type { RequestContent } from "./assessment.ts";
import { ANY_ARGUMENTS, ArgumentExpander, MAX_WORD_LENGTH, toScriptArgument } from "./argument-expander.ts";
import { type AliasSettings, expandGitAlias } from "./git-aliases.ts";
import type { Operation } from "./operations.ts";
import type { Definition, Step } from "./scripts/definition.ts";
import { listFileOperands } from "./scripts/launches.ts";
import type { WalkContext } from "./walk-context.ts";

const MAX_DEFINITION_TEXT_LENGTH = 256 * 1024;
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

/** Lists every start of a program in the request's script, and then the tasks and scripts that it follows. */
export function listInvocations(
  { subject, scripts }: RequestContent,
  operations: readonly Operation[] = [],
  { aliasSettings, definitionTexts = new Set() }: Partial<WalkContext> = {},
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
      ...listDefinitionFacts(script),
      ...steps.flatMap(({ step, textAnalysis }) => listFacts(textAnalysis, step, script.shellState.args)),
    ]),
    ...listDefinitionTextFacts(definitionTexts),
  ];
}

/** Omits the longest of `texts` as far as they exceed `MAX_DEFINITION_TEXT_LENGTH` together. */
function listDefinitionTextFacts(texts: ReadonlySet<string>): InvocationFact[] {
  let totalLength = 0;
  return [...texts]
    .sort((a, b) => a.length - b.length)
    .filter(({ length }) => (totalLength += length) <= MAX_DEFINITION_TEXT_LENGTH)
    .map((definitionText) => ({ program: "", args: [], definitionText }));
}

function listDefinitionFacts({ kind, name, path, relation, shellState }: Definition): InvocationFact[] {
  if (kind === "file")
    return [{ program: normalizeProgramName(path), args: (shellState.args ?? []).map(toScriptArgument) }];
  const program =
    kind === "script" || kind === "task"
      ? TASK_RUNNERS.find(([pattern]) => pattern.test(getBaseName(path)))?.[1]
      : { target: "make", recipe: "just" }[kind as string];
  // A target without a recipe is not followed, but its prerequisites name it.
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
  const expander = new ArgumentExpander(graph, context?.scriptArgs);
  const unreadCode = graph.executions.filter(isUnread);
  const computedPrograms = new Set<unknown>(
    unreadCode.flatMap(({ via, span }) => (via === "program" ? span : [])),
  );
  const isMisparsed =
    graph.problems.length > 0 || graph.code.findings.some(({ code }) => code === "unparsed");
  const hasUnreadCode =
    isMisparsed || graph.code.runsUnknownCode || unreadCode.length > computedPrograms.size;
  const writtenNames = new Set(
    graph.targets.flatMap(({ access, value }) => (access === "write" ? getBaseName(value.text) : [])),
  );
  let mentions: string[] | undefined;
  const toUnknownProgram = (args: ArgumentFact[]): InvocationFact => {
    mentions ??= listMentions(text, isMisparsed ? [] : graph.invocations);
    return { program: "", args, mentions };
  };

  const facts = graph.invocations.flatMap((invocation): InvocationFact[] => {
    const { name, program, start } = invocation;
    const args = expander.expandArguments(invocation.args, invocation);
    if (computedPrograms.has(program)) return [{ program: name, args }, toUnknownProgram(args)];
    const alias = name === "git" ? expandGitAlias(args, context?.aliasSettings?.get(invocation)) : undefined;
    const files = listFileOperands(invocation, graph);
    const scriptFiles = files.filter(({ role }) => role === "script");
    // A file that the text writes may be a copy of any script that it names, and so may one that `xargs` supplies.
    const runsOtherScript =
      files.some(({ word }) => writtenNames.has(getBaseName(word.text))) ||
      (invocation.argumentSource && invocation.spec?.interpreter && invocation.operands.length === 0);
    return [
      { program: name, args, pushIndexes: context?.pushIndexes?.get(start) },
      ...(runsOtherScript
        ? [toUnknownProgram(files[0] ? expander.expandArguments(files[0].args, invocation) : [])]
        : []),
      ...(alias ? listAliasInvocations(alias, context !== undefined) : []),
      ...scriptFiles.map(({ word, args: scriptArgs }): InvocationFact => {
        const [file] = expander.expandWord(word);
        const fileName = normalizeProgramName(file?.text ?? "");
        const values = expander.expandArguments(scriptArgs, invocation);
        return /[$`*?{]/.test(fileName) ? toUnknownProgram(values) : { program: fileName, args: values };
      }),
    ];
  });
  return hasUnreadCode ? [...facts, toUnknownProgram([ANY_ARGUMENTS])] : facts;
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
  for (const { 0: word, index } of text.matchAll(/[\w.+*-]+/g))
    if (word.length <= MAX_WORD_LENGTH && !programEnds.has(index + word.length))
      mentions.add(word.toLowerCase());
  return [...mentions];
}
