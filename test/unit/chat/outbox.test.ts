import { afterEach, expect, test, vi } from "vitest";
import { createNotice } from "../../../main/chat/chat-messages.ts";
import { Outbox } from "../../../main/chat/outbox.ts";
import { ChatError } from "../../../main/chat/process/platform.ts";

afterEach(() => void vi.useRealTimers());

test("content that changes after a lost post response reaches a platform that deduplicates by nonce", async () => {
  vi.useFakeTimers();
  let shownTitle: string | undefined;
  const outbox = new Outbox(async ({ method, message }) => {
    const isFirstCall = shownTitle === undefined;
    if (isFirstCall || method === "edit") shownTitle = message.title;
    if (isFirstCall) throw new ChatError("temporary", "The response was lost.");
    return "1";
  });
  const entry = { chatId: "chat", content: createNotice("first") };
  outbox.setOnline(true);
  outbox.submitEntry(entry);
  entry.content = createNotice("second");
  outbox.submitEntry(entry);
  await vi.runAllTimersAsync();
  expect(shownTitle).toBe("second");
});

test("a burst of 200 messages is posted in order, one a second", async () => {
  vi.useFakeTimers();
  const titles: string[] = [];
  const outbox = new Outbox(async ({ message }) => String(titles.push(message.title)));
  const expectedTitles = Array.from({ length: 200 }, (_, index) => String(index));
  outbox.setOnline(true);
  for (const title of expectedTitles) outbox.submitEntry({ chatId: "chat", content: createNotice(title) });
  await vi.advanceTimersByTimeAsync(10_500);
  expect(titles).toHaveLength(10);
  await vi.runAllTimersAsync();
  expect(titles).toEqual(expectedTitles);
});

test("flushEdits sends every edit and no post, and times out only without progress", async () => {
  vi.useFakeTimers();
  const methods: string[] = [];
  const outbox = new Outbox(async ({ method }) => String(methods.push(method)));
  const submitEdit = (messageId: string) =>
    outbox.submitEntry({ chatId: "chat", messageId, content: createNotice("closed") });
  outbox.setOnline(true);
  outbox.submitEntry({ chatId: "chat", content: createNotice("unposted") });
  for (let index = 0; index < 20; index++) submitEdit(String(index));
  const methodsAtFlush = outbox.flushEdits(3000).then(() => [...methods]);
  await vi.runAllTimersAsync();
  expect(await methodsAtFlush).toEqual(Array(20).fill("edit"));

  outbox.setOnline(false);
  submitEdit("offline");
  const startedAt = Date.now();
  const flushedAt = outbox.flushEdits(3000).then(Date.now);
  await vi.runAllTimersAsync();
  expect((await flushedAt) - startedAt).toBe(3000);
});
