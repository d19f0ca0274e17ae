import type { FindingType } from "../../findings/catalog.ts";
import { normalizeFileText } from "../../text/file-text.ts";
import { getParentPath, isWithin, toAbsolutePath } from "../../text/paths.ts";
import type { DirectoryEntry, Disk } from "../../workspace/disk.ts";
import type { Overlay } from "../../workspace/overlay.ts";
import type { ReadContext } from "./definition.ts";

/** The most that the bash analyzer accepts. */
export const MAX_SCRIPT_BYTES = 128 * 1024;
/** The limit for a file that defines tasks, of which only a part is analyzed. */
export const MAX_MANIFEST_BYTES = 1024 * 1024;
const MAX_TOTAL_BYTES = 8 * 1024 * 1024;
const MAX_DIRECTORY_ENTRIES = 2000;
/** An invalid byte becomes a visible U+FFFD. */
const UTF8_DECODER = new TextDecoder("utf-8", { ignoreBOM: true });
const READ_PROBLEMS = {
  missing: "script-missing",
  "not-regular": "script-not-regular",
  "too-large": "script-too-large",
  unreadable: "script-unreadable",
  timeout: "script-timeout",
} as const;

export type ScriptContent =
  { text: string; isNewContent?: boolean; problem?: undefined } | { problem: FindingType };

/** Reads the scripts of one request, as a later command of it will find them. */
export class ScriptFiles {
  /** The paths that were consulted since this list was last emptied, present or not. A directory's ends with a slash. */
  readonly readPaths: string[] = [];
  readonly #disk: Disk;
  readonly #overlay: Overlay;
  readonly #root: string;
  readonly #contents = new Map<string, ScriptContent>();
  #remainingBytes = MAX_TOTAL_BYTES;

  /** Paths are displayed relative to the real path `root`. */
  constructor(overlay: Overlay, root: string) {
    this.#disk = overlay.disk;
    this.#overlay = overlay;
    this.#root = root;
  }

  isExpired(): boolean {
    return this.#disk.isExpired();
  }

  /** Returns the real path of `path`, which may be relative to `directory`. A link loop is returned unresolved. */
  resolvePath(directory: string, path: string): string {
    const absolutePath = toAbsolutePath(directory, path);
    const [trace] = this.#overlay.tracePath(absolutePath, true);
    if (trace?.linkTargets.length) this.readPaths.push(absolutePath);
    return trace?.realPath ?? absolutePath;
  }

  getDisplayPath(path: string): string {
    return path !== this.#root && isWithin(path, this.#root) ? path.slice(this.#root.length + 1) : path;
  }

  isDirectory(path: string): boolean {
    return this.#overlay.mayBeDirectory(this.resolvePath("", path));
  }

  exists(path: string): boolean {
    return this.#overlay.tracePath(path, false).some(({ realPath }) => this.#overlay.mayExist(realPath));
  }

  /** Returns the entries of `directory` in order, or undefined if there are too many to list. */
  listDirectory(directory: string): DirectoryEntry[] | undefined {
    this.readPaths.push(`${directory}/`);
    const { entries, isComplete } = this.#overlay.listDirectory(
      this.resolvePath("", directory),
      MAX_DIRECTORY_ENTRIES,
    );
    return isComplete ? entries : undefined;
  }

  /** Returns the first of `names` that exists in `directory`. Each absent one is read, so that its creation refreshes the card. */
  findFile(directory: string, names: readonly string[]): string | undefined {
    return names
      .map((name) => `${directory}/${name}`)
      .find((path) => this.read(path, MAX_MANIFEST_BYTES).problem !== "script-missing");
  }

  /** Like `findFile`, but continues with the ancestors of `directory`. */
  findFileUpwards(directory: string, names: readonly string[]): string | undefined {
    for (const ancestor of listAncestors(directory)) {
      const path = this.findFile(ancestor, names);
      if (path) return path;
    }
    return undefined;
  }

  /** If an earlier command may or may not replace the file, either content may run, so neither is returned. */
  read(path: string, maxBytes: number): ScriptContent {
    this.readPaths.push(path);
    const traces = this.#overlay.tracePath(path, true);
    if (traces.length === 0) return { problem: this.isExpired() ? "script-timeout" : "script-link-loop" };
    const realPath = traces[0]!.realPath;
    // A checkout is reported for the request as a whole.
    const entries = traces
      .flatMap((trace) => this.#overlay.listEntries(trace.realPath))
      .filter(({ type }) => type !== "absent");
    const [entry, otherEntry] = entries.filter(({ type }) => type !== "committed");
    if (!entry)
      return entries.length > 0 || !this.#disk.getStatus(realPath)
        ? this.#readDisk(realPath, maxBytes)
        : { problem: "script-missing" };
    if (otherEntry || entry.edits?.includes(undefined)) return { problem: "script-rewritten" };
    if (entry.type === "directory") return { problem: "script-not-regular" };
    const content: ScriptContent | undefined =
      entry.type === "disk"
        ? this.#readDisk(entry.path, maxBytes)
        : entry.type === "file" && entry.text !== undefined
          ? { text: entry.text }
          : undefined;
    if (!content) return { problem: "script-rewritten" };
    if (content.problem || (entry.type === "disk" && entry.path === realPath && !entry.edits)) return content;
    const text = content.text + (entry.edits ?? []).join("");
    return text.length > maxBytes ? { problem: "script-too-large" } : { text, isNewContent: true };
  }

  #readDisk(realPath: string, maxBytes: number): ScriptContent {
    const key = `${maxBytes} ${realPath}`;
    let content = this.#contents.get(key);
    if (content) return content;
    if (this.#remainingBytes < 0) return { problem: "script-limit" };
    const result = this.#disk.readFile(realPath, maxBytes);
    if (result.status === "read") {
      this.#remainingBytes -= result.bytes.length;
      content = { text: UTF8_DECODER.decode(result.bytes) };
    } else content = { problem: READ_PROBLEMS[result.status] };
    this.#contents.set(key, content);
    return content;
  }
}

export function getParentDirectory(path: string): string {
  return getParentPath(path) || "/";
}

/** Lists `directory` and the directories above it, nearest first. */
export function listAncestors(directory: string): string[] {
  const ancestors = [];
  for (let path = directory; path.length > 0; path = path.slice(0, Math.max(0, path.lastIndexOf("/"))))
    ancestors.push(path);
  return ancestors;
}

/** Returns the text of a file that defines tasks, without a BOM and with LF line ends, or reports why it cannot. */
export function readManifest(path: string, { files, report }: ReadContext): string | undefined {
  const content = files.read(path, MAX_MANIFEST_BYTES);
  if (!content.problem) return normalizeFileText(content.text);
  report(content.problem, files.getDisplayPath(path));
  return undefined;
}
