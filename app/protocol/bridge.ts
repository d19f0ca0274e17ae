/** The IPC types shared by the main process and the renderer. All caller-influenced text is `DisplayText`. */
import type { DisplayText } from "../display/display-text.ts";
import type { FormattedFinding } from "../display/format-finding.ts";
import type { Risk, Severity } from "../findings/codes.ts";
import type { Span } from "../text/span.ts";
import type { SyntaxRole } from "../text/syntax-token.ts";
import type {
  ActionInputs,
  HistoryFilter,
  ResolutionStatus,
  RestrictionInput,
  RestrictionKind,
  RuleEffect,
  ScopeChoice,
  Settings,
} from "./bridge-inputs.ts";
import type { ChatPlatformId, ChatView } from "./chat.ts";
import type { HistoryEntry, HistoryFilterOptions, HistoryPageView } from "./history.ts";
import type { ALLOW_DELAY_MS } from "./limits.ts";
import type { RestorePreviewView, RestoreResultView, SavedFilesView } from "./restore.ts";
import type { SessionName, SessionState, SessionView } from "./sessions.ts";
import type { TurnReviewResults } from "./turn-review.ts";

export type * from "./file-changes.ts";
export type * from "./history.ts";
export type * from "./restore.ts";
export type * from "./turn-review.ts";
export type {
  ActionInputs,
  ChatPlatformId,
  ChatView,
  RestrictionInput,
  RestrictionKind,
  RuleEffect,
  ScopeChoice,
  DisplayText,
  ResolutionStatus,
  HistoryFilter,
  SessionName,
  SessionState,
  SessionView,
  Settings,
  Severity,
};

export type RequestKind = "shell" | "code" | "edit" | "tool" | "question" | "plan";

/** A run of text with uniform styling. */
export interface TextRun {
  text: DisplayText;
  type?: "escape" | "joiner" | "gap" | "secret" | "lookalike";
  role?: SyntaxRole | "label" | "separator" | "added-count" | "removed-count";
  /** True for the part of a diff line that differs from its counterpart. */
  changed?: true;
  /** True for text that is known to be prose. Its right-to-left words may run in their own direction. */
  isProse?: true;
  /** The character's code point and Unicode name. */
  name?: DisplayText;
  /** The code point of a joiner or variation selector that is required to shape its word. */
  shapingCodePoint?: number;
  /** The number of blank lines that a `gap` replaces. */
  blankLineCount?: number;
  /** True for the first run with this `name`, which is a tab stop. */
  first?: true;
  /** Indexes of the caution and danger findings that cover it. */
  findings?: number[];
}

/** The styles of the rows of a question or a plan. */
type MarkdownStyle = "paragraph" | "title" | "subtitle" | "list-item" | "quote" | "code-block";

export interface Row {
  runs: TextRun[];
  style?: "heading" | "added" | "removed" | "context" | "hunk" | "notice" | "problem" | MarkdownStyle;
  /** The line number, or undefined if the row continues a long line. */
  line?: number;
  /** Set on the rows of a diff against the disk. `columns` holds the old and the new line number, or 0 for none. */
  gutter?: { columns: number[]; digitCount: number };
  /** True if the row ends with a line break in the source text. */
  breaks?: true;
  /** The nesting depth in a tool's arguments, or the hanging indent of a `list-item`, in units of two columns. */
  depth?: number;
  /** A remark after the row's text. It is not part of the request. */
  note?: DisplayText;
  /** The row is a label that expands into these blocks, which `readFoldedBlock` returns. */
  fold?: { firstBlock: number; blockCount: number };
}

export interface CardFinding extends Omit<FormattedFinding, keyof Span> {
  location?: { block: number; row: number; line?: number };
}

/** The fields of a request that the queue list displays. */
export interface RequestSummary {
  kind: RequestKind;
  agent: DisplayText;
  project: DisplayText;
  headline: DisplayText;
  risk: Risk;
  remote: boolean;
}

export interface PendingRequestSummary extends RequestSummary, SessionName {
  id: string;
  sessionId?: string;
  /** The user's last prompt in that session. For the window only. */
  task?: DisplayText;
  isSample?: boolean;
  arrivedAt: number;
  deadline?: number;
}

export interface EffectSummary {
  verb: "Run" | "Write" | "Delete" | "Contact" | "Call";
  names: DisplayText[];
  /** The number of names omitted from `names`. */
  more: number;
}

/** One sentence about what a request does to what is on disk. A name is that of a file, branch or remote. */
export type Consequence = { text: DisplayText; isName?: true }[];

/** One question. A text that the agent omitted has no rows. */
export interface QuestionView {
  header: Row[];
  text: Row[];
  options: { label: Row[]; description: Row[]; preview: Row[] }[];
  isMultiple: boolean;
  allowsText: boolean;
}

