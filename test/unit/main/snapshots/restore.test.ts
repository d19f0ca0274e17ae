import { existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRestoreFixture, listFiles } from "./restore-fixture.ts";

const SET_UP = `
  mkdir -p data/deep data/empty data/locked
  head -c 700000 /dev/urandom > data/deep/rows.bin && : > data/zero && echo run > data/run.sh && echo x > data/locked/x
  ln -s deep/rows.bin data/link && ln -s /nowhere data/dangling
  chmod 751 data/run.sh && chmod 400 data/zero && chmod 2750 data/deep && chmod 700 data/empty && chmod 555 data/locked
  touch -d 2020-02-02T02:02:02Z data/run.sh`;

describe.each(["targets", "checkpoints"] as const)("from %s", (layer) => {
  test("gives back bytes, modes, links and empty directories, and can be undone", async () => {
    const { runShell, recordCall, readTree, restoreEntry, getNewestEntry, cwd } = createRestoreFixture();
    runShell(`${SET_UP}; echo mine >> README.md`);
    const before = readTree();
    const command = "chmod -R u+w data; rm -rf data src; git checkout -q README.md";
    const entryId = await recordCall(command, layer === "targets" && ["data", "src", "README.md"]);
    const after = readTree();
    const gitFiles = readTree(".git");

    expect(await restoreEntry(entryId)).toEqual({ restoredCount: 9, failures: [], canUndo: true });
    expect(readTree()).toEqual(before);
    expect(readTree(".git")).toEqual(gitFiles);
    expect(lstatSync(join(cwd, "data/run.sh")).mtime.toISOString()).toBe("2020-02-02T02:02:02.000Z");
    const undo = await getNewestEntry();
    expect(undo).toMatchObject({
      ending: "restored",
      text: expect.stringMatching(/^Restored 9 files: README.md, /),
    });

    runShell("chmod u+w data/locked");
    expect((await restoreEntry(undo.id)).failures).toEqual([]);
    expect(readTree()).toEqual(after);
    expect((await restoreEntry((await getNewestEntry()).id)).failures).toEqual([]);
    runShell("chmod u-w data/locked");
    expect(readTree()).toEqual(before);
    runShell("chmod u+w data/locked");
  });

  test("the preview leaves out what is unchanged, and unticks what has changed since", async () => {
    const { runShell, recordCall, previewEntry } = createRestoreFixture();
    runShell("for name in deleted edited later mode same; do echo $name > $name; done");
    const targets = ["deleted", "edited", "later", "mode", "same"];
    const command = "rm deleted; echo 1 > edited; echo 1 > later; chmod 600 mode";
    const entryId = await recordCall(command, layer === "targets" && targets);
    runShell("sleep 0.03; echo 2 > later");
    expect(listFiles(await previewEntry(entryId))).toEqual([
      "[ ] later: Replace (changed since)",
      "[x] deleted: Recreate",
      "[x] edited: Replace",
      "[x] mode: Change the mode from 600 to 644",
    ]);
  });

  test("swaps files, directories and links, and loses nothing", async () => {
    const { runShell, recordCall, readTree, previewEntry, restoreEntry, getNewestEntry } =
      createRestoreFixture();
    runShell("echo 1 > a; mkdir b e; echo 2 > b/x; ln -s a c; echo 3 > d; echo 4 > e/x");
    const before = readTree();
    const command =
      "rm -r a b c d e; mkdir -p a/sub; echo 5 > a/sub/y; echo 6 > b; echo 7 > c; ln -s README.md d; ln -s src e";
    const entryId = await recordCall(command, layer === "targets" && ["a", "b", "c", "d", "e"]);
    const after = readTree();
    expect(listFiles(await previewEntry(entryId))).toEqual([
      "[x] b/: Replace a file with a directory",
      "[x] b/x: Recreate",
      "[x] c: Replace a file with a link",
      "[x] d: Replace a link with a file",
      "[x] e/: Replace a link with a directory",
      "[x] e/x: Recreate",
      "[ ] a: Replace a directory and its content (2) with a file",
    ]);
    expect((await restoreEntry(entryId, "all")).failures).toEqual([]);
    expect(readTree()).toEqual(before);
    expect((await restoreEntry((await getNewestEntry()).id)).failures).toEqual([]);
    expect(readTree()).toEqual(after);
  });

  test("gives back the working tree's line endings, not git's", async () => {
    const { runShell, recordCall, readTree, restoreEntry } = createRestoreFixture({
      ".gitattributes": "*.txt text eol=crlf\n",
      "a.txt": "1\r\n2\r\n",
    });
    runShell("rm a.txt; git checkout -q a.txt");
    const before = readTree();
    await restoreEntry(await recordCall("rm a.txt", layer === "targets" && ["a.txt"]));
    expect(readTree()).toEqual(before);
    expect(runShell("cat a.txt")).toBe("1\r\n2\r\n");
  });

  test("writes no .git of a nested repository, and reports what only that held", async () => {
    const { runShell, recordCall, previewEntry, restoreEntry } = createRestoreFixture();
    runShell(
      "git init -q lib; cd lib; echo 1 > committed; git add .; git commit -qm One; echo 2 > untracked",
    );
    const entryId = await recordCall("rm -rf lib", layer === "targets" && ["lib"], { distrustsGit: true });
    const { unavailable } = await previewEntry(entryId);
    expect(unavailable.map(({ name }) => name)).toEqual([layer === "targets" ? "lib/.git" : "lib"]);
    expect((await restoreEntry(entryId)).failures).toEqual([]);
    expect(runShell("ls -A lib; cat lib/*")).toBe(
      layer === "targets" ? "committed\nuntracked\n1\n2\n" : "untracked\n2\n",
    );
  });
});

