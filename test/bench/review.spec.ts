import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type App, expect, test } from "../e2e/harness.ts";
import { createRepository, runShell, WatchedAgent } from "../e2e/watched-agent.ts";
import { createTimer, getMedian, printComparison, printMeasurement } from "./table.ts";

const FILE_COUNT = 20_000;
const CHANGED_FILE_COUNT = 500;
const ROUND_COUNT = 7;
/** Long enough for the checkpoint at the end of a turn, and for the summaries of the last review. */
const SETTLE_DELAY_MS = 2000;

const getFileName = (index: number) => `part-${index % 1000}/file-${index}.js`;

function createSource(index: number) {
  return Array.from(
    { length: 20 },
    (_, step) => `export function step${step}(order) {\n  return order.total * ${index} + ${step};\n}\n\n`,
  ).join("");
}

/** Calls `start`, and returns the time until the frame in which `selector` first matches has been drawn. */
async function measureUntilShown(app: App, selector: string, start: () => Promise<number> | number) {
  const watcher = await app.page.evaluateHandle((query) => {
    const { promise, resolve } = Promise.withResolvers<number>();
    const checkFrame = () =>
      document.querySelector(query)
        ? setTimeout(() => resolve(Date.now()))
        : requestAnimationFrame(checkFrame);
    checkFrame();
    return { promise };
  }, selector);
  const startedAt = await start();
  return (await watcher.evaluate(({ promise }) => promise)) - startedAt;
}

test("a review of 500 changed files in 20,000", async ({ app }) => {
  test.setTimeout(300_000);
  const indexes = [...Array(FILE_COUNT).keys()];
  const options = { cwd: app.projectDirectory, env: app.env, maxBuffer: Infinity };
  runShell(app, "git init -qb main; git config gc.auto 0");
  createRepository(
    app,
    Object.fromEntries(indexes.map((index) => [getFileName(index), createSource(index)])),
  );
  runShell(app, "git gc -q");
  const agent = await WatchedAgent.connect(app);
  const samples = { card: [], git: [], review: [], checked: [] };
  for (let round = 0; round < ROUND_COUNT; round++) {
    await agent.sendEvent("UserPromptSubmit", { prompt: "Add a constant" });
    await agent.runCommand("touch README.md");
    for (const index of indexes.slice(0, CHANGED_FILE_COUNT))
      appendFileSync(join(app.projectDirectory, getFileName(index)), `export const round${round} = true;\n`);
    await agent.sendEvent("Stop");
    await sleep(SETTLE_DELAY_MS);

    runShell(app, "git status --short");
    samples.git.push(await createTimer(() => execFileSync("git", ["diff"], options))());
    await app.navigateTo("Requests");
    const sendRequest = () => (app.ask("git diff --stat origin/main -- src/shop/prices.ts"), Date.now());
    samples.card.push(await measureUntilShown(app, ".review .request-text", sendRequest));
    await app.deny();
    await app.navigateTo("Requests");

    const clickReview = () =>
      app.getButton("Review changes").evaluate((button: HTMLElement) => (button.click(), Date.now()));
    let clickedAt = 0;
    samples.review.push(
      await measureUntilShown(
        app,
        "li:first-child .changed-file .request-text",
        async () => (clickedAt = await clickReview()),
      ),
    );
    samples.checked.push(await measureUntilShown(app, '.exceptions[aria-busy="false"]', () => clickedAt));
    await expect(app.getButton(`${CHANGED_FILE_COUNT} files`)).toBeVisible();
    await app.getButton("Back").click();
    runShell(app, "git checkout -q .");
  }
  const baseline = getMedian(samples.git) + getMedian(samples.card);
  printMeasurement("git diff of 500 files in 20,000", getMedian(samples.git), "ms");
  printMeasurement("The first review after a start", samples.review[0], "ms");
  printMeasurement("A review of 500 files, until all are checked", getMedian(samples.checked), "ms");
  printComparison(
    "A review of 500 files, and git diff plus a card",
    getMedian(samples.review),
    baseline,
    "ms",
    2,
  );
});
