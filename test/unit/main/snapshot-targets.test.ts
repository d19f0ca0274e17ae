import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createTemporaryDirectory } from "./fixture.ts";
import { createTargetsJob, getSnapshotStore, openSnapshotRunner } from "./snapshot-fixture.ts";

test("a saved file is read back", async () => {
  const [data, root] = [createTemporaryDirectory(), createTemporaryDirectory()];
  writeFileSync(`${root}/notes.txt`, "notes");
  const { id } = await openSnapshotRunner(data)("saveTargets", createTargetsJob(root, [root]));
  const store = getSnapshotStore(data);
  const { entries } = await store.readManifest(id);
  expect(Buffer.concat(await Array.fromAsync(store.readBlob(entries[1].content.blobId))).toString()).toBe(
    "notes",
  );
});
