import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import {
  appendArguments,
  type CallArgument,
  type Definition,
  MAX_DEFINITIONS,
  MAX_DEPTH,
  type TaskContext,
} from "./definition.ts";
import { getParentDirectory, listAncestors } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import {
  createLocator,
  findDocument,
  getField,
  getTable,
  isRecord,
  readDocument,
  reportUnknownKeys,
  type Table,
  type TaskDocument,
  toList,
  toStrings,
} from "./task-document.ts";
import { splitReference, TaskPlanner, type TaskScope } from "./task-planner.ts";
import { extendEnvironment } from "./templates.ts";

const CONFIG_NAMES = ["pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"];
const CONFIG_KEYS = `tasks groups include env envfile executor verbosity default_task_type default_array_task_type
  default_array_item_task_type shell_interpreter poetry_command poetry_hooks`;
const TASK_KEYS = `cmd shell script expr ref sequence parallel switch control case default deps uses uses_env args cwd env envfile
  executor help verbosity interpreter ignore_fail default_item_type use_exec empty_glob print_result imports assert
  output_mode prefix prefix_max prefix_template`;

/** One file of tasks. */
interface PoeConfig {
  document: TaskDocument;
  settings: Table;
  /** The directory in which its tasks run. */
  cwd: string;
}

/** What a task inherits from the one that holds it or refers to it. */
interface PoeState {
  cwd?: string;
  variables: ReadonlyMap<string, ShellValue>;
  /** The number of tasks that hold it or refer to it. */
  depth?: number;
}

/** Returns the tasks of Poe the Poet that `call` runs, in order. */
export function resolvePoeTasks(call: TaskCall, context: TaskContext): Definition[] {
  const configs = call.names.length > 0 ? readConfigs(context) : [];
  if (configs.length === 0) return [];
  const planner = new PoePlanner(configs, context);
  const variables = new Map(context.variables)
    .set("POE_ROOT", configs[0]!.cwd)
    .set("POE_PWD", context.startDirectory);
  planner.planReference([call.names[0]!, ...call.args], {
    variables: extendVariables(variables, configs[0]!.settings),
  });
  return planner.definitions;
}

/** Returns the project's configuration, and then those that it includes. */
function readConfigs(context: TaskContext): PoeConfig[] {
  const { files, report } = context;
  const configs: PoeConfig[] = [];
  const addConfig = (document: TaskDocument | undefined, cwd: string): void => {
    const isShared = document?.path.endsWith("/pyproject.toml");
    const settings = getField(document?.table, "tool", "poe") ?? (isShared ? undefined : document?.table);
    if (document && isRecord(settings) && !configs.some((config) => config.document.path === document.path))
      configs.push({ document, settings, cwd });
  };
  for (const directory of listAncestors(context.cwd))
    for (const name of CONFIG_NAMES)
      if (configs.length === 0) addConfig(findDocument(directory, [name], context), directory);
  if (configs.length === 0) report("script-missing", "A pyproject.toml with poe tasks");
  for (const { document, settings, cwd } of configs) {
    reportUnknownKeys(settings, CONFIG_KEYS, context);
    for (const item of toList(settings.include)) {
      const [name = ""] = toStrings(getField(item, "path") ?? item);
      const path = files.resolvePath(getParentDirectory(document.path), name);
      if (configs.length > MAX_DEFINITIONS || name.includes("$")) report("task-not-understood", name);
      else
        addConfig(
          readDocument(path, context),
          files.resolvePath(cwd, toStrings(getField(item, "cwd"))[0] ?? "."),
        );
    }
  }
  return configs;
}

/** The values of an `envfile`, of arguments and of other tasks' output are only known at run time. */
function extendVariables(variables: PoeState["variables"], table: Table): PoeState["variables"] {
  const { args, uses, envfile, uses_env: usesEnvironment } = table;
  const argumentNames = isRecord(args)
    ? Object.keys(args)
    : toStrings(toList(args).map((item) => getField(item, "name") ?? item));
  const toUnknown = (names: string[]): Table =>
    Object.fromEntries(names.map((name) => [name.replaceAll("-", "_"), undefined]));
  return extendEnvironment(variables, [
    toUnknown(
      envfile || usesEnvironment ? [...variables.keys()].filter((name) => !name.startsWith("POE_")) : [],
    ),
    getTable(table, "env"),
    toUnknown([...argumentNames, ...Object.keys(getTable(uses))]),
  ]);
}

class PoePlanner extends TaskPlanner {
  readonly #configs: PoeConfig[];
  readonly #context: TaskContext;

  constructor(configs: PoeConfig[], context: TaskContext) {
    super(context);
    this.#configs = configs;
    this.#context = context;
  }

