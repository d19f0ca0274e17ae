import type { Disk } from "../workspace/disk.ts";
import type { ReadOnlyInvocation } from "./read-only-invocation.ts";
import type { ResolvedCommand } from "./resolved-commands.ts";

/** A check that takes longer fails, and the command needs manual approval. */
const CHECK_TIMEOUT_MS = 280;

/** The inputs of a proof that a read-only command prints no protected file. */
export interface ReadCheck {
  invocation: ReadOnlyInvocation;
  /** Its `cwd` is the directory in which the program reads, after any `git -C`. */
  command: ResolvedCommand;
  /** Whether the content of the file at an absolute path must not be printed. */
  isProtected: (path: string) => boolean;
  isExpired: () => boolean;
}

/** Returns a function that returns true once `CHECK_TIMEOUT_MS` has elapsed, or `disk` has timed out. */
export function startCheckTimer(disk: Disk): () => boolean {
  const deadline = disk.getTime() + CHECK_TIMEOUT_MS;
  return () => disk.getTime() > deadline || disk.isExpired();
}
