import { quoteShellWord } from "../../text/quoting.ts";
import { appendArguments, type Definition, type TaskContext } from "./definition.ts";
import { getParentDirectory } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import {
  createLocator,
  getField,
  getTable,
  isRecord,
  reportUnknownKeys,
  type Table,
  toList,
  toScalarText,
  toStrings,
} from "./task-document.ts";
import { getComputedValue, TaskPlanner, type TaskScope } from "./task-planner.ts";
import { readTaskfiles, type Taskfile, TASKFILE_NAMES } from "./taskfile.ts";
import { extendEnvironment, renderTemplate } from "./templates.ts";
import { matchesWildcard } from "./workspaces.ts";

const COMPUTED_VALUE = getComputedValue("task");
const TASK_KEYS = `cmds cmd deps dir vars env dotenv desc summary label aliases prompt sources generates status preconditions
  requires if method prefix silent interactive internal ignore_error run platforms set shopt watch failfast`;
const COMMAND_KEYS = "cmd task defer vars for if silent ignore_error platforms set shopt";

/** The variables of templates. `other NAME` lists further candidates for `NAME`, and `env NAME` is its exported value. */
type Variables = Map<string, string | string[]>;

/** Returns the tasks of a Taskfile that `call` runs, in order. */
export function resolveTaskfileTasks(call: TaskCall, context: TaskContext): Definition[] {
  const { files, cwd, startDirectory, report } = context;
  const location = call.files[0] && files.resolvePath(startDirectory, call.files[0].text);
  const path =
    location && !files.isDirectory(location)
      ? location
      : files.findFileUpwards(location ?? cwd, TASKFILE_NAMES);
  if (!path) {
    report("script-missing", TASKFILE_NAMES[0]!);
    return [];
  }
  const planner = new TaskfilePlanner(path, call, context);
  const names = call.names.map(({ text }) => text).filter((text) => !text.includes("="));
  for (const name of names.length > 0 ? names : ["default"]) planner.planCall(name, new Map());
  return planner.definitions;
}

class TaskfilePlanner extends TaskPlanner {
  readonly #context: TaskContext;
  readonly #isDryRun: boolean;
  readonly #taskfiles: Taskfile[];
  /** The variables that do not depend on a Taskfile, and those of the command line, which override global ones. */
  readonly #baseVariables: Variables;
  readonly #overrides = new Map<string, string>();
  readonly #fileVariables = new Map<Taskfile, Variables>();
  readonly #evaluatedCommands = new Set<string>();

