/** Text exactly as a caller sent it. Bytes need not be valid UTF-8. */
export type RawText = string | Uint8Array;

export type FileChange =
  | { action: "write"; path: string; content: string }
  | { action: "replace"; path: string; before: string; after: string; replaceAll?: boolean }
  /** `lines` holds diff lines, each starting with `+`, `-`, a space or `@@`; any other is shown as it is. */
  | {
      action: "patch";
      path: string;
      lines: string;
      movedTo?: string;
      /** `lines` is a unified diff with line numbers. Otherwise it is in the format of Codex's `apply_patch`. */
      isUnified?: boolean;
      /** `lines` is the whole new source of one cell of a notebook. */
      cell?: { id?: string; isInserted: boolean };
    }
  | { action: "delete"; path: string };

export interface Question {
  text: string;
  header?: string;
  options: { label: string; description?: string; preview?: string }[];
  isMultiple: boolean;
  /** The user may type an answer that is not among `options`. */
  allowsText: boolean;
}

/** The answer to one `Question`. It names options by index, so that no display text can reach the agent. */
export interface QuestionAnswer {
  optionIndexes: number[];
  text?: string;
}

export type Subject =
  | { kind: "shell"; text: RawText }
  | { kind: "code"; text: RawText; language: string }
  | { kind: "edit"; changes: FileChange[] }
  | { kind: "question"; questions: Question[] }
  /** `text` is Markdown. `path` is the file in which the agent keeps it. */
  | { kind: "plan"; text: string; path?: string }
  /** A tool that is not `readOnly` is assumed to write to every path in its arguments. */
  | { kind: "tool"; name: string; readOnly?: boolean };

/** How an agent's hook differs from a plain caller. */
interface HookCapabilities {
  /**
   * What the agent does when the request is handed back. With `refuses`, it prompts only if it has a way to.
   * With `denies`, it cannot ask, so a person cannot hand the request back.
   */
  passBehavior: "prompts" | "may-run" | "refuses" | "denies";
  /** What the agent does with an allow. */
  allowBehavior: "runs" | "prompts";
  /** It came through the ACP proxy, so handing it back leaves it to an editor. */
  isInEditor?: boolean;
  /** A denial can also end the agent's turn. */
  canStop?: boolean;
  /** The agent accepts no reason with a denial. */
  dropsReason?: boolean;
  /** Hand the request back unless it has a caution or danger finding. */
  onlyIfFlagged?: boolean;
  /** The text is the agent's own rendering and could not be tied to the raw call. It matches no rule. */
  unverified?: boolean;
  /** The directory that the call acts in could not be established. It is a caution, and matches no rule. */
  unknownDirectory?: boolean;
  /** Identifies the call within its session when the agent reports that it was answered elsewhere. */
  call?: string;
  /** For a subagent's call: the session that started it. */
  parentSession?: string;
  /** The agent's settings directory, if its payload reveals it. */
  configDirectory?: string;
  /** For an agent whose `cwd` is the call's: a JSON Lines file whose first record has the session's `cwd`. */
  sessionRecordPath?: string;
  /** The name of the tool in the agent's own permission rules. */
  toolName?: string;
  /** The agent's own id for the call, which `SessionEvent.finishedCall` repeats. */
  toolUseId?: string;
}

/** A request for approval. Every string in it is raw, untrusted caller input. */
export interface ApprovalRequest {
  subject: Subject;
  /** Every argument that the subject does not already show. For a tool, all of them. */
  arguments?: Record<string, unknown>;
  /** The call leaves the agent's sandbox, entirely or for one `host`. `arguments` says so too, which binds rules. */
  sandboxExit?: { host?: string };
  agent?: string;
  session?: string;
  cwd?: string;
  /** The directory of the agent's session, if the model can choose another `cwd`. Empty if it is unknown. */
  sessionDirectory?: string;
  env?: Record<string, string>;
  description?: string;
  timeoutMs?: number;
  hook?: HookCapabilities;
  /** It came through `remote.sock`. */
  remote?: boolean;
}

/** What a person adds to a decision. It goes to the agent, and is never stored. */
export interface UserInput {
  /** Raw: one for each question, in order. */
  answers?: QuestionAnswer[];
  /** With an approved plan: the agent may edit files without asking. */
  acceptsEdits?: boolean;
  /** With a denial: the agent ends its turn. */
  stopsTurn?: boolean;
}

export interface Outcome extends UserInput {
  decision: "allow" | "deny" | "pass";
  by: "user" | "rule" | "timeout" | "app";
  reason?: string;
}
