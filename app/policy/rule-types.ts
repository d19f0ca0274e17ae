import type { NamedRuleName } from "../programs/rule-spec.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Variation } from "./command-shape.ts";

export interface NamedRule {
  type: "named";
  name: NamedRuleName;
  /** The variable prefix that a command must have, each as `NAME=value`. */
  variables?: string[];
}

export interface PushRecord {
  /** The ids of the push targets that the rule was saved for. Without it, it reaches only what its words name. */
  pushTargets?: string[];
}

export interface PatternRule extends PushRecord {
  type: "pattern";
  /** The program, then the arguments that must be repeated, with placeholders such as `<number>`. */
  words: string[];
  variations: Variation[];
  variables?: string[];
  /** The required working directory, relative to the project's root. Undefined if any will do. */
  directory?: string;
}

/** A pattern that lists its own options instead of relying on a form. Only the store's migration creates one. */
export interface OptionListRule {
  type: "option-list";
  program: string;
  /** The subcommands, operands and options with values that must be repeated, in order. */
  words: string[];
  requiredOptions: string[];
  optionalOptions: string[];
  /** The listed options that take no value. Any other takes the next word, unless that begins with a dash. */
  switches: string[];
  /** What may follow `words`. `read`: whatever smart mode accepts. `files`: existing source files and documents. */
  operands: "none" | "read" | "files" | "some-files";
  /** Set if, directly after `subcommands`, every operand is a path that may vary, as may the values of `textOptions`. */
  pathSyntax?: { subcommands: string[]; switches: string[]; textOptions: string[] };
  /** The required working directory, relative to the rule's root. Undefined if any will do. */
  directory?: string;
}

/** What `Commands like this` saves. */
export type OfferedRule = NamedRule | PatternRule;

/** It is persisted as JSON, and holds no secret and no free text. */
export type CommandRule = OfferedRule | OptionListRule;

export interface CommandContext {
  /** The real path of the request's directory. */
  cwd: string;
  openWorkspace(root: string): Workspace | undefined;
  /** The root of the worktree, or `cwd` outside a repository. */
  projectRoot: string;
  /** Set if smart mode may cover parts of the request, inside this directory. */
  smartModeRoot?: string;
  /** Whether an edit rule covers writing the file at `realPath`. */
  isEditAllowed(realPath: string): boolean;
}

export interface ScopedCommandRule {
  id: number;
  rule: CommandRule;
  /** Paths and `cd` must stay inside this directory, and must not enter a nested repository. */
  root: string;
}

export type CommandRuleMatch =
  | { isMatch: true; ruleIds: number[]; usesSmartMode: boolean; usesEditRule: boolean }
  /** `reason` is one clause that says why the nearest rule did not apply. It is raw text. */
  | { isMatch: false; nearestRuleId?: number; exceedsEditRule?: true; reason?: string };
