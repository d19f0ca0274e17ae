import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

function sendToolCall(app, tool_name, tool_input) {
  const payload = {
    hook_event_name: "PermissionRequest",
    session_id: "s",
    cwd: app.projectDirectory,
    tool_name,
    tool_input,
  };
  return app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload)).reply;
}

const saveScreenshot = (app, name) =>
  process.env.PLAINSIGHT_TEST_IMAGES &&
  app.page.screenshot({ path: join(process.env.PLAINSIGHT_TEST_IMAGES, `${name}.png`) });

test("Always deny… denies this request and later ones, and the Rules page tries, edits and revokes it", async ({
  app,
}) => {
  const first = app.ask("git push --force origin main");
  await app.getButton("Always deny…").click();
  await expect(app.page.getByLabel("Pattern")).toHaveValue("git push --force");
  await app.page.getByLabel("Reason", { exact: true }).fill("Open a pull request");
  await saveScreenshot(app, "deny");
  await app.getButton("Save and deny").click();
  expect(await first.answer).toMatchObject({ decision: "deny" });
  const denied = await app.runCli(["ask", "sudo git push -f"]);
  expect([denied.status, String(denied.stderr)]).toEqual([1, expect.stringContaining("Open a pull request")]);
  expect((await sendToolCall(app, "Bash", { command: "git push -f" })).text).toContain("Open a pull request");

  app.ask("make docs");
  await app.saveRule("Commands like this");
  await app.navigateTo("Rules");
  await app.page.getByLabel("Try a command").fill("ls; git push -f");
  await expect(app.page.getByRole("region", { name: "Rule tester" })).toContainText(
    "Denied. Rule 1: git push --force",
  );
  await saveScreenshot(app, "rules");
  await app.getButton("Edit…").last().click();
  await app.page.getByLabel("For tester, everywhere", { exact: true }).check();
  await app.getButton("Save rule").click();
  await expect(app.page.getByText("Rule 2: allow, for tester, everywhere")).toBeVisible();
  expect(await app.ask({ command: "make docs" }).answer).toMatchObject({ by: "rule" });
  await app.getButton("Edit…").last().click();
  await app.page.getByLabel("Effect").selectOption("ask");
  await app.getButton("Save rule").click();
  await expect(app.page.getByRole("region", { name: "Rule tester" })).toContainText(
    "always asks: Open a pull request",
  );
  for (const id of [1, 2]) await app.page.getByLabel(`Select rule ${id}`).check();
  await app.getButton("Revoke 2 rules").click();
  await expect(app.page.getByText("No rules yet")).toBeVisible();
});

test("a rule defaults to the repository, and asks once when its script changes", async ({ app }) => {
  await app.exec(["git", "init", "-q"]);
  const writeManifest = (script) =>
    writeFileSync(join(app.projectDirectory, "package.json"), JSON.stringify({ scripts: { test: script } }));
  writeManifest("vitest run");
  app.ask({ command: "npm test", agent: "claude-code", session: "s" });
  await app.getButton("Always allow…").click();
  await app.page.getByLabel("Commands like this").check();
  await expect(app.page.getByLabel("Where", { exact: true })).toHaveValue("repository");
  await saveScreenshot(app, "allow");
  await app.page.keyboard.press("Escape");
  await app.saveRule("Commands like this");
  expect(await app.ask({ command: "npm test", agent: "codex" }).answer).toMatchObject({ by: "rule" });

  writeManifest("jest");
  app.ask("npm test");
  await expect(app.page.getByText("test in package.json has changed")).toBeVisible();
  await saveScreenshot(app, "changed");
  await app.allow();
  expect(await app.ask("npm test").answer).toMatchObject({ by: "rule" });
});

test("an edit rule is for the session by default", async ({ app }) => {
  const write = (name) =>
    sendToolCall(app, "Write", { file_path: join(app.projectDirectory, name), content: "1\n" });
  const first = write("a.js");
  await app.getButton("Always allow…").click();
  await expect(app.page.getByLabel("For this session only")).toBeChecked();
  await saveScreenshot(app, "edit");
  await app.getButton("Save and allow").click();
  expect((await first).text).toContain('"allow"');
  expect((await write("b.js")).text).toContain('"allow"');
  void write("package.json");
  await expect(app.page.getByText("defines tasks or dependencies")).toBeVisible();
  await expect(app.getButton("Always allow…")).toBeHidden();
});
