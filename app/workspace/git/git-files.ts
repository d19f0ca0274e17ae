// Reads of git's own files. Git treats a missing file as empty, so one that cannot be read must not look missing.
import { InputError } from "../../text/errors.ts";
import type { Disk } from "../disk.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_LISTED_NAMES = 100_000;

/** Returns undefined if `path` is missing, a directory or the null device. Throws if it cannot be read. */
export function readBytes(disk: Disk, path: string, maxBytes = MAX_FILE_BYTES): Buffer | undefined {
  const result = disk.readUndigestedFile(path, maxBytes);
  if (result.status === "read")
    return Buffer.from(result.bytes.buffer, result.bytes.byteOffset, result.bytes.length);
  if (result.status === "missing" || path === "/dev/null" || disk.isDirectory(path)) return undefined;
  throw new InputError(`${path} cannot be read: ${result.status}`);
}

/** Like `readBytes`, decoded as UTF-8. */
export function readText(disk: Disk, path: string, maxBytes?: number): string | undefined {
  return readBytes(disk, path, maxBytes)?.toString();
}

/** Returns no names if `directory` is missing. Throws if it cannot be listed. */
export function listNames(disk: Disk, directory: string): string[] {
  const listing = disk.listDirectory(directory, MAX_LISTED_NAMES);
  if (listing?.isComplete) return listing.entries.map(({ name }) => name).sort();
  if (disk.isAbsent(directory)) return [];
  throw new InputError(`${directory} cannot be listed`);
}

/** Reads up to `length` bytes at `position`. Throws unless `path` is a readable regular file. */
export function readRange(disk: Disk, path: string, position: number, length: number): Buffer {
  const bytes = disk.readRange(path, position, length);
  if (!bytes) throw new InputError(`${path} cannot be read`);
  return bytes;
}
