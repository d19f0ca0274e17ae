import { EventEmitter } from "node:events";
import { type DisplayText, toDisplayText } from "../../app/display/display-text.ts";
import type { Store } from "./store.ts";

/** SQLite has no notification for the end of another connection's transaction. */
const RETRY_DELAY_MS = 1000;
const BLOCKED = toDisplayText(
  "Removed history is not yet erased from the disk, because another program is reading plainsight.db. Plainsight erases it as soon as that program has finished.",
);

/** Removes the content of deleted rows from the database file and the WAL, where an open reader retains it. */
export class Erasure extends EventEmitter<{ problem: [] }> {
  problem: DisplayText | undefined;
  readonly #store: Store;
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(store: Store) {
    super();
    this.#store = store;
  }

  /** Truncates the WAL, retrying while a reader blocks it. With `reportBlocked`, `problem` is set until it succeeds. */
  eraseDeletedRows(reportBlocked: boolean): void {
    clearTimeout(this.#retryTimer);
    const isErased = this.#store.read((database) => database.checkpoint(0));
    if (isErased === false || (!isErased && this.problem))
      this.#retryTimer = setTimeout(() => this.eraseDeletedRows(false), RETRY_DELAY_MS).unref();
    if (isErased) this.#setProblem(undefined);
    else if (isErased === false && reportBlocked) this.#setProblem(BLOCKED);
  }

  #setProblem(problem: DisplayText | undefined): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.emit("problem");
  }
}
