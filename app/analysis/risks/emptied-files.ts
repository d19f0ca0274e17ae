import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { getInnermostCommand, hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { hasKnownEffects } from "../effects/effects.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord } from "../graph/model.ts";
import { normalizePath, type PathContext } from "../paths/path-normalization.ts";
import { isCreatedTemporaryPath, TEMPORARY_PATH_PATTERN } from "../paths/temporary-paths.ts";

/** The number of pipeline stages and streams that are searched for a reader of one redirection's file. */
const MAX_NODE_COUNT = 32;
/** Devices, and files that are routinely emptied or created empty. */
const DISPOSABLE_PATH_PATTERN =
  /^\/dev\/|^>\(|\.(?:log|out|err|tmp|pid|lock)$|(?:^|\/)(?:\.gitkeep|\.keep|\.nojekyll|__init__\.py|py\.typed)$|^\$\{?(?:\w*_)?log\w*\}?$/i;

type ReadPaths = Map<Invocation, Set<string>>;

/** Finds files that are truncated with nothing written to them, or before the same pipeline reads them. */
export function findEmptiedFiles(graph: DataFlowGraph, pathContext: PathContext): Finding[] {
  const readPaths = collectReadPaths(graph);
  const emptyingInvocations = new Set(
    graph.invocations.filter((invocation) => hasBehavior(invocation, "empties-files")),
  );
  const findings: Finding[] = [];
  const checkFile = (path: ShellWord, source: FlowNode | undefined, isEmpty: boolean): void => {
    if (path.text.startsWith("/dev/")) return;
    if (source && readsPath(source, getPathKey(path), readPaths))
      findings.push(attachSpan(createFinding("empties-input-file", { subject: path.text }), path));
    else if (isEmpty && !isDisposable(path, pathContext))
      findings.push(attachSpan(createFinding("empties-file", { subject: path.text }), path));
  };
  for (const { path, output } of graph.truncations)
    checkFile(path, output, output.from.length <= 1 && output.from.every(printsNothing));
  for (const { access, value, invocation } of graph.targets) {
    if (access !== "write" || !invocation) continue;
    const overwritesWithInput = invocation.name === "tee" && !hasOption(invocation, ["-a", "--append"]);
    const paths = readPaths.get(invocation);
    const copiesNullDevice = paths?.size === 1 && paths.has("/dev/null");
    const isEmpty = copiesNullDevice || emptyingInvocations.has(invocation);
    checkFile(value, overwritesWithInput ? invocation.stdin : undefined, isEmpty);
  }
  return findings;
}

function getPathKey({ text }: ShellWord): string {
  return text.replace(/^\.\//, "").replace(/^\$\{(\w+)\}$/, "$$$1");
}

/** Maps each invocation to the paths that it reads. A program of unknown effect may read any operand that names a file. */
function collectReadPaths({ targets, invocations }: DataFlowGraph): ReadPaths {
  const readPaths: ReadPaths = new Map();
  const addPath = (invocation: Invocation, path: ShellWord): void =>
    void readPaths.set(invocation, (readPaths.get(invocation) ?? new Set<string>()).add(getPathKey(path)));
  for (const { access, value, invocation } of targets)
    if (access === "read" && invocation && !readsRevisions(invocation)) addPath(invocation, value);
  for (const invocation of invocations)
    if (invocation.spec?.interpreter || (!hasKnownEffects(invocation) && !invocation.spec?.otherArguments))
      for (const operand of invocation.operands)
        if (/\.\w+$/.test(operand.text.slice(-16))) addPath(invocation, operand);
  return readPaths;
}

/** `git show HEAD:path` reads a stored revision instead of the file. */
function readsRevisions(invocation: Invocation): boolean {
  return getInnermostCommand(invocation).effects?.some(({ format }) => format === "revision-path") ?? false;
}

/** Whether a command upstream of `output`, in the same pipeline, reads `path`. */
function readsPath(output: FlowNode, path: string, readPaths: ReadPaths): boolean {
  const nodes = [output];
  for (let index = 0; index < Math.min(nodes.length, MAX_NODE_COUNT); index++) {
    const node = nodes[index]!;
    if (node.kind === "call") {
      if (readPaths.get(node)?.has(path)) return true;
      if (node.stdin) nodes.push(node.stdin);
    } else if (node.kind === "stream") {
      if (!node.path) nodes.push(...node.from.slice(0, MAX_NODE_COUNT));
      else if (getPathKey(node.path) === path) return true;
    }
  }
  return false;
}

function printsNothing(node: FlowNode): boolean {
  if (node.kind !== "call") return false;
  const { name, args } = node;
  if (name === "cat") return args.length === 1 && args[0]!.text === "/dev/null";
  return (
    name === ":" ||
    name === "true" ||
    (/^(?:echo|printf)$/.test(name) && args.every(({ text }) => /^(?:-n)?$/.test(text)))
  );
}

function isDisposable(path: ShellWord, pathContext: PathContext): boolean {
  if (DISPOSABLE_PATH_PATTERN.test(path.text.slice(-200)) || isCreatedTemporaryPath(path)) return true;
  return /^[/$]/.test(path.text) && TEMPORARY_PATH_PATTERN.test(normalizePath(path.text, pathContext));
}
