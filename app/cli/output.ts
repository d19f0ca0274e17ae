import { fstatSync, writeSync } from "node:fs";
import { isSystemError } from "../text/errors.ts";

const STDOUT_DESCRIPTOR = 1;

/** Avoids creating `process.stdout` for a pipe or file, which takes milliseconds. */
export function isTerminalOutput(): boolean {
  return fstatSync(STDOUT_DESCRIPTOR).isCharacterDevice() && process.stdout.isTTY;
}

/** Writes a command's only output. `process.stdout` takes what one synchronous write does not, and reports any error. */
export function writeOnlyOutput(text: string | Uint8Array): void {
  const bytes = Buffer.from(text);
  const writtenCount = isTerminalOutput() ? 0 : tryWrite(bytes);
  if (writtenCount < bytes.length) writeOutput(bytes.subarray(writtenCount));
}

/** Returns the number of bytes written. */
function tryWrite(bytes: Buffer): number {
  try {
    return writeSync(STDOUT_DESCRIPTOR, bytes);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return 0;
  }
}

/** Writes to standard output. A reader that stops early, as `head` does, is no error. */
export function writeOutput(text: string | Uint8Array): void {
  if (process.stdout.listenerCount("error") === 0) {
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
      process.exit();
    });
  }
  process.stdout.write(text);
}

export function ensureTrailingNewline(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`;
}
