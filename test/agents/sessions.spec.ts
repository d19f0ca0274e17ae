import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../e2e/harness.ts";
import { getActiveWindowId, provideTerminals, type TestTerminals } from "../e2e/terminals.ts";
import { DRIVERS } from "./drivers.ts";
import { type ModelScript, startMockModel } from "./mock-model.ts";
import { createPlanCalls } from "./plans.ts";
import {
  type AgentId,
  answerPrompt,
  test as base,
  expect,
  getAgentExecutable,
  trustHooks,
  writeSettings,
} from "./session.ts";
import { killProcessesWithVariable } from "./terminal.ts";

const test = base.extend<{ terminals: TestTerminals }>({ terminals: provideTerminals });

function getSessionItems({ page }: App) {
  return page.getByRole("list", { name: "Sessions" }).getByRole("listitem");
}

for (const id of Object.keys(DRIVERS) as AgentId[]) {
  test(`a session of ${id} is listed from its prompt to its exit`, async ({ app, agent }) => {
    const flags = id === "gemini" || id === "copilot" ? ["--all"] : [];
    const session = await agent(id, [DRIVERS[id].createShellCall("touch marker")], { connect: flags });
    await expect(app.page.locator(".caller")).toContainText("Task: go");
    await app.answerByButton(/^Answer in terminal/);
    await app.navigateTo("Requests");
    await expect(getSessionItems(app)).toContainText([/shop.*go.*Waiting in its terminal/]);
    await answerPrompt(session, DRIVERS[id].prompt, "Enter");
    await expect(getSessionItems(app)).toContainText(["Finished"]);
    expect(await app.invokeAction("listAgents")).not.toContainEqual(
      expect.objectContaining({ unrecognized: expect.anything() }),
    );
    session.hangUp();
    await expect(getSessionItems(app)).toHaveCount(0);
  });
}

