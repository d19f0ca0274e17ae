/** The IPC types of History. All of their text is masked at the storage level. */
import type { DisplayText } from "../display/display-text.ts";
import type { Risk, Severity } from "../findings/codes.ts";
import type { ResolutionStatus } from "./bridge-inputs.ts";
import type { Consequence, RequestKind } from "./bridge.ts";
import type { ChatPlatformId } from "./chat.ts";

/** An effect beyond the project's files. The first four leave the machine. */
export interface NotableEffect {
  type: "push" | "publish" | "upload" | "remote-command" | "outside-change" | "install" | "commit";
  description: Consequence;
}

/** A file that a call changes, whether or not its text names it. */
export interface AffectedFile {
  /** Relative to the entry's directory, if it is below it. */
  path: DisplayText;
  action: "write" | "overwrite" | "delete";
  /** Git could not restore its earlier content. */
  isLost?: true;
  /** Set for an edit: its lines as the agent sent them. */
  lineCounts?: { added: number; removed: number };
}

/** What the assessment of a call found before it ran. */
export interface EntryDetails {
  /** Most severe first. */
  findings: { code: string; severity: Severity; message: DisplayText }[];
  consequences: Consequence[];
  effects: NotableEffect[];
  /** Those that are lost come first. */
  files: AffectedFile[];
  /** The number of items that each list lacks. Unset if all are complete. */
  omittedCounts?: { findings?: number; effects?: number; files?: number };
}

/** It has no `EntryDetails` if all of their lists are empty, or if release 0.2.0 or an earlier one wrote it. */
export interface HistoryEntry extends Partial<EntryDetails> {
  id: number;
  arrivedAt: number;
  endedAt: number;
  kind: RequestKind;
  agent: DisplayText;
  folder: DisplayText;
  repository: DisplayText | null;
  branch: DisplayText | null;
  remote: boolean;
  risk: Risk;
  ending: ResolutionStatus;
  by: "user" | "rule" | "timeout" | "app" | "caller";
  /** Where the user answered. */
  frontEnd: "window" | ChatPlatformId | null;
  rule: DisplayText | null;
  reason: DisplayText | null;
  text: DisplayText;
  /** The keyed hash of the agent's session. */
  session?: string;
  turnId?: string;
  /** Set if the agent reported how the call ended. */
  result?: "ran" | "failed";
  /** It provably writes to no file. */
  isReadOnly?: true;
  /** It links to a snapshot that can be restored, unless that was evicted. */
  hasSavedFiles?: true;
  /** A complete copy replaced its card. */
  hasStandIn?: true;
}

/** A session, as its newest entry names it. */
export interface HistorySessionView extends Pick<
  HistoryEntry,
  "agent" | "folder" | "repository" | "branch" | "remote"
> {
  session: string;
  /** The arrival of its oldest entry. */
  startedAt: number;
  /** It has a turn that can be reviewed. */
  hasTurns: boolean;
}

export interface HistoryPageView {
  entries: HistoryEntry[];
  /** Those of `entries`. */
  sessions: HistorySessionView[];
  more: boolean;
}

export interface HistoryFilterOptions {
  agents: DisplayText[];
  repositories: DisplayText[];
  /** The directories that are in no repository. */
  folders: DisplayText[];
  /** The most recent ones, newest first. */
  sessions: HistorySessionView[];
}
