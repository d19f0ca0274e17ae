import { randomBytes } from "node:crypto";
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { computeHash } from "../../../main/store/keyed-hash.ts";
import { MIGRATIONS } from "../../../main/store/schema.ts";
import { SettingsFile } from "../../../main/store/settings.ts";
import { isAllowedUnasked, openCore, saveRule, createTemporaryDirectory } from "./fixture.ts";

async function openCoreWithRule(type: "exact" | "similar" = "exact") {
  const core = openCore();
  expect(await saveRule(core, core.request("git status", { agent: "claude-code" }), type)).toBe(true);
  return core;
}

function isRuleApplied(core) {
  return isAllowedUnasked(core, core.request("git status", { agent: "claude-code" }));
}

/** Rewrites the store, and its only rule, as release 0.1.0 would have saved a rule of `type` for `request`. */
function downgradeToVersion1(directory: string, request, type = "exact") {
  const database = new DatabaseSync(join(directory, "plainsight.db"));
  const { subject, agent = null, cwd = null, env = {} } = request;
  const pattern = { program: "git", words: ["status"], flags: [], required: [], operands: "read" };
  const matchKey = type === "exact" ? Buffer.from(subject.text).toString("base64") : { program: "git" };
  const hashInput = [[agent, cwd, Object.entries(env), []], null, matchKey];
  const extras = request.env ? ", with the same environment and arguments" : "";
  const scope = `${agent ?? "A local program"}${cwd ? ` in ${cwd}` : ", with no folder given"}${extras}`;
  database
    .prepare("UPDATE rules SET key = ?, pattern = ?, scope = ?")
    .run(
      computeHash(readFileSync(join(directory, "rule.key")), hashInput),
      type === "exact" ? "" : JSON.stringify(pattern),
      scope,
    );
  const version1 = new DatabaseSync(":memory:");
  version1.exec(MIGRATIONS[0]);
  const listAdded = (sql: string) => {
    const [names, originalNames] = [database, version1].map((source) =>
      source
        .prepare(sql)
        .all()
        .map(({ name }) => name),
    );
    return names.filter((name) => !originalNames.includes(name));
  };
  for (const type of ["index", "table"])
    for (const name of listAdded(`SELECT name FROM sqlite_schema WHERE type = '${type}' AND sql IS NOT NULL`))
      database.exec(`DROP ${type} ${name}`);
  for (const table of ["rules", "history"])
    for (const name of listAdded(`SELECT name FROM pragma_table_info('${table}')`))
      database.exec(`ALTER TABLE ${table} DROP COLUMN ${name}`);
  database.exec("PRAGMA user_version = 1");
  database.close();
}

test.each(["", " \n", "// comment\n", "null"])(
  "settings.json with %j disables expiry, also after a change",
  (content) => {
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, "settings.json"), content);
    const settings = new SettingsFile(directory);
    expect(settings).toMatchObject({
      problem: expect.stringMatching(/settings\.json/),
      current: { retentionDays: 0 },
    });
    settings.applyChange({ theme: "dark" });
    expect(new SettingsFile(directory).current).toMatchObject({ theme: "dark", retentionDays: 0 });
  },
);

test("a dangling settings link is kept, and its target is merged once it exists", () => {
  const directory = createTemporaryDirectory();
  const link = join(directory, "settings.json");
  const target = join(directory, "target.json");
  symlinkSync(target, link);
  const settings = new SettingsFile(directory);
  settings.applyChange({ theme: "dark" });
  expect(settings).toMatchObject({ problem: expect.stringMatching(/link/), current: { retentionDays: 0 } });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  writeFileSync(target, '{"retentionDays": 365}');
  settings.applyChange({ paused: true });
  expect(JSON.parse(readFileSync(target, "utf8"))).toMatchObject({
    retentionDays: 365,
    theme: "dark",
    paused: true,
  });
});

