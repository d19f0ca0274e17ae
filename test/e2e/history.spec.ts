import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("history can be searched, filtered, exported and cleared", async ({ app }) => {
  app.ask("echo 100%_done");
  await app.allow();
  app.ask({ command: "echo a\u200bb", agent: "other", cwd: "/srv/api" });
  await app.deny("Looks odd");
  await app.ask({ command: "sleep 1", timeoutMs: 1 }).answer;
  await app.navigateTo("History");
  const { page } = app;
  const items = page.getByRole("listitem");
  await expect(items).toHaveText([
    /sleep 1.*Timed out/,
    /echo a\\u200bb.*Looks odd.*Denied by you/,
    /Allowed by you/,
  ]);

  await expect(page.getByRole("heading", { level: 2 })).toHaveText([
    /tester/,
    /other in \/srv\/api/,
    /tester/,
  ]);

  for (const [search, text] of [
    ["%_", /100%_done/],
    ["ECHO \u200b", /Looks odd/],
    ["odd", /Looks odd/],
  ] as const) {
    await page.getByLabel("Search history").fill(search);
    await expect(items).toHaveText([text]);
  }
  await page.getByLabel("Search history").fill("");
  for (const [menu, option, text] of [
    ["Agent", "other", /Looks odd/],
    ["Project", "/srv/api", /Looks odd/],
    ["Outcome", "Timed out", /sleep/],
  ] as const) {
    await page.getByLabel(menu, { exact: true }).selectOption(option);
    await expect(items).toHaveText([text]);
    await page.getByLabel(menu, { exact: true }).selectOption("");
  }

  // Stub only the save dialog.
  const file = join(app.home, "out.jsonl");
  await app.electron.evaluate(
    ({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ canceled: false, filePath })),
    file,
  );
  await app.getButton("Export…").click();
  await expect(page.getByText("Exported 3 entries.")).toBeVisible();
  const exported = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(exported[1]).toMatchObject({
    text: String.raw`echo a\u200bb`,
    ending: "denied",
    by: "user",
    reason: "Looks odd",
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  await app.getButton("Clear…").click();
  await app.getButton("Clear history").click();
  await expect(page.getByText("Nothing has been asked yet.")).toBeVisible();
  for (const name of ["plainsight.db", "plainsight.db-wal"])
    expect(readFileSync(join(app.dataDirectory, name)).includes("100%_done")).toBe(false);
});

test("rules and history are intact after kill -9 in a stream of decisions", async ({ app }) => {
  app.ask("make test");
  await app.saveRule("Exactly this command");
  let allowedCount = 0;
  const sendRequests = async () => {
    while (await app.ask("make test").answer.catch(() => undefined)) allowedCount++;
  };
  const streams = Promise.all([sendRequests(), sendRequests(), sendRequests(), sendRequests()]);
  await expect.poll(() => allowedCount).toBeGreaterThan(200);
  await app.kill();
  await streams;

  await app.launch();
  expect((await app.invokeAction("start")).status.problems).toEqual([]);
  const [{ uses }] = (await app.invokeAction("listRules")).rules;
  const [{ id: recorded }] = (await app.invokeAction("searchHistory", { filter: {} })).entries;
  expect(uses).toBeGreaterThanOrEqual(allowedCount);
  expect(recorded).toBe(uses + 1);
  expect((await app.ask("make test").answer).by).toBe("rule");
});

test("with a damaged store the user is told, a person can answer, no rule allows, and the file is kept", async ({
  app,
}) => {
  app.ask("make test");
  await app.saveRule("Exactly this command");
  await app.quit();
  const file = join(app.dataDirectory, "plainsight.db");
  const damaged = readFileSync(file).fill(0xa5, 4096, 8192);
  writeFileSync(file, damaged);

  await app.launch();
  await expect(app.page.getByRole("alert")).toContainText("damaged");
  const { answer } = app.ask("make test");
  await app.allow();
  expect(await answer).toMatchObject({ decision: "allow", by: "user" });
  expect(readFileSync(file)).toEqual(damaged);

  await app.navigateTo("Rules");
  await app.getButton("Set it aside and start anew").click();
  await expect(app.page.getByRole("alert")).toHaveCount(0);
  const kept = readdirSync(app.dataDirectory).find((name) => /^plainsight\.db\.kept-\d+$/.test(name))!;
  expect(readFileSync(join(app.dataDirectory, kept))).toEqual(damaged);
});
