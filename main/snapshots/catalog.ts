import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { getFileIdentity } from "../../app/platform/file-identity.ts";
import { ensurePrivateDirectory } from "../../app/platform/privacy.ts";
import { InputError } from "../../app/text/errors.ts";
import type { SnapshotKind } from "./model.ts";
import { mergeRanges, type Range } from "./ranges.ts";

export const CATALOG_FILE_NAME = "catalog.db";
/** What a blob takes in the catalog, which counts towards the limits. */
export const BLOB_ROW_BYTES = 160;

const SCHEMA_VERSION = 1;
const SCHEMA = `
  CREATE TABLE blobs (
    address INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, pack TEXT NOT NULL, offset INTEGER NOT NULL,
    size INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE snapshots (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, sessionId TEXT NOT NULL, savedAt INTEGER NOT NULL,
    manifestId TEXT NOT NULL, ranges TEXT NOT NULL
  ) STRICT;
  PRAGMA user_version = ${SCHEMA_VERSION};`;

/** Where the encrypted bytes of a blob are. */
export interface BlobLocation {
  id: string;
  pack: string;
  offset: number;
  size: number;
}

export interface BlobRow extends BlobLocation {
  address: number;
}

export interface SnapshotRow {
  id: string;
  kind: SnapshotKind;
  /** A keyed hash of its `sessionKey`. */
  sessionId: string;
  savedAt: number;
  /** The blob that holds its manifest. */
  manifestId: string;
  ranges: Range[];
}

type StoredSnapshot = Omit<SnapshotRow, "ranges"> & { ranges: string };

export function getBlobRange({ address, size }: Pick<BlobRow, "address" | "size">): Range {
  return [address, address + size + BLOB_ROW_BYTES];
}

