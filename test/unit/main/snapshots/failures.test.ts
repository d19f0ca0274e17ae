import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { InputError } from "../../../../app/text/errors.ts";
import { CHUNK_BYTES, SEALED_CHUNK_BYTES } from "../../../../main/snapshots/cipher.ts";
import { getStoreState } from "../../../../main/snapshots/jobs.ts";
import { createSaveOptions, LIMITS } from "../snapshot-fixture.ts";
import { KIB, openTestStore, waitUntilSettled } from "./store-fixture.ts";

/** Each runs before the function of `node:fs` with its name, and replaces that if it returns a value. */
const hooks = new Map<string, (...values) => unknown>();
const originals = Object.fromEntries(
  ["openSync", "readSync", "writeSync", "writevSync", "statfsSync"].map((name) => [name, fs[name]]),
);

// Test files share their modules, so `vi.mock` would miss those that an earlier file has loaded.
beforeEach(() => {
  for (const [name, original] of Object.entries(originals))
    fs[name] = (...values) => hooks.get(name)?.(...values) ?? original(...values);
  syncBuiltinESMExports();
});

afterEach(() => {
  hooks.clear();
  Object.assign(fs, originals);
  syncBuiltinESMExports();
});

/** Calls `action` before each read from `path`. */
function onRead(path: string, action: (position: number) => void) {
  const { ino } = fs.statSync(path);
  hooks.set("readSync", (descriptor, _buffer, _offset, _length, position) => {
    if (fs.fstatSync(descriptor).ino === ino) action(position);
  });
}

test("an unchanged file is not read again, but one with a new ctime is", async () => {
  const store = openTestStore();
  const path = store.toPath("file");
  const writeVersion = async (text: string) => {
    store.writeFile("file", text);
    fs.utimesSync(path, 1000, 1000);
    await waitUntilSettled();
  };
  await writeVersion("old");
  await store.saveTargets(["file"]);
  const recordRead = vi.fn();
  onRead(path, recordRead);
  expect(String(await store.readSavedFile((await store.saveTargets(["file"])).id, "file"))).toBe("old");
  expect(recordRead).not.toHaveBeenCalled();
  await writeVersion("new");
  expect(String(await store.readSavedFile((await store.saveTargets(["file"])).id, "file"))).toBe("new");
});

test("a file that was saved within a clock tick of its last write is read again", async () => {
  const store = openTestStore();
  store.writeFile("file", "text");
  vi.setSystemTime(fs.statSync(store.toPath("file")).ctimeMs);
  const { id } = await store.saveTargets(["file"]).finally(() => vi.useRealTimers());
  expect((await store.readManifest(id)).entries[0].isRacy).toBe(true);
  const recordRead = vi.fn();
  onRead(store.toPath("file"), recordRead);
  await store.saveTargets(["file"]);
  expect(recordRead).toHaveBeenCalled();
});

test.each([
  ["overwritten", () => 2 * CHUNK_BYTES],
  ["extended", (count: number) => 2 * CHUNK_BYTES + count],
  ["truncated", (count: number) => 2 * CHUNK_BYTES - count],
])("a file that is %s while it is read is retried, and then reported", async (_name, getSize) => {
  const store = openTestStore();
  store.writeFile("stable", "text");
  let content = store.writeFile("busy", randomBytes(2 * CHUNK_BYTES));
  let [writeCount, maxWriteCount] = [0, 1];
  await waitUntilSettled();
  onRead(store.toPath("busy"), (position) => {
    if (position === CHUNK_BYTES && writeCount < maxWriteCount)
      content = store.writeFile("busy", randomBytes(getSize(++writeCount)));
  });
  expect((await store.readSavedFile((await store.saveTargets(["."])).id, "busy")).equals(content)).toBe(true);
  maxWriteCount = Infinity;
  store.writeFile("busy", randomBytes(2 * CHUNK_BYTES));
  const { id, skipReason, fileCount } = await store.saveTargets(["."]);
  expect([skipReason, fileCount, await store.listSkipped(id)]).toEqual(["changing", 1, { busy: "changing" }]);
});

