// Compares the followed body of each task that a request starts with what the named rules say.
import { TEMPORARY_PATH_PATTERN } from "../analysis/paths/temporary-paths.ts";
import type { StaticCommand, TaskReview } from "../languages/analyzer.ts";
import { listForms } from "../programs/registry.ts";
import { isWithin, toRelativePath } from "../text/paths.ts";
import type { Disk } from "../workspace/disk.ts";
import type { RequestContent } from "./assessment.ts";
import type { Operation } from "./operations.ts";
import { classifyFormatStep, findOutwardEffect } from "./task-effects.ts";

/** A file in one of these belongs to a dependency, and may be a link into a shared store. */
const DEPENDENCY_PATH_PATTERN = /\/(?:node_modules|\.?venv)\//;

type AssessedScript = RequestContent["scripts"][number];

interface ReviewContext {
  disk: Disk;
  /** The real path of the project. */
  root: string;
  operations: readonly Operation[];
}

/** Returns `commands`, with a review for each that starts one of `scripts`. */
export function reviewTasks(
  commands: readonly StaticCommand[],
  scripts: readonly AssessedScript[],
  context: ReviewContext,
): StaticCommand[] {
  const isStarter = ({ program, args }: StaticCommand, words: (string | undefined)[]): boolean =>
    [program, ...args].slice(-words.length).every((text, index) => text === (words[index] ?? text));
  return commands.map((command) => {
    // A script whose starter is not recognized counts for every command.
    const body = scripts.filter(({ script }) =>
      script.starters.some(
        (words) => isStarter(command, words) || !commands.some((other) => isStarter(other, words)),
      ),
    );
    return body.length > 0 ? { ...command, taskReview: reviewBody(body, context) } : command;
  });
}

function reviewBody(body: AssessedScript[], context: ReviewContext): TaskReview {
  // A test file, or a wrapper such as `gradlew`, is the project's code and no task.
  const isTask = body.some(({ script }) => script.kind !== "file");
  const invocations = body.flatMap(({ steps }) =>
    steps.flatMap(({ textAnalysis }) => textAnalysis.analysis?.graph?.invocations ?? []),
  );
  const [excess] = body.flatMap(
    (assessed) =>
      findForeignDefinition(assessed, context) ?? (isTask ? describeOutwardEffects(assessed, context) : []),
  );
  if (!isTask) return { excess };
  const roles = invocations.map(classifyFormatStep);
  const other = invocations[roles.indexOf("other")];
  const runners = invocations.flatMap(({ name }) =>
    listForms(name).filter(({ testOperands }) => testOperands),
  );
  const kinds = new Set(runners.map(({ testOperands }) => testOperands));
  return {
    excess,
    formatExcess: other
      ? `its task runs ${other.name}, which is no formatter`
      : roles.includes("formatter")
        ? undefined
        : "its task runs no formatter",
    isFollowed: true,
    testOperands: (["executed", "searched", "filters"] as const).find((kind) => kinds.has(kind)),
  };
}

function findForeignDefinition(
  { script }: AssessedScript,
  { disk, root }: ReviewContext,
): string | undefined {
  const { kind, path, displayPath, cwd } = script;
  if (kind === "arguments" || (kind === "file" && DEPENDENCY_PATH_PATTERN.test(path))) return undefined;
  const isInside = (other: string): boolean => isWithin(disk.resolvePath(other) ?? "", root);
  if (!isInside(path)) return `${displayPath} is outside the project`;
  if (DEPENDENCY_PATH_PATTERN.test(`/${toRelativePath(cwd, root)}/`))
    return `${script.name} belongs to a dependency`;
  return isInside(cwd) ? undefined : `${script.name} runs outside the project`;
}

function describeOutwardEffects(
  { script, steps }: AssessedScript,
  { root, operations }: ReviewContext,
): string[] {
  const effects = steps.flatMap(({ step, textAnalysis: { analysis, findings } }) => {
    const graph = analysis?.graph;
    const writtenPaths = operations.flatMap((operation) =>
      operation.source.step === step && operation.type === "file" && operation.access !== "read"
        ? operation.paths.filter((path) => !isWithin(path, root) && !isScratchPath(path))
        : [],
    );
    return [
      ...(graph?.invocations.flatMap((invocation) => findOutwardEffect(invocation, graph) ?? []) ?? []),
      ...findings.flatMap(({ code }) => (code === "installs" || code === "uploads" ? code : [])),
      ...writtenPaths.map((path) => `writes ${path}`),
    ];
  });
  const file = toRelativePath(script.path, root);
  return effects.map((effect) => `${script.kind === "file" ? file : `${script.name} in ${file}`} ${effect}`);
}

function isScratchPath(path: string): boolean {
  return path.startsWith("/dev/") || TEMPORARY_PATH_PATTERN.test(path.replace(/^\/private(?=\/)/, ""));
}
