import { closeSync, fchmodSync, openSync, statSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { getFileIdentity } from "../../app/platform/file-identity.ts";
import { hasErrorCode } from "../../app/text/errors.ts";
import { maskLegacyRows } from "./legacy-rows.ts";
import { CONVERTED_RULES_VERSION, ERASURE_MARKER_TABLE, MASKED_ROWS_VERSION, MIGRATIONS } from "./schema.ts";
import { convertVersion1Rules } from "./version-1-rules.ts";

const BUSY_TIMEOUT_MS = 50;
const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_FULL = 13;
const SQLITE_NOTADB = 26;

/** A store failure that a retry cannot fix. */
export class UnrecoverableStoreError extends Error {
  readonly reason: "damaged" | "overwritten" | "newer" | "unmigrated" | "key-lost" | "key-wrong";

  constructor(reason: UnrecoverableStoreError["reason"], options?: ErrorOptions) {
    super(options?.cause ? `${reason}: ${String(options.cause)}` : reason, options);
    this.reason = reason;
  }
}

/** Returns the failure that `error`, thrown by an operation on the store, stands for. */
export function classifyError(
  error: unknown,
): UnrecoverableStoreError["reason"] | "full" | "locked" | "unwritable" {
  if (error instanceof UnrecoverableStoreError) return error.reason;
  const { code, errcode = 0, message } = error as NodeJS.ErrnoException & { errcode?: number };
  const primaryCode = errcode & 0xff;
  if (primaryCode === SQLITE_BUSY) return "locked";
  if (primaryCode === SQLITE_FULL || code === "ENOSPC") return "full";
  const isMalformed =
    error instanceof SyntaxError || /^no such (?:table|column)|already exists/.test(message);
  return primaryCode === SQLITE_CORRUPT || primaryCode === SQLITE_NOTADB || isMalformed
    ? "damaged"
    : "unwritable";
}

/** An open SQLite database, integrity-checked and migrated to the current schema. */
export class Database {
  /** The identity of each open file, by its suffix. */
  readonly fileIdentities = new Map<string, string | undefined>();
  /** Set if opening it upgraded an earlier schema version. */
  migratedFromVersion: number | undefined;
  readonly #file: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  /** The file's modification time after this connection last used it. */
  #modifiedAt: number | undefined;

  /** Without `createsSchema`, a database that has no schema version counts as damaged. */
  constructor(file: string, { createsSchema = true } = {}) {
    this.#file = file;
    // SQLite gives its journal the mode of this file.
    const descriptor = openSync(file, "a", 0o600);
    fchmodSync(descriptor, 0o600);
    closeSync(descriptor);
    this.#sqlite = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
    try {
      this.#prepareFile(createsSchema);
      // The first read in WAL mode creates the -wal and -shm files.
      this.queryValue("PRAGMA user_version");
      for (const suffix of ["", "-wal", "-shm"])
        this.fileIdentities.set(suffix, getFileIdentity(file + suffix));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  queryRows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#getStatement(sql).all(...values) as Row[];
  }

  iterateRows<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#getStatement(sql).iterate(...values) as Iterable<Row>;
  }

  queryValue<Value>(sql: string, ...values: SQLInputValue[]): Value | undefined {
    return Object.values(this.#getStatement(sql).get(...values) ?? {})[0] as Value | undefined;
  }

  run(sql: string, ...values: SQLInputValue[]): { changeCount: number; id: number } {
    const { changes, lastInsertRowid } = this.#getStatement(sql).run(...values);
    return { changeCount: Number(changes), id: Number(lastInsertRowid) };
  }

  runTransaction<Result>(operation: () => Result): Result {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = operation();
      this.run("COMMIT");
      return result;
    } finally {
      if (this.#sqlite.isTransaction) this.run("ROLLBACK");
    }
  }

  /**
   * A commit survives a crash of the app; this makes it survive a power cut, and empties the journal.
   * Returns false if another connection still blocks it after `timeoutMs`.
   */
  checkpoint(timeoutMs = BUSY_TIMEOUT_MS): boolean {
    this.#sqlite.exec(`PRAGMA busy_timeout = ${timeoutMs}`);
    try {
      return this.queryValue("PRAGMA wal_checkpoint(TRUNCATE)") === 0;
    } finally {
      this.#sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  /** Runs `operation`. If another process has written to the file in place, first checks its integrity and calls `revalidate`. */
  runChecked<Result>(operation: (database: Database) => Result, revalidate: () => void): Result {
    if (this.#modifiedAt !== undefined && this.#modifiedAt !== this.#getModifiedAt()) {
      if (!this.#isIntact()) throw new UnrecoverableStoreError("overwritten");
      revalidate();
    }
    try {
      return operation(this);
    } finally {
      this.#modifiedAt = this.#getModifiedAt();
    }
  }

  /** Whether one of the open files was deleted or replaced. SQLite keeps writing to it without an error. */
  isUnlinked(): boolean {
    return [...this.fileIdentities].some(
      ([suffix, identity]) => getFileIdentity(this.#file + suffix) !== identity,
    );
  }

  close(): void {
    this.#sqlite.close();
  }

  #getModifiedAt(): number | undefined {
    return statSync(this.#file, { throwIfNoEntry: false })?.mtimeMs;
  }

  #isIntact(): boolean {
    // Cached pages would hide the file's content.
    this.#sqlite.exec("PRAGMA shrink_memory");
    try {
      return (
        this.queryValue("PRAGMA quick_check(1)") === "ok" && this.queryValue("SELECT 1 FROM keyCheck") === 1
      );
    } catch (error) {
      if (!hasErrorCode(error, "ERR_SQLITE_ERROR") || classifyError(error) === "locked") throw error;
      return false;
    }
  }

  #prepareFile(createsSchema: boolean): void {
    const version = this.queryValue<number>("PRAGMA user_version")!;
    if (version > MIGRATIONS.length) throw new UnrecoverableStoreError("newer");
    if (version === 0 && !createsSchema) throw new UnrecoverableStoreError("damaged");
    if (this.queryValue("PRAGMA quick_check(1)") !== "ok") throw new UnrecoverableStoreError("damaged");
    this.#sqlite.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    if (version === MIGRATIONS.length) return;
    try {
      this.#migrateFrom(version);
      this.migratedFromVersion = version || undefined;
    } catch (error) {
      if (version === 0 || !["full", "unwritable"].includes(classifyError(error))) throw error;
      // A migration can take seconds. Repeated at each read, it would make watched calls time out and run.
      throw new UnrecoverableStoreError("unmigrated", { cause: error });
    }
  }

  #migrateFrom(version: number): void {
    this.runTransaction(() => {
      this.#sqlite.exec(`${MIGRATIONS.slice(version).join("")} PRAGMA user_version = ${MIGRATIONS.length}`);
      if (version === 0) return;
      if (version < MASKED_ROWS_VERSION) {
        maskLegacyRows(this, version);
        this.run(`CREATE TABLE ${ERASURE_MARKER_TABLE} (unused ANY) STRICT`);
      }
      if (version < CONVERTED_RULES_VERSION) convertVersion1Rules(this);
    });
  }

  #getStatement(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
