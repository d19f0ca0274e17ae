import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { areReadsCurrent } from "../../../app/workspace/read-set.ts";
import { createTestRepository } from "../test-repository.ts";

afterEach(() => void vi.useRealTimers());

const READS = {
  status: (disk, cwd) => disk.getStatus(`${cwd}/README.md`),
  absence: (disk, cwd) => disk.getStatus(`${cwd}/new`),
  file: (disk, cwd) => disk.readFile(`${cwd}/link/a.js`, 100),
  range: (disk, cwd) => disk.readRange(`${cwd}/README.md`, 2, 2),
  listing: (disk, cwd) => disk.listDirectory(`${cwd}/link`, 100),
  path: (disk, cwd) => disk.resolvePath(`${cwd}/link/a.js`),
  state: (disk, cwd, home) => disk.findRepository(cwd, home).getFileState("src/a.js"),
  ignore: (disk, cwd, home) => disk.findRepository(cwd, home).isIgnored("src/b.js"),
  revision: (disk, cwd, home) => disk.findRepository(cwd, home).resolveRevision("main"),
};

test.each([
  ["status", "chmod +x README.md", false],
  ["status", "touch new", true],
  ["absence", "ln -s missing new", false],
  ["file", "cp -p src/a.js old; echo 2 > src/a.js; touch -r old src/a.js", false],
  ["file", "touch src/b.js", true],
  ["range", "echo '# Shed' > README.md", false],
  ["listing", "touch src/b.js", false],
  ["listing", "echo 2 > src/a.js", true],
  ["path", "ln -sfn .git link", false],
  ["path", "mv src lib; ln -s lib src", false],
  ["state", "echo 2 > src/a.js", false],
  ["state", "git rm -q --cached src/a.js", false],
  ["state", "echo 2 > README.md", true],
  ["ignore", "echo b.js > src/.gitignore", false],
  ["ignore", "git config --global core.excludesFile other", false],
  ["revision", "git commit -q --allow-empty -m Second", false],
])("after a read of a %s and `%s`, areReadsCurrent is %s", async (kind, script, expected) => {
  const { home, cwd, runShell } = createTestRepository();
  runShell("ln -s src link");
  await setTimeout(60);
  const disk = openLocalDisk(60_000);
  READS[kind](disk, cwd, home);
  const reads = structuredClone(disk.getReads());
  expect(areReadsCurrent(reads)).toBe(true);
  runShell(script);
  expect(areReadsCurrent(reads)).toBe(expected);
});

test("a file that was written in the clock tick of the read is never current", () => {
  const { cwd, writeFile } = createTestRepository();
  vi.useFakeTimers({ toFake: ["Date"] });
  writeFile("README.md", "new");
  const disk = openLocalDisk(60_000);
  disk.readFile(`${cwd}/README.md`, 100);
  expect(areReadsCurrent(disk.getReads())).toBe(false);
});

test("reads that timed out are never current, and no reads always are", () => {
  const disk = openLocalDisk(-1);
  expect(areReadsCurrent(disk.getReads())).toBe(true);
  expect(disk.readFile("/missing", 100)).toEqual({ status: "timeout" });
  expect(areReadsCurrent(disk.getReads())).toBe(false);
});
