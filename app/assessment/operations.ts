// What a request does, as data. All strings are raw.
import type { Certainty } from "../analysis/paths/word-resolver.ts";
import type { Finding, PathOperation } from "../findings/finding.ts";
import type { Span } from "../text/span.ts";
import type { FileState } from "../workspace/git/repository.ts";
import type { Step } from "./scripts/definition.ts";

/** The command or word that an operation comes from. `step` is undefined in the request's own text. */
export interface OperationSource extends Span {
  step?: Step;
}

/** Something that an operation depends on, and that was not understood. */
export interface Uncertainty {
  kind: "command" | "option" | "setting" | "value" | "revision" | "other";
  name: string;
  /** It may expose existing work to the operation, as opposed to being merely opaque. */
  risksWork: boolean;
}

interface BaseOperation {
  source: OperationSource;
  certainty: Certainty;
  /** Why `certainty` is `unknown`. It may be empty if the operation says so itself. */
  uncertainties: Uncertainty[];
}

/**
 * `unversioned`: in no repository, or in one that is deleted too. `empty`: not committed, but without content to lose,
 * as a link or a FIFO is. `session`: made by this agent session. `saved`: an earlier command commits or stashes it.
 */
export type FileCategory = FileState | "unversioned" | "empty" | "session" | "saved";

export type Exemption = "build-output" | "temporary" | "session";

/** The files that an operation destroys, by the real paths that they have now. */
export interface Loss {
  files: ReadonlyMap<FileCategory, string[]>;
  fileCount: number;
  /** False if a directory was unreadable or a limit was exceeded. */
  isComplete: boolean;
  /** The directories and files that are build output. They are not counted. */
  buildPaths: string[];
  gitDirectories: string[];
  /** It also destroys files that the request itself makes, which are not counted. */
  hasNewFiles: boolean;
  /** A file that this agent session made is neither committed nor ignored. It need not be among `files`. */
  hasSessionWork?: boolean;
  /** The files with content that this agent session made, and that are not committed. They need not be among `files`. */
  sessionPaths?: string[];
  /** Set if some file is `saved`. */
  savingSubcommand?: "commit" | "stash";
}

/** An access to the paths that one word or one edit names. */
export interface FileOperation extends BaseOperation {
  type: "file";
  /** `write` keeps the earlier content. */
  access: "read" | "write" | "overwrite" | "delete";
  /** The target as the request writes it. */
  subject: string;
  /** The absolute paths as they are written, globs included. */
  namedPaths: string[];
  /** The real paths. Empty without a disk, and if the target is computed at run time. */
  paths: string[];
  /** Undefined unless the content of `paths` was examined. For `write`, it is what the command may discard. */
  loss?: Loss;
  /** Set if nothing is destroyed but such files. */
  exemption?: Exemption;
  /** What `paths` are, if none is a directory. */
  targetKind?: "file" | "link" | "absent";
  /** It is `absent` only because of an earlier part of the request. */
  isRemovedEarlier?: boolean;
  isGlob?: boolean;
  /** It deletes one directory that git ignores, by its literal name, and no file that is moved there. */
  isIgnoredDirectory?: boolean;
  /** The word is the output of a command, which may list any files. */
  isComputedList?: boolean;
  /** Only the matches of a search below `paths` are affected. */
  isSearch?: boolean;
  /** Where the link that is deleted leads. */
  linkTarget?: string;
  /** An edit's diff shows what is replaced. */
  isDiffShown?: boolean;
  /** An earlier command, such as `git switch`, may put other files or links at `paths`. */
  followsCheckout?: boolean;
}

/** A path that leads through a symbolic link. */
export interface LinkOperation extends BaseOperation {
  type: "link";
  access: PathOperation;
  path: string;
  /** Undefined for a link loop, and if the path cannot be examined. */
  realPath: string | undefined;
  isDangling: boolean;
  /** Those for where it leads that its own name does not have. */
  findings: Finding[];
}

/** A git command that replaces or deletes files of the working tree. */
export interface DiscardOperation extends BaseOperation {
  type: "discard";
  /** `switch` replaces only the ignored files that another revision tracks. */
  action: "reset" | "remove" | "clean" | "clean-ignored" | "switch";
  pathspecs: string[];
  /** The number of files that it selects, whether or not they are changed. */
  selectedCount: number;
  /** Of a reset, only the changed files. Undefined if that could not be established. */
  loss?: Loss;
  /** It loses no commit, and an earlier command has saved every change. */
  isFullySaved?: boolean;
  /** It moves a branch away from commits that are not known to be on another ref. */
  mayDropCommits?: boolean;
  movedBranch?: { name: string; revision: string };
}

