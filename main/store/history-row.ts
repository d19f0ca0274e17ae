import type { HistoryEntry } from "../../app/protocol/history.ts";
import type { RestoreSource } from "../snapshots/model.ts";
import type { Database } from "./database.ts";

/** What becomes known about a call after it has arrived. */
export interface CallLinks extends Omit<RestoreSource, "turn">, Pick<HistoryEntry, "result" | "hasStandIn"> {}

/** The row of one call. If a second request is attached to it, the row of that one replaces it. */
export interface HistoryRow {
  /** Raw: only its keyed hash is stored. */
  readonly sessionKey?: string;
  readonly turnId?: string;
  readonly isReadOnly?: boolean;
  readonly links: CallLinks;
  /** Its request is a watched call, so only the outline of its text is stored. */
  isWatched?: boolean;
  /** Set while it is left out of the table unless it gets saved files. */
  writeDeferred?: () => void;
  /** Set once it is inserted. A store that has since been replaced may have the same id at another time. */
  key?: [id: number, arrivedAt: number];
}

export function hasSavedFiles({ snapshotId, beforeId, afterId }: CallLinks): boolean {
  return snapshotId !== undefined || (afterId !== undefined && afterId !== beforeId);
}

export function writeDeferredRow(row: HistoryRow): void {
  const { writeDeferred } = row;
  row.writeDeferred = undefined;
  writeDeferred?.();
}

export function writeLinks(database: Database, { key, links }: HistoryRow): void {
  const { snapshotId, beforeId, afterId, finishedAt, result, hasStandIn } = links;
  database.run(
    `UPDATE history SET snapshotId = ?, beforeId = ?, afterId = ?, finishedAt = ?, result = ?, hasStandIn = ?
     WHERE id = ? AND arrivedAt = ?`,
    ...[snapshotId, beforeId, afterId, finishedAt, result].map((value) => value ?? null),
    Number(hasStandIn === true),
    ...key!,
  );
}
