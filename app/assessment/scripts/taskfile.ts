// Reads a Taskfile and those that it includes.
import { MAX_DEFINITIONS, type ReadContext } from "./definition.ts";
import { getParentDirectory } from "./script-files.ts";
import {
  getTable,
  isRecord,
  readDocument,
  reportUnknownKeys,
  type Table,
  type TaskDocument,
  toStrings,
} from "./task-document.ts";

export const TASKFILE_NAMES = ["", ".dist"].flatMap((infix) =>
  ["yml", "yaml"].flatMap((extension) => [`Taskfile${infix}.${extension}`, `taskfile${infix}.${extension}`]),
);
const FILE_KEYS = "version tasks includes vars env dotenv output method silent run interval set shopt";
const INCLUDE_KEYS = "taskfile dir optional flatten internal aliases excludes vars checksum";

export interface Taskfile {
  document: TaskDocument;
  /** The directory in which its tasks run. */
  directory: string;
  /** What the names of its tasks start with, such as `docs:`. The others are aliases. */
  prefixes: string[];
  /** The include that leads to it, and the Taskfile that has that include. */
  include: Table;
  /** The include is a table, and not only a path. */
  isLongForm: boolean;
  parent: Taskfile | undefined;
}

/** Returns the Taskfile at `path`, and then those that it includes. `render` evaluates the paths of includes. */
export function readTaskfiles(
  path: string,
  directory: string,
  context: ReadContext,
  render: (template: string, taskfile: Taskfile) => string,
): Taskfile[] {
  const { files, report } = context;
  const root = readDocument(path, context);
  const taskfiles: Taskfile[] = root
    ? [{ document: root, directory, prefixes: [""], include: {}, isLongForm: false, parent: undefined }]
    : [];
  for (const parent of taskfiles) {
    const { table, path: parentPath } = parent.document;
    reportUnknownKeys(table, FILE_KEYS, context);
    for (const [namespace, value] of Object.entries(getTable(table, "includes"))) {
      if (taskfiles.length > MAX_DEFINITIONS || files.isExpired()) {
        report("script-limit", namespace);
        return taskfiles;
      }
      const include = isRecord(value) ? value : { taskfile: value };
      reportUnknownKeys(include, INCLUDE_KEYS, context);
      const [name = "", subdirectory] = [include.taskfile, include.dir].map((item) =>
        typeof item === "string" ? render(item, parent) : undefined,
      );
      if (/\$|^~|:\/\//.test(name) || subdirectory?.includes("$")) {
        report("task-not-understood", `The include ${namespace}`);
        continue;
      }
      const location = files.resolvePath(getParentDirectory(parentPath), name);
      const includedPath =
        (files.isDirectory(location) && files.findFile(location, TASKFILE_NAMES)) || location;
      const document =
        include.optional && !files.exists(includedPath) ? undefined : readDocument(includedPath, context);
      if (!document) continue;
      const names = include.flatten
        ? [""]
        : [namespace, ...toStrings(include.aliases)].map((item) => `${item}:`);
      // An include in the short form runs in the directory of the including task, and any other in that of its file.
      const base = isRecord(value) ? getParentDirectory(parentPath) : parent.directory;
      taskfiles.push({
        document,
        directory: files.resolvePath(base, subdirectory ?? "."),
        prefixes: parent.prefixes
          .flatMap((prefix) => names.map((item) => prefix + item))
          .slice(0, MAX_DEFINITIONS),
        include,
        isLongForm: isRecord(value),
        parent,
      });
    }
  }
  return taskfiles;
}
