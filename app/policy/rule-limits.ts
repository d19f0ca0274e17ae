// An allow rule matches a request's spelling. Its limits compare what the request will do with what the rule says.
import { findCheckedOutPath } from "./checked-out-paths.ts";
import type { RuleMatch } from "./evaluate-policy.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { SavedRule } from "./saved-rule.ts";
import { findStagingExcess } from "./staging-limit.ts";

/** Returns one clause of raw text if the request does more than `rule` says. */
export type RuleLimit = (rule: SavedRule, analyzed: AnalyzedRequest, match: RuleMatch) => string | undefined;

const RULE_LIMITS: readonly RuleLimit[] = [
  (_rule, { facts }) => findCheckedOutPath(facts),
  (_rule, { facts }) => findStagingExcess(facts),
];

export function findExceededLimit(
  rules: SavedRule[],
  analyzed: AnalyzedRequest,
  match: RuleMatch,
): { rule: SavedRule; excess: string } | undefined {
  for (const rule of rules)
    for (const findExcess of RULE_LIMITS) {
      const excess = findExcess(rule, analyzed, match);
      if (excess !== undefined) return { rule, excess };
    }
  return undefined;
}
