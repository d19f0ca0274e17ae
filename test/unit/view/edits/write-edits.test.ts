import { realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parsePatch } from "../../../../app/agents/codex/apply-patch.ts";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";
import { createTestRepository } from "../../test-repository.ts";
import { buildTestView, toRequest } from "../fixture.ts";

const toWrite = (name, content) => ({
  tool_name: "Write",
  tool_input: { file_path: `/project/${name}`, content },
});
const toEdit = (name, old_string, new_string, replace_all?) => ({
  tool_name: "Edit",
  tool_input: { file_path: `/project/${name}`, old_string, new_string, replace_all },
});
const buildView = (files, body) => createTestRepository(files).buildView(body);
const generateLines = (count, formatLine = (number) => `line ${number}`) =>
  Array.from({ length: count }, (_, index) => `${formatLine(index + 1)}\n`).join("");
const listChangedWords = ({ rows }) =>
  rows.flatMap(({ runs }) => runs.filter(({ changed }) => changed).map(({ text }) => text));

function buildPatchView({ cwd, home }, body) {
  const { changes } = parsePatch(`*** Begin Patch\n${body}\n*** End Patch`);
  const workspace = { disk: openLocalDisk(5000), cwd, home, sessionPaths: new Set() };
  return buildTestView({ subject: { kind: "edit", changes }, cwd }, workspace);
}

