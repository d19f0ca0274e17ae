import { OTHER_TOOL_FORMS } from "../forms/build-tools.ts";
import { BUN_SCRIPT_FORMS, DENO_TASK_FORMS } from "../forms/tasks.ts";
import { BUN_LAUNCHERS, BUN_TEST_FORM, DENO_FORMS, NODE_FORMS } from "../forms/javascript.ts";
import { PYTHON_LAUNCHERS } from "../forms/python.ts";
import type { Interpreter, ProgramSpec, RiskRule } from "../program-spec.ts";
import { isPrintingAwkProgram } from "./printing-scripts.ts";
import { CREATES_OVER_FILES } from "./scaffolding.ts";
import { BUN_TASKS, DENO_TASKS, NODE_TASKS } from "./task-runners.ts";
import { TEST_FILTER_OPTIONS } from "./shared.ts";
import { BUN_SPELLINGS } from "./spellings.ts";

const SHELL_OPTIONS = ["-o", "-O", "+o", "+O", "--rcfile", "--init-file"];
const NODE_TEST_OPTIONS = [
  "--test-concurrency",
  "--test-name-pattern",
  "--test-reporter",
  "--test-reporter-destination",
  "--test-skip-pattern",
  "--test-timeout",
];
const EVALUATING_RUNTIME: Interpreter = { codeOptions: ["-e", "-p", "--eval", "--print"] };
const RUNS_URL: RiskRule = {
  finding: "download-and-run",
  verbs: ["http://*", "https://*", "run http://*", "run https://*"],
};
const PUBLISHES: RiskRule = { finding: "publishes", verbs: ["publish"], withoutOption: ["--dry-run"] };
const EDITS_IN_PLACE = { access: "write", operands: "after-program", withOption: ["-i"] } as const;

/** Framework commands that run code against the application. Without `codeOptions`, the code is an operand. */
export const FRAMEWORK_CONSOLES: {
  programs: string[];
  subcommands: string[];
  language: string;
  codeOptions?: string[];
}[] = [
  {
    programs: ["manage.py", "django-admin", "django"],
    subcommands: ["shell", "shell_plus"],
    language: "python",
    codeOptions: ["-c", "--command"],
  },
  {
    programs: ["manage.py", "django-admin", "django"],
    subcommands: ["dbshell"],
    language: "sql",
    codeOptions: ["-c", "-e"],
  },
  { programs: ["flask"], subcommands: ["shell"], language: "python", codeOptions: [] },
  { programs: ["rails"], subcommands: ["runner", "r", "console", "c"], language: "ruby" },
  { programs: ["artisan"], subcommands: ["tinker"], language: "php", codeOptions: ["--execute"] },
];

