// Derives a request's `CopyPlan` from its walk.
import type { FindingType } from "../findings/catalog.ts";
import { isFlagged } from "../findings/codes.ts";
import type { Finding } from "../findings/finding.ts";
import { findAncestorIn, getParentPath, isWithin } from "../text/paths.ts";
import type { RequestContent } from "./assessment.ts";
import { expandTrees, isGitPath } from "./consequences/copy-targets.ts";
import { isValuableFile } from "./consequences/exemptions.ts";
import { type CopyObstacle, type CopyPlan, MAX_SNAPSHOT_BYTES, MAX_SNAPSHOT_FILES } from "./copy-plan.ts";
import { hasUncheckedTargets, listFiles, listLostFiles, type Loss, type Operation } from "./operations.ts";
import { listFindings } from "./request-content.ts";
import type { WalkContext } from "./walk-context.ts";

/** The first that applies is the plan's. */
const OBSTACLES: CopyObstacle[] = [
  "shred",
  "git-directory",
  "too-many",
  "too-large",
  "unreadable",
  "unknown-targets",
  "staged-version",
];
/** The cautions that say nothing but that the files of an operation are lost. */
const LOSS_FINDINGS: readonly FindingType[] = [
  "deletes-unrecoverable",
  "overwrites-unrecoverable",
  "discards-file-changes",
  "discards-changes",
  "deletes-directory",
  "deletes-glob",
  "empties-file",
];
const SQLITE_MAGIC_NUMBER = "SQLite format 3\0";

/** Returns undefined if the request that `context` has walked changes nothing that a copy is meant for. */
export function planCopy(
  context: WalkContext,
  operations: readonly Operation[],
  content: RequestContent,
  projectRoot: string | undefined,
): CopyPlan | undefined {
  expandTrees(context);
  const { copyTargets, disk } = context;
  const { paths, files, removedRefs, shreddedPaths } = copyTargets;
  const findings = listFindings(content);
  const isOpaque = operations.some(isOpaqueChange);
  const foreignPaths = [...operations.flatMap(listLostPaths), ...copyTargets.lostMatches];
  // The session's files get no warning, so their copy is mentioned only where it can be promised.
  const sessionPaths = isOpaque && foreignPaths.length === 0 ? [] : operations.flatMap(listSessionPaths);
  const lostPaths = [...new Set([...foreignPaths, ...sessionPaths])].filter(
    (path) => files.has(path) && findAncestorIn(paths, path),
  );

  const obstacles = new Set([...copyTargets.obstacles, ...operations.flatMap(findObstacle)]);
  if (findings.some(({ type }) => type === "shreds-files")) obstacles.add("shred");
  if (context.removedGitDirectories.size > 0 || lostPaths.some(isGitPath)) obstacles.add("git-directory");
  if (isOpaque && lostPaths.length > 0) obstacles.add("unknown-targets");
  if (paths.size + removedRefs.length + obstacles.size === 0) return undefined;

  const distrustsGit =
    copyTargets.mayRemoveRefs || obstacles.has("git-directory") || movesRepository(context);
  let byteCount = 0;
  for (const [path, isCommitted] of files)
    if (!isCommitted || distrustsGit) byteCount += disk.getStatus(path)?.size ?? 0;
  if (files.size > MAX_SNAPSHOT_FILES && lostPaths.length > 0) obstacles.add("too-many");
  if (byteCount > MAX_SNAPSHOT_BYTES && lostPaths.length > 0) obstacles.add("too-large");

  const shredsUnknownFiles = obstacles.has("shred") && obstacles.has("unknown-targets");
  const mayBeShredded = (path: string): boolean =>
    shredsUnknownFiles || findAncestorIn(shreddedPaths, path) !== undefined;
  const plan: CopyPlan = {
    targetPaths: [...paths].filter(
      (path) => !findAncestorIn(paths, getParentPath(path)) && !isGitPath(path) && !mayBeShredded(path),
    ),
    excludedPaths: [...copyTargets.excludedPaths].filter((path) => findAncestorIn(paths, path)),
    lostPaths: lostPaths.filter((path) => !mayBeShredded(path)),
    byteCount,
    shreddedPaths: [...shreddedPaths],
    ...(shredsUnknownFiles && { shredsUnknownFiles }),
    removedRefs,
    distrustsGit,
    obstacle: OBSTACLES.find((obstacle) => obstacles.has(obstacle)),
    canStandIn: false,
  };
  plan.canStandIn =
    lostPaths.length > 0 &&
    !plan.obstacle &&
    removedRefs.length === 0 &&
    projectRoot !== undefined &&
    plan.targetPaths.every((path) => isWithin(getParentPath(path), projectRoot)) &&
    operations.every((operation) => isExactWithin(operation, projectRoot, files)) &&
    hasOnlyLossCautions(findings, content, operations) &&
    !lostPaths.some((path) => isValuableFile(path) || isSqliteFile(context, path));
  return plan;
}

