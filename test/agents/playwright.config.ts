import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  // An agent can take many seconds to start.
  expect: { timeout: 40_000 },
  outputDir: "../../test-results",
});
