import { requireX11, xdotool } from "./desktop.ts";
import { DATABASE_QUESTION, postToolCall } from "./dialogs.ts";
import { type App, expect, test } from "./harness.ts";
import { listClippedContent, setPageSize } from "./layout.ts";

requireX11();

function controlWindow(...command: (string | number)[]) {
  xdotool("search", "--sync", "--onlyvisible", "--name", "^Plainsight$", ...command);
}

/** The test display is 1440 by 900 pixels, and the window 960 by 660. */
function moveWindow(x: number, y: number) {
  controlWindow("windowmove", "--", x, y);
}

async function moveOffScreen(app: App, x = 900, y = 50) {
  moveWindow(x, y);
  await expect(app.page.getByText("Partly off the screen.")).toBeVisible();
}

async function moveOnScreen(app: App) {
  moveWindow(50, 50);
  await expect(app.page.getByText("Partly off the screen.")).toBeHidden();
}

/** Presses the shortcut after the allow delay, and expects that it answers nothing. */
async function expectShortcutIgnored(app: App, shortcut = "Control+Enter") {
  await app.waitForAllowDelay();
  await app.page.keyboard.press(shortcut);
  await app.page.waitForTimeout(200);
  await app.expectWaiting(1);
}

async function getRequestId(app: App): Promise<string> {
  return (await app.page.locator(".queue [aria-selected=true]").getAttribute("id"))!;
}

test("nothing allows past any edge of the screen, and moving back recovers", async ({ app }) => {
  const { answer } = app.ask("git status && git push origin main");
  await expect(app.getButton("Allow")).toBeEnabled();
  const id = await getRequestId(app);
  for (const [x, y] of [
    [900, 50],
    [-400, 50],
    [50, 600],
    [50, -200],
  ]) {
    await moveOffScreen(app, x, y);
    await expectShortcutIgnored(app);
    await expect(app.getButton("Allow")).toBeDisabled();
    expect((await app.invokeAction("allow", { id, acknowledged: true })).allowed).toBe(false);
    const notice = (await app.page.getByText("Partly off the screen.").boundingBox())!;
    const page = await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].getContentBounds(),
    );
    expect(Math.min(page.x + notice.x, page.y + notice.y)).toBeGreaterThanOrEqual(0);
    expect(page.x + notice.x + notice.width).toBeLessThanOrEqual(1440);
    await moveOnScreen(app);
  }
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("off the screen, a plan and a question can be denied but not approved", async ({ app }) => {
  await moveOnScreen(app);
  const plan = postToolCall(app, "ExitPlanMode", { plan: "Add a table." });
  await expect(app.getButton(/^Approve plan/)).toBeEnabled();
  await moveOffScreen(app);
  await expectShortcutIgnored(app);
  const approval = { id: await getRequestId(app), acknowledged: true, acceptsEdits: false };
  expect(await app.invokeAction("approvePlan", approval)).toBe(false);
  await app.page.keyboard.press("Control+Backspace");
  expect((await plan.decision).behavior).toBe("deny");

  postToolCall(app, "AskUserQuestion", { questions: [DATABASE_QUESTION] });
  await app.page.getByLabel("SQLite").check();
  await expectShortcutIgnored(app);
  const reply = { id: await getRequestId(app), acknowledged: true, answers: [{ optionIndexes: [1] }] };
  expect(await app.invokeAction("answerQuestions", reply)).toBe(false);
  await moveOnScreen(app);
  await expect(app.getButton(/^Send answer/)).toBeEnabled();
  expect(await app.invokeAction("answerQuestions", reply)).toBe(true);
});

test("off the screen, a rule is neither saved nor applied", async ({ app }) => {
  app.ask("ls -l");
  await app.getButton("Always allow…").click();
  await expect(app.getButton("Save and allow")).toBeEnabled();
  await moveOffScreen(app);
  await expectShortcutIgnored(app);
  expect((await app.invokeAction("listRules")).rules).toEqual([]);
  await moveOnScreen(app);
  await app.getButton("Cancel").click();

  const { answer } = app.ask("ls -a");
  await app.expectWaiting(2);
  await app.saveRule("Commands like this");
  await expect(app.getButton("Apply the rule")).toBeEnabled();
  await moveOffScreen(app);
  await app.invokeAction("allowMatching");
  await expectShortcutIgnored(app, "Control+Shift+M");
  await moveOnScreen(app);
  await app.getButton("Apply the rule").click();
  expect((await answer).decision).toBe("allow");
});

test("rows that scrolled past off the screen must be scrolled again", async ({ app }) => {
  const { answer } = app.ask(`${"echo line\n".repeat(2000)}echo last`);
  const lastRow = app.requestText.getByText("echo last");
  await expect(app.getButton(/There is more below/)).toBeVisible();
  await moveOffScreen(app);
  await app.page.keyboard.press("End");
  await expect(lastRow).toBeInViewport();
  await moveOnScreen(app);
  await expectShortcutIgnored(app);
  await expect(app.requestText.locator(".row").first()).toBeInViewport();
  await app.getButton(/There is more below/).click();
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("a zoom that moves the end out of view requires scrolling to it", async ({ app }) => {
  const { answer } = app.ask(`${"echo line\n".repeat(11)}echo last`);
  await expect(app.getButton("Allow")).toBeEnabled();
  await setPageSize(app, 960, 660, 5);
  await expectShortcutIgnored(app);
  await app.getButton(/There is more below/).click();
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("a pinch zoom blocks Allow until it ends", async ({ app }) => {
  app.ask("ls -l");
  await expect(app.getButton("Allow")).toBeEnabled();
  const session = await app.page.context().newCDPSession(app.page);
  await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.setVisualZoomLevelLimits(1, 3),
  );
  await session.send("Emulation.setPageScaleFactor", { pageScaleFactor: 2 });
  await expectShortcutIgnored(app);
  await expect(app.page.getByText("Zoom out to allow.")).toBeVisible();
  await session.send("Emulation.setPageScaleFactor", { pageScaleFactor: 1 });
  await expect(app.getButton("Allow")).toBeEnabled();
});

test("a tile below the minimum size is laid out at its real size, or blocks Allow", async ({ app }) => {
  app.ask("git status && git diff --stat && git push origin main");
  await expect(app.getButton("Allow")).toBeEnabled();
  // With override-redirect the size bypasses the window's minimum, as it does in a tiling window manager.
  controlWindow("set_window", "--overrideredirect", 1);
  controlWindow("windowsize", "--sync", 200, 500);
  await expectShortcutIgnored(app);
  await expect(app.page.getByText("Too small to read.")).toBeVisible();
  controlWindow("windowsize", "--sync", 280, 500);
  await expect(app.getButton("Allow")).toBeEnabled();
  expect(await app.page.evaluate(() => innerWidth)).toBe(280);
  expect(await listClippedContent(app)).toEqual([]);
});

test("a window larger than the screen blocks Allow, and a maximized one does not", async ({ app }) => {
  const { answer } = app.ask("ls -l");
  await expect(app.getButton("Allow")).toBeEnabled();
  controlWindow("windowsize", "--sync", 1800, 500);
  await expectShortcutIgnored(app);
  await expect(app.page.getByText("Larger than the screen.")).toBeVisible();
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].maximize());
  await app.allow();
  expect((await answer).decision).toBe("allow");
});
