import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildHookCommand, type HookMode, isPlainsightHook } from "../../../app/agents/hook-command.ts";
import { useTemporaryHome } from "./temporary-home.ts";

const home = useTemporaryHome();
const getSocketPath = () => home.path("it's a $HOME; `x`.sock");
const echo: RequestListener = async (request, response) => response.end(await buffer(request));

async function startServer(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(getSocketPath()), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server;
}

function listOpenFiles(pid: string): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  } catch {
    return [];
  }
}

describe.each(["/bin/sh", "/bin/bash", "/bin/zsh"].filter(existsSync))("the hook in %s", (shell) => {
  function startHook({ mode = "ask" as HookMode, env = {}, before = "" } = {}) {
    const { line } = buildHookCommand(
      { socket: getSocketPath(), route: "codex?all", mode, variables: ["KIND"] },
      [],
    );
    return spawn(shell, ["-c", before + line], {
      env: { PATH: process.env.PATH, HOME: home.path(), ...env },
    });
  }

  async function runHookToExit(hook: ReturnType<typeof startHook>, payload = "{}") {
    hook.stdin.end(payload);
    const [out, err, [status]] = await Promise.all([
      text(hook.stdout),
      text(hook.stderr),
      once(hook, "exit"),
    ]);
    return { out, err, status };
  }

  const EMPTY_RESULT = { out: "", err: "", status: 0 };

  test("carries a large payload and its answer unchanged, whatever curl is configured to do", async () => {
    await startServer(echo);
    home.write(".curlrc", "output = /dev/null\n");
    const payload = JSON.stringify({ command: "\u200b%s\\n*".repeat(200_000) });
    const hook = startHook({ env: { http_proxy: "http://127.0.0.1:1", ALL_PROXY: "socks5://127.0.0.1:1" } });
    expect(await runHookToExit(hook, payload)).toEqual({ ...EMPTY_RESULT, out: payload });
  });

  test("drains the payload and prints nothing when there is no app", async () => {
    expect(await runHookToExit(startHook(), "x".repeat(1_000_000))).toEqual(EMPTY_RESULT);
  });

  test("prints nothing when a crash has left a stale socket", async () => {
    home.write("it's a $HOME; `x`.sock", "");
    expect(await runHookToExit(startHook(), "x".repeat(1_000_000))).toEqual(EMPTY_RESULT);
  });

  test("prints nothing without curl", async () => {
    await startServer(echo);
    expect(await runHookToExit(startHook({ env: { PATH: home.path() } }))).toEqual(EMPTY_RESULT);
  });

  test.each<[string, RequestListener]>([
    ["an error", (_request, response) => response.writeHead(413).end('{"error":200}')],
    ["a partial response", (_request, response) => response.write('{"a":', () => response.destroy())],
    ["a closed connection", (request) => request.socket.destroy()],
  ])("prints nothing after %s", async (_name, listener) => {
    await startServer(listener);
    expect(await runHookToExit(startHook())).toEqual(EMPTY_RESULT);
  });

  test("times out on an unresponsive app in notify mode", async () => {
    await startServer(() => {});
    expect(await runHookToExit(startHook({ mode: "notify" }))).toEqual(EMPTY_RESULT);
  });

  describe("in hold mode", () => {
    /** Answers the first request with `first`, and passes the second to `onHold`. */
    const startHoldServer = (onHold: RequestListener, first = "first") =>
      startServer((request, response) => {
        if (request.url!.includes("&hold")) onHold(request, response);
        else request.resume().on("end", () => response.end(first));
      });

    test("posts the payload again with its variables, and prints the second answer", async () => {
      await startHoldServer(async (request, response) =>
        response.end(`${request.url} ${await text(request)}`),
      );
      const payload = JSON.stringify({ command: "\u200b%s\\n*".repeat(100_000) });
      const hook = startHook({ mode: "hold", env: { KIND: "sdk-cli&a=[1-2] $(id)" } });
      const out = `/v1/hooks/codex?all&canhold&hold&KIND=sdk-cli ${payload}`;
      expect(await runHookToExit(hook, payload)).toEqual({ ...EMPTY_RESULT, out });
    });

    test("does not hold a call whose first answer is empty", async () => {
      await startHoldServer(echo, "");
      expect(await runHookToExit(startHook({ mode: "hold" }))).toEqual(EMPTY_RESULT);
    });

    test.each<[string, RequestListener]>([
      ["an empty answer", (_request, response) => response.end()],
      ["an error", (_request, response) => response.writeHead(429).end('{"error":200}')],
      ["a partial response", (_request, response) => response.write('{"a":', () => response.destroy())],
      ["a closed connection", (request) => request.socket.destroy()],
    ])("prints the first answer after %s", async (_name, listener) => {
      await startHoldServer(listener);
      expect(await runHookToExit(startHook({ mode: "hold" }))).toEqual({ ...EMPTY_RESULT, out: "first" });
    });

    test("closes its second connection when it is killed", async () => {
      const hold = Promise.withResolvers<ServerResponse>();
      await startHoldServer((request, response) => hold.resolve(request.resume() && response));
      const hook = startHook({ mode: "hold" });
      hook.stdin.end("{}");
      const response = await hold.promise;
      hook.kill("SIGKILL");
      await once(response, "close");
    });
  });

  test("closes its connection when it is killed", async () => {
    const server = await startServer((request) => request.resume());
    const hook = startHook();
    hook.stdin.end("{}");
    const [, response] = await once(server, "request");
    hook.kill("SIGKILL");
    await once(response, "close");
  });

  test.runIf(process.platform === "linux")("leaves no process holding the agent's pipes", async () => {
    await startServer(echo);
    const hook = startHook({ before: "read -r _; " });
    const pipes = [0, 1, 2].map((fd) => readlinkSync(`/proc/${hook.pid}/fd/${fd}`));
    await runHookToExit(hook, "\n{}");
    const holders = readdirSync("/proc").filter((pid) =>
      listOpenFiles(pid).some((link) => pipes.includes(link)),
    );
    expect(holders).toEqual([]);
  });
});

test("the Windows hook starts the CLI, and is recognized by isPlainsightHook", () => {
  const target = { socket: String.raw`\\.\pipe\plainsight-1`, route: "qwen", mode: "ask" as const };
  const { line } = buildHookCommand(target, [String.raw`C:\O'Neil\plainsight.cmd`], "win32");
  expect(line).toContain(
    String.raw`& 'C:\O''Neil\plainsight.cmd' 'hook' 'qwen' '--socket' '//./pipe/plainsight-1'`,
  );
  expect(isPlainsightHook(line)).toBe(true);
  expect(() => buildHookCommand(target, [String.raw`C:\100%\plainsight.cmd`], "win32")).toThrow(
    "cannot start",
  );
});
