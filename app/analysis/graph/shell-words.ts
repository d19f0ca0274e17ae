import type { Span } from "../../text/span.ts";
import type { ShellWord, WordFragment } from "./model.ts";

/** Replaces each character of an expansion. It is a word character in every kind of quoting. */
export const EXPANSION_PLACEHOLDER = "\ue000";

export interface Escapes {
  pattern: RegExp;
  decode(escape: string): string;
}

export function createFragment(
  kind: WordFragment["kind"],
  text: string,
  start: number,
  end: number,
  quoted = false,
): WordFragment {
  return { start, end, text, kind, quoted, expansionSource: undefined, owner: undefined };
}

/** Creates the word that covers `span` from `fragments`, which may be empty. */
export function createWord(fragments: WordFragment[], span: Span): ShellWord {
  let text = "";
  let isStatic = true;
  for (const fragment of fragments) {
    text += fragment.text;
    if (fragment.kind === "expansion") isStatic = false;
  }
  const { start, end } = span;
  return { kind: "value", start, end, text, fragments, isStatic, word: undefined, isReparsed: false };
}

/**
 * Returns the text of `word` with each expansion replaced by placeholders, so that patterns cannot match inside
 * one.
 */
export function blankExpansions(word: ShellWord): string {
  return word.isStatic ? word.text : word.fragments.map(blankFragment).join("");
}

function blankFragment(fragment: WordFragment): string {
  return fragment.kind === "expansion" ? EXPANSION_PLACEHOLDER.repeat(fragment.text.length) : fragment.text;
}

export function sliceWord(word: ShellWord, from: number, to = word.text.length): ShellWord {
  return from === 0 && to === word.text.length ? word : new SourceMap(word.fragments, word).slice(from, to);
}

export function joinWords(words: ShellWord[], separator: string): ShellWord | undefined {
  const [first] = words;
  if (!first || words.length === 1) return first;
  const fragments = words.flatMap((word) => [
    ...word.fragments,
    createFragment("decoded", separator, word.end, word.end),
  ]);
  return createWord(fragments.slice(0, -1), getEnclosingSpan(words, first));
}

export function decodeWord(word: ShellWord, escapes: Escapes): ShellWord {
  const fragments: WordFragment[] = [];
  new SourceMap(word.fragments, word).appendDecodedFragments(0, word.text.length, true, escapes, fragments);
  return createWord(fragments, word);
}

/** Returns the substrings of `word` that `pattern`, which must be global, matches. */
export function splitWord(word: ShellWord, pattern: RegExp): ShellWord[] {
  const source = new SourceMap(word.fragments, word);
  return Array.from(source.text.matchAll(pattern), (match) =>
    source.slice(match.index, match.index + match[0].length),
  );
}

export function getEnclosingSpan(spans: readonly Span[], first: Span): Span {
  let { start, end } = first;
  for (const span of spans) {
    if (span.start < start) start = span.start;
    if (span.end > end) end = span.end;
  }
  return { start, end };
}

/** A text to parse, with a mapping from its offsets to those of the top-level text. */
export class SourceMap {
  readonly text: string;
  readonly #fragments: WordFragment[];
  readonly #offsets: number[] = [];
  readonly #span: Span;

  constructor(fragments: WordFragment[], span: Span) {
    let text = "";
    for (const fragment of fragments) {
      this.#offsets.push(text.length);
      text += blankFragment(fragment);
    }
    this.text = text;
    this.#fragments = fragments;
    this.#span = span;
  }

  getSpan(from: number, to: number): Span {
    const start = this.#toOuterOffset(from, this.#findFragmentIndex(from), "start");
    return {
      start,
      end:
        to > from ? Math.max(start, this.#toOuterOffset(to, this.#findFragmentIndex(to - 1), "end")) : start,
    };
  }

  slice(from: number, to: number): ShellWord {
    const fragments: WordFragment[] = [];
    this.appendFragments(from, to, false, fragments);
    return createWord(fragments, this.getSpan(from, to));
  }

  /** Appends the fragments between `from` and `to` to `output`. */
  appendFragments(from: number, to: number, quoted: boolean, output: WordFragment[]): void {
    for (let index = this.#findFragmentIndex(from); index < this.#fragments.length; index++) {
      const offset = this.#offsets[index]!;
      if (offset >= to) return;
      const { text, kind, expansionSource, owner } = this.#fragments[index]!;
      const part = text.slice(Math.max(0, from - offset), to - offset);
      if (part === "") continue;
      const start = this.#toOuterOffset(from, index, "start");
      output.push({
        start,
        end: this.#toOuterOffset(to, index, "end"),
        text: part,
        kind,
        quoted,
        expansionSource,
        owner,
      });
    }
  }

  /** Like `appendFragments`, but decodes `escapes`. */
  appendDecodedFragments(
    from: number,
    to: number,
    quoted: boolean,
    escapes: Escapes,
    output: WordFragment[],
  ): void {
    let consumedEnd = from;
    for (const { 0: escape, index } of this.text.slice(from, to).matchAll(escapes.pattern)) {
      this.appendFragments(consumedEnd, from + index, quoted, output);
      const decoded = escapes.decode(escape);
      consumedEnd = from + index + escape.length;
      if (escape === `\\${decoded}` || decoded === "") consumedEnd -= decoded.length;
      else {
        const { start, end } = this.getSpan(from + index, consumedEnd);
        output.push(createFragment("decoded", decoded, start, end, quoted));
      }
    }
    this.appendFragments(consumedEnd, to, quoted, output);
  }

  #toOuterOffset(position: number, index: number, side: keyof Span): number {
    const fragment = this.#fragments[index];
    if (!fragment) return this.#span.start;
    if (fragment.kind === "decoded" || fragment.kind === "expansion") return fragment[side];
    return Math.min(fragment.end, fragment.start + Math.max(0, position - this.#offsets[index]!));
  }

  #findFragmentIndex(position: number): number {
    let low = 0;
    let high = this.#offsets.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#offsets[middle]! <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
