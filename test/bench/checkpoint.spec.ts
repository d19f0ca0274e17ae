import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ELECTRON, expect, test } from "../e2e/harness.ts";
import { getMedian, printComparison, printMeasurement } from "./table.ts";

test("a checkpoint with nothing changed, in 20,000 files", async ({ stopped }) => {
  const cwd = stopped.projectDirectory;
  const env = { HOME: cwd, PATH: process.env.PATH, ELECTRON_RUN_AS_NODE: "1", NODE_NO_WARNINGS: "1" };
  for (let index = 0; index < 20_000; index++) {
    const directory = join(cwd, `part-${index % 1000}`);
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, `file-${index}.${index < 200 ? "log" : "js"}`), `${index}\n`.repeat(200));
  }
  writeFileSync(join(cwd, ".gitignore"), "*.log\n");
  const commit = "git -c user.name=Test -c user.email=test@example.com -c gc.auto=0 commit -qm First";
  execFileSync("sh", ["-ec", `git init -q; git add -A; ${commit}; git gc -q`], { cwd, env });

  const script = join(import.meta.dirname, "time-checkpoint.mjs");
  const output = execFileSync(ELECTRON, [script, cwd, stopped.dataDirectory], { env, encoding: "utf8" });
  const { checkpoint, git, summaries } = JSON.parse(output);
  for (const summary of summaries)
    expect(summary).toEqual({ id: expect.stringContaining(summaries[0].id), changes: [] });
  printMeasurement("The first checkpoint of 20,000 files", checkpoint[0], "ms");
  printComparison(
    "A checkpoint with nothing changed, and git status --ignored",
    getMedian(checkpoint.slice(1)),
    getMedian(git.slice(1)),
    "ms",
    4,
  );
});
