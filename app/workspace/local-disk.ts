import { createHash } from "node:crypto";
import { lstatSync, opendirSync, readlinkSync } from "node:fs";
import { tryRead } from "../text/errors.ts";
import type { Disk, FileReadResult, FileStatus } from "./disk.ts";
import { toDirectoryEntry } from "./file-system.ts";
import { normalizeSeparators, resolveRealPath } from "./real-path.ts";
import { readRange } from "./git/git-files.ts";
import { createRepositoryFinder } from "./git/local-repository.ts";
import { readRegularFile } from "./regular-file.ts";

export interface LocalDisk extends Disk {
  /** Returns a hash of every result of `readFile` so far. */
  getDigest(): string;
}

/** Opens the real file system for one request. After `timeoutMs`, every read fails. */
export function openLocalDisk(timeoutMs: number): LocalDisk {
  const deadline = performance.now() + timeoutMs;
  const hash = createHash("sha256");
  const isExpired = (): boolean => performance.now() > deadline;
  const linkCache = new Map<string, boolean>();
  const realPaths = new Map<string, string | undefined>();
  const resolvePath = (path: string): string | undefined => {
    if (!realPaths.has(path)) {
      const realPath = tryRead(() => resolveRealPath(path, path, { linkCache }));
      realPaths.set(path, realPath && normalizeSeparators(realPath));
    }
    return realPaths.get(path);
  };
  return {
    isExpired,
    resolvePath,
    traceLinks: (path) =>
      tryRead(() => {
        const linkTargets: string[] = [];
        const onLink = (target: string): void => void linkTargets.push(normalizeSeparators(target));
        const realPath = resolveRealPath(path, path, { onLink, linkCache });
        return realPath === undefined ? undefined : { realPath: normalizeSeparators(realPath), linkTargets };
      }),
    findRepository: createRepositoryFinder(isExpired),
    getStatus: (path) => tryRead(() => readStatus(path)),
    readLink: (path) => tryRead(() => normalizeSeparators(readlinkSync(path))),
    readFile(path, maxBytes) {
      const realPath = resolvePath(path);
      const result: FileReadResult = isExpired()
        ? { status: "timeout" }
        : (tryRead(() => (realPath ? readRegularFile(realPath, maxBytes) : undefined)) ?? {
            status: "unreadable",
          });
      hash.update(JSON.stringify([realPath, result.status, "bytes" in result && result.bytes.length]));
      if (result.status === "read") hash.update(result.bytes);
      return result;
    },
    readStart: (path, length) =>
      tryRead(() =>
        readStatus(path)?.kind === "file" ? readRange(path, 0, length).toString("latin1") : undefined,
      ),
    listDirectory: (path, maxEntries) =>
      isExpired() ? undefined : tryRead(() => readEntries(path, maxEntries)),
    getDigest: () => hash.copy().digest("hex"),
  };
}

function readStatus(path: string): FileStatus | undefined {
  // Calling `lstat` on a UNC path would contact its host.
  const stats =
    /^[\\/]{2}/.test(path) && process.platform === "win32"
      ? undefined
      : lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const kind = stats.isFile()
    ? "file"
    : stats.isDirectory()
      ? "directory"
      : stats.isSymbolicLink()
        ? "link"
        : "other";
  return { kind, size: stats.size, createdAt: stats.birthtimeMs };
}

function readEntries(path: string, maxEntries: number): ReturnType<Disk["listDirectory"]> {
  const directory = opendirSync(path, { bufferSize: 512 });
  try {
    const entries = [];
    for (let entry; (entry = directory.readSync());) {
      if (entries.length === maxEntries) return { entries, isComplete: false };
      entries.push(toDirectoryEntry(entry));
    }
    return { entries, isComplete: true };
  } finally {
    directory.closeSync();
  }
}
