// Pins the files that decide what runs, but that are not followed.
import type { Invocation } from "../../analysis/graph/model.ts";
import type { DefinitionFiles } from "../../programs/specs/definition-files.ts";
import { compileGlob } from "../../text/globs.ts";
import { getBaseName, getParentPath, isWithin, toAbsolutePath } from "../../text/paths.ts";
import { isInBuildDirectory } from "../consequences/exemptions.ts";
import { computeDigest } from "../digest.ts";
import type { ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import { findEarlierCheckout, listCheckedOutNames } from "./earlier-checkouts.ts";
import { isProjectCode, listScriptPaths, listScriptWords } from "./named-scripts.ts";
import { listAncestors, MAX_MANIFEST_BYTES } from "./script-files.ts";
import type { PinCollector } from "./script-pins.ts";
import { isRecord, tryParseDocument } from "./task-document.ts";

const MAX_DIRECTORY_ENTRIES = 5000;
const UNSEARCHED_DIRECTORY = /\/(?:\.git|node_modules)$/;
/** What precedes a path in one argument: an option's name, or a database client's command to run a file. */
const PATH_PREFIX = /^(?:--[\w-]+=|(?:\.read|\\i|source) +)/;
/** The files that are pinned in a directory that is given in place of a manifest. */
const MANIFEST_PATTERNS = ["", "*/", "*/*/"].flatMap((prefix) => [`${prefix}*.y*ml`, `${prefix}*.json`]);

export class FilePinner {
  readonly #context: WalkContext;
  readonly #pins: PinCollector;
  /** The projects that were pinned before the request changed any file. */
  readonly #pinnedProjects = new Set<string>();

  constructor(context: WalkContext, pins: PinCollector) {
    this.#context = context;
    this.#pins = pins;
  }

  /** Pins the `files` of the project around the real path `directory`: in it, above it and in each subproject. */
  pinProjectFiles({ patterns, subprojectFile }: DefinitionFiles, directory: string): void {
    const { disk, overlay, treeChange, opaqueCommands } = this.#context;
    const key = JSON.stringify([patterns, directory]);
    const mayDiffer =
      overlay.hasChanges || treeChange || opaqueCommands.some(({ mayChangeBranch }) => mayChangeBranch);
    if (this.#pinnedProjects.has(key) && !mayDiffer) return;
    this.#pinnedProjects.add(key);
    if (disk.isExpired()) return this.#pins.addUnknownFile(directory, "could not be read in time");
    const repository = this.#context.findRepository(directory);
    const root = typeof repository === "string" ? directory : repository.rootPath;
    const directories = new Set(listAncestors(directory));
    if (subprojectFile) {
      const entries = typeof repository === "string" ? [] : (repository.getIndex()?.entries ?? []);
      const subprojects = entries
        .filter(({ path }) => subprojectFile.test(getBaseName(path)))
        .map(({ path }) => getParentPath(`${root}/${path}`));
      for (const path of subprojects) directories.add(path);
      // A subproject that is not tracked yet is usually beside one that is.
      const parents = new Set([root, ...subprojects.map(getParentPath)]);
      for (const parent of [...parents].filter((path) => isWithin(path, root)))
        for (const child of this.expandPattern(parent, "*").filter(
          (path) => !directories.has(path) && !UNSEARCHED_DIRECTORY.test(path),
        ))
          if (this.#listNames(child, true).some((name) => subprojectFile.test(name))) directories.add(child);
    }
    const patternParts = patterns.map((text) => text.split("#"));
    for (const base of directories)
      for (const [pattern = "", keys] of patternParts)
        // Above the project, a directory may be large, and only a file with a fixed name is looked for.
        for (const path of isWithin(base, root) || !pattern.includes("*")
          ? this.expandPattern(base, pattern)
          : [])
          for (const script of listScriptPaths(this.pinFile(path, keys?.split(",")) ?? ""))
            this.#pinScript(base, script);
  }

  /** Pins the scripts among the arguments of `invocation`, which runs in `directory` and is not followed. */
  pinScriptArguments(invocation: Invocation, { words }: ShellText, directory: string): void {
    for (const word of listScriptWords(invocation)) {
      const text = words.resolveText(word, directory);
      if (text) this.#pinScript(directory, text.replace(PATH_PREFIX, ""));
    }
  }

  #pinScript(directory: string, text: string): void {
    const path = this.#context.disk.resolvePath(toAbsolutePath(directory, text));
    if (!path || isProjectCode(this.#pins.relativize(path)) || isInBuildDirectory(this.#context, path))
      return;
    const paths = this.#context.disk.isDirectory(path)
      ? MANIFEST_PATTERNS.flatMap((pattern) => this.expandPattern(path, pattern))
      : [path];
    for (const file of paths) this.pinFile(file);
  }

  /** Lists the paths below `directory` that `pattern` may match when the current command runs. */
  expandPattern(directory: string, pattern: string): string[] {
    let paths = [directory];
    for (const segment of pattern.split("/")) {
      const isMatch = segment.includes("*") ? compileGlob(segment) : undefined;
      paths = paths.flatMap((parent) =>
        (isMatch ? this.#listNames(parent).filter(isMatch) : [segment]).map((name) => `${parent}/${name}`),
      );
    }
    return paths;
  }

  /** Pins the content of the file at `path`, or only its values at the dotted `keys`. It need not exist. Returns the pinned text. */
  pinFile(path: string, keys?: string[]): string | undefined {
    const { disk } = this.#context;
    const pins = this.#pins;
    this.checkEarlierChanges(path);
    const result = disk.isAbsent(path) ? undefined : disk.readFile(path, MAX_MANIFEST_BYTES);
    if (!result || result.status === "missing" || disk.isDirectory(path)) return undefined;
    if (result.status !== "read" && result.status !== "too-large")
      return void pins.addUnknownFile(path, "could not be read");
    const realPath = disk.resolvePath(path) ?? path;
    const content =
      result.status === "read" ? result.bytes : `${result.size} ${disk.getStatus(realPath)?.changedAt}`;
    const part = keys ? selectValues(path, content, keys) : computeDigest(content);
    const file = pins.relativize(path);
    const label = keys ? `${keys.join(" or ")} in ${file}` : file;
    pins.addPart(["content", file, ...(keys ?? [])], label, part, pins.listSources([path]));
    if (!keys) pins.addPart(["file", pins.relativize(realPath)], label, "");
    const text = keys ? part : typeof content === "string" ? undefined : new TextDecoder().decode(content);
    if (text) this.#context.definitionTexts.add(text);
    return text;
  }

  /** Records it if an earlier command of the request may give the file at `path` another content than it has now. */
  checkEarlierChanges(path: string): void {
    const { overlay, disk } = this.#context;
    const command = findEarlierCheckout(this.#context, path);
    if (command) return this.#pins.addUnknownFile(path, `may be changed by ${command} first`);
    const realPath = disk.resolvePath(path) ?? path;
    if (overlay.isUntouched(realPath) || disk.isDirectory(realPath)) return;
    // An edit of a whole directory, as by a formatter, adds no command.
    const isKept = overlay
      .listEntries(realPath)
      .every(
        (entry) =>
          (entry.type === "absent" || (entry.type === "disk" && entry.path === realPath)) &&
          !(entry.edits && overlay.hasChangedName(getBaseName(realPath))),
      );
    if (!isKept) this.#pins.addUnknownFile(path, "is written first");
  }

  #listNames(directory: string, mayBePartial = false): string[] {
    const { overlay, disk } = this.#context;
    const realPath = disk.resolvePath(directory) ?? directory;
    const newNames = listCheckedOutNames(this.#context, realPath);
    if (!overlay.mayBeDirectory(realPath)) return newNames;
    const { entries, isComplete } = overlay.listDirectory(realPath, MAX_DIRECTORY_ENTRIES);
    if (!isComplete && !mayBePartial) this.#pins.addUnknownFile(directory, "could not be listed");
    return [...entries.map(({ name }) => name), ...newNames];
  }
}

/** Returns undefined if the document has none of `keys`, and the digest of all of it if it cannot be parsed. */
function selectValues(path: string, content: string | Uint8Array, keys: string[]): string | undefined {
  const format = getBaseName(path) === "Pipfile" ? ".toml" : path;
  const table =
    typeof content === "string" ? undefined : tryParseDocument(format, new TextDecoder().decode(content));
  if (!isRecord(table)) return computeDigest(content);
  const values = keys.map((key) =>
    key.split(".").reduce<unknown>((value, name) => (isRecord(value) ? value[name] : undefined), table),
  );
  if (values.every((value) => value === undefined)) return undefined;
  try {
    return JSON.stringify(values);
  } catch (error) {
    // A YAML alias may be circular, and nesting may overflow the stack.
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    return computeDigest(content);
  }
}
