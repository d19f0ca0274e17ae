import { statSync } from "node:fs";
import { join } from "node:path";
import { InputError, isReadError, isSystemError } from "../../app/text/errors.ts";
import type { BlobLocation } from "./catalog.ts";
import { type Cipher, freeChunk, KEY_ID_LENGTH } from "./cipher.ts";
import { readChunks } from "./packs.ts";
import { isRacyStatus, toStatusKey } from "./source-file.ts";
import { yieldIfDue } from "./time-slice.ts";

/** The blobs of a pack that were found intact while it had `statusKey`. */
export type VerifiedPacks = Map<string, { statusKey: string; blobIds: Set<string> }>;

/** Reads blobs for one job, with the keys that it was given. */
export class BlobReader {
  readonly #directory: string;
  readonly #ciphers: Cipher[];
  readonly #verifiedPacks: VerifiedPacks;
  /** The status of a pack is read once in a job. */
  readonly #checkedPacks = new Map<string, Set<string>>();

  constructor(directory: string, ciphers: Cipher[], verifiedPacks: VerifiedPacks) {
    this.#directory = directory;
    this.#ciphers = ciphers;
    this.#verifiedPacks = verifiedPacks;
  }

  findCipher(blobId: string): Cipher | undefined {
    return this.#ciphers.find(({ keyId }) => keyId === blobId.slice(0, KEY_ID_LENGTH));
  }

  /** Throws an `InputError`, at the latest in place of the last chunk, if `blob` is damaged or its key is lost. */
  async *readBlob(blob: BlobLocation): AsyncGenerator<Buffer> {
    const cipher = this.findCipher(blob.id);
    if (!cipher) throw new InputError("The key of a saved file is lost");
    try {
      for (const chunk of readChunks(this.#directory, blob, cipher)) {
        yield chunk;
        await yieldIfDue();
      }
    } catch (error) {
      throw isSystemError(error) ? new InputError(`A saved file cannot be read: ${error.code}`) : error;
    }
  }

  /** Returns whether `blob` can be read. It is read again only if its pack has changed. */
  async verifyBlob(blob: BlobLocation): Promise<boolean> {
    try {
      const verifiedIds = this.#getVerifiedIds(blob.pack);
      if (verifiedIds.has(blob.id)) return this.findCipher(blob.id) !== undefined;
      for await (const chunk of this.readBlob(blob)) freeChunk(chunk);
      verifiedIds.add(blob.id);
      return true;
    } catch (error) {
      if (!isReadError(error)) throw error;
      return false;
    }
  }

  #getVerifiedIds(pack: string): Set<string> {
    if (!this.#checkedPacks.has(pack)) {
      const stats = statSync(join(this.#directory, pack));
      const statusKey = toStatusKey(stats);
      if (this.#verifiedPacks.get(pack)?.statusKey !== statusKey)
        this.#verifiedPacks.set(pack, { statusKey, blobIds: new Set() });
      this.#checkedPacks.set(pack, this.#verifiedPacks.get(pack)!.blobIds);
      if (isRacyStatus(stats, Date.now())) this.#verifiedPacks.delete(pack);
    }
    return this.#checkedPacks.get(pack)!;
  }
}
