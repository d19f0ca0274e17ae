import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { CONVERTED_RULES_VERSION, MIGRATIONS } from "../../../main/store/schema.ts";
import { createTemporaryDirectory, openCore } from "./fixture.ts";
import { evaluateReleasedRules } from "./released-rules.ts";

/** Written by release 0.1.0 (schema version 1), with its own listing in `expected.json`. Never regenerate it. */
const FIXTURE = join(import.meta.dirname, "..", "..", "fixtures", "version-1");
const expected = JSON.parse(readFileSync(join(FIXTURE, "expected.json"), "utf8"));
const expectedHistory = expected.history.map((entry) => ({
  ...entry,
  repository: null,
  branch: null,
  frontEnd: null,
}));
/** The `cwd` that the rules are bound to. It is never accessed. */
const PROJECT_PATH = "/tmp/project";

afterEach(() => void vi.useRealTimers());

function openFixture(prepare = (_databasePath) => {}) {
  // Otherwise history rows and session rules would expire as the fixture ages.
  vi.useFakeTimers({ toFake: ["Date"], now: expected.history[0].endedAt });
  const home = createTemporaryDirectory();
  cpSync(join(FIXTURE, "data"), join(home, "data"), { recursive: true });
  prepare(join(home, "data", "plainsight.db"));
  return openCore(home);
}

test("every history row, rule and setting of version 1 is preserved", async () => {
  const core = openFixture();
  expect(core.store.problem).toBeUndefined();
  expect(await Array.fromAsync(core.history.listEntries({}))).toEqual(expectedHistory);
  expect(core.rules.listRules()).toMatchObject({ rules: expected.rules, suggestions: expected.suggestions });
  expect(core.settings.current).toMatchObject(
    JSON.parse(readFileSync(join(FIXTURE, "data", "settings.json"), "utf8")),
  );
});

test.each([
  ["make test", {}, "allow"],
  ["make test", { agent: "other" }, "ask"],
  ["make lint", { session: "s1" }, "allow"],
  ["make lint", { session: "s2" }, "ask"],
  ["make build", { env: { CI: "1" } }, "allow"],
  ["make build", { env: { CI: "2" } }, "ask"],
  ["make docs", { agent: undefined, cwd: undefined }, "allow"],
  ["make install", { agent: "claude-code", arguments: { run_in_background: true } }, "allow"],
  ["echo é\necho done", {}, "allow"],
  ["ls -l web", {}, "allow"],
  ["cd web && npm test", {}, "allow"],
  ["npm test", {}, "ask"],
  ["pytest -q src/b.py", {}, "allow"],
  ["make clean", {}, "ask"],
])("with the rules of version 1, %j with %j gives %s", async (text, overrides, decision) => {
  const { store, project, request: buildRequest } = openFixture();
  for (const name of ["src", "web"]) mkdirSync(join(project, name));
  const request = buildRequest(text, overrides);
  expect(evaluateReleasedRules(store, request, project, PROJECT_PATH).decision).toBe(decision);
});

test.each(MIGRATIONS.slice(1).map((_sql, index) => index + 1))(
  "a store opens whole after its process was killed inside migration %i",
  async (step) => {
    // SQL alone cannot reach `CONVERTED_RULES_VERSION`, whose transaction also converts the rules.
    const version = Math.min(step, CONVERTED_RULES_VERSION - 1);
    const committed = MIGRATIONS.slice(1, version).join(";");
    const uncommitted = MIGRATIONS.slice(version, step + 1).join(";");
    const sql = `BEGIN; ${committed}; PRAGMA user_version = ${version}; COMMIT; BEGIN; ${uncommitted}`;
    const script = `const { DatabaseSync } = require("node:sqlite");
      new DatabaseSync(process.argv[1]).exec("PRAGMA cache_spill = 1;" + process.argv[2]);
      process.kill(process.pid, "SIGKILL");`;
    const core = openFixture((path) =>
      expect(spawnSync(process.execPath, ["-e", script, path, sql]).signal).toBe("SIGKILL"),
    );
    expect(await Array.fromAsync(core.history.listEntries({}))).toEqual(expectedHistory);
    expect(core.rules.listRules().rules).toMatchObject(expected.rules);
  },
);
