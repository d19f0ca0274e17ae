import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "../harness.ts";
import { WatchedAgent } from "../watched-agent.ts";
import { FAKE_CHAT_STARTERS, pairChat, test, waitForCard } from "./fixture.ts";

for (const name of Object.keys(FAKE_CHAT_STARTERS) as (keyof typeof FAKE_CHAT_STARTERS)[]) {
  test(`${name} gets the counts of a turn that ends while the screen is locked`, async ({
    stopped: app,
    launchWithChat,
  }) => {
    const programDirectory = join(app.home, "bin");
    mkdirSync(programDirectory);
    writeFileSync(join(programDirectory, "busctl"), "#!/bin/sh\necho b true\n", { mode: 0o755 });
    execFileSync("git", ["init", "-qb", "<@1>@everyone```"], { cwd: app.projectDirectory, env: app.env });
    const env = { PLAINSIGHT_LONG_TURN_MS: "1", PATH: `${programDirectory}:${app.env.PATH}` };
    const chat = await launchWithChat(name, env);
    await pairChat(app, name, chat);
    await app.invokeAction("changeSettings", { chatDelaySeconds: 3600 });
    const agent = await WatchedAgent.connect(app);
    await agent.sendEvent("UserPromptSubmit", { prompt: "Use tangerine" });
    await agent.runCommand("touch prices.txt tax.txt");
    await agent.sendEvent("Stop", { last_assistant_message: "I used tangerine" });
    const { text, verbatimText, buttons } = await waitForCard(chat, "2 files changed");
    expect(verbatimText.trim()).toMatch(/^Claude Code in shop \(<.+1>.+everyone.+\)\n2 files changed$/);
    expect(text).toContain("Finished after");
    expect(text).not.toMatch(/tangerine|prices/);
    expect(buttons).toEqual([]);
  });
}
