import { type DisplayText, toDisplayText, formatDisplayText } from "../display/display-text.ts";
import type { RequestSummary, SessionName } from "../protocol/bridge.ts";
import { DESKTOP_THRESHOLDS, formatAge, formatDuration } from "../text/durations.ts";

export function formatSessionName({ agent, project, branch, ordinal, remote }: SessionName): DisplayText {
  let name = remote ? formatDisplayText`Remote: ${agent}` : agent;
  if (project) name = formatDisplayText`${name} in ${project}`;
  if (branch) name = formatDisplayText`${name} (${branch})`;
  return ordinal ? formatDisplayText`${name} #${ordinal}` : name;
}

export function formatDurationLabel(durationMs: number): DisplayText {
  return formatDuration(durationMs, DESKTOP_THRESHOLDS) as DisplayText;
}

export function formatAgeLabel(time: number): DisplayText {
  return formatAge(Date.now() - time, DESKTOP_THRESHOLDS) as DisplayText;
}

export function formatRiskPrefix({ risk }: RequestSummary): DisplayText {
  return risk === "danger"
    ? toDisplayText("Danger · ")
    : risk === "caution"
      ? toDisplayText("Caution · ")
      : toDisplayText("");
}

export function formatPendingCount(count: number): DisplayText {
  return count === 0
    ? toDisplayText("Nothing is waiting")
    : count === 1
      ? toDisplayText("1 request is waiting")
      : formatDisplayText`${count} requests are waiting`;
}
