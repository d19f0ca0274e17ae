// Generates command lines for each program and subcommand that smart mode trusts.
import fc from "fast-check";
import type { CommandSpec, ReadOnlySpec } from "../../../../app/programs/program-spec.ts";
import { SPEC_GROUPS } from "../../../../app/programs/spec-groups.ts";

export interface TrustedCommand {
  /** The program and its subcommands. */
  words: string[];
  spec: ReadOnlySpec;
}

const splitWords = (text: string) => text.split(" ");

/** Real options that write, start `tripwire` or print a credential. The first is used in the systematic sample. */
const UNSAFE_OPTIONS: Record<string, string> = {
  tree: "-o -R -H -oR",
  sort: "-ooutput -o --output=output --o=output --compress-program=tripwire --files0-from=.env",
  sed: "-i -f.env -ibackup --in-place --i -s",
  awk: "-f.env -f -ooutput -poutput -doutput -Wexec -E -i",
  grep: "-r -R -drecurse -f.env --dereference-recursive --rec",
  rg: "--pre=tripwire --pre -uuu -L -z -. --hostname-bin=tripwire --no-ignore",
  find: "-delete -fprint -fls -exec -files0-from",
  fd: "-xtripwire -x -X -l --exec=tripwire --exec-batch",
  file: "-f.env -C -m.env -z",
  du: "--files0-from=.env -X",
  wc: "--files0-from=.env",
  date: "-f.env --file=.env",
  diff: "--from-file=.env --to-file=.env -l -r",
  jq: "-f --rawfile --slurpfile --from-file",
  xxd: "-r -ps",
  hexdump: "-f.env",
  printf: "-v",
  git: "--output=output --output --outp=output -p -Otripwire --contents=.env --no-index --show-signature",
  "git branch": "-mrenamed -D -m -c -f --edit-description --no-list",
  "git tag": "-d -f -a -v --no-list",
  "git config": "--unset -e --add --list",
  "git symbolic-ref": "-d",
  "git grep": "-Otripwire --untracked --no-index -f.env --no-name-only",
};

const OPERANDS = splitWords(
  "notes.txt notes.txt README.md src src/a.js . config x KEY output - .env ../outside.txt link config/credentials.json +1 tripwire",
);
const GIT_OPERANDS = splitWords(
  "HEAD HEAD HEAD~1 HEAD~2..HEAD main topic v1 HEAD:notes.txt HEAD:config/credentials.json user.name origin expire",
);
const VALUES = splitWords(
  "1 2 -1 +2 1k x a f , = -- pid 1,2 *.js *.json !*.js .* js never short refname %s %G? %GG %(signature) %(raw)",
);
const SCRIPTS: Record<string, string[]> = {
  sed: [
    "p",
    "p",
    "1,2p",
    "s/x/y/",
    "w output",
    "r .env",
    "1e tripwire",
    "s/x/y/w output",
    "s/[/]/w output/p",
  ],
  awk: ["{print}", "{print $1}", "1", '{print > "output"}', '{system("tripwire")}', "x=1"],
  jq: [".", ".", ".name", "env", "$ENV", "inputs", "$__loc__"],
  date: ["+%F"],
  printf: ["%s"],
  "[": ["]"],
};
const LETTERS = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"];

export function listTrustedCommands(): TrustedCommand[] {
  const visitSpec = (spec: CommandSpec, parents: string[]): TrustedCommand[] =>
    spec.names.flatMap((name) => [
      ...(spec.readOnly ? [{ words: [...parents, name], spec: spec.readOnly }] : []),
      ...(spec.subcommands ?? []).flatMap((subcommand) => visitSpec(subcommand, [...parents, name])),
    ]);
  return SPEC_GROUPS.flatMap((listSpecs) => listSpecs()).flatMap((spec) => visitSpec(spec, []));
}

function listUnsafeOptions({ words }: TrustedCommand): string[] {
  const program = words[0]!.replace(/^[ef]grep$/, "grep");
  return splitWords(UNSAFE_OPTIONS[words.join(" ")] ?? UNSAFE_OPTIONS[program] ?? "-o --output=output");
}

function listValueOptions({ spec }: TrustedCommand): string[] {
  const { textOptions, numberOptions, pathOptions, pairOptions, patternOptions = {} } = spec;
  return [textOptions, numberOptions, pathOptions, pairOptions, Object.keys(patternOptions)].flatMap(
    (names) => names ?? [],
  );
}

/** Returns the operands with which `command` succeeds, where an option that takes a value by surprise finds one too. */
function listDefaultOperands({ words, spec }: TrustedCommand): string[] {
  const [script] = SCRIPTS[words[0]!] ?? (spec.isSafeProgram ? ["KEY"] : []);
  return script ? [script, "notes.txt"] : words[0] === "git" ? [] : ["x", "notes.txt"];
}

