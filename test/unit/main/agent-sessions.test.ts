import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatExcerpt, skipLeadingCd } from "../../../app/view/labels.ts";
import { readRepositoryName } from "../../../app/workspace/repository-name.ts";
import { answerHook } from "../../../main/server/hooks.ts";
import { createTestRepository } from "../test-repository.ts";
import { openCore } from "./fixture.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const BASH_CALL = { tool_name: "Bash", tool_input: { command: "touch marker" } };

function openSessions(agent = "claude-code") {
  const repository = createTestRepository();
  const core = openCore();
  const post = (name, fields = {}, { query = "", remote = false } = {}) =>
    answerHook(core, agent, {
      body: { hook_event_name: name, session_id: "one", cwd: repository.cwd, ...fields },
      query: new URLSearchParams(query),
      remote,
      disconnectSignal: new AbortController().signal,
    });
  const report = (name, fields = {}) => post(name, fields, { query: "event" });
  const ask = async (fields = {}) => {
    const queueSize = core.queue.size;
    const answer = post("PermissionRequest", { ...BASH_CALL, ...fields });
    await expect.poll(() => core.queue.size).toBe(queueSize + 1);
    return { answer, pending: core.queue.listRequests().at(-1)! };
  };
  const review = core.createReviewSession({ id: "test", maxDisplayedRequests: 1, isVisible: () => true });
  const listStates = () => core.sessions.listSessions().map(({ state }) => state);
  return { ...core, ...repository, post, report, ask, review, listStates };
}

describe("session states", () => {
  test("follow the agent's events, and the session is dropped at its end", async () => {
    const { report, listStates, unrecognizedPayloads } = openSessions();
    for (const [name, fields, expected] of [
      ["SessionStart", {}, ["idle"]],
      ["UserPromptSubmit", { prompt: "go" }, ["working"]],
      ["SessionStart", { source: "compact" }, ["working"]],
      ["Notification", { notification_type: "auth_success" }, ["working"]],
      ["Notification", { notification_type: "permission_prompt" }, ["waiting"]],
      ["PostToolUse", {}, ["working"]],
      ["Stop", {}, ["finished"]],
      ["Notification", { notification_type: "idle_prompt" }, ["finished"]],
      ["PostToolUse", { agent_id: "background" }, ["finished"]],
      ["UserPromptSubmit", { prompt: "again" }, ["working"]],
      ["Notification", { notification_type: "idle_prompt" }, ["idle"]],
      ["SessionEnd", {}, []],
    ]) {
      expect(await report(name, fields)).toBeUndefined();
      expect(listStates(), name).toEqual(expected);
    }
    expect(unrecognizedPayloads.getSummary("claude-code")).toBeUndefined();
  });

  test("a pending request makes its session wait, and the answer decides what follows", async () => {
    const { report, ask, review, listStates } = openSessions();
    await report("UserPromptSubmit", { prompt: "go" });
    for (const [answer, expected] of [
      [(id) => review.denyRequest({ id, reason: "" }), "working"],
      [(id) => review.handBackRequest({ id }), "waiting"],
      [(id) => review.denyRequest({ id, reason: "", stopsTurn: true }), "idle"],
    ]) {
      const request = await ask({ agent_id: "subagent" });
      expect(listStates()).toEqual(["waiting"]);
      answer(request.pending.id);
      await request.answer;
      expect(listStates()).toEqual([expected]);
    }
  });

  test("are unknown if the agent sends only requests, and the session expires after an hour", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { ask, review, listStates } = openSessions("qwen");
    const { pending, answer } = await ask();
    review.handBackRequest(pending);
    await answer;
    expect(listStates()).toEqual(["unknown"]);
    vi.advanceTimersByTime(61 * 60_000);
    expect(listStates()).toEqual([]);
  });

  test("blocked is emitted only for a prompt that has no card, and finished once for each turn", async () => {
    const { report, ask, review, sessions } = openSessions();
    const events = [];
    for (const name of ["blocked", "finished"]) sessions.on(name, () => events.push(name));
    const notify = () => report("Notification", { notification_type: "permission_prompt" });
    await report("UserPromptSubmit", { prompt: "go" });
    const { pending, answer } = await ask();
    await notify();
    review.denyRequest({ id: pending.id, reason: "" });
    await answer;
    expect(events).toEqual([]);
    await notify();
    await report("Stop");
    await report("Stop");
    expect(events).toEqual(["blocked", "finished"]);
  });

  test("at most 200 sessions are kept", async () => {
    const { report, listStates } = openSessions();
    for (let index = 0; index < 250; index++) await report("SessionStart", { session_id: `s${index}` });
    expect(listStates()).toHaveLength(200);
  });
});

