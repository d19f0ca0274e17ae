import { MAKE_FORMS, PLAIN_TARGET_FORMS, TURBO_FORMS } from "../forms/tasks.ts";
import type { ProgramSpec } from "../program-spec.ts";
import type { TaskRunner } from "../task-runner.ts";
import { MAKE_SPELLINGS } from "./spellings.ts";

export const INSTALL_SCRIPTS = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
];
const PACK_SCRIPTS = ["prepack", "prepare", "postpack"];
const PUBLISH_SCRIPTS = ["prepublishOnly", ...PACK_SCRIPTS, "publish", "postpublish"];
const LIFECYCLES = {
  ...mapVerbs("install i ci", INSTALL_SCRIPTS),
  pack: PACK_SCRIPTS,
  publish: PUBLISH_SCRIPTS,
  version: ["preversion", "version", "postversion"],
};
const SHORTHANDS = {
  ...mapVerbs("test t tst", ["test"]),
  start: ["start"],
  stop: ["stop"],
  restart: ["restart"],
};
const PACKAGE_VERBS = splitWords("audit create dlx exec info init link list outdated unlink why");
const PACKAGE_SWITCHES =
  "-D -E -O -P -f -g -s -y --dev --force --frozen-lockfile --global --no-optional --no-progress --no-save --offline " +
  "--prefer-offline --prod --production --save --save-dev --save-exact --save-optional --save-prod --silent --verbose " +
  "--color --no-color --dry-run --if-present --json --no-git-tag-version";
const PACKAGE_MANAGER = {
  format: "package-json",
  runVerbs: ["run", "run-script"],
  runsHooks: true,
  skipHooksOptions: ["--ignore-scripts"],
  nonExecutingOptions: ["-h", "-v", "--help", "--version"],
  shellOptions: ["--script-shell"],
  settingVariables:
    /^p?npm_config_(?:script.shell|prefix|userconfig|node.options|workspaces?|include.workspace.root)$/i,
} as const satisfies TaskRunner;

export const NPM_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  runVerbs: ["run", "run-script", "rum", "urn"],
  shorthands: {
    ...SHORTHANDS,
    ...mapVerbs("it cit sit install-test install-ci-test clean-install-test", ["test"]),
  },
  lifecycles: {
    ...LIFECYCLES,
    ...mapVerbs(
      "add ic in ins inst insta instal isnt isnta isntal isntall clean-install install-clean isntall-clean link ln " +
        "rebuild rb it cit sit install-test install-ci-test clean-install-test",
      INSTALL_SCRIPTS,
    ),
  },
  otherVerbs: splitWords(
    "access adduser approve-scripts audit bugs c cache completion config create ddp dedupe deny-scripts deprecate diff " +
      "dist-tag dist-tags docs doctor edit exec explain find find-dupes fund get help help-search home info init " +
      "install-scripts la list ll login logout ls org outdated owner ping pkg prefix profile prune query r remove repo " +
      "rm root s sbom se search set show shrinkwrap star stars team token trust u un undeprecate uninstall unlink " +
      "unpublish unstar up update upgrade v view whoami why x",
  ),
  skipHooksOptions: ["--ignore-scripts", "--package-lock-only"],
  directoryOptions: ["-C", "--prefix"],
  workspaceOptions: ["-w", "--workspace"],
  allWorkspacesOptions: ["-ws", "--ws", "--workspaces"],
  rootOptions: ["-iwr", "--include-workspace-root"],
  valueOptions: splitWords("--omit --include --tag --access --otp"),
  switches: splitWords(
    `${PACKAGE_SWITCHES} -S --foreground-scripts --legacy-peer-deps --no-audit --no-fund --no-package-lock --provenance`,
  ),
};

