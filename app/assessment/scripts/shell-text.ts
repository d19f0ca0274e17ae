import { getInnermostCommand, getOptionValues } from "../../programs/command-line.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import { findFirstEndingAfter, type Span } from "../../text/span.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import { getSoleExpansion, resolveStaticText } from "../../analysis/graph/static-text.ts";
import type { DiskPathResolver } from "../../analysis/paths/disk-paths.ts";
import type { CallArgument } from "./definition.ts";
import { listParents } from "./launches.ts";

/** An analyzed shell text, with the means to resolve its words on disk. */
export class ShellText {
  readonly text: string;
  readonly graph: DataFlowGraph;
  readonly resolver: DiskPathResolver;
  readonly #inherited: ReadonlyMap<string, ShellValue>;
  #statementSpans: Span[] | undefined;
  #exportedNames: Set<string> | undefined;

  constructor(
    text: string,
    graph: DataFlowGraph,
    resolver: DiskPathResolver,
    inherited: ReadonlyMap<string, ShellValue>,
  ) {
    this.text = text;
    this.graph = graph;
    this.resolver = resolver;
    this.#inherited = inherited;
  }

  /** Returns the working directory of `invocation`, after `cd` and options such as `env -C`, if it is known. */
  resolveDirectory(invocation: Invocation): string | undefined {
    let directory = this.resolver.resolveDirectory(invocation.directoryChange);
    for (const parent of listParents(invocation)) {
      const { wraps } = getInnermostCommand(parent);
      const words = getOptionValues(parent, wraps?.directoryOptions ?? parent.spec?.tasks?.directoryOptions);
      for (const word of words) {
        const path = this.resolver.resolveText(word, parent.directoryChange);
        directory = path && directory && toAbsolutePath(directory, path);
      }
    }
    return directory;
  }

  /** Returns `words` as arguments. `forwardedArgs` stands in for `"$@"`. */
  resolveArguments(
    words: ShellWord[],
    { directoryChange }: Invocation,
    forwardedArgs?: readonly ShellValue[],
  ): CallArgument[] {
    return words.flatMap((word) => {
      if (
        forwardedArgs &&
        isArgumentList(word) &&
        !/\bshift\b|\bset\s+--/.test(this.text) &&
        !this.isInFunction(word)
      )
        return forwardedArgs.map((text) => ({ text: text ?? "$1", isKnown: text !== undefined }));
      const text = this.resolver.resolveText(word, directoryChange);
      return { text: text ?? word.text, isKnown: text !== undefined };
    });
  }

  /** Returns each value that `word` may have, as in a loop over a list, or undefined if one is computed. */
  resolveAlternatives(word: ShellWord, { directoryChange }: Invocation): string[] | undefined {
    const text = this.resolver.resolveText(word, directoryChange);
    if (text !== undefined) return [text];
    const { texts, complete } =
      getSoleExpansion(word) && !word.text.includes("{")
        ? resolveStaticText(word, this.graph, word)
        : { texts: [], complete: false };
    const values = texts.map((value) => this.resolver.resolveText(value, directoryChange));
    return complete && values.every((value) => value !== undefined) ? values : undefined;
  }

  /** Returns the start of the last top-level statement that begins at or before `offset`. */
  findStatementStart(offset: number): number {
    this.#statementSpans ??= (this.graph.root?.commands ?? []).map(({ pos }, index, statements) => ({
      start: pos,
      end: statements[index + 1]?.pos ?? Infinity,
    }));
    return this.#statementSpans[findFirstEndingAfter(this.#statementSpans, offset)]?.start ?? offset;
  }

  isInFunction({ start }: Span): boolean {
    return [...this.graph.functions.values()].some((span) => span.start < start && start < span.end);
  }

  /** Returns the environment of `invocation`. Without one, or for `source`, it returns all of the shell's variables. */
  listVariables(invocation?: Invocation): Map<string, ShellValue> {
    const variables = new Map(this.#inherited);
    const outermost = invocation && (listParents(invocation)[0] ?? invocation);
    const exportedNames = (this.#exportedNames ??= new Set(
      this.graph.invocations.flatMap(({ name, operands }) =>
        name === "export" ? operands.map(({ text }) => text) : [],
      ),
    ));
    const assignedNames = new Set<string>();
    for (const { name, value, start, end } of this.graph.assignments) {
      if (invocation && start > invocation.start) continue;
      const isVisible =
        !outermost ||
        invocation.name === "source" ||
        variables.has(name) ||
        exportedNames.has(name) ||
        /\bexport [^;&|\n]*$/.test(this.text.slice(Math.max(0, start - 200), start)) ||
        !/[;&|]|[^\\]\n|^\n/.test(this.text.slice(end, outermost.start));
      if (!isVisible) continue;
      // Which of several assignments applies depends on the control flow.
      variables.set(
        name,
        assignedNames.has(name) ? undefined : this.resolver.resolveText(value, invocation?.directoryChange),
      );
      assignedNames.add(name);
    }
    return variables;
  }
}

/** Whether `word` is `"$@"`. */
export function isArgumentList({ text, isStatic }: ShellWord): boolean {
  return !isStatic && /^\$(?:[@*]|\{[@*]\})$/.test(text);
}
