import { expectNoViolation } from "./accessibility.ts";
import { CHECKS_QUESTION, DATABASE_QUESTION, PLAN, postToolCall } from "./dialogs.ts";
import { type App, expect, test } from "./harness.ts";
import { resizeWindow } from "./sample-requests.ts";

const askQuestions = (app: App, ...questions: object[]) =>
  postToolCall(app, "AskUserQuestion", { questions });
const proposePlan = (app: App, plan = PLAN) =>
  postToolCall(app, "ExitPlanMode", { plan, planFilePath: "/home/me/.claude/plans/orders.md" });

test("several questions are answered by keyboard, with nothing preselected", async ({ app }) => {
  const { page } = app;
  const { decision } = askQuestions(app, DATABASE_QUESTION, CHECKS_QUESTION);
  await expect(page.locator(".review-body")).toBeFocused();
  await expect(page.locator(".review :checked")).toHaveCount(0);
  await expect(page.getByRole("button", { name: /^(Allow|Always)/ })).toHaveCount(0);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("radio", { name: "SQLite" })).toBeChecked();
  await expect(app.getButton("Send answer")).toBeDisabled();

  await app.getButton("1 of 2 answered").press("Enter");
  await expect(page.getByRole("checkbox", { name: "Lint" })).toBeFocused();
  for (const key of ["Space", "Tab", "Space"]) await page.keyboard.press(key);
  await page.getByLabel("Your own answer").last().pressSequentially("audit typo");
  for (const key of ["Enter", "ControlOrMeta+t", "Control+Backspace", "x"]) await page.keyboard.press(key);
  await app.waitUntilAllowEnabled();
  await app.answerByKey("ControlOrMeta+Enter");
  expect((await decision).updatedInput.answers).toEqual({
    [DATABASE_QUESTION.question]: "SQLite",
    [CHECKS_QUESTION.question]: expect.stringMatching(/^Lint, Unit\u200b tests, audit (typo)?x$/),
  });
});

test("typed text replaces a single choice, survives a change of page, and is not stored", async ({ app }) => {
  const { page } = app;
  const { decision } = askQuestions(app, DATABASE_QUESTION);
  await page.getByText("PostgreSQL").click();
  await page.getByLabel("Your own answer").fill("swordfish");
  await expect(page.getByRole("radio", { name: "PostgreSQL" })).not.toBeChecked();
  await app.navigateTo("History");
  await app.navigateTo("Requests");
  await expect(page.getByLabel("Your own answer")).toHaveValue("swordfish");
  await app.answerByButton("Send answer");
  expect((await decision).updatedInput.answers).toEqual({ [DATABASE_QUESTION.question]: "swordfish" });
  await app.navigateTo("History");
  await expect(page.getByRole("listitem")).toHaveText([/Which database.*Answered by you/s]);
  expect(JSON.stringify(await app.invokeAction("searchHistory", { filter: {} }))).not.toContain("swordfish");
});

test("a finding in a question can be located, and a masked label revealed", async ({ app }) => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const options = [{ label: token }, { label: "No\u200bne" }];
  const { decision } = askQuestions(app, { question: "Which token?", options });
  await app.page.getByRole("button", { name: /Where/ }).click();
  await expect(app.page.locator(".questions .highlighted")).toHaveText("\\u200b");
  await expect(app.page.locator(".questions")).not.toContainText(token);
  await app.page.getByRole("radio").first().check();
  await app.getButton("Show masked values").click();
  await expect(app.page.getByRole("radio", { name: token })).toBeChecked();
  await app.answerByButton("Send answer");
  expect((await decision).updatedInput.answers).toEqual({ "Which token?": token });
});

test("a question that is answered in the terminal disappears", async ({ app }) => {
  const { decision } = askQuestions(app, DATABASE_QUESTION);
  await app.expectWaiting(1);
  const input = { questions: [DATABASE_QUESTION], answers: { [DATABASE_QUESTION.question]: "SQLite" } };
  await postToolCall(app, "AskUserQuestion", input, { hook_event_name: "PostToolUse" }).decision;
  expect(await decision).toBeUndefined();
  await app.expectWaiting(0);
});

