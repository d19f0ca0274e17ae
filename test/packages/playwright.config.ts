import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  reporter: "list",
  outputDir: "../../test-results/packages",
  // Installing from git builds the project first.
  timeout: 10 * 60_000,
  expect: { timeout: 15_000 },
});
