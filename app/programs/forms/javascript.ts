import type { CommandForm, Launcher } from "../rule-spec.ts";
import { NUMBER, TEST_FILTER, WORD, WORKSPACE } from "./values.ts";

/** Any other reporter or formatter is a module that the tool would load. */
const BUILT_IN_REPORTER =
  /^(?:default|verbose|basic|dots?|json|tap|spec|list|line|min|stylish|compact|unix)$/;

const TOOL: CommandForm = { ecosystem: "node", rule: "tasks", operands: "paths" };
const FIXER: CommandForm = { ...TOOL, rule: "format" };

const VITEST: CommandForm = {
  ...TOOL,
  programs: ["vitest"],
  testOperands: "filters",
  switches: "--run --coverage --silent --no-color --passWithNoTests --no-file-parallelism --no-coverage",
  values: {
    "-t --testNamePattern": TEST_FILTER,
    "--reporter": BUILT_IN_REPORTER,
    "--project": WORKSPACE,
    "--bail --testTimeout --maxWorkers --retry": NUMBER,
  },
  fixedSwitches: "-u --update",
};
const LINTER_OPTIONS: CommandForm = {
  programs: ["eslint", "oxlint", "stylelint"],
  switches: "--quiet --cache --no-color",
  values: { "--max-warnings": NUMBER, "-f --format": BUILT_IN_REPORTER, "--ext": /^[.\w,]+$/ },
};
const PRETTIER_OPTIONS: CommandForm = { programs: ["prettier"], values: { "--log-level": WORD } };
const BIOME_OPTIONS: CommandForm = {
  programs: ["biome"],
  verbs: ["check", "lint", "format", "ci"],
  values: { "--max-diagnostics": NUMBER, "--diagnostic-level": WORD },
};

export const JAVASCRIPT_TOOL_FORMS: CommandForm[] = [
  { ...VITEST, verbs: ["run"] },
  // Any other operand may be a subcommand.
  { ...VITEST, requiredOperands: /[./]/ },
  {
    ...TOOL,
    programs: ["jest"],
    testOperands: "filters",
    switches:
      "-i --runInBand --coverage --verbose --silent --ci --bail --no-cache --passWithNoTests --no-coverage",
    values: {
      "-t --testNamePattern --testPathPattern --testPathPatterns": TEST_FILTER,
      "--maxWorkers --testTimeout": NUMBER,
    },
    fixedSwitches: "-u --updateSnapshot --listTests",
  },
  {
    ...TOOL,
    programs: ["mocha"],
    testOperands: "executed",
    switches: "-b --bail --exit --recursive",
    values: { "-g --grep": TEST_FILTER, "-t --timeout": NUMBER, "-R --reporter": BUILT_IN_REPORTER },
    requiredOperands: /[./]|^(?:tests?|spec)$/,
  },
  {
    ...TOOL,
    programs: ["playwright"],
    testOperands: "filters",
    verbs: ["test"],
    switches: "-x --quiet",
    values: {
      "-g --grep": TEST_FILTER,
      "--project": WORD,
      "--reporter": BUILT_IN_REPORTER,
      "--workers --retries --timeout": NUMBER,
    },
    fixedSwitches: "--list",
  },
  {
    ...TOOL,
    programs: ["tsc", "tsgo", "vue-tsc"],
    switches: "-b --build --pretty --skipLibCheck --strict --incremental",
    values: { "-p --project": "path" },
    previewSwitches: "--noEmit",
  },
  { ...FIXER, ...LINTER_OPTIONS, withOption: "--fix", switches: `--fix ${LINTER_OPTIONS.switches}` },
  { ...TOOL, ...LINTER_OPTIONS },
  {
    ...FIXER,
    ...PRETTIER_OPTIONS,
    withOption: "-w --write",
    switches: "-w -u --write --ignore-unknown --cache",
  },
  {
    ...TOOL,
    ...PRETTIER_OPTIONS,
    withOption: "-c -l --check --list-different",
    switches: "-c -l -u --check --list-different --ignore-unknown --cache",
  },
  { ...FIXER, ...BIOME_OPTIONS, withOption: "--write --fix", switches: "--write --fix" },
  { ...TOOL, ...BIOME_OPTIONS, switches: "--error-on-warnings" },
  { ...TOOL, programs: ["vite", "next", "astro"], verbs: ["build"], operands: undefined },
];

export const NODE_FORMS: CommandForm[] = [
  {
    ...TOOL,
    programs: ["node", "tsx"],
    // After a script, `--test` is that script's argument.
    verbs: ["--test"],
    testOperands: "executed",
    values: { "--test-name-pattern": TEST_FILTER, "--test-reporter": BUILT_IN_REPORTER },
  },
];

export const BUN_TEST_FORM: CommandForm = {
  verbs: ["test"],
  rule: "tasks",
  testOperands: "searched",
  switches: "--coverage --bail --only-failures",
  values: { "-t --test-name-pattern": TEST_FILTER, "--timeout --bail": NUMBER },
  operands: "paths",
};

const DENO_CHECK: CommandForm = {
  rule: "tasks",
  switches: "-q --quiet --parallel --fail-fast",
  values: { "--filter": TEST_FILTER },
  fixedSwitches: "-A --allow-all --allow-read --allow-write --allow-env --allow-net --no-run --fix",
  operands: "paths",
};

export const DENO_FORMS: CommandForm[] = [
  { ...DENO_CHECK, verbs: ["test"], testOperands: "searched" },
  { ...DENO_CHECK, verbs: ["lint", "check"] },
  { verbs: ["fmt"], withOption: "--check", switches: "--check", rule: "tasks", operands: "paths" },
  { verbs: ["fmt"], rule: "format", operands: "paths" },
];

export const NPX_LAUNCHERS: Launcher[] = [{ prefix: /^(?:(?:--no-install|--yes|-y) )?/, ecosystem: "node" }];
export const NPM_LAUNCHERS: Launcher[] = [{ prefix: /^exec -- /, ecosystem: "node" }];
export const PNPM_LAUNCHERS: Launcher[] = [
  { prefix: /^exec /, ecosystem: "node" },
  {
    prefix: /^(?:run )?(?=(?:vitest|jest|mocha|playwright|tsc|eslint|prettier|biome|turbo) )/,
    ecosystem: "node",
  },
];
export const BUN_LAUNCHERS: Launcher[] = [{ prefix: /^x /, ecosystem: "node" }, PNPM_LAUNCHERS[1]!];