test("what a call created is removed only if it is ticked", async () => {
  const { runShell, recordCall, previewEntry, restoreEntry } = createRestoreFixture();
  const entryId = await recordCall("echo x > extra.txt; rm src/a.js");
  expect(listFiles(await previewEntry(entryId))).toEqual(["[x] src/a.js: Recreate", "[ ] extra.txt: Remove"]);
  await restoreEntry(entryId);
  expect(runShell("git status --short")).toBe("?? extra.txt\n");
});

test("a turn's restore removes what was absent, and only the directories that it empties", async () => {
  const { runShell, recordCall, session, history } = createRestoreFixture();
  runShell("mkdir kept");
  const entryId = await recordCall("mkdir -p new/deep shared; echo 1 | tee new/deep/a shared/a kept/a");
  runShell("echo mine > shared/b");
  const source = history.getRestoreSource(entryId)!;
  const { previewId, files } = await session.previewRequest({
    origin: { entryId },
    source,
    removesCreated: true,
  });
  expect(listFiles({ files })).toEqual([
    "[x] kept/a: Remove",
    "[x] new/deep/a: Remove",
    "[x] shared/a: Remove",
  ]);
  await session.applyPreview({ previewId, indexes: [0, 1, 2] });
  expect(runShell("find kept shared; ls")).toBe("kept\nshared\nshared/b\nREADME.md\nkept\nshared\nsrc\n");
});

test("one file is restored alone, with the mode of its directory", async () => {
  const { runShell, recordCall, session } = createRestoreFixture();
  runShell("mkdir -m 700 keys; echo 1 > keys/a; echo 2 > keys/b");
  const entryId = await recordCall("rm -r keys", ["keys"]);
  expect((await session.listSavedFiles(entryId)).files.map(({ name }) => name)).toEqual(["keys/a", "keys/b"]);
  const preview = await session.previewEntry({ entryId, fileIndex: 1 });
  expect(listFiles(preview)).toEqual(["[x] keys/b: Recreate"]);
  await session.applyPreview({ previewId: preview.previewId, indexes: [0] });
  expect(runShell("ls keys; ls -ld keys | cut -c1-10")).toBe("b\ndrwx------\n");
});

test("a replaced file gets the current time and no setuid bit, and another name of its hard link is untouched", async () => {
  const { runShell, recordCall, restoreEntry, cwd } = createRestoreFixture();
  runShell("echo a > a; echo b > b; chmod 6755 a; touch -d 2020-01-01 a");
  const entryId = await recordCall("rm a b; echo new > a; ln a b; ln a ../outside", ["a", "b"]);
  expect((await restoreEntry(entryId)).failures).toEqual([]);
  expect(runShell("cat a b ../outside")).toBe("a\nb\nnew\n");
  expect(lstatSync(join(cwd, "a")).mode & 0o7777).toBe(0o755);
  expect(Date.now() - lstatSync(join(cwd, "a")).mtimeMs).toBeLessThan(60_000);
});

