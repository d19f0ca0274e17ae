import { expect, test } from "vitest";
import { readCases } from "../case-files.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

test.each(readCases("policy"))(
  "$kind: the decision on $request is $expected",
  async ({ files, setup, saved = [], deny = [], change, request, expected }) => {
    const { save, restrict, runShell, getDecision } = openRepositoryCore(files);
    if (setup) runShell(setup);
    for (const body of saved) await save(body);
    for (const { kind, text } of deny) await restrict(text, { kind });
    if (change) runShell(change);
    expect(await getDecision(request)).toBe(expected);
  },
);
