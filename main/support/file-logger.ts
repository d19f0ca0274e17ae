import { closeSync, fchmodSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { DisplayText } from "../../app/display/display-text.ts";
import { truncateDisplayText } from "../../app/display/preview.ts";
import { escapeLineBreaks } from "../../app/display/sanitize.ts";
import { ensurePrivateDirectory } from "../../app/platform/privacy.ts";
import type { Logger, LogScope, ScopedLogger } from "./logger.ts";

/** A file that exceeds this size is renamed to `NAME.old.log`, replacing the previous one. */
export const MAX_LOG_BYTES = 1024 * 1024;
const MAX_MESSAGE_LENGTH = 4000;
const FILE_MODE = 0o600;

type LineWriter = (line: string) => void;

/** Appends one line for each entry to a private, size-limited file. The first entry loads electron-log. */
export class FileLogger implements Logger {
  readonly #path: string;
  #writer: Promise<LineWriter> | undefined;
  #lastWrite: Promise<void> = Promise.resolve();

  constructor(path: string) {
    this.#path = path;
  }

  createScope(scope: LogScope): ScopedLogger {
    return {
      warn: (message) => this.#writeEntry("warn", scope, message),
      error: (message) => this.#writeEntry("error", scope, message),
    };
  }

  /** Resolves when every earlier entry is written or has failed. */
  flushEntries(): Promise<void> {
    return this.#lastWrite;
  }

  #writeEntry(level: keyof ScopedLogger, scope: LogScope, message: DisplayText): void {
    const text = truncateDisplayText(escapeLineBreaks(message), MAX_MESSAGE_LENGTH);
    const line = `${new Date().toISOString()} ${level} [${scope}] ${text}`;
    this.#writer ??= createLineWriter(this.#path);
    // A rejection would be logged as an uncaught exception, and fail again.
    this.#lastWrite = this.#writer.then((writeLine) => writeLine(line)).catch(() => {});
  }
}

async function createLineWriter(path: string): Promise<LineWriter> {
  const { default: electronLog } = await import("electron-log/node");
  const { transports } = electronLog.create({ logId: path });
  // The file transport reports its own errors through the console transport, whatever that one's level.
  transports.console.writeFn = () => {};
  transports.file.setAppName("Plainsight");
  transports.file.resolvePathFn = () => path;
  transports.file.maxSize = MAX_LOG_BYTES;
  transports.file.writeOptions = { flag: "a", mode: FILE_MODE, encoding: "utf8" };
  // The default transforms interpret `%c` and `{…}` in the text.
  transports.file.transforms = [({ data }) => data[0]];
  return (line) => {
    ensurePrivateFile(path);
    // Calling the file transport directly bypasses the console, IPC and remote transports.
    transports.file({ data: [line], date: new Date(), level: "error" });
  };
}

/** electron-log applies the mode only to a file that it creates, and would create a world-readable directory. */
function ensurePrivateFile(path: string): void {
  ensurePrivateDirectory(dirname(path));
  const descriptor = openSync(path, "a", FILE_MODE);
  try {
    fchmodSync(descriptor, FILE_MODE);
  } finally {
    closeSync(descriptor);
  }
}
