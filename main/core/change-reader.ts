// Compares the files that changed between two checkpoints.
// The store's thread only reads their bytes, so that no diff delays a save.
import { isDeepStrictEqual } from "node:util";
import type { FileChangeBatch, FileVersion } from "../../app/assessment/edits/saved-changes.ts";
import { type FileChangeSummary, MAX_COMPARED_BYTES } from "../../app/protocol/file-changes.ts";
import { toRelativePath } from "../../app/text/paths.ts";
import type { RenderedFileChange } from "../../app/view/edits/file-change-view.ts";
import type { ChangedFile, NetChanges } from "../snapshots/change-model.ts";
import type { FileEntry, SavedEntry, SkipReason, SnapshotRunner } from "../snapshots/model.ts";
import type { JobRunner } from "./job-runner.ts";
import { PROBLEM_TEXTS, SKIP_TEXTS } from "./restore-wording.ts";

interface FileGroup {
  files: ChangedFile[];
  byteCount: number;
}

/** A request that is waiting for the same thread waits for at most one batch. */
const MAX_BATCH_BYTES = 128 * 1024;
const MAX_BATCH_FILE_COUNT = 100;

export class ChangeReader {
  readonly #runSnapshotJob: SnapshotRunner;
  readonly #runJob: JobRunner;
  /** Diffs are rendered in the order asked, and before summaries, so that nothing competes with the first on screen. */
  #lastRender: Promise<unknown> | undefined;

  constructor(runSnapshotJob: SnapshotRunner, runJob: JobRunner) {
    this.#runSnapshotJob = runSnapshotJob;
    this.#runJob = runJob;
  }

  /** Returns a summary for each of `changes.files`. Once `signal` is aborted, it rejects before the next batch. */
  summarizeFiles(changes: NetChanges, signal?: AbortSignal): Promise<FileChangeSummary[]> {
    return runBatches(changes.files, async (group) => {
      await this.#lastRender;
      signal?.throwIfAborted();
      const batch = await this.#readBatch(changes, group.files);
      return this.#runJob({ type: "summarize-changes", batch }, { bytes: group.byteCount });
    });
  }

  /** Returns the diffs of the files at `indexes`. Rejects with a `RangeError` if `changes.files` lacks one. */
  async renderDiffs(changes: NetChanges, indexes: readonly number[]): Promise<RenderedFileChange[]> {
    const files = indexes.map((index) => {
      const file = changes.files[index];
      if (!file) throw new RangeError(`No changed file has index ${index}`);
      return file;
    });
    const previousRender = this.#lastRender;
    const diffs = runBatches(files, async (group) => {
      await previousRender;
      const batch = await this.#readBatch(changes, group.files);
      return this.#runJob({ type: "render-changes", batch }, { bytes: group.byteCount });
    });
    this.#lastRender = Promise.allSettled([previousRender, diffs]).then(() => undefined);
    return diffs;
  }

  async #readBatch(changes: NetChanges, files: ChangedFile[]): Promise<FileChangeBatch> {
    const { beforeId, afterId, root, credentialEntries } = changes;
    const entries = [...files.flatMap(listComparedEntries), ...credentialEntries];
    const contents = entries.map(({ content }) => content);
    const results = await this.#runSnapshotJob("readContents", { beforeId, afterId, contents });
    const resultsByEntry = new Map(entries.map((entry, index) => [entry, results[index]!]));
    const toVersion = (entry: SavedEntry | undefined, skipReason: SkipReason = "unreadable"): FileVersion => {
      if (!entry) return { type: "unknown", reason: SKIP_TEXTS[skipReason] };
      if (entry.type === "link") return { type: "link", target: entry.target };
      if (entry.type !== "file") return { type: "absent" };
      const result = resultsByEntry.get(entry);
      return typeof result === "string"
        ? { type: "unknown", reason: PROBLEM_TEXTS[result] }
        : { type: "file", mode: entry.mode, size: entry.size, bytes: result };
    };
    return {
      files: files.map((file) => ({
        name: toRelativePath(file.path, root),
        before: toVersion(file.before, file.skipReason),
        after: toVersion(file.after, file.skipReason),
        isCredentialFile: file.isCredentialFile,
        isUncertain: file.action === "unknown",
        hasSameBytes: hasSameBytes(file),
        renamedFrom: file.renamedFrom && toRelativePath(file.renamedFrom, root),
        renamedTo: file.renamedTo && toRelativePath(file.renamedTo, root),
      })),
      credentialFiles: credentialEntries.map((entry) => ({ path: entry.path, version: toVersion(entry) })),
    };
  }
}

/** Whether the file is known to be only renamed, or to have only a new mode. */
function hasSameBytes({ before, after, renamedFrom, renamedTo }: ChangedFile): boolean {
  if (renamedFrom ?? renamedTo) return true;
  return (
    before?.type === "file" && after?.type === "file" && isDeepStrictEqual(before.content, after.content)
  );
}

function listComparedEntries(file: ChangedFile): FileEntry[] {
  return (hasSameBytes(file) ? [] : [file.before, file.after]).filter(
    (entry): entry is FileEntry => entry?.type === "file" && entry.size <= MAX_COMPARED_BYTES,
  );
}

async function runBatches<Result>(
  files: ChangedFile[],
  runBatch: (group: FileGroup) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const group of splitIntoBatches(files)) results.push(...(await runBatch(group)));
  return results;
}

function splitIntoBatches(files: ChangedFile[]): FileGroup[] {
  const batches: FileGroup[] = [];
  for (const file of files) {
    const byteCount = listComparedEntries(file).reduce((sum, { size }) => sum + size, 0);
    const last = batches.at(-1);
    if (last && last.files.length < MAX_BATCH_FILE_COUNT && last.byteCount + byteCount <= MAX_BATCH_BYTES) {
      last.files.push(file);
      last.byteCount += byteCount;
    } else batches.push({ files: [file], byteCount });
  }
  return batches;
}
