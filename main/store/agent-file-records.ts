import { MAX_SNAPSHOT_FILES } from "../../app/assessment/copy-plan.ts";
import type { Store } from "./store.ts";

/** The status key of each file that agents made, as keyed hashes. Only the last `MAX_SNAPSHOT_FILES` writes are kept. */
export class AgentFileRecords {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Whether each of `paths` is on record, and with `statusKeys`, in that status. False if the store cannot be read. */
  hasFiles(paths: readonly string[], statusKeys?: ReadonlyMap<string, string>): boolean {
    const hasAll = this.#store.read((database) =>
      paths.every((path) => {
        const status = database.queryValue("SELECT status FROM agentFiles WHERE path = ?", this.#hash(path));
        return status !== undefined && (!statusKeys || status === this.#hash(path, statusKeys.get(path)));
      }),
    );
    return hasAll === true;
  }

  saveFiles(statusKeys: ReadonlyMap<string, string>): void {
    this.#store.write((database) => {
      for (const [path, statusKey] of statusKeys)
        database.run(
          "INSERT OR REPLACE INTO agentFiles (path, status) VALUES (?, ?)",
          this.#hash(path),
          this.#hash(path, statusKey),
        );
      database.run(
        "DELETE FROM agentFiles WHERE id <= (SELECT max(id) FROM agentFiles) - ?",
        MAX_SNAPSHOT_FILES,
      );
    });
  }

  #hash(path: string, statusKey?: string): string {
    return this.#store.computeKeyedHash(["agent-file", path, statusKey]);
  }
}
