import { listPatternArguments } from "../../analysis/effects/argument-selection.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import { findUpstreamNodes, getExpansionSources } from "../../analysis/graph/flows.ts";
import type { FlowNode, Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import type { DecodedWord } from "../../text/masking-regions.ts";
import { mergeSpans, overlapsAny } from "../../text/span.ts";

type CredentialWrite = [word: ShellWord, role: NonNullable<DecodedWord["credentialRole"]>];

/** The programs whose output or edit contains their operands. */
const TEXT_PROGRAM = /^(?:echo|printf|sed|awk|perl|ruby|[jy]q|dasel|sd|rpl|replace|ex|ed|vim?|crudini)$/;
const IN_PLACE_EDITOR = /^(?:sd|rpl|replace|dasel|crudini|ed|ex|vim?)$/;
const MAX_PATH_SOURCES = 64;
/** The end of a path identifies a credential file, and one long variable may be the path of many writes. */
const MAX_PATH_LENGTH = 200;

/** Lists the words that a script writes to a credential file, and the scripts with which it edits one. */
export function listCredentialWrites(graph: DataFlowGraph): CredentialWrite[] {
  const targets = [
    ...graph.targets.filter(({ access }) => access === "write"),
    ...graph.invocations.flatMap(listEditedArguments),
  ].filter(mayBeCredentialFile);
  if (targets.length === 0) return [];
  const paths = new Set<FlowNode>([...graph.targets, ...targets].map(({ value }) => value));
  const sinks = targets.flatMap(({ invocation, value }) => [invocation, graph.findWrittenFile(value)]);
  const roles = new Map<ShellWord, CredentialWrite[1]>();
  for (const node of findUpstreamNodes(sinks.filter((sink) => sink !== undefined))) {
    if (node.kind !== "call") continue;
    if (node.stdin?.kind === "stream")
      for (const input of node.stdin.from) if (input.kind === "value") roles.set(input, getInputRole(node));
    if (!TEXT_PROGRAM.test(node.name)) continue;
    for (const word of listDataArguments(node)) if (!paths.has(word)) roles.set(word, "content");
    for (const word of listScripts(node)) roles.set(word, "script");
  }
  for (const node of findUpstreamNodes([...roles.keys()].flatMap(getExpansionSources)))
    if (node.kind === "stream" && node.variable)
      for (const value of node.from) if (value.kind === "value") roles.set(value, "content");

  const targetSpans = mergeSpans(targets.map(({ value }) => value));
  for (const { language, texts } of graph.executions)
    if (language !== "shell")
      for (const text of texts) if (overlapsAny(targetSpans, text)) roles.set(text, "script");
  return [...roles];
}

/** Lists the arguments that may be files which `invocation` edits in place, whether or not its spec says so. */
function listEditedArguments(invocation: Invocation): Target[] {
  const { name, args, directoryChange } = invocation;
  const isInPlace =
    IN_PLACE_EDITOR.test(name) ||
    (TEXT_PROGRAM.test(name) && args.some(({ text }) => /^-[a-zA-Z]{0,3}i/.test(text)));
  const files = isInPlace
    ? args
        .slice(-MAX_PATH_SOURCES)
        .filter(({ text }) => !text.startsWith("-"))
        .slice(1)
    : [];
  return files.map((value) => ({ access: "write", value, invocation, directoryChange }));
}

/** The path may be in a variable, relative to a `cd`, a pattern such as `.env*`, or a result of `find -name`. */
function mayBeCredentialFile({ value, directoryChange, invocation }: Target): boolean {
  const directory = directoryChange?.to?.text.slice(-MAX_PATH_LENGTH);
  const isCredential = ({ text }: ShellWord): boolean => {
    const path = text
      .slice(-MAX_PATH_LENGTH)
      .replace(/\*$/, "")
      .replaceAll(/\*|\$\{?\w+\}?/g, "a");
    return isCredentialPath(path) || (directory !== undefined && isCredentialPath(`${directory}/${path}`));
  };
  const pending: FlowNode[] = [
    value,
    ...(invocation?.argumentSource && (value.text === "{}" || value === invocation.args.at(-1))
      ? [invocation.argumentSource]
      : []),
  ];
  for (const node of pending) {
    if (node.kind === "value" && isCredential(node)) return true;
    const sources =
      node.kind === "value" ? getExpansionSources(node) : node.kind === "call" ? node.args : node.from;
    pending.push(...sources.slice(0, Math.max(0, MAX_PATH_SOURCES - pending.length)));
  }
  return false;
}

function getInputRole({ name }: Invocation): CredentialWrite[1] {
  return /^(?:python|node|perl|ruby|ed|ex)$/.test(name) ? "script" : "content";
}

/** Lists the operands, and the values of options such as awk's `-v`. */
function listDataArguments({ name, args }: Invocation): ShellWord[] {
  const words = args.filter(({ text }) => !/^--?[a-zA-Z][a-z-]*$|^-[iF]|^inplace$/.test(text));
  // A format such as `%s=%s` has no data of its own.
  const isBareFormat =
    name === "printf" && /%/.test(words[0]?.text ?? "") && !/[=:] ?[^%\s\\]{4}/.test(words[0]!.text);
  return words.slice(Number(isBareFormat));
}

function listScripts(invocation: Invocation): ShellWord[] {
  if (/^(?:ex|vim?)$/.test(invocation.name)) return invocation.args.filter(({ text }) => /s\W/.test(text));
  // The specs of jq and awk do not know every option that precedes the program.
  if (!/^(?:jq|awk)$/.test(invocation.name)) return listPatternArguments(invocation);
  return invocation.args.filter(({ text }) => /^\.(?!env)|[{|]|\/$/.test(text));
}
