import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../e2e/harness.ts";
import { installPeer } from "./peers.ts";
import { printComparison, getMedian, printMeasurement } from "./table.ts";

test("the library compared with OpenClaw's sanitizer", async ({ stopped }) => {
  const dist = join(installPeer("openclaw", "2026.9.6"), "dist");
  const file = readdirSync(dist).find((name) => /^exec-approval-text-sanitize-.*\.mjs$/.test(name))!;
  const run = await stopped.exec([
    process.execPath,
    join(import.meta.dirname, "time-library.mjs"),
    join(dist, file),
  ]);
  expect(run).toMatchObject({ status: 0 });
  const rows = JSON.parse(run.stdout);
  for (const { kind, bytes, samples } of rows) {
    printComparison(
      `redactApprovalDisplay, ${kind}, ${bytes} B`,
      getMedian(samples.plainsight),
      getMedian(samples.baseline),
      "ms",
      0.5,
    );
  }
  for (const { kind, bytes, samples } of rows)
    printMeasurement(`inspect, ${kind}, ${bytes} B`, getMedian(samples.inspect), "ms");
});
