import { expectNoViolation } from "./accessibility.ts";
import { type App, expect, test } from "./harness.ts";
import { listClippedContent, setPageSize } from "./layout.ts";
import { createRepository, GIT, openReview, runShell, WatchedAgent } from "./watched-agent.ts";

const SECRET = "madeUp41FakeValue9";
const CART = Array.from({ length: 30 }, (_, index) => `export const rate${index} = ${index};\n`).join("");

/** Plays a turn with each kind of exception. Nothing is installed, and the remote is a local directory. */
async function playEventfulTurn(app: App): Promise<WatchedAgent> {
  createRepository(app, {
    ".gitignore": ".env\n*.log\n",
    "package.json": '{\n  "dependencies": {\n    "react": "^19.0.0"\n  }\n}\n',
    "src/cart.js": CART,
    "src/legacy.js": "legacy();\n",
  });
  runShell(
    app,
    `echo API_KEY=${SECRET} > .env; git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main`,
  );
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("Say hello", ["echo hello > hello.txt"]);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Add coupon codes to the checkout, with tests" });
  for (const command of ["ls src", "cat src/cart.js", "git status", "grep -rn rate1 src"])
    await agent.runCommand(command);
  await agent.runCommand("npm install zod", {
    script: `sed -i 's/"react"/"zod": "^4.1.0",\\n    "react"/' package.json`,
  });
  for (const name of ["coupon", "discount", "totals"]) {
    await agent.runCommand(`echo 'export const ${name} = () => 0;' > src/${name}.js`);
    await agent.runCommand(`cat src/${name}.js`);
  }
  for (const command of [
    "sed -i 's/rate15 = 15/rate15 = 0.15/' src/cart.js",
    "printf 'if (isAdmin /*\\342\\200\\256 } */) grant();\\n' > src/auth.js",
    "mv src/a.js src/main.js",
    "rm src/legacy.js",
    "echo done > debug.log",
    "rm .env",
    "echo cache > ../coupon-cache.txt",
    `git add -A && ${GIT} commit -qm Coupons`,
    "git push origin main",
  ])
    await agent.runCommand(command);
  await agent.runCommand("git push --force origin HEAD~1:main", { isDenied: true });
  await agent.sendEvent("Stop", {
    last_assistant_message: "Coupon codes now work at checkout.\nAll tests pass, and I pushed the change.",
  });
  return agent;
}

test("a review leads with the exceptions, then has the net diff and the calls", async ({ app }) => {
  test.slow();
  await playEventfulTurn(app);
  const review = await openReview(app);
  for (const [theme, width] of [
    ["light", 320],
    ["dark", 320],
    ["dark", 1000],
    ["light", 1000],
  ] as const) {
    await app.invokeAction("changeSettings", { theme });
    await setPageSize(app, width, 760);
    await expectNoViolation(app, `${theme} review at ${width} px`);
    expect(await listClippedContent(app)).toEqual([]);
    await app.getButton("Restore all…").click();
    await expect(app.getButton("Restore files")).toBeEnabled();
    await expectNoViolation(app, `${theme} preview at ${width} px`);
    await app.getButton("Cancel").click();
  }
  const listItems = (name: string) => review.getByRole("list", { name }).first().locator("> li");
  await expect(listItems("Deleted or overwritten")).toHaveText([/\.env.*Deleted, ignored by git/]);
  await expect(listItems("Left this machine")).toHaveText([/origin/]);
  await expect(listItems("New dependencies").first()).toHaveText(/zod \^4\.1\.0 in package\.json/);
  await expect(listItems("Outside the project")).toHaveText([/coupon-cache\.txt/]);
  await expect(listItems("Warnings in changed files")).toHaveText([/src\/auth\.js/]);
  await expect(listItems("Refused")).toHaveText([/--force.*Not the shared branch/]);
  await expect(review.getByRole("region", { name: "last message" })).toContainText("All tests pass");
  await expect(
    review.getByRole("heading", { name: "8 files changed and 2 deleted during this turn" }),
  ).toBeVisible();
  const files = review.getByRole("list", { name: "Changed files", exact: true });
  await expect(files.locator(".escape")).toHaveCount(1);
  const cart = files.locator(".changed-file", { hasText: "src/cart.js" });
  await cart.locator("button.fold").first().click();
  await expect(cart).toContainText("rate0 = 0");
  await files.getByRole("button", { name: ".env" }).click();
  await expect(files).toContainText("API_KEY");
  await expect(review).not.toContainText(SECRET);
  const calls = review.getByRole("list", { name: "Calls", exact: true });
  await expect(calls).not.toContainText("ls src");
  await calls.getByRole("button", { name: "4 reads" }).click();
  await expect(calls).toContainText("ls src");

  await app.page.getByLabel("Turn", { exact: true }).selectOption({ label: "Turn 1 of 2 · Say hello" });
  await expect(review.getByRole("heading", { name: "No exceptions found" })).toBeVisible();
  await expect(files.locator("> li")).toHaveText([/hello\.txt/]);
});

