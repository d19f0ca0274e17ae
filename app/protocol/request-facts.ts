/** An argument after the shell has expanded it. */
export interface ArgumentFact {
  /** As it is written, if it has `candidates`. */
  text: string;
  /** Set if its value is not known: the values that it may have, in which `*` is any text. */
  candidates?: readonly string[];
  /** With `candidates`. `operand` cannot be an option, and `words` may be any number of arguments. */
  expandsTo?: "operand" | "words";
}

/** One start of a program or task, however it is wrapped. All of its strings are raw. */
export interface InvocationFact {
  /** The program's normalized name. Empty if it is not known. */
  program: string;
  args: readonly ArgumentFact[];
  /** Set if `program` is not known: the words of the text, in lower case, that may name it. */
  mentions?: readonly string[];
  /** Set if `program` is not known: the text of a git hook or of a definition file that is not followed. */
  definitionText?: string;
  /** It is a task that was followed. `program` is a runner of its format, and its name is the only argument. */
  isTask?: boolean;
  /** The indexes of its pushes among the request's operations. */
  pushIndexes?: readonly number[];
}

/** The state of something that a rule depends on. A rule asks again when its `digest` is new. */
export interface Pin {
  /** Identifies it within a project. It is a hash input, so its format is persisted. */
  identity: string[];
  digest: string;
  /** Raw: what a card calls it. */
  label: string;
  /**
   * The files that define it. If it is not on record, it asks unless each is as it was when the rule was saved. Without
   * `sources`, it is recorded at its first use.
   */
  sources?: PinSource[];
  /** Set if its state cannot be known, so that it always asks. Raw: it completes a sentence that starts with `label`. */
  unknownReason?: string;
}

export interface PinSource {
  /** Its content, which is on record if a rule for the project's tasks was saved with it. */
  baseline: Pin;
  /** An upper bound of its last write, in milliseconds since the epoch. */
  changedAt: number;
}

/** A pin because of which a rule asks. */
export interface ChangedPin extends Pin {
  /** It is not on record. */
  isNew?: boolean;
  /** The labels of the further pins that allowing the request accepts. */
  otherLabels?: string[];
}
