import { expect, test } from "vitest";
import { toManifest } from "../scripts/fixture.ts";
import { createProject } from "./fixture.ts";

const CHANGE = "echo draft > notes.md; echo 22 > src/a.js; mkdir dist";

test("changes that the preceding command saves are not reported as lost", () => {
  const { inspect } = createProject(CHANGE);
  for (const command of [
    "git stash && git reset --hard",
    "git stash push -m draft && git checkout -- src",
    "git commit -am draft && git restore .",
    "git add -A && git commit -m draft && git reset --hard HEAD",
  ])
    expect
      .soft(inspect(command), command)
      .toMatchObject({ warnings: [], text: expect.stringContaining("has saved") });
  for (const command of [
    "git stash; git reset --hard",
    "git stash || git reset --hard",
    "git stash push README.md && git reset --hard",
    "git stash --keep-index && git reset --hard",
    "git stash list && git reset --hard",
    "git stash && git stash pop && git reset --hard",
    "git -C .. stash && git reset --hard",
    "git commit -m draft && git reset --hard",
  ])
    expect.soft(inspect(command).text, command).toContain("cannot restore the changes to src/a.js");
  expect(inspect("git commit -am draft && git reset --hard HEAD~1").warnings).toEqual(["git-discard"]);
  expect(inspect("git stash -u && git clean -fd").text).not.toContain("cannot restore");
  expect(inspect("git add . && git commit -m draft && git clean -fd").text).toContain(
    "has saved changes: no files",
  );
  expect(inspect("git stash -u && git clean -fdx").warnings).toContain("git-discard");
  expect(inspect("git stash && git clean -fd").text).toContain("cannot restore notes.md");
  expect(inspect("git stash && git stash drop").text).toBe(
    "What git would discard could not be established.",
  );
});

const DRAFT_CHANGE = `${CHANGE}; echo 33 > src/b.js; git add src/b.js; echo KEY=1 > .env; echo rows > shop.db`;

test.each([
  "git commit -am draft && rm src/a.js",
  "git commit -qam draft && git push && rm -f src/a.js src/b.js",
  "git commit --amend --no-edit -a && echo new > src/a.js",
  "git commit -m draft src/a.js && cp README.md src/a.js",
  "git commit -m draft && rm src/b.js",
  "git add . && git commit -m draft && rm notes.md src/a.js",
  "git add notes.md && git commit -m draft && rm notes.md",
  `git add -A && git commit -m "$(cat <<'END'\nDraft\nEND\n)" && git log -1 && git reset --hard`,
  "git checkout -b backup && git add -A && git commit -m draft && git checkout main && git reset --hard",
  "cd src && git commit -am draft >/dev/null 2>&1 && rm a.js",
  "git -C src stash && git pull && rm src/a.js",
  "git stash push -m draft -- src/a.js && rm src/a.js",
  "git stash save draft && rm src/a.js",
  "git stash -u && rm notes.md",
  "git add -A && git commit -m draft && git reset --hard && git clean -fd",
  "git stash --all && rm shop.db",
  "npm test; git stash && echo 1 > src/a.js && echo 2 > src/b.js",
])("%s loses nothing", (command) => {
  const { text, warnings } = createProject(DRAFT_CHANGE).inspect(command);
  expect(warnings).toEqual([]);
  expect(text).not.toContain("cannot restore");
});

