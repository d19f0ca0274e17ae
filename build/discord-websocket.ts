import { join } from "node:path";
import type { Plugin } from "vite";

const REPLACEMENT = join(import.meta.dirname, "..", "main", "chat", "process", "discord-websocket.ts");

/** Resolves the `ws` import of @discordjs/ws to a WebSocket that uses the HTTP proxy. */
export const discordWebSocketPlugin: Plugin = {
  name: "discord-websocket",
  enforce: "pre",
  resolveId: (source, importer) =>
    source === "ws" && importer?.replaceAll("\\", "/").includes("/@discordjs/ws/") ? REPLACEMENT : undefined,
};
