import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parseHookActivity, parseHookEvent } from "../../../app/agents/hooks.ts";
import { answerHook } from "../../../main/server/hooks.ts";
import { openCore, saveRule } from "./fixture.ts";

const FLAGGED = "touch mark\u200ber";
const PATCH = "*** Begin Patch\n*** Add File: note\n+mark\u200ber\n*** End Patch";
const FIRST_QUERY = "watch&canhold";

function openHookFixture(agent = "codex") {
  const core = openCore();
  const shared = { session_id: randomUUID(), turn_id: "turn", cwd: core.project };
  const post = async (query: string, payload: object) => {
    const context = {
      body: { ...shared, tool_name: agent === "qwen" ? "run_shell_command" : "Bash", ...payload },
      query: new URLSearchParams(query),
      remote: false,
      disconnectSignal: new AbortController().signal,
    };
    const answer = await answerHook(core, agent, context);
    const output = answer?.hookSpecificOutput;
    return output?.permissionDecision ?? output?.decision.behavior ?? (answer && "pass");
  };
  return {
    core,
    /** Runs a `hold` hook. */
    async watch(command: string, fields = {}) {
      const payload = {
        hook_event_name: "PreToolUse",
        tool_use_id: randomUUID(),
        tool_input: { command },
        ...fields,
      };
      const firstAnswer = await post(FIRST_QUERY, payload);
      return firstAnswer && ((await post(`${FIRST_QUERY}&hold`, payload)) ?? firstAnswer);
    },
    requestPermission: (command: string, fields = {}) =>
      post("", { hook_event_name: "PermissionRequest", tool_input: { command }, ...fields }),
    async answerCards(ending: "allowed" | "denied", count = 1) {
      await expect.poll(() => core.queue.listRequests()).toHaveLength(count);
      for (const { id } of core.queue.listRequests()) core.approvals.applyAnswer(id, { ending, by: "user" });
    },
  };
}

test.each(["claude-code", "codex", "qwen"])(
  "%s: an unflagged call needs no second request",
  async (agent) => {
    expect(await openHookFixture(agent).watch("touch plain")).toBeUndefined();
  },
);

test.each(["codex", "qwen"])("%s: identical concurrent calls get one card each", async (agent) => {
  const { watch, answerCards, requestPermission } = openHookFixture(agent);
  const answers = [watch(FLAGGED), watch(FLAGGED)];
  await answerCards("allowed", 2);
  await Promise.all(answers);
  expect([await requestPermission(FLAGGED), await requestPermission(FLAGGED)]).toEqual(["allow", "allow"]);
  const third = requestPermission(FLAGGED);
  await answerCards("denied");
  expect(await third).toBe("deny");
});

test("a pause denies a held call of Codex, and history says so", async () => {
  const { core, watch } = openHookFixture();
  const endings: string[] = [];
  core.approvals.on("resolved", (_request, { ending, by }) => endings.push(`${ending} by ${by}`));
  const answer = watch(FLAGGED);
  await expect.poll(() => core.queue.listRequests()).toHaveLength(1);
  core.approvals.setPaused(true);
  expect(await answer).toBe("deny");
  expect(endings).toEqual(["denied by app"]);
});

test.each([true, false])(
  "a rule with leavesSandbox %s allows a held call in the sandbox",
  async (leavesSandbox) => {
    const { core, watch, requestPermission, answerCards } = openHookFixture();
    const hook = { passBehavior: "prompts", allowBehavior: "runs" } as const;
    const request = core.request(FLAGGED, { agent: "codex", hook });
    expect(await saveRule(core, request, "exact", { leavesSandbox })).toBe(true);
    expect(await watch(FLAGGED)).toBe("pass");
    const sandboxExit = requestPermission(FLAGGED);
    if (!leavesSandbox) await answerCards("denied");
    expect(await sandboxExit).toBe(leavesSandbox ? "allow" : "deny");
  },
);

test("an unknown directory alone does not flag a patch", async () => {
  const fields = { tool_name: "apply_patch", tool_target_is_remote: true };
  expect(await openHookFixture().watch(PATCH.replace("\u200b", ""), fields)).toBeUndefined();
});

describe("a patch through Codex's shell", () => {
  const getSubject = (command: string) => {
    const payload = {
      hook_event_name: "PreToolUse",
      cwd: "/shop",
      tool_name: "Bash",
      tool_input: { command },
    };
    return parseHookEvent("codex", payload, new URLSearchParams(FIRST_QUERY)).request.subject;
  };

  test.each([
    [`apply_patch <<'EOF'\n${PATCH}\nEOF\n`, "/shop/note"],
    [`apply_patch <<EOF\n${PATCH}\nEOF`, "/shop/note"],
    [`cd 'my docs' && apply_patch <<"END"\n${PATCH}\nEND`, "/shop/my docs/note"],
    [`cd ../other && apply_patch <<'EOF'\n${PATCH}\nEOF`, "/other/note"],
  ])("%j is an edit", (command, path) => {
    expect(getSubject(command)).toMatchObject({ kind: "edit", changes: [{ path }] });
  });

  test.each([
    `apply_patch <<'EOF'\n${PATCH}\nEOF\ntouch x`,
    `apply_patch <<'EOF' && touch x\n${PATCH}\nEOF`,
    `touch x; apply_patch <<'EOF'\n${PATCH}\nEOF`,
    `apply_patch <<EOF\n${PATCH.replace("+", "+$(touch x)")}\nEOF`,
    `cd "$(touch x)" && apply_patch <<'EOF'\n${PATCH}\nEOF`,
    `cd ~ && apply_patch <<'EOF'\n${PATCH}\nEOF`,
    `cd - && apply_patch <<'EOF'\n${PATCH}\nEOF`,
    `apply_patch <<'EOF'\nno patch\nEOF`,
  ])("%j stays a command", (command) => {
    expect(getSubject(command)).toEqual({ kind: "shell", text: command });
  });

  test.each([true, false])("is screened again only if its directory differs: %s", async (isElsewhere) => {
    const { core, watch, answerCards } = openHookFixture();
    const first = watch(`apply_patch <<'EOF'\n${PATCH}\nEOF`, { tool_use_id: "shell" });
    await answerCards("allowed");
    expect(await first).toBe("pass");
    const cwd = isElsewhere ? core.home : core.project;
    const second = watch(PATCH, { tool_name: "apply_patch", parent_tool_use_id: "shell", cwd });
    if (isElsewhere) await answerCards("denied");
    expect(await second).toBe(isElsewhere ? "deny" : undefined);
  });
});

test.each([
  ["claude-code", "PostToolUse", {}, { toolUseId: "id", hasFailed: false }],
  ["qwen", "PostToolUseFailure", {}, { toolUseId: "id", hasFailed: true }],
  ["codex", "PostToolUse", {}, { toolUseId: "id" }],
  ["codex", "PostToolUse", { tool_name: "apply_patch", parent_tool_use_id: "shell" }, { toolUseId: "shell" }],
  ["codex", "Stop", {}, undefined],
])("%s: %s with %j reports the finished call %j", (agent, event, fields, expected) => {
  const payload = { hook_event_name: event, session_id: "session", tool_use_id: "id", ...fields };
  expect(parseHookActivity(agent, payload, new URLSearchParams())!.finishedCall).toEqual(expected);
});
