import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { executePolicyJob } from "../../../app/policy/policy-job.ts";
import { buildRequestView } from "../../../app/view/request-view.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { PolicyService } from "../../../main/core/policy-service.ts";
import { exportEntries } from "../../../main/store/export.ts";
import { MIGRATIONS } from "../../../main/store/schema.ts";
import { findLeakedRun } from "../../secret-samples.ts";
import { readCases } from "../case-files.ts";
import { createTemporaryDirectory, openCore } from "./fixture.ts";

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
  expect(await Array.fromAsync(core.history.entries({}))).toEqual(expectedHistory);
  expect(core.rules.listRules()).toMatchObject({ rules: expected.rules, suggestions: expected.suggestions });
  expect(core.settings.current).toMatchObject(
    JSON.parse(readFileSync(join(FIXTURE, "data", "settings.json"), "utf8")),
  );
});

test("rows of version 1 are listed and exported with the current storage masks, and stay as they are", async () => {
  // Each `text` is what release 0.1.0 stored for a request, and holds its `secret`.
  const cases = readCases("version-1-transcripts");
  const core = openFixture();
  core.store.write((database) => {
    for (const { kind, text, name } of cases)
      database.run(
        `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, remote, risk, ending, "by", reason, text)
         VALUES (1, 1, ?, 'legacy', ?, 0, 'none', 'denied', 'user', 'The password is hunter2', ?)`,
        kind,
        name,
        text,
      );
  });
  const filter = { agent: "legacy" };
  const file = join(core.home, "export.jsonl");
  expect(await exportEntries(core.history.entries(filter), file)).toBe(cases.length);
  const exported = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { entries } = await core.history.search(filter);
  expect(entries.map(({ text }) => text)).toEqual(exported.slice(0, 50).map(({ text }) => text));
  for (const [index, { text, reason }] of exported.toReversed().entries()) {
    expect(findLeakedRun(text, cases[index].secret) && text).toBeUndefined();
    expect(reason).not.toContain("hunter2");
  }
  const storedRows = core.store.read((database) =>
    database.queryRows("SELECT text FROM history WHERE agent = 'legacy' ORDER BY id"),
  );
  expect(storedRows.map(({ text }) => text)).toEqual(cases.map(({ text }) => text));
});

function insertLegacyRow(core, { kind = "shell", agent = "legacy", folder = "/srv", text = "make" }) {
  core.store.write((database) =>
    database.run(
      `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, remote, risk, ending, "by", text)
       VALUES (1, 1, ?, ?, ?, 0, 'none', 'denied', 'user', ?)`,
      kind,
      agent,
      folder,
      text,
    ),
  );
}

test("a filter list has the current storage masks, and a masked item selects its rows", async () => {
  const core = openFixture();
  for (const secret of ["hunter2", "hunter3"])
    insertLegacyRow(core, { agent: `bot DBPASS=${secret}`, folder: `/mnt/nas,password=${secret}` });
  const { agents, folders } = core.history.listFilters();
  expect([...agents, ...folders].join()).not.toContain("hunter");
  const agent = agents.find((label) => label.startsWith("bot "));
  const folder = folders.find((label) => label.startsWith("/mnt/"));
  expect((await core.history.search({ agent, folder })).entries).toMatchObject([
    { agent, folder },
    { agent, folder },
  ]);
});

test.each([
  ["edit", "Edit package.json\n-^1.2.3\n+^1.3.0"],
  ["edit", "Edit a.ts\n-items[0]\n+user?.name"],
  ["tool", "Call deploy\npassword: \nvalue: ▮\nurl: https://example.com/a\nargs: \n[0]: build\nmode: fast"],
])("a %s row of version 1 keeps its ordinary content: %j", async (kind, template) => {
  const core = openFixture();
  insertLegacyRow(core, { kind, text: template.replace("▮", "swordfish") });
  const { entries } = await core.history.search({ agent: "legacy" });
  expect(entries.map(({ text }) => text)).toEqual([template.replace("▮", "⟨secret: password⟩")]);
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
  const policy = new PolicyService({
    store,
    isSmartMode: () => false,
    home: "/home/user",
    runPolicyJob: async (job) =>
      executePolicyJob(job, (root) => openWorkspace(root === PROJECT_PATH ? project : root)),
  });
  const request = buildRequest(text, { cwd: PROJECT_PATH, ...overrides });
  const view = buildRequestView({ request, pathContext: {}, reveal: false });
  const analyzed = { request, textView: view, view };
  await policy.matchRules(analyzed);
  expect(policy.evaluateRequest(analyzed).decision).toBe(decision);
});

test.each(MIGRATIONS.slice(1).map((_sql, index) => index + 1))(
  "a store opens whole after its process was killed inside migration %i",
  async (step) => {
    const committed = MIGRATIONS.slice(1, step).join(";");
    const sql = `BEGIN; ${committed}; PRAGMA user_version = ${step}; COMMIT; BEGIN; ${MIGRATIONS[step]}`;
    const script = `const { DatabaseSync } = require("node:sqlite");
      new DatabaseSync(process.argv[1]).exec("PRAGMA cache_spill = 1;" + process.argv[2]);
      process.kill(process.pid, "SIGKILL");`;
    const core = openFixture((path) =>
      expect(spawnSync(process.execPath, ["-e", script, path, sql]).signal).toBe("SIGKILL"),
    );
    expect(await Array.fromAsync(core.history.entries({}))).toEqual(expectedHistory);
    expect(core.rules.listRules().rules).toMatchObject(expected.rules);
  },
);
