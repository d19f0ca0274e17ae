/** What the window is given for the review of a turn. It refers to a file by its index, never by its path. */
import type { DisplayText } from "../display/display-text.ts";
import type { Card, Result, Row } from "./bridge.ts";
import type { FileChangeSummary } from "./file-changes.ts";
import type { HistoryEntry } from "./history.ts";
import type { RestorePreviewView } from "./restore.ts";
import type { SessionName } from "./sessions.ts";

export interface TurnListItem {
  id: string;
  startedAt: number;
  prompt?: DisplayText;
}

export interface TurnFileView {
  /** Relative to the working tree with the most changes, if it is inside it. */
  name: DisplayText;
  action: "created" | "changed" | "deleted" | "renamed" | "unknown";
  previousName?: DisplayText;
  /** Set if git cannot restore its earlier content. */
  loss?: "deleted" | "overwritten" | "unknown";
  isIgnored: boolean;
  /** False if no checkpoint covers it, and it is known only from the copy that was made before a call. */
  hasDiff: boolean;
  /** Why its earlier state cannot be restored. */
  restoreProblem?: DisplayText;
}

export interface TurnReviewView {
  reviewId: number;
  /** Undefined if the session has ended and has no entries. */
  name?: SessionName;
  /** Set while the session is live. */
  sessionId?: string;
  /** The turns of the session in which anything happened, and the reviewed one. Oldest first. */
  turns: TurnListItem[];
  /** For the whole session, its last turn. Undefined if it has none. */
  turnId?: string;
  isWholeSession: boolean;
  isRunning: boolean;
  lastMessage?: DisplayText;
  files: TurnFileView[];
  /** True if at least one working tree was compared. */
  isCompared: boolean;
  /** True if anything was saved that may differ from the disk, even if only a directory or a branch. */
  canRestore: boolean;
  /** In order of arrival. */
  entries: HistoryEntry[];
  /** One sentence for each thing that the review could not check. */
  gaps: DisplayText[];
}

export type FileDiffView = Pick<Card, "findings" | "blocks" | "firstBlock">;

export interface TurnReviewResults {
  openTurnReview: Result<TurnReviewView>;
  /** By the index of the file. A file without a diff has no summary. */
  summarizeTurnFiles: Result<(FileChangeSummary | undefined)[]>;
  openFileDiff: Result<FileDiffView>;
  readDiffBlock: Row[] | undefined;
  previewTurnRestore: Result<RestorePreviewView>;
}
