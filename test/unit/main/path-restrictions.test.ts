import { describe, expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const createPatch = (path: string): string => `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-x\n+y\n`;
const FILES = {
  "db/schema.sql": "x\n",
  "db/migrations/1.sql": "x\n",
  "src/a.js": "x\n",
  "src/a.py": "x\n",
  "backup/migrations/1.sql": "x\n",
  "db.patch": createPatch("db/migrations/1.sql"),
  "src.patch": createPatch("src/a.js"),
  "reset.sh": "cd db\nrm -r migrations\n",
  "package.json": JSON.stringify({
    scripts: { format: "prettier --write .", clean: "rm -rf db", test: "vitest run" },
  }),
};

/** `getMatch` returns how the rule matches: `certain` denies, and `possible` asks. */
async function openRestrictedCore(pattern: string, setup?: string) {
  const fixture = openRepositoryCore(FILES);
  const { core, buildRequest, restrict, runShell } = fixture;
  if (setup) runShell(setup);
  await restrict(pattern, { kind: "path" });
  const getMatch = async (body, overrides?): Promise<string> => {
    const { entry, outcome, withdraw } = await submitRequest(core, buildRequest(body, overrides));
    if (!entry) return (await outcome).decision.replace("deny", "certain");
    const { reason } = core.policy.evaluateRequest(entry);
    withdraw();
    return reason === "may-match-rule" ? "possible" : reason === "no-matching-rule" ? "none" : reason;
  };
  return { ...fixture, getMatch };
}

/** `cases` maps each expected match to its commands. */
async function expectMatches(
  pattern: string,
  cases: Record<string, string[]>,
  setup?: string,
): Promise<void> {
  const { getMatch } = await openRestrictedCore(pattern, setup);
  for (const [expected, commands] of Object.entries(cases))
    for (const command of commands) expect.soft(await getMatch(command), command).toBe(expected);
}

describe("a rule for `migrations`", { timeout: 60_000 }, () => {
  test("matches a change to a directory that holds it", () =>
    expectMatches("migrations", {
      certain: [
        "rm -rf db",
        "rm -rf d*",
        "rm -rf ./*",
        "trash db",
        "mv db old",
        "mv db/migrations /tmp/",
        "mv src/a.js db/migrations/",
        "mv src migrations",
        "chmod -R 700 db",
        "chown -R app .",
        "cp -r backup/. db",
        "cp -r backup/migrations src/",
        "rsync -a backup/ db/",
        "git rm -r db",
        "git rm '*1.sql'",
        "git mv db old",
        "npm run clean",
        "sh reset.sh",
        "cd db && rm -r migrations",
        "gzip db/migrations/1.sql",
        "tar -cf /tmp/a.tar --remove-files db",
      ],
      possible: [
        "rsync -a --delete src/ db/",
        "rm -rf db/$name",
        "tar -xf a.tar",
        "unzip a.zip -d db",
        "ln db/migrations/1.sql x",
      ],
      none: [
        "rm -rf src",
        "rm db/schema.sql",
        "rm db",
        "rmdir db",
        "chmod 700 db",
        "chmod -R 700 src",
        "mv src/a.js db",
        "mkdir -p db/seeds",
        "cp -r src db/",
        "cp -r db /tmp/plainsight-absent",
        "cp db/migrations/1.sql /tmp/",
        "git rm -r --cached db",
        "rsync -a src/ db/",
        "tar -xf a.tar -C src",
        "tar -cf /tmp/a.tar db/migrations",
        "gzip -k db/migrations/1.sql",
        "ln -s db/migrations x",
      ],
    }));

  test("matches a formatter", () =>
    expectMatches("migrations", {
      certain: [
        "prettier --write db/migrations",
        "npx prettier -w db/migrations/1.sql",
        "pnpm exec eslint --fix db/migrations",
        "black db/migrations",
        "uv run ruff format db/migrations",
        "python -m black db/migrations",
        "gofmt -w db/migrations",
        "biome check --write db/migrations",
        "prettier --write 'db/migrations/**/*.sql'",
        "cd db/migrations && prettier --write .",
        "pnpm prettier --write db/migrations",
        "yarn eslint --fix db/migrations",
        "bundle exec rubocop -a db/migrations",
      ],
      possible: [
        "prettier --write .",
        "prettier --write db",
        "npm run format",
        "eslint --fix",
        "prettier --write '**/*.sql'",
        "sqlfluff fix",
        "git ls-files | xargs prettier --write",
        "prettier --write $(git diff --name-only)",
      ],
      none: [
        "prettier --check db/migrations",
        "npx prettier --check .",
        "prettier --write src",
        "prettier --write '**/*.js'",
        "eslint db/migrations",
        "black --check db/migrations",
        "python -m black --check db/migrations",
        "ruff check db/migrations",
        "ruff format .",
        "cargo fmt",
        "go fmt ./...",
        "prettier --ignore-path db/migrations/1.sql --write src",
      ],
    }));

  test("matches the files that a formatter takes", () =>
    expectMatches(
      "migrations",
      {
        possible: ["cargo fmt", "cd src && cargo +nightly fmt --all", "black ."],
        none: ["cargo fmt --check", "cargo fmt -- --check", "cargo build"],
      },
      "touch db/migrations/a.rs db/migrations/a.py",
    ));

  test("matches a search, a patch and inline code", () =>
    expectMatches("migrations", {
      certain: [
        "find . -name '*.sql' -delete",
        "find db -type f -delete",
        "find . -name migrations -exec rm -r {} +",
        "find db -name '*.sql' | xargs rm",
        "find db -type f -exec sed -i s/x/y/ {} +",
        "perl -pi -e s/x/y/ db/migrations/1.sql",
        "git apply db.patch",
        "patch -p1 < db.patch",
        "patch -p1 -i db.patch",
        `git apply <<'EOF'\n${FILES["db.patch"]}EOF`,
        `python3 -c "import shutil; shutil.rmtree('db')"`,
        `node -e "require('fs').renameSync('db', 'old')"`,
        `python3 -c "open('db/migrations/1.sql', 'w')"`,
      ],
      possible: [
        "find db -mtime +3 -delete",
        "grep -rl x db | xargs sed -i s/x/y/",
        "sed -i s/x/y/ $(grep -rl x .)",
        "git ls-files | xargs rm",
        "git apply absent.patch",
        `python3 -c "import tool; tool.fix('db/migrations')"`,
      ],
      none: [
        "find . -name '*.js' -delete",
        "find src -delete",
        "find db -name '*.sql' | xargs cat",
        "find db -exec grep x {} +",
        "grep -rl x src | xargs sed -i s/x/y/",
        "git apply src.patch",
        "git apply --check db.patch",
        "patch -p1 < src.patch",
        "patch --dry-run -p1 < db.patch",
        `python3 -c "print(open('db/migrations/1.sql').read())"`,
      ],
    }));

  test("asks if a command that names it is not understood", () =>
    expectMatches("migrations", {
      possible: [
        "mytool db/migrations",
        "mytool --out=db/migrations/2.sql",
        'rm -rf "$ROOT"/migrations',
        'cd "$ROOT"/migrations && rm 1.sql',
        "mytool db/m*",
      ],
      none: [
        "mytool .",
        "mytool run migrations",
        "npm test",
        "cargo test migrations",
        'rm -f "$OUT"',
        "cat db/migrations/1.sql",
        "grep -r x db/migrations",
        "ls db/migrations",
        "git diff db/migrations",
        "git add db/migrations",
        "git commit -m 'Fix db/migrations'",
        "psql -f db/migrations/1.sql",
        "pytest db/migrations",
        "cat db/migrations/1.sql > /tmp/plainsight-absent",
        "echo db/migrations",
        "cd db/migrations && ls",
        "sed -n 1p db/migrations/1.sql",
        "gh pr create --title x --body 'See db/migrations/1.sql'",
        "rtk grep x db/migrations",
        "timeout 5 cat db/migrations/1.sql",
      ],
    }));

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
          "git --work-tree=. reset --hard",
          "git checkout $(cat branch)",
        ],
        none: [
          ...DISCARDS,
          "git clean -fd",
          "git stash -u",
          "git stash && npm test; git stash pop",
          "git fetch",
          "git push",
          "git worktree add ../other",
        ],
      },
      "echo y > src/a.js && echo y > src/b.js",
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
        possible: ["git merge sql", "git rebase sql", "git cherry-pick js..sql"],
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

  test("matches through links", () =>
    expectMatches(
      "migrations",
      {
        certain: [
          "rm link/1.sql",
          "prettier --write link",
          "rm -r parent/",
          "ln -s db/migrations new && rm new/1.sql",
        ],
        possible: ["mytool link"],
        none: ["rm link", "rm -r parent"],
      },
      "ln -s db/migrations link && ln -s db parent",
    ));
});

