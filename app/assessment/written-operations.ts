// The operations that a request's text spells out. Nothing here reads the disk.
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { DirectoryChange, ShellWord } from "../analysis/graph/model.ts";
import { WordResolver } from "../analysis/paths/word-resolver.ts";
import type { ApprovalRequest, FileChange } from "../protocol/request.ts";
import { unescapeGlob } from "../text/globs.ts";
import { toAbsolutePath } from "../text/paths.ts";
import type { Span } from "../text/span.ts";
import type { AssessmentFacts } from "./assessment.ts";
import type { FileOperation } from "./operations.ts";

const MAX_NAMED_PATHS = 64;

/** `graph` is that of the request's script, if it has one. */
export function assessWrittenPaths(
  { subject, cwd = "" }: ApprovalRequest,
  graph: DataFlowGraph | undefined,
  home = "~",
): Pick<AssessmentFacts, "operations" | "namedPaths"> {
  if (subject.kind === "edit")
    return {
      operations: subject.changes.flatMap((change) => listEditOperations(change, cwd)),
      namedPaths: [],
    };
  if (!graph) return { operations: [], namedPaths: [] };
  const resolver = new WordResolver(graph, { cwd, home, maxValueCount: MAX_NAMED_PATHS });
  const targets = graph.targets.filter(({ access, location }) => access !== "contact" && !location);
  const argumentWords = graph.invocations.flatMap(({ operands, directoryChange }) =>
    operands.map((value) => ({ value, directoryChange })),
  );
  const resolvePaths = ({ value, directoryChange }: (typeof argumentWords)[number]): string[] =>
    resolveWrittenPaths(resolver, value, directoryChange, cwd);
  return {
    operations: targets.flatMap((target) => {
      const { access, value } = target;
      const isChange = access === "write" || access === "delete";
      return isChange ? createOperation(access, value.text, resolvePaths(target), value) : [];
    }),
    namedPaths: [...new Set([...targets, ...argumentWords].slice(0, MAX_NAMED_PATHS).flatMap(resolvePaths))],
  };
}

function listEditOperations(change: FileChange, cwd: string): FileOperation[] {
  const { action, path } = change;
  const describeAccess = (access: FileOperation["access"], target: string): FileOperation =>
    createOperation(access, target, [toAbsolutePath(cwd, target)], { start: 0, end: 0 });
  if (action === "patch" && change.movedTo !== undefined)
    return [describeAccess("delete", path), describeAccess("overwrite", change.movedTo)];
  return [describeAccess(action === "delete" ? "delete" : action === "write" ? "overwrite" : "write", path)];
}

/** Only the disk can tell which files `namedPaths` denote, so the certainty is `unknown`. */
function createOperation(
  access: FileOperation["access"],
  subject: string,
  namedPaths: string[],
  { start, end }: Span,
): FileOperation {
  return {
    type: "file",
    source: { start, end },
    certainty: "unknown",
    uncertainties: [],
    access,
    subject,
    namedPaths,
    paths: [],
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