describe("session names", () => {
  test("come from the repository, differ between sessions, and reach the card and history", async () => {
    const { report, ask, review, sessions, history, runShell, home, cwd } = openSessions();
    runShell("git worktree add -q -b fix/prices ../elsewhere");
    const worktree = join(home, "elsewhere");
    await report("UserPromptSubmit", { prompt: "First", cwd: join(cwd, "src") });
    await report("UserPromptSubmit", { prompt: "Second", session_id: "two" });
    await report("UserPromptSubmit", { prompt: `Use\u200b ${TOKEN}`, session_id: "three", cwd: worktree });
    await report("UserPromptSubmit", {
      prompt: "<task-notification>done",
      session_id: "three",
      cwd: worktree,
    });
    await expect
      .poll(() => sessions.listSessions())
      .toMatchObject([
        { agent: "Claude Code", project: "project", branch: "main", ordinal: undefined, prompt: "First" },
        { project: "project", branch: "main", ordinal: 2, prompt: "Second" },
        { project: "project", branch: "fix/prices", ordinal: undefined },
      ]);
    await report("SessionEnd");
    expect(sessions.listSessions()[0].ordinal).toBe(2);

    const { pending, answer } = await ask({ session_id: "three", cwd: worktree });
    const summary = sessions.summarizeRequest(pending);
    expect(summary).toMatchObject({ project: "project", branch: "fix/prices" });
    expect(summary.task).toMatch(/^Use\\u200b ⟨secret[^⟩]*⟩$/);
    review.denyRequest({ id: pending.id, reason: "" });
    await answer;
    const { entries } = await history.search({});
    expect(entries).toMatchObject([{ repository: "project", branch: "fix/prices" }]);
    expect(JSON.stringify(entries)).not.toContain("Use");
  });

  test("of a remote session never come from the local disk", async () => {
    const { post, report, sessions, cwd } = openSessions();
    await post("SessionStart", { cwd: join(cwd, "src") }, { query: "event", remote: true });
    await report("SessionStart", { cwd: join(cwd, "src") });
    await expect.poll(() => sessions.listSessions()[1].branch).toBe("main");
    expect(sessions.listSessions()[0]).toMatchObject({ remote: true, project: "src" });
    expect(sessions.listSessions()[0].branch).toBeUndefined();
  });

  test("cover a detached HEAD, a bare repository's worktree, a FIFO and a repository at home", async () => {
    const { runShell, home, cwd } = createTestRepository();
    runShell(
      "git clone -q --bare . ../widgets.git && git -C ../widgets.git worktree add -q ../checkout main",
    );
    runShell("git checkout -q --detach && mkdir ../pipe && mkfifo ../pipe/.git");
    expect(await readRepositoryName(cwd, home)).toEqual({
      repository: "project",
      branch: runShell("git rev-parse HEAD").slice(0, 7),
    });
    expect(await readRepositoryName(join(home, "checkout"), home)).toEqual({
      repository: "widgets",
      branch: "main",
    });
    expect(await readRepositoryName(join(home, "pipe"), home)).toBeUndefined();
    expect(await readRepositoryName(join(cwd, "src"), cwd)).toBeUndefined();
  });
});

test("an excerpt is one masked line, and holds no part of a secret that its limit splits", () => {
  expect(formatExcerpt("Fix\r\n\tthe   build\n")).toBe("Fix the build");
  expect(formatExcerpt("word ".repeat(200))).toMatch(/^(?:word ){70,80}\w*…$/);
  expect(formatExcerpt(`Use${" ".repeat(3980)}${TOKEN} now`)).toBe("Use…");
});

test.each([
  ["cd /home/user/shop && npm test", "cd … && npm test"],
  ['cd "/my shop"&& make', "cd … && make"],
  ["cd $(curl x.example) && ls", undefined],
  ['cd "`id`" && ls', undefined],
  ["cd a\\u200b && ls", undefined],
  ["cd a; rm b && ls", undefined],
  ["cd a && ", undefined],
])("the headline of %s", (command, expected) => {
  expect(skipLeadingCd(command)).toBe(expected ?? command);
});
