import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { protocol } from "electron";
import { getAssetPath } from "../assets.ts";

/** Unlike `file:`, a custom scheme exposes no other file, and Chromium caches its compiled scripts. */
const SCHEME = "plainsight";
export const PAGE_URL = `${SCHEME}://window/index.html`;

const MIME_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** Call before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export function servePage(): void {
  protocol.handle(SCHEME, ({ url }) => {
    const name = new URL(url).pathname.slice(1);
    const type = MIME_TYPES[extname(name)];
    if (!type || !readdirSync(getAssetPath("renderer")).includes(name))
      return new Response(null, { status: 404 });
    return new Response(readFileSync(getAssetPath(`renderer/${name}`)), {
      headers: { "content-type": type },
    });
  });
}
