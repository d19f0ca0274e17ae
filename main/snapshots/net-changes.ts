// The files that differ between two checkpoints, and what of their earlier content is lost.
import { hash } from "node:crypto";
import { homedir } from "node:os";
import { MAX_COMPARED_BYTES } from "../../app/protocol/file-changes.ts";
import type { RestoreProblem } from "../../app/protocol/restore.ts";
import { getBaseName, getParentPath } from "../../app/text/paths.ts";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import type { ChangedFile, CheckpointRange, NetChanges } from "./change-model.ts";
import { listChanges } from "./checkpoint-changes.ts";
import { CheckpointReader } from "./checkpoint-reader.ts";
import { markCredentialFiles } from "./credential-entries.ts";
import type { Content, FileEntry, PathChange, SavedEntry } from "./model.ts";
import { RestoreError } from "./restore-disk.ts";
import { createContentReader, diagnoseSnapshot } from "./restore-source.ts";
import type { SnapshotStore } from "./store.ts";
import { yieldIfDue } from "./time-slice.ts";

type BytesReader = (content: Content) => Promise<Buffer | RestoreProblem>;

/** A file that keeps a smaller share of its words counts as overwritten. */
const MIN_KEPT_SHARE = 1 / 3;
/** A word of a text in any encoding that extends ASCII, read as Latin-1. */
const WORD_PATTERN = /[\dA-Za-z\x80-\xff]{1,32}/g;
/** As git's default for a rename. */
const MIN_MOVED_SHARE = 1 / 2;
/** A template such as `.env.example` has a smaller share of the words of its credential file. */
const MIN_COPIED_SHARE = 0.9;
/** The bytes that are read in search of credential files that were renamed or copied, and edited. */
const MAX_MOVE_SEARCH_BYTES = 8 * 1024 * 1024;
/** What reading a pair of files costs apart from their size. */
const READ_COST_BYTES = 2048;
const WORDS_PER_TIME_CHECK = 4096;

/** By open store. The end of a turn lists its changes for the notification, from which its review is then opened. */
const lastResults = new WeakMap<SnapshotStore["space"], NetChanges>();

export function listNetChanges(
  store: SnapshotStore,
  { beforeId, afterId }: CheckpointRange,
): Promise<NetChanges> {
  const range = { beforeId, afterId };
  return store.holdSnapshots([beforeId, afterId], async () => {
    const before = await store.readManifest(beforeId);
    const after = await store.readManifest(afterId);
    if (!before || !after) {
      const problem = diagnoseSnapshot(store, before ? afterId : beforeId);
      const root = (before ?? after)?.root ?? "";
      return { ...range, files: [], root, isHeadMoved: false, credentialEntries: [], problem };
    }
    // A checkpoint never changes, but git can lose its base commit.
    const hasBases = [before, after].every(
      (manifest) => new CheckpointReader(manifest).listNames(manifest.root).isComplete,
    );
    const last = lastResults.get(store.space);
    if (hasBases && last?.beforeId === beforeId && last.afterId === afterId) return last;

    const files = (await listChanges(store, before, after)).flatMap(toChangedFile);
    const readBytes = createBytesReader(store, range);
    await markRenames(files, readBytes);
    await markIgnoredFiles(files);
    for (const file of files) file.loss = await findLoss(file, readBytes);
    const credentialEntries = await markCredentialFiles(files, before, after);
    await markCopiedCredentials(files, credentialEntries, readBytes);
    const isHeadMoved = before.checkpoint?.headId !== after.checkpoint?.headId;
    const changes = { ...range, files, root: after.root, isHeadMoved, credentialEntries };
    if (hasBases) lastResults.set(store.space, changes);
    return changes;
  });
}

