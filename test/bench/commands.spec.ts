import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, CLI, expect, ROOT, test } from "../e2e/harness.ts";
import { askAsHook } from "../e2e/sample-requests.ts";
import { fillStore } from "./full-store.ts";
import { installPeer } from "./peers.ts";
import { startPlainsight } from "./running.ts";
import { printComparison, measureInterleaved, printMeasurement } from "./table.ts";
import { generateCommandText } from "./texts.mjs";

/** Bash measures the time, because a fork of this large process takes milliseconds. */
const TIMING_SCRIPT = 'start=${EPOCHREALTIME/./}; "$@" 3>&-; echo $((${EPOCHREALTIME/./} - start)) >&3';

/** Returns a function that times `command` from start to exit, in ms, and asserts that it prints `expectedOutput`. */
function createCommandTimer(app: App, command: string[], expectedOutput: RegExp, input?: string) {
  return () => {
    const { output } = spawnSync("bash", ["--norc", "-c", TIMING_SCRIPT, "bash", ...command], {
      cwd: app.projectDirectory,
      env: app.env,
      input,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      encoding: "utf8",
      maxBuffer: 1e8,
    });
    expect(output[1]! + output[2]!).toMatch(expectedOutput);
    return Number(output[3]) / 1000;
  };
}

test("the hook and the CLI compared with an empty Node program", async ({ app }) => {
  askAsHook(app, "Bash", { command: "npm test" });
  await app.saveRule("Commands like this");
  await app.runCli(["connect", "claude-code", "--yes"]);
  await app.quit();
  fillStore(app);
  const runningApp = await startPlainsight(app);
  const settings = JSON.parse(readFileSync(join(app.home, ".claude", "settings.json"), "utf8"));
  const hook = settings.hooks.PermissionRequest[0].hooks[0].command;
  const payload = {
    hook_event_name: "PermissionRequest",
    session_id: "one",
    cwd: app.projectDirectory,
    tool_name: "Bash",
  };
  const cli = [process.execPath, CLI];

  const [node, hooked, show, showSecret, ask, showLarge] = await measureInterleaved(61, [
    createCommandTimer(app, [process.execPath, "-e", "0"], /^$/),
    createCommandTimer(
      app,
      ["sh", "-c", hook],
      /"allow"/,
      JSON.stringify({ ...payload, tool_input: { command: "npm test" } }),
    ),
    createCommandTimer(app, [...cli, "show", "git status --short"], /git status/),
    createCommandTimer(app, [...cli, "show", generateCommandText("dense", 100)], /⟨secret/),
    createCommandTimer(app, [...cli, "ask", "--agent", "claude-code", "npm test"], /^npm test$/),
    createCommandTimer(app, [...cli, "show"], /git diff/, generateCommandText("ordinary", 2_000_000)),
  ]);
  await runningApp.stop();
  printComparison("The hook, answered by a rule", hooked, node, "ms", 0.45);
  printComparison("plainsight show", show, node, "ms", 2);
  printComparison("plainsight show, with secrets and hidden characters", showSecret, node, "ms", 1.8);
  printComparison("plainsight ask, answered by a rule", ask, node, "ms", 1.8);
  printMeasurement("plainsight show, 2 MB", showLarge, "ms");
});

test("the watch hook compared with the hook of cc-safety-net", async ({ stopped: app }) => {
  const baselineScript = join(installPeer("cc-safety-net", "2.4.5"), "dist", "bin", "cc-safety-net.js");
  const scripts = { build: "rm -rf dist && node build.mjs", test: "npm run build && vitest run" };
  writeFileSync(join(app.projectDirectory, "package.json"), JSON.stringify({ scripts }));
  writeFileSync(join(app.projectDirectory, "build.mjs"), 'console.log("built");\n');
  writeFileSync(join(app.projectDirectory, ".gitignore"), "dist\n");
  await app.exec(["git", "init", "-q"]);
  await app.runCli(["connect", "claude-code", "--yes", "--watch"]);
  const runningApp = await startPlainsight(app);
  const { hooks } = JSON.parse(readFileSync(join(app.home, ".claude", "settings.json"), "utf8"));
  const createTimers = (command: string, expectedOutput: RegExp) => {
    const call = { tool_name: "Bash", tool_input: { command } };
    const input = JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "one",
      cwd: app.projectDirectory,
      ...call,
    });
    return [
      ["sh", "-c", hooks.PreToolUse[0].hooks[0].command],
      [process.execPath, baselineScript, "hook", "--claude-code"],
    ].map((hook) => createCommandTimer(app, hook, expectedOutput, input));
  };
  const event = {
    hook_event_name: "UserPromptSubmit",
    session_id: "one",
    cwd: app.projectDirectory,
    prompt: "Fix it",
  };
  const [followed, followedBaseline, flagged, flaggedBaseline, sessionEvent] = await measureInterleaved(41, [
    ...createTimers("npm test", /^$/),
    ...createTimers("git push --force origin main", /permissionDecision/),
    createCommandTimer(
      app,
      ["sh", "-c", hooks.UserPromptSubmit[0].hooks[0].command],
      /^$/,
      JSON.stringify(event),
    ),
  ]);
  await runningApp.stop();
  printComparison("The watch hook, following three scripts", followed, followedBaseline, "ms", 0.25);
  printComparison("The watch hook, on a flagged command", flagged, flaggedBaseline, "ms", 0.25);
  printMeasurement("A session event's hook", sessionEvent, "ms");
});

test("scan compared with anti-trojan-source", async ({ stopped: app }) => {
  const baselineScript = join(installPeer("anti-trojan-source", "1.13.0"), "bin", "anti-trojan-source.js");
  const sources = ["app", "main", "renderer"].flatMap((sourceDirectory) =>
    readdirSync(join(ROOT, sourceDirectory), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => readFileSync(join(ROOT, sourceDirectory, name), "utf8")),
  );
  for (let index = 0; index < 10_000; index++) {
    const directory = join(app.projectDirectory, `part-${index % 100}`);
    mkdirSync(directory, { recursive: true });
    const injectedLine = index % 1000 === 0 ? "// \u202e planted\n" : "";
    writeFileSync(join(directory, `file-${index}.ts`), sources[index % sources.length] + injectedLine);
  }
  const [measured, baseline] = await measureInterleaved(3, [
    createCommandTimer(app, [process.execPath, CLI, "scan", "."], /file-9000\.ts/),
    createCommandTimer(app, [process.execPath, baselineScript, "--files=**/*.ts"], /file-9000\.ts/),
  ]);
  printComparison("plainsight scan, 10,000 files", measured, baseline, "ms", 0.5);
});
