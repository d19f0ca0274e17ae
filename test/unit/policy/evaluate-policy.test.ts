import { expect, test } from "vitest";
import { evaluatePolicy } from "../../../app/policy/evaluate-policy.ts";

const RULE_IDS = { deny: 1, ask: 2, allow: 3 };

function evaluateWithRules(effects: string[], { risk = "none", request = {}, ...options } = {}) {
  const findRules = (effect, pattern) =>
    effects.includes(effect) ? [{ id: RULE_IDS[effect], effect, pattern }] : [];
  const invocations = [{ program: "make", args: [] }];
  const facts = { risk, invocations, pins: [], findings: [], operations: [] };
  const restriction = { type: "restriction", kind: "command", text: "make" };
  const match = {
    restrictions: ["deny", "ask"].flatMap((effect) => findRules(effect, restriction)),
    exactRules: findRules("allow", { type: "exact" }),
    linkPins: [],
  };
  return evaluatePolicy(
    { request: { subject: { kind: "shell", text: "make" }, ...request }, facts, textFacts: facts },
    { match, findChangedPin: () => undefined, ...options },
  );
}

const SCREENED = { request: { hook: { onlyIfFlagged: true } } };

test.each([
  [["deny", "ask", "allow"], {}, "deny", "deny-rule", [1]],
  [["ask", "allow"], {}, "ask", "ask-rule", [2]],
  [["allow"], {}, "allow", "allow-rule", [3]],
  [[], {}, "ask", "no-matching-rule", []],
  [["deny", "ask", "allow"], { isPaused: true }, "pass", "paused", []],
  [["deny"], SCREENED, "deny", "deny-rule", [1]],
  [["ask"], SCREENED, "ask", "ask-rule", [2]],
  [["allow"], SCREENED, "pass", "not-flagged", []],
  [["allow"], { ...SCREENED, risk: "caution" }, "allow", "allow-rule", [3]],
  [["ask"], { isEscalationOnly: true }, "ask", "ask-rule", [2]],
  [["allow"], { isEscalationOnly: true }, "pass", "not-flagged", []],
  [["allow"], { isEscalationOnly: true, risk: "caution" }, "ask", "flagged", []],
  [["allow"], { risk: "danger" }, "ask", "new-warning", [3]],
  [["allow"], { request: { remote: true } }, "ask", "new-warning", [3]],
  [["deny"], { request: { remote: true } }, "deny", "deny-rule", [1]],
])("rules %j with %j give %s (%s)", (effects, options, decision, reason, ruleIds) => {
  expect(evaluateWithRules(effects, options)).toMatchObject({
    decision,
    reason,
    matchedRules: ruleIds.map((id) => ({ id })),
  });
});
