import { MAKE_FORMS, PLAIN_TARGET_FORMS, TURBO_FORMS } from "../forms/tasks.ts";
import type { ProgramSpec } from "../program-spec.ts";
import type { TaskRunner } from "../task-runner.ts";

const INSTALL_SCRIPTS = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
];
const PACK_SCRIPTS = ["prepack", "prepare", "postpack"];
const LIFECYCLES = {
  install: INSTALL_SCRIPTS,
  i: INSTALL_SCRIPTS,
  ci: INSTALL_SCRIPTS,
  pack: PACK_SCRIPTS,
  publish: ["prepublishOnly", ...PACK_SCRIPTS, "publish", "postpublish"],
  version: ["preversion", "version", "postversion"],
};
const SHORTHANDS = {
  test: ["test"],
  t: ["test"],
  tst: ["test"],
  start: ["start"],
  stop: ["stop"],
  restart: ["restart"],
};
const PACKAGE_VERBS = splitWords(
  "add audit create dlx exec info init link list outdated remove unlink update upgrade why",
);
const PACKAGE_MANAGER = {
  format: "package-json",
  runVerbs: ["run", "run-script"],
  lifecycles: LIFECYCLES,
  runsHooks: true,
  skipHooksOptions: ["--ignore-scripts"],
  nonExecutingOptions: ["-h", "-v", "-g", "--help", "--version", "--global"],
} as const satisfies TaskRunner;

export const NPM_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  runVerbs: ["run", "run-script", "rum", "urn"],
  shorthands: SHORTHANDS,
  skipHooksOptions: ["--ignore-scripts", "--package-lock-only"],
  directoryOptions: ["-C", "--prefix"],
  workspaceOptions: ["-w", "--workspace"],
  allWorkspacesOptions: ["-ws", "--ws", "--workspaces"],
  valueOptions: ["--script-shell", "--omit", "--include", "--tag", "--access", "--otp"],
};

export const PNPM_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  shorthands: SHORTHANDS,
  reservedVerbs: [
    ...PACKAGE_VERBS,
    ...splitWords("config deploy env fetch import ls patch prune rebuild rm setup store up"),
  ],
  optionsEndAtName: true,
  directoryOptions: ["-C", "--dir", "--prefix"],
  workspaceOptions: ["-F", "--filter", "--filter-prod"],
  allWorkspacesOptions: ["-r", "--recursive"],
  allWorkspacesVerbs: ["recursive"],
  rootOptions: ["-w", "--workspace-root"],
  valueOptions: ["--workspace-concurrency"],
};

export const YARN_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  defaultVerb: "install",
  reservedVerbs: [...PACKAGE_VERBS, ...splitWords("cache config global node npm set up")],
  optionsEndAtName: true,
  runsHooks: "classic-only",
  directoryOptions: ["--cwd"],
  workspaceVerbs: ["workspace"],
  allWorkspacesVerbs: ["workspaces", "foreach"],
  rootOptions: ["-T", "--top-level"],
  nonExecutingOptions: ["--help", "--version"],
  valueOptions: ["-j", "--jobs", "--from", "--include", "--exclude"],
};

export const BUN_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  lifecycles: {
    install: INSTALL_SCRIPTS,
    i: INSTALL_SCRIPTS,
    ci: INSTALL_SCRIPTS,
    publish: LIFECYCLES.publish,
  },
  reservedVerbs: [...PACKAGE_VERBS, ...splitWords("a build patch pm repl rm test x")],
  optionsEndAtName: true,
  directoryOptions: ["--cwd"],
  workspaceOptions: ["-F", "--filter"],
  allWorkspacesOptions: ["--workspaces"],
  nonExecutingOptions: [...PACKAGE_MANAGER.nonExecutingOptions, "-e", "-p", "--eval", "--print"],
  valueOptions: ["--env-file", "--elide-lines"],
};

export const NODE_TASKS: TaskRunner = {
  format: "package-json",
  nameOptions: ["--run"],
  optionsEndAtName: true,
};

