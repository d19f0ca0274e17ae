import { hasBehavior } from "../../programs/conditions.ts";
import { escapeGlob } from "../../text/globs.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { FlowNode, ShellWord, Target, WordFragment } from "../../analysis/graph/model.ts";
import { createWord } from "../../analysis/graph/shell-words.ts";
import { type DiskPathResolver, resolveScriptRelativePath } from "../../analysis/paths/disk-paths.ts";
import { isAssignedBefore } from "./assignments.ts";

/** Starts the stand-in for a path that `mktemp` prints. No real path contains NUL. */
export const TEMPORARY_PATH_PREFIX = "/\0";

const MAX_PATTERNS = 256;
const MAX_PATTERN_LENGTH = 4096;
const MAX_DEPTH = 6;
const MAX_STEPS = 20_000;
const FIELD_SEPARATOR = "\x01";
const VARIABLE = /^\$(?:(\w+)|\{(\w+)(?::?\?[^}]*)?\})$/;
const BRACES = /(?<!\\)\{((?:\\.|[^\\{}])*)\}/gs;

export interface ExpandedWord {
  /** Globs, in which literal punctuation is escaped. */
  patterns: string[];
  /** False if a variable in the word might not have been assigned when the word is expanded. */
  isCertain: boolean;
}

/** Expands the variables, tildes and braces of shell words. A variable stands for every value that it is given. */
export class WordExpander {
  readonly #graph: DataFlowGraph;
  readonly #home: string;
  #stepCount = 0;
  readonly #resolver: DiskPathResolver;
  #isCertain = true;
  #pathSyntax: Target["pathSyntax"];

  constructor(graph: DataFlowGraph, home: string, resolver: DiskPathResolver) {
    this.#resolver = resolver;
    this.#graph = graph;
    this.#home = home;
  }

