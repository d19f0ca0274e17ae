// Git itself is the oracle of these tests. `FUZZ_SEED` selects other samples, and `FUZZ_SCALE` multiplies their number.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { vi } from "vitest";
import type { GitRepository } from "../../../../app/workspace/git/repository.ts";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";
import { createTestRepository } from "../../test-repository.ts";

export function generateSamples<Value>(arbitrary: fc.Arbitrary<Value>, count: number): Value[] {
  const { FUZZ_SEED = 1, FUZZ_SCALE = 1 } = process.env;
  return fc.sample(arbitrary, {
    seed: Number(FUZZ_SEED),
    numRuns: count * Number(FUZZ_SCALE),
    unbiased: true,
  });
}

/** Generates a concatenation of `pieces`. */
export function joinPieces(pieces: string[], maxLength: number): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((texts) => texts.join(""));
}

/** Creates a repository with `files` committed, and runs the shell script `script` in it. */
export function createGitFixture(script = "", files: Record<string, string> = {}) {
  const project = createTestRepository(files);
  const { cwd, home } = project;
  project.runShell(script);
  for (const name of ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"]) vi.stubEnv(name, "");
  return {
    ...project,
    runGit: (args: string[], input = "") =>
      spawnSync("git", args, { cwd, input, env: { HOME: home, PATH: process.env.PATH }, encoding: "utf8" }),
    openRepository: (directory = cwd) =>
      openLocalDisk(Infinity).findRepository(directory, home) as GitRepository,
  };
}
