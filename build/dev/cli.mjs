/** Runs the `plainsight` command that `npm run dev` built, in the environment of its app. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createDevEnvironment, DEV_CLI_PATH } from "./directory.mjs";

if (!existsSync(DEV_CLI_PATH)) {
  console.error("There is no development build. Start `npm run dev` in another terminal first.");
  process.exit(1);
}
const { status } = spawnSync(process.execPath, [DEV_CLI_PATH, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  stdio: "inherit",
  env: createDevEnvironment(),
});
process.exit(status ?? 1);
