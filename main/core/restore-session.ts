import type { ActionInputs } from "../../app/protocol/bridge.ts";
import type {
  FileProblemView,
  RestoreFileView,
  RestorePreviewView,
  RestoreProblem,
  RestoreResultView,
  SavedFilesView,
} from "../../app/protocol/restore.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { InputError } from "../../app/text/errors.ts";
import { formatLabel } from "../../app/view/labels.ts";
import type { RestoreSource } from "../snapshots/model.ts";
import type { RestoreItem, RestoreJob, RestorePreview, SavedFiles } from "../snapshots/restore-model.ts";
import type { History } from "../store/history.ts";
import { mapInBatches } from "../support/delay.ts";
import {
  describeItem,
  describeRemovedRefs,
  describeRestore,
  formatItemName,
  formatName,
  formatPath,
  PROBLEM_TEXTS,
  SKIP_TEXTS,
} from "./restore-wording.ts";
import type { SnapshotService } from "./snapshot-service.ts";

interface Dependencies {
  history: Pick<History, "getRestoreSource" | "isRestore" | "addRestore" | "finishRestore">;
  snapshots: Pick<SnapshotService, "runJob" | "limits" | "isEnabledFor" | "logFailure">;
  isVisible: () => boolean;
}

export interface RestoreRequest {
  /** The restore's own entry takes the project of `entryId`, and belongs to the turn `turnId`. */
  origin: { entryId?: number; turnId?: string };
  source: RestoreSource;
  /** Whether the removal of what `source` proves absent starts ticked, as for a turn or to undo a restore. */
  removesCreated: boolean;
  /** Limits the restore to these files. */
  paths?: string[];
  isUnticked?: (path: string) => boolean;
}

interface DisplayedPreview {
  previewId: number;
  request: RestoreRequest;
  preview: RestorePreview;
  /** By the index that the window has. */
  items: RestoreItem[];
}

const MAX_LISTINGS = 20;
const MAX_DIRECTORY_LENGTH = 4096;