describe("a path pattern", { timeout: 60_000 }, () => {
  test.each([
    ["*.sql", "rm -r db", "rm -r src"],
    ["db/migrations/", "touch db/migrations/2.sql", "touch backup/migrations/2.sql"],
    ["./db/**", "touch db/a", "touch dbx/a"],
    ["db/**/*.sql", "rm db/schema.sql", "rm backup/migrations/1.sql"],
    ["~/notes", "touch ~/notes/a", "touch notes"],
    ["link", "touch db/a", "touch src/b"],
  ])("%s matches `%s`, and not `%s`", (pattern, certain, none) =>
    expectMatches(pattern, { certain: [certain], none: [none] }, "ln -s db link"),
  );

  test("does not match the project's own name or an ancestor's", async () => {
    const { cwd, restrict, getMatch } = await openRestrictedCore("absent");
    const [parentName, name] = cwd.split("/").slice(-2);
    for (const pattern of [parentName, name, `${name}/db`]) await restrict(pattern, { kind: "path" });
    expect(await getMatch("touch src/b.js")).toBe("none");
    expect(await getMatch(`touch src/${name}`)).toBe("certain");
    expect(await getMatch("touch db/b.sql")).toBe("certain");
  });
});

describe("a project's rule", { timeout: 60_000 }, () => {
  async function openProjectCore(kind: string, text: string) {
    const fixture = await openRestrictedCore(
      "absent",
      "git init -q ../other && mkdir -p ../other/migrations ../plain && ln -s $PWD/db ../other/link",
    );
    const { entry, withdraw } = await submitRequest(fixture.core, fixture.buildRequest("mytool"));
    await fixture.core.ruleEditor.saveRestriction({ effect: "deny", kind, text, reason: "" }, entry);
    withdraw();
    return fixture;
  }

  test.each(["../other", "../plain"])("applies to a command from %s that enters the project", async (cwd) => {
    const { getMatch } = await openProjectCore("command", "git push --force");
    for (const command of [
      "git -C /project push --force",
      "cd /project/src && git push --force",
      "git -C ../worktree push --force",
      "git -C ../other/link push --force",
      "git --git-dir=/project/.git push --force",
      "GIT_DIR=/project/.git git push --force",
      "env -C /project git push --force",
    ])
      expect.soft(await getMatch(command, { cwd }), command).toBe("certain");
    expect(await getMatch("git push --force", { cwd })).toBe("none");
    expect(await getMatch("git -C /project push", { cwd })).toBe("none");
  });

  test("applies to the project's paths from elsewhere", async () => {
    const { getMatch } = await openProjectCore("path", "migrations");
    const write = (path: string) => ({ tool_name: "Write", tool_input: { file_path: path, content: "y" } });
    for (const body of [
      "rm -r /project/db",
      "rm link/migrations/1.sql",
      "rm ../worktree/db/migrations/1.sql",
      "rm -rf /project/..",
      write("/project/db/migrations/2.sql"),
    ])
      expect.soft(await getMatch(body, { cwd: "../other" }), JSON.stringify(body)).toBe("certain");
    for (const body of [
      "rm -r migrations",
      "cp /project/db/schema.sql migrations/",
      write("/project/src/b.js"),
    ])
      expect.soft(await getMatch(body, { cwd: "../other" }), JSON.stringify(body)).toBe("none");
  });
});
