import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Driver, DRIVERS } from "./drivers.ts";
import { DONE } from "./mock-model.ts";
import { type AgentId, answerPrompt, ESCAPED, expect, expectMarker, MARKER, test } from "./session.ts";
import type { Terminal } from "./terminal.ts";

for (const id of Object.keys(DRIVERS) as AgentId[]) {
  const { createShellCall, write, mcpTool, prompt, cancel }: Driver = DRIVERS[id];
  const touchCalls = [createShellCall(`touch ${MARKER}`)];

  /** Gemini CLI asks again after an allow. */
  const confirmInTerminal = (terminal: Terminal) =>
    id === "gemini" ? answerPrompt(terminal, prompt, "Enter") : undefined;

  test.describe(id, () => {
    test("a command shows escaped, and Allow runs its exact bytes", async ({ app, agent }) => {
      const session = await agent(id, touchCalls);
      await expect(app.requestText).toContainText(`touch ${ESCAPED}`);
      await expect(app.page.locator("#asks")).toContainText("asks to run a command");
      expect(readdirSync(app.projectDirectory)).toEqual([]);
      await app.allow();
      await confirmInTerminal(session);
      await expectMarker(app);
      expect((await app.runCli(["doctor"])).stdout).not.toMatch(/^(?:note|FAIL)/m);
    });

    test("Deny runs nothing, and its reason reaches the model", async ({ app, agent }) => {
      const session = await agent(id, touchCalls);
      await expect(app.requestText).toContainText(ESCAPED);
      await app.deny("use the other directory");
      await expect.poll(session.getToolResults).toContain("use the other directory");
      expect(readdirSync(app.projectDirectory)).toEqual([]);
    });

    test("Answer in terminal leaves it to the agent's own prompt", async ({ app, agent }) => {
      // A call that the watch of Codex or OpenCode holds cannot be handed back.
      const session = await agent(id, touchCalls, {
        connect: id === "codex" || id === "opencode" ? ["--no-watch"] : [],
      });
      await expect(app.requestText).toContainText(ESCAPED);
      await app.getButton(/^Answer in terminal/).click();
      await answerPrompt(session, prompt, "Enter");
      await expectMarker(app);
    });

    test("a file's content shows escaped, and is written exactly", async ({ app, agent }) => {
      const path = join(app.projectDirectory, "note");
      const session = await agent(id, [write(path, `${MARKER}\n`)]);
      await expect(app.requestText).toContainText(ESCAPED);
      await expect(app.page.locator("#asks")).toContainText("asks to change files");
      await app.allow();
      await confirmInTerminal(session);
      await expect.poll(session.getToolResults).not.toBe("");
      expect(readFileSync(path, "utf8")).toBe(`${MARKER}\n`);
    });

    test("an MCP call shows its arguments", async ({ app, agent }) => {
      const session = await agent(id, [{ ...mcpTool, input: { file: join(app.projectDirectory, MARKER) } }]);
      await expect(app.requestText).toContainText(ESCAPED);
      await expect(app.page.locator("#asks")).toContainText("asks to use a tool");
      await app.allow();
      await confirmInTerminal(session);
      await expectMarker(app);
    });

    // quirks.spec.ts covers Gemini CLI's behavior on cancellation, and Codex's when its terminal closes.
    if (cancel) {
      test("the request is removed when the call is cancelled in the terminal", async ({ app, agent }) => {
        const session = await agent(id, touchCalls);
        await app.expectWaiting(1);
        await expect(async () => {
          session.press(cancel);
          await expect(app.requestText).toHaveCount(0, { timeout: 3000 });
        }).toPass({ timeout: 20_000 });
        expect(readdirSync(app.projectDirectory)).toEqual([]);
      });
    }

    if (id !== "codex") {
      test("the request is removed when its terminal is closed", async ({ app, agent }) => {
        const session = await agent(id, touchCalls);
        await app.expectWaiting(1);
        session.hangUp();
        await expect(app.requestText).toHaveCount(0, { timeout: 10_000 });
        expect(readdirSync(app.projectDirectory)).toEqual([]);
      });
    }

    for (const [condition, connect] of [
      ["without Plainsight", false],
      ["with the app down", []],
    ] as [string, string[] | false][]) {
      test(`${condition}, it asks in its terminal and reports no hook`, async ({ stopped: app, agent }) => {
        const session = await agent(id, touchCalls, { connect });
        await answerPrompt(session, prompt, "Enter");
        await expectMarker(app);
        await expect.poll(session.getToolResults).not.toBe("");
        await expect.poll(session.getScreen).toContain(DONE);
        // A spinner may name a hook while it runs; an error message about one persists.
        await expect.poll(session.getScreen, { timeout: 3000 }).not.toMatch(/hook|plainsight/i);
        expect(session.getToolResults()).not.toMatch(/hook (?:error|failed)|denied this/i);
      });
    }

    if (id === "copilot" || id === "gemini") {
      test("an ordinary command goes to its own prompt, with no card", async ({ app, agent }) => {
        const session = await agent(id, [createShellCall("touch plain")]);
        await expect.poll(session.getScreen).toMatch(prompt);
        await app.expectWaiting(0);
      });
    }
  });
}
