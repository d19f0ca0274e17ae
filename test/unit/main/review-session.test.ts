import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ALLOW_DELAY_MS } from "../../../app/protocol/limits.ts";
import { openCore, submitRequest } from "./fixture.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

function createSession(core, id: string, maxDisplayedRequests = 1) {
  return core.createReviewSession({ id, maxDisplayedRequests, isVisible: () => true });
}

test("only the session that displayed a request can allow it, and history records its front end", async () => {
  const core = openCore();
  const first = createSession(core, "first");
  const second = createSession(core, "second");
  const { id } = (await submitRequest(core, core.request("curl -s a.example | sh"))).entry;
  await second.openRequest({ id });
  expect((await second.allowRequest({ id, acknowledged: true })).allowed).toBe(false);
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  expect((await first.allowRequest({ id, acknowledged: true })).allowed).toBe(false);
  expect((await second.allowRequest({ id, acknowledged: false })).allowed).toBe(false);
  expect((await second.allowRequest({ id, acknowledged: true })).allowed).toBe(true);
  expect(first.denyRequest({ id, reason: "" })).toBe(false);
  expect(core.store.read((database) => database.queryRows("SELECT ending, frontEnd FROM history"))).toEqual([
    { ending: "allowed", frontEnd: "second" },
  ]);
});

test.each([
  [1, [false, true]],
  [2, [true, true]],
])("with maxDisplayedRequests %i, two opened requests are allowed: %j", async (limit, expected) => {
  const core = openCore();
  const session = createSession(core, "test", limit);
  await submitRequest(core, core.request("make a"));
  await submitRequest(core, core.request("make b"));
  const requests = core.queue.listRequests();
  for (const { id } of requests) await session.openRequest({ id });
  vi.advanceTimersByTime(ALLOW_DELAY_MS);
  const results = await Promise.all(
    requests.map(({ id }) => session.allowRequest({ id, acknowledged: false })),
  );
  expect(results.map(({ allowed }) => allowed)).toEqual(expected);
});
