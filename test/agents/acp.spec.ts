import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AcpEditor, INITIALIZE_PARAMS } from "../e2e/acp-editor.ts";
import { type App, CLI } from "../e2e/harness.ts";
import { ACP_DRIVERS, type AcpDriver } from "./acp-drivers.ts";
import { DRIVERS } from "./drivers.ts";
import { type ModelScript, startMockModel, type ToolCall } from "./mock-model.ts";
import {
  test as base,
  ESCAPED,
  expect,
  expectMarker,
  getAgentExecutable,
  listEndings,
  MARKER,
  writeSettings,
} from "./session.ts";
import { killProcessesWithVariable } from "./terminal.ts";

const test = base.extend({
  /** Starts the agent `id` behind the proxy, and sends a prompt for which its model makes `calls`. */
  startTurn: async ({ stopped: app }, use) => {
    const cleanups = [];
    await use(
      async (
        id: string | AcpDriver,
        calls: ToolCall | ModelScript,
        connectArgs?: string[],
        format = "v1",
      ) => {
        const driver = typeof id === "string" ? ACP_DRIVERS[id] : id;
        const model = await startMockModel([calls].flat());
        writeSettings(app.home, driver.files(model.url, app.projectDirectory));
        if (connectArgs) expect((await app.runCli(["connect", ...connectArgs, "--yes"])).status).toBe(0);
        const env = { ...app.env, SHELL: "/bin/bash", TEST_EDITOR: app.home, ...driver.env(model.url) };
        const command = [process.execPath, CLI, "acp", "--", ...driver.command];
        const editor = new AcpEditor(command, { cwd: app.projectDirectory, env });
        cleanups.push(model.close, () => editor.close());
        const sessionId = await editor.startSession(app.projectDirectory, INITIALIZE_PARAMS[format]);
        return { editor, sessionId, turn: editor.sendPrompt(sessionId, "go") };
      },
    );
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
    await app.answerByButton("Deny");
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
    await app.answerByButton(/^Answer in (?:editor|terminal)/);
    await answerInEditor(editor);
    await turn;
    await expectMarker(app);
    expect((await app.invokeAction("searchHistory", { filter: {} })).entries).toHaveLength(1);
    expect((await app.invokeAction("start")).sessions).toHaveLength(1);
  });
}

