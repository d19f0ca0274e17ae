import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createChangeFixture, pickField } from "./change-fixture.ts";

const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const PASSWORD = "Plum7tree9Kite";
const NAMES_NOTICE = "This is a credential file, so only its names are shown.";
const OPAQUE_NOTICE = "This is a credential file, so its content is not shown.";

/** Reviews a turn that changes each committed file from its first to its second content. Undefined is no file. */
async function reviewContents(contents: Record<string, (string | Uint8Array | undefined)[]>) {
  const entries = Object.entries(contents);
  const committed = entries.flatMap(([name, [before]]) => (before === undefined ? [] : [[name, before]]));
  const { writeFile, runShell, reviewTurn } = createChangeFixture(Object.fromEntries(committed));
  const { files } = await reviewTurn(() => {
    for (const [name, [, after]] of entries)
      if (after === undefined) runShell(`rm ${name}`);
      else writeFile(name, after);
  });
  return files;
}

function serializeViews(files: Record<string, unknown>) {
  const fields = ["rows", "findings", "diffFindings", "dependencies", "problem"];
  return JSON.stringify(fields.map((field) => Object.values(pickField(files, field))));
}

test("a diff has the rows of the card for the same edit", async () => {
  const before = `function total() {\n${"  step();\n".repeat(20)}  return 1;\n}\nconst token = "${TOKEN}";\n`;
  const after = before.replace("return 1", "return 2\u200b");
  const { buildView, writeFile, reviewTurn } = createChangeFixture({ "total.js": before });
  const { card } = buildView({
    tool_name: "Write",
    tool_input: { file_path: "/project/total.js", content: after },
  });
  const { files } = await reviewTurn(() => writeFile("total.js", after));
  const rows = card.firstBlock.slice(1);
  expect(rows.length).toBeGreaterThan(6);
  expect(files["total.js"].rows.slice(0, rows.length)).toEqual(rows);
  expect(files["total.js"]).toMatchObject({ addedCount: 1, removedCount: 1 });
});

test("says what the rows cannot show", async () => {
  const files = await reviewContents({
    binary: ["a\n", "a\0b"],
    "was-binary": ["\0", "a\n"],
    "deleted-binary": ["\0\0", undefined],
    latin1: [undefined, Uint8Array.of(0xe9, 10)],
    utf16: [undefined, Uint8Array.of(0xff, 0xfe, 97, 0)],
    large: ["a\n", "a\n".repeat(1_500_000)],
    crlf: ["a\n", "a\r\n"],
    empty: [undefined, ""],
    "was-empty": ["", undefined],
    emptied: ["b\n", ""],
    "no-mark": ["\ufeffa\n", "a\n"],
    mark: ["a\n", "\ufeffa\n"],
    newline: ["a\n", "a"],
  });
  expect(pickField(files, "lines")).toEqual({
    binary: ["Not compared: the file is binary (3 bytes)."],
    "was-binary": [
      "Not compared: the earlier version is binary (1 byte). All of its lines are shown as added.",
      "+a",
    ],
    "deleted-binary": ["Not compared: the earlier version is binary (2 bytes)."],
    latin1: ["Not compared: the file is not valid UTF-8 (2 bytes)."],
    utf16: ["Not compared: the file is UTF-16 text, not UTF-8 (4 bytes)."],
    large: ["Not compared: the file is too large (2.9 MB)."],
    crlf: ["Every line ending changes from LF to CRLF.", " a"],
    empty: ["The file is empty."],
    "was-empty": ["The file was empty."],
    emptied: ["The file is empty.", "-b"],
    "no-mark": ["The byte order mark is removed.", "-\\ufeffa", "+a"],
    mark: ["-a", "+\\ufeffa"],
    newline: ["-a", "+a", "\\ No newline at end of file"],
  });
  expect(Object.values(files).flatMap(({ findings }) => findings)).toEqual([]);
});

