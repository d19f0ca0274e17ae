// Runs the installed extension's `tool_call` handler against the real app, with payloads that Pi itself rarely sends.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type App, expect, test } from "./harness.ts";

const OVERSIZED_INPUT = { path: "large", content: "a".repeat(40 * 1024 * 1024) };

async function loadToolCallHandler(app: App, flags: string[] = []) {
  expect(await app.runCli(["connect", "pi", "--yes", ...flags])).toMatchObject({ status: 0 });
  const modulePath = join(app.home, "extension.mjs");
  copyFileSync(join(app.home, ".pi/agent/extensions/plainsight.ts"), modulePath);
  const handlers = new Map<string, (event: object, context: object) => Promise<unknown>>();
  const { default: registerPlainsight } = await import(pathToFileURL(modulePath).href);
  registerPlainsight({ on: handlers.set.bind(handlers) });
  const sessionManager = { getSessionId: () => "session", getSessionName: () => undefined };
  const context = { cwd: app.projectDirectory, hasUI: false, sessionManager };
  return (toolName: string, input: unknown) => handlers.get("tool_call")!({ toolName, input }, context);
}

function expectBlocked(result: unknown, reason: RegExp): void {
  expect(result).toMatchObject({ block: true, reason: expect.stringMatching(reason) });
}

test("a call that the app cannot read is blocked, unless the app is paused or down", async ({ app }) => {
  const callTool = await loadToolCallHandler(app);
  expect(await callTool("bash", { command: "ls" })).toBeUndefined();
  expectBlocked(await callTool("bash", "ls"), /could not check.*input: expected object/);
  expectBlocked(await callTool("write", OVERSIZED_INPUT), /could not check.*2 MiB/);
  await app.invokeAction("changeSettings", { paused: true });
  expect(await callTool("bash", "ls")).toBeUndefined();
  expect(await callTool("write", OVERSIZED_INPUT)).toBeUndefined();
  await app.quit();
  expect(await callTool("write", OVERSIZED_INPUT)).toBeUndefined();
});

test("a flagged call that cannot be queued falls back to Pi's dialog", async ({ app }) => {
  const callTool = await loadToolCallHandler(app, ["--all"]);
  const nestedInput = JSON.parse(`${'{"a":'.repeat(70)}1${"}".repeat(70)}`);
  expectBlocked(await callTool("deploy", nestedInput), /no UI/);
});

test("a call is blocked if the app is running and does not respond", async ({ app }) => {
  test.skip(process.platform === "win32", "It suspends the app with SIGSTOP.");
  const callTool = await loadToolCallHandler(app);
  const pid = await app.electron.evaluate(() => process.pid);
  process.kill(pid, "SIGSTOP");
  try {
    expectBlocked(await callTool("bash", { command: "ls" }), /did not respond within 10 seconds/);
  } finally {
    process.kill(pid, "SIGCONT");
  }
});
