import { expect, test } from "vitest";
import { getVersion1Scope } from "../../../app/policy/rule-scopes.ts";
import { addRule } from "../../../main/store/rules.ts";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const hook = { passBehavior: "prompts", allowBehavior: "runs" } as const;
const FROM_CODEX = { agent: "codex", hook };
const FROM_CLAUDE = { agent: "claude-code", hook };

/** Returns the body and overrides of one request for each kind of rule. */
function createRequest(kind: string, cwd: string): [string, object] {
  if (kind !== "edit")
    return [{ exact: "report -w", pattern: "npm run dev", named: "git add -A" }[kind]!, {}];
  const changes = [{ action: "write", content: "a\n", path: `${cwd}/src/new.js` }];
  return ["", { subject: { kind: "edit", changes } }];
}

function openRuleFixture(kind: string) {
  const fixture = openRepositoryCore({ "package.json": '{"scripts":{"dev":"vite"}}' });
  const [body, overrides] = createRequest(kind, fixture.cwd);
  const type = kind === "exact" ? "exact" : "similar";
  return {
    rules: fixture.core.rules,
    saveFrom: async (caller: object, scope = {}) =>
      expect(
        await fixture.save(body, type, { sessionOnly: false, ...scope }, { ...overrides, ...caller }),
      ).toBe(true),
    decideFrom: (caller: object) => fixture.decide(body, { ...overrides, ...caller }),
  };
}

const KINDS = ["exact", "pattern", "named", "edit"];

test.each(KINDS)("a rule of kind %s from Claude Code's card keeps Codex in its sandbox", async (kind) => {
  const { rules, saveFrom, decideFrom } = openRuleFixture(kind);
  await saveFrom(FROM_CLAUDE);
  expect(await decideFrom(FROM_CLAUDE)).toMatchObject({ decision: "allow" });
  for (const caller of [FROM_CODEX, { ...FROM_CODEX, hook: { ...hook, isInEditor: true } }])
    expect(await decideFrom(caller)).toEqual({
      decision: "ask",
      hint: expect.stringContaining("does not cover leaving Codex’s sandbox"),
    });
  expect(rules.listRules().rules[0].scope).not.toContain("sandbox");
});

test.each(KINDS)("a rule of kind %s from Codex's card lets it leave its sandbox", async (kind) => {
  const { rules, saveFrom, decideFrom } = openRuleFixture(kind);
  await saveFrom(FROM_CODEX);
  for (const caller of [FROM_CODEX, FROM_CLAUDE])
    expect(await decideFrom(caller)).toMatchObject({ decision: "allow" });
  expect(rules.listRules().rules[0].scope).toMatch(/^every local agent.*, also outside Codex’s sandbox$/);
});

test.each(KINDS)("the sandbox choice of a stored rule of kind %s can be changed", async (kind) => {
  const { rules, saveFrom, decideFrom } = openRuleFixture(kind);
  await saveFrom(FROM_CLAUDE);
  const [{ id }] = rules.listRules().rules;
  for (const leavesSandbox of [true, false]) {
    const index = rules.listScopeOptions(id).findIndex(({ isCurrent }) => isCurrent);
    rules.changeScope(id, index, leavesSandbox);
    expect(rules.listRules().rules).toMatchObject([{ id, leavesSandbox }]);
    expect(await decideFrom(FROM_CODEX)).toMatchObject({ decision: leavesSandbox ? "allow" : "ask" });
    expect(await decideFrom(FROM_CLAUDE)).toMatchObject({ decision: "allow" });
  }
});

// Without `leavesSandbox`, the stored key is the one that release 0.2.0 wrote.
test.each([
  [{ agents: "one", leavesSandbox: undefined }, "allow", "also outside Codex’s sandbox"],
  [{ sessionOnly: true, leavesSandbox: undefined }, "allow", "also outside Codex’s sandbox"],
  [{ agents: "one", scopeKind: "everywhere", leavesSandbox: true }, "allow", "also outside Codex’s sandbox"],
  [{ agents: "one", leavesSandbox: false }, "ask", "only inside its sandbox"],
  [{ sessionOnly: true, leavesSandbox: false }, "ask", "only inside its sandbox"],
  [{ agents: "most", scopeKind: "everywhere", leavesSandbox: undefined }, "ask", "everywhere"],
  [{ agents: "all", scopeKind: "everywhere", leavesSandbox: undefined }, "ask", "everywhere"],
  [{ agents: "all", scopeKind: "everywhere", leavesSandbox: false }, "ask", "everywhere"],
])("a rule from Codex's card with the scope %j gives %s", async (scope, decision, suffix) => {
  const { rules, saveFrom, decideFrom } = openRuleFixture("exact");
  await saveFrom(FROM_CODEX, scope);
  expect(await decideFrom(FROM_CODEX)).toMatchObject({ decision });
  expect(rules.listRules().rules[0].scope.split(", ").at(-1)).toBe(suffix);
});

