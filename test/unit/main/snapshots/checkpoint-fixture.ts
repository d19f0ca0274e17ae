import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { PathState } from "../../../../main/snapshots/checkpoint-reader.ts";
import { readGitContent } from "../../../../main/snapshots/git-content.ts";
import type { CheckpointJob } from "../../../../main/snapshots/model.ts";
import { createTestRepository } from "../../test-repository.ts";
import { createTemporaryDirectory } from "../fixture.ts";
import { createSaveOptions, getSnapshotStore, openSnapshotRunner } from "../snapshot-fixture.ts";

const describeFile = (mode: number, size: number, bytes: Buffer) =>
  `file ${mode.toString(8)} ${size} ${createHash("sha256").update(bytes).digest("hex")}`;

/** Describes what is on disk at and below `path`, apart from git directories. */
export function describeTree(path: string, descriptions = new Map<string, string>()) {
  const stats = lstatSync(path);
  const mode = stats.mode & 0o7777;
  if (stats.isSymbolicLink()) return descriptions.set(path, `link ${readlinkSync(path)}`);
  if (stats.isFile()) return descriptions.set(path, describeFile(mode, stats.size, readFileSync(path)));
  for (const name of readdirSync(path)) if (name !== ".git") describeTree(`${path}/${name}`, descriptions);
  return descriptions.set(path, `directory ${mode.toString(8)}`);
}

/** Creates a repository with `files` committed, and a store. */
export function createCheckpointFixture(files: Record<string, string>) {
  const repository = createTestRepository(files);
  const dataDirectory = createTemporaryDirectory();
  const runJob = openSnapshotRunner(dataDirectory);
  const getStore = () => getSnapshotStore(dataDirectory);
  return {
    ...repository,
    getStore,
    saveCheckpoint: (overrides: Partial<CheckpointJob> = {}) =>
      runJob("saveCheckpoint", { ...createSaveOptions(repository.cwd), withheldPaths: [], ...overrides }),
    deleteAll: () => runJob("deleteAll", undefined),
    readManifest: async (id?: string) => (await getStore().readManifest(id!))!,
    /** Like `describeTree`, from the saved bytes. Returns undefined for an absent path. */
    async describeState(state: PathState) {
      if (state.type === "absent") return undefined;
      if (state.type === "unknown") return `unknown ${state.reason}`;
      if (state.type === "link") return `link ${state.target}`;
      if (state.type === "directory") return `directory ${state.mode.toString(8)}`;
      const { mode, size, content } = state;
      if ("objectId" in content) return describeFile(mode, size, readGitContent(content));
      const chunks = [];
      for await (const chunk of getStore().readBlob(content.blobId)) chunks.push(chunk);
      return describeFile(mode, size, Buffer.concat(chunks));
    },
  };
}
