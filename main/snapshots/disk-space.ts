import { statfsSync } from "node:fs";
import type { StoreLimits, StoreUsage } from "./model.ts";

const MIN_FREE_DISK_BYTES = 2 ** 30;

/** Returns how much the store may still write to the disk of `directory`. It is negative if too little is free. */
export function measureWritableBytes(directory: string): number {
  const { bavail, bsize } = statfsSync(directory);
  return bavail * bsize - MIN_FREE_DISK_BYTES;
}

/** Returns the usage of a store that does not exist yet in `dataDirectory`. */
export function getEmptyUsage(dataDirectory: string, { maxStoreBytes }: StoreLimits): StoreUsage {
  const writableBytes = measureWritableBytes(dataDirectory);
  return {
    usedBytes: 0,
    availableBytes: Math.max(0, Math.min(writableBytes, maxStoreBytes)),
    limitedBy: writableBytes < maxStoreBytes ? "disk-full" : "store-full",
    snapshotCount: 0,
  };
}