for (const [mode, { createShellCall }] of Object.entries({
  "read-only": DRIVERS.codex,
  "agent-full-access": DRIVERS.codex.selfApproving,
})) {
  test(`codex over ACP in ${mode} mode, watched: a flagged call makes one card`, async ({
    app,
    agent,
    startTurn,
  }) => {
    // Hooks can be trusted only in its terminal.
    const terminalSession = await agent("codex", []);
    const configPath = ".codex/config.toml";
    const readTrustRecords = () =>
      /^\[hooks\.state[^]*/m.exec(readFileSync(join(app.home, configPath), "utf8"))?.[0];
    await expect.poll(readTrustRecords).toContain("pre_tool_use");
    const trustRecords = readTrustRecords();
    // What that session leaves behind would make a second thread call the model.
    terminalSession.close();
    rmSync(join(app.home, ".codex"), { recursive: true, maxRetries: 5 });
    const driver: AcpDriver = {
      ...ACP_DRIVERS.codex,
      env: (model) => ({ ...ACP_DRIVERS.codex.env(model), INITIAL_AGENT_MODE: mode }),
      files: (...args) => ({
        [configPath]: `${DRIVERS.codex.files(...args)[configPath]}\n${trustRecords}`,
      }),
    };
    const { editor, turn } = await startTurn(driver, createReplies(createShellCall(`touch ${MARKER}`)), [
      "codex",
    ]);
    await expect(app.requestText).toContainText(ESCAPED);
    await expect(app.getButton(/^Answer in/)).toHaveCount(0);
    await app.allow();
    await turn;
    await expectMarker(app);
    expect(editor.permissionRequests).toEqual([]);
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}

for (const mode of ["default", "yolo"]) {
  test(`qwen over ACP in ${mode} mode, watched: a flagged call makes one card`, async ({
    app,
    startTurn,
  }) => {
    const command = [getAgentExecutable("qwen"), "--acp", "--approval-mode", mode];
    const driver = { ...DRIVERS.qwen, name: "Qwen Code", command };
    const { editor, turn } = await startTurn(driver, driver.createShellCall(`touch ${MARKER}`), ["qwen"]);
    await expect(app.requestText).toContainText(ESCAPED);
    await app.allow();
    await turn;
    await expectMarker(app);
    expect(editor.permissionRequests).toEqual([]);
    expect(await listEndings(app)).toEqual(["allowed by user"]);
  });
}

const UNKNOWN_DIRECTORY = "that this acts in is not known";
const DENY_RULE = { effect: "deny", kind: "command", text: "touch denied", reason: "" };
const { claude, codex } = ACP_DRIVERS;
const SUBAGENT_CALL = {
  name: "Agent",
  input: { description: "Help", prompt: "go", subagent_type: "general-purpose", run_in_background: false },
};

/** One reply for each of `steps`. A string is a command of Claude's, and `undefined` ends a subagent. */
function createReplies(...steps: (string | ToolCall | undefined)[]): ModelScript {
  const buildReply = (body: string): ToolCall[] => {
    // Codex also asks its model for a title, once.
    const step = body.includes('"type":"json_schema"') ? undefined : steps.shift();
    return step ? [typeof step === "string" ? claude.createShellCall(step) : step] : [];
  };
  return Array.from({ length: steps.length + 1 }, () => buildReply);
}

/** Expects a card for `command` in the project's `subdirectory`, or in an unknown directory. */
async function expectCard(app: App, command: string, subdirectory: string | undefined): Promise<void> {
  await expect(app.requestText).toContainText(command);
  await expect(app.page.getByText(UNKNOWN_DIRECTORY)).toHaveCount(subdirectory === undefined ? 1 : 0);
  const directory = app.page.getByText(join(app.projectDirectory, subdirectory ?? ""), { exact: true });
  await expect(directory).toHaveCount(subdirectory === undefined ? 0 : 1);
}

for (const [setup, connectArgs] of Object.entries({
  "no hooks": undefined,
  hooks: ["claude-code"],
  "hooks and no watch": ["claude-code", "--no-watch"],
})) {
  test(`claude over ACP with ${setup}: a rule does not follow a cd that Claude approved itself`, async ({
    app,
    startTurn,
  }) => {
    mkdirSync(join(app.projectDirectory, "docs"));
    const replies = createReplies("touch marker", "touch marker", "cd docs", "touch marker");
    const { turn } = await startTurn("claude", replies, connectArgs);
    await expectCard(app, "touch marker", "");
    await app.saveRule("Exactly this command");
    await expectCard(app, "touch marker", connectArgs && "docs");
    await app.allow();
    await turn;
    expect(existsSync(join(app.projectDirectory, "docs", "marker"))).toBe(true);
    const { entries } = await app.invokeAction("searchHistory", { filter: {} });
    const isWatched = setup === "hooks";
    expect(entries.map(({ ending }) => ending)).toEqual([
      "allowed",
      ...(isWatched ? ["unasked"] : []),
      "allowed",
      "allowed",
    ]);
  });

  test(`claude over ACP with ${setup}: a pushd moves the shell only if it is allowed`, async ({
    app,
    startTurn,
  }) => {
    mkdirSync(join(app.projectDirectory, "docs"));
    const replies = createReplies("pushd docs && touch a", "pushd docs && touch b", "touch c");
    const { turn } = await startTurn("claude", replies, connectArgs);
    await expectCard(app, "touch a", "");
    await app.answerByButton("Deny");
    await expectCard(app, "touch b", "");
    await app.allow();
    await expectCard(app, "touch c", connectArgs && "docs");
    await app.allow();
    await turn;
    expect(existsSync(join(app.projectDirectory, "docs", "c"))).toBe(true);
  });
}

for (const [format, connectArgs, expectedDirectories] of [
  ["v1", undefined, ["", "docs"]],
  ["v2", undefined, ["", "docs"]],
  ["air", undefined, [undefined, undefined]],
  ["air", ["claude-code"], ["", "docs"]],
] as const) {
  test(`claude over ACP ${format}${connectArgs ? " with hooks" : ""}: a subagent's directory is true or unknown`, async ({
    app,
    startTurn,
  }) => {
    mkdirSync(join(app.projectDirectory, "docs"));
    const replies = createReplies(SUBAGENT_CALL, "touch a", undefined, "cd docs", SUBAGENT_CALL, "touch b");
    await startTurn("claude", replies, connectArgs, format);
    await expectCard(app, "touch a", expectedDirectories[0]);
    await app.allow();
    await expectCard(app, "touch b", expectedDirectories[1]);
    await app.allow();
    await expect.poll(() => existsSync(join(app.projectDirectory, "docs", "b"))).toBe(true);
  });
}

for (const format of Object.keys(INITIALIZE_PARAMS)) {
  for (const id of ["claude", "codex"]) {
    test(`${id} over ACP ${format}: edits show their text, and deny rules and session states apply`, async ({
      app,
      startTurn,
    }) => {
      const driver = ACP_DRIVERS[id];
      const [newPath, oldPath] = ["new é.sh", "a.txt"].map((name) => join(app.projectDirectory, name));
      writeFileSync(oldPath, "one\ntwo\n");
      await app.invokeAction("saveRestriction", DENY_RULE);
      const patch = "*** Update File: a.txt\n*** Move to: b.txt\n@@\n-two\n+three";
      const editCalls =
        id === "codex"
          ? [
              {
                name: "exec_command",
                input: { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n${patch}\n*** End Patch\nEOF` },
              },
            ]
          : [
              { name: "Read", input: { file_path: oldPath } },
              { name: "Edit", input: { file_path: oldPath, old_string: "two", new_string: "three" } },
            ];
      const replies = createReplies(
        driver.write(newPath, "echo first\n"),
        ...editCalls,
        driver.createShellCall("touch denied"),
      );
      const { editor } = await startTurn(id, replies, undefined, format);
      await expect(app.requestText).toContainText(/Create new é\.sh.*echo first/);
      await app.allow();
      await expect(app.requestText).toContainText(
        id === "codex" ? /a\.txt.*b\.txt.*one.*two.*three/ : /Edit a\.txt.*one.*two.*three/,
      );
      const listSessions = async () => (await app.invokeAction("start")).sessions;
      await app.allow();
      await expect
        .poll(listSessions)
        .toMatchObject([{ agent: driver.name, state: id === "codex" ? "idle" : "finished" }]);
      expect(readFileSync(newPath, "utf8")).toBe("echo first\n");
      expect(existsSync(join(app.projectDirectory, "denied"))).toBe(false);
      expect(editor.permissionRequests).toEqual([]);
    });
  }

  test(`codex over ACP ${format}: smart mode and rules see the command inside bash -lc`, async ({
    app,
    startTurn,
  }) => {
    await app.invokeAction("changeSettings", { smartMode: true });
    writeFileSync(join(app.projectDirectory, "a.txt"), "one\n");
    const quoted = `touch "it's" 'a $b!'`;
    const commands = ["cat a.txt", quoted, quoted, "touch last"];
    await startTurn("codex", createReplies(...commands.map(codex.createShellCall)), undefined, format);
    await expect(app.requestText).toContainText(quoted);
    await expect(app.requestText).not.toContainText("bash");
    await app.saveRule("Exactly this command");
    await expect(app.requestText).toContainText("touch last");
    expect(existsSync(join(app.projectDirectory, "a $b!"))).toBe(true);
    const { entries } = await app.invokeAction("searchHistory", { filter: {} });
    expect(entries.filter(({ by }) => by === "rule").map(({ text }) => text)).toEqual([quoted, "cat a.txt"]);
  });
}

test("claude over ACP: its terminal login shows its prompt", async ({ terminal }) => {
  const command = [process.execPath, CLI, "acp", "--", ...claude.command, "--cli", "auth", "login"];
  await expect.poll(terminal(command, { BROWSER: "true" }).getScreen).toContain("Paste code here");
});
