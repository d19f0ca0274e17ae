import { UV_LAUNCHERS, VIRTUAL_ENVIRONMENT_LAUNCHERS } from "../forms/python.ts";
import { COMPOSER_FORMS, MISE_FORMS } from "../forms/tasks.ts";
import type { CommandSpec, ProgramSpec, RiskRule } from "../program-spec.ts";
import { COMPOSER_TASKS, MISE_TASKS, PIXI_TASKS } from "./task-runners.ts";
import { APT_SPELLINGS, BREW_SPELLINGS, PIP_SPELLINGS } from "./spellings.ts";

const INSTALLS: RiskRule = { finding: "installs-packages", verbs: ["install", "add"] };
const PUBLISHES: RiskRule = { finding: "publishes", verbs: ["publish"], withoutOption: ["--dry-run"] };
const RUNS_URL: RiskRule = { finding: "download-and-run", verbs: ["run http://*", "run https://*"] };
const REMOVES_SYSTEM_PACKAGES: RiskRule = {
  finding: "changes-system",
  verbs: ["remove", "purge", "autoremove", "erase"],
};

const RUN: CommandSpec = { names: ["run"], wraps: { operands: "command" } };
const EXEC: CommandSpec = { names: ["exec"], wraps: { operands: "command" } };
const RUN_PYTHON_TOOL: CommandSpec = {
  names: ["run"],
  valueOptions: [
    "-p",
    "--python",
    "--with",
    "--from",
    "--project",
    "--directory",
    "--extra",
    "--group",
    "--env-file",
    "--package",
    "--spec",
    "-m",
  ],
  wraps: { operands: "command", nonExecutingOptions: ["-m"], directoryOptions: ["--directory"] },
};
const RUN_UV_TOOL: CommandSpec = {
  ...RUN_PYTHON_TOOL,
  wraps: { operands: "command", keepsPatternRules: true },
};
const RUN_IN_ENVIRONMENT: CommandSpec = {
  names: ["run", "exec"],
  valueOptions: ["-e", "--environment", "--node", "--using"],
  wraps: { operands: "command" },
};
const RUN_AFTER_OPERAND: CommandSpec = {
  names: ["run", "exec"],
  wraps: { operands: "command", skippedOperandCount: 1 },
};

