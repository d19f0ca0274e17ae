import type { ChangeLog } from "./change-log.ts";
import type { RepositoryLookup } from "./git/repository.ts";
import type { ReadSet } from "./read-set.ts";

export interface FileStatus {
  /** `other` is a FIFO, a socket or a device. */
  kind: "file" | "directory" | "link" | "other";
  /** Zero for a directory, as are `modifiedAt`, `changedAt` and `inode`. */
  size: number;
  /** The birth time in milliseconds, or zero if the file system does not record it. */
  createdAt: number;
  modifiedAt: number;
  changedAt: number;
  inode: number;
  isExecutable: boolean;
  /** Whether any later write is certain to change this status, so that it can be the key of a cache. */
  isSettled: boolean;
}

export interface DirectoryEntry {
  name: string;
  kind: "file" | "directory" | "link";
}

export interface DirectoryListing {
  entries: DirectoryEntry[];
  isComplete: boolean;
}

export interface LinkTrace {
  realPath: string;
  /** What the path becomes as each of its links is replaced by its target. Empty if it has no link. */
  linkTargets: string[];
}

export type FileReadResult =
  | { status: "read"; bytes: Uint8Array }
  | { status: "too-large"; size: number }
  | { status: "missing" | "not-regular" | "unreadable" | "timeout" };

/**
 * Read-only access to the disk, bounded in size and time. Paths are absolute. No method throws or starts a program.
 * A status is read once and then remembered, so a disk serves one job.
 */
export interface Disk {
  /** Returns `path` with its links resolved, whether or not it exists. Returns undefined for a link loop or a relative path. */
  resolvePath(path: string): string | undefined;
  /** Like `resolvePath`, with every intermediate result. */
  traceLinks(path: string): LinkTrace | undefined;
  /** Returns the repository that contains the real path `directory`. `home` locates the user's git settings. */
  findRepository(directory: string, home: string): RepositoryLookup;
  /** Does not follow a link in the last segment. Returns undefined if `path` does not exist or cannot be examined. */
  getStatus(path: string): FileStatus | undefined;
  /** Whether `path` certainly does not exist. Does not follow a link in the last segment. */
  isAbsent(path: string): boolean;
  /** Follows links. */
  exists(path: string): boolean;
  /** Follows links. */
  isDirectory(path: string): boolean;
  /** Returns the target of the link `path` as it is written, or undefined if that cannot be read. */
  readLink(path: string): string | undefined;
  /** Follows links. The content becomes part of the digest that tells whether a card is still current. */
  readFile(path: string, maxBytes: number): FileReadResult;
  /** Like `readFile`, for a file that may change while a card stays the same, as git's own files do. It has no timeout. */
  readUndigestedFile(path: string, maxBytes: number): FileReadResult;
  /** Decodes the result of `readUndigestedFile` as UTF-8. Returns undefined if it fails, or exceeds 8 MiB. */
  readText(path: string): string | undefined;
  /** Returns up to `length` bytes at `position`, or undefined unless `path` leads to a readable regular file. */
  readRange(path: string, position: number, length: number): Buffer | undefined;
  /** Returns one character for each of the first `length` bytes, or undefined unless `path` is a regular file. */
  readStart(path: string, length: number): string | undefined;
  /** Returns up to `maxEntries` entries, or undefined unless `path` is a readable directory. */
  listDirectory(path: string, maxEntries: number): DirectoryListing | undefined;
  /** Whether the time for this request is over. A loop over many files must stop, and report that it did. */
  isExpired(): boolean;
  /** Returns the milliseconds on the monotonic clock that `isExpired` reads, for a shorter deadline. */
  getTime(): number;
  /** Returns a hash of every result of `readFile` so far. */
  getDigest(): string;
  /** Returns everything that was examined so far, for `areReadsCurrent`. */
  getReads(): ReadSet;
}

/** The surroundings of a local request. A remote request has none. */
export interface RequestWorkspace {
  disk: Disk;
  /** The request's absolute working directory. */
  cwd: string;
  home: string;
  /** The real paths that earlier requests of the same agent session created, and that only agents' calls have changed. */
  sessionPaths: Pick<ReadonlySet<string>, "has">;
  /** If it is set, the assessment adds to it. */
  changeLog?: ChangeLog;
  /** What git stages is left unknown. Listing it examines the whole working tree, and only an allow rule needs it. */
  skipsStaging?: boolean;
}
