import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { captureScreenColors, requireX11 } from "./desktop.ts";
import { expect, ROOT, test } from "./harness.ts";
import { isProcessRunning, listDescendantPids } from "./processes.ts";

requireX11();

const SOURCE_PATHS = [
  "app",
  "build",
  "main",
  "renderer",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
];
const BUILD_TIMEOUT = { timeout: 60_000 };

test("the dev task applies each save, outlives a syntax error, and leaves nothing behind", async ({
  stopped: app,
}) => {
  test.slow();
  const checkout = app.projectDirectory;
  for (const path of SOURCE_PATHS) cpSync(join(ROOT, path), join(checkout, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  const editFile = (path: string, edit: (source: string) => string): void =>
    writeFileSync(join(checkout, path), edit(readFileSync(join(ROOT, path), "utf8")));
  const getHealth = (): Promise<string> =>
    app
      .sendHttpRequest("GET", "/v1/health", undefined, join(checkout, ".dev", "data", "plainsight.sock"))
      .reply.then(({ text }) => text);
  const waitForHealth = (text: string): Promise<void> =>
    expect(async () => expect(await getHealth()).toContain(text)).toPass(BUILD_TIMEOUT);

  const watcher = spawn(process.execPath, ["build/tasks.mjs", "dev"], { cwd: checkout, env: app.env });
  const exited = once(watcher, "exit");
  let output = "";
  watcher.stderr.setEncoding("utf8").on("data", (text) => (output += text));
  let pids: number[];
  try {
    await waitForHealth('"plainsight"');
    editFile("renderer/styles/frame.css", (source) => `${source}\n.top { background: #fb02fd !important; }`);
    await expect.poll(captureScreenColors, BUILD_TIMEOUT).toContain("#FB02FD");
    expect(output.match(/Starting the app/g)).toHaveLength(1);

    editFile("main/server/routes.ts", (source) => `${source}\nconst = ;`);
    await expect.poll(() => output, BUILD_TIMEOUT).toContain("main/server/routes.ts");
    expect(await getHealth()).toContain('"plainsight"');
    editFile("main/server/routes.ts", (source) => source.replace('name: "plainsight"', 'name: "edited"'));
    await waitForHealth('"edited"');
    pids = listDescendantPids(watcher.pid!);
  } finally {
    watcher.kill("SIGINT");
    await exited;
  }
  expect(pids).not.toEqual([]);
  await expect.poll(() => pids.filter(isProcessRunning)).toEqual([]);
  expect(readdirSync(app.home)).toEqual(["shop"]);
});