test("a plan shows every character, loads and links nothing, and leaves prompts on", async ({ app }) => {
  const { decision } = proposePlan(app);
  await expect(app.requestText).toContainText("Move orders");
  const lines = await app.requestText.locator(".row").allTextContents();
  expect(lines.slice(0, -1)).toEqual(PLAN.trimEnd().split("\n"));
  await expect(app.requestText.locator("a, img")).toHaveCount(0);
  await app.page.keyboard.press("End");
  await app.answerByButton("Approve plan");
  expect(await decision).toMatchObject({
    updatedInput: { plan: `${PLAN}\n` },
    updatedPermissions: [{ mode: "default" }],
  });
});

test("a long plan must be read to its end, and accepting edits is an explicit choice", async ({ app }) => {
  const { decision } = proposePlan(app, "- A step\n".repeat(400));
  const readToEnd = app.getButton("There is more below: read to the end");
  await expect(readToEnd).toBeVisible();
  await expect(app.getButton("Approve plan")).toBeDisabled();
  const acceptEdits = app.page.getByLabel("Let it edit files without asking");
  const position = await acceptEdits.boundingBox();
  await readToEnd.click();
  await expect(app.getButton("Approve plan")).toBeEnabled();
  expect(await acceptEdits.boundingBox()).toEqual(position);
  await acceptEdits.check();
  await app.answerByButton("Approve plan");
  expect((await decision).updatedPermissions).toMatchObject([{ mode: "acceptEdits" }]);
});

test("Deny and stop sends the reason, and is absent for a caller that cannot stop", async ({ app }) => {
  const { decision } = postToolCall(app, "Bash", { command: "make deploy" });
  await app.page.getByLabel("Reason for denying").fill("wrong branch");
  await app.page.locator(".review-body").focus();
  await app.answerByKey("ControlOrMeta+Shift+Backspace");
  expect(await decision).toEqual({
    behavior: "deny",
    message: expect.stringContaining("wrong branch"),
    interrupt: true,
  });
  app.ask("make deploy");
  await expect(app.getButton("Deny")).toBeVisible();
  await expect(app.getButton("Deny and stop")).toHaveCount(0);
});

const SCREENS = {
  question: (app: App) => askQuestions(app, DATABASE_QUESTION),
  questions: (app: App) => askQuestions(app, CHECKS_QUESTION, DATABASE_QUESTION),
  plan: proposePlan,
  dangerousPlan: (app: App) => proposePlan(app, `Safe\u{e0072}\u{e006d}\n${PLAN}`),
  command: (app: App) => postToolCall(app, "Bash", { command: "git status" }),
};

for (const theme of ["light", "dark"]) {
  test(`axe finds no violation in a question or a plan in the ${theme} theme`, async ({ app }) => {
    const { page } = app;
    await app.invokeAction("changeSettings", { theme });
    await page.waitForFunction((name) => matchMedia(`(prefers-color-scheme: ${name})`).matches, theme);
    for (const name of ["questions", "plan"] as const) {
      const { withdraw } = SCREENS[name](app);
      await page.getByRole("checkbox").first().check();
      await expectNoViolation(app, name);
      withdraw();
      await app.expectWaiting(0);
    }
  });
}

test("at the smallest size and 200% zoom, the text and every answer stay in view", async ({ app }) => {
  await resizeWindow(app, "smallest", 2);
  for (const postRequest of Object.values(SCREENS)) {
    const { withdraw } = postRequest(app);
    await expect(app.page.locator(".review-body .row").first()).toBeInViewport();
    if (await app.getButton("Approve plan").isVisible())
      await app.getButton(/^There is more below/).waitFor();
    await expect(app.getButton("Deny and stop")).toBeInViewport({ ratio: 0.95 });
    await expect(app.page.locator("button.allow")).toBeInViewport({ ratio: 0.95 });
    withdraw();
    await app.expectWaiting(0);
  }
});
