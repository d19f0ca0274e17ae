import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { BASH_ANALYZER } from "../../../app/languages/bash/analyzer.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { createTestRepository } from "../test-repository.ts";
import { createTemporaryDirectory, isAllowedUnasked, openCore, saveRule, submitRequest } from "./fixture.ts";

afterEach(() => void vi.useRealTimers());

/** A file that is younger than this may change again without a new timestamp, so its read cannot be validated. */
const SETTLING_TIME_MS = 100;

/** Opens a core beside a repository, with a rule for `npm test`. `countWork` returns the work that `action` causes. */
async function openCountingCore() {
  const repository = createTestRepository({ "package.json": '{"scripts": {"test": "vitest run"}}' });
  const runJob = vi.fn(async (job) => executeJob(job));
  const core = openCore(createTemporaryDirectory(), runJob);
  const buildRequest = (text: string) => core.request(text, { cwd: repository.cwd, session: "s" });
  expect(await saveRule(core, buildRequest("npm test"), "similar")).toBe(true);
  await isAllowedUnasked(core, buildRequest("npm test"));
  await sleep(SETTLING_TIME_MS);
  const analyze = vi.spyOn(BASH_ANALYZER, "analyze");
  const digest = vi.spyOn(Object.getPrototypeOf(createHmac("sha256", "key")), "digest");
  onTestFinished(() => void vi.restoreAllMocks());
  const countWork = async (action: () => Promise<unknown>) => {
    vi.clearAllMocks();
    await action();
    return {
      parses: analyze.mock.calls.length,
      jobs: runJob.mock.calls.map(([{ type }]) => type),
      cards: runJob.mock.settledResults.filter(({ value }) => value.view?.card).length,
      hashes: digest.mock.calls.length,
    };
  };
  return { ...repository, core, buildRequest, countWork };
}

function createSession(core) {
  return core.createReviewSession({ id: "test", maxDisplayedRequests: 1, isVisible: () => true });
}

test("a request that a rule allows takes one job and no card, and each of its texts is parsed once", async () => {
  const { core, buildRequest, countWork } = await openCountingCore();
  const work = await countWork(async () =>
    expect(await isAllowedUnasked(core, buildRequest("npm test"))).toBe(true),
  );
  expect(work).toMatchObject({ parses: 2, jobs: ["assess"], cards: 0 });
  expect(work.hashes).toBeGreaterThan(0);
  expect(work.hashes).toBeLessThanOrEqual(50);
});

test("a watched call takes one job and no card, and no allow rule is looked up for it", async () => {
  const { core, buildRequest, countWork } = await openCountingCore();
  const work = await countWork(async () =>
    expect(await core.approvals.screenCall(buildRequest("npm test"))).toEqual({ decision: "pass" }),
  );
  expect(work).toEqual({ parses: 2, jobs: ["assess"], cards: 0, hashes: 0 });
});

test("a displayed card only validates its reads, and Allow assesses it in full", async () => {
  const { core, buildRequest, countWork } = await openCountingCore();
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  const session = createSession(core);
  const work = await countWork(async () => {
    expect(await core.approvals.screenCall(buildRequest("rm -rf src"))).toEqual({ decision: "ask" });
    const { id } = (await submitRequest(core, buildRequest("rm -rf src"))).entry;
    await session.openRequest({ id });
    await vi.advanceTimersByTimeAsync(5500);
    expect(await session.allowRequest({ id, acknowledged: true })).toMatchObject({ allowed: true });
  });
  // The screening, the first paint, the disk, five checks, and Allow.
  const jobs = ["assess", "assess", "assess", ...Array(5).fill("check-reads"), "assess"];
  expect(work).toMatchObject({ parses: 4, jobs, cards: 3 });
});

test("a check replaces the card when a file that it rests on changes", async () => {
  const { core, buildRequest, writeFile } = await openCountingCore();
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  const { entry } = await submitRequest(core, buildRequest("rm -rf src"));
  await createSession(core).openRequest({ id: entry.id });
  writeFile("src/draft.js", "1\n");
  await vi.advanceTimersByTimeAsync(1000);
  expect(entry.hasChanged).toBe(true);
  expect(JSON.stringify(entry.view.card.consequences)).toContain("src/draft.js");
});

test("the worker gets the same version of the rules until one changes", async () => {
  const versions: string[] = [];
  const core = openCore(createTemporaryDirectory(), async (job) => {
    versions.push(job.matching?.rules.version);
    return executeJob(job);
  });
  const getVersion = async () => {
    expect(await isAllowedUnasked(core, core.request("date"))).toBe(true);
    return versions.at(-1);
  };
  await saveRule(core, core.request("date"), "exact");
  const version = await getVersion();
  expect(await getVersion()).toBe(version);
  await saveRule(core, core.request("uptime"), "exact");
  expect(await getVersion()).not.toBe(version);
});

test.each([
  [
    "a rule that is revoked",
    "pass",
    (core) => core.rules.revokeRules(core.rules.listRules().rules.map(({ id }) => id)),
  ],
  [
    "a deny rule that is saved",
    "deny",
    (core) => core.ruleEditor.saveRestriction({ effect: "deny", kind: "command", reason: "", text: "date" }),
  ],
])("%s while the job runs decides the request", async (_name, decision, changeRules) => {
  const afterJob = vi.fn();
  const core = openCore(createTemporaryDirectory(), async (job) => {
    const result = executeJob(job);
    await afterJob(core);
    return result;
  });
  await saveRule(core, core.request("date"), "exact");
  afterJob.mockImplementationOnce(changeRules);
  const { outcome, withdraw } = await submitRequest(core, core.request("date"));
  withdraw();
  expect((await outcome).decision).toBe(decision);
});

/** Opens a core in which `notes` is a link to `.env`, and whose jobs wait until `finishJobs` is called. */
function openLinkedCore() {
  const { cwd, runShell } = createTestRepository();
  runShell("echo A=1 > .env; ln -s .env notes");
  const { promise, resolve } = Promise.withResolvers();
  const core = openCore(createTemporaryDirectory(), (job) => promise.then(() => executeJob(job)));
  const listTexts = () =>
    core.store.read((database) => database.queryRows("SELECT text FROM history")).map(({ text }) => text);
  return { core, cwd, listTexts, finishJobs: resolve };
}

test.each(["paused", "withdrawn"])(
  "a request that is %s is released, and stored once its links are known",
  async (ending) => {
    const { core, cwd, listTexts, finishJobs } = openLinkedCore();
    core.approvals.setPaused(ending === "paused");
    const { outcome, withdraw } = await submitRequest(
      core,
      core.request("echo PAY=plumtreemoss > notes", { cwd }),
    );
    withdraw();
    expect((await outcome).decision).toBe("pass");
    expect(listTexts()).toEqual([]);
    finishJobs();
    await new Promise(setImmediate);
    expect(listTexts()).toEqual(["echo PAY=⟨secret: repeated⟩ > notes"]);
  },
);

test.each([
  ["echo PAY=plumtreemoss > notes", "echo PAY=⟨secret: unchecked value⟩ > notes"],
  ["CI=true cat notes", "CI=true cat notes"],
])("if the app quits before the links are known, %s is stored as %s", async (command, expected) => {
  const { core, cwd, listTexts } = openLinkedCore();
  const { withdraw } = await submitRequest(core, core.request(command, { cwd }));
  withdraw();
  core.approvals.close();
  expect(listTexts()).toEqual([expected]);
});
