import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { getDataDirectory } from "../../platform/locations.ts";
import { ensurePrivateDirectory } from "../../platform/privacy.ts";
import { tryParseJson, tryRead } from "../../text/errors.ts";

const undoRecordSchema = z.object({
  /** The hash of the text that `connect` wrote. The offsets in `undo` are valid for that text only. */
  hash: z.string(),
  undo: z.array(z.object({ offset: z.number(), length: z.number(), text: z.string() })),
  madeFile: z.boolean(),
  /** Innermost first. */
  madeFolders: z.array(z.string()),
});

/** How to revert `connect` in one file, without a copy of the file. The keys are persisted. */
export type UndoRecord = z.infer<typeof undoRecordSchema>;

export function hashText(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function getUndoRecordPath(settingsPath: string): string {
  return join(getDataDirectory(), `connected-${hashText(settingsPath).slice(0, 16)}.json`);
}

export function readUndoRecord(settingsPath: string): UndoRecord | undefined {
  const text = tryRead(() => readFileSync(getUndoRecordPath(settingsPath), "utf8")) ?? "";
  // Without a record, Plainsight's entries can still be found and removed one by one.
  return undoRecordSchema.safeParse(tryParseJson(text)).data;
}

export function saveUndoRecord(settingsPath: string, value: UndoRecord | undefined): void {
  if (!value) return rmSync(getUndoRecordPath(settingsPath), { force: true });
  ensurePrivateDirectory(getDataDirectory());
  writeFileAtomic.sync(getUndoRecordPath(settingsPath), JSON.stringify(value), { mode: 0o600 });
}
