import { expect, onTestFinished, test, vi } from "vitest";
import type { DisplayText } from "../../../app/display/display-text.ts";
import { buildPreview } from "../../../app/display/preview.ts";
import { CHAT_PLATFORMS } from "../../../app/protocol/chat.ts";
import { createPlatform } from "../../../main/chat/process/discord.ts";
import type { ChatError, ChatListener, ChatMessage } from "../../../main/chat/process/platform.ts";
import { ACCOUNTS, APPLICATION_ID, startFakeDiscord } from "../../e2e/chat/fake-discord.ts";

const CHAT_ID = ACCOUNTS.owner.channelId;
const OWNER = { userId: ACCOUNTS.owner.user.id, chatId: CHAT_ID };
const MESSAGE: ChatMessage = { title: "Title", body: "```\nls\n```", footer: "", options: [], actions: [] };

function waitUntil(assertion: () => void): Promise<void> {
  return vi.waitFor(assertion, { timeout: 10_000, interval: 10 });
}

async function createFixture() {
  const fake = await startFakeDiscord();
  const platform = createPlatform({
    botToken: fake.tokens["Bot token"],
    apiUrl: fake.env.PLAINSIGHT_DISCORD_API_URL,
  });
  const listener = {
    onReady: vi.fn<ChatListener["onReady"]>(),
    onWarning: vi.fn<ChatListener["onWarning"]>(),
    onPress: vi.fn<ChatListener["onPress"]>(async () => "Notice"),
    onText: vi.fn<ChatListener["onText"]>(),
  };
  let rejection: Promise<ChatError> | undefined;
  const receiveUntilError = () =>
    (rejection = platform.receiveEvents(listener).catch((error: ChatError) => error));
  const connect = async () => {
    const readyCount = listener.onReady.mock.calls.length;
    const error = receiveUntilError();
    await waitUntil(() => expect(listener.onReady).toHaveBeenCalledTimes(readyCount + 1));
    await waitUntil(() => expect(fake.requests.some(({ path }) => path.endsWith("/commands"))).toBe(true));
    return { error };
  };
  onTestFinished(async () => {
    await fake.close();
    await rejection;
  });
  return { fake, platform, listener, connect, receiveUntilError };
}

test("posts the largest message once per nonce, and an edit removes its buttons", async () => {
  const { fake, platform } = await createFixture();
  const display = `\`\`\` @everyone <@1> https://example.com ${"x".repeat(3000)}` as DisplayText;
  const buttons = Array.from({ length: 22 }, (_, index) => ({
    label: "l".repeat(60),
    data: `${index}`.padEnd(64, "d"),
  }));
  const body = buildPreview(display, CHAT_PLATFORMS.discord.maxBodyLength, "discord").text;
  const message = {
    title: "t".repeat(100),
    body,
    footer: "f".repeat(250),
    options: buttons.slice(0, 20),
    actions: buttons.slice(20),
  };
  const id = await platform.postMessage(CHAT_ID, message, "nonce");
  expect(await platform.postMessage(CHAT_ID, message, "nonce")).toBe(id);
  expect(fake.messages).toMatchObject([{ id, verbatimText: body.slice(4, -4), buttons }]);
  await platform.editMessage(CHAT_ID, id, MESSAGE);
  expect(fake.messages).toEqual([{ id, text: "Title\nls", verbatimText: "ls", buttons: [] }]);
  expect(fake.violations).toEqual([]);
});

test.each<[string, Partial<ChatMessage>]>([
  ["Expected one code block", { body: "```\na\n```\n```\nb\n```" }],
  ["Contains a mention", { body: "```\n@everyone\n```" }],
  [
    "Duplicate custom_id",
    {
      actions: [
        { label: "A", data: "a" },
        { label: "B", data: "a" },
      ],
    },
  ],
])("the fake records the violation: %s", async (violation, fields) => {
  const { fake, platform } = await createFixture();
  await expect(platform.postMessage(CHAT_ID, { ...MESSAGE, ...fields }, "nonce")).rejects.toMatchObject({
    kind: "rejected",
  });
  expect(fake.violations).toEqual([expect.stringContaining(violation)]);
});

