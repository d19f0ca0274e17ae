import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ELECTRON, expect, test } from "../e2e/harness.ts";
import { createTimer, measureInterleaved, printComparison } from "./table.ts";

const ROUND_COUNT = 5;

function createFiles(root: string, fileCount: number, fileBytes: number) {
  for (let index = 0; index < fileCount; index++) {
    const directory = join(root, `part-${index % 100}`);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, `file-${index}`), randomBytes(fileBytes));
  }
  return root;
}

/** Flushes the deletion too, so that the next measurement does not pay for it. */
function resetDirectory(directory: string) {
  rmSync(directory, { recursive: true, force: true });
  execFileSync("sync");
}

/** Saves `root` into an empty store, in a new process. */
function measureSave(root: string, dataDirectory: string, fileCount: number) {
  resetDirectory(join(dataDirectory, "snapshots"));
  const env = { HOME: dataDirectory, ELECTRON_RUN_AS_NODE: "1", NODE_NO_WARNINGS: "1" };
  const script = join(import.meta.dirname, "time-save.mjs");
  const result = JSON.parse(execFileSync(ELECTRON, [script, root, dataDirectory], { env, encoding: "utf8" }));
  expect([result.fileCount, result.skipReason]).toEqual([fileCount, undefined]);
  return result;
}

for (const [label, fileCount, fileBytes] of [
  ["10,000 files of 4 KiB", 10_000, 4096],
  ["one file of 200 MB", 1, 200e6],
] as const)
  test(`saving ${label}`, async ({ stopped: { projectDirectory, dataDirectory } }) => {
    const root = createFiles(join(projectDirectory, "source"), fileCount, fileBytes);
    const copy = join(projectDirectory, "copy");
    const timeCopy = createTimer(() => {
      execFileSync("cp", ["-a", "--reflink=never", root, copy]);
      execFileSync("sync");
    });
    const [saveMs, copyMs] = await measureInterleaved(ROUND_COUNT, [
      () => measureSave(root, dataDirectory, fileCount).durationMs,
      () => {
        resetDirectory(copy);
        return timeCopy();
      },
    ]);
    printComparison(`Saving ${label}, and cp -a with sync`, saveMs, copyMs, "ms", 3);
  });

test("memory does not grow with the size of a file", async ({
  stopped: { projectDirectory, dataDirectory },
}) => {
  const [large, small] = await measureInterleaved(
    3,
    [250e6, 5e6].map((fileBytes) => {
      const root = createFiles(join(projectDirectory, `${fileBytes}`), 1, fileBytes);
      return () => measureSave(root, dataDirectory, 1).peakMegabytes;
    }),
  );
  printComparison("Peak memory in saving 250 MB, and 5 MB", large, small, "MB", 1.15);
});
