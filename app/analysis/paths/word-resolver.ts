import { hasBehavior } from "../../programs/conditions.ts";
import { expandBraces } from "../../text/braces.ts";
import { escapeGlob, unescapeGlob } from "../../text/globs.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord, Stream, Target, WordFragment } from "../graph/model.ts";
import { resolveStaticText } from "../graph/static-text.ts";
import { getVariableDirectory } from "./path-normalization.ts";

/** `superset`: only some of the values may apply. `unknown`: others may apply too. */
export type Certainty = "exact" | "superset" | "unknown";

export interface ResolvedWord {
  /** The values that the word can have, as globs in which literal punctuation is escaped. */
  patterns: string[];
  /** What it may resemble otherwise, with a placeholder for each unknown part. They can only raise findings. */
  guesses: string[];
  certainty: Certainty;
}

export interface ResolverOptions {
  cwd: string | undefined;
  home: string;
  /** A word with more values is unknown. */
  maxValueCount: number;
  /** Resolves `$(git rev-parse --show-toplevel)`. */
  findRepositoryRoot?: (directory: string) => string | undefined;
  /** Returns the working directory of a command such as `pwd`, if it has exactly one. */
  getDirectory?: (invocation: Invocation) => string | undefined;
}

/** Stands for a variable that the script never sets, which may be empty or have any value. */
export const UNSET_PLACEHOLDER = "\ue001";
/** Stands for a value that is computed at run time. */
export const COMPUTED_PLACEHOLDER = "\ue002";
/** Starts the stand-in for a path that `mktemp` prints. No real path contains NUL. */
export const TEMPORARY_PATH_PREFIX = "/\0";
/** These mark a text while it is being expanded: as a guess, and as one of more values than are known. */
const GUESS_MARK = "\ue003";
const PARTIAL_MARK = "\ue004";
const MARKS = /[\ue003\ue004]/g;
const FIELD_SEPARATOR = "\x01";
const MAX_LENGTH = 4096;
const MAX_DEPTH = 12;
const VARIABLE = /^\$(?:(\w+|[@*])|\{(\w+|[@*])(?:\[[@*0]\])?(?::?\?[^}]*)?\})$/;
const SCRIPT_DIRECTORY = /^\$\{(0|BASH_SOURCE)(?:\[0\])?%\/\*\}$/;
const SCRIPT_PATH = /^\$\{(BASH_SOURCE)(?:\[0\])?:?-\$\{?0\}?\}$/;

/** Expands the variables, substitutions, tildes and braces of one script. A variable has every value that it is given. */
export class WordResolver {
  readonly #graph: DataFlowGraph;
  readonly #options: ResolverOptions;
  readonly #expansions = new Map<Stream, string[]>();
  #pathSyntax: Target["pathSyntax"];

  constructor(graph: DataFlowGraph, options: ResolverOptions) {
    this.#graph = graph;
    this.#options = options;
  }

  get home(): string {
    return this.#options.home;
  }

