import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { expect, test } from "vitest";
import { MAX_SNAPSHOT_BYTES, MAX_SNAPSHOT_FILES } from "../../../../app/assessment/copy-plan.ts";
import { CHUNK_BYTES } from "../../../../main/snapshots/cipher.ts";
import { toStatusKey } from "../../../../main/snapshots/source-file.ts";
import { createTestRepository } from "../../test-repository.ts";
import { createTargetsJob, LIMITS } from "../snapshot-fixture.ts";
import { KIB, openTestStore, waitUntilSettled } from "./store-fixture.ts";

test("a file of any size is read back after a restart", async () => {
  const store = openTestStore();
  const sizes = [0, 1, CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1, 2 * CHUNK_BYTES, 17 * KIB * KIB];
  const contents = sizes.map((size) => store.writeFile(`data/${size}`, randomBytes(size)));
  const summary = await store.saveTargets(["data"]);
  expect(summary).toMatchObject({ skipReason: undefined, fileCount: sizes.length, hasCredentialFile: false });
  store.restart();
  for (const [index, size] of sizes.entries())
    expect((await store.readSavedFile(summary.id, `data/${size}`)).equals(contents[index])).toBe(true);
});

test("modes, links and empty directories are recorded, and no link is followed", async () => {
  const { writeFile, toPath, saveTargets, readManifest } = openTestStore();
  writeFile("data/run.sh", "true");
  writeFile("outside/file", "outside");
  mkdirSync(toPath("data/empty"));
  chmodSync(toPath("data"), 0o755);
  chmodSync(toPath("data/empty"), 0o710);
  chmodSync(toPath("data/run.sh"), 0o750);
  symlinkSync("../outside", toPath("data/link"));
  symlinkSync("missing", toPath("dangling"));
  const { id, statusKeys } = await saveTargets(["data", "dangling", "new"], {
    priorityPaths: [toPath("data/run.sh")],
  });
  expect((await readManifest(id)).entries.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    { path: toPath("dangling"), type: "link", target: "missing" },
    { path: toPath("data"), type: "directory", mode: 0o755 },
    { path: toPath("data/empty"), type: "directory", mode: 0o710 },
    { path: toPath("data/link"), type: "link", target: "../outside" },
    { path: toPath("data/run.sh"), type: "file", mode: 0o750, size: 4 },
    { path: toPath("new"), type: "absent" },
  ]);
  expect([...statusKeys]).toEqual([[toPath("data/run.sh"), toStatusKey(lstatSync(toPath("data/run.sh")))]]);
});

test("targets that are all absent save nothing, unless a ref is removed", async () => {
  const { root, writeFile, saveTargets, readManifest } = openTestStore();
  writeFile("file", "");
  expect(await saveTargets(["new", "file/below"])).toMatchObject({ id: undefined, skipReason: undefined });
  const removedRefs = [{ kind: "branch" as const, name: "topic", commitId: "a".repeat(40), root }];
  expect(await readManifest((await saveTargets([], { removedRefs })).id)).toMatchObject({ removedRefs });
});

test.runIf(process.platform === "linux")(
  "what cannot be saved is reported, and what is excluded is not",
  async () => {
    const { writeFile, toPath, saveTargets, listSkipped } = openTestStore();
    for (const name of [".env", ".git/HEAD", "dist/out.js", "dist-notes", "valid\ufffd"])
      writeFile(`data/${name}`, name);
    writeFileSync(Buffer.from([...Buffer.from(toPath("data/latin")), 0xe9]), "latin");
    symlinkSync(Buffer.from([0xe9]), toPath("data/link"));
    execFileSync("mkfifo", [toPath("data/pipe")]);
    const summary = await saveTargets(["data", "data/dist/out.js"], { excludedPaths: [toPath("data/dist")] });
    expect(summary).toMatchObject({ skipReason: "unreadable", fileCount: 3, hasCredentialFile: true });
    expect(await listSkipped(summary.id)).toEqual({
      "data/.git": "git-directory",
      "data/latin\ufffd": "unreadable",
      "data/link": "unreadable",
      "data/pipe": "unreadable",
    });
  },
);

test.runIf(process.getuid?.())("a file or directory without read permission is reported", async () => {
  const { writeFile, toPath, saveTargets, listSkipped } = openTestStore();
  writeFile("file", "text");
  chmodSync(toPath("file"), 0);
  mkdirSync(toPath("directory"), 0);
  const { id } = await saveTargets(["file", "directory"]);
  chmodSync(toPath("directory"), 0o700);
  expect(await listSkipped(id)).toEqual({ file: "unreadable", directory: "unreadable" });
});

test("the data directory is not copied into itself", async () => {
  const { data, root, runJob } = openTestStore();
  const summary = await runJob("saveTargets", createTargetsJob(root, [data]));
  expect(summary).toMatchObject({ fileCount: 0, skipReason: "unreadable" });
});

