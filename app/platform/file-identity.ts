import { statSync } from "node:fs";

/** Returns the device and inode at `path`, or `undefined` if there is no such file. */
export function getFileIdentity(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}
