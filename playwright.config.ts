import { defineConfig } from "@playwright/test";

const MINUTES = 60_000;

export default defineConfig({
  // One desktop has one keyboard focus.
  workers: 1,
  reporter: "list",
  timeout: MINUTES,
  expect: { timeout: 10_000 },
  projects: [
    { name: "e2e", testDir: "test/e2e" },
    { name: "glyphs", testDir: "test/glyphs", timeout: 30 * MINUTES },
    { name: "stress", testDir: "test/stress", timeout: 30 * MINUTES },
    { name: "bench", testDir: "test/bench", timeout: 30 * MINUTES },
    { name: "screenshots", testDir: "test/screenshots" },
  ],
});
