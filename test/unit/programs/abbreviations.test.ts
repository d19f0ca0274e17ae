import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseReadOnlyInvocation } from "../../../app/policy/read-only-invocation.ts";
import { sliceArgument, toArguments } from "../../../app/programs/argument-parser.ts";
import { parseCommandLine } from "../../../app/programs/command-line.ts";
import { findProgramSpec } from "../../../app/programs/registry.ts";
import { createTestRepository } from "../test-repository.ts";

function listOptionNames(command: string): string[] {
  const [program, ...args] = command.split(" ");
  return [...parseCommandLine(findProgramSpec(program), toArguments(args), sliceArgument).options.keys()];
}

test.each([
  ["git reset --har", "--hard"],
  ["git push --force-w", "--force-with-lease"],
  ["git push --d", "--delete"],
  ["git gc --p=now", "--prune"],
  ["cp --target=build", "--target-directory"],
  ["rm -- --rec", undefined],
  ["git reset --unknown", "--unknown"],
  ["docker rm --forc", "--forc"],
])("%s has the option %s", (command, expected) => expect(listOptionNames(command)[0]).toBe(expected));

test("smart mode accepts no abbreviation", () => {
  expect(parseReadOnlyInvocation("git", ["status", "--short"])).toBeDefined();
  expect(parseReadOnlyInvocation("git", ["status", "--shor"])).toBeUndefined();
  expect(parseReadOnlyInvocation("git", ["--no-pag", "status"])).toBeUndefined();
});

const GIT_COMMANDS =
  "add apply branch checkout clean commit config fetch gc grep mv pull push rebase reset restore rm switch tag";
const GNU_PROGRAMS =
  "rm shred tee truncate ln cp mv install chmod chown sed sort tar gzip base64 env timeout nice";

test
  .runIf(process.platform === "linux")
  .each([
    ...GIT_COMMANDS.split(" ").map((name) => [`git ${name}`, "--git-completion-helper-all"]),
    ...GNU_PROGRAMS.split(" ").map((name) => [name, "--help"]),
  ])("no option of the real %s is taken for an abbreviation", (command, helpOption) => {
  const [program, ...args] = command.split(" ");
  const { cwd, home } = createTestRepository();
  const env = { PATH: process.env.PATH, HOME: home };
  const { stdout } = spawnSync(program, [...args, helpOption], { cwd, env, encoding: "utf8" });
  const names = stdout.match(/(?<=^|\s)--[a-z][a-z\d-]*[a-z\d]/g);
  expect(names).not.toBeNull();
  expect(names.filter((name) => listOptionNames(`${command} ${name}`)[0] !== name)).toEqual([]);
});
