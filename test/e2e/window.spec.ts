import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  getFocusedWindowTitle,
  getWindowGeometry,
  requireX11,
  switchToWindow,
  typeText,
  focusOtherWindow,
  xdotool,
} from "./desktop.ts";
import { type App, expect, test } from "./harness.ts";

requireX11();

test("a request replaces another page without taking focus", async ({ app }) => {
  switchToWindow();
  xdotool("key", "ctrl+3");
  await expect(app.page.getByRole("searchbox")).toBeVisible();
  await focusOtherWindow(app);
  app.ask("make one");
  await expect(app.requestText).toHaveText("make one");
  expect(getFocusedWindowTitle()).toBe("Editor");
});

test("a request does not interrupt typing in the focused window", async ({ app }) => {
  switchToWindow();
  xdotool("key", "ctrl+3");
  await expect(app.page.getByRole("searchbox")).toBeVisible();
  xdotool("key", "ctrl+f");
  typeText("npm ");
  await expect(app.page.getByRole("searchbox")).toHaveValue("npm ");
  app.ask("make one");
  await expect(app.page.getByText("1 request waiting for your answer.")).toBeVisible();
  typeText("test");
  await expect(app.page.getByRole("searchbox")).toHaveValue("npm test");
  await app.getButton("Show").click();
  await expect(app.requestText).toHaveText("make one");
});

test("position and size persist across hide, discard and restart", async ({ stopped }) => {
  const app = await stopped.launch({ env: { PLAINSIGHT_IDLE_MS: "1500" } });
  switchToWindow();
  xdotool("getactivewindow", "windowsize", "--sync", 700, 560, "windowmove", "--sync", 90, 70, "sleep", 0.3);
  const expected = getWindowGeometry();
  const expectSameGeometry = async () => {
    await app.waitForWindow();
    await app.page.waitForTimeout(700);
    expect(getWindowGeometry()).toEqual(expected);
  };

  xdotool("key", "Escape");
  await expect.poll(() => app.isVisible()).toBe(false);
  app.ask("make one");
  await expectSameGeometry();

  const closed = app.page.waitForEvent("close");
  switchToWindow();
  xdotool("key", "Escape");
  await closed;
  app.ask("make two");
  await expectSameGeometry();

  await app.quit();
  await app.launch();
  await expectSameGeometry();
  expect(statSync(join(app.dataDirectory, "window.json")).mode & 0o777).toBe(0o600);
});

test("saved bounds outside every display are clamped", async ({ stopped }) => {
  mkdirSync(stopped.dataDirectory);
  writeFileSync(
    join(stopped.dataDirectory, "window.json"),
    JSON.stringify({ x: 9000, y: -4000, width: 700, height: 560 }),
  );
  const app = await stopped.launch();
  const bounds = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].getBounds(),
  );
  expect(bounds.width).toBe(700);
  expect(bounds.x).toBeLessThan(760);
  expect(bounds.y).toBeGreaterThanOrEqual(0);
});

/** Returns an environment in which the dynamic loader finds only invalid libnotify files. */
function shadowLibnotify(app: App) {
  const libraryDirectory = join(app.home, "lib");
  mkdirSync(libraryDirectory);
  for (const suffix of ["", ".1", ".4", ".5"])
    writeFileSync(join(libraryDirectory, `libnotify.so${suffix}`), "invalid");
  return { LD_LIBRARY_PATH: libraryDirectory };
}

function isMinimized(app: App) {
  return app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].isMinimized());
}

const NOTIFICATION_FAILURES = {
  libnotify: shadowLibnotify,
  "a session bus": (app: App) => ({ DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(app.home, "missing-bus")}` }),
};

for (const [missing, createEnv] of Object.entries(NOTIFICATION_FAILURES)) {
  test(`without ${missing}, notification-only mode opens the window`, async ({ stopped }) => {
    mkdirSync(stopped.dataDirectory);
    writeFileSync(join(stopped.dataDirectory, "settings.json"), JSON.stringify({ notificationOnly: true }));
    const app = await stopped.launch({ hidden: true, env: createEnv(stopped) });
    if (missing === "libnotify")
      expect(await app.electron.evaluate(({ Notification }) => Notification.isSupported())).toBe(false);
    const { answer } = app.ask("make one");
    await expect.poll(() => app.isVisible()).toBe(true);
    await app.waitForWindow();
    await expect(app.requestText).toHaveText("make one");
    await expect(app.page.getByText("Your keys go to another window.")).toBeVisible();

    switchToWindow();
    xdotool("getactivewindow", "windowminimize", "--sync");
    await expect.poll(() => isMinimized(app)).toBe(true);
    // Past the burst interval, the next request gets its own notification.
    await app.page.waitForTimeout(3000);
    const replacement = app.electron.waitForEvent("window");
    app.ask("make two");
    app.page = await replacement;
    expect(await isMinimized(app)).toBe(false);
    await expect(app.requestText).toHaveText("make one");
    switchToWindow();
    xdotool("sleep", 0.3, "key", "ctrl+BackSpace");
    expect((await answer).decision).toBe("deny");
  });
}
