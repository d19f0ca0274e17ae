import { expect, test, vi } from "vitest";
import { RestoreSession } from "../../../main/core/restore-session.ts";
import { TurnReviewSession } from "../../../main/core/turn-review-session.ts";
import { openTurnCore } from "./turn-fixture.ts";

vi.setConfig({ testTimeout: 60_000 });

function openReviewCore(...args) {
  const fixture = openTurnCore(...args);
  const { core, sendHook, waitForCheckpoints, readTable } = fixture;
  const restore = new RestoreSession({ ...core, isVisible: () => true });
  const reviews = new TurnReviewSession({ ...core, restore });
  const runTurn = async (runCalls) => {
    await sendHook("UserPromptSubmit", { prompt: "Go" });
    await waitForCheckpoints();
    await runCalls();
    await sendHook("Stop");
    await waitForCheckpoints();
  };
  const openReview = (isWholeSession = false) =>
    reviews.openReview({ turnId: readTable("turns", "startedAt").at(-1).id, isWholeSession });
  return { ...fixture, reviews, runTurn, openReview };
}

test("a restore of the whole session leaves unticked what changed between its turns", async () => {
  const { reviews, runTurn, runCall, runAsUser, openReview } = openReviewCore();
  await runTurn(() => runCall("echo 1 > first; echo 1 > shared"));
  await runAsUser("echo 2 > mine; echo 2 >> shared");
  await runTurn(() => runCall("echo 3 > second"));
  const { files, warnings } = await reviews.previewRestore(await openReview(true));
  expect(Object.fromEntries(files.map(({ name, isSelected }) => [name, isSelected]))).toEqual({
    first: true,
    second: true,
    mine: false,
    shared: false,
  });
  expect(warnings).toEqual([expect.stringContaining("between turns")]);
  expect(await reviews.previewRestore(await openReview())).toMatchObject({
    files: [{ name: "second", isSelected: true }],
    warnings: [],
  });
});

test("a review says that calls are missing only if they are", async () => {
  const { core, runTurn, runCall, openReview } = openReviewCore();
  const listGaps = async () => (await openReview()).gaps;
  await runTurn(() => runCall("ls"));
  core.settings.applyChange({ recordUnaskedCalls: false });
  expect(await listGaps()).toEqual([]);

  await runTurn(() => runCall("ls"));
  core.settings.applyChange({ recordUnaskedCalls: true });
  expect(await listGaps()).toEqual([expect.stringContaining("no entry")]);

  await runTurn(() => runCall("ls"));
  await core.history.clear();
  expect(await listGaps()).toEqual([expect.stringContaining("no entry")]);

  await runTurn(async () => {
    core.settings.applyChange({ paused: true });
    await runCall("ls");
    core.settings.applyChange({ paused: false });
  });
  expect(await listGaps()).toEqual([expect.stringContaining("was paused")]);
});

test("a review says that Plainsight quit during the turn", async () => {
  const { core, repository, runCall, openReview } = openReviewCore();
  await runCall("touch a");
  expect((await openReview()).gaps).toEqual([]);
  core.store.close();
  expect((await openReviewCore(repository, core.home).openReview()).gaps).toEqual([
    expect.stringContaining("quit before"),
  ]);
});
