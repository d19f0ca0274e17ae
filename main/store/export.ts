import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { HistoryEntry, HistoryFilter } from "../../app/protocol/bridge.ts";

/**
 * Atomically writes `entries` to `file` as JSON Lines with mode 0600, and returns their count. The entries of unasked
 * calls are written only if `filter` selects them.
 */
export async function exportEntries(
  entries: AsyncIterable<HistoryEntry>,
  file: string,
  filter: HistoryFilter = {},
): Promise<number> {
  const temporaryPath = `${file}.${randomUUID()}.partial`;
  let entryCount = 0;
  try {
    await pipeline(
      async function* () {
        for await (const { arrivedAt, endedAt, ...entry } of entries) {
          if (entry.ending === "unasked" && filter.ending !== "unasked" && filter.isAsked !== false) continue;
          entryCount++;
          const times = { arrivedAt: new Date(arrivedAt), endedAt: new Date(endedAt) };
          yield `${JSON.stringify({ ...entry, ...times })}\n`;
        }
      },
      createWriteStream(temporaryPath, { mode: 0o600, flags: "wx" }),
    );
    await rename(temporaryPath, file);
    return entryCount;
  } finally {
    await rm(temporaryPath, { force: true });
  }
}
