// The forms of programs that run the tasks that a project defines.
import type { CommandForm, FormOptions } from "../rule-spec.ts";
import { CHECK_TASK, FORMAT_TASK, NUMBER, TASK_FILTER, TEST_TASK, WORD, WORKSPACE } from "./values.ts";

/** The arguments that a test task may pass to its runner, which is not known. */
const TEST_ARGUMENTS: CommandForm = {
  switches: "--run --verbose --silent --coverage --runInBand --bail --no-color --watch=false",
  values: { "-t -k -run --testNamePattern --test-name-pattern --grep": TASK_FILTER, "-count": NUMBER },
  operands: "paths",
  testOperands: "searched",
  requiredOperands: /^(?!.*(?:deploy|release|publish|install|clean))(?:[\w./-]|::(?=\w))+$/i,
  forwardsArguments: true,
};

/** Returns the forms of a runner that takes one task, and passes the remaining arguments to it. */
function createScriptForms(verbs: string[], globalOptions: FormOptions): CommandForm[] {
  const form: CommandForm = { verbs, globalOptions, forwardsArguments: true };
  return [
    { ...form, ...TEST_ARGUMENTS, task: TEST_TASK, rule: "tasks" },
    { ...form, task: CHECK_TASK, rule: "tasks" },
    { ...form, task: FORMAT_TASK, rule: "format" },
  ];
}

/** Returns the forms of a runner whose every operand is a task. */
function createTargetForms(verbs: string[], globalOptions: FormOptions): CommandForm[] {
  return [
    { verbs, globalOptions, task: CHECK_TASK, operands: CHECK_TASK, rule: "tasks" },
    { verbs, globalOptions, task: FORMAT_TASK, operands: FORMAT_TASK, rule: "format" },
  ];
}

const NPM_OPTIONS: FormOptions = {
  switches: "-s --silent --if-present --workspaces",
  values: { "-w --workspace": WORKSPACE },
};

export const NPM_FORMS: CommandForm[] = [
  { ...TEST_ARGUMENTS, verbs: ["test", "t"], globalOptions: NPM_OPTIONS, rule: "tasks" },
  ...createScriptForms(["run", "run-script"], NPM_OPTIONS),
];

export const PNPM_FORMS = createScriptForms(["run", ""], {
  switches: "-s -r --silent --recursive --if-present --parallel --stream",
  values: { "-F --filter": WORKSPACE },
});

export const YARN_FORMS = createScriptForms(["run", "", "workspace * run", "workspace *"], {
  switches: "-s --silent",
});

export const BUN_SCRIPT_FORMS = createScriptForms(["run", ""], {
  switches: "--silent",
  values: { "-F --filter": WORKSPACE },
});

export const MISE_FORMS = createScriptForms(["run", "r", ""], { switches: "-q --quiet" });
export const DENO_TASK_FORMS = createScriptForms(["task"], { switches: "-q --quiet" });
export const COMPOSER_FORMS = createScriptForms(["run", "run-script", ""], { switches: "-q --quiet" });

export const MAKE_FORMS = createTargetForms([""], {
  switches: "-s -k -j -j2 -j4 -j8 -j16 --silent --keep-going --no-print-directory",
  values: { "-j --jobs": NUMBER },
});

/** For just, task and rake, whose options differ. */
export const PLAIN_TARGET_FORMS = createTargetForms([""], {}).map((form): CommandForm => ({
  ...form,
  ecosystem: "ruby",
}));

export const TURBO_FORMS = createTargetForms(["run", ""], {
  switches: "--continue",
  values: { "-F --filter": WORKSPACE, "--concurrency": NUMBER, "--output-logs": WORD },
}).map((form): CommandForm => ({ ...form, ecosystem: "node" }));

const MAVEN_GOAL = /^(?:compile|test-compile|test|package|verify|(?:checkstyle|spotless):check)$/;
const GRADLE_TASK =
  /^(?::?[\w-]+:)*(?:test|check|build|assemble|classes|lint|detekt|(?:ktlint|spotless)Check|compile(?:Test)?(?:Java|Kotlin)|testDebugUnitTest|(?:assemble|lint)Debug)$/;

export const JVM_BUILD_FORMS: CommandForm[] = [
  {
    programs: ["mvn", "mvnw"],
    rule: "tasks",
    task: MAVEN_GOAL,
    operands: MAVEN_GOAL,
    globalOptions: {
      switches: "-q -B -o -e -am -ntp --quiet --batch-mode --offline",
      values: { "-pl": /^(?!.*\.\.)[\w:][\w,:/-]*$/, "-Dtest": /^[\w*][\w.,*#+]*$/ },
    },
  },
  {
    programs: ["gradle", "gradlew"],
    rule: "tasks",
    task: GRADLE_TASK,
    operands: GRADLE_TASK,
    values: { "--tests": /^[\w*][\w .*]*$/ },
    globalOptions: {
      switches: "-q -i --quiet --info --stacktrace --offline --no-daemon --continue",
      values: { "--console": WORD },
    },
  },
];
