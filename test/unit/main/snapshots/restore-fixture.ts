import { createHash } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { RestorePreviewView } from "../../../../app/protocol/restore.ts";
import { closeStore } from "../../../../main/snapshots/jobs.ts";
import type { RestoreSource, SavedEntry } from "../../../../main/snapshots/model.ts";
import { PACK_SUFFIX } from "../../../../main/snapshots/packs.ts";
import { createTestRepository } from "../../test-repository.ts";
import { createSaveOptions, createTargetsJob, getSnapshotStore } from "../snapshot-fixture.ts";
import { openRestoreServices } from "./restore-services.ts";

/** A repository with `files` committed, and the services that restore it. */
export function createRestoreFixture(files: Record<string, string> = {}) {
  const repository = createTestRepository(files);
  const { cwd, home, runShell } = repository;
  const dataDirectory = join(home, "data");
  const storeDirectory = join(dataDirectory, "snapshots");
  mkdirSync(dataDirectory);
  const services = openRestoreServices(dataDirectory);
  const { store, runJob } = services;
  onTestFinished(() => {
    store.close();
    closeStore(storeDirectory);
  });

  const addEntry = ({ snapshotId, beforeId, afterId }: RestoreSource): number =>
    store.write((database) =>
      database.run(
        `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, remote, risk, ending, "by", text, snapshotId, beforeId, afterId, finishedAt)
         VALUES (?1, ?1, 'shell', 'tester', 'project', 0, 'none', 'allowed', 'user', 'call', ?2, ?3, ?4, ?1)`,
        Date.now(),
        ...[snapshotId, beforeId, afterId].map((id) => id ?? null),
      ),
    )!.id;
  const saveCheckpoint = async (previousId?: string) =>
    (await runJob("saveCheckpoint", { ...createSaveOptions(cwd), previousId, withheldPaths: [] })).id;

  /** Runs `command` after saving `targets`, or else between two checkpoints. Returns its history entry. */
  const recordCall = async (
    command: string,
    targets: string[] | false = false,
    overrides = {},
  ): Promise<number> => {
    const paths = targets && targets.map((name) => join(cwd, name));
    const id = paths
      ? (await runJob("saveTargets", createTargetsJob(cwd, paths, overrides))).id
      : await saveCheckpoint();
    runShell(command);
    return addEntry(paths ? { snapshotId: id } : { beforeId: id, afterId: await saveCheckpoint(id) });
  };

  const recordEntries = async (entries: SavedEntry[]): Promise<number> => {
    await runJob("listSavedFiles", {});
    const { id } = await getSnapshotStore(dataDirectory).writeSnapshot(
      createSaveOptions(cwd),
      "targets",
      (writer) => writer.commitManifest({ root: cwd, entries, skipped: [] }),
    );
    return addEntry({ snapshotId: id });
  };

  /** Maps each path below `directory`, except in `.git`, to its mode and content. */
  const readTree = (directory = ".", tree: Record<string, string> = {}) => {
    for (const name of readdirSync(join(cwd, directory)).filter((name) => name !== ".git")) {
      const path = join(cwd, directory, name);
      const stats = lstatSync(path);
      const content = stats.isFile()
        ? createHash("sha1").update(readFileSync(path)).digest("hex")
        : stats.isDirectory() || readlinkSync(path);
      tree[join(directory, name)] = `${stats.mode.toString(8)} ${content}`;
      if (stats.isDirectory()) readTree(join(directory, name), tree);
    }
    return tree;
  };

  /** Flips a byte in the middle of the largest pack, which is inside the largest saved file. */
  const damageLargestFile = (): void => {
    const [pack] = readdirSync(storeDirectory)
      .filter((name) => name.endsWith(PACK_SUFFIX))
      .map((name) => join(storeDirectory, name))
      .sort((left, right) => statSync(right).size - statSync(left).size);
    const bytes = readFileSync(pack);
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(pack, bytes);
  };
  return {
    ...repository,
    ...services,
    dataDirectory,
    storeDirectory,
    recordCall,
    recordEntries,
    readTree,
    damageLargestFile,
  };
}

export function listFiles({ files }: Pick<RestorePreviewView, "files">): string[] {
  return files.map(
    ({ name, description, isSelected, isChangedSince }) =>
      `[${isSelected ? "x" : " "}] ${name}: ${description}${isChangedSince ? " (changed since)" : ""}`,
  );
}
