import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { ApprovalService } from "../../../main/core/approval-service.ts";
import { Queue } from "../../../main/core/queue.ts";
import { getPropertyTestOptions } from "../property-options.ts";

afterEach(() => void vi.useRealTimers());

const CALLERS = 5;
const FACTS = { createdPaths: [] };

/** Returns a pipeline that reads no disk, and finishes each assessment when `waitForJob` resolves. */
function createPipeline(waitForJob = async (_received) => {}) {
  const assessRequest = (received) => waitForJob(received).then(() => ({ ...received, facts: FACTS }));
  return {
    assessRequest,
    assessText: assessRequest,
    addCard: async (assessed) => assessed,
    refreshRequest: async () => {},
    matchRules: async () => {},
  };
}

const steps = fc.array(
  fc.record({
    action: fc.constantFrom(
      "submit",
      "submit",
      "submit",
      "present",
      "present",
      "present",
      "allow",
      "deny",
      "withdraw",
      "tick",
      "rule",
      "pause",
      "resume",
      "quit",
    ),
    caller: fc.nat(CALLERS - 1),
  }),
  { maxLength: 40, size: "max" },
);

/** A model of each caller's expected outcome, independent of `ApprovalService`. */
class Model {
  callers = new Map<
    number,
    { stage: "presenting" | "waiting" | "done"; ending?: string; deadline: number }
  >();
  rules = new Set<number>();
  forcedOutcome?: string;
  now = 0;

  end(id: number, ending: string) {
    const caller = this.callers.get(id);
    if (!caller || caller.stage === "done") return;
    caller.ending ??= ending;
    if (caller.stage === "waiting") caller.stage = "done";
  }

  step(action: string, id: number) {
    const caller = this.callers.get(id);
    if (action === "submit" && !caller)
      this.callers.set(id, {
        stage: "presenting",
        ending: this.forcedOutcome,
        deadline: id % 2 ? this.now + 1500 : Infinity,
      });
    if (action === "present" && caller?.stage === "presenting") {
      caller.ending ??= this.forcedOutcome ?? (this.rules.has(id) ? "allow by rule" : undefined);
      caller.stage = caller.ending ? "done" : "waiting";
    }
    if ((action === "allow" || action === "deny") && caller?.stage === "waiting")
      this.end(id, `${action} by user`);
    if (action === "withdraw") this.end(id, "pass by app");
    if (action === "rule" && this.rules.add(id) && caller?.stage === "waiting") this.end(id, "allow by rule");
    if (action === "tick") this.now += 1000;
    if (action === "quit") this.hasQuit = true;
    if (action === "pause" || action === "quit") this.forcedOutcome = "pass by app";
    if (action === "resume" && !this.hasQuit) this.forcedOutcome = undefined;
    for (const [other, { deadline }] of this.callers) {
      if (deadline <= this.now) this.end(other, "deny by timeout");
      if (action === "quit" || (action === "pause" && !this.hasQuit)) this.end(other, "pass by app");
    }
  }
}

/** Nothing is ever to be saved, so the policy alone decides. */
function createService(dependencies) {
  const snapshots = { adoptEscalatedCopy() {} };
  const decideRequest = async (assessed, options) => dependencies.policy.evaluateRequest(assessed, options);
  return new ApprovalService({ ...dependencies, snapshots, gate: { decideRequest, saveCall() {} } });
}

test("in any interleaving, each request gets exactly one outcome, which is recorded before release", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  await fc.assert(
    fc.asyncProperty(steps, async (script) => {
      const model = new Model();
      const queue = new Queue();
      const rules = new Set<number>();
      const records = [];
      const outcomes = new Map();
      const entries = new Map();
      const jobResolvers = new Map();
      const disconnects = new Map();
      const getCallerId = ({ request }) => Number(request.agent);
      const approvals = createService({
        queue,
        pipeline: createPipeline(
          (received) => new Promise((resolve) => jobResolvers.set(getCallerId(received), resolve)),
        ),
        policy: {
          evaluateRequest(pending, options) {
            if (options?.isPaused) return { decision: "pass", reason: "paused" };
            return { decision: rules.has(getCallerId(pending)) ? "allow" : "ask" };
          },
        },
        auditLog: {
          recordArrival: (pending) => entries.set(getCallerId(pending), pending),
          recordResolution: (pending) => records.push(getCallerId(pending)),
          recordRuleResolution(pending) {
            records.push(getCallerId(pending));
            return true;
          },
        },
      });
      const actions = {
        submit(id) {
          if (disconnects.has(id)) return;
          disconnects.set(id, new AbortController());
          const request = {
            subject: { kind: "shell", text: "ls" },
            agent: String(id),
            timeoutMs: id % 2 ? 1500 : undefined,
          };
          void approvals.submitRequest(request, disconnects.get(id).signal).then(({ decision, by }) => {
            outcomes.set(id, records.includes(id) ? `${decision} by ${by}` : "released unrecorded");
          });
        },
        present: (id) => jobResolvers.get(id)?.(),
        allow: (id) => approvals.applyAnswer(entries.get(id)?.id, { ending: "allowed", by: "user" }),
        deny: (id) => approvals.applyAnswer(entries.get(id)?.id, { ending: "denied", by: "user" }),
        withdraw: (id) => disconnects.get(id)?.abort(),
        rule: (id) => rules.add(id) && entries.has(id) && approvals.applyRules([entries.get(id)], "allow"),
        tick: () => vi.advanceTimersByTime(1000),
        pause: () => approvals.setPaused(true),
        resume: () => approvals.setPaused(false),
        quit: () => approvals.close(),
      };
      const finalSteps = [
        { action: "quit", caller: 0 },
        ...Array.from({ length: CALLERS }, (_, caller) => ({ action: "present", caller })),
      ];
      for (const { action, caller } of [...script, ...finalSteps]) {
        actions[action](caller);
        model.step(action, caller);
        await new Promise(setImmediate);
        const done = [...model.callers].filter(([, { stage }]) => stage === "done");
        expect(outcomes).toEqual(new Map(done.map(([id, { ending }]) => [id, ending])));
      }
      expect(records.toSorted()).toEqual([...model.callers.keys()].sort());
      expect([queue.size, vi.getTimerCount()]).toEqual([0, 0]);
    }),
    getPropertyTestOptions(400),
  );
});

test("a deadline that passed during system sleep takes precedence over a later allow", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const queue = new Queue();
  const approvals = createService({
    queue,
    pipeline: createPipeline(),
    policy: { evaluateRequest: () => ({ decision: "ask" }) },
    auditLog: { recordArrival() {}, recordResolution() {} },
  });
  const outcome = approvals.submitRequest(
    { subject: { kind: "shell", text: "ls" }, timeoutMs: 60_000 },
    new AbortController().signal,
  );
  await new Promise(setImmediate);
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(approvals.applyAnswer(queue.listRequests()[0].id, { ending: "allowed", by: "user" })).toBe(false);
  expect(await outcome).toMatchObject({ decision: "deny", by: "timeout" });
});
