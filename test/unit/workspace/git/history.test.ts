import fc from "fast-check";
import { expect, test } from "vitest";
import { createGitFixture, generateSamples, joinPieces } from "./fixture.ts";

const HISTORY = `
  commit() { echo "$1" > "$1"; git add -A; git commit -qm "$1"; }
  git init -q --bare ../origin; git init -q --bare ../fork
  git remote add origin ../origin; git remote add fork ../fork
  commit two; git tag -am One v1; git tag -am Nested nested v1 2> /dev/null; git push -qu origin main
  git switch -qc topic; commit three; git push -q fork topic; git branch -qu origin/main; commit four
  git switch -q --detach v1; git switch -q main; commit five; git push -q fork main; git merge -q --no-edit topic
  git tag both; git branch -q --track both topic; git remote set-head origin main
  for name in a b c; do echo $name > two; git stash -q; done; git stash drop -q 'stash@{1}'`;
const NAMES =
  "HEAD @ main topic both heads/both v1 nested origin origin/main refs/heads/main stash missing main/ ./main";
const SELECTORS = "@{u} @{UPSTREAM} @{push} @{0} @{1} @{2} @{4} @{40}";
const SUFFIXES = ["~", "~2", "~0", "^", "^2", "^0", "^{commit}", "^{}"];

test.each([
  ["loose objects", "true"],
  ["a pack", "git gc -q"],
  [
    "a triangular workflow",
    "git switch -q topic; git config remote.pushDefault fork; git config push.default current",
  ],
  ["push.default=upstream", "git switch -q topic; git config push.default upstream"],
  ["a push refspec", "git config remote.origin.push 'refs/heads/topic:refs/heads/main'"],
  ["a detached HEAD", "git switch -q --detach; git config push.default nothing"],
])("generated revisions agree with git rev-parse, with %s", (_name, script) => {
  const { runShell, runGit, openRepository } = createGitFixture(`${HISTORY}\n${script}`);
  const id = runShell("git rev-parse topic").trim();
  const names = [
    ...NAMES.split(" "),
    id,
    id.slice(0, 7),
    id.slice(0, 9).toUpperCase(),
    `v1-2-g${id.slice(0, 7)}`,
  ];
  const selectors = SELECTORS.split(" ");
  const base = fc.oneof(
    fc.constantFrom(...names),
    fc.constantFrom("@{-1}", "@{-2}", "@{-3}", "@{-40}", ...selectors),
    fc
      .tuple(
        fc.constantFrom("HEAD", "@", "main", "topic", "heads/both", "stash", "missing"),
        fc.constantFrom(...selectors),
      )
      .map((parts) => parts.join("")),
  );
  const revisions = generateSamples(fc.tuple(base, fc.oneof(fc.constant(""), joinPieces(SUFFIXES, 2))), 80);
  const repository = openRepository();
  for (const revision of new Set(revisions.map((parts) => parts.join("")))) {
    const { status, stdout } = runGit(["rev-parse", "--quiet", "--verify", revision]);
    expect
      .soft(repository.resolveRevision(revision), revision)
      .toBe(status === 0 ? stdout.trim() : undefined);
  }
});

test.each([
  ["main@{yesterday}", "true"],
  [":/two", "true"],
  ["@{u}", "git config includeIf.future:a.path other"],
  ["main@{1}", "git reflog delete 'main@{1}'"],
  ["main~1", "git replace main topic"],
  ["main", "git pack-refs --all; mkfifo .git/refs/heads/main"],
])("%s is not resolved after %s", (revision, script) => {
  expect(
    createGitFixture(`${HISTORY}\n${script}`).openRepository().resolveRevision(revision),
  ).toBeUndefined();
});

test.each([
  ["git reset --hard @{u}", "true"],
  ["git checkout -f -", "true"],
  ["git checkout -f other", "git tag other"],
])("%s names the untracked file that it replaces", (command, script) => {
  const { buildView } = createGitFixture(`
    ${script}; git switch -qc other; echo 1 > notes; git add notes; git commit -qm Notes
    git switch -q main; git config branch.main.remote .; git config branch.main.merge refs/heads/other
    echo mine > notes`);
  expect(JSON.stringify(buildView(command).card.consequences)).toContain("notes");
});

test.each([
  "git switch -c new && git checkout -f -",
  "git switch -c new && git reset --hard @{u}",
  "git reset --hard && git reset --hard HEAD@{1}",
])("%s does not resolve the revision as it is now", (command) => {
  const { buildView } = createGitFixture(HISTORY);
  expect(JSON.stringify(buildView(command).card.consequences)).toMatch(/not checked/i);
});
