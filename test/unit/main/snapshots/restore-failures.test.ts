import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { closeStore } from "../../../../main/snapshots/jobs.ts";
import { hasRestoreJournal } from "../../../../main/snapshots/runner.ts";
import { createRestoreFixture } from "./restore-fixture.ts";

const CHILD = join(import.meta.dirname, "restore-child.ts");
const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

test("after kill -9 every file is old or new, the next start cleans up, and History undoes the rest", async () => {
  const {
    runShell,
    recordCall,
    readTree,
    runJob,
    restoreEntry,
    previewEntry,
    getNewestEntry,
    dataDirectory,
    storeDirectory,
  } = createRestoreFixture();
  const writeFiles = "for n in $(seq 12); do head -c 1000000 /dev/urandom > data/$n; done";
  runShell(`mkdir -p data/gone; ${writeFiles}; cp data/1 data/2 data/gone`);
  const saved = readTree();
  const entryId = await recordCall(`rm -r data/gone; ${writeFiles}`, ["data"]);
  const current = readTree();
  let partialCount = 0;
  let temporaryCount = 0;
  for (let round = 0; round < 40 && (round < 6 || partialCount === 0 || temporaryCount === 0); round++) {
    const lastEntry = await getNewestEntry();
    closeStore(storeDirectory);
    const child = spawn(process.execPath, [CHILD, dataDirectory, String(entryId)], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(child, "exit");
    const jobName = round % 3 === 0 ? "prepareRestore" : "applyRestore";
    await Promise.race([
      exited,
      new Promise((resolve) => child.stdout.on("data", (text) => text.includes(jobName) && resolve(text))),
    ]);
    await setTimeout(Math.random() * 150);
    child.kill("SIGKILL");
    await exited;

    if (Object.keys(readTree()).some((name) => name.endsWith(".tmp"))) {
      temporaryCount++;
      expect(readFileSync(join(storeDirectory, "restore.journal"), "latin1")).not.toContain("project");
    }
    if (hasRestoreJournal(dataDirectory)) await runJob("cleanUpRestore", undefined);
    const tree = readTree();
    const changedNames = Object.keys({ ...current, ...tree }).filter((name) => tree[name] !== current[name]);
    for (const name of changedNames.filter((name) => name !== "data/gone"))
      expect(tree[name], name).toBe(saved[name] ?? "old");
    if (changedNames.length === 0) continue;
    if ((await previewEntry(entryId)).files.length > 0) partialCount++;
    const undo = await getNewestEntry();
    expect(undo.id).toBeGreaterThan(lastEntry.id);
    expect((await restoreEntry(undo.id)).failures).toEqual([]);
    expect(readTree()).toEqual(current);
  }
  expect(partialCount).toBeGreaterThan(0);
  expect(temporaryCount).toBeGreaterThan(0);
  expect(hasRestoreJournal(dataDirectory)).toBe(false);
  await restoreEntry(entryId, "all");
  expect(readTree()).toEqual(saved);
}, 240_000);

test.runIf(canMount)(
  "a file that does not fit on the disk is left as it is, and the others are restored",
  async () => {
    const { runShell, recordCall, cwd, dataDirectory, storeDirectory } = createRestoreFixture();
    runShell("mkdir data; head -c 900000 /dev/urandom | tee data/big > data/gone; echo old > data/small");
    const entryId = await recordCall("rm data/*", ["data"]);
    closeStore(storeDirectory);
    const script = `mount -t tmpfs -o size=256k,mode=755 none data; echo new > data/big; "$@"; echo; ls -A data; cat data/*`;
    const command = [process.execPath, CHILD, dataDirectory, String(entryId)];
    const { stdout } = spawnSync("unshare", ["-rm", "sh", "-ec", script, "sh", ...command], {
      cwd,
      encoding: "utf8",
    });
    const [result, ...listing] = stdout.slice(stdout.indexOf("{")).trim().split("\n");
    const reason = "The disk is full.";
    expect(JSON.parse(result)).toMatchObject({
      restoredCount: 1,
      failures: [
        { name: "data/big", reason },
        { name: "data/gone", reason },
      ],
    });
    expect(listing).toEqual(["big", "small", "new", "old"]);
  },
  60_000,
);