/** The details of a request. Its text is split into blocks of rows, so that only visible blocks are transferred. */
export interface Card {
  language?: DisplayText;
  directory?: TextRun[];
  description?: TextRun[];
  effects: EffectSummary[];
  consequences: Consequence[];
  findings: CardFinding[];
  /** Each block's row count and approximate character count. */
  blocks: { rows: number; characters: number }[];
  firstBlock: Row[];
  /** Set for a question, whose blocks hold only its other arguments. */
  questions?: QuestionView[];
  hasMasks: boolean;
  mustReveal: boolean;
  revealed: boolean;
  hook?: {
    handBack: "prompts" | "may-run" | "refuses" | "denies";
    allow: "runs" | "prompts";
    isInEditor?: boolean;
    /** A denial can also end the agent's turn. */
    canStop?: boolean;
    /** The agent accepts no reason with a denial. */
    dropsReason?: boolean;
  };
}

/** The rules that `Always allow…` can save for a request. */
export interface RuleOffer {
  kind: "command" | "edit" | "tool" | "fetch";
  /** The text of each rule that is not exact. Undefined if the request can have none. */
  similar?: DisplayText[];
  /** The sentence that binds an exact rule to the targets of its pushes. */
  pushLimit?: DisplayText;
  /** The request may lose work now, so the rule applies only once it no longer does. */
  losesWork?: boolean;
  /** It loses only the files of an ignored directory, so the rule applies only while they can be saved. */
  needsCopy?: boolean;
  /** It uses a path that an earlier part of it may replace, so the rule applies only where none does. */
  followsCheckout?: boolean;
  /** Undefined outside a repository. */
  repository?: DisplayText;
  directory: DisplayText;
  /** The agents that `most` leaves out. */
  excludedAgents: DisplayText;
  /** The request has a caution, so its rule stays bound to its directory and agent. */
  requiresExactScope: boolean;
  /** The rule is also bound to the environment and the tool arguments that were sent. */
  hasExtras: boolean;
  hasSession: boolean;
  /** Its `leavesSandbox` is true if the request itself may leave Codex's sandbox. */
  defaultScope: ScopeChoice;
}

/** Whether what a request destroys will be saved first, and if not, why. */
export interface CopyNotice {
  text: DisplayText;
  isPromised: boolean;
}

export interface OpenedCard {
  card: Card;
  canSaveRule: boolean;
  /** The pattern that `Always deny…` starts from. Undefined if rules cannot be saved. */
  restrictionDraft?: { kind: RestrictionKind; text: DisplayText };
  /** Why a rule asks about this request, or why the nearest one did not apply. */
  ruleHint?: DisplayText;
  copyNotice?: CopyNotice;
  /** Incremented each time that the card is rebuilt from the disk. */
  revision: number;
  /** What the disk adds is still being read, so the request cannot be allowed yet. */
  isLoading: boolean;
  /** Something that the card rests on changed while the request was pending. */
  hasChanged: boolean;
}

export type RuleChoice = NonNullable<ActionInputs["allow"]["rule"]>;

export interface RuleView {
  id: number;
  type: "exact" | "similar";
  effect: RuleEffect;
  /** Set for a deny or always-ask rule, whose `text` is its pattern. */
  kind?: RestrictionKind;
  reason: DisplayText | null;
  /** Empty for a rule that applies everywhere. */
  project: DisplayText;
  createdAt: number;
  /** False for a rule from release 0.1.0 or from a suggestion, whose scope is fixed. */
  isEditable: boolean;
  text: DisplayText;
  scope: DisplayText;
  sessionOnly: boolean;
  /** It also covers a request that may leave Codex's sandbox, which `scope` states. */
  leavesSandbox: boolean;
  uses: number;
  lastUsedAt: number | null;
}

export interface Suggestion {
  id: number;
  text: DisplayText;
  scope: DisplayText;
  timesAllowed: number;
}

export interface AgentView {
  id: string;
  name: DisplayText;
  installed: boolean;
  connected: boolean;
  /** The installed hook or plugin differs from what this version installs. */
  outdated?: boolean;
  problem?: DisplayText;
  options: { name: "watch" | "all"; label: DisplayText; isEnabled: boolean }[];
  /** It is known only from the ACP proxy, and has no hook to connect. */
  isEditorOnly?: boolean;
  /** The hook payloads and ACP messages that could not be parsed since the app started: their count, and the last one. */
  unrecognized?: { count: number; receivedAt: number; reason: DisplayText };
}

export interface PlanView {
  /** What the change does, in plain sentences. */
  summary?: DisplayText[];
  rows: Row[];
  nextSteps: DisplayText[];
  limits: DisplayText[];
}

