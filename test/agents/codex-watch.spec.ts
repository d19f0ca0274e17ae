import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../e2e/harness.ts";
import { DRIVERS } from "./drivers.ts";
import { DONE } from "./mock-model.ts";
import { ESCAPED, expect, listEndings, MARKER, test } from "./session.ts";

const { args, createShellCall } = DRIVERS.codex.selfApproving;
const touch = createShellCall(`touch ${MARKER}`);

for (const [name, interrupt] of Object.entries({
  "a pause": (app: App) => app.invokeAction("changeSettings", { paused: true }),
  "a quit": (app: App) => app.quit(),
  "a crash": (app: App) => app.kill(),
})) {
  test(`codex: a held call cannot be handed back, and ${name} denies it`, async ({ app, agent }) => {
    const session = await agent("codex", [touch], { args });
    await expect(app.requestText).toContainText(ESCAPED);
    await expect.poll(session.getScreen).toContain("waiting for your answer in Plainsight");
    await expect(app.getButton(/^Answer in terminal/)).toHaveCount(0);
    await app.page.keyboard.press("Control+T");
    await app.expectWaiting(1);
    await interrupt(app);
    await expect.poll(session.getToolResults).toContain("got no answer");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });
}

test("codex: concurrent flagged calls get one card each, also if they leave the sandbox", async ({
  app,
  agent,
}) => {
  const calls = ["a", "b"].map((name) => DRIVERS.codex.createShellCall(`touch ${name}${MARKER}`));
  const session = await agent("codex", calls);
  await app.expectWaiting(2);
  await expect(app.page.locator(".review")).toContainText("may run outside Codex’s sandbox");
  await app.allow();
  await app.allow();
  await expect.poll(session.getScreen).toContain(DONE);
  expect(readdirSync(app.projectDirectory).sort()).toEqual([`a${MARKER}`, `b${MARKER}`]);
  expect(await listEndings(app)).toEqual(["allowed by user", "allowed by user"]);
});

for (const sandbox of ["workspace-write", "read-only"]) {
  test(`codex, ${sandbox}: a flagged patch through the shell gets one card`, async ({ app, agent }) => {
    mkdirSync(join(app.projectDirectory, "docs"));
    const { cmd } = DRIVERS.codex.write("note", `${MARKER}\n`).input;
    const calls = [createShellCall(`cd docs && ${cmd}`)];
    const session = await agent("codex", calls, { args: ["--sandbox", sandbox, "go"] });
    await expect(app.requestText).toContainText("Create docs/note");
    await app.allow();
    await expect.poll(session.getScreen).toContain(DONE);
    expect(readFileSync(join(app.projectDirectory, "docs", "note"), "utf8")).toBe(`${MARKER}\n`);
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}

test("codex: a deny rule stops an MCP call before it asks", async ({ app, agent }) => {
  const rule = { effect: "deny", kind: "tool", text: "mcp__marks__*", reason: "No stamps today" };
  await app.invokeAction("saveRestriction", rule);
  const session = await agent("codex", [{ ...DRIVERS.codex.mcpTool, input: { file: "marker" } }], { args });
  await expect.poll(session.getToolResults).toMatch(/PreToolUse.*No stamps today/);
  expect(await listEndings(app)).toEqual(["denied by rule"]);
});
