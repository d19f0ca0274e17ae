import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasErrorCode, InputError, isReadError, isSystemError } from "../../text/errors.ts";

/** Keeps a byte-order mark in the text, and refuses bytes that would not survive being written back. */
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Runs `operation`, and prefixes the message of an error that is due to the file with `path`. */
export function withFileErrorContext<Result>(path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    if (!isReadError(cause)) throw cause;
    const { message, syscall } = cause as NodeJS.ErrnoException;
    throw new InputError(`${path} ${syscall ? `cannot be used (${message.split(",")[0]})` : message}.`, {
      cause,
    });
  }
}

export function readSettings(path: string): string | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  if (!existsSync(path)) throw new InputError("is a link to a file that does not exist");
  if (!statSync(path).isFile()) throw new InputError("is not a file");
  const bytes = readFileSync(path);
  try {
    if (!bytes.includes(0)) return utf8.decode(bytes);
  } catch (error) {
    if (!hasErrorCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
  }
  throw new InputError("is not UTF-8 text; save it as UTF-8");
}

/** Returns the ancestors of `path` that do not exist yet, innermost first. */
export function listMissingDirectories(path: string): string[] {
  const directory = dirname(path);
  return existsSync(directory) ? [] : [directory, ...listMissingDirectories(directory)];
}

/** Throws unless `path` is writable. An atomic write would replace even a read-only file. */
export function assertWritable(path: string): void {
  const exists = existsSync(path);
  if (exists && !(statSync(path).mode & 0o200)) throw new InputError("is read-only; make it writable first");
  accessSync(
    dirname(exists ? realpathSync(path) : (listMissingDirectories(path).at(-1) ?? path)),
    constants.W_OK,
  );
}

/** Atomic. Follows a symbolic link, and keeps the mode and owner. */
export function writeSettings(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text);
}

export function deleteSettings(path: string): void {
  rmSync(path);
  if (path.endsWith(".py")) rmSync(join(dirname(path), "__pycache__"), { recursive: true, force: true });
}

export function removeEmptyDirectory(directory: string): void {
  try {
    rmdirSync(directory);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    // The directory is not empty.
  }
}
