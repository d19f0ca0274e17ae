import { expect, test } from "vitest";
import { resolveScriptRelativePath } from "../../../../app/analysis/paths/disk-paths.ts";
import { analyzeBashScript } from "../../../../app/languages/bash/analyzer.ts";

test.each([
  ['$(dirname "$0")', "/shop/bin"],
  ['$(cd "$(dirname "$0")/.." && pwd)', "/shop/bin/.."],
  ["$(echo $0 | rev)", undefined],
  ["$(pwd)", undefined],
])("%s in /shop/bin/a.sh is %s", (substitution, expected) => {
  const shellState = { programPath: "/shop/bin/a.sh", variables: new Map() };
  const { graph } = analyzeBashScript(`rm "${substitution}"`, { shellState });
  graph.scriptPath = shellState.programPath;
  const [fragment] = graph.targets.find(({ access }) => access === "delete").value.fragments;
  expect(resolveScriptRelativePath(graph, fragment)).toBe(expected);
});