  /** `directory` is the value of `$PWD`. Returns undefined if `word` is computed at run time or has too many values. */
  expandWord(
    word: ShellWord,
    directory: string | undefined,
    pathSyntax?: Target["pathSyntax"],
  ): ExpandedWord | undefined {
    this.#pathSyntax = pathSyntax;
    this.#isCertain = true;
    // `{}` is what `find -exec` and `xargs -I` replace.
    const texts = word.text.includes("{}") ? undefined : this.#expandFragments(word, directory, 0);
    const patterns = texts?.flatMap((text) => text.split(FIELD_SEPARATOR)).filter(Boolean);
    const expanded = patterns && expandBraces(patterns);
    return expanded && { patterns: expanded, isCertain: this.#isCertain };
  }

  #expandFragments(word: ShellWord, directory: string | undefined, depth: number): string[] | undefined {
    if (depth > MAX_DEPTH || (depth > 0 && ++this.#stepCount > MAX_STEPS)) return undefined;
    const hasPattern = word.fragments.some(({ kind }) => kind === "pattern");
    let texts = [""];
    for (const fragment of word.fragments) {
      const { kind, text, quoted } = fragment;
      let tails: string[] | undefined = [hasPattern && !quoted ? text : escapeGlob(text)];
      if (kind === "expansion") {
        tails = this.#expandSubstitution(fragment, word, directory, depth);
        if (!quoted && depth === 0) tails = tails?.map(splitFields);
      } else if (this.#pathSyntax) tails = [this.#toCodePattern(text, fragment === word.fragments[0])];
      else if (kind === "pattern" && text.endsWith("(")) tails = undefined;
      else if (fragment === word.fragments[0] && !quoted && text.startsWith("~"))
        tails = /^~[^/]/.test(word.text) ? undefined : [escapeGlob(this.#home) + tails[0]!.slice(1)];
      if (!tails || texts.length * tails.length > MAX_PATTERNS) return undefined;
      texts = texts.flatMap((head) => tails.map((tail) => head + tail));
      if (texts.some(({ length }) => length > MAX_PATTERN_LENGTH)) return undefined;
    }
    return texts;
  }

  /** The language readers write a directory listing as `*`, and the home directory as `~`. */
  #toCodePattern(text: string, isFirst: boolean): string {
    const path = this.#pathSyntax === "windows" ? text.replaceAll("\\", "/") : text;
    const hasTilde = isFirst && /^~(?:\/|$)/.test(path);
    const parts = path.slice(Number(hasTilde)).split(/([*?])/);
    return (
      (hasTilde ? escapeGlob(this.#home) : "") +
      parts.map((part, index) => (index % 2 ? part : escapeGlob(part))).join("")
    );
  }

  #expandSubstitution(
    fragment: WordFragment,
    word: ShellWord,
    directory: string | undefined,
    depth: number,
  ): string[] | undefined {
    const scriptRelativePath = resolveScriptRelativePath(this.#graph, fragment);
    if (scriptRelativePath) return [escapeGlob(scriptRelativePath)];
    const { expansionSource } = fragment;
    if (expansionSource?.origin === "temporary-path") return [`${TEMPORARY_PATH_PREFIX}${fragment.start}`];
    // In code, this is a choice among values, such as the variable of a loop over a list.
    if (fragment.text.startsWith("{") && expansionSource?.from.length && !expansionSource.isOpaque)
      return this.#expandValues(expansionSource.from, depth);
    const [, plainName, name = plainName] = VARIABLE.exec(fragment.text) ?? [];
    const values = name === undefined ? [] : (this.#graph.variables.get(name)?.from ?? []);
    if (values.length === 0) {
      if (name === "HOME") return [escapeGlob(this.#home)];
      if (name === "PWD" || (depth === 0 && /^(?:\$\(pwd\)|`pwd`)$/.test(fragment.text)))
        return directory === undefined ? undefined : [escapeGlob(directory)];
      if (!/^(?:\$\(|`)/.test(fragment.text)) return undefined;
      const path = this.#resolver.resolveText(createWord([fragment], fragment), undefined);
      return path?.startsWith("/") ? [escapeGlob(path)] : getTemporaryPath(expansionSource?.from ?? []);
    }
    // An unassigned variable is empty, which is harmless as a whole word. An upper-case one may be inherited.
    const isHarmlessIfUnassigned = depth === 0 && word.fragments.length === 1 && /[a-z]/.test(name!);
    this.#isCertain &&= isHarmlessIfUnassigned || isAssignedBefore(this.#graph, name!, fragment.start);
    return this.#expandValues(values, depth);
  }

  #expandValues(values: FlowNode[], depth: number): string[] | undefined {
    const texts: string[] = [];
    for (const value of values) {
      const valueTexts =
        value.kind === "value" ? this.#expandFragments(value, undefined, depth + 1) : undefined;
      if (!valueTexts || texts.push(...valueTexts) > MAX_PATTERNS) return undefined;
    }
    return texts;
  }
}

function getTemporaryPath([output, ...otherOutputs]: FlowNode[]): string[] | undefined {
  if (!output || otherOutputs.length > 0) return undefined;
  if (output.kind === "stream") return getTemporaryPath(output.from);
  const isTemporary = output.kind === "call" && hasBehavior(output, "prints-temporary-path");
  return isTemporary ? [`${TEMPORARY_PATH_PREFIX}${output.start}`] : undefined;
}

/** The value of an unquoted expansion is split at whitespace, and its wildcards are active. */
function splitFields(text: string): string {
  return text.replaceAll(/\\.|\s/gs, (token) =>
    /^\\[*?[\]]/.test(token) ? token[1]! : token.length > 1 ? token : FIELD_SEPARATOR,
  );
}

/** Returns undefined if there would be more than `MAX_PATTERNS` results. */
function expandBraces(patterns: string[]): string[] | undefined {
  const results = new Set<string>();
  const pending = patterns.toReversed();
  for (let stepCount = 0; pending.length > 0; stepCount++) {
    if (stepCount > MAX_PATTERNS * 4 || results.size > MAX_PATTERNS) return undefined;
    const pattern = pending.pop()!;
    const match = Array.from(pattern.matchAll(BRACES)).find(([, body]) => listAlternatives(body!).length > 1);
    if (!match) results.add(pattern);
    else
      for (const alternative of listAlternatives(match[1]!).toReversed())
        pending.push(
          pattern.slice(0, match.index) + alternative + pattern.slice(match.index + match[0].length),
        );
  }
  return [...results];
}

function listAlternatives(body: string): string[] {
  const [, first, last, step] = /^(\d+|[a-z])\.\.(\d+|[a-z])(?:\.\.(\d+))?$/i.exec(body) ?? [];
  if (!first || !last) return body.split(/(?<!\\),/);
  const isNumeric = /\d/.test(first);
  const bounds = [first, last].map((text) => (isNumeric ? Number(text) : text.charCodeAt(0)));
  const width = /^0\d/.test(first) || /^0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  const increment = (Number(step) || 1) * (bounds[1]! < bounds[0]! ? -1 : 1);
  const length = Math.min(Math.floor((bounds[1]! - bounds[0]!) / increment) + 1, MAX_PATTERNS * 2);
  return Array.from({ length }, (_, index) => bounds[0]! + index * increment).map((value) =>
    isNumeric ? String(value).padStart(width, "0") : String.fromCharCode(value),
  );
}
