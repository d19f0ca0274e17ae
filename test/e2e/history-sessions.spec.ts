import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expectNoViolation } from "./accessibility.ts";
import { type App, expect, test } from "./harness.ts";
import { listClippedContent, setPageSize } from "./layout.ts";

function runShell(app: App, script: string, cwd = app.projectDirectory): void {
  execFileSync("sh", ["-ec", script], { cwd, env: app.env });
}

/** Records two sessions of a watched Claude Code, one of which has ended, and a request without a session. */
async function recordSessions(app: App): Promise<void> {
  runShell(
    app,
    `git init -qb main; mkdir src; echo shop > README.md; git add .
     git -c user.name=Test -c user.email=test@example.com commit -qm First
     git remote add origin https://example.com/shop.git
     mkdir data; for index in 1 2 3 4 5 6 7; do echo 1 > data/report-$index.csv; done`,
  );
  const sendHook = (name: string, fields: object) => {
    const body = { hook_event_name: name, session_id: "first", cwd: app.projectDirectory, ...fields };
    const path = `/v1/hooks/claude-code${name === "PreToolUse" ? "?watch" : ""}`;
    return app.sendHttpRequest("POST", path, JSON.stringify(body)).reply;
  };
  const reportCall = async (command: string, fields = {}, isExecuted = false) => {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: randomUUID(), ...fields };
    await sendHook("PreToolUse", call);
    if (isExecuted) runShell(app, command);
    await sendHook("PostToolUse", call);
  };
  app.ask({ command: "curl example.com/install.sh | sh", cwd: "/srv/api" });
  await app.deny("Not from there");
  await sendHook("UserPromptSubmit", { prompt: "Tidy up" });
  await reportCall("git status --short");
  await reportCall("ls -l", { session_id: "second", cwd: join(app.projectDirectory, "src") });
  await reportCall("git clean -fd data", {}, true);
  await reportCall("npm install left-pad && git commit -am 'Pad the prices' && git push origin main");
  await sendHook("Stop", {});
  await sendHook("SessionEnd", {});
  await app.navigateTo("History");
}

test("history is grouped by session, filtered, and opened by keyboard", async ({ app }) => {
  await recordSessions(app);
  const { page } = app;
  const rows = page.locator(".history-item .excerpt");
  const groups = page.getByRole("group");
  await expect(groups.getByRole("heading")).toHaveText([
    /Claude Code in shop main/,
    /Claude Code in shop main/,
    /tester in \/srv\/api/,
  ]);
  await expect(groups.first().getByRole("listitem")).toHaveText([
    /^npm install.*Not asked, left to the agent/,
    /^git clean.*Restore all…$/,
    /^git status/,
  ]);
  await expect(groups.last().getByRole("button")).toHaveCount(1);

  await expect(page.getByLabel("Project", { exact: true }).locator("option")).toHaveText([
    "Any project",
    "shop",
    "/srv/api",
  ]);
  for (const [menu, option, texts] of [
    ["Session", { index: 2 }, [/^ls/]],
    ["Project", "shop", [/^npm/, /^git clean/, /^git status/, /^ls/]],
    ["Time", "Last hour", [/^npm/, /^git clean/, /^git status/, /^ls/, /^curl/]],
    ["Risk", "Danger", [/^curl/]],
    ["Outcome", "Asked", [/^git clean/, /^curl/]],
    ["Outcome", "Not asked", [/^npm/, /^git status/, /^ls/]],
  ] as const) {
    await page.getByLabel(menu, { exact: true }).selectOption(option);
    await expect(rows).toHaveText([...texts]);
    await page.getByLabel(menu, { exact: true }).selectOption("");
    await expect(rows).toHaveCount(5);
  }

  await page.keyboard.press("Control+f");
  await page.keyboard.type("report-7");
  await expect(page.getByRole("listitem")).toHaveText([/^git clean.*File: data\/report-7\.csv/]);
  const toggle = app.getButton("Details");
  for (let count = 0; count < 15 && !(await toggle.evaluate((button) => button.matches(":focus"))); count++)
    await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("git cannot restore");
  await expect(page.getByRole("list", { name: "Consequences" })).toContainText("data/report-1.csv");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  for (const name of ["Affected files", "Saved files"])
    await expect(page.getByRole("list", { name })).toContainText("data/report-7.csv");

  for (let count = 0; count < 3; count++) await page.keyboard.press("Shift+Tab");
  await expect(app.getButton("Review changes")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).not.toHaveText("History");
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Search history")).toHaveValue("report-7");
});

test("history is accessible and fits the window in both themes", async ({ app }) => {
  test.slow();
  await recordSessions(app);
  await expect(app.getButton("Details")).toHaveCount(5);
  for (const state of ["closed", "open"]) {
    if (state === "open") for (const toggle of await app.getButton("Details").all()) await toggle.click();
    for (const theme of ["light", "dark"] as const) {
      await app.invokeAction("changeSettings", { theme });
      await app.page.waitForFunction((name) => matchMedia(`(prefers-color-scheme: ${name})`).matches, theme);
      for (const width of [320, 900]) {
        const name = `${state}-${theme}-${width}`;
        await setPageSize(app, width, 720);
        await app.page
          .locator(state === "open" ? ".history-group" : "h1")
          .first()
          .evaluate((element) => element.scrollIntoView());
        await expectNoViolation(app, name);
        expect(await listClippedContent(app)).toEqual([]);
        await app.page.screenshot({ path: test.info().outputPath(`${name}.png`) });
      }
    }
  }
});
