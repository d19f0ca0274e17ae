// The wording of a turn's end, for a notification and a chat. It has no file name, prompt or message.
import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../display/display-text.ts";
import { sanitizeText } from "../display/sanitize.ts";
import type { SessionName } from "../protocol/sessions.ts";
import { formatCount, formatInteger } from "../text/counts.ts";
import { formatDurationLabel, formatSessionName } from "./status-labels.ts";

export interface ChangeCounts {
  /** Created, modified and renamed files. */
  changedCount: number;
  deletedCount: number;
  /** A part of the turn's changes could not be compared. */
  isLowerBound: boolean;
}

export interface FinishReport {
  /** The session may have ended. */
  session: SessionName & { id: string };
  turnId: string | undefined;
  ending: "finished" | "stopped";
  durationMs: number;
  /** A copy stood in for a card during the turn. */
  hasStandIn: boolean;
  /** Undefined unless a file is known to have changed. */
  counts?: ChangeCounts;
}

/** Not every agent reports when a turn was stopped, so its duration is left out. */
export function formatFinishTitle({ ending, durationMs }: FinishReport): DisplayText {
  return ending === "finished"
    ? formatDisplayText`Finished after ${formatDurationLabel(durationMs)}`
    : toDisplayText("Stopped before finishing");
}

export function formatFinishBody({ session, counts, hasStandIn }: FinishReport): DisplayText {
  const lines = [formatSessionName(session)];
  if (counts) lines.push(formatChangeCounts(counts));
  if (hasStandIn) lines.push(toDisplayText("A copy was saved instead of asking you."));
  return joinDisplayText(lines, "\n");
}

function formatChangeCounts({ changedCount, deletedCount, isLowerBound }: ChangeCounts): DisplayText {
  const changed = `${formatCount(changedCount, "file")} changed`;
  const text =
    changedCount === 0
      ? `${formatCount(deletedCount, "file")} deleted`
      : deletedCount === 0
        ? changed
        : `${changed}, ${formatInteger(deletedCount)} deleted`;
  return sanitizeText(isLowerBound ? `At least ${text}` : text);
}