describe("a diff against the disk", () => {
  test("has line numbers, counts, changed words and folded context", () => {
    const view = buildView(
      { "a.txt": generateLines(40) },
      toEdit("a.txt", "line 20\n", "line twenty\nmore\n"),
    );
    expect(view.lines).toEqual([
      "Edit a.txt +2 −1",
      "16 unchanged lines",
      "line 17",
      "line 18",
      "line 19",
      "-line 20",
      "+line twenty",
      "+more",
      "line 21",
      "line 22",
      "line 23",
      "17 unchanged lines",
    ]);
    expect(view.rows.slice(4, 9).map(({ gutter }) => gutter.columns.join())).toEqual([
      "19,19",
      "20,0",
      "0,20",
      "0,21",
      "21,22",
    ]);
    expect(listChangedWords(view)).toEqual(["20", "twenty"]);
    expect(view.foldedRows).toHaveLength(33);
    expect(view.rows.some(({ breaks }) => breaks)).toBe(false);
  });

  test("names the enclosing definition, and colors both sides", () => {
    const source = `def refund(items):\n${generateLines(9, (number) => `    step(${number})`)}    if items:\n        return 1\n`;
    const { lines, rows } = buildView({ "a.py": source }, toEdit("a.py", "return 1", "raise E"));
    expect(lines[1]).toBe("8 unchanged lines · def refund(items):");
    expect(rows.slice(-2).map(({ runs }) => runs.find(({ role }) => role === "keyword").text)).toEqual([
      "return",
      "raise",
    ]);
  });

  test("shows and counts every match of a replace-all", () => {
    const source = generateLines(10_000, (number) => `a${number} = ${number % 5 === 0 ? "old" : "other"}`);
    const { lines } = buildView({ "a.py": source }, toEdit("a.py", "old", "new", true));
    expect(lines[0]).toBe("Edit a.py, all 2000 matches +2000 −2000");
    expect(lines.filter((line) => line.endsWith("= new"))).toHaveLength(2000);
  });

  test("applies several edits in sequence", () => {
    const edits = [
      { old_string: "a", new_string: "b" },
      { old_string: "b", new_string: "c" },
    ];
    const { lines } = buildView(
      { f: "a\n" },
      { tool_name: "MultiEdit", tool_input: { file_path: "/project/f", edits } },
    );
    expect(lines).toEqual(["Edit f +1 −1", "-a", "+c"]);
  });

  test("shows what was sent for an edit that will not apply", () => {
    for (const [name, reason] of [
      ["f", "not in the file"],
      ["missing", "does not exist"],
    ]) {
      const { lines } = buildView({ f: "a\n" }, toEdit(name, "x", "y"));
      expect(lines.slice(1)).toEqual([expect.stringMatching(`will not apply.*${reason}`), "-x", "+y"]);
    }
  });

  test.each([
    ["x # note\ny\n", toEdit("f", "# note", ""), ["-x # note", "-y", "+x y"]],
    ["a\r\nb\r\n", toEdit("f", "b", ""), ["a", "-b"]],
    ["say “hi”\n", toEdit("f", 'say "hi"', 'say "yo"'), ["-say “hi”", "+say “yo”"]],
  ])("follows Claude Code's rules in %j", (content, body, expected) => {
    expect(buildView({ f: content }, body).lines.slice(1)).toEqual(expected);
  });

  test("says that a byte order mark is removed", () => {
    const { lines } = buildPatchView(createTestRepository({ f: "\ufeffa\n" }), "*** Add File: f\n+a");
    expect(lines.slice(1)).toEqual(["The byte order mark is removed.", "-\\ufeffa", "+a"]);
  });

  test("shows each operation of a patch", () => {
    const repository = createTestRepository({ a: "1\n", b: "2\n", c: "3\n", d: generateLines(50), e: "5\n" });
    const { lines, createdPaths } = buildPatchView(
      repository,
      "*** Add File: new\n+0\n*** Update File: a\n*** Move to: b\n@@\n-1\n+9\n*** Delete File: d\n" +
        "*** Delete File: c\n*** Add File: c\n+4\n*** Update File: e\n*** Move to: f\n@@\n 5",
    );
    expect(lines.filter((line) => !line.startsWith("-line"))).toEqual([
      "6 files +3 −53",
      "Create new +1 −0",
      "+0",
      "Move a to b +1 −1",
      "-1",
      "+9",
      "Overwrite b +0 −1",
      "The moved file replaces this existing file.",
      "-2",
      "Delete d +0 −50",
      "38 more deleted lines",
      "Overwrite c +1 −1",
      "-3",
      "+4",
      "Move e to f",
      "The content does not change.",
      "5",
    ]);
    expect(createdPaths).toEqual([join(realpathSync(repository.cwd), "new")]);
  });

  test("compares a notebook cell with its source", () => {
    const notebook = JSON.stringify({ cells: [{ id: "x", source: ["a = 1\n", "b = 2"] }] });
    const tool_input = { notebook_path: "/project/n.ipynb", cell_id: "x", new_source: "a = 1\nb = 3" };
    const { lines } = buildView({ "n.ipynb": notebook }, { tool_name: "NotebookEdit", tool_input });
    expect(lines.slice(0, 4)).toEqual(["Edit a cell of n.ipynb +1 −1", "a = 1", "-b = 2", "+b = 3"]);
  });

  test("shortens only the unchanged parts of a very long line", () => {
    const padding = "f(1);".repeat(20_000);
    const { lines } = buildView({ "a.js": `${padding}old;${padding}\n` }, toEdit("a.js", "old", "evil()"));
    expect(lines[2]).toMatch(
      /^\+⟨99,880 unchanged characters⟩.{120}evil\(\).{120}⟨99,881 unchanged characters⟩$/,
    );
  });

  test("bounds the folded rows", () => {
    const { lines, foldedRows } = buildView(
      { f: generateLines(100_000) },
      toEdit("f", "line 50000\n", "x\n"),
    );
    expect(lines).toHaveLength(11);
    expect(foldedRows.length).toBeLessThan(1000);
  });
});

