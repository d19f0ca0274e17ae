import { spawnSync } from "node:child_process";
import { ELECTRON, expect, ROOT, test } from "../e2e/harness.ts";

/** The seeded property tests, each given this many seconds with a fresh seed: up to three minutes a part. */
const PARTS = {
  "inspect/properties": 36,
  "bash-properties": 45,
  "agents/fuzz": 60,
  "agents/acp": 20,
  "chat-card": 30,
  "edits/properties": 15,
  "scripts/properties": 20,
  "view/markdown": 15,
  "oracle/readers": 180,
};

for (const [file, seconds] of Object.entries(PARTS)) {
  test(`fuzzing ${file} breaks nothing`, () => {
    const { status } = spawnSync(
      ELECTRON,
      ["node_modules/vitest/vitest.mjs", "run", "--testTimeout=0", file],
      {
        cwd: ROOT,
        stdio: "inherit",
        env: { ...process.env, ELECTRON_RUN_AS_NODE: "1", FUZZ_SECONDS: String(seconds) },
      },
    );
    expect(status).toBe(0);
  });
}
