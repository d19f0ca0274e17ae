import { hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { getBaseName } from "../../text/paths.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { findRemoteWrapper } from "./launches.ts";
import { getParentDirectory, type ScriptFiles } from "./script-files.ts";
import type { ShellText } from "./shell-text.ts";
import { matchesWildcard } from "./workspaces.ts";

/** Stands for a compiler's output. A NUL in the first line marks a file as binary. */
const BINARY_CONTENT = "\0";
const KEEPS_DESTINATION_OPTIONS = ["-i", "-n", "-u", "--interactive", "--no-clobber", "--update"];
const CONTROL_FLOW = /^[({ ]*(?:if|case|while|until)\s|\|\|/;
const TEST_COMMAND = /(?:^|[&({] ?)(?:\[\[?|!|test|false|grep|diff|cmp) /;

export interface FileWrite {
  target: Target;
  /** For a redirection, the output that it receives. */
  content: FlowNode | undefined;
}

/** Lists the writes of `graph` that may change the content of a local file. */
export function listFileWrites(graph: DataFlowGraph): FileWrite[] {
  const countsByName = new Map<string, number>();
  return graph.targets.flatMap((target) => {
    const { access, value, invocation } = target;
    if (access !== "write" || value.text === "/dev/null") return [];
    // `graph.files` holds one entry for each write to a base name, in the order of `graph.targets`.
    const name = getBaseName(value.text);
    const index = countsByName.get(name) ?? 0;
    countsByName.set(name, index + 1);
    const keepsContent =
      invocation &&
      (hasBehavior(invocation, "changes-only-metadata") ||
        hasBehavior(invocation, "creates-directory") ||
        findRemoteWrapper(invocation));
    return keepsContent ? [] : { target, content: graph.files.get(name)?.from[index] };
  });
}

/** Records `write` in `files`, so that a later command is judged by the new content. */
export function applyFileWrite(
  { target, content }: FileWrite,
  shellText: ShellText,
  files: ScriptFiles,
): void {
  const { value, invocation, directoryChange } = target;
  const { resolver, text } = shellText;
  const path = resolver.resolvePath(value, directoryChange);
  if (path === undefined) return;
  // If the write may be skipped, either content may run.
  if (files.exists(path) && !files.isDirectory(path) && mayBeSkipped(target, shellText))
    files.recordWrite(path, undefined);
  else if (!invocation) {
    const isAppend = />>\s*$/.test(text.slice(Math.max(0, value.start - 40), value.start));
    const sourcePath = isAppend ? undefined : findCopiedFile(content, shellText);
    if (sourcePath) files.recordCopy(sourcePath, path);
    else files.recordWrite(path, resolveContent(content, shellText), isAppend);
  } else if (invocation.name === "tee")
    files.recordWrite(
      path,
      resolveContent(invocation.stdin, shellText),
      hasOption(invocation, ["-a", "--append"]),
    );
  else if (hasBehavior(invocation, "copies")) applyCopy(invocation, value, path, shellText, files);
  else if (!files.isDirectory(path))
    files.recordWrite(path, hasBehavior(invocation, "compiles") ? BINARY_CONTENT : undefined);
}

function mayBeSkipped({ value, invocation }: Target, shellText: ShellText): boolean {
  if (invocation && hasBehavior(invocation, "copies") && hasOption(invocation, KEEPS_DESTINATION_OPTIONS))
    return true;
  const precedingText = shellText.text.slice(shellText.findStatementStart(value.start), value.start);
  return (
    shellText.isInFunction(value) ||
    CONTROL_FLOW.test(precedingText) ||
    (TEST_COMMAND.test(precedingText) && precedingText.includes("&&"))
  );
}

function applyCopy(
  invocation: Invocation,
  destination: ShellWord,
  path: string,
  { resolver }: ShellText,
  files: ScriptFiles,
): void {
  const isDirectory = path.endsWith("/") || files.isDirectory(path);
  for (const source of invocation.operands.filter((operand) => operand !== destination)) {
    const sourcePath = resolver.resolvePath(source, invocation.directoryChange);
    const name = getBaseName(source.text);
    const destinationPath = isDirectory ? `${path}/${name}` : path;
    if (sourcePath && !/[*?]/.test(name)) files.recordCopy(sourcePath, destinationPath);
    else if (!isDirectory || !/[*?$]/.test(name)) files.recordWrite(destinationPath, undefined);
    else if (sourcePath)
      for (const entry of files.listDirectory(getParentDirectory(sourcePath)) ?? [])
        if (matchesWildcard(name, entry.name))
          files.recordCopy(`${getParentDirectory(sourcePath)}/${entry.name}`, `${path}/${entry.name}`);
  }
}

/** Returns the path in `cat PATH > FILE`. */
function findCopiedFile(content: FlowNode | undefined, { resolver }: ShellText): string | undefined {
  const [node, ...others] = content?.kind === "stream" ? content.from : [];
  const isCopy =
    others.length === 0 && node?.kind === "call" && node.name === "cat" && node.args.length === 1;
  return isCopy && node.operands[0]
    ? resolver.resolvePath(node.operands[0], node.directoryChange)
    : undefined;
}

/** Returns the text that `flow` carries, or undefined if any part of it is computed. */
function resolveContent(flow: FlowNode | undefined, { graph, resolver }: ShellText): string | undefined {
  if (!flow) return undefined;
  const { texts, complete } = resolveStaticText(flow, graph, { start: 0, end: 0 });
  const parts = texts.map((word) => (word.isStatic ? word.text : resolver.resolveText(word, undefined)));
  if (!complete || parts.includes(undefined)) return undefined;
  return parts.map((part) => (part!.endsWith("\n") ? part : `${part}\n`)).join("");
}
