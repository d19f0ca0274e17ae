import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { CLI, test } from "../e2e/harness.ts";
import { createTimer, measureInterleaved, printMeasurement } from "./table.ts";

const MEGABYTE = 1_000_000;

function formatUpdate(update: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId: "one", update } })}\n`;
}

test("the proxy's added latency, and its memory on a long stream", async ({ stopped: app }) => {
  const startProxy = () => spawn(process.execPath, [CLI, "acp", "--", "cat"], { env: app.env });
  const echoes = [startProxy(), spawn("cat")];
  const line = formatUpdate({ sessionUpdate: "agent_message_chunk", content: { text: "word ".repeat(40) } });
  const timers = echoes.map(({ stdin, stdout }) =>
    createTimer(() => {
      stdin.write(line);
      return once(stdout, "data");
    }),
  );
  const [proxiedMs, directMs] = await measureInterleaved(2001, timers);
  printMeasurement("Added to a relayed message", (proxiedMs - directMs) / 2, "ms", 1);
  for (const echo of echoes) echo.kill();

  const createCall = (index: number) =>
    formatUpdate({
      sessionUpdate: "tool_call",
      toolCallId: `${index}`,
      rawInput: { content: "x".repeat(100_000) },
    });
  const streams = {
    "short lines": () => line.repeat(300),
    "unfinished tool calls": createCall,
    "one line": () => "x".repeat(100_000),
  };
  for (const [name, createChunk] of Object.entries(streams)) {
    const proxy = startProxy();
    proxy.stdout.resume();
    let byteCount = 0;
    for (const limit of [100, 1000]) {
      while (byteCount < limit * MEGABYTE) {
        const chunk = createChunk(byteCount);
        byteCount += chunk.length;
        if (!proxy.stdin.write(chunk)) await once(proxy.stdin, "drain");
      }
      const peakKibibytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${proxy.pid}/status`, "utf8"))![1];
      printMeasurement(`Peak memory after ${limit} MB of ${name}`, Number(peakKibibytes) / 1024, "MB");
    }
    proxy.stdin.end();
    await once(proxy, "exit");
  }
});
