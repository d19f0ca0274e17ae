import { toAbsolutePath } from "../../text/paths.ts";
import {
  appendArguments,
  type CallArgument,
  type Definition,
  type TaskContext,
  toKnownArgument,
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
  toScalarText,
  toStrings,
} from "./task-document.ts";
import { getComputedValue, TaskPlanner, type TaskScope } from "./task-planner.ts";
import { extendEnvironment, renderTemplate } from "./templates.ts";

const TASK_KEYS =
  "cmd depends-on depends_on cwd env args description inputs outputs clean-env default-environment";

/** Returns the pixi tasks that `call` runs, each after its dependencies. Every feature and platform is a candidate. */
export function resolvePixiTasks(call: TaskCall, context: TaskContext): Definition[] {
  const { files, choose, report } = context;
  const document = call.names.length > 0 ? findManifest(call, context) : undefined;
  if (!document) return [];
  const { path, text: documentText } = document;
  const root = getParentDirectory(path);
  const manifest = path.endsWith("/pyproject.toml")
    ? getTable(document.table, "tool", "pixi")
    : document.table;
  const listSections = (table: unknown): unknown[] => [table, ...Object.values(getTable(table, "target"))];
  const sections = [manifest, ...Object.values(getTable(manifest, "feature"))].flatMap(listSections);
  const findTasks = (name: string): unknown[] =>
    sections.map((section) => getField(section, "tasks", name)).filter((value) => value !== undefined);
  // Any other name is a program.
  if (findTasks(call.names[0]!.text).length === 0) return [];

  const planner = new TaskPlanner(context);
  const environment = extendEnvironment(context.variables, [
    ...sections.map((section) => getTable(section, "activation", "env")),
    { PIXI_PROJECT_ROOT: root, INIT_CWD: context.cwd },
  ]);
  const rootScope: TaskScope = {
    kind: "task",
    name: "",
    path,
    cwd: root,
    shellState: { variables: environment },
  };
  for (const script of sections.flatMap((section) => toStrings(getField(section, "activation", "scripts"))))
    if (!/\.(?:bat|ps1)$/.test(script))
      planner.addFile({ path: script, language: "bash", args: [] }, rootScope);

  const planTask = (name: string, args: CallArgument[], namedArgs: Table = {}): void =>
    planner.planTask(name, JSON.stringify([name, args, namedArgs]), () => {
      const candidates = findTasks(name);
      if (candidates.length === 0) return report("task-missing", name, files.getDisplayPath(path));
      const value = choose(`task ${name}`, candidates);
      const task = isRecord(value) ? value : Array.isArray(value) ? { "depends-on": value } : { cmd: value };
      reportUnknownKeys(task, TASK_KEYS, context);
      const parameters = toList(task.args).map((item) => (isRecord(item) ? item : { arg: item }));
      const values = new Map(
        parameters.map(({ arg, default: fallback }, index) => [
          arg,
          toScalarText(getField(namedArgs, String(arg)) ?? args[index]?.text ?? fallback),
        ]),
      );
      const render = (text: string): string =>
        renderTemplate(text, {
          ...context,
          computedValue: getComputedValue("pixi"),
          evaluate: (key) => values.get(key),
        });
      for (const item of call.skipsHooks ? [] : toList(task["depends-on"] ?? task.depends_on)) {
        const items = toList(getField(item, "args"));
        const named = items.filter(isRecord).flatMap((table) => Object.entries(table));
        planTask(
          toScalarText(getField(item, "task") ?? item) ?? "",
          toStrings(items).map(render).map(toKnownArgument),
          Object.fromEntries(named.map(([key, text]) => [key, render(toScalarText(text) ?? "")])),
        );
      }
      const words = toStrings(task.cmd);
      if (words.length === 0) return;
      const definedText = render(words.join(" "));
      const text = appendArguments(definedText, args.slice(parameters.length));
      const variables = extendEnvironment(environment, [getTable(task, "env")], render);
      const cwd = planner.resolveDirectory(root, render(toStrings(task.cwd)[0] ?? "."), name);
      if (cwd)
        planner.addSteps(
          { ...rootScope, name, cwd, shellState: { variables }, variableSources: [documentText] },
          [{ text, definedText, language: "bash", ...createLocator(document, ["tasks", name])(words[0]!) }],
        );
    });
  planTask(call.names[0]!.text, call.args);
  return planner.definitions;
}

function findManifest(call: TaskCall, context: TaskContext): TaskDocument | undefined {
  const { files, cwd } = context;
  const path = call.files[0] && toAbsolutePath(cwd, call.files[0].text);
  if (path && !files.isDirectory(path)) return readDocument(files.resolvePath("", path), context);
  for (const directory of listAncestors(files.resolvePath("", path ?? cwd))) {
    const document = findDocument(directory, ["pixi.toml", "pyproject.toml"], context);
    if (document?.path.endsWith("/pixi.toml") || getField(document?.table, "tool", "pixi")) return document;
  }
  return undefined;
}
