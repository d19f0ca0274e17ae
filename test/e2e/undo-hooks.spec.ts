import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, test } from "./harness.ts";
import { restoreNewestEntry } from "./restore.ts";

/** A program whose writes Plainsight cannot predict. */
const UNKNOWN_TOOL = "mytool() { echo PORT=1 > .env; echo 1 > plain.txt; }";

function runShell(app: App, script: string): string {
  return execFileSync("sh", ["-ec", script], { cwd: app.projectDirectory, env: app.env, encoding: "utf8" });
}

/** Connects Claude Code in a new repository. The result plays one call through its hooks, and runs it unless they ask. */
async function connectAgent(app: App) {
  runShell(
    app,
    "git init -qb main; git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m First",
  );
  await app.runCli(["connect", "claude-code", "--yes"]);
  const { hooks } = JSON.parse(readFileSync(join(app.home, ".claude/settings.json"), "utf8"));
  return async (session: string, command: string, { isReleasedHook = false } = {}) => {
    const call = { session_id: session, cwd: app.projectDirectory, tool_use_id: randomUUID() };
    const sendEvent = async (name: string) => {
      const body = JSON.stringify({
        ...call,
        hook_event_name: name,
        tool_name: "Bash",
        tool_input: { command },
      });
      const text = isReleasedHook
        ? (await app.sendHttpRequest("POST", "/v1/hooks/claude-code?watch", body).reply).text
        : (await app.exec(["/bin/sh", "-c", hooks[name][0].hooks[0].command], body)).stdout;
      return JSON.parse(text || "{}").hookSpecificOutput?.permissionDecision;
    };
    const decision = await sendEvent("PreToolUse");
    if (decision) return decision;
    runShell(app, `${UNKNOWN_TOOL}; ${command}`);
    await sendEvent("PostToolUse");
    return "ran";
  };
}

test("an earlier session's file is deleted without a card, and is restored from History", async ({ app }) => {
  const runCall = await connectAgent(app);
  expect(await runCall("first", "echo draft > draft.txt")).toBe("ran");
  expect(await runCall("second", "rm draft.txt")).toBe("ran");
  const { entries } = await app.invokeAction("searchHistory", { filter: {} });
  expect(entries).toMatchObject([
    { text: "rm draft.txt", ending: "unasked", hasStandIn: true, hasSavedFiles: true },
    { ending: "unasked", result: "ran" },
  ]);
  expect(await restoreNewestEntry(app, "rm draft.txt")).toBe(1);
  expect(runShell(app, "cat draft.txt")).toBe("draft\n");
});

test("an agent's file asks if the user has edited it, if it is a credential file, or if the store is full", async ({
  app,
}) => {
  const runCall = await connectAgent(app);
  await runCall("first", "echo draft > edited.txt; head -c 20000000 /dev/urandom > large.bin");
  runShell(app, "sleep 0.1; echo mine >> edited.txt");
  for (const session of ["first", "second"]) expect(await runCall(session, "rm edited.txt")).toBe("ask");

  expect(await runCall("first", "mytool")).toBe("ran");
  expect(await runCall("second", "rm .env")).toBe("ask");
  expect(await runCall("second", "rm plain.txt")).toBe("ran");

  await app.invokeAction("changeSettings", { snapshotMaxMegabytes: 64 });
  expect(await runCall("second", "rm large.bin")).toBe("ask");
});

test("two sessions in one repository, one with the hook of 0.2.0, each get their own saved file", async ({
  app,
}) => {
  const runCall = await connectAgent(app);
  await Promise.all([runCall("first", "echo one > one.txt"), runCall("second", "echo two > two.txt")]);
  expect(await runCall("first", "rm two.txt")).toBe("ran");
  expect(await runCall("second", "rm one.txt", { isReleasedHook: true })).toBe("ran");
  expect(await restoreNewestEntry(app, "rm two.txt")).toBe(1);
  expect(runShell(app, "cat *.txt")).toBe("two\n");
  expect(await restoreNewestEntry(app, "rm one.txt")).toBe(1);
  expect(runShell(app, "cat *.txt")).toBe("one\ntwo\n");
});
