import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "../e2e/harness.ts";
import { getMedian, printMeasurement } from "./table.ts";

const FILE_COUNT = 20_000;
const SOURCE = "export const price = (net) => net * 1.2;\n".repeat(200);
const REQUESTS = {
  "an edit": {
    tool_name: "Edit",
    tool_input: { file_path: "cart.js", old_string: "// End", new_string: "// Done" },
  },
  "npm test": { tool_name: "Bash", tool_input: { command: "npm test" } },
  "rm -rf of 200 files": { tool_name: "Bash", tool_input: { command: "rm -rf src/part-1" } },
  "rm -rf of all": { tool_name: "Bash", tool_input: { command: "rm -rf src" } },
  "git reset --hard": { tool_name: "Bash", tool_input: { command: "git reset --hard" } },
};

test("the time from a request's text to its context, in a repository of 20,000 files", async ({ app }) => {
  const cwd = app.projectDirectory;
  for (let index = 0; index < FILE_COUNT; index++) {
    const directory = join(cwd, "src", `part-${index % 100}`);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, `file-${index}.js`), `export default ${index};\n`);
  }
  writeFileSync(join(cwd, "cart.js"), `${SOURCE}// End\n`);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ scripts: { test: "vitest run" } }));
  // Git cannot trust the times of files that were written in the same second as its index.
  await sleep(1500);
  await app.exec([
    "sh",
    "-c",
    "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm A",
  ]);
  await app.page.evaluate(() =>
    window.plainsight.onEvent(({ type }) => {
      if (type === "added") window.addedAt = performance.now();
      if (type === "updated") window.onContext(performance.now() - window.addedAt);
    }),
  );

  let longestStallMs = 0;
  for (const [label, call] of Object.entries(REQUESTS)) {
    const samples = [];
    for (let round = 0; round < 11; round++) {
      await app.page.evaluate(() => {
        window.context = new Promise((resolve) => (window.onContext = resolve));
      });
      const payload = JSON.stringify({ hook_event_name: "PermissionRequest", session_id: "s", cwd, ...call });
      const { withdraw } = app.sendHttpRequest("POST", "/v1/hooks/claude-code", payload);
      await sleep(10);
      const startedAt = performance.now();
      await app.sendHttpRequest("GET", "/v1/health").reply;
      longestStallMs = Math.max(longestStallMs, performance.now() - startedAt);
      samples.push(await app.page.evaluate(() => window.context));
      withdraw();
      await sleep(200);
    }
    printMeasurement(
      `Context of ${label}, first ${Math.round(samples[0])} ms`,
      getMedian(samples),
      "ms",
      100,
    );
  }
  printMeasurement("The longest wait of another caller meanwhile", longestStallMs, "ms", 50);
});
