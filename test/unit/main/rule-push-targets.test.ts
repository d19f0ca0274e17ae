import { expect, test } from "vitest";
import { openRepositoryCore } from "./repository-fixture.ts";

const URL = "https://example.invalid/shop.git";

/** Opens a repository on the branch `demo`, with the remotes `origin` and `fork`. */
function openClone() {
  const fixture = openRepositoryCore({ "package.json": JSON.stringify({ scripts: { ship: "git push" } }) });
  fixture.runShell(`git remote add origin ${URL}; git remote add fork https://example.invalid/fork.git
    git update-ref refs/remotes/origin/main main; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
    git branch second; git switch -qc demo`);
  const { store } = fixture.core;
  return {
    ...fixture,
    listRuleTexts: () =>
      store.read((database) => database.queryRows("SELECT text FROM rules")).map(({ text }) => text),
    /** Leaves the rules as release 0.2.0 stored them. */
    removeRecords: () =>
      store.write(
        (database) => database.run("UPDATE rules SET pattern = json_remove(pattern, '$.pushTargets')"),
        "flush",
      ),
  };
}

const SET_UPSTREAM = "git config branch.demo.remote origin; git config branch.demo.merge refs/heads/main";

test.each(
  [
    ["git push", "git switch -q main"],
    ["git push -u origin HEAD", "git switch -q main"],
    ["npm run ship", "git switch -q main"],
    ["git push", `${SET_UPSTREAM}; git config push.default upstream`],
    ["git push origin demo", `${SET_UPSTREAM}; git config push.default upstream`],
    ["git push", "git config push.default matching"],
    ["git push", "git config branch.demo.pushRemote fork"],
    ["git push", "git config remote.pushDefault fork"],
    ["git push", "git config push.followTags true"],
    ["git push", "git config remote.origin.mirror true"],
    ["git push", "git config remote.origin.push +HEAD"],
    ["git push", "git switch -q --detach"],
    ["git push origin demo", "git remote set-url origin https://example.invalid/other.git"],
    ["git push origin demo", "git remote set-url --push origin https://example.invalid/other.git"],
    ["git push origin demo", "git config url.https://other.invalid/.insteadOf https://example.invalid/"],
    ["git push origin demo", "git switch -q main; git branch -qD demo; git tag demo"],
    ["git push origin demo", "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/demo"],
  ].flatMap((row) => ["exact", "similar"].map((type) => [type, ...row])),
)("the %s rule for %s asks after: %s", async (type, command, change) => {
  const { save, runShell, getDecision } = openClone();
  expect(await save(command, type)).toBe(true);
  expect(await getDecision(command)).toBe("allow");
  runShell(change);
  expect(await getDecision(command)).toBe("ask");
});

test.each([
  ["git push", "allow"],
  ["git push --force-with-lease", "ask"],
])("on another feature branch, a rule for %s: %s", async (command, expected) => {
  const { save, runShell, getDecision } = openClone();
  await save(command);
  expect(await getDecision(command)).toBe("allow");
  runShell("git switch -q second");
  expect(await getDecision(command)).toBe(expected);
});

test.each([
  ["git switch second && git push", "allow"],
  ["git switch -c third && git push", "allow"],
  ["git switch main && git push", "ask"],
  ["git switch main; git push", "ask"],
  ["git switch --detach && git push", "ask"],
])("a switch earlier in the chain counts in %s: %s", async (command, expected) => {
  const { save, getDecision } = openClone();
  await save("git switch second && git push");
  expect(await getDecision(command)).toBe(expected);
});

test.each([
  ["exact", "exact"],
  ["exact", "similar"],
  ["similar", "exact"],
  ["similar", "similar"],
])("beside an %s rule, an %s one can be saved for the default branch", async (firstType, secondType) => {
  const { save, runShell, decide, getDecision } = openClone();
  await save("git push", firstType);
  runShell("git switch -q main");
  expect((await decide("git push")).hint).toContain(
    `not saved to push to the default branch of origin (${URL})`,
  );
  expect(await save("git push", secondType)).toBe(true);
  expect(await getDecision("git push")).toBe("allow");
  runShell("git switch -q demo");
  expect(await getDecision("git push")).toBe("allow");
});

test("a rule's text states its target, without the credentials of the URL", async () => {
  const { save, runShell, listRuleTexts } = openClone();
  runShell("git remote set-url origin https://ann:made-up@example.invalid/shop.git");
  await save("git push -u origin HEAD", "similar");
  await save("git push --tags", "exact");
  const [patternText, exactText] = listRuleTexts();
  expect(patternText).toContain(`only to push to a non-default branch of origin (${URL})`);
  expect(exactText).toContain(`It may only push to the tags of origin (${URL}).`);
});

test("one push of a chain does not widen the rule for another", async () => {
  const { save, runShell, getDecision } = openClone();
  await save("git push origin main && git push");
  expect(await getDecision("git push origin main && git push")).toBe("allow");
  runShell("git switch -q main");
  expect(await getDecision("git push")).toBe("ask");
});

test.each([
  'git push origin "$BRANCH"',
  "git remote set-url origin https://example.invalid/b.git && git push",
  "git --git-dir=../other/.git push",
  "gh pr checkout 7 && git push",
  "git publish",
])("no rule is offered for %s, whose target is unknown", async (command) => {
  const { save, runShell } = openClone();
  runShell("git config alias.publish push");
  expect(await save(command)).toBe(false);
});

test.each(
  [
    ["git push", "true", "allow"],
    ["git push", "git switch -q main", "ask"],
    ["git push origin HEAD", "git switch -q main", "ask"],
    ["npm run ship", "git switch -q main", "ask"],
    ["git push", "git config remote.pushDefault fork", "ask"],
    ["git push", "git config push.followTags true", "ask"],
    ["git push origin main", "true", "allow"],
    ["git push fork demo", "true", "allow"],
    ["git push origin v1", "git tag v1", "allow"],
  ].flatMap((row) => ["exact", "similar"].map((type) => [type, ...row])),
)("an %s rule without a record for %s, after %s: %s", async (type, command, change, expected) => {
  const { save, runShell, removeRecords, getDecision } = openClone();
  expect(await save(command, type)).toBe(true);
  removeRecords();
  runShell(change);
  expect(await getDecision(command)).toBe(expected);
  if (expected === "ask") await save(command);
  expect(await getDecision(command)).toBe("allow");
});

test("a rule for another part of the chain does not widen the rule for a script", async () => {
  const { save, runShell, getDecision } = openClone();
  await save("npm run ship", "similar");
  await save("cat README.md");
  expect(await getDecision("cat README.md && npm run ship")).toBe("allow");
  runShell("git remote set-url origin https://example.invalid/other.git");
  expect(await getDecision("cat README.md && npm run ship")).toBe("ask");
});

test.each([
  ["git push origin main", 1],
  ["git push", 0],
  ['rm -f "$TARGET"', 0],
])("on the default branch, five allows of %s make %i suggestions", async (command, suggestionCount) => {
  const { core, save, runShell, decide } = openClone();
  await save("cat README.md");
  runShell("git switch -q main");
  for (let count = 0; count < 5; count++) await decide(command, {}, true);
  expect(core.rules.listRules().suggestions).toHaveLength(suggestionCount);
});

test("the hint names the argument that differs from the rule's", async () => {
  const { save, decide } = openClone();
  await save("git push origin demo", "similar");
  expect((await decide("git push origin second")).hint).toContain("does not cover the argument second");
});
