import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "plainsight";
import { AcpEditor } from "../e2e/acp-editor.ts";
import { pairChat, test } from "../e2e/chat/fixture.ts";
import { type App, CLI, expect } from "../e2e/harness.ts";
import { askAsHook } from "../e2e/sample-requests.ts";
import { FEATURE_CALLS } from "./feature-calls.ts";
import { createTimer, measureInterleaved } from "./table.ts";

const LINE_COUNTS = [20, 200, 2000];

/** Prints a row for each feature: the time of each of `getTimers`' interfaces, at each of `LINE_COUNTS`. */
async function printFeatureRows(
  app: App,
  roundCount: number,
  getTimers: (call) => Record<string, () => Promise<number>>,
) {
  await app.exec(["git", "init", "-q"]);
  for (const [feature, createCall] of Object.entries(FEATURE_CALLS)) {
    const cells: Record<string, number[]> = {};
    for (const lineCount of LINE_COUNTS) {
      const call = createCall(lineCount);
      for (const [name, text] of Object.entries<string>(call.files)) {
        mkdirSync(dirname(join(app.projectDirectory, name)), { recursive: true });
        writeFileSync(join(app.projectDirectory, name), text);
      }
      const timers = getTimers(call);
      const times = await measureInterleaved(roundCount, Object.values(timers));
      for (const [index, name] of Object.keys(timers).entries())
        (cells[name] ??= []).push(Number(times[index].toPrecision(2)));
    }
    const texts = Object.entries(cells).map(([name, times]) => `${name} ${times.join(", ")}`);
    console.log(`| ${feature} | ${texts.join(" | ")} |`);
  }
}

/** Times `sendRequest` until the window has the card with what the disk adds. `sendRequest` returns its cancellation. */
async function timeCard(app: App, sendRequest: () => () => void) {
  const startedAt = performance.now();
  const cancelRequest = sendRequest();
  await app.page.waitForFunction(() => document.querySelector(".review[aria-busy=false] .row"), undefined, {
    polling: 2,
  });
  const durationMs = performance.now() - startedAt;
  cancelRequest();
  await app.expectWaiting(0);
  return durationMs;
}

test("each feature through the library, the CLI, the watch hook, the window and the proxy", async ({
  app,
}) => {
  const cwd = app.projectDirectory;
  const editor = new AcpEditor([process.execPath, CLI, "acp", "--", "cat"], { cwd, env: app.env });
  editor.sendMessage({ id: "new", method: "session/new", params: { cwd } });
  editor.sendMessage({ id: "new", result: { sessionId: "one" } });
  await expect.poll(() => editor.lines.length).toBe(2);
  const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, kind, name: kind }));
  let callCount = 0;
  const askThroughProxy = (command: string) => {
    const id = `call-${callCount++}`;
    const toolCall = { toolCallId: id, kind: "execute", rawInput: { command } };
    editor.sendMessage({
      id,
      method: "session/request_permission",
      params: { sessionId: "one", toolCall, options },
    });
    return () => editor.sendMessage({ method: "session/cancel", params: { sessionId: "one" } });
  };

  await printFeatureRows(app, 5, ({ tool_name, tool_input, files }) => {
    const { command } = tool_input;
    const payload = JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd,
      tool_name,
      tool_input,
    });
    return {
      ...(Object.keys(files).length === 0 &&
        command && {
          library: createTimer(() => inspect(command)),
          CLI: createTimer(() => app.runCli(["show", "--json"], command)),
        }),
      ...(tool_name !== "ExitPlanMode" && {
        watch: createTimer(() => app.sendHttpRequest("POST", "/v1/hooks/claude-code?watch", payload).reply),
      }),
      window: () => timeCard(app, () => askAsHook(app, tool_name, tool_input).withdraw),
      ...(command && { proxy: () => timeCard(app, () => askThroughProxy(command)) }),
    };
  });
  await editor.close();
});

test("each feature from its request to its chat card", async ({ stopped: app, launchWithChat }) => {
  const chat = await launchWithChat("Telegram");
  await pairChat(app, "Telegram", chat);
  await printFeatureRows(app, 1, ({ tool_name, tool_input }) => ({
    async chat() {
      // Longer than the pacing of the previous card's post and edit.
      await sleep(2500);
      const messageCount = chat.messages.length;
      const startedAt = performance.now();
      const { withdraw } = askAsHook(app, tool_name, tool_input);
      await expect.poll(() => chat.messages.length, { intervals: [2] }).toBeGreaterThan(messageCount);
      withdraw();
      return performance.now() - startedAt;
    },
  }));
});
