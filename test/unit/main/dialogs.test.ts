import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ALLOW_DELAY_MS } from "../../../app/protocol/limits.ts";
import { openCore, submitRequest } from "./fixture.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

const options = [{ label: "a" }, { label: "b" }];
const QUESTIONS = {
  kind: "question",
  questions: [
    { text: "One?", options, isMultiple: false, allowsText: true },
    { text: "Many?", options, isMultiple: true, allowsText: false },
  ],
};
const PLAN = { kind: "plan", text: "# Plan" };
const ANSWERS = [{ optionIndexes: [], text: "swordfish" }, { optionIndexes: [0, 1] }];

async function openDialog(subject, hook = {}, core = openCore()) {
  const session = core.createReviewSession({ id: "test", maxDisplayedRequests: 1, isVisible: () => true });
  const request = core.request("", {
    subject,
    hook: { passBehavior: "prompts", allowBehavior: "runs", ...hook },
  });
  const { entry, outcome } = await submitRequest(core, request);
  const opened = await session.openRequest({ id: entry.id });
  return { core, session, outcome, opened, target: { id: entry.id, acknowledged: false } };
}

const readHistory = (core) => core.store.read((database) => database.queryRows("SELECT * FROM history"));

test("answers wait for the allow delay, reach the caller and are not stored", async () => {
  const { core, session, outcome, target } = await openDialog(QUESTIONS);
  expect(session.answerQuestions({ ...target, answers: ANSWERS })).toBe(false);
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  expect(session.answerQuestions({ ...target, answers: ANSWERS })).toBe(true);
  expect(await outcome).toMatchObject({ decision: "allow", by: "user", answers: ANSWERS });
  expect(readHistory(core)).toMatchObject([{ kind: "question", ending: "allowed", frontEnd: "test" }]);
  expect(JSON.stringify(readHistory(core))).not.toContain("swordfish");
});

test("the reason for declining a question reaches the caller and is not stored", async () => {
  const { core, session, outcome, target } = await openDialog(QUESTIONS);
  session.denyRequest({ id: target.id, reason: "swordfish" });
  expect((await outcome).reason).toBe("swordfish");
  expect(readHistory(core)).toMatchObject([{ ending: "denied", reason: null }]);
});

test.each([
  ["a missing answer", [ANSWERS[0]]],
  ["an extra answer", [...ANSWERS, ANSWERS[1]]],
  ["an empty answer", [ANSWERS[0], { optionIndexes: [] }]],
  ["blank text", [{ optionIndexes: [], text: " " }, ANSWERS[1]]],
  ["two options for a single choice", [{ optionIndexes: [0, 1] }, ANSWERS[1]]],
  ["an option and text for a single choice", [{ optionIndexes: [0], text: "c" }, ANSWERS[1]]],
  ["text that is not allowed", [ANSWERS[0], { optionIndexes: [], text: "c" }]],
  ["an index above the range", [{ optionIndexes: [2] }, ANSWERS[1]]],
  ["a negative index", [{ optionIndexes: [-1] }, ANSWERS[1]]],
  ["a repeated index", [ANSWERS[0], { optionIndexes: [0, 0] }]],
])("answerQuestions rejects %s", async (_name, answers) => {
  const { core, session, target } = await openDialog(QUESTIONS);
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  expect(session.answerQuestions({ ...target, answers })).toBe(false);
  expect(core.queue.size).toBe(1);
});

test("a plan must be read to its end and its danger acknowledged", async () => {
  const text = `Safe\u{e0072}\u{e006d}\n${"- Step\n".repeat(500)}`;
  const { session, outcome, opened, target } = await openDialog({ kind: "plan", text });
  const approval = { ...target, acknowledged: true, acceptsEdits: true };
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  expect(session.approvePlan(approval)).toBe(false);
  session.readBlock({ id: target.id, index: opened.card.blocks.length - 1 });
  expect(session.approvePlan({ ...approval, acknowledged: false })).toBe(false);
  expect(session.approvePlan(approval)).toBe(true);
  expect(await outcome).toMatchObject({ decision: "allow", acceptsEdits: true });
});

test("approvePlan and answerQuestions do not allow a command", async () => {
  const { session, target } = await openDialog({ kind: "shell", text: "true" });
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  expect(session.approvePlan({ ...target, acceptsEdits: false })).toBe(false);
  expect(session.answerQuestions({ ...target, answers: [] })).toBe(false);
  expect((await session.allowRequest(target)).allowed).toBe(true);
});

test.each([QUESTIONS, PLAN])(
  "no rule, screening or plain allow decides a $kind, and Pause hands it back",
  async (subject) => {
    const core = openCore();
    core.settings.applyChange({ smartMode: true });
    await core.ruleEditor.saveRestriction({ effect: "deny", kind: "tool", text: "*e*", reason: "" });
    const { session, outcome, opened, target } = await openDialog(subject, { onlyIfFlagged: true }, core);
    vi.advanceTimersByTime(ALLOW_DELAY_MS);
    expect(opened).toMatchObject({ canSaveRule: false, restrictionDraft: undefined });
    expect(await session.getRuleOffer(target)).toBeUndefined();
    expect((await session.allowRequest(target)).allowed).toBe(false);
    core.approvals.setPaused(true);
    expect(await outcome).toMatchObject({ decision: "pass", by: "app" });
  },
);

test.each([true, undefined])("with canStop %s, a denial has that stopsTurn", async (canStop) => {
  const { session, outcome, target } = await openDialog(PLAN, { canStop });
  session.denyRequest({ id: target.id, reason: "", stopsTurn: true });
  expect((await outcome).stopsTurn).toBe(canStop);
});
