import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { HistoryEntry } from "../../app/protocol/bridge.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";
import { formatCount } from "../format-count.ts";
import { HistoryItem } from "../pages/HistoryItem.tsx";
import { PagedList } from "../components/PagedList.tsx";

/** Lists `entries` in order. Each run of reads is one item that expands. */
export function CallList({ entries }: { entries: HistoryEntry[] }): ReactNode {
  const runs = useMemo(() => groupReads(entries), [entries]);
  return (
    <PagedList
      label="Calls"
      className="items calls"
      items={runs}

      renderItem={(run) =>
        isPlainRead(run[0]!) ? <FoldedReads key={run[0]!.id} entries={run} /> : renderCall(run[0]!)
      }
    />
  );
}

/** A read that was flagged, refused or answered by the user is not folded. */
function isPlainRead(entry: HistoryEntry): boolean {
  const { isReadOnly, risk, by, effects } = entry;
  return (
    isReadOnly === true &&
    risk !== "caution" &&
    risk !== "danger" &&
    by !== "user" &&
    !effects?.length &&
    !hasNotRun(entry)
  );
}

function groupReads(entries: HistoryEntry[]): HistoryEntry[][] {
  const runs: HistoryEntry[][] = [];
  for (const entry of entries) {
    const lastRun = runs.at(-1);
    if (lastRun && isPlainRead(entry) && isPlainRead(lastRun[0]!)) lastRun.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

function renderCall(entry: HistoryEntry): ReactNode {
  return <HistoryItem key={entry.id} entry={entry} />;
}

function FoldedReads({ entries }: { entries: HistoryEntry[] }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <li className="folded-reads">
      <button className="link" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        <Chevron aria-hidden /> {formatCount(entries.length, "read")}
      </button>
      {isOpen && (
        <PagedList
          label="Reads"
          className="items calls"
          items={entries}

          renderItem={renderCall}
        />
      )}
    </li>
  );
}
