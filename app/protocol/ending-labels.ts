// How the window names an outcome. History search matches the same words.
import type { HistoryEntry, RequestKind, ResolutionStatus } from "./bridge.ts";

export const ENDING_LABELS: Record<ResolutionStatus, string> = {
  allowed: "Allowed",
  denied: "Denied",
  "handed-back": "Handed back",
  "timed-out": "Timed out",
  withdrawn: "Withdrawn",
  "in-terminal": "Answered in terminal",
  interrupted: "Interrupted",
  unasked: "Not asked",
  restored: "Restored",
};

/** In place of the label of `allowed`. */
export const ALLOWED_LABELS: Partial<Record<RequestKind, string>> = {
  question: "Answered",
  plan: "Approved",
};

/** Whether the call of `entry` was refused, and its agent has not reported that it ran after all. */
export function hasNotRun({ ending, result }: HistoryEntry): boolean {
  return (ending === "denied" || ending === "timed-out") && !result;
}
