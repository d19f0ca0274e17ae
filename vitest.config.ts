import { defineConfig } from "vitest/config";
import { createUnicodeNamesPlugin } from "./build/unicode-names.ts";

export default defineConfig({
  plugins: [createUnicodeNamesPlugin()],
  test: {
    include: [process.env.PLAINSIGHT_REPLAY_ARGS ? "test/bench/replay.ts" : "test/unit/**/*.test.ts"],
    testTimeout: 60_000,
    isolate: false,
  },
});
