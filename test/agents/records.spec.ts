// History agrees with what the real agents did.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DRIVERS } from "./drivers.ts";
import { answerPrompt, expect, test } from "./session.ts";

const claude = DRIVERS["claude-code"];

for (const exitCode of [0, 1]) {
  test(`Yes in Claude Code's terminal, then Deny, is corrected (exit code ${exitCode})`, async ({
    app,
    agent,
  }) => {
    writeFileSync(
      join(app.projectDirectory, "job.sh"),
      `touch started; until [ -e finish ]; do sleep 0.1; done; exit ${exitCode}`,
    );
    const session = await agent("claude-code", [claude.createShellCall("sh job.sh")]);
    await app.expectWaiting(1);
    await answerPrompt(session, claude.prompt, "1");
    await expect.poll(() => readdirSync(app.projectDirectory)).toContain("started");
    await app.deny();
    // Longer than the hook latency allowance, so that the correction depends on duration_ms.
    await app.page.waitForTimeout(1500);
    writeFileSync(join(app.projectDirectory, "finish"), "");
    await app.navigateTo("History");
    await expect(app.page.getByRole("listitem")).toHaveText([/too late.*Answered in terminal/]);
    await expect(app.page.getByRole("alert")).toContainText("too late");
  });
}

test("a denial that Claude Code obeys stands while an identical call runs", async ({ app, agent }) => {
  const session = await agent("claude-code", [
    claude.createShellCall("touch marker"),
    claude.createShellCall("touch marker"),
  ]);
  await app.deny("not this one");
  await app.allow();
  await expect.poll(session.getToolResults).toContain("not this one");
  await app.navigateTo("History");
  await expect(app.page.locator(".ending")).toHaveText([/Allowed by you/, /Denied by you/]);
  await expect(app.page.getByRole("alert")).toHaveCount(0);
});

test("the sibling that OpenCode rejects with a denial is recorded as denied", async ({ app, agent }) => {
  await agent("opencode", ["touch first", "touch second"].map(DRIVERS.opencode.createShellCall));
  await app.expectWaiting(2);
  await app.deny();
  await app.expectWaiting(0);
  await app.navigateTo("History");
  await expect(app.page.getByRole("listitem")).toHaveText([
    /You denied another request.*Denied$/,
    /Denied by you/,
  ]);
  expect(readdirSync(app.projectDirectory)).toEqual([]);
});
