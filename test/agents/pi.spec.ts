// Pi has no prompt of its own, so it is not among the `DRIVERS`, whose shared specs expect one.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App } from "../e2e/harness.ts";
import { ALL_DRIVERS } from "./drivers.ts";
import { DONE, type MockModel, type ToolCall } from "./mock-model.ts";
import { ESCAPED, expect, expectMarker, MARKER, test as base, writeSettings } from "./session.ts";
import type { Terminal } from "./terminal.ts";

const PROMPT = /Allow this bash call\?/;
const { createShellCall } = ALL_DRIVERS.pi;
const FLAGGED_CALL = createShellCall(`touch ${MARKER}`);

type StartPi = (
  calls: ToolCall[],
  options?: { flags?: string[]; args?: string[] },
) => Promise<Terminal & Pick<MockModel, "getToolResults">>;

const test = base.extend<{ startPi: StartPi }>({
  startPi: ({ agent }, use) =>
    use((calls, { flags = [], args = [] } = {}) =>
      agent("pi", calls, { connect: flags, args: [...args, ...ALL_DRIVERS.pi.args] }),
    ),
});

async function handBack(app: App): Promise<void> {
  await app.expectWaiting(1);
  await app.answerByButton(/^Answer in terminal$/);
}

function getSessionItems({ page }: App) {
  return page.getByRole("list", { name: "Sessions" }).getByRole("listitem");
}

test.describe("pi", () => {
  test("only a flagged command gets a card, and Allow runs its exact bytes", async ({ app, startPi }) => {
    const pi = await startPi([createShellCall("touch plain"), FLAGGED_CALL]);
    await expect(app.requestText).toContainText(`touch ${ESCAPED}`);
    await expect(app.page.locator("#asks")).toContainText("Pi asks to run a command");
    expect(readdirSync(app.projectDirectory)).not.toContain(MARKER);
    await app.allow();
    await expect.poll(pi.getScreen).toContain(DONE);
    expect(readdirSync(app.projectDirectory).sort()).toEqual([MARKER, "plain"]);
    expect((await app.runCli(["doctor"])).stdout).toMatch(/^ok +Pi /m);
  });

  test("Deny runs nothing, and its reason reaches the model", async ({ app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL]);
    await app.expectWaiting(1);
    await app.deny("use the other directory");
    await expect.poll(pi.getToolResults).toContain("use the other directory");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });

  test("Deny and stop ends the turn, and blocks the later calls of its batch", async ({ app, startPi }) => {
    const pi = await startPi([
      createShellCall("touch earlier"),
      FLAGGED_CALL,
      createShellCall("touch later"),
    ]);
    await app.expectWaiting(1);
    await app.answerByButton("Deny and stop");
    await expect.poll(pi.getScreen).toMatch(/aborted/i);
    await app.navigateTo("Requests");
    await expect(getSessionItems(app)).toContainText(["Idle"]);
    expect(pi.getToolResults()).toBe("");
    expect(readdirSync(app.projectDirectory)).toEqual(["earlier"]);
  });

  test("an edit shows the diff of Pi's own loose match", async ({ app, startPi }) => {
    const path = join(app.projectDirectory, "note");
    writeFileSync(path, "say \u201chello\u201d \ufb01rst\nsecond\n");
    const edits = [
      { oldText: '"hello"', newText: "second" },
      { oldText: "second", newText: MARKER },
    ];
    const pi = await startPi([{ name: "edit", input: { path: "note", edits } }]);
    await expect(app.requestText).toContainText(ESCAPED);
    await expect(app.requestText).toContainText("say second first");
    expect(readFileSync(path, "utf8")).toContain("hello");
    await app.allow();
    await expect.poll(pi.getToolResults).not.toBe("");
    expect(readFileSync(path, "utf8")).toBe(`say second first\n${MARKER}\n`);
  });

  test("a write to the extension gets a card", async ({ app, startPi }) => {
    const input = { path: "~/.pi/agent/extensions/plainsight.ts", content: "// replaced\n" };
    const pi = await startPi([{ name: "write", input }]);
    await expect(app.page.locator("#asks")).toContainText("asks to change files");
    await app.deny("keep it");
    await expect.poll(pi.getToolResults).toContain("keep it");
    expect(readFileSync(join(app.home, input.path.slice(2)), "utf8")).toContain("plainsight connect pi");
  });

  test("a read of Pi's credentials gets a card", async ({ app, startPi }) => {
    await startPi([{ name: "read", input: { path: "~/.pi/agent/auth.json" } }]);
    await expect(app.requestText).toContainText("auth.json");
  });

  test("doctor notes a setting that keeps Pi from loading the extension", async ({ app, startPi }) => {
    writeSettings(app.home, { ".pi/agent/settings.json": { extensions: ["-extensions/plainsight.ts"] } });
    await startPi([FLAGGED_CALL]);
    await expectMarker(app);
    expect((await app.runCli(["doctor"])).stdout).toMatch(/^note +Pi .*"extensions"/m);
  });

  test("Esc withdraws the card and runs nothing", async ({ app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL]);
    await app.expectWaiting(1);
    pi.press("Escape");
    await app.expectWaiting(0);
    await expect.poll(pi.getScreen).toMatch(/aborted/i);
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });

  test("Answer in terminal asks in Pi with sanitized text", async ({ app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL]);
    await handBack(app);
    await expect.poll(pi.getScreen).toMatch(PROMPT);
    expect(pi.getScreen()).toContain(`touch ${ESCAPED}`);
    expect(readdirSync(app.projectDirectory)).toEqual([]);
    pi.press("Down", "Enter");
    await expectMarker(app);
  });

  test("Answer in terminal blocks the call if Pi has no UI", async ({ app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL], { args: ["--print"] });
    await handBack(app);
    await expect.poll(pi.getToolResults).toContain("no UI");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });

  test("a waiting call is asked about in Pi if the app crashes", async ({ app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL]);
    await app.expectWaiting(1);
    await app.kill();
    await expect.poll(pi.getScreen).toMatch(PROMPT);
    pi.press("Enter");
    await expect.poll(pi.getToolResults).toContain("denied this in the terminal");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });

  test("a call whose payload exceeds 13 MiB is blocked", async ({ app, startPi }) => {
    const input = { path: "large", content: "a".repeat(14 * 1024 * 1024) };
    const pi = await startPi([{ name: "write", input }], { args: ["--print"] });
    await expect
      .poll(pi.getToolResults, { timeout: 60_000 })
      .toContain("Plainsight could not check this call");
    expect(readdirSync(app.projectDirectory)).toEqual([]);
  });

  test("with the app down, a call runs as without Plainsight", async ({ stopped: app, startPi }) => {
    const pi = await startPi([FLAGGED_CALL]);
    await expect.poll(pi.getScreen).toContain(DONE);
    expect(readdirSync(app.projectDirectory)).toEqual([MARKER]);
  });

  test("with --all, a session is listed from its prompt to its exit", async ({ app, startPi }) => {
    const pi = await startPi([createShellCall("touch plain")], {
      flags: ["--all"],
      args: ["--name", "Tidy up"],
    });
    await expect(app.page.locator(".caller")).toContainText("Task: go");
    await handBack(app);
    await app.navigateTo("Requests");
    await expect(getSessionItems(app)).toContainText([/Pi.*shop.*Tidy up.*Waiting in its terminal/]);
    await expect.poll(pi.getScreen).toMatch(PROMPT);
    pi.press("Down", "Enter");
    await expect(getSessionItems(app)).toContainText(["Finished"]);
    pi.press("C-d");
    await expect(getSessionItems(app)).toHaveCount(0);
  });
});
