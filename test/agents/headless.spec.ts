import { readdirSync } from "node:fs";
import { DRIVERS } from "./drivers.ts";
import type { ReplyBuilder } from "./mock-model.ts";
import { ESCAPED, expect, expectMarker, listEndings, MARKER, test, writeSettings } from "./session.ts";

const { createShellCall, write } = DRIVERS["claude-code"];
const touch = createShellCall(`touch ${MARKER}`);
const PRINT_ARGS = ["-p", "go", "--allowedTools", "Bash"];
/** What tmux shows once the agent has exited. */
const EXITED = "Pane is dead";

for (const args of [
  PRINT_ARGS,
  ["-p", "go"],
  ["-p", "go", "--permission-mode", "auto"],
  ["-p", "go", "--permission-mode", "bypassPermissions"],
  ["go", "--permission-mode", "dontAsk", "--allowedTools", "Bash"],
  ["-p", "go", "--settings", '{"permissions":{"ask":["Bash(touch:*)"]}}'],
]) {
  test(`claude ${args.join(" ")}: a flagged call gets one card, and Allow runs it`, async ({
    app,
    agent,
  }) => {
    const session = await agent("claude-code", [touch], { args, env: { IS_SANDBOX: "1" } });
    await expect(app.requestText).toContainText(ESCAPED);
    await app.allow();
    await expectMarker(app);
    await expect.poll(session.getToolResults).not.toBe("");
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}

test("claude -p: a flagged edit of a protected file gets one card", async ({ app, agent }) => {
  const path = `${app.projectDirectory}/.vscode/${MARKER}`;
  await agent("claude-code", [write(path, "a\n")], { args: ["-p", "go"] });
  await app.allow();
  await expect
    .poll(() => readdirSync(app.projectDirectory, { recursive: true }))
    .toContain(`.vscode/${MARKER}`);
  expect(await listEndings(app)).toEqual(["allowed by user"]);
});

test("claude -p: Deny stops a flagged call, and an unflagged one gets no card", async ({ app, agent }) => {
  const session = await agent("claude-code", [createShellCall("touch plain"), touch], { args: PRINT_ARGS });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.deny("not that one");
  await expect.poll(session.getToolResults).toContain("not that one");
  expect(readdirSync(app.projectDirectory)).toEqual(["plain"]);
  expect(await listEndings(app)).toEqual(["denied by user", "unasked by caller"]);
});

test("claude -p: Deny and stop ends the turn", async ({ app, agent }) => {
  const session = await agent("claude-code", [touch], { args: PRINT_ARGS });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.answerByButton("Deny and stop");
  await expect.poll(() => listEndings(app)).toEqual(["denied by user"]);
  await expect.poll(session.getScreen).toContain(EXITED);
  expect(session.getToolResults()).toBe("");
  expect(readdirSync(app.projectDirectory)).toEqual([]);
});

test("claude -p: a deny rule gives its reason, and is recorded", async ({ app, agent }) => {
  const rule = { effect: "deny", kind: "command", text: "touch *.lock", reason: "Locks belong to the build" };
  await app.invokeAction("saveRestriction", rule);
  const session = await agent("claude-code", [createShellCall("touch a.lock")], { args: PRINT_ARGS });
  await expect.poll(session.getToolResults).toContain(rule.reason);
  expect(await listEndings(app)).toEqual(["denied by rule"]);
});

test("claude -p: a saved rule allows the same flagged call again", async ({ app, agent }) => {
  const session = await agent("claude-code", [() => [touch], () => [touch]], { args: ["-p", "go"] });
  await app.saveRule("Exactly this command");
  await expect.poll(session.getScreen).toContain(EXITED);
  expect(session.getToolResults()).not.toContain('"is_error":true');
  expect(await listEndings(app)).toEqual(["allowed by rule", "allowed by user"]);
});

test("claude -p: Allow does not outrank its own deny rule", async ({ app, agent }) => {
  writeSettings(app.home, { ".claude/settings.json": { permissions: { deny: ["Bash(touch:*)"] } } });
  const session = await agent("claude-code", [touch], { args: PRINT_ARGS });
  await app.allow();
  await expect.poll(session.getToolResults).toContain("has been denied");
  expect(readdirSync(app.projectDirectory)).toEqual([]);
});

test("claude -p: a crash of the app refuses the waiting call, and later calls go on", async ({
  app,
  agent,
}) => {
  const script = [() => [touch], () => [createShellCall(`touch later-${MARKER}`)]];
  const session = await agent("claude-code", script, { args: PRINT_ARGS });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.kill();
  await expect.poll(session.getScreen).toContain(EXITED);
  expect(readdirSync(app.projectDirectory)).toEqual([`later-${MARKER}`]);
});

test("claude -p: started from an interactive session's shell, it gets a card too", async ({ app, agent }) => {
  const env = { CLAUDE_CODE_SESSION_ATTENDED: "1", CLAUDE_CODE_ENTRYPOINT: "cli", CLAUDECODE: "1" };
  await agent("claude-code", [touch], { args: PRINT_ARGS, env });
  await app.allow();
  await expectMarker(app);
});

for (const args of [PRINT_ARGS, ["go", "--permission-mode", "manual", "--allowedTools", "Bash", "Agent"]]) {
  test(`claude ${args.join(" ")}: a background subagent's flagged call gets one card`, async ({
    app,
    agent,
  }) => {
    const input = {
      description: "Mark",
      prompt: "SUBTASK",
      subagent_type: "general-purpose",
      run_in_background: true,
    };
    const replyToSubagent: ReplyBuilder = (body) => (body.includes('"type":"tool_result"') ? [] : [touch]);
    await agent("claude-code", [() => [{ name: "Agent", input }], replyToSubagent, replyToSubagent], {
      args,
    });
    await expect(app.requestText).toContainText(ESCAPED);
    await app.allow();
    await expectMarker(app);
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}
