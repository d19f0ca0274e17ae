// The abstract values that every language reader computes. Their text is a `ShellWord`, so the bash analysis
// resolves, taints and assesses them like its own words.
import type { FlowNode, ShellWord, Stream } from "../../analysis/graph/model.ts";
import { createFragment, createWord } from "../../analysis/graph/shell-words.ts";
import type { Span } from "../../text/span.ts";

/** These limits keep repeated concatenation linear. A larger result is opaque. */
const MAX_FRAGMENTS = 200;
const MAX_TEXT_LENGTH = 64 * 1024;
const MAX_NAME_LENGTH = 160;
const ABSOLUTE_PATH = /^(?:[/\\~]|[a-z]:)/i;

export interface Value {
  /** The value as text. What is not statically known is an expansion. */
  word: ShellWord;
  /** The qualified name that produced it, such as `os.path.join` or `pathlib.Path()`. */
  name?: string;
  /** Set on a member: the value that it belongs to. */
  receiver?: Value;
  /** Set on a function that the code defines: its index among the definitions. */
  functionIndex?: number;
  items?: Value[];
  fields?: Map<string, Value>;
  /** Set on a directory listing: the glob that stands for its entries. */
  entry?: Value;
  /** It stands for only some of the paths under `word`. */
  isFiltered?: boolean;
}

export function createText(text: string, span: Span): Value {
  return { word: createWord([createFragment("decoded", text, span.start, span.end, true)], span) };
}

/** Returns a value that expands to the data of `source`. `label` stands for it in messages. */
export function createExpansion(label: string, span: Span, source: Stream): Value {
  const fragment = createFragment("expansion", label, span.start, span.end, true);
  fragment.expansionSource = source;
  return { word: createWord([fragment], span) };
}

/** Returns a value that is computed from `inputs` at run time. */
export function createOpaque(
  label: string,
  span: Span,
  inputs: FlowNode[] = [],
  origin?: Stream["origin"],
): Value {
  return createExpansion(label, span, { kind: "stream", from: inputs, isOpaque: true, origin });
}

/** Returns a value that is any one of `alternatives`. */
export function createUnion(label: string, span: Span, alternatives: Value[]): Value {
  if (alternatives.length === 1) return alternatives[0]!;
  const { word } = createExpansion(label, span, { kind: "stream", from: listWords(alternatives) });
  return { ...alternatives.findLast(({ name, items }) => name ?? items), word };
}

export function listWords(values: Iterable<Value>): ShellWord[] {
  return Array.from(values, ({ word }) => word);
}

/** Concatenates `parts`. A string among them is literal text that has no span of its own. */
export function concatenate(parts: (Value | string)[], span: Span): Value {
  const words = parts.map((part) => (typeof part === "string" ? createText(part, span) : part).word);
  let fragmentCount = 0;
  let textLength = 0;
  for (const { fragments, text } of words) {
    fragmentCount += fragments.length;
    textLength += text.length;
  }
  if (fragmentCount > MAX_FRAGMENTS || textLength > MAX_TEXT_LENGTH) return createOpaque("{…}", span, words);
  return {
    word: createWord(
      words.flatMap(({ fragments }) => fragments),
      span,
    ),
  };
}

export function joinValues(values: Value[], separator: Value | string, span: Span): Value {
  if (values.length > MAX_FRAGMENTS)
    return createOpaque("{…}", span, listWords(values.slice(0, MAX_FRAGMENTS)));
  return concatenate(
    values.flatMap((value, index) => (index > 0 ? [separator, value] : [value])),
    span,
  );
}

/** Joins path segments. As in Python, an absolute segment discards those before it. */
export function resolvePath(segments: Value[], span: Span): Value {
  const firstIndex = segments.findLastIndex(({ word }) => ABSOLUTE_PATH.test(word.text));
  return segments.length === 0
    ? createText(".", span)
    : joinValues(segments.slice(Math.max(0, firstIndex)), "/", span);
}

/** Returns the text of `value` if it is statically known and short enough to be a name or an option. */
export function getStaticText(value: Value | undefined): string | undefined {
  return value?.word.isStatic && value.word.text.length <= 4096 ? value.word.text : undefined;
}

/** Appends `suffix` to a qualified name. A long chain keeps only its end. */
export function extendName(name: string | undefined, suffix: string): string {
  const extended = `${name ?? "?"}${suffix}`;
  return extended.length > MAX_NAME_LENGTH ? `?${extended.slice(-MAX_NAME_LENGTH / 2)}` : extended;
}
