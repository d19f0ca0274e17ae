import { appendFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import type { Workspace } from "../../../app/workspace/workspace.ts";
import { parseCommandTable } from "../command-table.ts";
import { isAllowedBySmartMode, runGit, createProject, removeProjectsAfterAll } from "./project.ts";

removeProjectsAfterAll();

function createRepository(files: Record<string, string>): Workspace {
  const workspace = createProject(files);
  runGit(workspace, "init");
  runGit(workspace, "add", ".");
  return workspace;
}

describe("smart mode", () => {
  const workspace = createRepository({
    ".gitignore": ".env\nvendor/\n",
    ".env": "",
    ".env.example": "",
    "README.md": "",
    "package.json": "",
    "src/main.ts": "",
    "src/deep/util.ts": "",
    "vendor/test.pem": "",
    "links/out": "-> ../../outside",
    "links/notes.md": "-> ../.env",
    "odd/--pre=id": "",
    "guide.md": "-> README.md",
  });

  test.each(parseCommandTable`
    pwd
    ls
    ls -la src 2>/dev/null || echo "--- none ---"
    ls src/*.ts
    cat README.md guide.md .env.example
    cat src/*/*.ts | wc -l
    head -20 README.md; tail -n +5 README.md
    nl -ba src/main.ts | sed -n '1,120p'
    sed -n '/^import/,/^$/p' src/main.ts
    sed 's/a/b/g' README.md
    grep -rn "TODO\|FIXME" src
    grep -rn --include=*.ts -A3 'a.*b' .
    grep -c /etc/passwd README.md
    rg -n "foo bar"
    rg -n -g '*.ts' --hidden foo .
    rg --files | head -50
    find . -type f -name '*.ts' -not -path './vendor/*' | sort | uniq -c | sort -rn
    find src \( -name '*.ts' -o -name '*.js' \) -maxdepth 2
    jq -r '.scripts | keys[]' package.json
    diff -u README.md package.json
    tree -L 2 -I vendor
    du -sh src
    git status --short --branch
    git --no-pager log --oneline -n 10 --format='%h %s'
    git diff --cached --stat
    git diff HEAD~1..HEAD -- src
    git show HEAD:src/main.ts
    git branch -vv
    git branch --list 'feat*'
    git stash list
    git rev-parse --abbrev-ref HEAD
    git blame -L 1,20 src/main.ts
    git grep -n foo
    cd src && ls -R && cat ../README.md
    cd src; cd deep; git status
    git -C src -C deep --no-pager status
    git branch --merged
    git config --get user.email
    git check-ignore -v .env
    git log --oneline --cherry-pick --left-right main...HEAD
    git diff -- . ':!package.json'
    ls -la .env .env.local
    ls .env*
    test -f .env && wc -l .env
    [ ! -s .env ] || stat .env
    find . -name .env
    grep -rl KEY .
    grep -r --exclude='.env*' --exclude-dir=vendor KEY .
    rg -uu -l KEY
    rg -uu -t ts KEY
    rg -uu -g '*.{ts,md}' KEY
    rg -uu -g '!.env' -g '!vendor/**' KEY
    sed -n '/^[a-z]/{s|a|b|;p;}' README.md
    awk -F, 'NR > 1 && /a|b/ { print $2 }' README.md
    jq --arg name env '.[$name]' package.json
    printf '%s' done; sleep 1
    command -v node && node --version
    ps -o pid,comm -p 1
  `)("allows %s", (command) => expect(isAllowedBySmartMode(command, workspace)).toBe(true));

  test("allows an absolute path inside the workspace", () => {
    expect(
      isAllowedBySmartMode(`cd ${workspace.root}/src && cat ${workspace.root}/README.md`, workspace),
    ).toBe(true);
  });

  test.each(parseCommandTable`
    touch a
    npm test
    ./ls
    /bin/cat README.md
    "git status"
    git "stash list"
    ls --unknown
    ls ..
    ls ~
    ls links/out
    ls links/*/
    ls .*
    ls **/*.ts
    cat /etc/hosts
    cat /proc/self/cwd/README.md
    cat .env
    cat .ENV
    cat .e*
    cat .en?
    cat links/*.md
    cat links/notes.md
    cat links/out/../project/.env
    cat links/out/deep/notes.txt
    cat vendor/*
    cat README.md > copy.md
    cut README.md -d /etc/hosts
    grep -r KEY
    grep -r KEY .
    grep -r --include='.e*' KEY .
    grep -r --exclude=a --include=b KEY .
    grep -R KEY links
    grep -e KEY .env
    grep -f .env README.md
    grep -d recurse KEY .
    ls | grep -r KEY
    rg -uu KEY
    ls | rg -uu KEY </dev/null
    rg --no-ignore KEY
    rg -g '.env' KEY
    rg KEY vendor
    rg -L KEY
    rg -z KEY
    rg --pre id KEY
    cd odd && rg KEY *
    diff -r src links
    find . -delete
    find . -exec id ';'
    find . -fprint list
    find -L links
    find / -name x
    sed -i 1d README.md
    sed -n '1w copy' README.md
    sed -n '1r /etc/hosts' README.md
    sed '1e id' README.md
    sed 's/a/id/e' README.md
    sed -e 1p -e 'w copy' README.md
    sort -o copy README.md
    sort --compress-program=id README.md
    uniq README.md copy
    tree -o copy
    date 0101
    jq env package.json
    jq --rawfile a .env . package.json
    git branch new
    git branch -d old
    git branch -v new
    git tag v1
    git stash
    git remote add other x
    git diff --output=copy
    git diff --no-index /etc/hosts README.md
    git diff /etc/hosts README.md
    git diff --ext-diff
    git show HEAD:.env
    git show :0:.env
    git log -p -- .env
    git grep -O id foo
    git grep --untracked KEY
    git -c core.pager=id log
    git -C .. status
    cd .. && ls
    cd links/out && ls
    cd missing; cat ../README.md
    cd - && ls
    git -C links/out status
    git -C src -C ../.. status
    git -C src show HEAD:../.env
    git config user.name Demo
    git config user.name --get
    git config user.name --
    git config --list
    git config --get http.extraheader
    git symbolic-ref HEAD refs/heads/other
    git reflog expire --all
    git for-each-ref '--format=%(raw)'
    git remote show origin
    ls ../outside/.env
    test -f /etc/hosts
    test -v 'a[$(id)]'
    wc --files0-from=.env
    grep -r --binary-files text KEY
    grep -r --exclude=.env --include=.env KEY .
    grep -Rl KEY links
    grep -r -e -l .
    rg -uu -l --json KEY
    rg -uu -g '!.env' -g '.e*' KEY
    rg -uu --iglob '.e*' -g '!.env' KEY
    rg -uu -g '!.env/' -g '!vendor' KEY
    rg -uu -t sh KEY
    rg -uu -t ts -g .env KEY
    sed 's/[/]/w copy/' README.md
    sed -n '1{p;w copy;}' README.md
    sed 's#a#b#w copy' README.md
    awk '{ print > "copy" }' README.md
    awk '{ print | "sh" }' README.md
    awk 'BEGIN { system("id") }'
    awk 'BEGIN { getline line < ".env"; print line }'
    awk 'BEGIN { ARGV[1] = ".env" } 1' README.md
    awk 'BEGIN { print ENVIRON["TOKEN"] }'
    awk -f README.md
    awk 1 .env
    jq --arg name . env
    uniq README.md -c
    xxd README.md copy
    xxd README.md -l5
    printf -v PATH .
    printf '%n' PATH
    printf '%d' 'a[$(id)]'
    command id -v
    yarn --version
    node --version a.js
    ps aux
    ps -o pid,args
    fd -x id
    hostname other
  `)("asks about %s", (command) => expect(isAllowedBySmartMode(command, workspace)).toBe(false));

  test("rejects a search if an ignore file reincludes a credential file", () => {
    expect(isAllowedBySmartMode("rg KEY", createProject({ ".env": "" }))).toBe(true);
    expect(isAllowedBySmartMode("rg KEY", createProject({ ".env": "", ".ignore": "!.env" }))).toBe(false);
    expect(isAllowedBySmartMode("rg KEY", createRepository({ ".env": "", ".gitignore": "!.env" }))).toBe(
      false,
    );
    const nested = { ".gitignore": "keys/", "a/.gitignore": "!keys/", "a/keys/a.pem": "" };
    expect(isAllowedBySmartMode("rg KEY", createRepository(nested))).toBe(false);
    expect(isAllowedBySmartMode("rg KEY", createProject({ "a.pem": "", ".gitignore": "a.pem" }))).toBe(false);
  });

  test.each([
    "[core]\nfsmonitor = id",
    "[core] pager=id",
    '[diff "a"]\ntextconv = id',
    "[include]\npath = ../a",
  ])("asks about git where the repository's settings say %j", (settings) => {
    const configured = createRepository({ "a.txt": "" });
    appendFileSync(`${configured.root}/.git/config`, settings);
    expect(isAllowedBySmartMode("git status", configured)).toBe(false);
  });

  test("asks about git where a hook, or a repository inside the project, could run something", () => {
    const hooked = createRepository({ "bare/HEAD": "ref: refs/heads/main", "bare/config": "" });
    expect(isAllowedBySmartMode("git status", hooked)).toBe(true);
    expect(isAllowedBySmartMode("cd bare && git status", hooked)).toBe(false);
    runGit(hooked, "config", "core.hooksPath", "bare");
    writeFileSync(`${hooked.root}/bare/post-index-change`, "");
    expect(isAllowedBySmartMode("git status", hooked)).toBe(false);
  });

  test("asks before reading a repository's settings that hold a remote's password", () => {
    const cloned = createRepository({ "a.txt": "" });
    const reading = ["cat .git/config", "grep url .git/config", "grep -r url ."];
    expect(reading.filter((command) => isAllowedBySmartMode(command, cloned))).toEqual(reading);
    runGit(cloned, "remote", "add", "origin", "https://me:demo0000@example.com/a.git");
    expect(reading.filter((command) => isAllowedBySmartMode(command, cloned))).toEqual([]);
  });

  test("follows a worktree to its repository", () => {
    const main = createRepository({ "a.txt": "" });
    runGit(main, "commit", "-m", "first");
    runGit(main, "worktree", "add", "../second");
    const second = openWorkspace(`${main.root}/../second`)!;
    expect(isAllowedBySmartMode("git diff", second)).toBe(true);
    runGit(main, "config", "diff.external", "id");
    expect(isAllowedBySmartMode("git diff", second)).toBe(false);
  });

  test.each([
    ["log.showSignature", "true"],
    ["format.pretty", "%h %G?"],
  ])("asks if %s makes git start gpg", (name, value) => {
    const repository = createRepository({ "a.txt": "" });
    expect(isAllowedBySmartMode("git log", repository)).toBe(true);
    runGit(repository, "config", name, value);
    expect(isAllowedBySmartMode("git log", repository)).toBe(false);
  });

  test("asks for rg --files with --json, which makes ripgrep 15 search instead", () => {
    expect(isAllowedBySmartMode("rg --files src", workspace)).toBe(true);
    expect(isAllowedBySmartMode("rg --files --json src", workspace)).toBe(false);
  });

  test("does not treat a top-level system directory as a project", () => {
    expect(isAllowedBySmartMode("cat etc/hosts", openWorkspace("/")!)).toBe(false);
    expect(isAllowedBySmartMode("cat hosts", openWorkspace("/etc")!)).toBe(false);
  });
});
