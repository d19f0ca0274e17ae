import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../e2e/harness.ts";
import { DRIVERS } from "./drivers.ts";
import { DONE, type ToolCall } from "./mock-model.ts";
import { ASKED_COMMANDS, SETUP_SCRIPT, type Step, STEPS } from "./replay-session.ts";
import { expect, listSelfApprovingAgents, test } from "./session.ts";

const { codex, "claude-code": claude } = DRIVERS;

/** Claude Code edits only a file that it has read with its own tool, which is not watched. */
function createClaudeCalls(step: Step, directory: string): ToolCall[] {
  if ("text" in step) return [claude.createShellCall(step.text)];
  const file_path = join(directory, step.path);
  if ("content" in step) return [claude.write(file_path, step.content)];
  return [
    { name: "Read", input: { file_path } },
    { name: "Edit", input: { file_path, old_string: step.oldLine, new_string: step.newLine } },
  ];
}

function createCodexCalls(step: Step): ToolCall[] {
  const { createShellCall } = codex.selfApproving;
  if ("text" in step) return [createShellCall(step.text)];
  const change =
    "content" in step
      ? `*** Add File: ${step.path}\n${step.content.replaceAll(/.*\n/g, "+$&")}`
      : `*** Update File: ${step.path}\n@@\n-${step.oldLine}\n+${step.newLine}\n`;
  return [createShellCall(`apply_patch <<'EOF'\n*** Begin Patch\n${change}*** End Patch\nEOF`)];
}

const AGENTS = [
  { id: "claude-code", createCalls: createClaudeCalls, options: claude.selfApproving, reportsFailures: true },
  {
    id: "codex",
    createCalls: createCodexCalls,
    options: { args: ["--sandbox", "danger-full-access", "go"] },
    reportsFailures: false,
  },
] as const;

/** The removed and added lines of each file, with their signs. */
type LineChanges = Record<string, string[]>;

function copyProject(app: App, name: string): void {
  cpSync(app.projectDirectory, join(app.home, name), { recursive: true });
}

/** A checkpoint leaves out `.git` and build output. */
function runDiff(app: App): LineChanges {
  const args = ["-rN", "-x", ".git", "-x", "node_modules", "before", "after"];
  const { stdout } = spawnSync("diff", args, { cwd: app.home, encoding: "utf8" });
  const [, ...sections] = stdout.split(/^diff .* after\//m);
  return Object.fromEntries(
    sections.map((section) => {
      const [path, ...lines] = section.split("\n");
      return [path, lines.filter((line) => /^[<>]/.test(line))];
    }),
  );
}

async function readReviewedChanges(app: App): Promise<LineChanges> {
  const changes: LineChanges = {};
  for (const file of await getList(app, "Changed files").locator(".changed-file").all()) {
    const nameButton = file.locator(".file-name");
    if ((await nameButton.getAttribute("aria-expanded")) === "false") await nameButton.click();
    await file.locator(".request-text").waitFor();
    const path = (await nameButton.textContent())!.trim();
    changes[path] = await file
      .locator(".row.removed, .row.added")
      .evaluateAll((rows) => rows.map((row) => `${row.matches(".added") ? ">" : "<"} ${row.textContent}`));
    const previousPath = /Renamed from (\S+)/.exec(await file.locator(".file-status").innerText())?.[1];
    if (previousPath === undefined) continue;
    // A rename shows no lines, so it claims that the earlier content is unchanged.
    const lines = readFileSync(join(app.home, "before", previousPath), "utf8")
      .split("\n")
      .slice(0, -1);
    changes[previousPath] = lines.map((line) => `< ${line}`);
    changes[path].push(...lines.map((line) => `> ${line}`));
  }
  return changes;
}

function getList({ page }: App, name: string) {
  return page.getByRole("list", { name, exact: true });
}

function describeStep(step: Step): string {
  return "text" in step ? (step.listedText ?? step.text.split("\n")[0]!) : step.path;
}

for (const { id, createCalls, options, reportsFailures } of AGENTS) {
  test(`${id}: the review of a session of 50 calls lists each, and agrees with diff -r`, async ({
    app,
    agent,
  }, info) => {
    test.slow();
    execFileSync("sh", ["-ec", SETUP_SCRIPT], { cwd: app.projectDirectory, env: app.env });
    copyProject(app, "before");
    const calls = STEPS.flatMap((step) => createCalls(step, app.projectDirectory));
    const session = await agent(
      id,
      calls.map((call) => () => [call]),
      options,
    );
    for (const command of ASKED_COMMANDS) {
      await expect(app.requestText).toContainText(command, { timeout: 120_000 });
      await app.allow();
    }
    await expect.poll(session.getScreen).toContain(DONE);
    copyProject(app, "after");
    await app.navigateTo("Requests");
    await expect(getList(app, "Sessions")).toContainText("Finished");
    await app.getButton("Review changes").click();

    const exceptions = app.page.getByRole("region", { name: "Exceptions" });
    await expect(exceptions).toHaveAttribute("aria-busy", "false");
    await app.page.screenshot({ path: info.outputPath("review.png") });
    const expectedExceptions = {
      "Deleted or overwritten, and not in git": [
        /faq\.md.*Overwritten/,
        /draft\.md.*Overwritten/,
        /notes\.txt.*Deleted/,
      ],
      "Left this machine": [/main to origin/],
      "New dependencies": [/rounding.*package\.json/, /npm install/],
    };
    await expect(exceptions.getByRole("heading")).toHaveText(Object.keys(expectedExceptions));
    for (const [name, texts] of Object.entries(expectedExceptions))
      await expect(getList(app, name).getByRole("listitem")).toHaveText(texts);
    await expect(app.page.locator(".last-message")).toContainText(DONE);

    const expectedChanges = runDiff(app);
    expect(Object.keys(expectedChanges)).toHaveLength(19);
    expect(await readReviewedChanges(app)).toEqual(expectedChanges);

    const foldButtons = await app.page.locator(".folded-reads > button").all();
    expect(foldButtons.length).toBeGreaterThan(0);
    for (const button of foldButtons) await button.click();
    const items = getList(app, "Calls").locator(".history-item");
    await expect(items).toHaveCount(50);
    await expect(items).toContainText(STEPS.map(describeStep));
    const endings = await items.locator(".ending").allInnerTexts();
    expect(endings.map((ending) => [ending.includes("failed"), ending.includes("by you")])).toEqual(
      STEPS.map((step) => [reportsFailures && "fails" in step, ASKED_COMMANDS.includes(describeStep(step))]),
    );
    await app.page.screenshot({ path: info.outputPath("calls.png") });
  });
}

for (const { id, createShellCall, ...options } of listSelfApprovingAgents()) {
  // The other two are replayed above, and Copilot CLI reports no message.
  if (["claude-code", "codex", "copilot"].includes(id)) continue;
  test(`${id}: a review shows its last message`, async ({ app, agent }) => {
    await agent(id, [createShellCall("touch plain")], options);
    await expect(getList(app, "Sessions")).toContainText("Finished");
    await app.getButton("Review changes").click();
    await expect(app.page.locator(".last-message section")).toHaveText(DONE);
  });
}