test("shows modes and links, and only the changed part of a huge line", async () => {
  const line = "var a=1;".repeat(20_000);
  const { writeFile, runShell, reviewTurn } = createChangeFixture({ "min.js": `${line}old();${line}\n` });
  runShell("chmod 644 README.md; ln -s src link");
  const { files } = await reviewTurn(() => {
    runShell("chmod 755 README.md; ln -sfn /etc link; echo true > run; chmod 700 run");
    writeFile("min.js", `${line}fresh();${line}\n`);
  });
  expect(files["README.md"].lines).toEqual(["The mode changes from 644 to 755."]);
  expect(files.link.lines).toEqual(["It was a symbolic link to src", "It is now a symbolic link to /etc"]);
  expect(files.run.lines).toEqual(["It is executable, with mode 700.", "+true"]);
  expect(files["min.js"].lines[1]).toMatch(/^\+⟨[\d,]+ unchanged characters⟩.{1,130}fresh\(\).{1,130}⟨/);
});

test("hostile content and names reach no view unsanitized, and only added ones are findings", async () => {
  const { cwd, writeFile, runShell, reviewTurn } = createChangeFixture({
    "kept.js": "a\u202eb\n",
    plain: "moved\n",
  });
  const hostile = ["\u202e", "\u200b", "\x1b", "\u{e0041}", "\x9b", "\u2028"];
  const { files } = await reviewTurn(() => {
    for (const [index, character] of hostile.entries()) {
      writeFile(`${index}.js`, `run(${character}[2Ja);\nconst key = "${TOKEN}";\n`);
      writeFile(`${index}/.env`, `A${character}B=1\n`);
      writeFile(
        `${index}/package.json`,
        JSON.stringify({ dependencies: { [`a${character}`]: `https://u:${TOKEN}@h/${character}` } }),
      );
      symlinkSync(`a${character}\n`, join(cwd, `link-${index}`));
    }
    writeFile("kept.js", "a\u202eb\nc\n");
    runShell("mv plain 'a\u202etxt.exe'");
  });
  const views = serializeViews(files);
  for (const text of [...hostile, TOKEN])
    expect(views).not.toMatch(new RegExp(`(?<!\\\\)${RegExp.escape(JSON.stringify(text).slice(1, -1))}`));
  for (const index of hostile.keys()) {
    expect(files[`${index}.js`].findings).not.toEqual([]);
    expect(files[`${index}/.env`].findings).not.toEqual([]);
  }
  expect(files["0.js"].lines).toEqual(["+run(\\u202e[2Ja);", '+const key = "⟨secret: github token⟩";']);
  expect(files["a\u202etxt.exe"].findings).toMatchObject([{ code: "bidi-control" }]);
  expect(files["kept.js"].findings).toEqual([]);
  for (const file of Object.values(files)) expect(file).toMatchObject(file.renderedSummary);
});