describe("encodings and special files", () => {
  test.each([
    ["a\r\nb\r\n", toEdit("f", "a\nb", "a\nc"), ["a", "-b", "+c"]],
    ["a\r\n", toWrite("f", "a\n"), ["Every line ending changes from CRLF to LF.", "a"]],
    ["a\n", toWrite("f", "a\r\n"), ["Every line ending changes from LF to CRLF.", "a"]],
    ["a\nb\n", toWrite("f", "a\r\nb\n"), ["-a", "+a\\r", "b"]],
    [
      "\ufeffa\n",
      toWrite("f", "a\n"),
      [
        expect.stringContaining("keeps the file’s byte order mark"),
        expect.stringContaining("No change"),
        "\\ufeffa",
      ],
    ],
    ["a\n", toWrite("f", "a"), ["-a", "+a", "\\ No newline at end of file"]],
    ["a\n", toWrite("f", "a\n"), ["No change: the file already has this content.", "a"]],
    ["a\n", toWrite("f", ""), ["The file will be empty.", "-a"]],
    ["a\0", toWrite("f", "b\n"), [expect.stringContaining("is binary (2 bytes)"), "+b"]],
    [
      new Uint8Array([97, 233]),
      toEdit("f", "a", "b"),
      [expect.stringContaining("not valid UTF-8"), "-a", "+b"],
    ],
  ])("%j, case %#", (content, body, expected) => {
    expect(buildView({ f: content }, body).lines.slice(1)).toEqual(expected);
  });

  test.each([
    ["mkfifo f", "FIFO"],
    ["mkdir f", "is a directory"],
    ["dd if=/dev/null of=f bs=1048576 seek=1024 2>&1", "too large (1 GB)"],
    ["ln -s f f", "cannot be resolved"],
  ])("%s gives a statement", (script, statement) => {
    const repository = createTestRepository();
    repository.runShell(script);
    for (const body of [toWrite("f", "b\n"), toEdit("f", "a", "b")])
      expect(repository.buildView(body).lines).toEqual(
        expect.arrayContaining([expect.stringContaining(statement), "+b"]),
      );
  });

  test("a write through a link is judged by its target, and a deletion is not", () => {
    const repository = createTestRepository();
    repository.runShell("mkdir ~/.claude && ln -s ~/.claude/settings.json notes.json && ln -s ~/.claude d");
    for (const name of ["notes.json", "d/settings.json"]) {
      const { lines, codes } = repository.buildView(toWrite(name, "{}\n"));
      expect(lines[1]).toMatch(/symbolic link.*\.claude\/settings\.json$/);
      expect(codes).toContain("agent-settings");
    }
    expect(buildPatchView(repository, "*** Delete File: notes.json").codes).not.toContain("agent-settings");
  });
});

describe("hidden characters", () => {
  const source = "a\u202e\nx = f(1, '\u200b')\nold\u2066\n";
  test.each([
    [toEdit("f", "f(1, '\u200b')", "f(2, '\u200b')"), []],
    [toEdit("f", "old\u2066", "new"), []],
    [toEdit("f", "x = f", "x\u2060 = f"), ["invisible-character"]],
    [toWrite("f", `${source}b\u202e\n`), ["bidi-control"]],
  ])("are findings only if added, case %#", (body, codes) => {
    const view = buildView({ f: source }, body);
    expect(view.codes).toEqual(codes);
    expect(view.lines).toContain("a\\u202e");
    if (body.tool_name === "Edit") expect(buildTestView(toRequest(body)).codes).toEqual(codes);
  });

  test("are located on their line", () => {
    const { card, rows } = buildView({ f: generateLines(30) }, toEdit("f", "line 20", "line\u200b 20"));
    expect(card.findings[0].location.line).toBe(20);
    expect(rows[card.findings[0].location.row].style).toBe("added");
  });

  test("an edit of a CRLF file raises nothing", () => {
    expect(buildView({ f: "a\r\nb\r\n" }, toEdit("f", "a\n", "a\n\nx\n")).codes).toEqual([]);
  });
});

describe("secrets", () => {
  const files = { ".env": "UPSTREAM=plainvalue\nTOKEN=first111\nMODE=debugging\n" };

  test("a value-only edit is masked by the syntax of the file", () => {
    const { lines, rows, secrets } = buildView(files, toEdit(".env", "first111", "second222"));
    expect(lines.join("\n")).not.toMatch(/plainvalue|first111|second222|debugging/);
    expect(rows.find(({ style }) => style === "added").note).toBe("value changed");
    expect(secrets).toEqual(expect.arrayContaining(["first111", "second222"]));
  });

  test("a credential file shows the values that the request quotes, and no others", () => {
    expect(buildView(files, toEdit(".env", "debugging", "production")).lines).toEqual(
      expect.arrayContaining(["-MODE=debugging", "+MODE=production"]),
    );
    expect(buildView(files, toWrite(".env", "A=1\n")).lines.join("\n")).not.toContain("plainvalue");
  });

  test("a part of a secret value is registered for storage", () => {
    const { secrets } = buildView(
      { "a.py": 'password = "Zq7-oldpart-9Xk"\n' },
      toEdit("a.py", "oldpart", "newpart"),
    );
    expect(secrets).toEqual(expect.arrayContaining(["oldpart", "newpart"]));
  });
});
