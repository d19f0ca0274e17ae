import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { readlinkSync, type Stats } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { MAX_SNAPSHOT_BYTES, MAX_SNAPSHOT_FILES } from "../../app/assessment/copy-plan.ts";
import type { BlobReader } from "./blob-reader.ts";
import { BLOB_ROW_BYTES, type BlobLocation, type Catalog, getBlobRange } from "./catalog.ts";
import { CHUNK_BYTES, type Cipher, freeChunk, getSealedSize } from "./cipher.ts";
import { classifyFailure, isCatalogDamaged } from "./failures.ts";
import { readSealedKeys } from "./key-file.ts";
import type { FileEntry, Manifest, SavedEntry, SaveOptions, SkipReason, SnapshotKind } from "./model.ts";
import { PackWriter } from "./packs.ts";
import {
  getPermissions,
  readSource,
  readStats,
  SkipError,
  SourceFile,
  toFileEntry,
  toStatusKey,
} from "./source-file.ts";
import type { Reservation, SpaceManager } from "./space.ts";
import { yieldIfDue } from "./time-slice.ts";

const MAX_READ_ATTEMPTS = 3;

export interface WriterDependencies {
  directory: string;
  catalog: Catalog;
  space: SpaceManager;
  blobs: BlobReader;
  cipher: Cipher;
  /** The files that were saved recently, by path. */
  recentEntries: Map<string, FileEntry>;
}

/** Writes one snapshot. Its methods must be awaited one at a time. */
export class SnapshotWriter {
  readonly #dependencies: WriterDependencies;
  readonly #deadline: number;
  readonly #reservation: Reservation;
  readonly #newBlobs = new Map<string, BlobLocation>();
  #copiedFileCount = 0;
  #copiedBytes = 0;
  /** The smallest reservation that failed. No larger one is tried. */
  #refusal: { byteCount: number; reason: SkipReason } | undefined;
  #isCommitted = false;

  constructor(
    dependencies: WriterDependencies,
    { sessionKey, limits, deadline }: SaveOptions,
    kind: SnapshotKind,
  ) {
    const { cipher, directory, space } = dependencies;
    this.#dependencies = dependencies;
    this.#deadline = deadline;
    this.#reservation = {
      sessionId: cipher.toBlobId(cipher.createHash().update(`session ${sessionKey}`)),
      kind,
      limits,
      packs: new PackWriter(directory),
      byteCount: 0,
      reusedRanges: new Map(),
    };
    space.reservations.add(this.#reservation);
  }

  /**
   * Saves what is at `path`, without following a link or descending into a directory, and returns its entry or why it
   * was skipped. A file is not read if a recent save has it as it is.
   */
  async saveEntry(path: string): Promise<SavedEntry | SkipReason> {
    for (let attempt = 1; ; attempt++) {
      await yieldIfDue();
      try {
        return await this.#readEntry(path);
      } catch (error) {
        const reason = toSkipReason(error);
        if (reason !== "changing" || attempt === MAX_READ_ATTEMPTS) return reason;
      }
    }
  }

