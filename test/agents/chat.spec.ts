import { readdirSync } from "node:fs";
import { startFakeTelegram } from "../e2e/chat/fake-telegram.ts";
import { pairChat, pressButton, waitForCard } from "../e2e/chat/fixture.ts";
import { DRIVERS } from "./drivers.ts";
import { expect, test } from "./session.ts";

const { createShellCall } = DRIVERS["claude-code"];

test("Claude Code is allowed, and denied with a reason, from Telegram", async ({ stopped: app, agent }) => {
  const chat = await startFakeTelegram();
  try {
    Object.assign(app.env, chat.env);
    await app.launch();
    await app.invokeAction("changeSettings", { chatDelaySeconds: 0 });
    await pairChat(app, "Telegram", chat);
    const session = await agent("claude-code", [
      createShellCall("touch first"),
      createShellCall("touch second"),
    ]);
    pressButton(chat, await waitForCard(chat, "touch first"), "Allow");
    const secondCard = await waitForCard(chat, "touch second");
    chat.sendText("not that one", { replyTo: secondCard.id });
    await expect.poll(session.getToolResults).toContain("not that one");
    expect(readdirSync(app.projectDirectory)).toEqual(["first"]);
    expect(chat.violations).toEqual([]);
  } finally {
    await app.quit();
    await chat.close();
  }
});
