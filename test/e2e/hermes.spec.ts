import { join } from "node:path";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test as base, expect, ROOT } from "./harness.ts";

/** A tool call, and the text that Hermes's approval request has for it. */
interface Scenario {
  tool: string;
  args: object;
  masked: string;
  /** It comes from inside `execute_code`, and so has no tool-call id. */
  nested?: boolean;
  timeout?: number;
  surface?: "cli" | "gateway";
  /** The session's directory after a `cd`. */
  directory?: string;
  backend?: string;
}

const TOKEN = `ghp_${"a1".repeat(18)}`;
const REMOVE: Scenario = {
  tool: "terminal",
  args: { command: `GITHUB_TOKEN=${TOKEN} rm -r mark\u200ber`, workdir: "/srv/shop", background: true },
  masked: String.raw`GITHUB_TOKEN=*** rm -r mark\u200ber`,
};

const test = base.extend<{
  watchFlag: "--watch" | "--no-watch";
  hermes: (scenario: Scenario) => { choice: Promise<string>; interrupt: () => void };
}>({
  watchFlag: ["--no-watch", { option: true }],
  hermes: async ({ app, watchFlag }, use) => {
    await app.runCli(["connect", "hermes", "--yes", watchFlag]);
    const host = [join(ROOT, "test/agents/hermes-host.py"), join(app.home, ".hermes/plugins/plainsight")];
    const children: ReturnType<typeof spawn>[] = [];
    await use((scenario) => {
      const child = spawn("python3", [...host, JSON.stringify(scenario)], {
        cwd: app.projectDirectory,
        env: app.env,
        stdio: ["pipe", "pipe", "inherit"],
      });
      children.push(child);
      return {
        choice: once(child.stdout, "data").then((line) => String(line).trim()),
        interrupt: () => child.stdin.write("\n"),
      };
    });
    for (const child of children) child.kill();
  },
});

test("the card shows the raw call behind Hermes's masked text, and an allow is for once", async ({
  app,
  hermes,
}) => {
  const { choice } = hermes(REMOVE);
  await expect(app.requestText).toContainText(String.raw`⟨secret: github token⟩ rm -r mark\u200ber`);
  await expect(app.requestText).toContainText("background");
  await expect(app.page.locator(".review")).toContainText("/srv/shop");
  await app.allow();
  expect(await choice).toBe("once");
});

test("execute_code is shown as Python, and can be denied", async ({ app, hermes }) => {
  const code = "import os\nos.remove('marker')";
  const { choice } = hermes({
    tool: "execute_code",
    args: { code },
    masked: `execute_code <<'PY'\n${code}\nPY`,
  });
  await expect(app.requestText).toContainText("os.remove('marker')");
  await expect(app.requestText).not.toContainText("PY");
  await expect(app.page.locator(".review")).toContainText(/python/i);
  await app.deny();
  expect(await choice).toBe("deny");
});

test("text that cannot be tied to a call says so, and offers no rule", async ({ app, hermes }) => {
  for (const scenario of [
    { ...REMOVE, masked: "rm -r nested", nested: true },
    { ...REMOVE, masked: "rm -r rewritten" },
  ]) {
    const { choice } = hermes(scenario);
    await expect(app.requestText).toContainText(scenario.masked);
    await expect(app.page.locator(".review")).toContainText("could not be tied to the text that will run");
    await expect(app.getButton("Always allow…")).toHaveCount(0);
    await app.deny();
    await choice;
  }
});

test("an interrupt or a timeout denies, and removes the card", async ({ app, hermes }) => {
  const interrupted = hermes(REMOVE);
  await app.expectWaiting(1);
  interrupted.interrupt();
  expect(await interrupted.choice).toBe("deny");
  await app.expectWaiting(0);

  const { choice } = hermes({ ...REMOVE, timeout: 3 });
  await expect(app.page.getByRole("timer")).toBeVisible();
  expect(await choice).toBe("deny");
  await app.expectWaiting(0);
});

test("the card names the session's directory, or a backend that is not local", async ({ app, hermes }) => {
  const scenario = {
    tool: "terminal",
    args: { command: "rm -r build" },
    masked: "rm -r build",
    directory: "/srv/other",
  };
  hermes(scenario);
  await expect(app.page.locator(".review")).toContainText("/srv/other");
  await app.deny();
  hermes({ ...scenario, backend: "ssh" });
  await expect(app.requestText).toContainText(/terminal backend.*ssh/);
  await expect(app.page.locator(".review")).not.toContainText("/srv/other");
});

test("a gateway request is left to the gateway without a card", async ({ app, hermes }) => {
  const startedAt = Date.now();
  expect(await hermes({ ...REMOVE, surface: "gateway", timeout: 5 }).choice).toBe("builtin");
  expect(Date.now() - startedAt).toBeLessThan(5000);
  await app.expectWaiting(0);
});

test("Hermes shows its own prompt after a hand-back, and with the app down", async ({ app, hermes }) => {
  const { choice } = hermes(REMOVE);
  await app.getButton("Answer in terminal").click();
  expect(await choice).toBe("builtin");
  await app.quit();
  expect(await hermes(REMOVE).choice).toBe("builtin");
});

test.describe("watched", () => {
  test.use({ watchFlag: "--watch" });

  test("a flagged call that Hermes also asks about gets one card", async ({ app, hermes }) => {
    const { choice } = hermes(REMOVE);
    await app.expectWaiting(1);
    await expect(app.getButton("Answer in terminal")).toHaveCount(0);
    await app.allow();
    expect(await choice).toBe("once");
    expect((await app.invokeAction("searchHistory", { filter: {} })).entries).toHaveLength(1);
  });

  test("a denial, an interrupt, a timeout and a crash each block the call", async ({ app, hermes }) => {
    const denied = hermes(REMOVE);
    await app.deny("not now");
    expect(await denied.choice).toBe("blocked: The user denied this in Plainsight: not now");

    const interrupted = hermes(REMOVE);
    await app.expectWaiting(1);
    interrupted.interrupt();
    expect(await interrupted.choice).toBe("blocked: The user cancelled this call.");
    await app.expectWaiting(0);

    expect(await hermes({ ...REMOVE, timeout: 2 }).choice).toMatch(/^blocked: .*no answer/);

    const { choice } = hermes(REMOVE);
    await app.expectWaiting(1);
    await app.kill();
    expect(await choice).toMatch(/^blocked: .*no answer/);
    expect(await hermes(REMOVE).choice).toBe("builtin");
  });

  test("a gateway's call is not watched", async ({ hermes }) => {
    expect(await hermes({ ...REMOVE, surface: "gateway" }).choice).toBe("builtin");
  });
});
