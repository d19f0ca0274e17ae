import type { SavedRule } from "../../app/policy/saved-rule.ts";
import { ABSENT_DIGEST } from "../../app/protocol/limits.ts";
import type { ChangedPin, Pin, PinSource } from "../../app/protocol/request-facts.ts";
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

  /** Returns the first of `pins` that `rules` do not approve. An absent script runs nothing. */
  findChangedPin(database: Database, pins: Pin[], rules: SavedRule[] = []): ChangedPin | undefined {
    const unknownPin = pins.find(({ unknownReason }) => unknownReason);
    if (unknownPin) return unknownPin;
    const savedAt = getEarliestSaveTime(database, rules);
    const isUnchanged = ({ baseline, changedAt }: PinSource): boolean =>
      changedAt < savedAt ||
      this.#listDigests(database, baseline.identity).includes(this.#hashDigest(baseline));
    const changedPins = pins.flatMap((pin): ChangedPin | [] => {
      if (pin.digest === ABSENT_DIGEST) return [];
      const digests = this.#listDigests(database, pin.identity);
      const isNew = digests.length === 0;
      const isApproved = isNew
        ? (pin.sources ?? []).every(isUnchanged)
        : digests.includes(this.#hashDigest(pin));
      return isApproved ? [] : { ...pin, isNew };
    });
    // A call has changed whenever it has a new definition, which says more.
    const specificPins = changedPins.filter(({ identity }) => identity[0] !== "call");
    const [first, ...others] = (specificPins.length > 0 ? specificPins : changedPins).sort(
      (a, b) => Number(a.isNew) - Number(b.isNew),
    );
    const otherLabels = new Set(others.map(({ label }) => label).filter((label) => label !== first!.label));
    return first && { ...first, otherLabels: [...otherLabels] };
  }

  /** Whether the file at `relativePath` defines a pinned task or script. */
  isFilePinned(database: Database, relativePath: string): boolean {
    return this.#listDigests(database, ["file", relativePath]).length > 0;
  }

  addPins(database: Database, pins: Pin[]): void {
    for (const pin of pins.filter(({ unknownReason }) => !unknownReason))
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

/** Returns zero if none of `rules` is stored. */
function getEarliestSaveTime(database: Database, rules: SavedRule[]): number {
  const [row] = database.queryRows<{ time: number | null }>(
    "SELECT min(createdAt) AS time FROM rules WHERE id IN (SELECT value FROM json_each(?))",
    JSON.stringify(rules.map(({ id }) => id)),
  );
  return row?.time ?? 0;
}
