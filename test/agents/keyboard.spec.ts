import { readdirSync } from "node:fs";
import { join } from "node:path";
import { getFocusedWindowTitle, typeText, xdotool } from "../e2e/desktop.ts";
import { DRIVERS } from "./drivers.ts";
import { expect, test } from "./session.ts";

const { createShellCall } = DRIVERS["claude-code"];

test("consecutive requests are answered in the window, and no key reaches Claude Code's prompt", async ({
  app,
  agent,
}) => {
  await app.invokeAction("hide", { ifEmpty: false });
  const session = await agent("claude-code", [
    createShellCall("touch first && sleep 2"),
    createShellCall("touch second"),
  ]);
  void app.exec(["xterm", "-T", "Terminal", "-e", "tmux", "-u", "-S", join(app.home, "tmux-0"), "attach"]);
  xdotool("search", "--sync", "--onlyvisible", "--name", "^Terminal$", "windowactivate", "--sync");
  await expect(app.requestText).toContainText("touch first");
  expect(getFocusedWindowTitle()).toBe("Terminal");

  xdotool("key", "ctrl+alt+p");
  await expect.poll(getFocusedWindowTitle).toBe("Plainsight");
  await app.waitUntilAllowEnabled();
  xdotool("key", "ctrl+Return");
  await expect(app.page.getByRole("status")).toHaveText(/Allowed\s*touch first/);

  await expect(app.requestText).toHaveText("touch second");
  expect(getFocusedWindowTitle()).toBe("Plainsight");
  xdotool("key", "ctrl+d");
  typeText("keep 1 file, not 2\n");
  await expect.poll(session.getToolResults).toContain("keep 1 file, not 2");
  expect(readdirSync(app.projectDirectory)).toEqual(["first"]);
  xdotool("key", "Escape");
  await expect.poll(getFocusedWindowTitle).toBe("Terminal");
});
