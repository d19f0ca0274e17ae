import { lstatSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../../app/text/errors.ts";
import {
  createGitContentFinder,
  MAX_GIT_FILE_BYTES,
  readGitContent,
} from "../../../../main/snapshots/git-content.ts";
import { createTestRepository } from "../../test-repository.ts";

const findContent = (path: string) => createGitContentFinder(Date.now() + 60_000)(path, lstatSync(path));

/** Gives the file an old time and records it, so that its index entry is clean and not racy. */
const REFRESH = "touch -t 202001010000 file; git add file";
const CHECK_OUT = `rm file; git checkout -q file; ${REFRESH}`;
const EDIT = "sed -i s/line/LINE/ file";
const ROT13 = "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'";
const CLONE = "git config uploadpack.allowfilter true; git clone -qn --filter=blob:none file://$PWD clone";

const CASES: [name: string, script: string, isHeld: boolean, path?: string][] = [
  ["committed", REFRESH, true],
  ["touched", "touch file", true],
  [
    "packed as a delta",
    "echo more >> file; git commit -qam 2; git revert -n HEAD; git commit -qm 3; git gc -q",
    true,
  ],
  ["with a split index", "git update-index --split-index", true],
  ["with a text attribute and no CRLF", `echo '* text=auto' > .gitattributes; ${REFRESH}`, true],
  ["modified", EDIT, false],
  [
    "modified with its time kept",
    `${REFRESH}; printf L | dd of=file conv=notrunc 2>&1; touch -t 202001010000 file`,
    false,
  ],
  ["staged only", `${EDIT}; ${REFRESH}`, false],
  ["untracked", "cp file other", false, "other"],
  ["assumed unchanged", `git update-index --assume-unchanged file; ${EDIT}`, false],
  ["with skip-worktree", `git update-index --skip-worktree file; ${EDIT}`, false],
  ["on an unborn branch", "git checkout -q --orphan new", false],
  ["detached at a branch", "git checkout -q --detach", true],
  ["detached below a branch", `${EDIT}; git commit -qam 2; git checkout -q HEAD~`, true],
  [
    "detached at a packed tag",
    `git checkout -q --detach; ${EDIT}; git commit -qam 2; git tag -am v v; git gc -q`,
    true,
  ],
  ["committed on a detached HEAD", `git checkout -q --detach; ${EDIT}; ${REFRESH}; git commit -qm 2`, false],
  ["unchanged by a detached commit", "git checkout -q --detach; git commit -qm 2 --allow-empty", true],
  [
    "under a branch that has been reset",
    `${EDIT}; git commit -qam 2; git gc -q; git checkout -q --detach; git branch -f main HEAD~`,
    false,
  ],
  ["converted by core.autocrlf", `git config core.autocrlf true; ${CHECK_OUT}`, false],
  [
    "converted by a former setting",
    `git config core.autocrlf true; ${CHECK_OUT}; git config core.autocrlf false`,
    false,
  ],
  ["converted by eol", `echo 'file eol=crlf' > .gitattributes; ${CHECK_OUT}`, false],
  ["converted by ident", `echo 'file ident' > .gitattributes; ${CHECK_OUT}`, false],
  [
    "converted by an encoding",
    `echo 'file working-tree-encoding=IBM037' > .gitattributes; ${CHECK_OUT}`,
    false,
  ],
  ["converted by a filter", `${ROT13}; echo 'file filter=rot' > .gitattributes; ${CHECK_OUT}`, false],
  ["missing from a partial clone", `${CLONE}; cp file clone/file`, false, "clone/file"],
  ["fetched by a partial clone", `${CLONE}; git -C clone checkout -q main`, true, "clone/file"],
  ["in a linked worktree", "git worktree add -q ../linked", true, "../linked/file"],
  ["in a nested repository", "git clone -q . nested", true, "nested/file"],
  ["in a submodule", "git -c protocol.file.allow=always submodule -q add $PWD sub", true, "sub/file"],
  [
    "in a SHA-256 repository",
    "git init -q --object-format=sha256 new; cp file new; cd new; git add file; git commit -qm 1",
    true,
    "new/file",
  ],
];

describe.each([
  ["small", 100],
  ["large", 5000],
])("a %s file", (_size, lineCount) => {
  const text = `${Array.from({ length: lineCount }, (_, index) => `line ${index}\n`).join("")}$Id$\n`;

  test.each(CASES)("%s", (_name, script, isHeld, relativePath = "file") => {
    const { cwd, runShell } = createTestRepository({ file: text });
    runShell(`exec 2>&1; ${script}`);
    const path = `${cwd}/${relativePath}`.replace("/project/..", "");
    const content = findContent(path);
    expect(content !== undefined).toBe(isHeld);
    if (content) expect(readGitContent(content).equals(readFileSync(path))).toBe(true);
  });
});

test("a file that is too large to read back whole is left to be copied", () => {
  const { cwd } = createTestRepository({
    limit: Buffer.alloc(MAX_GIT_FILE_BYTES),
    over: Buffer.alloc(MAX_GIT_FILE_BYTES + 1),
  });
  expect(readGitContent(findContent(`${cwd}/limit`)!).length).toBe(MAX_GIT_FILE_BYTES);
  expect(findContent(`${cwd}/over`)).toBeUndefined();
});

test.each([
  ["pruned", "rm -f $OBJECT"],
  ["truncated", "rm -f $OBJECT; : > $OBJECT"],
  ["replaced by another", "cp -f .git/objects/$(git rev-parse HEAD:src/a.js | sed 's,..,&/,') $OBJECT"],
  ["deleted with its repository", "rm -rf .git"],
])("reading an object that was %s fails", (_name, script) => {
  const { cwd, runShell } = createTestRepository();
  const content = findContent(`${cwd}/README.md`)!;
  runShell(`OBJECT=.git/objects/${content.objectId.replace(/../, "$&/")}; ${script}`);
  expect(() => readGitContent(content)).toThrow(InputError);
});
