import { resolve } from "node:path";
import { explainAsk } from "../../../main/core/rule-wording.ts";
import { createTestRepository } from "../test-repository.ts";
import { toRequest } from "../view/fixture.ts";
import { openCore, saveRule, submitRequest } from "./fixture.ts";

/** Opens the real core beside a git repository that has a linked worktree at `../worktree`. */
export function openRepositoryCore(files = {}) {
  const repository = createTestRepository(files);
  repository.runShell("git worktree add -q ../worktree");
  const core = openCore();
  const buildRequest = (body, { cwd = ".", ...overrides } = {}) => {
    const json = JSON.stringify(typeof body === "string" ? { command: body } : body);
    const request = toRequest(
      JSON.parse(json.replaceAll("/project", repository.cwd)),
      resolve(repository.cwd, cwd),
    );
    return { ...request, agent: "claude-code", session: "s", ...overrides };
  };
  /** Returns the decision, or for a request that waits, `ask` and the card's hint. With `allows`, the user allows it. */
  const decide = async (body, overrides?, allows = false) => {
    const { entry, outcome, withdraw } = await submitRequest(core, buildRequest(body, overrides));
    if (!entry) return outcome;
    const hint = explainAsk(entry, core.policy.evaluateRequest(entry));
    if (allows) core.approvals.applyAnswer(entry.id, { ending: "allowed", by: "user" });
    withdraw();
    return { decision: "ask", hint };
  };
  return {
    ...repository,
    core,
    decide,
    buildRequest,
    getDecision: async (body, overrides?) => (await decide(body, overrides)).decision,
    save: (body, type = "widest", scope = {}, overrides = {}) =>
      saveRule(core, buildRequest(body, overrides), type, scope),
    restrict: (text, rest = {}) =>
      core.ruleEditor.saveRestriction({ effect: "deny", kind: "command", reason: "", text, ...rest }),
  };
}
