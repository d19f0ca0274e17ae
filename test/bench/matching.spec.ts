import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "../e2e/harness.ts";
import { printMeasurement } from "./table.ts";

test("the wait of other callers while 20 recursive searches are matched in 20,000 files", async ({ app }) => {
  const cwd = app.projectDirectory;
  for (let index = 0; index < 20_000; index++) {
    const directory = join(cwd, `part-${index % 2000}`);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, `file-${index}.js`), "");
  }
  await app.navigateTo("Settings");
  await app.page.getByLabel("Smart mode").check();
  await sleep(500);
  // The first request loads the bash parser and starts the worker threads.
  await app.ask({ command: "rg warm-up part-1", timeoutMs: 3000 }).answer;

  const calls = Array.from({ length: 20 }, (_, index) => {
    const call = { tool_name: "Bash", tool_input: { command: `rg price${index}` } };
    const payload = { hook_event_name: "PermissionRequest", session_id: "s", cwd, ...call };
    return app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload));
  });
  const waitsMs = [];
  for (let round = 0; round < 300; round++) {
    await sleep(10);
    const startedAt = performance.now();
    await app.sendHttpRequest("GET", "/v1/health").reply;
    waitsMs.push(performance.now() - startedAt);
  }
  for (const { withdraw } of calls) withdraw();
  printMeasurement("The wait of a caller that arrives behind the 20 requests", waitsMs[0], "ms", 50);
  printMeasurement(
    "The longest wait of a later caller, while they are matched",
    Math.max(...waitsMs.slice(1)),
    "ms",
    50,
  );
});
