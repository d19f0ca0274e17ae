import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../app/text/errors.ts";
import type { Catalog, SnapshotRow } from "./catalog.ts";
import { measureWritableBytes } from "./disk-space.ts";
import { classifyFailure } from "./failures.ts";
import {
  SESSION_SHARE,
  SNAPSHOT_KINDS,
  type SnapshotKind,
  type StoreLimits,
  type StoreUsage,
} from "./model.ts";
import { PACK_SUFFIX, PackWriter, readSealedChunks } from "./packs.ts";
import { measureRanges, mergeRanges, type Range } from "./ranges.ts";
import { yieldIfDue } from "./time-slice.ts";

const DISK_CHECK_INTERVAL_MS = 20;
/** An eviction frees this share of the limit beyond what is needed, so that the next file needs none. */
const HEADROOM_SHARE = 1 / 64;
/** A snapshot that is older is evicted before newer ones, and for a snapshot of any kind. */
const RECENT_MS = 24 * 60 * 60 * 1000;

export type SpaceProblem = StoreUsage["limitedBy"];

/** What a snapshot that is being written takes, before the catalog knows of it. */
export interface Reservation {
  sessionId: string;
  kind: SnapshotKind;
  limits: StoreLimits;
  packs: PackWriter;
  /** The space of its new blobs. */
  byteCount: number;
  /** The blobs of other snapshots that it reuses, by id. */
  reusedRanges: Map<string, Range>;
}

interface Quota {
  /** Undefined for the whole store. */
  sessionId?: string;
  maxBytes: number;
  problem: SpaceProblem;
}

/** Enforces the limits of the store: it accounts for space, evicts and expires snapshots, and deletes their bytes. */
export class SpaceManager {
  readonly reservations = new Set<Reservation>();
  /** The ids of the snapshots that jobs are reading. They are neither evicted nor expired. */
  readonly holds = new Set<readonly (string | undefined)[]>();
  readonly #directory: string;
  readonly #catalog: Catalog;
  /** A cache, by `Quota.sessionId`. */
  readonly #committedBytes = new Map<string | undefined, number>();
  #disk = { measuredAt: -Infinity, capacity: 0 };
  #lastSweep: Promise<unknown> = Promise.resolve();

  constructor(directory: string, catalog: Catalog) {
    this.#directory = directory;
    this.#catalog = catalog;
  }

  getUsage(limits: StoreLimits): StoreUsage {
    const snapshots = this.#catalog.listSnapshots();
    const { maxBytes, problem } = this.#getStoreQuota(limits);
    const protectedBytes = measureRanges(
      snapshots.flatMap((row) => (row.kind === "protected" ? row.ranges : [])),
    );
    return {
      usedBytes: this.#getCommittedBytes(undefined),
      availableBytes: Math.max(0, maxBytes - protectedBytes),
      limitedBy: problem,
      snapshotCount: snapshots.length,
    };
  }

