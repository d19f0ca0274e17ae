import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseHookActivity } from "../../../app/agents/hooks.ts";
import { formatFinishBody, formatFinishTitle } from "../../../app/view/finish-labels.ts";
import { formatMessage } from "../../../app/view/labels.ts";
import { createShellCall, openTurnCore } from "./turn-fixture.ts";

vi.setConfig({ testTimeout: 60_000 });

const STAND_IN_LINE = "A copy was saved instead of asking you.";
const TOKEN = `ghp_${"a1B2c3D4e".repeat(4)}`;

function openReportingCore() {
  const fixture = openTurnCore();
  const reports = [];
  fixture.core.finishReports.on("reported", (report) => reports.push(report));
  /** Returns the title of each report, and its body without the session's name. */
  const listReports = async (reportCount: number) => {
    await fixture.waitForCheckpoints();
    await vi.waitFor(() => expect(reports).toHaveLength(reportCount), 20_000);
    return reports.map((report) => [
      formatFinishTitle(report).split(" ")[0],
      ...formatFinishBody(report).split("\n").slice(1),
    ]);
  };
  const finishLongTurn = async () => {
    const getTime = Date.now;
    const clock = vi.spyOn(Date, "now").mockImplementation(() => getTime() + 60_000);
    onTestFinished(() => clock.mockRestore());
    await fixture.sendHook("Stop");
  };
  return { ...fixture, listReports, finishLongTurn };
}

describe("a long turn", () => {
  test.for([
    ["touch a b; rm old", ["2 files changed, 1 deleted"]],
    ["touch a", ["1 file changed"]],
    ["rm old", ["1 file deleted"]],
    ["mv old new", ["1 file changed"]],
    ["touch a; rm a", []],
  ])("counts %s from its last checkpoint, after its session has ended", async ([script, lines]) => {
    const { sendHook, runAsUser, waitForCheckpoints, finishLongTurn, listReports } = openReportingCore();
    await runAsUser("echo 1 > old");
    await sendHook("UserPromptSubmit", { prompt: "Go" });
    await waitForCheckpoints();
    await runAsUser(script);
    await finishLongTurn();
    await sendHook("SessionEnd");
    expect(await listReports(1)).toEqual([["Finished", ...lines]]);
  });

  test("has no counts without a first checkpoint, and no report if that is turned off", async () => {
    const { core, sendHook, runCall, finishLongTurn, listReports } = openReportingCore();
    core.settings.applyChange({ snapshots: false });
    await sendHook("UserPromptSubmit", { prompt: "Go" });
    await sendHook("UserPromptSubmit", { prompt: "Go", session_id: "second-session" });
    await runCall("touch a");
    await finishLongTurn();
    core.settings.applyChange({ notifyWhenFinished: false });
    await sendHook("Stop", { session_id: "second-session" });
    expect(await listReports(1)).toEqual([["Finished"]]);
  });
});

describe("a turn with a stand-in", () => {
  async function openCoreWithDraft() {
    const fixture = openReportingCore();
    await fixture.runCall("echo draft > draft.txt", { session_id: "earlier-session" });
    await fixture.sendHook("UserPromptSubmit", { prompt: "Clean up" });
    return fixture;
  }

  test.for([
    ["Stop", {}, ["Finished", "1 file deleted"]],
    ["Notification", { notification_type: "idle_prompt" }, ["Stopped", "1 file deleted"]],
    ["UserPromptSubmit", { prompt: "No" }, ["Stopped"]],
    ["SessionEnd", {}, ["Stopped"]],
  ])("is reported once after %s, although it is short and reports are off", async ([name, fields, lines]) => {
    const { core, sendHook, runCall, listReports } = await openCoreWithDraft();
    core.settings.applyChange({ notifyWhenFinished: false });
    expect(await runCall("rm draft.txt")).toBe("pass");
    await listReports(0);
    await sendHook(name, fields);
    await sendHook("SessionEnd");
    expect(await listReports(1)).toEqual([[...lines, STAND_IN_LINE]]);
  });

  test("counts the files of its review, also those that no checkpoint covers", async () => {
    const { core, repository, sendHook, runCall, listReports, readTable } = await openCoreWithDraft();
    await runCall("rm draft.txt");
    repository.runShell("echo 1 > ../outside.txt");
    const call = createShellCall("rm ../outside.txt");
    expect(await sendHook("PreToolUse", call)).toBeDefined();
    repository.runShell(call.tool_input.command);
    await sendHook("PostToolUse", call);
    await sendHook("Stop");
    expect(await listReports(1)).toEqual([["Finished", "2 files deleted", STAND_IN_LINE]]);
    const { view } = await core.turnLoader.loadTurns({ turnId: readTable("history").at(-1).turnId });
    expect(view.files.map(({ action }) => action)).toEqual(["deleted", "deleted"]);
  });

  test("is reported once if it is long", async () => {
    const { runCall, finishLongTurn, listReports } = await openCoreWithDraft();
    await runCall("rm draft.txt");
    await finishLongTurn();
    expect(await listReports(1)).toEqual([["Finished", "1 file deleted", STAND_IN_LINE]]);
  });

  test("is reported if the call is a subagent's, after the turn's end", async () => {
    const { sendHook, runCall, listReports } = await openCoreWithDraft();
    await sendHook("Stop");
    await runCall("rm draft.txt", { agent_id: "subagent" });
    expect(await listReports(1)).toEqual([["Finished", STAND_IN_LINE]]);
  });
});

describe("the last message", () => {
  test("is kept for each turn with its prompt, masked, after the session has ended", async () => {
    const { core, sendHook, waitForCheckpoints, readTable } = openTurnCore();
    await sendHook("UserPromptSubmit", { prompt: "First" });
    await sendHook("Stop", { last_assistant_message: `Done.\r\nIt\u200b uses ${TOKEN}` });
    await waitForCheckpoints();
    await sendHook("UserPromptSubmit", { prompt: "Second" });
    await sendHook("Stop", { agent_id: "subagent", last_assistant_message: "From a subagent" });
    await sendHook("SessionEnd");
    await waitForCheckpoints();
    const [first, second] = readTable("turns", "startedAt").map(({ id }) =>
      core.turnMessages.getMessages(id),
    );
    expect(first.prompt).toBe("First");
    expect(first.lastMessage).toMatch(/^Done\.\nIt\\u200b uses ⟨secret[^⟩]*⟩$/);
    expect(second).toEqual({ prompt: "Second" });
  });

  test.for([
    ["codex", { hook_event_name: "Stop", last_assistant_message: "Done" }, "Done"],
    ["codex", { hook_event_name: "Stop", last_assistant_message: null }, undefined],
    ["qwen", { hook_event_name: "Stop", last_assistant_message: "Done" }, "Done"],
    ["gemini", { hook_event_name: "AfterAgent", prompt_response: "Done" }, "Done"],
    ["gemini", { hook_event_name: "AfterAgent", prompt_response: "[no response text]" }, undefined],
  ])("is read from %s's %o", ([agent, fields, expected]) => {
    const event = parseHookActivity(agent, { session_id: "s", ...fields }, new URLSearchParams());
    expect(event).toMatchObject({ activity: "finished", lastMessage: expected });
  });

  test("is shortened before a word that the limit splits", () => {
    expect(formatMessage(`${"word ".repeat(797)}${TOKEN}`)).toBe(`${"word ".repeat(797).trim()}…`);
    expect(formatMessage("茶".repeat(5000))).toBe(`${"茶".repeat(4000)}…`);
  });
});
