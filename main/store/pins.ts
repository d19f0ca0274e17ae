import type { SavedRule } from "../../app/policy/saved-rule.ts";
import { ABSENT_DIGEST } from "../../app/protocol/limits.ts";
import type { ChangedPin, Pin, PinSource } from "../../app/protocol/request-facts.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

interface PinHashes {
  projectId: string;
  key: string;
  digest: string;
}

/** The pins of a request are looked up for each evaluation, and again when they are recorded. */
const pinHashes = new WeakMap<Pin, PinHashes>();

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
    const isUnchanged = ({ baseline, changedAt }: PinSource): boolean => {
      if (changedAt < savedAt) return true;
      const { key, digest } = this.#hashPin(baseline);
      return listDigests(database, key).includes(digest);
    };
    const changedPins = pins.flatMap((pin): ChangedPin | [] => {
      if (pin.digest === ABSENT_DIGEST) return [];
      const { key, digest } = this.#hashPin(pin);
      const digests = listDigests(database, key);
      const isNew = digests.length === 0;
      const isApproved = isNew ? (pin.sources ?? []).every(isUnchanged) : digests.includes(digest);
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
    return listDigests(database, this.#hashIdentity(["file", relativePath])).length > 0;
  }

  addPins(database: Database, pins: Pin[]): void {
    for (const pin of pins.filter(({ unknownReason }) => !unknownReason)) {
      const { key, digest } = this.#hashPin(pin);
      database.run("INSERT OR IGNORE INTO pins VALUES (?, ?)", key, digest);
    }
  }

  #hashIdentity(identity: string[]): string {
    return this.#store.computeKeyedHash(["pin", this.#projectId, identity]);
  }

  #hashPin(pin: Pin): PinHashes {
    let hashes = pinHashes.get(pin);
    if (hashes?.projectId !== this.#projectId) {
      const digest = this.#store.computeKeyedHash(["digest", pin.digest]);
      hashes = { projectId: this.#projectId, key: this.#hashIdentity(pin.identity), digest };
      pinHashes.set(pin, hashes);
    }
    return hashes;
  }
}

function listDigests(database: Database, key: string): string[] {
  return database
    .queryRows<{ digest: string }>("SELECT digest FROM pins WHERE key = ?", key)
    .map(({ digest }) => digest);
}

/** Returns zero if none of `rules` is stored. */
function getEarliestSaveTime(database: Database, rules: SavedRule[]): number {
  const [row] = database.queryRows<{ time: number | null }>(
    "SELECT min(createdAt) AS time FROM rules WHERE id IN (SELECT value FROM json_each(?))",
    JSON.stringify(rules.map(({ id }) => id)),
  );
  return row?.time ?? 0;
}