test("a file that git holds is recorded by its object id, unless git is distrusted or a target", async () => {
  const store = openTestStore({
    root: createTestRepository({ "clean.txt": "clean", "edited.txt": "old" }).cwd,
  });
  store.writeFile("edited.txt", "new");
  const listGitFiles = async (names: string[], overrides = {}) => {
    const { entries } = await store.readManifest((await store.saveTargets(names, overrides)).id);
    return entries.filter(({ content }) => content?.objectId).map(({ path }) => path);
  };
  expect(await listGitFiles(["clean.txt", "edited.txt"])).toEqual([store.toPath("clean.txt")]);
  expect(await listGitFiles(["clean.txt"], { distrustsGit: true })).toEqual([]);
  expect(await listGitFiles(["clean.txt", ".git/objects"])).toEqual([]);
  expect(await listGitFiles(["."], { excludedPaths: [store.toPath(".git")] })).toEqual([]);
});

test("priority paths and then smaller files are saved first", async () => {
  const { writeFile, toPath, saveTargets, listSkipped } = openTestStore();
  for (const [name, size] of Object.entries({ a: 30, b: 60, c: 20, d: 15 }))
    writeFile(name, randomBytes(size * KIB));
  const limits = { ...LIMITS, maxStoreBytes: 400 * KIB };
  const { id, skipReason } = await saveTargets(["."], { limits, priorityPaths: [toPath("b")] });
  expect([skipReason, await listSkipped(id)]).toEqual(["store-full", { a: "store-full" }]);
});

test("a snapshot is limited in size", async () => {
  const { writeFile, toPath, saveTargets, listSkipped } = openTestStore();
  writeFile("small", "x");
  writeFile("large", "");
  truncateSync(toPath("large"), MAX_SNAPSHOT_BYTES);
  expect(await listSkipped((await saveTargets(["."])).id)).toEqual({ large: "too-large" });
});

test("a snapshot is limited in its number of files", { timeout: 120_000 }, async () => {
  const { writeFile, toPath, saveTargets, listSkipped } = openTestStore();
  for (let index = 0; index < MAX_SNAPSHOT_FILES; index++) writeFileSync(toPath(`${index}`), "");
  writeFile("largest", "x");
  const { id, fileCount } = await saveTargets(["."]);
  expect([fileCount, await listSkipped(id)]).toEqual([MAX_SNAPSHOT_FILES, { largest: "too-many" }]);
});

test("nothing is saved after the deadline", async () => {
  const { saveRandomFile } = openTestStore();
  expect(await saveRandomFile(1, { deadline: Date.now() - 1 })).toMatchObject({
    fileCount: 0,
    skipReason: "timeout",
  });
});

test("equal content is stored once, also when two sessions save it at the same time", async () => {
  const store = openTestStore();
  const content = store.writeFile("first", randomBytes(4 * KIB * KIB));
  store.writeFile("second", content);
  await waitUntilSettled();
  const summaries = await Promise.all(
    ["a", "b"].map((sessionKey) => store.saveTargets(["."], { sessionKey })),
  );
  await store.runJob("deleteExpired", LIMITS);
  expect(store.measurePacks()).toBeLessThan(content.length + 4 * KIB);
  for (const { id } of summaries)
    expect((await store.readSavedFile(id, "second")).equals(content)).toBe(true);
});

test("a small save does not wait for a large one", async () => {
  const { writeFile, toPath, saveTargets } = openTestStore();
  writeFile("small", "x");
  writeFile("large", "");
  truncateSync(toPath("large"), 200e6);
  const largeSave = saveTargets(["large"]);
  await waitUntilSettled();
  expect(
    (
      await Promise.race([
        largeSave,
        saveTargets(["small"], { isProtected: true, priorityPaths: [toPath("small")] }),
      ])
    ).statusKeys.size,
  ).toBe(1);
  expect(await largeSave).toMatchObject({ fileCount: 1, skipReason: undefined });
});

test("no file of the store has a secret, a path or a session in clear, or is open to others", async () => {
  const store = openTestStore();
  const [secret, name, sessionKey] = [1, 2, 3].map(() => randomBytes(12).toString("hex"));
  store.writeFile(name, secret);
  await store.saveTargets([name], { sessionKey });
  const bytes = store.readStoreBytes();
  for (const text of [secret, name, sessionKey, store.root]) expect(bytes.includes(text)).toBe(false);
  expect(lstatSync(store.directory).mode & 0o777).toBe(0o700);
  for (const file of readdirSync(store.directory))
    expect(lstatSync(`${store.directory}/${file}`)).toMatchObject({ mode: 0o100600, nlink: 1 });
});

test("two stores give the same content different ids", async () => {
  const blobIds = [];
  for (const store of [openTestStore(), openTestStore()]) {
    store.writeFile("file", "text");
    blobIds.push(
      (await store.readManifest((await store.saveTargets(["file"])).id)).entries[0].content.blobId,
    );
  }
  expect(blobIds[0].slice(-20)).not.toBe(blobIds[1].slice(-20));
});

test("findLatestCopy finds a copy of a file, or of one below a directory", async () => {
  const { writeFile, toPath, saveTargets, runJob, getStore } = openTestStore();
  writeFile("data/file", "text");
  await saveTargets(["data"]);
  const savedAt = getStore().findSavedAt((await saveTargets(["data", "new"])).id);
  const findCopy = (name: string) => runJob("findLatestCopy", [toPath(name)]);
  expect(await Promise.all(["data/file", "data", "dat", "new"].map(findCopy))).toEqual([
    savedAt,
    savedAt,
    undefined,
    undefined,
  ]);
});