test("a link that replaces a file before it is opened is not followed", async () => {
  const store = openTestStore();
  store.writeFile("file", "text");
  store.writeFile("secret", "secret");
  hooks.set("openSync", (path) => {
    if (path !== store.toPath("file")) return;
    fs.rmSync(path);
    fs.symlinkSync("secret", path);
  });
  const { entries } = await store.readManifest((await store.saveTargets(["file"])).id);
  expect(entries).toEqual([{ path: store.toPath("file"), type: "link", target: "secret" }]);
});

test("the last GiB of the disk stays free", async () => {
  const store = openTestStore();
  hooks.set("statfsSync", () => ({ bsize: 1, bavail: 2 ** 30 + 100 * KIB - store.measurePacks() }));
  for (const name of ["a", "b"]) store.writeFile(name, randomBytes(60 * KIB));
  expect(await store.saveTargets(["."])).toMatchObject({ skipReason: "disk-full", fileCount: 1 });
  expect(await store.runJob("getUsage", LIMITS)).toMatchObject({ limitedBy: "disk-full" });
});

test.each([0, 100, 5 * KIB, 300 * KIB])(
  "ENOSPC after %i bytes calls nothing saved that is not",
  async (freeBytes) => {
    const store = openTestStore();
    const smallContent = store.writeFile("small", randomBytes(KIB));
    const largeContent = store.writeFile("large", randomBytes(600 * KIB));
    const writeBytes = (descriptor: number, bytes: Buffer, position: number) => {
      if (position >= freeBytes) throw Object.assign(new Error("No space left"), { code: "ENOSPC" });
      return originals.writeSync(
        descriptor,
        bytes,
        0,
        Math.min(bytes.length, freeBytes - position),
        position,
      );
    };
    hooks.set("writevSync", (descriptor, buffers, position) =>
      writeBytes(descriptor, Buffer.concat(buffers), position),
    );
    hooks.set("writeSync", (descriptor, bytes, _offset, _length, position) =>
      writeBytes(descriptor, bytes, position),
    );
    const { id, skipReason, fileCount } = await store.saveTargets(["."]);
    hooks.clear();
    expect([skipReason, fileCount]).toEqual(["disk-full", freeBytes > KIB ? 1 : 0]);
    if (fileCount === 0) expect([id, store.listPacks()]).toEqual([undefined, []]);
    else expect(await store.readSavedFile(id, "small")).toEqual(smallContent);
    expect(
      (await store.readSavedFile((await store.saveTargets(["."])).id, "large")).equals(largeContent),
    ).toBe(true);
  },
);

test("expiry frees a disk that is too full for the catalog's transaction", async () => {
  const store = openTestStore();
  await store.saveRandomFile(100 * KIB);
  vi.setSystemTime(Date.now() + LIMITS.retentionMs);
  onTestFinished(() => void vi.useRealTimers());
  store.writeFile("file", "text");
  const { id } = await store.saveTargets(["file"]);
  vi.spyOn(getStoreState(store.directory).catalog, "deleteSnapshots").mockImplementationOnce(() => {
    throw Object.assign(new Error("database or disk is full"), { code: "ERR_SQLITE_ERROR", errcode: 13 });
  });
  await store.runJob("deleteExpired", LIMITS);
  expect(store.measurePacks()).toBeLessThan(KIB);
  expect(String(await store.readSavedFile(id, "file"))).toBe("text");
});

const getChunk = (bytes: Buffer, index: number) =>
  bytes.subarray(index * SEALED_CHUNK_BYTES, (index + 1) * SEALED_CHUNK_BYTES);

test.each([
  ["has a flipped bit", (bytes: Buffer) => bytes.map((byte, index) => (index === 100 ? byte ^ 1 : byte))],
  ["is truncated", (bytes: Buffer) => getChunk(bytes, 0)],
  [
    "has its chunks swapped",
    (bytes: Buffer) => Buffer.concat([1, 0, 2].map((index) => getChunk(bytes, index))),
  ],
  ["is deleted", () => undefined],
])("a blob whose pack %s is neither read nor reused", async (_name, damageBytes) => {
  const store = openTestStore();
  const content = store.writeFile("file", randomBytes(2 * CHUNK_BYTES));
  await waitUntilSettled();
  await store.saveTargets(["file"]);
  const [pack] = store.listPacks();
  await waitUntilSettled();
  const { id: oldId } = await store.saveTargets(["file", "absent"]);
  const bytes = damageBytes(fs.readFileSync(pack));
  if (bytes) fs.writeFileSync(pack, bytes);
  else fs.rmSync(pack);
  await expect(store.readSavedFile(oldId, "file")).rejects.toThrow(InputError);
  expect(await store.getStore().renewSnapshot(oldId, "targets")).toBe(false);
  const { id, skipReason } = await store.saveTargets(["file"]);
  await store.runJob("deleteExpired", LIMITS);
  expect(skipReason).toBeUndefined();
  for (const savedId of [id, oldId])
    expect((await store.readSavedFile(savedId, "file")).equals(content)).toBe(true);
});

