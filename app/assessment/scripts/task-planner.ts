import { findProgramSpec, normalizeProgramName } from "../../programs/registry.ts";
import {
  type CallArgument,
  type CallContext,
  type Definition,
  MAX_DEFINITIONS,
  type Step,
} from "./definition.ts";
import { type FileLaunch, getInterpreterLanguage, resolveScriptFile } from "./script-file.ts";

const MAX_TASK_DEPTH = 100;
/** The most tasks and steps that one call may plan. Most tasks of a large project have no step. */
const MAX_PLANNED_ITEMS = 20_000;
/** The variable that stands for a value that the runner computes. */
const COMPUTED_VARIABLE = /\$\{(computed_by_[a-z]+)\}/;
const SYSTEM_PROGRAM = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/)?[\w.-]+$/;
const DEFAULT_SHELL = /^(?:sh)? ?$/;
const UNANALYZED_SHELL = /^(?:nu|xonsh|elvish)$/;
/** The options that only make a shell or an interpreter run its text, or stop at an error. */
const SHELL_OPTION =
  /^(?:-[ceEouvxS]+|--no(?:rc|profile)|-No(?:Logo|Profile)|-Command|pipefail|errexit|nounset)$/;

/** A definition without its steps. */
export type TaskScope = Omit<Definition, "steps" | "relation">;

/** Returns the shell syntax for a value that `runnerName` computes at run time. */
export function getComputedValue(runnerName: string): string {
  return `\${computed_by_${runnerName}}`;
}

/** Splits a reference to a task, such as `build --target "a b"`, into its name and arguments. */
export function splitReference(text: string): CallArgument[] {
  return Array.from(text.matchAll(/(?:[^\s"']|"[^"]*"|'[^']*')+/g), ([word]) => ({
    text: word.replaceAll(/"([^"]*)"|'([^']*)'/g, "$1$2"),
    isKnown: !word.includes("$"),
  }));
}

/** Lists the definitions of tasks that start one another, in the order in which they run. */
export class TaskPlanner {
  readonly definitions: Definition[] = [];
  readonly #context: CallContext;
  readonly #plannedKeys = new Set<string>();
  /** The tasks that are being planned, outermost first. */
  readonly #frames: { name: string; key: string; hasStarted: boolean }[] = [];
  readonly #shellLanguages = new Map<string, string>();
  #lastScope: TaskScope | undefined;
  #itemCount = 0;

  constructor(context: CallContext) {
    this.#context = context;
  }

  /** Calls `plan`, unless the task `key` has been planned. One that `isRepeatable` is only kept from starting itself. */
  planTask(name: string, key: string, plan: () => void, isRepeatable = false): void {
    if (isRepeatable ? this.#frames.some((frame) => frame.key === key) : this.#plannedKeys.has(key)) return;
    this.#plannedKeys.add(key);
    if (!this.admitItem(name)) return;
    this.#frames.push({ name, key, hasStarted: false });
    plan();
    this.#frames.pop();
  }

  /** Counts one task or step. Returns false, and reports it, if a limit is exceeded. */
  admitItem(name: string): boolean {
    const isAdmitted =
      ++this.#itemCount <= MAX_PLANNED_ITEMS &&
      this.#frames.length <= MAX_TASK_DEPTH &&
      this.definitions.length <= MAX_DEFINITIONS &&
      !this.#context.files.isExpired();
    if (!isAdmitted) this.#context.report("script-limit", this.#frames[0]?.name ?? name);
    return isAdmitted;
  }

  /** Adds `steps` to the current task. Consecutive steps of one `scope` are one definition. */
  addSteps(scope: TaskScope, steps: Step[]): void {
    if (steps.length === 0 || !this.admitItem(scope.name)) return;
    if (scope === this.#lastScope) for (const step of steps) this.definitions.at(-1)!.steps.push(step);
    else this.addDefinitions([{ ...scope, steps: [...steps] }]);
    this.#lastScope = scope;
    const variable = steps.map(({ text }) => COMPUTED_VARIABLE.exec(text)?.[1]).find(Boolean);
    if (!variable) return;
    const definition = this.definitions.at(-1)!;
    const variables = new Map(scope.shellState.variables).set(variable, undefined);
    definition.shellState = { ...scope.shellState, variables };
    this.#context.report("task-value-computed", scope.name);
  }

  addDefinitions(definitions: Definition[]): void {
    const [frame, parent] = [this.#frames.at(-1), this.#frames.at(-2)];
    for (const definition of definitions) {
      const relation: Definition["relation"] = parent && {
        order: parent.hasStarted ? "after" : "before",
        name: parent.name,
      };
      this.definitions.push({ ...definition, relation: definition.relation ?? relation });
      this.#lastScope = undefined;
      if (frame && definition.kind !== "expansion") frame.hasStarted = true;
    }
  }

  /** Adds the file that the current task runs in `scope`. */
  addFile(launch: FileLaunch, { cwd, shellState: { variables } }: TaskScope): void {
    this.addDefinitions(resolveScriptFile(launch, { ...this.#context, cwd, variables }));
  }

  /** Returns the real path of the `directory` of the task `name`, or reports that it is computed at run time. */
  resolveDirectory(base: string, directory: string, name: string): string | undefined {
    if (!/\$|^~/.test(directory)) return this.#context.files.resolvePath(base, directory);
    this.#context.report("task-directory-computed", name);
    return undefined;
  }

  /** Returns the language of the steps that the command line `shell` runs. A shell that is a file is added too. */
  selectLanguage(shell: string, cwd: string): string {
    if (!DEFAULT_SHELL.test(shell)) this.#context.recordSetting?.(`shell ${shell}`);
    const language = this.#shellLanguages.get(shell) ?? this.#resolveShell(shell, cwd);
    this.#shellLanguages.set(shell, language);
    return language;
  }

  #resolveShell(shell: string, cwd: string): string {
    const { report } = this.#context;
    const [program = "sh", ...options] = shell
      .replace(/^\$\((?:which|command -v) (\w+)\)/, "$1")
      .replace(/^(?:(?:\/usr)?\/bin\/)?env\s+(?:-S\s+)?(?:\w+=\S*\s+)*/, "")
      .replace(/^[a-z]:[\\/].*[\\/](?=bash\.exe)/i, "")
      .split(/\s+/)
      .filter(Boolean);
    const name = normalizeProgramName(program);
    const isInterpreter = findProgramSpec(name)?.interpreter !== undefined || UNANALYZED_SHELL.test(name);
    if (isInterpreter && SYSTEM_PROGRAM.test(program)) {
      if (!options.every((option) => SHELL_OPTION.test(option))) report("task-not-understood", shell);
      return getInterpreterLanguage(program);
    }
    if (program.includes("$")) report("task-not-understood", shell);
    else {
      report("task-shell-unknown", program);
      if (program.includes("/"))
        this.definitions.push(...resolveScriptFile({ path: program, args: [] }, { ...this.#context, cwd }));
      this.#lastScope = undefined;
    }
    return "bash";
  }
}
