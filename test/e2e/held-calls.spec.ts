import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadRecordedPayload } from "../unit/agents/payloads.ts";
import { type App, CLI, expect, test } from "./harness.ts";

const UNATTENDED = ["env", "CLAUDE_CODE_SESSION_ATTENDED=0"];
const PAYLOAD = loadRecordedPayload("claude-PreToolUse");

/** Connects Claude Code. The result runs its hook for `event` as `claude -p` would, and returns the decision. */
async function connectHeadless(app: App) {
  await app.runCli(["connect", "claude-code", "--yes"]);
  const { hooks } = JSON.parse(readFileSync(join(app.home, ".claude/settings.json"), "utf8"));
  return (event = "PreToolUse", changes = {}) =>
    runHook(app, ["/bin/sh", "-c", hooks[event][0].hooks[0].command], { hook_event_name: event, ...changes });
}

async function runHook(app: App, command: string[], changes = {}): Promise<string | undefined> {
  const { stdout } = await app.exec([...UNATTENDED, ...command], JSON.stringify({ ...PAYLOAD, ...changes }));
  const output = JSON.parse(stdout || "{}").hookSpecificOutput;
  return output?.permissionDecision ?? output?.decision.behavior;
}

test("a held call gets one card, whose answer also settles the agent's own request once", async ({ app }) => {
  const hook = await connectHeadless(app);
  expect(await hook("PreToolUse", { tool_input: { command: "npm test" } })).toBeUndefined();
  const held = hook();
  await app.allow();
  expect(await held).toBe("allow");

  for (const changes of [{ cwd: "/home/user/other" }, { session_id: "other" }]) {
    const otherCall = hook("PermissionRequest", changes);
    await app.deny();
    expect(await otherCall).toBe("deny");
  }
  expect(await hook("PermissionRequest")).toBe("allow");
  const repeated = hook("PermissionRequest");
  await app.deny();
  expect(await repeated).toBe("deny");
});

test("an allowed held call does not allow the next identical call", async ({ app }) => {
  const hook = await connectHeadless(app);
  const first = hook();
  await app.allow();
  await first;
  const second = hook();
  await app.deny();
  expect(await second).toBe("deny");
  const third = hook("PermissionRequest");
  await app.deny();
  expect(await third).toBe("deny");
});

for (const [name, interrupt] of Object.entries({
  "a hand-back": (app: App) => app.answerByButton(/^Answer in terminal may be refused/),
  "a pause": (app: App) => app.invokeAction("changeSettings", { paused: true }),
  "a quit": (app: App) => app.quit(),
  "a crash": (app: App) => app.kill(),
})) {
  test(`${name} does not let a held call run`, async ({ app }) => {
    const held = (await connectHeadless(app))();
    await app.requestText.waitFor();
    await interrupt(app);
    expect(await held).toBe("ask");
  });
}

test("with the app down, the watch hook has no opinion", async ({ stopped: app }) => {
  expect(await (await connectHeadless(app))()).toBeUndefined();
});

test("the watch hook of release 0.2.0 is answered at once", async ({ app }) => {
  const { reply } = app.sendHttpRequest("POST", "/v1/hooks/claude-code?watch", JSON.stringify(PAYLOAD));
  expect(JSON.parse((await reply).text).hookSpecificOutput.permissionDecision).toBe("ask");
  await app.expectWaiting(0);
});

test("the hook for Windows holds a call past its first timeout, and survives a crash", async ({ app }) => {
  const options = ["--socket", app.socket, "--brief", "--hold", "CLAUDE_CODE_SESSION_ATTENDED"];
  const command = [process.execPath, CLI, "hook", "claude-code?watch&canhold", ...options];
  const allowed = runHook(app, command);
  await app.requestText.waitFor();
  await app.page.waitForTimeout(2500);
  await app.allow();
  expect(await allowed).toBe("allow");
  const interrupted = runHook(app, command);
  await app.expectWaiting(1);
  await app.kill();
  expect(await interrupted).toBe("ask");
});
