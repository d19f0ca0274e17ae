import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, expect, test } from "../e2e/harness.ts";
import { SHAPES } from "./shapes.ts";

const MINUTE_MS = 60_000;
const HEAD = "POST /v1/approvals HTTP/1.1\r\nhost: plainsight\r\n";

/** Returns the main process's memory, descriptor and listener counts after garbage collection. */
function measureResources({ electron }: App) {
  return electron.evaluate(async ({ app, ipcMain }) => {
    const load = process.getBuiltinModule;
    load("v8").setFlagsFromString("--expose-gc");
    const gc = load("vm").runInNewContext("gc");
    // An ordinary collection keeps the heap capacity that V8 reserved under load, which it releases only when
    // idle.
    const collectGarbage = () => gc({ type: "major", flavor: "last-resort" });
    for (let pass = 0; pass < 3; pass++) await new Promise((done) => setTimeout(done, 100, collectGarbage()));
    const { heapUsed, rss } = process.memoryUsage();
    const emitters = [
      process,
      app,
      ipcMain,
      ...process._getActiveHandles().filter((handle) => handle.listening),
    ];
    return {
      heap: heapUsed / 2 ** 20,
      rss: rss / 2 ** 20,
      files: load("fs").readdirSync("/proc/self/fd").length,
      listeners: emitters.flatMap((emitter) =>
        emitter.eventNames().flatMap((name) => emitter.listeners(name)),
      ).length,
    };
  });
}

async function openConnection(app: App, text: string) {
  const socket = connect(app.socket).on("error", () => {});
  await once(socket, "connect");
  socket.write(text);
  return socket;
}

test("2,000 requests wait, the next gets a 429, and the window still answers", async ({ app }) => {
  const waiting = Array.from({ length: 2000 }, (_, index) => app.ask(`echo ${index}`));
  await expect(() => app.expectWaiting(2000)).toPass({ timeout: MINUTE_MS });
  expect((await app.ask("echo more").answer).error.code).toBe("queue-full");
  const index = Number((await app.requestText.innerText()).slice("echo ".length));
  await app.allow();
  expect((await waiting[index].answer).command).toBe(`echo ${index}`);
  for (const { withdraw } of waiting) withdraw();
  await expect(() => app.expectWaiting(0)).toPass({ timeout: MINUTE_MS });
});

for (const [kind, header] of [
  ["declared", `content-length: ${2 ** 30}`],
  ["chunked", "transfer-encoding: chunked"],
]) {
  test(`a ${kind} upload of 1 GB gets its 413 early, with memory flat`, async ({ app }) => {
    const before = await measureResources(app);
    const socket = await openConnection(app, `${HEAD}${header}\r\n\r\n`);
    let reply = "";
    let sent = 0;
    let sentByReply = 0;
    socket.on("data", (text) => {
      reply += text;
      sentByReply ||= sent;
    });
    const chunk = Buffer.from(`100000\r\n${"a".repeat(2 ** 20)}\r\n`);
    for (; sent < 1024 && !socket.destroyed; sent++) {
      await new Promise((written) => socket.write(chunk, () => setImmediate(written)));
    }
    const after = await measureResources(app);
    console.log(`413 after ${sentByReply} MiB; memory ${before.rss.toFixed(0)} → ${after.rss.toFixed(0)} MB`);
    expect(reply).toMatch(/^HTTP\/1.1 413/);
    expect(sentByReply).toBeLessThan(20);
    expect(after.rss - before.rss).toBeLessThan(50);
  });
}

test("stalled and trickling connections are dropped, and block no other caller", async ({ app }) => {
  const partialRequests = ["", "POST /v1/appr", `${HEAD}content-length: 100\r\n\r\n{"comm`];
  const stalled = await Promise.all(
    Array.from({ length: 900 }, (_, index) => openConnection(app, partialRequests[index % 3])),
  );
  const trickling = await openConnection(app, `${HEAD}content-length: 100000\r\n\r\n`);
  const trickleTimer = setInterval(() => trickling.write(" "), 1000);
  const sockets = [...stalled, trickling].map((socket) => socket.resume());
  const { answer } = app.ask("echo served");
  await app.allow();
  expect((await answer).decision).toBe("allow");
  await expect
    .poll(() => sockets.filter((socket) => !socket.destroyed).length, { timeout: 1.5 * MINUTE_MS })
    .toBe(0);
  clearInterval(trickleTimer);
});

test("100,000 requests in a row leave memory, descriptors and listeners flat", async ({ app }) => {
  app.ask("echo ruled");
  await app.saveRule("Exactly this command");
  // One in ten goes through the queue and the window, and times out there.
  const sendRequest = (index: number) =>
    app.ask(index % 10 ? "echo ruled" : { command: `echo ${index}`, timeoutMs: 5 }).answer;
  const runRequests = async (count: number) => {
    for (let sent = 0; sent < count; sent += 20) {
      const answers = await Promise.all(Array.from({ length: 20 }, (_, index) => sendRequest(sent + index)));
      expect(answers.filter(({ decision }) => decision === "allow")).toHaveLength(18);
    }
    await sleep(2000);
    return measureResources(app);
  };
  const before = await runRequests(5000);
  const after = await runRequests(100_000);
  console.log(before, after);
  expect(after.heap - before.heap).toBeLessThan(3);
  expect(after.rss - before.rss).toBeLessThan(10);
  expect(after.files - before.files).toBeLessThan(5);
  expect(after.listeners).toBe(before.listeners);
});

test("a large request of any shape blocks no other caller, and is drawn", async ({ app }) => {
  await app.electron.evaluate(() => {
    globalThis.delays = process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 5 });
    globalThis.delays.enable();
  });
  await app.page.evaluate(() => {
    new PerformanceObserver((tasks) =>
      window.longTasks.push(...tasks.getEntries().map(({ duration }) => duration)),
    ).observe({ type: "longtask" });
  });
  for (const [name, generateInput] of Object.entries(SHAPES)) {
    const blockingTimes = [];
    // The largest sizes that are analyzed on the main thread, parsed, and accepted.
    for (const size of [4000, 130_000, 2_090_000]) {
      await app.electron.evaluate(() => globalThis.delays.reset());
      await app.page.evaluate(() => (window.longTasks = []));
      const asked = app.ask(generateInput(size));
      await app.requestText.waitFor({ timeout: MINUTE_MS });
      await sleep(300);
      const main = await app.electron.evaluate(() => globalThis.delays.max / 1e6);
      const page = await app.page.evaluate(() => Math.max(0, ...window.longTasks));
      blockingTimes.push(`main ${main.toFixed(0)}, window ${page.toFixed(0)} ms`);
      expect.soft(Math.max(main, page), `${name}, ${size} bytes`).toBeLessThan(100);
      asked.withdraw();
      await app.expectWaiting(0);
    }
    console.log(`| ${name} | ${blockingTimes.join(" | ")} |`);
  }
});

test("a request that has waited eleven minutes is still answered", async ({ app }) => {
  const asked = app.runCli(["ask", "echo pending"]);
  await sleep(11 * MINUTE_MS);
  await app.allow();
  expect(await asked).toMatchObject({ status: 0, stdout: "echo pending" });
});
