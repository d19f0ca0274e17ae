import type { FindingType } from "../../findings/catalog.ts";
import { isWithin, toAbsolutePath } from "../../text/paths.ts";
import type { Disk } from "../../workspace/disk.ts";
import type { DirectoryEntry } from "../../workspace/workspace.ts";
import type { CallContext } from "./definition.ts";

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

/** The disk as a later command of the request will find it: with the request's earlier writes applied. */
export class ScriptFiles {
  readonly #disk: Disk;
  readonly #root: string;
  /** The last write to each real path. `getText` defers reading until the file turns out to run. */
  readonly #writes = new Map<string, { index: number; getText: () => string | undefined }>();
  #writeCount = 0;
  readonly #contents = new Map<string, ScriptContent>();
  #remainingBytes = MAX_TOTAL_BYTES;

  /** Paths are displayed relative to `root`. */
  constructor(disk: Disk, root: string) {
    this.#disk = disk;
    this.#root = disk.resolvePath(root) ?? root;
  }

  isExpired(): boolean {
    return this.#disk.isExpired();
  }

  /** Returns the real path of `path`, which may be relative to `directory`. A link loop is returned unresolved. */
  resolvePath(directory: string, path: string): string {
    const absolutePath = toAbsolutePath(directory, path);
    return this.#disk.resolvePath(absolutePath) ?? absolutePath;
  }

  getDisplayPath(path: string): string {
    return path !== this.#root && isWithin(path, this.#root) ? path.slice(this.#root.length + 1) : path;
  }

  isDirectory(path: string): boolean {
    return this.#disk.getStatus(this.resolvePath("", path))?.kind === "directory";
  }

  exists(path: string): boolean {
    return this.#disk.getStatus(path) !== undefined || this.#writes.has(this.resolvePath("", path));
  }

  /** Returns the entries of `directory` in order, or undefined if there are too many to list. */
  listDirectory(directory: string): DirectoryEntry[] | undefined {
    const listing = this.#disk.listDirectory(directory, MAX_DIRECTORY_ENTRIES);
    if (!listing) return this.isExpired() ? undefined : [];
    return listing.isComplete ? listing.entries.sort((a, b) => (a.name < b.name ? -1 : 1)) : undefined;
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

  read(path: string, maxBytes: number): ScriptContent {
    const realPath = this.#disk.resolvePath(path);
    if (realPath === undefined) return { problem: "script-link-loop" };
    const getWrittenText = this.#findWrite(realPath);
    if (getWrittenText) {
      const text = getWrittenText();
      if (text === undefined) return { problem: "script-rewritten" };
      return text.length > maxBytes ? { problem: "script-too-large" } : { text, isNewContent: true };
    }
    return this.#readDisk(realPath, maxBytes);
  }

  /** Records that `path` is replaced by `text`, or that `text` is appended. Undefined stands for unknown content. */
  recordWrite(path: string, text: string | undefined, isAppend = false): void {
    const getPreviousText = isAppend ? this.#deferRead(path, "") : () => "";
    this.#setWrite(path, () => {
      const previousText = text === undefined ? undefined : getPreviousText();
      return previousText === undefined ? undefined : previousText + text;
    });
  }

  recordCopy(source: string, destination: string): void {
    this.#setWrite(destination, this.#deferRead(source, undefined));
  }

  #setWrite(path: string, getText: () => string | undefined): void {
    this.#writes.set(this.resolvePath("", path), { index: this.#writeCount++, getText });
  }

  /** Returns a function that gives the content that `path` has at this point of the request. */
  #deferRead(path: string, textIfMissing: string | undefined): () => string | undefined {
    const realPath = this.resolvePath("", path);
    return (
      this.#findWrite(realPath) ??
      (() => {
        const content = this.#readDisk(realPath, MAX_MANIFEST_BYTES);
        if (!content.problem) return content.text;
        return content.problem === "script-missing" ? textIfMissing : undefined;
      })
    );
  }

  /** A write to a directory, as by `cp -r`, makes the content of every file in it unknown. */
  #findWrite(realPath: string): (() => string | undefined) | undefined {
    const write = this.#writes.get(realPath);
    const hasLaterDirectoryWrite = [...listAncestors(realPath), "/"].some(
      (path) => (this.#writes.get(path)?.index ?? -1) > (write?.index ?? -1),
    );
    return hasLaterDirectoryWrite ? () => undefined : write?.getText;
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
  return path.slice(0, Math.max(0, path.lastIndexOf("/"))) || "/";
}

/** Lists `directory` and the directories above it, nearest first. */
export function listAncestors(directory: string): string[] {
  const ancestors = [];
  for (let path = directory; path.length > 0; path = path.slice(0, Math.max(0, path.lastIndexOf("/"))))
    ancestors.push(path);
  return ancestors;
}

/** Returns the text of a file that defines tasks, without a BOM and with LF line ends, or reports why it cannot. */
export function readManifest(path: string, { files, report }: CallContext): string | undefined {
  const content = files.read(path, MAX_MANIFEST_BYTES);
  if (!content.problem) return content.text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  report(content.problem, files.getDisplayPath(path));
  return undefined;
}
