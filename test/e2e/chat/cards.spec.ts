import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectNoViolation } from "../accessibility.ts";
import { CHECKS_QUESTION, DATABASE_QUESTION, postToolCall } from "../dialogs.ts";
import { expect } from "../harness.ts";
import {
  expectOutcome,
  getButtonData,
  pairChat,
  pressButton,
  startPairing,
  test,
  waitForCard,
} from "./fixture.ts";

test("a wrong token is named, and the dialog and the page are accessible", async ({
  stopped: app,
  launchWithChat,
}) => {
  const chat = await launchWithChat("Telegram");
  await app.navigateTo("Settings");
  await app.getButton("Connect Telegram").click();
  await app.page.getByLabel("Bot token").fill("1:wrong");
  await app.getButton("Pair").click();
  await expect(app.page.getByRole("alert")).toContainText("wrong or has been revoked");
  await expectNoViolation(app, "token step");
  await app.getButton("Cancel").click();
  const code = await startPairing(app, "Telegram", chat);
  await expect(app.page.getByRole("region", { name: "Connect Telegram" })).toBeFocused();
  await expectNoViolation(app, "code step");
  chat.sendText(`/start ${code}`);
  await app.getButton("Confirm account").click();
  await expect(app.page.getByText("Paired with @ada.")).toBeVisible();
  await expectNoViolation(app, "paired");
});

test("a request is posted after its delay, or at once while the screen is locked", async ({
  stopped: app,
  launchWithChat,
}) => {
  const programDirectory = join(app.home, "bin");
  const hintPath = join(app.home, "locked-hint");
  mkdirSync(programDirectory);
  writeFileSync(join(programDirectory, "busctl"), `#!/bin/sh\ncat ${hintPath}\n`, { mode: 0o755 });
  writeFileSync(hintPath, "b false\n");
  const chat = await launchWithChat("Telegram", { PATH: `${programDirectory}:${app.env.PATH}` });
  await pairChat(app, "Telegram", chat);
  await app.invokeAction("changeSettings", { chatDelaySeconds: 2 });
  const startedAt = Date.now();
  const delayed = app.ask("touch delayed");
  await waitForCard(chat, "touch delayed");
  expect(Date.now() - startedAt).toBeGreaterThanOrEqual(2000);
  delayed.withdraw();
  await app.expectWaiting(0);

  await app.invokeAction("changeSettings", { chatDelaySeconds: 3600 });
  app.ask("touch answered");
  await app.deny();
  app.ask("touch locked");
  writeFileSync(hintPath, "b true\n");
  await waitForCard(chat, "touch locked");
  expect(JSON.stringify(chat.messages)).not.toContain("touch answered");
});

test("a card is replaced instead of allowed if its script has changed", async ({
  stopped: app,
  launchWithChat,
}) => {
  const chat = await launchWithChat("Telegram");
  await pairChat(app, "Telegram", chat);
  const writeScript = (build) =>
    writeFileSync(join(app.projectDirectory, "package.json"), JSON.stringify({ scripts: { build } }));
  writeScript("echo first");
  const request = app.ask("npm run build");
  const card = await waitForCard(chat, "echo first");
  const staleData = getButtonData(card, "Allow");
  writeScript("echo second");
  chat.press(card.id, staleData);
  await waitForCard(chat, "echo second");
  // Every press within a second of a replacement is ignored, whatever its data.
  await app.page.waitForTimeout(1200);
  chat.press(card.id, staleData);
  await app.page.waitForTimeout(300);
  expect(request.isAnswered).toBe(false);
  expect(card.text).toContain("A file changed");
  pressButton(chat, card, "Allow");
  expect((await request.answer).decision).toBe("allow");
});

test("questions are answered by their options, a plan is approved, and no prompt is sent", async ({
  stopped: app,
  launchWithChat,
}) => {
  const chat = await launchWithChat("Telegram");
  await pairChat(app, "Telegram", chat);
  const event = {
    hook_event_name: "UserPromptSubmit",
    session_id: "session",
    prompt: "Log in with tangerine",
  };
  await app.sendHttpRequest("POST", "/v1/hooks/claude-code?event", JSON.stringify(event)).reply;
  const single = postToolCall(app, "AskUserQuestion", { questions: [DATABASE_QUESTION] });
  const singleCard = await waitForCard(chat, DATABASE_QUESTION.question);
  pressButton(chat, singleCard, "SQLite");
  expect((await single.decision).updatedInput.answers).toEqual({ [DATABASE_QUESTION.question]: "SQLite" });
  await expectOutcome(chat, singleCard, "Answered in Telegram");

  const multiple = postToolCall(app, "AskUserQuestion", { questions: [DATABASE_QUESTION, CHECKS_QUESTION] });
  const card = await waitForCard(chat, CHECKS_QUESTION.question);
  const { buttons } = card;
  for (const index of [-2, 0, 2, 3, -2]) chat.press(card.id, buttons.at(index).data);
  expect((await multiple.decision).updatedInput.answers).toEqual({
    [DATABASE_QUESTION.question]: "PostgreSQL",
    [CHECKS_QUESTION.question]: CHECKS_QUESTION.options
      .slice(0, 2)
      .map(({ label }) => label)
      .join(", "),
  });

  const plan = postToolCall(app, "ExitPlanMode", { plan: "# Steps\n\n1. Add a table.\n" });
  pressButton(chat, await waitForCard(chat, "Add a table."), "Allow");
  expect(await plan.decision).toMatchObject({ behavior: "allow", updatedPermissions: [{ mode: "default" }] });
  expect(JSON.stringify(chat.messages)).not.toContain("tangerine");
});
