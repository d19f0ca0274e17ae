// Records the targets of a request's pushes with the rules that are saved for it.
import type { PushOperation } from "../../app/assessment/operations.ts";
import type { DisplayText } from "../../app/display/display-text.ts";
import { escapeLineBreaks } from "../../app/display/sanitize.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";
import { isPushCommand, listPushes, listPushTargets, listRuleWords } from "../../app/policy/push-targets.ts";
import type { AnalyzedRequest } from "../../app/policy/rule-context.ts";
import type { OfferedRule } from "../../app/policy/rule-types.ts";
import { findProgramSpec } from "../../app/programs/registry.ts";

export interface PushBinding {
  pushTargets: string[];
  /** As in "push to the default branch of origin (URL)". */
  text: DisplayText;
}

/** Returns undefined if `pushes` have no target. `secrets` are masked in the text. */
export function buildPushBinding(
  pushes: Readonly<PushOperation>[],
  secrets: readonly string[],
): PushBinding | undefined {
  const targets = listPushTargets(pushes);
  if (targets.length === 0) return undefined;
  const text = targets.map(({ description }) => description).join(" and ");
  return {
    pushTargets: targets.map(({ id }) => id).sort(),
    text: escapeLineBreaks(redactForStorage(text, { knownValues: secrets })),
  };
}

/** Pairs each of `rules` with the pushes of its own command. Returns undefined if a push has no single such rule. */
export function bindPushRules(
  rules: OfferedRule[],
  { facts, textFacts }: Omit<AnalyzedRequest, "request">,
  secrets: readonly string[],
): { rule: OfferedRule; binding?: PushBinding }[] | undefined {
  const pushRules = rules.filter((rule) => isPushCommand(listRuleWords(rule)));
  const launcherCount = textFacts.staticCommands?.filter(
    ({ program }) => program !== "cd" && !findProgramSpec(program)?.readOnly,
  ).length;
  const scriptRules = launcherCount === 1 ? rules.filter(({ type }) => type === "pattern") : [];
  const pushesByRule = Map.groupBy(listPushes(facts), ({ source }) => {
    const candidates = source.step ? scriptRules : pushRules;
    return candidates.length === 1 ? candidates[0] : undefined;
  });
  if (pushesByRule.has(undefined)) return undefined;
  return rules.map((rule) => ({ rule, binding: buildPushBinding(pushesByRule.get(rule) ?? [], secrets) }));
}
