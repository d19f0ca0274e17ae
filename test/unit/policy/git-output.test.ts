import { spawnSync } from "node:child_process";
import { describe, expect, test, vi } from "vitest";
import { isReadOnlyCommand, mayPrintGitCredentials } from "../../../app/policy/read-only.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { createTestRepository } from "../test-repository.ts";
import { isAllowedBySmartMode } from "./project.ts";

const SECRET = "made-up-password";
const ADD_SECRET = `echo ${SECRET} > .env`;
const COMMIT = "git add -A && git commit -qm Next";
const EDIT_SOURCE = `echo 2 >> src/a.js && ${COMMIT}`;

function createRepository(script: string) {
  const repository = createTestRepository();
  repository.runShell(script);
  vi.stubEnv("HOME", repository.home);
  vi.stubEnv("XDG_CONFIG_HOME", "");
  const workspace = openWorkspace(
    repository.cwd,
    openLocalDisk(Infinity, () => 0),
  )!;
  const isAllowed = (command: string): boolean => isAllowedBySmartMode(command, workspace);
  const printsSecret = (command: string): boolean => {
    const env = { HOME: repository.home, PATH: process.env.PATH };
    return spawnSync("sh", ["-c", command], { cwd: repository.cwd, env }).stdout.includes(SECRET);
  };
  return { ...repository, workspace, isAllowed, printsSecret };
}

/** Git must really print the secret for each of `leaking`, and for none of `allowed`. */
const SCENARIOS: Record<string, { script: string; leaking: string[]; allowed: string[] }> = {
  "was untracked": {
    script: `${ADD_SECRET} && ${COMMIT} && git rm -q --cached .env`,
    leaking: [
      "git diff --cached",
      "git diff HEAD",
      "git show",
      "git grep made HEAD",
      "git grep -- made HEAD",
    ],
    allowed: [
      "git diff",
      "git diff --cached src",
      "git diff --cached --stat",
      "git grep made",
      "git show HEAD^",
    ],
  },
  "is stashed": {
    script: `${ADD_SECRET} && echo 2 >> src/a.js && git stash -qu`,
    leaking: [
      "git show 'stash^3'",
      "git stash show -p --include-untracked",
      "git log -p --all",
      "git log -p stash",
    ],
    allowed: ["git show HEAD", "git stash list", "git stash show --stat", "git diff HEAD 'stash@{0}'"],
  },
  "was deleted three commits ago": {
    script: `${ADD_SECRET} && ${COMMIT} && git tag -am Old old && rm .env && ${COMMIT} && ${EDIT_SOURCE} && ${EDIT_SOURCE} && git gc -q`,
    leaking: [
      "git log -p",
      "git log -p -3",
      "git show -3",
      "git show old",
      "git log -p -1 --skip 2",
      "git log -p -1 --diff-filter D",
      "git log -p --date short",
      "git diff old",
      "git diff old...HEAD",
      "git show old..HEAD",
      "git log -p -1 -- '*env'",
      "git log -p -- . ':!src'",
      "git -C src log -p -- ..",
    ],
    allowed: [
      "git log -p -2",
      "git show HEAD",
      "git diff HEAD~3 -- src",
      "git log -p HEAD~2..",
      "git log -p src",
      "git diff origin/main...HEAD",
      "git cat-file -p HEAD",
    ],
  },
  "is tracked and unchanged": {
    script: `echo ${SECRET} > .env.test && ${COMMIT} && git checkout -qb topic && ${EDIT_SOURCE} && echo 3 >> src/a.js`,
    leaking: ["git grep made", "git log -p", "git show main", "git cat-file -p HEAD:.env.test"],
    allowed: [
      "git diff",
      "git diff HEAD",
      "git diff main...HEAD",
      "git show",
      "git log -p main..topic",
      "git grep -l made",
      "git -C src grep made",
    ],
  },
  "is tracked and modified": {
    script: `mkdir docs && echo 1 > docs/.env.test && git branch docs && ${COMMIT} && echo ${SECRET} > docs/.env.test`,
    leaking: ["git diff", "git diff HEAD", "git diff docs/", "git diff '*.test'", "git diff --stat -p"],
    allowed: ["git diff --cached", "git diff -- src", "git diff --name-only"],
  },
  "was renamed": {
    script: `${ADD_SECRET} && ${COMMIT} && git mv .env notes.txt && ${COMMIT} && echo 1 >> notes.txt && ${COMMIT}`,
    leaking: ["git show HEAD^ -- notes.txt", "git log -p --follow notes.txt", "git diff HEAD~2 -- notes.txt"],
    allowed: ["git log -p -- src"],
  },
  "is in a directory of credentials": {
    script: `mkdir .docker && echo ${SECRET} > .docker/config.json && ${COMMIT} && git tag tree HEAD:.docker && git tag blob HEAD:.docker/config.json`,
    leaking: [
      "cd .docker && git show HEAD:./config.json",
      "cd src && git show HEAD:.docker/config.json",
      "git show tree:config.json",
      "git show --stat blob",
      "git cat-file -p blob",
      "git grep made tree",
    ],
    allowed: ["cd src && git show HEAD:src/a.js", "git -C src show HEAD:./a.js", "git blame src/a.js"],
  },
  "is behind a replace ref": {
    script: `git checkout -qb other && ${ADD_SECRET} && ${COMMIT} && git checkout -q main && ${EDIT_SOURCE} && git replace main other`,
    leaking: ["git show"],
    allowed: ["git log --oneline"],
  },
  "is in the first commit of a shallow clone": {
    script: `${ADD_SECRET} && ${COMMIT} && ${EDIT_SOURCE} && git rev-parse HEAD > .git/shallow`,
    leaking: ["git show"],
    allowed: ["git show -- src"],
  },
};

