import { MAX_FIELD_LENGTH } from "../../app/assessment/assess-request.ts";
import { escapeLineBreaks } from "../../app/display/sanitize.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";
import type {
  ActionResults,
  DisplayText,
  HistoryEntry,
  HistoryFilter,
  ResolutionStatus,
} from "../../app/protocol/bridge.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { formatLabel } from "../../app/view/labels.ts";
import type { RequestTranscript } from "../../app/view/transcript.ts";
import type { RestoreSource } from "../snapshots/model.ts";
import { waitForDelay } from "../support/delay.ts";
import type { Database } from "./database.ts";
import { Erasure } from "./erasure.ts";
import { ENTRY_COLUMNS, type EntryRow, serializeDetails, toEntry } from "./history-entries.ts";
import { buildConditions } from "./history-filter.ts";
import { describeSessions, listFilterOptions } from "./history-options.ts";
import {
  type CallLinks,
  hasSavedFiles,
  type HistoryRow,
  writeDeferredRow,
  writeLinks,
} from "./history-row.ts";
import type { Store } from "./store.ts";
import { hashSessionKey } from "./turn-records.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const PAGE_SIZE = 50;
/** Rows read or deleted in one event loop iteration, so that a search blocks no caller. */
const BATCH_SIZE = 2000;
/** The same, for rows that are read from the index `history_filters` alone. */
const INDEX_BATCH_SIZE = 20_000;
const MAX_LABEL_DELAY_MS = 5000;
const LATE_DENIAL_REASON =
  "Your denial came too late: this was already approved in the terminal, and it ran.";

/** What a row is written from. The object's identity links it to its row. */
interface HistoryRequest {
  readonly request: Pick<ApprovalRequest, "cwd" | "remote">;
  readonly view: Pick<
    RequestTranscript,
    "summary" | "directory" | "outline" | "storedText" | "details" | "secrets"
  >;
  readonly arrivedAt: number;
}

interface HistoryResolution {
  ending: ResolutionStatus;
  by: HistoryEntry["by"];
  frontEnd?: string;
  reason?: string;
}

interface RepositoryLabelSource {
  getLabel(directory: string | undefined): { project?: DisplayText; branch?: DisplayText } | undefined;
}

/** Every request and its resolution, as display text only. */
export class History {
  readonly erasure: Erasure;
  readonly #store: Store;
  readonly #repositoryNames: RepositoryLabelSource;
  readonly #rows = new WeakMap<HistoryRequest, HistoryRow>();

  /** Marks the rows that the previous process left pending as interrupted. */
  constructor(store: Store, repositoryNames: RepositoryLabelSource) {
    this.#repositoryNames = repositoryNames;
    this.#store = store;
    this.erasure = new Erasure(store);
    store.write((database) =>
      database.run(
        `UPDATE history SET endedAt = arrivedAt, ending = 'interrupted', "by" = 'app' WHERE endedAt IS NULL`,
      ),
    );
    // The previous process may have quit while a reader blocked an erasure.
    this.erasure.eraseDeletedRows(false);
  }

  getRowId(pending: HistoryRequest): number | undefined {
    return this.#rows.get(pending)?.key?.[0];
  }

  attachRow(pending: HistoryRequest, row: HistoryRow): void {
    row.writeDeferred = undefined;
    this.#rows.set(pending, row);
  }

  /** Records a call that got no card. With `requiresSavedFiles`, that waits until it has some, which may be never. */
  recordOutline(pending: HistoryRequest, resolution: HistoryResolution, requiresSavedFiles: boolean): void {
    const row = this.#rows.get(pending) ?? { links: {} };
    const { summary, directory, outline, details } = pending.view;
    // A deferred write must not retain the raw request.
    const outlined: HistoryRequest = {
      request: { cwd: pending.request.cwd, remote: pending.request.remote },
      view: { summary, directory, outline, storedText: outline, details, secrets: [] },
      arrivedAt: pending.arrivedAt,
    };
    this.#rows.set(pending, row).set(outlined, row);
    row.writeDeferred = () =>
      this.#store.write((database) => this.completeRow(database, outlined, resolution));
    if (!requiresSavedFiles || hasSavedFiles(row.links)) writeDeferredRow(row);
  }

