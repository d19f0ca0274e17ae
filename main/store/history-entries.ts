import type { EntryDetails, HistoryEntry } from "../../app/protocol/history.ts";

export const ENTRY_COLUMNS = `id, arrivedAt, endedAt, kind, agent, folder, repository, branch, remote, risk, ending, "by", frontEnd, rule, reason, text,
  session, turnId, result, isReadOnly, hasStandIn, snapshotId IS NOT NULL OR beforeId <> afterId AS hasSavedFiles, details`;

type FlagName = "isReadOnly" | "hasStandIn" | "hasSavedFiles";

/** The values of `ENTRY_COLUMNS`. An optional field is null where it is unset. */
export type EntryRow = Omit<HistoryEntry, FlagName | keyof EntryDetails> &
  Record<FlagName, number | null> & { details: string | null };

export function toEntry(row: EntryRow): HistoryEntry {
  const { session, turnId, result, isReadOnly, hasStandIn, hasSavedFiles, details, ...fields } = row;
  return {
    ...fields,
    remote: Boolean(row.remote),
    ...(session && { session }),
    ...(turnId && { turnId }),
    ...(result && { result }),
    ...(isReadOnly ? { isReadOnly: true } : undefined),
    ...(hasStandIn ? { hasStandIn: true } : undefined),
    ...(hasSavedFiles ? { hasSavedFiles: true } : undefined),
    ...(details && (JSON.parse(details) as EntryDetails)),
  };
}

/** Returns the values of the columns `fileNames` and `details`. */
export function serializeDetails(details: EntryDetails | undefined): [string | null, string | null] {
  return details ? [details.files.map(({ path }) => path).join("\n"), JSON.stringify(details)] : [null, null];
}
