import { DESTRUCTIVE_VERB } from "../destructive-verbs.ts";
import type { CommandSpec, OptionNames, ProgramSpec, Wrapper } from "../program-spec.ts";

const RUNS_COMMAND: Wrapper = { operands: "command", keepsPatternRules: true };
const RUNS_SCRIPT: Wrapper = { operands: "script", keepsPatternRules: true };
const RUNS_AFTER_DOUBLE_DASH: Wrapper = { ...RUNS_COMMAND, afterDoubleDash: true };
const RUN: CommandSpec = {
  names: ["run", "exec"],
  valueOptions: ["-e", "-f", "-s", "--env", "--env-file", "--environment", "--service", "--path"],
  wraps: RUNS_COMMAND,
};

/** How some programs start another one that an operand or option names. */
export interface ImplicitLauncher {
  launchers: readonly string[];
  /** Options whose value is a module that runs as a program. */
  moduleOptions?: OptionNames;
  /** The programs that the first operand may name. Any other operand is a script or the launcher's own verb. */
  programs?: readonly string[];
  /** Operands that may precede the program, where `*` is any word. Any program may follow a final `exec`. */
  verbs?: readonly string[];
}

export const IMPLICIT_LAUNCHERS: readonly ImplicitLauncher[] = [
  {
    launchers: ["pnpm", "yarn", "bun", "deno"],
    verbs: [
      "run",
      "workspace *",
      "workspace * run",
      "workspace * exec",
      "workspaces foreach exec",
      "recursive exec",
    ],
    programs: [
      "rimraf",
      "del-cli",
      "trash",
      "shx",
      "cross-env",
      "dotenv",
      "dotenvx",
      "concurrently",
      "nodemon",
      "prisma",
      "drizzle-kit",
      "typeorm",
      "knex",
      "sequelize",
      "mikro-orm",
      "dbmate",
      "supabase",
      "wrangler",
      "vercel",
      "netlify",
      "firebase",
      "cdk",
      "serverless",
      "sst",
      "lerna",
      "turbo",
      "nx",
      "gulp",
      "grunt",
      "npm-run-all",
      "run-s",
      "run-p",
      "vsce",
      "node",
      "tsx",
      "ts-node",
      "degit",
      "nuxi",
    ],
  },
  { launchers: ["python", "pypy", "uv"], moduleOptions: ["-m"] },
  { launchers: ["python", "pypy"], programs: ["manage.py"] },
  { launchers: ["php"], programs: ["artisan", "console"] },
  { launchers: ["ruby"], programs: ["rails", "rake"] },
  { launchers: ["node"], programs: ["prisma", "typeorm", "knex", "sequelize", "rimraf", "wrangler"] },
  { launchers: ["composer", "lerna"], verbs: ["exec"] },
  { launchers: ["uv"], programs: ["pip"] },
  { launchers: ["poetry"], programs: ["poe"] },
];

/** Packages and modules whose program has another name. */
export const PACKAGE_PROGRAM_NAMES: ReadonlyMap<string, string> = new Map([
  ["aws-cdk", "cdk"],
  ["awscli", "aws"],
  ["django", "django-admin"],
  ["firebase-tools", "firebase"],
  ["netlify-cli", "netlify"],
  ["sequelize-cli", "sequelize"],
  ["sls", "serverless"],
  ["trash-cli", "trash"],
  ["typeorm-ts-node-commonjs", "typeorm"],
  ["typeorm-ts-node-esm", "typeorm"],
]);

/** Programs that run a command in a project's environment, in another operating system or on other machines. */
export const listLauncherPrograms = (): ProgramSpec[] => [
  {
    names: ["corepack", "shx", "spring", "winpty", "sem"],
    wraps: RUNS_COMMAND,
    examples: {
      "corepack pnpm publish": "publish",
      "shx rm -rf ~": "delete-vital",
      "corepack enable": "none",
    },
  },
  {
    names: ["sail", "lando", "symfony"],
    wraps: RUNS_COMMAND,
    risks: [
      { finding: "deletes-containers", verbs: ["destroy"] },
      { finding: "deletes-containers", verbs: ["down"], arguments: ["-v", "--volumes"] },
    ],
    examples: {
      "sail artisan db:wipe": "database",
      "sail down -v": "container",
      "symfony console doctrine:database:drop --force": "database",
      "sail up -d": "none",
    },
  },
  {
    names: ["ddev"],
    wraps: RUNS_COMMAND,
    risks: [{ finding: "deletes-containers", verbs: ["delete"] }],
    examples: {
      "ddev exec artisan migrate:fresh": "database",
      "ddev delete": "container",
      "ddev start": "none",
    },
  },
  {
    names: ["dotenvx", "rye"],
    subcommands: [RUN],
    examples: { "dotenvx run -f .env.test -- prisma migrate reset": "database" },
  },
  {
    names: ["railway"],
    subcommands: [RUN],
    risks: [{ finding: "publishes", verbs: ["up"] }, DESTRUCTIVE_VERB],
    examples: { "railway run prisma migrate reset": "database", "railway volume delete": "destructive-verb" },
  },
  {
    names: ["wsl"],
    syntax: "words",
    valueOptions: ["-d", "-u", "--distribution", "--user", "--cd", "--shell-type"],
    wraps: {
      ...RUNS_COMMAND,
      nonExecutingOptions: [
        "-l",
        "-t",
        "-s",
        "--list",
        "--terminate",
        "--unregister",
        "--export",
        "--import",
        "--install",
      ],
    },
    risks: [{ finding: "destroys-infrastructure", withOption: ["--unregister"] }],
    examples: {
      "wsl.exe -d Ubuntu -e rm -rf /mnt/c": "delete-vital",
      "wsl -- git reset --hard": "git-discard",
      "wsl --unregister Ubuntu": "destroys-data",
      "wsl --list": "none",
    },
  },
  {
    names: ["pdsh", "pssh", "parallel-ssh", "clush"],
    valueOptions: ["-w", "-h", "-H", "-l", "-g", "-p", "-t", "-x"],
    wraps: { ...RUNS_SCRIPT, contactsRemoteHost: true },
    examples: { "pssh -h hosts.txt 'docker rm db'": "container" },
  },
  {
    names: ["ansible"],
    wraps: {
      operands: "data",
      scriptOptions: ["-a", "--args"],
      contactsRemoteHost: true,
      keepsPatternRules: true,
    },
    risks: [{ finding: "destructive-verb", arguments: ["*state=absent*"] }],
    examples: { "ansible web -m shell -a 'rm -rf /srv'": "delete-vital", "ansible all -m ping": "none" },
  },
  {
    names: ["chokidar"],
    wraps: { operands: "data", scriptOptions: ["-c", "--command"], keepsPatternRules: true },
    examples: { "chokidar src -c 'git reset --hard'": "git-discard" },
  },
  {
    names: ["multipass"],
    subcommands: [{ names: ["exec"], wraps: { ...RUNS_AFTER_DOUBLE_DASH, skippedOperandCount: 1 } }],
    risks: [DESTRUCTIVE_VERB],
    examples: { "multipass exec vm -- reboot": "shutdown", "multipass purge": "destructive-verb" },
  },
];
