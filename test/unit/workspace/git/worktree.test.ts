import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createGitFixture, generateSamples } from "./fixture.ts";

/** Each is applied to a committed file `$f`, which holds two lines. */
const CHANGES = [
  "echo more >> $f",
  "printf 'c\\nd\\n' > $f",
  "touch $f",
  "chmod +x $f",
  "printf 'a\\r\\nb\\r\\n' > $f",
  "rm -f $f; ln -s missing $f.link; mv $f.link $f",
  "rm -f $f; printf missing > $f",
  "git add $f",
  "git rm -q --cached -f $f",
  "git rm -q --cached -f $f; git add -N $f",
  "rm -f $f; git checkout -q -- $f",
];
const ATTRIBUTES = [
  "",
  "text",
  "-text",
  "text=auto",
  "eol=crlf",
  "text=auto eol=crlf",
  "binary",
  "crlf",
  "!text",
];
const NAMES = Array.from({ length: 12 }, (_, index) => `f${index}`);

const scenario = fc.record({
  autocrlf: fc.constantFrom("false", "true", "input"),
  fileMode: fc.boolean(),
  rootAttribute: fc.constantFrom(...ATTRIBUTES),
  files: fc.tuple(
    ...NAMES.map(() =>
      fc.tuple(fc.constantFrom(...ATTRIBUTES), fc.array(fc.constantFrom(...CHANGES), { maxLength: 3 })),
    ),
  ),
});

test.each(generateSamples(scenario, 12))("generated changes agree with git status: %#", (sample) => {
  const { cwd, writeFile, runShell, openRepository } = createGitFixture();
  for (const name of NAMES) writeFile(`files/${name}`, "a\nb\n");
  writeFile(".gitattributes", `files/* ${sample.rootAttribute}\n`);
  writeFile(
    "files/.gitattributes",
    sample.files.map(([text], index) => `${NAMES[index]} ${text}\n`).join(""),
  );
  // A change may fail after an earlier one.
  const changes = sample.files.flatMap(([, scripts], index) =>
    scripts.map((script) => `f=${NAMES[index]}; { ${script}; } || true`),
  );
  runShell(`exec 2> /dev/null; git add -A; git commit -qm Files; cd files
    git config core.autocrlf ${sample.autocrlf}; git config core.fileMode ${sample.fileMode}
    ${changes.join("\n")}`);
  const repository = openRepository();
  const paths = readdirSync(`${cwd}/files`).map((name) => `files/${name}`);
  const actual = paths.map((path) => [path, repository.getFileState(path)]);
  const lines = runShell("git status --porcelain -z -uall --no-renames 2> /dev/null").split("\0");
  const getExpectedState = (path: string): string => {
    const status = lines.findLast((line) => line.slice(3) === path)?.slice(0, 2);
    return !status ? "committed" : status === "??" ? "untracked" : status[1] === " " ? "staged" : "modified";
  };
  expect(actual, JSON.stringify(sample)).toEqual(paths.map((path) => [path, getExpectedState(path)]));
});

const COMMIT = "git add -A 2> /dev/null; git commit -qm Next";
/** Makes the stat data in the index trustworthy. */
const REFRESH = "touch -t 200001010000 file; git status > /dev/null 2>&1";
/** Like Git LFS, it keeps a copy of the content and prints a pointer to it. */
const LFS_FILTER = `id=$(sha256sum file | cut -c 1-64)
  directory=.git/lfs/objects/$(echo $id | cut -c 1-2)/$(echo $id | cut -c 3-4); mkdir -p $directory; cp file $directory/$id
  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize 4\\n' $id > .git/pointer
  git config filter.lfs.clean 'cat > /dev/null; cat .git/pointer'; echo 'file filter=lfs' > .gitattributes`;
const RESET_SIZE = "git read-tree HEAD";

test.each([
  [
    "unknown",
    "a filter drops a line",
    `git config filter.a.clean 'sed 1d'; echo 'file filter=a' > .gitattributes; ${COMMIT}; ${REFRESH}`,
  ],
  [
    "committed",
    "a filter changes nothing",
    `git config filter.a.clean cat; echo 'file filter=a' > .gitattributes; ${COMMIT}; ${REFRESH}`,
  ],
  ["committed", "LFS has it", `${LFS_FILTER}; ${COMMIT}; ${REFRESH}`],
  ["committed", "LFS has it and it was touched", `${LFS_FILTER}; ${COMMIT}; touch file`],
  ["unknown", "LFS lacks it", `${LFS_FILTER}; ${COMMIT}; ${REFRESH}; rm -r .git/lfs`],
  ["unknown", "it differs from the copy in LFS", `${LFS_FILTER}; ${COMMIT}; printf 'c\\nd\\n' > file`],
  ["modified", "git does not convert its CRLF", `${COMMIT}; printf 'a\\r\\nb\\r\\n' > file; ${RESET_SIZE}`],
  [
    "committed",
    "git converts its CRLF",
    `${COMMIT}; printf 'a\\r\\nb\\r\\n' > file; ${RESET_SIZE}; git config core.autocrlf on`,
  ],
  [
    "modified",
    "git takes it for binary",
    `printf '\\1\\n' > file; ${COMMIT}; printf '\\1\\r\\n' > file; ${RESET_SIZE}; git config core.autocrlf on`,
  ],
  ["modified", "it is empty and intended to be added", ": > file; git add -N file"],
])("a file is %s if %s", (expected, _name, script) => {
  expect(createGitFixture(`printf 'a\\nb\\n' > file; ${script}`).openRepository().getFileState("file")).toBe(
    expected,
  );
});

test("a file behind a link to a directory is deleted", () => {
  const repository = createGitFixture("mv src other; ln -s other src").openRepository();
  expect(repository.listTrackedFiles((path) => path === "src/a.js")).toEqual([
    { path: "src/a.js", worktreeState: "deleted" },
  ]);
});

test("a sparse index lists the files of its directories", () => {
  const { runShell, openRepository } = createGitFixture(
    "echo 2 > far/deep/b; git commit -qam Second; git sparse-checkout set --cone --sparse-index src; mkdir -p far/deep; echo 3 > far/deep/b",
    { "far/deep/b": "1\n", "far/c": "1\n" },
  );
  const repository = openRepository();
  expect([...repository.compareIndex("HEAD")!]).toEqual([]);
  expect([...repository.compareIndex("HEAD~")!]).toEqual([["far/deep/b", true]]);
  expect(["src/a.js", "far/deep/b", "far/new"].map((path) => repository.getFileState(path))).toEqual([
    "committed",
    "modified",
    "untracked",
  ]);
  expect(runShell("git status --porcelain 2> /dev/null")).toBe(" M far/deep/b\n");
});

test.each([
  ["git -C sub commit -q --allow-empty -m Second; git add sub", []],
  ["git rm -q --cached sub", []],
  ["git rm -q --cached sub; rm -rf sub; echo 1 > sub", [["sub", true]]],
  [
    "git rm -q --cached sub; mv sub other; echo 1 > sub; git add sub; git commit -qm File; rm sub; mv other sub; git rm -q --cached sub; git add sub",
    [["sub", true]],
  ],
])("after %s, a checkout of HEAD replaces %j", (script, expected) => {
  const { openRepository } = createGitFixture(`{ git clone -q . sub; ${COMMIT}; ${script}; } 2> /dev/null`);
  expect([...openRepository().compareIndex("HEAD")!]).toEqual(expected);
});
