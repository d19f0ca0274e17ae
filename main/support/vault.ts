/** With `keyring`, `value` is the secret encrypted with a key from the keyring, in base64. With `file`, it is the secret. */
export interface SealedSecret {
  storage: "keyring" | "file";
  value: string;
}

/** Protects a secret that is stored in the data directory. */
export interface Vault {
  sealSecret(secret: string): Promise<SealedSecret>;
  /** Rejects if the keyring is locked or has another key. */
  unsealSecret(sealed: SealedSecret): Promise<string>;
}
