import { toAbsolutePath } from "../../text/paths.ts";
import {
  appendArguments,
  type CallArgument,
  type CallContext,
  type Definition,
  getLineNumber,
  MAX_DEFINITIONS,
  MAX_DEPTH,
  type Step,
  toShellValue,
} from "./definition.ts";
import { listMiseTasks, type MiseTask, parseTaskHeader } from "./mise-config.ts";
import { isRecord, toStrings } from "./package-manifest.ts";
import { getInterpreterLanguage, getShebangLanguage, resolveScriptFile } from "./script-file.ts";
import { MAX_SCRIPT_BYTES } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import { matchesWildcard } from "./workspaces.ts";

/** Shell syntax for a template that is only evaluated at run time. Its variable is declared as set but unknown. */
const COMPUTED_NAME = "computed_by_mise";

/** Returns the mise tasks that `call` runs, with their dependencies, in order. */
export function resolveMiseTasks(call: TaskCall, context: CallContext): Definition[] {
  if (call.names.length === 0 && call.selection === "bare") return [];
  const planner = new MisePlanner(context, call.skipsHooks);
  const groups: CallArgument[][] = [[]];
  for (const word of [...call.names, ...call.args]) {
    if (word.text === ":::") groups.push([]);
    else groups.at(-1)!.push(word);
  }
  for (const [name, ...args] of groups) planner.addTasks(name?.text ?? "default", args, 0);
  return planner.definitions;
}

class MisePlanner {
  readonly definitions: Definition[] = [];
  readonly #context: CallContext;
  readonly #skipsDependencies: boolean;
  readonly #tasks: Map<string, MiseTask>;
  readonly #visitedTasks = new Set<string>();

  constructor(context: CallContext, skipsDependencies: boolean) {
    this.#context = context;
    this.#skipsDependencies = skipsDependencies;
    this.#tasks = listMiseTasks(context);
  }

