import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../../app/display/display-text.ts";
import { truncateDisplayText } from "../../app/display/preview.ts";
import { escapeLineBreaks } from "../../app/display/sanitize.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";
import { draftCommandPattern } from "../../app/policy/command-drafts.ts";
import type { PolicyResult } from "../../app/policy/evaluate-policy.ts";
import { listChangedPaths } from "../../app/assessment/operations.ts";
import { getPatternType, type SavedRule } from "../../app/policy/saved-rule.ts";
import type { OpenedCard } from "../../app/protocol/bridge.ts";
import { explainChangedPin } from "./pin-wording.ts";
import type { AssessedRequest } from "./queue.ts";

/** A longer text is not quoted: masking it would block the main thread, and a prefix may hold half of a secret. */
const MAX_MASKED_LENGTH = 4096;
const MAX_QUOTATION_LENGTH = 160;

export function describeMatchedRules({ matchedRules, reason }: PolicyResult): DisplayText {
  return reason === "smart-mode"
    ? toDisplayText("Smart mode")
    : joinDisplayText(matchedRules.map(describeRule), " · ");
}

/** Returns what the caller of a request that `rule` denies is told. */
export function describeDenial(rule: SavedRule): string {
  return `Denied by the rule for "${rule.text}"${rule.reason ? `: ${rule.reason}` : "."}`;
}

/** Returns why a rule makes `pending` ask, or why the nearest one did not allow it. */
export function explainAsk(pending: AssessedRequest, result: PolicyResult): DisplayText | undefined {
  const [rule] = result.matchedRules;
  if (result.reason === "no-matching-rule") {
    const nearest = pending.match.nearest;
    return (
      nearest &&
      formatDisplayText`${nameRule(nearest.rule)} did not apply: ${quoteText(nearest.reason, pending)}.`
    );
  }
  if (result.reason === "rules-unread")
    return toDisplayText("This asks because your deny and always-ask rules could not be checked.");
  if (!rule || result.decision !== "ask") return undefined;
  if (result.reason === "ask-rule")
    return formatDisplayText`${nameRule(rule)} always asks${rule.reason ? formatDisplayText`: ${rule.reason}` : toDisplayText(".")}`;
  if (result.reason === "may-match-rule")
    return formatDisplayText`${nameRule(rule)} may apply: what this does could not be fully checked.`;
  if (result.reason === "exceeds-rule")
    return formatDisplayText`${nameRule(rule)} did not apply: ${quoteText(result.excess, pending)}.`;
  if (result.reason === "pin-changed")
    return formatDisplayText`${nameRule(rule)} ${explainChangedPin(result.changedPin, (text) => quoteText(text, pending))}`;
  if (result.reason === "shreds-files")
    return formatDisplayText`${nameRule(rule)} did not apply: erasing files for good always asks.`;
  if (result.reason === "needs-copy")
    return formatDisplayText`${nameRule(rule)} did not apply: it needs a complete copy of the directory, with no credential file in it.`;
  const cause =
    result.reason === "loses-work"
      ? "this may lose work that git cannot restore"
      : result.reason === "unchecked-loss"
        ? "what this deletes or replaces could not be checked"
        : "this has a warning that the rule does not cover";
  return formatDisplayText`${nameRule(rule)} did not apply: ${toDisplayText(cause)}.`;
}

/** Proposes the pattern of a deny rule for `pending`, for the user to edit. */
export function draftRestriction(pending: AssessedRequest): NonNullable<OpenedCard["restrictionDraft"]> {
  const { subject, cwd } = pending.request;
  const { invocations, operations } = pending.textFacts;
  if (subject.kind === "tool") return { kind: "tool", text: quoteText(subject.name, pending) };
  const [path = ""] = listChangedPaths(operations);
  if (subject.kind === "edit")
    return {
      kind: "path",
      text: quoteText(path.startsWith(`${cwd}/`) ? path.slice(cwd!.length + 1) : path, pending),
    };
  return { kind: "command", text: quoteText(draftCommandPattern(invocations), pending) };
}

function describeRule({ id, pattern, text }: SavedRule): DisplayText {
  return formatDisplayText`Rule ${id}: ${getPatternType(pattern) === "exact" ? toDisplayText("exactly this command") : text}`;
}

function nameRule({ id, pattern, text }: SavedRule): DisplayText {
  return getPatternType(pattern) === "exact"
    ? formatDisplayText`Your rule ${id} for exactly this command`
    : formatDisplayText`Your rule “${truncateDisplayText(text, MAX_QUOTATION_LENGTH)}”`;
}

function quoteText(text: string, { view }: AssessedRequest): DisplayText {
  if (text.length > MAX_MASKED_LENGTH) return toDisplayText("…");
  return truncateDisplayText(
    escapeLineBreaks(redactForStorage(text, { knownValues: view.secrets })),
    MAX_QUOTATION_LENGTH,
  );
}
