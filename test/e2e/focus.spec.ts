import { requireX11, switchToWindow, xdotool } from "./desktop.ts";
import { type App, expect, test } from "./harness.ts";

requireX11();

async function switchToRequest(app: App, command: string) {
  const asked = app.ask(command);
  await expect(app.requestText).toHaveText(command);
  switchToWindow();
  return asked;
}

test("the window receives key events each time it is shown again", async ({ app }) => {
  for (const command of ["make one", "make two", "make three"]) {
    const asked = await switchToRequest(app, command);
    await app.waitUntilAllowEnabled();
    xdotool("key", "ctrl+Return");
    await expect.poll(() => asked.isAnswered).toBe(true);
    expect((await asked.answer).decision).toBe("allow");
    xdotool("key", "Escape");
    await expect.poll(() => app.isVisible()).toBe(false);
  }
});

test("Escape postpones again although the window received no keyup event", async ({ app }) => {
  for (const command of ["make one", "make two", "make three"]) {
    await switchToRequest(app, command);
    xdotool("keydown", "Escape");
    try {
      await expect.poll(() => app.isVisible(), { intervals: [20] }).toBe(false);
    } finally {
      xdotool("keyup", "Escape");
    }
  }
});

test("a window that was minimized when the queue emptied comes up for the next request", async ({ app }) => {
  const first = await switchToRequest(app, "make one");
  const closed = app.page.waitForEvent("close", { timeout: 6000 });
  xdotool("getactivewindow", "windowminimize", "--sync");
  await expect
    .poll(() => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isMinimized()))
    .toBe(true);
  first.withdraw();
  await closed;

  const { answer } = app.ask("make two");
  await app.waitForWindow();
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("a restored window shows its key hints again", async ({ app }) => {
  await switchToRequest(app, "make one");
  const windowId = xdotool("getactivewindow");
  xdotool("windowminimize", "--sync", windowId);
  await expect(app.page.locator("kbd")).toHaveCount(0);
  xdotool("windowactivate", "--sync", windowId);
  await expect(app.getButton("Allow")).toContainText("Ctrl+Enter");
});
