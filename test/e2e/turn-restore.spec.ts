import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, ROOT, test } from "./harness.ts";
import { restoreNewestEntry } from "./restore.ts";
import {
  createRepository,
  describeProject,
  GIT,
  openReview,
  restoreFiles,
  runShell,
  WatchedAgent,
} from "./watched-agent.ts";

interface UndoCase {
  kind: string;
  agent?: "codex";
  files?: Record<string, string>;
  change: string;
  command: string;
}

const CASES: UndoCase[] = readFileSync(join(ROOT, "test/cases/undo.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

for (const { kind, agent: agentId, files, change, command } of CASES)
  test(`${kind}: Restore all… undoes ${command}, whichever events the agent sends`, async ({ app }) => {
    test.slow();
    createRepository(app, files);
    const agent = await WatchedAgent.connect(app, agentId);
    runShell(app, change);
    const before = describeProject(app);
    for (const omitted of [[], ["UserPromptSubmit", "PostToolUse"], ["PostToolUse", "Stop"]]) {
      if (!omitted.includes("UserPromptSubmit"))
        await agent.sendEvent("UserPromptSubmit", { prompt: "Tidy up" });
      await agent.runCommand(command, { reportsEnd: !omitted.includes("PostToolUse") });
      if (!omitted.includes("Stop")) await agent.sendEvent("Stop");
      expect(describeProject(app)).not.toBe(before);
      await openReview(app);
      await app.getButton("Restore all…").click();
      await restoreFiles(app);
      expect(describeProject(app), `without ${omitted.join(" and ")}`).toBe(before);
    }
  });

test("a turn without calls is restored, except for a file that has changed since, and History undoes that", async ({
  app,
}) => {
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Tidy up" });
  await openReview(app);
  runShell(app, "echo agent >> README.md; echo agent >> src/a.js; echo new > new.txt");
  await agent.sendEvent("Stop");
  await expect(app.page.getByRole("heading", { name: "3 files changed during this turn" })).toBeVisible();
  runShell(app, "echo mine >> README.md");
  const afterTurn = describeProject(app);
  await app.getButton("Restore all…").click();
  await expect(app.page.getByRole("checkbox", { name: "README.md" })).not.toBeChecked();
  await restoreFiles(app);
  expect(runShell(app, "git status --short")).toBe(" M README.md\n");
  await expect(app.page.getByText("You restored files")).toBeVisible();
  await restoreNewestEntry(app, "Restored 1 file");
  expect(describeProject(app)).toBe(afterTurn);
});

test("Restore… undoes one rename, and warns of a working agent, another session and commits", async ({
  app,
}) => {
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Rename it" });
  await agent.runCommand(`git mv src/a.js src/b.js && echo more >> README.md && ${GIT} commit -qam Second`);
  await agent.sendEvent("UserPromptSubmit", { session_id: "other", prompt: "Look around" });
  const review = await openReview(app);
  await review
    .locator(".changed-file", { hasText: "Renamed from src/a.js" })
    .getByRole("button", { name: "Restore…" })
    .click();
  await expect(app.page.locator(".restore-warning")).toHaveText([
    /still working/,
    /Another session/,
    /Commits were made/,
  ]);
  await restoreFiles(app);
  expect(runShell(app, "git status --short; git log --format=%s")).toBe(
    " D src/b.js\n?? src/a.js\nSecond\nFirst\n",
  );
});

test("outside a git repository, the review says so, and restores the earliest copy without removing anything", async ({
  app,
}) => {
  runShell(app, "echo first > notes.txt");
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("Tidy up", ["echo second > notes.txt", "rm notes.txt", "echo new > new.txt"]);
  const review = await openReview(app);
  await expect(review).toContainText("not in a git repository");
  await expect(review.getByRole("list", { name: "Deleted or overwritten" }).getByRole("listitem")).toHaveText(
    [/notes\.txt/],
  );
  await app.getButton("Restore all…").click();
  await restoreFiles(app);
  expect(runShell(app, "cat notes.txt new.txt")).toBe("first\nnew\n");
});

test("the whole session is restored in each of its working trees", async ({ app }) => {
  createRepository(app);
  runShell(app, "git worktree add -q ../worktree");
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("First task", ["echo 1 > one.txt"]);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Second task" });
  const call = {
    cwd: join(app.home, "worktree"),
    tool_name: "Bash",
    tool_input: { command: "rm README.md" },
  };
  await agent.sendEvent("PreToolUse", call);
  runShell(app, "rm ../worktree/README.md");
  await agent.sendEvent("Stop");
  await openReview(app);
  await app.page.getByLabel("Turn", { exact: true }).selectOption("Whole session");
  await expect(
    app.page.getByRole("heading", { name: "1 file changed and 1 deleted during this session" }),
  ).toBeVisible();
  await app.getButton("Restore all…").click();
  await restoreFiles(app);
  expect(runShell(app, "git status --short; git -C ../worktree status --short")).toBe("");
});

test("a file outside the project is restored from its call's copy, and only if it is ticked", async ({
  app,
}) => {
  createRepository(app);
  runShell(app, "echo mine > ../outside.txt");
  await (await WatchedAgent.connect(app)).runTurn("Tidy up", ["rm ../outside.txt README.md"]);
  await openReview(app);
  await app.getButton("Restore all…").click();
  const checkbox = app.page.getByRole("checkbox", { name: "outside.txt" });
  await expect(checkbox).not.toBeChecked();
  await checkbox.check();
  await restoreFiles(app);
  expect(runShell(app, "cat ../outside.txt; git status --short")).toBe("mine\n");
});

test("a turn that changed only directories is restored", async ({ app }) => {
  createRepository(app);
  runShell(app, "mkdir empty");
  const before = describeProject(app);
  await (await WatchedAgent.connect(app)).runTurn("Tidy up", ["rmdir empty; mkdir other; chmod 700 src"]);
  await openReview(app);
  await app.getButton("Restore all…").click();
  await restoreFiles(app);
  expect(describeProject(app)).toBe(before);
});