/** The window's only way to restore. It keeps the raw paths, and applies nothing but the last preview, once. */
export class RestoreSession {
  readonly #dependencies: Dependencies;
  readonly #listedPaths = new BoundedMap<number, string[]>(MAX_LISTINGS);
  #displayed: DisplayedPreview | undefined;
  #lastPreviewId = 0;
  #isApplying = false;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async listSavedFiles(entryId: number): Promise<SavedFilesView> {
    const saved = await this.#dependencies.snapshots.runJob("listSavedFiles", this.#getSource(entryId));
    this.#listedPaths.set(
      entryId,
      saved.entries.map(({ path }) => path),
    );
    return {
      files: await mapInBatches(saved.entries, ({ path, type }) => ({
        name: formatPath(path, saved.root, type === "directory"),
        isAbsent: type === "absent",
      })),
      skipped: await describeSkipped(saved),
      removedRefs: describeRemovedRefs(saved.removedRefs),
      problem: saved.problem && PROBLEM_TEXTS[saved.problem],
    };
  }

  previewEntry({ entryId, fileIndex }: ActionInputs["previewRestore"]): Promise<RestorePreviewView> {
    const path = fileIndex === undefined ? undefined : this.#listedPaths.get(entryId)?.[fileIndex];
    if (fileIndex !== undefined && path === undefined)
      throw new InputError("the list of files is out of date. Open it again.");
    const removesCreated = path !== undefined || this.#dependencies.history.isRestore(entryId);
    const paths = path === undefined ? undefined : [path];
    return this.previewRequest({
      origin: { entryId },
      source: this.#getSource(entryId),
      removesCreated,
      paths,
    });
  }

  async previewRequest(request: RestoreRequest): Promise<RestorePreviewView> {
    const { snapshots } = this.#dependencies;
    const previewId = ++this.#lastPreviewId;
    this.#displayed = undefined;
    const preview = await snapshots.runJob("previewRestore", {
      source: request.source,
      paths: request.paths,
    });
    const { root, unchangedCount } = preview;
    const problems = this.#findProblems(preview.items);
    const isSelected = ({ path, action, displaced, isChangedSince }: RestoreItem): boolean =>
      !isChangedSince &&
      !request.isUnticked?.(path) &&
      (request.removesCreated || (action !== "remove" && displaced.length === 0));
    const getRank = (item: RestoreItem): number =>
      isSelected(item) ? 1 : item.isChangedSince && item.action !== "remove" ? 0 : 2;
    const items = preview.items
      .filter(({ path }) => !problems.has(path))
      .sort((a, b) => getRank(a) - getRank(b));
    const indexes = new Map<string | undefined, number>(items.map(({ path }, index) => [path, index]));
    const files = await mapInBatches(items, (item): RestoreFileView => ({
      name: formatItemName(item, root),
      description: describeItem(item),
      isChangedSince: item.isChangedSince,
      isSelected: isSelected(item),
      requiredIndex: indexes.get(item.requiredPath),
    }));
    const unavailable = [
      ...(await describeProblems(preview.items, problems, root)),
      ...(await describeSkipped(preview)),
    ];
    if (previewId === this.#lastPreviewId) this.#displayed = { previewId, request, preview, items };
    return {
      previewId,
      directory: formatName(root),
      files,
      unavailable,
      unchangedCount,
      removedRefs: describeRemovedRefs(preview.removedRefs),
      problem: preview.problem && PROBLEM_TEXTS[preview.problem],
      hasEndTime: request.source.finishedAt !== undefined,
      canUndo: snapshots.isEnabledFor(root),
    };
  }

  clearPreview(): void {
    this.#displayed = undefined;
    this.#lastPreviewId++;
    this.#listedPaths.clear();
  }

  async applyPreview({ previewId, indexes }: ActionInputs["applyRestore"]): Promise<RestoreResultView> {
    const displayed = this.#displayed;
    if (!this.#dependencies.isVisible())
      throw new InputError("The window is hidden, so no file was changed.");
    if (this.#isApplying) throw new InputError("Another restore is running, so no file was changed.");
    const selected = new Set(indexes.map((index) => displayed?.items[index]));
    if (displayed?.previewId !== previewId || selected.size === 0 || selected.has(undefined))
      throw new InputError("The preview is out of date, so no file was changed.");
    this.#displayed = undefined;
    this.#isApplying = true;
    try {
      return await this.#restoreItems(
        displayed,
        displayed.preview.items.filter((item) => selected.has(item)),
      );
    } finally {
      this.#isApplying = false;
    }
  }

  async #restoreItems(
    { request, preview }: DisplayedPreview,
    items: RestoreItem[],
  ): Promise<RestoreResultView> {
    const { history, snapshots } = this.#dependencies;
    const { root, directoryModes, absentDirectories } = preview;
    const problems = this.#findProblems(items);
    const listRemaining = (): RestoreItem[] => items.filter(({ path }) => !problems.has(path));
    const createJob = (): RestoreJob => ({
      plan: { root, directoryModes, absentDirectories, items: listRemaining() },
      source: request.source,
    });
    const prepared = snapshots.isEnabledFor(root)
      ? await snapshots
          .runJob("prepareRestore", { ...createJob(), limits: snapshots.limits })
          .catch(snapshots.logFailure)
      : undefined;
    for (const [path, problem] of prepared?.problems ?? []) problems.set(path, problem);
    // The entry is written first, so that what is replaced can be reached however the app stops.
    const rowId =
      problems.size < items.length
        ? history.addRestore(
            { ...request.origin, directory: formatLabel(root, MAX_DIRECTORY_LENGTH) },
            describeRestore(listRemaining(), root, false),
            prepared?.snapshotId,
          )
        : undefined;
    const snapshotId = rowId === undefined ? undefined : prepared?.snapshotId;
    for (const [path, problem] of await snapshots.runJob("applyRestore", { ...createJob(), snapshotId }))
      problems.set(path, problem);
    if (rowId !== undefined) history.finishRestore(rowId, describeRestore(listRemaining(), root, true));
    return {
      restoredCount: items.length - problems.size,
      failures: await describeProblems(items, problems, root),
      canUndo: snapshotId !== undefined,
    };
  }

  /** Where copies are turned off, a restore only creates. */
  #findProblems(items: readonly RestoreItem[]): Map<string, RestoreProblem> {
    const problems = new Map<string, RestoreProblem>();
    for (const { path, action, problem, requiredPath } of items) {
      if (problem) problems.set(path, problem);
      else if ((action !== "create" || requiredPath) && !this.#dependencies.snapshots.isEnabledFor(path))
        problems.set(path, "copies-disabled");
    }
    return problems;
  }

  #getSource(entryId: number): RestoreSource {
    const source = this.#dependencies.history.getRestoreSource(entryId);
    if (!source) throw new InputError("this entry has no saved files.");
    return source;
  }
}

function describeProblems(
  items: readonly RestoreItem[],
  problems: ReadonlyMap<string, RestoreProblem>,
  root: string,
): Promise<FileProblemView[]> {
  return mapInBatches(
    items.filter(({ path }) => problems.has(path)),
    (item) => ({ name: formatItemName(item, root), reason: PROBLEM_TEXTS[problems.get(item.path)!] }),
  );
}

function describeSkipped({
  skipped,
  root,
}: Pick<SavedFiles, "skipped" | "root">): Promise<FileProblemView[]> {
  return mapInBatches(skipped, ({ path, reason }) => ({
    name: formatPath(path, root),
    reason: SKIP_TEXTS[reason],
  }));
}
