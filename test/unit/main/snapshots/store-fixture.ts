import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { closeStore } from "../../../../main/snapshots/jobs.ts";
import type { TargetsJob } from "../../../../main/snapshots/model.ts";
import { createTemporaryDirectory } from "../fixture.ts";
import { createTargetsJob, fileVault, getSnapshotStore, openSnapshotRunner } from "../snapshot-fixture.ts";

export const KIB = 1024;
export const DAY_MS = 24 * 60 * 60 * 1000;

/** Waits until what was just written is no longer racy. */
export const waitUntilSettled = () => new Promise((resolve) => setTimeout(resolve, 60));

/** Opens an empty store beside the project `root`. Paths are relative to `root`. */
export function openTestStore({ vault = fileVault, root = createTemporaryDirectory() } = {}) {
  const data = createTemporaryDirectory();
  const directory = join(data, "snapshots");
  let runner = openSnapshotRunner(data, vault);
  const toPath = (name: string) => join(root, name);
  const writeFile = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(toPath(name)), { recursive: true });
    writeFileSync(toPath(name), content);
    return content;
  };
  const saveTargets = (names: string[], overrides: Partial<TargetsJob> = {}) =>
    runner("saveTargets", createTargetsJob(root, names.map(toPath), overrides));
  const readManifest = (id: string) => getSnapshotStore(data).readManifest(id);
  const listPacks = () =>
    readdirSync(directory)
      .filter((name) => name.endsWith(".pack"))
      .map((name) => join(directory, name));
  return {
    data,
    directory,
    root,
    toPath,
    writeFile,
    saveTargets,
    readManifest,
    listPacks,
    runJob: (name, input?) => runner(name, input),
    getStore: () => getSnapshotStore(data),
    measurePacks: () => listPacks().reduce((total, pack) => total + statSync(pack).size, 0),
    /** Forgets everything that is in memory. */
    restart() {
      closeStore(directory);
      runner = openSnapshotRunner(data, vault);
    },
    /** Saves a new file of `size` random bytes. */
    saveRandomFile(size: number, overrides: Partial<TargetsJob> = {}) {
      const name = randomBytes(8).toString("hex");
      writeFile(name, randomBytes(size));
      return saveTargets([name], overrides);
    },
    async readSavedFile(id: string, name: string) {
      const { content } = (await readManifest(id)).entries.find(({ path }) => path === toPath(name));
      return Buffer.concat(await Array.fromAsync(getSnapshotStore(data).readBlob(content.blobId)));
    },
    /** Returns the reason for each skipped path. */
    async listSkipped(id: string) {
      const { skipped } = await readManifest(id);
      return Object.fromEntries(skipped.map(({ path, reason }) => [path.slice(root.length + 1), reason]));
    },
    listSurvivors: (ids: string[]) =>
      ids.filter((id) => getSnapshotStore(data).findSavedAt(id) !== undefined),
    /** Returns the bytes of every file in the store. */
    readStoreBytes: () =>
      Buffer.concat(readdirSync(directory).map((name) => readFileSync(join(directory, name)))),
  };
}
