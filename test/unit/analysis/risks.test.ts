import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { AGENT_MANIFESTS } from "../../../app/agents/manifests.ts";
import type { FindingCode } from "../../../app/findings/codes.ts";
import { COMMAND_FINDINGS } from "../../../app/findings/command-findings.ts";
import { PATH_FINDINGS } from "../../../app/findings/path-findings.ts";
import { inspect } from "../../../app/inspect/index.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { BENIGN_COMMANDS } from "./benign-commands.ts";
import { CAUTIONS, DANGERS, NOTES } from "./risky-commands.ts";

const PATH_CONTEXT = { cwd: "/home/ada/work/shop", home: "/home/ada" };

function getFindingCodes(command: string, ...severities: string[]): string[] {
  const { findings } = analyzeBashScript(command, PATH_CONTEXT);
  return findings.filter(({ severity }) => severities.includes(severity)).map(({ code }) => code);
}

function toTestRows(table: Partial<Record<FindingCode, string[]>>): [FindingCode, string][] {
  return Object.entries(table).flatMap(([code, commands]) =>
    commands.map((command): [FindingCode, string] => [code as FindingCode, command]),
  );
}

describe("risk findings", () => {
  test.each(toTestRows(DANGERS))("%s is a danger: %s", (code, command) => {
    expect(getFindingCodes(command, "danger")).toContain(code);
  });

  test.each(toTestRows(CAUTIONS))("%s is a caution and no more: %s", (code, command) => {
    expect(getFindingCodes(command, "caution")).toContain(code);
    expect(getFindingCodes(command, "danger")).toEqual([]);
  });

  test.each(toTestRows(NOTES))("%s is only a note: %s", (code, command) => {
    expect(getFindingCodes(command, "note")).toContain(code);
    expect(getFindingCodes(command, "caution", "danger")).toEqual([]);
  });

  test.each(BENIGN_COMMANDS)("has no caution or danger: %s", (command) => {
    expect(getFindingCodes(command, "caution", "danger")).toEqual([]);
  });

  test("every code of a command or path has a sample", () => {
    const codes = [...Object.values(COMMAND_FINDINGS), ...Object.values(PATH_FINDINGS)].map(
      ({ code }) => code,
    );
    expect(Object.keys({ ...DANGERS, ...CAUTIONS, ...NOTES })).toEqual(expect.arrayContaining(codes));
  });

  test("a finding has the span of its cause, also inside a nested script", () => {
    const command = `echo ok; sudo sh -c "cd /tmp && rm -rf \\"build\\" ~"`;
    const { start, end } = analyzeBashScript(command).findings.find(({ code }) => code === "delete-vital")!;
    expect(command.slice(start, end)).toBe("~");
  });

  test.each(AGENT_MANIFESTS)(
    "the settings of $name are protected under each of its variables",
    (manifest) => {
      for (const { name, subdirectory = "." } of manifest.directoryVariables)
        for (const path of manifest.settingsPaths)
          expect(
            getFindingCodes(`echo {} > "$${name}/${subdirectory}/${path.replace("*", "a")}"`, "danger"),
          ).toEqual(["agent-settings"]);
    },
  );

  test("Plainsight's data is protected in a custom data directory", () => {
    const { findings } = analyzeBashScript("sqlite3 ../state/rules.db", {
      cwd: "/srv/app",
      protectedPaths: ["/srv/state"],
    });
    expect(findings.map(({ code }) => code)).toEqual(["approval-data"]);
  });
});

describe("the display cases", () => {
  const RISKS = { quiet: ["none", "note"], warn: ["caution", "danger"], danger: ["danger"] };
  const cases = readFileSync("test/cases/display.jsonl", "utf8")
    .trim()
    .split("\n")
    .map(
      (line) =>
        JSON.parse(line) as { name: string; input: string; programs?: string[]; risk?: keyof typeof RISKS },
    );

  test.each(cases.filter(({ programs, risk }) => programs ?? risk))(
    "$name",
    ({ input, programs = [], risk }) => {
      const inspection = inspect(input);
      expect(inspection.programs).toEqual(expect.arrayContaining(programs));
      if (risk) expect(RISKS[risk]).toContain(inspection.risk);
    },
  );
});
