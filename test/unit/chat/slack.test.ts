import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type {
  ChatMessage,
  ChatPlatformOptions,
  ChatPress,
  ChatText,
} from "../../../main/chat/process/platform.ts";
import { createPlatform } from "../../../main/chat/process/slack.ts";
import { SLACK_MANIFEST } from "../../../renderer/pages/chat/slack-manifest.ts";
import { startFakeSlack, type FakeSlack } from "../../e2e/chat/fake-slack.ts";

const OWNER = { userId: "T0TEAM:U0OWNER", chatId: "T0TEAM:D0OWNER" };
const MESSAGE: ChatMessage = { title: "Run a command", body: "ls", footer: "", options: [], actions: [] };

let slack: FakeSlack;
beforeEach(async () => {
  slack = await startFakeSlack();
});
afterEach(async () => {
  await slack.close();
  expect(slack.violations).toEqual([]);
});

const waitForAssertion = (assertion: () => void) => vi.waitFor(assertion, { timeout: 10_000, interval: 5 });

function createTestPlatform(overrides: Partial<ChatPlatformOptions> = {}) {
  return createPlatform({
    botToken: slack.tokens["Bot token"]!,
    appToken: slack.tokens["App token"],
    apiUrl: slack.env.PLAINSIGHT_SLACK_API_URL,
    ...overrides,
  });
}

function startReceiving(platform = createTestPlatform()) {
  const listener = {
    onReady: vi.fn(),
    onWarning: vi.fn(),
    onPress: vi.fn(async (_press: ChatPress) => "Already answered."),
    onText: vi.fn((_text: ChatText) => {}),
  };
  return {
    ...listener,
    failure: platform.receiveEvents(listener).catch((error: unknown) => error),
    waitUntilReady: (count = 1) =>
      waitForAssertion(() => expect(listener.onReady).toHaveBeenCalledTimes(count)),
  };
}

function sendEvent(fields: object, teamId = "T0TEAM") {
  const event = {
    type: "message",
    channel_type: "im",
    channel: "D0OWNER",
    user: "U0OWNER",
    text: "x",
    ...fields,
  };
  const payload = { type: "event_callback", team_id: teamId, event: { ts: randomUUID(), ...event } };
  slack.sendFrame({ type: "events_api", envelope_id: randomUUID(), payload });
}

const matchError = (kind: string, cause: string) => ({ kind, message: expect.stringContaining(cause) });

test("posts the largest message verbatim, and removes its buttons in an edit", async () => {
  const platform = createTestPlatform();
  const body = "```<!channel> &amp; :smile: https://example.com ".padEnd(2600, '"');
  const buttons = Array.from({ length: 22 }, (_, index) => ({
    label: "x".repeat(60),
    data: `${index}`.padEnd(64, "d"),
  }));
  const message = { title: "t".repeat(100), body, footer: "f".repeat(250) };
  const card = { ...message, options: buttons.slice(0, 20), actions: buttons.slice(20) };
  const id = await platform.postMessage(OWNER.chatId, card, "nonce");
  expect(slack.messages).toMatchObject([{ id, verbatimText: body, buttons }]);
  await platform.editMessage(OWNER.chatId, id, { ...MESSAGE, body: "" });
  expect(slack.messages).toEqual([{ id, text: MESSAGE.title, verbatimText: "", buttons: [] }]);
});

test("reports each direct message of a team member once, decoded", async () => {
  const { onText } = startReceiving();
  slack.sendFrame(null);
  sendEvent({ bot_id: "B0OTHER" });
  sendEvent({ subtype: "message_changed" });
  sendEvent({ channel_type: "mpim" });
  sendEvent({ user_team: "T0OTHER" });
  sendEvent({}, "T0OTHER");
  const duplicate = { ts: "1.1", text: "see <http://setup.py|setup.py> and <https://example.com/?a&amp;b>" };
  sendEvent(duplicate);
  sendEvent(duplicate);
  slack.sendText("a && b > &lt;", { replyTo: "2.2" });
  await waitForAssertion(() => expect(onText).toHaveBeenCalledTimes(2));
  expect(onText.mock.calls.flat()).toEqual([
    { ...OWNER, userName: "ada", text: "see setup.py and https://example.com/?a&b" },
    { ...OWNER, userName: "ada", text: "a && b > &lt;", repliedMessageId: "2.2" },
  ]);
});

test("reports each press of a team member once, and posts its notice", async () => {
  const { onPress } = startReceiving();
  for (const [index, teamId] of ["T0OTHER", "T0TEAM", "T0TEAM"].entries()) {
    const payload = {
      type: "block_actions",
      team: { id: "T0TEAM" },
      user: { id: "U0OWNER", team_id: teamId },
      container: { type: "message", channel_id: "D0OWNER", message_ts: "1.1" },
      actions: [{ type: "button", value: teamId, action_ts: "2.2" }],
    };
    slack.sendFrame({ type: "interactive", envelope_id: `envelope-${index}`, payload });
  }
  slack.press("1.1", "last");
  await waitForAssertion(() => expect(slack.notices).toEqual(["Already answered.", "Already answered."]));
  expect(onPress.mock.calls.flat()).toEqual(
    ["T0TEAM", "last"].map((data) => ({ ...OWNER, messageId: "1.1", data })),
  );
});

