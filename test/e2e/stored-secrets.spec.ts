import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { findLeakedRun, passwords, SECRET_NAMES, SECRET_REQUESTS } from "../secret-samples.ts";
import { readCases } from "../unit/case-files.ts";
import { requireX11, watchNotifications, watchTray } from "./desktop.ts";
import { expect, test } from "./harness.ts";

requireX11();

const samples = Object.values(SECRET_REQUESTS).map((buildRequest, index) => {
  const [secret] = fc.sample(passwords, { seed: 20_270_105 + index, numRuns: 1 });
  return { secret, request: buildRequest(SECRET_NAMES[index % SECRET_NAMES.length], secret) };
});

function sendRequest(app, request) {
  if (!request.tool_name) return app.ask(request);
  const payload = {
    hook_event_name: "PermissionRequest",
    session_id: "s",
    cwd: app.projectDirectory,
    ...request,
  };
  return app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload));
}

test("no part of a secret reaches a file of the app, the tray or a notification", async ({ app }) => {
  test.slow();
  const notifications = await watchNotifications();
  const getTrayLabels = await watchTray(app);
  const cases = [...readCases("stored-secrets"), ...samples];
  const outputs = [];
  // The tray lists only the oldest requests, so they are sent in batches.
  for (let start = 0; start < cases.length; start += 8) {
    const sent = cases.slice(start, start + 8).map(({ request }) => sendRequest(app, request));
    await expect.poll(async () => (await getTrayLabels())[0]).toBe(`${sent.length} requests are waiting`);
    outputs.push(...(await getTrayLabels()));
    for (const { withdraw } of sent) withdraw();
    await expect.poll(async () => (await getTrayLabels())[0]).toBe("Nothing is waiting");
  }
  await app.invokeAction("changeSettings", { paused: true });
  for (const { request } of cases) {
    const sent = sendRequest(app, request);
    await (sent.reply ?? sent.answer);
  }
  expect((await app.invokeAction("searchHistory", { filter: {} })).more).toBe(true);
  outputs.push(JSON.stringify(notifications.all()));
  await app.quit();

  for (const entry of readdirSync(app.home, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) outputs.push(readFileSync(join(entry.parentPath, entry.name), "latin1"));
  const written = outputs.join("\n");
  expect(written).toContain("settings.py");
  expect(cases.filter(({ secret }) => findLeakedRun(written, secret))).toEqual([]);
});
