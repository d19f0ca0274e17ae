import {
  Ban,
  Check,
  CircleSlash,
  Eye,
  type LucideIcon,
  RotateCcw,
  SquareTerminal,
  TimerOff,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ResolutionStatus } from "../../app/protocol/bridge.ts";
import { ALLOWED_LABELS, ENDING_LABELS } from "../../app/protocol/ending-labels.ts";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { formatTimestamp } from "../time.ts";
import { CHAT_GUIDES } from "./chat/guides.tsx";
import { Excerpt } from "./Excerpt.tsx";
import { type HistoryItemProps, SavedFiles } from "./SavedFiles.tsx";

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

export function HistoryItem({ entry, onRestore }: HistoryItemProps): ReactNode {
  const {
    arrivedAt,
    agent,
    folder,
    repository,
    branch,
    remote,
    risk,
    ending,
    by,
    frontEnd,
    rule,
    reason,
    text,
  } = entry;
  const Icon = ENDING_ICONS[ending];
  const hasNotRun = ending === "denied" && !entry.result;
  return (
    <li>
      <div>
        <Excerpt text={text} />
        <p className="aside">
          {remote && <span className="tag">Remote</span>} <PlainText text={agent} />
          {folder && " in "}
          {repository && (
            <>
              <SessionLocation project={repository} branch={branch ?? undefined} />
              {" · "}
            </>
          )}
          <PlainText text={folder} /> · {formatTimestamp(arrivedAt)}
        </p>
        {(rule ?? reason) && (
          <p className="aside">
            {!rule && "Reason: "}
            <PlainText text={(rule ?? reason)!} />
          </p>
        )}
      </div>
      <p className="ending">
        {(risk === "caution" || risk === "danger") && <RiskIcon severity={risk} />}
        <Icon aria-hidden /> {(ending === "allowed" && ALLOWED_LABELS[entry.kind]) || ENDING_LABELS[ending]}
        {by === "user" ? " by you" : by === "rule" && " by rule"}
        {by === "user" && frontEnd && frontEnd !== "window" && ` in ${CHAT_GUIDES[frontEnd].name}`}
        {entry.result === "failed" && ", failed"}
      </p>
      {entry.hasSavedFiles && !hasNotRun && <SavedFiles entry={entry} onRestore={onRestore} />}
    </li>
  );
}
