/** Writes the V8 code caches that `app/platform/chunk-loader.ts` reads. Each is valid only for one V8 version. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./run.mjs";

const SAMPLE_COMMAND = `curl -u "me:$PASSWORD" https://example.com/a | tee b && API_KEY=0a1b2c3d4e5f make`;
/** Between them, these calls run the common paths. None contacts the app: an empty command is refused first. */
const CLI_CALLS = [
  ["show", `${SAMPLE_COMMAND}\u200b`],
  ["show", "--json", "git status"],
  ["ask", "--agent", "build", ""],
  ["ask", "--timeout", "1", ""],
];

/**
 * @param {string} program
 * @param {string[]} args
 */
function recordCodeCaches(program, args) {
  const options = { cwd: ROOT, env: { ELECTRON_RUN_AS_NODE: "1" } };
  spawnSync(program, ["--require", join(ROOT, "build", "record-code-cache.cjs"), ...args], options);
}

/** @param {string} program Node or Electron. */
export function writeCliCodeCaches(program) {
  for (const args of CLI_CALLS) recordCodeCaches(program, ["dist/cli/index.cjs", ...args]);
}

/**
 * Covers the analysis, which is most of the code of both the main thread and the workers.
 * @param {string} electron
 */
export function writeAppCodeCaches(electron) {
  /** @type {import("../main/core/jobs.ts").AssessJob} */
  const job = {
    type: "assess",
    request: { subject: { kind: "shell", text: `${SAMPLE_COMMAND} && npm test; rm -r docs` }, cwd: ROOT },
    options: { pathContext: { home: ROOT } },
    sessionFiles: [],
    disk: "read",
    card: "render",
  };
  recordCodeCaches(electron, ["--eval", `require("./dist/main/worker.cjs")(${JSON.stringify(job)})`]);
}
