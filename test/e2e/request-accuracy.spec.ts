import { join } from "node:path";
import { loadRecordedPayload } from "../unit/agents/payloads.ts";
import { type App, expect, test } from "./harness.ts";
import { askAsHook } from "./sample-requests.ts";

const postHook = (app: App, route: string, payload: object | string) =>
  app.sendHttpRequest(
    "POST",
    `/v1/hooks/${route}`,
    typeof payload === "string" ? payload : JSON.stringify(payload),
  ).reply;
const getWarnings = (app: App) => app.page.getByRole("list", { name: "Warnings" });

test("a Codex patch shows its true path, or a caution that its directory is unknown", async ({ app }) => {
  const command = "\n*** Begin Patch \r\n*** Add File: config\r\n+Host *\r\n*** End Patch\r\n";
  const patch = loadRecordedPayload("codex-PermissionRequest-apply_patch", {
    cwd: app.projectDirectory,
    tool_input: { command },
  });
  await postHook(app, "codex", { ...patch, hook_event_name: "PreToolUse", cwd: join(app.home, ".ssh") });
  postHook(app, "codex", patch);
  await expect(app.requestText).toContainText(`Create ${app.home}/.ssh/config`);
  await expect(getWarnings(app)).toContainText("run later");
  await app.deny();

  postHook(app, "codex", patch);
  await expect(getWarnings(app)).toContainText("The folder that this acts in is not known");
  await expect(app.page.locator(".review")).not.toContainText(app.projectDirectory);
});

for (const [size, padding] of [
  ["small", ""],
  ["large", "word ".repeat(2000)],
]) {
  test(`numbers in a ${size} request are shown as they were sent`, async ({ app }) => {
    const numbers = ["1234567890123456789", "1e400", "1.50", "-0", "0.1234567890123456789", "7"];
    const payload = loadRecordedPayload("codex-PermissionRequest", {
      tool_name: "transfer",
      tool_input: { ids: "NUMBERS", padding },
    });
    postHook(app, "codex", JSON.stringify(payload).replace('"NUMBERS"', `[${numbers}]`));
    await expect(app.requestText).toContainText(
      numbers.map((number, index) => `[${index}]: ${number}`).join(""),
    );
  });
}

test("an unknown tool may write, whatever its name contains", async ({ app }) => {
  const callTool = (tool_name: string, tool_input: object) =>
    postHook(app, "gemini", loadRecordedPayload("gemini-BeforeTool", { tool_name, tool_input }));
  for (const file of ["~/.bashrc", `file://${app.home}/%2Ebashrc`]) {
    const reply = callTool("mcp_files_search_replace", { file, old: "a", new: "b" });
    await expect(getWarnings(app)).toContainText(".bashrc");
    await app.deny();
    await reply;
  }
  askAsHook(app, "Read", { file_path: "~/.bashrc" });
  await expect(app.requestText).toContainText("Call Read");
  await expect(getWarnings(app)).toHaveCount(0);
});

test("leaving the sandbox is a caution, and a rule for one host allows no other", async ({ app }) => {
  askAsHook(app, "Bash", { command: "ls", dangerouslyDisableSandbox: true });
  await expect(getWarnings(app)).toContainText("Leaves the agent’s sandbox");
  await app.deny();

  const requestHost = (host: string) => {
    const tool_input = { command: "npm ci", description: `network-access https://${host}:443` };
    return postHook(
      app,
      "codex",
      loadRecordedPayload("codex-PermissionRequest", { cwd: app.projectDirectory, tool_input }),
    );
  };
  void requestHost("one.example");
  await expect(getWarnings(app)).toContainText("to reach https://one.example:443");
  await app.saveRule("Exactly this command");
  expect((await requestHost("one.example")).text).toContain('"allow"');
  requestHost("two.example").catch(() => {});
  await expect(getWarnings(app)).toContainText("two.example");
});