export const PNPM_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  shorthands: { ...SHORTHANDS, ...mapVerbs("it install-test", ["test"]) },
  lifecycles: {
    ...LIFECYCLES,
    ...mapVerbs("it install-test dedupe prune up update upgrade", INSTALL_SCRIPTS),
    ...mapVerbs("rebuild rb", ["prerebuild", "rebuild", "postrebuild", ...INSTALL_SCRIPTS]),
  },
  // Since version 11, a script takes precedence over `clean`, `deploy`, `rebuild` and `setup`.
  reservedVerbs: [
    ...PACKAGE_VERBS,
    ...splitWords(
      "add approve-builds bin cache config env fetch help import licenses ls patch pkg pm remove rm root store view",
    ),
  ],
  optionsEndAtName: true,
  directoryOptions: ["-C", "--dir", "--prefix"],
  workspaceOptions: ["-F", "--filter", "--filter-prod"],
  allWorkspacesOptions: ["-r", "--recursive"],
  installsBeforeRun: true,
  allWorkspacesVerbs: ["recursive", "multi", "m"],
  rootOptions: ["-w", "--workspace-root", "--include-workspace-root"],
  valueOptions: ["--workspace-concurrency", "--access", "--tag"],
  switches: splitWords(
    `${PACKAGE_SWITCHES} --aggregate-output --lockfile-only --no-bail --no-frozen-lockfile --no-git-checks --parallel ` +
      "--sequential --stream",
  ),
};

export const YARN_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  lifecycles: { ...LIFECYCLES, ...mapVerbs("add remove upgrade", INSTALL_SCRIPTS) },
  runsLifecycleOnAdd: true,
  defaultVerb: "install",
  reservedVerbs: [...PACKAGE_VERBS, ...splitWords("cache config global help node npm plugin set up")],
  optionsEndAtName: true,
  runsHooks: "classic-only",
  directoryOptions: ["--cwd"],
  workspaceVerbs: ["workspace"],
  allWorkspacesVerbs: ["workspaces", "foreach"],
  rootOptions: ["-T", "--top-level"],
  rootVerbs: ["foreach"],
  nonExecutingOptions: ["--help", "--version"],
  valueOptions: splitWords("-j --jobs --from --include --exclude --network-timeout"),
  switches: splitWords(
    `${PACKAGE_SWITCHES} -A -R -W -i -p -t -v --all --ignore-engines --immutable --interlaced --non-interactive ` +
      "--parallel --pure-lockfile --recursive --since --topological --topological-dev",
  ),
};

export const BUN_TASKS: TaskRunner = {
  ...PACKAGE_MANAGER,
  lifecycles: { ...mapVerbs("install i ci", INSTALL_SCRIPTS), publish: PUBLISH_SCRIPTS },
  reservedVerbs: [
    ...PACKAGE_VERBS,
    ...splitWords("a add build patch pm remove repl rm test update upgrade x"),
  ],
  optionsEndAtName: true,
  severalNamesOptions: ["--parallel", "--sequential"],
  directoryOptions: ["--cwd"],
  workspaceOptions: ["-F", "--filter"],
  allWorkspacesOptions: ["--workspaces"],
  nonExecutingOptions: [...PACKAGE_MANAGER.nonExecutingOptions, "-e", "-p", "--eval", "--print"],
  valueOptions: ["--env-file", "--elide-lines"],
  switches: splitWords(`${PACKAGE_SWITCHES} -b --bun --hot --no-exit-on-error --watch`),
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
  switches: ["-q", "--quiet"],
};

export const LERNA_TASKS: TaskRunner = {
  format: "package-json",
  runVerbs: ["run"],
  runsHooks: true,
  workspaceOptions: ["--scope"],
  defaultsToAllWorkspaces: true,
  valueOptions: ["--concurrency", "--ignore"],
  switches: splitWords("--no-bail --no-prefix --parallel --since --stream"),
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
  shellOptions: ["-s", "--shell"],
  settingVariables: /^MISE_(?:ENV|.*CONFIG_FILE.*|.*SHELL_ARGS)$/,
  valueOptions: splitWords("-j -o -t --jobs --output --tool"),
  switches: splitWords(
    "-c -f -q -r -S -v -y --continue-on-error --force --quiet --raw --silent --verbose --yes",
  ),
};

