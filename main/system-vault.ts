import { app, safeStorage } from "electron";
import type { Vault } from "./support/vault.ts";

/** Without a keyring, Electron on Linux encrypts with a fixed key, which protects nothing. */
function hasKeyring(): boolean {
  const backend = process.platform === "linux" ? safeStorage.getSelectedStorageBackend() : "system";
  return backend !== "basic_text" && backend !== "unknown" && safeStorage.isEncryptionAvailable();
}

/** Uses the system's keyring if there is one. That is unknown until Electron is ready, and requests arrive earlier. */
export const systemVault: Vault = {
  async sealSecret(secret) {
    await app.whenReady();
    if (!hasKeyring()) return { storage: "file", value: secret };
    // Electron 41 has only the synchronous calls, which 45 deprecates.
    const encrypted = await (safeStorage.encryptStringAsync?.(secret) ?? safeStorage.encryptString(secret));
    return { storage: "keyring", value: encrypted.toString("base64") };
  },

  async unsealSecret({ storage, value }) {
    if (storage === "file") return value;
    await app.whenReady();
    const encrypted = Buffer.from(value, "base64");
    return (
      (await safeStorage.decryptStringAsync?.(encrypted))?.result ?? safeStorage.decryptString(encrypted)
    );
  },
};
