import type { FileState } from "../../workspace/git/repository.ts";
import type { Execution } from "../walk-context.ts";

/** `path` is relative to the root of the working tree. */
export type PathSelector = (path: string) => boolean;

/** A `git add`, `commit` or `stash`. */
export interface Save {
  subcommand: "add" | "commit" | "stash";
  /** Whether it takes the file at `path`, which now has `state`. */
  takesFile: (path: string, state: FileState) => boolean;
  /** It takes every change to a tracked file. */
  isComplete: boolean;
  execution: Execution;
  time: number;
  /** Some command of the request, before or after the loss, may drop what it has saved. */
  isUndone?: boolean;
}

/** A command that may replace the index entries that `isSelected` accepts. */
export interface IndexChange {
  isSelected: PathSelector;
  /** `add`: the entries get the files' content. `remove`: they may be dropped. `reset`: they get a revision's content. */
  kind: "add" | "remove" | "reset";
  /** With `add`, ignored files are added too. */
  isForced?: boolean;
  time: number;
}

/** The changes to what all working trees of a repository have in common. */
export interface SharedChanges {
  /** The first command that may change each of these. */
  changedBy: Partial<Record<"config" | "stash", string>>;
  refChanges: { mayChange: (name: string) => boolean; command: string }[];
  worktrees: Map<string, RepositoryChanges>;
  /** Some command of the request may leave a commit without a ref and without a reflog entry. */
  mayLoseHistory?: boolean;
}

/** What the commands of one request do to git's own state in one working tree. */
export class RepositoryChanges {
  readonly saves: Save[] = [];
  readonly indexChanges: IndexChange[] = [];
  /** The files that an earlier `git add` or `commit` may have staged. */
  readonly stagedPaths = new Set<string>();
  /** `branch` is undefined if it is unknown, or if `HEAD` is detached. */
  readonly switches: { branch: string | undefined; execution: Execution }[] = [];
  /** The paths whose index entry a checkout may have written, or `removed` if one may have dropped it. */
  readonly checkedOutPaths = new Map<string, "written" | "removed">();
  /** The branches whose upstream may differ from the one on disk. */
  readonly rewiredBranches = new Set<string | undefined>();
  /**
   * The first command that may change each of these. `flags` are those of index entries, such as assume-unchanged, and
   * `files` are any that are not among `checkedOutPaths`.
   */
  readonly changedBy: Partial<Record<"head" | "flags" | "files", string>> = {};

  readonly shared: SharedChanges;

  constructor(shared: SharedChanges) {
    this.shared = shared;
  }

  recordCheckout(path: string, isInRevision: boolean): void {
    if (this.checkedOutPaths.get(path) !== "removed")
      this.checkedOutPaths.set(path, isInRevision ? "written" : "removed");
  }

  /** Records that `command` may create, move or delete the refs whose short names `mayChange` accepts. */
  recordRefChange(command: string, mayChange: (name: string) => boolean = () => true): void {
    this.shared.refChanges.push({ mayChange, command });
  }

  /** Returns the first command that may make `revision` name another commit than it does now. */
  findRevisionChange(revision: string): string | undefined {
    const isRelative = /^(?:HEAD|@)/.test(revision);
    if (isRelative && (this.changedBy.head || !revision.includes("{"))) return this.changedBy.head;
    const name = /^(?:refs\/)?(?:heads\/|tags\/|remotes\/)?([\w./-]+)[~^\d]*$/.exec(revision)?.[1];
    return this.shared.refChanges.find(({ mayChange }) => name === undefined || mayChange(name))?.command;
  }

  /** Lists the saves that have certainly happened, and after `startTime`. */
  listCertainSaves(startTime: number): Save[] {
    return this.saves.filter(({ execution, time }) => time > startTime && execution.hasSucceeded());
  }

  undoSaves(subcommand?: Save["subcommand"]): void {
    for (const save of [...this.shared.worktrees.values()].flatMap(({ saves }) => saves))
      save.isUndone ||= subcommand === undefined || save.subcommand === subcommand;
  }

  /** Whether the content that the index has for `path` at `time` is the staged one, and stays there. */
  keepsStagedContent(path: string, time: number, startTime = 0): boolean {
    return !this.indexChanges.some(
      (change) =>
        change.time > startTime && (change.kind !== "add" || change.time >= time) && change.isSelected(path),
    );
  }

  /** Lists the branches that `HEAD` may name. `currentBranch` is the one on disk. */
  listBranches(currentBranch: string | undefined): (string | undefined)[] {
    const branches = new Set<string | undefined>();
    for (const { branch, execution } of this.switches.toReversed()) {
      branches.add(branch);
      if (execution.isCertain()) return [...branches];
    }
    return [...branches.add(currentBranch)];
  }
}
