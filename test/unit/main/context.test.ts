import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { ALLOW_DELAY_MS } from "../../../app/protocol/limits.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { createTemporaryDirectory, isAllowedUnasked, openCore, saveRule, submitRequest } from "./fixture.ts";

afterEach(() => void vi.useRealTimers());

const SCREENED = { passBehavior: "may-run", allowBehavior: "runs", call: "1" };
const createSession = (core) =>
  core.createReviewSession({ id: "test", maxDisplayedRequests: 1, isVisible: () => true });
const listCodes = ({ view }) => view.card.findings.map(({ code }) => code);
const writeScript = (core, text) => writeFileSync(join(core.project, "run.sh"), text);

/** Opens a core whose disk reads wait until `finishReads` is called. */
function openStalledCore() {
  const { promise, resolve } = Promise.withResolvers();
  const core = openCore(createTemporaryDirectory(), async (job) => promise.then(() => executeJob(job)));
  writeScript(core, "echo hello\n");
  return { ...core, finishReads: resolve };
}

async function tryAllow(session, id) {
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  return (await session.allowRequest({ id, acknowledged: true })).allowed;
}

test("a request is queued before the disk is read, and cannot be allowed until it is", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const core = openStalledCore();
  const session = createSession(core);
  const { id } = (await submitRequest(core, core.request("sh run.sh"))).entry;
  expect(await session.openRequest({ id })).toMatchObject({ isLoading: true });
  expect(await tryAllow(session, id)).toBe(false);
  core.finishReads();
  await new Promise(setImmediate);
  expect(await tryAllow(session, id)).toBe(false);
  expect(await session.openRequest({ id })).toMatchObject({ isLoading: false, hasChanged: false });
  expect(await tryAllow(session, id)).toBe(true);
});

test("a script that changes just before Allow refreshes the card instead", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const core = openCore();
  const session = createSession(core);
  writeScript(core, "echo hello\n");
  const { entry } = await submitRequest(core, core.request("sh run.sh"));
  await session.openRequest({ id: entry.id });
  writeScript(core, "rm -rf ~\n");
  expect(await tryAllow(session, entry.id)).toBe(false);
  expect(entry.view.summary.risk).toBe("danger");
  expect(await session.openRequest({ id: entry.id })).toMatchObject({ hasChanged: true });
  expect(await tryAllow(session, entry.id)).toBe(true);
  const [row] = await Array.fromAsync(core.history.listEntries({}));
  expect(row).toMatchObject({ risk: "danger", text: "sh run.sh" });
});

test("a rule does not allow a script that has become dangerous, and screening escalates it", async () => {
  const core = openCore();
  writeScript(core, "echo hello\n");
  expect(await saveRule(core, core.request("sh run.sh"), "exact")).toBe(true);
  expect(await isAllowedUnasked(core, core.request("sh run.sh"))).toBe(true);
  expect(await core.approvals.screenCall(core.request("sh run.sh"))).toEqual({ decision: "pass" });
  writeScript(core, "rm -rf ~\n");
  expect(await isAllowedUnasked(core, core.request("sh run.sh"))).toBe(false);
  expect(await core.approvals.screenCall(core.request("sh run.sh"))).toEqual({ decision: "ask" });
});

test("a context that cannot be read is a caution, and matches no rule", async () => {
  const core = openCore(createTemporaryDirectory(), () => Promise.reject(new Error("Thread failed")));
  await saveRule(core, core.request("sh run.sh"), "exact");
  const { entry } = await submitRequest(core, core.request("sh run.sh"));
  expect(listCodes(entry)).toContain("context-unavailable");
});

test("screening that is unfinished after 1.5 seconds raises a card that says so", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const core = openStalledCore();
  const escalation = core.approvals.screenCall(core.request("sh run.sh", { hook: SCREENED }));
  await submitRequest(
    core,
    core.request("sh run.sh", { hook: { ...SCREENED, call: "2", onlyIfFlagged: true } }),
  );
  await vi.advanceTimersByTimeAsync(1500);
  expect(await escalation).toEqual({ decision: "ask" });
  await submitRequest(core, core.request("sh run.sh", { hook: SCREENED }));
  core.finishReads();
  await new Promise(setImmediate);
  expect(core.queue.listRequests().map(listCodes)).toEqual([
    ["screening-incomplete"],
    ["screening-incomplete"],
  ]);
});

