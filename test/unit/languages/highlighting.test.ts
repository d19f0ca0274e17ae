import { expect, test } from "vitest";
import { highlightExcerpts, highlightText } from "../../../app/languages/highlighting/highlight-text.ts";

test.each([
  ["a.py", "def f(): pass", "def", "keyword"],
  ["a.tsx", "const a: Size = 1;", "Size", "type"],
  ["a.js", "run(1)", "run", "function"],
  ["deploy", "#!/usr/bin/env bash\nls -l", "ls", "program"],
  ["a.go", "// note\r\nfunc f() {}", "// note", "comment"],
  ["a.rs", 'let a = "b";', '"b"', "string"],
  ["a.json", '{"a": 12}', "12", "constant"],
  ["Dockerfile", "FROM node", "FROM", "keyword"],
  ...[
    "c",
    "cpp",
    "cs",
    "dart",
    "java",
    "kt",
    "scala",
    "css",
    "lua",
    "pl",
    "ps1",
    "rb",
    "sql",
    "swift",
    "yml",
    "mk",
  ].map((extension) => [`a.${extension}`, "a: 12 ", "12", "constant"]),
  ["a.toml", "a = 12", "12", "constant"],
  ["a.ini", "# note", "# note", "comment"],
  ["a.html", '<a href="b">', '"b"', "string"],
  ["a.xml", '<a href="b">', '"b"', "string"],
])("colors %s", (path, text, expectedText, role) => {
  const tokens = highlightText(path, text).map((token) => [
    text.slice(token.start, token.end).trim(),
    token.role,
  ]);
  expect(tokens).toContainEqual([expectedText, role]);
});

test("an unknown language has no tokens", () => {
  expect(highlightText("constructor", "if a")).toEqual([]);
});

test("an excerpt of a large file is parsed from the preceding top-level statement", () => {
  const text = `${"def f():\n    return 1\n\n".repeat(50_000)}def g():\n    """\n    if only\n    """\n`;
  const start = text.indexOf("if only");
  const { tokens, parsedLength } = highlightExcerpts("a.py", text, [{ start, end: text.length }]);
  expect(parsedLength).toBeLessThan(100);
  expect(tokens.find(({ end }) => end > start).role).toBe("string");
});
