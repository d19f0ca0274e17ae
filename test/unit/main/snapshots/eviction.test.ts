import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import type { SnapshotKind } from "../../../../main/snapshots/model.ts";
import { createSnapshotRunner } from "../../../../main/snapshots/runner.ts";
import { createTemporaryDirectory, openCore } from "../fixture.ts";
import { createSaveOptions, fileVault, LIMITS } from "../snapshot-fixture.ts";
import { DAY_MS, KIB, openTestStore } from "./store-fixture.ts";

/** A session has room for three files of `FILE_BYTES`, and the store for thirteen. */
const limits = { ...LIMITS, maxStoreBytes: 1380 * KIB };
const FILE_BYTES = 100 * KIB;

afterEach(() => vi.useRealTimers());

const advanceClock = (ms: number) => vi.setSystemTime(Date.now() + ms);

async function openLimitedStore() {
  const store = openTestStore();
  await store.saveTargets([]);
  /** Saves a new version of one file as a snapshot of `kind`. Returns its id, or why it was skipped. */
  const saveVersion = (kind: SnapshotKind, sessionKey = "session", size = FILE_BYTES) => {
    store.writeFile("busy", randomBytes(size));
    return store
      .getStore()
      .writeSnapshot({ ...createSaveOptions(store.root), limits, sessionKey }, kind, async (writer) => {
        const entry = await writer.saveEntry(store.toPath("busy"));
        if (typeof entry === "string") return entry;
        return (await writer.commitManifest({ root: store.root, entries: [entry], skipped: [] })).id;
      });
  };
  const saveVersions = async (...kinds: SnapshotKind[]) => {
    const ids = [];
    for (const kind of kinds) ids.push(await saveVersion(kind));
    return ids;
  };
  return { ...store, saveVersion, saveVersions };
}

test("a session evicts its own oldest snapshots, and none of another session", async () => {
  const { saveVersion, saveVersions, listSurvivors, measurePacks } = await openLimitedStore();
  const otherId = await saveVersion("checkpoint", "other");
  const ids = await saveVersions(...Array(6).fill("targets"));
  expect(listSurvivors([otherId, ...ids])).toEqual([otherId, ...ids.slice(3)]);
  expect(measurePacks()).toBeLessThan(4.1 * FILE_BYTES);
});

test("a full store evicts the oldest unprotected snapshots of any session", async () => {
  const { saveVersion, listSurvivors, runJob } = await openLimitedStore();
  const ids = [];
  for (let index = 0; index < 15; index++)
    ids.push(await saveVersion(index ? "targets" : "protected", `${index}`));
  expect(listSurvivors(ids)).toEqual([ids[0], ...ids.slice(3)]);
  expect((await runJob("getUsage", limits)).usedBytes).toBeLessThanOrEqual(limits.maxStoreBytes);
});

test("protected snapshots fill the store until they expire", async () => {
  const { saveRandomFile, listSurvivors, runJob } = openTestStore();
  const saveProtected = () => saveRandomFile(FILE_BYTES, { limits, isProtected: true });
  const ids = [(await saveProtected()).id, (await saveProtected()).id, (await saveProtected()).id];
  advanceClock(6 * DAY_MS);
  expect(await saveProtected()).toMatchObject({ skipReason: "store-full", fileCount: 0 });
  await runJob("deleteExpired", { ...limits, maxStoreBytes: 1 });
  expect(listSurvivors(ids)).toEqual(ids);
  advanceClock(DAY_MS);
  await runJob("deleteExpired", limits);
  expect(await saveProtected()).toMatchObject({ skipReason: undefined, fileCount: 1 });
});

test("an incomplete snapshot is not protected", async () => {
  const { writeFile, saveTargets, saveVersions, listSurvivors } = await openLimitedStore();
  writeFile("data/file", randomBytes(FILE_BYTES));
  writeFile("data/.git/HEAD", "");
  const { id } = await saveTargets(["data"], { limits, isProtected: true });
  await saveVersions("targets", "targets", "targets");
  expect(listSurvivors([id])).toEqual([]);
});

test("nothing is evicted for a file that cannot fit, or that the store already has", async () => {
  const { saveVersion, saveVersions, saveTargets, listSurvivors, restart } = await openLimitedStore();
  const ids = await saveVersions("targets", "targets", "targets");
  restart();
  expect(await saveTargets(["busy"], { limits })).toMatchObject({ skipReason: undefined, fileCount: 1 });
  expect(await saveVersion("targets", "session", 4 * FILE_BYTES)).toBe("store-full");
  expect(listSurvivors(ids)).toEqual(ids);
});

test("the checkpoints of a busy file evict neither the start of the turn nor a promised copy", async () => {
  const { saveVersions, listSurvivors } = await openLimitedStore();
  const ids = await saveVersions("targets", "turn-start", ...Array(5).fill("checkpoint"));
  expect(listSurvivors(ids)).toEqual([ids[0], ids[1], ids[6]]);
  const laterIds = await saveVersions("targets", "targets", "checkpoint");
  expect(listSurvivors([...ids, ...laterIds])).toEqual([ids[0], laterIds[0], laterIds[1]]);
  expect(laterIds[2]).toBe("store-full");
});

