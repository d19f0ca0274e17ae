import { unescapeGlob } from "../../text/globs.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { DirectoryChange, ShellWord } from "../graph/model.ts";
import { normalizePath, type PathContext } from "./path-normalization.ts";
import { COMPUTED_PLACEHOLDER, WordResolver } from "./word-resolver.ts";

const MAX_VALUE_COUNT = 16;
const MAX_DIRECTORY_LENGTH = 300;

/** The paths that the words of a script may name, guesses included, for the findings that need no disk. */
export class PathCandidates {
  readonly resolver: WordResolver;
  readonly #context: PathContext;
  readonly #contexts = new Map<DirectoryChange, PathContext>();

  constructor(graph: DataFlowGraph, pathContext: PathContext) {
    this.resolver = new WordResolver(graph, { cwd: undefined, home: "~", maxValueCount: MAX_VALUE_COUNT });
    this.#context = pathContext;
  }

  listCandidates(word: ShellWord): string[] {
    if (word.isStatic && !word.text.includes("{")) return word.text === "" ? [] : [word.text];
    const { patterns, guesses } = this.resolver.resolveWord(word);
    return [...patterns, ...guesses]
      .slice(0, MAX_VALUE_COUNT * 4)
      .map((pattern) => unescapeGlob(pattern).replaceAll(/\/\0\d+/g, COMPUTED_PLACEHOLDER));
  }

  /** Returns the path context after `directoryChange` and all earlier changes. */
  getContextAfter(directoryChange: DirectoryChange | undefined): PathContext {
    const pending: DirectoryChange[] = [];
    let cachedChange = directoryChange;
    for (; cachedChange && !this.#contexts.has(cachedChange); cachedChange = cachedChange.previous)
      pending.push(cachedChange);
    let pathContext = cachedChange ? this.#contexts.get(cachedChange)! : this.#context;
    for (const change of pending.reverse()) {
      // An operand that expands to nothing leaves a bare `cd`.
      const isBare =
        !change.to ||
        (change.to.fragments.length === 1 && this.resolver.isEarlyExpansion(change.to.fragments[0]!));
      const to = isBare ? "~" : (this.listCandidates(change.to!).at(-1) ?? ".");
      const cwd = normalizePath(to === "-" ? COMPUTED_PLACEHOLDER : to, pathContext);
      pathContext = { ...pathContext, cwd: cwd.length > MAX_DIRECTORY_LENGTH ? COMPUTED_PLACEHOLDER : cwd };
      this.#contexts.set(change, pathContext);
    }
    return pathContext;
  }
}
