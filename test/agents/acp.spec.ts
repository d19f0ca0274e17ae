import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AcpEditor } from "../e2e/acp-editor.ts";
import { clickUntilAnswered } from "../e2e/dialogs.ts";
import { CLI } from "../e2e/harness.ts";
import { ACP_DRIVERS } from "./acp-drivers.ts";
import { startMockModel, type ToolCall } from "./mock-model.ts";
import { test as base, ESCAPED, expect, expectMarker, MARKER, writeSettings } from "./session.ts";
import { killProcessesWithVariable } from "./terminal.ts";

const test = base.extend({
  /** Starts the agent `id` behind the proxy, and sends a prompt for which its model makes `call`. */
  startTurn: async ({ stopped: app }, use) => {
    const cleanups = [];
    await use(async (id: string, call: ToolCall, connectArgs?: string[]) => {
      const driver = ACP_DRIVERS[id];
      const model = await startMockModel([call]);
      writeSettings(app.home, driver.files(model.url, app.projectDirectory));
      if (connectArgs) expect((await app.runCli(["connect", ...connectArgs, "--yes"])).status).toBe(0);
      const env = { ...app.env, SHELL: "/bin/bash", TEST_EDITOR: app.home, ...driver.env(model.url) };
      const command = [process.execPath, CLI, "acp", "--", ...driver.command];
      const editor = new AcpEditor(command, { cwd: app.projectDirectory, env });
      cleanups.push(model.close, () => editor.close());
      const sessionId = await editor.startSession(app.projectDirectory);
      return { editor, sessionId, turn: editor.sendPrompt(sessionId, "go") };
    });
    for (const cleanUp of cleanups) await cleanUp();
    killProcessesWithVariable(`TEST_EDITOR=${app.home}`);
  },
});

async function answerInEditor(editor: AcpEditor): Promise<void> {
  await expect.poll(() => editor.permissionRequests.length).toBe(1);
  editor.selectOption(editor.permissionRequests[0], "allow_once");
}

for (const [id, driver] of Object.entries(ACP_DRIVERS)) {
  const touchCall = driver.createShellCall(`touch ${MARKER}`);

  test(`${id} over ACP: an allow runs the exact bytes, and the session is listed`, async ({
    app,
    startTurn,
  }) => {
    const { editor, turn } = await startTurn(id, touchCall);
    await expect(app.requestText).toContainText(ESCAPED);
    await expect(app.page.locator("#asks")).toContainText(`${driver.name} asks to run a command`);
    await expect(app.page.getByText("the agent’s own rendering")).toHaveCount(id === "gemini" ? 1 : 0);
    await app.allow();
    await expectMarker(app);
    await turn;
    expect(editor.permissionRequests).toEqual([]);
    const listSessions = async () => (await app.invokeAction("start")).sessions;
    await expect.poll(listSessions).toMatchObject([{ agent: driver.name, state: "finished", prompt: "go" }]);
    await editor.close();
    await expect.poll(listSessions).toEqual([]);
  });

  test(`${id} over ACP: a denial runs nothing`, async ({ app, startTurn }) => {
    const { turn } = await startTurn(id, touchCall);
    await clickUntilAnswered(app, "Deny");
    await turn;
    expect(existsSync(join(app.projectDirectory, MARKER))).toBe(false);
  });

  test(`${id} over ACP: an edit is a diff`, async ({ app, startTurn }) => {
    const path = join(app.projectDirectory, "note.txt");
    const { turn } = await startTurn(id, driver.write(path, "first line\n"));
    await expect(app.requestText).toContainText(/Create note\.txt.*first line/);
    await app.allow();
    await turn;
    expect(readFileSync(path, "utf8").trim()).toBe("first line");
  });

  test(`${id} over ACP: cancelling withdraws the card`, async ({ app, startTurn }) => {
    const { editor, sessionId, turn } = await startTurn(id, touchCall);
    await app.expectWaiting(1);
    editor.sendMessage({ method: "session/cancel", params: { sessionId } });
    await app.expectWaiting(0);
    await turn;
    expect(existsSync(join(app.projectDirectory, MARKER))).toBe(false);
  });

  test(`${id} over ACP: with the app down, the editor asks`, async ({ stopped: app, startTurn }) => {
    await answerInEditor((await startTurn(id, touchCall)).editor);
    await expectMarker(app);
  });
}

for (const [id, hookId] of [
  ["claude", "claude-code"],
  ["gemini", "gemini"],
]) {
  test(`${id} over ACP, with its hooks connected too: one call makes one card`, async ({
    app,
    startTurn,
  }) => {
    const { editor, turn } = await startTurn(id, ACP_DRIVERS[id].createShellCall(`touch ${MARKER}`), [
      hookId,
    ]);
    await clickUntilAnswered(app, /^Answer in (?:editor|terminal)/);
    await answerInEditor(editor);
    await turn;
    await expectMarker(app);
    expect((await app.invokeAction("searchHistory", { filter: {} })).entries).toHaveLength(1);
    expect((await app.invokeAction("start")).sessions).toHaveLength(1);
  });
}
