import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { type App, expect } from "./harness.ts";

/** Plays one turn of a headless Claude Code, whose `commands` all run unasked. Its session then ends. */
export async function playTurn(app: App, commands: string[], { prompt = "Go", lastMessage = "Done" } = {}) {
  const session = { session_id: randomUUID(), cwd: app.projectDirectory };
  const sendEvent = async (name: string, fields = {}, query = "") => {
    const body = JSON.stringify({ ...session, hook_event_name: name, ...fields });
    return (await app.sendHttpRequest("POST", `/v1/hooks/claude-code${query}`, body).reply).text;
  };
  await sendEvent("UserPromptSubmit", { prompt });
  for (const command of commands) {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: randomUUID() };
    expect(await sendEvent("PreToolUse", call, "?watch")).toBe("");
    execFileSync("sh", ["-ec", command], { cwd: app.projectDirectory, env: app.env });
    await sendEvent("PostToolUse", call);
  }
  await sendEvent("Stop", { last_assistant_message: lastMessage });
  await sendEvent("SessionEnd");
}
