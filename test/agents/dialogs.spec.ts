import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "../e2e/harness.ts";
import { DRIVERS } from "./drivers.ts";
import { DONE } from "./mock-model.ts";
import { createPlanCalls, PLAN } from "./plans.ts";
import { answerPrompt, expect, MARKER, test } from "./session.ts";

const createOptions = (...labels: string[]) => labels.map((label) => ({ label, description: "An option" }));

function createQuestions(multipleKey: string) {
  return [
    {
      question: "Which file?",
      header: "File",
      options: createOptions("plain", MARKER),
      [multipleKey]: false,
    },
    {
      question: "Which checks?",
      header: "Checks",
      options: createOptions("lint", "unit", "e2e"),
      [multipleKey]: true,
    },
    { question: "Which name?", header: "Name", options: createOptions("one", "two"), [multipleKey]: false },
  ];
}

const QUESTION_CALLS = {
  "claude-code": { name: "AskUserQuestion", input: { questions: createQuestions("multiSelect") } },
  opencode: { name: "question", input: { questions: createQuestions("multiple") } },
};

for (const id of ["claude-code", "opencode"] as const) {
  const call = QUESTION_CALLS[id];

  test(`${id} receives its raw labels and the typed answer`, async ({ app, agent }) => {
    const session = await agent(id, [call]);
    await app.page.getByRole("group", { name: "Which file?" }).getByRole("radio").nth(1).check();
    await app.page.getByRole("checkbox", { name: "e2e" }).check();
    await app.page.getByRole("checkbox", { name: "lint" }).check();
    await app.page.getByLabel("Your own answer").last().fill("three");
    await app.answerByButton("Send answer");
    await expect.poll(session.getToolResults).toContain(String.raw`\"Which file?\"=\"${MARKER}\"`);
    expect(session.getToolResults()).toContain(String.raw`\"Which checks?\"=\"lint, e2e\"`);
    expect(session.getToolResults()).toContain(String.raw`\"Which name?\"=\"three\"`);
    await expect.poll(session.getScreen).toContain(DONE);
  });

  test(`${id}: an answer in the terminal clears the question`, async ({ app, agent }) => {
    const session = await agent(id, [{ ...call, input: { questions: call.input.questions.slice(0, 1) } }]);
    await app.expectWaiting(1);
    await answerPrompt(session, /Type (something|your own)/, "Enter");
    await app.expectWaiting(0);
    const { entries } = await app.invokeAction("searchHistory", { filter: {} });
    expect(entries).toMatchObject([{ kind: "question", ending: "in-terminal" }]);
  });

  test(`${id}: Deny closes the question in the terminal`, async ({ app, agent }) => {
    const session = await agent(id, [call]);
    await expect.poll(session.getScreen).toMatch(/Type (something|your own)/);
    await app.answerByButton("Deny");
    await expect.poll(session.getScreen).not.toMatch(/Type (something|your own)/);
  });
}

function findPlanFile({ home }: App): string {
  const directory = join(home, ".claude", "plans");
  return join(directory, readdirSync(directory)[0]!);
}

const PLAN_MODE_ARGS = ["--permission-mode", "plan", "go"];

test("Claude Code receives the plan that was shown, though its file has changed", async ({ app, agent }) => {
  const session = await agent("claude-code", [createPlanCalls], { args: PLAN_MODE_ARGS });
  await expect(app.requestText).toContainText("Create the file.");
  writeFileSync(findPlanFile(app), "# Another plan\n");
  await app.answerByButton("Approve plan");
  await expect.poll(session.getToolResults).toMatch(/Approved Plan[^"]*Create the file/);
  expect(session.getToolResults()).not.toContain("Another plan");
  expect(readFileSync(findPlanFile(app), "utf8")).toBe(`${PLAN}\n`);
});

for (const [mode, acceptsEdits] of [
  ["manual", false],
  ["manual", true],
  ["auto", false],
  ["bypassPermissions", false],
] as const) {
  test(`after a plan from ${mode} mode with acceptsEdits ${acceptsEdits}, an edit ${acceptsEdits ? "runs" : "asks"}`, async ({
    app,
    agent,
  }) => {
    test.skip(
      mode === "bypassPermissions" && process.getuid?.() === 0,
      "Claude Code refuses this mode to root.",
    );
    const path = join(app.projectDirectory, "marker");
    const session = await agent(
      "claude-code",
      [
        () => [{ name: "EnterPlanMode", input: {} }],
        createPlanCalls,
        () => [DRIVERS["claude-code"].write(path, "planned\n")],
      ],
      {
        args: ["--permission-mode", mode, "--settings", '{"skipDangerousModePermissionPrompt":true}', "go"],
      },
    );
    await expect(app.requestText).toContainText("Create the file.");
    await app.page.getByLabel("Let it edit files without asking").setChecked(acceptsEdits);
    await app.answerByButton("Approve plan");
    if (!acceptsEdits) {
      await expect(app.requestText).toContainText("planned");
      expect(existsSync(path)).toBe(false);
      await app.allow();
    }
    await expect.poll(session.getScreen).toContain(DONE);
    expect(readFileSync(path, "utf8")).toBe("planned\n");
  });
}

test("denying a plan sends the feedback, and Claude Code stays in plan mode", async ({ app, agent }) => {
  const session = await agent("claude-code", [createPlanCalls], { args: PLAN_MODE_ARGS });
  await app.deny("add a test");
  await expect.poll(session.getToolResults).toContain("add a test");
  await expect.poll(session.getScreen).toMatch(/MOCKDONE[^]*plan mode on/);
});

test("approving a plan in Claude Code's terminal clears the card before the turn ends", async ({
  app,
  agent,
}) => {
  const touch = DRIVERS["claude-code"].createShellCall("touch marker");
  const session = await agent("claude-code", [createPlanCalls, () => [touch]], { args: PLAN_MODE_ARGS });
  await expect(app.requestText).toContainText("Create the file.");
  await answerPrompt(session, /manually approve/, "2");
  await expect(app.requestText).toContainText("touch marker");
  await app.expectWaiting(1);
});

const STOP_MESSAGES = {
  "claude-code": /Interrupted/,
  copilot: /denied by a PermissionRequest hook/,
  gemini: /execution stopped/i,
};

for (const id of ["claude-code", "copilot", "gemini"] as const) {
  test(`Deny and stop ends the turn of ${id}`, async ({ app, agent }) => {
    let nextRequestBody = "";
    const session = await agent(id, [
      () => [DRIVERS[id].createShellCall(`touch ${MARKER}`)],
      (requestBody) => {
        nextRequestBody = requestBody;
        return [];
      },
    ]);
    await app.answerByButton("Deny and stop");
    await expect.poll(session.getScreen).toMatch(STOP_MESSAGES[id]);
    // If the turn had continued, the model's next request would lack this prompt.
    session.press("secondprompt");
    await expect(async () => {
      session.press("Enter");
      await expect.poll(() => nextRequestBody, { timeout: 2000 }).not.toBe("");
    }).toPass({ timeout: 20_000 });
    expect(nextRequestBody).toContain("secondprompt");
    expect(existsSync(join(app.projectDirectory, MARKER))).toBe(false);
  });
}
