import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getFocusedWindowTitle, requireX11, watchTray, focusOtherWindow, xdotool } from "./desktop.ts";
import { expect, test } from "./harness.ts";

requireX11();

test("Pause hands every request back, shows in the tray, and lasts over a restart", async ({ app }) => {
  const getTrayLabels = await watchTray(app);
  const waiting = app.ask("echo waiting");
  await app.expectWaiting(1);
  await app.navigateTo("Settings");
  await app.page.getByLabel("Pause").check();
  expect(await waiting.answer).toMatchObject({ decision: "pass", by: "app" });
  await expect.poll(getTrayLabels).toContain("Paused: every request is handed back");
  await app.quit();
  await app.launch();
  expect(await app.runCli(["ask", "ls"])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("paused"),
  });
  await app.getButton("Resume").click();
  await expect(app.getButton("Resume")).toBeHidden();
  app.ask("echo again");
  await app.expectWaiting(1);
});

test("Start at login writes an autostart entry, and removes it", async ({ app }) => {
  const entry = join(app.home, ".config", "autostart", "plainsight.desktop");
  await app.navigateTo("Settings");
  await app.page.getByLabel("Start at login").check();
  await expect.poll(() => existsSync(entry)).toBe(true);
  const [, command] = /^Exec=(.*)$/m.exec(readFileSync(entry, "utf8"))!;
  await app.page.getByLabel("Start at login").uncheck();
  await expect.poll(() => existsSync(entry)).toBe(false);

  await app.quit();
  app.exec(["sh", "-c", `exec ${command}`]);
  await expect
    .poll(async () => (await app.runCli(["ask", "--timeout", "0.1", "ls"])).stderr)
    .toContain("in time");
});

test("the global shortcut can be changed", async ({ app }) => {
  await app.navigateTo("Settings");
  await app.page.getByLabel("Global shortcut").press("Control+Shift+J");
  await expect(app.page.getByLabel("Global shortcut")).toHaveValue("Ctrl+Shift+J");
  await focusOtherWindow(app);
  xdotool("key", "ctrl+shift+j");
  await expect.poll(getFocusedWindowTitle).toBe("Plainsight");
});

test("the Agents page shows the change, connects, and disconnects", async ({ app }) => {
  const file = join(app.home, ".codex", "hooks.json");
  await app.navigateTo("Agents");
  await app.getButton("Connect Codex").click();
  await expect(app.page.getByRole("list", { name: "What this change does" })).toContainText(
    "~/.codex/hooks.json",
  );
  const exactChange = app.page.getByRole("dialog").getByText("PermissionRequest");
  await expect(exactChange).toBeHidden();
  await app.page.getByText("Show the exact change").click();
  await expect(exactChange).toBeVisible();
  expect(existsSync(file)).toBe(false);
  await app.getButton("Connect").click();
  await expect(app.page.getByRole("dialog")).toContainText(/What is left to do.*trust/i);
  expect(readFileSync(file, "utf8")).toContain(app.socket);
  await app.page.keyboard.press("Enter");
  await expect(app.page.getByRole("dialog")).toHaveCount(0);
  await app.getButton("Disconnect Codex").click();
  await app.getButton("Disconnect").click();
  await expect.poll(() => existsSync(file)).toBe(false);
});

test("the connect dialog offers watching for a new connection, and keeps the choice", async ({ app }) => {
  const summary = app.page.getByRole("list", { name: "What this change does" });
  const checkbox = app.page.getByLabel("Watch auto mode");
  await app.navigateTo("Agents");
  await app.getButton("Connect Claude Code").click();
  await expect(summary).toContainText("Watching is on");
  await expect(checkbox).toBeChecked();
  await checkbox.uncheck();
  await expect(summary).toContainText("Watching is off");
  await app.getButton("Connect").click();
  await app.getButton("Done").click();
  expect(readFileSync(join(app.home, ".claude", "settings.json"), "utf8")).not.toContain("?watch");
  await app.getButton("Change Claude Code").click();
  await expect(checkbox).not.toBeChecked();
});
