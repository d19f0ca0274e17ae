import { toAbsolutePath } from "../../text/paths.ts";
import {
  appendArguments,
  type CallArgument,
  type Definition,
  type Step,
  type TaskContext,
  toKnownArgument,
  toShellValue,
} from "./definition.ts";
import { listMiseTasks, type MiseTask, parseTaskHeader } from "./mise-config.ts";
import { getShebangLanguage, resolveScriptFile } from "./script-file.ts";
import { MAX_SCRIPT_BYTES } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import {
  createLocator,
  getField,
  getTable,
  isRecord,
  reportUnknownKeys,
  type Table,
  toList,
  toStrings,
} from "./task-document.ts";
import { getComputedValue, splitReference, TaskPlanner } from "./task-planner.ts";
import { extendEnvironment, renderTemplate } from "./templates.ts";
import { matchesWildcard } from "./workspaces.ts";

const COMPUTED_VALUE = getComputedValue("mise");
const TASK_KEYS = `run run_windows file depends depends_post wait_for dir env shell alias description usage tools sources outputs
  hide quiet silent raw confirm timeout interactive`;

/** Returns the mise tasks that `call` runs, with their dependencies, in order. */
export function resolveMiseTasks(call: TaskCall, context: TaskContext): Definition[] {
  if (call.names.length === 0 && call.selection === "bare") return [];
  const planner = new MisePlanner(call, context);
  const groups: CallArgument[][] = [[]];
  for (const word of [...call.names, ...call.args]) {
    if (word.text === ":::") groups.push([]);
    else groups.at(-1)!.push(word);
  }
  for (const [name, ...args] of groups) planner.addTasks(name?.text ?? "default", args);
  return planner.definitions;
}

class MisePlanner extends TaskPlanner {
  readonly #call: TaskCall;
  readonly #context: TaskContext;
  readonly #tasks: Map<string, MiseTask>;

  constructor(call: TaskCall, context: TaskContext) {
    super(context);
    this.#call = call;
    this.#context = context;
    this.#tasks = listMiseTasks(context);
  }

  addTasks(pattern: string, args: CallArgument[]): void {
    if (!this.admitItem(pattern)) return;
    const entries = [...this.#tasks];
    let matches = entries.filter(
      ([name, { fields }]) =>
        matchesWildcard(pattern, name) || (!fields && name.replace(/\.\w+$/, "") === pattern),
    );
    if (matches.length === 0)
      matches = entries.filter(([, task]) => toStrings(this.#getFields(task).alias).includes(pattern));
    if (matches.length === 0) this.#context.report("task-missing", pattern, "the mise tasks");
    for (const [name, task] of matches)
      this.planTask(name, appendArguments(name, args), () => {
        const fields = this.#getFields(task);
        reportUnknownKeys(fields, TASK_KEYS, this.#context);
        if (!this.#call.skipsHooks) this.#addReferences(fields.depends);
        this.#addDefinition(name, task, fields, args);
        this.#addReferences(toList(fields.run).filter(isRecord));
        if (!this.#call.skipsHooks) this.#addReferences(fields.depends_post);
      });
  }

  /** A reference is `"NAME ARGS"`, `{ task, args }` or `{ tasks }`. */
  #addReferences(references: unknown): void {
    for (const reference of toList(references)) {
      const { task, tasks, args } = isRecord(reference) ? reference : { task: reference };
      for (const text of [...toStrings(task), ...toStrings(tasks)]) {
        const words = [...splitReference(text), ...toStrings(args).map(toKnownArgument)];
        const [name, ...rest] = words.slice(words.findIndex((word) => !word.text.includes("=")));
        this.addTasks(name?.text ?? "", rest);
      }
    }
  }

  #getFields({ path, fields }: MiseTask): Record<string, unknown> {
    if (fields) return fields;
    const content = this.#context.files.read(path, MAX_SCRIPT_BYTES);
    return content.problem ? {} : parseTaskHeader(content.text);
  }

  #addDefinition(name: string, task: MiseTask, fields: Table, args: CallArgument[]): void {
    const { path, root, text = "" } = task;
    const render = (template: string): string => this.#render(template, task);
    const variables = extendEnvironment(
      this.#context.variables,
      [
        { MISE_PROJECT_ROOT: root, MISE_CONFIG_ROOT: root },
        getTable(task.config, "env"),
        getTable(fields, "env"),
      ],
      render,
    );
    const cwd = this.resolveDirectory(root, render(toStrings(fields.dir)[0] ?? "."), name);
    if (!cwd) return;
    const scriptPath = task.fields ? toStrings(fields.file)[0] : path;
    if (scriptPath !== undefined) {
      const launch = { path: toAbsolutePath(root, scriptPath), args };
      const definitions = resolveScriptFile(launch, { ...this.#context, cwd, variables });
      return this.addDefinitions(definitions.map((definition) => ({ ...definition, kind: "task", name })));
    }
    const commands = toStrings(fields.run);
    const locate = createLocator({ path, text }, ["tasks", name]);
    const steps = commands.map((command, index): Step => {
      const rendered = render(command);
      const shebangLanguage = getShebangLanguage(command);
      const takesArguments =
        index === commands.length - 1 &&
        !shebangLanguage &&
        !fields.usage &&
        !rendered.includes(COMPUTED_VALUE);
      return {
        text: takesArguments ? appendArguments(rendered, args) : rendered,
        definedText: rendered,
        language:
          shebangLanguage ?? this.selectLanguage(this.#call.shell ?? toStrings(fields.shell)[0] ?? "sh", cwd),
        ...locate(command),
      };
    });
    const shellState = { args: args.map(toShellValue), variables };
    this.addSteps({ kind: "task", name, path, cwd, shellState, variableSources: [text] }, steps);
  }

  #render(template: string, { root, config }: MiseTask): string {
    const evaluate = (expression: string): string | undefined => {
      const [, table, name = ""] = /^(env|vars)\.(\w+)$/.exec(expression) ?? [];
      if (expression === "config_root") return root;
      if (expression === "cwd") return this.#context.cwd;
      // The template of another program, as in `docker ps --format`.
      if (expression.startsWith(".")) return `{{${expression}}}`;
      if (table) return table === "env" ? `\${${name}}` : toStrings(getField(config, "vars", name))[0];
      const command = /^exec\(command=(["'])(.*)\1\)/.exec(expression)?.[2];
      return command && `$(${command})`;
    };
    return renderTemplate(template, { ...this.#context, computedValue: COMPUTED_VALUE, evaluate });
  }
}
