import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type App, expect, test } from "./harness.ts";

function writeFiles(app: App, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(app.projectDirectory, name)), { recursive: true });
    writeFileSync(join(app.projectDirectory, name), content);
  }
}

const SAMPLE = "let a = 1;\nlet é\u200b = 2;\n";
const EXPECTED_FINDING = String.raw`2:6: U+200B ZERO WIDTH SPACE (invisible-character): let é\u200b = 2;`;

test("a file gives the same finding however it was saved", async ({ stopped }) => {
  const encodings = {
    plain: SAMPLE,
    bom: `\ufeff${SAMPLE}`,
    crlf: SAMPLE.replaceAll("\n", "\r\n"),
    little: Buffer.from(`\ufeff${SAMPLE}`, "utf16le"),
    big: Buffer.from(`\ufeff${SAMPLE}`, "utf16le").swap16(),
  };
  writeFiles(stopped, encodings);
  for (const name of Object.keys(encodings))
    expect(await stopped.runCli(["scan", name])).toMatchObject({
      status: 1,
      stdout: `${name}:${EXPECTED_FINDING}\n`,
      stderr: "",
    });
  expect((await stopped.runCli(["scan", "-"], SAMPLE)).stdout).toBe(`<stdin>:${EXPECTED_FINDING}\n`);
});

test("a BOM, CRLF, emoji, other languages and aligned comments are clean", async ({ stopped }) => {
  writeFiles(stopped, {
    "a.ts": `\ufeffconst a = "👩\u200d🔬 ❤\ufe0f";${" ".repeat(40)}// aligned\r\n\r\n\r\n\r\n\r\n// Привет, می\u200cخواهم\r\n`,
    "b.md": `| a${" ".repeat(90)}| b${" ".repeat(230)}|\n`,
    "empty.txt": "",
  });
  expect(await stopped.runCli(["scan", "."])).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test("a second byte order mark is found, and an invalid byte in a file's name is spelled out", async ({
  stopped,
}) => {
  writeFileSync(Buffer.from(`${stopped.projectDirectory}/a\xff`, "latin1"), "\ufeff\ufeffa");
  expect((await stopped.runCli(["scan", "."])).stdout).toContain("a⟨byte 0xff⟩:1:1: U+FEFF");
});

test("padding, tag text, look-alikes and invalid bytes are found, and secrets on the line are masked", async ({
  stopped,
}) => {
  writeFiles(stopped, {
    "a.sh": `ls${" ".repeat(300)}; id\nhi\u{e0068}\u{e0069}\np\u0430ss\nAPI_KEY=demo0000fake1111 \u202e\n`,
    "b.txt": Buffer.from("caf\xe9\n", "latin1"),
  });
  const { findings, files } = JSON.parse((await stopped.runCli(["scan", "--json", "."])).stdout);
  expect(files).toBe(2);
  expect(findings).toMatchObject([
    { path: "a.sh", line: 1, column: 3, code: "padding", text: "ls ⟨+300 whitespace chars⟩; id" },
    { line: 2, code: "smuggled-text", message: expect.stringMatching(/spell out: hi$/) },
    { line: 3, column: 2, codePoint: "U+0430", name: "CYRILLIC SMALL LETTER A" },
    { line: 4, severity: "danger", text: String.raw`API_KEY=⟨secret: key⟩ \u202e` },
    { path: "b.txt", code: "invalid-utf8", text: "caf⟨byte 0xe9⟩" },
  ]);
});

test("a directory's .gitignore files are respected, and a file that is named is always read", async ({
  stopped,
}) => {
  writeFiles(stopped, {
    ".git/config": SAMPLE,
    ".gitignore": "\ufeff*.log\r\n/out/\r\n",
    "out/a.js": SAMPLE,
    "src/.gitignore": "!keep.log\n",
    "src/keep.log": SAMPLE,
    "src/other.log": SAMPLE,
    "src/out/a.js": SAMPLE,
  });
  const scanPaths = async (...args: string[]) =>
    (await stopped.runCli(["scan", ...args])).stdout.match(/^[^:]+/gm);
  expect(await scanPaths(".")).toEqual(["src/keep.log", "src/out/a.js"]);
  expect(await scanPaths("src")).toEqual(["src/keep.log", "src/out/a.js"]);
  expect(await scanPaths("out", "src/other.log")).toEqual(["out/a.js", "src/other.log"]);
});

test("what is skipped or unreadable is named with its cause, and a NUL gets no script skipped", async ({
  stopped,
}) => {
  writeFiles(stopped, {
    "logo.png": Buffer.alloc(400, "\x89\0\x01", "latin1"),
    install: `#!/bin/sh\n${"\0".repeat(99)}`,
    "we\x1b[2Kird\n.js": "\u200b",
  });
  symlinkSync("install", join(stopped.projectDirectory, "link"));
  const { status, stdout, stderr } = await stopped.runCli(["scan", ".", "missing"]);
  expect(status).toBe(2);
  expect(stdout.match(/^[^:]+/gm)).toEqual(["install", String.raw`we\x1b[2Kird\n.js`]);
  expect(stderr).toMatch(
    /^link: skipped: a symbolic link\nlogo.png: skipped: binary data.*\nmissing: cannot be read: no such file/,
  );
});

test("of a long line, only the part around each finding is printed", async ({ stopped }) => {
  const { stdout } = await stopped.runCli(["scan"], `${"a".repeat(5000)}\u200b${"b".repeat(5000)}`);
  expect(stdout).toMatch(/:1:5001: .*: ⟨\+4880 more chars⟩a{120}\\u200bb{119}⟨\+4881 more chars⟩\n$/);
});