test("three Claude Code sessions and one Codex, in two worktrees, are run from Plainsight alone", async ({
  app,
  terminals,
}) => {
  test.slow();
  const [shop, worktree] = [app.projectDirectory, join(app.home, "second")];
  const setUp =
    "git init -qb main && git commit -qm First --allow-empty && git worktree add -qb fix ../second";
  const identity = { GIT_AUTHOR_NAME: "Test", GIT_COMMITTER_NAME: "Test", EMAIL: "test@example.com" };
  execFileSync("sh", ["-c", setUp], { cwd: shop, env: { ...app.env, ...identity } });
  const tmux = terminals.startTmuxServer();
  const windowId = await tmux.attachXterm("main");
  const marker = `TEST_TERMINAL=${tmux.socketPath}`;
  const models = [];
  const startSession = async (id: AgentId, cwd: string, args: string[], script: ModelScript) => {
    const model = await startMockModel(script);
    models.push(model);
    // Codex's hook trust and Claude Code's trusted directories are in the same files as the drivers' settings.
    if (id === "codex") writeSettings(app.home, DRIVERS[id].files(model.url, shop));
    const env = { HOME: app.home, SHELL: "/bin/bash", ...DRIVERS[id].env(model.url) };
    const variables = [marker, ...Object.entries(env).map((entry) => entry.join("="))];
    const command = ["env", ...variables, getAgentExecutable(id), ...args];
    const paneId = tmux.runCommand("new-window", "-dP", "-F#{pane_id}", "-c", cwd, ...command);
    return {
      paneId,
      getToolResults: model.getToolResults,
      getScreen: () => tmux.runCommand("capture-pane", "-pJ", "-t", paneId),
      press: (...keys) => void tmux.runCommand("send-keys", "-t", paneId, ...keys),
    };
  };
  const selectRequest = async (task: string) => {
    await app.page.getByRole("option").filter({ hasText: task }).first().click();
    await expect(app.page.locator(".caller")).toContainText(task);
  };

  try {
    const claudeSettings = DRIVERS["claude-code"].files("", shop);
    claudeSettings[".claude.json"].projects[worktree] = { hasTrustDialogAccepted: true };
    writeSettings(app.home, claudeSettings);
    for (const id of ["claude-code", "codex"]) await app.runCli(["connect", id, "--yes"]);
    const options = ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" }));
    const question = { question: "Which database?", header: "Database", options, multiSelect: false };
    const manualMode = ["--permission-mode", "manual"];
    await startSession(
      "claude-code",
      shop,
      [...manualMode, "Create the marker"],
      [DRIVERS["claude-code"].createShellCall("touch from-claude")],
    );
    const asking = await startSession(
      "claude-code",
      shop,
      [...manualMode, "Choose a database"],
      [{ name: "AskUserQuestion", input: { questions: [question] } }],
    );
    await startSession(
      "claude-code",
      worktree,
      ["--permission-mode", "plan", "Plan the fix"],
      [createPlanCalls, () => [DRIVERS["claude-code"].write(join(worktree, "planned"), "done\n")]],
    );
    const codex = await startSession(
      "codex",
      worktree,
      ["Stamp the worktree"],
      [DRIVERS.codex.createShellCall("touch from-codex")],
    );
    await trustHooks(codex);
    await app.expectWaiting(4);
    const locations = await app.page.locator(".queue-location").allTextContents();
    expect(locations.sort()).toEqual(["shop fix", "shop fix", "shop main", "shop main #2"]);

    await selectRequest("Choose a database");
    await app.page.getByRole("radio", { name: "SQLite" }).check();
    await app.answerByButton("Send answer");
    await selectRequest("Plan the fix");
    await app.answerByButton("Approve plan");
    for (const task of ["Create the marker", "Stamp the worktree", "Plan the fix"]) {
      await selectRequest(task);
      await app.allow();
    }
    await app.navigateTo("Requests");
    await expect(getSessionItems(app)).toContainText(Array(4).fill("Finished"));
    expect(asking.getToolResults()).toMatch(/Which database\?\W+SQLite/);
    for (const path of [join(shop, "from-claude"), join(worktree, "from-codex"), join(worktree, "planned")])
      expect(existsSync(path), path).toBe(true);

    for (const [task, { paneId }] of [
      ["Choose a database", asking],
      ["Stamp the worktree", codex],
    ]) {
      await app.navigateTo("Requests");
      await getSessionItems(app)
        .filter({ hasText: task })
        .getByRole("button", { name: "Show terminal" })
        .click();
      await expect.poll(tmux.listDisplayedPanes).toEqual([paneId]);
      await expect.poll(getActiveWindowId).toBe(windowId);
    }
  } finally {
    killProcessesWithVariable(marker);
    for (const model of models) model.close();
  }
});

test("a Codex session that is resumed from another directory leads to no other client's terminal", async ({
  app,
  agent,
  terminal,
}) => {
  const first = await agent("codex", []);
  await expect(getSessionItems(app)).toContainText(["Finished"]);
  first.hangUp();
  await expect(getSessionItems(app)).toHaveCount(0, { timeout: 20_000 });

  const codex = getAgentExecutable("codex");
  const env = DRIVERS.codex.env("");
  const bystander = terminal([codex], env);
  await expect.poll(bystander.getScreen).toContain("shop");
  const resumed = terminal(["env", "-C", app.home, codex, "resume", "--last", "--all", "again"], env);
  await answerPrompt(resumed, /Use session directory/, "Enter");
  await expect(getSessionItems(app)).toContainText([/shop.*Terminal unknown: several match/]);
  await expect(app.getButton("Show terminal")).toHaveCount(0);
});

const QUESTION = {
  id: "database",
  header: "Database",
  question: "Which database?",
  options: ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" })),
};

for (const [id, name] of [
  ["qwen", "ask_user_question"],
  ["codex", "request_user_input"],
]) {
  test(`a question of ${id}, which no hook can answer, shows its session as waiting`, async ({
    app,
    agent,
  }) => {
    const session = await agent(id, [{ name, input: { questions: [QUESTION] } }]);
    await expect(getSessionItems(app)).toContainText(["Waiting in its terminal"]);
    await answerPrompt(session, /1\. Postgres/, "Enter");
    await expect(getSessionItems(app)).toContainText(["Finished"]);
  });
}
