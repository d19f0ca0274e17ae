import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { exportEntries } from "../../../main/store/export.ts";
import { createTestRepository } from "../test-repository.ts";
import { openCore, submitRequest } from "./fixture.ts";
import { createShellCall, openTurnCore } from "./turn-fixture.ts";

vi.setConfig({ testTimeout: 60_000 });

describe("checkpoints", () => {
  test("a turn has a first and a last one, and each call links to those around it", async () => {
    const { core, sendHook, runCall, runAsUser, readTable, waitForCheckpoints } = openTurnCore();
    await sendHook("UserPromptSubmit", { prompt: "Go" });
    await runCall("echo 1 > one");
    await runCall("echo 2 > two", { agent_id: "subagent" });
    await runCall("test -d src && mkdir three", { endEvent: "PostToolUseFailure" });
    await runAsUser("echo 4 > four");
    await sendHook("Stop");
    await waitForCheckpoints();
    const [one, two, three] = readTable("history");
    const [turn] = readTable("turns");
    expect(turn.endedAt).toBeGreaterThan(turn.startedAt);
    for (const row of [one, two, three])
      expect(row).toMatchObject({ turnId: turn.id, session: turn.session });
    expect([one.result, two.beforeId, three.result]).toEqual(["ran", one.afterId, "failed"]);
    const { beforeId, afterId, finishedAt } = two;
    expect(core.history.getRestoreSource(two.id)).toMatchObject({ beforeId, afterId, finishedAt });
    const [{ firstId, lastId }] = readTable("turnCheckpoints", "turnId");
    expect(new Set([firstId, one.afterId, two.afterId, three.afterId, lastId]).size).toBe(5);
    expect(firstId).toBe(one.beforeId);

    await runCall("touch five");
    expect(readTable("history").at(-1).turnId).not.toBe(turn.id);
  });

  test("none is saved for a read, a remote call, during a pause or in an excluded project", async () => {
    const { core, repository, sendHook, runCall, checkpointJobs, waitForCheckpoints } = openTurnCore();
    await runCall("cd src && ls -l 2>/dev/null | head -n 3; git status --short");
    await sendHook("UserPromptSubmit", { prompt: "Go" }, { remote: true });
    await sendHook("PreToolUse", createShellCall("touch a"), { remote: true });
    for (const change of [{ paused: true }, { paused: false, snapshotExcludedProjects: [repository.cwd] }]) {
      core.settings.applyChange(change);
      await sendHook("UserPromptSubmit", { prompt: "Go" });
      await runCall("touch a");
      await sendHook("Stop");
      await waitForCheckpoints();
    }
    expect(checkpointJobs).toEqual([]);
  });

  test("the first call after the saved files are deleted waits for a new one", async () => {
    const { core, repository, sendHook, runCall, readTable, waitForCheckpoints } = openTurnCore();
    await runCall("echo 1 > one");
    await core.snapshots.deleteAll();
    const call = createShellCall("mytool");
    await sendHook("PreToolUse", call);
    repository.runShell("rm one");
    await sendHook("PostToolUse", call);
    await waitForCheckpoints();
    const source = core.history.getRestoreSource(readTable("history").at(-1).id);
    expect(await core.snapshots.runJob("listSavedFiles", source)).toMatchObject({
      entries: [{ path: `${repository.cwd}/one`, type: "file" }],
      problem: undefined,
    });
  });

  test("only a turn's first call in each repository waits for one", async () => {
    const resolvers = [];
    const core = openCore(undefined, undefined, () => new Promise((resolve) => resolvers.push(resolve)));
    for (const { cwd } of [createTestRepository(), createTestRepository()]) {
      const screenCall = () =>
        core.approvals.screenCall(core.request("mytool", { cwd, session: "s" }), { canWait: true });
      const { completion } = await screenCall();
      expect(completion).toBeDefined();
      resolvers.pop()({ id: cwd, changes: [] });
      expect(await completion).toEqual({ decision: "pass" });
      expect(await screenCall()).toEqual({ decision: "pass" });
    }
  });

  test("a file that is about to be shredded is withheld", async () => {
    const { repository, runCall, checkpointJobs, readTable } = openTurnCore();
    repository.writeFile("notes.txt", "private\n");
    expect(await runCall("shred -u notes.txt")).toBe("ask");
    expect(checkpointJobs[0].input.withheldPaths).toEqual([join(repository.cwd, "notes.txt")]);
    expect(readTable("turnCheckpoints", "turnId")).toHaveLength(1);
  });

  test("the end of a call that reports none is detected", async () => {
    const { core, repository, readTable } = openTurnCore();
    const { entry, outcome } = await submitRequest(core, core.request("mytool", { cwd: repository.cwd }));
    const review = core.createReviewSession({ id: "window", maxDisplayedRequests: 1, isVisible: () => true });
    await review.openRequest({ id: entry.id });
    await expect
      .poll(async () => (await review.allowRequest({ id: entry.id })).allowed, { timeout: 20_000 })
      .toBe(true);
    await outcome;
    const writtenAt = Date.now();
    repository.writeFile("README.md", "replaced\n");
    await expect.poll(() => readTable("turns")[0]?.endedAt, { timeout: 20_000 }).toBeTruthy();
    const source = core.history.getRestoreSource(readTable("history")[0].id);
    expect(source.afterId).not.toBe(source.beforeId);
    expect(source.finishedAt).toBeGreaterThan(writtenAt);
  });
});

