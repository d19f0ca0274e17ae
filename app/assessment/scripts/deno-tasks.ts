import { appendArguments, type CallArgument, type Definition, type TaskContext } from "./definition.ts";
import { resolvePackageScripts } from "./package-scripts.ts";
import { getParentDirectory } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import {
  createLocator,
  getField,
  getTable,
  isRecord,
  readDocument,
  reportUnknownKeys,
  toStrings,
} from "./task-document.ts";
import { TaskPlanner } from "./task-planner.ts";
import { matchesWildcard } from "./workspaces.ts";

/** Returns the tasks that `deno task` runs, each after its dependencies. Deno falls back to `package.json`. */
export function resolveDenoTasks(call: TaskCall, context: TaskContext): Definition[] {
  const { files, cwd, variables, report } = context;
  const pattern = call.names[0]?.text;
  if (pattern === undefined) return [];
  if (call.selectsAllWorkspaces || call.workspaces.length > 0) {
    report("script-computed", pattern);
    return [];
  }
  const configFile = call.files.at(-1);
  const path = configFile
    ? files.resolvePath(cwd, configFile.text)
    : files.findFileUpwards(cwd, ["deno.json", "deno.jsonc"]);
  if (!path) return resolvePackageScripts(call, context);
  const document = readDocument(path, context);
  if (!document) return [];
  const tasks = getTable(document.table, "tasks");
  const names = Object.keys(tasks).filter((name) => matchesWildcard(pattern, name));
  if (names.length === 0) return resolvePackageScripts(call, context);
  const planner = new TaskPlanner(context);
  const planTask = (name: string, args: CallArgument[]): void =>
    planner.planTask(name, name, () => {
      const value = getField(tasks, name);
      if (value === undefined) return report("task-missing", name, files.getDisplayPath(path));
      const task = isRecord(value) ? value : { command: value };
      reportUnknownKeys(task, "command dependencies description", context);
      for (const dependency of toStrings(task.dependencies)) planTask(dependency, []);
      const locate = createLocator(document, ["tasks", name]);
      const directory = call.directories.length > 0 ? cwd : getParentDirectory(path);
      planner.addSteps(
        { kind: "task", name, path, cwd: directory, shellState: { variables } },
        toStrings(task.command || []).map((text) => ({
          text: appendArguments(text, args),
          language: "bash",
          ...locate(text),
        })),
      );
    });
  for (const name of names) planTask(name, call.args);
  return planner.definitions;
}
