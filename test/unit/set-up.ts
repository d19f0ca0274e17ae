// Runs before each test file. No test can reach the developer's settings, store or credentials through the environment.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach } from "vitest";
import { createIsolatedEnvironment } from "../../build/isolated-environment.mjs";

/** The test runner's own variables, and the tests' parameters. */
const INHERITED_PATTERN =
  /^(?:ELECTRON_RUN_AS_NODE$|NODE_ENV$|NO_COLOR$|VITEST|FUZZ_|ORACLE_|PLAINSIGHT_(?:TEST|REPLAY)_)/;

const parentDirectory = realpathSync(mkdtempSync(join(tmpdir(), "ps-")));

/** Replaces the contents of `process.env` with an isolated environment whose home directory is new and empty. */
function resetEnvironment(): void {
  const environment = createIsolatedEnvironment(mkdtempSync(join(parentDirectory, "h")), INHERITED_PATTERN);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, environment);
}

// For the code that a test file runs as it is imported, and in `beforeAll`.
resetEnvironment();
beforeEach(resetEnvironment);
afterAll(() => rmSync(parentDirectory, { recursive: true, force: true }));
