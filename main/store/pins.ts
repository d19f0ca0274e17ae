import { ABSENT_DIGEST } from "../../app/protocol/limits.ts";
import type { Pin } from "../../app/protocol/request-facts.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

/** The approved states of one project's tasks, scripts and links. */
export class ProjectPins {
  readonly #store: Store;
  readonly #projectId: string;

  constructor(store: Store, projectId: string) {
    this.#store = store;
    this.#projectId = projectId;
  }

  /** Returns the first of `pins` that is on record, and not with this digest. An absent script runs nothing. */
  findChangedPin(database: Database, pins: Pin[]): Pin | undefined {
    return pins.find((pin) => {
      const digests = this.#listDigests(database, pin.identity);
      return pin.digest !== ABSENT_DIGEST && digests.length > 0 && !digests.includes(this.#hashDigest(pin));
    });
  }

  /** Whether the file at `relativePath` defines a pinned task or script. */
  isFilePinned(database: Database, relativePath: string): boolean {
    return this.#listDigests(database, ["file", relativePath]).length > 0;
  }

  addPins(database: Database, pins: Pin[]): void {
    for (const pin of pins)
      database.run(
        "INSERT OR IGNORE INTO pins VALUES (?, ?)",
        this.#hashIdentity(pin.identity),
        this.#hashDigest(pin),
      );
  }

  #listDigests(database: Database, identity: string[]): string[] {
    return database
      .queryRows<{ digest: string }>("SELECT digest FROM pins WHERE key = ?", this.#hashIdentity(identity))
      .map(({ digest }) => digest);
  }

  #hashIdentity(identity: string[]): string {
    return this.#store.computeKeyedHash(["pin", this.#projectId, identity]);
  }

  #hashDigest({ digest }: Pin): string {
    return this.#store.computeKeyedHash(["digest", digest]);
  }
}