export function readContents(
  store: SnapshotStore,
  job: CheckpointRange & { contents: Content[] },
): Promise<(Uint8Array | RestoreProblem)[]> {
  return store.holdSnapshots([job.beforeId, job.afterId], async () => {
    const readBytes = createBytesReader(store, job);
    const results: (Uint8Array | RestoreProblem)[] = [];
    for (const content of job.contents) {
      const bytes = await readBytes(content);
      // A `Buffer` may be a view of a pool, all of which a message would copy.
      results.push(typeof bytes === "string" ? bytes : new Uint8Array(bytes));
    }
    return results;
  });
}

function createBytesReader(store: SnapshotStore, { beforeId, afterId }: CheckpointRange): BytesReader {
  const readContent = createContentReader(store);
  return async (content) => {
    await yieldIfDue();
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of readContent(content)) chunks.push(chunk);
    } catch (error) {
      if (!(error instanceof RestoreError)) throw error;
      if (error.problem !== "damaged") return error.problem;
      return diagnoseSnapshot(store, store.hasSnapshot(beforeId) ? afterId : beforeId);
    }
    return Buffer.concat(chunks);
  };
}

/** A directory counts as absent, since the files in it are listed. */
function toChangedFile(change: PathChange): ChangedFile[] {
  const [before, after] = [change.before, change.after].map((entry): SavedEntry | undefined =>
    entry?.type === "directory" ? { path: entry.path, type: "absent" } : entry,
  );
  const file = { ...change, before, after, isIgnored: false, isCredentialFile: false };
  if (change.action === "unknown") return [file];
  if (before?.type === "absent") return after?.type === "absent" ? [] : [{ ...file, action: "created" }];
  return [after?.type === "absent" ? { ...file, action: "deleted" } : file];
}

/** Pairs deleted and created files that have the same bytes. Only files of equal size are read. */
async function markRenames(files: ChangedFile[], readBytes: BytesReader): Promise<void> {
  const [deleted, created] = (["deleted", "created"] as const).map((action) =>
    files.flatMap((file) => {
      const entry = action === "deleted" ? file.before : file.after;
      return file.action === action && entry?.type === "file" && entry.size > 0 ? { file, entry } : [];
    }),
  ) as [{ file: ChangedFile; entry: FileEntry }[], { file: ChangedFile; entry: FileEntry }[]];
  const createdSizes = new Set(created.map(({ entry }) => entry.size));
  const deletedSizes = new Set(deleted.map(({ entry }) => entry.size));
  const getKey = async ({ size, content }: FileEntry): Promise<string | undefined> => {
    if (!createdSizes.has(size) || !deletedSizes.has(size)) return undefined;
    if (size > MAX_COMPARED_BYTES) return JSON.stringify(content);
    const bytes = await readBytes(content);
    return typeof bytes === "string" ? undefined : hash("sha256", bytes);
  };
  // Of several files with the same bytes, one with the same name is preferred.
  const keys = new Map<ChangedFile, string | undefined>();
  for (const { file, entry } of [...deleted, ...created]) keys.set(file, await getKey(entry));
  for (const getSuffix of [getBaseName, () => ""]) {
    const getGroup = (file: ChangedFile): string => `${keys.get(file)} ${getSuffix(file.path)}`;
    const unpaired = deleted.flatMap(({ file }) => (keys.get(file) && !file.renamedTo ? file : []));
    const sources = Map.groupBy(unpaired.reverse(), getGroup);
    for (const { file } of created) {
      const source = file.renamedFrom ? undefined : sources.get(getGroup(file))?.pop();
      if (source) [source.renamedTo, file.renamedFrom] = [file.path, source.path];
    }
  }
}

