import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { Database } from "../../../main/store/database.ts";
import { MIGRATIONS } from "../../../main/store/schema.ts";
import { findLeakedRun } from "../../secret-samples.ts";
import { readCases } from "../case-files.ts";
import { createTemporaryDirectory, openCore } from "./fixture.ts";

const FIXTURES = join(import.meta.dirname, "..", "..", "fixtures");
/** Each `text` is what release 0.1.0 stored for a request, and holds its `secret`. */
const CASES = readCases("version-1-transcripts");
const SECRET = "Zq7madeUp9Xk2Lw";
const UNMASKED_COMMAND = `DBPASS=${SECRET} make`;
const BARE_VALUE_EDIT = "Edit model.py\n-Xv2mQpL7w9zK\n+Tb4nRs8Yc3Hd";
/** The columns of a row that nobody answered, which are the same in every release. */
const TIMED_OUT = { ending: "timed-out", by: "timeout" };

function insertRow(database: DatabaseSync, overrides: object): void {
  const times = { arrivedAt: Date.now(), endedAt: Date.now() };
  const defaults = { kind: "shell", agent: "tester", folder: "/srv", remote: 0, risk: "none", text: "make" };
  const row = { ...times, ...defaults, ending: "denied", by: "user", ...overrides };
  const columns = Object.keys(row).map((column) => `"${column}"`);
  database
    .prepare(`INSERT INTO history (${columns}) VALUES (${columns.map(() => "?")})`)
    .run(...Object.values(row));
}

/** Creates a store in which release 0.1.0 wrote `legacyRows`. With `currentRows`, 0.2.0 migrated it and added those. */
function createStore(legacyRows: object[], currentRows?: object[], sql = "") {
  const home = createTemporaryDirectory();
  cpSync(join(FIXTURES, "version-1", "data"), join(home, "data"), { recursive: true });
  writeFileSync(join(home, "data", "settings.json"), '{"retentionDays": 0}');
  const file = join(home, "data", "plainsight.db");
  const database = new DatabaseSync(file);
  database.exec("DELETE FROM history; UPDATE rules SET createdAt = 1, sessionOnly = 0");
  for (const row of legacyRows) insertRow(database, row);
  if (currentRows) database.exec(`${MIGRATIONS.slice(1, 5).join("")} PRAGMA user_version = 5`);
  for (const row of currentRows ?? []) insertRow(database, row);
  database.exec(sql);
  database.close();
  return { home, file };
}

function listTexts(core): string[] {
  return core.store
    .read((database) => database.queryRows("SELECT text FROM history ORDER BY id"))
    .map(({ text }) => text);
}

function listFilesWith(core, text: string): string[] {
  return readdirSync(core.data).filter((name) => readFileSync(join(core.data, name)).includes(text));
}

describe.each([
  [1, undefined],
  [5, [{ frontEnd: "window" }]],
])("from version %i", (_version, currentRows) => {
  test("each secret of release 0.1.0 is masked, cannot be searched and is in no file", async () => {
    const rows = CASES.map(({ kind, text }) => ({ kind, text, reason: "The password is hunter2" }));
    const core = openCore(createStore(rows, currentRows).home);
    const texts = listTexts(core);
    for (const [index, { secret }] of CASES.entries()) {
      expect(findLeakedRun(texts[index], secret) && texts[index]).toBeUndefined();
      expect((await core.history.search({ search: secret })).entries).toEqual([]);
      expect(listFilesWith(core, secret)).toEqual([]);
    }
    expect(listFilesWith(core, "hunter2")).toEqual([]);
  });

  test("an agent, a directory and a rule's text are masked too", async () => {
    const row = { agent: `bot DBPASS=${SECRET}`, folder: `/mnt/nas,password=${SECRET}` };
    const sql = `UPDATE rules SET text = '${UNMASKED_COMMAND}' WHERE text = 'make test'`;
    const core = openCore(createStore([row], currentRows, sql).home);
    expect(core.store.problem).toBeUndefined();
    expect(listFilesWith(core, SECRET)).toEqual([]);
    const agent = core.history.listFilters().agents.find((label) => label.startsWith("bot "));
    expect((await core.history.search({ agent })).entries).toMatchObject([{ agent }]);
  });

  test("text in free pages, a leftover snapshot and a backup is erased", () => {
    const rows = Array.from({ length: 300 }, () => ({ text: UNMASKED_COMMAND }));
    const sql = "PRAGMA secure_delete = OFF; DELETE FROM history WHERE id > (SELECT min(id) FROM history)";
    const { home, file } = createStore(rows, currentRows, sql);
    for (const suffix of [".kept-1", ".restoring"]) cpSync(file, file + suffix);
    writeFileSync(`${file}.kept-2`, "not a database ".repeat(99));
    const core = openCore(home);
    expect(listFilesWith(core, SECRET)).toEqual([]);
    const backup = new DatabaseSync(`${file}.kept-1`);
    expect(backup.prepare("SELECT text FROM history").all()).toHaveLength(1);
    backup.close();
    expect(readFileSync(`${file}.kept-2`, "utf8")).toBe("not a database ".repeat(99));
  });

  test("a process that ends between the migration and the erasure leaves the erasure to the next", () => {
    const rows = Array.from({ length: 300 }, () => ({ text: UNMASKED_COMMAND }));
    const { home, file } = createStore(rows, currentRows, "PRAGMA secure_delete = OFF; DELETE FROM history");
    new Database(file).close();
    expect(readFileSync(file).includes(SECRET)).toBe(true);
    expect(listFilesWith(openCore(home), SECRET)).toEqual([]);
  });

  test("a migration that fails midway changes nothing, and is repeated only at the next start", () => {
    const trigger = `CREATE TRIGGER failure BEFORE UPDATE ON rules BEGIN SELECT RAISE(FAIL, 'injected'); END`;
    const { home, file } = createStore([{ text: UNMASKED_COMMAND }], currentRows, trigger);
    const core = openCore(home);
    expect(core.store.problem.message).toMatch(/could not be upgraded/);
    expect(core.logEntries).toEqual([expect.stringContaining("injected")]);
    const database = new DatabaseSync(file);
    expect(database.prepare("SELECT text FROM history").get().text).toBe(UNMASKED_COMMAND);
    database.exec("DROP TRIGGER failure");
    database.close();
    expect(core.store.read(() => true)).toBeUndefined();
    expect(listFilesWith(openCore(home), SECRET)).toEqual([]);
  });
});

