import type { OptionNames } from "./program-spec.ts";

/** How a program selects the tasks that a project defines. A verb is its first operand. */
export interface TaskRunner {
  format: "package-json" | "deno-json" | "makefile" | "justfile" | "mise";
  /** Verbs that the name of a task follows. */
  runVerbs?: readonly string[];
  /** Options whose value is the name of a task. */
  nameOptions?: OptionNames;
  /** Verbs that run these scripts, each with its pre and post scripts. */
  shorthands?: Readonly<Record<string, readonly string[]>>;
  /** Verbs that run these scripts where they exist. An install does so only without further operands. */
  lifecycles?: Readonly<Record<string, readonly string[]>>;
  /** The verb that applies if there is none. */
  defaultVerb?: string;
  /** Set if a task's name needs no verb. Lists the program's own verbs, which take precedence. */
  reservedVerbs?: readonly string[];
  /** Every operand is the name of a task, and none is an argument. */
  takesSeveralNames?: true;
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
  /** Options that select the root of the workspaces. */
  rootOptions?: OptionNames;
  /** Options with which it only prints the recipes. */
  dryRunOptions?: OptionNames;
  nonExecutingOptions?: OptionNames;
  /** Options that take a value, beyond those above and those of the program's spec. */
  valueOptions?: OptionNames;
}