export const DENO_TASKS: TaskRunner = {
  format: "deno-json",
  runVerbs: ["task"],
  optionsEndAtName: true,
  fileOptions: ["-c", "--config"],
  workspaceOptions: ["-f", "--filter"],
  allWorkspacesOptions: ["-r", "--recursive"],
  directoryOptions: ["--cwd"],
  nonExecutingOptions: ["-h", "--help"],
};

export const LERNA_TASKS: TaskRunner = {
  format: "package-json",
  runVerbs: ["run"],
  runsHooks: true,
  workspaceOptions: ["--scope"],
  defaultsToAllWorkspaces: true,
  valueOptions: ["--concurrency", "--ignore"],
};

export const MISE_TASKS: TaskRunner = {
  format: "mise",
  runVerbs: ["run", "r", "watch", "w"],
  reservedVerbs: splitWords(
    "activate alias cache completion config current doctor env exec fmt generate help i install latest link list " +
      "lock ls ls-remote outdated plugins prune registry reshim search self-update set settings shell sync tasks " +
      "tool trust uninstall unset unuse up upgrade use version where which x",
  ),
  optionsEndAtName: true,
  directoryOptions: ["-C", "--cd"],
  skipHooksOptions: ["--skip-deps"],
  nonExecutingOptions: ["-h", "-n", "-V", "--help", "--dry-run", "--version"],
  valueOptions: ["-E", "-j", "-o", "-s", "-t", "--env", "--jobs", "--output", "--shell", "--tool"],
};

/** Programs that do nothing but run a project's tasks. */
export const listTaskRunners = (): ProgramSpec[] => [
  {
    names: ["make", "gmake"],
    tasks: {
      format: "makefile",
      reservedVerbs: [],
      takesSeveralNames: true,
      directoryOptions: ["-C", "--directory"],
      fileOptions: ["-f", "--file", "--makefile"],
      dryRunOptions: ["-n", "-q", "-t", "--dry-run", "--just-print", "--recon", "--question", "--touch"],
      nonExecutingOptions: ["-h", "-v", "--help", "--version"],
      valueOptions: ["-I", "-o", "-W", "--include-dir"],
    },
    rules: { forms: MAKE_FORMS },
    examples: { "make test": "none" },
  },
  {
    names: ["just"],
    tasks: {
      format: "justfile",
      reservedVerbs: [],
      optionsEndAtName: true,
      directoryOptions: ["-d", "--working-directory"],
      fileOptions: ["-f", "--justfile"],
      skipHooksOptions: ["--no-deps"],
      nonExecutingOptions: splitWords(
        "-h -l -n -s -V --dry-run --dump --fmt --help --init --list --show --summary --variables --version",
      ),
      valueOptions: ["-E", "--shell", "--shell-arg", "--dotenv-path", "--dotenv-filename", "--color"],
    },
    rules: { forms: PLAIN_TARGET_FORMS },
    examples: { "just test": "none" },
  },
  {
    names: ["npm-run-all", "npm-run-all2", "run-s", "run-p"],
    tasks: {
      format: "package-json",
      reservedVerbs: [],
      takesSeveralNames: true,
      acceptsPatterns: true,
      runsHooks: true,
      valueOptions: ["--max-parallel", "--npm-path"],
    },
    examples: { "run-s lint test": "none" },
  },
  {
    names: ["turbo"],
    tasks: {
      format: "package-json",
      runVerbs: ["run", "watch"],
      reservedVerbs: splitWords(
        "bin daemon gen generate info link login logout ls prune query telemetry unlink",
      ),
      takesSeveralNames: true,
      runsHooks: true,
      directoryOptions: ["--cwd"],
      workspaceOptions: ["-F", "--filter"],
      defaultsToAllWorkspaces: true,
      nonExecutingOptions: ["-h", "--help", "--version", "--dry", "--dry-run", "--graph"],
      valueOptions: ["--concurrency", "--cache-dir", "--output-logs", "--log-order", "--env-mode", "--ui"],
    },
    rules: { forms: TURBO_FORMS },
    examples: { "turbo run build": "none" },
  },
];

function splitWords(text: string): string[] {
  return text.split(" ");
}
