import { describe, expect, test } from "vitest";
import { getRisk, isFlagged } from "../../../app/findings/codes.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { FINDING_KINDS } from "./finding-kinds.ts";

const PATH_CONTEXT = { cwd: "/home/ada/work/shop", home: "/home/ada" };

describe.each(Object.entries(FINDING_KINDS))("%s", (_kind, commandsByRisk) => {
  const rows = Object.entries(commandsByRisk).flatMap(([risk, commands]) =>
    commands.map((command) => [risk, command] as const),
  );
  test.each(rows)("%s: %s", (expectedRisk, command) => {
    const risk = getRisk(analyzeBashScript(command, PATH_CONTEXT).findings);
    expect(isFlagged(risk) ? risk : "quiet").toBe(expectedRisk);
  });
});

test("a command that reads an agent's settings is not eligible for smart mode or a pattern rule", () => {
  expect(
    analyzeBashScript("git show HEAD:.claude/settings.json", PATH_CONTEXT).staticCommands,
  ).toBeUndefined();
});
