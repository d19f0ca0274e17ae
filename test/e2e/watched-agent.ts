import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Locator } from "@playwright/test";
import { type App, expect } from "./harness.ts";

const HOOK_FILES = { "claude-code": ".claude/settings.json", codex: ".codex/hooks.json" };
export const GIT = "git -c user.name=T -c user.email=t@example.com";

export function runShell(app: App, script: string): string {
  const options = { cwd: app.projectDirectory, env: app.env, encoding: "utf8", stdio: "pipe" } as const;
  return execFileSync("bash", ["-ec", script], options);
}

/** Commits `README.md`, `src/a.js` and `files` in a new repository. */
export function createRepository(app: App, files: Record<string, string> = {}): void {
  for (const [name, content] of Object.entries({ "README.md": "# Shop\n", "src/a.js": "a();\n", ...files })) {
    mkdirSync(dirname(join(app.projectDirectory, name)), { recursive: true });
    writeFileSync(join(app.projectDirectory, name), content);
  }
  runShell(app, `git init -qb main; git add -A; ${GIT} commit -qm First`);
}

/** Lists the type, mode, link target and digest of everything in the project. */
export function describeProject(app: App): string {
  const find = "find . -name .git -prune -o";
  return runShell(app, `${find} -printf '%p %y %m %l\\n' | sort; ${find} -type f -exec sha1sum {} + | sort`);
}

/** Plays an agent through the hook lines that `connect --watch` has installed. */
export class WatchedAgent {
  readonly #app: App;
  readonly #hooks: Record<string, { hooks: { command: string }[] }[]>;
  session = randomUUID();

  static async connect(app: App, agent: keyof typeof HOOK_FILES = "claude-code"): Promise<WatchedAgent> {
    await app.runCli(["connect", agent, "--watch", "--yes"]);
    return new WatchedAgent(app, join(app.home, HOOK_FILES[agent]));
  }

  constructor(app: App, hookFile: string) {
    this.#app = app;
    this.#hooks = JSON.parse(readFileSync(hookFile, "utf8")).hooks;
  }

  /** Returns the `hookSpecificOutput` of the answer. */
  async sendEvent(name: string, fields: object = {}) {
    const body = {
      session_id: this.session,
      cwd: this.#app.projectDirectory,
      hook_event_name: name,
      ...fields,
    };
    const command = this.#hooks[name]![0]!.hooks[0]!.command;
    const { stdout } = await this.#app.exec(["/bin/sh", "-c", command], JSON.stringify(body));
    return JSON.parse(stdout || "{}").hookSpecificOutput;
  }

  /** Announces `command`, answers its card if it gets one, and unless it is denied runs `script`. */
  async runCommand(
    command: string,
    { script = command, reportsEnd = true, isDenied = false } = {},
  ): Promise<void> {
    const app = this.#app;
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: randomUUID() };
    let isAnswered = false;
    const answer = this.sendEvent("PreToolUse", call)
      .then((output) => output?.permissionDecision === "ask" && this.sendEvent("PermissionRequest", call))
      .finally(() => (isAnswered = true));
    await expect
      .poll(async () => isAnswered || app.page.locator(".review").isVisible(), {
        intervals: [20],
        timeout: 20_000,
      })
      .toBe(true);
    if (!isAnswered) await (isDenied ? app.deny("Not the shared branch") : app.allow());
    await answer;
    if (isDenied) return;
    runShell(app, script);
    if (reportsEnd) await this.sendEvent("PostToolUse", call);
  }

  async runTurn(prompt: string, commands: string[]): Promise<void> {
    await this.sendEvent("UserPromptSubmit", { prompt });
    for (const command of commands) await this.runCommand(command);
    await this.sendEvent("Stop");
  }
}

/** Opens the review of the first session in the list, and waits until its files are checked. */
export async function openReview(app: App): Promise<Locator> {
  await app.navigateTo("Requests");
  await app.getButton("Review changes").first().click();
  await expect(app.page.locator('.exceptions[aria-busy="false"]')).toBeVisible({ timeout: 30_000 });
  return app.page.locator(".turn-review");
}

/** Applies the preview that is open, and expects no failure. */
export async function restoreFiles(app: App): Promise<void> {
  await app.getButton("Restore files").click();
  await expect(app.page.getByRole("dialog").getByRole("heading")).toHaveText(/^Restored [\d,]+ files?$/);
  await app.getButton("Close").click();
}
