import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildHookCommand } from "../../../app/agents/hook-command.ts";
import { readProcessOrigin } from "../../../main/server/process-origin.ts";
import { useTemporaryHome } from "../agents/temporary-home.ts";

const home = useTemporaryHome();
const PID_HEADERS = { "plainsight-pid": "10", "plainsight-hook-pid": "11" };
const TMUX_HEADERS = { "plainsight-tmux": "/tmp/tmux-1000/default,9,0", "plainsight-tmux-pane": "%3" };

describe("readProcessOrigin", () => {
  test("parses every field", () => {
    expect(readProcessOrigin({ ...PID_HEADERS, ...TMUX_HEADERS, "plainsight-window-id": "4194316" })).toEqual(
      {
        pid: 10,
        hookPid: 11,
        tmux: { socketPath: "/tmp/tmux-1000/default", serverPid: 9, paneId: "%3" },
        windowId: 4194316,
      },
    );
  });

  test.each([undefined, "", "0", "-1", "1e3", "0x10", "1, 2", "../1", "2147483648"])(
    "rejects the pid %j",
    (pid) => {
      for (const name of Object.keys(PID_HEADERS))
        expect(readProcessOrigin({ ...PID_HEADERS, [name]: pid })).toBeUndefined();
    },
  );

  test.each([
    ["plainsight-tmux", "relative,9,0"],
    ["plainsight-tmux", "/tmp/a\tb,9,0"],
    ["plainsight-tmux", "/tmp/a,0,0"],
    ["plainsight-tmux", `/${"a".repeat(107)},9,0`],
    ["plainsight-tmux-pane", "3"],
    ["plainsight-tmux-pane", "%3;"],
  ])("omits the pane if %s is %j", (name, value) => {
    expect(readProcessOrigin({ ...PID_HEADERS, ...TMUX_HEADERS, [name]: value })).toEqual({
      pid: 10,
      hookPid: 11,
    });
  });

  test.each(["0", "%1", "--sync", "12 key a"])("omits the window id %j", (value) => {
    expect(readProcessOrigin({ ...PID_HEADERS, "plainsight-window-id": value })).toEqual({
      pid: 10,
      hookPid: 11,
    });
  });
});

describe.each(["/bin/sh", "/bin/bash", "/bin/zsh"].filter(existsSync))("the notify hook in %s", (shell) => {
  /** Returns the shell's pid, and the headers of the one request that it makes. */
  async function runHook(env: Record<string, string>, transformLine = (line: string) => line) {
    const requests: IncomingHttpHeaders[] = [];
    const server = createServer((request, response) => {
      requests.push(request.headers);
      request.resume().on("end", () => response.end());
    });
    const socket = home.path("app.sock");
    await once(server.listen(socket), "listening");
    onTestFinished(() => void server.close());
    const { line } = buildHookCommand({ socket, route: "qwen", mode: "notify" }, []);
    const hook = spawn(shell, ["-c", transformLine(line)], {
      cwd: home.path(),
      env: { PATH: process.env.PATH, ...env },
    });
    hook.stdin.end("{}");
    await once(hook, "exit");
    expect(requests).toHaveLength(1);
    return { hookPid: hook.pid, headers: requests[0]! };
  }

  test("sends only the pids when no variable is set", async () => {
    const { hookPid, headers } = await runHook({});
    expect(readProcessOrigin(headers)).toEqual({ pid: process.pid, hookPid });
  });

  test("sends the terminal's variables", async () => {
    const { headers } = await runHook({ TMUX: "/tmp/é's *,9,0", TMUX_PANE: "%3", WINDOWID: "12" });
    const tmux = { socketPath: "/tmp/é's *", serverPid: 9, paneId: "%3" };
    expect(readProcessOrigin(headers)).toMatchObject({ tmux, windowId: 12 });
  });

  test("lets no value add a header or an option, even if the agent expands variables in its settings", async () => {
    const env: Record<string, string> = {
      TMUX: "a\r\nX-Added: 1",
      TMUX_PANE: '" -H "X-Added: 1" $(echo b)',
      WINDOWID: "c\nX-Added: 1",
      PPID: '"',
    };
    const { headers } = await runHook(env, (line) =>
      line.replace(
        /\$(?:(\w+)|{([^}]+?)(?::-[^}]*)?})/g,
        (match, bare, braced) => env[bare ?? braced] ?? match,
      ),
    );
    expect(headers).not.toHaveProperty("x-added");
    expect(headers).toMatchObject({
      "plainsight-tmux": "a",
      "plainsight-tmux-pane": env.TMUX_PANE,
      "plainsight-window-id": "c",
    });
  });
});

test("the ask hook is identical to that of release 0.1.0, since Codex asks for trust when it changes", () => {
  expect(buildHookCommand({ socket: "/run/app.sock", route: "codex", mode: "ask" }, [], "linux").line).toBe(
    "exec 2>/dev/null; if [ -O /run/app.sock ]; then answer=$(exec 3<&0; curl -q -s --noproxy " +
      "'*' --unix-socket /run/app.sock -w '%{http_code}' -H Expect: -H " +
      "Content-Type:application/json --data-binary @- http://plainsight/v1/hooks/codex <&3 & " +
      "asker=$!; (while sleep 1 && kill -0 $asker; do kill -0 $$ && kill -0 $PPID || kill " +
      "$asker; done) >/dev/null 3<&- & wait $asker) && case $answer in *200) printf %s " +
      '"${answer%200}";; esac; else cat >/dev/null; fi; exit 0',
  );
});
