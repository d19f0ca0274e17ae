import { describe, expect, test } from "vitest";
import { buildHookCommand, SILENT_ANSWER } from "../../../app/agents/hook-command.ts";
import { parseHookActivity, parseHookEvent } from "../../../app/agents/hooks.ts";
import { requireAgent } from "../../../app/agents/registry.ts";
import { UNANSWERED_DENIAL, WATCH_PASS } from "../../../app/agents/watch-answers.ts";
import { loadRecordedPayload } from "./payloads.ts";

const WATCH_QUERY = new URLSearchParams("watch&canhold");
const PATCH = "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch";

function parseScreenEvent(agent: string, payload: object) {
  const event = parseHookEvent(agent, payload, WATCH_QUERY);
  if (event?.type !== "screen") throw new Error(`Expected a screen event, got ${event?.type}`);
  return event;
}

const parseOpenCodeCall = (tool: string, args: object) =>
  parseScreenEvent("opencode", {
    type: "tool.execute.before",
    sessionID: "child",
    parentID: "root",
    callID: "call",
    directory: "/shop",
    tool,
    args,
  });

const parseHermesCall = (tool: string, args: object, backend = "local") =>
  parseScreenEvent("hermes", {
    event: "tool_call",
    session: "child",
    parent_session: "root",
    tool_call_id: "call",
    directory: "/shop",
    backend,
    call: { tool, args },
  });

test.each([
  [parseOpenCodeCall("write", { filePath: "a", content: "x" }), { action: "write", path: "a" }],
  [parseOpenCodeCall("edit", { filePath: "a", oldString: "x", newString: "y" }), { action: "replace" }],
  [parseOpenCodeCall("edit", { filePath: "a", oldString: "", newString: "y" }), { action: "write" }],
  [parseOpenCodeCall("apply_patch", { patchText: PATCH }), { action: "delete", path: "notes.txt" }],
  [parseHermesCall("write_file", { path: "a", content: "x" }), { action: "write", path: "a" }],
  [parseHermesCall("patch", { path: "a", old_string: "x", new_string: "y" }), { action: "replace" }],
  [parseHermesCall("patch", { mode: "patch", patch: PATCH }), { action: "delete", path: "notes.txt" }],
])("a subagent's watched edit %# has its changes, its parent and its id", (event, change) => {
  expect(event.ignoresFindings).toBe(false);
  expect(event.request).toMatchObject({
    subject: { kind: "edit", changes: [change] },
    cwd: "/shop",
    hook: { parentSession: "root", toolUseId: "call" },
  });
});

test("an MCP call is checked only against rules", () => {
  expect(parseOpenCodeCall("marks_stamp", {}).ignoresFindings).toBe(true);
  expect(parseHermesCall("mcp__marks__stamp", {}).ignoresFindings).toBe(true);
});

test("an unknown directory is a caution on Hermes's card, but does not cause one", () => {
  const { request, hold } = parseHermesCall("terminal", { command: "ls" }, "ssh");
  expect(request.hook?.unknownDirectory).toBe(false);
  expect(hold?.card?.request.hook?.unknownDirectory).toBe(true);
});

test.each([parseOpenCodeCall("bash", { command: "ls" }), parseHermesCall("terminal", { command: "ls" })])(
  "$request.agent refuses a flagged call without an answer",
  ({ escalation, hold }) => {
    expect(escalation).toBe(UNANSWERED_DENIAL);
    expect(hold?.card?.answer({ decision: "pass", by: "app" })).toBe(UNANSWERED_DENIAL);
    expect(hold?.card?.answer({ decision: "deny", by: "timeout" })).toBe(UNANSWERED_DENIAL);
    expect(hold?.card?.answer({ decision: "allow", by: "rule" })).toBe(WATCH_PASS);
  },
);

describe.each([
  ["gemini", "gemini-BeforeTool", "BeforeTool"],
  ["copilot", "copilot-permissionRequest", "permissionRequest"],
])("%s", (id, payloadName, eventName) => {
  const payload = loadRecordedPayload(payloadName);

  test("its current hook is screened, and that of 0.2.0 still gets an answer", () => {
    expect(parseScreenEvent(id, payload).escalation).toBe(SILENT_ANSWER);
    expect(parseHookEvent(id, payload, new URLSearchParams())).toMatchObject({
      type: "ask",
      request: { hook: { onlyIfFlagged: true } },
    });
  });

  test.each([true, false])("its hook for calls is installed only with the watch (%s)", (watch) => {
    const patches = requireAgent(id).adapter.getConfigPatches(
      (mode) => buildHookCommand({ socket: "/socket", route: id, mode }, []),
      { watch, all: false },
    );
    expect(JSON.stringify(patches).includes(eventName)).toBe(watch);
  });
});

test("only a current Pi extension is held", () => {
  const call = { phase: "screen", sessionId: "s", cwd: "/shop", toolName: "bash", input: { command: "ls" } };
  expect(parseScreenEvent("pi", call).hold).toBeUndefined();
  expect(parseScreenEvent("pi", { ...call, toolCallId: "call" }).hold?.isRepeated).toBe(false);
  expect(parseScreenEvent("pi", { ...call, toolCallId: "call", phase: "hold" }).hold?.isRepeated).toBe(true);
});

test.each([
  ["PostToolUse", false],
  ["PostToolUseFailure", true],
])("a plugin's %s ends a call", (hook_event_name, hasFailed) => {
  const payload = { hook_event_name, session_id: "s", tool_use_id: "call" };
  for (const id of ["opencode", "pi", "hermes"])
    expect(parseHookActivity(id, payload, new URLSearchParams("event"))?.finishedCall).toEqual({
      toolUseId: "call",
      hasFailed,
    });
});
