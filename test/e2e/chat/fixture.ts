import { type App, test as base, expect } from "../harness.ts";
import type { FakeChat, FakeMessage } from "./fake-chat.ts";
import { startFakeDiscord } from "./fake-discord.ts";
import { startFakeSlack } from "./fake-slack.ts";
import { startFakeTelegram } from "./fake-telegram.ts";

export const FAKE_CHAT_STARTERS = {
  Telegram: startFakeTelegram,
  Slack: startFakeSlack,
  Discord: startFakeDiscord,
};
type PlatformName = keyof typeof FAKE_CHAT_STARTERS;

/** Enters the tokens on the Settings page, and returns the pairing code. */
export async function startPairing(app: App, name: PlatformName, chat: FakeChat): Promise<string> {
  await app.navigateTo("Settings");
  await app.getButton(`Connect ${name}`).click();
  for (const [label, token] of Object.entries(chat.tokens)) await app.page.getByLabel(label).fill(token);
  await app.getButton("Pair").click();
  return app.page.getByLabel("Pairing code").innerText();
}

export async function pairChat(app: App, name: PlatformName, chat: FakeChat): Promise<void> {
  chat.sendText(await startPairing(app, name, chat));
  await app.getButton("Confirm account").click();
  await expect.poll(() => chat.messages.length).toBe(1);
}

/** Waits for the message whose verbatim text contains `text`. */
export async function waitForCard(chat: FakeChat, text: string): Promise<FakeMessage> {
  const findCard = () => chat.messages.findLast(({ verbatimText }) => verbatimText.includes(text));
  await expect.poll(findCard, { intervals: [20], timeout: 30_000 }).toBeDefined();
  return findCard()!;
}

export function getButtonData({ buttons }: FakeMessage, label: string): string {
  return buttons.find((button) => button.label === label)!.data;
}

export function pressButton(chat: FakeChat, card: FakeMessage, label: string): void {
  chat.press(card.id, getButtonData(card, label));
}

export async function expectOutcome(chat: FakeChat, { id }: FakeMessage, outcome: string): Promise<void> {
  await expect
    .poll(() => chat.messages.find((message) => message.id === id), { intervals: [50], timeout: 30_000 })
    .toMatchObject({ text: expect.stringContaining(outcome), buttons: [] });
}

/** `launchWithChat` starts a fake chat, and the app with `chatDelaySeconds` 0. A violation fails the test. */
export const test = base.extend<{ launchWithChat: (name: PlatformName, env?: object) => Promise<FakeChat> }>({
  launchWithChat: async ({ stopped: app }, use) => {
    let chat: FakeChat | undefined;
    await use(async (name, env = {}) => {
      chat = await FAKE_CHAT_STARTERS[name]();
      Object.assign(app.env, chat.env, env);
      await app.launch();
      await app.invokeAction("changeSettings", { chatDelaySeconds: 0 });
      return chat;
    });
    await app.quit();
    await chat?.close();
    expect(chat?.violations).toEqual([]);
  },
});
