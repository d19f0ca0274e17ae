import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FinishAnnouncer } from "../../../main/chat/finish-announcer.ts";

const REPORT = {
  session: { id: "1", agent: "Codex", project: "shop", remote: false },
  ending: "finished",
  durationMs: 40_000,
  counts: { changedCount: 9, deletedCount: 2 },
};
const BODY = "Codex in shop\n9 files changed, 2 deleted";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function openAnnouncer(idleSeconds: number) {
  const desk = { lastInputAt: Date.now() - 1000 * idleSeconds, isLocked: false };
  const settings = { current: { paused: false, chatDelaySeconds: 30 } };
  const messages = [];
  const announcer = new FinishAnnouncer({
    settings,
    isScreenLocked: async () => desk.isLocked,
    getIdleSeconds: () => Math.floor((Date.now() - desk.lastInputAt) / 1000),
    postMessage: (createMessage) => messages.push(createMessage("telegram")),
  });
  const announceReport = async () => {
    void announcer.announceReport(REPORT);
    await vi.advanceTimersByTimeAsync(10);
  };
  return { desk, settings, messages, announceReport };
}

test("a report is posted once nobody has used the computer for the chat delay", async () => {
  const { messages, announceReport } = openAnnouncer(10);
  await announceReport();
  await vi.advanceTimersByTimeAsync(18_000);
  expect(messages).toEqual([]);
  await vi.advanceTimersByTimeAsync(4000);
  expect(messages).toMatchObject([{ title: "Finished after 40 s", body: BODY, actions: [] }]);
});

test("a report is posted at once while the screen is locked", async () => {
  const { desk, messages, announceReport } = openAnnouncer(0);
  desk.isLocked = true;
  await announceReport();
  expect(messages).toHaveLength(1);
});

test.for(["input", "a pause"])("a report is dropped after %s", async (cause) => {
  const { desk, settings, messages, announceReport } = openAnnouncer(10);
  await announceReport();
  await vi.advanceTimersByTimeAsync(5000);
  if (cause === "input") desk.lastInputAt = Date.now();
  else settings.current.paused = true;
  await vi.advanceTimersByTimeAsync(600_000);
  expect(messages).toEqual([]);
});

test("the reports after the third in five minutes share one message", async () => {
  const { messages, announceReport } = openAnnouncer(60);
  for (let count = 0; count < 50; count++) await announceReport();
  expect(messages).toHaveLength(3);
  await vi.advanceTimersByTimeAsync(300_000);
  const body = ["The last 5:", ...Array(5).fill(BODY)].join("\n");
  expect(messages.slice(3)).toMatchObject([{ title: "47 turns have ended", body }]);
});
