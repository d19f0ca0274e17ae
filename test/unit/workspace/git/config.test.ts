import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBoolean, parseSettings } from "../../../../app/workspace/git/config-file.ts";
import { createGitFixture, generateSamples, joinPieces } from "./fixture.ts";

const HEADERS = [
  "[a]",
  "[A.B]",
  '[a "B.c"]',
  '[a  "\\"\\b]"]',
  '[a ""]',
  "[a-1] ",
  '[a.b "C"]',
  "[a ]",
  "# \\",
  "; [",
];
const VALUE_PIECES = [
  "a",
  "B",
  "é",
  " ",
  "  ",
  "=",
  '" #; "',
  '""',
  "\\n",
  "\\t",
  '\\"',
  "\\\\",
  "\\\n",
  " # c\\",
  ";",
  "[a]",
];

const setting = fc
  .tuple(
    fc.constantFrom("", "\t"),
    fc.constantFrom("key", "Key-2"),
    fc.oneof(
      { weight: 8, arbitrary: joinPieces(VALUE_PIECES, 5).map((value) => ` =${value}`) },
      fc.constantFrom("", "", " ", "=", '="', "=\\q", " # c", "_"),
    ),
  )
  .map((parts) => parts.join(""));
const configFile = fc
  .tuple(
    fc.constantFrom("", "\ufeff"),
    fc.array(fc.oneof(fc.constantFrom(...HEADERS), { weight: 2, arbitrary: setting }), { maxLength: 6 }),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([mark, lines, lineEnd]) => `${mark}[first]${lines.join("\n").replaceAll("\n", lineEnd)}`);

/** Parses the output of `git config --list -z`. */
function parseListing(output: string): string[][] {
  return Array.from(output.matchAll(/([^\n\0]*)(?:\n([^\0]*))?\0/g), ([, name, value = "true"]) => [
    name,
    value,
  ]);
}

test("generated files are parsed or rejected as by git config", () => {
  const { writeFile, runGit } = createGitFixture();
  for (const text of generateSamples(configFile, 250)) {
    writeFile("settings", text);
    const { status, stdout } = runGit(["config", "--file", "settings", "--list", "-z"]);
    if (status === 0) expect(parseSettings(text), JSON.stringify(text)).toEqual(parseListing(stdout));
    else expect(() => parseSettings(text), JSON.stringify(text)).toThrow("Invalid git");
  }
});

test("booleans agree with git config", () => {
  const { runGit } = createGitFixture();
  for (const value of [
    "",
    ..."yes On TRUE no oFF false 0 00 -0 0k 0x0 1 -1 2k 0x1f y input 1.5".split(" "),
  ]) {
    const { status, stdout } = runGit(["-c", `a.b=${value}`, "config", "--bool", "a.b"]);
    expect(parseBoolean(value), value).toBe(status === 0 ? stdout === "true\n" : undefined);
  }
});

test.each(["project", "linked"])(
  "generated includes agree with git config in the working tree %s",
  (name) => {
    const { home, writeFile, runGit, openRepository } = createGitFixture(`
    git switch -qc fix/one
    git remote add origin https://example.com/shop/web.git
    git worktree add -q ../linked
    git config extensions.worktreeConfig yes
    git -C ../linked config --worktree test.value worktree`);
    const pathPieces = [
      "~/",
      "./",
      `${home}/`,
      "project",
      "PROJECT",
      "pro*",
      "/",
      "/",
      "**/",
      "*",
      ".git",
      "linked",
    ];
    const condition = fc.oneof(
      fc
        .tuple(fc.constantFrom("gitdir:", "gitdir/i:"), joinPieces(pathPieces, 3))
        .map((parts) => parts.join("")),
      joinPieces(["fix", "/", "*", "**", "one", "linked"], 3).map((glob) => `onbranch:${glob}`),
      joinPieces(["https://example.com/", "**", "*", "/", "shop/", "*.git"], 3).map(
        (glob) => `hasconfig:remote.*.url:${glob}`,
      ),
    );
    const indexes = Array.from({ length: 12 }, (_, index) => index);
    for (const index of indexes)
      writeFile(`../included/${index}`, `[test]\nvalue = ${index}\n[include]\npath = nested`);
    writeFile("../included/nested", "[test]\nvalue = nested");
    for (const conditions of generateSamples(fc.tuple(...indexes.map(() => condition)), 30)) {
      const text = conditions
        .map((item, index) => `[includeIf "${item}"]\npath = included/${index}\n`)
        .join("");
      writeFile("../.gitconfig", `${text}[test]\nvalue = last`);
      const { config, unreadSetting } = openRepository(`${home}/${name}`);
      const { stdout } = runGit(["-C", `../${name}`, "config", "--get-all", "test.value"]);
      expect(unreadSetting, text).toBeUndefined();
      expect(config.get("test.value"), text).toEqual(stdout.trim().split("\n"));
    }
  },
);

test.each([
  ["git config includeIf.future:a.path other", "includeif.future:a.path"],
  ["git config include.path '~root/other'", "include.path"],
  ["git config include.path config", "include.path"],
  ["git config include.path other; mkfifo .git/other", "include.path"],
  [
    "ln -s project ../alias; git config 'includeIf.gitdir:~/alias/.path' other",
    "includeif.gitdir:~/alias/.path",
  ],
  ["echo '[' > ~/.gitconfig", expect.stringMatching(/\/\.gitconfig$/)],
  ["git config include.path missing", undefined],
])("after %s, unreadSetting is %s", (script, expected) => {
  expect(createGitFixture(script).openRepository().unreadSetting).toEqual(expected);
});