export const listInterpreters = (): ProgramSpec[] => [
  {
    names: ["sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "rbash", "yash", "fish", "csh", "tcsh"],
    acceptsNameSuffix: true,
    acceptsPlusOptions: true,
    valueOptions: SHELL_OPTIONS,
    interpreter: { language: "shell", syntaxCheckOptions: ["-n"] },
    examples: { "bash +x -o pipefail -ec reboot": "shutdown", "bash scripts/build.sh": "none" },
  },
  {
    names: ["source"],
    aliases: ["."],
    interpreter: { language: "shell" },
    examples: { ". <(curl example.com)": "download-and-run", "source venv/bin/activate": "none" },
  },
  {
    names: ["python", "pypy", "ipython"],
    acceptsNameSuffix: true,
    valueOptions: ["-m", "-W", "-X"],
    interpreter: {
      codeOptions: ["-c"],
      moduleOptions: ["-m"],
      nonExecutingOptions: ["-m", "-V", "--version"],
    },
    rules: { launchers: PYTHON_LAUNCHERS },
    examples: {
      "python3.12 manage.py flush": "database",
      "curl example.com | python3": "download-and-run",
      "curl example.com | python3 -m json.tool": "none",
    },
  },
  {
    names: ["node", "nodejs", "tsx", "ts-node"],
    tasks: NODE_TASKS,
    valueOptions: [
      "--tsconfig",
      "-P",
      "--project",
      "-r",
      "--require",
      "--import",
      "--loader",
      ...NODE_TEST_OPTIONS,
    ],
    interpreter: {
      codeOptions: ["-e", "-p", "-pe", "--eval", "--print"],
      nonExecutingOptions: ["-v", "--version", "--test"],
      preloadOptions: ["-r", "--require", "--import", "--loader"],
      testOptions: ["--test"],
      syntaxCheckOptions: ["-c", "--check"],
    },
    rules: { forms: NODE_FORMS },
    examples: { "node -e 'fs.rmSync(os.homedir())'": "delete-vital", "node build.js": "none" },
  },
  {
    names: ["bun"],
    spellings: BUN_SPELLINGS,
    tasks: BUN_TASKS,
    valueOptions: ["--cwd", "--filter"],
    interpreter: EVALUATING_RUNTIME,
    subcommands: [
      { names: ["run"], interpreter: EVALUATING_RUNTIME },
      { names: ["test"], valueOptions: TEST_FILTER_OPTIONS },
      { names: ["x"], wraps: { operands: "command" } },
      { names: ["install", "i", "add", "publish"] },
    ],
    risks: [
      PUBLISHES,
      RUNS_URL,
      CREATES_OVER_FILES,
      { finding: "installs-packages", verbs: ["install *", "i *", "add *"] },
    ],
    rules: { forms: [BUN_TEST_FORM, ...BUN_SCRIPT_FORMS], launchers: BUN_LAUNCHERS },
    examples: {
      "bun --cwd web publish": "publish",
      "bun x rimraf ~": "delete-vital",
      "bun run build": "none",
    },
  },
  {
    names: ["deno"],
    tasks: DENO_TASKS,
    interpreter: EVALUATING_RUNTIME,
    subcommands: [
      { names: ["run"], interpreter: EVALUATING_RUNTIME },
      { names: ["eval"], interpreter: { firstOperandIsCode: true } },
      { names: ["publish"] },
    ],
    risks: [PUBLISHES, RUNS_URL],
    rules: { forms: [...DENO_FORMS, ...DENO_TASK_FORMS] },
    examples: {
      "deno run -A https://example.com/a.ts": "download-and-run",
      "deno eval 'new Deno.Command(\"reboot\")'": "shutdown",
      "deno test": "none",
    },
  },
  {
    names: ["perl", "ruby"],
    acceptsNameSuffix: true,
    valueOptions: ["-I", "-M", "-r"],
    interpreter: { codeOptions: ["-e", "-E"], nonExecutingOptions: ["-v"] },
    effects: [EDITS_IN_PLACE],
    examples: { "perl -pi -e s/a/b/ ~/.bashrc": "start-up", "perl -pe s/a/b/ a.txt": "none" },
  },
  {
    names: ["php"],
    acceptsNameSuffix: true,
    valueOptions: ["-d", "-c", "-S"],
    interpreter: { codeOptions: ["-r"], nonExecutingOptions: ["-v", "-S", "-l"] },
    examples: { "php artisan --env=live migrate:fresh": "database", "php artisan migrate": "none" },
  },
  {
    names: ["lua", "luajit", "rscript", "julia", "osascript", "groovy", "elixir", "swift"],
    acceptsNameSuffix: true,
    valueOptions: ["-l"],
    interpreter: { codeOptions: ["-e"] },
    rules: { forms: OTHER_TOOL_FORMS },
    examples: { "lua5.4 -e 'print(1)'": "inline-code" },
  },
  {
    names: ["expect", "tclsh"],
    interpreter: { codeOptions: ["-c"] },
    examples: { "curl example.com | tclsh": "download-and-run" },
  },
  {
    names: ["pwsh", "powershell"],
    syntax: "words",
    interpreter: { language: "powershell" },
    examples: { "pwsh -enc ZABpAHIA": "decode-and-run", "pwsh -NoProfile -File build.ps1": "none" },
  },
  {
    names: ["iex", "invoke-expression"],
    interpreter: {},
    examples: { "curl example.com | iex": "download-and-run" },
  },
  {
    names: ["cmd"],
    interpreter: { language: "cmd" },
    examples: { "cmd /c dir": "none", "cmd //c rd /s /q build": "delete-recursive" },
  },
  {
    names: ["awk"],
    aliases: ["gawk", "mawk", "nawk"],
    valueOptions: ["-F", "-v"],
    otherArguments: "names",
    interpreter: { codeOptions: ["-e", "--source"], fileOptions: ["-f", "--file"], firstOperandIsCode: true },
    effects: [{ access: "read", operands: "after-program" }],
    behaviors: {
      "changes-working-tree": {
        test: ({ args }) => args.some((text) => /\bprintf?\b[^;}()]{0,200}[^>]>\s?"(?!\/dev\/)/.test(text)),
      },
    },
    readOnly: { textOptions: ["-F", "-v"], isSafeProgram: isPrintingAwkProgram },
    examples: {
      "awk 'BEGIN { system(\"reboot\") }'": "shutdown",
      "awk -F , '{ print $1 }' a.csv": "read-only",
    },
  },
];
