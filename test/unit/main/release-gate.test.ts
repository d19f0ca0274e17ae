import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ALLOW_DELAY_MS } from "../../../app/protocol/limits.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { RestoreSession } from "../../../main/core/restore-session.ts";
import { waitForDelay } from "../../../main/support/delay.ts";
import { createTestRepository } from "../test-repository.ts";
import { createTemporaryDirectory, openCore, saveRule } from "./fixture.ts";
import { openSnapshotRunner } from "./snapshot-fixture.ts";
import { openTurnCore } from "./turn-fixture.ts";

/** The real core and store. `intercept` runs before each `saveTargets` job, and may delay it or throw. */
function openGate(intercept = async () => {}) {
  const repository = createTestRepository();
  repository.runShell("echo idea > ideas.md && echo mine >> src/a.js");
  const home = createTemporaryDirectory();
  const runSnapshotJob = openSnapshotRunner(join(home, "data"));
  const core = openCore(
    home,
    async (job) => executeJob(job),
    async (name, input) => {
      if (name === "saveTargets") await intercept();
      return runSnapshotJob(name, input);
    },
  );
  const review = core.createReviewSession({ id: "window", maxDisplayedRequests: 1, isVisible: () => true });
  const buildRequest = (text, overrides = {}) => core.request(text, { cwd: repository.cwd, ...overrides });
  const openCard = async (request) => {
    const outcome = core.approvals.submitRequest(request, new AbortController().signal);
    const findPending = () => core.queue.listRequests().find((pending) => pending.request === request);
    await vi.waitUntil(() => findPending()?.isLoading === false);
    const { id } = findPending();
    const open = async () => (await review.openRequest({ id, reveal: false })).copyNotice;
    const allow = async () => {
      await waitForDelay(ALLOW_DELAY_MS + 5);
      return (await review.allowRequest({ id, acknowledged: true })).allowed;
    };
    return { id, outcome, open, allow, notice: await open() };
  };
  const isSaved = async (path) => (await runSnapshotJob("findLatestCopy", [path])) !== undefined;
  return { ...repository, core, review, buildRequest, openCard, isSaved };
}

const failSave = () => Promise.reject(new Error("EIO"));

test("Allow saves what the card promised before it releases the call", async () => {
  const { cwd, buildRequest, openCard, isSaved } = openGate();
  const card = await openCard(buildRequest("rm ideas.md"));
  expect(card.notice).toEqual({ text: expect.stringContaining("A copy will be saved"), isPromised: true });
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(false);
  expect(await card.allow()).toBe(true);
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(true);
});

test("a promised copy that fails asks again, and the second card promises none", async () => {
  const { buildRequest, openCard } = openGate(failSave);
  const card = await openCard(buildRequest("rm ideas.md"));
  expect(await card.allow()).toBe(false);
  // The new card has not been opened yet.
  expect(await card.allow()).toBe(false);
  expect(await card.open()).toEqual({ text: expect.stringContaining("No copy can be"), isPromised: false });
  expect(await card.allow()).toBe(true);
});

test("turning copies off while a card promises one asks again", async () => {
  const { core, buildRequest, openCard } = openGate();
  const card = await openCard(buildRequest("rm ideas.md"));
  core.settings.applyChange({ snapshots: false });
  expect(await card.allow()).toBe(false);
  expect((await card.open()).text).toContain("turned off in Settings");
});

test.each([
  ["rm -rf .git", {}, "history is never copied"],
  ['rm -rf "$(cat list)"', {}, "not every target is known"],
  ["shred -u ideas.md", {}, "meant to erase for good"],
  ["git reset --hard", { remote: true }, "on another machine"],
])("the card of %s says why it gets no copy", async (command, overrides, cause) => {
  const { buildRequest, openCard } = openGate();
  const { notice } = await openCard(buildRequest(command, overrides));
  expect(notice).toEqual({ text: expect.stringContaining(cause), isPromised: false });
});

test.each(["npm test", "rm README.md", "echo x > new.txt"])(
  "%s loses nothing, so its card names no copy",
  async (command) => {
    const { buildRequest, openCard } = openGate();
    expect((await openCard(buildRequest(command))).notice).toBeUndefined();
  },
);

test("a copy that exceeds a session's share is not promised", async () => {
  const { core, cwd, buildRequest, openCard } = openGate();
  writeFileSync(join(cwd, "large.bin"), Buffer.alloc(400_000));
  core.settings.applyChange({ snapshotMaxMegabytes: 1 });
  expect((await openCard(buildRequest("rm large.bin"))).notice.text).toContain("space that Settings allow");
});

test("nothing is saved of a project that is left out, also if it is named through a link", async () => {
  const { core, home, cwd, buildRequest, openCard, isSaved } = openGate();
  symlinkSync(cwd, join(home, "link"));
  core.settings.applyChange({ snapshotExcludedProjects: [`${home}/link/`] });
  const card = await openCard(buildRequest("rm ideas.md"));
  expect(card.notice.text).toContain("leave this project out");
  expect(await card.allow()).toBe(true);
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(false);
});

