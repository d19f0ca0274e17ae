import { readFileSync } from "node:fs";
import { join } from "node:path";
import { watchNotifications } from "./desktop.ts";
import { type App, expect, ROOT, test } from "./harness.ts";

function readPayload(name: string) {
  return JSON.parse(readFileSync(join(ROOT, "test", "payloads", `${name}.json`), "utf8"));
}

function postClaudeEvent(app: App, name: string, overrides: object = {}) {
  const payload = { ...readPayload(`claude-${name}`), tool_input: { command: "make deploy" }, ...overrides };
  return app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload)).reply;
}

function postOpenCodeEvent(app: App, name: string, overrides: object) {
  const payload = readPayload(`opencode-permission.${name}`);
  Object.assign(payload.properties, overrides);
  return app.sendHttpRequest("POST", "/v1/hooks/opencode", JSON.stringify(payload)).reply;
}

/** Oldest first. */
async function getEndings(app: App): Promise<string[]> {
  const { entries } = await app.invokeAction("searchHistory", { filter: {} });
  return entries.map(({ ending }) => ending).reverse();
}

for (const event of ["PostToolUse", "PostToolUseFailure"]) {
  test(`${event} for a denied call corrects history and tells the user`, async ({ app }) => {
    const notifications = await watchNotifications();
    try {
      const startedAt = Date.now();
      void postClaudeEvent(app, "PermissionRequest");
      await app.deny("not now");
      await postClaudeEvent(app, "PostToolUse", {
        hook_event_name: event,
        duration_ms: Date.now() - startedAt - 50,
      });
      await app.navigateTo("History");
      await expect(app.page.getByRole("listitem")).toHaveText([/too late.*not now.*Answered in terminal/]);
      await expect(app.page.getByRole("alert")).toContainText(/too late.*make deploy/);
      await expect.poll(() => notifications.all().at(-1)?.body).toContain("too late");
      await app.getButton("Dismiss").click();
      await expect(app.page.getByRole("alert")).toHaveCount(0);
    } finally {
      notifications.stop();
    }
  });
}

test("a denial stands when an identical retry is allowed or auto-approved", async ({ app }) => {
  void postClaudeEvent(app, "PermissionRequest");
  await app.deny();
  void postClaudeEvent(app, "PermissionRequest");
  await app.allow();
  await postClaudeEvent(app, "PostToolUse", { duration_ms: 1 });
  await app.page.waitForTimeout(600);
  await postClaudeEvent(app, "PostToolUse", { duration_ms: 1 });
  expect(await getEndings(app)).toEqual(["denied", "allowed"]);
});

test("a denial stands when an identical parallel call accounts for the run", async ({ app }) => {
  for (let index = 0; index < 3; index++) void postClaudeEvent(app, "PermissionRequest");
  await app.expectWaiting(3);
  await app.allow();
  await app.deny();
  await postClaudeEvent(app, "PostToolUse");
  await postClaudeEvent(app, "PostToolUse");
  expect(await getEndings(app)).toEqual(["allowed", "denied", "in-terminal"]);
});

test("OpenCode's siblings are recorded as denied only after a denial in their session", async ({ app }) => {
  const requests = [{ id: "a" }, { id: "b" }, { id: "c", sessionID: "other" }];
  for (const [index, request] of requests.entries()) {
    void postOpenCodeEvent(app, "asked", request);
    await app.expectWaiting(index + 1);
  }
  await app.deny();
  for (const { id, ...session } of requests)
    await postOpenCodeEvent(app, "replied", { ...session, requestID: id, reply: "reject" });
  expect(await getEndings(app)).toEqual(["denied", "denied", "in-terminal"]);
  await app.navigateTo("History");
  await expect(app.page.getByRole("listitem").nth(1)).toContainText("You denied another request");
});