  /** Adds `byteCount` to `reservation` if that needs no eviction. */
  tryReserve(reservation: Reservation, byteCount: number): boolean {
    const hasRoom = this.#listQuotas(reservation).every(
      ({ sessionId, maxBytes }) => this.#getUsedBytes(sessionId) + byteCount <= maxBytes,
    );
    if (hasRoom) reservation.byteCount += byteCount;
    return hasRoom;
  }

  /** Adds `byteCount` to `reservation`, evicting snapshots. If that cannot free enough, it evicts none. */
  async reserveBytes(reservation: Reservation, byteCount: number): Promise<SpaceProblem | undefined> {
    if (this.tryReserve(reservation, byteCount)) return undefined;
    const snapshots = new Set(this.#catalog.listSnapshots());
    const evicted: SnapshotRow[] = [];
    for (const quota of this.#listQuotas(reservation)) {
      const selection = this.#selectEvictions([...snapshots], quota, reservation.kind, byteCount);
      if (!selection) return quota.problem;
      for (const row of selection) if (snapshots.delete(row)) evicted.push(row);
    }
    this.#deleteSnapshots(evicted, [...snapshots]);
    reservation.byteCount += byteCount;
    await this.#sweepPacks();
    return undefined;
  }

  /** Accounts for `reservation` as a snapshot that is now in the catalog. */
  markCommitted(reservation: Reservation): void {
    for (const [sessionId, byteCount] of this.#committedBytes)
      if (isInScope(reservation, sessionId))
        this.#committedBytes.set(sessionId, byteCount + reservation.byteCount);
    reservation.byteCount = 0;
  }

  /** Also evicts down to a limit that was lowered, and deletes what an interrupted save has left. */
  async deleteExpired({ retentionMs, maxStoreBytes }: StoreLimits): Promise<void> {
    const snapshots = this.#catalog.listSnapshots();
    const current = snapshots.filter((row) => Date.now() - row.savedAt < retentionMs || this.#isHeld(row));
    const evicted = new Set(
      this.#selectEvictions(current, { maxBytes: maxStoreBytes, problem: "store-full" }, "targets", 0) ??
        this.#listCandidates(current, "targets"),
    );
    const kept = new Set(current.filter((row) => !evicted.has(row)));
    const deleted = snapshots.filter((row) => !kept.has(row));
    try {
      this.#deleteSnapshots(deleted, [...kept]);
    } catch (error) {
      if (classifyFailure(error) !== "disk-full") throw error;
      // The transaction needs space too.
      const liveBlobs = mergeRanges(this.#listLiveRanges([...kept], undefined)).flatMap((range) =>
        this.#catalog.listBlobs(range),
      );
      this.#deleteOtherPacks(new Set(liveBlobs.map(({ pack }) => pack)));
      this.#deleteSnapshots(deleted, [...kept]);
    }
    await this.#sweepPacks();
  }

  #listQuotas({ sessionId, limits }: Reservation): Quota[] {
    return [
      { sessionId, maxBytes: limits.maxStoreBytes * SESSION_SHARE, problem: "store-full" },
      this.#getStoreQuota(limits),
    ];
  }

  #getStoreQuota({ maxStoreBytes }: StoreLimits): Quota {
    if (performance.now() - this.#disk.measuredAt > DISK_CHECK_INTERVAL_MS) {
      const writtenBytes = [...this.reservations].reduce(
        (total, { packs }) => total + packs.measurePacks(),
        0,
      );
      const capacity =
        this.#getCommittedBytes(undefined) + writtenBytes + measureWritableBytes(this.#directory);
      this.#disk = { measuredAt: performance.now(), capacity };
    }
    return this.#disk.capacity < maxStoreBytes
      ? { maxBytes: this.#disk.capacity, problem: "disk-full" }
      : { maxBytes: maxStoreBytes, problem: "store-full" };
  }

  #getCommittedBytes(sessionId: string | undefined): number {
    if (!this.#committedBytes.has(sessionId)) {
      const snapshots = this.#catalog.listSnapshots().filter((row) => isInScope(row, sessionId));
      this.#committedBytes.set(sessionId, measureRanges(this.#listLiveRanges(snapshots, sessionId)));
    }
    return this.#committedBytes.get(sessionId)!;
  }

  #getUsedBytes(sessionId: string | undefined): number {
    return this.#getCommittedBytes(sessionId) + this.#getReservedBytes(sessionId);
  }

  #getReservedBytes(sessionId: string | undefined): number {
    let total = 0;
    for (const reservation of this.reservations)
      if (isInScope(reservation, sessionId)) total += reservation.byteCount;
    return total;
  }

  #listLiveRanges(snapshots: SnapshotRow[], sessionId: string | undefined): Range[] {
    const reservations = [...this.reservations].filter((reservation) => isInScope(reservation, sessionId));
    return [
      ...snapshots.flatMap(({ ranges }) => ranges),
      ...reservations.flatMap(({ reusedRanges }) => [...reusedRanges.values()]),
    ];
  }

  #isHeld({ id }: SnapshotRow): boolean {
    return [...this.holds].some((ids) => ids.includes(id));
  }

  /** Lists those of `snapshots` that one of `kind` may evict, in the order of eviction. */
  #listCandidates(snapshots: SnapshotRow[], kind: SnapshotKind): SnapshotRow[] {
    const now = Date.now();
    const maxPriority = getPriority({ kind, savedAt: now }, now);
    const latestTurnStarts = new Map(
      snapshots.filter((row) => row.kind === "turn-start").map((row) => [row.sessionId, row]),
    );
    // Otherwise the starts of earlier turns could take all the space that the current turn's checkpoints need.
    const isEarlierTurn = (row: SnapshotRow): boolean =>
      row.kind === "turn-start" && latestTurnStarts.get(row.sessionId) !== row;
    return snapshots
      .filter((row) => row.kind !== "protected" && !this.#isHeld(row))
      .filter((row) => getPriority(row, now) <= maxPriority || isEarlierTurn(row))
      .sort((left, right) => getPriority(left, now) - getPriority(right, now));
  }

  /** Returns the snapshots to evict so that `byteCount` more fits in `quota`, or undefined if it cannot. */
  #selectEvictions(
    allSnapshots: SnapshotRow[],
    { sessionId, maxBytes }: Quota,
    kind: SnapshotKind,
    byteCount: number,
  ): SnapshotRow[] | undefined {
    const snapshots = allSnapshots.filter((row) => isInScope(row, sessionId));
    const candidates = this.#listCandidates(snapshots, kind);
    /** Returns how many candidates must go, or one more than there are. */
    const countEvictions = (extraBytes: number): number =>
      findFirstIndex(candidates.length + 1, (count) => {
        const evicted = new Set(candidates.slice(0, count));
        const ranges = this.#listLiveRanges(
          snapshots.filter((row) => !evicted.has(row)),
          sessionId,
        );
        return measureRanges(ranges) + this.#getReservedBytes(sessionId) + extraBytes <= maxBytes;
      });
    const minCount = countEvictions(byteCount);
    if (minCount > candidates.length) return undefined;
    if (minCount === 0) return [];
    const count = countEvictions(byteCount + maxBytes * HEADROOM_SHARE);
    const isHeadroomCheap = candidates[count - 1]?.kind === candidates[minCount - 1]!.kind;
    return candidates.slice(0, isHeadroomCheap ? count : minCount);
  }

  #deleteSnapshots(deleted: SnapshotRow[], kept: SnapshotRow[]): void {
    this.#committedBytes.clear();
    this.#catalog.deleteSnapshots(
      deleted.map(({ id }) => id),
      this.#listLiveRanges(kept, undefined),
    );
  }

  /** Deletes from the disk every byte that the catalog does not list. Sweeps run one at a time. */
  #sweepPacks(): Promise<void> {
    const sweep = this.#lastSweep.then(async () => {
      const liveBytes = this.#catalog.measurePacks();
      // Unused packs go first, since they free the space that compaction needs.
      for (const pack of this.#deleteOtherPacks(liveBytes))
        if (liveBytes.get(pack) !== statSync(join(this.#directory, pack)).size) await this.#compactPack(pack);
    });
    this.#lastSweep = Promise.allSettled([sweep]);
    return sweep;
  }

  /** Deletes each pack that is neither in `livePacks` nor being written. Returns the closed packs that remain. */
  #deleteOtherPacks(livePacks: { has(pack: string): boolean }): string[] {
    // The packs at this path may belong to another catalog by now.
    if (this.#catalog.isUnlinked()) throw new InputError("The snapshot store was deleted or replaced");
    const openPacks = new Set([...this.reservations].flatMap(({ packs }) => packs.listPacks()));
    const packs = readdirSync(this.#directory).filter(
      (name) => name.endsWith(PACK_SUFFIX) && !openPacks.has(name),
    );
    for (const pack of packs) if (!livePacks.has(pack)) rmSync(join(this.#directory, pack));
    return packs.filter((pack) => livePacks.has(pack));
  }

  /** Replaces `pack` with one that has only its live blobs. */
  async #compactPack(pack: string): Promise<void> {
    const writer = new PackWriter(this.#directory);
    let isCommitted = false;
    try {
      const locations = [];
      for (const blob of this.#catalog.listPackBlobs(pack)) {
        writer.startBlob(blob.size);
        for (const chunk of readSealedChunks(this.#directory, blob)) writer.appendBytes([chunk]);
        locations.push(writer.finishBlob(blob.id));
        await yieldIfDue();
      }
      await writer.syncPacks();
      this.#catalog.moveBlobs(pack, locations);
      isCommitted = true;
      rmSync(join(this.#directory, pack));
    } finally {
      writer.closePacks(isCommitted);
    }
  }
}

function isInScope(owner: { sessionId: string }, sessionId: string | undefined): boolean {
  return sessionId === undefined || owner.sessionId === sessionId;
}

/** Lower priorities are evicted first. */
function getPriority({ kind, savedAt }: Pick<SnapshotRow, "kind" | "savedAt">, now: number): number {
  return SNAPSHOT_KINDS.indexOf(kind) + (now - savedAt < RECENT_MS ? SNAPSHOT_KINDS.length : 0);
}

/** Returns the first index below `length` at which the monotonic `predicate` holds, or else `length`. */
function findFirstIndex(length: number, predicate: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (predicate(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
