import { createHash } from "node:crypto";
import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  opendirSync,
  openSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { hasErrorCode, InputError, isReadError } from "../text/errors.ts";
import type { DirectoryListing, Disk, FileReadResult, FileStatus, LinkTrace } from "./disk.ts";
import { createRepositoryFinder } from "./git/local-repository.ts";
import { type ReadSet, ReadRecorder } from "./read-set.ts";
import { normalizeSeparators, traceLinks } from "./real-path.ts";

/** Opens the real file system for one request. After `timeoutMs`, every read fails. */
export function openLocalDisk(timeoutMs: number): Disk {
  return new LocalDisk(timeoutMs);
}

class LocalDisk implements Disk {
  readonly findRepository = createRepositoryFinder(this);
  readonly #deadline: number;
  readonly #hash = createHash("sha256");
  readonly #recorder = new ReadRecorder();
  readonly #traces = new Map<string, LinkTrace | undefined>();

  constructor(timeoutMs: number) {
    this.#deadline = performance.now() + timeoutMs;
  }

  isExpired(): boolean {
    const isExpired = performance.now() > this.#deadline;
    if (isExpired) this.#recorder.markUnverifiable();
    return isExpired;
  }

  getDigest(): string {
    return this.#hash.copy().digest("hex");
  }

  getReads(): ReadSet {
    return this.#recorder.getReads();
  }

  resolvePath(path: string): string | undefined {
    return this.traceLinks(path)?.realPath;
  }

  traceLinks(path: string): LinkTrace | undefined {
    if (!this.#traces.has(path))
      this.#traces.set(
        path,
        this.#tryRead(() => this.#traceLinks(path)),
      );
    return this.#traces.get(path);
  }

  getStatus(path: string): FileStatus | undefined {
    const stats = this.#recorder.readStats(path, false);
    if (typeof stats === "string") return undefined;
    const kind = getKind(stats);
    // A directory's size and times change with its entries, on which only a listing depends.
    if (kind === "directory") return { ...DIRECTORY_STATUS, createdAt: stats.birthtimeMs };
    this.#recorder.readStats(path, true);
    return {
      kind,
      size: stats.size,
      createdAt: stats.birthtimeMs,
      modifiedAt: stats.mtimeMs,
      changedAt: stats.ctimeMs,
      inode: stats.ino,
      isExecutable: (stats.mode & constants.S_IXUSR) !== 0,
      isSettled: this.#recorder.isSettled(stats),
    };
  }

  isAbsent(path: string): boolean {
    return this.#recorder.readStats(path, false) === "absent";
  }

  readLink(path: string): string | undefined {
    if (this.getStatus(path)?.kind !== "link") return undefined;
    return this.#tryRead(() => normalizeSeparators(readlinkSync(path)));
  }

  readFile(path: string, maxBytes: number): FileReadResult {
    const result = this.readUndigestedFile(path, maxBytes);
    const realPath = this.resolvePath(path);
    this.#hash.update(JSON.stringify([realPath, result.status, "bytes" in result && result.bytes.length]));
    if (result.status === "read") this.#hash.update(result.bytes);
    return result;
  }

  readUndigestedFile(path: string, maxBytes: number): FileReadResult {
    if (this.isExpired()) return { status: "timeout" };
    const realPath = this.resolvePath(path);
    const status = realPath === undefined ? undefined : this.getStatus(realPath);
    if (!status) return { status: realPath && this.isAbsent(realPath) ? "missing" : "unreadable" };
    if (status.kind !== "file") return { status: "not-regular" };
    if (status.size > maxBytes) return { status: "too-large", size: status.size };
    // The extra byte reveals a file that has grown since its status was read.
    const bytes = this.readRange(path, 0, status.size + 1);
    return bytes?.length === status.size ? { status: "read", bytes } : { status: "unreadable" };
  }

  readRange(path: string, position: number, length: number): Buffer | undefined {
    const realPath = this.resolvePath(path);
    // Opening a device can have side effects, so the type is checked before opening too.
    if (realPath === undefined || this.getStatus(realPath)?.kind !== "file") return undefined;
    return this.#tryRead(() => {
      const descriptor = openSync(realPath, constants.O_RDONLY | constants.O_NONBLOCK);
      try {
        if (!fstatSync(descriptor).isFile()) return undefined;
        const bytes = Buffer.allocUnsafeSlow(length);
        return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
      } finally {
        closeSync(descriptor);
      }
    });
  }

  readStart(path: string, length: number): string | undefined {
    return this.readRange(path, 0, length)?.toString("latin1");
  }

  listDirectory(path: string, maxEntries: number): DirectoryListing | undefined {
    const realPath = this.isExpired() ? undefined : this.resolvePath(path);
    if (realPath === undefined) return undefined;
    const stats = this.#recorder.readStats(realPath, true);
    if (typeof stats === "string" || !stats.isDirectory()) return undefined;
    return this.#tryRead(() => readEntries(realPath, maxEntries));
  }

  #traceLinks(path: string): LinkTrace | undefined {
    const trace = traceLinks(path, (segmentPath) => {
      const stats = this.#recorder.readStats(segmentPath, false);
      if (stats === "unreadable") throw new InputError(`${segmentPath} cannot be examined`);
      if (stats === "absent" || !stats.isSymbolicLink()) return undefined;
      this.#recorder.readStats(segmentPath, true);
      return readlinkSync(segmentPath);
    });
    if (!trace || this.isAbsent(trace.realPath)) return trace;
    // `realpathSync.native` restores the letter case on a case-insensitive file system.
    return { ...trace, realPath: normalizeSeparators(realpathSync.native(trace.realPath)) };
  }

  #tryRead<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!isReadError(error)) throw error;
      // Stat data tells when a permission changes, but not when a failure such as `EMFILE` ends.
      if (!(error instanceof InputError) && !hasErrorCode(error, "EACCES")) this.#recorder.markUnverifiable();
      return undefined;
    }
  }
}

const DIRECTORY_STATUS = {
  kind: "directory",
  size: 0,
  modifiedAt: 0,
  changedAt: 0,
  inode: 0,
  isExecutable: false,
  isSettled: false,
} as const;

function getKind(entry: Stats | Dirent): FileStatus["kind"] {
  return entry.isFile()
    ? "file"
    : entry.isDirectory()
      ? "directory"
      : entry.isSymbolicLink()
        ? "link"
        : "other";
}

function readEntries(path: string, maxEntries: number): DirectoryListing {
  const directory = opendirSync(path, { bufferSize: 512 });
  try {
    const entries: DirectoryListing["entries"] = [];
    for (let entry; (entry = directory.readSync());) {
      if (entries.length === maxEntries) return { entries, isComplete: false };
      const kind = getKind(entry);
      entries.push({ name: entry.name, kind: kind === "other" ? "file" : kind });
    }
    return { entries, isComplete: true };
  } finally {
    directory.closeSync();
  }
}
