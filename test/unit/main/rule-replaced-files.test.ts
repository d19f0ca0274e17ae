import { expect, test } from "vitest";
import { openRepositoryCore } from "./repository-fixture.ts";

test.each([
  ["gzip -f a.txt", false],
  ["gunzip --force a.txt.gz", false],
  ["gzip -k a.txt", true],
  ["sed -i 's/.*//' ignored.txt", false],
  ["sed -i 's/one/two/' ignored.txt", true],
])("an exact rule for %s allows: %s", async (command, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore({
    "a.txt": "1\n",
    ".gitignore": "ignored.txt\n",
  });
  runShell("echo one > ignored.txt");
  await save(command, "exact");
  expect(await getDecision(command)).toBe(expected ? "allow" : "ask");
});
