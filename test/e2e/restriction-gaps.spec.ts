import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("the dialog of a deny rule names the connected agents that the rule cannot stop", async ({ app }) => {
  const dialog = app.page.getByRole("dialog");
  const sentence = dialog.getByText("This rule cannot stop");
  const connectAgent = async (...args: string[]) =>
    expect(await app.runCli(["connect", ...args, "--yes"])).toMatchObject({ status: 0 });
  const expectSentence = async (expected: string | undefined) => {
    await app.getButton("New rule…").click();
    await expect(dialog).toBeVisible();
    expect(await app.invokeAction("describeRestrictionGaps")).toBe(expected);
    await expect(sentence).toHaveText(expected ? [expected] : []);
    await app.getButton("Cancel").click();
  };

  await app.navigateTo("Rules");
  await expectSentence(undefined);
  for (const id of ["claude-code", "copilot", "pi"]) await connectAgent(id);
  await expectSentence(undefined);
  await connectAgent("claude-code", "--no-watch");
  await expectSentence("This rule cannot stop what Claude Code approves by itself.");
  await connectAgent("claude-code", "--watch");
  await connectAgent("gemini");
  await expectSentence("This rule cannot stop Gemini CLI in a directory that it does not trust.");

  for (const id of ["codex", "qwen"]) await connectAgent(id, "--no-watch");
  const first = app.ask("git push --force");
  await app.navigateTo("Requests");
  await app.getButton("Always deny…").click();
  await expect(sentence).toHaveText(
    "This rule cannot stop what Codex and Qwen Code approve by themselves, or Gemini CLI in a directory that it does not trust.",
  );
  await expect(sentence).toBeInViewport({ ratio: 1 });
  const imageDirectory = process.env.PLAINSIGHT_TEST_IMAGES;
  for (const theme of imageDirectory ? ["light", "dark"] : []) {
    await app.invokeAction("changeSettings", { theme });
    await app.page.waitForFunction((name) => matchMedia(`(prefers-color-scheme: ${name})`).matches, theme);
    await app.page.screenshot({ path: join(imageDirectory!, `restriction-gaps-${theme}.png`) });
  }
  await app.getButton("Save and deny").click();
  expect(await first.answer).toMatchObject({ decision: "deny" });
});
