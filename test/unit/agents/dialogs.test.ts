import { describe, expect, test } from "vitest";
import { parseHookEvent } from "../../../app/agents/hooks.ts";
import {
  MAX_OPTION_COUNT,
  MAX_QUESTION_COUNT,
  MAX_QUESTION_TEXT_LENGTH,
} from "../../../app/protocol/limits.ts";
import { getPayloadAgent, loadRecordedPayload } from "./payloads.ts";

const ALLOW = { decision: "allow", by: "user" } as const;
const STOP = { decision: "deny", by: "user", reason: "no", stopsTurn: true } as const;
const message = "The user denied this in Plainsight: no";

function parseClaudeEvent(tool_name: string, tool_input: object, hook_event_name = "PermissionRequest") {
  const payload = loadRecordedPayload("claude-PermissionRequest", { tool_name, tool_input, hook_event_name });
  return parseHookEvent("claude-code", payload, new URLSearchParams());
}

function parseOpenCodeEvent(type: string, properties: object) {
  return parseHookEvent(
    "opencode",
    { type, properties: { sessionID: "s", ...properties } },
    new URLSearchParams(),
  );
}

function createQuestion(question: string, labels = ["a", "b"], fields = {}) {
  return { question, options: labels.map((label) => ({ label })), ...fields };
}

const parseQuestions = (...questions: unknown[]) => parseClaudeEvent("AskUserQuestion", { questions });
const getDecision = (event, outcome) => event.answer(outcome)?.hookSpecificOutput.decision;

describe("Claude Code's questions", () => {
  test("are answered with raw labels under raw question texts", () => {
    const questions = [
      createQuestion("Which\u200b one?", ["a", "a\u200b"]),
      createQuestion("__proto__", ["x", "y", "z"], { multiSelect: true }),
    ];
    const answers = [{ optionIndexes: [1] }, { optionIndexes: [2, 0], text: "mine" }];
    const { behavior, updatedInput } = getDecision(parseQuestions(...questions), { ...ALLOW, answers });
    expect(behavior).toBe("allow");
    expect(updatedInput.questions).toEqual(questions);
    expect(JSON.stringify(updatedInput.answers)).toBe(
      '{"Which\u200b one?":"a\u200b","__proto__":"x, z, mine"}',
    );
  });

  test("lose the answers and notes that the model supplied, and show any unknown argument", () => {
    const questions = [createQuestion("Q")];
    const forged = { answers: { other: "yes" }, annotations: { Q: { notes: "yes" } }, response: "yes" };
    const event = parseClaudeEvent("AskUserQuestion", { questions, ...forged, title: "T" });
    expect(event.request.arguments).toEqual({ title: "T" });
    expect(getDecision(event, { ...ALLOW, answers: [{ optionIndexes: [0] }] }).updatedInput).toEqual({
      questions,
      title: "T",
      answers: { Q: "a" },
    });
  });

  test("are handed back by an allow without answers", () => {
    expect(parseQuestions(createQuestion("Q")).answer(ALLOW)).toBeUndefined();
  });

  test.each([
    ["no question", []],
    ["a repeated question text", [createQuestion("Q"), createQuestion("Q", ["c", "d"])]],
    [
      "too many questions",
      Array.from({ length: MAX_QUESTION_COUNT + 1 }, (_, index) => createQuestion(`${index}`)),
    ],
    ["too many options", [createQuestion("Q", Array(MAX_OPTION_COUNT + 1).fill("a"))]],
    ["too much text", [createQuestion("Q", ["a".repeat(MAX_QUESTION_TEXT_LENGTH)])]],
  ])("stay in the terminal with %s", (_name, questions) => {
    expect(parseQuestions(...questions)).toBeUndefined();
  });

  test.each([
    [null],
    ["Q"],
    [{ question: 1, options: [] }],
    [createQuestion("Q", ["a"], { kind: "slider" })],
  ])("are unrecognized if one is %j", (question) =>
    expect(parseQuestions(question).type).toBe("unrecognized"),
  );

  test("match the PostToolUse that holds their answers, and no other", () => {
    const questions = [createQuestion("Q")];
    const getReportedCall = (input: object) => parseClaudeEvent("AskUserQuestion", input, "PostToolUse").call;
    const { call } = parseQuestions(...questions).request.hook;
    expect(getReportedCall({ questions, answers: { Q: "a" }, annotations: {} })).toBe(call);
    expect(getReportedCall({ questions: [createQuestion("R")] })).not.toBe(call);
  });
});