/** The index of the store. It holds no path and no content, so expiry needs no key. */
export class Catalog {
  readonly #file: string;
  readonly #identity: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(directory: string) {
    ensurePrivateDirectory(directory);
    this.#file = join(directory, CATALOG_FILE_NAME);
    // SQLite gives its journal the mode of this file.
    closeSync(openSync(this.#file, "a", 0o600));
    this.#sqlite = new DatabaseSync(this.#file);
    try {
      const version = this.#prepare("PRAGMA user_version").get()!.user_version as number;
      if (version > SCHEMA_VERSION)
        throw new InputError(`The snapshot store has the newer version ${version}`);
      if (version === 0) this.#sqlite.exec("PRAGMA auto_vacuum = FULL");
      this.#sqlite.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
      if (version === 0) this.#runTransaction(() => this.#sqlite.exec(SCHEMA));
      // The first read in WAL mode creates the journal.
      this.findBlob("");
      this.#identity = this.#getIdentity();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Whether its file or its journal was deleted or replaced. SQLite keeps writing to it without an error. */
  isUnlinked(): boolean {
    return !this.#sqlite.isOpen || this.#getIdentity() !== this.#identity;
  }

  findBlob(id: string): BlobRow | undefined {
    return this.#queryRows<BlobRow>("SELECT * FROM blobs WHERE id = ?", id)[0];
  }

  listBlobs([start, end]: Range): BlobRow[] {
    return this.#queryRows("SELECT * FROM blobs WHERE address >= ? AND address < ?", start, end);
  }

  listPackBlobs(pack: string): BlobRow[] {
    return this.#queryRows("SELECT * FROM blobs WHERE pack = ? ORDER BY offset", pack);
  }

  /** Returns the total size of the blobs in each pack. */
  measurePacks(): Map<string, number> {
    const rows = this.#queryRows<BlobLocation>("SELECT pack, sum(size) AS size FROM blobs GROUP BY pack");
    return new Map(rows.map(({ pack, size }) => [pack, size]));
  }

  findSnapshot(id: string): SnapshotRow | undefined {
    return this.#queryRows<StoredSnapshot>("SELECT * FROM snapshots WHERE id = ?", id).map(parseSnapshot)[0];
  }

  /** Oldest first. */
  listSnapshots(): SnapshotRow[] {
    return this.#queryRows<StoredSnapshot>("SELECT * FROM snapshots ORDER BY savedAt, rowid").map(
      parseSnapshot,
    );
  }

  /** Adds `snapshot`, whose `ranges` lack those of `newBlobs`. A blob that is already there moves to its new location. */
  addSnapshot(snapshot: SnapshotRow, newBlobs: BlobLocation[]): void {
    this.#runTransaction(() => {
      const [last] = this.#queryRows<BlobRow>("SELECT * FROM blobs ORDER BY address DESC LIMIT 1");
      let nextAddress = last ? getBlobRange(last)[1] : 0;
      const insertion = this.#prepare("INSERT INTO blobs VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING");
      const newRanges = newBlobs.map(({ id, pack, offset, size }) => {
        const isAdded = insertion.run(nextAddress, id, pack, offset, size).changes > 0;
        if (!isAdded)
          this.#run("UPDATE blobs SET pack = ?, offset = ?, size = ? WHERE id = ?", pack, offset, size, id);
        const range = getBlobRange(isAdded ? { address: nextAddress, size } : this.findBlob(id)!);
        nextAddress = Math.max(nextAddress, range[1]);
        return range;
      });
      const { id, kind, sessionId, savedAt, manifestId, ranges } = snapshot;
      const allRanges = JSON.stringify(mergeRanges([...ranges, ...newRanges]));
      this.#run(
        "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?)",
        id,
        kind,
        sessionId,
        savedAt,
        manifestId,
        allRanges,
      );
    });
  }

  updateSnapshot({ id, kind, savedAt }: SnapshotRow): void {
    this.#run("UPDATE snapshots SET kind = ?, savedAt = ? WHERE id = ?", kind, savedAt, id);
  }

  /** Deletes the snapshots `ids`, and every blob outside `liveRanges`. */
  deleteSnapshots(ids: string[], liveRanges: Range[]): void {
    this.#runTransaction(() => {
      for (const id of ids) this.#run("DELETE FROM snapshots WHERE id = ?", id);
      let gapStart = 0;
      for (const [start, end] of [...mergeRanges(liveRanges), [Number.MAX_SAFE_INTEGER, 0] as Range]) {
        this.#run("DELETE FROM blobs WHERE address >= ? AND address < ?", gapStart, start);
        gapStart = end;
      }
    });
    this.#sqlite.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Records the new `locations` of those blobs that are still in `oldPack`. */
  moveBlobs(oldPack: string, locations: BlobLocation[]): void {
    this.#runTransaction(() => {
      for (const { id, pack, offset } of locations)
        this.#run(
          "UPDATE blobs SET pack = ?, offset = ? WHERE id = ? AND pack = ?",
          pack,
          offset,
          id,
          oldPack,
        );
    });
  }

  close(): void {
    if (this.#sqlite.isOpen) this.#sqlite.close();
  }

  #getIdentity(): string {
    return `${getFileIdentity(this.#file)} ${getFileIdentity(`${this.#file}-wal`)}`;
  }

  #runTransaction(operation: () => void): void {
    this.#run("BEGIN IMMEDIATE");
    try {
      operation();
      this.#run("COMMIT");
    } finally {
      if (this.#sqlite.isTransaction) this.#run("ROLLBACK");
    }
  }

  #queryRows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  #run(sql: string, ...values: SQLInputValue[]): void {
    this.#prepare(sql).run(...values);
  }

  #prepare(sql: string): StatementSync {
    if (!this.#sqlite.isOpen) throw new InputError("The snapshot store was deleted or replaced");
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#sqlite.prepare(sql));
    return this.#statements.get(sql)!;
  }
}

function parseSnapshot(row: StoredSnapshot): SnapshotRow {
  return { ...row, ranges: JSON.parse(row.ranges) as Range[] };
}
