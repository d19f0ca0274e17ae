import type { DisplayText } from "../display/display-text.ts";
import type { RuleEffect, RestrictionKind } from "../protocol/bridge-inputs.ts";
import type { CommandRule } from "./command-rules.ts";
import type { PushRecord } from "./rule-types.ts";

/** What a deny or always-ask rule matches. `text` is as the user wrote it. */
export interface Restriction {
  type: "restriction";
  kind: RestrictionKind;
  text: string;
}

/** `possible`: the assessment cannot tell, so a deny rule asks. */
export type RestrictionMatch = "certain" | "possible" | "none";

/** The `pattern` column, which is persisted. The command, tool or host of the first kinds is part of the rule's key. */
export type RulePattern =
  /** `cautions` lists the finding codes that were approved. A rule from release 0.1.0 has none on record. */
  | ({ type: "exact"; cautions?: string[] } & PushRecord)
  | { type: "edit" | "tool" | "fetch" }
  | Restriction
  | CommandRule;

export interface SavedRule {
  id: number;
  effect: RuleEffect;
  pattern: RulePattern;
  text: DisplayText;
  /** What a deny rule tells the caller. */
  reason: DisplayText | null;
}

export function parseRulePattern(json: string): RulePattern {
  return JSON.parse(json) as RulePattern;
}

export function getPatternType(
  pattern: RulePattern,
): "exact" | "edit" | "tool" | "fetch" | "restriction" | "command" {
  const { type } = pattern;
  return type === "named" || type === "pattern" || type === "option-list" ? "command" : type;
}

/** Whether `pattern` is a named rule that covers a project's tasks. */
export function isTaskRule(pattern: RulePattern | undefined): boolean {
  return pattern?.type === "named" && (pattern.name === "tasks" || pattern.name === "format");
}
