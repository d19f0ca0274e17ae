import { defineConfig } from "@playwright/test";

export default defineConfig({
  // `offline.mjs` starts one desktop, outside the network namespace.
  workers: 1,
  use: { inheritsDesktop: true },
  reporter: "list",
  timeout: 120_000,
  // An agent can take many seconds to start.
  expect: { timeout: 40_000 },
  outputDir: "../../test-results",
});