test("maps each REST failure to a ChatError without a retry", async () => {
  const { fake, platform } = await createFixture();
  const postUntilError = () =>
    platform.postMessage(CHAT_ID, MESSAGE, "nonce").catch((error: ChatError) => error);
  fake.setFault("offline");
  expect(await postUntilError()).toMatchObject({
    kind: "temporary",
    message: expect.stringContaining("network"),
  });
  fake.setFault("revoked");
  expect(await postUntilError()).toMatchObject({ kind: "unauthorized" });
  expect(await postUntilError()).toMatchObject({ kind: "unauthorized" });
  fake.setFault(undefined);
  fake.isBotBlocked = true;
  expect(await postUntilError()).toMatchObject({
    kind: "rejected",
    message: expect.stringContaining("direct messages"),
  });
  fake.setFault("rate-limited");
  // The client adds a margin of 50 to 100 ms to the server's 1 s.
  const retryAfterMs = expect.toSatisfy((delayMs: number) => delayMs >= 1000 && delayMs <= 1200);
  expect(await postUntilError()).toMatchObject({ kind: "temporary", retryAfterMs });
  expect(fake.requests).toHaveLength(4);
});

test("reports direct messages, replies and /pair, but no bot's or server's message", async () => {
  const { fake, platform, listener, connect } = await createFixture();
  await connect();
  expect(listener.onReady).toHaveBeenCalledWith({ name: "plainsight-bot", applicationId: APPLICATION_ID });
  const id = await platform.postMessage(CHAT_ID, MESSAGE, "nonce");
  fake.dispatchEvent({
    t: "MESSAGE_CREATE",
    d: { id: "1", type: 0, guild_id: "2", author: ACCOUNTS.owner.user, content: "server" },
  });
  fake.sendText("reason", { replyTo: id });
  fake.runPairCommand("123456");
  await waitUntil(() => expect(fake.notices).toHaveLength(1));
  expect(listener.onText.mock.calls.flat()).toEqual([
    { ...OWNER, userName: "ada", text: "reason", repliedMessageId: id },
    { ...OWNER, userName: "ada", text: "123456" },
  ]);
  expect(fake.violations).toEqual([]);
});

test("acknowledges a press before onPress resolves, and drops its duplicate", async () => {
  const { fake, listener, connect } = await createFixture();
  const notice = Promise.withResolvers<string>();
  listener.onPress.mockReturnValue(notice.promise);
  await connect();
  fake.press("1", "allow");
  fake.dispatchEvent([...fake.sessions.values()][0]!.events.at(-1)!);
  await waitUntil(() => expect(fake.requests.at(-1)?.body).toEqual({ type: 6 }));
  notice.resolve("Too late");
  await waitUntil(() => expect(fake.notices).toEqual(["Too late"]));
  expect(listener.onPress.mock.calls).toEqual([[{ ...OWNER, messageId: "1", data: "allow" }]]);
  expect(fake.violations).toEqual([]);
});

test("warns while another client acknowledges first", async () => {
  const { fake, listener, connect } = await createFixture();
  await connect();
  fake.setFault("second-client");
  fake.press("1", "allow");
  await waitUntil(() =>
    expect(listener.onWarning).toHaveBeenCalledWith(expect.stringContaining("Another program")),
  );
  fake.setFault(undefined);
  fake.press("1", "deny");
  await waitUntil(() => expect(listener.onWarning).toHaveBeenLastCalledWith(undefined));
});

test("resumes one session after opcode 7 and after an outage, and rejects on close code 4004", async () => {
  const { fake, listener, connect, receiveUntilError } = await createFixture();
  const first = await connect();
  fake.recycleConnection();
  fake.sendText("during reconnect");
  await waitUntil(() => expect(listener.onReady).toHaveBeenCalledTimes(2));
  fake.setFault("offline");
  fake.sendText("during outage");
  expect(await first.error).toMatchObject({ kind: "temporary" });
  for (let index = 0; index < 2; index++)
    expect(await receiveUntilError()).toMatchObject({ kind: "temporary" });
  fake.setFault(undefined);
  const second = await connect();
  expect(listener.onText.mock.calls.map(([{ text }]) => text)).toEqual(["during reconnect", "during outage"]);
  expect(fake.remainingIdentifyCount).toBe(999);
  fake.setFault("revoked");
  expect(await second.error).toMatchObject({ kind: "unauthorized" });
  expect(fake.violations).toEqual([]);
});

test("identifies again after an invalid session", async () => {
  const { fake, listener, connect } = await createFixture();
  await connect();
  const getTime = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => getTime() + 60_000);
  onTestFinished(() => clock.mockRestore());
  fake.sessions.clear();
  fake.recycleConnection();
  await waitUntil(() => expect(listener.onReady).toHaveBeenCalledTimes(2));
  expect(fake.remainingIdentifyCount).toBe(998);
});

test("does not identify once half of the daily limit is used", async () => {
  const { fake, receiveUntilError } = await createFixture();
  fake.remainingIdentifyCount = 499;
  expect(await receiveUntilError()).toMatchObject({ kind: "temporary", retryAfterMs: 86_400_000 });
  expect(fake.remainingIdentifyCount).toBe(499);
});