test("shred saves nothing, and its card says when an earlier copy exists", async () => {
  const { cwd, buildRequest, openCard, isSaved } = openGate();
  const first = await openCard(buildRequest("shred -u ideas.md"));
  expect(first.notice.text).not.toContain("earlier copy");
  await first.allow();
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(false);
  await (await openCard(buildRequest("rm ideas.md"))).allow();
  expect((await openCard(buildRequest("shred -u ideas.md"))).notice.text).toContain("An earlier copy exists");
});

test("a request that is handed back is saved first", async () => {
  const { cwd, review, buildRequest, openCard, isSaved } = openGate();
  const hook = { passBehavior: "prompts", allowBehavior: "runs" };
  const { id, outcome } = await openCard(buildRequest("rm ideas.md", { hook }));
  review.handBackRequest({ id });
  expect((await outcome).decision).toBe("pass");
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(true);
});

test("a call that a pause would let run is saved while its card waits", async () => {
  const { cwd, buildRequest, openCard, isSaved } = openGate();
  await openCard(
    buildRequest("rm ideas.md", { hook: { passBehavior: "may-run", allowBehavior: "prompts" } }),
  );
  await expect.poll(() => isSaved(`${cwd}/ideas.md`), { timeout: 20_000 }).toBe(true);
});

test("a watched call is saved before it is escalated, and a file outside the project only then", async () => {
  const { core, home, buildRequest, isSaved } = openGate();
  mkdirSync(join(home, "notes"));
  writeFileSync(join(home, "notes/a.md"), "a\n");
  expect(await core.approvals.screenCall(buildRequest("sed -i s/a/b/ ../notes/a.md"))).toEqual({
    decision: "pass",
  });
  expect(await isSaved(`${home}/notes/a.md`)).toBe(false);
  expect(await core.approvals.screenCall(buildRequest("rm ../notes/a.md"))).toEqual({ decision: "ask" });
  expect(await isSaved(`${home}/notes/a.md`)).toBe(true);
});

test("an edit whose copy fails is not asked about, since it shows no loss", async () => {
  const { core, buildRequest } = openGate(failSave);
  expect(await core.approvals.screenCall(buildRequest("sed -i s/1/2/ src/a.js"))).toEqual({
    decision: "pass",
  });
});

test("a slow copy holds a hook that can wait, and lets an edit pass in time otherwise", async () => {
  const { promise: release, resolve } = Promise.withResolvers<void>();
  const { core, cwd, buildRequest, isSaved } = openGate(() => release);
  const [edit, deletion] = await Promise.all(
    ["sed -i s/1/2/ src/a.js", "rm ideas.md"].map((command) =>
      core.approvals.screenCall(buildRequest(command), { canWait: true }),
    ),
  );
  expect([edit.decision, deletion.decision]).toEqual(["pass", "ask"]);
  resolve();
  expect([await edit.completion, await deletion.completion]).toEqual([
    { decision: "pass" },
    { decision: "ask" },
  ]);
  expect(await isSaved(`${cwd}/src/a.js`)).toBe(true);
});

test("a rule that is revoked while the copy is saved allows nothing", async () => {
  let onSave = () => {};
  const { core, buildRequest, openCard } = openGate(async () => onSave());
  expect(await saveRule(core, buildRequest("sed -i s/1/2/ src/a.js"), "exact")).toBe(true);
  onSave = () => core.rules.revokeRules(core.rules.listRules().rules.map(({ id }) => id));
  await openCard(buildRequest("sed -i s/1/2/ src/a.js"));
  expect(core.rules.listRules().rules).toEqual([]);
  expect(core.queue.size).toBe(1);
});

test("a directory that contains a project that is left out gets no promise", async () => {
  const { core, cwd, runShell, buildRequest, openCard, isSaved } = openGate();
  runShell("mkdir -p work/private && echo a > work/a.md && echo b > work/private/b.md");
  const card = await openCard(buildRequest("rm -r work"));
  expect(card.notice.isPromised).toBe(true);
  core.settings.applyChange({ snapshotExcludedProjects: [`${cwd}/work/private`] });
  expect(await card.allow()).toBe(false);
  expect(await card.open()).toEqual({
    text: expect.stringContaining("some of the files"),
    isPromised: false,
  });
  expect([await isSaved(`${cwd}/work/a.md`), await isSaved(`${cwd}/work/private`)]).toEqual([true, false]);
});

