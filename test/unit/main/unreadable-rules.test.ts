import { randomBytes } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCore } from "../../../main/core/core.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { explainAsk } from "../../../main/core/rule-wording.ts";
import { createMemoryLogger, isAllowedUnasked, openCore, saveRule, submitRequest } from "./fixture.ts";

const getDatabasePath = (core) => join(core.data, "plainsight.db");
const getKeyPath = (core) => join(core.data, "rule.key");

function saveDenyRule(core, text: string, pending?) {
  return core.ruleEditor.saveRestriction({ effect: "deny", kind: "command", reason: "", text }, pending);
}

/** Opens a core that allows `make`, denies `git fetch` everywhere and denies `git gc` in its project. */
async function openCoreWithRules() {
  const core = openCore();
  await saveRule(core, core.request("make"), "exact");
  const { entry, withdraw, outcome } = await submitRequest(core, core.request("git gc"));
  withdraw();
  await outcome;
  await saveDenyRule(core, "git gc", entry);
  await saveDenyRule(core, "git fetch");
  return core;
}

/** Returns the decision for a watched call, after checking that both kinds of watch hook agree on it. */
async function getWatchedDecision(core, command: string, overrides = {}) {
  const { decision } = await core.approvals.screenCall(core.request(command, overrides), { canDeny: true });
  const hooked = core.request(command, { ...overrides, hook: { onlyIfFlagged: true } });
  const { entry, outcome, withdraw } = await submitRequest(core, hooked);
  withdraw();
  expect(entry ? "ask" : (await outcome).decision).toBe(decision);
  return decision;
}

function lockDatabase(core): DatabaseSync {
  const database = new DatabaseSync(getDatabasePath(core));
  database.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  onTestFinished(() => void (database.isOpen && database.close()));
  return database;
}

function replaceWithDirectory(path: string): void {
  rmSync(path);
  mkdirSync(path);
}

describe("while the app runs", () => {
  test.each([
    ["a truncated database", (core) => truncateSync(getDatabasePath(core))],
    ["an overwritten database", (core) => writeFileSync(getDatabasePath(core), randomBytes(65_536))],
    ["a dropped table", (core) => core.store.read((database) => database.run("DROP TABLE rules"))],
    ["an unreadable key", (core) => replaceWithDirectory(getKeyPath(core))],
    [
      "a database copied from a store with another key",
      async (core) => {
        const other = await openCoreWithRules();
        other.store.close();
        copyFileSync(getDatabasePath(other), getDatabasePath(core));
      },
    ],
    [
      "a data directory that cannot be restored",
      (core) => {
        rmSync(core.data, { recursive: true });
        writeFileSync(core.data, "");
      },
    ],
    [
      "a locked database",
      (core) => {
        core.store.close();
        lockDatabase(core);
      },
    ],
  ])("after %s, the last deny rules apply and nothing allows", async (_name, damageStore) => {
    const core = await openCoreWithRules();
    core.settings.applyChange({ smartMode: true });
    await damageStore(core);
    expect(await getWatchedDecision(core, "git fetch")).toBe("deny");
    expect(await getWatchedDecision(core, "git fetch", { remote: true })).toBe("deny");
    expect(await getWatchedDecision(core, "git gc")).toBe("deny");
    expect(await getWatchedDecision(core, "git gc", { cwd: core.home })).toBe("pass");
    for (const command of ["make", "pwd"]) {
      expect(await isAllowedUnasked(core, core.request(command))).toBe(false);
      const trial = await core.tryCommand({ command, directory: core.project, agent: "tester" });
      expect(trial.decision).toBe("ask");
    }
    expect(core.store.problem.message).toMatch(/apply as they were last read/);
  });

  test("a rule that was revoked before the damage does not apply", async () => {
    const core = await openCoreWithRules();
    expect(await getWatchedDecision(core, "git fetch")).toBe("deny");
    core.rules.revokeRules([core.rules.listRules().rules.find(({ text }) => text === "git fetch").id]);
    truncateSync(getDatabasePath(core));
    expect(await getWatchedDecision(core, "git fetch")).toBe("pass");
  });

  test("after a failed job, a call that a project's rule could deny asks", async () => {
    const original = await openCoreWithRules();
    original.store.close();
    let isFailing = true;
    const runJob = async (job) => {
      if (isFailing) throw new Error("The worker thread exited.");
      return executeJob(job);
    };
    const core = {
      ...original,
      ...createCore(original.data, runJob, original.snapshots.runJob, createMemoryLogger().logger),
    };
    onTestFinished(() => core.store.close());
    expect(await getWatchedDecision(core, "git gc")).toBe("ask");
    expect(await getWatchedDecision(core, "git fetch")).toBe("deny");
    isFailing = false;
    expect(await getWatchedDecision(core, "git gc")).toBe("deny");
  });
});

