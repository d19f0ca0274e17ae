import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAcpBody } from "../../../app/agents/acp/messages.ts";
import { LineRelay } from "../../../app/cli/acp/line-relay.ts";
import { getPropertyTestOptions } from "../property-options.ts";

const OPTIONS = [
  { optionId: "yes", kind: "allow_once" },
  { optionId: "no", kind: "reject_once" },
];

function parseCall(toolCall, params = {}, name = "some-agent") {
  const messages = [{ params: { sessionId: "one", toolCall, options: OPTIONS, ...params } }];
  return parseAcpBody({
    type: "permission",
    agentInfo: { name },
    sessionId: "one",
    cwd: "/project",
    messages,
  })?.request;
}

const createDiff = (path, oldText, newText, kind?) => ({
  type: "diff",
  path,
  oldText,
  newText,
  _meta: { kind },
});

test.each([
  [{ rawInput: { command: "ls", cwd: "/tmp" } }, { cwd: "/tmp", sessionDirectory: "/project" }, undefined],
  [
    { rawInput: { command: ["echo", "a b"], timeout: 5 } },
    { subject: { text: "echo 'a b'" }, arguments: { timeout: 5 } },
    undefined,
  ],
  [
    { rawInput: { commands: ["ls", "git log -1 'a b'"] } },
    { subject: { text: "ls\ngit log -1 'a b'" } },
    false,
  ],
  [{ rawInput: { commands: ["echo '", "rm a", "'"] } }, { subject: { kind: "shell" } }, true],
  [{ rawInput: { commands: ["cd sub", "rm a"] } }, { subject: { kind: "shell" } }, true],
  [{ title: "ls", content: [{ content: { text: "[in sub] (List)" } }] }, { cwd: "/project/sub" }, true],
  [
    { title: "marks: stamp", rawInput: { server: "marks", tool: "stamp", arguments: { a: 1 } } },
    { subject: { name: "mcp__marks__stamp" }, arguments: { a: 1 } },
    undefined,
  ],
])("the execute call %j", (call, expected, isUnverified) => {
  const request = parseCall({ kind: "execute", ...call });
  expect(request).toMatchObject(expected);
  expect(request.hook.unverified).toBe(isUnverified);
});

test("an edit's arguments outrank its diff, and a location with no diff is never dropped", () => {
  const rawInput = { file_path: "/a", old_string: "x", new_string: "y", replace_all: true };
  expect(
    parseCall({ kind: "edit", rawInput, content: [createDiff("/a", "x", "y")] }).subject.changes,
  ).toMatchObject([{ replaceAll: true }]);
  const locations = [{ path: "/old" }, { path: "/new" }];
  expect(
    parseCall({ kind: "edit", locations, content: [createDiff("/new", "a\n", "b", "update")] }).subject
      .changes,
  ).toEqual([{ action: "patch", path: "/old", movedTo: "/new", lines: "-a\n+b\n" }]);
  expect(
    parseCall({ kind: "edit", locations, content: [createDiff("/new", "a", "", "delete")] }),
  ).toMatchObject({
    subject: { changes: [{ action: "delete", path: "/new" }] },
    arguments: { "other files": ["/old"] },
    hook: { unverified: true },
  });
});

test.each([
  [{ kind: "switch_mode", name: "ExitPlanMode", rawInput: {} }, {}],
  [{ kind: "edit", title: "Edit files" }, {}],
  [{ kind: "execute", rawInput: "ls" }, {}],
  [{ kind: "execute", title: "ls" }, { subject: {} }],
  [{ kind: "execute", title: "ls" }, { options: [...OPTIONS, { optionId: "other", kind: "allow_once" }] }],
  [{ kind: "execute", title: "ls" }, { options: [...OPTIONS, { optionId: "yes", kind: "allow_always" }] }],
])("the call %j with %j is left to the editor", (call, params) => {
  expect(parseCall(call, params)).toBeUndefined();
});

test("an agent that has hooks is recognized by its name", () => {
  const call = { kind: "execute", name: "Bash", rawInput: { command: "ls" } };
  expect(parseCall(call, {}, "@agentclientprotocol/claude-agent-acp")).toMatchObject({
    agent: "claude-code",
    hook: { toolName: "Bash" },
  });
  expect(parseCall(call).agent).toBe("some-agent");
});

test("any chunking of any bytes is relayed unchanged", async () => {
  const chunk = fc
    .array(fc.constantFrom(0x0a, 0x0d, 0x7b, 0xff, 0x00), { maxLength: 20 })
    .map((bytes) => Buffer.from(bytes));
  await fc.assert(
    fc.asyncProperty(fc.array(chunk), async (chunks) => {
      const [input, output] = [new PassThrough(), new PassThrough({ highWaterMark: 4 })];
      const received = output.toArray();
      const relayed = new LineRelay(input, output, { inspectLine: () => false }).relayLines();
      for (const bytes of chunks) input.write(bytes);
      input.end();
      await relayed;
      output.end();
      expect(Buffer.concat(await received)).toEqual(Buffer.concat(chunks));
    }),
    getPropertyTestOptions(200),
  );
});

test("an inserted line waits for the end of a line that is relayed in pieces", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const received = output.toArray();
  const relay = new LineRelay(input, output, {
    inspectLine: () => false,
    skipLine: () => relay.insertLine("inserted\n"),
  });
  const relayed = relay.relayLines();
  input.write("x".repeat(7_000_000));
  input.end("end\n");
  await relayed;
  output.end();
  expect(
    Buffer.concat(await received)
      .toString()
      .slice(-15),
  ).toBe("xxend\ninserted\n");
});
