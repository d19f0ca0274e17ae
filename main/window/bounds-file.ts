import { readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { isSystemError, tryParseJson, tryRead } from "../../app/text/errors.ts";

const length = z.int32().check(z.positive());
const boundsSchema = z.object({ x: z.int32(), y: z.int32(), width: length, height: length });

export type Bounds = z.infer<typeof boundsSchema>;

/** Returns `undefined` if the file at `path` is missing or invalid, so that the default bounds apply. */
export function readBounds(path: string): Bounds | undefined {
  return boundsSchema.safeParse(tryParseJson(tryRead(() => readFileSync(path, "utf8")) ?? "")).data;
}

export function writeBounds(path: string, bounds: Bounds): void {
  try {
    writeFileAtomic.sync(path, `${JSON.stringify(bounds)}\n`, { mode: 0o600, fsync: false });
  } catch (error) {
    if (!isSystemError(error)) throw error;
    // A write error must not interrupt an approval. The bounds stay in memory until the app quits.
  }
}

/** Shrinks and moves `bounds` so that it lies inside `workArea`. */
export function clampBounds(bounds: Bounds, workArea: Bounds): Bounds {
  const width = Math.min(bounds.width, workArea.width);
  const height = Math.min(bounds.height, workArea.height);
  const x = Math.max(workArea.x, Math.min(bounds.x, workArea.x + workArea.width - width));
  const y = Math.max(workArea.y, Math.min(bounds.y, workArea.y + workArea.height - height));
  return { x, y, width, height };
}
