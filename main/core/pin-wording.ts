import { type DisplayText, formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import type { ChangedPin } from "../../app/protocol/request-facts.ts";

/** Returns the rest of a sentence that starts with the name of a rule. `quoteText` sanitizes raw text. */
export function explainChangedPin(
  { identity, label, isNew, unknownReason, otherLabels = [] }: ChangedPin,
  quoteText: (text: string) => DisplayText,
): DisplayText {
  if (unknownReason) return formatDisplayText`asks, because ${quoteText(label)} ${quoteText(unknownReason)}.`;
  // Git rewrites its configuration file for other settings too, as in `git push -u`.
  const newState =
    identity[0] === "git-setting" ? "is not on record, and its file has changed" : "is new or has changed";
  const change = toDisplayText(isNew ? newState : "has changed");
  const sentence = formatDisplayText`asks once, because ${quoteText(label)} ${change}.`;
  return otherLabels.length === 0
    ? sentence
    : formatDisplayText`${sentence} Allowing also accepts ${quoteText(otherLabels.join(", "))}.`;
}
