import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord, WordFragment } from "../../analysis/graph/model.ts";
import { selectProseArguments } from "../../programs/prose-arguments.ts";
import type { ProseRegion } from "../../text/prose-region.ts";
import { findFirstEndingAfter, type Span, subtractSpans } from "../../text/span.ts";
import { getHeredocSubstitutionText } from "./literal-heredocs.ts";

const ALL_QUOTES = `"'`;
const MAX_STREAM_DEPTH = 4;

/**
 * Returns the arguments and here-documents of the fully parsed `script` that a `ProgramSpec` declares to be prose.
 * No part of `executableSpans` is prose.
 */
export function findProseRegions(
  graph: DataFlowGraph,
  script: string,
  executableSpans: Span[],
): ProseRegion[] {
  // Code that is not statically known may read a message back, as in `git log --format=%s | sh`.
  if (graph.executions.some(({ via, complete }) => !complete && via !== "file")) return [];
  return graph.invocations
    .filter((invocation) => isStandardProgram(invocation, graph))
    .flatMap((invocation) => {
      const { values, readsInput } = selectProseArguments(invocation);
      const words = values.map((value) => restoreQuoting(value, invocation));
      const heredocs = [
        readsInput ? getHeredoc(invocation.stdin) : undefined,
        ...words.flatMap(({ fragments }) =>
          fragments.map((fragment) => getSubstitutedHeredoc(fragment, script, graph)),
        ),
      ].filter((heredoc) => heredoc !== undefined);
      return [...words, ...heredocs].flatMap((word, index) => {
        const ownDelimiters = index < words.length ? getDelimiters(word, script) : "";
        // Under a wrapper such as `sh -c`, the quotes of the outer script also delimit the text.
        const delimiters = invocation.parent ? ALL_QUOTES : ownDelimiters;
        return createRegion(word, delimiters, executableSpans) ?? [];
      });
    });
}

/** A function or a file of the project may do anything with its arguments, whatever its name. */
function isStandardProgram({ program, name }: Invocation, graph: DataFlowGraph): boolean {
  return (
    program.text.replace(/^\/(?:usr\/(?:local\/)?)?bin\//, "") === name && !graph.functions.has(program.text)
  );
}

/** Returns `value` with the fragments of its argument. A slice, as of `--message="text"`, has lost their `quoted` flag. */
function restoreQuoting(value: ShellWord, { args }: Invocation): ShellWord {
  const argument = args[findFirstEndingAfter(args, value.start)];
  if (!argument || argument.start > value.start || argument.end < value.end) return value;
  const fragments = argument.fragments
    .filter(({ start, end }) => end > value.start && start < value.end)
    .map((fragment) => ({ ...fragment, start: Math.max(fragment.start, value.start) }));
  return { ...value, fragments };
}

/** Returns `input` if it is a here-document. A here-string is in a shell word, and a here-document is not. */
function getHeredoc(input: FlowNode | undefined): ShellWord | undefined {
  const source = getSoleSource(input);
  return source?.kind === "value" && !source.word ? source : undefined;
}

/** Follows pipes and redirections that have one source. Stops at a variable or file, which others may also read. */
function getSoleSource(node: FlowNode | undefined): FlowNode | undefined {
  let source = node;
  for (let depth = 0; depth < MAX_STREAM_DEPTH && source?.kind === "stream"; depth++)
    source = source.from.length === 1 && !source.variable && !source.path ? source.from[0] : undefined;
  return source;
}

/** Returns the here-document of `fragment` if that is exactly `"$(cat <<EOF … EOF)"` in every version of bash. */
function getSubstitutedHeredoc(
  { text, end, quoted, expansionSource }: WordFragment,
  script: string,
  graph: DataFlowGraph,
): ShellWord | undefined {
  const command = getSoleSource(expansionSource);
  if (!quoted || command?.kind !== "call" || !isStandardProgram(command, graph)) return undefined;
  // The expansions under an unquoted delimiter are fragments of their own, which `createRegion` omits.
  const quotedText = `"${text.replace(/^(\$\(cat << ?)(\w+)/, "$1'$2'")}"`;
  const isPlainSubstitution = getHeredocSubstitutionText({ text: quotedText, end }, script) !== undefined;
  return isPlainSubstitution ? getHeredoc(command.stdin) : undefined;
}

function getDelimiters({ fragments }: ShellWord, script: string): string {
  return [...ALL_QUOTES]
    .filter((quote) =>
      fragments.some(({ start, end }) => script[start - 1] === quote || script[end] === quote),
    )
    .join("");
}

/** Returns undefined if the word has no quoted literal text. Unquoted, a look-alike could pass for a word's end. */
function createRegion(
  { fragments }: ShellWord,
  delimiters: string,
  executableSpans: Span[],
): ProseRegion | undefined {
  const literals = fragments
    .filter(({ kind, quoted, owner }) => kind === "verbatim" && quoted && !owner?.isReparsed)
    .flatMap((fragment) => subtractSpans(fragment, executableSpans));
  if (literals.length === 0) return undefined;
  return { start: literals[0]!.start, end: literals.at(-1)!.end, literals, delimiters };
}
