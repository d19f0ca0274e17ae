// The data step of schema version 6: masks the rows of release 0.1.0, which had no storage-level masks.
import { maskDisplayForStorage } from "../../app/inspect/storage.ts";
import type { DisplayText, HistoryEntry } from "../../app/protocol/bridge.ts";
import { remaskTranscript } from "../../app/view/legacy-transcript.ts";
import type { Database } from "./database.ts";
import { findWriterBoundaries, isCurrentToolRow } from "./row-writers.ts";

type HistoryRow = Pick<HistoryEntry, "id" | "kind" | "agent" | "folder" | "rule" | "reason" | "text">;

const UPDATE_ROW_SQL =
  "UPDATE history SET agent = ?, folder = ?, rule = ?, reason = ?, text = ? WHERE id = ?";
const BATCH_SIZE = 500;
const MAX_CACHE_SIZE = 5000;
const MAX_CACHE_KEY_LENGTH = 8192;

/** Call inside the migration's transaction, after its SQL steps. `previousVersion` is the version that it started from. */
export function maskLegacyRows(database: Database, previousVersion: number): void {
  maskHistoryRows(database, previousVersion);
  maskRuleRows(database);
}

function maskHistoryRows(database: Database, previousVersion: number): void {
  const { lastLegacyId, firstCurrentId } = findWriterBoundaries(database, previousVersion);
  // Masking is nearly all of the migration's time, and most values occur in many rows.
  const fieldCache = new Map<string, DisplayText>();
  const transcriptCache = new Map<string, ReturnType<typeof remaskTranscript>>();
  const maskField = (field: DisplayText): DisplayText =>
    getOrCompute(fieldCache, field, () => maskDisplayForStorage(field));
  const sql = `SELECT id, kind, agent, folder, rule, reason, text FROM history
    WHERE id > ? AND id < ? ORDER BY id LIMIT ${BATCH_SIZE}`;
  for (
    let rows: HistoryRow[], lastId = 0;
    (rows = database.queryRows(sql, lastId, firstCurrentId)).length > 0;
  ) {
    for (const row of rows) {
      lastId = row.id;
      const isLegacy = row.id <= lastLegacyId;
      if (!isLegacy && isCurrentToolRow(row)) continue;
      const { text, maskRepeats } = getOrCompute(transcriptCache, `${row.kind} ${isLegacy} ${row.text}`, () =>
        remaskTranscript(row.kind, row.text, { masksUnnamedValues: isLegacy }),
      );
      const stored = [row.agent, row.folder, row.rule, row.reason, row.text];
      const masked = [
        ...[row.agent, row.folder].map(maskField),
        ...[row.rule, row.reason].map((field) => field && maskRepeats(maskField(field))),
        text,
      ];
      if (masked.some((value, index) => value !== stored[index]))
        database.run(UPDATE_ROW_SQL, ...masked, row.id);
    }
  }
}

/** A rule matches by its `key` and `pattern`, so masking its display text does not change what it covers. */
function maskRuleRows(database: Database): void {
  const rules = database.queryRows<{ id: number; text: DisplayText; scope: DisplayText }>(
    "SELECT id, text, scope FROM rules, keyCheck WHERE id <= lastLegacyRuleId",
  );
  for (const { id, text, scope } of rules) {
    const masked = remaskTranscript("shell", text, { masksUnnamedValues: false });
    database.run(
      "UPDATE rules SET text = ?, scope = ? WHERE id = ?",
      masked.text,
      maskDisplayForStorage(scope),
      id,
    );
  }
}

/** Returns the cached result for `key`, or that of `compute`. */
function getOrCompute<Result>(cache: Map<string, Result>, key: string, compute: () => Result): Result {
  const result = cache.get(key) ?? compute();
  if (cache.size >= MAX_CACHE_SIZE) cache.clear();
  if (key.length <= MAX_CACHE_KEY_LENGTH) cache.set(key, result);
  return result;
}
