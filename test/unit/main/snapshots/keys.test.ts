import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { InputError } from "../../../../app/text/errors.ts";
import { readSealedKeys } from "../../../../main/snapshots/key-file.ts";
import type { Vault } from "../../../../main/support/vault.ts";
import { fileVault, LIMITS } from "../snapshot-fixture.ts";
import { openTestStore } from "./store-fixture.ts";

/** Opens a store whose vault seals with the keyring `keyring.name`. Without a name, it is locked or absent. */
async function openSavedStore(name: string | undefined) {
  const keyring = { name };
  const vault: Vault = {
    sealSecret: async (secret) =>
      keyring.name
        ? { storage: "keyring", value: Buffer.from(keyring.name + secret).toString("hex") }
        : fileVault.sealSecret(secret),
    async unsealSecret({ storage, value }) {
      if (storage === "file") return value;
      const text = Buffer.from(value, "hex").toString();
      if (!keyring.name || !text.startsWith(keyring.name)) throw new Error("Decryption failed");
      return text.slice(keyring.name.length);
    },
  };
  const store = openTestStore({ vault });
  store.writeFile("file", "text");
  const { id } = await store.saveTargets(["file"]);
  return {
    ...store,
    id,
    keyFile: `${store.directory}/keys.json`,
    hasCopy: async () => (await store.runJob("findLatestCopy", [store.toPath("file")])) !== undefined,
    restartWithKeyring(newName: string | undefined) {
      keyring.name = newName;
      store.restart();
    },
  };
}

test("a locked keyring fails each job that needs the key, and destroys nothing", async () => {
  const store = await openSavedStore("first");
  const keyText = readFileSync(store.keyFile, "utf8");
  store.restartWithKeyring(undefined);
  await expect(store.saveRandomFile(1)).rejects.toThrow(InputError);
  await store.runJob("deleteExpired", LIMITS);
  expect(readFileSync(store.keyFile, "utf8")).toBe(keyText);
  store.restartWithKeyring("first");
  expect(await store.hasCopy()).toBe(true);
});

test("saving resumes without a keyring once the snapshots under its key have expired", async () => {
  const store = await openSavedStore("first");
  store.restartWithKeyring(undefined);
  await store.runJob("deleteExpired", { ...LIMITS, retentionMs: 0 });
  expect(store.listPacks()).toEqual([]);
  expect(await store.saveRandomFile(1)).toMatchObject({ skipReason: undefined, fileCount: 1 });
});

test("another keyring gets a new key, and the old snapshots return with the old keyring", async () => {
  const store = await openSavedStore("first");
  store.restartWithKeyring("second");
  expect(await store.saveRandomFile(1)).toMatchObject({ skipReason: undefined, fileCount: 1 });
  expect(await store.hasCopy()).toBe(false);
  store.restartWithKeyring("first");
  expect(await store.hasCopy()).toBe(true);
});

test("a key that was stored without a keyring moves into one", async () => {
  const store = await openSavedStore(undefined);
  const [{ value: key }] = readSealedKeys(store.directory);
  store.restartWithKeyring("first");
  expect(await store.hasCopy()).toBe(true);
  expect(store.readStoreBytes().includes(key)).toBe(false);
});

test.each([
  ["deleted", (file: string) => rmSync(file)],
  ["truncated", (file: string) => writeFileSync(file, "[{")],
  [
    "altered",
    (file: string) => writeFileSync(file, readFileSync(file, "utf8").replace('"value":"', "$&AAAA")),
  ],
])(
  "after the key file is %s, old snapshots are unreadable and new ones are whole",
  async (_name, damageFile) => {
    const store = await openSavedStore(undefined);
    damageFile(store.keyFile);
    store.restart();
    const { id } = await store.saveTargets(["file"]);
    expect(store.listSurvivors([store.id, id])).toEqual([id]);
    expect(await store.readManifest(store.id)).toBeUndefined();
    expect(String(await store.readSavedFile(id, "file"))).toBe("text");
  },
);
