// Compares the snapshots that a git command would, and checks a superset of the files that it prints.
import type { Commit, GitHistory } from "../workspace/git/history.ts";
import { GITLINK_MODE } from "../workspace/git/index-file.ts";
import { type PathScope, WHOLE_TREE } from "../workspace/git/pathspecs.ts";
import type { GitRepository } from "../workspace/git/repository.ts";
import type { PathChange } from "../workspace/git/trees.ts";
import { findCommonAncestors, type Revision } from "../workspace/git/revisions.ts";
import { BARE_NUMBER_OPTION } from "../programs/argument-parser.ts";
import { LOG_FORMAT_OPTIONS } from "../programs/specs/git-options.ts";
import { includesOption, listOptionValues, type ReadOnlyInvocation } from "./read-only-invocation.ts";

export interface PatchCheck {
  repository: GitRepository;
  history: GitHistory;
  invocation: ReadOnlyInvocation;
  args: string[];
  scope: PathScope;
  pathspecCount: number;
  /** Takes a path relative to the root of the working tree. */
  isProtected: (path: string) => boolean;
  isExpired: () => boolean;
}

const COUNT_OPTIONS = [BARE_NUMBER_OPTION, "-n", "--max-count"];
/** These select commits that no operand names, or compare a commit with another than its parent. */
const UNSUPPORTED_OPTIONS = [
  "--all",
  "--branches",
  "--tags",
  "--remotes",
  "--not",
  "--boundary",
  "--full-history",
  "--simplify-by-decoration",
];

/** Whether a patch of the `changes` in `scope` holds no protected file, under its own name or a new one. */
export function areSafeChanges(
  changes: PathChange[],
  { repository, scope, isProtected }: PatchCheck,
): boolean {
  const printedChanges = changes.filter(({ path }) => scope.mayInclude(path));
  const isUnsafe = ({ path, oldMode, newMode }: PathChange): boolean =>
    isProtected(path) || ([oldMode, newMode].includes(GITLINK_MODE) && entersSubmodules(repository));
  if (printedChanges.some(isUnsafe)) return false;
  // A pathspec that selects only one name of a renamed file prints all of it.
  const printsAddition = printedChanges.some(({ oldMode }) => oldMode === undefined);
  const printsDeletion = printedChanges.some(({ newMode }) => newMode === undefined);
  return !changes.some(
    ({ path, oldMode, newMode }) =>
      ((oldMode === undefined && printsDeletion) || (newMode === undefined && printsAddition)) &&
      isProtected(path),
  );
}

function entersSubmodules({ config }: GitRepository): boolean {
  return config.get("diff.submodule")?.includes("diff") || config.getBoolean("submodule.recurse") === true;
}

/** Returns the index entries in `scope` that are protected, or that may hide protected files. */
function listProtectedEntries({ repository, scope, isProtected }: PatchCheck): string[] {
  const includesSubmodules = entersSubmodules(repository);
  return repository
    .requireIndex()
    .entries.filter(({ path, mode }) =>
      mode === GITLINK_MODE ? includesSubmodules : scope.mayInclude(path) && isProtected(path),
    )
    .map(({ path }) => path);
}

export function isSafeGrep(revisions: Revision[], check: PatchCheck): boolean {
  const { history } = check;
  if (revisions.length === 0) return listProtectedEntries(check).length === 0;
  return revisions.every(
    (revision) =>
      revision.type === "commit" &&
      areSafeChanges(history.compareTrees(undefined, revision.commit.treeId), check),
  );
}

export function isSafeDiff(revisions: Revision[], check: PatchCheck): boolean {
  const { repository, history, invocation, isExpired } = check;
  const [first] = revisions;
  const commits = revisions.flatMap((revision) =>
    "commit" in revision ? revision.commit : [revision.left, revision.right],
  );
  if (commits.length > 2 || revisions.some(({ type }) => type === "exclusion")) return false;
  const [oldCommit, newCommit] = commits;
  const isCached = includesOption(invocation, ["--cached", "--staged"]);
  let bases = [oldCommit ?? (isCached ? history.resolveCommit("HEAD") : undefined)];
  if (oldCommit && (first?.type === "symmetric-range" || includesOption(invocation, ["--merge-base"]))) {
    const tip = newCommit ?? history.resolveCommit("HEAD");
    bases = findCommonAncestors([oldCommit], tip ? [tip] : [], history, isExpired).mergeBases;
  }
  const isSafe = (changes: PathChange[]): boolean => areSafeChanges(changes, check);
  if (newCommit)
    return !isCached && bases.every((base) => isSafe(history.compareTrees(base?.treeId, newCommit.treeId)));

  if ((isCached || oldCommit) && !bases.every((base) => isSafe(repository.listIndexChanges(base?.treeId))))
    return false;
  // A submodule is never identical to its entry.
  if (isCached && !entersSubmodules(repository)) return true;
  return listProtectedEntries(check).every((path) => repository.isIdenticalToIndex(path));
}

