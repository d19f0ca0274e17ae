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
import { createRepositoryFinder } from "./git/repository.ts";
import { ReadRecorder, type StatResult } from "./read-set.ts";
import { normalizeSeparators, traceLinks } from "./real-path.ts";

const DEFAULT_TIMEOUT_MS = 3000;
const MAX_TEXT_BYTES = 8 * 1024 * 1024;
const DIRECTORY_STATUS = {
  kind: "directory",
  size: 0,
  modifiedAt: 0,
  changedAt: 0,
  inode: 0,
  isExecutable: false,
  isSettled: false,
} as const;

/** Opens the real file system for one request. After `timeoutMs`, `readFile`, `listDirectory` and reads of git's objects fail. */
export function openLocalDisk(
  timeoutMs = DEFAULT_TIMEOUT_MS,
  getTime = (): number => performance.now(),
): Disk {
  const deadline = getTime() + timeoutMs;
  const hash = createHash("sha256");
  const recorder = new ReadRecorder();
  const traces = new Map<string, LinkTrace | undefined>();
  const readTargetStats = (path: string): StatResult => {
    const realPath = disk.resolvePath(path);
    return realPath === undefined ? "unreadable" : recorder.readStats(realPath, false);
  };
  const disk: Disk = {
    findRepository: (directory, home) => findRepository(directory, home),
    getTime,
    isExpired() {
      const isExpired = getTime() > deadline;
      if (isExpired) recorder.markUnverifiable();
      return isExpired;
    },
    getDigest() {
      return hash.copy().digest("hex");
    },
    getReads() {
      return recorder.getReads();
    },
    resolvePath(path) {
      return disk.traceLinks(path)?.realPath;
    },
    traceLinks(path) {
      if (!traces.has(path))
        traces.set(
          path,
          tryRecordedRead(recorder, () => traceRecordedLinks(recorder, path)),
        );
      return traces.get(path);
    },
    getStatus(path) {
      const stats = recorder.readStats(path, false);
      if (typeof stats === "string") return undefined;
      const kind = getKind(stats);
      // A directory's size and times change with its entries, on which only a listing depends.
      if (kind === "directory") return { ...DIRECTORY_STATUS, createdAt: stats.birthtimeMs };
      recorder.readStats(path, true);
      return {
        kind,
        size: stats.size,
        createdAt: stats.birthtimeMs,
        modifiedAt: stats.mtimeMs,
        changedAt: stats.ctimeMs,
        inode: stats.ino,
        isExecutable: (stats.mode & constants.S_IXUSR) !== 0,
        isSettled: recorder.isSettled(stats),
      };
    },
    isAbsent(path) {
      return recorder.readStats(path, false) === "absent";
    },
    exists: (path) => typeof readTargetStats(path) !== "string",
    isDirectory(path) {
      const stats = readTargetStats(path);
      return typeof stats !== "string" && stats.isDirectory();
    },
    readLink(path) {
      if (disk.getStatus(path)?.kind !== "link") return undefined;
      return tryRecordedRead(recorder, () => normalizeSeparators(readlinkSync(path)));
    },
    readFile(path, maxBytes) {
      const result: FileReadResult = disk.isExpired()
        ? { status: "timeout" }
        : disk.readUndigestedFile(path, maxBytes);
      const realPath = disk.resolvePath(path);
      hash.update(JSON.stringify([realPath, result.status, "bytes" in result && result.bytes.length]));
      if (result.status === "read") hash.update(result.bytes);
      return result;
    },
    readUndigestedFile(path, maxBytes) {
      const realPath = disk.resolvePath(path);
      const status = realPath === undefined ? undefined : disk.getStatus(realPath);
      if (!status) return { status: realPath && disk.isAbsent(realPath) ? "missing" : "unreadable" };
      if (status.kind !== "file") return { status: "not-regular" };
      if (status.size > maxBytes) return { status: "too-large", size: status.size };
      // The extra byte reveals a file that has grown since its status was read.
      const bytes = disk.readRange(path, 0, status.size + 1);
      return bytes?.length === status.size ? { status: "read", bytes } : { status: "unreadable" };
    },
    readText(path) {
      const result = disk.readUndigestedFile(path, MAX_TEXT_BYTES);
      return result.status === "read" ? Buffer.from(result.bytes).toString() : undefined;
    },
    readRange(path, position, length) {
      const realPath = disk.resolvePath(path);
      // Opening a device can have side effects, so the type is checked before opening too.
      if (realPath === undefined || disk.getStatus(realPath)?.kind !== "file") return undefined;
      return tryRecordedRead(recorder, () => {
        const descriptor = openSync(realPath, constants.O_RDONLY | constants.O_NONBLOCK);
        try {
          if (!fstatSync(descriptor).isFile()) return undefined;
          const bytes = Buffer.allocUnsafeSlow(length);
          return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
        } finally {
          closeSync(descriptor);
        }
      });
    },
    readStart(path, length) {
      return disk.readRange(path, 0, length)?.toString("latin1");
    },
    listDirectory(path, maxEntries) {
      const realPath = disk.isExpired() ? undefined : disk.resolvePath(path);
      if (realPath === undefined) return undefined;
      const stats = recorder.readStats(realPath, true);
      if (typeof stats === "string" || !stats.isDirectory()) return undefined;
      return tryRecordedRead(recorder, () => readEntries(realPath, maxEntries));
    },
  };
  const findRepository = createRepositoryFinder(disk);
  return disk;
}

function traceRecordedLinks(recorder: ReadRecorder, path: string): LinkTrace | undefined {
  const trace = traceLinks(path, (segmentPath) => {
    const stats = recorder.readStats(segmentPath, false);
    if (stats === "unreadable") throw new InputError(`${segmentPath} cannot be examined`);
    if (stats === "absent" || !stats.isSymbolicLink()) return undefined;
    recorder.readStats(segmentPath, true);
    return readlinkSync(segmentPath);
  });
  if (!trace || recorder.readStats(trace.realPath, false) === "absent") return trace;
  // `realpathSync.native` restores the letter case on a case-insensitive file system.
  return { ...trace, realPath: normalizeSeparators(realpathSync.native(trace.realPath)) };
}

function tryRecordedRead<Result>(recorder: ReadRecorder, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!isReadError(error)) throw error;
    // Stat data tells when a permission changes, but not when a failure such as `EMFILE` ends.
    if (!(error instanceof InputError) && !hasErrorCode(error, "EACCES")) recorder.markUnverifiable();
    return undefined;
  }
}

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
