import { describe, expect, test } from "vitest";
import { assessRequest } from "../../../../app/assessment/assess-request.ts";
import { openRequestWorkspace } from "../../../../app/assessment/request-workspace.ts";
import { getDiskDependency } from "../../../../app/assessment/script-walk.ts";
import { analyzeBashScript } from "../../../../app/languages/bash/analyzer.ts";
import { createTemporaryDirectory } from "../../main/fixture.ts";
import { createProject } from "./fixture.ts";

const CHANGES = `echo changed > src/b.js; echo notes > notes.md; : > empty.txt; echo 1 > app.db
  mkdir -p dist data backup/lib build; echo 1 > dist/app.js; echo 1 > data/rows; echo 1 > backup/README.md
  echo 1 > backup/lib/c.js; echo 1 > build/page; ln -s data data-link; ln -s notes.md notes-link; mkfifo pipe`;
const LOSS = ["unrecoverable"];
const RECURSIVE = ["delete-recursive"];
const RECURSIVE_LOSS = [...RECURSIVE, ...LOSS];

function expectResults(project, cases) {
  for (const [command, warnings, text = ""] of cases) {
    const result = project.inspect(command);
    expect.soft(result.warnings, command).toEqual(warnings);
    expect.soft(result.text, command).toContain(text);
  }
}

test("a deletion counts its files and names those that git cannot restore", () =>
  expectResults(createProject(CHANGES), [
    ["rm -rf src", RECURSIVE_LOSS, "3 files, 1 with uncommitted changes. Git cannot restore src/b.js."],
    ["rm -rf src/lib", RECURSIVE, "1 file. Git can restore it."],
    ["rm README.md", [], "Git can restore it."],
    ["rm notes.md", LOSS, "an untracked file"],
    ["rm app.db", LOSS, "an ignored file"],
    ["rm empty.txt pipe missing", []],
    ["rm src/*.js", LOSS, "2 files, 1 with uncommitted changes"],
    ["rm 'src/*.js'", [], "does not exist"],
    ["rm src/{a,b}.js", LOSS],
    ["rm src/[!b].js", []],
    ["rm **/b.js", LOSS],
    ["cd src && rm b.js", LOSS],
    ["sh -c 'cd src'; rm notes.md", LOSS],
    ['for f in src/*.js; do rm "$f"; done', LOSS],
    ["f=notes.md; rm ${f%.md}", [], "only known when it runs"],
    ["mv notes.md other.md && rm other.md", LOSS],
    ["rm -rf ../proj*", ["delete-recursive", "unrecoverable"], "The history in .git is deleted too."],
    ["rm data-link", [], "only the symbolic link"],
    ["rm -r data-link/", RECURSIVE_LOSS, "data/rows"],
    ["trash notes.md", []],
  ]));

test("an overwrite is a caution if git cannot restore the file", () =>
  expectResults(createProject(CHANGES), [
    ...[
      "date >",
      "date &>",
      "date >|",
      "date | tee",
      "cp README.md",
      "mv README.md",
      "truncate -s 2",
      "ln -sf a",
      "curl https://example.com -o",
    ].map((prefix) => [`${prefix} notes.md`, LOSS, "Overwrites notes.md"]),
    ...[
      "date >>",
      "date | tee -a",
      "cp -n README.md",
      "mv -n README.md",
      "sed -i s/a/b/",
      "touch",
      "ln -s a",
    ].map((prefix) => [`${prefix} notes.md`, []]),
    ["date > src/b.js", LOSS, "uncommitted changes"],
    ["date > README.md", [], "Git can restore it."],
    ["date > empty.txt; date > new.txt; date > pipe; date > /dev/null; date > dist/app.js", []],
    ["cp README.md backup", LOSS, "backup/README.md"],
    ["mv -t backup *.md", LOSS, "backup/README.md"],
    ["cp -r src/lib backup", LOSS, "backup/lib/c.js"],
    ["cp -r src/. backup", LOSS, "backup/lib/c.js"],
    ["cp -r src backup", []],
    ["cp notes.md{,.bak}", []],
    ["mv {README,notes}.md", LOSS],
    ["cp README.md notes-link", LOSS, "symbolic link to notes.md"],
    ["mv README.md notes-link", []],
    ["mv notes.md old.md && date > notes.md", []],
  ]));

