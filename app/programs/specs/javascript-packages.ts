import { NPM_LAUNCHERS, NPX_LAUNCHERS, PNPM_LAUNCHERS } from "../forms/javascript.ts";
import { NPM_FORMS, PNPM_FORMS, YARN_FORMS } from "../forms/tasks.ts";
import type { CommandSpec, ProgramSpec, RiskRule, Wrapper } from "../program-spec.ts";
import { CREATES_OVER_FILES } from "./scaffolding.ts";
import { LERNA_TASKS, NPM_TASKS, PNPM_TASKS, YARN_TASKS } from "./task-runners.ts";
import { TEST_FILTER_OPTIONS } from "./shared.ts";
import { NPM_SPELLINGS, PNPM_SPELLINGS, YARN_SPELLINGS } from "./spellings.ts";

const PUBLISHING_VERBS = ["publish", "unpublish", "deprecate"];
const PACKAGE_RISKS: RiskRule[] = [
  { finding: "publishes", verbs: [...PUBLISHING_VERBS, "npm publish"], withoutOption: ["--dry-run"] },
  { finding: "installs-packages", verbs: ["install *", "i *", "add *"] },
  CREATES_OVER_FILES,
];
const RUNS_PACKAGE: Wrapper = { operands: "command", scriptOptions: ["-c", "--call"] };
const PACKAGE_OPTIONS = ["-p", "--package"];
const NPM_OPTIONS = [
  "-C",
  "-w",
  "--prefix",
  "--workspace",
  "--registry",
  "--cache",
  "--userconfig",
  "--loglevel",
];
const COMMON_SWITCHES = ["-s", "-q", "-g", "-y", "--silent", "--quiet", "--global", "--yes"];

const TEST: CommandSpec = {
  names: ["test", "t"],
  valueOptions: TEST_FILTER_OPTIONS,
};
/** Declared so that the name of a script is not mistaken for a verb. */
const RUN_SCRIPT: CommandSpec = { names: ["run", "run-script"] };
const EXEC: CommandSpec = { names: ["exec"], wraps: { operands: "command" } };
const DLX: CommandSpec = { names: ["dlx"], valueOptions: PACKAGE_OPTIONS, wraps: RUNS_PACKAGE };

export const listJavaScriptPackageManagers = (): ProgramSpec[] => [
  {
    names: ["npm"],
    spellings: NPM_SPELLINGS,
    behaviors: {
      "runs-in-other-directory": { withOption: ["-w", "--workspace", "--workspaces", "-ws", "--ws"] },
    },
    tasks: NPM_TASKS,
    valueOptions: NPM_OPTIONS,
    switches: [...COMMON_SWITCHES, "--workspaces", "-ws"],
    subcommands: [
      TEST,
      RUN_SCRIPT,
      { names: ["exec", "x"], valueOptions: PACKAGE_OPTIONS, wraps: RUNS_PACKAGE },
    ],
    risks: PACKAGE_RISKS,
    rules: { forms: NPM_FORMS, launchers: NPM_LAUNCHERS },
    examples: {
      "npm --workspace web exec -- rm -rf ~": "delete-vital",
      "npm --otp 123456 publish": "publish",
      "npm publish --dry-run": "none",
      "npm --if-present run publish": "none",
    },
  },
  {
    names: ["pnpm"],
    spellings: PNPM_SPELLINGS,
    behaviors: {
      "runs-in-other-directory": {
        withOption: ["-C", "-F", "-r", "-w", "--dir", "--filter", "--recursive", "--workspace-root"],
      },
    },
    tasks: PNPM_TASKS,
    valueOptions: ["-C", "-F", "--dir", "--prefix", "--filter", "--registry", "--reporter", "--loglevel"],
    switches: [...COMMON_SWITCHES, "-r", "-w", "--recursive", "--workspace-root"],
    subcommands: [TEST, RUN_SCRIPT, EXEC, DLX],
    risks: PACKAGE_RISKS,
    rules: { forms: PNPM_FORMS, launchers: PNPM_LAUNCHERS },
    examples: {
      "pnpm --filter api exec rm -rf ~": "delete-vital",
      "pnpm -r publish": "publish",
      "pnpm install": "none",
    },
  },
  {
    names: ["yarn"],
    spellings: YARN_SPELLINGS,
    behaviors: {
      "runs-in-other-directory": {
        test: ({ operands, args }) =>
          /^workspaces?$/.test(operands[0] ?? "") || args.some((text) => /^--cwd\b/.test(text)),
      },
    },
    tasks: YARN_TASKS,
    valueOptions: ["--cwd", "--registry"],
    switches: COMMON_SWITCHES,
    subcommands: [TEST, RUN_SCRIPT, EXEC, DLX],
    risks: PACKAGE_RISKS,
    rules: { forms: YARN_FORMS, launchers: PNPM_LAUNCHERS },
    examples: { "yarn --cwd web npm publish": "publish", "yarn test": "none" },
  },
  {
    names: ["npx", "bunx", "pnpx"],
    behaviors: {
      "runs-in-other-directory": { withOption: ["-w", "--workspace", "--workspaces", "-ws", "--ws"] },
    },
    valueOptions: [...NPM_OPTIONS, ...PACKAGE_OPTIONS],
    switches: ["-ws"],
    wraps: RUNS_PACKAGE,
    rules: { launchers: NPX_LAUNCHERS },
    examples: { "npx --workspace web -y rimraf ~": "delete-vital", "npx tsc": "none" },
  },
  {
    names: ["vsce", "lerna"],
    behaviors: { "runs-in-other-directory": true },
    tasks: LERNA_TASKS,
    risks: [{ finding: "publishes", verbs: PUBLISHING_VERBS, withoutOption: ["--dry-run"] }],
    examples: { "lerna publish": "publish", "vsce package": "none" },
  },
];
