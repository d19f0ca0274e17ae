import { readdirSync } from "node:fs";
import { DRIVERS } from "./drivers.ts";
import { expect, test } from "./session.ts";

for (const id of ["claude-code", "codex", "opencode"] as const) {
  test(`${id}: a deny rule runs nothing, and its reason reaches the model`, async ({ app, agent }) => {
    const rule = {
      effect: "deny",
      kind: "command",
      text: "touch *.lock",
      reason: "Locks belong to the build",
    };
    await app.invokeAction("saveRestriction", rule);
    const session = await agent(id, [DRIVERS[id].createShellCall("nice touch build.lock")]);
    await expect.poll(session.getToolResults).toContain(rule.reason);
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });
}

test("a named rule that is saved for Claude Code's first task allows its next one", async ({
  app,
  agent,
}) => {
  await app.exec(["sh", "-c", String.raw`git init -q && printf 'test lint:\n\t@touch $@.out\n' > Makefile`]);
  const { createShellCall } = DRIVERS["claude-code"];
  await agent("claude-code", [createShellCall("make test"), createShellCall("make lint 2>&1 | tail -5")]);
  await expect(app.requestText).toContainText("make test");
  await app.saveRule("Commands like this");
  await expect.poll(() => readdirSync(app.projectDirectory)).toContain("lint.out");
});
