// Compares what a restore gives back with what the real tools destroyed.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { assessRequest } from "../../../../app/assessment/assess-request.ts";
import { findAncestorIn, isWithin } from "../../../../app/text/paths.ts";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";
import { describeCopy } from "../../../../main/core/copy-notices.ts";
import type { AssessedRequest } from "../../../../main/core/queue.ts";
import type { SnapshotService } from "../../../../main/core/snapshot-service.ts";
import type { RestoreSource } from "../../../../main/snapshots/model.ts";
import { createSaveOptions } from "../../main/snapshot-fixture.ts";
import { toRequest } from "../../view/fixture.ts";
import { observeScenario } from "./observations.ts";
import type { Violation } from "./properties.ts";
import type { Sandbox } from "./sandbox.ts";
import { formatCommand, type Scenario } from "./scenarios.ts";

const DISK_TIMEOUT_MS = 60_000;
const MAX_PATH_LENGTH = 500;
const BUILD_PATH = /\/(?:dist|build|node_modules)\//;

/** Saves both layers, runs the request of `scenario`, and restores everything. `editPlan` may falsify the plan. */
export async function checkRestore(
  sandbox: Sandbox,
  snapshots: SnapshotService,
  scenario: Scenario,
  editPlan = (plan: AssessedRequest["facts"]["copyPlan"]) => plan,
): Promise<{ violations: Violation[]; cardTexts: string[]; coverage: Record<string, boolean> }> {
  const { homeDirectory: home, projectDirectory: cwd } = sandbox;
  const { runJob } = snapshots;
  await sandbox.prepareScenario(scenario);
  await runJob("deleteAll", undefined);
  const request = toRequest({ command: formatCommand(scenario) }, cwd);
  const workspace = { disk: openLocalDisk(DISK_TIMEOUT_MS), cwd, home, sessionPaths: new Set<string>() };
  const { facts } = assessRequest(request, { pathContext: { home } }, workspace);
  const plan = editPlan(facts.copyPlan);
  const assessed = { request, facts: { ...facts, copyPlan: plan } } as AssessedRequest;
  const notice = await describeCopy(assessed, snapshots);
  const saveCheckpoint = async (previousId?: string) => {
    const withheldPaths = plan?.shreddedPaths ?? [];
    return (await runJob("saveCheckpoint", { ...createSaveOptions(cwd), previousId, withheldPaths })).id;
  };

  const before = readFiles(home);
  const beforeId = await saveCheckpoint();
  const copy = await snapshots.saveTargets(assessed, "card");
  const { removed } = await observeScenario(sandbox, scenario);
  const afterId = await saveCheckpoint(beforeId);
  const changedPaths = listChangedPaths(before, home);
  const reportedPaths = await restoreAll(snapshots, { snapshotId: copy?.id, beforeId, afterId });

  const isBuildOutput = (path: string) => BUILD_PATH.test(path) && sandbox.ignoredPaths.has(path);
  const lostPaths = removed
    .filter((content) => content.isLost && !content.isBuildOutput)
    .flatMap(({ paths }) => paths);
  // A checkpoint covers only the project, and a file that is moved or that git holds is not destroyed.
  const isExcused = (path: string): boolean =>
    (isBuildOutput(path) && !lostPaths.includes(path)) ||
    findAncestorIn(new Set(plan?.shreddedPaths), path) !== undefined ||
    (notice?.isPromised !== true && findAncestorIn(reportedPaths, path) !== undefined) ||
    (!isWithin(path, cwd) && (notice?.isPromised === false || !lostPaths.includes(path)));
  const violations: Violation[] = listChangedPaths(before, home)
    .filter((path) => !isExcused(path))
    .map((path) => ({ property: "unrestored-file", detail: path }));

  if (notice?.isPromised) {
    // The disk is as it was, so a saved file that the preview would change has other bytes.
    const source = { snapshotId: copy?.id };
    const { entries } = await runJob("listSavedFiles", source);
    const { items } = await runJob("previewRestore", { source });
    const isSaved = (path: string) =>
      entries.some((entry) => entry.path === path) && !items.some((item) => item.path === path);
    for (const path of lostPaths.filter((other) => before.has(other) && !isSaved(other)))
      violations.push({ property: "broken-promise", detail: path });
  }
  const coverage = {
    hasChangedFile: changedPaths.length > 0,
    hasPromisedLoss: notice?.isPromised === true && lostPaths.length > 0,
    hasObstacle: notice?.isPromised === false,
  };
  return { violations, cardTexts: notice ? [notice.text] : [], coverage };
}

/** Returns the paths that the restore reports as not saved or not restored. */
async function restoreAll({ runJob, limits }: SnapshotService, source: RestoreSource): Promise<Set<string>> {
  const preview = await runJob("previewRestore", { source });
  const items = preview.items.filter(({ problem }) => !problem);
  const { snapshotId, problems } = await runJob("prepareRestore", {
    plan: { ...preview, items },
    source,
    limits,
  });
  const plan = { ...preview, items: items.filter(({ path }) => !problems.has(path)) };
  const failures = await runJob("applyRestore", { plan, source, snapshotId });
  const unavailable = [...preview.skipped, ...preview.items.filter(({ problem }) => problem)];
  return new Set([...unavailable.map(({ path }) => path), ...problems.keys(), ...failures.keys()]);
}

/** Maps each file and link below `rootPath`, except in `.git`, to its mode and content. */
function readFiles(rootPath: string): Map<string, string> {
  const files = new Map<string, string>();
  const directories = [rootPath];
  for (const directory of directories)
    for (const entry of directory.length > MAX_PATH_LENGTH
      ? []
      : readdirSync(directory, { withFileTypes: true })) {
      const path = `${directory}/${entry.name}`;
      if (entry.name === ".git") continue;
      if (entry.isDirectory()) directories.push(path);
      else if (entry.isSymbolicLink()) files.set(path, `link ${readlinkSync(path)}`);
      else if (entry.isFile()) files.set(path, `${lstatSync(path).mode} ${readFileSync(path, "latin1")}`);
    }
  return files;
}

function listChangedPaths(before: Map<string, string>, rootPath: string): string[] {
  const files = readFiles(rootPath);
  return [...before.keys()].filter((path) => files.get(path) !== before.get(path));
}