const COMPOSER_UPDATE_EVENTS = splitWords(
  "pre-update-cmd pre-operations-exec pre-package-install post-package-install pre-package-update post-package-update " +
    "pre-package-uninstall post-package-uninstall pre-autoload-dump post-autoload-dump post-update-cmd",
);

export const COMPOSER_TASKS: TaskRunner = {
  format: "composer",
  runVerbs: ["run", "run-script"],
  lifecycles: {
    ...mapVerbs("install i reinstall", [
      "pre-install-cmd",
      ...COMPOSER_UPDATE_EVENTS.slice(1, -1),
      "post-install-cmd",
    ]),
    ...mapVerbs("update u upgrade require r remove rm uninstall", COMPOSER_UPDATE_EVENTS),
    ...mapVerbs("dump-autoload dumpautoload dump du", ["pre-autoload-dump", "post-autoload-dump"]),
    archive: ["pre-archive-cmd", "post-archive-cmd"],
    status: ["pre-status-cmd", "post-status-cmd"],
  },
  reservedVerbs: splitWords(
    "about audit browse bump cc check-platform-reqs clear-cache clearcache config create-project depends diagnose exec " +
      "fund global help home info init licenses list outdated prohibits search self-update selfupdate show suggests " +
      "validate why why-not",
  ),
  directoryOptions: ["-d", "--working-dir"],
  skipHooksOptions: ["--no-scripts"],
  nonExecutingOptions: splitWords("-h -l -V --help --list --version"),
  settingVariables: /^COMPOSER$/,
  valueOptions: ["--timeout"],
  switches: splitWords(
    "-W -a -n -o -q -v -w --ansi --dev --dry-run --ignore-platform-reqs --no-ansi --no-dev --no-interaction " +
      "--no-plugins --no-progress --optimize --optimize-autoloader --prefer-dist --quiet --verbose " +
      "--with-all-dependencies",
  ),
};

export const PIXI_TASKS: TaskRunner = {
  format: "pixi",
  runVerbs: ["run", "r"],
  optionsEndAtName: true,
  fileOptions: ["-m", "--manifest-path"],
  skipHooksOptions: ["--skip-deps"],
  nonExecutingOptions: splitWords("-h -n -x --dry-run --executable --help"),
  valueOptions: ["-e", "--environment", "--color"],
  switches: splitWords(
    "-q -v --as-is --clean-env --frozen --locked --no-install --no-progress --quiet --verbose",
  ),
};

/** The options of make that change neither its rules nor its variables. */
export const MAKE_SWITCHES = splitWords(
  "-B -L -R -S -d -i -k -p -r -s -w --always-make --debug --ignore-errors --jobs --keep-going --load-average " +
    "--no-builtin-rules --no-builtin-variables --no-keep-going --no-print-directory --no-silent --output-sync " +
    "--print-data-base --print-directory --quiet --silent --stop --trace --warn-undefined-variables",
);

