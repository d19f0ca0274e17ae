import { getBaseName, getParentPath, toAbsolutePath } from "../text/paths.ts";
import type { DirectoryEntry, Disk, FileStatus, LinkTrace } from "./disk.ts";

/** What a path may hold. */
export type Entry = (
  | { type: "absent" }
  /** What is on disk now at the real path `path`, or with `isCopy` a duplicate of that. */
  | { type: "disk"; path: string; kind: FileStatus["kind"]; isCopy?: boolean }
  | { type: "directory" }
  /** `text` is undefined if it is computed at run time. */
  | { type: "file"; text: string | undefined }
  | { type: "link"; target: string }
  /** Something that git checks out. */
  | { type: "committed" }
  /** Something that is moved here from an unknown path. */
  | { type: "unknown" }
) & {
  /** The texts that are appended to it, in order. Undefined stands for any other change in place. */
  edits?: (string | undefined)[];
};

export type Mutation =
  | Exclude<Entry, { type: "disk" }>
  /** An edit of a directory, as by an unknown program, may change every file below it. */
  | { type: "edit"; appendedText: string | undefined }
  /** The path gets what `source` holds at this point. */
  | { type: "move" | "copy"; source: string };

/** The command that makes a change. */
export interface Cause {
  /** Whether it has certainly made its changes by the time of the command that is being assessed. */
  isCertain(): boolean;
  /** Its changes are ignored, since it is being assessed again. */
  isVoid?: boolean;
}

interface Change {
  time: number;
  path: string;
  mutation: Mutation;
  cause: Cause;
}

interface Edit {
  text: string | undefined;
  isCertain: boolean;
  /** It is an edit of the path itself, and not of a directory above it. */
  createsFile: boolean;
}

interface Lookup {
  entries: Entry[];
  /** The paths whose children can be children of the path that was looked up. */
  sourcePaths: Set<string>;
  remainingCount: number;
}

const ABSENT: Entry = { type: "absent" };
/** Bounds the changes that one lookup examines, since uncertain moves multiply. */
const MAX_LOOKUP_CHANGES = 200;
const MAX_LINKS = 16;
/** The number of directory entries that all globs and walks of one request may list. */
const MAX_LISTED_ENTRIES = 100_000;

/** The disk as a later part of a request may find it. It never writes. Paths are real paths, unless stated otherwise. */
export class Overlay {
  readonly disk: Disk;
  readonly #changes = new Map<string, Change[]>();
  /** Maps each ancestor of a changed path to its children that are changed, or that lead to a change. */
  readonly #changedChildren = new Map<string, Set<string>>();
  readonly #changedNames = new Set<string>();
  readonly #parentTraces = new Map<string, LinkTrace | undefined>();
  #time = 0;
  #entryBudget = MAX_LISTED_ENTRIES;

  constructor(disk: Disk) {
    this.disk = disk;
  }

  get hasChanges(): boolean {
    return this.#time > 0;
  }

  /** The number of changes so far. */
  get time(): number {
    return this.#time;
  }

