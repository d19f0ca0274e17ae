import type { NamedRuleName } from "../programs/rule-spec.ts";

/** What may differ between the commands that one pattern covers. The names are persisted. */
export type Variation = "paths" | "names" | "text" | "options";

/** A command, reduced to what a rule must fix. */
export interface CommandShape {
  /** Set if that named rule covers the command. */
  namedRule?: NamedRuleName;
  /** The command is a dry run, so `namedRule` must not be offered for it. */
  isPreview?: boolean;
  /** The program and the words that a pattern stores. Undefined if one of them may not be stored. */
  words?: string[];
  variations: Variation[];
  /** The named rule for such commands, also if it does not cover this one. */
  relatedRule?: NamedRuleName;
  /** One clause that says why `namedRule` or `words` is not set. It is raw text. */
  problem?: string;
}

/** Placeholders in the words of a pattern. No stored word contains `<`. */
export const NUMBER_PLACEHOLDER = "<number>";
export const ID_PLACEHOLDER = "<id>";
export const FILE_PLACEHOLDER = "<file>";

export function rejectCommand(problem: string, relatedRule?: NamedRuleName): CommandShape {
  return { variations: [], problem, relatedRule };
}
