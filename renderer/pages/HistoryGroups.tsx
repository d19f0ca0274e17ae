import { type ReactNode, useId } from "react";
import type { HistoryEntry, HistoryPageView, HistorySessionView } from "../../app/protocol/bridge.ts";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { openTurnReview } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatTimestamp } from "../time.ts";
import { HistoryItem, type HistoryItemProps } from "./HistoryItem.tsx";

type ItemProps = Omit<HistoryItemProps, "entry">;

/** Renders the entries of each session under one heading, the session with the newest entry first. */
export function HistoryGroups({ page, ...itemProps }: { page: HistoryPageView } & ItemProps): ReactNode {
  return [...groupEntries(page.entries)].map(([key, entries]) => (
    <HistoryGroup
      key={key}
      entries={entries}
      sessionView={page.sessions.find(({ session }) => session === key)}
      {...itemProps}
    />
  ));
}

function HistoryGroup({
  entries,
  sessionView,
  ...itemProps
}: { entries: HistoryEntry[]; sessionView: HistorySessionView | undefined } & ItemProps): ReactNode {
  const headingId = useId();
  const { agent, folder, repository, branch, remote } = sessionView ?? entries[0]!;
  return (
    <div className="history-group" role="group" aria-labelledby={headingId}>
      <div className="history-heading">
        <h2 id={headingId}>
          {remote && <span className="tag">Remote</span>} <PlainText text={agent} />
          {folder && " in "}
          <SessionLocation project={repository ?? folder} branch={branch ?? undefined} />{" "}
          <span className="aside">
            {formatTimestamp(sessionView?.startedAt ?? entries.at(-1)!.arrivedAt)}
          </span>
        </h2>
        {sessionView?.hasTurns && (
          <button
            aria-describedby={headingId}
            onClick={() => openTurnReview({ session: sessionView.session })}
          >
            Review changes
          </button>
        )}
      </div>
      <ul className="items">
        {entries.map((entry) => (
          <HistoryItem key={entry.id} entry={entry} {...itemProps} />
        ))}
      </ul>
    </div>
  );
}

/** Entries without a session share a group while they follow each other on one day and would have the same heading. */
function groupEntries(entries: HistoryEntry[]): Map<string, HistoryEntry[]> {
  const groups = new Map<string, HistoryEntry[]>();
  const runCounts = new Map<string, number>();
  let previousCaller: string | undefined;
  for (const entry of entries) {
    const { session, agent, folder, repository, branch, remote, arrivedAt } = entry;
    const caller = JSON.stringify([
      agent,
      repository ?? folder,
      branch,
      remote,
      new Date(arrivedAt).toDateString(),
    ]);
    if (!session && caller !== previousCaller) runCounts.set(caller, (runCounts.get(caller) ?? 0) + 1);
    previousCaller = session ?? caller;
    const key = session ?? `${runCounts.get(caller)} ${caller}`;
    groups.set(key, [...(groups.get(key) ?? []), entry]);
  }
  return groups;
}
