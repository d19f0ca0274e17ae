/** One start of a program, however it is wrapped. All of its strings are raw. */
export interface InvocationFact {
  /** The program's normalized name. */
  program: string;
  /** The subcommands, and then the operands. */
  words: string[];
  /** How many of the first `words` may be the value of an option whose arity is unknown. */
  uncertainWordCount: number;
  options: string[];
}

/** The state of something that a rule depends on. A rule asks again when its `digest` is new. */
export interface Pin {
  /** Identifies it within a project. It is a hash input, so its format is persisted. */
  identity: string[];
  digest: string;
  /** Raw: what a card calls it. */
  label: string;
}

/** What rules need to know about a request beyond its text. All of its strings are raw. */
export interface RequestFacts {
  /** Includes those of nested and followed scripts. */
  invocations: InvocationFact[];
  /** The absolute paths that it writes or deletes, as far as they are known. */
  changedPaths: string[];
  /** The absolute paths that its own arguments and redirections may name. */
  namedPaths: string[];
  /** The tasks and scripts that it follows, and those that are absent. */
  pins: Pin[];
  /** The public codes of its cautions. */
  cautionCodes: string[];
  /** It discards something that git cannot restore, or that could not be ruled out. */
  mayLoseWork: boolean;
}
