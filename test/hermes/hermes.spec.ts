import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { DONE, startMockModel, type ToolCall } from "../agents/mock-model.ts";
import { test as base, expect, listEndings, MARKER, writeSettings } from "../agents/session.ts";
import type { Terminal } from "../agents/terminal.ts";
import { restoreNewestEntry } from "../e2e/restore.ts";

const { PLAINSIGHT_TEST_HERMES: CHECKOUT, HERMES_PYTHON: PYTHON } = process.env;
if (!CHECKOUT || !PYTHON)
  throw new Error("Start these tests with `npm run test:hermes -- PATH`, which keeps Hermes offline.");

const ENV = { PYTHONPATH: CHECKOUT, PYTHONDONTWRITEBYTECODE: "1", OPENAI_API_KEY: "dummy" };
const HERMES = [PYTHON, "-m", "hermes_cli.main"];
const BUILTIN_PROMPT = /Allow once/;
const REMOVE = { command: "rm -r build" };

interface StartOptions {
  timeoutSeconds?: number;
  profile?: string;
  /** Flags for `plainsight connect`. */
  flags?: string[];
  isSelfApproving?: boolean;
  /** Calls of other tools, which follow those of `terminal`. */
  otherCalls?: ToolCall[];
  /** Runs in place of the interactive CLI. */
  command?: string[];
}

const test = base.extend<{
  /** Connects and starts Hermes. Its model makes one `terminal` call for each of `inputs`. */
  startHermes: (inputs: Record<string, unknown>[], options?: StartOptions) => Promise<Terminal>;
}>({
  startHermes: async ({ app, terminal }, use) => {
    const closers: (() => void)[] = [];
    await use(
      async (
        inputs,
        { timeoutSeconds = 300, profile, command, flags = [], isSelfApproving, otherCalls = [] } = {},
      ) => {
        const model = await startMockModel([
          ...inputs.map((input) => ({ name: "terminal", input })),
          ...otherCalls,
        ]);
        closers.push(model.close);
        const config = {
          model: {
            provider: "custom",
            default: "mock",
            base_url: `${model.url}/v1`,
            context_length: 128_000,
          },
          approvals: { mode: "manual", timeout: timeoutSeconds },
          security: {
            tirith_enabled: false,
            allow_lazy_installs: false,
            approval: { transport_fallback: "deny" },
          },
        };
        const directory = profile ? `.hermes/profiles/${profile}` : ".hermes";
        writeSettings(app.home, { [`${directory}/config.yaml`]: stringify(config) });
        mkdirSync(join(app.projectDirectory, "build"));
        if (profile) expect(await runHermes(["profile", "use", profile])).toMatchObject({ status: 0 });
        expect(await app.runCli(["connect", "hermes", "--yes", ...flags])).toMatchObject({ status: 0 });
        if (command) return terminal(command, ENV);
        const session = terminal(
          [
            ...HERMES,
            "chat",
            "--toolsets",
            "terminal,file,code_execution",
            ...(isSelfApproving ? ["--yolo"] : []),
          ],
          ENV,
        );
        await expect.poll(session.getScreen).toContain("❯");
        session.press("go");
        await expect.poll(session.getScreen).toContain("❯ go");
        await expect(async () => {
          session.press("Enter");
          await expect.poll(session.getScreen, { timeout: 2000 }).not.toContain("❯ go");
        }).toPass();
        return session;
      },
    );
    for (const close of closers) close();

    function runHermes(args: string[]): Promise<unknown> {
      return app.exec(["env", ...Object.entries(ENV).map((entry) => entry.join("=")), ...HERMES, ...args]);
    }
  },
});

test("Ctrl+C while a card waits denies the command", async ({ app, startHermes }) => {
  const hermes = await startHermes([REMOVE]);
  await app.expectWaiting(1);
  hermes.press("C-c");
  await app.expectWaiting(0);
  await app.page.waitForTimeout(2500);
  expect(hermes.getScreen()).not.toMatch(BUILTIN_PROMPT);
  hermes.press("Enter");
  await app.page.waitForTimeout(1000);
  expect(existsSync(join(app.projectDirectory, "build"))).toBe(true);
});

test("the card counts down to Hermes's deadline, and then denies", async ({ app, startHermes }) => {
  const hermes = await startHermes([REMOVE], { timeoutSeconds: 5 });
  await expect(app.page.locator(".review")).toContainText(/0:0\d/);
  await expect.poll(hermes.getScreen).toContain(DONE);
  expect(hermes.getScreen()).not.toMatch(/timed out \(no response\)/);
  expect(existsSync(join(app.projectDirectory, "build"))).toBe(true);
});