test.each([
  ["another workspace of the organization", "E0OWN", { enterprise: { id: "E0OWN" } }, true],
  ["an organization-wide installation", "E0OWN", { enterprise: { id: "E0OWN" }, team: null }, true],
  ["a team of the organization", "E0OWN", { team: { id: "T0OTHER", enterprise_id: "E0OWN" } }, true],
  ["another organization", "E0OWN", { enterprise: { id: "E0OTHER" } }, false],
  [
    "two organizations",
    "E0OWN",
    { enterprise: { id: "E0OWN" }, team: { id: "T0TEAM", enterprise_id: "E0OTHER" } },
    false,
  ],
  ["another workspace and no organization", "E0OWN", { enterprise: null }, false],
  ["an organization that the app is not in", undefined, { enterprise: { id: "E0OTHER" } }, false],
])(
  "a press that names %s (installed in %s, with %j) is reported: %s",
  async (_name, enterpriseId, fields, isReported) => {
    slack.installation.enterpriseId = enterpriseId;
    const { onPress } = startReceiving();
    const payload = {
      type: "block_actions",
      team: { id: "T0TEAM" },
      user: { id: "U0OWNER", team_id: "T0OTHER" },
      container: { type: "message", channel_id: "D0OWNER", message_ts: "1.1" },
      actions: [{ type: "button", value: "first", action_ts: "2.2" }],
      ...fields,
    };
    slack.sendFrame({ type: "interactive", envelope_id: randomUUID(), payload });
    slack.press("1.1", "last");
    const expected = isReported ? ["first", "last"] : ["last"];
    await waitForAssertion(() => expect(slack.notices).toHaveLength(expected.length));
    expect(onPress.mock.calls.flat()).toEqual(expected.map((data) => ({ ...OWNER, messageId: "1.1", data })));
  },
);

test("replaces a recycled connection without a warning", async () => {
  const { waitUntilReady, onWarning } = startReceiving();
  await waitUntilReady();
  slack.recycleConnection();
  await waitUntilReady(2);
  await waitForAssertion(() => expect(slack.getSocketCount()).toBe(1));
  expect(onWarning).not.toHaveBeenCalled();
});

test("warns of a second client until it disconnects", async () => {
  slack.setFault("second-client");
  const { onWarning } = startReceiving();
  await waitForAssertion(() =>
    expect(onWarning).toHaveBeenCalledWith(expect.stringContaining("Another program")),
  );
  slack.setFault(undefined);
  await waitForAssertion(() => expect(onWarning).toHaveBeenLastCalledWith(undefined));
});

test("rejects when the network is lost, and does not warn of the lost socket", async () => {
  const platform = createTestPlatform();
  const first = startReceiving(platform);
  await first.waitUntilReady();
  slack.setFault("offline");
  expect(await first.failure).toMatchObject(matchError("temporary", "network"));
  expect(await startReceiving(platform).failure).toMatchObject(matchError("temporary", "network"));
  // `num_connections` is 2, as if Slack still counted the lost socket.
  slack.setFault("second-client");
  const second = startReceiving(platform);
  await second.waitUntilReady();
  expect(second.onWarning).not.toHaveBeenCalled();
});

test("rejects and closes its socket when Socket Mode is disabled", async () => {
  slack.sendFrame({ type: "disconnect", reason: "link_disabled" });
  expect(await startReceiving().failure).toMatchObject(matchError("temporary", "Socket Mode is disabled"));
  await waitForAssertion(() => expect(slack.getSocketCount()).toBe(0));
});

test("names the cause of each token error", async () => {
  const expectFailure = async (cause: string, overrides?: Partial<ChatPlatformOptions>) =>
    expect(await startReceiving(createTestPlatform(overrides)).failure).toMatchObject(
      matchError("unauthorized", cause),
    );
  await expectFailure("swapped", {
    botToken: slack.tokens["App token"],
    appToken: slack.tokens["Bot token"],
  });
  await expectFailure("app token is invalid", { appToken: "xapp-unknown" });
  slack.installation.appId = "A0OTHER";
  await expectFailure("different Slack apps");
  slack.installation.scopes = ["chat:write", "users:read"];
  await expectFailure("im:history");
  slack.setFault("revoked");
  await expectFailure("revoked");
});

test("rejects a failed post or edit without retrying", async () => {
  const platform = createTestPlatform();
  slack.setFault("rate-limited");
  await expect(platform.postMessage(OWNER.chatId, MESSAGE, "nonce")).rejects.toMatchObject({
    kind: "temporary",
    retryAfterMs: 1000,
  });
  await expect(platform.editMessage(OWNER.chatId, "1.1", MESSAGE)).rejects.toMatchObject(
    matchError("rejected", "message_not_found"),
  );
  await expect(platform.postMessage("T0OTHER:D0OWNER", MESSAGE, "nonce")).rejects.toMatchObject(
    matchError("rejected", "another Slack workspace"),
  );
  expect(slack.messages).toEqual([]);
});

test("the fake refuses a label above Slack's limit", async () => {
  const message = { ...MESSAGE, actions: [{ label: "x".repeat(76), data: "data" }] };
  await expect(createTestPlatform().postMessage(OWNER.chatId, message, "nonce")).rejects.toMatchObject(
    matchError("rejected", "invalid_blocks"),
  );
  expect(slack.violations.splice(0)).toEqual([expect.stringContaining("75")]);
});

test("the manifest's scopes are sufficient to connect", async () => {
  slack.installation.scopes = JSON.parse(SLACK_MANIFEST).oauth_config.scopes.bot;
  const { waitUntilReady, onReady } = startReceiving();
  await waitUntilReady();
  expect(onReady).toHaveBeenCalledWith({ name: "plainsight" });
});
