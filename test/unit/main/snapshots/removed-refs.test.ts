import { expect, test } from "vitest";
import { describeRemovedRefs } from "../../../../main/core/restore-wording.ts";
import { createTestRepository } from "../../test-repository.ts";

const LIST_COMMANDS = {
  branch: "git branch --format='%(refname:short)' | grep -vx main",
  tag: "git tag",
  stash: "git stash list --format=%gs",
};

test.each([
  ["branch", "feature/a", true],
  ["branch", "it's-$(pwd);`pwd`&\"!", true],
  ["branch", "größe", true],
  ["branch", "-D", false],
  ["branch", "a\u202eb", false],
  ["branch", "@{-1}", false],
  ["tag", "v1.0", true],
  ["tag", "--delete", false],
  ["stash", "On main: it's $HOME's", true],
  ["stash", "-q", true],
  ["stash", "two\nlines", false],
] as const)("the displayed command brings back the %s %j", (kind, name, keepsName) => {
  const { home, runShell } = createTestRepository();
  const root = `${home}/it's a copy`;
  const commitId = runShell(`cp -a . "${root}"; cd "${root}"; echo 2 > README.md; git stash create`).trim();
  const [view] = describeRemovedRefs([{ kind, name, commitId, root }]);
  runShell(view.command);
  const expectedName = keepsName ? name : `restored-${commitId.slice(0, 8)}`;
  expect(runShell(`cd "${root}"; ${LIST_COMMANDS[kind]}`)).toBe(`${expectedName}\n`);
  expect(runShell(`cd "${root}"; git for-each-ref --format='%(objectname)'`)).toContain(commitId);
});

test("a ref without a valid commit id gets no command", () => {
  expect(describeRemovedRefs([{ kind: "branch", name: "a", commitId: "HEAD; pwd", root: "/p" }])).toEqual([]);
});
