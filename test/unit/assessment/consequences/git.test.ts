import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";
import { createProject } from "./fixture.ts";

const CHANGES = `echo changed > src/b.js; echo staged > src/a.js; git add src/a.js; echo 1 > notes.md; echo 1 > .env
  mkdir drafts dist; echo 1 > drafts/one; echo 1 > dist/app.js`;
const REMOTE = `git remote add origin https://me:hunter2@example.com/shop.git; git remote add fork git@example.org:me/shop
  git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main; git tag v1; git checkout -qb fix`;

function expectStatements({ inspect }, cases) {
  for (const [command, text] of cases) expect.soft(inspect(command).text, command).toContain(text);
}

test("a discarding command names the changes that it loses", () => {
  const project = createProject(CHANGES);
  expectStatements(project, [
    [
      "git reset --hard",
      "5 files, 2 with uncommitted changes. Git cannot restore the changes to src/a.js, src/b.js.",
    ],
    ["git checkout -f", "2 with uncommitted changes"],
    ["git switch --discard-changes main", "2 with uncommitted changes"],
    ["git checkout src/", "3 files, 1 with uncommitted changes. Git cannot restore the changes to src/b.js."],
    ["git checkout HEAD src", "3 files, 2 with uncommitted changes"],
    ["git checkout -- README.md", "1 file, none with uncommitted changes"],
    ["git restore '*.js'", "3 files, 1 with"],
    ["git restore src/*.js", "2 files, 1 with"],
    ["git restore . ':!src/b.js'", "4 files, none with"],
    ["git restore -SW src", "2 with uncommitted changes"],
    ["git -C src/lib checkout .", "1 file, none with"],
    ["cd src/lib && git restore :/", "src/b.js"],
    ["git rm -rf src", "3 files, 2 with uncommitted changes"],
    ["git restore $(cat list)", "could not be established"],
    ["git --git-dir=other reset --hard", "could not be established"],
    ["git clean -f", "Git cannot restore notes.md."],
    ["git clean -fd", "Git cannot restore notes.md, drafts/one."],
    ["git clean -fd -e drafts", "Git cannot restore notes.md."],
    ["git clean -fdx", ".env, notes.md, drafts/one. Ignored build output, not counted: dist."],
    ["git clean -fdX", "Git cannot restore .env."],
    ["git clean -f drafts", "Git cannot restore drafts/one."],
    ["rm src/a.js", "restore it from the index"],
  ]);
  expect(project.inspect("git checkout src/").warnings).toEqual(["git-discard"]);
  for (const command of [
    "git checkout src/lib",
    "git checkout main",
    "git checkout -b src",
    "git restore --staged src",
    "git clean -n",
  ])
    expect(project.inspect(command).warnings, command).toEqual([]);
  expect(createProject().inspect("git reset --hard").warnings).toEqual(["git-discard"]);
});

test("a reset to another commit reports the untracked files that it replaces", () => {
  const project = createProject("git rm -q src/b.js; git commit -qm Second; echo new > src/b.js");
  expectStatements(project, [
    ["git reset --hard HEAD~1", "changes to src/b.js.\nMoves the branch main to HEAD~1."],
    ["git reset --hard", "none with uncommitted changes"],
  ]);
});

test("dropping a stash or removing a working tree says what it holds", () => {
  const project =
    createProject(`echo 5 > src/b.js; echo 1 > new.txt; git stash -qum first; echo 6 > src/a.js; git stash -q
    git worktree add -q ../other; cd ../other; echo 7 > README.md; git add README.md`);
  expectStatements(project, [
    ["git stash drop", "changes to 1 file, src/a.js."],
    ["git stash drop stash@{1}", "On main: first: changes to 2 files, src/b.js, new.txt."],
    ["git stash clear", "Drops 2 stashes."],
    ["git worktree remove --force ../other", "5 files, 1 with uncommitted changes. Git cannot restore"],
    ["git -C ../other reset --hard", "other/README.md"],
  ]);
});

