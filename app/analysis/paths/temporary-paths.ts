import type { FlowNode, ShellWord } from "../graph/model.ts";
import { getSoleExpansion } from "../graph/static-text.ts";

const MAX_DEPTH = 6;
const MAX_SOURCE_COUNT = 4;
/** A normalized path below a shared temporary directory. */
export const TEMPORARY_PATH_PATTERN = /^\/(?:tmp|var\/tmp|var\/folders|dev\/shm)\/./;

/** Whether `word` names the result of an earlier `mktemp` or `mkdtemp`, or a named entry below it. */
export function isCreatedTemporaryPath(word: ShellWord): boolean {
  const [first, ...rest] = word.fragments;
  if (!first?.expansionSource || !/^\$(?:\w+|\{\w+(?::\?)?\}|\(mktemp.*)$|^\{/.test(first.text)) return false;
  const suffix = word.text.slice(first.text.length);
  const isBelow =
    /^\/[\w.]/.test(suffix) && !suffix.includes("..") && rest.every(({ kind }) => kind !== "expansion");
  return (suffix === "" || suffix === "/" || isBelow) && comesFromMktemp(first.expansionSource, word.end, 0);
}

function comesFromMktemp(node: FlowNode, endOffset: number, depth: number): boolean {
  if (node.kind === "call") return node.name === "mktemp" && node.start < endOffset;
  if (node.kind === "stream" && node.isOpaque) return node.origin === "temporary-path";
  const sources = node.kind === "stream" ? node.from : [getSoleExpansion(node)];
  return (
    depth < MAX_DEPTH &&
    sources.length > 0 &&
    sources.length <= MAX_SOURCE_COUNT &&
    sources.every((source) => source !== undefined && comesFromMktemp(source, endOffset, depth + 1))
  );
}
