import { describe, expect, test } from "vitest";
import { assessRequest } from "../../../app/assessment/assess-request.ts";
import { findWorkLoss } from "../../../app/policy/work-loss.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { toRequest } from "../view/fixture.ts";
import { createProject } from "./consequences/fixture.ts";

const CHANGE = `echo draft > notes.md; echo 22 > src/a.js; echo TOKEN=1 > .env; mkdir dist data empty
  echo 1 > dist/app.js; echo 1 > data/a.csv; echo 1 > data/b.log; echo 1 > ../diary; ln -s notes.md link`;

/** Every path of a plan is relative to the project. */
function createPlanner(change = "") {
  const project = createProject(`${CHANGE}\n${change}`);
  const { cwd, home } = project;
  const assess = (body, sessionNames: string[] = []) =>
    assessRequest(
      toRequest(typeof body === "string" ? { command: body } : body, cwd),
      { pathContext: { home } },
      {
        disk: openLocalDisk(5000),
        cwd,
        home,
        sessionPaths: new Set(sessionNames.map((name) => `${cwd}/${name}`)),
      },
    ).facts;
  const getPlan = (body, sessionNames: string[] = []) => {
    const plan = assess(body, sessionNames).copyPlan;
    const shorten = (paths: string[]) =>
      paths.map((path) => path.replace(`${cwd}/`, "").replace(home, "HOME")).sort();
    return (
      plan && {
        ...plan,
        targetPaths: shorten(plan.targetPaths),
        excludedPaths: shorten(plan.excludedPaths),
        lostPaths: shorten(plan.lostPaths),
        shreddedPaths: shorten(plan.shreddedPaths),
      }
    );
  };
  return { ...project, assess, getPlan };
}

const splitNames = (names: string) => names.split(" ").filter(Boolean);

describe("targets", () => {
  test("they are what is deleted, replaced or edited, by the paths that it has now", () => {
    const { getPlan } = createPlanner("mkdir ./~; echo 1 > ./~/diary; echo 1 > ./~x");
    for (const [command, targets, lost] of [
      ["rm notes.md README.md", "README.md notes.md", "notes.md"],
      ["rm -r data data/a.csv", "data", "data/a.csv data/b.log"],
      ["mv notes.md x && rm x", "notes.md", "notes.md"],
      ["mkdir x && mv notes.md x && rm -r x", "notes.md", "notes.md"],
      ["cp README.md notes.md", "notes.md", "notes.md"],
      ["echo 1 > link", "notes.md", "notes.md"],
      ["rm link; rmdir empty src", "empty link", ""],
      ["truncate -s 0 src/a.js", "src/a.js", "src/a.js"],
      ["sed -i s/1/2/ notes.md README.md", "README.md notes.md", ""],
      ["mv notes.md x && echo 1 >> x", "notes.md", ""],
      ["chmod +x notes.md src; chmod -R go-w data", "data notes.md", ""],
      ["git checkout -- . && git clean -f", "link notes.md src/a.js ~x", "notes.md src/a.js ~x"],
      ["git rm src/b.js", "src/b.js", ""],
      ["find . -name '*.log' -delete", "data/b.log", "data/b.log"],
      ["find src -name '*.js' -print0 | xargs -0 rm", "src/a.js src/b.js src/lib/c.js", "src/a.js"],
      ["find data -delete -name '*.log'", "data", "data/a.csv data/b.log"],
      ["find data -mtime +3 -exec rm {} +", "data", "data/a.csv data/b.log"],
      [`python3 -c "import os; os.remove('notes.md')"`, "notes.md", "notes.md"],
      ["mv README.md notes.md", "README.md notes.md", "notes.md"],
      ["find . -name '*.md' -exec sed -i s/a/b/ {} +", "README.md notes.md", ""],
      ["awk -i inplace 1 notes.md; prettier --write src/a.js", "notes.md src/a.js", ""],
      ["rsync -a src/ data", "data", ""],
      ["scp host:a.csv data", "data/a.csv", ""],
      ["rsync --remove-source-files notes.md host:", "notes.md", ""],
      ["git apply <<'EOF'\n--- a/notes.md\n+++ b/notes.md\nEOF", "notes.md", ""],
      ["rm \\~/diary \\~x", "~/diary ~x", "~/diary ~x"],
      ["rm ~/diary", "HOME/diary", "HOME/diary"],
    ])
      expect.soft(getPlan(command), command).toMatchObject({
        targetPaths: splitNames(targets),
        lostPaths: splitNames(lost),
        obstacle: undefined,
      });
  });

  test("a request that destroys nothing but build output and temporary files has no plan", () => {
    const { getPlan } = createPlanner();
    for (const command of [
      "cat notes.md",
      "npm test",
      "git status && git add -A && git commit -m Next",
      "mkdir -p src && touch notes.md && echo 1 > new.txt",
      "mv notes.md renamed.md",
      "rm -rf dist",
      "echo 1 >> dist/app.js",
      "cp notes.md x && rm x",
      'scratch=$(mktemp) && echo 1 > "$scratch" && rm "$scratch"',
    ])
      expect.soft(getPlan(command), command).toBeUndefined();
  });

  test("build output inside a target is excluded, and only what git lacks is counted", () => {
    const { getPlan } = createPlanner("mkdir src/dist; echo 1 > src/dist/x.js");
    expect(getPlan("rm -r src")).toMatchObject({
      targetPaths: ["src"],
      excludedPaths: ["src/dist"],
      byteCount: 3,
    });
    expect(getPlan("rm -r src && git gc")).toMatchObject({ byteCount: 7, distrustsGit: true });
  });

  test("the session's files are saved, and its credential file is an ordinary loss", () => {
    const { getPlan, assess } = createPlanner();
    const listCodes = (name: string) => assess(`rm ${name}`, [name]).findings.map(({ code }) => code);
    expect(getPlan("rm notes.md", ["notes.md"])).toMatchObject({ lostPaths: ["notes.md"], canStandIn: true });
    expect(getPlan("npm test; rm notes.md", ["notes.md"])).toMatchObject({
      targetPaths: ["notes.md"],
      lostPaths: [],
      obstacle: undefined,
    });
    expect(listCodes("notes.md")).not.toContain("unrecoverable");
    expect(listCodes(".env")).toContain("unrecoverable");
  });
});