test.each([
  ["plainsight.db", false],
  ["plainsight.db", true],
  ["plainsight.db-wal", false],
  ["plainsight.db-shm", false],
  ["rule.key", false],
  ["rule.key", true],
  [".", false],
])("%s is restored after deletion (replaced: %s)", async (name, isReplaced) => {
  const core = await openCoreWithRule();
  await isRuleApplied(core);
  rmSync(join(core.data, name), { recursive: true });
  if (isReplaced) writeFileSync(join(core.data, name), randomBytes(32));
  expect(await isRuleApplied(core)).toBe(true);
  expect(core.alerts.problems[0].message).toMatch(isReplaced ? /was replaced/ : /was deleted/);
  expect(readdirSync(core.data).filter((file) => file.includes(".kept-"))).toHaveLength(Number(isReplaced));
  core.store.close();

  const reopened = openCore(core.home);
  expect(reopened.rules.listRules().rules).toMatchObject([{ uses: 2 }]);
  expect((await reopened.history.search({})).entries).toHaveLength(3);
  expect(await isRuleApplied(reopened)).toBe(true);
});

test("no rule allows while the database cannot be restored", async () => {
  const core = await openCoreWithRule();
  rmSync(core.data, { recursive: true });
  writeFileSync(core.data, "");
  expect(await isRuleApplied(core)).toBe(false);
  expect(core.store.problem.message).toMatch(/cannot be written back/);
  rmSync(core.data);
  expect(await isRuleApplied(core)).toBe(true);
  expect(core.store.problem).toBeUndefined();
});

test("no rule allows after the database is truncated in place", async () => {
  const core = await openCoreWithRule();
  truncateSync(join(core.data, "plainsight.db"));
  expect(await isRuleApplied(core)).toBe(false);
  expect(core.store.problem.message).toMatch(/overwritten/);
});

test("a wrong key is reported until the right one is back", async () => {
  const original = await openCoreWithRule();
  original.store.close();
  const keyFile = join(original.data, "rule.key");
  const key = readFileSync(keyFile);
  writeFileSync(keyFile, randomBytes(32));

  const core = openCore(original.home);
  expect(core.store.problem?.message).toMatch(/rule\.key is not the key that the rules were saved with/);
  expect(await isRuleApplied(core)).toBe(false);
  writeFileSync(keyFile, key);
  core.store.checkFiles();
  expect(core.store.problem).toBeUndefined();
  expect(await isRuleApplied(core)).toBe(true);
});

test.each(["exact", "similar"] as const)(
  "a wrong key does not lock out the right one of a version 1 %s rule",
  async (type) => {
    const original = await openCoreWithRule(type);
    original.store.close();
    downgradeToVersion1(original.data, original.request("git status", { agent: "claude-code" }), type);
    const keyFile = join(original.data, "rule.key");
    const key = readFileSync(keyFile);
    writeFileSync(keyFile, randomBytes(32));

    const core = openCore(original.home);
    expect(await isRuleApplied(core)).toBe(false);
    core.store.close();
    writeFileSync(keyFile, key);
    expect(await isRuleApplied(openCore(original.home))).toBe(true);
  },
);

test.each([
  ["make", {}],
  ["make\nmake test", {}],
  ["make  \ttest ", {}],
  [" make test  ", {}],
  ["make", { env: { CI: "1" } }],
  ["make", { arguments: { timeout: 5 } }],
  ["make", { agent: undefined }],
  ["make", { cwd: undefined }],
])("a version 1 store with a rule for %j %j opens whole", async (command, context) => {
  const original = openCore();
  await saveRule(original, original.request(command, context), "exact");
  original.store.close();
  downgradeToVersion1(original.data, original.request(command, context));
  const core = openCore(original.home);
  expect(core.store.problem).toBeUndefined();
  expect((await core.history.search({})).entries).toHaveLength(1);
  expect(await isAllowedUnasked(core, core.request(command, context))).toBe(true);
});

test("expiry reports a reader that retains the text, and erases it afterwards", async () => {
  const core = openCore();
  await isAllowedUnasked(core, core.request("echo needle"));
  core.store.write((database) => database.run("UPDATE history SET arrivedAt = 1"));
  const file = join(core.data, "plainsight.db");
  const reader = new DatabaseSync(file);
  reader.exec("BEGIN; SELECT * FROM history");
  await core.history.deleteExpired(1);
  expect(core.history.erasure.problem).toMatch(/another program is reading/);
  reader.close();
  await expect.poll(() => core.history.erasure.problem, { timeout: 3000 }).toBeUndefined();
  for (const path of [file, `${file}-wal`].filter(existsSync))
    expect(readFileSync(path).includes("needle")).toBe(false);
});
