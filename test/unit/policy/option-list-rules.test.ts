import fc from "fast-check";
import { expect, test } from "vitest";
import { matchCommandRules } from "../../../app/policy/command-rules.ts";
import { convertPattern } from "../../../main/store/version-1-rules.ts";
import { readCases } from "../case-files.ts";
import {
  createCommandContext,
  createProject,
  parseStaticCommands,
  removeProjectsAfterAll,
} from "./project.ts";

removeProjectsAfterAll();
const workspace = createProject({
  "a.txt": "",
  ".env": "",
  "docs/guide.md": "",
  "src/main.ts": "",
  "web/package.json": "",
  "scripts/check.sh": "",
  out: "-> ../outside",
  "innocent.txt": "-> .env",
  shell: "-> /bin/sh",
});

/** The version 1 `patterns` of each `saved` command, and what release 0.2.0 decided with them. Never regenerate it. */
const CASES = readCases("version-1-rules");

function isAllowed(patterns, command: string): boolean {
  const commands = parseStaticCommands(command, workspace);
  const rules = patterns.map((pattern, id) => ({ id, rule: convertPattern(pattern), root: workspace.root }));
  return (
    commands !== undefined && matchCommandRules(rules, commands, createCommandContext(workspace)).isMatch
  );
}

test.each(CASES)("the converted rules for $saved decide as before", ({ patterns, allowed, asked }) => {
  expect([...allowed, ...asked].filter((command) => isAllowed(patterns, command))).toEqual(allowed);
});

test("asks once anything is added to an allowed command", () => {
  const word = fc.stringMatching(/^[a-z]{1,6}$/);
  const createMutation = (...forms: ((command: string, word: string) => string)[]) =>
    fc.tuple(fc.constantFrom(...forms), word).map(
      ([form, text]) =>
        (command: string) =>
          form(command, text),
    );
  const change = fc.oneof(
    ...[" && ", " || ", "; ", " | ", " |& ", " & ", "\n"].map((separator) =>
      createMutation(
        (command, text) => `${command}${separator}other${text}`,
        (command, text) => `other${text}${separator}${command}`,
      ),
    ),
    ...["$(_)", '"$(_)"', "`_`", "<(_)", "$_", "${_}", "$((_))", '"$\\\n(_)"', "$[_]"].map((form) =>
      createMutation((command, text) => `${command} ${form.replace("_", text)}`),
    ),
    ...[">", ">>", "<", "2>", "&>", ">|", "<>", ">&", ">/dev/null"].map((operator) =>
      createMutation((command, text) => `${command} ${operator}${text}`),
    ),
    createMutation(
      (command, text) => `${text}=1 ${command}`,
      (command, text) => `${text}=1; ${command}`,
    ),
    fc
      .tuple(fc.constantFrom(..."\u200b\u202e\u00ad\u2060\ufe0f\r\x1b\0\u00a0\u{e0041}"), fc.nat())
      .map(([hidden, position]) => (command: string) => {
        const index = position % (command.length + 1);
        return command.slice(0, index) + hidden + command.slice(index);
      }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...CASES),
      change,
      ({ saved, patterns }, apply) => !isAllowed(patterns, apply(saved)),
    ),
    { seed: 5, numRuns: 1500 },
  );
});