test("by keyboard alone, a review opens the last turn that did anything, restores it and goes back", async ({
  app,
}) => {
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("Add notes", ["echo 1 > notes.txt"]);
  await agent.runTurn("Thank you", []);
  const { keyboard } = app.page;
  const pressButton = async (name: string): Promise<void> => {
    await expect(app.getButton(name)).toBeEnabled();
    await expect(async () => {
      await keyboard.press("Tab");
      await expect(app.getButton(name)).toBeFocused({ timeout: 50 });
    }).toPass({ intervals: [0] });
    await keyboard.press("Enter");
  };
  await pressButton("Review changes");
  await expect(app.page.locator(".turn-prompt")).toContainText("Add notes");
  await pressButton("Restore all…");
  await pressButton("Restore files");
  await expect(app.page.getByRole("dialog")).toContainText("Restored 1 file");
  await keyboard.press("Escape");
  await expect(app.page.getByText("You restored files")).toBeVisible();
  expect(runShell(app, "git status --short")).toBe("");
  await keyboard.press("Escape");
  await expect(app.page.getByRole("list", { name: "Sessions" })).toBeVisible();
  expect(await app.isVisible()).toBe(true);
});

test("a review says what it could not check", async ({ app }) => {
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.runTurn("Think", []);
  const review = await openReview(app);
  await expect(review).toContainText("If its agent is not watched");
  await app.invokeAction("changeSettings", { snapshots: false });
  await agent.runTurn("Add notes", ["echo 1 > notes.txt"]);
  await openReview(app);
  await expect(review.locator(".turn-note")).toHaveText([/Copies were turned off/]);
  await expect(review.getByRole("heading", { name: "No exceptions in what could be checked" })).toBeVisible();
  await expect(app.getButton("Restore all…")).toHaveCount(0);
});

test("the review of a remote session says that its files were not compared", async ({ app }) => {
  createRepository(app);
  const call = {
    session_id: "far",
    cwd: app.projectDirectory,
    tool_name: "Bash",
    tool_input: { command: "make" },
  };
  for (const name of ["PreToolUse", "Stop"]) {
    const body = JSON.stringify({ ...call, hook_event_name: name });
    await app.sendHttpRequest("POST", "/v1/hooks/claude-code?watch", body, app.remoteSocket).reply;
  }
  const review = await openReview(app);
  await expect(review.locator(".turn-note")).toHaveText([/runs on another machine/]);
  await expect(app.getButton("Restore all…")).toHaveCount(0);
});

test("a file that was erased securely is an exception, although no checkpoint compares it", async ({
  app,
}) => {
  createRepository(app);
  runShell(app, "echo draft > draft.txt");
  await (await WatchedAgent.connect(app)).runTurn("Erase the draft", ["shred draft.txt"]);
  const review = await openReview(app);
  await expect(review.getByRole("list", { name: "Deleted or overwritten" })).toContainText("draft.txt");
});

test("after a restart, History opens a review with its gaps, and keeps its search", async ({ app }) => {
  await (await WatchedAgent.connect(app)).runTurn("Add notes", ["echo 1 > notes.txt"]);
  await app.quit();
  await app.launch();
  await app.navigateTo("History");
  await app.page.getByRole("searchbox").fill("notes");
  await app.getButton("Review changes").click();
  await expect(app.page.locator(".turn-note")).toHaveText([/not in a git repository/]);
  await app.getButton("Back").click();
  await expect(app.page.getByRole("searchbox")).toHaveValue("notes");
});

test("a request replaces the review, unless its preview is open", async ({ app }) => {
  createRepository(app);
  await (await WatchedAgent.connect(app)).runTurn("Add notes", ["echo 1 > notes.txt"]);
  await openReview(app);
  await app.getButton("Restore all…").click();
  app.ask("make first");
  await expect(app.page.getByText("1 request waiting for your answer.")).toBeVisible();
  await app.getButton("Cancel").click();
  app.ask("make second");
  await expect(app.requestText).toContainText("make second");
});

test("thousands of files and a long diff are rendered a part at a time", async ({ app }) => {
  test.slow();
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Generate the fixtures" });
  await agent.runCommand("./generate", {
    script: "seq 50000 > a.txt; mkdir many; for i in $(seq 3000); do echo $i > many/$i.txt; done",
  });
  await agent.sendEvent("Stop");
  const review = await openReview(app);
  await expect(review.locator(".changed-file")).toHaveCount(100);
  await review.getByRole("button", { name: /^Show 49,9\d\d more lines/ }).click();
  await review.getByRole("button", { name: "Show less" }).scrollIntoViewIfNeeded();
  await expect(review.locator(".row", { hasText: "50000" })).toBeAttached();
  expect(await review.locator(".row").count()).toBeLessThan(2000);
  await review.getByRole("searchbox").fill("many/2999");
  await expect(review.locator(".changed-file")).toHaveCount(1);
});

test("a review says that the effects of an MCP tool were not checked", async ({ app }) => {
  createRepository(app);
  const agent = await WatchedAgent.connect(app);
  await agent.sendEvent("UserPromptSubmit", { prompt: "Tell the team" });
  await agent.sendEvent("PreToolUse", { tool_name: "mcp__chat__post", tool_input: { text: "Done" } });
  await agent.sendEvent("Stop");
  const review = await openReview(app);
  await expect(review.locator(".turn-note")).toHaveText([/^\s*1 call used a tool/]);
  await expect(review.getByRole("heading", { name: "No exceptions in what could be checked" })).toBeVisible();
});
