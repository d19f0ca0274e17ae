import { execFileSync } from "node:child_process";
import { expectNoViolation } from "./accessibility.ts";
import { type App, expect, test } from "./harness.ts";
import { listClippedContent, setPageSize } from "./layout.ts";
import { openRestorePreview, restoreNewestEntry } from "./restore.ts";

const COMMIT = "git -c user.name=Test -c user.email=test@example.com commit -q";
const WRONG_COMMAND = "git checkout -- . && git clean -fd";

function runShell(app: App, script: string): string {
  return execFileSync("sh", ["-ec", script], { cwd: app.projectDirectory, env: app.env, encoding: "utf8" });
}

function createRepository(app: App, script: string): void {
  runShell(app, `git init -qb main; echo shop > README.md; git add .; ${COMMIT} -m First; ${script}`);
}

/** Allows `command` in the window, and runs it as its caller would. */
async function allowAndRun(app: App, command: string): Promise<void> {
  const { answer } = app.ask(command);
  await app.allow();
  expect((await answer).decision).toBe("allow");
  runShell(app, command);
}

test("a wrong Allow is restored by keyboard, and the restore is undone", async ({ app }) => {
  const { page } = app;
  createRepository(app, "echo mine >> README.md; mkdir notes; echo idea > notes/ideas.md; chmod 600 notes/*");
  await allowAndRun(app, WRONG_COMMAND);
  expect(runShell(app, "git status --short")).toBe("");

  await app.navigateTo("History");
  await app.getButton("Restore all…").press("Enter");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText(["README.md Replace", "notes/ideas.md Recreate"]);
  expect(runShell(app, "git status --short")).toBe("");
  await page.keyboard.press("Tab");
  const restoreButton = app.getButton("Restore files");
  for (
    let count = 0;
    count < 10 && !(await restoreButton.evaluate((button) => button.matches(":focus")));
    count++
  )
    await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("heading")).toHaveText("Restored 2 files");
  await page.keyboard.press("Escape");
  await expect(app.getButton("Restore all…").last()).toBeFocused();
  expect(runShell(app, "cat README.md notes/ideas.md; ls -l notes/ideas.md | cut -c1-10")).toBe(
    "shop\nmine\nidea\n-rw-------\n",
  );

  await expect(page.getByRole("listitem").first()).toHaveText(
    /Restored 2 files: README.md, notes\/ideas.md.*Restored by you/,
  );
  await app.kill();
  await app.launch();
  expect(await restoreNewestEntry(app)).toBe(2);
  await expect(app.page.getByRole("listitem").first()).toContainText(
    "Restored 1 file: README.md\nRemoved 1 file: notes/ideas.md",
  );
  expect(runShell(app, "git status --short; ls")).toBe("README.md\n");
});

test("one file is restored from its entry, and a denied call offers nothing", async ({ app }) => {
  createRepository(app, "echo a > a.txt; echo b > b.txt");
  app.ask("rm a.txt");
  await app.deny();
  await allowAndRun(app, "rm a.txt b.txt");
  await app.navigateTo("History");
  await expect(app.getButton("Restore all…")).toHaveCount(1);
  await app.getButton("Details").first().click();
  await app.getButton("Restore…").last().click();
  await expect(app.page.getByRole("dialog").getByRole("listitem")).toHaveText(["b.txt Recreate"]);
  await app.getButton("Restore files").click();
  await expect(app.page.getByRole("heading", { name: "Restored 1 file" })).toBeVisible();
  expect(runShell(app, "git status --short")).toBe("?? b.txt\n");
});

test("a deleted branch comes back with the command that its entry shows", async ({ app }) => {
  createRepository(app, `git switch -qc spike; ${COMMIT} --allow-empty -m Spike; git switch -q main`);
  const commitId = runShell(app, "git rev-parse spike");
  await allowAndRun(app, "git branch -D spike");
  const dialog = await openRestorePreview(app);
  await expect(dialog).toContainText(`The branch spike was at ${commitId.slice(0, 12)}`);
  runShell(app, await dialog.locator(".command").innerText());
  expect(runShell(app, "git rev-parse spike")).toBe(commitId);
});

test("a long list is displayed a page at a time, and can be searched and selected", async ({ app }) => {
  createRepository(app, "mkdir photos; cd photos; seq 250 | split -l 1 -a 3 -d");
  await allowAndRun(app, "rm -r photos");
  const dialog = await openRestorePreview(app);
  await expect(dialog).toContainText("250 of 250 files");
  await expect(dialog.getByRole("checkbox")).toHaveCount(100);
  await app.getButton("Select none").click();
  await dialog.getByRole("searchbox").fill("x249");
  await dialog.getByRole("checkbox").check();
  await app.getButton("Restore files").click();
  await expect(dialog.getByRole("heading")).toHaveText("Restored 1 file");
  expect(runShell(app, "cat photos/*")).toBe("250\n");
});

for (const theme of ["light", "dark"]) {
  test(`every step is accessible and fits the window in the ${theme} theme`, async ({ app }) => {
    test.slow();
    const checkScreen = async (name: string) => {
      for (const width of [320, 900]) {
        await setPageSize(app, width, 640);
        await expectNoViolation(app, `${name} at ${width}`);
        expect(await listClippedContent(app)).toEqual([]);
        await app.page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`) });
      }
    };
    await app.invokeAction("changeSettings", { theme });
    createRepository(
      app,
      `git switch -qc spike; ${COMMIT} --allow-empty -m Spike; git switch -q main; mkdir -p notes docs/meetings/2026
       echo mine | tee -a README.md ideas.md todo.md notes/a.md docs/meetings/2026/quarterly-planning-with-the-whole-team.md`,
    );
    await allowAndRun(
      app,
      "rm -r notes/a.md docs ideas.md todo.md; git checkout -- README.md; git branch -D spike",
    );
    // This caller reports no end, so changes count as the call's until the working tree has been quiet for one poll.
    await app.page.waitForTimeout(4000);
    await restoreNewestEntry(app);
    runShell(app, "sleep 0.05; echo later > ideas.md");
    const undoPreview = await openRestorePreview(app, /Restored/);
    await expect(undoPreview.getByRole("checkbox", { name: /ideas.md Changed since/ })).not.toBeChecked();
    await checkScreen("undo");
    await app.getButton("Restore files").click();
    await app.getButton("Close").click();
    runShell(app, "rmdir notes; ln -s .. notes");
    await app.getButton("Details").last().click();
    await app.getButton("Restore…").first().waitFor();
    await checkScreen("entry");
    await openRestorePreview(app, "git branch -D");
    await checkScreen("preview");
    await app.getButton("Select all").click();
    runShell(app, "echo new > todo.md");
    await app.getButton("Restore files").click();
    await expect(app.page.getByRole("dialog")).toContainText(
      /Restored 3 of 4 files.*todo.md It changed after the preview/,
    );
    await checkScreen("result");
  });
}