  addTasks(pattern: string, args: CallArgument[], depth: number, relation?: Definition["relation"]): void {
    const entries = [...this.#tasks];
    let matches = entries.filter(
      ([name, { fields }]) =>
        matchesWildcard(pattern, name) || (!fields && name.replace(/\.\w+$/, "") === pattern),
    );
    if (matches.length === 0)
      matches = entries.filter(([, task]) => toStrings(this.#getFields(task).alias).includes(pattern));
    if (matches.length === 0) this.#context.report("task-missing", pattern, "the mise tasks");
    for (const [name, task] of matches) {
      const key = appendArguments(name, args);
      if (this.#visitedTasks.has(key)) continue;
      this.#visitedTasks.add(key);
      if (depth > MAX_DEPTH || this.#visitedTasks.size > MAX_DEFINITIONS)
        return this.#context.report("script-limit", name);
      const fields = this.#getFields(task);
      if (!this.#skipsDependencies) this.#addReferences(fields.depends, depth, { order: "before", name });
      this.#addDefinition(name, task, fields, args, relation);
      this.#addReferences([fields.run].flat().filter(isRecord), depth, { order: "after", name });
      if (!this.#skipsDependencies) this.#addReferences(fields.depends_post, depth, { order: "after", name });
    }
  }

  /** A reference is `"NAME ARGS"`, `{ task, args }` or `{ tasks }`. */
  #addReferences(references: unknown, depth: number, relation: Definition["relation"]): void {
    for (const reference of [references].flat()) {
      const { task, tasks, args } = isRecord(reference) ? reference : { task: reference };
      for (const text of [...toStrings(task), ...toStrings(tasks)]) {
        const words = [...text.trim().split(/\s+/), ...toStrings(args)];
        const [name, ...rest] = words.slice(words.findIndex((word) => !word.includes("=")));
        this.addTasks(
          name!,
          rest.map((word) => ({ text: word, isKnown: true })),
          depth + 1,
          relation,
        );
      }
    }
  }

  #getFields({ path, fields }: MiseTask): Record<string, unknown> {
    if (fields) return fields;
    const content = this.#context.files.read(path, MAX_SCRIPT_BYTES);
    return content.problem ? {} : parseTaskHeader(content.text);
  }

  #addDefinition(
    name: string,
    task: MiseTask,
    fields: Record<string, unknown>,
    args: CallArgument[],
    relation: Definition["relation"],
  ): void {
    const { path, root, text = "" } = task;
    const { files } = this.#context;
    const variables = new Map(this.#context.variables)
      .set(COMPUTED_NAME, undefined)
      .set("MISE_PROJECT_ROOT", root)
      .set("MISE_CONFIG_ROOT", root);
    for (const [variable, value] of [task.config?.env, fields.env].filter(isRecord).flatMap(Object.entries))
      variables.set(variable, typeof value === "string" && !value.includes("{{") ? value : undefined);
    const cwd = files.resolvePath(root, this.#renderTemplate(toStrings(fields.dir)[0] ?? ".", task));
    const scriptPath = task.fields ? toStrings(fields.file)[0] : path;
    if (scriptPath !== undefined) {
      const launch = { path: toAbsolutePath(root, scriptPath), args };
      for (const definition of resolveScriptFile(launch, { ...this.#context, cwd, variables }))
        this.definitions.push({ ...definition, kind: "task", name, relation });
      return;
    }
    const shellLanguage = getInterpreterLanguage(toStrings(fields.shell)[0]?.split(" ")[0] ?? "sh");
    const commands = toStrings(fields.run);
    let offset = findTaskOffset(text, name);
    const steps = commands.map((command, index): Step => {
      const firstLine = command.split("\n", 1)[0]!;
      // An escape sequence makes the source differ from the value, so only the text before the first one is searched for.
      offset = Math.max(offset, text.indexOf(/^[^"\\]*/.exec(firstLine)![0], offset));
      const rendered = this.#renderTemplate(command, task);
      const shebangLanguage = getShebangLanguage(command);
      const takesArguments =
        index === commands.length - 1 &&
        !shebangLanguage &&
        !fields.usage &&
        !rendered.includes(COMPUTED_NAME);
      return {
        text: takesArguments ? appendArguments(rendered, args) : rendered,
        definedText: rendered,
        language: shebangLanguage ?? shellLanguage,
        line: getLineNumber(text, offset),
        isOneLine: text.startsWith(`${firstLine}\\n`, offset),
      };
    });
    const shellState = { args: args.map(toShellValue), variables };
    if (steps.length > 0)
      this.definitions.push({
        kind: "task",
        name,
        path,
        cwd,
        steps,
        shellState,
        relation,
        variableSources: [text],
      });
  }

  #renderTemplate(template: string, { root, config }: MiseTask): string {
    return template.replaceAll(/\{\{(?!\s*\.)(.{0,200}?)\}\}/g, (_match, source: string) => {
      const expression = source.trim();
      const [, table, name = ""] = /^(env|vars)\.(\w+)$/.exec(expression) ?? [];
      const value = table === "vars" && isRecord(config?.vars) ? config.vars[name] : undefined;
      if (expression === "config_root") return root;
      if (expression === "cwd") return this.#context.cwd;
      if (typeof value === "string") return value;
      const command = /^exec\(command=(["'])(.*)\1\)/.exec(expression)?.[2];
      return command ? `$(${command})` : `\${${table === "env" ? name : COMPUTED_NAME}}`;
    });
  }
}

/** Returns the offset of the `run` value of the task `name`. smol-toml does not report positions. */
function findTaskOffset(text: string, name: string): number {
  const key = `["']?${name.replaceAll(/[^\w-]/g, "\\$&")}["']?`;
  const header = new RegExp(String.raw`^[ \t]*\[(?:tasks\.)?${key}\]`, "m").exec(text);
  const start = header?.index ?? Math.max(0, text.search(/^\[tasks\]/m));
  const assignment = new RegExp(
    String.raw`^[ \t]*(?:tasks\.)?${header ? "run" : key}(?:\.run)?[ \t]*=[ \t]*(?:(?:"""|''')\n)?`,
    "m",
  ).exec(text.slice(start));
  return assignment ? start + assignment.index + assignment[0].length : start;
}
