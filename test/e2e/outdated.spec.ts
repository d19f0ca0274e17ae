import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("an outdated install is flagged, and one click updates it and keeps its option", async ({
  app,
}, info) => {
  await app.runCli(["connect", "hermes", "--yes"]);
  await app.runCli(["connect", "claude-code", "--yes", "--no-watch"]);
  appendFileSync(join(app.home, ".hermes/plugins/plainsight/__init__.py"), "# another version\n");
  const path = join(app.home, ".claude/settings.json");
  const expected = readFileSync(path, "utf8");
  writeFileSync(path, expected.replace("86400", "600"));
  expect((await app.runCli(["doctor"])).stdout).toMatch(
    /^note +Hermes.*outdated.*plainsight connect hermes/m,
  );

  await app.navigateTo("Agents");
  await expect(app.page.getByText("Outdated")).toHaveCount(2);
  await app.page.screenshot({ path: info.outputPath("outdated.png") });
  for (const name of ["Hermes Agent", "Claude Code"]) {
    await app.getButton(`Update ${name}`).click();
    await expect(app.page.getByRole("dialog")).toContainText("Restart");
    await app.getButton("Done").click();
  }
  await expect(app.page.getByText("Outdated")).toHaveCount(0);
  expect(readFileSync(path, "utf8")).toBe(expected);
});

test("doctor and the Agents page report a Hermes profile that is not connected", async ({ app }) => {
  await app.runCli(["connect", "hermes", "--yes"]);
  mkdirSync(join(app.home, ".hermes/profiles/work"), { recursive: true });
  writeFileSync(join(app.home, ".hermes/active_profile"), "work\n");
  expect((await app.runCli(["doctor"])).stdout).toMatch(/^FAIL +Hermes.*active profile.*profiles\/work/m);
  await app.navigateTo("Agents");
  await expect(app.page.getByText("not in the active one")).toBeVisible();
});