test("only build output, fresh temporary paths and the session's files are exempt", () =>
  expectResults(createProject(CHANGES), [
    ["rm -rf dist node_modules", [], "ignored build output"],
    ["rm -rf dist/* src/dist", []],
    ["cd src && rm -rf dist", []],
    ["find dist -name '*.js' -delete", []],
    ["rm -rf data", RECURSIVE_LOSS],
    ["rm -rf build", RECURSIVE_LOSS],
    ["rm -rf dist/../src/lib", RECURSIVE],
    ["rm -rf {dist,src/lib}", RECURSIVE],
    ["rm -rf missing", RECURSIVE, "does not exist"],
    ["ls | xargs rm -rf dist", RECURSIVE],
    ["mv notes.md dist/ && rm -rf dist", RECURSIVE_LOSS],
    ["mv notes.md dist/ && rm -rf dist/*", RECURSIVE_LOSS],
    ['d=$(mktemp -d); date > "$d/a"; rm -rf "$d" "$d"/*', []],
    ['d=$(mktemp -d); mv notes.md "$d"; rm -rf "$d"', LOSS],
    ['false && d=$(mktemp -d); rm -rf "$d"/*', RECURSIVE],
    ["rm -rf /tmp/plainsight-absent-directory", [], "fresh temporary"],
    ["false && cd /tmp; rm -rf data-link/", RECURSIVE_LOSS],
    ["mkdir scratch && echo 1 > scratch/a && rm -rf scratch", []],
    ["mkdir -p data && rm -rf data", RECURSIVE_LOSS],
    ["env -C data rm -rf dist", RECURSIVE],
  ]));

test("a command that runs elsewhere is not judged against the local disk", () =>
  expectResults(createProject(CHANGES), [
    ["ssh web 'date > notes.md; git checkout src/'", []],
    ["docker exec web rm -rf dist", RECURSIVE],
    ["kubectl exec web -- sh -c 'date > notes.md'", []],
    ["ssh web 'cd /srv' > notes.md", LOSS],
  ]));

test("paths that the session made are exempt", () => {
  const { inspect, cwd, runShell } = createProject(CHANGES);
  expect(inspect("mkdir -p a/b; date > new.txt; touch notes.md; mv app.db b.db").createdPaths.sort()).toEqual(
    ["a", "a/b", "new.txt"].map((name) => `${cwd}/${name}`),
  );
  expect(inspect("date > notes.md; rm notes.md", [`${cwd}/notes.md`]).warnings).toEqual([]);
  expect(inspect("rm -rf build", [`${cwd}/build`, `${cwd}/build/page`]).warnings).toEqual([]);
  expect(inspect("rm -rf build", [`${cwd}/build`]).warnings).toEqual(RECURSIVE_LOSS);
  const directory = createTemporaryDirectory();
  runShell(`echo 1 > ${directory}/output`);
  expect(inspect(`rm -rf ${directory}`).warnings).toEqual(RECURSIVE_LOSS);
  expect(inspect(`rm -rf ${directory}`, [directory]).warnings).toEqual([]);
});

