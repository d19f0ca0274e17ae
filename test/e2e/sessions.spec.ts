import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectNoViolation } from "./accessibility.ts";
import { countDisplayedNotifications, requireX11, watchNotifications, watchTray } from "./desktop.ts";
import { type App, test as base, expect } from "./harness.ts";
import { getActiveWindowId, provideTerminals, type StubAgent, type TestTerminals } from "./terminals.ts";
import { WatchedAgent } from "./watched-agent.ts";

const test = base.extend<{ terminals: TestTerminals }>({ terminals: provideTerminals });
const PROMPT = "Log in as admin with tangerine and fix the prices";

/** Connects Claude Code, and returns a function that runs the installed hook of an event inside `agent`. */
async function connectAgent(app: App) {
  execFileSync("git", ["init", "-qb", "fix-prices"], { cwd: app.projectDirectory, env: app.env });
  expect((await app.runCli(["connect", "claude-code", "--yes"])).status).toBe(0);
  const { hooks } = JSON.parse(readFileSync(join(app.home, ".claude", "settings.json"), "utf8"));
  return (agent: StubAgent, name: string, fields = {}) =>
    agent.runHook(hooks[name][0].hooks[0].command, {
      hook_event_name: name,
      session_id: String(agent.pid),
      cwd: app.projectDirectory,
      ...fields,
    });
}

function getSessionItems({ page }: App) {
  return page.getByRole("list", { name: "Sessions" }).getByRole("listitem");
}

function expectNoProseOnDisk(app: App): void {
  for (const entry of readdirSync(app.dataDirectory, { recursive: true, withFileTypes: true }))
    if (entry.isFile())
      expect(readFileSync(join(entry.parentPath ?? entry.path, entry.name), "latin1")).not.toContain(
        "tangerine",
      );
}

test("sessions are listed, their prompts stay in the window, and a killed agent is dropped", async ({
  app,
  terminals,
}) => {
  requireX11();
  const [listTrayLabels, notifications] = [await watchTray(app), await watchNotifications()];
  const runHook = await connectAgent(app);
  const [first, second] = [await terminals.startXtermAgent(), await terminals.startXtermAgent()];
  await runHook(first, "UserPromptSubmit", { prompt: PROMPT, session_title: "Prices\u202e" });
  await runHook(second, "UserPromptSubmit", { prompt: "Write the docs" });
  await runHook(first, "Notification", { notification_type: "permission_prompt" });
  await expect(app.page.getByRole("heading", { name: "1 session is waiting for you" })).toBeVisible();
  await expect(getSessionItems(app)).toContainText([
    new RegExp(String.raw`Claude Code shop fix-prices\s*Prices\\u202e${PROMPT}Waiting in its terminal`),
    /Claude Code shop fix-prices #2\s*Write the docsWorking/,
  ]);
  await expect
    .poll(listTrayLabels)
    .toEqual(
      expect.arrayContaining([
        "1 session is waiting for you",
        "Claude Code in shop (fix-prices) · waiting · now",
        "Claude Code in shop (fix-prices) #2 · working · now",
      ]),
    );
  await expect
    .poll(notifications.all)
    .toEqual([{ title: "Waiting in its terminal", body: "Claude Code in shop (fix-prices)" }]);
  notifications.stop();
  await expect(app.getButton("Show terminal")).toHaveCount(2);
  for (const theme of ["light", "dark"]) {
    await app.invokeAction("changeSettings", { theme });
    await expectNoViolation(app, `sessions in the ${theme} theme`);
  }

  await getSessionItems(app).first().getByRole("button", { name: "Show terminal" }).click();
  await expect.poll(getActiveWindowId).toBe(first.windowId);
  process.kill(second.pid, "SIGKILL");
  await expect(getSessionItems(app)).toHaveCount(1, { timeout: 20_000 });
  await app.quit();
  expectNoProseOnDisk(app);
});

test("a card names its session and task, and Answer in terminal shows its tmux pane", async ({
  app,
  terminals,
}) => {
  requireX11();
  const runHook = await connectAgent(app);
  const tmux = terminals.startTmuxServer();
  const agent = await tmux.startAgent(["new-window", "-d", "-t", "main"]);
  const windowId = await tmux.attachXterm("main");
  await terminals.openXterm();
  await runHook(agent, "UserPromptSubmit", { prompt: PROMPT });
  const command = `cd ${app.projectDirectory} && touch marker`;
  const answer = runHook(agent, "PermissionRequest", { tool_name: "Bash", tool_input: { command } });
  await expect(app.page.locator(".caller")).toHaveText(`shop fix-pricesTask: ${PROMPT} Show terminal`);
  await expect(app.page.getByRole("option")).toContainText("cd … && touch marker");
  await expect(app.requestText).toContainText(command);
  await expectNoViolation(app, "card with a session");
  await app.getButton("Answer in terminal").click();
  expect(await answer).toBe("");
  await expect.poll(tmux.listDisplayedPanes).toEqual([agent.paneId]);
  await expect.poll(getActiveWindowId).toBe(windowId);
});