describe("at start", () => {
  test.each([
    ["a damaged database", (core) => writeFileSync(getDatabasePath(core), randomBytes(65_536))],
    ["an empty database file", (core) => truncateSync(getDatabasePath(core))],
    ["an unreadable database", (core) => replaceWithDirectory(getDatabasePath(core))],
    ["a missing key", (core) => rmSync(getKeyPath(core))],
    ["a wrong key", (core) => writeFileSync(getKeyPath(core), randomBytes(32))],
    ["a truncated key", (core) => truncateSync(getKeyPath(core), 5)],
    ["an unreadable key", (core) => replaceWithDirectory(getKeyPath(core))],
  ])("with %s, every watched call asks until the user starts a new store", async (_name, damageStore) => {
    const original = await openCoreWithRules();
    original.store.close();
    damageStore(original);

    const core = openCore(original.home);
    for (const command of ["git fetch", "git gc", "ls"])
      expect(await getWatchedDecision(core, command)).toBe("ask");
    expect(await getWatchedDecision(core, "ls", { remote: true })).toBe("ask");
    expect(await core.approvals.screenCall(core.request("ls"), { ignoresFindings: true })).toEqual({
      decision: "ask",
    });
    const { entry, withdraw } = await submitRequest(core, core.request("ls"));
    expect(explainAsk(entry, core.policy.evaluateRequest(entry))).toMatch(/rules could not be checked/);
    withdraw();
    expect(core.store.problem).toEqual({
      message: expect.stringMatching(/every watched call asks/),
      canReplaceStore: true,
    });

    core.store.replaceDatabase();
    expect(core.store.problem).toBeUndefined();
    expect(await getWatchedDecision(core, "ls")).toBe("pass");
  });

  test("a locked database asks until the lock is released", async () => {
    const original = await openCoreWithRules();
    original.store.close();
    const lock = lockDatabase(original);
    const core = openCore(original.home);
    expect(await getWatchedDecision(core, "git fetch")).toBe("ask");
    expect(core.store.problem).toEqual({ message: expect.stringMatching(/locked/), canReplaceStore: false });
    lock.close();
    expect(await getWatchedDecision(core, "ls")).toBe("pass");
    expect(core.store.problem).toBeUndefined();
    expect(await getWatchedDecision(core, "git fetch")).toBe("deny");
  });

  test("a missing key asks until it is put back", async () => {
    const original = await openCoreWithRules();
    original.store.close();
    const key = readFileSync(getKeyPath(original));
    rmSync(getKeyPath(original));
    const core = openCore(original.home);
    expect(await getWatchedDecision(core, "git gc")).toBe("ask");
    writeFileSync(getKeyPath(core), key);
    core.store.checkFiles();
    expect(await getWatchedDecision(core, "git gc")).toBe("deny");
    expect(await getWatchedDecision(core, "ls")).toBe("pass");
  });

  test("a wrong key is detected in a store that has a deny rule and no check value", async () => {
    const original = await openCoreWithRules();
    original.store.write((database) => database.run("UPDATE keyCheck SET value = NULL"));
    original.store.close();
    writeFileSync(getKeyPath(original), randomBytes(32));
    expect(await getWatchedDecision(openCore(original.home), "git fetch")).toBe("ask");
  });

  test("a fresh install passes a watched call", async () => {
    const core = openCore();
    expect(await getWatchedDecision(core, "git fetch")).toBe("pass");
    expect(core.store.problem).toBeUndefined();
  });
});