function getLoss(operation: Operation): Loss | undefined {
  return operation.type === "file" || operation.type === "discard" ? operation.loss : undefined;
}

function listLostPaths(operation: Operation): string[] {
  const loss = getLoss(operation);
  if (!loss || (isShownOverwrite(operation) && listFiles(loss, "modified").length > 0)) return [];
  return [...listLostFiles(loss), ...listFiles(loss, "unknown")];
}

function listSessionPaths(operation: Operation): string[] {
  return isShownOverwrite(operation) ? [] : (getLoss(operation)?.sessionPaths ?? []);
}

function isShownOverwrite(operation: Operation): boolean {
  return operation.type === "file" && operation.access === "overwrite" && operation.isDiffShown === true;
}

/** Whether `operation` deletes or replaces files, and depends on something that was not understood. */
function isOpaqueChange(operation: Operation): boolean {
  if (operation.type === "unchecked") return operation.reason !== "unknown-history";
  const isDestructive =
    operation.type === "discard" ||
    (operation.type === "file" && (operation.access === "delete" || operation.access === "overwrite"));
  return isDestructive && operation.certainty === "unknown";
}

function findObstacle(operation: Operation): CopyObstacle | [] {
  if (operation.type === "link")
    return operation.realPath === undefined && operation.access !== "read" && operation.access !== "mention"
      ? "unknown-targets"
      : [];
  if (operation.type === "stash-drop") return operation.certainty === "exact" ? [] : "git-directory";
  // The refs that the other subcommands remove are recorded.
  if (operation.type === "unchecked" && operation.reason === "unknown-history")
    return /^git (?:reflog|update-ref)$/.test(operation.subject) ? "git-directory" : [];
  return hasUncheckedTargets(operation) ? "unknown-targets" : [];
}

/** Whether the git directory of some target is moved or written to. */
function movesRepository(context: WalkContext): boolean {
  const { copyTargets, overlay } = context;
  const directories = new Set([...copyTargets.files.keys()].map(getParentPath));
  const repositories = new Set([...directories].map((directory) => context.findRepository(directory)));
  return [...repositories].some(
    (repository) =>
      typeof repository !== "string" &&
      !(
        overlay.isUntouched(repository.commonDirectory) && overlay.isUntouched(`${repository.rootPath}/.git`)
      ),
  );
}

/** Whether `operation` changes only known paths below `root`, and loses nothing but `savedFiles`. */
function isExactWithin(
  operation: Operation,
  root: string,
  savedFiles: ReadonlyMap<string, boolean>,
): boolean {
  if (operation.type === "unchecked" || operation.type === "stash-drop") return false;
  if (operation.type !== "discard" && (operation.type !== "file" || operation.access === "read")) return true;
  const { certainty, loss } = operation;
  if (certainty !== "exact" || (loss && !listLostFiles(loss).every((path) => savedFiles.has(path))))
    return false;
  if (operation.type === "discard") return !operation.mayDropCommits;
  return !operation.isSearch && operation.paths.every((path) => isWithin(getParentPath(path), root));
}

/** A caution that no examined operation accounts for may be about another machine's files. */
function hasOnlyLossCautions(
  findings: Finding[],
  { scripts }: RequestContent,
  operations: readonly Operation[],
): boolean {
  const steps = new Map(
    scripts.flatMap((script) =>
      script.steps.flatMap(({ step, textAnalysis }) =>
        textAnalysis.findings.map((finding) => [finding, step] as const),
      ),
    ),
  );
  const sources = Map.groupBy(
    operations.filter(getLoss).map(({ source }) => source),
    ({ start }) => start,
  );
  return findings.every(
    (finding) =>
      !isFlagged(finding.severity) ||
      (finding.severity === "caution" &&
        !finding.isOverflow &&
        LOSS_FINDINGS.includes(finding.type) &&
        sources.get(finding.start)?.some(({ step }) => step === steps.get(finding))),
  );
}

function isSqliteFile({ disk }: WalkContext, path: string): boolean {
  return disk.readStart(path, SQLITE_MAGIC_NUMBER.length) === SQLITE_MAGIC_NUMBER;
}
