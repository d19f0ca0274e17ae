// These payloads are written from VS Code's documentation and source. None was recorded.
import { expect, test } from "vitest";
import { parseHookActivity, parseHookEvent } from "../../../app/agents/hooks.ts";
import { answerHook } from "../../../main/server/hooks.ts";
import { openCore } from "../main/fixture.ts";
import { getPayloadAgent, loadRecordedPayload, RECORDED_PAYLOAD_NAMES } from "./payloads.ts";

const COMMON_FIELDS = { timestamp: "2026-03-01T10:00:00.000Z", session_id: "chat-1", cwd: "/shop" };
const createEvent = (hook_event_name: string, fields = {}) => ({
  ...COMMON_FIELDS,
  hook_event_name,
  ...fields,
});
const createCall = (tool_name: string, tool_input: unknown) =>
  createEvent("PreToolUse", { tool_name, tool_input, tool_use_id: "call-1" });

function openHooks() {
  const core = openCore();
  const postPayload = (route: string, payload: object) => {
    const [agent, query] = route.split("?");
    return answerHook(core, agent!, {
      body: { ...payload, cwd: core.project },
      query: new URLSearchParams(query),
      remote: false,
      disconnectSignal: new AbortController().signal,
    });
  };
  return { core, postPayload };
}

const replacement = { filePath: "/shop/a", oldString: "x", newString: "y" };
const replaceChange = { action: "replace", path: "/shop/a", before: "x", after: "y" };
const writeChange = { action: "write", path: "/shop/a", content: "x\n" };

test.each([
  [
    "run_in_terminal",
    { command: "ls", explanation: "List", isBackground: false },
    { kind: "shell", text: "ls" },
  ],
  ["create_file", { filePath: "/shop/a", content: "x\n" }, { changes: [writeChange] }],
  ["replace_string_in_file", replacement, { changes: [replaceChange] }],
  ["multi_replace_string_in_file", { replacements: [replacement] }, { changes: [replaceChange] }],
  [
    "apply_patch",
    { input: "*** Begin Patch\n*** Add File: /shop/a\n+x\n*** End Patch" },
    { changes: [writeChange] },
  ],
])("%s is screened as a call of VS Code", (name, input, subject) => {
  expect(parseHookEvent("claude-code", createCall(name, input), new URLSearchParams("watch"))).toMatchObject({
    type: "screen",
    request: { agent: "vscode", session: "chat-1", subject },
  });
});

test.each([
  ["run_in_terminal", { command: "touch a\u200bb" }, "ask"],
  ["run_in_terminal", { command: "ls", requestUnsandboxedExecution: true }, "ask"],
  ["run_in_terminal", "malformed", "ask"],
  ["apply_patch", { input: "malformed" }, "ask"],
  ["insert_edit_into_file", { filePath: "~/.claude/settings.json", code: "{}" }, "ask"],
  ["run_in_terminal", { command: "ls" }, undefined],
  ["create_file", { filePath: "note.txt", content: "text\n" }, undefined],
  ["read_file", { filePath: "~/.claude/settings.json" }, undefined],
])("%s with %j has the decision %s, and no card", async (name, input, permissionDecision) => {
  const { core, postPayload } = openHooks();
  expect(await postPayload("claude-code?watch", createCall(name, input))).toEqual(
    permissionDecision && { hookSpecificOutput: expect.objectContaining({ permissionDecision }) },
  );
  expect(core.queue.listRequests()).toEqual([]);
});

test("both hook files report one session, which finishes once", async () => {
  const { core, postPayload } = openHooks();
  let finishCount = 0;
  core.sessions.on("finished", () => finishCount++);
  for (const [claudeRoute, copilotEvent, payload, state] of [
    ["claude-code?event", "sessionStart", createEvent("SessionStart"), "idle"],
    [
      "claude-code?event",
      "userPromptSubmitted",
      createEvent("UserPromptSubmit", { prompt: "go" }),
      "working",
    ],
    ["claude-code", "postToolUse", createEvent("PostToolUse", { tool_name: "read_file" }), "working"],
    ["claude-code", "agentStop", createEvent("Stop"), "finished"],
  ] as const) {
    await postPayload(claudeRoute, payload);
    await postPayload(`copilot?event=${copilotEvent}`, payload);
    expect(core.sessions.listSessions()).toMatchObject([{ agent: "VS Code", state }]);
  }
  expect(finishCount).toBe(1);
});

test.each(["PostToolUse", "SubagentStop", "Stop"])("%s is recognized in both spellings", (name) => {
  const camelCasePayload = { timestamp: COMMON_FIELDS.timestamp, hookEventName: name, sessionId: "chat-1" };
  for (const payload of [createEvent(name), camelCasePayload])
    expect(parseHookEvent("claude-code", payload, new URLSearchParams())).toBeUndefined();
});

test("no payload of another agent is attributed to VS Code", () => {
  for (const name of RECORDED_PAYLOAD_NAMES) {
    const event = parseHookEvent(getPayloadAgent(name), loadRecordedPayload(name), new URLSearchParams());
    expect(JSON.stringify(event)).not.toContain('"vscode"');
  }
  const copilotPayload = { timestamp: 1_772_359_200_000, sessionId: "s" };
  expect(parseHookActivity("copilot", copilotPayload, new URLSearchParams("event=agentStop"))?.agent).toBe(
    "copilot",
  );
  expect(parseHookActivity("qwen", createEvent("Stop"), new URLSearchParams())?.agent).toBe("qwen");
});
