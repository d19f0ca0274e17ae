import type { OptionNames } from "./program-spec.ts";

/** The equivalent ways to write a program's commands. Only deny and always-ask rules read them. */
export interface Spellings {
  /** For a name of the program, the words that it stands for. */
  programs?: Readonly<Record<string, string>>;
  /** For each canonical sequence of leading words, its comma-separated aliases. `*` is any word. They apply in order. */
  verbs?: Readonly<Record<string, string>>;
  /** The space-separated first verbs that a second verb follows. `*` is any verb. */
  verbGroups?: string;
  /** It splits the second word in two, as in `delete pod/web`. */
  verbSeparator?: string;
  /** Every operand is a goal, in any order. */
  takesSeveralGoals?: true;
  /**
   * By the canonical verbs that they follow, space-separated groups such as `-f,--force`. The last of a group is
   * canonical, and may be several options joined by `+`.
   */
  options?: Readonly<Record<string, string>>;
  /** Options that take a value, beyond those that the spec declares. */
  valueOptions?: OptionNames;
  /** The option that selects an HTTP method. Without it, the first of `defaults` that holds gives the method. */
  method?: {
    option: string;
    verb?: string;
    defaults: readonly { value: string; withOption?: OptionNames }[];
  };
}
