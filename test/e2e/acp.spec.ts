import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { AcpEditor } from "./acp-editor.ts";
import { type App, CLI, expect, test } from "./harness.ts";

const OPTIONS = [
  { optionId: "always", kind: "allow_always", name: "Always" },
  { optionId: "never", kind: "reject_always", name: "Never" },
  { optionId: "yes", kind: "allow_once", name: "Yes" },
  { optionId: "no", kind: "reject_once", name: "No" },
];

/** With `cat` as the agent, each message that the editor sends comes back as the agent's, and so does each reply. */
async function startEchoSession(app: App) {
  const editor = new AcpEditor([process.execPath, CLI, "acp", "--", "cat"], {
    cwd: app.projectDirectory,
    env: app.env,
  });
  editor.sendMessage({ id: "new", method: "session/new", params: { cwd: app.projectDirectory } });
  editor.sendMessage({ id: "new", result: { sessionId: "one" } });
  await expect.poll(() => editor.lines.length).toBe(2);
  return {
    editor,
    requestPermission: (id, toolCall: object, options = OPTIONS) =>
      editor.sendMessage({
        id,
        method: "session/request_permission",
        params: { sessionId: "one", toolCall: { toolCallId: id, ...toolCall }, options },
      }),
    updateCall: (update: object) =>
      editor.sendMessage({ method: "session/update", params: { sessionId: "one", update } }),
    expectOutcome: (id, outcome: object) =>
      expect.poll(() => editor.lines).toContain(JSON.stringify({ jsonrpc: "2.0", id, result: { outcome } })),
  };
}

const createCommand = (command: string) => ({ kind: "execute", rawInput: { command } });

test("requests become cards, are answered with the one-time options, and obey rules", async ({ app }) => {
  const { editor, requestPermission, updateCall, expectOutcome } = await startEchoSession(app);
  writeFileSync(join(app.projectDirectory, "a.txt"), "one\ntwo\n");
  const content = [{ type: "diff", path: join(app.projectDirectory, "a.txt"), oldText: "two", newText: "2" }];
  updateCall({ sessionUpdate: "tool_call", toolCallId: "edit", kind: "edit", content });
  requestPermission("edit", {});
  await expect(app.requestText).toContainText(/Edit a\.txt.*one.*two.*2/);
  await app.answerByButton("Deny");
  await expectOutcome("edit", { outcome: "selected", optionId: "no" });

  requestPermission("first", createCommand("touch marker"));
  await app.saveRule("Exactly this command");
  requestPermission("second", createCommand("touch marker"));
  for (const id of ["first", "second"]) await expectOutcome(id, { outcome: "selected", optionId: "yes" });

  requestPermission("title", { kind: "execute", title: "touch marker" });
  await expect(app.page.getByText("the agent’s own rendering")).toBeVisible();
  editor.sendMessage({ method: "session/cancel", params: { sessionId: "one" } });
  await expectOutcome("title", { outcome: "cancelled" });
  await app.expectWaiting(0);
  expect(editor.permissionRequests).toEqual([]);
  await editor.close();
});

test("the editor gets what is handed back, unknown, changed or left by a stopped app", async ({ app }) => {
  const { editor, requestPermission, updateCall } = await startEchoSession(app);
  const expectForwarded = (id) => expect.poll(() => editor.permissionRequests.at(-1)?.id).toBe(id);
  requestPermission("handed-back", createCommand("touch a"));
  await app.answerByButton("Answer in editor");
  await expectForwarded("handed-back");
  requestPermission("always-only", createCommand("touch b"), OPTIONS.slice(0, 2));
  await expectForwarded("always-only");
  requestPermission("changed", createCommand("touch c"));
  await app.expectWaiting(1);
  updateCall({ sessionUpdate: "tool_call_update", toolCallId: "changed", ...createCommand("rm c") });
  await expectForwarded("changed");
  await app.expectWaiting(0);
  requestPermission("stopped", createCommand("touch d"));
  await app.expectWaiting(1);
  await app.kill();
  await expectForwarded("stopped");
  await editor.close();
});

test("other bytes, the exit status and signals pass through unchanged", async ({ stopped: app }) => {
  const input = Buffer.concat([
    Buffer.from('{ "id" : 1e400 }\r\nnull\n\n'),
    randomBytes(300_000),
    Buffer.alloc(7_000_000, "x"),
  ]);
  const proxy = spawn(process.execPath, [CLI, "acp", "--", "sh", "-c", "cat; exit 7"], { env: app.env });
  const closed = once(proxy, "close");
  proxy.stdin.end(input);
  const hashBytes = (bytes) => createHash("sha256").update(bytes).digest("hex");
  expect(hashBytes(Buffer.concat(await proxy.stdout.toArray()))).toBe(hashBytes(input));
  expect(await closed).toEqual([7, null]);

  const signalled = spawn(process.execPath, [CLI, "acp", "--", "sh", "-c", "echo ready; exec sleep 60"], {
    env: app.env,
  });
  await once(signalled.stdout, "data");
  signalled.kill("SIGHUP");
  expect(await once(signalled, "exit")).toEqual([null, "SIGHUP"]);
  expect(await app.runCli(["acp", "--", "no-such-agent"])).toMatchObject({ status: 127, stdout: "" });
});