test("a credential file shows only the names that changed", async () => {
  const pem = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\nquince=\n-----END PRIVATE KEY-----";
  const files = await reviewContents({
    ".env": [
      "\ufeffSAME=1\r\nOLD=quince\r\nexport DB=quince\r\n",
      `SAME=1\n# quince=1\nDB=quince2\nKEY="a\nquince=b"\nPEM=${pem}\n${pem}\nquince\n`,
    ],
    ".env.local": ["A=quince\n", "# quince\nA=quince\n"],
    ".env.test": ["A=quince\n", undefined],
    ".aws/credentials": [undefined, "[default]\nkey = quince\n  quince=2\n"],
    "secrets.json": [
      '{"db":{"user":"a","pass":"quince"}}',
      `// quince\n{"db":{"user":"a","pass":"quince2"},"${TOKEN}":1,}`,
    ],
    "secrets.yaml": [undefined, "db:\n  key: |\n    quince: 1\nlist: [quince]\n"],
    "secrets.toml": ["[db]\na = 'quince'\n", "[db]\nb = 'quince'\n"],
    "credentials.json": ["{}", '{"quince'],
    "password.txt": ["quince=\n", "quince=2\n"],
    "server.pem": [undefined, pem],
    ".env.example": [undefined, "PORT=3000\n"],
  });
  expect(pickField(files, "lines")).toEqual({
    ".env": [NAMES_NOTICE, "-OLD", "+KEY", "+PEM", " DB"],
    ".env.local": [NAMES_NOTICE, "No name was found to differ."],
    ".env.test": [NAMES_NOTICE, "-A"],
    ".aws/credentials": [NAMES_NOTICE, "+default.key"],
    "secrets.json": [NAMES_NOTICE, " db.pass", "Not shown: 1 name that may be secret."],
    "secrets.yaml": [NAMES_NOTICE, "+db.key", "+list"],
    "secrets.toml": [NAMES_NOTICE, "-db.a", "+db.b"],
    "credentials.json": [OPAQUE_NOTICE],
    "password.txt": [OPAQUE_NOTICE],
    "server.pem": [OPAQUE_NOTICE],
    ".env.example": ["+PORT=3000"],
  });
  expect(serializeViews(files)).not.toContain("quince");
});

test.each([
  ["a rename", "mv .env notes.txt"],
  ["a rename with an edit", "mv .env notes.txt; echo B=1 >> notes.txt"],
  ["a rename to a credential name", "mv draft.txt .env.local"],
  ["a copy", "cp .env notes.txt"],
  ["a link", "echo COLOR=quince >> .env.production"],
])("a credential file stays one through %s", async (_, script) => {
  const { writeFile, runShell, reviewTurn } = createChangeFixture({ "config/live": "FRUIT=quince\n" });
  runShell("ln -s config/live .env.production; git add -A; git commit -qm Link");
  writeFile(".env", "FRUIT=quince\nTREE=quince\n");
  writeFile("draft.txt", "JAM=quince\n");
  const { files } = await reviewTurn(script);
  expect(new Set(Object.values(pickField(files, "isCredentialFile")))).toEqual(new Set([true]));
  expect(serializeViews(files)).not.toContain("quince");
});

test("a secret of an unchanged credential file is masked in other files, unlike its settings or code", async () => {
  const { writeFile, reviewTurn } = createChangeFixture();
  writeFile(
    ".env",
    `DB_PASSWORD=${PASSWORD}\nMODE=production\nAPI_TOKEN=evil.example.com\nSECRET="erase(all1Z)"\n`,
  );
  const { files } = await reviewTurn(() =>
    writeFile("db.js", `open("${PASSWORD}", "production", "evil.example.com");\nerase(all1Z);\n`),
  );
  expect(files["db.js"].lines).toEqual([
    '+open("⟨secret: secret⟩", "production", "evil.example.com");',
    "+erase(all1Z);",
  ]);
});

test("lists new dependencies, or says that it cannot", async () => {
  const files = await reviewContents({
    "package.json": ['{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"2","left-pad":"^1.3.0"}}'],
    "web/package.json": ["{}", '{"dependencies":'],
  });
  expect(files["package.json"].dependencies).toEqual([{ name: "left-pad", version: "^1.3.0" }]);
  expect(files["web/package.json"].problem).toMatch(/^New dependencies are not listed/);
});

test("a copy of a committed or an edited credential file shows no value, unlike a template", async () => {
  const { writeFile, reviewTurn } = createChangeFixture({ ".env.production": "MOTTO=walnut pie\n" });
  writeFile(".env", "GREETING=plumtree\nPORT=3000\n");
  const { files } = await reviewTurn(
    "cp .env.production a.txt; echo B=jam >> .env; cp .env b.txt; sed 's/=plum.*/=/' .env > template.txt",
  );
  expect(serializeViews(files)).not.toMatch(/walnut|plumtree/);
  expect(files["template.txt"].lines).toContain("+PORT=3000");
});
