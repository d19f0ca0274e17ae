import { describe, expect, test } from "vitest";
import { parseHookEvent } from "../../../app/agents/hooks.ts";
import { AGENT_MANIFESTS } from "../../../app/agents/manifests.ts";
import type { HookEvent } from "../../../app/protocol/hook-event.ts";
import { getPayloadAgent, COMMAND, RECORDED_PAYLOAD_NAMES, loadRecordedPayload } from "./payloads.ts";

function parseRecordedEvent(name: string, changes?: object, query = ""): HookEvent | undefined {
  return parseHookEvent(
    getPayloadAgent(name),
    loadRecordedPayload(name, changes),
    new URLSearchParams(query),
  );
}

function parseAskEvent(name: string, changes?: object, query = ""): HookEvent & { type: "ask" } {
  const event = parseRecordedEvent(name, changes, query);
  if (event?.type !== "ask") throw new Error(`${name} does not ask`);
  return event;
}

const buildPermissionAnswer = (decision: object) => ({
  hookSpecificOutput: { hookEventName: "PermissionRequest", decision },
});
const message = "The user denied this in Plainsight: not now";
const claudeAnswers = [
  buildPermissionAnswer({ behavior: "allow" }),
  buildPermissionAnswer({ behavior: "deny", message }),
];

const SHELL_ANSWERS: Record<string, object[]> = {
  "claude-PermissionRequest": claudeAnswers,
  "codex-PermissionRequest": claudeAnswers,
  "qwen-PermissionRequest": claudeAnswers,
  "copilot-permissionRequest": [{ behavior: "allow" }, { behavior: "deny", message }],
  "gemini-BeforeTool": [{ decision: "allow" }, { decision: "deny", reason: message }],
  "opencode-permission.asked": [{ reply: "once" }, { reply: "reject", message }],
};

const OTHER_EVENT_TYPES: Record<string, HookEvent["type"] | undefined> = {
  "claude-PermissionRequest-AskUserQuestion": "ask",
  "claude-PermissionRequest-Write": "ask",
  "claude-PostToolUse": "answered-elsewhere",
  "claude-PreToolUse": "screen",
  "claude-Stop": "answered-elsewhere",
  "codex-PermissionRequest-apply_patch": "ask",
  "opencode-permission.replied": "answered-elsewhere",
  "opencode-tool.execute.before": "unrecognized",
  "pi-tool_call": "ask",
};

test.each(RECORDED_PAYLOAD_NAMES)("%s has the expected event type", (name) => {
  expect({ ...SHELL_ANSWERS, ...OTHER_EVENT_TYPES }).toHaveProperty([name]);
  expect(parseRecordedEvent(name)?.type).toBe(name in SHELL_ANSWERS ? "ask" : OTHER_EVENT_TYPES[name]);
});

describe.each(Object.entries(SHELL_ANSWERS))("%s", (name, [allow, deny]) => {
  test("asks about the exact command", () => {
    const { subject, agent, session } = parseAskEvent(name).request;
    expect({ subject, agent }).toEqual({
      subject: { kind: "shell", text: COMMAND },
      agent: getPayloadAgent(name),
    });
    expect(session).toBeTruthy();
  });

  test("answers in the agent's own form, and only for a person or a rule", () => {
    const { answer } = parseAskEvent(name);
    expect(answer({ decision: "allow", by: "user" })).toStrictEqual(allow);
    expect(answer({ decision: "allow", by: "rule" })).toStrictEqual(allow);
    expect(answer({ decision: "deny", by: "user", reason: "not now" })).toStrictEqual(deny);
    expect(answer({ decision: "pass", by: "user" })).toBeUndefined();
    expect(answer({ decision: "deny", by: "timeout" })).toBeUndefined();
  });
});

