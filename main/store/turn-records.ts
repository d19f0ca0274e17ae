import type { CheckpointRange } from "../snapshots/change-model.ts";
import type { TurnSource } from "../snapshots/model.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

/** Why the checkpoints of a turn may lack some of its changes. */
export type CheckpointGap =
  "disabled" | "excluded" | "no-repository" | "failed" | "late" | "erased" | "paused";

export interface TurnRecord {
  readonly id: string;
  /** Raw: only its keyed hash is stored. */
  readonly sessionKey: string | undefined;
  readonly startedAt: number;
  endedAt?: number;
  readonly gaps: ReadonlySet<CheckpointGap>;
  readonly callCount: number;
}

export interface StoredTurn {
  id: string;
  startedAt: number;
  endedAt?: number;
  gaps: CheckpointGap[];
  /** The calls that had arrived when it was last saved, whether or not they have an entry. */
  callCount: number;
  /** It has no entry, and no checkpoint of it found a change. */
  isEmpty: boolean;
  /** Only some of its entries are left. */
  isExpired: boolean;
}

const TURN_IDS_SQL = "(SELECT value FROM json_each(?1))";

/** Each turn, and its first and last checkpoint of each working tree. */
export class TurnRecords {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  saveTurn({ id, sessionKey, startedAt, endedAt, gaps, callCount }: TurnRecord): void {
    this.#store.write((database) =>
      database.run(
        "INSERT OR REPLACE INTO turns (id, session, startedAt, endedAt, gaps, callCount) VALUES (?, ?, ?, ?, ?, ?)",
        id,
        hashSessionKey(this.#store, sessionKey),
        startedAt,
        endedAt ?? null,
        JSON.stringify([...gaps]),
        callCount,
      ),
    );
  }

