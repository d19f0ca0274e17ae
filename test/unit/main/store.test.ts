import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SettingsFile } from "../../../main/store/settings.ts";
import { isAllowedUnasked, openCore, saveRule, submitRequest, createTemporaryDirectory } from "./fixture.ts";

const DAY_MS = 86_400_000;

test("while the store is full no rule allows and a person still can; it recovers by itself", async () => {
  const core = openCore();
  const command = `echo ${"a".repeat(3900)}`;
  await saveRule(core, core.request(command), "exact");
  // With no free page inside the file and no room to grow, SQLite reports a full disk.
  core.store.read((database) => {
    database.run("VACUUM");
    database.queryValue("PRAGMA max_page_count = 1");
  });

  const { entry, outcome } = await submitRequest(core, core.request(command));
  expect(core.store.problem.message).toMatch(/^The disk is full/);
  expect(core.logEntries).toEqual([expect.stringMatching(/^\[store] Store failed \(full\): .*disk is full/)]);
  core.approvals.applyAnswer(entry.id, { ending: "allowed", by: "user" });
  expect(await outcome).toMatchObject({ decision: "allow", by: "user" });

  core.store.read((database) => database.queryValue("PRAGMA max_page_count = 100000"));
  expect(await isAllowedUnasked(core, core.request(command))).toBe(true);
  expect(core.store.problem).toBeUndefined();
});

test.each([
  [
    "is not a database",
    /damaged/,
    (core) => {
      core.store.close();
      writeFileSync(join(core.data, "plainsight.db"), "notes ".repeat(999));
    },
  ],
  [
    "comes from a newer version",
    /newer/,
    (core) => core.store.read((database) => database.run("PRAGMA user_version = 99")),
  ],
  ["has lost its key", /rule\.key/, (core) => rmSync(join(core.data, "rule.key"))],
])("a store that %s is reported and left as it is", async (_name, cause, corruptStore) => {
  const before = openCore();
  await saveRule(before, before.request("make"), "exact");
  corruptStore(before);
  before.store.close();
  const bytes = readFileSync(join(before.data, "plainsight.db"));

  const core = openCore(before.home);
  core.settings.applyChange({ smartMode: true });
  expect(core.store.problem).toEqual({ message: expect.stringMatching(cause), canReplaceStore: true });
  for (const command of ["make", "pwd"])
    expect(await isAllowedUnasked(core, core.request(command))).toBe(false);
  expect(readFileSync(join(before.data, "plainsight.db"))).toEqual(bytes);
});

test("history pages through every entry once, and retention erases only what is old", async () => {
  const core = openCore();
  core.store.write((database) => {
    for (let index = 0; index < 5000; index++) {
      database.run(
        `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, remote, risk, ending, "by", text)
         VALUES (?, 1, 'shell', 'a', '/f', 0, 'none', 'allowed', 'user', ?)`,
        Date.now() - (index < 4500 ? 40 : 2) * DAY_MS,
        index % 40 === 0 ? "needle" : "hay",
      );
    }
  });
  const listIds = async (filter) =>
    (await Array.fromAsync(core.history.listEntries(filter))).map(({ id }) => id);
  expect(await listIds({})).toEqual(Array.from({ length: 5000 }, (_, index) => 5000 - index));
  expect(await listIds({ search: "NEEDLE" })).toHaveLength(125);
  await core.history.deleteExpired(0);
  expect(await listIds({})).toHaveLength(5000);
  await core.history.deleteExpired(30);
  expect(await listIds({})).toHaveLength(500);
});

describe("settings.json", () => {
  const loadSettings = (content: string | Buffer) => {
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, "settings.json"), content);
    return new SettingsFile(directory);
  };

  test.each([
    '\ufeff{\r\n"smartMode": true\r\n}',
    '// mine\n{"smartMode": true,}',
    Buffer.from('\ufeff{"smartMode":true}', "utf16le"),
  ])("is read as an editor saves it: %j", (content) => {
    expect(loadSettings(content)).toMatchObject({
      problem: undefined,
      current: { smartMode: true, retentionDays: 90 },
    });
  });

  test.each([
    ['{\n"smartMode": tru}', /line 2 is not JSON/],
    ['{"smartMode": "yes"}', /smartMode has a wrong value/],
    ['{"sanitizer": false}', /no setting sanitizer/],
  ])("names what is wrong with %j, and then erases no history", (content, problem) => {
    expect(loadSettings(content)).toMatchObject({
      problem: expect.stringMatching(problem),
      current: { smartMode: false, retentionDays: 0 },
    });
  });
});
