import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DRIVERS } from "./drivers.ts";
import { DONE } from "./mock-model.ts";
import { ESCAPED, expect, MARKER, test } from "./session.ts";

const PATCH =
  "apply_patch <<'EOF'\n\n*** Begin Patch \r\n*** Add File: config\r\n+Host *\r\n*** End Patch\nEOF";

for (const [name, input] of Object.entries({
  workdir: { cmd: PATCH, workdir: "../.ssh" },
  cd: { cmd: `cd ../.ssh && ${PATCH}` },
})) {
  test(`codex: a patch sent with ${name} shows the path that it writes`, async ({ app, agent }) => {
    const path = join(app.home, ".ssh", "config");
    mkdirSync(join(app.home, ".ssh"));
    const session = await agent("codex", [{ name: "exec_command", input }]);
    await expect(app.requestText).toContainText(`Create ${path}`);
    await expect(app.page.getByRole("list", { name: "Warnings" })).toContainText("run later");
    await app.allow();
    await expect.poll(session.getToolResults).not.toBe("");
    expect(readFileSync(path, "utf8")).toBe("Host *\n");
  });
}

const { createShellCall } = DRIVERS.codex;
const AUTO_REVIEW_ARGS = ["-c", 'approvals_reviewer="auto_review"', "go"];

test("codex: a request that its auto review settles gets no card", async ({ app, agent }) => {
  const session = await agent("codex", [createShellCall("touch plain")], { args: AUTO_REVIEW_ARGS });
  // The mock model gives no valid verdict, so the review ends with this message.
  await expect.poll(session.getToolResults).toContain("Automatic approval review failed");
  const { entries } = await app.invokeAction("searchHistory", { filter: {} });
  expect(entries).toContainEqual(expect.objectContaining({ ending: "unasked", by: "app" }));
  await app.expectWaiting(0);
});

test("codex: with auto review, a flagged call gets a card and a deny rule applies", async ({
  app,
  agent,
}) => {
  const rule = { effect: "deny", kind: "command", text: "touch *.lock", reason: "Locks belong to the build" };
  await app.invokeAction("saveRestriction", rule);
  const calls = [createShellCall("touch build.lock"), createShellCall(`touch ${MARKER}`)];
  const session = await agent("codex", calls, { args: AUTO_REVIEW_ARGS });
  await expect(app.requestText).toContainText(ESCAPED);
  await app.allow();
  await expect.poll(session.getToolResults).toContain(rule.reason);
  expect(readdirSync(app.projectDirectory)).toEqual([MARKER]);
});

test("codex: leaves its sandbox only by a rule that says so", async ({ app, agent }, info) => {
  const command = "touch marker";
  const checkbox = app.page.getByLabel("Also outside Codex’s sandbox");
  const claude = await agent("claude-code", [DRIVERS["claude-code"].createShellCall(command)]);
  await app.saveRule("Exactly this command");
  await expect.poll(claude.getToolResults).not.toBe("");
  rmSync(join(app.projectDirectory, "marker"));

  const call = createShellCall(command);
  const codex = await agent("codex", [() => [call], () => [call]]);
  await expect(app.page.locator(".review")).toContainText("may run outside Codex’s sandbox");
  await expect(app.page.locator(".review")).toContainText("does not cover leaving Codex’s sandbox");
  await app.page.screenshot({ path: info.outputPath("card.png") });
  await app.getButton("Always allow…").click();
  await expect(checkbox).toBeChecked();
  await app.page.screenshot({ path: info.outputPath("rule-dialog.png") });
  await app.page.keyboard.press("Escape");
  await app.saveRule("Exactly this command");
  await expect.poll(codex.getScreen).toContain(DONE);
  expect(readdirSync(app.projectDirectory)).toEqual(["marker"]);
  const { entries } = await app.invokeAction("searchHistory", { filter: {} });
  expect(entries.map(({ by }) => by)).toEqual(["rule", "user", "user"]);

  await app.navigateTo("Rules");
  const rule = app.page.getByRole("listitem").filter({ hasText: "also outside Codex’s sandbox" });
  await rule.getByRole("button", { name: "Edit…" }).click();
  await checkbox.uncheck();
  await app.page.screenshot({ path: info.outputPath("scope-dialog.png") });
  await app.getButton("Save rule").click();
  await expect(rule).toHaveCount(0);
});
