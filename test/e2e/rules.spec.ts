import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, test } from "./harness.ts";

/** Sends a request and returns its `by`: `rule` if it is auto-approved, otherwise `timeout`. */
async function getDecisionSource(app: App, body: string | object, socket?: string) {
  const fields = typeof body === "string" ? { command: body } : body;
  return (await app.ask({ ...fields, timeoutMs: 1200 }, socket).answer).by;
}

test("an exact rule allows the same bytes in the same directory, until it is revoked", async ({ app }) => {
  const { answer } = app.ask("make test");
  await app.saveRule("Exactly this command");
  expect(await answer).toMatchObject({ decision: "allow", by: "user" });
  expect(await app.ask("make test").answer).toMatchObject({
    decision: "allow",
    by: "rule",
    command: "make test",
  });
  for (const other of [
    { command: "make  test" },
    { agent: "copilot" },
    { cwd: app.home },
    { env: { A: "1" } },
    { language: "python" },
  ]) {
    expect(await getDecisionSource(app, { command: "make test", ...other })).toBe("timeout");
  }
  expect(await getDecisionSource(app, "make test", app.remoteSocket)).toBe("timeout");

  await app.navigateTo("Rules");
  await expect(app.page.getByRole("listitem")).toHaveText(
    /make test.*every local agent but Copilot CLI in .*shop.*Used 1 time, last on/,
  );
  await app.getButton("Revoke").click();
  await expect(app.page.getByText("No rules yet")).toBeVisible();
  expect(await getDecisionSource(app, "make test")).toBe("timeout");
});

test("a similar rule is shown before it is saved, and offers to allow matching pending requests", async ({
  app,
}) => {
  app.ask("ls -l src");
  await expect(app.requestText).toBeVisible();
  const covered = app.ask("ls docs");
  const other = app.ask("ls -l /etc");
  await app.expectWaiting(3);
  await app.getButton("Always allow…").click();
  await app.page.getByLabel("Commands like this").check();
  await expect(app.page.getByRole("dialog")).toContainText("Read this project's files and history");
  await app.page.keyboard.press("Escape");
  await app.saveRule("Commands like this");

  await expect(app.page.getByText("also covers 1 waiting request.")).toBeVisible();
  expect(covered.isAnswered).toBe(false);
  await app.getButton("Apply the rule").click();
  expect(await covered.answer).toMatchObject({ decision: "allow", by: "rule" });
  await expect(app.requestText).toHaveText("ls -l /etc");
  expect(other.isAnswered).toBe(false);
});

test("a session rule ends with its session", async ({ app }) => {
  app.ask({ command: "make test", session: "one" });
  await app.saveRule("Exactly this command", { sessionOnly: true });
  expect(await getDecisionSource(app, { command: "make test", session: "one" })).toBe("rule");
  expect(await getDecisionSource(app, { command: "make test", session: "two" })).toBe("timeout");
  expect(await getDecisionSource(app, "make test")).toBe("timeout");
});

test("no file that the app wrote holds a secret that was shown, saved and allowed", async ({ app }) => {
  const secret = "demo0000fake1111value2222";
  const variable = "demo3333fake4444value5555";
  const body = {
    command: `curl -u me:${secret} https://api.example`,
    env: { API_TOKEN: variable },
    description: `Use ${secret}`,
  };
  app.ask(body);
  await app.getButton("Show masked values").click();
  await expect(app.requestText).toContainText(secret);
  await app.saveRule("Exactly this command");
  expect(await getDecisionSource(app, body)).toBe("rule");
  app.ask({ ...body, command: body.command.replace("me:", "you:") });
  await app.deny(`Not with ${secret}`);

  for (const appState of ["running", "stopped"]) {
    if (appState === "stopped") await app.quit();
    const files = readdirSync(app.home, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    expect(files.map(({ name }) => name)).toContain("plainsight.db");
    const leaks = files.filter((file) => {
      const bytes = readFileSync(join(file.parentPath, file.name));
      return [secret, variable].some((value) => bytes.includes(value) || bytes.includes(value, 0, "utf16le"));
    });
    expect(leaks).toEqual([]);
    for (const { name } of files.filter(({ parentPath }) => parentPath === app.dataDirectory)) {
      expect([name, statSync(join(app.dataDirectory, name)).mode & 0o077]).toEqual([name, 0]);
    }
  }
});

test("smart mode is off at first, and then allows only reading inside the project", async ({ app }) => {
  for (const name of ["notes.txt", ".env"]) writeFileSync(join(app.projectDirectory, name), "x");
  writeFileSync(join(app.home, "outside.txt"), "x");
  symlinkSync(join(app.home, "outside.txt"), join(app.projectDirectory, "link.txt"));
  expect(await getDecisionSource(app, "cat notes.txt")).toBe("timeout");
  await app.navigateTo("Settings");
  await app.page.getByLabel("Smart mode").check();
  await expect.poll(() => getDecisionSource(app, "cat notes.txt | wc -l")).toBe("rule");
  for (const command of [
    "cat .env",
    "cat link.txt",
    "cat ../outside.txt",
    "touch notes.txt",
    "cat notes.txt > copy.txt",
  ]) {
    expect([command, await getDecisionSource(app, command)]).toEqual([command, "timeout"]);
  }
});

test("a command that was allowed many times is suggested as a rule", async ({ app }) => {
  for (let attempt = 0; attempt < 5; attempt++) {
    app.ask("npm run lint");
    await app.allow();
  }
  await app.navigateTo("Rules");
  await expect(app.page.getByRole("listitem")).toHaveText(/npm run lint.*5 times/);
  await app.getButton("Save rule").click();
  await expect(app.getButton("Revoke")).toBeVisible();
  expect(await getDecisionSource(app, "npm run lint")).toBe("rule");
});
