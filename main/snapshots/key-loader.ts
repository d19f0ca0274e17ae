import { randomBytes } from "node:crypto";
import { InputError } from "../../app/text/errors.ts";
import type { Vault } from "../support/vault.ts";
import { Cipher } from "./cipher.ts";
import { readSealedKeys, type SealedKey, writeSealedKeys } from "./key-file.ts";

const KEY_BYTES = 32;
const MAX_KEYS = 8;

/**
 * Unseals the keys of the store in `directory`, and creates one if none can be used. A key that cannot be unsealed is
 * kept, since the keyring that sealed it may return.
 */
export class KeyLoader {
  readonly #directory: string;
  readonly #vault: Vault;
  readonly #hasSnapshots: () => Promise<boolean>;
  /** In base64, by id. */
  readonly #unsealedKeys = new Map<string, string>();
  #loading: Promise<string[]> | undefined;

  constructor(directory: string, vault: Vault, hasSnapshots: () => Promise<boolean>) {
    this.#directory = directory;
    this.#vault = vault;
    this.#hasSnapshots = hasSnapshots;
  }

  /** Returns the usable keys in base64, newest first. It rejects with an `InputError` if the keyring is locked. */
  loadKeys(): Promise<string[]> {
    return (this.#loading ??= this.#readKeys().finally(() => (this.#loading = undefined)));
  }

  /** The file is read for each job, since the data directory may have been deleted or replaced. */
  async #readKeys(): Promise<string[]> {
    const sealedKeys = readSealedKeys(this.#directory);
    const listKeys = (): string[] => sealedKeys.flatMap(({ id }) => this.#unsealedKeys.get(id) ?? []);
    if (listKeys().length > 0) return listKeys();
    this.#unsealedKeys.clear();
    for (const sealedKey of sealedKeys) await this.#unsealKey(sealedKey);
    if (listKeys().length === 0) return [await this.#createKey(sealedKeys)];
    await this.#moveToKeyring(sealedKeys);
    return listKeys();
  }

  async #unsealKey(sealedKey: SealedKey): Promise<void> {
    const key = await this.#vault.unsealSecret(sealedKey).catch(() => undefined);
    if (key !== undefined && getKeyId(key) === sealedKey.id) this.#unsealedKeys.set(sealedKey.id, key);
  }

  async #createKey(oldKeys: SealedKey[]): Promise<string> {
    const key = randomBytes(KEY_BYTES).toString("base64");
    const sealedKey = await this.#sealKey(key);
    // A keyring that is absent is taken to be locked, and no key is stored in clear, until its snapshots have expired.
    const isDowngrade = sealedKey?.storage === "file" && oldKeys[0]?.storage === "keyring";
    if (!sealedKey || (isDowngrade && (await this.#hasSnapshots())))
      throw new InputError("The keyring that has the key of the snapshot store is locked");
    writeSealedKeys(this.#directory, [sealedKey, ...oldKeys].slice(0, MAX_KEYS));
    this.#unsealedKeys.set(sealedKey.id, key);
    return key;
  }

  /** Reseals the keys that were created while there was no keyring. */
  async #moveToKeyring(sealedKeys: SealedKey[]): Promise<void> {
    const resealedKeys = await Promise.all(
      sealedKeys.map(async (sealedKey) => {
        const key = sealedKey.storage === "file" ? this.#unsealedKeys.get(sealedKey.id) : undefined;
        return (key !== undefined && (await this.#sealKey(key))) || sealedKey;
      }),
    );
    if (resealedKeys.some(({ storage }, index) => storage !== sealedKeys[index]!.storage))
      writeSealedKeys(this.#directory, resealedKeys);
  }

  /** Returns undefined unless the vault both seals `key` and gives it back. */
  async #sealKey(key: string): Promise<SealedKey | undefined> {
    const sealed = await this.#vault.sealSecret(key).catch(() => undefined);
    const unsealed = sealed && (await this.#vault.unsealSecret(sealed).catch(() => undefined));
    return sealed && unsealed === key ? { id: getKeyId(key), ...sealed } : undefined;
  }
}

function getKeyId(key: string): string {
  return new Cipher(Buffer.from(key, "base64")).keyId;
}
