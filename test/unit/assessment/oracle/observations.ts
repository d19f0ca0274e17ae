// Runs a scenario, and records what the real tools did.
import type { Contents, RefChange, Sandbox, TracedStep } from "./sandbox.ts";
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
  const before: Contents = sandbox.readContents().contents;
  const output = await sandbox.runCommand(command, mayPush);
  const { contents, repositoryPaths } = sandbox.readContents();
  const removed = [...before].filter(([marker]) => !contents.has(marker));
  const stashed = sandbox.stashedMarkers.filter(
    (marker) => sourceText.includes("git") && !contents.has(marker),
  );
  const heldMarkers =
    removed.length + stashed.length > 0 ? await sandbox.readHeldMarkers(repositoryPaths) : new Set();
  return {
    removed: removed.map(([marker, paths]) => ({
      marker,
      paths,
      isLost: !heldMarkers.has(marker),
      isBuildOutput: marker.startsWith("artifact") && sandbox.ignoredPaths.has(paths[0]!),
    })),
    isStashLost: stashed.some((marker) => !heldMarkers.has(marker)),
    // A runner may print a recipe without running it.
    recipeMarkers: [...new Set(output.match(/(?<!echo )recipe-\d+-/g))],
    refChanges: await sandbox.listRefChanges(),
    async traceSteps() {
      await sandbox.prepareScenario(scenario);
      return sandbox.traceCommand(command, mayPush);
    },
  };
}
