// Lists the files that changed during a turn, from its checkpoints and from the copies that were made before its calls.
import { type DisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";
import type { HistoryEntry } from "../../app/protocol/history.ts";
import type { TurnFileView } from "../../app/protocol/turn-review.ts";
import type { ChangedFile, NetChanges } from "../snapshots/change-model.ts";
import type { TurnSource } from "../snapshots/model.ts";
import type { RestorePreview } from "../snapshots/restore-model.ts";
import { mapInBatches } from "../support/delay.ts";
import { formatPath, PROBLEM_TEXTS, SKIP_TEXTS } from "./restore-wording.ts";
import type { SnapshotService } from "./snapshot-service.ts";

export interface TurnFile {
  view: TurnFileView;
  /** Raw. A renamed file has both of its paths. */
  paths: string[];
  /** The position of the file in the changes of its working tree. */
  origin?: { changes: NetChanges; index: number };
}

export interface TurnFiles {
  files: TurnFile[];
  /** The working trees that could be compared. */
  trees: NetChanges[];
  /** Raw. The names of `files` are relative to it. Empty if nothing was saved. */
  root: string;
  gaps: DisplayText[];
}

export async function listTurnFiles(
  snapshots: Pick<SnapshotService, "runJob">,
  { ranges, snapshotIds }: TurnSource,
): Promise<TurnFiles> {
  const allTrees = await Promise.all(ranges.map((range) => snapshots.runJob("listNetChanges", range)));
  const trees = allTrees.filter(({ problem }) => !problem);
  // With empty ranges, the preview has only what the checkpoints do not cover.
  const emptyRanges = ranges
    .filter((_, index) => !allTrees[index]!.problem)
    .map(({ beforeId }) => ({ beforeId, afterId: beforeId }));
  const copies =
    snapshotIds.length > 0
      ? await snapshots.runJob("previewRestore", { source: { turn: { ranges: emptyRanges, snapshotIds } } })
      : undefined;
  const root = trees.toSorted((a, b) => b.files.length - a.files.length)[0]?.root ?? copies?.root ?? "";
  const files = new Map<string, TurnFile>();
  for (const changes of trees)
    await mapInBatches([...changes.files.entries()], ([index, file]) => {
      if (file.renamedTo !== undefined || files.has(file.path)) return;
      const paths = file.renamedFrom === undefined ? [file.path] : [file.path, file.renamedFrom];
      files.set(file.path, { view: describeChangedFile(file, root), paths, origin: { changes, index } });
    });
  if (copies) await addCopiedFiles(files, copies, root);
  const gaps = allTrees.flatMap(({ problem }) =>
    problem
      ? formatDisplayText`A checkpoint cannot be read, so files were not compared. ${PROBLEM_TEXTS[problem]}`
      : [],
  );
  if (copies?.problem && trees.length === 0 && gaps.length === 0)
    gaps.push(
      formatDisplayText`What was saved before a call cannot be read. ${PROBLEM_TEXTS[copies.problem]}`,
    );
  return { files: [...files.values()], trees, root, gaps };
}

/** Marks each file whose uncommitted content a call replaced or discarded, however alike the new content is. */
export function markReplacedFiles(files: TurnFile[], entries: HistoryEntry[]): void {
  const lostNames = new Set<string>(
    entries
      .flatMap((entry) => (hasNotRun(entry) ? [] : (entry.files ?? [])))
      .flatMap(({ path, isLost }) => (isLost ? path.replace(/^(?:\.\.\/)+/, "") : [])),
  );
  if (lostNames.size === 0) return;
  for (const { view, origin } of files) {
    const before = origin?.changes.files[origin.index]!.before;
    if (view.action !== "changed" || before?.type !== "file" || !("blobId" in before.content)) continue;
    // An entry names a file from its own directory, which may be below the root.
    if (view.name.split("/").some((_, index, segments) => lostNames.has(segments.slice(index).join("/"))))
      view.loss ??= "overwritten";
  }
}

function describeChangedFile(file: ChangedFile, root: string): TurnFileView {
  const { path, action, renamedFrom, loss, isIgnored, before, skipReason = "unreadable" } = file;
  return {
    name: formatPath(path, root),
    action: renamedFrom === undefined ? action : "renamed",
    previousName: renamedFrom === undefined ? undefined : formatPath(renamedFrom, root),
    loss,
    isIgnored,
    hasDiff: true,
    restoreProblem: before ? undefined : SKIP_TEXTS[skipReason],
  };
}

/** Adds the files of `copies`, which differ from the disk as it is now, and those of which no copy could be made. */
async function addCopiedFiles(
  files: Map<string, TurnFile>,
  { items, skipped }: RestorePreview,
  root: string,
): Promise<void> {
  const addFile = (path: string, fields: Pick<TurnFileView, "action" | "loss" | "restoreProblem">): void => {
    const view = { name: formatPath(path, root), isIgnored: false, hasDiff: false, ...fields };
    files.set(path, { view, paths: [path] });
  };
  await mapInBatches(items, ({ path, entry, action, problem }) => {
    const restoreProblem = problem && PROBLEM_TEXTS[problem];
    const listed = files.get(path);
    if (listed) return void (listed.view.restoreProblem = restoreProblem);
    const isLost = entry.type === "file" && "blobId" in entry.content && action !== "mode";
    const loss = action === "create" ? "deleted" : "overwritten";
    addFile(path, {
      action: action === "create" ? "deleted" : "changed",
      loss: isLost ? loss : undefined,
      restoreProblem,
    });
  });
  await mapInBatches(skipped, ({ path, reason }) => {
    if (!files.has(path))
      addFile(path, { action: "unknown", loss: "unknown", restoreProblem: SKIP_TEXTS[reason] });
  });
}