  /** Changes the links of `row`, which are stored now if it is inserted, and otherwise when it is. */
  updateLinks(row: HistoryRow, links: CallLinks): void {
    const isChanged = Object.entries(links).some(
      ([name, value]) => row.links[name as keyof CallLinks] !== value,
    );
    Object.assign(row.links, links);
    if (isChanged && row.key) this.#store.write((database) => writeLinks(database, row));
    if (hasSavedFiles(row.links)) writeDeferredRow(row);
  }

  /** Returns undefined unless the entry `entryId` exists and has saved files. */
  getRestoreSource(entryId: number): RestoreSource | undefined {
    const [row] =
      this.#store.read((database) =>
        database.queryRows<Record<keyof RestoreSource, never>>(
          `SELECT snapshotId, iif(beforeId <> afterId, beforeId, NULL) AS beforeId,
             iif(beforeId <> afterId, afterId, NULL) AS afterId, finishedAt
           FROM history WHERE id = ? AND (snapshotId IS NOT NULL OR beforeId <> afterId)`,
          entryId,
        ),
      ) ?? [];
    return row && Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  }

  /**
   * Adds the entry of a restore, in the project of `entryId` or else in `directory`. `snapshotId` holds what it replaces.
   * Returns the id of the new entry, or undefined if it could not be written.
   */
  addRestore(
    { entryId, turnId, directory }: { entryId?: number; turnId?: string; directory: DisplayText },
    text: DisplayText,
    snapshotId: string | undefined,
  ): number | undefined {
    const result = this.#store.write(
      (database) =>
        database.run(
          `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, repository, branch, remote, risk, ending, "by", frontEnd, text, snapshotId, turnId)
         SELECT ?1, ?1, 'edit', 'Plainsight', coalesce(folder, ?5), repository, branch, 0, 'none', 'restored', 'user', 'window', ?2, ?3, ?6
         FROM (SELECT 1) LEFT JOIN history ON id = ?4`,
          Date.now(),
          text,
          snapshotId ?? null,
          entryId ?? null,
          directory,
          turnId ?? null,
        ),
      "flush",
    );
    return result?.changeCount ? result.id : undefined;
  }

  isRestore(entryId: number): boolean {
    const sql = "SELECT ending FROM history WHERE id = ?";
    return this.#store.read((database) => database.queryValue(sql, entryId)) === "restored";
  }

  /** Records that the restore `entryId` has written its last file, and replaces its text. */
  finishRestore(entryId: number, text: DisplayText): void {
    this.#store.write((database) =>
      database.run("UPDATE history SET finishedAt = ?, text = ? WHERE id = ?", Date.now(), text, entryId),
    );
  }

  /** Labels the entries of `directory` that were written while its repository was still being read. */
  addRepositoryLabel(directory: string): void {
    const label = this.#repositoryNames.getLabel(directory);
    if (!label) return;
    this.#store.write((database) =>
      database.run(
        `UPDATE history INDEXED BY history_age SET repository = ?, branch = ?
         WHERE arrivedAt > ? AND folder = ? AND repository IS NULL AND NOT remote`,
        label.project ?? null,
        label.branch ?? null,
        Date.now() - MAX_LABEL_DELAY_MS,
        formatLabel(directory, MAX_FIELD_LENGTH),
      ),
    );
  }

  /** Rewrites a denial that the agent ignored. The user's own reason is kept after the correction. */
  correctLateDenial(rowId: number, arrivedAt: number): void {
    this.#store.write((database) =>
      database.run(
        `UPDATE history SET ending = 'in-terminal', "by" = 'caller', reason = ? || coalesce(' You wrote: ' || reason, '')
         WHERE id = ? AND arrivedAt = ? AND ending = 'denied'`,
        LATE_DENIAL_REASON,
        rowId,
        arrivedAt,
      ),
    );
  }

  insertRow(database: Database, pending: HistoryRequest): number {
    const { summary, directory, outline, storedText } = pending.view;
    const row = this.#rows.get(pending) ?? { links: {} };
    if (row.key) database.run("DELETE FROM history WHERE id = ? AND arrivedAt = ?", ...row.key);
    const { id } = database.run(
      `INSERT INTO history (arrivedAt, kind, agent, folder, remote, risk, text, session, turnId, isReadOnly, fileNames, details)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      pending.arrivedAt,
      summary.kind,
      summary.agent,
      directory,
      Number(summary.remote),
      summary.risk,
      row.isWatched ? outline : storedText,
      hashSessionKey(this.#store, row.sessionKey),
      row.turnId ?? null,
      Number(row.isReadOnly === true),
      ...serializeDetails(pending.view.details),
    );
    row.key = [id, pending.arrivedAt];
    this.#rows.set(pending, row);
    writeLinks(database, row);
    return id;
  }

  completeRow(
    database: Database,
    pending: HistoryRequest,
    resolution: HistoryResolution,
    rule?: { ruleText?: DisplayText; suggestionKey?: string },
  ): void {
    const id = this.getRowId(pending) ?? 0;
    // The insert may have failed, or gone to a store that has since been replaced.
    const hasOpenRow = database.queryValue(
      "SELECT 1 FROM history WHERE id = ? AND arrivedAt = ? AND endedAt IS NULL",
      id,
      pending.arrivedAt,
    );
    const label = pending.request.remote ? undefined : this.#repositoryNames.getLabel(pending.request.cwd);
    database.run(
      `UPDATE history SET repository = ?, branch = ?, risk = ?, endedAt = ?, ending = ?, "by" = ?, frontEnd = ?,
         reason = ?, rule = ?, ruleKey = ?, fileNames = ?, details = ? WHERE id = ?`,
      label?.project ?? null,
      label?.branch ?? null,
      pending.view.summary.risk,
      Date.now(),
      resolution.ending,
      resolution.by,
      resolution.frontEnd ?? null,
      resolution.reason
        ? escapeLineBreaks(redactForStorage(resolution.reason, { knownValues: pending.view.secrets }))
        : null,
      rule?.ruleText ?? null,
      rule?.suggestionKey ?? null,
      ...serializeDetails(pending.view.details),
      hasOpenRow ? id : this.insertRow(database, pending),
    );
  }

  async search(filter: HistoryFilter, before?: number): Promise<ActionResults["searchHistory"]> {
    const entries: HistoryEntry[] = [];
    for await (const entry of this.listEntries(filter, before)) if (entries.push(entry) > PAGE_SIZE) break;
    const more = entries.splice(PAGE_SIZE).length > 0;
    const sessionHashes = [...new Set(entries.flatMap(({ session }) => session ?? []))];
    const sessions = this.#store.read((database) => describeSessions(database, sessionHashes)) ?? [];
    return { entries, sessions, more };
  }

  /** Yields the newest entry first. Throws if a read fails, so that a partial result is not taken as complete. */
  async *listEntries(filter: HistoryFilter, before = Infinity): AsyncGenerator<HistoryEntry> {
    const { conditions, values } = buildConditions(filter);
    const batchSize = filter.search ? BATCH_SIZE : INDEX_BATCH_SIZE;
    const indexName = filter.session === undefined ? "history_filters" : "history_session";
    const sql = `SELECT ${ENTRY_COLUMNS} FROM history INDEXED BY ${indexName} WHERE id < ? AND id >= ? AND ${conditions} ORDER BY id DESC LIMIT ${PAGE_SIZE + 1}`;
    const minId = this.#queryBoundaryId("min");
    const maxId = this.#queryBoundaryId("max");
    for (let upperId = Math.min(before, maxId + 1); maxId > 0 && upperId > minId; await waitForDelay()) {
      const rows = this.#store.read((database) =>
        database.queryRows<EntryRow>(sql, upperId, upperId - batchSize, ...values),
      );
      if (!rows) throw new Error("History could not be read.");
      for (const row of rows) yield toEntry(row);
      upperId = rows.length > PAGE_SIZE ? rows.at(-1)!.id : upperId - batchSize;
    }
  }

  /** Lists the ended entries of the turns `turnIds` in order of arrival. Throws if the read fails. */
  listTurnEntries(turnIds: readonly string[]): HistoryEntry[] {
    const rows = this.#store.read((database) =>
      database.queryRows<EntryRow>(
        `SELECT ${ENTRY_COLUMNS} FROM history INDEXED BY history_turn
         WHERE turnId IN (SELECT value FROM json_each(?)) AND turnId IS NOT NULL AND endedAt IS NOT NULL
         ORDER BY arrivedAt, id`,
        JSON.stringify(turnIds),
      ),
    );
    if (!rows) throw new Error("History could not be read.");
    return rows.map(toEntry);
  }

  listFilters(): ActionResults["listHistoryFilters"] {
    return this.#store.read(listFilterOptions) ?? { agents: [], repositories: [], folders: [], sessions: [] };
  }

  /** Throws unless every ended entry is deleted and its text is erased from the disk. */
  async clear(): Promise<void> {
    const { isComplete } = await this.#deleteBefore(Number.MAX_SAFE_INTEGER);
    if (!isComplete) throw new Error("plainsight.db cannot be written, so entries remain.");
    this.erasure.eraseDeletedRows(true);
    if (this.erasure.problem)
      throw new Error("another program is reading plainsight.db, so the text is still on the disk.");
  }

  /** Deletes entries older than `days`. 0 disables expiry. */
  async deleteExpired(days: number): Promise<void> {
    if (days === 0) return;
    const { deletedCount } = await this.#deleteBefore(Date.now() - days * DAY_MS);
    if (deletedCount > 0) this.erasure.eraseDeletedRows(true);
  }

  /** Deletes the entries of unasked calls that arrived before `time`, and the older links to snapshots. */
  async deleteUnaskedBefore(time: number): Promise<void> {
    this.deleteLinksBefore(time);
    const { deletedCount } = await this.#deleteBefore(time, "ending = 'unasked'");
    if (deletedCount > 0) this.erasure.eraseDeletedRows(true);
  }

  /** For when the snapshots from before `time` are deleted. */
  deleteLinksBefore(time: number): void {
    this.#store.write((database) =>
      database.run(
        `UPDATE history SET snapshotId = NULL, beforeId = NULL, afterId = NULL
         WHERE (snapshotId IS NOT NULL OR beforeId IS NOT NULL) AND endedAt < ?`,
        time,
      ),
    );
  }

  #queryBoundaryId(aggregate: "min" | "max"): number {
    return (
      this.#store.read((database) => database.queryValue<number>(`SELECT ${aggregate}(id) FROM history`)) ?? 0
    );
  }

  async #deleteBefore(
    time: number,
    condition = "endedAt IS NOT NULL",
  ): Promise<{ deletedCount: number; isComplete: boolean }> {
    const expiredIdsSql = `SELECT id FROM history WHERE arrivedAt < ? AND ${condition} LIMIT ${BATCH_SIZE}`;
    let deletedCount = 0;
    for (;;) {
      const hasRows = this.#store.read((database) => database.queryValue(expiredIdsSql, time) !== undefined);
      if (!hasRows) return { deletedCount, isComplete: hasRows === false };
      const result = this.#store.write(
        (database) => database.run(`DELETE FROM history WHERE id IN (${expiredIdsSql})`, time),
        "flush",
      );
      if (!result) return { deletedCount, isComplete: false };
      deletedCount += result.changeCount;
      await waitForDelay();
    }
  }
}
