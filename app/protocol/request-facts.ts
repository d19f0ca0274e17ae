/** One start of a program, however it is wrapped. All of its strings are raw. */
export interface InvocationFact {
  /** The program's normalized name. */
  program: string;
  /** The subcommands, and then the operands. */
  words: readonly string[];
  /** How many of the first `words` may be the value of an option whose arity is unknown. */
  uncertainWordCount: number;
  options: readonly string[];
}

/** The state of something that a rule depends on. A rule asks again when its `digest` is new. */
export interface Pin {
  /** Identifies it within a project. It is a hash input, so its format is persisted. */
  identity: string[];
  digest: string;
  /** Raw: what a card calls it. */
  label: string;
}
