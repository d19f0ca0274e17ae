import { describe, test } from "vitest";
import { expectMatches } from "./restriction-fixture.ts";

describe("a rule for `migrations`", { timeout: 60_000 }, () => {
  const DISCARDS = ["git reset --hard", "git checkout .", "git restore db", "git stash", "git checkout -f"];

  test("matches git's discards of its changes", () =>
    expectMatches(
      "migrations",
      {
        certain: [...DISCARDS, "git clean -fd", "git stash -u"],
        none: [
          "git reset",
          "git restore --staged db/migrations",
          "git restore src",
          "git stash push src",
          "git clean -nd",
          "git clean -f src",
          "git checkout -b new",
        ],
      },
      "echo y > db/migrations/1.sql && echo y > db/migrations/2.sql",
    ));

  test("does not match git's discards of other changes", () =>
    expectMatches(
      "migrations",
      {
        certain: ["git checkout -- db/migrations/1.sql"],
        possible: [
          "git pull",
          "git filter-branch x",
          "git worktree add tmp",
          'cd "$(cat directory)" && git stash',
          "git worktree move ../worktree ../moved",
          "git reset other && git checkout .",
          "git --work-tree=. reset --hard",
          "git checkout $(cat branch)",
        ],
        none: [
          ...DISCARDS,
          "git clean -fd",
          "git stash -u",
          "git stash && npm test; git stash pop",
          "git fetch",
          "git reset other && git checkout -- src",
          "git push",
          "git worktree add ../other",
        ],
      },
      "echo y > src/a.js && echo y > src/b.js",
    ));

  test("matches an output file", () =>
    expectMatches("migrations", {
      certain: ["git log --output db/migrations/1.sql", "git show --output=db/migrations/2.sql"],
      none: ["git log --output src/a.js", "git log db/migrations", "git ls-files -o db/migrations"],
    }));

  test("matches a checkout that is not modeled, of a revision that brings it back", () =>
    expectMatches(
      "migrations",
      {
        possible: [
          "git checkout -m sql",
          "git fetch && git reset --hard origin/sql",
          "git read-tree -mu sql",
        ],
        none: ["git checkout -m js", "git read-tree -mu js", "git reset --soft sql"],
      },
      `git branch sql && git update-ref refs/remotes/origin/sql sql &&
       git rm -qr db/migrations backup && git commit -qm x && git branch js`,
    ));

  test("matches the revisions and stashes that change it", () =>
    expectMatches(
      "migrations",
      {
        certain: [
          "git switch sql",
          "git checkout sql",
          "git reset --hard sql",
          "git cherry-pick sql",
          "git revert sql",
          "git stash pop",
          "git checkout sql -- db",
        ],
        possible: ["git stash; git stash pop", "git merge sql", "git rebase sql", "git cherry-pick js..sql"],
        none: [
          "git switch js",
          "git merge js",
          "git rebase js",
          "git cherry-pick js",
          "git revert js",
          "git stash apply 1",
          "git reset --soft sql",
          "git checkout sql -- src",
        ],
      },
      `git switch -qc sql && echo y > db/migrations/1.sql && git commit -qam sql && git switch -q - &&
       git switch -qc js && echo y > src/a.js && git commit -qam js && git switch -q - &&
       echo z > src/a.js && git stash -q && echo z > db/migrations/1.sql && git stash -q`,
    ));
});
