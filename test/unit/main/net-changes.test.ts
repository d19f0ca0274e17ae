import { spawnSync } from "node:child_process";
import {
  chmodSync,
  readFileSync,
  unlinkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createChangeFixture, pickField } from "./change-fixture.ts";

const NOTES = "Call the supplier about the invoice.\nOrder paper and toner.\nRenew the lease in March.\n";

test("lists files and not directories, with renames, ignored files and counts", async () => {
  const { writeFile, reviewTurn } = createChangeFixture({
    ".gitignore": "*.log\n",
    "old/guide.md": NOTES,
    slot: "x\n",
  });
  writeFile("gone.log", "1 2\n");
  const { changes, files } = await reviewTurn(
    "mv old new; rm gone.log slot; mkdir -p empty slot; echo y > slot/file; echo z > run.log; echo more >> README.md",
  );
  expect(pickField(files, "action")).toEqual({
    "README.md": "changed",
    "gone.log": "deleted",
    "new/guide.md": "created",
    "old/guide.md": "deleted",
    "run.log": "created",
    slot: "deleted",
    "slot/file": "created",
  });
  expect(changes.isHeadMoved).toBe(false);
  expect(Object.keys(files).filter((name) => files[name].isIgnored)).toEqual(["gone.log", "run.log"]);
  expect(files["new/guide.md"].lines).toEqual(["Renamed, with the same content, from old/guide.md"]);
  expect(files["old/guide.md"].lines).toEqual(["Renamed, with the same content, to new/guide.md"]);
});

test("a commit moves HEAD, and changes no file by itself", async () => {
  const { writeFile, reviewTurn } = createChangeFixture();
  writeFile("notes.txt", NOTES);
  const { changes, files } = await reviewTurn("echo 2 >> src/a.js; git add -A; git commit -qm Second");
  expect(changes.isHeadMoved).toBe(true);
  expect(pickField(files, "lines")).toEqual({ "src/a.js": [" 1", "+2"] });
});

test("only a deletion or a replacement of what git lacks is a loss", async () => {
  const { writeFile, reviewTurn } = createChangeFixture({
    clean: NOTES,
    "clean-replaced": NOTES,
    modified: "old\n",
  });
  for (const name of ["modified", "deleted", "replaced", "emptied", "reformatted", "linked", "mode"])
    writeFile(name, `${name}\n${NOTES}`);
  writeFile("moved", "A draft.\n");
  for (const name of ["large-cut", "large-edited"]) writeFile(name, NOTES.repeat(30_000));
  const { files } =
    await reviewTurn(`rm clean deleted; echo new | tee clean-replaced replaced large-cut; : > emptied
    sed s/March/April/ modified > t; mv t modified; tr ' ' '\n' < reformatted > t; mv t reformatted
    ln -sf README.md linked; chmod 700 mode; mv moved moved2; echo new >> large-edited`);
  const losses = Object.entries(pickField(files, "loss")).filter(([, loss]) => loss);
  expect(Object.keys(files)).toHaveLength(13);
  expect(Object.fromEntries(losses)).toEqual({
    deleted: "deleted",
    emptied: "overwritten",
    "large-cut": "overwritten",
    "large-edited": "unknown",
    linked: "overwritten",
    replaced: "overwritten",
  });
});

test("says that a file was not saved", async () => {
  const { writeFile, reviewTurn } = createChangeFixture();
  writeFile("data.bin", crypto.getRandomValues(new Uint8Array(65_536)));
  const limits = { maxStoreBytes: 64 * 1024, retentionMs: 3_600_000 };
  const { files } = await reviewTurn("rm data.bin", { limits });
  expect(files["data.bin"]).toMatchObject({
    loss: "deleted",
    lines: [expect.stringMatching(/^Not saved: /)],
  });
});

test("says that a copy is damaged, lost by git, or expired", async () => {
  const { dataDirectory, runShell, runSnapshotJob, renderFiles, reviewTurn } = createChangeFixture();
  const { changes } = await reviewTurn("echo new > new.txt; rm README.md");
  const entries = readdirSync(join(dataDirectory, "snapshots"), { recursive: true, withFileTypes: true });
  for (const entry of entries.filter((item) => item.isFile() && !/^(?:catalog|key)/.test(item.name))) {
    const path = join(entry.parentPath, entry.name);
    writeFileSync(path, Buffer.alloc(lstatSync(path).size));
  }
  runShell("rm -rf .git/objects/??");
  expect(pickField(await renderFiles(changes), "lines")).toEqual({
    "README.md": ["It was left to git, which no longer has it."],
    "new.txt": ["The copy is damaged."],
  });
  expect(await runSnapshotJob("listNetChanges", changes)).toMatchObject({ files: [], problem: "damaged" });
  await runSnapshotJob("deleteAll", undefined);
  expect((await renderFiles(changes))["new.txt"].problem).toBe("The copy has expired or was deleted.");
  expect(await runSnapshotJob("listNetChanges", changes)).toMatchObject({ files: [], problem: "expired" });
});

test("a deleted file becomes a loss once git has lost its commit", async () => {
  const { runSnapshotJob, runShell, reviewTurn } = createChangeFixture();
  const { changes, files } = await reviewTurn("rm README.md");
  expect(files["README.md"].loss).toBeUndefined();
  expect(await runSnapshotJob("listNetChanges", changes)).toEqual(changes);
  runShell("rm -rf .git");
  expect((await runSnapshotJob("listNetChanges", changes)).files).toMatchObject([
    { action: "deleted", loss: "deleted" },
  ]);
});