describe("no argument is dropped", () => {
  const extra = { run_in_background: true, dangerouslyDisableSandbox: true, env: { PATH: "/tmp" } };

  test.each([
    "claude-PermissionRequest",
    "codex-PermissionRequest",
    "qwen-PermissionRequest",
    "gemini-BeforeTool",
  ])("%s lists unknown arguments", (name) =>
    expect(parseAskEvent(name, { tool_input: { command: "ls", ...extra } }).request.arguments).toEqual(extra),
  );

  test("Copilot CLI lists unknown arguments", () => {
    const { request } = parseAskEvent("copilot-permissionRequest", {
      toolInput: { command: "ls", ...extra },
    });
    expect(request.arguments).toEqual(extra);
  });

  test("not even one named __proto__", () => {
    const tool_input: unknown = JSON.parse('{"command":"ls","__proto__":{"a":1}}');
    expect(JSON.stringify(parseAskEvent("claude-PermissionRequest", { tool_input }).request.arguments)).toBe(
      '{"__proto__":{"a":1}}',
    );
  });

  test.each([
    ["codex-PermissionRequest", "workdir"],
    ["qwen-PermissionRequest", "directory"],
    ["gemini-BeforeTool", "dir_path"],
  ])("%s shows the directory that %s selects", (name, key) => {
    expect(parseAskEvent(name, { tool_input: { command: "ls", [key]: "../other" } }).request.cwd).toBe(
      "/home/user/other",
    );
  });

  test("OpenCode joins the call's directory to its permission", () => {
    const call = { tool: "bash", args: { command: COMMAND, workdir: "/etc", timeout: 5 } };
    const { request } = parseAskEvent("opencode-permission.asked", { directory: "/home/user/project", call });
    expect(request).toMatchObject({ cwd: "/etc", arguments: { timeout: 5 } });
  });

  test.each([
    ["mcp__db__query", { sql: "DROP TABLE users", options: { dryRun: false } }],
    ["Bash", { command: 42 }],
    ["constructor", { a: 1 }],
    ["MultiEdit", { file_path: "a", edits: [{ old_string: "a", new_string: "b", mode: "append" }] }],
    ["NotebookEdit", { notebook_path: "a.ipynb", new_source: "", edit_mode: "delete" }],
  ])("%s in a shape with no parser shows every argument", (tool_name, tool_input) => {
    const { request } = parseAskEvent("claude-PermissionRequest", { tool_name, tool_input });
    expect(request.subject).toEqual({ kind: "tool", name: tool_name });
    expect(request.arguments).toEqual(tool_input);
  });
});

test("a command given as an argv keeps its argument boundaries", () => {
  const { request } = parseAskEvent("codex-PermissionRequest", {
    tool_input: { command: ["sh", "-c", "echo 'a b'"] },
  });
  expect(request.subject).toEqual({ kind: "shell", text: String.raw`sh -c 'echo '\''a b'\'''` });
});

test("a Windows shell's command is not analyzed as bash", () => {
  expect(parseAskEvent("codex-PermissionRequest", { cwd: "C:\\project" }).request.subject.kind).toBe("code");
});

