import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { toDisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { ensurePrivateDirectory } from "../../app/platform/privacy.ts";
import type { DisplayText, Problem } from "../../app/protocol/bridge.ts";
import { redactError, type ScopedLogger } from "../support/logger.ts";
import { classifyError, Database, UnrecoverableStoreError } from "./database.ts";
import { computeHash } from "./keyed-hash.ts";
import { eraseLegacyText } from "./legacy-erasure.ts";
import { createBackupPath, restoreDatabase, restoreKey } from "./restore.ts";
import { type KeyStatus, readKeyFile, verifyKey } from "./rule-key.ts";
import { RuleSnapshot } from "./rule-snapshot.ts";

const KEY_BYTES = 32;

const FAILURE_MESSAGES = {
  damaged: toDisplayText("The store of history and rules is damaged. The file is kept."),
  overwritten: toDisplayText(
    "Another program has overwritten plainsight.db, and it is damaged. The file is kept.",
  ),
  newer: toDisplayText("The store of history and rules was written by a newer Plainsight."),
  unmigrated: toDisplayText(
    "The store of history and rules could not be upgraded, and is unchanged. Check that the disk has free space, and restart Plainsight.",
  ),
  "key-lost": toDisplayText(
    "The file rule.key, which the saved rules depend on, is missing or damaged, or cannot be read. Put it back, and they work again.",
  ),
  "key-wrong": toDisplayText(
    "The file rule.key is not the key that the rules were saved with. Put the right one back, and they work again.",
  ),
  unrestored: toDisplayText(
    "plainsight.db or rule.key was deleted or replaced, and cannot be written back. Plainsight holds the data until it quits.",
  ),
  full: toDisplayText("The disk is full."),
  locked: toDisplayText("Another program has locked plainsight.db. Close that program."),
  unwritable: toDisplayText("The store of history and rules cannot be written."),
};

const RESTRICTIONS_KEPT = toDisplayText("Deny and always-ask rules apply as they were last read.");
const RESTRICTIONS_UNREAD = toDisplayText(
  "Your deny and always-ask rules are unknown, so every watched call asks until you repair the store, start a new one or pause Plainsight.",
);

/** History and rules on disk. On failure, `read` and `write` return `undefined` and `problem` gives the cause. */
export class Store extends EventEmitter<{ written: []; problem: []; restored: [DisplayText] }> {
  /** Set if this process has upgraded the store from an earlier schema version. */
  migratedFromVersion: number | undefined;
  readonly #file: string;
  readonly #keyFile: string;
  readonly #logger: ScopedLogger;
  #connection: { database: Database; key: Buffer } | undefined;
  #failure: keyof typeof FAILURE_MESSAGES | undefined;
  #keyStatus: KeyStatus = "verified";
  /** Read on connecting, after each flushed write, and when it is no longer current. It outlives the connection. */
  #rules: RuleSnapshot | undefined;
  #rejectedKey: Buffer | undefined;

  constructor(dataDirectory: string, logger: ScopedLogger) {
    super();
    this.#logger = logger;
    this.#file = join(dataDirectory, "plainsight.db");
    this.#keyFile = join(dataDirectory, "rule.key");
  }

  get problem(): Problem | undefined {
    return (
      this.#failure && {
        message: formatDisplayText`${FAILURE_MESSAGES[this.#failure]} You can still answer, but nothing is recorded and no rule allows. ${this.#rules ? RESTRICTIONS_KEPT : RESTRICTIONS_UNREAD}`,
        canReplaceStore: this.#isReplaceable(),
      }
    );
  }

  read<Result>(operation: (database: Database) => Result): Result | undefined {
    if (this.#isUnusable()) return undefined;
    try {
      if (!this.#restoreFiles()) return undefined;
      const { database, key } = this.#connection ?? this.#connect();
      return database.runChecked(operation, () => this.#checkKey(database, key));
    } catch (error) {
      this.#setFailure(classifyError(error), error);
      return undefined;
    }
  }

  /**
   * Returns every rule. If the store cannot be read, `isStale` is set and `snapshot` holds the rules that were last
   * read, or is undefined if this process has never read them.
   */
  readRules(): { snapshot: RuleSnapshot | undefined; isStale: boolean } {
    const current = this.read((database) =>
      this.#rules?.isCurrent(database) ? this.#rules : new RuleSnapshot(database, this.#connection!.key),
    );
    if (current) this.#rules = current;
    return { snapshot: this.#rules, isStale: !current };
  }

  /** Runs `operation` in a transaction. With `flush`, which a change of rules requires, the WAL is then checkpointed. */
  write<Result>(operation: (database: Database) => Result, flush?: "flush"): Result | undefined {
    return this.read((database) => {
      const result = database.runTransaction(() => operation(database));
      const { key } = this.#connection!;
      if (flush) this.#rules = new RuleSnapshot(database, key);
      if (flush && this.#keyStatus === "unverified") this.#checkKey(database, key);
      if (flush) database.checkpoint();
      this.#setFailure(undefined);
      this.emit("written");
      return result;
    });
  }

  /** Call inside `read` or `write`. The key is in a separate file, so a copy of the database permits no dictionary attack. */
  computeKeyedHash(value: unknown): string {
    return computeHash(this.#connection!.key, value);
  }

  /** Restores deleted or replaced files, and reopens a store that was closed for a missing or wrong key. */
  checkFiles(): void {
    if (this.#failure === "key-lost" || this.#failure === "key-wrong") this.#retryKey();
    else this.read(() => {});
  }

  /** Renames an unusable database and its key to backup paths, and creates an empty store. */
  replaceDatabase(): void {
    if (!this.#isReplaceable()) return;
    const backupPath = createBackupPath(this.#file);
    for (const suffix of ["", "-wal", "-shm"]) {
      if (existsSync(this.#file + suffix)) renameSync(this.#file + suffix, backupPath + suffix);
    }
    if (existsSync(this.#keyFile)) renameSync(this.#keyFile, `${backupPath}.key`);
    this.#setFailure(undefined);
    this.write(() => {});
  }

  close(): void {
    this.#connection?.database.close();
    this.#connection = undefined;
  }

  #connect(): { database: Database; key: Buffer } {
    // SQLite takes an empty file for a new database, but the key is only created after the schema.
    if (statSync(this.#file, { throwIfNoEntry: false })?.size === 0 && existsSync(this.#keyFile))
      throw new UnrecoverableStoreError("damaged");
    const database = new Database(this.#file);
    this.migratedFromVersion ??= database.migratedFromVersion;
    try {
      eraseLegacyText(database, this.#file);
      let key = readKeyFile(this.#keyFile);
      if (key?.length !== KEY_BYTES) {
        if (database.queryValue("SELECT 1 FROM rules")) throw new UnrecoverableStoreError("key-lost");
        key = randomBytes(KEY_BYTES);
        writeFileAtomic.sync(this.#keyFile, key, { mode: 0o600 });
      }
      this.#checkKey(database, key);
      this.#rules = new RuleSnapshot(database, key);
      this.#connection = { database, key };
    } catch (error) {
      database.close();
      throw error;
    }
    const connection = this.#connection;
    this.#setFailure(undefined);
    return connection;
  }

  #checkKey(database: Database, key: Buffer): void {
    const status = verifyKey(database, key);
    if (status === "wrong") throw new UnrecoverableStoreError("key-wrong");
    this.#keyStatus = status;
  }

  /** Opening the database triggers the directory watcher, so each content of the key file is tried only once. */
  #retryKey(): void {
    try {
      const key = readKeyFile(this.#keyFile);
      if (!key || this.#rejectedKey?.equals(key)) return;
      this.#rejectedKey = key;
      this.#connect();
      this.#rejectedKey = undefined;
      this.emit("written");
    } catch (error) {
      this.#setFailure(classifyError(error), error);
    }
  }

  /** Writes the open database and key back to their paths if they are no longer there. False if that fails. */
  #restoreFiles(): boolean {
    if (!this.#connection) return true;
    const { database, key } = this.#connection;
    try {
      const isKeyChanged = !readKeyFile(this.#keyFile)?.equals(key);
      const isUnlinked = database.isUnlinked();
      if (isKeyChanged || isUnlinked) ensurePrivateDirectory(dirname(this.#file));
      if (isKeyChanged) {
        const message = restoreKey(key, this.#keyFile);
        this.emit("restored", message);
      }
      if (isUnlinked) {
        const message = restoreDatabase(database, this.#file);
        this.emit("restored", message);
        this.close();
      }
    } catch (error) {
      this.#setFailure("unrestored", error);
      return false;
    }
    if (this.#failure === "unrestored") this.#setFailure(undefined);
    return true;
  }

  #isUnusable(): boolean {
    return (
      this.#failure !== undefined && !["full", "locked", "unwritable", "unrestored"].includes(this.#failure)
    );
  }

  /** Also true for a file that cannot be opened, as without permission. Each `read` tries that one again. */
  #isReplaceable(): boolean {
    return this.#isUnusable() || (this.#failure === "unwritable" && !this.#connection);
  }

  #setFailure(failure: keyof typeof FAILURE_MESSAGES | undefined, cause?: unknown): void {
    if (failure === this.#failure) return;
    if (failure)
      this.#logger.error(formatDisplayText`Store failed (${toDisplayText(failure)}): ${redactError(cause)}`);
    this.#failure = failure;
    if (this.#isUnusable()) this.close();
    this.emit("problem");
  }
}