/** Checks `git log` and `git show`. */
export function isSafeLog(revisions: Revision[], check: PatchCheck): boolean {
  const { history, invocation, isExpired } = check;
  if (includesOption(invocation, UNSUPPORTED_OPTIONS)) return false;
  const tips: Commit[] = [];
  const exclusions: Commit[] = [];
  for (const revision of revisions) {
    if ("commit" in revision) (revision.type === "commit" ? tips : exclusions).push(revision.commit);
    else if (revision.type === "range") {
      exclusions.push(revision.left);
      tips.push(revision.right);
    } else {
      const { left, right } = revision;
      exclusions.push(...findCommonAncestors([left], [right], history, isExpired).mergeBases);
      tips.push(left, right);
    }
  }
  const head = revisions.length === 0 ? history.resolveCommit("HEAD") : undefined;
  if (head) tips.push(head);

  if (followsRenames(check))
    return areSafeCommits(tips, new Set(), Infinity, { ...check, scope: WHOLE_TREE });
  // `git show` walks the history only if it is given a range or a count.
  const isWalk =
    invocation.subcommand[0] !== "show" ||
    revisions.some(({ type }) => type !== "commit") ||
    invocation.options.some(({ name }) => !LOG_FORMAT_OPTIONS.includes(name));
  if (!isWalk)
    return tips.every((commit) =>
      listPatches(commit, history).every((changes) => areSafeChanges(changes, check)),
    );
  const excludedIds =
    exclusions.length > 0
      ? findCommonAncestors(exclusions, tips, history, isExpired).leftIds
      : new Set<string>();
  return areSafeCommits(tips, excludedIds, getCommitLimit(check), check);
}

/** Git then continues at the source of a rename or copy, which may be any file of any earlier commit. */
function followsRenames({ invocation, repository, pathspecCount }: PatchCheck): boolean {
  return (
    includesOption(invocation, ["--follow"]) ||
    (pathspecCount === 1 && repository.config.getBoolean("log.follow") === true)
  );
}

/** Returns infinity if an option filters the commits, since the count applies to those that remain. */
function getCommitLimit({ invocation, args }: PatchCheck): number {
  const neutralOptions = [...LOG_FORMAT_OPTIONS, ...COUNT_OPTIONS, "--no-merges", "--reverse", "--graph"];
  if (invocation.options.some(({ name }) => !neutralOptions.includes(name))) return Infinity;
  const bareCounts = includesOption(invocation, [BARE_NUMBER_OPTION])
    ? args.filter((word) => /^-\d+$/.test(word))
    : [];
  const counts = [...listOptionValues(invocation, COUNT_OPTIONS), ...bareCounts.map((word) => word.slice(1))];
  return counts.length > 0 && counts.every((count) => /^\d{1,6}$/.test(count))
    ? Math.max(...counts.map(Number))
    : Infinity;
}

/** Returns the changes from each parent, or from the empty tree for a root commit. */
function listPatches({ treeId, parentIds }: Commit, history: GitHistory): PathChange[][] {
  const parentTreeIds =
    parentIds.length > 0 ? parentIds.map((id) => history.readCommit(id).treeId) : [undefined];
  return parentTreeIds.map((parentTreeId) => history.compareTrees(parentTreeId, treeId));
}

/**
 * Git reaches a commit only through a child, so it prints none that has `limit` printed commits on every path from
 * `tips`. This checks all others, whichever order git takes them in.
 */
function areSafeCommits(tips: Commit[], excludedIds: Set<string>, limit: number, check: PatchCheck): boolean {
  const { history, invocation, scope, isExpired } = check;
  // With a pathspec, these options rewrite parents, which may leave a merge with only one.
  const rewritesParents = check.pathspecCount > 0 && includesOption(invocation, ["--graph", "--parents"]);
  const printsMerges =
    invocation.subcommand[0] === "show" ||
    includesOption(invocation, ["--first-parent"]) ||
    rewritesParents ||
    followsRenames(check);
  const countsMerges = scope === WHOLE_TREE && !includesOption(invocation, ["--no-merges"]);
  const visitedLimits = new Map<string, number>();
  const pending = tips.map(({ id }) => ({ id, remainingCount: limit }));
  for (const { id, remainingCount } of pending) {
    if (excludedIds.has(id) || remainingCount <= (visitedLimits.get(id) ?? 0)) continue;
    visitedLimits.set(id, remainingCount);
    const commit = history.readCommit(id);
    const isMerge = commit.parentIds.length > 1;
    const patches = isMerge && !printsMerges ? [] : listPatches(commit, history);
    if (isExpired() || !patches.every((changes) => areSafeChanges(changes, check))) return false;
    const isPrinted = isMerge
      ? countsMerges
      : scope === WHOLE_TREE || patches[0]!.some(({ path }) => scope.includes(path));
    for (const parentId of commit.parentIds)
      pending.push({ id: parentId, remainingCount: remainingCount - Number(isPrinted) });
  }
  return true;
}