describe("Claude Code's plans", () => {
  const input = { plan: "# Plan\u200b", planFilePath: "/plans/a.md" };

  test.each([
    [false, "default"],
    [true, "acceptEdits"],
  ])("with acceptsEdits %s are approved as shown, in the mode %s", (acceptsEdits, mode) => {
    expect(getDecision(parseClaudeEvent("ExitPlanMode", input), { ...ALLOW, acceptsEdits })).toEqual({
      behavior: "allow",
      updatedInput: { ...input, plan: `${input.plan}\n` },
      updatedPermissions: [{ type: "setMode", mode, destination: "session" }],
    });
  });

  test("are not approved by a rule", () => {
    expect(parseClaudeEvent("ExitPlanMode", input).answer({ decision: "allow", by: "rule" })).toBeUndefined();
  });

  test("stay in the terminal if only their file is named", () => {
    expect(parseClaudeEvent("ExitPlanMode", { planFilePath: "/plans/a.md" })).toBeUndefined();
  });

  test("are not screened", () => {
    expect(parseClaudeEvent("ExitPlanMode", input, "PreToolUse")).toBeUndefined();
  });

  test("match the PostToolUse of an edited plan", () => {
    expect(parseClaudeEvent("ExitPlanMode", { plan: "Edited" }, "PostToolUse").call).toBe(
      parseClaudeEvent("ExitPlanMode", input).request.hook.call,
    );
  });
});

describe("OpenCode's questions", () => {
  const questions = [
    createQuestion("Q", ["a, b", "c"], { multiple: true }),
    createQuestion("Q", ["d"], { custom: false }),
  ];
  const event = parseOpenCodeEvent("question.asked", { id: "que_1", questions });

  test("are answered by position, so a question text may repeat", () => {
    expect(event.request.subject.questions).toMatchObject([
      { isMultiple: true, allowsText: true },
      { isMultiple: false, allowsText: false },
    ]);
    const answers = [{ optionIndexes: [0], text: "mine" }, { optionIndexes: [0] }];
    expect(event.answer({ ...ALLOW, answers })).toEqual({ answers: [["a, b", "mine"], ["d"]] });
  });

  test("are rejected only by a person", () => {
    expect(event.answer({ decision: "deny", by: "user" })).toEqual({ reply: "reject" });
    expect(event.answer({ decision: "deny", by: "timeout" })).toBeUndefined();
    expect(event.answer({ decision: "pass", by: "user" })).toBeUndefined();
  });

  test("stay in the terminal if one has no possible answer", () => {
    const unanswerable = [createQuestion("Q", [], { custom: false })];
    expect(parseOpenCodeEvent("question.asked", { id: "que_1", questions: unanswerable })).toBeUndefined();
  });

  test.each(["question.replied", "question.rejected"])("end on %s", (type) => {
    expect(parseOpenCodeEvent(type, { requestID: "que_1" })).toMatchObject({
      type: "answered-elsewhere",
      call: event.request.hook.call,
    });
  });
});

test.each([
  [
    "claude-PermissionRequest",
    { hookSpecificOutput: { decision: { behavior: "deny", message, interrupt: true } } },
  ],
  ["copilot-permissionRequest", { behavior: "deny", message, interrupt: true }],
  ["gemini-BeforeTool", { decision: "deny", reason: message, continue: false }],
])("%s can stop the turn", (name, expected) => {
  const event = parseHookEvent(getPayloadAgent(name), loadRecordedPayload(name), new URLSearchParams());
  expect(event.request.hook.canStop).toBe(true);
  expect(event.answer(STOP)).toMatchObject(expected);
});
