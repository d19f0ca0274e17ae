import type { OptionNames } from "./program-spec.ts";

/** The programs that run a project's tasks from a format that is not read. */
export const UNFOLLOWED_RUNNERS: ReadonlySet<string> = new Set(
  `ant bazel bazelisk devbox doit earthly fab gradle gradlew grunt gulp hatch inv invoke jake mage makers moon mvn mvnw ninja
  nox nps nx pdm pipenv rake rush rushx sbt scons tox wireit`.split(/\s+/),
);

/**
 * How a program selects the tasks that a project defines. A verb is its first operand. An option that is listed neither
 * here nor in the program's spec is reported, and is read both with and without a value.
 */
export interface TaskRunner {
  format:
    | "package-json"
    | "deno-json"
    | "makefile"
    | "justfile"
    | "mise"
    | "taskfile"
    | "composer"
    | "poe"
    | "pixi"
    | "turbo";
  /** Verbs that the name of a task follows. */
  runVerbs?: readonly string[];
  /** Options whose value is the name of a task. */
  nameOptions?: OptionNames;
  /** Verbs that run these scripts, each with its pre and post scripts. */
  shorthands?: Readonly<Record<string, readonly string[]>>;
  /** Verbs that run these scripts where they exist. */
  lifecycles?: Readonly<Record<string, readonly string[]>>;
  /** An install runs the project's own scripts even if it is given packages to add. */
  runsLifecycleOnAdd?: true;
  /** It may install outdated dependencies before it runs a script. */
  installsBeforeRun?: true;
  /** Set if a task's name needs a verb. Lists the verbs that run no task. Any verb may be abbreviated. */
  otherVerbs?: readonly string[];
  /** The verb that applies if there is none. */
  defaultVerb?: string;
  /** Set if a task's name needs no verb. Lists the program's own verbs, which take precedence. */
  reservedVerbs?: readonly string[];
  /** Every operand is the name of a task, and none is an argument. */
  takesSeveralNames?: true;
  /** Options with which every operand is a pattern of names. */
  severalNamesOptions?: OptionNames;
  /** The words after `--` are arguments, and not names. */
  forwardsAfterDoubleDash?: true;
  /** Options after the name of a task belong to the task. */
  optionsEndAtName?: true;
  /** A name may contain `*`. */
  acceptsPatterns?: true;
  /** It runs `preNAME` and `postNAME`. With `classic-only`, it does so only before version 2. */
  runsHooks?: true | "classic-only";
  /** Options with which it skips pre, post and lifecycle scripts, or a recipe's dependencies. */
  skipHooksOptions?: OptionNames;
  directoryOptions?: OptionNames;
  /** Options that name the file that defines the tasks. */
  fileOptions?: OptionNames;
  /** Options, and verbs, that a workspace's name, path or pattern follows. */
  workspaceOptions?: OptionNames;
  workspaceVerbs?: readonly string[];
  /** Options, and verbs, that select every workspace. */
  allWorkspacesOptions?: OptionNames;
  allWorkspacesVerbs?: readonly string[];
  /** Without `workspaceOptions`, it selects every workspace. */
  defaultsToAllWorkspaces?: true;
  /** Options, and verbs, that select the root of the workspaces. */
  rootOptions?: OptionNames;
  rootVerbs?: readonly string[];
  /** Options whose value is the shell that runs the tasks. */
  shellOptions?: OptionNames;
  /** Options whose value is read as a part of the file that defines the tasks. */
  codeOptions?: OptionNames;
  /** Options that a variable's name and its value follow. */
  assignmentOptions?: OptionNames;
  /** Matches the environment variables that change what it runs, in a way that is not followed. */
  settingVariables?: RegExp;
  /** Options with which it only prints the recipes. */
  dryRunOptions?: OptionNames;
  nonExecutingOptions?: OptionNames;
  /** A long option may be abbreviated. */
  acceptsAbbreviations?: true;
  /** Further options, which are understood. The value of one of `attachedValueOptions` is optional. */
  valueOptions?: OptionNames;
  attachedValueOptions?: OptionNames;
  switches?: OptionNames;
}