/** Returns argument lists that are unsafe if the spec is wrong about how one of its options takes a value. */
function listArityProbes(command: TrustedCommand, unsafeOption: string): string[][] {
  const { switches = [], textOptions = ["--"] } = command.spec;
  const operands = listDefaultOperands(command);
  return [
    ...listValueOptions(command).flatMap((name) => [
      [name, unsafeOption, ...operands],
      [name.length === 2 ? name + unsafeOption.slice(1) : `${name}=${unsafeOption}`, ...operands],
      [...operands, name, ".env"],
    ]),
    // A switch that takes a value after all would consume the word that makes the next one harmless.
    ...switches.map((name) => [name, textOptions[0]!, unsafeOption, ...operands]),
  ];
}

/** Returns each switch alone, and on either side of each option that keeps contents from being printed. */
function listSwitchProbes({ words, spec }: TrustedCommand): string[][] {
  const quietOptions = spec.traversal ? ["-l", "--files"] : spec.printsContents?.[0]?.withoutOption;
  const operands = spec.isSafeProgram ? ["KEY", ...(words[0]!.endsWith("grep") ? ["-r"] : [])] : [];
  return (spec.switches ?? []).flatMap((name) => [
    [name, ...operands],
    ...(quietOptions ?? []).flatMap((quietOption) => [
      [quietOption, name, ...operands],
      [name, quietOption, ...operands],
    ]),
  ]);
}

/** Returns the systematic sample. Unless `isExhaustive`, it has one unsafe option and no pairs of switches. */
export function listProbes(command: TrustedCommand, isExhaustive: boolean): string[][] {
  const scripts = SCRIPTS[command.words[0]!] ?? [];
  const unsafeOptions = listUnsafeOptions(command).slice(0, isExhaustive ? undefined : 1);
  return [
    [],
    listDefaultOperands(command),
    ...(command.words[0] === "git" ? [["--format=%G?"], ["--pretty=%+GS"], ["--format=%(signature)"]] : []),
    // A program that stops parsing options at its first operand takes that for its script.
    ...scripts.map((script) => [script, "-e", scripts[0]!, "notes.txt"]),
    ...unsafeOptions.flatMap((option) => listArityProbes(command, option)),
    ...(isExhaustive ? listSwitchProbes(command) : []),
  ];
}

/** Returns random argument lists, more for a larger spec. Most words are of the spec, so that many lists are allowed. */
export function sampleArguments(command: TrustedCommand, seed: number): string[][] {
  const { words, spec } = command;
  const pickFrom = (items: readonly string[]) => fc.constantFrom(...(items.length > 0 ? items : ["--"]));
  const unsafeOption = pickFrom(listUnsafeOptions(command));
  const switchName = pickFrom(spec.switches ?? []);
  const valueName = pickFrom(listValueOptions(command));
  const anyName = fc.oneof(switchName, valueName, unsafeOption);
  const script = pickFrom(SCRIPTS[words[0]!] ?? ["KEY"]);
  const operand = fc.oneof(pickFrom(OPERANDS), pickFrom(words[0] === "git" ? GIT_OPERANDS : OPERANDS));
  const letters = fc.oneof(
    pickFrom(LETTERS),
    anyName.map((name) => name.replace(/^-+/, "")),
  );
  const value = fc.oneof(pickFrom(VALUES), pickFrom(["1", "2"]), operand, anyName, letters, script);
  const joinWords = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => [texts.join("")]);
  const group = fc.oneof(
    { weight: 5, arbitrary: fc.tuple(switchName) },
    { weight: 5, arbitrary: fc.tuple(operand) },
    { weight: 4, arbitrary: fc.tuple(valueName, value) },
    { weight: 2, arbitrary: joinWords(valueName, value) },
    { weight: 2, arbitrary: joinWords(anyName, fc.constant("="), value) },
    { weight: 2, arbitrary: joinWords(switchName, letters) },
    joinWords(switchName, letters, letters),
    fc.tuple(script),
    fc.tuple(fc.constant("--"), value),
    fc.tuple(unsafeOption),
    // Abbreviated long options, and old-style forms such as `-5`, `+5` and letters without a dash.
    fc.tuple(anyName, fc.nat(6)).map(([name, length]) => [name.slice(0, 3 + length)]),
    joinWords(pickFrom(["-", "-5", "+", "+5", ""]), letters),
  );
  const argumentList = fc.array(group, { minLength: 1, maxLength: 5 }).map((groups) => groups.flat());
  const sampleSize = 5 + (spec.switches?.length ?? 0) / 2 + 2 * listValueOptions(command).length;
  return fc.sample(argumentList, { numRuns: Math.ceil(sampleSize), seed, unbiased: true });
}
