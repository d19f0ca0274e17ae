import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ELECTRON, expect, ROOT, SANDBOX_FLAGS, test } from "./harness.ts";

test("a caller that disconnects removes its request, and an emptied queue hides the window", async ({
  app,
}) => {
  const asked = app.runCli(["ask", "echo leaving"]);
  await app.expectWaiting(1);
  asked.child.kill("SIGKILL");
  await app.expectWaiting(0);
  // A focused window first shows the outcome for 8 seconds.
  await expect.poll(() => app.isVisible(), { timeout: 15_000 }).toBe(false);
});

test("V8 accepts the build's code caches in the app's main process", async ({ app }) => {
  const directory = join(ROOT, "dist", "main");
  const cacheNames = readdirSync(directory).filter((name) => name.endsWith(".cache"));
  const chunks = cacheNames.map((name) => ({
    source: readFileSync(join(directory, name.replace(/(?<=\.cjs)\..*/, "")), "latin1"),
    cachePath: join(directory, name),
  }));
  const rejections = await app.electron.evaluate((_electron, cachedChunks) => {
    const { Script } = process.getBuiltinModule("node:vm");
    return cachedChunks.map(({ source, cachePath }) => {
      const cachedData = process.getBuiltinModule("node:fs").readFileSync(cachePath);
      const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
      return new Script(code, { cachedData }).cachedDataRejected;
    });
  }, chunks);
  expect([...new Set(rejections)]).toEqual([false]);
});

test("a timeout counts down, and never allows", async ({ app }) => {
  const { answer } = app.ask({ command: "echo late", timeoutMs: 3500 });
  const readTimer = () => app.page.getByRole("timer").innerText();
  const firstText = await readTimer();
  expect(firstText).toMatch(/Times out in 0:0[2-4]/);
  // Playwright's default interval grows to a second, and can miss a value.
  await expect.poll(readTimer, { intervals: [50] }).not.toBe(firstText);
  expect(await answer).toEqual({
    id: expect.any(String),
    decision: "deny",
    by: "timeout",
    reason: expect.any(String),
  });
  expect(await app.runCli(["ask", "--timeout", "0.1", "echo late"])).toMatchObject({ status: 3, stdout: "" });
});

for (const ending of ["quit", "kill"] as const) {
  test(`${ending} allows no pending request, and the app restarts`, async ({ app }) => {
    const callers = [app.runCli(["ask", "echo one"]), app.runCli(["run", "touch marker"])];
    await app.expectWaiting(2);
    // A request gets its history row once the disk has been read for it.
    for (const command of ["echo one", "touch marker"]) {
      await app.page.getByRole("option").filter({ hasText: command }).click();
      await expect(app.requestText).toHaveText(command);
      await app.waitForCard();
    }
    await app[ending]();
    expect(await Promise.all(callers)).toMatchObject([
      { status: 3, stdout: "", stderr: expect.stringContaining("Not allowed") },
      { status: 126 },
    ]);
    expect(existsSync(join(app.projectDirectory, "marker"))).toBe(false);
    expect(existsSync(app.socket)).toBe(ending === "kill");

    await app.launch();
    await app.navigateTo("History");
    await expect(app.page.locator(".ending")).toHaveText([/Interrupted/, /Interrupted/]);
  });
}

test("killing the renderer loses no pending request", async ({ app }) => {
  const { answer } = app.ask("echo survivor");
  await expect(app.requestText).toBeVisible();
  const replacement = app.electron.waitForEvent("window");
  process.kill(
    await app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
    ),
    "SIGKILL",
  );
  app.page = await replacement;
  await expect(app.requestText).toHaveText("echo survivor");
  await app.allow();
  expect((await answer).command).toBe("echo survivor");
});

test("closing the window or pressing Escape resolves no request", async ({ app }) => {
  const first = app.ask("echo first");
  await expect(app.requestText).toBeVisible();
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
  await expect.poll(() => app.isVisible()).toBe(false);
  await app.navigateTo("Requests");
  await app.page.keyboard.press("Escape");
  await expect.poll(() => app.isVisible()).toBe(false);

  app.ask("echo second");
  await expect(app.requestText).toHaveText("echo second");
  await app.expectWaiting(2);
  expect(first.isAnswered).toBe(false);
});

test("an idle window is destroyed, and recreated for the next request", async ({ stopped }) => {
  const app = await stopped.launch({ env: { PLAINSIGHT_IDLE_MS: "200" } });
  await Promise.all([app.page.waitForEvent("close"), app.page.keyboard.down("Escape")]);
  const { answer } = app.ask("echo again");
  await app.waitForWindow();
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("a second start shows the first one's window and leaves its queue alone", async ({ stopped }) => {
  const app = await stopped.launch({ hidden: true });
  expect(await app.isVisible()).toBe(false);
  expect((await app.exec([ELECTRON, ROOT, ...SANDBOX_FLAGS])).status).toBe(0);
  await app.waitForWindow();
  const { answer } = app.ask("echo still here");
  // The CLI's detached process must find this instance before it quits, or that process would keep running.
  const secondInstance = app.electron.evaluate(
    (electron) => new Promise<void>((resolve) => electron.app.once("second-instance", () => resolve())),
  );
  expect((await app.runCli([])).stdout).toContain("already running");
  await secondInstance;
  await app.allow();
  expect((await answer).decision).toBe("allow");
});

test("with no app, ask and run refuse and say how to start it", async ({ stopped }) => {
  const stderr = expect.stringMatching(/not running.*Start it with `plainsight`/);
  expect(await stopped.runCli(["ask", "ls"])).toMatchObject({ status: 3, stdout: "", stderr });
  expect(await stopped.runCli(["run", "echo ran"])).toMatchObject({ status: 126, stdout: "", stderr });
});

test("a socket path that is too long is a clear error, from the app and from the CLI", async ({
  stopped,
}) => {
  stopped.env.PLAINSIGHT_HOME = join(stopped.home, "long".repeat(30));
  const stderr = expect.stringMatching(/socket path is too long.*PLAINSIGHT_HOME/);
  expect(await stopped.exec([ELECTRON, ROOT, ...SANDBOX_FLAGS])).toMatchObject({ status: 1, stderr });
  expect(await stopped.runCli(["ask", "ls"])).toMatchObject({ status: 3, stderr });
});