export interface StashDropOperation extends BaseOperation {
  type: "stash-drop";
  droppedCount: number;
  dropsAll: boolean;
  /** The first few. `paths` is undefined if they could not be read. */
  stashes: { message: string; paths: string[] | undefined }[];
}

export type PushedRef = { isForced: boolean } & (
  | {
      kind:
        | "all-branches"
        | "matching-branches"
        | "all-tags"
        | "reachable-tags"
        | "mirror"
        | "nothing"
        | "unknown";
    }
  | { kind: "pattern"; source: string }
  | { kind: "refused"; source: string; upstream: string }
  | {
      kind: "branch" | "tag" | "ref";
      /** Undefined if `destination` is deleted. */
      source: string | undefined;
      destination: string;
      defaultBranch?: "certain" | "probable";
    }
);

export interface PushOperation extends BaseOperation {
  type: "push";
  /** Undefined if it is computed at run time. Neither it nor `urls` has credentials. */
  remote: string | undefined;
  urls: string[];
  refs: PushedRef[];
}

/** A `git add` or `git commit`. */
export interface StageOperation extends BaseOperation {
  type: "stage";
  subcommand: "add" | "commit";
  /** The real paths of the files whose content it may stage or commit. Deletions are omitted. */
  paths: string[];
  /** Those of `paths` that are a credential file, a copy that the request makes of one, or a link to one. */
  credentialPaths: string[];
}

/** A part of the request that was not examined. */
export interface UncheckedOperation extends BaseOperation {
  type: "unchecked";
  reason:
    | "limit"
    | "outside-repository"
    | "not-a-worktree"
    | "unknown-names"
    | "unknown-files"
    | "unknown-history"
    | "ignored-files";
  subject: string;
  /** It may destroy something. */
  isRisky?: boolean;
}

export type Operation =
  | FileOperation
  | LinkOperation
  | DiscardOperation
  | StashDropOperation
  | PushOperation
  | StageOperation
  | UncheckedOperation;

const LOST_CATEGORIES: readonly FileCategory[] = ["modified", "untracked", "ignored", "unversioned"];

const UNRESOLVED_KINDS: Uncertainty["kind"][] = ["value", "revision", "setting"];
/** These change files that they do not name, but keep uncommitted changes or refuse to run. */
const MERGING_COMMAND = /^(?:patch|git apply)$/;

/** Whether `operation` may destroy files that it does not list. One that is merely opaque does not count. */
export function hasUncheckedTargets(operation: Readonly<Operation>): boolean {
  if (operation.type === "unchecked") {
    const { reason, subject } = operation;
    if (reason === "unknown-files") return !MERGING_COMMAND.test(subject);
    return reason === "limit" || reason === "unknown-names" || reason === "unknown-history";
  }
  if (operation.type !== "file" && operation.type !== "discard") return false;
  const { loss, uncertainties, certainty, source } = operation;
  // An earlier command that is merely opaque, such as a build, leaves the targets as they were checked.
  if (loss?.isComplete === false) return true;
  if (uncertainties.some(({ kind, risksWork }) => risksWork || UNRESOLVED_KINDS.includes(kind))) return true;
  if (loss || operation.type === "discard") return !loss;
  // A script that writes its output to a computed path is merely opaque.
  const { access } = operation;
  return certainty === "unknown" && (access === "delete" || (access === "overwrite" && !source.step));
}

export function listFiles({ files }: Loss, ...categories: FileCategory[]): string[] {
  return categories.flatMap((category) => files.get(category) ?? []);
}

/** Lists the files that git cannot restore, those with uncommitted changes first. */
export function listLostFiles(loss: Loss): string[] {
  return listFiles(loss, ...LOST_CATEGORIES);
}

/** Lists the absolute paths that `operations` write or delete, as far as they are known. */
export function listChangedPaths(operations: readonly Operation[]): string[] {
  const paths = operations.flatMap((operation) =>
    operation.type === "file" && operation.access !== "read"
      ? [...operation.namedPaths, ...operation.paths]
      : [],
  );
  return [...new Set(paths)];
}
