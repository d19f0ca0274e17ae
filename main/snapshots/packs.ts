// A pack is a file of encrypted blobs with nothing between them. It is written once, and the catalog says what is in it.
import { randomBytes } from "node:crypto";
import {
  closeSync,
  fstatSync,
  fsync,
  ftruncateSync,
  openSync,
  readSync,
  rmSync,
  writeSync,
  writevSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { InputError } from "../../app/text/errors.ts";
import type { BlobLocation } from "./catalog.ts";
import { type Cipher, SEALED_CHUNK_BYTES } from "./cipher.ts";

export const PACK_SUFFIX = ".pack";
/** Bounds what is copied when a part of a pack is deleted. A larger blob has a pack to itself. */
const MAX_PACK_BYTES = 16 * 1024 * 1024;
const EARLY_FLUSH_BYTES = 8 * 1024 * 1024;

const flushFile = promisify(fsync);

interface OpenPack {
  name: string;
  descriptor: number;
  size: number;
}

/** Appends blobs to new packs in `directory`. */
export class PackWriter {
  readonly #directory: string;
  readonly #packs: OpenPack[] = [];
  /** Started early, so that the disk writes while the rest is encrypted. An I/O error is reported to one flush only. */
  readonly #earlyFlushes: Promise<void>[] = [];
  #isFlushing = false;
  #unflushedBytes = 0;
  #blobOffset = 0;

  constructor(directory: string) {
    this.#directory = directory;
  }

  listPacks(): string[] {
    return this.#packs.map(({ name }) => name);
  }

  measurePacks(): number {
    return this.#packs.reduce((total, { size }) => total + size, 0);
  }

  /** Starts a blob of `size` encrypted bytes. */
  startBlob(size: number): void {
    const last = this.#packs.at(-1);
    if (!last || (last.size > 0 && last.size + size > MAX_PACK_BYTES)) {
      const name = randomBytes(8).toString("hex") + PACK_SUFFIX;
      this.#packs.push({ name, descriptor: openSync(join(this.#directory, name), "wx", 0o600), size: 0 });
    }
    this.#blobOffset = this.#packs.at(-1)!.size;
  }

  appendBytes(buffers: Buffer[]): void {
    const pack = this.#packs.at(-1)!;
    const byteCount = buffers.reduce((total, { length }) => total + length, 0);
    let writtenCount = writevSync(pack.descriptor, buffers, pack.size);
    // After a short write, the next one reports the reason.
    while (writtenCount < byteCount) {
      const rest = Buffer.concat(buffers).subarray(writtenCount);
      writtenCount += writeSync(pack.descriptor, rest, 0, rest.length, pack.size + writtenCount);
    }
    pack.size += byteCount;
    this.#unflushedBytes += byteCount;
    if (this.#unflushedBytes < EARLY_FLUSH_BYTES || this.#isFlushing) return;
    this.#unflushedBytes = 0;
    this.#isFlushing = true;
    const flush = flushFile(pack.descriptor);
    this.#earlyFlushes.push(flush);
    void Promise.allSettled([flush]).then(() => (this.#isFlushing = false));
  }

  finishBlob(id: string): BlobLocation {
    const { name, size } = this.#packs.at(-1)!;
    return { id, pack: name, offset: this.#blobOffset, size: size - this.#blobOffset };
  }

  /** Removes what was appended since `startBlob`. */
  discardBlob(): void {
    const pack = this.#packs.at(-1)!;
    ftruncateSync(pack.descriptor, this.#blobOffset);
    pack.size = this.#blobOffset;
  }

  /** Makes the packs and their names durable. */
  async syncPacks(): Promise<void> {
    await Promise.all(this.#earlyFlushes);
    for (const { descriptor } of this.#packs) await flushFile(descriptor);
    // Windows cannot flush a directory. The parent has the entry of a store that was just created.
    for (const directory of process.platform === "win32" ? [] : [this.#directory, dirname(this.#directory)]) {
      const descriptor = openSync(directory, "r");
      await flushFile(descriptor).finally(() => closeSync(descriptor));
    }
    if (this.#packs.some(({ descriptor }) => fstatSync(descriptor).nlink === 0))
      throw new InputError("A pack was deleted while it was written");
  }

  /** Closes the packs, and deletes them unless `isCommitted`. */
  closePacks(isCommitted: boolean): void {
    for (const { name, descriptor, size } of this.#packs.splice(0)) {
      closeSync(descriptor);
      if (!isCommitted || size === 0) rmSync(join(this.#directory, name), { force: true });
    }
  }
}

/** Yields the encrypted chunks of `blob`, each valid until the next. What a truncated pack lacks reads as zeros. */
export function* readSealedChunks(
  directory: string,
  { pack, offset, size }: BlobLocation,
): Generator<Buffer> {
  const descriptor = openSync(join(directory, pack), "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, SEALED_CHUNK_BYTES));
    for (let position = 0; position < size; position += buffer.length) {
      const chunk = buffer.subarray(0, size - position);
      yield chunk.fill(0, readSync(descriptor, chunk, 0, chunk.length, offset + position));
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Yields the content of `blob`. The last chunk follows the check of the whole, which throws an `InputError`. */
export function* readChunks(directory: string, blob: BlobLocation, cipher: Cipher): Generator<Buffer> {
  const hash = cipher.createHash();
  let chunk: Buffer | undefined;
  for (const sealed of readSealedChunks(directory, blob)) {
    if (chunk) yield chunk;
    chunk = cipher.unsealChunk(sealed);
    hash.update(chunk);
  }
  if (!chunk || cipher.toBlobId(hash) !== blob.id) throw new InputError("A saved file is damaged");
  yield chunk;
}
