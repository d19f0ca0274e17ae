import { type FSWatcher, watch } from "node:fs";
import { ensurePrivateDirectory } from "../app/platform/privacy.ts";

/** Lets a recursive delete finish before files are recreated. */
const REPAIR_DELAY_MS = 300;
const RETRY_DELAY_MS = 1000;
/** In-place writes to other files, such as the WAL, need no repair. */
const KEY_FILE_NAME = "rule.key";

/**
 * Calls `repair` after an entry of `directory` is created, deleted or renamed, first recreating `directory` if it is
 * missing. A failed repair is retried, and `onError` receives the first error of a series. Returns a stop function.
 */
export function watchDirectory(
  directory: string,
  repair: () => Promise<void>,
  onError: (error: Error) => void,
): () => void {
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isFailing = false;
  let isStopped = false;

  function scheduleRepair(delayMs: number): void {
    if (!isStopped) timer ??= setTimeout(() => void runRepair(), delayMs);
  }

  /** A watcher is bound to an inode, so it is replaced in case the directory was. */
  function replaceWatcher(): void {
    watcher?.close();
    watcher = watch(directory, (eventType, name) => {
      if (eventType === "rename" || name === KEY_FILE_NAME) scheduleRepair(REPAIR_DELAY_MS);
    });
    watcher.on("error", () => scheduleRepair(REPAIR_DELAY_MS));
  }

  async function runRepair(): Promise<void> {
    timer = undefined;
    try {
      watcher?.close();
      ensurePrivateDirectory(directory);
      try {
        replaceWatcher();
      } finally {
        // Repair even if the inotify limit is reached.
        await repair();
      }
      isFailing = false;
    } catch (error) {
      if (!isFailing) onError(error as Error);
      isFailing = true;
      scheduleRepair(RETRY_DELAY_MS);
    }
  }

  void runRepair();
  return () => {
    isStopped = true;
    clearTimeout(timer);
    watcher?.close();
  };
}
