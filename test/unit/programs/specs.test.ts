import { describe, expect, test } from "vitest";
import { redactApprovalDisplay } from "../../../app/inspect/index.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { parseReadOnlyInvocation } from "../../../app/policy/read-only-invocation.ts";
import { listSwitches, listValueOptions } from "../../../app/programs/command-line.ts";
import { SPEC_GROUPS } from "../../../app/programs/spec-groups.ts";

const PROGRAM_SPECS = SPEC_GROUPS.flatMap((listSpecs) => listSpecs());

const PATH_CONTEXT = { cwd: "/home/ada/work/shop", home: "/home/ada" };
const listCommands = (spec) => [spec, ...(spec.subcommands ?? []).flatMap(listCommands)];

test("no program has two specs", () => {
  const names = PROGRAM_SPECS.flatMap((spec) => [...spec.names, ...(spec.aliases ?? [])]);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

describe.each(PROGRAM_SPECS.map((spec) => [spec.names[0], spec]))("%s", (_name, spec) => {
  test("is consistent, and has an example for each way in which it can match", () => {
    const commands = listCommands(spec);
    const expectations = Object.values(spec.examples);
    expect(expectations).not.toEqual([]);
    for (const command of commands)
      expect(listSwitches(command).filter((name) => listValueOptions(command).includes(name))).toEqual([]);
    if (commands.some(({ readOnly }) => readOnly)) expect(expectations).toContain("read-only");
    if (commands.some(({ secrets }) => secrets)) expect(expectations).toContain("masked");
    if (commands.some(({ prose }) => prose)) expect(expectations).toContain("prose");
    if (commands.some(({ risks }) => risks)) expect(new Set(expectations).size).toBeGreaterThan(1);
  });

  test.each(Object.entries(spec.examples))("%s: %s", (command, expected) => {
    const { findings, staticCommands, listProseRegions } = analyzeBashScript(command, PATH_CONTEXT);
    if (expected === "masked")
      expect(redactApprovalDisplay(command).replace(/⟨secret: \w+⟩/, "▮")).toBe(
        command.replace("SECRET", "▮"),
      );
    else if (expected === "prose")
      expect(listProseRegions().map(({ start, end }) => command.slice(start, end))).toEqual(["PROSE"]);
    else if (expected === "none" || expected === "read-only")
      expect(findings.filter(({ severity }) => severity !== "note")).toEqual([]);
    else expect(findings.map(({ code }) => code)).toContain(expected);
    if (expected === "read-only")
      expect(parseReadOnlyInvocation(staticCommands[0].program, staticCommands[0].args)).toBeDefined();
  });
});
