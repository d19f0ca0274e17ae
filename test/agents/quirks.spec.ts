// Agent-specific behavior, as documented in docs/agents.md.
import { readdirSync } from "node:fs";
import { DRIVERS } from "./drivers.ts";
import { answerPrompt, ESCAPED, expect, expectMarker, MARKER, test } from "./session.ts";

const TOUCH = `touch ${MARKER}`;
/** Long enough for a hook to notice that its agent has gone. */
const EXIT_DETECTION_DELAY_MS = 3000;

test("codex keeps asking after its terminal is closed, and Allow still runs the command", async ({
  app,
  agent,
}) => {
  const session = await agent("codex", [DRIVERS.codex.createShellCall(TOUCH)]);
  await app.expectWaiting(1);
  session.hangUp();
  await app.page.waitForTimeout(EXIT_DETECTION_DELAY_MS);
  await app.allow();
  await expectMarker(app);
});

test("copilot asks before it applies its deny rules, so Allow outranks them", async ({ app, agent }) => {
  const { createShellCall, args } = DRIVERS.copilot;
  const session = await agent("copilot", [createShellCall("touch plain"), createShellCall(TOUCH)], {
    args: ["--deny-tool", "shell(touch)", ...args],
  });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.allow();
  await expect.poll(session.getToolResults).toMatch(/denied/i);
  expect(readdirSync(app.projectDirectory)).toEqual([MARKER]);
});

test("gemini leaves the card of a cancelled call, and Allow then runs nothing", async ({ app, agent }) => {
  const session = await agent("gemini", [DRIVERS.gemini.createShellCall(TOUCH)]);
  await app.expectWaiting(1);
  session.press("Escape");
  await expect.poll(session.getScreen).toMatch(/cancelled/i);
  await app.page.waitForTimeout(EXIT_DETECTION_DELAY_MS);
  await app.expectWaiting(1);
  await app.allow();
  await app.page.waitForTimeout(EXIT_DETECTION_DELAY_MS);
  expect(session.getScreen()).not.toMatch(DRIVERS.gemini.prompt);
  expect(readdirSync(app.projectDirectory)).toEqual([]);
});

test("Yes in opencode's terminal clears the card", async ({ app, agent }) => {
  const session = await agent("opencode", [DRIVERS.opencode.createShellCall(TOUCH)], {
    connect: ["--no-watch"],
  });
  await app.expectWaiting(1);
  await answerPrompt(session, DRIVERS.opencode.prompt, "Enter");
  await expectMarker(app);
  await app.expectWaiting(0);
});
