import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, ELECTRON, expect, test } from "./harness.ts";

async function waitUntilHealthy(app: App, socket: string): Promise<void> {
  const getStatus = () =>
    app.sendHttpRequest("GET", "/v1/health", undefined, socket).reply.then(
      ({ status }) => status,
      () => 0,
    );
  await expect.poll(getStatus, { timeout: 2000, intervals: [50] }).toBe(200);
}

test("deleted and replaced sockets are restored repeatedly, and waiting requests are kept", async ({
  app,
}) => {
  const { answer } = app.ask("echo waiting");
  await app.expectWaiting(1);
  for (const isReplaced of [false, true, false]) {
    for (const socket of [app.socket, app.remoteSocket]) {
      rmSync(socket);
      if (isReplaced) writeFileSync(socket, "");
      await waitUntilHealthy(app, socket);
    }
  }
  await app.allow();
  expect((await answer).decision).toBe("allow");
  await waitUntilHealthy(app, app.socket);
});

test("a repeatedly deleted data directory is restored with its store, settings and instance lock", async ({
  app,
}) => {
  await app.invokeAction("changeSettings", { retentionDays: 365 });
  app.ask("make test");
  await app.saveRule("Exactly this command");
  const { answer } = app.ask("echo waiting");
  await app.expectWaiting(1);
  for (let round = 0; round < 2; round++) {
    rmSync(app.dataDirectory, { recursive: true });
    await waitUntilHealthy(app, app.socket);
    await waitUntilHealthy(app, app.remoteSocket);
  }
  await expect(app.page.getByRole("alert")).toHaveText([
    /plainsight\.db was deleted/,
    /rule\.key was deleted/,
  ]);
  await app.electron.evaluate(
    ({ app: electronApp }) =>
      void electronApp.once("second-instance", () => (globalThis.hasSecondInstance = true)),
  );
  expect((await app.runCli([])).stdout).toContain("already running");
  await expect.poll(() => app.electron.evaluate(() => globalThis.hasSecondInstance)).toBe(true);
  await app.allow();
  expect((await answer).decision).toBe("allow");

  await app.quit();
  await app.launch();
  expect((await app.invokeAction("start")).status).toMatchObject({
    problems: [],
    settings: { retentionDays: 365 },
  });
  expect((await app.invokeAction("searchHistory", { filter: {} })).entries).toHaveLength(2);
  expect((await app.ask("make test").answer).by).toBe("rule");
});

test("a wrong rule.key is named, and the right one works without a restart", async ({ app }) => {
  app.ask("make test");
  await app.saveRule("Exactly this command");
  await app.quit();
  const keyFile = join(app.dataDirectory, "rule.key");
  const key = readFileSync(keyFile);
  writeFileSync(keyFile, randomBytes(32));
  writeFileSync(join(app.dataDirectory, "settings.json"), "");
  await app.launch();
  await expect(app.page.getByRole("alert")).toHaveText([
    /rule\.key is not the key/,
    /settings\.json .*empty/,
  ]);
  writeFileSync(keyFile, key);
  await expect(app.page.getByRole("alert")).toHaveCount(1);
  expect((await app.ask("make test").answer).by).toBe("rule");
});

test("Clear reports a reader that retains the text, and finishes once it has gone", async ({ app }) => {
  await app.ask({ command: "echo needle", timeoutMs: 1 }).answer;
  const file = join(app.dataDirectory, "plainsight.db");
  const script = `
    globalThis.database = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
    database.exec("BEGIN; SELECT * FROM history");
    require("node:fs").writeFileSync("reading", "");
    setInterval(() => {}, 1000);`;
  const reader = app.exec(["env", "ELECTRON_RUN_AS_NODE=1", ELECTRON, "-e", script, file]);
  await expect.poll(() => existsSync(join(app.projectDirectory, "reading"))).toBe(true);
  await app.navigateTo("History");
  await app.getButton("Clear…").click();
  await app.getButton("Clear history").click();
  await expect(app.page.getByText(/Clearing did not finish: another program/)).toBeVisible();
  await expect(app.page.getByRole("alert")).toContainText("not yet erased");
  await expect(app.page.getByRole("listitem")).toHaveCount(0);
  reader.child.kill();
  await expect(app.page.getByRole("alert")).toHaveCount(0);
  await expect(app.page.getByText(/Clearing did not finish/)).toHaveCount(0);
  for (const path of [file, `${file}-wal`]) expect(readFileSync(path).includes("needle")).toBe(false);
});
