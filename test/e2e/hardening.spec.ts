import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { ELECTRON, expect, ROOT, SANDBOX_FLAGS, test } from "./harness.ts";

const NOBODY_UID = 65_534;

test("the page has no Node, and cannot load, open, navigate or ask for anything", async ({ app }) => {
  let requestCount = 0;
  const server = createServer((_request, response) => {
    requestCount++;
    response.end(String(requestCount));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const before = app.page.url();
  const results = await app.page.evaluate(async (target) => {
    const isRejected = async (action) =>
      Promise.try(action).then(
        () => false,
        () => true,
      );
    const result = {
      node: [typeof require, typeof process],
      fetch: await isRejected(() => fetch(target)),
      markup: await isRejected(() => (document.body.innerHTML = "<b>x</b>")),
      window: window.open(target),
      permission: await Notification.requestPermission(),
    };
    location.href = target;
    await new Promise((resolve) => setTimeout(resolve, 300));
    return result;
  }, url);
  server.close();
  expect(results).toEqual({
    node: ["undefined", "undefined"],
    fetch: true,
    markup: true,
    window: null,
    permission: "denied",
  });
  expect([app.page.url(), requestCount, app.electron.windows().length]).toEqual([before, 0, 1]);
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
});

test("the page's scheme serves the page's own files and no others", async ({ app }) => {
  const paths = [
    "index.html",
    "../library/index.js",
    "..%2flibrary%2findex.js",
    "/etc/hostname",
    "missing.js",
  ];
  const statuses = await app.electron.evaluate(
    ({ net }, requestPaths) =>
      Promise.all(requestPaths.map(async (path) => (await net.fetch(`plainsight://window/${path}`)).status)),
    paths,
  );
  expect(statuses).toEqual([200, 404, 404, 404, 404]);
});

test("a message of the wrong shape, or from another window, is refused", async ({ app }) => {
  await expect(app.invokeAction("allow", { id: 1 })).rejects.toThrow(/Invalid input for IPC action/);
  await expect(app.invokeAction("changeSettings", { sanitizer: false })).rejects.toThrow(
    /Invalid input for IPC action/,
  );
  const otherWindowResult = await app.electron.evaluate(
    async ({ BrowserWindow }, { preload, url }) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL(url);
      return other.webContents.executeJavaScript("plainsight.start().then(() => 'served', String)");
    },
    { preload: join(ROOT, "dist", "preload", "index.cjs"), url: app.page.url() },
  );
  expect(otherWindowResult).toContain("Invalid sender for IPC action");
});

test("the app holds no network socket of its own", async ({ stopped }) => {
  test.skip(process.platform !== "linux", "It reads /proc.");
  // Spawn the app directly, because Playwright connects over TCP.
  const { child } = stopped.exec([ELECTRON, ROOT, ...SANDBOX_FLAGS]);
  await expect
    .poll(async () => (await stopped.runCli(["ask", "--timeout", "1", "ls"])).stderr)
    .toContain("in time");
  const inodes = readdirSync(`/proc/${child.pid}/fd`).flatMap((fd) => {
    try {
      return /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${child.pid}/fd/${fd}`))?.[1] ?? [];
    } catch {
      return [];
    }
  });
  const network = ["tcp", "udp"].flatMap((table) =>
    readFileSync(`/proc/${child.pid}/net/${table}`, "utf8").split("\n"),
  );
  expect(inodes.length).toBeGreaterThan(0);
  expect(network.filter((row) => inodes.includes(row.trim().split(/\s+/)[9]))).toEqual([]);
});

test.describe("with a second user", () => {
  test.skip(process.platform !== "linux" || process.getuid!() !== 0, "Only root can act as one.");

  test("that user cannot connect", async ({ app }) => {
    chmodSync(app.home, 0o755);
    const curl = ["curl", "-q", "-s", "--unix-socket", app.socket, "http://plainsight/v1/health"];
    expect((await app.exec(curl)).stdout).toContain("plainsight");
    expect(
      await app.exec([
        "setpriv",
        `--reuid=${NOBODY_UID}`,
        `--regid=${NOBODY_UID}`,
        "--clear-groups",
        ...curl,
      ]),
    ).toMatchObject({ status: 7, stdout: "" });
  });

  test("a socket directory that they own is refused, by the app and by the CLI", async ({ stopped }) => {
    mkdirSync(stopped.dataDirectory);
    chownSync(stopped.dataDirectory, NOBODY_UID, NOBODY_UID);
    const stderr = expect.stringContaining("owned by another user");
    expect(await stopped.exec([ELECTRON, ROOT, ...SANDBOX_FLAGS])).toMatchObject({ status: 1, stderr });
    expect(await stopped.runCli(["ask", "ls"])).toMatchObject({ status: 3, stderr });
  });
});
