import { move, transferableSymbol, valueSymbol } from "piscina";
import { loadChunk } from "../../app/platform/chunk-loader.ts";
import type { PolicyJob } from "../../app/policy/policy-job.ts";
import type { ViewJob } from "../../app/view/request-view.ts";

const { executePolicyJob, executeViewJob, openWorkspace } = loadChunk(
  "./jobs.cjs",
) as typeof import("./jobs.ts");

/** Returns the result of `job`. The row blocks of a view are transferred instead of copied. */
export default function runJob(job: ViewJob | PolicyJob): unknown {
  if ("origin" in job) return executePolicyJob(job, openWorkspace);
  const view = executeViewJob(job);
  const transferable = {
    [transferableSymbol]: view.laterBlocks.map(({ buffer }) => buffer),
    [valueSymbol]: view,
  };
  return move(transferable as unknown as Parameters<typeof move>[0]);
}
