import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type DisplayText, toDisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import { getFileIdentity } from "../../app/platform/file-identity.ts";
import type { Database } from "./database.ts";

export function createBackupPath(file: string): string {
  return `${file}.kept-${new Date().toISOString().replace(/\D/g, "")}`;
}

/** Returns the temporary path of the copy that `restoreDatabase` writes. */
export function getSnapshotPath(file: string): string {
  return `${file}.restoring`;
}

/**
 * Writes the content of the open `database` to `file`, and returns a message for the user. The caller must reopen it.
 * A foreign file at the path is renamed, never overwritten.
 */
export function restoreDatabase(database: Database, file: string): DisplayText {
  const snapshot = getSnapshotPath(file);
  const backup = createBackupPath(file);
  try {
    // VACUUM INTO accepts an empty file, and keeps its mode.
    writeFileSync(snapshot, "", { mode: 0o600 });
    database.run("VACUUM INTO ?", snapshot);
  } catch (error) {
    rmSync(snapshot, { force: true });
    throw error;
  }
  for (const [suffix, expected] of database.fileIdentities) {
    const actual = getFileIdentity(file + suffix);
    if (actual !== undefined && actual !== expected) renameSync(file + suffix, backup + suffix);
    else if (suffix) rmSync(file + suffix, { force: true });
  }
  renameSync(snapshot, file);
  return describeRestore(toDisplayText("plainsight.db"), backup);
}

/** Writes `key` to `file`, and returns a message for the user. A foreign file at the path is renamed. */
export function restoreKey(key: Buffer, file: string): DisplayText {
  const backup = createBackupPath(file);
  if (existsSync(file)) renameSync(file, backup);
  writeFileAtomic.sync(file, key, { mode: 0o600 });
  return describeRestore(toDisplayText("rule.key"), backup);
}

function describeRestore(name: DisplayText, backup: string): DisplayText {
  return existsSync(backup)
    ? formatDisplayText`${name} was replaced while Plainsight was running. The original is restored, and the other file is kept as ${redactLine(basename(backup))}. To use that one, quit first.`
    : formatDisplayText`${name} was deleted while Plainsight was running. It is restored, and nothing was lost. To remove it, quit first.`;
}
