import { getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import {
  appendArguments,
  type CallContext,
  type Definition,
  getLineNumber,
  MAX_DEFINITIONS,
} from "./definition.ts";
import { isRecord, toStrings } from "./package-manifest.ts";
import { resolvePackageScripts } from "./package-scripts.ts";
import { getParentDirectory, readManifest } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import { matchesWildcard } from "./workspaces.ts";

interface DenoTask {
  command: string;
  dependencies: string[];
  line: number;
}

/** Returns the tasks that `deno task` runs, each after its dependencies. Deno falls back to `package.json`. */
export function resolveDenoTasks(call: TaskCall, context: CallContext): Definition[] {
  const { files, cwd, variables, report } = context;
  const pattern = call.names[0]?.text;
  if (pattern === undefined) return [];
  if (call.selectsAllWorkspaces || call.workspaces.length > 0) {
    report("script-computed", pattern);
    return [];
  }
  const hasDirectoryOption = call.directories.length > 0;
  const configFile = call.files.at(-1);
  const path = configFile
    ? files.resolvePath(cwd, configFile.text)
    : files.findFileUpwards(cwd, ["deno.json", "deno.jsonc"]);
  const tasks = path ? readTasks(path, context) : new Map<string, DenoTask>();
  if (!tasks) return [];
  const names = [...tasks.keys()].filter((name) => matchesWildcard(pattern, name));
  if (!path || names.length === 0) return resolvePackageScripts(call, context);
  const visitedNames = new Set<string>();
  const resolveTask = (name: string, dependentName?: string): Definition[] => {
    const task = tasks.get(name);
    if (!task) report("task-missing", name, files.getDisplayPath(path));
    if (!task || visitedNames.has(name)) return [];
    if (visitedNames.add(name).size > MAX_DEFINITIONS) {
      report("script-limit", name);
      return [];
    }
    const definitions = task.dependencies.flatMap((dependency) => resolveTask(dependency, name));
    const text = appendArguments(task.command, dependentName ? [] : call.args);
    if (task.command)
      definitions.push({
        kind: "task",
        name,
        path,
        cwd: hasDirectoryOption ? cwd : getParentDirectory(path),
        steps: [{ text, language: "bash", line: task.line, isOneLine: true }],
        shellState: { variables },
        relation: dependentName ? { order: "before", name: dependentName } : undefined,
      });
    return definitions;
  };
  return names.flatMap((name) => resolveTask(name));
}

function readTasks(path: string, context: CallContext): Map<string, DenoTask> | undefined {
  const text = readManifest(path, context);
  if (text === undefined) return undefined;
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const properties = listProperties(listProperties(root).findLast(([key]) => key === "tasks")?.[1]);
  if (errors.length > 0) {
    context.report("script-invalid", context.files.getDisplayPath(path));
    return undefined;
  }
  return new Map(
    properties.map(([name, node]) => {
      const value: unknown = getNodeValue(node);
      const { command, dependencies } = isRecord(value) ? value : { command: value, dependencies: [] };
      const task = {
        command: toStrings(command)[0] ?? "",
        dependencies: toStrings(dependencies),
        get line() {
          return getLineNumber(text, node.offset);
        },
      };
      return [name, task];
    }),
  );
}

function listProperties(node: Node | undefined): [string, Node][] {
  const properties = node?.type === "object" ? node.children! : [];
  return properties.flatMap(({ children: [key, value] = [] }) =>
    key && value ? [[key.value as string, value]] : [],
  );
}
