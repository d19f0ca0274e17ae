import { describe, expect, test } from "vitest";
import { expectMatches, FILES, openRestrictedCore } from "./restriction-fixture.ts";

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
        "cp -r db/migrations /tmp/",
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

  test("matches a computed target that may be a directory which holds it", () =>
    expectMatches("migrations", {
      certain: ["cp -r db db/seeds", "find db -name '*.sql' -exec cp src/a.js {} ';'"],
      possible: [
        'rm -rf "${1:-db}"',
        'name=db; rm -rf "${name:-dist}"',
        'name=db/; mv "${name%/}" old',
        'read -r name <<< db; rm -rf "$name"',
        'printf -v name db; rm -rf "$name"',
        'rm() { command rm -r "$@"; }; rm db',
        'name=db/migrations/1.sql; cp src/a.js "${name%.*}.sql"',
        "sed -n 'w db/migrations/2.sql' src/a.js",
        "CDPATH=db; cd seeds && rm -rf *",
        "CDPATH=db; cd seeds && echo > ../migr*/1.sql",
        'cd "$(cat src/a.js)" && echo > 1.sql',
        "rm -rf $(ls s*/)",
        "rm -f $(cat src/a.js)",
        "cat src/a.js | xargs rm",
        'echo x > "${1:-db/migrations/1.sql}"',
      ],
      none: ['rm -rf "${1:-src}"', 'rm -rf "$name"', 'ls db > "$name"', 'ls db; rm -f "$name"'],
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

  test("matches whatever else writes to it", () =>
    expectMatches(
      "migrations",
      {
        certain: [
          "for f in db/*/*.sql; do echo y >> $f; done",
          "sudo sh -c 'rm -rf db'",
          "d=db; rm -r $d",
          "echo db | xargs rm -r",
          "pushd db; rm -r ./m*; popd",
          "awk -i inplace 1 db/migrations/1.sql",
          "sort -o db/migrations/1.sql db/schema.sql",
          "git -C db rm -r migrations",
          "git -C db mv migrations old",
          "curl -o db/migrations/2.sql https://example.invalid/a",
          "tar -xf a.tar -C db/migrations",
          "(cd db && mv migrations ..)",
          "rm -r src/../db",
          `python3 -c "import os; os.chdir('db'); os.remove('migrations/1.sql')"`,
          `node -e "require('fs').rmSync('db', {recursive: true})"`,
          "cp -t db/migrations src/a.js",
          "install -D src/a.js db/migrations/a/b",
          "patch db/migrations/1.sql src.patch",
          "make -C db -f ../clean.mk",
          "npx rimraf db",
          "find src -fprint db/migrations/2.sql",
          "cat list | xargs -I{} rm db/migrations/{}",
        ],
        possible: [
          "cd db/migrations && mytool",
          "OUT=db/migrations mytool",
          "python3 -m tool db/migrations",
          "python3 src/a.py db/migrations",
          "node src/a.js db/migrations",
          "echo db/migrations/1.sql | xargs mytool",
          "find db -type f | while read f; do rm $f; done",
          "fd -e sql -x rm",
          "$TOOL db/migrations",
          "sqlite3 db/migrations/a.db",
          `awk '{ print > "db/migrations/2.sql" }' src/a.js`,
          "sed -n 'w db/migrations/2.sql' src/a.js",
          "git diff | git apply -R",
          `python3 -c "import os, sys; os.remove(os.path.join(sys.argv[1], 'migrations'))" db`,
          "npm run absent -- db/migrations",
          "git checkout-index -f db/migrations/1.sql",
          "git clone https://example.invalid/a.git db/migrations/a",
          "git worktree add db/migrations/a",
          "prettier $FLAGS db/migrations",
          "docker run -v ./db/migrations:/out tool",
        ],
        none: [
          "cd src && mytool",
          "docker run -v ./db/migrations:/in:ro tool",
          "d=db/migrations; ls $d; mytool",
          "python3 db/migrations/run.py",
          "fd -e sql",
          "fd . src -x rm",
          "awk '{ print }' db/migrations/1.sql",
          "diff -r db/migrations backup/migrations",
          "git log -- db/migrations",
          "git show HEAD:db/migrations/1.sql",
          "git blame db/migrations/1.sql",
          "wc -l db/migrations/*",
          "test -d db/migrations",
          "du -sh db/migrations",
          "sqlite3 a.db < db/migrations/1.sql",
          "zip -r /tmp/plainsight-absent.zip db/migrations",
          "sha256sum db/migrations/1.sql",
          "tar -tf a.tar",
          "unzip -l a.zip",
          "cat db/migrations/1.sql && npm test",
          "stat db/migrations",
          "less db/migrations/1.sql",
        ],
      },
      "printf 'clean:\\n\\trm -r migrations\\n' > clean.mk",
    ));

  test("does not pass a rarer writer", async () => {
    const { getMatch } = await openRestrictedCore("migrations");
    for (const command of [
      "git sparse-checkout set src",
      "git switch --orphan new",
      "git read-tree -u --reset HEAD~1",
      "git bisect start",
      "git co other",
      "git diff --output=db/migrations/a",
      "git format-patch -1 -o db/migrations",
      "git archive -o db/migrations/a.tar HEAD",
      "git bundle create db/migrations/a HEAD",
      "git worktree remove ../worktree",
      "uniq src/a.js db/migrations/a",
      "shuf -o db/migrations/a src/a.js",
      "split src/a.js db/migrations/a",
      "tar -cf db/migrations/a.tar src",
      "rm -f $(ls db/*)",
      "ls | xargs rm -r",
      "tree -o db/migrations/a",
      "xxd src/a.js db/migrations/a",
      "rtk sed -n 'w db/migrations/a' src/a.js",
      "sed 's/x/y/w db/migrations/a' src/a.js",
      "wget -P db/migrations https://example.invalid/a",
      "yq -i .a=1 db/migrations/1.sql",
      "find db -name '*.sql' -execdir rm {} ';'",
      "env -C db rm -r migrations",
      "cp src/a.js $DIR/migrations",
      "gh pr checkout 1",
    ])
      expect.soft(await getMatch(command), command).toMatch(/^(?:certain|possible)$/);
  });

  test("matches both ends of an edit's move", async () => {
    const { getMatch } = await openRestrictedCore("migrations");
    const getMoveMatch = (path: string, movedTo: string) =>
      getMatch("", {
        subject: { kind: "edit", changes: [{ action: "patch", path, movedTo, lines: "@@\n-x\n+y\n" }] },
      });
    expect(await getMoveMatch("db/migrations/1.sql", "db/1.sql")).toBe("certain");
    expect(await getMoveMatch("db/schema.sql", "db/migrations/2.sql")).toBe("certain");
    expect(await getMoveMatch("db/schema.sql", "db/2.sql")).toBe("none");
  });

  test("matches the text of a remote request", async () => {
    const { getMatch } = await openRestrictedCore("migrations");
    expect(await getMatch("rm db/migrations/1.sql", { remote: true })).toBe("certain");
    expect(await getMatch("prettier --write db/migrations", { remote: true })).toBe("possible");
    expect(await getMatch("cat db/migrations/1.sql", { remote: true })).toBe("none");
  });

  test("is found below 20,000 files", () =>
    expectMatches(
      "migrations",
      { certain: ["rm -rf dist"], none: ["rm -rf dist/a", "chmod 600 dist/a/1*"] },
      "echo dist > .gitignore && mkdir -p dist/a dist/b/c/migrations && cd dist/a && seq 20000 | xargs touch",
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
