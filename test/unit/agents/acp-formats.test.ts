import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAcpBody } from "../../../app/agents/acp/messages.ts";
import { unwrapShellCommand } from "../../../app/agents/acp/shell-wrapper.ts";
import { getPropertyTestOptions } from "../property-options.ts";

const options = [
  { optionId: "yes", kind: "allow_once" },
  { optionId: "no", kind: "reject_once" },
];

function parseRequest(params: object, { updates = [], name = "some-agent", ...fields } = {}) {
  const messages = [
    ...updates.map((update) => ({ params: { update } })),
    { params: { sessionId: "one", options, ...params } },
  ];
  return parseAcpBody({
    type: "permission",
    agentInfo: { name },
    sessionId: "one",
    cwd: "/p",
    messages,
    ...fields,
  });
}

const parseEdit = (content: object[], fields = {}) =>
  parseRequest({ toolCall: { kind: "edit", content, ...fields } });
const createCommand = (command: unknown, input = {}) => ({
  kind: "execute",
  rawInput: { command, ...input },
});
const createAirDiff = (path: string, text: string, version = 1) => ({
  type: "diff",
  path,
  oldText: null,
  newText: "",
  _meta: { jetbrains: { air: { version: 1, diffPatch: { version, format: "git_patch", text } } } },
});
const createVersion2Diff = (changes: object[], text?: string) => ({
  type: "diff",
  changes,
  patch: text && { format: "git_patch", text },
});

const HUNK = "@@ -1 +1 @@\n--- a\n+++ b";
const MODIFICATION = `diff --git a/p/a b/p/a\n--- a/p/a\n+++ b/p/a\n${HUNK}\n`;
const MODIFIED = { action: "patch", path: "/p/a", isUnified: true, lines: HUNK };

describe("diffs", () => {
  test.each([
    ["/p/a", MODIFICATION, MODIFIED],
    [
      '/p/é"',
      'diff --git "a/p/\\303\\251\\"" "b/p/\\303\\251\\""\nnew file mode 100644\n--- /dev/null\n+++ "b/p/\\303\\251\\""\n@@ -0,0 +1,2 @@\n+a\r\n+b\n\\ No newline at end of file\n',
      { action: "write", path: '/p/é"', content: "a\r\nb" },
    ],
    ["C:\\p\\a", "--- a/C:/p/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", { action: "delete", path: "C:\\p\\a" }],
    [
      "/p/b c",
      `diff --git a/p/a b/p/b c\nrename from p/a\nrename to p/b c\n--- a/p/a\n+++ b/p/b c\t\n${HUNK}\n`,
      { ...MODIFIED, movedTo: "/p/b c" },
    ],
  ])("AIR's patch of %j is read", (path, text, change) => {
    const { request } = parseEdit([createAirDiff(path, text)], { rawInput: { file_path: path } });
    expect(request.subject.changes).toEqual([change]);
    expect(request.arguments).toBeUndefined();
  });

  test("a v2 diff may hold several files", () => {
    const changes = [
      { operation: "modify", path: "/p/a" },
      { operation: "add", path: "/p/empty" },
      { operation: "delete", path: "/p/old" },
    ];
    const text = `diff --git /p/empty /p/empty\nnew file mode 100644\n${MODIFICATION.replaceAll(/ [ab]\//g, " /")}`;
    expect(parseEdit([createVersion2Diff(changes, text)]).request.subject.changes).toEqual([
      MODIFIED,
      { action: "write", path: "/p/empty", content: "" },
      { action: "delete", path: "/p/old" },
    ]);
  });

  test("blank texts are a rename or an empty file only if the agent says so", () => {
    const createBlank = (kind) => [{ type: "diff", path: "/p/b", oldText: "", newText: "", _meta: { kind } }];
    const locations = [{ path: "/p/a" }, { path: "/p/b" }];
    expect(parseEdit(createBlank("update"), { locations }).request.subject.changes).toMatchObject([
      { path: "/p/a", movedTo: "/p/b", lines: "" },
    ]);
    expect(parseEdit(createBlank("add")).request.subject.changes).toMatchObject([{ content: "" }]);
    expect(parseEdit(createBlank("update")).type).toBe("unrecognized");
  });

  test("replace_all applies to a diff that stands in for the arguments", () => {
    const { request } = parseEdit([{ type: "diff", path: "/p/a", oldText: "a", newText: "b" }], {
      rawInput: { file_path: "/p/a", replace_all: true },
    });
    expect(request.subject.changes).toMatchObject([{ replaceAll: true }]);
  });

  test.each([
    ["a later version", [createAirDiff("/p/a", MODIFICATION, 2)]],
    ["another path", [createAirDiff("/p/b", MODIFICATION)]],
    ["two files in one block", [createAirDiff("/p/a", MODIFICATION.repeat(2))]],
    ["a truncated hunk", [createAirDiff("/p/a", MODIFICATION.replace("+1 @@", "+1,2 @@"))]],
    ["a line after the last hunk", [createAirDiff("/p/a", `${MODIFICATION}+more\n`)]],
    ["a mode change", [createAirDiff("/p/a", MODIFICATION.replace("\n", "\nnew mode 100755\n"))]],
    [
      "an unknown extension",
      [{ type: "diff", path: "/p/a", newText: "", _meta: { kind: "add", other: {} } }],
    ],
    ["an unknown field", [{ type: "diff", path: "/p/a", newText: "a", mode: "755" }]],
    ["no patch", [createVersion2Diff([{ operation: "modify", path: "/p/a" }])]],
    ["an unlisted patch", [createVersion2Diff([{ operation: "delete", path: "/p/b" }], MODIFICATION)]],
    [
      "a link",
      [createVersion2Diff([{ operation: "modify", path: "/p/a", fileType: "symlink" }], MODIFICATION)],
    ],
    [
      "an image beside the diff",
      [createAirDiff("/p/a", MODIFICATION), { type: "content", content: { type: "image" } }],
    ],
    ["no text at all", []],
  ])("an edit with %s gets no card", (_name, content) => {
    expect(parseEdit(content, { name: "Edit", rawInput: { file_path: "/p/a" } }).type).toBe("unrecognized");
  });
});

