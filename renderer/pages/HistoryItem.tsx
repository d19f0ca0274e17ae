import {
  Ban,
  Check,
  ChevronDown,
  ChevronRight,
  CircleSlash,
  Eye,
  type LucideIcon,
  RotateCcw,
  SquareTerminal,
  TimerOff,
  Undo2,
} from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { ActionInputs, DisplayText, HistoryEntry, ResolutionStatus } from "../../app/protocol/bridge.ts";
import { ALLOWED_LABELS, ENDING_LABELS, hasNotRun } from "../../app/protocol/ending-labels.ts";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { formatCount } from "../format-count.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { CHAT_GUIDES } from "./chat/guides.tsx";
import { Excerpt } from "./Excerpt.tsx";
import { HistoryDetails } from "./HistoryDetails.tsx";
import { SavedFiles } from "./SavedFiles.tsx";

const ENDING_ICONS: Record<ResolutionStatus, LucideIcon> = {
  allowed: Check,
  denied: Ban,
  "handed-back": Undo2,
  "timed-out": TimerOff,
  withdrawn: CircleSlash,
  "in-terminal": SquareTerminal,
  interrupted: CircleSlash,
  unasked: Eye,
  restored: RotateCcw,
};

const MAX_MATCHED_FILES = 3;

export interface HistoryItemProps {
  entry: HistoryEntry;
  /** The files that only this search reveals are named in the row. */
  search?: string;
  /** Without it, the entry's saved files are not shown. */
  onRestore?: (input: ActionInputs["previewRestore"]) => void;
}

/** One call: its text and what let it run. It opens to its details and its saved files. */
export function HistoryItem({ entry, search = "", onRestore }: HistoryItemProps): ReactNode {
  const { id: entryId, rule, reason, text } = entry;
  const [isOpen, setIsOpen] = useState(false);
  const textId = useId();
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const canRestore = onRestore && entry.hasSavedFiles && !hasNotRun(entry);
  const matchedPaths = isOpen ? [] : listMatchedPaths(entry, search);
  return (
    <li className="history-item">
      <button
        className="link"
        aria-label="Details"
        title="Details"
        aria-describedby={textId}
        aria-expanded={isOpen}
        onClick={() => setIsOpen(!isOpen)}
      >
        <Chevron aria-hidden />
      </button>
      <div id={textId}>
        <Excerpt text={text} />
        {(rule ?? reason) && (
          <p className="aside">
            {!rule && "Reason: "}
            <PlainText text={(rule ?? reason)!} />
          </p>
        )}
        {entry.hasStandIn && <p className="aside">A copy was saved instead of asking you.</p>}
        {canRestore && entry.ending === "restored" && (
          <p className="aside">Restoring its saved files undoes this.</p>
        )}
        {matchedPaths.slice(0, MAX_MATCHED_FILES).map((path, index) => (
          <p key={index} className="aside">
            File: <PlainText text={path} />
          </p>
        ))}
        {matchedPaths.length > MAX_MATCHED_FILES && (
          <p className="aside">And {formatCount(matchedPaths.length - MAX_MATCHED_FILES, "more file")}</p>
        )}
      </div>
      <Ending entry={entry} />
      {canRestore && (
        <button aria-describedby={textId} onClick={() => onRestore({ entryId })}>
          Restore all…
        </button>
      )}
      {isOpen && (
        <div className="entry-details">
          <HistoryDetails entry={entry} foldsFiles={canRestore === true} />
          {canRestore && (
            <SavedFiles entryId={entryId} onRestore={(fileIndex) => onRestore({ entryId, fileIndex })} />
          )}
        </div>
      )}
    </li>
  );
}

function Ending({ entry }: { entry: HistoryEntry }): ReactNode {
  const { risk, ending } = entry;
  const Icon = ENDING_ICONS[ending];
  return (
    <p className="ending">
      {(risk === "caution" || risk === "danger") && <RiskIcon severity={risk} />}
      <Icon aria-hidden /> {describeEnding(entry)}
    </p>
  );
}

export function describeEnding({ kind, ending, by, frontEnd, result, hasStandIn }: HistoryEntry): string {
  return [
    (ending === "allowed" && ALLOWED_LABELS[kind]) || ENDING_LABELS[ending],
    by === "user" ? " by you" : by === "rule" && " by rule",
    by === "user" && frontEnd && frontEnd !== "window" && ` in ${CHAT_GUIDES[frontEnd].name}`,
    ending === "unasked" && !hasStandIn && ", left to the agent",
    result === "failed" && ", failed",
  ]
    .filter(Boolean)
    .join("");
}

/** Lists the files of `entry` that have a word of `search` which its text lacks. */
function listMatchedPaths({ text, files = [] }: HistoryEntry, search: string): DisplayText[] {
  const words = search
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word && !text.toLowerCase().includes(word));
  return files
    .map(({ path }) => path)
    .filter((path) => words.some((word) => path.toLowerCase().includes(word)));
}
