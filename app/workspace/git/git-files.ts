// Reads of git's own files. They are not part of a card's digest, since git rewrites them on every `git status`.
import { closeSync, constants, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { InputError, tryRead } from "../../text/errors.ts";
import { normalizeSeparators, resolveRealPath } from "../real-path.ts";
import { readRegularFile } from "../regular-file.ts";
import type { GitFileReader } from "../../git/discovery.ts";

const MAX_TEXT_BYTES = 16 * 1024 * 1024;

export const GIT_FILE_READER: GitFileReader = {
  exists: (path) => existsSync(resolveGitPath(path) ?? ""),
  read: readText,
};

/** A repository chooses these paths, so they go through `resolveRealPath`, which rejects UNC paths. */
export function resolveGitPath(path: string): string | undefined {
  const realPath = tryRead(() => resolveRealPath(path, path));
  return realPath && normalizeSeparators(realPath);
}

export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  const result = tryRead(() => readRegularFile(resolveGitPath(path) ?? "", maxBytes));
  if (result?.status !== "read") return undefined;
  return Buffer.from(result.bytes.buffer, result.bytes.byteOffset, result.bytes.length);
}

export function readText(path: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  return readBytes(path, maxBytes)?.toString();
}

export function listNames(directory: string): string[] {
  return tryRead(() => readdirSync(resolveGitPath(directory) ?? "").sort()) ?? [];
}

/** Reads up to `length` bytes at `position`. Throws unless `path` is a regular file. */
export function readRange(path: string, position: number, length: number): Buffer {
  if (!statSync(path).isFile()) throw new InputError("path is not a regular file");
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}