test("Ctrl+Shift+T shows the terminal of a card, and leaves the request waiting", async ({
  app,
  terminals,
}) => {
  requireX11();
  const runHook = await connectAgent(app);
  const agent = await terminals.startXtermAgent();
  await terminals.openXterm();
  await runHook(agent, "UserPromptSubmit", { prompt: PROMPT });
  const answer = runHook(agent, "PermissionRequest", {
    tool_name: "Bash",
    tool_input: { command: "touch a" },
  });
  await expect(app.getButton("Show terminal")).toBeVisible();
  await app.page.keyboard.press("Control+Shift+T");
  await expect.poll(getActiveWindowId).toBe(agent.windowId);
  await app.deny();
  expect(await answer).toContain('"deny"');
});

test("the end of a long turn is announced with a sound, unless its terminal is in front", async ({
  stopped: app,
  terminals,
}) => {
  requireX11();
  const programDirectory = join(app.home, "bin");
  const samplesPath = join(app.home, "samples");
  mkdirSync(programDirectory);
  writeFileSync(join(programDirectory, "paplay"), `#!/bin/sh\ncat >>${samplesPath}\n`, { mode: 0o755 });
  await app.launch({ env: { PLAINSIGHT_LONG_TURN_MS: "1500", PATH: `${programDirectory}:${app.env.PATH}` } });
  await app.invokeAction("changeSettings", { sound: true });
  const notifications = await watchNotifications();
  const runHook = await connectAgent(app);
  const [behind, inFront] = [await terminals.startXtermAgent(), await terminals.startXtermAgent()];
  for (const agent of [behind, inFront]) await runHook(agent, "UserPromptSubmit", { prompt: PROMPT });
  await app.page.waitForTimeout(1600);
  await runHook(inFront, "Stop");
  await app.page.waitForTimeout(500);
  await runHook(behind, "Stop");
  await expect
    .poll(notifications.all)
    .toEqual([
      { title: expect.stringMatching(/^Finished after \d+ s$/), body: "Claude Code in shop (fix-prices)" },
    ]);
  await expect.poll(() => statSync(samplesPath, { throwIfNoEntry: false })?.size).toBe(13_200);
  notifications.stop();
});

test("a short turn with a stand-in is announced despite the setting, and a click opens its review", async ({
  app,
}) => {
  requireX11();
  execFileSync("git", ["init", "-qb", "main"], { cwd: app.projectDirectory, env: app.env });
  await app.invokeAction("changeSettings", { notifyWhenFinished: false });
  execFileSync("dunstctl", ["close-all"]);
  const notifications = await watchNotifications();
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("Write", ["echo draft > draft.txt"]);
  await agent.sendEvent("SessionEnd");
  agent.session = randomUUID();
  await agent.sendEvent("UserPromptSubmit", { prompt: "Clean up" });
  for (const command of ["rm draft.txt", "touch a b"]) await agent.runCommand(command);
  await agent.sendEvent("Stop", { last_assistant_message: PROMPT });
  await agent.sendEvent("SessionEnd");
  await expect.poll(notifications.all).toEqual([
    {
      title: expect.stringMatching(/^Finished after \d+ s$/),
      body: "Claude Code in shop (main)\n2 files changed, 1 deleted\nA copy was saved instead of asking you.",
    },
  ]);
  notifications.stop();
  await expect(getSessionItems(app)).toHaveCount(0);
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.close());
  await expect.poll(countDisplayedNotifications).toBe(1);
  execFileSync("dunstctl", ["action", "0"]);
  await expect.poll(() => app.isVisible()).toBe(true);
  await app.waitForWindow();
  await expect(app.page.getByRole("region", { name: "Exceptions" })).toContainText("draft.txt");
  await expect(app.page.locator(".turn-prompt")).toContainText("Clean up");
  await expect(app.page.locator(".last-message")).toContainText(PROMPT);
  await app.quit();
  expectNoProseOnDisk(app);
});

test("after the samples the window leads to connecting an agent, until one is connected", async ({ app }) => {
  await app.getButton("Try some samples").click();
  await app.expectWaiting(5);
  for (let count = 0; count < 5; count++) await app.deny();
  await expect(app.page.getByRole("heading", { name: "Now connect an agent" })).toBeVisible();
  expect(await app.isVisible()).toBe(true);
  await expectNoViolation(app, "after the samples");
  await app.getButton("Connect an agent").click();
  await app.runCli(["connect", "qwen", "--yes"]);
  await app.navigateTo("Requests");
  await expect(app.page.getByText("Your agents’ sessions and requests will appear here.")).toBeVisible();
  await expect(app.getButton("Connect an agent")).toBeHidden();
});
