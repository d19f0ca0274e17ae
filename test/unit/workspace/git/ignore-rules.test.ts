import fc from "fast-check";
import { expect, test } from "vitest";
import { createGitFixture, generateSamples, joinPieces } from "./fixture.ts";

const DIRECTORIES = ["a", "a/b", "a/b/a", "ab", "B", "B/é"];
const FILE_NAMES = ["c", "A.c", "b.c", "ü", "a b", "c ", "#c", "!c", "[a]", "]", "-", "*"];
const FILES = ["", ...DIRECTORIES.map((path) => `${path}/`)].flatMap((prefix) =>
  FILE_NAMES.map((name) => prefix + name),
);
const RULE_FILES = [
  ".gitignore",
  "a/.gitignore",
  "a/b/.gitignore",
  "B/.gitignore",
  ".git/info/exclude",
  "../.config/git/ignore",
];
const PIECES =
  String.raw`a a b B c .c é ü / / / * * ** /**/ ? ?? [a-c] [!a] [A] [A-B] [^c] []] []-a] [a-] [[:upper:]] [[:punct:]] [[:x:]] [\]] [a/] [ ] \ \* \# \! \/ \A #`.split(
    " ",
  );

const line = fc
  .tuple(
    fc.constantFrom("", "", "!"),
    joinPieces([...PIECES, " ", "\\ "], 3),
    fc.constantFrom("\n", "\n", "\r\n", "/\n"),
  )
  .map((parts) => parts.join(""));
const ruleFile = fc
  .tuple(fc.constantFrom("", "", "\ufeff"), fc.array(line, { maxLength: 5 }))
  .map(([mark, lines]) => mark + lines.join(""));

test("generated ignore files agree with git check-ignore", () => {
  const { writeFile, runGit, openRepository } = createGitFixture();
  for (const path of FILES) writeFile(path, "");
  const paths = [...DIRECTORIES, ...FILES];
  const counts = { ignored: 0, unknown: 0, total: 0 };
  const arbitrary = fc.tuple(fc.boolean(), ...RULE_FILES.map(() => ruleFile));
  for (const [ignoresCase, ...texts] of generateSamples(arbitrary, 150)) {
    for (const [index, text] of texts.entries()) writeFile(RULE_FILES[index], text);
    writeFile("../.gitconfig", `[core]\nignoreCase = ${ignoresCase ? "yes" : "off"}`);
    const { stdout } = runGit(["check-ignore", "--no-index", "-z", "--stdin"], paths.join("\0"));
    const expected = new Set(stdout.split("\0"));
    const repository = openRepository();
    const mismatches = paths.filter((path) => {
      const name = DIRECTORIES.includes(path) ? `${path}/` : path;
      const [isIgnored, mayBeIgnored] = [repository.isIgnored(name), repository.mayBeIgnored(name)];
      counts.total++;
      counts.ignored += Number(isIgnored);
      counts.unknown += Number(isIgnored !== mayBeIgnored);
      return expected.has(path) ? !mayBeIgnored : isIgnored;
    });
    expect(mismatches, JSON.stringify([ignoresCase, texts])).toEqual([]);
  }
  expect(counts.ignored / counts.total).toBeGreaterThan(0.1);
  expect(counts.unknown / counts.total).toBeLessThan(0.01);
});

test.each([
  ["ignored", "echo notes > ~/rules; git config core.excludesFile '~/rules'"],
  [
    "untracked",
    "mkdir -p ~/.config/git; echo notes > ~/.config/git/ignore; git config core.excludesFile /dev/null",
  ],
  ["untracked", "echo new/ > .git/info/exclude; echo '!new/' > .gitignore"],
  ["untracked", "echo notes > rules; ln -s rules .gitignore"],
  [
    "ignored",
    "echo notes > .gitignore; git add .gitignore; git update-index --skip-worktree .gitignore; rm .gitignore",
  ],
])("a new file is %s after %s", (expected, script) => {
  const { runGit, openRepository } = createGitFixture(`mkdir new; echo 1 > new/notes; ${script}`);
  expect(openRepository().getFileState("new/notes")).toBe(expected);
  expect(runGit(["check-ignore", "new/notes"]).status).toBe(expected === "ignored" ? 0 : 1);
});

test.each([
  "mkfifo .gitignore",
  "yes '# comment' | head -c 300000 > .gitignore",
  "yes '*a' | head -n 300 | tr -d '\\n' > .gitignore",
  "git config core.excludesFile '~root/rules'",
  "git config includeIf.unknown:a.path rules",
])("after %s, only a rule of higher precedence decides", (script) => {
  const repository = createGitFixture(`echo kept > src/.gitignore; ${script}`).openRepository();
  expect([repository.isIgnored("notes"), repository.mayBeIgnored("notes")]).toEqual([false, true]);
  expect(repository.getFileState("notes")).toBe("unknown");
  expect(repository.isIgnored("src/kept")).toBe(true);
});

test.each(["git clean -fd", "git clean -fdX"])(
  "%s names a file whose ignore rules cannot be read",
  (command) => {
    const { buildView } = createGitFixture(
      "echo 1 > notes; yes '# comment' | head -c 300000 > .git/info/exclude",
    );
    expect(JSON.stringify(buildView(command).card.consequences)).toContain("notes");
  },
);
