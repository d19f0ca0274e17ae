import { expect, test } from "vitest";
import { createProject } from "./fixture.ts";
import { STATEMENTS } from "./regression-cases.ts";

test.each(STATEMENTS)("the card accounts for %s", (_kind, change, cases) => {
  const { inspect } = createProject(change);
  for (const [command, text] of Object.entries(cases))
    expect.soft(inspect(command).text, command).toContain(text);
});

test("a git command that discards nothing gets no statement", () => {
  const { inspect } = createProject("echo mine > src/a.js");
  const subcommands = [
    "worktree add ../next",
    "worktree prune",
    "stash",
    "submodule init",
    "checkout -b next",
    "reset HEAD",
  ];
  for (const command of [
    "git reset --help",
    "git worktree remove -h",
    "git stash",
    ...subcommands.map((text) => `cd "$1" && git ${text}`),
  ])
    expect.soft(inspect(command).text, command).toBe("");
});

test("an ordinary command gets no caution from a command that cannot affect it", () => {
  const { inspect } = createProject("echo 1 > a.jpg");
  for (const command of [
    'for name in *.jpg; do mv "$name" "old_$name"; done',
    "git init next && /opt/missing/tool",
  ])
    expect.soft(inspect(command).warnings, command).toEqual([]);
  expect(inspect("yes | rm -i README.md").text).toContain("Git can restore it.");
});
