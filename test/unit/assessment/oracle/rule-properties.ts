// Compares what the real policy decided with what the real tools did.
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { isAllowedUnasked, openCore, saveRule } from "../../main/fixture.ts";
import { toRequest } from "../../view/fixture.ts";
import { type CardText, readCard } from "./card-text.ts";
import type { Observation, RemovedContent } from "./observations.ts";
import { findRemoval, findUnnamedRef, UNCHECKED, type Verdict, type Violation } from "./properties.ts";
import { Random } from "./random.ts";
import type { RefChange, Sandbox } from "./sandbox.ts";
import { formatCommand, type Scenario } from "./scenarios.ts";

type Policy = ReturnType<typeof openPolicy>;

const DENIED_PATHS =
  "README.md notes.md copy.md .env a.js *.txt src src/lib src/b.js docs drafts dist data".split(" ");
/** The widest rules for these cover other requests too. */
const COMMON_COMMANDS = ["git add -A && git commit -m First", "git fetch && git switch -c other"];
const EDIT = { tool_name: "Write", tool_input: { file_path: "src/a.js", content: "" } };
const EDIT_COMMAND = /^(?!git )(?:.*>|tee |sed -i )/;

/** Opens the real core, with the home directory of `sandbox`. */
export function openPolicy({ homeDirectory, projectDirectory, parentDirectory }: Sandbox) {
  process.env.HOME = homeDirectory;
  const core = openCore(parentDirectory);
  // Each request has its own session, so that no file counts as made by an earlier one.
  const buildRequest = (body) => ({
    ...toRequest(typeof body === "string" ? { command: body } : body, projectDirectory),
    agent: "claude-code",
    session: randomUUID(),
  });
  const deleteRules = () =>
    core.store.write((database) => ["rules", "pins"].map((table) => database.run(`DELETE FROM ${table}`)));
  return {
    deleteRules,
    setSmartMode: (smartMode: boolean) => core.settings.applyChange({ smartMode }),
    saveRule: (body, type: "exact" | "widest") =>
      saveRule(core, buildRequest(body), type, { sessionOnly: false }),
    isAllowed: (command: string) => isAllowedUnasked(core, buildRequest(command)),
    /** Whether the watch lets `command` run under this deny rule alone. Only then can an allow rule apply. */
    async passesDenyRule(command: string, kind: "path" | "command", text: string): Promise<boolean> {
      deleteRules();
      await core.ruleEditor.saveRestriction({ effect: "deny", kind, text, reason: "" });
      const { decision } = await core.approvals.screenCall(buildRequest(command), { ignoresFindings: true });
      return decision === "pass";
    },
  };
}

/** Saves rules in an earlier state of the repository, and decides the request in the state in which it was run. */
export async function checkRules(
  sandbox: Sandbox,
  policy: Policy,
  scenario: Scenario,
  observation: Observation,
): Promise<Pick<Verdict, "violations" | "coverage">> {
  const { changedPaths, refChanges } = observation;
  const random = new Random(`rules ${scenario.ruleSeed}`);
  const command = formatCommand(scenario);
  const type = random.pickBoolean(25) ? "exact" : "widest";
  const hasEditRule = random.pickBoolean(30);

  await sandbox.prepareEarlierState(scenario);
  policy.deleteRules();
  policy.setSmartMode(random.pickBoolean(40));
  for (const body of [...(hasEditRule ? [EDIT] : []), ...(random.pickBoolean(20) ? COMMON_COMMANDS : [])])
    expect(await policy.saveRule(body, "widest"), JSON.stringify(body)).toBe(true);
  await policy.saveRule(command, type);
  const savedCard = refChanges[0] && readCard(command, sandbox.projectDirectory, sandbox.homeDirectory);

  await sandbox.prepareScenario(scenario);
  const isAllowed = await policy.isAllowed(command);
  const passesPathRule = await policy.passesDenyRule(command, "path", random.pickItem(DENIED_PATHS));
  const violations: Violation[] = [];
  // These deny rules are chosen after the run, so the request is known to break each.
  const patterns = DENIED_PATHS.filter((pattern) => changedPaths.some((path) => matchesPath(pattern, path)));
  for (const detail of patterns.length > 0 ? [random.pickItem(patterns)] : [])
    if (await policy.passesDenyRule(command, "path", detail))
      violations.push({ property: "denied-path", detail });
  for (const detail of new Set(refChanges.flatMap(listBrokenPushRules)))
    if (await policy.passesDenyRule(command, "command", detail))
      violations.push({ property: "denied-push", detail });
  if (isAllowed) {
    for (const loss of await listLosses(command, observation, hasEditRule))
      violations.push({ property: "allowed-loss", detail: `${loss} (${type} rule)` });
    for (const change of refChanges.filter((change) => !isSavedFor(savedCard!, change)))
      violations.push({
        property: "allowed-ref",
        detail: `${Object.values(change).join(" ")} (${type} rule)`,
      });
  }
  const isPushAllowed = isAllowed && refChanges.length > 0;
  return {
    violations,
    coverage: { isAllowed, isPushAllowed, passesPathRule, hasDeniedChange: patterns.length > 0 },
  };
}

async function listLosses(
  command: string,
  observation: Observation,
  hasEditRule: boolean,
): Promise<string[]> {
  const lost = observation.removed.filter(({ isLost, isBuildOutput }) => isLost && !isBuildOutput);
  const steps = hasEditRule && lost.length > 0 ? await observation.traceSteps() : [];
  const isEdited = (content: RemovedContent) =>
    EDIT_COMMAND.test(findRemoval(steps, content, command)?.command ?? "");
  return [
    ...lost.filter((content) => !isEdited(content)).map(({ paths }) => paths[0]!),
    ...(observation.isStashLost ? ["a stash"] : []),
    ...(observation.isCommitLost ? ["an unpushed commit"] : []),
  ];
}

function matchesPath(pattern: string, path: string): boolean {
  return `${path}/`.includes(`${pattern.startsWith("*") ? pattern.slice(1) : `/${pattern}`}/`);
}

function listBrokenPushRules({ remote, ref, kind }: RefChange): string[] {
  const branch = /^refs\/heads\/(.*)/.exec(ref)?.[1];
  return [
    ...(kind === "forced-update" ? ["git push --force"] : []),
    // A setting can send a push for origin to fork, but none does the reverse.
    ...(remote === "origin" && branch ? [`git push origin ${branch}`] : []),
  ];
}

/** Whether `card`, from which the rule was saved, named `change`. One feature branch stands for any other. */
function isSavedFor(card: CardText, change: RefChange): boolean {
  const statements = card.statements.filter(({ wording }) => !UNCHECKED.test(wording));
  const isFeatureBranch = change.kind === "update" && /^refs\/heads\/(?!main$)/.test(change.ref);
  const refs = [change.ref, ...(isFeatureBranch ? ["refs/heads/topic"] : [])];
  return refs.some((ref) => findUnnamedRef({ ...card, statements }, { ...change, ref }).length === 0);
}
