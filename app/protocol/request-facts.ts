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
}
