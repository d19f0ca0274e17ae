import { type App, expect, test } from "../e2e/harness.ts";
import { askForDiff } from "../e2e/sample-requests.ts";
import { fillStore } from "./full-store.ts";
import { measureInterleaved, printMeasurement, createTimer } from "./table.ts";
import { generateCommandText } from "./texts.mjs";

test("history search in 100,000 rows", async ({ app }) => {
  await app.quit();
  fillStore(app);
  await app.launch();
  const filters = {
    "no filter": {},
    "a common word": { search: "workspace" },
    "a rare word": { search: "module12 " },
    "an absent word": { search: "nowhere" },
    "a file's name": { search: "file-7.ts" },
    "the oldest session": { session: "session 0" },
    "a rare repository": { repository: "oldest" },
    "a rare risk": { risk: "danger" },
    "an absent outcome": { isAsked: false },
    "the last ten minutes": { since: Date.now() - 600_000 },
  };
  const times = await measureInterleaved(
    7,
    Object.values(filters).map((filter) => createTimer(() => app.invokeAction("searchHistory", { filter }))),
  );
  for (const [index, name] of Object.keys(filters).entries())
    printMeasurement(`History search, ${name}`, times[index], "ms");
  printMeasurement(
    "History filters",
    (await measureInterleaved(7, [createTimer(() => app.invokeAction("listHistoryFilters"))]))[0],
    "ms",
  );
  printMeasurement(
    "Rules page",
    (await measureInterleaved(7, [createTimer(() => app.invokeAction("listRules"))]))[0],
    "ms",
  );
});

const LARGE_REQUESTS = {
  "a 2 MiB script": (app: App) => app.ask(generateCommandText("ordinary", 2_090_000).replaceAll("; ", " \n")),
  "a 2 MiB line dense with secrets": (app: App) => app.ask(generateCommandText("dense", 2_090_000)),
  "a 10,000-line diff": (app: App) => askForDiff(app, 10_000),
};

for (const [name, sendRequest] of Object.entries(LARGE_REQUESTS)) {
  test(`opening and scrolling ${name}`, async ({ app }) => {
    printMeasurement(
      `Opening ${name}`,
      await createTimer(() => {
        sendRequest(app);
        return app.page.waitForFunction(() => document.querySelector(".row"));
      })(),
      "ms",
    );
    const { frames, scrolled } = await app.page.locator(".review-body").evaluate(async (scroller) => {
      const timestamps: number[] = [];
      while (timestamps.length < 300) {
        scroller.scrollBy(0, 120);
        timestamps.push(await new Promise(requestAnimationFrame));
      }
      return {
        frames: timestamps
          .slice(1)
          .map((timestamp, index) => timestamp - timestamps[index])
          .sort((a, b) => a - b),
        scrolled: scroller.scrollTop,
      };
    });
    expect(scrolled).toBeGreaterThan(20_000);
    printMeasurement("Scrolling it, median frame", frames[150], "ms");
    printMeasurement("Scrolling it, longest frame", frames.at(-1)!, "ms");
  });
}
