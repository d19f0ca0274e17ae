import { move, transferableSymbol, valueSymbol } from "piscina";
import { loadChunk } from "../../app/platform/chunk-loader.ts";
import type { Job } from "./jobs.ts";

const { executeJob } = loadChunk("./jobs.cjs") as typeof import("./jobs.ts");

/** Returns the result of `job`. The row blocks of a card are transferred instead of copied. */
export default function runJob(job: Job): unknown {
  const result = executeJob(job);
  if (typeof result !== "object" || !("view" in result) || !("card" in result.view)) return result;
  const transferable = {
    [transferableSymbol]: result.view.laterBlocks.map(({ buffer }) => buffer),
    [valueSymbol]: result,
  };
  return move(transferable as unknown as Parameters<typeof move>[0]);
}
