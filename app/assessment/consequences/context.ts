import { attachSpan, type Finding } from "../../findings/finding.ts";
import { getParentPath, isWithin, replacePrefix } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import type { Disk, RequestWorkspace } from "../../workspace/disk.ts";
import type { FileState, GitRepository, RepositoryLookup } from "../../workspace/git/repository.ts";
import type { DirectoryEntry } from "../../workspace/workspace.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import type { PathContext } from "../../analysis/paths/path-normalization.ts";
import type { ConsequenceReport, StatementPart } from "./report.ts";

/** The number of directory entries that all globs and walks of one text may list. */
const MAX_LISTED_ENTRIES = 100_000;

export type PendingChanges = Pick<
  ConsequenceContext,
  "createdPaths" | "moveOrigins" | "createdLinks" | "switchedBranches"
>;

/** The uncommitted changes that earlier commands of an `&&` list are certain to have committed or stashed. */
export interface SavedChanges {
  /** Returns the subcommand that saves the file at `path`, which is relative to the root of `repository`. */
  findSavingSubcommand(
    repository: GitRepository,
    path: string,
    state?: FileState,
  ): "commit" | "stash" | undefined;
  /** Returns the subcommand after which no tracked file of `repository` has changes that git can see. */
  findCompleteSubcommand(repository: GitRepository): "commit" | "stash" | undefined;
}

/** The state of the analysis of one text: the disk, what earlier commands in it change, and the results. */
export class ConsequenceContext {
  readonly workspace: RequestWorkspace;
  readonly disk: Disk;
  readonly pathContext: PathContext;
  /** The real path of the request's working directory. */
  readonly realCwd: string;
  readonly realHome: string;
  readonly report: ConsequenceReport = {
    statements: [],
    findings: [],
    exemptSpans: [],
    fileSpans: [],
    savedDiscardStarts: [],
    createdPaths: [],
  };
  /** Paths that earlier commands create, and whether each is a directory. None of them exists yet. */
  readonly createdPaths = new Map<string, boolean>();
  /** Paths whose present content earlier commands delete, overwrite or move away. */
  readonly vacatedPaths = new Set<string>();
  /** Maps the destination of each earlier move to where its content is now, or to undefined if that is unknown. */
  readonly moveOrigins = new Map<string, string | undefined>();
  /** Maps each symbolic link that earlier commands create to its absolute target. */
  readonly createdLinks = new Map<string, string>();
  /** Maps a repository's root to the branch that earlier commands switch to, or to undefined if that is unknown. */
  readonly switchedBranches = new Map<string, string | undefined>();
  /** The changes that precede each command that may start a script, by that command's offset. */
  readonly changesByOffset = new Map<number, PendingChanges>();
  /** Commands in the text that will not run. */
  skippedInvocations: ReadonlySet<Invocation> = new Set();
  /** What is saved before the step that is being applied. */
  savedChanges: SavedChanges | undefined;
  #entryBudget = MAX_LISTED_ENTRIES;

  constructor(workspace: RequestWorkspace, pathContext: PathContext) {
    this.workspace = workspace;
    this.disk = workspace.disk;
    this.pathContext = pathContext;
    this.realCwd = this.disk.resolvePath(workspace.cwd) ?? workspace.cwd;
    this.realHome = this.disk.resolvePath(workspace.home) ?? workspace.home;
  }

  copyChanges(): PendingChanges {
    return {
      createdPaths: new Map(this.createdPaths),
      moveOrigins: new Map(this.moveOrigins),
      createdLinks: new Map(this.createdLinks),
      switchedBranches: new Map(this.switchedBranches),
    };
  }

  /** Starts from `changes`, which the commands before this text make. */
  inheritChanges(changes: PendingChanges): void {
    for (const entry of changes.createdPaths) this.createdPaths.set(...entry);
    for (const entry of changes.moveOrigins) this.moveOrigins.set(...entry);
    for (const entry of changes.createdLinks) this.createdLinks.set(...entry);
    for (const entry of changes.switchedBranches) this.switchedBranches.set(...entry);
  }

  addStatement({ start, end }: Span, ...parts: StatementPart[]): void {
    this.report.statements.push({ start, end, parts });
  }

  addFinding(span: Span, finding: Finding): void {
    this.report.findings.push(attachSpan(finding, span));
  }

  findRepository(directory: string): RepositoryLookup {
    return this.disk.findRepository(directory, this.workspace.home);
  }

  /** Returns the entries sorted by name. `isComplete` is false if `path` is unreadable or a limit is exceeded. */
  listDirectory(path: string, maxEntries: number): { entries: DirectoryEntry[]; isComplete: boolean } {
    const listing = this.disk.listDirectory(path || "/", Math.min(maxEntries, this.#entryBudget));
    if (!listing) return { entries: [], isComplete: false };
    this.#entryBudget -= listing.entries.length;
    listing.entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    return listing;
  }

  /** Whether the real path `path` is a directory now, or is made one by an earlier command. */
  isDirectory(path: string): boolean {
    return this.createdPaths.get(path) ?? this.disk.getStatus(path)?.kind === "directory";
  }

  /** Resolves only the links that lead to the working directory or to the home directory. */
  resolveKnownPrefix(path: string): string {
    const { cwd, home } = this.workspace;
    return isWithin(path, cwd)
      ? replacePrefix(path, cwd, this.realCwd)
      : replacePrefix(path, home, this.realHome);
  }

  /** Returns `path` relative to the working directory if it is below it, and otherwise unchanged. */
  formatPath(path: string): string {
    return path !== this.realCwd && isWithin(path, this.realCwd) ? path.slice(this.realCwd.length + 1) : path;
  }
}

/** Returns the nearest of `path` and its ancestors that `paths` has. */
export function findAncestorIn(paths: { has(path: string): boolean }, path: string): string | undefined {
  for (let current = path; current !== ""; current = getParentPath(current))
    if (paths.has(current)) return current;
  return undefined;
}
