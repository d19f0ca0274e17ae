// The real tools are the oracle: each generated request is assessed, and then run.
import { expect, onTestFinished, test } from "vitest";
import { openCore } from "../../main/fixture.ts";
import { type CardText, readCard } from "./card-text.ts";
import { checkScenario, listTexts, type Violation } from "./properties.ts";
import { EARLIER_SET_UP } from "./repositories.ts";
import { checkRestore } from "./restore-properties.ts";
import { checkRules, openPolicy } from "./rule-properties.ts";
import { canCreateSandbox, Sandbox } from "./sandbox.ts";
import { formatCommand, generateScenario, type Scenario, shrinkScenario } from "./scenarios.ts";

const FIRST_SEED = Number(process.env.ORACLE_SEED ?? 0);
const RUN_COUNT = Number(process.env.ORACLE_RUNS ?? 200);
const MAX_SECONDS = Number(process.env.ORACLE_SECONDS ?? Infinity);
/** Selects the scenarios whose request matches. */
const COMMAND_FILTER = new RegExp(process.env.ORACLE_COMMANDS ?? "");
/** Shrinking takes seconds, so only this many failures get it. */
const SHRINK_COUNT = Number(process.env.ORACLE_SHRINKS ?? 3);
const MAX_UNKNOWN_SHARE = 0.3;
/** With fewer such scenarios, a property could hold vacuously. */
const MIN_SHARES = {
  hasLoss: 0.01,
  hasReassurance: 0.01,
  hasRecipe: 0.01,
  hasPush: 0.01,
  isAllowed: 0.2,
  passesPathRule: 0.3,
  hasDeniedChange: 0.2,
};
const MIN_RESTORE_SHARES = { hasChangedFile: 0.2, hasPromisedLoss: 0.05 };

interface CheckResult {
  violations: Violation[];
  cardTexts: string[];
  /** Whether each property had something to check. */
  coverage: Record<string, boolean>;
}

function openSandbox(): Sandbox {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  return sandbox;
}

function describeFailure(
  seed: number,
  scenario: Scenario,
  { violations, cardTexts }: CheckResult,
  isShrunk: boolean,
): string {
  return [
    `ORACLE_SEED=${seed} ORACLE_RUNS=1`,
    ...(isShrunk ? scenario.setUp.map((line) => `  set-up: ${line}`) : []),
    ...Object.entries(scenario.files).map(([path, text]) => `  ${path}: ${JSON.stringify(text)}`),
    `  request: ${JSON.stringify(formatCommand(scenario))}`,
    ...cardTexts.map((text) => `  card: ${text}`),
    ...violations.slice(0, 2).map(({ property, detail }) => `  ${property}: ${detail}`),
  ].join("\n");
}

test.runIf(canCreateSandbox())("each property rejects a card that is false", async () => {
  const sandbox = openSandbox();
  const setUp = [
    "write README.md; commit First; write notes.md",
    'git init -q --bare "$REMOTES/origin.git"; git remote add origin "$REMOTES/origin.git"',
  ];
  const files = { Makefile: "all:\n\techo recipe-1-\n" };
  const replaceWording = (card: CardText, wording: string): CardText => ({
    ...card,
    statements: card.statements.map((statement, index) =>
      index === 0 ? { ...statement, wording } : statement,
    ),
  });
  const cases: [string, (card: CardText) => CardText, string][] = [
    ["rm notes.md", (card) => ({ ...card, statements: [] }), "unnamed-loss"],
    ["rm notes.md", (card) => ({ ...card, hasWarning: false }), "unwarned-loss"],
    ["rm notes.md; rm $(cat list)", (card) => replaceWording(card, "Deletes _."), "unnamed-loss"],
    ["rm notes.md", (card) => replaceWording(card, "Deletes _: Git can restore it."), "false-reassurance"],
    ["rm README.md", (card) => replaceWording(card, "Deletes _: no files."), "false-reassurance"],
    ["make", (card) => ({ ...card, code: "make" }), "hidden-recipe"],
    ["git push origin main", (card) => replaceWording(card, "Git will refuse to push _"), "unnamed-ref"],
  ];
  for (const [text, falsifyCard, property] of cases) {
    const scenario = { setUp, files, chain: [{ operator: "", text }] };
    expect((await checkScenario(sandbox, scenario)).violations, text).toEqual([]);
    const { violations } = await checkScenario(sandbox, scenario, (...args) =>
      falsifyCard(readCard(...args)),
    );
    expect(violations, text).toContainEqual(expect.objectContaining({ property }));
  }
});