test("a checkpoint evicts the start of an earlier turn, and a copy that is a day old", async () => {
  const { saveVersions, listSurvivors } = await openLimitedStore();
  const ids = await saveVersions("targets", "turn-start", "turn-start", "checkpoint");
  expect(listSurvivors(ids)).toEqual([ids[0], ids[2], ids[3]]);
  advanceClock(2 * DAY_MS);
  const laterIds = await saveVersions("checkpoint", "checkpoint", "checkpoint");
  expect(listSurvivors([...ids, ...laterIds])).toEqual(laterIds);
});

test("a snapshot that is being read is neither evicted nor expired", async () => {
  const { saveVersions, listSurvivors, getStore, runJob } = await openLimitedStore();
  const [id] = await saveVersions("targets");
  await getStore().holdSnapshots([id], async () => {
    await saveVersions("targets", "targets", "targets");
    await runJob("deleteExpired", { ...limits, retentionMs: 0 });
  });
  expect(listSurvivors([id])).toEqual([id]);
  await runJob("deleteExpired", { ...limits, retentionMs: 0 });
  expect(listSurvivors([id])).toEqual([]);
});

test("expiry keeps the new and the reused blobs of a snapshot that is being written", async () => {
  const store = openTestStore();
  const contents = ["old", "new"].map((name) => store.writeFile(name, randomBytes(KIB)));
  await store.saveTargets(["old"]);
  const { id } = await store
    .getStore()
    .writeSnapshot(createSaveOptions(store.root), "targets", async (writer) => {
      const entries = [
        await writer.saveEntry(store.toPath("old")),
        await writer.saveEntry(store.toPath("new")),
      ];
      await store.runJob("deleteExpired", { ...LIMITS, retentionMs: 0 });
      return writer.commitManifest({ root: store.root, entries, skipped: [] });
    });
  expect([await store.readSavedFile(id, "old"), await store.readSavedFile(id, "new")]).toEqual(contents);
});

test("expired content leaves a pack that it shares with live content", async () => {
  const store = openTestStore();
  const content = store.writeFile("kept", randomBytes(KIB));
  store.writeFile("expired", randomBytes(FILE_BYTES));
  await store.saveTargets(["."]);
  const ciphertext = readFileSync(store.listPacks()[0]).subarray(50 * KIB, 51 * KIB);
  advanceClock(4 * DAY_MS);
  const { id } = await store.saveTargets(["kept"], { sessionKey: "other" });
  advanceClock(4 * DAY_MS);
  await store.runJob("deleteExpired", LIMITS);
  expect(store.readStoreBytes().includes(ciphertext)).toBe(false);
  expect(store.measurePacks()).toBeLessThan(2 * KIB);
  expect(await store.readSavedFile(id, "kept")).toEqual(content);
});

test("renewal restarts the retention, and a lower limit evicts", async () => {
  const { saveVersions, listSurvivors, getStore, runJob } = await openLimitedStore();
  const ids = await saveVersions("checkpoint", "checkpoint", "checkpoint");
  advanceClock(4 * DAY_MS);
  await getStore().renewSnapshot(ids[0], "turn-start");
  await getStore().renewSnapshot(ids[1], "checkpoint");
  advanceClock(4 * DAY_MS);
  await runJob("deleteExpired", limits);
  expect(listSurvivors(ids)).toEqual(ids.slice(0, 2));
  await runJob("deleteExpired", { ...limits, maxStoreBytes: 1.5 * FILE_BYTES });
  expect(listSurvivors(ids)).toEqual([ids[0]]);
});

test("deleteAll removes everything, with a save that is running, and saving continues", async () => {
  const { data, saveRandomFile, runJob, listSurvivors } = openTestStore();
  const [{ id }] = await Promise.all([saveRandomFile(4 * KIB * KIB), runJob("deleteAll")]);
  expect(await runJob("getUsage", LIMITS)).toMatchObject({ usedBytes: 0, snapshotCount: 0 });
  expect(readdirSync(data)).toEqual([]);
  const { id: newId } = await saveRandomFile(1);
  expect(listSurvivors([id, newId])).toEqual([newId]);
});

test("without a store, expiry and queries send no job to the thread", async () => {
  const data = createTemporaryDirectory();
  const sendJob = vi.fn();
  const runJob = createSnapshotRunner(data, fileVault, sendJob);
  await Promise.all([
    runJob("deleteExpired", LIMITS),
    runJob("getUsage", LIMITS),
    runJob("findLatestCopy", [data]),
  ]);
  expect([sendJob.mock.calls, existsSync(`${data}/snapshots`)]).toEqual([[], false]);
});

test("the core expires snapshots after its start, hourly, and when a limit changes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "setInterval"] });
  const runSnapshotJob = vi.fn(async () => undefined);
  const { settings } = openCore(undefined, undefined, runSnapshotJob);
  vi.advanceTimersByTime(DAY_MS / 24);
  expect(runSnapshotJob.mock.calls).toEqual(Array.from({ length: 2 }, () => ["deleteExpired", LIMITS]));
  settings.applyChange({ snapshotRetentionDays: 1 });
  expect(runSnapshotJob).toHaveBeenLastCalledWith("deleteExpired", { ...LIMITS, retentionMs: DAY_MS });
});
