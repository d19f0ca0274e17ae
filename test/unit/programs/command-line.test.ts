import { expect, test } from "vitest";
import { sliceArgument, toArguments } from "../../../app/programs/argument-parser.ts";
import { parseCommandLine } from "../../../app/programs/command-line.ts";
import { findProgramSpec } from "../../../app/programs/registry.ts";

function parse(command: string) {
  const [program, ...args] = command.split(" ");
  const line = parseCommandLine(findProgramSpec(program), toArguments(args), sliceArgument);
  const joinTexts = (words) => words.map(({ text }) => text).join(" ");
  const options = Array.from(line.options, ([name, values]) =>
    values.length > 0 ? `${name}=${joinTexts(values)}` : name,
  );
  return [joinTexts(line.subcommands), options.join(" "), joinTexts(line.operands)];
}

test.each([
  ["curl -sLoout --header=a b", "", "-s -L -o=out --header=a", "b"],
  ["rm a -f -- -r", "", "-f", "a -r"],
  ["head -20 a", "", "-N", "a"],
  ["tar cfz a.tgz src", "", "-c -f=a.tgz -z", "src"],
  ["find -- . -name -delete -delete", "", "-- -name=-delete -delete", "."],
  ["sudo -u app ls -l", "", "-u=app", "ls -l"],
  ["git -C a grep -c b", "grep", "-C=a -c", "b"],
  ["npm --unknown value exec rm -r", "exec", "--unknown", "rm -r"],
  ["npm view exec", "", "", "view exec"],
])("%s", (command, ...expected) => {
  expect(parse(command)).toEqual(expected);
});