describe("a link that is swapped in", () => {
  const SWAPS = {
    parent: "rm -rf notes; ln -s ../outside notes",
    file: "rm -f notes/a; ln -s ../../outside/a notes/a",
  };
  const prepare = async (command: string) => {
    const fixture = createRestoreFixture();
    fixture.runShell("mkdir notes ../outside; echo mine > notes/a; echo theirs > ../outside/a");
    const outside = fixture.readTree("../outside");
    const entryId = await fixture.recordCall(command, ["notes/a"]);
    return {
      ...fixture,
      entryId,
      expectOutsideUntouched: () => expect(fixture.readTree("../outside")).toEqual(outside),
    };
  };

  test("as a parent before the preview makes the file unavailable", async () => {
    const { runShell, previewEntry, entryId } = await prepare("rm notes/a");
    runShell(SWAPS.parent);
    expect(await previewEntry(entryId)).toMatchObject({
      files: [],
      unavailable: [{ name: "notes/a", reason: expect.stringContaining("link") }],
    });
  });

  test("as the file before the preview is marked, and is replaced instead of followed", async () => {
    const { runShell, previewEntry, restoreEntry, entryId, expectOutsideUntouched } =
      await prepare("rm notes/a");
    runShell(`sleep 0.03; ${SWAPS.file}`);
    expect(listFiles(await previewEntry(entryId))).toEqual([
      "[ ] notes/a: Replace a link with a file (changed since)",
    ]);
    await restoreEntry(entryId, "all");
    expect(runShell("test ! -L notes/a; cat notes/a")).toBe("mine\n");
    expectOutsideUntouched();
  });

  for (const [kind, swap] of Object.entries(SWAPS))
    for (const command of ["rm notes/a", "echo 1 > notes/a"])
      test.each(["prepareRestore", "applyRestore"])(
        `as the ${kind} before %s is left alone, after ${command}`,
        async (jobName) => {
          const { runShell, restoreEntry, hooks, entryId, expectOutsideUntouched } = await prepare(command);
          hooks.beforeJob = (name) => name === jobName && runShell(swap);
          expect(await restoreEntry(entryId)).toMatchObject({
            restoredCount: 0,
            failures: [{ name: "notes/a" }],
          });
          expect(runShell("find notes -type l")).not.toBe("");
          expectOutsideUntouched();
        },
      );
});

test.each(["prepareRestore", "applyRestore"])(
  "a file that changes or appears before %s is left alone",
  async (jobName) => {
    const { runShell, recordCall, restoreEntry, hooks } = createRestoreFixture();
    runShell("echo old | tee a b c");
    const entryId = await recordCall("rm a c; echo new > b", ["a", "b", "c"]);
    hooks.beforeJob = (name) => name === jobName && runShell("sleep 0.03; echo own | tee a b");
    const reason = expect.stringContaining("changed after the preview");
    expect(await restoreEntry(entryId)).toMatchObject({
      restoredCount: 1,
      failures: [
        { name: "a", reason },
        { name: "b", reason },
      ],
    });
    expect(runShell("cat a b c; ls -A")).toBe("own\nown\nold\n.git\nREADME.md\na\nb\nc\nsrc\n");
  },
);

test("nothing is written to a git directory or the data directory, or over a special file", async () => {
  const { runShell, recordEntries, previewEntry, cwd, dataDirectory } = createRestoreFixture();
  runShell("git init -q --bare bare; mkfifo pipe; git init -q nested");
  const names = [
    ".git/hooks/x",
    "a/.GIT/config",
    "a/.git",
    "b/.g\u200cit/x",
    "c/.git./x",
    "GIT~1/x",
    "bare/refs/heads/x",
    "pipe",
    "nested",
  ];
  const twins = [".gitignore", ".github/x", "a.git/x"];
  const paths = [...[...names, ...twins].map((name) => `${cwd}/${name}`), `${dataDirectory}/settings.json`];
  const preview = await previewEntry(
    await recordEntries(paths.map((path) => ({ path, type: "link", target: "x" }))),
  );
  expect(preview.files.map(({ name }) => name).sort()).toEqual(twins.sort());
  expect(preview.unavailable).toHaveLength(names.length + 1);
});

