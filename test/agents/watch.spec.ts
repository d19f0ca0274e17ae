import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { WATCH_PASS } from "../../app/agents/watch-answers.ts";
import { DRIVERS } from "./drivers.ts";
import {
  answerPrompt,
  ESCAPED,
  expect,
  listEndings,
  listSelfApprovingAgents,
  MARKER,
  test,
  waitForReply,
} from "./session.ts";

const DENY_RULE = {
  effect: "deny",
  kind: "command",
  text: "touch *.lock",
  reason: "Locks belong to the build",
};

for (const { id, createShellCall, ...options } of listSelfApprovingAgents()) {
  const flaggedCall = createShellCall(`touch ${MARKER}`);
  const calls = [createShellCall("touch plain"), createShellCall("touch a.lock"), flaggedCall];

  test.describe(`${id}, self-approving`, () => {
    test("a flagged call gets one card, a deny rule stops a call, and the rest runs unasked", async ({
      app,
      agent,
    }) => {
      await app.invokeAction("saveRestriction", DENY_RULE);
      const session = await agent(id, calls, options);
      await expect(app.requestText).toContainText(ESCAPED);
      expect(readdirSync(app.projectDirectory)).not.toContain(MARKER);
      await app.allow();
      await waitForReply(session);
      expect(session.getToolResults()).toContain(DENY_RULE.reason);
      expect(readdirSync(app.projectDirectory).sort()).toEqual([MARKER, "plain"]);
      const decisions = (await listEndings(app)).filter((ending) => /by (?:user|rule)$/.test(ending));
      expect(decisions.sort()).toEqual(["allowed by user", "denied by rule"]);
    });

    test("with the app down, every call runs", async ({ stopped: app, agent }) => {
      const session = await agent(id, calls, options);
      await waitForReply(session);
      expect(readdirSync(app.projectDirectory).sort()).toEqual(["a.lock", MARKER, "plain"]);
    });

    test("with --no-watch, a flagged call runs unasked", async ({ app, agent }) => {
      const session = await agent(id, [flaggedCall], { ...options, connect: ["--no-watch"] });
      await waitForReply(session);
      expect(readdirSync(app.projectDirectory)).toEqual([MARKER]);
    });
  });
}

for (const id of ["claude-code", "codex", "qwen"] as const) {
  test(`${id}: the answer that ends a slow copy leaves its own prompt in place`, async ({
    stopped: app,
    agent,
  }) => {
    const urls: string[] = [];
    const server = createServer((request, response) => {
      urls.push(request.url!);
      request
        .resume()
        .on("end", () => response.end(request.url!.includes("?watch") ? JSON.stringify(WATCH_PASS) : ""));
    });
    mkdirSync(app.dataDirectory, { recursive: true, mode: 0o700 });
    await once(server.listen(app.socket).unref(), "listening");
    const session = await agent(id, [DRIVERS[id].createShellCall("touch plain")]);
    await expect.poll(session.getScreen).toMatch(DRIVERS[id].prompt);
    expect(urls.join()).toContain("&hold");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
    await answerPrompt(session, DRIVERS[id].prompt, "Enter");
    await expect.poll(() => readdirSync(app.projectDirectory)).toEqual(["plain"]);
    server.close();
  });

  test(`${id}: an unflagged call that it asks about gets its one card`, async ({ app, agent }) => {
    const session = await agent(id, [DRIVERS[id].createShellCall("touch plain")]);
    await expect(app.requestText).toContainText("touch plain");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
    await app.allow();
    await waitForReply(session);
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}
