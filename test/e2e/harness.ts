import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { _electron, type ElectronApplication, expect, type Page } from "@playwright/test";
import { ALLOW_DELAY_MS } from "../../app/protocol/limits.ts";
import { waitForExit } from "./processes.ts";
import { test as base } from "./virtual-desktop.ts";

export { expect };
export const ROOT = join(import.meta.dirname, "..", "..");
export const CLI = join(ROOT, "dist", "cli", "index.cjs");
export const ELECTRON: string = createRequire(import.meta.url)("electron");
export const SANDBOX_FLAGS = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

/** The real app in the real Electron, with a home directory and an environment of its own. */
export class App {
  /** The temporary `HOME` directory. */
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "ps-")));
  readonly dataDirectory = join(this.home, "data");
  readonly projectDirectory = join(this.home, "shop");
  readonly socket = join(this.dataDirectory, "plainsight.sock");
  readonly remoteSocket = join(this.dataDirectory, "remote.sock");
  readonly env: Record<string, string> = {
    HOME: this.home,
    PLAINSIGHT_HOME: this.dataDirectory,
    LANG: "C.UTF-8",
  };
  electron!: ElectronApplication;
  page!: Page;
  /** What the app wrote to standard error. */
  log = "";
  #process?: ReturnType<ElectronApplication["process"]>;
  #children: ReturnType<typeof spawn>[] = [];

  constructor() {
    mkdirSync(this.projectDirectory);
    for (const name of [
      "PATH",
      "DISPLAY",
      "XAUTHORITY",
      "DBUS_SESSION_BUS_ADDRESS",
      "ELECTRON_OVERRIDE_DIST_PATH",
    ]) {
      if (process.env[name]) this.env[name] = process.env[name];
    }
  }

  /** A hidden app has no window until a request arrives: call `window()` then. */
  async launch({ hidden = false, env = {} } = {}) {
    const args = [ROOT, ...SANDBOX_FLAGS, ...(hidden ? ["--hidden"] : [])];
    this.electron = await _electron.launch({
      executablePath: ELECTRON,
      args,
      env: { ...this.env, ...env },
      colorScheme: null,
    });
    this.#process = this.electron.process();
    this.#process.stderr!.on("data", (text) => {
      this.log += text;
    });
    await expect
      .poll(() =>
        this.sendHttpRequest("GET", "/v1/health").reply.then(
          ({ status }) => status,
          () => 0,
        ),
      )
      .toBe(200);
    if (hidden) return this;
    await this.waitForWindow();
    // The window manager grants the focus some time after the window appears, which restarts the allow delay.
    await this.waitForFocus();
    return this;
  }

  async waitForWindow() {
    this.page = this.electron.windows().at(-1) ?? (await this.electron.waitForEvent("window"));
    await this.page.getByRole("navigation").waitFor();
    return this.page;
  }

  async quit() {
    if (this.#process?.exitCode === null && this.#process.signalCode === null) await this.electron.close();
  }

  async kill() {
    const exited = once(this.#process!, "exit");
    process.kill(await this.electron.evaluate(() => process.pid), "SIGKILL");
    await exited;
  }

  async dispose() {
    await Promise.all(this.#children.map((child) => child.kill() && once(child, "exit")));
    await this.quit();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  sendHttpRequest(method: string, path: string, body?: string | Buffer, socketPath = this.socket) {
    const httpRequest = request({ socketPath, method, path, agent: false });
    const reply = new Promise<{ status: number; text: string }>((resolve, reject) => {
      httpRequest.on("error", reject).on("response", (response) => {
        response
          .toArray()
          .then(
            (chunks) => resolve({ status: response.statusCode!, text: Buffer.concat(chunks).toString() }),
            reject,
          );
      });
    });
    reply.catch(() => {});
    httpRequest.end(body);
    return { reply, withdraw: () => httpRequest.destroy() };
  }

  /** Posts to /v1/approvals. A string is a command from the agent `tester` in the project directory. */
  ask(body: string | object, socketPath = this.socket) {
    const fields = typeof body === "string" ? { command: body } : body;
    const sent = this.sendHttpRequest(
      "POST",
      "/v1/approvals",
      JSON.stringify({ agent: "tester", cwd: this.projectDirectory, ...fields }),
      socketPath,
    );
    const asked = {
      withdraw: sent.withdraw,
      isAnswered: false,
      answer: sent.reply.then(({ text }) => JSON.parse(text)),
    };
    asked.answer.then(
      () => {
        asked.isAnswered = true;
      },
      () => {},
    );
    return asked;
  }

  /** Runs a program in the project directory, with the app's environment. */
  exec([program, ...args]: string[], input?: string | Buffer) {
    const child = spawn(program!, args, { cwd: this.projectDirectory, env: this.env });
    this.#children.push(child);
    return Object.assign(waitForExit(child, input), { child });
  }

  runCli(args: string[], input?: string | Buffer) {
    return this.exec([process.execPath, CLI, ...args], input);
  }

  /** The locator of the displayed request's text. */
  get requestText() {
    return this.page.locator(".review-body .request-text");
  }

  getButton(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async expectWaiting(count: number) {
    const tab = this.page.getByRole("navigation").getByRole("button").first();
    await expect(tab).toHaveText(`Requests${count || ""}`);
  }

  /** Waits until a card shows what the disk adds. Until then, its warnings and buttons can still change. */
  async waitForCard(): Promise<void> {
    await this.page.locator('.review[aria-busy="false"]').waitFor();
  }

  /** Waits until the page knows that it has the keyboard. Main restarts the allow delay before it reports that. */
  async waitForFocus(): Promise<void> {
    await this.page.locator("header.top:not([data-inactive])").waitFor();
  }

  /** Waits until a shortcut would allow the request on screen. */
  async waitUntilAllowEnabled(): Promise<void> {
    await this.waitForFocus();
    await expect(this.page.locator("button.allow").last()).toBeEnabled();
  }

  /** For a card whose Allow may stay disabled. The page's timers fire in order, so its own has fired by then. */
  async waitForAllowDelay(): Promise<void> {
    await this.waitForCard();
    await this.page.evaluate(async (delayMs) => {
      // React starts the timer, and renders its result, within a frame.
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      await new Promise(requestAnimationFrame);
    }, ALLOW_DELAY_MS);
  }

  /** Allows the request on screen as a person would, acknowledging its warning if it has one. */
  async allow() {
    await this.waitForCard();
    const warning = this.page.getByLabel("I have read the warning");
    if (await warning.isVisible()) await warning.check();
    await this.answerByButton(/^Allow/);
  }

  async deny(reason = "") {
    await this.page.getByLabel("Reason for denying").fill(reason);
    await this.answerByButton("Deny");
  }

  async saveRule(type: "Exactly this command" | "Commands like this", { sessionOnly = false } = {}) {
    await this.getButton("Always allow…").click();
    await this.page.getByLabel(type).check();
    if (sessionOnly) await this.page.getByLabel("For this session only").check();
    await this.answerByButton("Save and allow");
  }

  /** Clicks the button `name` once it is enabled, and expects that one click to end the request. */
  async answerByButton(name: string | RegExp): Promise<void> {
    await this.#answerRequest(() => this.getButton(name).click());
  }

  /** Presses `key` once, and expects that to end the request. */
  async answerByKey(key: string): Promise<void> {
    await this.#answerRequest(() => this.page.keyboard.press(key));
  }

  async navigateTo(page: string) {
    // An unfocused window hides when its queue empties. This IPC round trip ensures that it has received that
    // event.
    await this.invokeAction("listHistoryFilters");
    await this.electron.evaluate(({ app }) => app.emit("activate"));
    await this.page.getByRole("navigation").getByRole("button", { name: page }).click();
  }

  /** Invokes the IPC `action` with `input` from the renderer. */
  invokeAction(action: string, input?: unknown) {
    return this.page.evaluate(([name, value]) => window.plainsight[name](value), [action, input]);
  }

  isVisible() {
    const query = () =>
      this.electron.evaluate(({ BrowserWindow }) =>
        BrowserWindow.getAllWindows().some((browserWindow) => browserWindow.isVisible()),
      );
    // The inspector loses the result if the main process collects garbage at that moment.
    return query().catch((error) =>
      /garbage collected/.test(error.message) ? query() : Promise.reject(error),
    );
  }

  async #answerRequest(sendInput: () => Promise<void>): Promise<void> {
    await this.waitForCard();
    const review = (await this.page.locator(".review").elementHandle())!;
    await sendInput();
    await expect
      .poll(() => review.evaluate((element) => element.isConnected), {
        message: "The card is still displayed: its answer was lost.",
        intervals: [10, 50],
      })
      .toBe(false);
  }
}

/** `app` is running with its window open; `stopped` has yet to be launched. */
export const test = base.extend<{ stopped: App; app: App }>({
  stopped: async ({}, use) => {
    const app = new App();
    await use(app);
    await app.dispose();
    expect(app.log).not.toContain("internal error");
  },
  app: async ({ stopped }, use) => use(await stopped.launch()),
});