/** Programs that do nothing but run a project's tasks. */
export const listTaskRunners = (): ProgramSpec[] => [
  {
    names: ["make", "gmake"],
    spellings: MAKE_SPELLINGS,
    tasks: {
      format: "makefile",
      reservedVerbs: [],
      takesSeveralNames: true,
      directoryOptions: ["-C", "--directory"],
      fileOptions: ["-f", "--file", "--makefile"],
      dryRunOptions: ["-n", "-q", "-t", "--dry-run", "--just-print", "--recon", "--question", "--touch"],
      nonExecutingOptions: ["-h", "-v", "--help", "--version"],
      codeOptions: ["-E", "--eval"],
      valueOptions: splitWords(
        "-I -o -W --assume-new --assume-old --include-dir --new-file --old-file --what-if",
      ),
      acceptsAbbreviations: true,
      attachedValueOptions: ["-j", "-l", "-O"],
      switches: [...MAKE_SWITCHES, "-e", "--environment-overrides"],
    },
    rules: { forms: MAKE_FORMS },
    examples: { "make test": "none" },
  },
  {
    names: ["just"],
    spellings: { takesSeveralGoals: true },
    tasks: {
      format: "justfile",
      reservedVerbs: [],
      optionsEndAtName: true,
      directoryOptions: ["-d", "--working-directory"],
      fileOptions: ["-f", "--justfile"],
      skipHooksOptions: ["--no-deps"],
      nonExecutingOptions: splitWords(
        "-h -l -n -s -V --dry-run --dump --fmt --groups --help --init --json --list --show --summary --usage --variables --version",
      ),
      shellOptions: ["--shell"],
      assignmentOptions: ["--set"],
      settingVariables: /^JUST_(?:JUSTFILE|WORKING_DIRECTORY|DOTENV_COMMAND|CEILING)/,
      valueOptions: splitWords("--color --command-color --jobs --tempdir --timestamp-format"),
      switches: splitWords(
        "-q -u -v --explain --highlight --no-dotenv --no-highlight --one --quiet --time --timestamp --unsorted " +
          "--unstable --verbose --yes",
      ),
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
      forwardsAfterDoubleDash: true,
      valueOptions: ["--max-parallel"],
      switches: splitWords(
        "-c -l -n -p -r -s --aggregate-output --continue-on-error --parallel --print-label --print-name --race " +
          "--sequential --serial --silent",
      ),
    },
    examples: { "run-s lint test": "none" },
  },
  {
    names: ["turbo"],
    tasks: {
      format: "turbo",
      runVerbs: ["run", "watch"],
      forwardsAfterDoubleDash: true,
      reservedVerbs: splitWords(
        "bin daemon gen generate info link login logout ls prune query telemetry unlink",
      ),
      takesSeveralNames: true,
      runsHooks: true,
      directoryOptions: ["--cwd"],
      workspaceOptions: ["-F", "--filter"],
      defaultsToAllWorkspaces: true,
      nonExecutingOptions: ["-h", "--help", "--version", "--dry", "--dry-run", "--graph"],
      valueOptions: [
        "--concurrency",
        "--cache-dir",
        "--output-logs",
        "--log-order",
        "--env-mode",
        "--ui",
        "--cache",
      ],
      switches: splitWords(
        "--affected --color --continue --force --log-prefix --no-cache --no-color --no-daemon --only --parallel --summarize",
      ),
    },
    rules: { forms: TURBO_FORMS },
    examples: { "turbo run build": "none" },
  },
  {
    names: ["task", "go-task"],
    tasks: {
      format: "taskfile",
      reservedVerbs: [],
      takesSeveralNames: true,
      forwardsAfterDoubleDash: true,
      directoryOptions: ["-d", "--dir"],
      fileOptions: ["-t", "--taskfile"],
      dryRunOptions: ["-n", "--dry", "--status", "--summary"],
      nonExecutingOptions: splitWords("-a -h -i -l --completion --help --init --list --list-all --version"),
      valueOptions: splitWords("-C -I -o --concurrency --interval --output"),
      switches: splitWords(
        "-F -c -f -p -s -v -w -x -y --color --exit-code --failfast --force --parallel --silent --verbose --watch --yes",
      ),
    },
    rules: { forms: PLAIN_TARGET_FORMS },
    examples: { "task test": "none" },
  },
  {
    names: ["poe", "poethepoet"],
    tasks: {
      format: "poe",
      reservedVerbs: [],
      optionsEndAtName: true,
      directoryOptions: ["-C", "--directory", "--root"],
      nonExecutingOptions: splitWords("-d -h --dry-run --help --version"),
      valueOptions: ["-e", "--executor"],
      switches: splitWords("-q -v --ansi --no-ansi --quiet --verbose"),
    },
    examples: { "poe test": "none" },
  },
];

function mapVerbs(verbs: string, scriptNames: string[]): Record<string, string[]> {
  return Object.fromEntries(splitWords(verbs).map((verb) => [verb, scriptNames]));
}

function splitWords(text: string): string[] {
  return text.split(" ");
}