describe.each(Object.entries(SCENARIOS))(
  "a credential file that %s",
  (_name, { script, leaking, allowed }) => {
    test("is never printed unasked", () => {
      const { isAllowed, printsSecret } = createRepository(script);
      expect(leaking.filter((command) => !printsSecret(command) || isAllowed(command))).toEqual([]);
      expect(allowed.filter((command) => printsSecret(command) || !isAllowed(command))).toEqual([]);
    });
  },
);

test.each(["true", "git gc -q"])("asks about a blob id, and allows a commit id, after `%s`", (script) => {
  const { isAllowed, runShell } = createRepository(
    `${ADD_SECRET} && ${COMMIT} && ${EDIT_SOURCE} && ${script}`,
  );
  const [blobId, commitId] = runShell("git rev-parse HEAD:.env HEAD").split("\n");
  for (const id of [blobId, blobId.slice(0, 7), blobId.toUpperCase(), `v1-2-g${blobId.slice(0, 7)}`])
    for (const prefix of [
      "git show",
      "git show -s",
      "git cat-file -p",
      "git diff HEAD:README.md",
      "git grep made",
    ])
      expect(isAllowed(`${prefix} ${id}`), `${prefix} ${id}`).toBe(false);
  expect(isAllowed(`git show ${commitId.slice(0, 7)}`)).toBe(true);
  expect(isAllowed(`git show ${commitId.slice(0, 7)}^`)).toBe(false);
});

test("a proof does not hold after a command that may change the repository", () => {
  const { workspace, isAllowed } = createRepository(ADD_SECRET);
  const command = { program: "git", args: ["diff", "--cached"], cwd: workspace.root, workspace };
  const chained = { ...command, precedingOperator: "&&" } as const;
  const earlierCommands = [{ program: "git", args: ["add", "-A"] }];
  expect(isAllowed("git status && git diff --cached")).toBe(true);
  expect(isReadOnlyCommand(chained)).toBe(false);
  expect(mayPrintGitCredentials({ ...chained, earlierCommands })).toBe(true);
  expect(mayPrintGitCredentials(command)).toBe(false);
});

test("asks about a patch of a repository that contains the project", () => {
  const { cwd } = createRepository("true");
  expect(isAllowedBySmartMode("git show", openWorkspace(`${cwd}/src`)!)).toBe(false);
});

test("asks once the timeout is exceeded", () => {
  const { isAllowed, workspace } = createRepository("true");
  let now = 0;
  for (const command of ["git log -p", "grep -r cart ."]) {
    expect(isAllowed(command)).toBe(true);
    expect(isAllowedBySmartMode(command, workspace, () => (now += 100))).toBe(false);
  }
});
