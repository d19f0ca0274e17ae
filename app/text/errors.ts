// The errors that a `catch` may expect. Any other is a bug of ours, and must reach a boundary that logs it.

/** A file, or other data from outside, is invalid, unsupported or over a limit. */
export class InputError extends Error {}

/** Whether `error` has one of `codes`, as Node's errors do. */
export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(getErrorCode(error));
}

/** Whether the operating system reported `error`, such as `ENOENT`. Node's own `ERR_` codes do not count. */
export function isSystemError(error: unknown): error is Error & { code: string } {
  return /^(?:E[A-Z\d]+|EAI_\w+|UNKNOWN)$/.test(getErrorCode(error));
}

/** Whether `error` is due to a file's path, state or content. Damaged binary data has offsets that are out of range. */
export function isReadError(error: unknown): error is Error {
  return (
    error instanceof InputError ||
    error instanceof RangeError ||
    isSystemError(error) ||
    // A path with a NUL character, a file too long for a string, and zlib's errors.
    /^(?:ERR_INVALID_ARG_VALUE|ERR_STRING_TOO_LONG|Z_\w+)$/.test(getErrorCode(error))
  );
}

/** Returns the result of `read`, or undefined if it throws an error that `isReadError` accepts. */
export function tryRead<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!isReadError(error)) throw error;
    return undefined;
  }
}

/** Returns undefined if `text` is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

function getErrorCode(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : "";
}

/** For the `catch` of an asynchronous read. Rethrows an `error` that is not a read error. */
export function ignoreReadError(error: unknown): undefined {
  if (!isReadError(error)) throw error;
}
