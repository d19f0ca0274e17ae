// Records where a restore may leave a temporary file, which holds saved bytes in clear, if the app is killed.
import { readFileSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { tryRead } from "../../app/text/errors.ts";
import { accessPath, catchProblem } from "./restore-disk.ts";
import { JOURNAL_FILE_NAME } from "./restore-model.ts";
import type { SnapshotStore } from "./store.ts";

/** Runs `write`, which may create files at `temporaryPaths`. It also runs if the journal cannot be written. */
export async function runJournaled(
  store: SnapshotStore,
  temporaryPaths: string[],
  write: () => Promise<void>,
): Promise<void> {
  const file = join(store.directory, JOURNAL_FILE_NAME);
  await cleanUpRestore(store);
  const sealed = Buffer.concat(store.cipher.sealChunk(Buffer.from(JSON.stringify(temporaryPaths))));
  await catchProblem(() => writeFileAtomic.sync(file, sealed, { mode: 0o600 }));
  await write();
  rmSync(file, { force: true });
}

export async function cleanUpRestore(store: SnapshotStore): Promise<void> {
  const file = join(store.directory, JOURNAL_FILE_NAME);
  const journal = tryRead(() => store.cipher.unsealChunk(readFileSync(file)).toString());
  for (const path of JSON.parse(journal ?? "[]") as string[])
    await catchProblem(() => accessPath(path, unlinkSync));
  rmSync(file, { force: true });
}
