import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expectNoViolation } from "./accessibility.ts";
import { type App, expect, ROOT, test } from "./harness.ts";

/** Makes an untracked file, and waits for the card of its deletion. */
async function askToDelete(app: App) {
  const options = { cwd: app.projectDirectory, env: app.env };
  execFileSync("sh", ["-ec", "git init -qb main; seq 10000 > notes.md"], options);
  await app.navigateTo("Requests");
  const { answer } = app.ask("rm notes.md");
  await app.waitUntilAllowEnabled();
  return { answer };
}

test("Settings show the space that a card's copy takes, and delete it", async ({ app }) => {
  const { page } = app;
  const { answer } = await askToDelete(app);
  await expect(page.getByText("A copy will be saved")).toBeVisible();
  await app.allow();
  await answer;
  await app.navigateTo("Settings");
  await expect(page.getByRole("listitem").filter({ hasText: "Space used" })).toContainText(/\d KiB/);
  await expectNoViolation(app, "saved files");
  await app.getButton("Delete saved files").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await app.navigateTo("History");
  await expect(page.getByText("rm notes.md")).toBeVisible();
  await expect(app.getButton("Restore all…")).toBeHidden();
});

test("a project that is left out gets no copy, and its card says so", async ({ app }) => {
  const { page } = app;
  await app.navigateTo("Settings");
  const input = page.getByLabel("Projects to leave out");
  await input.fill("shop");
  await input.press("Enter");
  await expect(page.getByRole("alert")).toContainText("whole path");
  await input.fill("~/shop");
  await input.press("Enter");
  await expect(app.getButton("Remove ~/shop")).toBeVisible();
  const { answer } = await askToDelete(app);
  await expect(page.getByText("Settings leave this project out")).toBeVisible();
  await app.allow();
  await answer;
  expect(existsSync(join(app.dataDirectory, "snapshots", "keys.json"))).toBe(false);
});

test("clearing history deletes the saved files too", async ({ app }) => {
  const { answer } = await askToDelete(app);
  await app.allow();
  await answer;
  const directory = join(app.dataDirectory, "snapshots");
  const packNames = readdirSync(directory).filter((name) => name.endsWith(".pack"));
  expect(packNames).not.toEqual([]);
  await app.navigateTo("History");
  await app.getButton("Clear…").click();
  await expect(app.page.getByLabel("Delete saved files too")).toBeChecked();
  await app.getButton("Clear history").click();
  await expect.poll(() => packNames.filter((name) => existsSync(join(directory, name)))).toEqual([]);
});

test("the first start after an upgrade says that copies are kept, and no later one", async ({
  stopped: app,
}) => {
  cpSync(join(ROOT, "test/fixtures/version-5/data"), app.dataDirectory, { recursive: true });
  await app.launch();
  await expect(app.page.getByText("now keeps encrypted copies")).toContainText("for 7 days");
  await app.quit();
  await app.launch();
  await expect(app.page.getByText("now keeps encrypted copies")).toBeHidden();
});
