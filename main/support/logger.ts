import { type DisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { redactForStorage } from "../../app/inspect/storage.ts";

export type LogScope =
  "analysis" | "chat" | "hooks" | "process" | "server" | "snapshots" | "store" | "window";

export interface ScopedLogger {
  warn: (message: DisplayText) => void;
  error: (message: DisplayText) => void;
}

export interface Logger {
  createScope: (scope: LogScope) => ScopedLogger;
}

/** Converts a thrown value to display text: its stack trace, with secrets masked and hidden characters escaped. */
export function redactError(error: unknown): DisplayText {
  if (error instanceof Error) return redactForStorage(String(error.stack ?? error.message));
  if (typeof error === "string") return redactForStorage(error);
  return formatDisplayText`Non-error value of type ${redactForStorage(typeof error)}`;
}