test("a screened call that is too large to check is escalated", async () => {
  const core = openCore();
  expect(await core.approvals.screenCall(core.request(`echo ${"a".repeat(3_000_000)}`))).toEqual({
    decision: "ask",
  });
});

test("nothing is read for a remote request", async () => {
  const runJob = vi.fn(async (job) => executeJob(job));
  const core = openCore(createTemporaryDirectory(), runJob);
  writeScript(core, "rm -rf ~\n");
  const { entry } = await submitRequest(core, core.request("sh run.sh", { remote: true }));
  expect(entry.view.summary.risk).toBe("none");
  expect(runJob).not.toHaveBeenCalled();
});

test("an edit of an unnamed value is not stored if the file shows that it is a secret", async () => {
  const core = openCore();
  const path = join(core.project, "settings.py");
  writeFileSync(path, 'PASSWORD = "changeme"\n');
  const change = { action: "replace", path, before: "changeme", after: "correcthorse" };
  const { outcome, withdraw } = await submitRequest(
    core,
    core.request("", { subject: { kind: "edit", changes: [change] } }),
  );
  withdraw();
  await outcome;
  expect(readFileSync(join(core.data, "plainsight.db-wal"), "latin1")).toContain("settings.py");
  expect(readFileSync(join(core.data, "plainsight.db-wal"), "latin1")).not.toContain("correcthorse");
});

async function storeEdit(core, change, overrides = {}) {
  const subject = {
    kind: "edit",
    changes: [{ action: "replace", path: join(core.project, "settings.py"), ...change }],
  };
  const { outcome, withdraw } = await submitRequest(core, core.request("", { subject, ...overrides }));
  withdraw();
  if (core.finishReads) core.approvals.close();
  await outcome;
  return (await Array.fromAsync(core.history.listEntries({})))[0].text;
}

const SETTINGS = 'PASSWORD = "changeme"\nPIN = "1234"\nretries = first\n';
const CORES_WITHOUT_CONTEXT = {
  "the app quits first": () => openStalledCore(),
  "the read fails": () =>
    openCore(createTemporaryDirectory(), () => Promise.reject(new Error("Thread failed"))),
  "the app is paused": () => {
    const core = openCore();
    core.approvals.setPaused(true);
    return core;
  },
};

test.each(Object.entries(CORES_WITHOUT_CONTEXT))(
  "an unnamed value is not stored if %s",
  async (_name, open) => {
    const core = open();
    writeFileSync(join(core.project, "settings.py"), SETTINGS);
    for (const after of ["correcthorse", '"correcthorse battery"', 'correcthorse"\nDEBUG = "1'])
      expect(await storeEdit(core, { before: "changeme", after })).not.toMatch(/changeme|correcthorse/);
    expect(readFileSync(join(core.data, "plainsight.db-wal"), "latin1")).not.toMatch(/changeme|correcthorse/);
    expect(await storeEdit(core, { before: "retries = first", after: "retries = count(a)" })).toContain(
      "-retries = first\n+retries = count(a)",
    );
  },
);

test("with the file read, a short or already applied secret is masked, and another word is not", async () => {
  const core = openCore();
  writeFileSync(join(core.project, "settings.py"), SETTINGS);
  expect(await storeEdit(core, { before: "1234", after: "9876" })).not.toMatch(/-1234|\+9876/);
  expect(await storeEdit(core, { before: "swordfish", after: "changeme" })).not.toMatch(/swordfish|changeme/);
  expect(await storeEdit(core, { before: "first", after: "second" })).toContain("-first\n+second");
});

test("a remote edit keeps a word, unless the other value looks like a password", async () => {
  const core = openCore();
  const storeRemoteEdit = (after) => storeEdit(core, { before: "first", after }, { remote: true });
  expect(await storeRemoteEdit("last")).toContain("-first\n+last");
  expect(await storeRemoteEdit("hunter2")).toContain(
    "-⟨secret: unchecked value⟩\n+⟨secret: unchecked value⟩",
  );
});
