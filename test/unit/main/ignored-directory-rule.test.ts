import { expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const FILES = { ".gitignore": "data/\ncache/\nlogs/*\n!logs/keep\n*.local\n", "clean.sh": "rm -rf data\n" };
const FILL = "mkdir -p data cache logs; for name in data cache logs; do echo 1 > $name/a.csv; done";

function openDirectoryCore() {
  const repositoryCore = openRepositoryCore(FILES);
  const { core, buildRequest } = repositoryCore;
  /** `command` must wait for a person. */
  const inspectEntry = async (command: string) => {
    const { entry, withdraw } = await submitRequest(core, buildRequest(command));
    const result = {
      decisionWithCopy: core.policy.evaluateRequest(entry, { hasCompleteCopy: true }).decision,
      offer: (await core.ruleEditor.buildProposal(entry))?.offer,
    };
    withdraw();
    return result;
  };
  return { ...repositoryCore, inspectEntry };
}

test.each([
  ["rm -rf data", ""],
  ["rm -rf data", "mkdir data"],
  ["rm -rf data", FILL],
  ["rm -r ./data/ cache && mkdir data && npm test", FILL],
  ["cd src && rm -rf ../data ../README.md", FILL],
])("an exact rule for %s, saved after %j, allows with a complete copy", async (command, change) => {
  const { save, runShell, getDecision } = openDirectoryCore();
  runShell(change);
  expect(await save(command, "exact")).toBe(true);
  runShell(FILL);
  expect(await getDecision(command)).toBe("allow");
});

test.each(["echo TOKEN=1 > data/.env", "truncate -s 300M data/big"])(
  "the offer and the card say that the rule needs a copy, which is not enough after %j",
  async (change) => {
    const { save, runShell, decide, inspectEntry } = openDirectoryCore();
    runShell(FILL);
    expect((await inspectEntry("rm -rf data")).offer).toMatchObject({ needsCopy: true, losesWork: false });
    expect(await save("rm -rf data", "exact")).toBe(true);
    runShell(change);
    expect(await decide("rm -rf data")).toEqual({
      decision: "ask",
      hint: expect.stringContaining("needs a complete copy"),
    });
  },
);

test("a rule that was saved while the session's files had no caution keeps allowing", async () => {
  const { save, decide, runShell, getDecision } = openDirectoryCore();
  await decide("mkdir data && echo 1 > data/own", {}, true);
  runShell("mkdir data && echo 1 > data/own");
  expect(await save("rm -rf data", "exact")).toBe(true);
  runShell(FILL);
  expect(await getDecision("rm -rf data")).toBe("allow");
  runShell("rm -r data");
  expect(await getDecision("rm -rf data", { session: "other" })).toBe("allow");
});

test.each([
  ["rm -rf data/*", ""],
  ["rm -rf dat[a]", ""],
  ["name=data; rm -rf $name", ""],
  ["rm data/a.csv", ""],
  ["sh clean.sh", ""],
  ["./tool; rm -rf data", ""],
  ["rm -rf data a.local", "echo 1 > a.local"],
  ["rm -rf data && git checkout .", "echo 2 > src/a.js"],
  ["mv a.local data && rm -rf data", "echo 1 > a.local"],
  ["rm -rf data", "git add -f data/a.csv; echo 1 > data/b.csv"],
  ["rm -rf data", "git init -q data/clone"],
  ["rm -rf data", ": > .gitignore"],
  ["rm -rf logs", "echo 1 > logs/keep"],
  ["rm -rf link/", "ln -s data link"],
])("an exact rule for %s asks even with a copy, after %j", async (command, change) => {
  const { save, runShell, inspectEntry } = openDirectoryCore();
  runShell(`${FILL}\n${change}`);
  expect(await save(command, "exact")).toBe(true);
  expect(await inspectEntry(command)).toMatchObject({ decisionWithCopy: "ask", offer: { losesWork: true } });
});
