import { dirname } from "node:path";
import { inflateRawSync } from "node:zlib";
import { MAX_SNAPSHOT_FILES } from "../../app/assessment/copy-plan.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { InputError } from "../../app/text/errors.ts";
import { findAncestorIn } from "../../app/text/paths.ts";
import { BlobReader, type VerifiedPacks } from "./blob-reader.ts";
import { Catalog } from "./catalog.ts";
import { Cipher } from "./cipher.ts";
import {
  type FileEntry,
  type Manifest,
  type SaveOptions,
  SNAPSHOT_KINDS,
  type SnapshotKind,
} from "./model.ts";
import { readRealPath } from "./source-file.ts";
import { SpaceManager } from "./space.ts";
import { SnapshotWriter } from "./writer.ts";

const MAX_VERIFIED_PACKS = 1000;
const MAX_SEARCHED_CHECKPOINTS = 30;

/** What the jobs on the store in `directory` share. */
export interface StoreState {
  directory: string;
  catalog: Catalog;
  space: SpaceManager;
  recentEntries: Map<string, FileEntry>;
  verifiedPacks: VerifiedPacks;
}

export function openStoreState(directory: string): StoreState {
  const catalog = new Catalog(directory);
  return {
    directory,
    catalog,
    space: new SpaceManager(directory, catalog),
    recentEntries: new BoundedMap(2 * MAX_SNAPSHOT_FILES),
    verifiedPacks: new BoundedMap(MAX_VERIFIED_PACKS),
  };
}

/** One job's access to the store. */
export class SnapshotStore {
  readonly #state: StoreState;
  readonly #ciphers: Cipher[];
  readonly #blobs: BlobReader;

  /** `keys` are in base64. The first one encrypts. */
  constructor(state: StoreState, keys: string[]) {
    this.#state = state;
    this.#ciphers = keys.map((key) => new Cipher(Buffer.from(key, "base64")));
    this.#blobs = new BlobReader(state.directory, this.#ciphers, state.verifiedPacks);
  }

  get directory(): string {
    return this.#state.directory;
  }

  /** It encrypts what is new. */
  get cipher(): Cipher {
    return this.#ciphers[0]!;
  }

  get space(): SpaceManager {
    return this.#state.space;
  }

  /** Returns the real path of the app's data directory, which holds the store. */
  readDataDirectory(): string {
    return readRealPath(dirname(this.directory));
  }

  /** Runs `write` with a writer for one snapshot. Nothing is kept unless it calls `commitManifest`. */
  async writeSnapshot<Result>(
    options: SaveOptions,
    kind: SnapshotKind,
    write: (writer: SnapshotWriter) => Promise<Result>,
  ): Promise<Result> {
    const dependencies = { ...this.#state, blobs: this.#blobs, cipher: this.cipher };
    const writer = new SnapshotWriter(dependencies, options, kind);
    return write(writer).finally(() => writer.close());
  }

  /** Keeps the snapshots `ids` from being evicted or expired while `read` runs. */
  async holdSnapshots<Result>(ids: (string | undefined)[], read: () => Promise<Result>): Promise<Result> {
    const hold = [...ids];
    this.space.holds.add(hold);
    return read().finally(() => this.space.holds.delete(hold));
  }

  hasSnapshot(id: string): boolean {
    return this.#state.catalog.findSnapshot(id) !== undefined;
  }

  /** Returns when the snapshot `id` was saved or renewed, or undefined if it is gone or its key is lost. */
  findSavedAt(id: string): number | undefined {
    const snapshot = this.#state.catalog.findSnapshot(id);
    return snapshot && this.#blobs.findCipher(snapshot.manifestId) && snapshot.savedAt;
  }

  /** Returns undefined if the snapshot `id` is gone or damaged, or if its key is lost. */
  async readManifest(id: string): Promise<Manifest | undefined> {
    const snapshot = this.#state.catalog.findSnapshot(id);
    if (!snapshot) return undefined;
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of this.readBlob(snapshot.manifestId)) chunks.push(chunk);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return undefined;
    }
    return JSON.parse(inflateRawSync(Buffer.concat(chunks)).toString()) as Manifest;
  }

  /** Yields the content of a blob. If that is gone or damaged, it throws an `InputError` before the last chunk. */
  async *readBlob(blobId: string): AsyncGenerator<Buffer> {
    const blob = this.#state.catalog.findBlob(blobId);
    if (!blob) throw new InputError("A saved file is no longer in the store");
    yield* this.#blobs.readBlob(blob);
  }

  /** Returns whether `readBlob` would succeed. */
  async verifyBlob(blobId: string): Promise<boolean> {
    const blob = this.#state.catalog.findBlob(blobId);
    return blob !== undefined && this.#blobs.verifyBlob(blob);
  }

  /** Returns whether `bytes` are the content of the blob `blobId`. Throws an `InputError` if its key is lost. */
  matchesBlob(blobId: string, bytes: Buffer): boolean {
    const cipher = this.#blobs.findCipher(blobId);
    if (!cipher) throw new InputError("The key of a saved file is lost");
    return cipher.toBlobId(cipher.createHash().update(bytes)) === blobId;
  }

  /** Returns the newest checkpoint of `root`, if it is among the `MAX_SEARCHED_CHECKPOINTS` newest of all. */
  async findLatestCheckpoint(root: string): Promise<Manifest | undefined> {
    const rows = this.#state.catalog
      .listSnapshots()
      .filter(({ kind }) => kind === "checkpoint" || kind === "turn-start");
    for (const { id } of rows.slice(-MAX_SEARCHED_CHECKPOINTS).reverse()) {
      const manifest = await this.readManifest(id);
      if (manifest?.root === root) return manifest;
    }
    return undefined;
  }

  /** Restarts the retention of the snapshot `id`, and raises it to `kind`. Returns false if it is gone or damaged. */
  renewSnapshot(id: string, kind: SnapshotKind): Promise<boolean> {
    const { catalog } = this.#state;
    return this.holdSnapshots([id], async () => {
      for (const blob of catalog.findSnapshot(id)?.ranges.flatMap((range) => catalog.listBlobs(range)) ?? [])
        // A compaction may have moved it since it was listed.
        if (!(await this.#blobs.verifyBlob(blob)) && !(await this.verifyBlob(blob.id))) return false;
      const snapshot = catalog.findSnapshot(id);
      if (!snapshot) return false;
      const isRaised = SNAPSHOT_KINDS.indexOf(kind) > SNAPSHOT_KINDS.indexOf(snapshot.kind);
      catalog.updateSnapshot({ ...snapshot, kind: isRaised ? kind : snapshot.kind, savedAt: Date.now() });
      return true;
    });
  }

  /** Returns when the newest snapshot that has a copy of a file at or below one of `paths` was made. */
  async findLatestCopy(paths: string[]): Promise<number | undefined> {
    const pathSet = new Set(paths);
    for (const { id, savedAt } of this.#state.catalog.listSnapshots().reverse()) {
      const hasCopy = (await this.readManifest(id))?.entries.some(
        (entry) => entry.type === "file" && "blobId" in entry.content && findAncestorIn(pathSet, entry.path),
      );
      if (hasCopy) return savedAt;
    }
    return undefined;
  }
}