  /** Lets the manifest have `entry`, which is from another snapshot. Returns false if its copy is gone, damaged or over a limit. */
  async keepEntry(entry: SavedEntry): Promise<boolean> {
    if (entry.type !== "file" || !("blobId" in entry.content)) return true;
    if (this.#findExceededLimit(entry.size) || !(await this.#reuseBlob(entry.content.blobId))) return false;
    this.#countCopy(entry);
    return true;
  }

  /** Makes the snapshot durable. Every blob of `manifest` must be from `saveEntry` or `keepEntry`. */
  async commitManifest(
    manifest: Manifest,
    kind = this.#reservation.kind,
  ): Promise<{ id?: string; skipReason?: SkipReason }> {
    const { catalog, cipher, directory, space } = this.#dependencies;
    const { packs, reusedRanges, sessionId } = this.#reservation;
    try {
      const manifestId = await this.#saveManifest(manifest);
      await packs.syncPacks();
      if (catalog.isUnlinked() || !readSealedKeys(directory).some(({ id }) => id === cipher.keyId))
        return { skipReason: "unavailable" };
      const blobIds = new Set([manifestId]);
      for (const entry of manifest.entries)
        if (entry.type === "file" && "blobId" in entry.content) blobIds.add(entry.content.blobId);
      const ranges = [...blobIds].filter((id) => !this.#newBlobs.has(id)).map((id) => reusedRanges.get(id));
      if (!ranges.every((range) => range !== undefined))
        throw new Error("manifest has a blob that neither saveEntry nor keepEntry returned");
      const id = randomUUID();
      const newBlobs = [...this.#newBlobs.values()].filter((blob) => blobIds.has(blob.id));
      catalog.addSnapshot({ id, kind, sessionId, savedAt: Date.now(), manifestId, ranges }, newBlobs);
      this.#isCommitted = true;
      space.markCommitted(this.#reservation);
      return { id };
    } catch (error) {
      return { skipReason: toSkipReason(error) };
    }
  }

  /** Deletes what was written, unless it was committed. */
  close(): void {
    this.#dependencies.space.reservations.delete(this.#reservation);
    this.#reservation.packs.closePacks(this.#isCommitted);
  }

  async #readEntry(path: string): Promise<SavedEntry> {
    const stats = readSource(() => readStats(path));
    if (!stats) return { path, type: "absent" };
    if (stats.isDirectory()) return { path, type: "directory", mode: getPermissions(stats) };
    if (stats.isSymbolicLink()) {
      const target = readSource(() => readlinkSync(path, "buffer"));
      if (!isUtf8(target)) throw new SkipError("unreadable");
      return { path, type: "link", target: target.toString() };
    }
    if (!stats.isFile()) throw new SkipError("unreadable");
    const recentEntry = this.#dependencies.recentEntries.get(path);
    if (isCurrentCopy(recentEntry, stats) && (await this.keepEntry(recentEntry))) return recentEntry;
    return this.#saveFile(path);
  }

  async #saveFile(path: string): Promise<FileEntry> {
    const file = new SourceFile(path);
    try {
      const { stats, isRacy } = file;
      const exceededLimit = this.#findExceededLimit(stats.size);
      if (exceededLimit) throw new SkipError(exceededLimit);
      const blobId = await this.#saveBlob(stats.size, () => this.#checkDeadline(file.readChunks()), isRacy);
      const entry = { ...toFileEntry(path, stats, { blobId }), ...(isRacy && { isRacy }) };
      this.#countCopy(entry);
      this.#dependencies.recentEntries.set(path, entry);
      return entry;
    } finally {
      file.close();
    }
  }

  async #saveManifest(manifest: Manifest): Promise<string> {
    const bytes = deflateRawSync(JSON.stringify(manifest), { level: 1 });
    const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
      bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
    );
    const id = await this.#hashChunks(chunks);
    if (await this.#reuseBlob(id)) return id;
    const byteCount = getSealedSize(bytes.length) + BLOB_ROW_BYTES;
    const problem = await this.#dependencies.space.reserveBytes(this.#reservation, byteCount);
    // The files that filled the store would be lost without their manifest, so it may exceed the limit.
    if (problem && this.#newBlobs.size === 0) throw new SkipError(problem);
    if (problem) this.#reservation.byteCount += byteCount;
    return this.#writeBlob(bytes.length, chunks, id);
  }

  /** Returns the id of the `size` bytes that `readChunks` yields, which are written unless the store has them. */
  async #saveBlob(size: number, readChunks: () => Iterable<Buffer>, isRacy: boolean): Promise<string> {
    const { space } = this.#dependencies;
    const byteCount = getSealedSize(size) + BLOB_ROW_BYTES;
    // Two passes that agree prove what the status of a racy file cannot. And nothing is evicted for a duplicate.
    if (!isRacy && space.tryReserve(this.#reservation, byteCount)) return this.#writeBlob(size, readChunks());
    const id = await this.#hashChunks(readChunks());
    if (await this.#reuseBlob(id)) {
      if (isRacy && id !== (await this.#hashChunks(readChunks()))) throw new SkipError("changing");
      return id;
    }
    if (this.#refusal && byteCount >= this.#refusal.byteCount) throw new SkipError(this.#refusal.reason);
    const reason = await space.reserveBytes(this.#reservation, byteCount);
    if (!reason) return this.#writeBlob(size, readChunks(), id);
    this.#refusal = { byteCount, reason };
    throw new SkipError(reason);
  }

  /** Writes `chunks`, for which space is reserved, and releases that space if they are a duplicate or fail. */
  async #writeBlob(size: number, chunks: Iterable<Buffer>, expectedId?: string): Promise<string> {
    const { cipher } = this.#dependencies;
    const { packs } = this.#reservation;
    let isKept = false;
    packs.startBlob(getSealedSize(size));
    try {
      const id = await this.#hashChunks(chunks, (chunk) => {
        const parts = cipher.sealChunk(chunk);
        packs.appendBytes(parts);
        parts.forEach(freeChunk);
      });
      if (id !== (expectedId ?? id)) throw new SkipError("changing");
      isKept = !(await this.#reuseBlob(id));
      if (isKept) this.#newBlobs.set(id, packs.finishBlob(id));
      return id;
    } finally {
      if (!isKept) {
        this.#reservation.byteCount -= getSealedSize(size) + BLOB_ROW_BYTES;
        packs.discardBlob();
      }
    }
  }

  async #hashChunks(chunks: Iterable<Buffer>, onChunk?: (chunk: Buffer) => void): Promise<string> {
    const { cipher } = this.#dependencies;
    const hash = cipher.createHash();
    for (const chunk of chunks) {
      hash.update(chunk);
      onChunk?.(chunk);
      if (chunk.length === CHUNK_BYTES) await yieldIfDue();
    }
    return cipher.toBlobId(hash);
  }

  /** Returns whether the store has the blob `id` intact, and if so keeps it from being deleted. */
  async #reuseBlob(id: string): Promise<boolean> {
    const { reusedRanges } = this.#reservation;
    if (this.#newBlobs.has(id) || reusedRanges.has(id)) return true;
    const blob = this.#dependencies.catalog.findBlob(id);
    if (!blob) return false;
    reusedRanges.set(id, getBlobRange(blob));
    if (await this.#dependencies.blobs.verifyBlob(blob)) return true;
    reusedRanges.delete(id);
    return false;
  }

  *#checkDeadline(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      if (Date.now() > this.#deadline) throw new SkipError("timeout");
      yield chunk;
    }
  }

  #findExceededLimit(size: number): SkipReason | undefined {
    if (this.#copiedFileCount >= MAX_SNAPSHOT_FILES) return "too-many";
    return this.#copiedBytes + size > MAX_SNAPSHOT_BYTES ? "too-large" : undefined;
  }

  #countCopy({ size }: FileEntry): void {
    this.#copiedFileCount++;
    this.#copiedBytes += size;
  }
}

export function isCurrentCopy(entry: SavedEntry | undefined, stats: Stats): entry is FileEntry {
  return (
    entry?.type === "file" &&
    "blobId" in entry.content &&
    !entry.isRacy &&
    entry.statusKey === toStatusKey(stats)
  );
}

/** A damaged catalog ends the job, after which the store replaces it. */
function toSkipReason(error: unknown): SkipReason {
  if (isCatalogDamaged(error)) throw error;
  return error instanceof SkipError ? error.reason : classifyFailure(error);
}