  /** `directory` is the value of `$PWD`. `pathSyntax` is set for a word of another language. */
  resolveWord(word: ShellWord, directory?: string, pathSyntax?: Target["pathSyntax"]): ResolvedWord {
    this.#pathSyntax = pathSyntax;
    const texts = this.#expandWord(word, directory, 0);
    const result: ResolvedWord = {
      patterns: [],
      guesses: [],
      certainty: texts.length > 1 ? "superset" : "exact",
    };
    for (const text of texts) {
      const fields = text.replaceAll(MARKS, "").split(FIELD_SEPARATOR).filter(Boolean);
      const { words, isComplete } = expandBraces(fields, this.#options.maxValueCount * 4);
      if (!isComplete || text.search(MARKS) >= 0) result.certainty = "unknown";
      (text.includes(GUESS_MARK) ? result.guesses : result.patterns).push(...words);
    }
    return result;
  }

  /** Returns the one text that `word` expands to, or undefined if that is not certain. A glob is kept as written. */
  resolveText(word: ShellWord, directory?: string): string | undefined {
    if (word.isStatic && !word.text.startsWith("~")) return word.text;
    this.#pathSyntax = undefined;
    return toExactText(this.#expandWord(word, directory, 0));
  }

  /** Forgets the expanded values, after a sourced file has defined variables. */
  clearCache(): void {
    this.#expansions.clear();
  }

  /** Whether `fragment` is expanded before its own command assigns the variable. */
  isEarlyExpansion({ kind, start }: WordFragment): boolean {
    return kind === "expansion" && this.#graph.earlyExpansionStarts.has(start);
  }

  #expandWord(word: ShellWord, directory: string | undefined, depth: number): string[] {
    const { maxValueCount, home } = this.#options;
    const hasPattern = word.fragments.some(({ kind }) => kind === "pattern");
    let texts = [""];
    for (const fragment of word.fragments) {
      const { kind, text, quoted } = fragment;
      const isFirst = fragment === word.fragments[0];
      let tails = [hasPattern && !quoted ? text : escapeGlob(text)];
      if (fragment.expansionSource) {
        tails = this.#expandFragment(fragment, word, directory, depth);
        if (!quoted && depth === 0) tails = tails.map(splitFields);
      } else if (this.#pathSyntax) tails = [this.#toCodePattern(text, isFirst)];
      else if (kind === "pattern" && text.endsWith("(")) tails = [GUESS_MARK + text];
      else if (isFirst && !quoted && text.startsWith("~"))
        tails = [/^~[^/]/.test(word.text) ? GUESS_MARK + tails[0] : escapeGlob(home) + tails[0]!.slice(1)];
      const products: string[] = [];
      for (const head of texts) {
        if (head.length > MAX_LENGTH) products.push(head.endsWith(GUESS_MARK) ? head : head + GUESS_MARK);
        else if (products.length <= maxValueCount) for (const tail of tails) products.push(head + tail);
      }
      texts = limitValues(products, maxValueCount);
    }
    return texts;
  }

  /** The language readers write a directory listing as `*`, and the home directory as `~`. */
  #toCodePattern(text: string, isFirst: boolean): string {
    const path = this.#pathSyntax === "windows" ? text.replaceAll("\\", "/") : text;
    const hasTilde = isFirst && /^~(?:\/|$)/.test(path);
    const parts = path.slice(Number(hasTilde)).split(/([*?])/);
    return (
      (hasTilde ? escapeGlob(this.#options.home) : "") +
      parts.map((part, index) => (index % 2 ? part : escapeGlob(part))).join("")
    );
  }

  #expandFragment(
    fragment: WordFragment,
    word: ShellWord,
    directory: string | undefined,
    depth: number,
  ): string[] {
    const { text, start } = fragment;
    const source = fragment.expansionSource!;
    const [, plainName, name = plainName] = VARIABLE.exec(text) ?? [];
    if (this.isEarlyExpansion(fragment))
      return [GUESS_MARK + (getVariableDirectory(/\w+/.exec(text)?.[0] ?? "") ?? UNSET_PLACEHOLDER)];
    const values = name === undefined ? undefined : this.#graph.getVariable(name).from;
    if (values?.length === 0) {
      const inheritedValue = this.#getInheritedValue(name!, fragment, directory, depth);
      if (inheritedValue !== undefined) return [escapeGlob(inheritedValue)];
      return [this.#guessValue(fragment, depth > 0 && word.fragments.length === 1)];
    }
    let texts = this.#expansions.get(source);
    if (!texts) {
      // The guess is stored first, because a variable may be assigned from itself.
      this.#expansions.set(source, [this.#guessValue(fragment, true)]);
      texts = this.#expandSource(fragment, values, depth + 1);
      this.#expansions.set(source, texts);
    }
    // A value with an empty span is one that the script starts with.
    const isAssigned =
      !values ||
      (values[0]!.kind === "value" && values[0]!.end === 0) ||
      /^[\d@*]/.test(name!) ||
      !this.#graph.flow.unassignedExpansionStarts.has(start);
    // An unassigned variable is empty, which is harmless as a whole word. An upper-case one may be inherited.
    const isHarmless = depth === 0 && word.fragments.length === 1 && /[a-z]/.test(name ?? "");
    const isPartial = (!isAssigned && !isHarmless) || this.#graph.computedVariables.has(name ?? "");
    return isPartial ? texts.map((value) => PARTIAL_MARK + value) : texts;
  }

  #getInheritedValue(
    name: string,
    { start }: WordFragment,
    directory: string | undefined,
    depth: number,
  ): string | undefined {
    if (name !== "PWD") return name === "HOME" ? this.#options.home : undefined;
    if (depth === 0) return directory;
    return start < this.#graph.firstDirectoryChangeOffset ? this.#options.cwd : undefined;
  }

  /** `values` is set if `fragment` is a plain variable. */
  #expandSource(fragment: WordFragment, values: FlowNode[] | undefined, depth: number): string[] {
    const { text } = fragment;
    const source = fragment.expansionSource!;
    const guess = this.#guessValue(fragment, false);
    if (depth > MAX_DEPTH) return [GUESS_MARK + COMPUTED_PLACEHOLDER];
    if (source.origin === "temporary-path") return [`${TEMPORARY_PATH_PREFIX}${fragment.start}`];
    // In code, `{…}` is a choice among values, such as the variable of a loop over a list.
    const choices =
      values ?? (text.startsWith("{") && !source.isOpaque && source.from.length > 0 && source.from);
    if (choices) {
      const { maxValueCount } = this.#options;
      const texts = this.#listChoices(choices, maxValueCount).flatMap((node) =>
        node?.kind === "value" ? this.#expandWord(node, undefined, depth) : guess,
      );
      return limitValues([...new Set(texts)], maxValueCount);
    }
    const output = /^(?:\$\((?!\()|`)/.test(text)
      ? this.#evaluateOutput(source, depth)
      : this.#evaluateScriptPath(text, depth);
    if (output) return output;
    const { texts, complete } = resolveStaticText(source, this.#graph, fragment);
    const guesses = texts
      .slice(-this.#options.maxValueCount)
      .flatMap((value) =>
        this.#expandWord(value, undefined, depth).map((candidate) => GUESS_MARK + candidate),
      );
    return [...new Set(complete ? guesses : [...guesses, guess])].slice(-this.#options.maxValueCount);
  }

  /** Flattens the lists among `nodes`, such as a function's arguments. Undefined stands for unknown values. */
  #listChoices(nodes: FlowNode[], maxCount: number, depth = 0): (FlowNode | undefined)[] {
    const choices: (FlowNode | undefined)[] = nodes.length > maxCount ? [undefined] : [];
    for (const node of nodes.slice(-maxCount)) {
      if (node.kind !== "stream") choices.push(node);
      else if (node.isOpaque || node.from.length === 0 || depth > 1 || choices.length > maxCount)
        choices.push(undefined);
      else choices.push(...this.#listChoices(node.from, maxCount, depth + 1));
    }
    return choices;
  }

  #evaluateScriptPath(text: string, depth: number): string[] | undefined {
    const name = (SCRIPT_DIRECTORY.exec(text) ?? SCRIPT_PATH.exec(text))?.[1];
    const [value] = this.#graph.variables.get(name ?? "")?.from ?? [];
    const path = value?.kind === "value" ? toExactText(this.#expandWord(value, undefined, depth)) : undefined;
    return toPatterns(SCRIPT_DIRECTORY.test(text) ? getDirectoryName(path) : path);
  }

  /** Returns the output of a substitution such as `$(cd "$(dirname "$0")" && pwd)`, or undefined if it is computed. */
  #evaluateOutput(node: FlowNode, depth: number): string[] | undefined {
    if (node.kind === "value" || depth > MAX_DEPTH) return undefined;
    if (node.kind === "stream") {
      const sources = node.from.filter((source) => !isDirectoryChange(source));
      return sources.length === 1 && !node.isRedirected
        ? this.#evaluateOutput(sources[0]!, depth + 1)
        : undefined;
    }
    if (hasBehavior(node, "prints-temporary-path")) return [`${TEMPORARY_PATH_PREFIX}${node.start}`];
    const { name, args, operands, options } = node;
    const { getDirectory, findRepositoryRoot } = this.#options;
    const directory = getDirectory?.(node);
    if (name === "pwd") return toPatterns(directory);
    if (name === "git" && args.map(({ text }) => text).join(" ") === "rev-parse --show-toplevel")
      return toPatterns(directory && findRepositoryRoot?.(directory));
    if (name === "echo" || name === "cat" || name === "printf") {
      const { texts, complete } = resolveStaticText(node, this.#graph, node);
      const isLiteral =
        complete && texts.length === 1 && !texts[0]!.fragments.some(({ kind }) => kind === "pattern");
      return isLiteral
        ? this.#expandWord(texts[0]!, directory, depth).map((text) => text.replace(/\n$/, ""))
        : undefined;
    }
    const isAbsolutePath =
      name === "realpath" ? options.size === 0 : name === "readlink" && options.has("-f");
    if (operands.length !== 1 || (name !== "dirname" && !isAbsolutePath)) return undefined;
    const path = toExactText(this.#expandWord(operands[0]!, directory, depth + 1));
    if (name === "dirname") return toPatterns(getDirectoryName(path));
    return toPatterns(
      path && (directory ?? path.startsWith("/")) ? toAbsolutePath(directory ?? "", path) : undefined,
    );
  }

  /** With `isAlias`, another variable is given the value, so the script may have tested it for being empty. */
  #guessValue({ text }: WordFragment, isAlias: boolean): string {
    if (text === "$(pwd)" || text === "`pwd`") return `${GUESS_MARK}.`;
    const [, name, defaultOperator] = /^\$\{?(\w+|[@*])(:[-?=])?/.exec(text) ?? [];
    const isComputed =
      name === undefined || isAlias || defaultOperator || this.#graph.getVariable(name).from.length > 0;
    return (
      GUESS_MARK +
      (getVariableDirectory(name ?? "") ?? (isComputed ? COMPUTED_PLACEHOLDER : UNSET_PLACEHOLDER))
    );
  }
}

function limitValues(texts: string[], maxCount: number): string[] {
  return texts.length <= maxCount
    ? texts
    : [...texts.slice(0, maxCount - 1), GUESS_MARK + COMPUTED_PLACEHOLDER];
}

function toExactText([text, otherText]: string[]): string | undefined {
  const isExact =
    text !== undefined && otherText === undefined && text.search(MARKS) < 0 && !text.includes("\0");
  return isExact ? unescapeGlob(text.replaceAll(FIELD_SEPARATOR, " ")) : undefined;
}

function toPatterns(path: string | undefined): string[] | undefined {
  return path ? [escapeGlob(path)] : undefined;
}

/** The value of an unquoted expansion is split at whitespace, and its wildcards are active. */
function splitFields(text: string): string {
  return text.replaceAll(/\\.|\s/gs, (token) =>
    /^\\[*?[\]]/.test(token) ? token[1]! : token.length > 1 ? token : FIELD_SEPARATOR,
  );
}

function getDirectoryName(path: string | undefined): string | undefined {
  if (!path || /(?:^|\/)\.{0,2}$/.test(path)) return undefined;
  return path.includes("/") ? path.slice(0, path.lastIndexOf("/")) || "/" : ".";
}

function isDirectoryChange(node: FlowNode): boolean {
  if (node.kind === "call") return node.name === "cd";
  return (
    node.kind === "stream" &&
    node.from.length === 1 &&
    node.from[0]!.kind === "call" &&
    isDirectoryChange(node.from[0]!)
  );
}