test("a loss is reported unless an earlier command is certain to have saved that file", () => {
  const { inspect } = createProject(DRAFT_CHANGE);
  for (const command of [
    "git commit -am draft; rm src/a.js",
    "git commit -am draft || rm src/a.js",
    "true || git commit -am draft && rm src/a.js",
    "git commit -am draft && true || rm src/a.js",
    "git commit -am draft | cat && rm src/a.js",
    "! git commit -am draft && rm src/a.js",
    "git commit -m draft && rm src/a.js",
    "git commit -am draft --dry-run && rm src/a.js",
    "git commit -am $MESSAGE && rm src/a.js",
    "git commit -am draft && rm notes.md",
    "git add -u && git commit -m draft && rm notes.md",
    "git add -A && git commit -m draft && rm .env",
    "git add -A && git commit -m draft README.md && rm src/a.js && git reset",
    "git add -A; git commit -m draft && rm notes.md",
    "git add -n . && git commit -m draft && rm notes.md",
    "cd src && git add . && git commit -m draft && rm ../notes.md",
    "git add -A && git restore --staged notes.md && git commit -m draft && rm notes.md",
    "git rm --cached src/a.js; git commit -am draft && rm src/a.js",
    "echo notes.md >> .gitignore && git add -A && git commit -m draft && rm notes.md",
    "mv src/a.js moved.js && git commit -am draft && rm moved.js",
    "git commit -am draft && git reset HEAD~1 && rm src/a.js",
    "git commit -am draft && echo more >> src/a.js && rm src/a.js",
    "git commit -am draft && ./generate && rm src/a.js",
    "git commit -am draft && rm -rf .git && rm src/a.js",
    "git stash && rm notes.md",
    "git stash -u && rm .env",
    "git stash && git stash pop && rm src/a.js",
    "git stash && (git stash pop; rm src/a.js)",
    "git stash && rm src/a.js && git stash drop",
    "git() { :; }; git stash && rm src/a.js",
    "GIT_DIR=../other git stash && rm src/a.js",
  ])
    expect.soft(inspect(command).warnings, command).toContain("unrecoverable");
});

test.each(["--assume-unchanged", "--skip-worktree"])("git saves no change to a file with %s", (option) => {
  const { inspect } = createProject(`git update-index ${option} src/a.js; ${CHANGE}`);
  expect(inspect("git commit -am draft && rm src/a.js").warnings).toEqual(["unrecoverable"]);
});

test("a commit saves nothing in a nested repository", () => {
  const { inspect } = createProject("git init -q inner; echo draft > inner/notes.md");
  const command = "git add -A && git commit -m draft && rm inner/notes.md";
  expect(inspect(command).warnings).toEqual(["unrecoverable"]);
});

test("a followed script sees what the request has changed before it", () => {
  const scripts = { clean: "rm -rf dist", ship: "git push origin HEAD", save: "echo {} > out.json" };
  const { inspect } = createProject(CHANGE, { "package.json": toManifest(scripts) });
  expect(inspect("mv notes.md dist/ && npm run clean").warnings).toContain("unrecoverable");
  expect(inspect("npm run clean && mv notes.md dist/").warnings).toEqual([]);
  expect(inspect("git checkout -b topic && npm run ship").text).toContain("branch topic");
  expect(inspect("npm run ship && git checkout -b topic").text).toContain("branch main");
  expect(inspect("ln -s notes.md out.json && npm run save").warnings).toContain("unrecoverable");
});

test("a script that the request writes and runs has each finding once", () => {
  const { card } = createProject(CHANGE).inspect(
    "cat > a.sh <<'END'\nrm notes.md\ngit push --force\nEND\nbash a.sh",
  );
  const codes = card.findings.filter(({ severity }) => severity !== "note").map(({ code }) => code);
  expect(codes.sort()).toEqual(["git-remote", "unrecoverable"]);
});

test("a package script replaces the program of the same name", () => {
  const { inspect } = createProject(CHANGE, {
    "package.json": toManifest({ rimraf: "echo", prisma: "prisma" }),
  });
  expect(inspect("pnpm rimraf ~")).toMatchObject({ warnings: [], text: "" });
  expect(
    inspect("yarn prisma migrate reset").card.findings.filter(({ code }) => code === "database"),
  ).toHaveLength(1);
  for (const command of [
    "pnpm exec rimraf ~",
    "rm package.json; pnpm rimraf ~",
    "pnpm rimraf $(rm -rf ~)",
    "pnpm rimraf a; rimraf ~",
    "cd ..; pnpm rimraf ~",
  ])
    expect.soft(inspect(command).warnings, command).toContain("delete-vital");
});
