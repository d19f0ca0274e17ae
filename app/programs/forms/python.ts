import type { CommandForm, Launcher } from "../rule-spec.ts";
import { NAMES, NUMBER, TEST_FILTER, WORD } from "./values.ts";

const TOOL: CommandForm = { ecosystem: "python", rule: "tasks", operands: "paths" };
const FIXER: CommandForm = { ...TOOL, rule: "format" };
const RUFF_CHECK: CommandForm = {
  programs: ["ruff"],
  verbs: ["check"],
  values: { "--select --ignore --extend-select": NAMES, "--output-format": WORD },
};
const FORMATTERS: CommandForm[] = [
  { programs: ["ruff"], verbs: ["format"] },
  { programs: ["black", "isort"] },
];

export const PYTHON_TOOL_FORMS: CommandForm[] = [
  {
    ...TOOL,
    programs: ["pytest"],
    testOperands: "searched",
    switches:
      "-v -q -x -s -l --verbose --quiet --exitfirst --lf --ff --last-failed --failed-first --showlocals " +
      "--no-header --disable-warnings --strict-markers --cov --no-cov",
    values: {
      "-k -m --deselect": TEST_FILTER,
      "--tb --color --capture --log-level --log-cli-level -r": WORD,
      "--maxfail --durations --timeout": NUMBER,
      "-n": /^(?:\d{1,3}|auto)$/,
      "--cov --ignore": "path",
      "--cov-report": /^term(?:-missing)?$/,
    },
    previewSwitches: "--co --collect-only --fixtures --markers",
  },
  {
    ...TOOL,
    programs: ["unittest"],
    switches: "-v -q -f -b",
    values: { "-k": TEST_FILTER, "-s": "path" },
    // It calls whatever a dotted name refers to.
    requiredOperands: /^(?!.*\.\.)(?:discover$|tests?(?:$|[_./]))/,
  },
  { ...FIXER, ...RUFF_CHECK, withOption: "--fix", switches: "-q --quiet --fix" },
  { ...TOOL, ...RUFF_CHECK, switches: "-q --quiet --statistics --no-fix --diff" },
  ...FORMATTERS.flatMap((formatter) => [
    { ...TOOL, ...formatter, withOption: "--check --diff", switches: "-q --quiet --check --diff" },
    { ...FIXER, ...formatter, switches: "-q --quiet" },
  ]),
  {
    ...TOOL,
    programs: ["mypy"],
    switches: "--strict --pretty --ignore-missing-imports --show-error-codes --no-error-summary",
  },
  {
    ...TOOL,
    programs: ["flake8", "pylint"],
    values: { "--max-line-length": NUMBER, "--select --ignore --disable": NAMES },
  },
  { ...TOOL, programs: ["pyright", "py_compile"] },
];

export const PYTHON_LAUNCHERS: Launcher[] = [{ prefix: /^(?:-[uB] )*-m /, ecosystem: "python" }];
export const UV_LAUNCHERS: Launcher[] = [
  { prefix: /^run (?:(?:-q|--quiet|--frozen|--locked|--no-sync|--offline) )*/, ecosystem: "python" },
];
export const VIRTUAL_ENVIRONMENT_LAUNCHERS: Launcher[] = [{ prefix: /^run /, ecosystem: "python" }];
