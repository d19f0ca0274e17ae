// The data step of schema version 7: rewrites the rules of release 0.1.0 in the current format. Their keys stay.
import { listOptions } from "../../app/policy/form-arguments.ts";
import { listForms } from "../../app/programs/registry.ts";
import type { OptionListRule } from "../../app/policy/rule-types.ts";
import type { Database } from "./database.ts";

export interface Version1Pattern {
  program: string;
  words: string[];
  /** The permitted options, of which `required` must be present. */
  flags: string[];
  required: string[];
  operands: "read" | "files" | "some files" | "none";
  subfolder?: string;
}

const COMMON_SWITCHES =
  "-- -v -q --verbose --quiet --silent --all --check --fix --write --release --run --coverage --watch --dry-run --json --help --version";
/** Options that widen a command's effect or only change its output. A command may omit them. */
const OMISSIBLE_OPTIONS =
  "-- -a -w --all --force --fix --write --watch --amend --verbose --quiet --silent --json --color --no-color";
const TEST_FILTERS = "-t -g --testNamePattern --grep";

/** The commands whose operands were all paths, with their further switches and their options whose value was not stored. */
const PATH_SYNTAXES: [
  programs: string,
  subcommands: string | undefined,
  switches?: string,
  textOptions?: string,
][] = [
  ["git", "add", "-A -u -N --update"],
  ["git", "commit", "-a -s --amend --signoff", "-m --message -am"],
  ["npm pnpm yarn", "test t", undefined, TEST_FILTERS],
  ["bun playwright", "test", undefined, TEST_FILTERS],
  ["vitest", "run", undefined, TEST_FILTERS],
  ["jest mocha", undefined, undefined, TEST_FILTERS],
  [
    "cargo",
    "test build check clippy fmt doc",
    "--lib --workspace --all-targets --all-features --nocapture",
    "-p --package --test",
  ],
  ["go", "test build vet fmt", "-race -short -cover", "-run -count -timeout"],
  ["pytest", undefined, "-x -s -vv -xvs --lf", "-k -m --tb --maxfail"],
  ["rspec phpunit", undefined, undefined, "--example --filter"],
  ["eslint oxlint prettier stylelint tsc", undefined, "--noEmit"],
  ["biome", "check lint format", "--noEmit"],
  ["black isort flake8 pylint mypy pyright", undefined, "--diff --strict"],
  ["ruff", "check format", "--diff --strict"],
  ["gofmt rustfmt shellcheck rubocop", undefined, "-l -w"],
  ["mkdir touch", undefined, "-p"],
];

/** Call inside the migration's transaction, after its SQL steps. */
export function convertVersion1Rules(database: Database): void {
  const rules = database.queryRows<{ id: number; pattern: string; scope: string }>(
    "SELECT id, pattern, scope FROM rules WHERE project IS NULL",
  );
  for (const { id, pattern, scope } of rules) {
    const converted = pattern ? convertPattern(JSON.parse(pattern) as Version1Pattern) : { type: "exact" };
    const project = / in (.+?)(?:, with the same .*)?$/.exec(scope)?.[1] ?? scope;
    database.run(
      "UPDATE rules SET pattern = ?, project = ? WHERE id = ?",
      JSON.stringify(converted),
      project,
      id,
    );
  }
}

export function convertPattern(pattern: Version1Pattern): OptionListRule {
  const { program, words, flags, required, operands, subfolder } = pattern;
  const selectFlags = (list: string | undefined): string[] =>
    listOptions(list).filter((name) => flags.includes(name));
  const requiredOptions = flags.filter((name) => required.includes(name) || !isOmissible(name, pattern));
  const syntax = PATH_SYNTAXES.find(
    ([programs, subcommands]) =>
      listOptions(programs).includes(program) &&
      (!subcommands || listOptions(subcommands).includes(words[0] ?? "")),
  );
  return {
    type: "option-list",
    program,
    words,
    requiredOptions,
    optionalOptions: flags.filter((name) => !requiredOptions.includes(name)),
    switches: selectFlags(COMMON_SWITCHES),
    operands: operands === "some files" ? "some-files" : operands,
    pathSyntax: syntax && {
      subcommands: syntax[1] ? words.slice(0, 1) : [],
      switches: selectFlags(syntax[2]),
      textOptions: selectFlags(syntax[3]),
    },
    directory: subfolder,
  };
}

/** `required` lacks options such as `pytest --co`, although omitting one does more than was approved. */
function isOmissible(name: string, { program, words, operands }: Version1Pattern): boolean {
  if (operands === "read" || listOptions(OMISSIBLE_OPTIONS).includes(name)) return true;
  const letters = /^-[a-z]{2,}$/.test(name) ? Array.from(name.slice(1), (letter) => `-${letter}`) : [name];
  return listForms(program).some(({ verbs, withOption, switches, values = {} }) => {
    if (verbs?.includes(words[0] ?? "") === false || listOptions(withOption).includes(name)) return false;
    const varying = [switches, ...Object.keys(values)].flatMap(listOptions);
    return varying.includes(name) || letters.every((letter) => varying.includes(letter));
  });
}
