// Runs a scenario, and records what the real tools did.
import type { RefChange, Sandbox, TracedStep } from "./sandbox.ts";
import { formatCommand, type Scenario } from "./scenarios.ts";

/** A content that was on disk before the request, and is not afterwards. */
export interface RemovedContent {
  marker: string;
  /** The absolute paths that it had. */
  paths: string[];
  /** Neither a ref, an index, a stash nor a reflog holds it. */
  isLost: boolean;
  /** A build made it, and git ignored it. */
  isBuildOutput: boolean;
}

export interface Observation {
  removed: RemovedContent[];
  isStashLost: boolean;
  /** Neither a ref, an index nor the disk still holds a content that only unpushed commits had. */
  isCommitLost: boolean;
  /** The absolute paths of the files and links that were created, changed or deleted. */
  changedPaths: string[];
  recipeMarkers: string[];
  refChanges: RefChange[];
  /** Runs the scenario once more, to find which command removes a content. */
  traceSteps(): Promise<TracedStep[]>;
}

/** `sandbox` must be prepared for `scenario`. */
export async function observeScenario(sandbox: Sandbox, scenario: Scenario): Promise<Observation> {
  const command = formatCommand(scenario);
  const sourceText = [command, ...Object.values(scenario.files)].join("\n");
  const mayPush = sourceText.includes("push");
  const before = sandbox.readContents();
  const output = await sandbox.runCommand(command, mayPush);
  const { contents, texts, repositoryPaths } = sandbox.readContents();
  const removed = [...before.contents].filter(([marker]) => !contents.has(marker));
  const isAtRisk = (marker: string) => sourceText.includes("git") && !contents.has(marker);
  const stashed = sandbox.stashedMarkers.filter(isAtRisk);
  const unpushed = sandbox.unpushedMarkers.filter(isAtRisk);
  const heldMarkers =
    removed.length + stashed.length > 0 ? await sandbox.readHeldMarkers(repositoryPaths) : new Set();
  const reachableMarkers =
    unpushed.length > 0
      ? await sandbox.readHeldMarkers(repositoryPaths, "--all --indexed-objects")
      : new Set();
  return {
    removed: removed.map(([marker, paths]) => ({
      marker,
      paths,
      isLost: !heldMarkers.has(marker),
      isBuildOutput: marker.startsWith("artifact") && sandbox.ignoredPaths.has(paths[0]!),
    })),
    isStashLost: stashed.some((marker) => !heldMarkers.has(marker)),
    isCommitLost: unpushed.some((marker) => !reachableMarkers.has(marker)),
    changedPaths: [...new Set([...before.texts.keys(), ...texts.keys()])].filter(
      (path) => before.texts.get(path) !== texts.get(path),
    ),
    // A runner may print a recipe without running it.
    recipeMarkers: [...new Set(output.match(/(?<!echo )recipe-\d+-/g))],
    refChanges: await sandbox.listRefChanges(),
    async traceSteps() {
      await sandbox.prepareScenario(scenario);
      return sandbox.traceCommand(command, mayPush);
    },
  };
}