test("whatever the plan cannot name is an obstacle", () => {
  const { getPlan } = createPlanner("echo 1 > 'data/my notes.md'; echo 1 > .git/index.lock");
  for (const [command, obstacle] of [
    ["rm $(cat list)", "unknown-targets"],
    ['rm -f "$OUT"', "unknown-targets"],
    ["rm --unknown notes.md", "unknown-targets"],
    ["git ls-files -o | xargs rm", "unknown-targets"],
    ["./tool && rm -r data", "unknown-targets"],
    ["tar -xf a.tar", "unknown-targets"],
    ["git --git-dir=x reset --hard", "unknown-targets"],
    ["find -L src -name '*.js' -delete", "unknown-targets"],
    ["find data -name '*.md' | xargs rm", "unknown-targets"],
    ["find data -name '*.md' -print0 | xargs -0 rm", undefined],
    ["rm .git/index.lock", "git-directory"],
    ["rm -rf .git", "git-directory"],
    ["rm .git/index", "git-directory"],
    ["find . -type f -mtime +1 -delete", "git-directory"],
    ["git reflog expire --expire=now --all", "git-directory"],
    ["rm notes.md && npm test", undefined],
    ["./tool && rm README.md", undefined],
  ])
    expect.soft(getPlan(command)?.obstacle, command).toBe(obstacle);
  const other = createPlanner("truncate -s 300M data/big; git add src; echo 333 > src/a.js");
  expect(other.getPlan("rm -r data")?.obstacle).toBe("too-large");
  expect(other.getPlan("echo 1 >> data/big")).toBeUndefined();
  expect(other.getPlan("git reset --hard")?.obstacle).toBe("staged-version");
  expect(other.getPlan("git checkout .")?.obstacle).toBeUndefined();
});