test("keeps the order of files across batches, and refuses an unknown index or an aborted signal", async () => {
  const { reader, writeFile, reviewTurn } = createChangeFixture();
  const { changes, files } = await reviewTurn(() => {
    for (let index = 1; index <= 130; index++) writeFile(`list/${index}`, "x\n".repeat(index));
  });
  for (const [name, file] of Object.entries(files)) {
    expect(`list/${file.addedCount}`).toBe(name);
    expect(file.renderedSummary.addedCount).toBe(file.addedCount);
  }
  expect(changes.files).toHaveLength(130);
  await expect(reader.renderDiffs(changes, [130])).rejects.toThrow(RangeError);
  await expect(reader.summarizeFiles(changes, AbortSignal.abort())).rejects.toThrow("aborted");
});

const pathArbitrary = fc.constantFrom(
  "README.md",
  "src/a.js",
  "src",
  "b",
  "b/c",
  "b/c/d",
  "x.log",
  "tmp/e",
  "é f",
);
const stepArbitrary = fc.record({
  verb: fc.constantFrom("write", "write", "write", "delete", "move", "link", "chmod", "commit"),
  path: pathArbitrary,
  otherPath: pathArbitrary,
  lines: fc.array(fc.constantFrom("1\n", "one\n", "two\n", "three\n"), { maxLength: 5 }),
});

/** Makes every path above `path` a real directory, and returns `path` in `root`. */
function prepareParents(root: string, path: string) {
  if (dirname(path) === ".") return join(root, path);
  const parent = prepareParents(root, dirname(path));
  if (!lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) mkdirSync(clearPath(parent));
  return join(root, path);
}

function clearPath(path: string) {
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(path);
  rmSync(path, { recursive: true, force: true });
  return path;
}

function applyStep({ cwd, runShell }, { verb, path, otherPath, lines }) {
  const target = prepareParents(cwd, path);
  const isFile = lstatSync(target, { throwIfNoEntry: false })?.isFile();
  if (verb === "write") writeFileSync(clearPath(target), lines.join(""));
  else if (verb === "delete") clearPath(target);
  else if (verb === "link") symlinkSync(`missing-${lines.length}`, clearPath(target));
  else if (verb === "commit") runShell("git add -A; git commit -q --allow-empty -m Next");
  else if (isFile && verb === "chmod") chmodSync(target, 0o755);
  else if (isFile) {
    renameSync(target, `${cwd}.moved`);
    renameSync(`${cwd}.moved`, clearPath(prepareParents(cwd, otherPath)));
  }
}

test("applying the listed files and their rows to a copy from before gives a copy from after", async () => {
  const stepsArbitrary = fc.array(stepArbitrary, { minLength: 3, maxLength: 10 });
  const property = fc.asyncProperty(stepsArbitrary, stepsArbitrary, async (earlierSteps, steps) => {
    const fixture = createChangeFixture({ ".gitignore": "*.log\ntmp\n" });
    const { cwd, home, runShell, reviewTurn } = fixture;
    const copy = join(home, "copy");
    for (const step of earlierSteps) applyStep(fixture, step);
    runShell("cp -a . ../copy");
    const { files } = await reviewTurn(() => steps.forEach((step) => applyStep(fixture, step)));

    const describePath = (path: string) =>
      spawnSync("sh", ["-c", 'ls -ld "$0" | cut -c1-10; readlink "$0" || cat "$0"', path]).stdout.toString();
    const texts = new Map<string, string | Buffer>();
    for (const [name, { after, rows, renamedFrom }] of Object.entries(files)) {
      expect(describePath(join(copy, name))).not.toBe(describePath(join(cwd, name)));
      if (after.type !== "file") continue;
      const newRows = rows.filter(({ style }) => style === "added" || style === "context");
      const lines = newRows
        .sort((a, b) => a.line - b.line)
        .map(({ runs }) => `${runs.map(({ text }) => text).join("")}\n`);
      const isOnlyMode = rows.length === 1 && rows[0].runs[0].text.startsWith("The mode");
      const source = renamedFrom?.slice(cwd.length) ?? (isOnlyMode ? name : undefined);
      texts.set(name, source ? readFileSync(join(copy, source)) : lines.join(""));
    }
    for (const [name, { action }] of Object.entries(files))
      if (action === "deleted") clearPath(join(copy, name));
    for (const [name, { action, after }] of Object.entries(files)) {
      if (action === "deleted") continue;
      const path = clearPath(prepareParents(copy, name));
      if (after.type === "link") symlinkSync(after.target, path);
      else writeFileSync(path, texts.get(name), { mode: after.mode });
    }
    runShell("rm -rf .git ../copy/.git; find . ../copy -mindepth 1 -type d -empty -delete");
    expect(spawnSync("diff", ["-r", "--no-dereference", copy, cwd], { encoding: "utf8" })).toMatchObject({
      status: 0,
      stdout: "",
    });
    const listExecutables = "find . -type f -perm -100 | sort";
    expect(runShell(`cd ../copy; ${listExecutables}`)).toBe(runShell(listExecutables));
  });
  await fc.assert(property, { seed: 26, numRuns: 25, endOnFailure: true });
}, 120_000);