/** A store failure or an unapplied setting to report to the user. */
export interface Problem {
  message: DisplayText;
  canReplaceStore?: boolean;
  /** It announces something, and reports no failure. */
  isNotice?: boolean;
  /** Set if the message can be dismissed. */
  alertId?: number;
}

export interface Status {
  /** Paths are raw text, so they are left out. */
  settings: Omit<Settings, "snapshotExcludedProjects">;
  problems: Problem[];
  chats: ChatView[];
  /** `settings.shortcut` if it is registered; undefined if it is empty or registration failed. */
  activeShortcut?: string;
}

/** Why the displayed request cannot be read in full. */
export interface Obstruction {
  cause: "off-screen" | "too-large" | "too-small" | "magnified";
  /** The part of the page that is in view, in fractions of the page's width and height. */
  visibleArea: { left: number; top: number; right: number; bottom: number };
}

export type Result<T> = { value: T } | { error: DisplayText };

export interface ActionResults extends TurnReviewResults {
  start: {
    status: Status;
    waiting: PendingRequestSummary[];
    sessions: SessionView[];
    selected?: string;
    /** The turn whose review the user asked for. */
    reviewedTurnId?: string;
    isFocused: boolean;
    obstruction?: Obstruction;
    platform: "darwin" | "other";
  };
  open: OpenedCard | undefined;
  readBlock: Row[] | undefined;
  readFoldedBlock: Row[] | undefined;
  /** `matching` is the number of pending requests that match the rule saved with this allow. */
  allow: { allowed: boolean; matching: number };
  /** False if a requirement is not met, or the request is no longer pending. */
  answerQuestions: boolean;
  approvePlan: boolean;
  deny: void;
  handBack: void;
  allowMatching: void;
  hide: void;
  queueSamples: void;
  /** `ambiguous`: several terminals may hold the session. */
  canShowTerminal: boolean | "ambiguous";
  showTerminal: void;
  listRules: { rules: RuleView[]; suggestions: Suggestion[] };
  getRuleOffer: RuleOffer | undefined;
  saveRestriction: Result<void>;
  listRuleScopes: (Pick<RuleView, "scope" | "sessionOnly"> & {
    isCurrent: boolean;
    hasSandboxChoice: boolean;
  })[];
  changeRuleScope: void;
  revokeRules: void;
  tryCommand: { decision: "allow" | "deny" | "ask"; explanation: DisplayText };
  answerSuggestion: void;
  searchHistory: HistoryPageView;
  listHistoryFilters: HistoryFilterOptions;
  /** The number of exported entries, or `undefined` if the user canceled the save dialog. */
  exportHistory: Result<number | undefined>;
  clearHistory: Result<void>;
  listSavedFiles: Result<SavedFilesView>;
  previewRestore: Result<RestorePreviewView>;
  applyRestore: Result<RestoreResultView>;
  replaceStore: void;
  dismissAlert: void;
  changeSettings: void;
  /** `usedBytes` is undefined if the store cannot be opened. */
  getSnapshotStatus: { usedBytes?: number; excludedProjects: DisplayText[] };
  excludeProject: Result<void>;
  includeProject: void;
  deleteSavedFiles: Result<void>;
  pairChat: void;
  confirmChatAccount: Result<void>;
  disconnectChat: void;
  /** Undefined if a deny or always-ask rule sees the calls of every connected agent. */
  describeRestrictionGaps: DisplayText | undefined;
  listAgents: AgentView[];
  planConnection: Result<PlanView>;
  applyConnection: Result<void>;
}

export type ActionName = keyof ActionInputs;

export type MainProcessEvent =
  | { type: "added"; request: PendingRequestSummary }
  /** The request has a new card, which must be opened again. */
  | { type: "updated"; request: PendingRequestSummary }
  | { type: "removed"; id: string; ending: ResolutionStatus; by: HistoryEntry["by"] }
  /** `requests` holds the pending requests whose caller has a new name or task. */
  | { type: "sessions"; sessions: SessionView[]; requests: PendingRequestSummary[] }
  /** The window has gained or lost keyboard focus. */
  | { type: "focus"; isFocused: boolean }
  | { type: "obstruction"; obstruction?: Obstruction }
  | { type: "status"; status: Status }
  /** History, rules or an `AgentView.unrecognized` have changed. */
  | { type: "recorded" }
  /** The window has appeared or gained focus, so the allow delay restarts. */
  | { type: "rearm" }
  | { type: "review"; turnId: string }
  /** Opens the requests page, and selects the request `id` if it is set. */
  | { type: "select"; id?: string };

export type Bridge = {
  [Name in ActionName]: (
    ...input: ActionInputs[Name] extends undefined ? [] : [ActionInputs[Name]]
  ) => Promise<ActionResults[Name]>;
} & { onEvent: (listener: (event: MainProcessEvent) => void) => void };

export type AllowDelayMs = typeof ALLOW_DELAY_MS;