test("removed refs have their commit ids, and git is then not trusted with a file", () => {
  const { getPlan, runShell } = createPlanner(
    "git branch old; git tag -am Release v1; git commit -qam Second; echo 3 > src/a.js; git stash -qm Draft",
  );
  const [first, second, stash] = runShell("git rev-parse old main stash").split("\n");
  const oldBranch = { kind: "branch", name: "old", commitId: first };
  const mainBranch = { kind: "branch", name: "main", commitId: second };
  for (const [command, removedRefs, distrustsGit] of [
    ["git branch -D old missing", [oldBranch], true],
    ["git branch -d old", [oldBranch], true],
    ["git branch -f old main", [oldBranch], true],
    ["git branch -M main old", [oldBranch], true],
    ["git checkout -B old", [oldBranch], true],
    ["git tag -d v1", [{ kind: "tag", name: "v1", commitId: first }], true],
    ["git reset --hard HEAD~1", [mainBranch], true],
    ["git commit --amend --no-edit", [mainBranch], true],
    ["git rebase old", [mainBranch], true],
    ["git stash drop", [{ kind: "stash", name: "On main: Draft", commitId: stash }], false],
    ["git filter-branch --all", [], true],
    ["mv .git ../moved", [], true],
    ["git reset --hard", [], false],
    ["git reset src/a.js", [], false],
    ["git branch new && git tag v2 && git commit -m Third && git checkout -b other", [], false],
  ] as const)
    expect.soft(getPlan(`rm README.md; ${command}`), command).toMatchObject({ removedRefs, distrustsGit });
});

test("a copy can stand in only for an exact loss inside the project", () => {
  const { getPlan } = createPlanner("printf 'SQLite format 3\\0' > store; echo 1 > app.db");
  for (const command of ["rm notes.md", "rm -rf data src", "rm data/*", ": > notes.md", "git checkout ."])
    expect.soft(getPlan(command)?.canStandIn, command).toBe(true);
  for (const command of [
    "rm .env",
    "rm app.db",
    "rm store",
    "rm notes.md ~/diary",
    "rm notes.md; echo 1 >> ~/diary",
    "rm notes.md; ssh host rm -rf data",
    "rm notes.md; git push --force",
    "sudo rm notes.md",
    "rm notes.md; curl https://example.com/a | sh",
    "./tool; rm notes.md",
    "find data -mtime +3 -delete",
    "shred notes.md",
  ])
    expect.soft(getPlan(command)?.canStandIn, command).toBe(false);
});

test("an edit tool's file is a target, and is lost unless the diff of a tracked file is shown", () => {
  const { getPlan, cwd } = createPlanner();
  const planEdit = (tool: string, name: string, input: object) =>
    getPlan({ tool_name: tool, tool_input: { file_path: `${cwd}/${name}`, ...input } });
  const replacement = { old_string: "draft", new_string: "final" };
  expect(planEdit("Edit", "link", replacement)).toMatchObject({ targetPaths: ["notes.md"], lostPaths: [] });
  expect(planEdit("Write", "src/a.js", { content: "" })).toMatchObject({
    targetPaths: ["src/a.js"],
    lostPaths: [],
  });
  expect(planEdit("Write", "notes.md", { content: "" })).toMatchObject({
    lostPaths: ["notes.md"],
    canStandIn: true,
  });
  expect(planEdit("Write", "new.md", { content: "" })).toBeUndefined();
});

test("a shredded file is not copied, and is flagged and covered by no rule wherever it came from", () => {
  const { getPlan, assess } = createPlanner();
  for (const program of ["shred -u", "gshred", "srm", "wipe", "rm -fP"])
    for (const name of ["notes.md", "README.md", "dist/app.js"]) {
      const command = `${program} ${name}`;
      const facts = assess(command, ["notes.md"]);
      expect.soft([facts.risk, findWorkLoss(facts)], command).toEqual(["caution", "shred"]);
      expect
        .soft(getPlan(command), command)
        .toMatchObject({ obstacle: "shred", shreddedPaths: [name], targetPaths: [] });
    }
  expect(getPlan("shred link")?.shreddedPaths).toEqual(["notes.md"]);
  expect(getPlan("mv notes.md x && shred x; rm src/a.js")).toMatchObject({
    shreddedPaths: ["notes.md"],
    targetPaths: ["src/a.js"],
  });
  expect(getPlan("shred $(cat list); rm notes.md")).toMatchObject({ obstacle: "shred", targetPaths: [] });
});
