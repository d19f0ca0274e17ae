import {
  getFocusedWindowTitle,
  requireX11,
  switchToWindow,
  typeText,
  focusOtherWindow,
  xdotool,
} from "./desktop.ts";
import { type App, expect, test } from "./harness.ts";
import { askAsHook, resizeWindow } from "./sample-requests.ts";

requireX11();

async function focusRequest(app: App, command: string) {
  const asked = app.ask(command);
  await expect(app.requestText).toHaveText(command);
  switchToWindow();
  await app.waitUntilAllowEnabled();
  return asked;
}

function getReasonInput(app: App) {
  return app.page.getByLabel("Reason for denying");
}

test("after an answer the window keeps focus for the next request, until Escape", async ({ app }) => {
  await focusOtherWindow(app);
  await focusRequest(app, "make one");
  xdotool("key", "ctrl+Return");
  await expect(app.page.getByRole("status")).toHaveText(/Allowed\s*make one/);
  xdotool("key", "Tab", "Tab", "Return", "Tab", "space", "ctrl+Return");
  await app.page.waitForTimeout(500);
  await expect(app.page.getByRole("status")).toHaveText(/Allowed/);

  const second = app.ask("make two");
  await expect(app.requestText).toHaveText("make two");
  expect(getFocusedWindowTitle()).toBe("Plainsight");
  xdotool("key", "ctrl+d");
  typeText("not now\n");
  expect(await second.answer).toMatchObject({ decision: "deny", reason: "not now" });
  await expect(app.page.getByRole("status")).toHaveText(/Denied\s*make two/);
  xdotool("key", "Escape");
  await expect.poll(getFocusedWindowTitle, { timeout: 3000 }).toBe("Editor");
});

test("typing restarts the hide timeout", async ({ app }) => {
  await focusRequest(app, "make one");
  xdotool("key", "ctrl+Return", "sleep", 6, "key", "a", "sleep", 4);
  expect(await app.isVisible()).toBe(true);
  await expect.poll(() => app.isVisible()).toBe(false);
});

test("leaving the window, or Answer in terminal, hides it at once", async ({ app }) => {
  await focusRequest(app, "make one");
  xdotool("key", "ctrl+Return");
  await expect(app.page.getByRole("status")).toHaveText(/Allowed/);
  await focusOtherWindow(app);
  const isVisible = () =>
    app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows().some((window) => window.title === "Plainsight" && window.isVisible()),
    );
  await expect.poll(isVisible, { timeout: 3000 }).toBe(false);

  askAsHook(app, "Bash", { command: "make two" });
  await expect(app.requestText).toHaveText("make two");
  switchToWindow();
  await app.waitUntilAllowEnabled();
  xdotool("key", "ctrl+t");
  await expect.poll(getFocusedWindowTitle, { timeout: 3000 }).toBe("Editor");
});

test("an unfocused window shows no key hint, and names the registered global shortcut", async ({ app }) => {
  await focusRequest(app, "make one");
  const focusedBox = await app.getButton("Deny").boundingBox();
  await focusOtherWindow(app);
  const notice = app.page.getByRole("status");
  await expect(notice).toContainText("Ctrl+Alt+P");
  await expect(app.page.locator("kbd, [title*=Ctrl]")).toHaveCount(0);
  expect(await app.getButton("Deny").boundingBox()).toEqual(focusedBox);
  xdotool("key", "ctrl+alt+p");
  await expect(app.getButton("Allow")).toContainText("Ctrl+Enter");
  await expect(notice).toHaveCount(0);

  await focusOtherWindow(app);
  for (const shortcut of ["", "Control+NoSuchKey"]) {
    await app.invokeAction("changeSettings", { shortcut });
    await expect(notice).toContainText("Click here");
  }
});

test("no key allows while a reason is being written, and editing keys edit", async ({ app }) => {
  await resizeWindow(app, "smallest");
  const { answer } = await focusRequest(app, "make one");
  xdotool("key", "ctrl+d", "ctrl+Return");
  typeText("use the wrong");
  xdotool("key", "ctrl+Return", "ctrl+shift+Return", "ctrl+w", "Home", "End", "ctrl+BackSpace");
  typeText("other target");
  await expect(getReasonInput(app)).toHaveValue("use the other target");
  expect((await getReasonInput(app).boundingBox())!.width).toBeGreaterThan(280);

  xdotool("key", "Tab", "Tab", "Tab", "ctrl+Return", "ctrl+shift+Return", "Return", "space");
  await expect(app.getButton("Always allow…")).toBeFocused();
  xdotool("key", "Tab", "ctrl+Return", "ctrl+shift+Return");
  await expect(app.getButton("Allow")).toBeFocused();
  xdotool("key", "ctrl+3");
  await expect(app.requestText).toBeHidden();
  xdotool("key", "ctrl+1");
  await app.waitUntilAllowEnabled();
  xdotool("key", "ctrl+Return", "ctrl+d", "Return");
  expect(await answer).toMatchObject({ decision: "deny", reason: "use the other target" });
});

test("Escape discards a reason, and Ctrl+Enter then allows", async ({ app }) => {
  const { answer } = await focusRequest(app, "make one");
  xdotool("key", "ctrl+d", "n", "o", "Escape");
  await expect(app.page.locator(".review-body")).toBeFocused();
  xdotool("key", "ctrl+Return");
  expect((await answer).decision).toBe("allow");
});

test("the rest of a reason for a withdrawn request does not answer the next request", async ({ app }) => {
  const first = await focusRequest(app, "make one");
  const second = app.ask("make two");
  await app.expectWaiting(2);
  xdotool("key", "ctrl+d");
  typeText("use the ");
  await expect(getReasonInput(app)).toHaveValue("use the ");
  first.withdraw();
  await expect(app.requestText).toHaveText("make two");
  await app.waitUntilAllowEnabled();
  typeText("wrong");
  xdotool("key", "ctrl+BackSpace", "ctrl+Return");
  typeText("other\n");
  await expect(app.page.getByLabel("Unsent reason")).toHaveValue("use the other");
  expect(second.isAnswered).toBe(false);
  xdotool("key", "Escape");
  await app.waitUntilAllowEnabled();
  xdotool("key", "ctrl+Return");
  expect((await second.answer).decision).toBe("allow");
});