test("a push names its branch and remote", () => {
  const project = createProject(REMOTE);
  expectStatements(project, [
    ["git push origin HEAD", "Pushes the branch fix to origin (https://example.com/shop.git)."],
    ["git push", "the branch fix to origin"],
    [
      "git push -f origin HEAD:main",
      "Force-pushes fix to the branch main on origin (https://example.com/shop.git). That is the default branch.",
    ],
    ["git push fork main", "fork (example.org:me/shop). That is probably the default branch."],
    ["git push origin :old", "Deletes the branch old from origin"],
    ["git push origin v1", "the tag v1"],
    ["git tag v2 && git push origin v2", "the ref v2"],
    ["git push --all", "every branch"],
    ["git checkout -b next && git push -u origin HEAD", "the branch next to"],
    ["git switch main && git push", "That is the default branch."],
    ['git push origin "$(git branch --show-current)"', "the branch fix"],
    ["git push origin $BRANCH", "could not be established"],
  ]);
  expect(project.inspect("git push").text).not.toMatch(/default|hunter2/);
  project.runShell("git config branch.fix.remote origin; git config branch.fix.merge refs/heads/main");
  expectStatements(project, [
    ["git push", "will refuse"],
    ["git -c push.default=upstream push", "That is the default branch."],
  ]);
  project.runShell("git config branch.fix.pushRemote fork");
  expectStatements(project, [["git push", "the branch fix to fork"]]);
});

test.each([
  ["loose objects", ""],
  ["index version 4", "git update-index --index-version 4"],
  [
    "packed objects and refs",
    "for i in 1 2 3 4; do echo x$i > many/f$i; git commit -qm $i many; done; git gc -q --aggressive; git reset -q --soft HEAD~2",
  ],
  ["stale stat data", "touch README.md src/lib/c.js"],
  ["an intent to add", "git add -N notes.md"],
  [
    "SHA-256",
    "rm -rf .git; git init -q --object-format=sha256; git add src many; git commit -qm First; echo 9 > src/b.js",
  ],
  ["no commit", "rm -rf .git; git init -q; git add src"],
  [
    "excludes",
    "echo notes.md > .git/info/exclude; echo one > ~/excludes; git config --global core.excludesFile '~/excludes'",
  ],
])("file states agree with git status: %s", (_name, change) => {
  const files = Object.fromEntries(
    Array.from({ length: 30 }, (_, index) => [`many/f${index}`, `${index}\n`]),
  );
  const { cwd, home, runShell } = createProject(
    `${CHANGES}; echo 4 > src/lib/é.js; git add src/lib\n${change}`,
    files,
  );
  const repository = openLocalDisk(5000).findRepository(cwd, home);
  const paths = runShell("find . -name .git -prune -o -type f -print")
    .trim()
    .split("\n")
    .map((path) => path.slice(2));
  const actual = paths.map((path) => [path, typeof repository === "object" && repository.getFileState(path)]);
  const lines = runShell("git status --porcelain -z -uall --ignored --no-renames").split("\0");
  const getExpectedState = (path) => {
    const status = lines.find((line) => line.slice(3) === path)?.slice(0, 2);
    return !status
      ? "committed"
      : ({ "??": "untracked", "!!": "ignored" }[status] ?? (status[1] === " " ? "staged" : "modified"));
  };
  expect(actual).toEqual(paths.map((path) => [path, getExpectedState(path)]));
});

test("a submodule's files are restorable, and a nested repository's are not", () => {
  const project = createProject(`git clone -q . ../library; git clone -q . nested
    git -c protocol.file.allow=always submodule -q add ../library vendor/library; echo 9 > vendor/library/README.md`);
  expectStatements(project, [
    ["rm -rf vendor", "5 files, 1 with uncommitted changes. Git cannot restore vendor/library/README.md."],
    ["rm -rf nested", "The history in nested/.git is deleted too."],
  ]);
});

test.each([
  "echo corrupt > .git/index",
  "rm .git/index; mkfifo .git/index",
  "git update-index --split-index",
  "rm -rf .git/objects/??",
])("nothing is called restorable after %s", (change) => {
  const { text, warnings } = createProject(change).inspect("rm README.md");
  expect(text).toContain("could not be established");
  expect(warnings).toEqual(["unrecoverable"]);
});

test("a hostile configuration starts nothing", () => {
  const { inspect, home, runShell } =
    createProject(`${REMOTE}; echo '* filter=x diff=x' > .gitattributes; touch src/*.js
    for key in core.fsmonitor core.pager core.sshCommand filter.x.clean diff.x.textconv; do git config $key 'touch ~/started; cat'; done`);
  for (const command of ["git reset --hard", "rm -rf src", "git clean -fdx", "git push", "git stash drop"])
    expect(inspect(command).text).not.toBe("");
  expect(existsSync(`${home}/started`)).toBe(false);
  runShell("git status < /dev/null 2>&1");
  expect(existsSync(`${home}/started`)).toBe(true);
});