  listPathsChangedSince(startTime: number): string[] {
    if (startTime === this.#time) return [];
    return [...this.#changes].flatMap(([path, changes]) => (changes.at(-1)!.time >= startTime ? path : []));
  }

  recordChange(path: string, mutation: Mutation, cause: Cause): void {
    const change = { time: this.#time++, path, mutation, cause };
    if (!this.#changes.get(path)?.push(change)) this.#changes.set(path, [change]);
    this.#changedNames.add(getBaseName(path));
    for (let child = path; child.includes("/"); child = getParentPath(child)) {
      const names = this.#changedChildren.get(getParentPath(child));
      if (names) return void names.add(getBaseName(child));
      this.#changedChildren.set(getParentPath(child), new Set([getBaseName(child)]));
    }
  }

  /** Whether a path with the base name `name` is changed. */
  hasChangedName(name: string): boolean {
    return this.#changedNames.has(name);
  }

  /** Whether nothing at, above or below `path` is changed. */
  isUntouched(path: string): boolean {
    return this.#time === 0 || (!this.#changedChildren.has(path) && this.#listChanges(path).length === 0);
  }

  /** Whether nothing but git changes `path` or one of its ancestors. */
  isOnlyCheckedOut(path: string): boolean {
    return this.#listChanges(path).every(({ mutation }) => mutation.type === "committed");
  }

  /** Lists everything that `path` may hold, the latest first. It does not follow a link in the last segment. */
  listEntries(path: string): Entry[] {
    return this.#lookUp(path).entries;
  }

  /** Lists the children of the directory `path` that may differ from those of its entries on disk. */
  listChangedNames(path: string): Set<string> {
    return new Set(
      [...this.#lookUp(path).sourcePaths].flatMap((source) => [...(this.#changedChildren.get(source) ?? [])]),
    );
  }

  /** Lists each path that does not exist now, and that certainly or possibly gets only new content. */
  listCreatedPaths(): string[] {
    const holdsOnlyNewContent = (path: string): boolean =>
      this.listEntries(path).every(
        (entry) => entry.type !== "unknown" && (entry.type !== "disk" || entry.isCopy),
      ) && [...this.listChangedNames(path)].every((name) => holdsOnlyNewContent(`${path}/${name}`));
    return [...this.#changes]
      .filter(([, changes]) =>
        changes.some(({ mutation }) => /^(?:directory|file|link|copy|edit)$/.test(mutation.type)),
      )
      .map(([path]) => path)
      .filter((path) => !path.includes("\0") && !this.disk.getStatus(path) && holdsOnlyNewContent(path));
  }

  mayExist(path: string): boolean {
    return this.listEntries(path).some(({ type }) => type !== "absent");
  }

  mayBeDirectory(path: string): boolean {
    return this.listEntries(path).some(isDirectoryEntry);
  }

  /** Lists the directory `path` as it is on disk, sorted by name. `isComplete` is false if a limit is exceeded. */
  listDiskDirectory(path: string, maxEntries: number): { entries: DirectoryEntry[]; isComplete: boolean } {
    const listing = this.disk.listDirectory(path || "/", Math.min(maxEntries, this.#entryBudget));
    if (!listing) return { entries: [], isComplete: false };
    this.#entryBudget -= listing.entries.length;
    return { ...listing, entries: listing.entries.toSorted(compareNames) };
  }

  /** Like `listDiskDirectory`, for every child that `path` may have. It is empty unless `path` may be a directory. */
  listDirectory(path: string, maxEntries: number): { entries: DirectoryEntry[]; isComplete: boolean } {
    const children = new Map<string, DirectoryEntry>();
    let isComplete = true;
    for (const entry of this.listEntries(path)) {
      isComplete &&= entry.type !== "unknown";
      if (entry.type !== "disk" || entry.kind !== "directory") continue;
      const listing = this.listDiskDirectory(entry.path, maxEntries);
      isComplete &&= listing.isComplete;
      for (const child of listing.entries) children.set(child.name, child);
    }
    for (const name of this.listChangedNames(path)) {
      const entries = this.listEntries(`${path}/${name}`).filter(({ type }) => type !== "absent");
      const kind = entries.some(isDirectoryEntry) ? "directory" : entries.some(isLinkEntry) ? "link" : "file";
      if (entries.length > 0) children.set(name, { name, kind });
      else if (this.#mayHaveChildren(`${path}/${name}`)) children.set(name, { name, kind: "directory" });
      else children.delete(name);
    }
    return { entries: [...children.values()].sort(compareNames), isComplete };
  }

  /**
   * Lists where the absolute `path` may lead. Without `followsLink`, a link in the last segment is itself the result,
   * unless a slash follows it. The list is empty for a link loop, and for a path that cannot be examined.
   */
  tracePath(path: string, followsLink: boolean): LinkTrace[] {
    const isFollowed = followsLink || /\/\.{0,2}$/.test(path);
    const trace = path.includes("\0") ? undefined : this.#traceOnDisk(path, isFollowed);
    const isPlain = (other: string): boolean =>
      this.#listChanges(other).every(({ mutation }) => /^(?:directory|edit)$/.test(mutation.type));
    if (this.#time === 0 && !path.includes("\0")) return trace ? [trace] : [];
    if (trace && trace.linkTargets.length === 0 && !path.includes("..") && isPlain(trace.realPath))
      return [trace];
    const traces = this.#traceSegments(path, isFollowed, []);
    // The disk's trace also restores letter case and separators.
    return traces.map((other) =>
      other.realPath.toLowerCase() === trace?.realPath.toLowerCase() ? trace : other,
    );
  }

  /** A command may put a file below a path that seems absent, if another has created or kept the directory. */
  #mayHaveChildren(path: string): boolean {
    return [...(this.#changedChildren.get(path) ?? [])].some(
      (name) => this.mayExist(`${path}/${name}`) || this.#mayHaveChildren(`${path}/${name}`),
    );
  }

  #traceSegments(path: string, followsLink: boolean, linkTargets: string[]): LinkTrace[] {
    if (linkTargets.length > MAX_LINKS || this.disk.isExpired() || /^\/proc\/|\0.*\.\./.test(path)) return [];
    const [root = "", ...names] = path
      .replace(/^[a-z]:.*/is, (text) => text.replaceAll("\\", "/"))
      .split("/");
    const traces: LinkTrace[] = [];
    let current = root;
    for (const [index, name] of names.entries()) {
      if (name === "" || name === "." || name === "..") {
        if (name === "..") current = getParentPath(current) || root;
        continue;
      }
      const parent = current;
      current += `/${name}`;
      if (index === names.length - 1 && !followsLink) break;
      const entries = this.listEntries(current);
      for (const entry of entries.filter(isLinkEntry)) {
        const target =
          entry.type === "disk" ? this.disk.readLink(entry.path) : entry.type === "link" && entry.target;
        const rewritten = target && [toAbsolutePath(parent, target), ...names.slice(index + 1)].join("/");
        const rest = rewritten
          ? this.#traceSegments(rewritten, followsLink, [...linkTargets, rewritten])
          : [];
        if (rest.length === 0 || traces.push(...rest) > MAX_LINKS) return [];
      }
      if (
        entries.some(isLinkEntry) &&
        entries.every((entry) => isLinkEntry(entry) || entry.type === "absent")
      )
        return traces;
    }
    return [...traces, { realPath: current || "/", linkTargets }];
  }

  #traceOnDisk(path: string, followsLink: boolean): LinkTrace | undefined {
    const { disk } = this;
    if (/\/\.{0,2}$/.test(path) || !path.includes("/")) return disk.traceLinks(path);
    const directory = getParentPath(path) || "/";
    const isSibling = this.#parentTraces.has(directory);
    if (!isSibling) this.#parentTraces.set(directory, disk.traceLinks(directory));
    const parent = this.#parentTraces.get(directory);
    if (!parent) return undefined;
    const appendName = (prefix: string): string => `${prefix.replace(/\/$/, "")}/${getBaseName(path)}`;
    const trace = { realPath: appendName(parent.realPath), linkTargets: parent.linkTargets.map(appendName) };
    const kind = disk.getStatus(trace.realPath)?.kind;
    // A full trace also restores letter case, but is too slow for each of a glob's matches.
    return (kind === "link" ? followsLink : !kind || !isSibling) ? disk.traceLinks(path) : trace;
  }

  /** Lists the changes to `path` and its ancestors, the latest first. */
  #listChanges(path: string, endTime = Infinity): Change[] {
    const changes: Change[] = [];
    for (let current = path; this.#time > 0 && current !== ""; current = getParentPath(current))
      for (const change of this.#changes.get(current) ?? [])
        if (change.time < endTime && !change.cause.isVoid) changes.push(change);
    return changes.sort((a, b) => b.time - a.time);
  }

  #lookUp(path: string): Lookup {
    const lookup: Lookup = { entries: [], sourcePaths: new Set(), remainingCount: MAX_LOOKUP_CHANGES };
    const entries = this.#collectEntries(path, Infinity, lookup);
    lookup.entries =
      entries.length < 2
        ? entries
        : [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()];
    return lookup;
  }

  #collectEntries(path: string, endTime: number, lookup: Lookup): Entry[] {
    const entries: Entry[] = [];
    const laterEdits: Edit[] = [];
    const addEntry = (entry: Entry): void => void entries.push(...applyEdits(entry, laterEdits.toReversed()));
    lookup.sourcePaths.add(path);
    for (const { time, path: changedPath, mutation, cause } of this.#listChanges(path, endTime)) {
      const suffix = path.slice(changedPath.length);
      if (mutation.type === "edit") {
        laterEdits.push({
          text: mutation.appendedText,
          isCertain: cause.isCertain(),
          createsFile: suffix === "",
        });
        continue;
      }
      if (lookup.remainingCount-- < 0) return [...entries, { type: "unknown" }];
      if (mutation.type === "move" || mutation.type === "copy") {
        for (const entry of this.#collectEntries(mutation.source + suffix, time, lookup))
          addEntry(entry.type === "disk" && mutation.type === "copy" ? { ...entry, isCopy: true } : entry);
      } else addEntry(suffix === "" || mutation.type === "unknown" ? (mutation as Entry) : ABSENT);
      if (cause.isCertain()) return entries;
    }
    const kind = path.includes("\0") ? undefined : this.disk.getStatus(path || "/")?.kind;
    addEntry(kind ? { type: "disk", path, kind } : ABSENT);
    return entries;
  }
}

export function isDirectoryEntry(entry: Entry): boolean {
  return entry.type === "directory" || (entry.type === "disk" && entry.kind === "directory");
}

export function isLinkEntry(entry: Entry): boolean {
  return entry.type === "link" || (entry.type === "disk" && entry.kind === "link");
}

/** An uncertain edit makes the content unknown. Listing both outcomes would double the entries with each edit. */
function applyEdits(entry: Entry, edits: Edit[]): Entry[] {
  const listTexts = (start: number): (string | undefined)[] =>
    edits.slice(start).map(({ text, isCertain }) => (isCertain ? text : undefined));
  if (edits.length === 0) return [entry];
  if (entry.type !== "absent") return [{ ...entry, edits: [...(entry.edits ?? []), ...listTexts(0)] }];
  const index = edits.findIndex(({ createsFile }) => createsFile);
  if (index < 0) return [entry];
  const { text, isCertain } = edits[index]!;
  const file: Entry =
    index === edits.length - 1
      ? { type: "file", text }
      : { type: "file", text: isCertain ? text : undefined, edits: listTexts(index + 1) };
  return edits.some((edit) => edit.createsFile && edit.isCertain) ? [file] : [file, entry];
}

function compareNames(a: DirectoryEntry, b: DirectoryEntry): number {
  return a.name < b.name ? -1 : 1;
}
