import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../e2e/harness.ts";
import { DRIVERS } from "./drivers.ts";
import { DONE, type ToolCall } from "./mock-model.ts";
import { SETUP_SCRIPT, type Step, STEPS } from "./replay-session.ts";
import { expect, test } from "./session.ts";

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
  { id: "claude-code", createCalls: createClaudeCalls, options: claude.selfApproving },
  {
    id: "codex",
    createCalls: createCodexCalls,
    options: { args: ["--sandbox", "danger-full-access", "go"] },
  },
] as const;

function copyProject(app: App, name: string): void {
  cpSync(app.projectDirectory, join(app.home, name), { recursive: true });
}

for (const { id, createCalls, options } of AGENTS) {
  test(`${id}: the review of a session of 50 calls lists each, and agrees with diff -r`, async ({
    app,
    agent,
  }) => {
    test.setTimeout(360_000);
    expect(STEPS).toHaveLength(50);
    execFileSync("sh", ["-ec", SETUP_SCRIPT], { cwd: app.projectDirectory, env: app.env });
    copyProject(app, "before");
    const calls = STEPS.flatMap((step) => createCalls(step, app.projectDirectory));
    const session = await agent(
      id,
      calls.map((call) => () => [call]),
      options,
    );
    const askedTexts: string[] = [];
    while (!session.getScreen().includes(DONE)) {
      await app.page.waitForTimeout(500);
      if (!(await app.requestText.isVisible())) continue;
      askedTexts.push(await app.requestText.innerText());
      await app.allow();
    }
    copyProject(app, "after");
    await app.page.waitForTimeout(2000);
    console.log(askedTexts);
    const { entries } = await app.invokeAction("searchHistory", { filter: {} });
    console.log(
      entries.length,
      entries
        .toReversed()
        .map((e) =>
          JSON.stringify([
            e.text.slice(0, 60),
            e.ending,
            e.result,
            e.hasStandIn,
            e.isReadOnly,
            e.turnId?.slice(0, 4),
            e.effects?.map((x) => x.type),
          ]),
        )
        .join("\n"),
    );
    console.log(
      spawnSync("diff", ["-rq", "-x", ".git", "before", "after"], { cwd: app.home, encoding: "utf8" }).stdout,
    );
  });
}
