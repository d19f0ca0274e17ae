import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { isCredentialPath } from "../../app/analysis/paths/credential-files.ts";
import { MAX_SNAPSHOT_FILES } from "../../app/assessment/copy-plan.ts";
import { tryRead } from "../../app/text/errors.ts";
import { findAncestorIn, getBaseName, isWithin } from "../../app/text/paths.ts";
import { createGitContentFinder } from "./git-content.ts";
import type { SavedEntry, SkippedPath, SkipReason, SnapshotSummary, TargetsJob } from "./model.ts";
import { readStats, toFileEntry } from "./source-file.ts";
import type { SnapshotStore } from "./store.ts";
import { yieldIfDue } from "./time-slice.ts";

/** More than can be copied, since a file that git holds needs no copy. */
const MAX_LISTED_PATHS = 10 * MAX_SNAPSHOT_FILES;

/** Sorts directories before files. */
const DIRECTORY_SIZE = -1;

interface Listing {
  /** The size of what is at each path. */
  sizes: Map<string, number>;
  skipped: SkippedPath[];
}

/** Saves `job.paths` as one snapshot. */
export async function saveTargets(store: SnapshotStore, job: TargetsJob): Promise<SnapshotSummary> {
  const { sizes, skipped } = await listTargets(job, store.readDataDirectory());
  const targetPaths = new Set(job.paths);
  const priorityPaths = new Set(job.priorityPaths);
  const sortedPaths = [...sizes.keys()].sort(
    (left, right) =>
      +priorityPaths.has(right) - +priorityPaths.has(left) || sizes.get(left)! - sizes.get(right)!,
  );
  const findGitContent = createGitContentFinder(job.deadline);
  const distrustsGit = job.distrustsGit || skipped.some(({ reason }) => reason === "git-directory");
  const findGitEntry = (path: string): SavedEntry | undefined => {
    const stats = distrustsGit ? undefined : tryRead(() => readStats(path));
    const content = stats?.isFile() && findGitContent(path, stats);
    return content && !findAncestorIn(targetPaths, content.gitRoot)
      ? toFileEntry(path, stats!, content)
      : undefined;
  };
  return store.writeSnapshot(job, "targets", async (writer) => {
    const entries: SavedEntry[] = [];
    for (const path of sortedPaths) {
      await yieldIfDue();
      const entry =
        Date.now() > job.deadline ? "timeout" : (findGitEntry(path) ?? (await writer.saveEntry(path)));
      if (typeof entry === "string") skipped.push({ path, reason: entry });
      // What has become a directory since the listing has content that was not listed.
      else if (entry.type === "directory" && sizes.get(path) !== DIRECTORY_SIZE)
        skipped.push({ path, reason: "changing" });
      else if (entry.type !== "absent" || targetPaths.has(path)) entries.push(entry);
    }
    const { root, removedRefs } = job;
    // A restore's preview must list what was skipped, even if that is everything.
    const hasContent =
      removedRefs.length + skipped.length > 0 || entries.some(({ type }) => type !== "absent");
    const kind = job.isProtected && skipped.length === 0 ? "protected" : "targets";
    const { id, skipReason = skipped[0]?.reason } = hasContent
      ? await writer.commitManifest({ root, entries, skipped, removedRefs }, kind)
      : {};
    const files = id === undefined ? [] : entries.filter((entry) => entry.type === "file");
    return {
      id,
      skipReason,
      fileCount: files.length,
      hasCredentialFile: files.some(({ path }) => isCredentialPath(path)),
      statusKeys: new Map(
        files
          .filter(({ path, content }) => "blobId" in content || priorityPaths.has(path))
          .map((file) => [file.path, file.statusKey]),
      ),
    };
  });
}

/** Lists what is at and below `paths`, breadth first and without following links. */
async function listTargets(
  { paths, priorityPaths, excludedPaths, deadline }: TargetsJob,
  dataDirectory: string,
): Promise<Listing> {
  // Half of the time is kept for saving what has been listed.
  const listingDeadline = (Date.now() + deadline) / 2;
  const listing: Listing = { sizes: new Map(), skipped: [] };
  const targetPaths = new Set(paths);
  const exclusions = new Set(excludedPaths);
  const skipPath = (path: string, reason: SkipReason): void => void listing.skipped.push({ path, reason });
  const queue = new Set(
    [...priorityPaths.filter((path) => findAncestorIn(targetPaths, path)), ...paths].filter(
      (path) => findAncestorIn(exclusions, path) === undefined,
    ),
  );
  for (const path of queue) {
    await yieldIfDue();
    // `saveEntry` reports a path whose status cannot be read.
    const stats = tryRead(() => readStats(path));
    const isDirectory = stats?.isDirectory() ?? false;
    if (path.includes("/.git/") || (isDirectory && getBaseName(path) === ".git")) {
      skipPath(path, "git-directory");
      continue;
    }
    // Closing a database's file would release this process's locks on it.
    if (isWithin(path, dataDirectory)) {
      skipPath(path, "unreadable");
      continue;
    }
    listing.sizes.set(path, isDirectory ? DIRECTORY_SIZE : (stats?.size ?? 0));
    if (!isDirectory) continue;
    const isLate = Date.now() > listingDeadline;
    const names = isLate ? undefined : tryRead(() => readdirSync(path, "buffer"));
    if (!names) skipPath(path, isLate ? "timeout" : "unreadable");
    else if (queue.size + names.length > MAX_LISTED_PATHS) skipPath(path, "too-many");
    else
      for (const name of names) {
        const childPath = `${path === "/" ? "" : path}/${name.toString()}`;
        if (!isUtf8(name)) skipPath(childPath, "unreadable");
        else if (!exclusions.has(childPath)) queue.add(childPath);
      }
  }
  return listing;
}