test("on a terminal the agent gets the terminal itself, so that it can log in", async ({ stopped: app }) => {
  const ptyScript = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const login = `[ -t 0 ] && [ -t 1 ] || exit 9; trap 'printf "Interrupted> "' INT; printf "$1> "; read c || read c; echo "got $c"; exit 3`;
  const command = [process.execPath, CLI, "acp", "--", "sh", "-c", login, "sh", "Code"];
  const terminal = spawn("python3", ["-c", ptyScript, ...command], { env: app.env });
  const exited = once(terminal, "close");
  let screen = "";
  terminal.stdout.on("data", (text) => (screen += text));
  await expect.poll(() => screen).toBe("Code> ");
  terminal.stdin.write("\u0003");
  await expect.poll(() => screen).toContain("Interrupted> ");
  terminal.stdin.write("1234\n");
  expect(await exited).toEqual([3, null]);
  expect(screen).toMatch(/^Code> \^CInterrupted> 1234\s+got 1234\s+$/);
});

test("what cannot be read in full gets no card, is counted, and still obeys deny rules", async ({ app }) => {
  const { editor, requestPermission, updateCall, expectOutcome } = await startEchoSession(app);
  await app.invokeAction("saveRestriction", { effect: "deny", kind: "command", text: "touch b", reason: "" });
  const content = [{ type: "hologram" }];
  requestPermission("denied", { ...createCommand("touch b"), content });
  await expectOutcome("denied", { outcome: "selected", optionId: "no" });
  requestPermission("content", { ...createCommand("touch a"), content });
  requestPermission("placeholder", {
    kind: "edit",
    content: [{ type: "diff", path: "/a", oldText: null, newText: "" }],
  });
  updateCall({ sessionUpdate: "tool_call_content_chunk", toolCallId: "chunk", content: content[0] });
  requestPermission("chunk", createCommand("touch a"));
  updateCall({ sessionUpdate: "tool_call", toolCallId: "oversized", title: "x".repeat(7_000_000) });
  requestPermission("oversized", createCommand("touch a"));
  await expect
    .poll(() => editor.permissionRequests.map(({ id }) => id).toSorted())
    .toEqual(["chunk", "content", "oversized", "placeholder"]);
  editor.child.stdin.write('[{"id":1,"method":"session/request_permission"}]\n');
  await app.navigateTo("Agents");
  const item = app.page.getByRole("listitem").filter({ hasText: "Runs in an editor" });
  await expect(item).toContainText(/^cat.*6 messages from this agent were not understood/);
  await expect(item.getByRole("button")).toHaveCount(0);
  await editor.close();
});

test("after a cd the directory is unknown, even on a waiting card, and the project's deny rules apply", async ({
  app,
}) => {
  const { editor, requestPermission, updateCall, expectOutcome } = await startEchoSession(app);
  requestPermission("waiting", createCommand("touch a"));
  await expect(app.getButton("Always allow…")).toBeVisible();
  const [{ id: requestId }] = (await app.invokeAction("start")).waiting;
  await app.invokeAction("saveRestriction", {
    effect: "deny",
    kind: "command",
    text: "touch b",
    reason: "",
    requestId,
  });
  updateCall({
    sessionUpdate: "tool_call",
    toolCallId: "cd",
    status: "completed",
    ...createCommand("cd docs"),
  });
  await expect(app.page.getByText("that this acts in is not known")).toBeVisible();
  await app.expectWaiting(1);
  requestPermission("denied", createCommand("touch b"));
  await expectOutcome("denied", { outcome: "selected", optionId: "no" });
  await editor.close();
});

test("in ACP v2 a turn outlasts its prompt's response, and a subagent's card belongs to its parent", async ({
  app,
}) => {
  const { editor, updateCall, expectOutcome } = await startEchoSession(app);
  const expectState = (state: string) =>
    expect.poll(async () => (await app.invokeAction("start")).sessions).toMatchObject([{ state }]);
  editor.sendMessage({ id: "prompt", method: "session/prompt", params: { sessionId: "one", prompt: [] } });
  editor.sendMessage({ id: "prompt", result: { messageId: "message" } });
  await expectState("working");
  updateCall({ sessionUpdate: "state_update", state: "requires_action" });
  await expectState("waiting");
  updateCall({ sessionUpdate: "state_update", state: "running" });
  await expectState("working");

  updateCall({ sessionUpdate: "subagent_update", sessionId: "child" });
  const subject = { type: "command", command: "touch a", cwd: app.projectDirectory };
  const params = { sessionId: "child", title: "Create a file?", subject, options: OPTIONS };
  editor.sendMessage({ id: "child", method: "session/request_permission", params });
  await expect(app.requestText).toContainText("touch a");
  await expect(app.page.getByText("Create a file?")).toBeVisible();
  await expectState("waiting");
  editor.sendMessage({ method: "session/cancel", params: { sessionId: "one" } });
  await expectOutcome("child", { outcome: "cancelled" });
  updateCall({ sessionUpdate: "state_update", state: "idle", stopReason: "end_turn" });
  await expectState("finished");
  await editor.close();
});
