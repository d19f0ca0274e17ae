import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestRepository } from "../test-repository.ts";
import { openTurnCore } from "./turn-fixture.ts";

const OTHER_SESSION = { session_id: "second-session" };
const CREATE = "echo draft > src/draft.txt";
/** What Plainsight cannot predict: `./tool NAME` runs the script of that name. */
const TOOL_SCRIPTS = {
  create: CREATE,
  append: "echo more >> src/draft.txt",
  rewrite: "cat src/draft.txt > src/t; echo more >> src/t; mv src/t src/draft.txt",
  move: "mv src/mine.txt src/draft.txt",
  copy: "cat src/mine.txt > src/draft.txt; rm src/mine.txt",
};

function openWithTool() {
  const repository = createTestRepository();
  const turnCore = openTurnCore(repository);
  const { runShell } = repository;
  repository.runShell = (script) => runShell(TOOL_SCRIPTS[script.replace("./tool ", "")] ?? script);
  return turnCore;
}

/** Each step is a call, or with `user:` a change between calls, or with `silent:` a call that reports no end. */
async function runSteps({ runCall, runAsUser }, steps: string[]) {
  for (const step of steps) {
    const [, actor, command] = /^(?:(user|silent): )?(.*)/.exec(step);
    if (actor === "user") await runAsUser(command);
    else expect(await runCall(command, actor ? { endEvent: "" } : {}), step).toBe("pass");
  }
}

test.each([
  ["pass", [CREATE]],
  ["pass", ["./tool create"]],
  ["pass", [CREATE, "echo more >> src/draft.txt", "./tool append", "./tool rewrite"]],
  ["pass", ["echo draft > src/mine.txt", "./tool move"]],
  ["pass", [`silent: ${CREATE}`]],
  ["ask", [`user: ${CREATE}`, "./tool append"]],
  ["ask", [CREATE, "user: echo mine >> src/draft.txt"]],
  ["ask", [CREATE, "user: echo mine >> src/draft.txt", "./tool rewrite"]],
  ["ask", [CREATE, "user: echo mine >> src/draft.txt", "echo more >> src/draft.txt"]],
  ["ask", ["touch other", `user: ${CREATE}`, "./tool rewrite"]],
  ["ask", ["user: echo mine > src/mine.txt", "./tool move"]],
  ["ask", ["user: echo mine > src/mine.txt", "./tool copy"]],
  ["ask", [CREATE, "user: echo mine > src/mine.txt", "./tool move"]],
  ["ask", [`silent: ${CREATE}`, "user: echo mine >> src/draft.txt"]],
  ["ask", ["silent: touch other", `user: ${CREATE}`]],
  ["ask", [`user: ${CREATE}; git stash -qu`, "git stash pop"]],
])("another session's deletion gives %s after %j", { timeout: 60_000 }, async (decision, steps) => {
  const turnCore = openWithTool();
  await runSteps(turnCore, steps);
  expect(await turnCore.runCall("rm src/draft.txt", OTHER_SESSION)).toBe(decision);
  const [entry] = (await turnCore.core.history.search({})).entries;
  expect(entry).toMatchObject({ text: "rm src/draft.txt", hasSavedFiles: true });
  expect(entry.hasStandIn === true).toBe(decision === "pass");
  expect(turnCore.core.logEntries).toEqual([]);
});

test.each([
  ["pass", [CREATE, "echo more >> src/draft.txt"]],
  ["ask", [CREATE, "user: echo mine >> src/draft.txt"]],
])("without snapshots, the same session's deletion gives %s after %j", async (decision, steps) => {
  const turnCore = openWithTool();
  turnCore.core.settings.applyChange({ snapshots: false });
  await runSteps(turnCore, steps);
  expect(await turnCore.runCall("rm src/draft.txt")).toBe(decision);
});

test("an agent's file is known after a restart, and the database has neither its path nor the session's id", async () => {
  const first = openWithTool();
  await runSteps(first, ["./tool create"]);
  first.core.store.close();
  const { data, home } = first.core;
  for (const name of readdirSync(data).filter((file) => file.startsWith("plainsight.db")))
    expect(readFileSync(join(data, name), "latin1")).not.toMatch(/draft\.txt|first-session/);
  const second = openTurnCore(first.repository, home);
  await runSteps(second, ["echo more >> src/draft.txt"]);
  expect(await second.runCall("rm src/draft.txt", OTHER_SESSION)).toBe("pass");
}, 60_000);
