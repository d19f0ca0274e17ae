import { availableParallelism } from "node:os";
import { defineConfig } from "@playwright/test";

const MINUTES = 60_000;
/** Each worker runs an app and a desktop, which take about 500 MB together. */
const MAX_WORKERS = 8;
/** A measurement must not compete for the processor. */
const MEASUREMENT_OPTIONS = { workers: 1, timeout: 30 * MINUTES };

export default defineConfig({
  workers: Math.min(availableParallelism(), MAX_WORKERS),
  reporter: "list",
  timeout: MINUTES,
  expect: { timeout: 10_000 },
  projects: [
    { name: "e2e", testDir: "test/e2e", fullyParallel: true },
    { name: "glyphs", testDir: "test/glyphs", timeout: 30 * MINUTES },
    { name: "stress", testDir: "test/stress", ...MEASUREMENT_OPTIONS },
    { name: "bench", testDir: "test/bench", ...MEASUREMENT_OPTIONS },
    { name: "screenshots", testDir: "test/screenshots" },
  ],
});
