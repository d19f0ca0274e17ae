import { type ChildProcessWithoutNullStreams, spawnSync } from "node:child_process";
import { once } from "node:events";

/** Writes `input` to `child`, waits for it to exit, and returns its exit status and output. */
export async function waitForExit(child: ChildProcessWithoutNullStreams, input?: string | Buffer) {
  child.stdin.on("error", () => {}).end(input);
  const [[status], stdoutChunks, stderrChunks] = await Promise.all([
    once(child, "close"),
    child.stdout.toArray(),
    child.stderr.toArray(),
  ]);
  const bytes = Buffer.concat(stdoutChunks);
  return {
    status: status as number | null,
    bytes,
    stdout: bytes.toString(),
    stderr: Buffer.concat(stderrChunks).toString(),
  };
}

export function listDescendantPids(pid: number): number[] {
  const children = spawnSync("pgrep", ["-P", `${pid}`], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];
  return children.map(Number).flatMap((child) => [child, ...listDescendantPids(child)]);
}

/** A zombie has exited, though it keeps its id until its parent collects it. */
export function isProcessRunning(pid: number): boolean {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).stdout);
}
