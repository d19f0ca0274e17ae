import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ALLOW_DELAY_MS } from "../../../app/protocol/limits.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { waitForDelay } from "../../../main/support/delay.ts";
import { createTestRepository } from "../test-repository.ts";
import { createTemporaryDirectory, openCore, saveRule } from "./fixture.ts";
import { openSnapshotRunner } from "./snapshot-fixture.ts";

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
  const hook = { passBehavior: "may-run", allowBehavior: "runs" };
  const { id, outcome } = await openCard(buildRequest("rm ideas.md", { hook }));
  review.handBackRequest({ id });
  expect((await outcome).decision).toBe("pass");
  expect(await isSaved(`${cwd}/ideas.md`)).toBe(true);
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
