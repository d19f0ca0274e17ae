import { setTimeout as sleep } from "node:timers/promises";
import { buildHookCommand } from "../../app/agents/hook-command.ts";
import { switchToWindow, xdotool } from "../e2e/desktop.ts";
import { test } from "../e2e/harness.ts";
import { fillStore } from "./full-store.ts";
import { startBareApp, startPlainsight, type RunningApp } from "./running.ts";
import { captureFrame, waitUntilPainted, findMostDifferentRange } from "./screen.ts";
import { printComparison, measureInterleaved, printMeasurement, createTimer } from "./table.ts";

const COMMANDS = [
  "git diff --stat origin/main -- src/shop/prices.ts",
  "npm run build --workspace packages/storefront-web",
];
/** Between them, these load every analyzer. */
const ANALYZED_COMMANDS = [
  `python3 -c 'print(1)'; node -e 'console.log(1)'; psql -c 'SELECT 1'`,
  `pwsh -Command 'Get-Date'; cmd /c dir; git reset --hard`,
];
/** Shortens the two-minute timeout after which a hidden window is destroyed. */
const SHORT_IDLE_ENV = { PLAINSIGHT_IDLE_MS: "300" };

/** Captures a reference frame for each command. Returns a function that times a request from sending to paint. */
async function createPaintTimer(running: RunningApp, pauseMs: number, cleanUp = async () => {}) {
  const showCommand = async <Result>(command: string, observe: () => Promise<Result>) => {
    const request = running.ask(command);
    const result = await observe();
    await sleep(100);
    request.withdraw();
    await cleanUp();
    await sleep(pauseMs);
    return result;
  };
  const frames: Buffer[] = [];
  for (const command of COMMANDS)
    frames.push(await showCommand(command, () => sleep(2000).then(captureFrame)));
  const range = findMostDifferentRange(frames[0], frames[1]);
  let round = 0;
  return () => {
    round++;
    return showCommand(
      COMMANDS[round % 2],
      createTimer(() => waitUntilPainted(frames[round % 2], range)),
    );
  };
}

/** Postpones with Escape, so that the next request reopens the window with its own text. */
async function postponeRequest() {
  switchToWindow();
  await sleep(100);
  xdotool("key", "Escape");
  await sleep(400);
}

test("request-to-paint latency with a warm window", async ({ stopped: app }) => {
  const subject = await startPlainsight(app);
  const reference = await startBareApp(app);
  const baseline = await createPaintTimer(reference, 400);
  printComparison(
    "Request to paint, warm",
    ...(await measureInterleaved(31, [await createPaintTimer(subject, 400), baseline])),
    "ms",
    2,
  );

  for (let index = 0; index < 1000; index++) subject.ask(`echo ${index}`);
  await sleep(5000);
  await postponeRequest();
  const fullQueueTimer = await createPaintTimer(subject, 400, postponeRequest);
  printComparison(
    "Request to paint, 1,000 waiting",
    ...(await measureInterleaved(31, [fullQueueTimer, baseline])),
    "ms",
    3,
  );
  await Promise.all([subject.stop(), reference.stop()]);
});

test("request-to-paint latency after the idle timeout", async ({ stopped: app }) => {
  const apps = [await startPlainsight(app, SHORT_IDLE_ENV), await startBareApp(app, SHORT_IDLE_ENV)];
  const timers = [await createPaintTimer(apps[0], 1500), await createPaintTimer(apps[1], 1500)];
  printComparison("Request to paint, after idle", ...(await measureInterleaved(15, timers)), "ms", 1.4);
  await Promise.all(apps.map(({ stop }) => stop()));
});

test("startup time until the socket responds", async ({ stopped: app }) => {
  const starts = [startPlainsight, startBareApp].map((start) => async () => {
    const running = await start(app);
    await sleep(500);
    await running.stop();
    return running.startMs;
  });
  printComparison("Start to socket", ...(await measureInterleaved(11, starts)), "ms", 1.5);
  fillStore(app);
  printComparison(
    "Start to socket, 100,000 history rows",
    ...(await measureInterleaved(11, starts)),
    "ms",
    1.5,
  );
});

test("memory and idle CPU, with 20 sessions listed", async ({ stopped: app }) => {
  // Run the apps sequentially: concurrent apps share Electron's memory pages, which halves their PSS.
  async function measureIdleUsage(start: typeof startBareApp, env: object) {
    const running = await start(app, env);
    for (const command of [...COMMANDS, ...ANALYZED_COMMANDS]) {
      const { withdraw } = running.ask(command);
      await sleep(700);
      withdraw();
    }
    const { line } = buildHookCommand({ socket: app.socket, route: "claude-code?event", mode: "notify" }, []);
    for (let index = 0; start === startPlainsight && index < 20; index++) {
      const event = { hook_event_name: "UserPromptSubmit", session_id: `s${index}`, prompt: "Fix the build" };
      await app.exec(["/bin/sh", "-c", line], JSON.stringify({ ...event, cwd: app.projectDirectory }));
    }
    // Longer than the idle timeout of the worker threads.
    await sleep(55_000);
    const before = running.getCpuMs();
    await sleep(30_000);
    const measured = { cpu: (running.getCpuMs() - before) / 300, megabytes: running.getMegabytes() };
    await running.stop();
    return measured;
  }
  for (const [state, env] of [
    ["after idle", SHORT_IDLE_ENV],
    ["window warm", {}],
  ] as const) {
    const subject = await measureIdleUsage(startPlainsight, env);
    const reference = await measureIdleUsage(startBareApp, env);
    printComparison(
      `Memory, ${state}`,
      subject.megabytes,
      reference.megabytes,
      "MB",
      state === "after idle" ? 1.1 : 1.15,
    );
    printMeasurement(`CPU, ${state}`, subject.cpu, "% of a core", 0.2);
  }
});
