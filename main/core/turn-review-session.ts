import { toDisplayText } from "../../app/display/display-text.ts";
import type { ActionInputs, RestorePreviewView, Row } from "../../app/protocol/bridge.ts";
import type { FileChangeSummary } from "../../app/protocol/file-changes.ts";
import type { FileDiffView, TurnReviewView } from "../../app/protocol/turn-review.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { InputError } from "../../app/text/errors.ts";
import { isWithin } from "../../app/text/paths.ts";
import type { RenderedFileChange } from "../../app/view/edits/file-change-view.ts";
import { unpackBlock } from "../../app/view/row-buffer.ts";
import type { ChangeReader } from "./change-reader.ts";
import type { RestoreSession } from "./restore-session.ts";
import type { LoadedTurns, TurnLoader } from "./turn-loader.ts";

interface Dependencies {
  turnLoader: TurnLoader;
  changes: ChangeReader;
  restore: RestoreSession;
}

interface OpenedReview extends LoadedTurns {
  reviewId: number;
  /** By the index of the file. */
  diffs: BoundedMap<number, Promise<RenderedFileChange>>;
  abortController: AbortController;
}

const MAX_CACHED_DIFFS = 50;
const BETWEEN_TURNS_WARNING = toDisplayText(
  "Files that may have changed between turns start unticked, since that may be your own work.",
);
const BETWEEN_TURNS_FILE_WARNING = toDisplayText(
  "This file may have changed between turns, and that may be your own work.",
);

/** The window's review of a turn. It keeps the raw paths of the last review that was opened. */
export class TurnReviewSession {
  readonly #dependencies: Dependencies;
  #opened: OpenedReview | undefined;
  #lastReviewId = 0;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async openReview(target: ActionInputs["openTurnReview"]): Promise<TurnReviewView> {
    const reviewId = ++this.#lastReviewId;
    const loaded = await this.#dependencies.turnLoader.loadTurns(target);
    if (reviewId === this.#lastReviewId) {
      this.#opened?.abortController.abort();
      const diffs = new BoundedMap<number, Promise<RenderedFileChange>>(MAX_CACHED_DIFFS);
      this.#opened = { ...loaded, reviewId, diffs, abortController: new AbortController() };
    }
    return { ...loaded.view, reviewId };
  }

  closeReview(): void {
    this.#opened?.abortController.abort();
    this.#opened = undefined;
    this.#lastReviewId++;
  }

  async summarizeFiles(reviewId: number): Promise<(FileChangeSummary | undefined)[]> {
    const { trees, files, abortController } = this.#getReview(reviewId);
    const summaries = await Promise.all(
      trees.map((tree) => this.#dependencies.changes.summarizeFiles(tree, abortController.signal)),
    );
    return files.map(({ origin }) => origin && summaries[trees.indexOf(origin.changes)]![origin.index]);
  }

  async openDiff({ reviewId, fileIndex }: ActionInputs["openFileDiff"]): Promise<FileDiffView> {
    const { findings, blocks, firstBlock } = await this.#renderDiff(this.#getReview(reviewId), fileIndex);
    return { findings, blocks, firstBlock };
  }

  async readDiffBlock(input: ActionInputs["readDiffBlock"]): Promise<Row[] | undefined> {
    const { reviewId, fileIndex, index, isFolded } = input;
    if (this.#opened?.reviewId !== reviewId) return undefined;
    const { laterBlocks, foldedBlocks } = await this.#renderDiff(this.#opened, fileIndex);
    const block = isFolded ? foldedBlocks[index] : laterBlocks[index - 1];
    return block && unpackBlock(block);
  }

  async previewRestore({
    reviewId,
    fileIndex,
  }: ActionInputs["previewTurnRestore"]): Promise<RestorePreviewView> {
    const { turnLoader, restore } = this.#dependencies;
    const review = this.#getReview(reviewId);
    const paths = fileIndex === undefined ? undefined : review.files[fileIndex]?.paths;
    if (fileIndex !== undefined && !paths) throw new InputError(`the review has no file ${fileIndex}.`);
    const { source, view, root, trees } = review;
    const roots = [root, ...trees.map((tree) => tree.root)];
    const origin = { entryId: view.entries[0]?.id, turnId: view.turnId };
    const between = await turnLoader.findPathsChangedBetween(review.turnIds);
    const isDoubtful = (path: string): boolean => !between.isComplete || between.paths.has(path);
    const isUnticked = (path: string): boolean =>
      !paths && (isDoubtful(path) || !roots.some((directory) => isWithin(path, directory)));
    const [preview, warnings] = await Promise.all([
      restore.previewRequest({ origin, source, removesCreated: true, paths, isUnticked }),
      turnLoader.listRestoreWarnings(review),
    ]);
    if ((paths ?? review.files.flatMap((file) => file.paths)).some(isDoubtful))
      warnings.push(paths ? BETWEEN_TURNS_FILE_WARNING : BETWEEN_TURNS_WARNING);
    return { ...preview, warnings };
  }

  #renderDiff({ files, diffs }: OpenedReview, fileIndex: number): Promise<RenderedFileChange> {
    const origin = files[fileIndex]?.origin;
    if (!origin) throw new InputError(`the file ${fileIndex} has no diff.`);
    const diff =
      diffs.get(fileIndex) ??
      this.#dependencies.changes.renderDiffs(origin.changes, [origin.index]).then(
        ([rendered]) => rendered!,
        (error: unknown) => {
          diffs.delete(fileIndex);
          throw error;
        },
      );
    diffs.set(fileIndex, diff);
    return diff;
  }

  #getReview(reviewId: number): OpenedReview {
    if (this.#opened?.reviewId !== reviewId)
      throw new InputError("the review is out of date. Open it again.");
    return this.#opened;
  }
}
