import { toAbsolutePath } from "../../text/paths.ts";
import { type CallContext, MAX_DEFINITIONS } from "./definition.ts";
import { listAncestors } from "./script-files.ts";
import { isRecord, readDocument, toStrings, tryParseToml } from "./task-document.ts";

/** In order of precedence. */
const CONFIG_NAMES = [
  "mise.local.toml",
  ".mise.local.toml",
  "mise.toml",
  ".mise.toml",
  "mise/config.toml",
  ".mise/config.toml",
  ".config/mise.toml",
  ".config/mise/config.toml",
];
const TASK_DIRECTORIES = ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
const HEADER_COMMENT = /^(?:#|\/\/) ?(?:MISE|mise|\[MISE\]) (.*)$/gm;

export interface MiseTask {
  /** The configuration file, or the script of a file task. */
  path: string;
  /** The directory that the configuration applies to. */
  root: string;
  /** The text of the configuration file. Undefined for a file task. */
  text?: string;
  /** Undefined for a file task, whose fields are in its header comments. */
  fields?: Record<string, unknown>;
  /** The `env` and `vars` tables of the configuration file. */
  config?: Record<string, unknown>;
}

/** Returns the tasks that are visible in `context.cwd`, by name. File tasks are listed, but not read. */
export function listMiseTasks(context: CallContext): Map<string, MiseTask> {
  const { files } = context;
  const tasks = new Map<string, MiseTask>();
  const addTask = (name: string, task: MiseTask): void => void (tasks.has(name) || tasks.set(name, task));
  const addTable = (table: unknown, source: MiseTask): void => {
    for (const [name, value] of Object.entries(isRecord(table) ? table : {}))
      addTask(name, { ...source, fields: isRecord(value) ? value : { run: value } });
  };
  for (const root of listAncestors(context.cwd)) {
    let includes = TASK_DIRECTORIES;
    let rootConfig: MiseTask["config"];
    for (const name of CONFIG_NAMES) {
      const source = files.findFile(root, [name]) && readToml(`${root}/${name}`, root, context);
      if (!source) continue;
      const { tasks: table, task_config: taskConfig } = source.config!;
      addTable(table, source);
      rootConfig = source.config;
      if (isRecord(taskConfig) && taskConfig.includes) includes = toStrings(taskConfig.includes);
    }
    for (const name of includes) {
      const path = toAbsolutePath(root, name);
      const source = name.endsWith(".toml") && readToml(path, root, context);
      if (source) addTable(source.config, { ...source, config: rootConfig });
      else
        for (const file of listFiles(path, context))
          addTask(getTaskName(file), { path: `${path}/${file}`, root, config: rootConfig });
    }
  }
  return tasks;
}

function getTaskName(relativePath: string): string {
  return relativePath.replace(/\/_default(?:\.\w+)?$/, "").replaceAll("/", ":");
}

function listFiles(directory: string, context: CallContext): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  for (const [index, prefix] of prefixes.entries()) {
    const entries =
      index < MAX_DEFINITIONS ? context.files.listDirectory(`${directory}/${prefix}`) : undefined;
    if (!entries) context.report("script-limit", context.files.getDisplayPath(directory));
    for (const { name, kind } of entries ?? []) {
      if (kind === "directory") prefixes.push(`${prefix}${name}/`);
      else paths.push(prefix + name);
    }
  }
  return paths;
}

function readToml(path: string, root: string, context: CallContext): MiseTask | undefined {
  const document = readDocument(path, context);
  return document && { path, root, text: document.text, config: document.table };
}

/** Returns the fields that the `#MISE` comments of a file task declare. */
export function parseTaskHeader(text: string): Record<string, unknown> {
  const lines = Array.from(text.matchAll(HEADER_COMMENT), (match) => match[1]!);
  return (
    tryParseToml(lines.join("\n")) ??
    Object.fromEntries(lines.flatMap((line) => Object.entries(tryParseToml(line) ?? {})))
  );
}
