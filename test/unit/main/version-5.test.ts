import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { MIGRATIONS } from "../../../main/store/schema.ts";
import { createTestRepository } from "../test-repository.ts";
import { toRequest } from "../view/fixture.ts";
import { createTemporaryDirectory, openCore } from "./fixture.ts";
import { evaluateReleasedRules } from "./released-rules.ts";

/** Written by release 0.2.0 (schema version 5), with its own listing in `expected.json`. Never regenerate it. */
const FIXTURE = join(import.meta.dirname, "..", "..", "fixtures", "version-5");
const expected = JSON.parse(readFileSync(join(FIXTURE, "expected.json"), "utf8"));
/** The repository that the rules are bound to. It is never accessed. */
const PROJECT_PATH = "/tmp/project";

afterEach(() => void vi.useRealTimers());

function openFixture() {
  // Otherwise history rows and session rules would expire as the fixture ages.
  vi.useFakeTimers({ toFake: ["Date"], now: expected.history[0].endedAt });
  const home = createTemporaryDirectory();
  cpSync(join(FIXTURE, "data"), join(home, "data"), { recursive: true });
  return openCore(home);
}

const callTool = (tool_name, tool_input = {}) => ({ tool_name, tool_input });
const writeFile = (file_path) => callTool("Write", { file_path, content: "2\n" });

test("every history row, rule and setting of version 5 is preserved", async () => {
  const core = openFixture();
  expect(core.store.problem).toBeUndefined();
  expect(core.store.read((database) => database.queryValue("PRAGMA user_version"))).toBe(MIGRATIONS.length);
  expect(await Array.fromAsync(core.history.listEntries({}))).toEqual(expected.history);
  expect(core.rules.listRules()).toMatchObject({ rules: expected.rules, suggestions: expected.suggestions });
  expect(core.settings.current).toMatchObject({ theme: "dark", retentionDays: 365 });
});

/** Returns the reason of the decision for `body`, a command or a tool call. */
async function getReason({ store }, body, { cwd = ".", ...overrides }) {
  const repository = createTestRepository({ "package.json": '{"scripts": {"lint": "eslint ."}}' });
  const request = {
    ...toRequest(typeof body === "string" ? { command: body } : body, join(repository.cwd, cwd)),
    agent: "claude-code",
    session: "s1",
    ...overrides,
  };
  return evaluateReleasedRules(store, request, repository.cwd, PROJECT_PATH).reason;
}

test.each([
  ["make test", {}, "allow-rule"],
  ["make test", { agent: "tester", cwd: "src" }, "allow-rule"],
  ["make test", { cwd: ".." }, "no-matching-rule"],
  ["make lint", {}, "allow-rule"],
  ["make lint", { agent: "tester" }, "no-matching-rule"],
  ["make docs", { agent: "copilot", cwd: ".." }, "allow-rule"],
  ["make check", {}, "allow-rule"],
  ["make check", { session: "s2" }, "no-matching-rule"],
  ["make build", { env: { CI: "1" } }, "allow-rule"],
  ["make build", { env: { CI: "2" } }, "no-matching-rule"],
])("with the exact rules of version 5, %j with %j gives %s", async (command, overrides, reason) => {
  const core = openFixture();
  // The rule for a project's tasks covers most of these too.
  core.rules.revokeRules(expected.rules.filter(({ type }) => type !== "exact").map(({ id }) => id));
  expect(await getReason(core, command, overrides)).toBe(reason);
});

test.each([
  ["npm run lint", {}, "allow-rule"],
  ["git add src/a.js", { agent: "copilot" }, "allow-rule"],
  [writeFile("src/b.js"), {}, "allow-rule"],
  [writeFile("src/b.js"), { session: "s2" }, "no-matching-rule"],
  [callTool("mcp__db__query", { sql: "SELECT 2" }), {}, "allow-rule"],
  [callTool("WebFetch", { url: "https://docs.example/b" }), { cwd: ".." }, "allow-rule"],
  ["git gc", {}, "deny-rule"],
  ["git gc", { cwd: ".." }, "no-matching-rule"],
  ["git fetch", { cwd: ".." }, "deny-rule"],
  [writeFile("migrations/1.sql"), {}, "deny-rule"],
  [callTool("mcp__billing__refund"), {}, "deny-rule"],
  [writeFile("web/a.js"), {}, "ask-rule"],
  ["git add web", {}, "ask-rule"],
])("with the other rules of version 5, %j with %j gives %s", async (body, overrides, reason) => {
  expect(await getReason(openFixture(), body, overrides)).toBe(reason);
});
