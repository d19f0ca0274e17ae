// Removes the text that schema version 6 masked from the disk. SQLite leaves copies of it in unused parts of its pages.
import { readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { classifyError, Database } from "./database.ts";
import { getSnapshotPath } from "./restore.ts";
import { ERASURE_MARKER_TABLE } from "./schema.ts";

/** Rewrites `database`, which is open at `file`, and its backups, unless that has been done since its migration. */
export function eraseLegacyText(database: Database, file: string): void {
  if (!isErasurePending(database)) return;
  rmSync(getSnapshotPath(file), { force: true });
  for (const entry of readdirSync(dirname(file), { withFileTypes: true }))
    if (entry.isFile() && /^(.+)\.kept-\d+$/.exec(entry.name)?.[1] === basename(file))
      migrateBackup(join(dirname(file), entry.name));
  rebuildFile(database);
}

/** A backup that is damaged, locked or no store of ours stays as it is. */
function migrateBackup(file: string): void {
  let backup: Database | undefined;
  try {
    backup = new Database(file, { createsSchema: false });
    if (isErasurePending(backup)) rebuildFile(backup);
  } catch (error) {
    if (!isStorageError(error)) throw error;
  } finally {
    backup?.close();
  }
}

function isErasurePending(database: Database): boolean {
  return database.queryValue("SELECT 1 FROM sqlite_schema WHERE name = ?", ERASURE_MARKER_TABLE) === 1;
}

/** If the disk is full or another program holds the write lock, the marker stays and the next start tries again. */
function rebuildFile(database: Database): void {
  try {
    database.run("VACUUM");
    database.run(`DROP TABLE ${ERASURE_MARKER_TABLE}`);
    // If a reader blocks this, `Erasure` repeats it.
    database.checkpoint();
  } catch (error) {
    if (!["full", "locked"].includes(classifyError(error))) throw error;
  }
}

/** Whether `error` comes from SQLite, the file system or a check of the file, and not from a bug. */
function isStorageError(error: unknown): boolean {
  return (
    classifyError(error) !== "unwritable" || "errcode" in (error as Error) || "errno" in (error as Error)
  );
}