test("a card names the directory in which the command runs, and a rule stays in its own", async ({
  app,
  startHermes,
}) => {
  const other = join(app.home, "other");
  for (const name of ["build", "nested/build", "nested/inner/build"])
    mkdirSync(join(other, name), { recursive: true });
  await startHermes([
    { ...REMOVE, workdir: app.projectDirectory },
    { command: `cd ${other}` },
    REMOVE,
    { ...REMOVE, workdir: "nested" },
    { ...REMOVE, workdir: "inner" },
  ]);
  await app.saveRule("Exactly this command");
  for (const directory of ["other", "other/nested", "other/nested/inner"]) {
    await expect(app.page.locator(".review")).toContainText(directory);
    expect(existsSync(join(app.home, directory, "build"))).toBe(true);
    await app.allow();
    await expect.poll(() => existsSync(join(app.home, directory, "build"))).toBe(false);
  }
});

test("a gateway approval reaches its chat without a card", async ({ app, startHermes }) => {
  const hermes = await startHermes([], {
    command: [PYTHON, join(import.meta.dirname, "gateway-approval.py")],
  });
  await expect
    .poll(hermes.getScreen)
    .toMatch(/chat prompt: rm -r build.*approved: False.*transport loaded: True/s);
  await app.expectWaiting(0);
});

test("the active profile is connected, hands back to Hermes's prompt, and is restored", async ({
  app,
  startHermes,
}) => {
  const hermes = await startHermes([REMOVE], { profile: "work", flags: ["--no-watch"] });
  await app.getButton("Answer in terminal").click();
  await expect.poll(hermes.getScreen).toMatch(BUILTIN_PROMPT);
  expect((await app.runCli(["doctor"])).stdout).toMatch(/^ok +Hermes/m);
  const path = join(app.home, ".hermes/profiles/work/config.yaml");
  writeFileSync(path, `# edited\n${readFileSync(path, "utf8")}`);
  await app.runCli(["disconnect", "hermes", "--yes"]);
  expect(parse(readFileSync(path, "utf8")).security.approval).toEqual({ transport_fallback: "deny" });
});

test("a session is listed from its prompt to its exit", async ({ app, startHermes }) => {
  const hermes = await startHermes([REMOVE]);
  const listSessions = async () => (await app.invokeAction("start")).sessions;
  await expect(app.page.locator(".caller")).toContainText("Task: go");
  await app.allow();
  await expect
    .poll(listSessions)
    .toMatchObject([{ agent: "Hermes Agent", project: "shop", state: "finished" }]);
  hermes.hangUp();
  await expect.poll(listSessions).toEqual([]);
});

test("a flagged call that Hermes also asks about gets one card", async ({ app, startHermes }) => {
  const hermes = await startHermes([{ command: `rm -r build && touch ${MARKER}` }]);
  await app.allow();
  await expect.poll(hermes.getScreen).toContain(DONE);
  expect(existsSync(join(app.projectDirectory, MARKER))).toBe(true);
  expect(await listEndings(app)).toEqual(["allowed by user"]);
});

test("self-approving: History restores a deleted file, and a denial stops a write", async ({
  app,
  startHermes,
}) => {
  const getPath = (name: string): string => join(app.projectDirectory, name);
  const bytes = Buffer.from([0, 255, 13, 10, 128]);
  await app.exec(["git", "init", "--quiet", app.projectDirectory]);
  writeFileSync(getPath("results.dat"), bytes);
  const hermes = await startHermes([{ command: "touch plain" }, { command: "rm results.dat" }], {
    isSelfApproving: true,
    otherCalls: [{ name: "write_file", input: { path: "note", content: MARKER } }],
  });
  await expect(app.requestText).toContainText("rm results.dat");
  await app.allow();
  await expect(app.page.locator("#asks")).toContainText("asks to change files");
  await app.deny();
  await expect.poll(hermes.getScreen).toContain(DONE);
  expect(["plain", "results.dat", "note"].map(getPath).filter(existsSync)).toEqual([getPath("plain")]);
  await restoreNewestEntry(app, "rm results.dat");
  expect(readFileSync(getPath("results.dat"))).toEqual(bytes);
});
