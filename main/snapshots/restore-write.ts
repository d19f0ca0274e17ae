// The only code that writes to a project.
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  futimesSync,
  linkSync,
  lstatSync,
  openSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { hasErrorCode } from "../../app/text/errors.ts";
import type { FileEntry } from "./model.ts";
import {
  assertUnchanged,
  catchProblem,
  createDirectories,
  FILE_MODE_MASK,
  flushDirectory,
  hashFile,
  OWNER_MODE,
  readDiskState,
  RestoreError,
  setDirectoryMode,
  accessPath,
} from "./restore-disk.ts";
import type { DiskEntry, RestoreItem, RestorePlan } from "./restore-model.ts";
import { collectAncestors, type ContentReader } from "./restore-source.ts";

export interface WriteOptions extends Pick<RestorePlan, "directoryModes"> {
  readContent: ContentReader;
  /** The name under which a file is written, in its own directory, before it is renamed. */
  temporaryName: string;
}

/** Restores `item`. It throws, and leaves the path alone, unless that is still as the preview found it. */
export async function writeItem(
  item: RestoreItem,
  { directoryModes, readContent, temporaryName }: WriteOptions,
): Promise<void> {
  const { path, entry } = item;
  if (entry.type === "absent") return removePath(item);
  if (item.action === "create") await createDirectories(dirname(path), directoryModes);
  if (entry.type === "directory") return writeDirectory(item, entry.mode, directoryModes);
  await accessPath(path, async (anchoredPath, anchor) => {
    const temporaryPath = `${anchor}/${temporaryName}`;
    try {
      if (entry.type === "link") symlinkSync(entry.target, temporaryPath);
      else await writeTemporaryFile(item, entry, { temporaryPath, anchoredPath }, readContent);
      await commitTemporaryFile(item, temporaryPath, anchoredPath);
    } finally {
      if (readDiskState(temporaryPath).type !== "absent") unlinkSync(temporaryPath);
    }
  });
}

/** Lists the directories that were absent and that the removals of `plan` may leave empty, the deepest first. */
export function listEmptiedDirectories({ items, absentDirectories }: RestorePlan): string[] {
  const removals = items.filter(({ action }) => action === "remove");
  return [...collectAncestors(removals, (directory) => absentDirectories.has(directory))].sort().reverse();
}

/** Completes the directories of the items of `plan`, which have been written. */
export async function finishDirectories(plan: RestorePlan): Promise<void> {
  // A directory that still has content stays.
  for (const directory of listEmptiedDirectories(plan))
    await catchProblem(() => accessPath(directory, (path) => rmdirSync(path)));
  const modes = new Map<string, number | undefined>();
  for (const directory of collectAncestors(plan.items)) {
    await catchProblem(() => flushDirectory(directory));
    modes.set(directory, plan.directoryModes.get(directory));
  }
  for (const { path, entry } of plan.items) if (entry.type === "directory") modes.set(path, entry.mode);
  // These had to stay writable until now.
  for (const directory of [...modes.keys()].sort().reverse()) {
    const mode = modes.get(directory) ?? OWNER_MODE;
    if ((mode & OWNER_MODE) !== OWNER_MODE) await catchProblem(() => setDirectoryMode(directory, mode));
  }
}

function removePath({ path, state }: DiskEntry): Promise<void> {
  return accessPath(path, (anchoredPath) => {
    assertUnchanged(readDiskState(anchoredPath), state);
    if (state.type === "directory") rmdirSync(anchoredPath);
    else unlinkSync(anchoredPath);
  });
}

async function writeDirectory(
  item: RestoreItem,
  mode: number,
  directoryModes: ReadonlyMap<string, number>,
): Promise<void> {
  if (item.action === "replace") await removePath(item);
  else
    await accessPath(item.path, (anchoredPath) => assertUnchanged(readDiskState(anchoredPath), item.state));
  if (item.action === "mode") await setDirectoryMode(item.path, mode | OWNER_MODE);
  else await createDirectories(item.path, directoryModes);
}

async function writeTemporaryFile(
  { action, digest }: RestoreItem,
  entry: FileEntry,
  { temporaryPath, anchoredPath }: { temporaryPath: string; anchoredPath: string },
  readContent: ContentReader,
): Promise<void> {
  const descriptor = openSync(temporaryPath, "wx", 0o600);
  try {
    for await (const chunk of readContent(entry.content)) writeFileSync(descriptor, chunk);
    if ((await hashFile(temporaryPath)) !== digest) throw new RestoreError("damaged");
    const replaced = lstatSync(anchoredPath, { throwIfNoEntry: false });
    // Only root can give a file to another user, or to a group that it is not in.
    if (replaced?.isFile()) await catchProblem(() => fchownSync(descriptor, replaced.uid, replaced.gid));
    fchmodSync(descriptor, entry.mode & FILE_MODE_MASK);
    // A file whose bytes are replaced keeps the current time, so that build tools notice the change.
    const modifiedAt = action === "create" ? entry.modifiedAt : action === "mode" ? replaced?.mtimeMs : 0;
    if (modifiedAt) futimesSync(descriptor, new Date(), modifiedAt / 1000);
    // A power cut loses nothing where there was no file, and a flush for each of thousands takes minutes.
    if (action !== "create") fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

async function commitTemporaryFile(
  item: RestoreItem,
  temporaryPath: string,
  anchoredPath: string,
): Promise<void> {
  assertUnchanged(readDiskState(anchoredPath), item.state);
  if (item.state.type === "directory")
    for (const displaced of [...item.displaced, item]) await removePath(displaced);
  if (item.action === "create" && item.entry.type === "file") {
    try {
      // Unlike a rename, this fails if a file has appeared since the check.
      return linkSync(temporaryPath, anchoredPath);
    } catch (error) {
      if (!hasErrorCode(error, "EPERM", "ENOTSUP", "ENOSYS", "EISDIR")) throw error;
    }
  }
  renameSync(temporaryPath, anchoredPath);
}