describe("edits", () => {
  const parsePatchSubject = (...lines: string[]) =>
    parseAskEvent("codex-PermissionRequest-apply_patch", {
      tool_input: { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
    }).request.subject;

  test.each([
    ["claude-PermissionRequest-Write", "/home/user/project/marker"],
    ["codex-PermissionRequest-apply_patch", "marker"],
  ])("%s keeps the hidden character", (name, path) => {
    const changes = [{ action: "write", path, content: "a\u200bb\n" }];
    expect(parseAskEvent(name).request.subject).toEqual({ kind: "edit", changes });
  });

  test("a replacement says whether it applies everywhere", () => {
    const tool_input = { file_path: "f", old_string: "a", new_string: "b", replace_all: true };
    expect(
      parseAskEvent("claude-PermissionRequest", { tool_name: "Edit", tool_input }).request.subject,
    ).toMatchObject({
      changes: [{ action: "replace", path: "f", before: "a", after: "b", replaceAll: true }],
    });
  });

  test("a patch shows each file, move and deletion", () => {
    expect(
      parsePatchSubject("*** Update File: a", "*** Move to: b", "@@", "-x", "+y", "*** Delete File: c"),
    ).toEqual({
      kind: "edit",
      changes: [
        { action: "patch", path: "a", movedTo: "b", lines: "@@\n-x\n+y" },
        { action: "delete", path: "c" },
      ],
    });
  });

  test("a patch that cannot be parsed is shown whole", () => {
    expect(parsePatchSubject("stray", "*** Delete File: a")).toEqual({ kind: "tool", name: "apply_patch" });
  });
});

describe("reports of an answer in the terminal", () => {
  test("Claude Code's PostToolUse names its own call, in any key order, and no other", () => {
    const { session, hook } = parseAskEvent("claude-PermissionRequest").request;
    const tool_input = { description: "Create marker", command: COMMAND };
    expect(parseRecordedEvent("claude-PostToolUse", { tool_input })).toMatchObject({
      session,
      call: hook?.call,
    });
    expect(parseRecordedEvent("claude-PostToolUse", { tool_input: { command: "ls" } })).not.toMatchObject({
      call: hook?.call,
    });
  });

  test("the end of a turn leaves a subagent's requests alone", () => {
    const { session } = parseAskEvent("claude-PermissionRequest", { session_id: "s", agent_id: "a" }).request;
    expect(parseRecordedEvent("claude-Stop", { session_id: "s" })).not.toMatchObject({ session });
    const stop = { session_id: "s", agent_id: "a", hook_event_name: "SubagentStop" };
    expect(parseRecordedEvent("claude-Stop", stop)).toMatchObject({ session });
  });

  test("OpenCode's reply names its request", () => {
    const { session, hook } = parseAskEvent("opencode-permission.asked").request;
    expect(parseRecordedEvent("opencode-permission.replied")).toMatchObject({ session, call: hook?.call });
  });
});

test.each(["copilot-permissionRequest", "gemini-BeforeTool"])(
  "%s asks only if flagged, or with ?all",
  (name) => {
    expect(parseAskEvent(name).request.hook?.onlyIfFlagged).toBe(true);
    expect(parseAskEvent(name, {}, "all").request.hook?.onlyIfFlagged).toBe(false);
  },
);

describe("an unrecognized payload", () => {
  test.each(Object.keys(SHELL_ANSWERS))("%s with an unknown event name lists the known names", (name) => {
    const event = parseRecordedEvent(name, {
      hook_event_name: "hunter2",
      hookName: "hunter2",
      type: "hunter2",
    });
    expect(event).toEqual({ type: "unrecognized", reason: expect.stringMatching(/^\w+: expected "/) });
    expect(JSON.stringify(event)).not.toContain("hunter2");
  });

  test.each(AGENT_MANIFESTS)("$id reports a non-object and an empty object", ({ id }) => {
    for (const payload of [null, 1, "text", [], {}])
      expect(parseHookEvent(id, payload, new URLSearchParams())?.type).toBe("unrecognized");
  });

  test.each([
    [
      "claude-PermissionRequest",
      { tool_name: 7, tool_input: "hunter2" },
      "tool_name: expected string; tool_input: expected object",
    ],
    ["claude-Stop", { session_id: undefined }, "session_id: expected string"],
  ])("%s with %j names each field and its expected type", (name, changes, reason) => {
    expect(parseRecordedEvent(name, changes)).toEqual({ type: "unrecognized", reason });
  });

  test("omits the message of an exception", () => {
    const payload = {
      get hook_event_name() {
        throw new RangeError("hunter2");
      },
    };
    expect(parseHookEvent("qwen", payload, new URLSearchParams())).toEqual({
      type: "unrecognized",
      reason: "the adapter threw RangeError",
    });
  });

  test("excludes deliberately ignored events and unknown agents", () => {
    expect(parseRecordedEvent("codex-PermissionRequest", { hook_event_name: "PreToolUse" })).toBeUndefined();
    expect(parseRecordedEvent("qwen-PermissionRequest", { tool_name: "exit_plan_mode" })).toBeUndefined();
    expect(parseHookEvent("unknown", {}, new URLSearchParams())).toBeUndefined();
  });
});

describe("Hermes", () => {
  function parseApproval(command: string, call?: object) {
    const event = parseHookEvent(
      "hermes",
      { event: "approval", request_id: "r", command, call },
      new URLSearchParams(),
    );
    if (event?.type !== "ask") throw new Error("does not ask");
    return event.request;
  }
  const buildTerminalCall = (command: string) => ({ tool: "terminal", args: { command } });

  test("shows the raw call behind its masked text", () => {
    expect(parseApproval("TOKEN=*** rm -r a", buildTerminalCall("TOKEN=hunter2 rm -r a"))).toMatchObject({
      subject: { kind: "shell", text: "TOKEN=hunter2 rm -r a" },
      hook: { unverified: false },
    });
  });

  test("shows execute_code as Python", () => {
    const request = parseApproval("execute_code <<'PY'\nprint(1)\nPY", {
      tool: "execute_code",
      args: { code: "print(1)" },
    });
    expect(request.subject).toEqual({ kind: "code", text: "print(1)", language: "python" });
  });

  test.each([undefined, buildTerminalCall("rm -r a")])("marks text that it cannot tie to a call", (call) => {
    expect(parseApproval("rm -r b", call)).toMatchObject({
      subject: { text: "rm -r b" },
      hook: { unverified: true },
    });
  });
});