test("a rule for another agent alone ignores the sandbox choice", async () => {
  const { rules, saveFrom, decideFrom } = openRuleFixture("exact");
  await saveFrom(FROM_CLAUDE, { agents: "one", leavesSandbox: true });
  expect(rules.listRules().rules).toMatchObject([{ leavesSandbox: false }]);
  expect(await decideFrom(FROM_CLAUDE)).toMatchObject({ decision: "allow" });
  expect(await decideFrom(FROM_CODEX)).toEqual({ decision: "ask", hint: undefined });
});

test("a rule for Codex from release 0.1.0 lets it leave its sandbox", async () => {
  const { core, cwd, buildRequest, getDecision } = openRepositoryCore();
  const scope = getVersion1Scope(buildRequest("report", FROM_CODEX), { directory: cwd, root: cwd }, [[], []]);
  core.store.write((database) => {
    const key = core.store.computeKeyedHash(scope.getHashInput(btoa("report")));
    const rule = {
      key,
      effect: "allow",
      pattern: JSON.stringify({ type: "exact" }),
      project: cwd,
      text: "report",
      sessionOnly: false,
    };
    addRule(database, { ...rule, scope: `Codex in ${cwd}` });
  });
  expect(await getDecision("report", FROM_CODEX)).toBe("allow");
  expect(core.rules.listRules().rules).toMatchObject([{ project: cwd, leavesSandbox: true }]);
});

test("each part of a chain needs a rule that covers leaving the sandbox", async () => {
  const { save, getDecision } = openRepositoryCore();
  await save("git add -A", "similar", {}, FROM_CODEX);
  await save("git fetch origin", "similar", {}, FROM_CLAUDE);
  expect(await getDecision("git fetch origin && git add -A", FROM_CLAUDE)).toBe("allow");
  expect(await getDecision("git fetch origin && git add -A", FROM_CODEX)).toBe("ask");
});

test("deny rules, smart mode and MCP rules do not depend on the sandbox choice", async () => {
  const { core, save, restrict, getDecision } = openRepositoryCore();
  const toolCall = { subject: { kind: "tool", name: "mcp__docs__search" } };
  await save("", "similar", {}, { ...toolCall, ...FROM_CLAUDE });
  expect(await getDecision("", { ...toolCall, ...FROM_CODEX })).toBe("allow");
  await save("report", "exact", {}, FROM_CODEX);
  await restrict("report");
  expect(await getDecision("report", FROM_CODEX)).toBe("deny");
  core.settings.applyChange({ smartMode: true });
  expect(await getDecision("ls src", FROM_CODEX)).toBe("allow");
});

test("the rule tester treats a command from Codex as leaving its sandbox", async () => {
  const { core, cwd, save } = openRepositoryCore();
  await save("report", "exact", {}, FROM_CLAUDE);
  expect(await core.tryCommand({ command: "report", directory: cwd, agent: "codex" })).toEqual({
    decision: "ask",
    explanation: expect.stringContaining("sandbox"),
  });
});

test.each([
  [FROM_CODEX, [{ code: "may-leave-sandbox", severity: "note" }]],
  [{ ...FROM_CODEX, sandboxExit: { host: "example.com" } }, [{ code: "leaves-sandbox" }]],
  [FROM_CLAUDE, []],
])("a card from %j has the findings %j", async (caller, findings) => {
  const { core, buildRequest } = openRepositoryCore();
  const { entry, withdraw } = await submitRequest(core, buildRequest("report", caller));
  expect(entry.view.card.findings).toMatchObject(findings);
  withdraw();
});
