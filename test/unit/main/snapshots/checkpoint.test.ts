import { readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { listChanges } from "../../../../main/snapshots/checkpoint-changes.ts";
import { CheckpointReader } from "../../../../main/snapshots/checkpoint-reader.ts";
import { PACK_SUFFIX } from "../../../../main/snapshots/packs.ts";
import { createSaveOptions, getSnapshotStore, openSnapshotRunner } from "../snapshot-fixture.ts";
import { createCheckpointFixture, describeTree } from "./checkpoint-fixture.ts";

const IGNORE_FILE = { ".gitignore": ".env\n*.log\nnode_modules/\ndist/\ndata/\n" };
const OVERSIZED_BYTES = 300 * 1024 * 1024;

/** Creates a repository and runs `script`. Paths in the results of its functions are relative. */
async function createProject(script = "", files = {}) {
  const fixture = createCheckpointFixture({ ...IGNORE_FILE, ...files });
  const toRelative = (path: string) => path.slice(fixture.cwd.length + 1);
  let previousId: string | undefined;
  const saveAfter = async (nextScript = "", options = {}) => {
    fixture.runShell(`exec 2>&1; ${nextScript}`);
    const summary = await fixture.saveCheckpoint({ previousId, ...options });
    previousId = summary.id;
    const manifest = await fixture.readManifest(summary.id);
    const reader = new CheckpointReader(manifest);
    return {
      ...summary,
      manifest,
      getState: (name: string) => reader.getState(`${fixture.cwd}/${name}`),
      copiedPaths: manifest.entries
        .flatMap((entry) =>
          entry.type === "file" && "blobId" in entry.content ? toRelative(entry.path) : [],
        )
        .sort(),
      changeLines: summary.changes.map(({ action, path, skipReason }) =>
        [action, toRelative(path), skipReason ?? []].flat().join(" "),
      ),
      async expectWholeTree() {
        for (const [path, description] of describeTree(fixture.cwd))
          expect(await fixture.describeState(reader.getState(path)), path).toBe(description);
      },
    };
  };
  return { ...fixture, saveAfter, first: await saveAfter(script) };
}

describe("what a checkpoint holds", () => {
  test("a clean tree needs no copy", async () => {
    const { first } = await createProject("ln -s README.md link; git add link; git commit -qm Link");
    expect(first.manifest.entries.map(({ type }) => type)).toEqual(["directory"]);
    await first.expectWholeTree();
  });

  test("it copies only what git cannot restore", async () => {
    const { first } = await createProject(
      `echo 2 > src/a.js; echo 1 > staged; git add staged; echo 1 > notes; echo KEY=1 > .env; mkdir -p data empty/inner
      echo 1 > data/rows; chmod 600 README.md; ln -s /etc outside; rm -r docs`,
      { "docs/guide.md": "1\n" },
    );
    expect(first.copiedPaths).toEqual([".env", "data/rows", "notes", "src/a.js", "staged"]);
    expect(first.getState("README.md")).toMatchObject({
      mode: 0o600,
      content: { objectId: expect.any(String) },
    });
    for (const name of ["docs", "docs/guide.md", "never", "notes/below", "outside/passwd"])
      expect(first.getState(name).type, name).toBe("absent");
    await first.expectWholeTree();
  });

  test.each([
    ["an unborn branch", "git checkout -q --orphan new", [".gitignore", "README.md", "src/a.js"]],
    ["a detached commit", "git checkout -q --detach; echo 2 > src/a.js; git commit -qam 2", ["src/a.js"]],
    ["a split index", "git update-index --split-index; echo 2 > src/a.js", ["src/a.js"]],
    [
      "unsupported refs",
      "git config extensions.refstorage reftable",
      [".gitignore", "README.md", "src/a.js"],
    ],
    ["an invalid git directory", "rm .git/HEAD", [".gitignore", "README.md", "src/a.js"]],
    ["another umask", "chmod -R g+w .", []],
    ["a nested repository", "git clone -q . inner; echo 2 > inner/src/a.js", ["inner/src/a.js"]],
    ["a linked worktree", "git worktree add -q data/linked; echo 2 > data/linked/new", ["data/linked/new"]],
    [
      "a submodule",
      "git -c protocol.file.allow=always submodule -q add $PWD sub; git commit -qm 2; echo 2 > sub/new",
      ["sub/new"],
    ],
  ])("with %s", async (_name, script, expectedPaths) => {
    const { first } = await createProject(script);
    expect(first.copiedPaths).toEqual(expectedPaths);
    await first.expectWholeTree();
  });

  test("build output, git directories and special files are unknown", async () => {
    const { first } = await createProject(
      "mkdir -p node_modules/a dist build; echo 1 | tee node_modules/a/key.pem dist/a.js build/a.js; mkfifo pipe",
    );
    expect(first.copiedPaths).toEqual(["build/a.js"]);
    expect(first.skipReason).toBeUndefined();
    for (const name of ["node_modules/a/key.pem", "dist/never", ".git/config", "pipe"])
      expect(first.getState(name), name).toMatchObject({ type: "unknown", reason: "excluded" });
  });

  test("a database in build output is saved, and its loss is a change", async () => {
    const { first, saveAfter } = await createProject("mkdir dist; echo 1 | tee dist/a.js dist/app.sqlite");
    expect(first.copiedPaths).toEqual(["dist/app.sqlite"]);
    expect((await saveAfter("rm dist/app.sqlite")).changeLines).toEqual(["deleted dist/app.sqlite"]);
    expect((await saveAfter("touch notes")).getState("dist/app.sqlite").type).toBe("absent");
  });

  test("withheld paths are not copied, even if the previous checkpoint has them", async () => {
    const { cwd, saveAfter } = await createProject("mkdir private; echo 1 | tee private/a private.txt .env");
    const second = await saveAfter("", { withheldPaths: [`${cwd}/private`, `${cwd}/.env`] });
    expect(second.copiedPaths).toEqual(["private.txt"]);
    expect(second.getState("private/a").type).toBe("unknown");
    expect(second.changes).toEqual([]);
  });

  test("the app's data directory is left out", async () => {
    const { cwd } = await createProject();
    const runJob = openSnapshotRunner(`${cwd}/data/app`);
    const job = { ...createSaveOptions(cwd), withheldPaths: [] };
    const { id } = await runJob("saveCheckpoint", job);
    expect(
      (await getSnapshotStore(`${cwd}/data/app`).readManifest(id!))!.checkpoint!.excludedPaths,
    ).toContain(`${cwd}/data/app`);
    expect((await runJob("saveCheckpoint", { ...job, previousId: id })).id).toBe(id);
  });

  test("a git directory of another name is left out", async () => {
    const { first } = await createProject("git init -q --separate-git-dir=metadata");
    expect(first.copiedPaths).toEqual([]);
    expect(first.getState("metadata/HEAD").type).toBe("unknown");
  });

  test("a malformed tree cannot make a file look absent", async () => {
    const { first } = await createProject(
      `tree=$(printf '100644 src/a.js\\0%020d' 0 | git hash-object -t tree -w --literally --stdin)
      git update-ref HEAD $(git commit-tree -m 2 $tree)`,
    );
    expect(first.getState("src/a.js").type).toBe("file");
  });

  test("a name that is not UTF-8 is skipped, and the rest is saved", async () => {
    const { cwd, saveAfter } = await createProject("echo 1 > notes");
    writeFileSync(Buffer.from(`${cwd}/\xff`, "latin1"), "1");
    symlinkSync(Buffer.from("\xff", "latin1"), `${cwd}/link`);
    const second = await saveAfter();
    expect(second).toMatchObject({ skipReason: "unreadable", copiedPaths: ["notes"] });
    expect(second.getState("link").type).toBe("unknown");
  });

  test("a directory outside any repository gets no checkpoint", async () => {
    const { home, saveCheckpoint } = await createProject();
    expect(await saveCheckpoint({ root: home })).toEqual({ skipReason: "unreadable", changes: [] });
  });
});

describe("limits", () => {
  test("a file that is too large is skipped, and a change to it is reported", async () => {
    const { cwd, saveAfter } = await createProject("touch video");
    truncateSync(`${cwd}/video`, OVERSIZED_BYTES);
    const second = await saveAfter();
    expect(second.changeLines).toEqual(["changed video too-large"]);
    expect(second.getState("video")).toMatchObject({ type: "unknown", status: { size: OVERSIZED_BYTES } });
    expect((await saveAfter("echo 1 > notes")).changeLines).toEqual(["created notes"]);
    expect((await saveAfter("echo 1 >> video")).changeLines).toEqual(["changed video too-large"]);
    expect((await saveAfter("rm video")).changeLines).toEqual(["deleted video too-large"]);
  });

  test("uncommitted work and smaller files come first", async () => {
    const { saveAfter } = await createProject();
    const second = await saveAfter(
      "head -c 600000 /dev/urandom > work; head -c 500000 /dev/urandom > big.log; echo 1 > small.log",
      { limits: { maxStoreBytes: 4_000_000, retentionMs: 60_000 } },
    );
    expect(second.copiedPaths).toEqual(["small.log", "work"]);
    expect(second.getState("big.log").type).toBe("unknown");
  });

  test("files that git only converts, and directories named like build output, come after new work", async () => {
    const { saveAfter } = await createProject();
    const second = await saveAfter(
      `git config core.autocrlf true; yes | head -c 300000 > text; git add text; git commit -qm 2; rm text
      git checkout -q text; touch -t 202001010000 text; git add text; mkdir venv
      head -c 450000 /dev/urandom > venv/library; head -c 600000 /dev/urandom > work`,
      { limits: { maxStoreBytes: 4_000_000, retentionMs: 60_000 } },
    );
    expect(second.copiedPaths).toEqual(["work"]);
  });

  test("after the deadline, nothing looks absent", async () => {
    const { saveAfter, saveCheckpoint, readManifest, getStore, first, cwd } =
      await createProject("echo 1 > notes");
    const { id, skipReason } = await saveCheckpoint({ deadline: Date.now() - 1 });
    expect(skipReason).toBe("timeout");
    const late = await readManifest(id);
    expect(new CheckpointReader(late).getState(`${cwd}/never`).type).toBe("unknown");
    expect(await listChanges(getStore(), late, first.manifest)).toMatchObject([
      { path: cwd, action: "unknown" },
    ]);
    expect((await saveAfter()).id).toBe(first.id);
  });
});

describe("the next checkpoint", () => {
  test("has the same id if nothing changed", async () => {
    const { first, saveAfter } = await createProject("echo 1 > notes; mkdir empty; rm README.md");
    expect(await saveAfter("git status; git gc -q")).toMatchObject({ id: first.id, changes: [] });
  });

  test("notices an edit that keeps the size and the modification time", async () => {
    const { saveAfter } = await createProject("echo 1 > notes; touch -t 202001010000 notes src/a.js");
    await sleep(150);
    await saveAfter();
    const third = await saveAfter("echo 2 | tee notes src/a.js; touch -t 202001010000 notes src/a.js");
    expect(third.changeLines).toEqual(["changed notes", "changed src/a.js"]);
  });

  test("finds no change in a commit, or in its reset", async () => {
    const { first, saveAfter } = await createProject(
      "echo 2 > src/a.js; mkdir new; echo 1 > new/a; rm README.md",
    );
    const second = await saveAfter("git add -A; git commit -qm 2");
    expect(second).toMatchObject({ changes: [], copiedPaths: [] });
    expect(second.manifest.checkpoint!.headId).not.toBe(first.manifest.checkpoint!.headId);
    expect((await saveAfter("git reset -q HEAD~")).changes).toEqual([]);
  });

  test("is complete if the previous one is gone", async () => {
    const { saveAfter, deleteAll } = await createProject("echo 1 > notes");
    await deleteAll();
    const second = await saveAfter();
    expect(second.changes).toEqual([]);
    await second.expectWholeTree();
  });

  test("copies a file again if its copy is damaged", async () => {
    const { saveAfter, getStore } = await createProject("head -c 5000 /dev/urandom > notes; sleep 0.1");
    const { directory } = getStore();
    for (const name of readdirSync(directory).filter((name) => name.endsWith(PACK_SUFFIX)))
      writeFileSync(`${directory}/${name}`, readFileSync(`${directory}/${name}`).fill(0, 100, 200));
    await (await saveAfter()).expectWholeTree();
  });

  test("two sessions can save at once", async () => {
    const { saveCheckpoint, writeFile, first } = await createProject();
    writeFile("notes", "1\n");
    const summaries = await Promise.all(
      ["a", "b"].map((sessionKey) => saveCheckpoint({ sessionKey, previousId: first.id })),
    );
    for (const { changes } of summaries) expect(changes).toMatchObject([{ action: "created" }]);
  });

  test("can give back the files of a deleted submodule", async () => {
    const { saveAfter, describeState, cwd } = await createProject(
      "git -c protocol.file.allow=always submodule -q add $PWD sub",
    );
    const expected = describeTree(cwd).get(`${cwd}/sub/src/a.js`);
    const { changes } = await saveAfter("rm -rf sub");
    expect(await describeState(changes.find(({ path }) => path.endsWith("a.js"))!.before!)).toBe(expected);
  });

  test("says that the committed files of a deleted nested repository are lost", async () => {
    const { saveAfter } = await createProject("git clone -q . inner; echo 1 > inner/notes");
    expect((await saveAfter("rm -rf inner")).changeLines).toEqual([
      "deleted inner unreadable",
      "deleted inner/notes",
    ]);
  });
});
