import type { Invocation } from "../analysis/graph/model.ts";
import { DiskPathResolver } from "../analysis/paths/disk-paths.ts";
import type { FindingType } from "../findings/catalog.ts";
import type { ScriptAnalysis } from "../languages/analyzer.ts";
import type { InvocationFact, RequestFacts } from "../protocol/request-facts.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { CardWriter } from "./card-writer.ts";
import type { FollowedScripts } from "./followed-scripts.ts";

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
  followed: FollowedScripts | undefined,
): RequestFacts {
  const graph = analysis?.graph;
  const followedGraphs = followed?.textAnalyses.flatMap((text) => text.analysis?.graph ?? []) ?? [];
  const resolver = graph && new DiskPathResolver(graph, { cwd, home: writer.pathContext.home ?? "~" });
  const targets = graph?.targets.filter(({ access, location }) => access !== "contact" && !location) ?? [];
  const argumentWords = (graph?.invocations ?? []).flatMap(({ operands, directoryChange }) =>
    operands.map((value) => ({ value, directoryChange })),
  );
  const resolvePaths = (words: typeof argumentWords): string[] => [
    ...new Set(
      words.flatMap(({ value, directoryChange }) => resolver!.resolvePath(value, directoryChange) ?? []),
    ),
  ];
  const editedPaths = (subject.kind === "edit" ? subject.changes : []).flatMap((change) =>
    change.action === "patch" && change.movedTo !== undefined ? [change.path, change.movedTo] : change.path,
  );
  const followedPaths = followedGraphs.flatMap((other) =>
    other.targets.flatMap(({ access, value }) =>
      access === "write" || access === "delete" ? value.text : [],
    ),
  );
  return {
    invocations: [graph, ...followedGraphs].flatMap(
      (other) => other?.invocations.map(toInvocationFact) ?? [],
    ),
    changedPaths: [
      ...[...editedPaths, ...followedPaths].map((path) => toAbsolutePath(cwd, path)),
      ...resolvePaths(targets.filter(({ access }) => access !== "read")),
    ],
    namedPaths: resolvePaths([...targets, ...argumentWords].slice(0, MAX_NAMED_PATHS)),
    pins: followed?.pins ?? [],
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