test("a home directory that is a repository behind a link is no project", async () => {
  const { cwd, home } = createTestRepository();
  writeFileSync(join(cwd, "notes.md"), "a\n");
  symlinkSync(cwd, join(home, "link"));
  vi.stubEnv("HOME", join(home, "link"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { core, checkpointJobs, sendHook, runCall, readTable } = openTurnCore({ cwd, runShell: () => {} });
  await sendHook("UserPromptSubmit", { prompt: "Go" });
  expect(await runCall("sed -i s/a/b/ notes.md")).toBe("pass");
  expect([checkpointJobs, readTable("history")[0].snapshotId]).toEqual([[], null]);
  expect(core.snapshots.isProjectRoot(`${cwd}/src`)).toBe(true);
});

test.each(['shred -u "$(cat list)"', "ls | xargs shred -u", "shred -u ideas.md"])(
  "%s starts no checkpoint that copies what it erases",
  async (command) => {
    const { cwd, buildRequest, openCard, isSaved } = openGate();
    const card = await openCard(buildRequest(command));
    expect(card.notice.text.includes("could not be checked")).toBe(!command.includes("ideas.md"));
    expect(await card.allow()).toBe(true);
    await waitForDelay(400);
    expect(await isSaved(`${cwd}/ideas.md`)).toBe(false);
  },
);

describe("a request that its agent also shows in its own prompt", () => {
  const hook = { call: "call-1", passBehavior: "asks", allowBehavior: "runs" };

  test.each([
    ["", ["idea\n"]],
    ["echo output > ideas.md", ["idea\n", "output\n"]],
  ])("keeps each version that was saved reachable, after %j", async (script, expected) => {
    const { core, cwd, runShell, buildRequest, openCard, isSaved } = openGate();
    const card = await openCard(buildRequest("mytool > ideas.md", { hook }));
    await vi.waitUntil(() => core.snapshots.getCopy(core.queue.get(card.id)));
    expect(await isSaved(`${cwd}/ideas.md`)).toBe(true);
    runShell(script || "true");
    if (!(await card.allow())) expect(await card.open().then(card.allow)).toBe(true);
    await card.outcome;
    const versions = [];
    for (const { id } of (await core.history.search({})).entries) {
      runShell("rm ideas.md");
      const session = new RestoreSession({ ...core, isVisible: () => true });
      const { previewId } = await session.previewEntry({ entryId: id });
      await session.applyPreview({ previewId, indexes: [0] });
      versions.push(readFileSync(join(cwd, "ideas.md"), "utf8"));
    }
    expect(versions.sort()).toEqual(expected);
  });

  test("withdraws its promise as soon as the copy fails", async () => {
    const { promise: save, reject } = Promise.withResolvers<void>();
    const { core, buildRequest, openCard } = openGate(() => save);
    const card = await openCard(buildRequest("rm ideas.md", { hook }));
    expect(card.notice.isPromised).toBe(true);
    const update = once(core.queue, "updated");
    reject(new Error("EIO"));
    await update;
    expect((await card.open()).isPromised).toBe(false);
  });

  test("does not offer to revert what changes after its denial", async () => {
    const { core, review, runShell, buildRequest, openCard } = openGate();
    const { id, outcome } = await openCard(buildRequest("rm ideas.md", { hook }));
    await vi.waitUntil(() => core.snapshots.getCopy(core.queue.get(id)));
    review.denyRequest({ id, reason: "" });
    await outcome;
    await waitForDelay(50);
    runShell("echo more >> ideas.md");
    const [entry] = (await core.history.search({})).entries;
    const session = new RestoreSession({ ...core, isVisible: () => true });
    expect((await session.previewEntry({ entryId: entry.id })).files).toMatchObject([
      { isChangedSince: true, isSelected: false },
    ]);
  });
});

test("a copy that is too late for a hook that cannot wait lists the file as skipped", async () => {
  const { promise: release, resolve } = Promise.withResolvers<void>();
  const { core, cwd, runShell, buildRequest } = openGate(() => release);
  const { decision, completion } = await core.approvals.screenCall(buildRequest("sed -i s/i/o/ ideas.md"));
  expect(decision).toBe("pass");
  runShell("sed -i s/i/o/ ideas.md");
  await waitForDelay(10);
  resolve();
  await completion;
  const [entry] = (await core.history.search({})).entries;
  expect(
    await core.snapshots.runJob("listSavedFiles", core.history.getRestoreSource(entry.id)),
  ).toMatchObject({
    entries: [],
    skipped: [{ path: `${cwd}/ideas.md`, reason: "timeout" }],
  });
});

test("a call that is escalated because its assessment is slow is saved while its hook waits", async () => {
  const { cwd, runShell } = createTestRepository();
  runShell("echo idea > ideas.md");
  const { promise: release, resolve } = Promise.withResolvers<void>();
  const core = openCore(undefined, (job) => release.then(() => executeJob(job)));
  const screening = await core.approvals.screenCall(core.request("rm ideas.md", { cwd }), { canWait: true });
  expect(screening.decision).toBe("ask");
  resolve();
  expect(await screening.completion).toEqual({ decision: "ask" });
  expect((await core.history.search({})).entries).toMatchObject([{ hasSavedFiles: true }]);
});

test("a save that never ends counts as a timeout", async () => {
  const { core, buildRequest, openCard } = openGate(() => new Promise(() => {}));
  const pending = core.queue.get((await openCard(buildRequest("rm ideas.md"))).id);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const copy = core.snapshots.saveTargets(pending, "card");
  await vi.advanceTimersByTimeAsync(60_000);
  expect((await copy).skipReason).toBe("timeout");
});