  /** `words` holds the name of a task, and its arguments. */
  planReference([word, ...args]: CallArgument[], state: PoeState): void {
    const name = word?.text ?? "";
    if (!this.admitItem(name)) return;
    for (const config of this.#configs) {
      const { settings } = config;
      const value = [settings, ...Object.values(getTable(settings, "groups"))]
        .map((group) => getField(group, "tasks", name))
        .find((task) => task !== undefined);
      if (value === undefined) continue;
      const variables =
        config === this.#configs[0] ? state.variables : extendVariables(state.variables, settings);
      const defaultType = toStrings(settings.default_task_type)[0] ?? "cmd";
      return this.planTask(
        name,
        name,
        () => this.#planValue(name, value, defaultType, args, config, { ...state, variables }),
        true,
      );
    }
    this.#context.report("task-missing", name, "the poe tasks");
  }

  /** A `value` that is a string is a task of `defaultType`. */
  #planValue(
    name: string,
    value: unknown,
    defaultType: string,
    args: CallArgument[],
    config: PoeConfig,
    outer: PoeState,
  ): void {
    const { document, settings } = config;
    const task = isRecord(value) ? value : { [Array.isArray(value) ? "sequence" : defaultType]: value };
    reportUnknownKeys(task, TASK_KEYS, this.#context);
    const [directory] = toStrings(task.cwd);
    const cwd =
      directory === undefined
        ? (outer.cwd ?? config.cwd)
        : this.resolveDirectory(
            this.#configs[0]!.cwd,
            directory.replace(/^\$\{?POE_PWD\}?/, () => this.#context.startDirectory),
            name,
          );
    const depth = (outer.depth ?? 0) + 1;
    if (depth > MAX_DEPTH) return this.#context.report("script-limit", name);
    if (!cwd || !this.admitItem(name)) return;
    const state = {
      cwd: directory === undefined ? outer.cwd : cwd,
      variables: extendVariables(outer.variables, task),
      depth,
    };
    for (const reference of toStrings(
      [task.deps, Object.values(getTable(task, "uses")), task.uses_env].flat(),
    ))
      this.planReference(splitReference(reference), { variables: outer.variables });
    // Declared arguments become variables, and only those after `--` are appended.
    const dashIndex = args.findIndex(({ text }) => text === "--");
    const extraArgs = task.args === undefined || dashIndex >= 0 ? args.slice(dashIndex + 1) : [];
    const itemType = toStrings(task.default_item_type ?? settings.default_array_item_task_type)[0] ?? "ref";
    for (const item of toList(task.sequence ?? task.parallel))
      this.#planValue(name, item, itemType, [], config, state);
    for (const item of toList(task.control)) this.#planValue(name, item, "cmd", [], config, state);
    for (const item of toList(task.switch)) this.#planValue(name, item, "cmd", extraArgs, config, state);
    for (const reference of toStrings(task.ref))
      this.planReference([...splitReference(reference), ...extraArgs], state);

    const { path, text: documentText } = document;
    const scope: TaskScope = {
      kind: "task",
      name,
      path,
      cwd,
      shellState: { variables: state.variables },
      variableSources: [documentText],
    };
    const addStep = (
      source: string,
      definedText: string,
      language: string,
      stepArgs: CallArgument[] = [],
    ): void =>
      this.addSteps(scope, [
        {
          text: appendArguments(definedText, stepArgs),
          definedText,
          language,
          ...createLocator(document, ["tasks", name])(source),
        },
      ]);
    // A `cmd` is one command, however many lines it has.
    for (const text of toStrings(task.cmd)) addStep(text, joinLines(text), "bash", extraArgs);
    for (const text of toStrings(task.expr)) addStep(text, text, "python");
    for (const text of toStrings(task.shell)) {
      const [interpreter = "posix"] = toStrings(task.interpreter ?? settings.shell_interpreter);
      addStep(text, text, this.selectLanguage(interpreter === "posix" ? "sh" : interpreter, cwd));
    }
    for (const text of toStrings(task.script)) this.#planScript(text, scope, addStep);
  }

  /** `source` is `MODULE`, `MODULE:FUNCTION` or `MODULE:FUNCTION(ARGUMENTS)`. */
  #planScript(
    source: string,
    scope: TaskScope,
    addStep: (source: string, text: string, language: string) => void,
  ): void {
    const [, moduleName = "", call] = /^([^:]*)(?::(.*))?$/s.exec(source.trim())!;
    const statement = call ? `; ${moduleName}.${call}${call.includes("(") ? "" : "()"}` : "";
    addStep(source, `import ${moduleName}${statement}`, "python");
    const stem = moduleName.replaceAll(".", "/");
    const names = [`${stem}.py`, `${stem}/${call ? "__init__" : "__main__"}.py`];
    const path = this.#context.files.findFile(scope.cwd, [...names, ...names.map((name) => `src/${name}`)]);
    if (path) this.addFile({ path, language: "python", args: [] }, scope);
  }
}

function joinLines(command: string): string {
  return command
    .split("\n")
    .map((line) => line.replace(/(?:^|\s)#[^"']*$|\\$/, "").trim())
    .filter(Boolean)
    .join(" \\\n");
}