test("a damaged catalog is replaced", async () => {
  const store = openTestStore();
  const { id: oldId } = await store.saveRandomFile(100 * KIB);
  store.restart();
  fs.writeFileSync(join(store.directory, "catalog.db"), randomBytes(8 * KIB));
  const { id } = await store.saveRandomFile(1);
  await store.runJob("deleteExpired", LIMITS);
  expect(store.listSurvivors([oldId, id])).toEqual([id]);
  expect(store.measurePacks()).toBeLessThan(KIB);
});

test.each(["", "snapshots/keys.json", "snapshots/catalog.db-wal"])(
  "a save during which DATA/%s is deleted fails, and the next one is durable",
  async (name) => {
    const store = openTestStore();
    store.writeFile("file", "text");
    await store.saveTargets(["file"]);
    const result = await store
      .getStore()
      .writeSnapshot(createSaveOptions(store.root), "targets", async (writer) => {
        const entries = [await writer.saveEntry(store.toPath("file"))];
        fs.rmSync(join(store.data, name), { recursive: true });
        return writer.commitManifest({ root: store.root, entries, skipped: [] });
      });
    expect(result).toEqual({ skipReason: "unavailable" });
    const { id } = await store.saveTargets(["file"]);
    store.restart();
    expect(String(await store.readSavedFile(id, "file"))).toBe("text");
  },
);

test("a data directory that is replaced while the store is open is used as it is", async () => {
  const [store, backup] = [openTestStore(), openTestStore()];
  const { id: oldId } = await store.saveRandomFile(1);
  backup.writeFile("file", "text");
  const { id: backupId } = await backup.saveTargets(["file"]);
  fs.rmSync(store.data, { recursive: true });
  fs.cpSync(backup.data, store.data, { recursive: true });
  const { id } = await store.saveRandomFile(1);
  await store.runJob("deleteExpired", LIMITS);
  store.restart();
  expect(store.listSurvivors([oldId, backupId, id])).toEqual([backupId, id]);
  expect((await store.readManifest(backupId)).root).toBe(backup.root);
});

test(
  "SIGKILL during saves, evictions and compactions loses nothing that was reported",
  { timeout: 180_000 },
  async () => {
    const store = openTestStore();
    const protectedIds: string[] = [];
    for (let round = 0; round < 8; round++) {
      const child = spawn(
        process.execPath,
        [join(import.meta.dirname, "save-loop.mjs"), store.data, store.root],
        {
          env: { ELECTRON_RUN_AS_NODE: "1", NODE_NO_WARNINGS: "1", HOME: store.root },
          stdio: ["ignore", "pipe", "inherit"],
        },
      );
      let output = "";
      child.stdout.on("data", (text) => (output += text));
      const closed = once(child, "close");
      await Promise.race([once(child.stdout, "data"), closed]);
      setTimeout(() => child.kill("SIGKILL"), Math.random() * 400);
      expect(await closed).toEqual([null, "SIGKILL"]);
      protectedIds.push(...output.split("\n").slice(0, -1));

      await store.runJob("deleteExpired", LIMITS);
      expect(store.listSurvivors(protectedIds)).toEqual(protectedIds);
      for (const id of protectedIds) {
        const text = String(await store.readSavedFile(id, "shared"));
        expect(text).toBe(text.slice(0, 36).repeat(20));
      }
      for (const { id } of getStoreState(store.directory).catalog.listSnapshots())
        expect(await store.getStore().renewSnapshot(id, "checkpoint")).toBe(true);
      expect(store.measurePacks()).toBeLessThanOrEqual((await store.runJob("getUsage", LIMITS)).usedBytes);
      store.restart();
    }
  },
);
