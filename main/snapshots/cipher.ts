import { createCipheriv, createDecipheriv, createHmac, hkdfSync, type Hmac, randomBytes } from "node:crypto";
import { InputError } from "../../app/text/errors.ts";

/** Content is encrypted in chunks of this size, so that memory does not grow with the size of a file. */
export const CHUNK_BYTES = 256 * 1024;
/** The length of `Cipher.keyId`, with which every blob id starts. */
export const KEY_ID_LENGTH = 8;

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const DIGEST_LENGTH = 32;
const NONCE_POOL_SIZE = 256;
export const SEALED_CHUNK_BYTES = NONCE_BYTES + CHUNK_BYTES + TAG_BYTES;

/** Returns the size of `byteCount` bytes once they are encrypted. Empty content has one chunk. */
export function getSealedSize(byteCount: number): number {
  return byteCount + Math.max(1, Math.ceil(byteCount / CHUNK_BYTES)) * (NONCE_BYTES + TAG_BYTES);
}

/** Frees a whole chunk that a `Cipher` returned. The garbage collector would first let some 60 MB of them accumulate. */
export function freeChunk(chunk: Buffer): void {
  if (chunk.length === CHUNK_BYTES) (chunk.buffer as ArrayBuffer).transfer(0);
}

/**
 * Encrypts and identifies content under one key. A chunk's tag authenticates that chunk, and the blob id, which is
 * a keyed hash, authenticates their order and number.
 */
export class Cipher {
  readonly keyId: string;
  readonly #encryptionKey: Buffer;
  readonly #hashKey: Buffer;
  #nonces = Buffer.alloc(0);

  constructor(key: Uint8Array) {
    const deriveKey = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", key, "", purpose, 32));
    this.keyId = deriveKey("id").toString("hex").slice(0, KEY_ID_LENGTH);
    this.#encryptionKey = deriveKey("encryption");
    this.#hashKey = deriveKey("hash");
  }

  createHash(): Hmac {
    return createHmac("sha256", this.#hashKey);
  }

  /** Finishes `hash`, which is from `createHash`. */
  toBlobId(hash: Hmac): string {
    return this.keyId + hash.digest("base64url").slice(0, DIGEST_LENGTH);
  }

  /** Returns the nonce, the ciphertext and the tag. */
  sealChunk(chunk: Buffer): Buffer[] {
    if (this.#nonces.length === 0) this.#nonces = randomBytes(NONCE_BYTES * NONCE_POOL_SIZE);
    const nonce = this.#nonces.subarray(0, NONCE_BYTES);
    this.#nonces = this.#nonces.subarray(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.#encryptionKey, nonce);
    const ciphertext = cipher.update(chunk);
    cipher.final();
    return [nonce, ciphertext, cipher.getAuthTag()];
  }

  /** Throws an `InputError` if `sealed` is not authentic. */
  unsealChunk(sealed: Buffer): Buffer {
    if (sealed.length < NONCE_BYTES + TAG_BYTES) throw new InputError("A saved chunk is truncated");
    const decipher = createDecipheriv(ALGORITHM, this.#encryptionKey, sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const chunk = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch (cause) {
      // A wrong tag is the only way in which `final` fails, and its error has no code.
      throw new InputError("A saved chunk is damaged", { cause });
    }
    return chunk;
  }
}
