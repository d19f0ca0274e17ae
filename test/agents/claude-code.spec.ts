import { readdirSync } from "node:fs";
import { DRIVERS } from "./drivers.ts";
import { answerPrompt, ESCAPED, expect, expectMarker, MARKER, test } from "./session.ts";

const { createShellCall, prompt } = DRIVERS["claude-code"];
const touch = createShellCall(`touch ${MARKER}`);

test("Yes in Claude Code's terminal clears the card", async ({ app, agent }) => {
  const session = await agent("claude-code", [touch]);
  await app.expectWaiting(1);
  await answerPrompt(session, prompt, "1");
  await expectMarker(app);
  await app.expectWaiting(0);
  await app.navigateTo("History");
  await expect(app.page.getByRole("listitem").filter({ hasText: ESCAPED })).toContainText(
    "Answered in terminal",
  );
});

// The prompt that watching forces has no "always allow" choice.
for (const [flag, key] of [
  ["--watch", "2"],
  ["--no-watch", "3"],
]) {
  test(`No in Claude Code's terminal clears the card with ${flag}`, async ({ app, agent }) => {
    const session = await agent("claude-code", [touch], { connect: [flag] });
    await app.expectWaiting(1);
    await answerPrompt(session, new RegExp(`${key}\\. No`), key);
    await app.expectWaiting(0);
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });
}

test("a Yes to one of two calls clears that card only", async ({ app, agent }) => {
  const session = await agent("claude-code", [createShellCall("touch first"), touch]);
  await expect(app.requestText).toContainText("touch first");
  await answerPrompt(session, /touch first\s*\n╌[^]*Do you want/, "1");
  await expect(app.requestText).toContainText(ESCAPED);
  await app.expectWaiting(1);
  await app.allow();
  await expectMarker(app);
});

test("by default, a flagged command that Claude Code would approve comes to a person", async ({
  app,
  agent,
}) => {
  const args = ["go", "--permission-mode", "auto", "--allowedTools", "Bash(touch:*)"];
  const session = await agent("claude-code", [createShellCall("touch plain"), touch], { args });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.deny("not that one");
  await expect.poll(session.getToolResults).toContain("not that one");
  expect(readdirSync(app.projectDirectory)).toEqual(["plain"]);
});

test("a deny rule stops an MCP call that Claude Code would approve", async ({ app, agent }) => {
  const rule = { effect: "deny", kind: "tool", text: "mcp__marks__*", reason: "No stamps today" };
  await app.invokeAction("saveRestriction", rule);
  const { mcpTool } = DRIVERS["claude-code"];
  const args = ["go", "--permission-mode", "auto", "--allowedTools", mcpTool.name];
  const session = await agent("claude-code", [{ ...mcpTool, input: { file: "marker" } }], { args });
  await expect.poll(session.getToolResults).toContain(rule.reason);
  expect(readdirSync(app.projectDirectory)).toEqual([]);
});
