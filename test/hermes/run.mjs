// Runs this directory's tests against a Hermes checkout: `npm run test:hermes -- PATH [Playwright arguments]`.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { requireLinux, runOffline } from "../agents/offline.mjs";

requireLinux();

const [path, ...args] = process.argv.slice(2);
const invocationDirectory = process.env.INIT_CWD ?? ".";
const checkout = resolve(invocationDirectory, path ?? "");
if (!path || !existsSync(join(checkout, "hermes_cli", "main.py"))) {
  console.error(
    "Usage: npm run test:hermes -- PATH, where PATH is a Hermes checkout with hermes_cli/main.py.",
  );
  process.exit(2);
}

const candidates = process.env.HERMES_PYTHON
  ? [resolve(invocationDirectory, process.env.HERMES_PYTHON)]
  : [".venv", "venv"].map((name) => join(checkout, name, "bin", "python"));
const python = candidates.find((candidate) => existsSync(candidate));
if (!python) {
  console.error(
    `No Python at ${candidates.join(" or ")}. Set HERMES_PYTHON to one with Hermes's dependencies.`,
  );
  process.exit(2);
}

runOffline(import.meta.dirname, args, { PLAINSIGHT_TEST_HERMES: checkout, HERMES_PYTHON: python });