describe("symbolic links", () => {
  const LINKS = `ln -s ~/.claude/settings.json notes.json; ln -s ~/.ssh keys; ln -s ~ home; ln -s loop loop
    mkdir ~/.codex; ln -s ~/dotfiles/codex ~/.codex/config.toml; ln -s ~/.codex/config.toml indirect`;

  test("are judged by their target", () =>
    expectResults(createProject(LINKS), [
      ["echo {} > notes.json", ["agent-settings"], ".claude/settings.json, which does not exist yet"],
      ["echo {} >> indirect", ["agent-settings"], "dotfiles/codex"],
      ["cat keys/id_rsa", ["credentials"], ".ssh/id_rsa"],
      ["tee -a keys/authorized_keys", ["grants-access"]],
      ["rm notes.json", []],
      ["date > loop", ["unknown-target"], "link loop"],
      ["ln -s ~/.bashrc rc && date >> rc", ["start-up"]],
    ]));

  test("to the home directory are vital only if they are followed", () => {
    const { inspect } = createProject(LINKS);
    expect(inspect("rm -rf home").warnings).toEqual(RECURSIVE);
    expect(inspect("rm -rf home/").warnings).toContain("delete-vital");
    expect(inspect("rm -rf home/*").warnings).toContain("delete-vital");
  });

  test("in a tool's arguments are resolved", () => {
    const request = { tool_name: "mcp__files__write", tool_input: { path: "notes.json" } };
    expect(createProject(LINKS).inspect(request).warnings).toEqual(["agent-settings"]);
  });
});

test("a huge directory or file gives a bounded statement", { timeout: 60_000 }, () => {
  const project = createProject("mkdir many; (cd many; seq 20100 | xargs touch); truncate -s 1G huge.bin");
  expectResults(project, [
    ["rm -rf many", RECURSIVE_LOSS, "more than 20,000 files"],
    ["rm many/*", RECURSIVE_LOSS, "more than 20,000 files"],
    ["date > huge.bin", LOSS],
  ]);
});

test("file names are sanitized", () => {
  const { inspect, writeFile } = createProject();
  writeFile("src/a\u202e\n\u001b.js", "1");
  expect(JSON.stringify(inspect("rm -r src").card)).not.toMatch(/\u202e|[^\\]\\u001b/);
});

test("an edit cautions about an overwrite only if git has no version of the file", () => {
  const { cwd, home } = createProject(CHANGES);
  const listCodes = (path, operation) => {
    const change =
      operation === "delete" ? { action: "delete", path } : { action: "write", path, content: "new\n" };
    const request = { subject: { kind: "edit", changes: [change] }, cwd };
    const { facts } = assessRequest(
      request,
      { pathContext: { home } },
      openRequestWorkspace(request, home, []),
    );
    return facts.findings.map(({ code }) => code);
  };
  for (const name of ["src/b.js", "README.md", "empty.txt", "new.txt", "dist/app.js"])
    expect(listCodes(name, "overwrite")).toEqual([]);
  for (const name of ["notes.md", "app.db", "notes-link"]) expect(listCodes(name, "overwrite")).toEqual(LOSS);
  expect(listCodes("src/b.js", "delete")).toEqual(LOSS);
  expect(listCodes("notes-link", "delete")).toEqual([]);
});

test.each([
  ["git status 2>/dev/null", "none"],
  ["ssh web rm a", "none"],
  ["cat a", "reads"],
  ["cat a > b", "effects"],
  ["git push", "effects"],
])("the disk dependency of %s is %s", (command, expected) =>
  expect(getDiskDependency(analyzeBashScript(command).graph)).toBe(expected),
);

test("a recursive deletion of a file is reported as that of a file", () => {
  const { inspect } = createProject("echo draft > notes.md; ln -s src link; mkdir src/README.md");
  const getCardText = (command: string) => JSON.stringify(inspect(command).card.findings);
  for (const operands of ["src/a.js", "notes.md", "link", "src/*.js", "src/{a,b}.js"])
    expect.soft(getCardText(`rm -rf ${operands}`), operands).not.toContain("everything in it");
  expect(inspect("rm -rf src/a.js").warnings).toEqual([]);
  expect(inspect("rm -rf notes.md").warnings).toEqual(["unrecoverable"]);
  expect(inspect("rm -rf src/*.js").warnings).toEqual(["delete-recursive"]);
  for (const command of [
    "rm -rf src",
    "rm -rf link/",
    "rm -rf {notes.md,src}",
    "rm notes.md && mv src notes.md && rm -rf notes.md",
    "cd src; false && cd ..; rm -rf README.md",
    "ls | xargs rm -rf notes.md",
  ])
    expect.soft(getCardText(command), command).toContain("everything in it");
});