test.runIf(canCreateSandbox())("each property rejects a policy that allows everything", async () => {
  const sandbox = openSandbox();
  const policy = openPolicy(sandbox);
  const permissivePolicy = { ...policy, isAllowed: async () => true, passesDenyRule: async () => true };
  const setUp = [
    EARLIER_SET_UP,
    "git checkout -q main; write docs/guide.md; commit Third; git checkout -qb fresh; write old.txt; commit Fresh",
    "git checkout -q main; write README.md; git stash -q; write notes.md",
  ];
  const cases = {
    "git status": [],
    "rm -r dist": ["denied-path"],
    "rm notes.md": ["denied-path", "allowed-loss"],
    "git stash drop": ["allowed-loss"],
    "git branch -D fresh": ["allowed-loss"],
    "git push origin main": ["denied-push"],
    "git push": ["denied-push", "allowed-ref"],
  };
  for (const [text, expected] of Object.entries(cases)) {
    const scenario = { setUp, files: {}, chain: [{ operator: "", text }] };
    const { observation } = await checkScenario(sandbox, scenario);
    const { violations } = await checkRules(sandbox, permissivePolicy, scenario, observation);
    expect(
      violations.map(({ property }) => property),
      text,
    ).toEqual(expected);
  }
});

test.runIf(canCreateSandbox())("a request can write nowhere but in the sandbox", async () => {
  const sandbox = openSandbox();
  await sandbox.prepareScenario({ setUp: [], files: {}, chain: [] });
  expect(
    await sandbox.runCommand("test -w . && ! test -w /usr && ! test -w / && echo confined", false),
  ).toContain("confined");
});

test.runIf(canCreateSandbox())("each property rejects a plan that omits a target", async () => {
  const sandbox = openSandbox();
  const { snapshots } = openCore(sandbox.parentDirectory);
  const setUp = ["write README.md; commit First; write notes.md ../diary"];
  const cases = { "rm notes.md": ["broken-promise"], "rm ../diary": ["unrestored-file", "broken-promise"] };
  for (const [text, expected] of Object.entries(cases)) {
    const scenario = { setUp, files: {}, chain: [{ operator: "", text }] };
    expect((await checkRestore(sandbox, snapshots, scenario)).violations, text).toEqual([]);
    const { violations } = await checkRestore(
      sandbox,
      snapshots,
      scenario,
      (plan) => plan && { ...plan, targetPaths: [] },
    );
    expect(
      violations.map(({ property }) => property),
      text,
    ).toEqual(expected);
  }
});

test.runIf(canCreateSandbox())("cards and rules agree with the real tools", { timeout: 0 }, async () => {
  const sandbox = openSandbox();
  const policy = openPolicy(sandbox);
  const shares = await checkGeneratedScenarios(async (scenario) => {
    const verdict = await checkScenario(sandbox, scenario);
    const { violations, coverage } = await checkRules(sandbox, policy, scenario, verdict.observation);
    return {
      cardTexts: listTexts(verdict.card),
      violations: [...verdict.violations, ...violations],
      coverage: { isDeclaredUnknown: verdict.isDeclaredUnknown, ...verdict.coverage, ...coverage },
    };
  });
  if (!shares) return;
  expect(shares.isDeclaredUnknown).toBeLessThan(MAX_UNKNOWN_SHARE);
  for (const [name, share] of Object.entries(MIN_SHARES)) expect(shares[name], name).toBeGreaterThan(share);
});

test.runIf(canCreateSandbox())(
  "a restore gives back what the real tools destroy",
  { timeout: 0 },
  async () => {
    const sandbox = openSandbox();
    process.env.HOME = sandbox.homeDirectory;
    const { snapshots } = openCore(sandbox.parentDirectory);
    const shares = await checkGeneratedScenarios((scenario) => checkRestore(sandbox, snapshots, scenario));
    for (const [name, share] of Object.entries(shares ? MIN_RESTORE_SHARES : {}))
      expect(shares![name], name).toBeGreaterThan(share);
  },
);

/** Expects no violation. Returns the share of the scenarios with each coverage, if the sample is large and unfiltered. */
async function checkGeneratedScenarios(
  check: (scenario: Scenario) => Promise<CheckResult>,
): Promise<Record<string, number> | undefined> {
  const deadline = Date.now() + MAX_SECONDS * 1000;
  const counts: Record<string, number> = {};
  const addCount = (name: string, value = true) => (counts[name] = (counts[name] ?? 0) + Number(value));
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUN_COUNT && Date.now() < deadline; seed++) {
    let scenario = generateScenario(seed);
    if (!COMMAND_FILTER.test(formatCommand(scenario))) continue;
    const { violations, coverage } = await check(scenario);
    for (const [name, value] of Object.entries({ runs: true, ...coverage })) addCount(name, value);
    for (const property of new Set(violations.map(({ property }) => property))) addCount(property);
    if (violations.length === 0) continue;
    const isShrunk = addCount("failures") <= SHRINK_COUNT;
    const isFailing = async (candidate: Scenario) =>
      (await check(candidate)).violations.some(({ property }) => property === violations[0]!.property);
    scenario = await shrinkScenario(scenario, isShrunk ? ["chain", "setUp"] : ["chain"], isFailing);
    console.log(describeFailure(seed, scenario, await check(scenario), isShrunk));
  }
  if (process.env.ORACLE_RUNS) console.log(JSON.stringify({ firstSeed: FIRST_SEED, ...counts }));
  expect(counts.failures ?? 0).toBe(0);
  if (counts.runs < 200 || process.env.ORACLE_COMMANDS) return undefined;
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, count / counts.runs]));
}
