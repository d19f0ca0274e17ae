import type { DirectoryChange, Invocation, ShellWord } from "../analysis/graph/model.ts";
import { WordResolver } from "../analysis/paths/word-resolver.ts";
import type { ScriptAssessment } from "../assessment/script-assessment.ts";
import { unescapeGlob } from "../text/globs.ts";
import type { FindingType } from "../findings/catalog.ts";
import type { ScriptAnalysis } from "../languages/analyzer.ts";
import type { InvocationFact, RequestFacts } from "../protocol/request-facts.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { CardWriter } from "./card-writer.ts";

const MAX_NAMED_PATHS = 64;
const MAX_WORD_LENGTH = 1024;
const LOSS_TYPES: readonly FindingType[] = [
  "deletes-unrecoverable",
  "deletes-many-unrecoverable",
  "overwrites-unrecoverable",
  "unchecked-loss",
  "discards-file-changes",
  "discards-unchecked-changes",
  "unchecked-targets",
];

export function collectRequestFacts(
  { subject, cwd = "" }: ApprovalRequest,
  writer: CardWriter,
  analysis: ScriptAnalysis | undefined,
  assessment: ScriptAssessment | undefined,
): RequestFacts {
  const graph = analysis?.graph;
  const followedGraphs =
    assessment?.scripts.flatMap(({ steps }) =>
      steps.flatMap(({ textAnalysis }) => textAnalysis.analysis?.graph ?? []),
    ) ?? [];
  const resolver =
    graph &&
    new WordResolver(graph, { cwd, home: writer.pathContext.home ?? "~", maxValueCount: MAX_NAMED_PATHS });
  const targets = graph?.targets.filter(({ access, location }) => access !== "contact" && !location) ?? [];
  const argumentWords = (graph?.invocations ?? []).flatMap(({ operands, directoryChange }) =>
    operands.map((value) => ({ value, directoryChange })),
  );
  const resolvePaths = (words: typeof argumentWords): string[] => [
    ...new Set(
      words.flatMap(({ value, directoryChange }) =>
        resolveWrittenPaths(resolver!, value, directoryChange, cwd),
      ),
    ),
  ];
  const editedPaths = (subject.kind === "edit" ? subject.changes : []).flatMap((change) =>
    change.action === "patch" && change.movedTo !== undefined ? [change.path, change.movedTo] : change.path,
  );
  const operationPaths = (assessment?.operations ?? []).flatMap((operation) =>
    operation.type === "file" && operation.access !== "read"
      ? [...operation.namedPaths, ...operation.paths]
      : [],
  );
  return {
    invocations: [graph, ...followedGraphs].flatMap(
      (other) => other?.invocations.map(toInvocationFact) ?? [],
    ),
    changedPaths: [
      ...editedPaths.map((path) => toAbsolutePath(cwd, path)),
      ...new Set(operationPaths),
      ...resolvePaths(targets.filter(({ access }) => access !== "read")),
    ],
    namedPaths: resolvePaths([...targets, ...argumentWords].slice(0, MAX_NAMED_PATHS)),
    pins: assessment?.pins ?? [],
    cautionCodes: [
      ...new Set(writer.findings.filter(({ severity }) => severity === "caution").map(({ code }) => code)),
    ],
    mayLoseWork: LOSS_TYPES.some((type) => writer.findingTypes.has(type)),
  };
}

function toInvocationFact({ name, subcommands, operands, options, tokens }: Invocation): InvocationFact {
  const uncertainOperands = tokens.at(-1)!.filter((token) => token.type === "operand" && token.mayBeValue);
  return {
    program: name,
    words: [...subcommands, ...operands].map(({ text }) => text.slice(0, MAX_WORD_LENGTH)),
    uncertainWordCount: subcommands.length > 0 ? 0 : uncertainOperands.length,
    options: [...options.keys()],
  };
}

/** Lists the paths that `word` names if every `cd` before it succeeds. It reads no disk, so a glob is kept as written. */
function resolveWrittenPaths(
  resolver: WordResolver,
  word: ShellWord,
  directoryChange: DirectoryChange | undefined,
  cwd: string,
): string[] {
  let paths = resolver.resolveWord(word).patterns.map(unescapeGlob);
  const isRelative = (path: string): boolean => toAbsolutePath("", path) !== path;
  for (let change = directoryChange; change && paths.some(isRelative); change = change.previous) {
    const directory = change.to ? resolver.resolveText(change.to) : resolver.home;
    paths = paths.flatMap((path) =>
      !isRelative(path)
        ? path
        : directory && directory !== "-" && path.length < 4096
          ? `${directory}/${path}`
          : [],
    );
  }
  return paths.map((path) => toAbsolutePath(cwd, path));
}
