// Reads of git's own files. They are not part of a card's digest, since git rewrites them on every `git status`.
import { InputError } from "../../text/errors.ts";
import type { GitFileReader } from "../../git/discovery.ts";
import type { Disk } from "../disk.ts";

const MAX_TEXT_BYTES = 16 * 1024 * 1024;

export function createGitFileReader(disk: Disk): GitFileReader {
  return {
    exists: (path) => disk.getStatus(disk.resolvePath(path) ?? "") !== undefined,
    read: (path) => readText(disk, path),
  };
}

export function readBytes(disk: Disk, path: string, maxBytes: number): Buffer | undefined {
  const result = disk.readUndigestedFile(path, maxBytes);
  if (result.status !== "read") return undefined;
  return Buffer.from(result.bytes.buffer, result.bytes.byteOffset, result.bytes.length);
}

export function readText(disk: Disk, path: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  return readBytes(disk, path, maxBytes)?.toString();
}

export function listNames(disk: Disk, directory: string): string[] {
  return (
    disk
      .listDirectory(directory, Infinity)
      ?.entries.map(({ name }) => name)
      .sort() ?? []
  );
}

/** Reads up to `length` bytes at `position`. Throws unless `path` is a readable regular file. */
export function readRange(disk: Disk, path: string, position: number, length: number): Buffer {
  const bytes = disk.readRange(path, position, length);
  if (!bytes) throw new InputError(`${path} cannot be read`);
  return bytes;
}
