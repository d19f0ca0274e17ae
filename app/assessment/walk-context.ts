import type { PathContext } from "../analysis/paths/path-normalization.ts";
import type { Certainty } from "../analysis/paths/word-resolver.ts";
import { isWithin, replacePrefix, toRelativePath } from "../text/paths.ts";
import type { Span } from "../text/span.ts";
import type { Disk, RequestWorkspace } from "../workspace/disk.ts";
import type { GitRepository, RepositoryLookup } from "../workspace/git/repository.ts";
import { type Cause, type Mutation, Overlay } from "../workspace/overlay.ts";
import { CopyTargets } from "./consequences/copy-targets.ts";
import { RepositoryChanges, type SharedChanges } from "./consequences/repository-changes.ts";
import type { AliasSettings } from "./git-aliases.ts";
import type { Operation, OperationSource, Uncertainty, UncheckedOperation } from "./operations.ts";
import type { Step } from "./scripts/definition.ts";

/** The run of one command. */
export interface Execution extends Cause {
  /** It is predicted to succeed whenever it runs. */
  isReliable: boolean;
  /** Whether it has certainly exited with status 0 by the time of the command that is being assessed. */
  hasSucceeded(): boolean;
}

/** An earlier command whose effects are not known. */
export interface OpaqueCommand extends Uncertainty {
  time: number;
  execution: Execution;
  /** The absolute paths that its arguments may name. */
  namedPaths: string[];
  /** It may replace files that it does not name, as `git pull` does. */
  changesTree: boolean;
  mayChangeBranch?: boolean;
  /** The followed text that holds it. Undefined for the request itself. */
  step: Step | undefined;
}

/** The state of the walk through one request: what its earlier commands have changed, and its operations so far. */
export class WalkContext {
  /** The texts of the git hooks and definition files that may run, and whose commands are not walked. */
  readonly definitionTexts = new Set<string>();
  readonly workspace: RequestWorkspace;
  readonly disk: Disk;
  readonly overlay: Overlay;
  readonly pathContext: PathContext;
  /** The real path of the request's working directory. */
  readonly realCwd: string;
  readonly realHome: string;
  opaqueCommands: OpaqueCommand[] = [];
  /** Each returns an operation. They are called after the walk, since a later command can undo what git holds. */
  readonly pendingOperations: (() => Operation)[] = [];
  /** The real paths of the git directories that some command of the request deletes, wholly or in part. */
  readonly removedGitDirectories = new Set<string>();
  readonly copyTargets = new CopyTargets();
  /** The settings of each git command whose subcommand may be an alias. Undefined if they are not known. */
  readonly aliasSettings: AliasSettings = new Map();
  /** The command that is being assessed, and the followed text that holds it. */
  execution: Execution = { isReliable: true, isCertain: () => true, hasSucceeded: () => true };
  step: Step | undefined;
  /** The number of commands that have been assessed. */
  time = 0;
  targetCount = 0;
  /** The latest command that may replace or create any file, such as `git pull`. */
  treeChange: string | undefined;
  /** Git has replaced some file with that of a revision or of the index. */
  hasCheckout = false;
  /** A limit is exceeded, so the rest of the request is not walked. */
  isStopped = false;
  /** By the real path of the common git directory. */
  readonly #sharedChanges = new Map<string, SharedChanges>();

  constructor(workspace: RequestWorkspace, pathContext: PathContext) {
    this.workspace = workspace;
    this.disk = workspace.disk;
    this.overlay = new Overlay(workspace.disk);
    this.pathContext = pathContext;
    this.realCwd = this.disk.resolvePath(workspace.cwd) ?? workspace.cwd;
    this.realHome = this.disk.resolvePath(workspace.home) ?? workspace.home;
  }

  /** Returns the fields that every operation has. */
  describeOrigin(
    { start, end }: Span,
    uncertainties: Uncertainty[] = [],
    certainty: Certainty = "exact",
  ): { source: OperationSource; certainty: Certainty; uncertainties: Uncertainty[] } {
    return {
      source: { start, end, step: this.step },
      certainty: uncertainties.length > 0 ? "unknown" : certainty,
      uncertainties: uncertainties.map(({ kind, name, risksWork }) => ({ kind, name, risksWork })),
    };
  }

  addOperation(operation: Operation | (() => Operation)): void {
    this.pendingOperations.push(typeof operation === "function" ? operation : () => operation);
  }

  /** Records that the command or word at `span` was not checked. */
  recordUnchecked(span: Span, reason: UncheckedOperation["reason"], subject: string): void {
    this.addOperation({ type: "unchecked", ...this.describeOrigin(span, [], "unknown"), reason, subject });
  }

  /** Call it after the walk. */
  listOperations(): Operation[] {
    return this.pendingOperations.map((getOperation) => getOperation());
  }

  /** Without `isDefinite`, the current command may leave `path` as it is even if it succeeds. */
  recordChange(path: string, mutation: Mutation, isDefinite: boolean): void {
    const { execution } = this;
    const cause: Cause = isDefinite
      ? execution
      : {
          isCertain: () => false,
          get isVoid() {
            return execution.isVoid;
          },
        };
    this.hasCheckout ||= mutation.type === "committed";
    this.overlay.recordChange(path, mutation, cause);
  }

  recordOpaqueCommand(name: string, fields: Partial<OpaqueCommand> = {}): void {
    if (fields.changesTree) this.treeChange = name;
    this.opaqueCommands.push({
      kind: "command",
      name,
      risksWork: false,
      time: this.time,
      execution: this.execution,
      step: this.step,
      namedPaths: [],
      changesTree: false,
      ...fields,
    });
  }

  /** Drops what `execution` has recorded, since its command is being assessed again in a loop. */
  voidExecution(execution: Execution): void {
    execution.isVoid = true;
    this.opaqueCommands = this.opaqueCommands.filter((command) => command.execution !== execution);
  }

  /** Lists the earlier command that matters most among those that were not understood, if there is one. */
  listEarlierUncertainties(): Uncertainty[] {
    const command = this.opaqueCommands.find(({ risksWork }) => risksWork) ?? this.opaqueCommands[0];
    return command ? [command] : [];
  }

  findRepository(directory: string): RepositoryLookup {
    return this.disk.findRepository(directory, this.workspace.home);
  }

  getRepositoryChanges({ rootPath, commonDirectory }: GitRepository): RepositoryChanges {
    if (!this.#sharedChanges.has(commonDirectory))
      this.#sharedChanges.set(commonDirectory, { changedBy: {}, refChanges: [], worktrees: new Map() });
    const shared = this.#sharedChanges.get(commonDirectory)!;
    if (!shared.worktrees.has(rootPath)) shared.worktrees.set(rootPath, new RepositoryChanges(shared));
    return shared.worktrees.get(rootPath)!;
  }

  /** Returns `path` relative to the working directory if it is below it, and otherwise unchanged. */
  formatPath(path: string): string {
    return toRelativePath(path, this.realCwd);
  }

  /** Resolves only the links that lead to the working directory or to the home directory. */
  resolveKnownPrefix(path: string): string {
    const { cwd, home } = this.workspace;
    return isWithin(path, cwd)
      ? replacePrefix(path, cwd, this.realCwd)
      : replacePrefix(path, home, this.realHome);
  }
}
