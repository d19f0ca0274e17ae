import { defineConfig } from "vitest/config";
import { discordWebSocketPlugin } from "./build/discord-websocket.ts";
import { createUnicodeNamesPlugin } from "./build/unicode-names.ts";

export default defineConfig({
  plugins: [createUnicodeNamesPlugin(), discordWebSocketPlugin],
  test: {
    include: [process.env.PLAINSIGHT_REPLAY_ARGS ? "test/bench/replay.ts" : "test/unit/**/*.test.ts"],
    setupFiles: ["test/unit/set-up.ts"],
    testTimeout: 60_000,
    isolate: false,
    // A plugin applies only to an inlined package.
    server: { deps: { inline: ["@discordjs/ws"] } },
  },
});