/** Sets `isCredentialFile` on each created file that is an earlier credential file, renamed or copied, and maybe edited. */
async function markCopiedCredentials(
  files: ChangedFile[],
  credentialEntries: FileEntry[],
  readBytes: BytesReader,
): Promise<void> {
  const changedPaths = new Set(files.map(({ path }) => path));
  const sources = [
    ...files.flatMap(({ action, before, isCredentialFile, renamedTo }) =>
      isCredentialFile && !renamedTo && before?.type === "file"
        ? { before, isMoved: action === "deleted" }
        : [],
    ),
    ...credentialEntries.flatMap((before) =>
      changedPaths.has(before.path) ? [] : { before, isMoved: false },
    ),
  ];
  let remainingBytes = MAX_MOVE_SEARCH_BYTES;
  for (const { before, isMoved } of sources) {
    if (before.size === 0) continue;
    for (const file of files) {
      const { after } = file;
      if (file.action !== "created" || file.isCredentialFile || after?.type !== "file") continue;
      if (Math.min(before.size / after.size, after.size / before.size) < MIN_KEPT_SHARE) continue;
      if ((remainingBytes -= before.size + after.size + READ_COST_BYTES) < 0) return;
      const [oldBytes, newBytes] = [await readBytes(before.content), await readBytes(after.content)];
      if (typeof oldBytes === "string" || typeof newBytes === "string") continue;
      const share = await measureKeptShare(newBytes, oldBytes);
      file.isCredentialFile = isMoved
        ? share >= MIN_MOVED_SHARE
        : share >= MIN_KEPT_SHARE && (await measureKeptShare(oldBytes, newBytes)) >= MIN_COPIED_SHARE;
    }
  }
}

async function markIgnoredFiles(files: ChangedFile[]): Promise<void> {
  const disk = openLocalDisk(Infinity);
  const home = homedir();
  for (const file of files) {
    if (isInGit(file.before) || isInGit(file.after)) continue;
    await yieldIfDue();
    const repository = disk.findRepository(getParentPath(file.path), home);
    if (typeof repository === "string") continue;
    const relativePath = file.path.slice(repository.rootPath.length + 1);
    file.isIgnored = repository.isIgnored(relativePath) && repository.isTracked(relativePath) !== true;
  }
}

function isInGit(entry: SavedEntry | undefined): boolean {
  return entry?.type === "file" && "objectId" in entry.content;
}

async function findLoss(file: ChangedFile, readBytes: BytesReader): Promise<ChangedFile["loss"]> {
  const { action, before, after, renamedTo } = file;
  if (action === "created" || action === "unknown" || renamedTo) return undefined;
  if (before?.type === "link" || isInGit(before)) return undefined;
  if (action === "deleted") return "deleted";
  if (before?.type !== "file" || !after) return "unknown";
  if (before.size === 0) return undefined;
  if (after.type !== "file" || after.size === 0) return "overwritten";
  if (JSON.stringify(before.content) === JSON.stringify(after.content)) return undefined;
  if (Math.max(before.size, after.size) > MAX_COMPARED_BYTES)
    return after.size < before.size * MIN_KEPT_SHARE ? "overwritten" : "unknown";
  const oldBytes = await readBytes(before.content);
  const newBytes = await readBytes(after.content);
  if (typeof oldBytes === "string" || typeof newBytes === "string") return "unknown";
  return (await measureKeptShare(oldBytes, newBytes)) < MIN_KEPT_SHARE ? "overwritten" : undefined;
}

/** Returns the share of the words of `oldBytes`, by length, that `newBytes` has. Reformatting keeps them all. */
async function measureKeptShare(oldBytes: Buffer, newBytes: Buffer): Promise<number> {
  const visitWords = async (bytes: Buffer, visit: (word: string) => void): Promise<void> => {
    let wordCount = 0;
    for (const [word] of bytes.toString("latin1").matchAll(WORD_PATTERN)) {
      visit(word);
      if (++wordCount % WORDS_PER_TIME_CHECK === 0) await yieldIfDue();
    }
  };
  const newCounts = new Map<string, number>();
  await visitWords(newBytes, (word) => newCounts.set(word, (newCounts.get(word) ?? 0) + 1));
  let oldLength = 0;
  let keptLength = 0;
  await visitWords(oldBytes, (word) => {
    const count = newCounts.get(word);
    oldLength += word.length;
    if (!count) return;
    keptLength += word.length;
    newCounts.set(word, count - 1);
  });
  return oldLength === 0 ? 1 : keptLength / oldLength;
}