export const listPackageManagers = (): ProgramSpec[] => [
  {
    names: ["pip"],
    spellings: PIP_SPELLINGS,
    acceptsNameSuffix: true,
    risks: [INSTALLS],
    examples: { "pip3 install rich": "installs", "pip list": "none" },
  },
  {
    names: ["pipx"],
    subcommands: [RUN_PYTHON_TOOL],
    risks: [RUNS_URL, INSTALLS],
    examples: { "pipx run twine upload dist/a.whl": "publish", "pipx list": "none" },
  },
  {
    names: ["uv"],
    behaviors: { installs: { verbs: ["sync", "pip sync"] } },
    valueOptions: ["--directory", "--project", "--cache-dir", "--config-file", "--color"],
    switches: ["-q", "-v", "--quiet", "--verbose", "--offline"],
    subcommands: [RUN_PYTHON_TOOL, { names: ["tool"], subcommands: [RUN_UV_TOOL] }],
    risks: [
      PUBLISHES,
      RUNS_URL,
      { finding: "installs-packages", verbs: ["add", "pip install", "tool install"] },
    ],
    rules: { launchers: UV_LAUNCHERS },
    examples: {
      "uv --directory pkg publish": "publish",
      "uv run --with rich dropdb shop": "destroys-data",
      "uv run pytest": "none",
    },
  },
  {
    ...RUN_PYTHON_TOOL,
    names: ["uvx"],
    examples: { "uvx twine upload dist/a.whl": "publish" },
  },
  {
    names: ["poetry"],
    behaviors: { installs: { verbs: ["add", "sync", "update"] } },
    valueOptions: ["-C", "-P", "--directory", "--project"],
    subcommands: [RUN],
    risks: [PUBLISHES],
    secrets: [
      {
        label: "password",
        verbs: ["config http-basic.* * *", "config pypi-token.* *"],
        operandIndex: -1,
        trigger: /http-basic|pypi-token/,
      },
    ],
    rules: { launchers: VIRTUAL_ENVIRONMENT_LAUNCHERS },
    examples: {
      "poetry config http-basic.shop ann SECRET": "masked",
      "poetry -C pkg publish": "publish",
      "poetry run pytest": "none",
    },
  },
  {
    names: ["hatch", "pdm", "pipenv"],
    behaviors: { installs: { verbs: ["add", "sync", "update"] } },
    subcommands: [RUN],
    risks: [PUBLISHES],
    rules: { launchers: VIRTUAL_ENVIRONMENT_LAUNCHERS },
    examples: { "hatch publish": "publish", "pipenv run pytest": "none" },
  },
  {
    names: ["flit"],
    risks: [PUBLISHES],
    examples: { "flit publish": "publish", "flit build": "none" },
  },
  {
    names: ["twine"],
    risks: [{ finding: "publishes", verbs: ["upload"] }],
    secrets: [{ label: "password", options: ["-p"] }],
    examples: {
      "twine upload -p SECRET a.whl": "masked",
      "twine upload dist/a.whl": "publish",
      "twine check dist/a.whl": "none",
    },
  },
  {
    names: ["conda", "mamba", "micromamba"],
    subcommands: [{ ...RUN, valueOptions: ["-n", "-p", "--name", "--prefix", "--cwd"] }],
    risks: [INSTALLS],
    examples: { "conda run -n shop dropdb shop": "destroys-data", "conda list": "none" },
  },
  {
    names: ["gem"],
    risks: [{ finding: "publishes", verbs: ["push", "yank"] }, INSTALLS],
    examples: { "gem push a.gem": "publish", "gem list": "none" },
  },
  {
    names: ["bundle"],
    behaviors: { installs: { verbs: ["add", "update"] } },
    subcommands: [EXEC],
    rules: { launchers: [{ prefix: /^exec /, ecosystem: "ruby" }] },
    examples: { "bundle exec rails db:drop": "database" },
  },
  {
    names: ["composer"],
    behaviors: { installs: { verbs: ["require", "update"] } },
    tasks: COMPOSER_TASKS,
    rules: { forms: COMPOSER_FORMS },
    examples: { "composer install": "none" },
  },
  {
    names: ["nuget"],
    risks: [{ finding: "publishes", verbs: ["push"] }],
    examples: { "nuget push a.nupkg": "publish", "nuget restore": "none" },
  },
  {
    names: ["brew", "apk"],
    spellings: BREW_SPELLINGS,
    risks: [INSTALLS],
    examples: { "brew install jq": "installs", "brew list": "none" },
  },
  {
    names: ["apt", "apt-get", "dnf", "yum", "zypper"],
    spellings: APT_SPELLINGS,
    switches: ["-y", "-q"],
    risks: [REMOVES_SYSTEM_PACKAGES, INSTALLS],
    examples: { "apt-get -o Debug=1 purge git": "system-change", "apt list": "none" },
  },
  {
    names: ["rbenv", "pyenv"],
    subcommands: [EXEC],
    examples: { "rbenv exec rails db:drop": "database" },
  },
  {
    names: ["mise"],
    tasks: MISE_TASKS,
    subcommands: [
      {
        names: ["exec", "x"],
        wraps: { operands: "command", scriptOptions: ["-c", "--command"], afterDoubleDash: true },
      },
    ],
    rules: { forms: MISE_FORMS },
    examples: { "mise exec node@22 -- npm publish": "publish" },
  },
  {
    names: ["pixi"],
    tasks: PIXI_TASKS,
    subcommands: [RUN_IN_ENVIRONMENT],
    examples: { "pixi run -e test npm publish": "publish" },
  },
  {
    names: ["devbox", "asdf", "volta", "fnm"],
    subcommands: [RUN_IN_ENVIRONMENT],
    examples: { "volta run --node 22 npm publish": "publish" },
  },
  {
    names: ["direnv", "rustup", "nvm"],
    subcommands: [RUN_AFTER_OPERAND],
    examples: { "rustup run nightly cargo publish": "publish" },
  },
];