describe("a copy that cannot be read", () => {
  const prepare = async () => {
    const fixture = createRestoreFixture();
    fixture.runShell("head -c 900000 /dev/urandom > big; echo 1 > small");
    return { ...fixture, entryId: await fixture.recordCall("echo 2 > big; rm small", ["big", "small"]) };
  };

  test("is unavailable if it is damaged", async () => {
    const { damageLargestFile, previewEntry, entryId } = await prepare();
    damageLargestFile();
    const preview = await previewEntry(entryId);
    expect(listFiles(preview)).toEqual(["[x] small: Recreate"]);
    expect(preview.unavailable).toEqual([{ name: "big", reason: "The copy is damaged." }]);
  });

  test("leaves the file as it is, and no temporary file, if it is damaged after the preview", async () => {
    const { damageLargestFile, restoreEntry, runShell, hooks, entryId } = await prepare();
    hooks.beforeJob = (name) => name === "applyRestore" && damageLargestFile();
    expect((await restoreEntry(entryId)).failures).toEqual([{ name: "big", reason: "The copy is damaged." }]);
    expect(runShell("cat big; git status --short")).toBe("2\n?? big\n?? small\n");
  });

  test("says so if it was deleted", async () => {
    const { runJob, previewEntry, session, entryId } = await prepare();
    await runJob("deleteAll", undefined);
    expect(await previewEntry(entryId)).toMatchObject({
      files: [],
      problem: expect.stringContaining("expired"),
    });
    expect((await session.listSavedFiles(entryId)).problem).toContain("expired");
  });

  test("says so if the key is lost", async () => {
    const { storeDirectory, previewEntry, entryId } = await prepare();
    rmSync(join(storeDirectory, "keys.json"));
    expect(await previewEntry(entryId)).toMatchObject({ files: [], problem: expect.stringContaining("key") });
  });

  test("is unavailable if git no longer has it", async () => {
    const { recordCall, previewEntry, cwd } = createRestoreFixture();
    const entryId = await recordCall("rm README.md", ["README.md"]);
    rmSync(join(cwd, ".git"), { recursive: true });
    expect((await previewEntry(entryId)).unavailable).toEqual([
      { name: "README.md", reason: expect.stringContaining("git") },
    ]);
  });
});

test.each(["turned off", "full", "unrecorded"])(
  "only missing files are created if the copies are %s",
  async (state) => {
    const { runShell, recordCall, restoreEntry, snapshots, history } = createRestoreFixture();
    runShell("echo old | tee a b");
    const entryId = await recordCall("rm a; head -c 100000 /dev/zero > b", ["a", "b"]);
    if (state === "turned off") snapshots.isEnabledFor = () => false;
    if (state === "full") snapshots.limits = { ...snapshots.limits, maxStoreBytes: 1 };
    if (state === "unrecorded") history.addRestore = () => undefined;
    expect((await restoreEntry(entryId)).restoredCount).toBe(1);
    expect(runShell("cat a; wc -c < b")).toBe("old\n100000\n");
  },
);

test("a restore gets an entry that undoes it, even if History is cleared meanwhile", async () => {
  const { runShell, recordCall, restoreEntry, history, hooks } = createRestoreFixture();
  runShell("echo old > a");
  const entryId = await recordCall("echo new > a", ["a"]);
  hooks.beforeJob = (name) => name === "prepareRestore" && history.clear();
  await restoreEntry(entryId);
  expect(runShell("cat a")).toBe("old\n");
  hooks.beforeJob = () => {};
  await restoreEntry((await history.search({})).entries[0]!.id);
  expect(runShell("cat a")).toBe("new\n");
});

test("only the last preview is applied, once, and only while the window is visible", async () => {
  const { recordCall, previewEntry, session, hooks, cwd } = createRestoreFixture();
  const entryId = await recordCall("rm README.md", ["README.md"]);
  await expect(session.applyPreview({ previewId: 0, indexes: [0] })).rejects.toThrow("out of date");
  const stale = await previewEntry(entryId);
  const { previewId } = await previewEntry(entryId);
  await expect(session.applyPreview({ previewId: stale.previewId, indexes: [0] })).rejects.toThrow(
    "out of date",
  );
  for (const indexes of [[], [1], [0, -1]])
    await expect(session.applyPreview({ previewId, indexes })).rejects.toThrow("out of date");
  hooks.isVisible = false;
  await expect(session.applyPreview({ previewId, indexes: [0] })).rejects.toThrow("hidden");
  expect(existsSync(join(cwd, "README.md"))).toBe(false);
  hooks.isVisible = true;
  await session.applyPreview({ previewId, indexes: [0, 0] });
  expect(readFileSync(join(cwd, "README.md"), "utf8")).toBe("# Shop\n");
  await expect(session.applyPreview({ previewId, indexes: [0] })).rejects.toThrow("out of date");
});

test("names reveal hidden characters, and the file gets its raw name back", async () => {
  const { writeFile, recordCall, previewEntry, restoreEntry, getNewestEntry, cwd } = createRestoreFixture();
  const name = "a\u202eb\nc";
  writeFile(name, "1");
  const entryId = await recordCall("rm a*c", [name]);
  expect(listFiles(await previewEntry(entryId))).toEqual([String.raw`[x] a\u202eb\nc: Recreate`]);
  await restoreEntry(entryId);
  expect((await getNewestEntry()).text).toBe(String.raw`Restored 1 file: a\u202eb\nc`);
  expect(readFileSync(join(cwd, name), "utf8")).toBe("1");
});
