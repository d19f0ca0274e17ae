import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasErrorCode } from "../../../../app/text/errors.ts";
import { CheckpointReader } from "../../../../main/snapshots/checkpoint-reader.ts";
import { getPropertyTestOptions } from "../../property-options.ts";
import { createCheckpointFixture, describeTree } from "./checkpoint-fixture.ts";

const PATHS = [
  "a",
  "b.txt",
  "d",
  "d/a",
  "d/b.txt",
  "d/e/a",
  "x.log",
  "logs/a",
  "nested/a",
  "nested/b.txt",
  "nested/d/a",
];
const LINES = "0123456789\n".repeat(2000);
const CONTENTS = ["", "1\n", "2\n", "1\r\n", `${LINES}1`, `${LINES}2`, LINES.replaceAll("\n", "\r\n")];
const GIT_COMMANDS = [
  "add -A",
  "add -A; git commit -qm Next",
  "add -A; git commit -qm Next",
  "commit -qam Amended --amend",
  "switch -q other",
  "switch -q main",
  "switch -q --detach",
  "checkout -q --orphan unborn",
  "reset -q --hard",
  "reset -q --soft HEAD~",
  "reset -q --hard HEAD~",
  "stash -qu",
  "clean -qfd",
  "config core.autocrlf true",
  "config core.autocrlf false",
  "update-index --assume-unchanged a",
  "repack -qd",
];

const pathArbitrary = fc.constantFrom(...PATHS);
const stepArbitrary = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant("write"), pathArbitrary, fc.nat(CONTENTS.length - 1)) },
  {
    weight: 4,
    arbitrary: fc.tuple(
      fc.constant("git"),
      fc.constantFrom(".", ".", "nested"),
      fc.constantFrom(...GIT_COMMANDS),
    ),
  },
  fc.tuple(fc.constantFrom("delete", "mkdir", "link"), pathArbitrary),
  fc.tuple(fc.constant("chmod"), pathArbitrary, fc.constantFrom(0o700, 0o755, 0o775)),
  fc.tuple(fc.constant("rename"), pathArbitrary, pathArbitrary),
);

function applyStep({ cwd, home }, [action, name, operand]: readonly [string, string, (string | number)?]) {
  const path = `${cwd}/${name}`;
  if (action === "git") {
    // A command that git refuses is a step like any other.
    const env = { HOME: home, PATH: process.env.PATH };
    execFileSync("sh", ["-c", `git ${operand}; true`], { cwd: path, env, stdio: "ignore" });
    return;
  }
  try {
    if (action === "chmod") return lstatSync(path).isSymbolicLink() || chmodSync(path, operand!);
    if (action === "rename") return renameSync(path, `${cwd}/${operand}`);
    mkdirSync(dirname(path), { recursive: true });
    if (action !== "write" || !lstatSync(path, { throwIfNoEntry: false })?.isFile())
      rmSync(path, { recursive: true, force: true });
    if (action === "write") writeFileSync(path, CONTENTS[operand!]);
    if (action === "mkdir") mkdirSync(path);
    if (action === "link") symlinkSync("missing", path);
  } catch (error) {
    if (!hasErrorCode(error, "ENOENT", "ENOTDIR", "EEXIST", "EISDIR", "ENOTEMPTY", "EINVAL")) throw error;
  }
}

test("checkpoints and their changes agree with copies of the tree", { timeout: 600_000 }, async () => {
  const turnsArbitrary = fc.array(fc.array(stepArbitrary, { maxLength: 10, size: "max" }), {
    minLength: 3,
    maxLength: 4,
  });
  const property = fc.asyncProperty(turnsArbitrary, async (turns) => {
    const fixture = createCheckpointFixture({
      ".gitignore": "*.log\nlogs/\nnested/\n",
      a: CONTENTS[4],
      "b.txt": "1\n",
      "d/a": "1\n",
      "d/b.txt": LINES,
      "d/e/a": "2\n",
    });
    const { cwd } = fixture;
    fixture.runShell(`exec 2>&1; echo '*.txt eol=crlf' > .gitattributes; git add -A; git commit -qm Attributes
      git switch -qc other; git mv d/e d/f; echo 3 > a; git commit -qam Other
      git switch -q main; git clone -q . nested`);
    let previous: { id?: string; tree: Map<string, string> } | undefined;
    for (const steps of turns) {
      for (const step of steps) applyStep(fixture, step);
      const tree = describeTree(cwd);
      const { id, changes, skipReason } = await fixture.saveCheckpoint({ previousId: previous?.id });
      expect(skipReason).toBeUndefined();
      const reader = new CheckpointReader(await fixture.readManifest(id));
      const paths = new Set([
        ...tree.keys(),
        ...(previous?.tree.keys() ?? []),
        ...PATHS.map((name) => `${cwd}/${name}`),
      ]);
      for (const path of paths)
        expect(await fixture.describeState(reader.getState(path)), path).toBe(tree.get(path));

      const expectedChanges = [...paths]
        .filter((path) => previous && previous.tree.get(path) !== tree.get(path))
        .map((path) => [
          path,
          !tree.has(path) ? "deleted" : previous!.tree.has(path) ? "changed" : "created",
        ]);
      expect(changes.map(({ path, action }) => [path, action]).sort()).toEqual(expectedChanges.sort());
      for (const { path, before } of changes)
        expect(await fixture.describeState(before!)).toBe(previous!.tree.get(path));
      previous = { id, tree };
    }
  });
  await fc.assert(property, getPropertyTestOptions(25));
});