test.each([
  ["edit", "Edit package.json\n-^1.2.3\n+^1.3.0"],
  ["edit", "Edit a.ts\n-items[0]\n+user?.name"],
  ["tool", "Call deploy\npassword: \nvalue: ▮\nurl: https://example.com/a\nargs: \n[0]: build\nmode: fast"],
  ["tool", "Call weather\npassword: \nvalue: ▮\ncity: Paris"],
])("a %s row of release 0.1.0 keeps its ordinary content: %j", (kind, template) => {
  const core = openCore(createStore([{ kind, text: template.replace("▮", "swordfish") }]).home);
  expect(listTexts(core)).toEqual([template.replace("▮", "⟨secret: password⟩")]);
});

describe("in a store that both releases wrote", () => {
  test.each([
    ["a front end", { frontEnd: "window" }],
    ["a repository", { ...TIMED_OUT, repository: "shop" }],
    ["a plan", { ...TIMED_OUT, kind: "plan" }],
    ["a denial by a rule", { by: "rule" }],
    ["quoted arguments", { ...TIMED_OUT, kind: "tool", text: 'Call a\nb: "c"\nd: \n  e: "f"' }],
  ])("every row after one with %s stays byte for byte", (_name, evidence) => {
    const rows = [evidence, { ...TIMED_OUT, text: UNMASKED_COMMAND }];
    const texts = listTexts(openCore(createStore([{ text: UNMASKED_COMMAND }], rows).home));
    expect(texts[0]).not.toContain(SECRET);
    expect(texts[2]).toBe(UNMASKED_COMMAND);
  });

  test("every row that is newer than a rule of release 0.2.0 stays byte for byte", () => {
    const sql = `INSERT INTO rules (key, pattern, text, scope, sessionOnly, createdAt) VALUES ('k', '', 'ls', '', 0, 20)`;
    const [before, after] = [10, 30].map((arrivedAt) => ({
      ...TIMED_OUT,
      arrivedAt,
      text: UNMASKED_COMMAND,
    }));
    const texts = listTexts(openCore(createStore([before], [after], sql).home));
    expect(texts.map((text) => text.includes(SECRET))).toEqual([false, true]);
  });

  test.each([
    ["an answer without a front end", {}],
    ["a string without quotes", { ...TIMED_OUT, kind: "tool", text: "Call a\nb: c" }],
    ["a member without indentation", { ...TIMED_OUT, kind: "tool", text: "Call a\nb: \nc: 1" }],
  ])("an unnamed value is masked before %s, and kept after it", (_name, evidence) => {
    const edit = { ...TIMED_OUT, kind: "edit", text: BARE_VALUE_EDIT };
    const texts = listTexts(openCore(createStore([edit, evidence], [edit]).home));
    expect(texts[0]).toContain("⟨secret: unchecked value⟩");
    expect(texts[2]).toBe(BARE_VALUE_EDIT);
  });

  test("a row of unknown origin loses only what a new request would", () => {
    const weather = 'Call weather\ntoken: \n  value: ⟨secret: token⟩\ncity: "Paris"';
    const legacyRows = [
      { ...TIMED_OUT, kind: "tool", text: 'Call search\nquery: "a phrase"' },
      { ...TIMED_OUT, text: UNMASKED_COMMAND },
    ];
    const core = openCore(createStore(legacyRows, [{ ...TIMED_OUT, kind: "tool", text: weather }]).home);
    expect(listTexts(core).slice(1)).toEqual(["DBPASS=⟨secret: password⟩ make", weather]);
  });
});

test("a row is read as it is stored, also after a restart", async () => {
  const text = "Call weather\ntoken: \nvalue: Paris";
  const original = openCore();
  original.store.close();
  const database = new DatabaseSync(join(original.data, "plainsight.db"));
  insertRow(database, { ...TIMED_OUT, kind: "tool", text });
  database.close();
  expect((await openCore(original.home).history.search({})).entries).toMatchObject([{ text }]);
});