  constructor(path: string, call: TaskCall, context: TaskContext) {
    super(context);
    const root = call.files[0] && call.directories[0] ? context.cwd : getParentDirectory(path);
    this.#context = context;
    this.#isDryRun = call.isDryRun;
    this.#baseVariables = new Map([
      ...Array.from(context.variables, ([name, value]) => [name, value ?? `\${${name}}`] as const),
      ...Object.entries({
        ROOT_DIR: root,
        ROOT_TASKFILE: path,
        USER_WORKING_DIR: context.startDirectory,
        TASK_EXE: "task",
        CLI_ARGS: appendArguments("", call.args).trim(),
      }),
    ]);
    for (const { text } of call.names) {
      const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
      if (name) this.#overrides.set(name, value);
    }
    this.#taskfiles = readTaskfiles(path, root, context, (text, taskfile) =>
      this.#render(text, this.#getFileVariables(taskfile)),
    );
    for (const taskfile of this.#taskfiles) this.#getFileVariables(taskfile);
  }

  /** Plans the task with the full name `name`. */
  planCall(name: string, callVariables: Variables): void {
    if (this.#taskfiles.length === 0 || !this.admitItem(name)) return;
    if (name.includes("$")) return this.#context.report("script-computed", name);
    const candidates = this.#taskfiles.flatMap((taskfile) =>
      taskfile.prefixes.flatMap((prefix) => {
        const localName =
          `${name}:` === prefix ? "default" : name.startsWith(prefix) && name.slice(prefix.length);
        return localName ? { taskfile, localName, tasks: getTable(taskfile.document.table, "tasks") } : [];
      }),
    );
    const tests: ((key: string, value: unknown, localName: string) => boolean)[] = [
      (key, _value, localName) => key === localName,
      (_key, value, localName) => toStrings(getField(value, "aliases")).includes(localName),
      (key, _value, localName) => matchesWildcard(key, localName),
    ];
    for (const test of tests)
      for (const { taskfile, localName, tasks } of candidates) {
        const key = Object.keys(tasks).find((item) => test(item, tasks[item], localName));
        if (key === undefined || toStrings(taskfile.include.excludes).includes(key)) continue;
        const task = isRecord(tasks[key]) ? tasks[key] : { cmds: tasks[key] };
        const variables: Variables = new Map([["TASK", name], ...callVariables]);
        const [start = "", end, otherEnd] = key.split("*");
        if (end !== undefined && otherEnd === undefined)
          variables.set("MATCH", [localName.slice(start.length, localName.length - end.length)]);
        const plan = (): void => this.#planBody(name, key, task, taskfile, variables);
        return this.planTask(name, JSON.stringify([name, [...callVariables]]), plan, true);
      }
    this.#context.report("task-missing", name, "the Taskfile");
  }

  #planBody(name: string, key: string, task: Table, taskfile: Taskfile, callVariables: Variables): void {
    const { document, directory } = taskfile;
    reportUnknownKeys(task, TASK_KEYS, this.#context);
    const variables = new Map([...this.#getGlobalVariables(taskfile), ...callVariables]);
    for (const variable of callVariables.keys()) variables.delete(`other ${variable}`);
    const resolveDirectory = (): string | undefined =>
      this.resolveDirectory(directory, this.#render(toStrings(task.dir)[0] ?? ".", variables), name);
    const dynamicDirectory = toStrings(task.dir)[0]?.includes("{{") ? directory : resolveDirectory();
    this.#assign(variables, getTable(task, "vars"), taskfile, dynamicDirectory);
    const cwd = resolveDirectory();
    if (!cwd) return;
    const environment: Variables = new Map();
    for (const { document: source } of this.#taskfiles)
      for (const variable of Object.keys(getTable(source.table, "env")))
        environment.set(variable, this.#getFileVariables(taskfile).get(`env ${variable}`) ?? COMPUTED_VALUE);
    if (task.dotenv) for (const variable of environment.keys()) environment.set(variable, COMPUTED_VALUE);
    const taskEnvironment = this.#assign(new Map(variables), getTable(task, "env"), taskfile, cwd);
    // The caller's environment takes precedence.
    const shellVariables = new Map([
      ...extendEnvironment(new Map(), [Object.fromEntries([...environment, ...taskEnvironment])]),
      ...this.#context.variables,
    ]);
    const scope: TaskScope = {
      kind: "task",
      name,
      path: document.path,
      cwd,
      shellState: { variables: shellVariables },
      variableSources: this.#taskfiles.map((item) => item.document.text),
    };
    const planItems = (items: unknown[], stringKey: "cmd" | "task"): void => {
      const locate = createLocator(document, ["tasks", key]);
      const addStep = (source: string, values: Variables): void => {
        const text = this.#render(source, values);
        const definedText = this.#render(source, new Map(values).set("CLI_ARGS", ""));
        this.addSteps(scope, [{ text, definedText, language: "bash", ...locate(source) }]);
      };
      for (const item of items) {
        const command = isRecord(item) ? item : { [stringKey]: toScalarText(item) };
        reportUnknownKeys(command, COMMAND_KEYS, this.#context);
        for (const values of this.#listIterations(command.for, variables)) {
          if (!this.admitItem(name)) return;
          for (const source of toStrings([command.if, command.cmd])) addStep(source, values);
          for (const reference of toStrings(command.task)) {
            const callee = this.#render(reference, values);
            this.planCall(
              callee.startsWith(":") ? callee.slice(1) : taskfile.prefixes[0]! + callee,
              this.#assign(new Map(values), getTable(command, "vars"), taskfile, cwd),
            );
          }
        }
      }
    };
    const commands = this.#isDryRun ? [] : toList(task.cmds ?? task.cmd);
    const isDeferred = (item: unknown): boolean => getField(item, "defer") !== undefined;
    planItems(toList(task.if), "cmd");
    planItems(toList(task.deps), "task");
    planItems(
      [...toList(task.preconditions).map((item) => getField(item, "sh") ?? item), ...toList(task.status)],
      "cmd",
    );
    planItems(
      commands.filter((item) => !isDeferred(item)),
      "cmd",
    );
    for (const item of commands.filter(isDeferred).reverse()) planItems([getField(item, "defer")], "cmd");
  }

  /** Returns the variables of each iteration of `loop`. A list that is not written out has one, with an unknown item. */
  *#listIterations(loop: unknown, variables: Variables): Generator<Variables> {
    if (loop === undefined) return yield variables;
    const value = variables.get(toStrings(getField(loop, "var"))[0] ?? "") ?? COMPUTED_VALUE;
    const separator = toStrings(getField(loop, "split"))[0] ?? /\s+/;
    const items = Array.isArray(loop)
      ? loop.map((item) => this.#render(toScalarText(item) ?? COMPUTED_VALUE, variables))
      : Array.isArray(value)
        ? value
        : value.includes("$")
          ? [COMPUTED_VALUE]
          : value.trim().split(separator);
    for (const item of items)
      yield new Map(variables).set(toStrings(getField(loop, "as"))[0] ?? "ITEM", item);
  }

  /** Returns the variables of `taskfile` and of those that include it. */
  #getFileVariables(taskfile: Taskfile): Variables {
    const { document, directory, include, parent } = taskfile;
    const known = this.#fileVariables.get(taskfile);
    if (known) return known;
    const variables = new Map(parent ? this.#getFileVariables(parent) : this.#baseVariables)
      .set("TASKFILE", document.path)
      .set("TASKFILE_DIR", getParentDirectory(document.path));
    this.#fileVariables.set(taskfile, variables);
    for (const [name, value] of this.#overrides) if (!variables.has(name)) variables.set(name, value);
    for (const [name, value] of this.#assign(variables, getTable(document.table, "env"), taskfile, directory))
      variables.set(`env ${name}`, value);
    if (parent && taskfile.isLongForm) {
      this.#assign(variables, getTable(include, "vars"), parent, directory);
      // Depending on its version, Task lets the including file override the include and the command line.
      const parentTable = getTable(parent.document.table, "vars");
      for (const [name, value] of this.#assign(new Map(variables), parentTable, parent, undefined))
        if (value !== variables.get(name)) variables.set(`other ${name}`, toStrings(value));
    }
    this.#assign(
      variables,
      getTable(document.table, "vars"),
      taskfile,
      directory,
      parent ? undefined : this.#overrides,
    );
    return variables;
  }

  /** Task merges the variables of all files, so one that another file defines too may have either value. */
  #getGlobalVariables(taskfile: Taskfile): Variables {
    const variables = new Map(this.#getFileVariables(taskfile));
    const ownTable = taskfile.isLongForm ? getTable(taskfile.document.table, "vars") : {};
    for (const other of this.#taskfiles.slice(1))
      for (const name of Object.keys(getTable(other.document.table, "vars"))) {
        const values = toStrings(this.#getFileVariables(other).get(name));
        if (!Object.hasOwn(ownTable, name))
          variables.set(`other ${name}`, [...toStrings(variables.get(`other ${name}`)), ...values]);
      }
    for (const [name, value] of this.#overrides)
      variables.set(`other ${name}`, [...toStrings(variables.get(`other ${name}`)), value]);
    return variables;
  }

  /** Evaluates the entries of `table` in order, adds them to `variables`, and returns them alone. */
  #assign(
    variables: Variables,
    table: Table,
    { document }: Taskfile,
    cwd: string | undefined,
    overrides?: Variables,
  ): Variables {
    const assigned: Variables = new Map();
    for (const [name, source] of Object.entries(table)) {
      const [template] = overrides?.has(name) ? [] : toStrings(getField(source, "sh"));
      const command = template && this.#render(template, variables).trim();
      const renderItem = (item: unknown): string =>
        this.#render(toScalarText(item ?? "") ?? COMPUTED_VALUE, variables);
      const value =
        overrides?.get(name) ??
        (command ? `$(${command})` : Array.isArray(source) ? source.map(renderItem) : renderItem(source));
      if (command && cwd && !this.#evaluatedCommands.has(`${cwd} ${command}`)) {
        this.#evaluatedCommands.add(`${cwd} ${command}`);
        const { path, text } = document;
        const shellState = { variables: this.#context.variables };
        this.addSteps({ kind: "expansion", name, path, cwd, shellState, variableSources: [text] }, [
          { text: command, language: "bash", ...createLocator(document, [name])(template) },
        ]);
      }
      variables.delete(`other ${name}`);
      variables.set(name, value);
      assigned.set(name, value);
    }
    return assigned;
  }

  #render(template: string, variables: Variables): string {
    const { choose } = this.#context;
    const getValue = (name: string): string | undefined => {
      const value = variables.get(name);
      if (Array.isArray(value)) return COMPUTED_VALUE;
      const values = [...new Set([value, ...toStrings(variables.get(`other ${name}`))])];
      return choose(`${name} ${values.join(" ")}`, values);
    };
    const evaluate = (expression: string): string | undefined => {
      const [, name, filter = ""] =
        /^\.(\w+)(?:\s*\|\s*(.*))?$/s.exec(expression.replace(/^(default \S+) (\.\w+)$/, "$2 | $1")) ?? [];
      const [, listName = "", index] = /^index \.(\w+) (\d+)$/.exec(expression) ?? [];
      if (index) return toStrings(variables.get(listName))[Number(index)];
      if (expression === "exeExt" || expression.startsWith("/*")) return "";
      if (!name) return /^(["`])([^"`\\]*)\1$/.exec(expression)?.[2];
      const value = getValue(name);
      const fallback = /^default\s+(.*)$/s.exec(filter)?.[1];
      // A variable that is not set here may come from a dotenv file.
      const hasDotenv = [...this.#fileVariables.keys()].some(({ document }) => document.table.dotenv);
      if (fallback && (value !== undefined || !hasDotenv || choose(name, [true, false])))
        return value || evaluate(fallback);
      if (filter === "" || fallback) return value ?? `\${${name}}`;
      return /^(?:q|shellQuote)$/.test(filter) && value?.includes("$") === false
        ? quoteShellWord(value)
        : undefined;
    };
    return renderTemplate(template, { ...this.#context, computedValue: COMPUTED_VALUE, evaluate });
  }
}