describe("history", () => {
  test.each([
    ["handed-back", undefined],
    ["withdrawn", ({ disconnect }) => disconnect.abort()],
    ["in-terminal", ({ sendHook, call }) => sendHook("PostToolUse", call)],
    ["denied", ({ core, id }) => core.approvals.applyAnswer(id, { ending: "denied", by: "user" })],
  ])("an escalated call that ends as %s has one row, with its copy", async (ending, endRequest) => {
    const { core, repository, sendHook, readTable } = openTurnCore();
    repository.writeFile("notes.txt", "mine\n");
    const call = createShellCall("rm notes.txt");
    expect(await sendHook("PreToolUse", call)).toBeDefined();
    const [{ snapshotId }] = readTable("history");
    expect(snapshotId).toBeTruthy();
    if (endRequest) {
      const disconnect = new AbortController();
      const answer = sendHook("PermissionRequest", { ...call, tool_use_id: undefined }, disconnect);
      await expect.poll(() => core.queue.size).toBe(1);
      await endRequest({ core, sendHook, call, disconnect, id: core.queue.listRequests()[0].id });
      await answer;
    }
    await expect.poll(() => readTable("history")).toMatchObject([{ ending, snapshotId }]);
  });

  test("a watched call that its agent then asks about has one row, and a repeated call has its own", async () => {
    const { core, sendHook, runCall, readTable } = openTurnCore();
    await runCall("ls");
    await runCall("ls", { endEvent: "" });
    const answer = sendHook("PermissionRequest", { ...createShellCall("ls"), tool_use_id: undefined });
    await expect.poll(() => core.queue.size).toBe(1);
    core.approvals.applyAnswer(core.queue.listRequests()[0].id, { ending: "allowed", by: "user" });
    await answer;
    expect(readTable("history")).toMatchObject([{ ending: "unasked", ruleKey: null }, { ending: "allowed" }]);
  });

  test.each([
    ["Write", { file_path: "a.txt", content: "one\ntwo\n" }, "Write a.txt (2 lines)"],
    [
      "Edit",
      { file_path: "README.md", old_string: "Shop", new_string: "A\nB" },
      "Edit README.md (+2 −1 lines)",
    ],
    ["Bash", { command: "cat > a <<'EOF'\none\ntwo\nEOF\nls" }, "cat > a <<'EOF'\n⟨2 lines⟩\nEOF\nls"],
    ["Bash", { command: "sh -c 'cat > a <<E\none\nE'" }, "sh -c 'cat > a <<E\n⟨1 line⟩\nE'"],
    ["Bash", { command: "echo 'one\ntwo' > a" }, "echo ⟨2 lines⟩ > a"],
    ["Bash", { command: "echo $((1 << 2))\nls" }, "echo $((1 << 2))\nls"],
    ["mcp__fs__put", { name: "a", content: "one" }, 'Call mcp__fs__put\nname: "a"\ncontent: (1 line)'],
  ])("an unasked %s call with %j keeps no content", async (tool, input, text) => {
    const { sendHook, readTable } = openTurnCore();
    await sendHook("PreToolUse", { tool_name: tool, tool_input: input });
    await expect.poll(() => readTable("history")).toMatchObject([{ ending: "unasked", text }]);
  });

  test("unasked entries are exported only when selected, and expire with snapshots, as links do", async () => {
    const { core, repository, runCall, readTable } = openTurnCore();
    repository.writeFile("notes.txt", "mine\n");
    await runCall("rm notes.txt");
    await runCall("ls");
    const file = join(core.home, "export.jsonl");
    for (const filter of [{}, { ending: "unasked" }]) {
      await exportEntries(core.history.listEntries(filter), file, filter);
      expect(JSON.parse(readFileSync(file, "utf8")).ending).toBe(filter.ending ?? "handed-back");
    }
    await core.history.deleteUnaskedBefore(Date.now() - 600_000);
    expect(readTable("history")).toHaveLength(2);
    await core.history.deleteUnaskedBefore(Date.now());
    expect(readTable("history")).toMatchObject([{ ending: "handed-back", snapshotId: null }]);
  });
});
