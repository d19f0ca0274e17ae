import type { Store } from "./store.ts";

export interface TurnRecord {
  readonly id: string;
  /** Raw: only its keyed hash is stored. */
  readonly sessionKey: string | undefined;
  readonly startedAt: number;
  endedAt?: number;
}

/** Each turn, and its first and last checkpoint of each working tree. */
export class TurnRecords {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  saveTurn({ id, sessionKey, startedAt, endedAt }: TurnRecord): void {
    this.#store.write((database) =>
      database.run(
        "INSERT OR REPLACE INTO turns (id, session, startedAt, endedAt) VALUES (?, ?, ?, ?)",
        id,
        hashSessionKey(this.#store, sessionKey),
        startedAt,
        endedAt ?? null,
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

  /** Deletes the turns that started before `time`. */
  deleteBefore(time: number): void {
    this.#store.write((database) => {
      database.run("DELETE FROM turns WHERE startedAt < ?", time);
      database.run("DELETE FROM turnCheckpoints WHERE turnId NOT IN (SELECT id FROM turns)");
    });
  }

  #hashRoot(root: string): string {
    return this.#store.computeKeyedHash(["project", root]);
  }
}

/** Returns the value of the `session` columns. Call it inside `store.read` or `store.write`. */
export function hashSessionKey(store: Store, sessionKey: string | undefined): string | null {
  return sessionKey === undefined ? null : store.computeKeyedHash(["session", sessionKey]);
}
