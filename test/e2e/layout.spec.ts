import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startFakeTelegram } from "./chat/fake-telegram.ts";
import { startPairing } from "./chat/fixture.ts";
import { focusOtherWindow, requireX11 } from "./desktop.ts";
import { CHECKS_QUESTION, DATABASE_QUESTION, PLAN, postToolCall } from "./dialogs.ts";
import { type App, expect, test } from "./harness.ts";
import { listClippedContent, setPageSize } from "./layout.ts";
import { askAsHook, REQUESTS } from "./sample-requests.ts";

/** Width, height and zoom factor. */
const VIEWPORTS = [
  [320, 600, 1],
  [466, 700, 1],
  [320, 320, 1],
  [601, 441, 1],
  [640, 520, 2],
  [960, 660, 5],
  [960, 660, 1],
] as const;

async function expectNoClipping(app: App, name: string) {
  for (const [width, height, zoom] of VIEWPORTS) {
    await setPageSize(app, width, height, zoom);
    const message = `${name} at ${width}x${height}, zoom ${zoom}`;
    expect.soft(await listClippedContent(app), message).toEqual([]);
    expect.soft(await app.page.locator(".obstruction").count(), message).toBe(0);
  }
}

const CARDS: typeof REQUESTS = {
  ...REQUESTS,
  escapes: (app) =>
    app.ask(`echo ${"\u200b\u202e\u00ad".repeat(12)}${"x".repeat(200)}${" ".repeat(300)}; ls`),
  file: (app) => {
    const path = join(app.projectDirectory, `${"long-name-".repeat(8)}.ts`);
    writeFileSync(path, `${"const a = 1;\n".repeat(1200)}const price = cost;\n`);
    return askAsHook(app, "Edit", { file_path: path, old_string: "= cost;\n", new_string: "= cost * rate;" });
  },
  question: (app) =>
    postToolCall(app, "AskUserQuestion", { questions: [DATABASE_QUESTION, CHECKS_QUESTION] }),
  plan: (app) => postToolCall(app, "ExitPlanMode", { plan: `${PLAN}\n${" ".repeat(70)}- deeply nested` }),
};

test("no card is clipped in a narrow, short or zoomed window", async ({ app }) => {
  test.slow();
  for (const [name, ask] of Object.entries(CARDS)) {
    const { withdraw } = ask(app);
    await expect(app.page.locator(".review[aria-busy=false]")).toBeVisible();
    await expectNoClipping(app, name);
    withdraw();
    await app.expectWaiting(0);
  }
});

test("the notice of an unfocused window is not clipped", async ({ app }) => {
  requireX11();
  REQUESTS.danger(app);
  await expect(app.requestText).toBeVisible();
  await focusOtherWindow(app);
  await expect(app.page.locator(".inactive-notice")).toBeVisible();
  await expectNoClipping(app, "unfocused");
});

test("no page or dialog is clipped in a narrow, short or zoomed window", async ({ stopped: app }) => {
  test.slow();
  const chat = await startFakeTelegram();
  await app.launch({ env: chat.env });
  const checkDialog = async (name: string) => {
    await expect(app.page.getByRole("dialog")).toBeVisible();
    await expectNoClipping(app, name);
    await app.page.keyboard.press("Escape");
  };
  await expectNoClipping(app, "welcome");
  askAsHook(app, "Bash", { command: "ls -l" });
  await app.getButton("Always allow…").click();
  await checkDialog("rule dialog");
  await app.getButton("Always deny…").click();
  await checkDialog("deny dialog");
  const others = [app.ask({ command: "ls -a", timeoutMs: 300_000 }), REQUESTS.danger(app)];
  await app.expectWaiting(3);
  await app.saveRule("Commands like this");
  await expectNoClipping(app, "queue");
  for (const { withdraw } of others) withdraw();
  await app.expectWaiting(0);
  await app.invokeAction("changeSettings", { paused: true });
  for (const name of ["Rules", "History", "Settings", "Requests", "Agents"]) {
    await app.navigateTo(name);
    await expect(app.page.getByRole("listitem").first()).toBeVisible();
    await expectNoClipping(app, name);
  }
  await app.getButton("Connect Claude Code").click();
  await app.page.getByText("Show the exact change").click();
  await checkDialog("connect dialog");
  await app.page.keyboard.press("F1");
  await checkDialog("shortcuts");
  await startPairing(app, "Telegram", chat);
  await checkDialog("pairing");
  await app.getButton("Connect Slack").click();
  await checkDialog("Slack guide");
  await chat.close();
});
