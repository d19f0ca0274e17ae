import type { Span } from "./span.ts";
import type { TextFormat } from "./text-format.ts";

/** Stands for each character of an expansion in the text of a `DecodedWord`. */
export const EXPANSION_MARK = "¤";

/**
 * How certainly a word is a secret, which decides the levels that mask it:
 * - `certain`: both.
 * - `likely`: storage, and the display if it looks like a password.
 * - `ambiguous`: only storage, since it may also be a target.
 * - `possible`: only storage, and only if it is unlike an ordinary word.
 */
export type Certainty = "certain" | "likely" | "ambiguous" | "possible";

/** A shell word, comment or here-document with its quoting removed, as a program receives it. */
export interface DecodedWord {
  text: string;
  /** The format in which its receiver reads it. */
  format: TextFormat;
  /** The length of the leading part that is unquoted. After `name=` in that part, the rest of the word is one value. */
  unquotedLength: number;
  /** The variable or option that the whole word is the value of. */
  name?: string;
  /** Applies to `name` and `declaredSecret`, and defaults to `certain`. */
  certainty?: Certainty;
  /** The word may become part of a shell command: a task runner substitutes it, or it is written to a script. */
  isInterpolated?: boolean;
  /** The word is written to a credential file, or is a `script` that edits one. Only storage masks it for that. */
  credentialRole?: "content" | "script";
  /** The word is a sed, awk or jq program, or a regular expression. */
  isPattern?: boolean;
  /** A `ProgramSpec` declares the word to be a secret, or a `user-name`, which some services set to an API key. */
  declaredSecret?: "password" | "secret" | "cookie" | "user-name";
  /** Maps a span of `text` to the script. Quotes and expansions are omitted. */
  getSourceSpans: (span: Span) => Span[];
}

/** Characters that the innermost parser reads as data: no operator, quote, escape, expansion or line break. */
export interface Literal extends Span {
  quoted: boolean;
  /** The shell word that contains it. A comment or here-document is in no word. */
  word?: Span;
}

/** The parts of a script that a mask may and may not cover. */
export interface MaskingRegions {
  /** Sorted and disjoint. */
  literals: readonly Literal[];
  /** Program names, hosts and target paths, which a display mask never covers. Sorted by `start`. */
  names: readonly Span[];
  /** The parts that could not be parsed, and so have no literals. Sorted and disjoint. */
  unparsedSpans: readonly Span[];
  listWords: () => DecodedWord[];
}