  /** The first `checkpointId` of a turn and `root` stays its `firstId`. */
  addCheckpoint(turnId: string, root: string, checkpointId: string): void {
    this.#store.write((database) =>
      database.run(
        `INSERT INTO turnCheckpoints (turnId, project, firstId, lastId) VALUES (?1, ?2, ?3, ?3)
         ON CONFLICT DO UPDATE SET lastId = ?3`,
        turnId,
        this.#hashRoot(root),
        checkpointId,
      ),
    );
  }

  /** Returns the last checkpoint of the newest turn in `root`. */
  findLastCheckpoint(root: string): string | undefined {
    return this.#store.read((database) =>
      database.queryValue<string>(
        "SELECT lastId FROM turnCheckpoints JOIN turns ON id = turnId WHERE project = ? ORDER BY startedAt DESC LIMIT 1",
        this.#hashRoot(root),
      ),
    );
  }

  hashSession(sessionKey: string): string {
    return this.#readOrThrow(() => hashSessionKey(this.#store, sessionKey)!);
  }

  /** Returns the keyed hash of the session of `turnId`. */
  findSession(turnId: string): string | undefined {
    return this.#store.read((database) =>
      database.queryValue<string>(
        `SELECT session FROM turns WHERE id = ?1 AND session IS NOT NULL
         UNION ALL SELECT session FROM history WHERE turnId = ?1 AND session IS NOT NULL LIMIT 1`,
        turnId,
      ),
    );
  }

  /** Lists the turns of `session`, oldest first. Without a `session`, lists only `turnId`. */
  listTurns(session: string | undefined, turnId: string | undefined): StoredTurn[] {
    const [turnColumn, entryColumn] = session === undefined ? ["id", "turnId"] : ["session", "session"];
    const rows = this.#readOrThrow((database) =>
      database.queryRows<{
        id: string;
        startedAt: number;
        endedAt: number | null;
        gaps: string | null;
        callCount: number;
        isEmpty: number;
        isExpired: number;
      }>(
        `SELECT id, min(startedAt) AS startedAt, max(endedAt) AS endedAt, max(gaps) AS gaps,
           max(callCount) AS callCount, min(isEmpty) AS isEmpty, min(isExpired) AS isExpired
         FROM (
           SELECT id, startedAt, endedAt, gaps, callCount, 0 AS isExpired,
             NOT EXISTS (SELECT 1 FROM turnCheckpoints WHERE turnId = id AND firstId <> lastId) AS isEmpty
           FROM turns WHERE ${turnColumn} = ?1
           UNION ALL SELECT turnId, arrivedAt, NULL, NULL, 0, session IS NOT NULL, 0
           FROM history WHERE ${entryColumn} = ?1 AND turnId IS NOT NULL
         ) GROUP BY id ORDER BY 2`,
        session ?? turnId ?? null,
      ),
    );
    return rows.map((row) => ({
      ...row,
      endedAt: row.endedAt ?? undefined,
      gaps: JSON.parse(row.gaps ?? "[]") as CheckpointGap[],
      isEmpty: row.isEmpty === 1,
      isExpired: row.isExpired === 1,
    }));
  }

  /** Returns what was saved from the start of the first of `turnIds` to the end of the last. */
  getTurnSource(turnIds: readonly string[]): TurnSource {
    return this.#readOrThrow((database) => {
      const ranges = new Map<string, CheckpointRange>();
      for (const { project, firstId, lastId } of database.queryRows<
        Record<"project" | "firstId" | "lastId", string>
      >(
        `SELECT project, firstId, lastId FROM turnCheckpoints JOIN turns ON id = turnId
         WHERE turnId IN ${TURN_IDS_SQL} ORDER BY startedAt`,
        JSON.stringify(turnIds),
      ))
        ranges.set(project, { beforeId: ranges.get(project)?.beforeId ?? firstId, afterId: lastId });
      const copies = database.queryRows<{ snapshotId: string }>(
        `SELECT snapshotId FROM history INDEXED BY history_turn
         WHERE turnId IN ${TURN_IDS_SQL} AND turnId IS NOT NULL AND snapshotId IS NOT NULL
           AND (ending NOT IN ('restored', 'denied', 'timed-out') OR result IS NOT NULL)
         ORDER BY arrivedAt, id`,
        JSON.stringify(turnIds),
      );
      return { ranges: [...ranges.values()], snapshotIds: copies.map(({ snapshotId }) => snapshotId) };
    });
  }

  /** Lists the ranges between consecutive turns of `turnIds` in which a working tree changed. */
  listRangesBetween(turnIds: readonly string[]): CheckpointRange[] {
    return this.#readOrThrow((database) =>
      database.queryRows<Record<keyof CheckpointRange, string>>(
        `SELECT * FROM (
           SELECT lag(lastId) OVER (PARTITION BY project ORDER BY startedAt) AS beforeId, firstId AS afterId
           FROM turnCheckpoints JOIN turns ON id = turnId WHERE turnId IN ${TURN_IDS_SQL}
         ) WHERE beforeId <> afterId`,
        JSON.stringify(turnIds),
      ),
    );
  }

  /** Whether another session has had a turn in a working tree of `turnIds` since one of them started. */
  hasOtherSession(turnIds: readonly string[]): boolean {
    return this.#readOrThrow(
      (database) =>
        database.queryValue(
          `WITH own AS (
             SELECT project, session, min(startedAt) AS startedAt FROM turnCheckpoints JOIN turns ON id = turnId
             WHERE turnId IN ${TURN_IDS_SQL} GROUP BY project
           )
           SELECT 1 FROM own JOIN turnCheckpoints USING (project) JOIN turns ON id = turnId
           WHERE turns.session IS NOT own.session AND coalesce(endedAt, turns.startedAt) >= own.startedAt LIMIT 1`,
          JSON.stringify(turnIds),
        ) !== undefined,
    );
  }

  hasUnaskedEntry(session: string): boolean {
    const sql = "SELECT 1 FROM history WHERE session = ? AND ending = 'unasked' LIMIT 1";
    return this.#readOrThrow((database) => database.queryValue(sql, session) !== undefined);
  }

  /** Deletes the turns that started before `time`. */
  deleteBefore(time: number): void {
    this.#store.write((database) => {
      database.run("DELETE FROM turns WHERE startedAt < ?", time);
      database.run("DELETE FROM turnCheckpoints WHERE turnId NOT IN (SELECT id FROM turns)");
    });
  }

  #readOrThrow<Value>(read: (database: Database) => Value): Value {
    const value = this.#store.read(read);
    if (value === undefined) throw new Error("History could not be read.");
    return value;
  }

  #hashRoot(root: string): string {
    return this.#store.computeKeyedHash(["project", root]);
  }
}

/** Returns the value of the `session` columns. Call it inside `store.read` or `store.write`. */
export function hashSessionKey(store: Store, sessionKey: string | undefined): string | null {
  return sessionKey === undefined ? null : store.computeKeyedHash(["session", sessionKey]);
}
