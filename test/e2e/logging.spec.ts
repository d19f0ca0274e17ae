import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("an unrecognized hook payload is logged, and appears on the open Agents page", async ({ app }) => {
  await app.navigateTo("Agents");
  const row = app.page.getByRole("listitem").filter({ hasText: "Claude Code" });
  await row.waitFor();
  const payload = {
    hook_event_name: "PermissionRequest",
    session_id: "s",
    cwd: app.projectDirectory,
    tool_name: "Bash",
    tool_input: "ls",
  };
  for (const expectedText of ["1 message from this agent was", "2 messages from this agent were"]) {
    const { reply } = app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload));
    expect(await reply).toEqual({ status: 200, text: "" });
    await expect(row).toContainText(`${expectedText} not understood`);
  }
  expect(readFileSync(join(app.dataDirectory, "plainsight.log"), "utf8")).toMatch(
    /^(?:\S+ warn \[hooks] Unrecognized payload from claude-code: .+\n){2}$/,
  );
});

test("a request that needs a worker thread is displayed, and logs nothing", async ({ app }) => {
  for (const [index, lineCount] of [1000, 40_000].entries()) {
    app.ask("echo worker\n".repeat(lineCount));
    await app.expectWaiting(index + 1);
  }
  await expect(app.requestText).toContainText("echo worker");
  expect(() => readFileSync(join(app.dataDirectory, "plainsight.log"))).toThrow(/ENOENT/);
});
