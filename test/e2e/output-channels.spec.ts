import { execFileSync } from "node:child_process";
import {
  countDisplayedNotifications,
  getFocusedWindowTitle,
  requireX11,
  watchNotifications,
  watchTray,
  focusOtherWindow,
} from "./desktop.ts";
import { expect, test } from "./harness.ts";

requireX11();

const SECRET = `ghp_${"0Demo1".repeat(6)}`;
const RAW = new RegExp(String.raw`[\u200b\u202e\x1b\u{e0041}]|0Demo1`, "u");
const createTaintedText = (label: string) => `${label}\u200b\u202e\x1b\u{e0041} ${SECRET}`;

function collectStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value
    ? Object.entries(value).flatMap(([key, inner]) => [key, ...collectStrings(inner)])
    : [];
}

test("no raw hidden character or secret, in any field, crosses the bridge or reaches the tray or a notification", async ({
  app,
}) => {
  const notifications = await watchNotifications();
  const getTrayLabels = await watchTray(app);
  await app.page.evaluate(() => {
    window.receivedEvents = [];
    window.plainsight.onEvent((event) => window.receivedEvents.push(event));
  });
  const postHook = (tool_name: string, tool_input: object) =>
    app.sendHttpRequest(
      "POST",
      "/v1/hooks/claude-code",
      JSON.stringify({
        hook_event_name: "PermissionRequest",
        session_id: createTaintedText("s"),
        cwd: createTaintedText("/c"),
        tool_name,
        tool_input,
      }),
    );
  const labels = {
    cwd: createTaintedText("/c"),
    agent: createTaintedText("a"),
    session: createTaintedText("s"),
    description: createTaintedText("d"),
  };

  app.ask({
    ...labels,
    command:
      `${createTaintedText("rm -r x")}\n${"echo line\n".repeat(300)}${createTaintedText("echo ")}`.replace(
        ` ${SECRET}`,
        `; echo ${SECRET}`,
      ),
    env: { [createTaintedText("N")]: createTaintedText("v") },
  });
  await expect.poll(() => notifications.all()[0]?.body).toContain(String.raw`x\u200b\u202e`);
  app.ask({ ...labels, command: createTaintedText("print"), language: createTaintedText("py") });
  postHook("Write", { file_path: createTaintedText("/f"), content: createTaintedText("c") });
  postHook("Edit", {
    file_path: createTaintedText("/f"),
    old_string: createTaintedText("o"),
    new_string: createTaintedText("n"),
  });
  postHook(createTaintedText("mcp__t"), { [createTaintedText("k")]: [{ deep: createTaintedText("v") }] });
  await app.expectWaiting(5);
  await expect.poll(async () => (await getTrayLabels())[0]).toBe("5 requests are waiting");

  const started = await app.invokeAction("start");
  const outputs = [started, await getTrayLabels(), await app.page.content()];
  for (const { id } of started.waiting) {
    const opened = await app.invokeAction("open", { id, reveal: false });
    outputs.push(opened);
    for (let index = 1; index < opened.card.blocks.length; index++)
      outputs.push(await app.invokeAction("readBlock", { id, index }));
    await app.invokeAction("deny", { id, reason: createTaintedText("r") });
  }
  const history = await app.invokeAction("searchHistory", { filter: {} });
  expect(history.entries).toHaveLength(5);
  outputs.push(
    history,
    await app.invokeAction("listHistoryFilters"),
    await app.page.evaluate(() => window.receivedEvents),
    notifications.all(),
  );
  notifications.stop();
  expect(collectStrings(outputs).filter((text) => RAW.test(text))).toEqual([]);
  expect(collectStrings(outputs)).toContain("⟨secret: github token⟩");
});

test("markup and mnemonics stay text, and the notification is withdrawn once answered", async ({ app }) => {
  const notifications = await watchNotifications();
  const getTrayLabels = await watchTray(app);
  app.ask("cat <a >b && echo");
  await expect
    .poll(notifications.all)
    .toEqual([{ title: "Approval needed", body: "tester in shop\ncat &lt;a &gt;b &amp;&amp; echo" }]);
  await expect.poll(getTrayLabels).toContain("tester in shop · now · cat <a >b &&&& echo");
  expect(countDisplayedNotifications()).toBe(1);
  await app.deny();
  await expect.poll(countDisplayedNotifications).toBe(0);
  await expect.poll(getTrayLabels).toContain("Nothing is waiting");
  notifications.stop();
});

test("a burst shares one notification, which leads to the window and allows nothing", async ({ app }) => {
  await app.invokeAction("changeSettings", { notificationOnly: true });
  await focusOtherWindow(app);
  await app.invokeAction("hide", { ifEmpty: false });
  const notifications = await watchNotifications();
  const callers = Array.from({ length: 20 }, (_, index) => app.ask(`echo ${index}`));
  await expect.poll(countDisplayedNotifications).toBe(1);
  expect(getFocusedWindowTitle()).toBe("Editor");
  execFileSync("dunstctl", ["action", "0"]);
  await expect.poll(getFocusedWindowTitle).toBe("Plainsight");
  await app.expectWaiting(20);
  expect(notifications.all()).toEqual([
    { title: expect.stringMatching(/^\d+ requests are waiting$/), body: "tester in shop" },
  ]);
  expect(callers.filter(({ isAnswered }) => isAnswered)).toEqual([]);
  notifications.stop();
});

test("a tray item opens its own request", async ({ app }) => {
  const getTrayLabels = await watchTray(app);
  app.ask("echo first");
  await app.expectWaiting(1);
  const second = app.ask("echo second");
  await expect.poll(async () => (await getTrayLabels())[2]).toContain("echo second");
  await app.electron.evaluate(() => globalThis.trayMenu.items[2].click());
  await expect(app.requestText).toHaveText("echo second");
  expect(second.isAnswered).toBe(false);
});

test("a pending request is notified again after the reminder interval or a screen lock", async ({
  stopped,
}) => {
  const app = await stopped.launch({ env: { PLAINSIGHT_REMINDER_MS: "1500" } });
  const notifications = await watchNotifications();
  const { answer } = app.ask("echo pending");
  const getTitles = () => notifications.all().map(({ title }) => title);
  await expect.poll(getTitles).toEqual(["Approval needed", "Still waiting: Approval needed"]);
  await app.electron.evaluate(({ powerMonitor }) =>
    ["lock-screen", "suspend", "resume"].forEach((event) => powerMonitor.emit(event)),
  );
  await expect.poll(() => getTitles().length).toBeGreaterThan(2);
  await app.allow();
  expect((await answer).decision).toBe("allow");
  notifications.stop();
});
