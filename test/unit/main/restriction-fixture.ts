import { expect } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const createPatch = (path: string): string => `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-x\n+y\n`;
export const FILES = {
  "db/schema.sql": "x\n",
  "db/migrations/1.sql": "x\n",
  "src/a.js": "x\n",
  "src/a.py": "x\n",
  "backup/migrations/1.sql": "x\n",
  "db.patch": createPatch("db/migrations/1.sql"),
  "src.patch": createPatch("src/a.js"),
  "reset.sh": "cd db\nrm -r migrations\n",
  "package.json": JSON.stringify({
    scripts: { format: "prettier --write .", clean: "rm -rf db", test: "vitest run" },
  }),
};

/** `getMatch` returns how the rule matches: `certain` denies, and `possible` asks. */
export async function openRestrictedCore(pattern: string, setup?: string) {
  const fixture = openRepositoryCore(FILES);
  const { core, buildRequest, restrict, runShell } = fixture;
  if (setup) runShell(setup);
  await restrict(pattern, { kind: "path" });
  const getMatch = async (body, overrides?): Promise<string> => {
    const { entry, outcome, withdraw } = await submitRequest(core, buildRequest(body, overrides));
    if (!entry) return (await outcome).decision.replace("deny", "certain");
    const { reason } = core.policy.evaluateRequest(entry);
    withdraw();
    return reason === "may-match-rule" ? "possible" : reason === "no-matching-rule" ? "none" : reason;
  };
  return { ...fixture, getMatch };
}

/** `cases` maps each expected match to its commands. */
export async function expectMatches(
  pattern: string,
  cases: Record<string, string[]>,
  setup?: string,
): Promise<void> {
  const { getMatch } = await openRestrictedCore(pattern, setup);
  for (const [expected, commands] of Object.entries(cases))
    for (const command of commands) expect.soft(await getMatch(command), command).toBe(expected);
}