test.each([
  [{ toolCall: { ...createCommand("ls"), content: [createAirDiff("/p/a", MODIFICATION)] } }, {}],
  [{ toolCall: { ...createCommand("ls"), runsAs: "root" } }, {}],
  [{ toolCall: createCommand("ls") }, { protocolVersion: 3 }],
  [{ title: "Go on?" }, {}],
  [{ title: "Go on?", subject: { type: "payment" } }, {}],
])("the request %j with %j is unrecognized", (params, fields) => {
  expect(parseRequest(params, fields)).toMatchObject({
    type: "unrecognized",
    reason: expect.stringContaining("expected"),
  });
});

test("a null clears a field in v2 only", () => {
  const updates = [createCommand("ls")];
  const toolCall = { rawInput: null };
  expect(parseRequest({ toolCall }, { updates }).request.subject.text).toBe("ls");
  expect(parseRequest({ title: "Run?", subject: { type: "tool_call", toolCall } }, { updates }).type).toBe(
    "unrecognized",
  );
});

test.each([
  ["claude-agent-acp", createCommand("ls"), undefined],
  ["some-agent", createCommand("ls", { cwd: "sub" }), undefined],
  ["some-agent", createCommand("ls", { cwd: "/q" }), "/q"],
  ["gemini-cli", createCommand("ls"), "/p"],
  ["claude-agent-acp", { kind: "edit", rawInput: { file_path: "a", content: "" } }, undefined],
  ["claude-agent-acp", { kind: "edit", rawInput: { file_path: "/p/a", content: "" } }, "/p"],
  ["claude-agent-acp", { kind: "search", name: "Grep", rawInput: { pattern: "a" } }, undefined],
  ["claude-agent-acp", { name: "mcp__marks__stamp", rawInput: {} }, "/p"],
])("after a cd, %s makes the call %j in %j", (name, toolCall, cwd) => {
  const { request } = parseRequest({ toolCall }, { name, location: { cwd: "/p", mayHaveMoved: true } });
  expect([request.cwd, request.hook.unknownDirectory]).toEqual([cwd, cwd === undefined]);
});

describe("Codex's shell wrapper", () => {
  const parseCommand = (command: unknown, name = "codex-acp") =>
    parseRequest({ toolCall: createCommand(command) }, { name }).request;

  test("is removed once, and for no other agent", () => {
    expect(parseCommand("/bin/bash -lc 'git status'").subject.text).toBe("git status");
    expect(parseCommand(["bash", "-c", "bash -c ls"]).subject.text).toBe("bash -c ls");
    expect(parseCommand("/bin/zsh -lc ls")).toMatchObject({
      subject: { text: "ls" },
      description: "Runs in /bin/zsh.",
    });
    expect(parseCommand("bash -lc ls", "claude-agent-acp").subject.text).toBe("bash -lc ls");
  });

  test.each([
    "/tmp/bin/bash -lc ls",
    "./bash -lc ls",
    "A=1 bash -lc ls",
    "bash -ic ls",
    "bash -lc ls extra",
    "bash -lc 'ls'; touch 'a'",
    "bash -lc 'ls'\ntouch a",
    "bash -lc 'ls' > a",
    'bash -lc "ls $HOME"',
    'bash -lc "ls `pwd`"',
    "bash -lc $'ls'",
    "bash -lc l*",
    "bash -lc 'ls",
    "bash -lc '-x'",
  ])("stays in %j", (command) => {
    expect(parseCommand(command).subject.text).toBe(command);
  });

  test.skipIf(process.platform === "win32")("gives the script that bash would pass", () => {
    const text = fc
      .array(fc.constantFrom("a", " ", "\\", "'", '"', "!", "\n", "=", "é"), { maxLength: 4 })
      .map((characters) => characters.join(""));
    const piece = fc
      .tuple(fc.constantFrom("", "'", '"'), text)
      .map(([quote, value]) => quote + value + quote);
    const words = fc
      .sample(fc.array(piece, { maxLength: 3 }), getPropertyTestOptions(2000))
      .map((pieces) => `a${pieces.join("")}`);
    const unwrapped = words
      .map((word) => [word, unwrapShellCommand(`bash -c ${word}`)?.script])
      .filter(([, script]) => script);
    expect(unwrapped.length).toBeGreaterThan(100);
    const input = unwrapped.map(([word]) => `printf '%s\\0' ${word}\n`).join("");
    const output = execFileSync("bash", [], { input, encoding: "utf8" });
    expect(output.split("\0").slice(0, -1)).toEqual(unwrapped.map(([, script]) => script));
  });
});
