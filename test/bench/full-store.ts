import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type App, ELECTRON } from "../e2e/harness.ts";

/** Adds rules and history to the store of `app`, which must have run once and quit. */
export function fillStore(app: App) {
  execFileSync(
    ELECTRON,
    [join(import.meta.dirname, "fill-store.mjs"), join(app.dataDirectory, "plainsight.db")],
    {
      env: { ELECTRON_RUN_AS_NODE: "1", NODE_NO_WARNINGS: "1" },
    },
  );
}
