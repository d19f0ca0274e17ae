import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { ELECTRON, expect, ROOT, test } from "../e2e/harness.ts";

const RUN_COUNT = Number(process.env.ORACLE_RUNS ?? 20_000);
const FIRST_SEED = Number(process.env.ORACLE_SEED ?? 2_000_000);
const SHARD_COUNT = Number(process.env.ORACLE_SHARDS ?? availableParallelism());

test("generated requests agree with the real tools", async () => {
  test.setTimeout(2 * 60 * 60 * 1000);
  const shardSize = Math.ceil(RUN_COUNT / SHARD_COUNT);
  const args = ["node_modules/vitest/vitest.mjs", "run", "--disableConsoleIntercept", "oracle/real-tools"];
  const statuses = await Promise.all(
    Array.from({ length: SHARD_COUNT }, async (_value, index) => {
      const shard = { ORACLE_SEED: String(FIRST_SEED + index * shardSize), ORACLE_RUNS: String(shardSize) };
      const env = { ...process.env, ...shard, ELECTRON_RUN_AS_NODE: "1" };
      const [status] = await once(spawn(ELECTRON, args, { cwd: ROOT, stdio: "inherit", env }), "exit");
      return status;
    }),
  );
  expect(statuses).toEqual(Array(SHARD_COUNT).fill(0));
});
