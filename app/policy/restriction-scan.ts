// The part of matching deny and always-ask rules that reads the disk. It runs in a worker thread.
import type { AssessmentFacts } from "../assessment/assessment.ts";
import { listChangedPaths } from "../assessment/operations.ts";
import { collapseDotSegments, getParentPath, isWithin } from "../text/paths.ts";
import type { ChangeLog, PathChange } from "../workspace/change-log.ts";
import type { Disk } from "../workspace/disk.ts";
import { locateProject, type Project } from "../workspace/project.ts";
import type { TreeListings } from "../workspace/tree-listings.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { matchPathChanges, type PathScope } from "./path-restrictions.ts";
import type { KeyedRule, RuleSet } from "./rule-set.ts";
import type { Restriction, RestrictionMatch, SavedRule } from "./saved-rule.ts";

export interface RestrictionScan {
  /** The projects with rules that the request touches. */
  projects: Project[];
  /** How each path rule in scope matches, by `getPathMatchKey`. */
  pathMatches: ReadonlyMap<string, RestrictionMatch>;
  /** False if a project may be missing. */
  isComplete: boolean;
}

export interface ScanInput {
  /** That of the request's working directory. */
  project: Project;
  /** Those of the text, and those that include the disk. */
  facts: AssessmentFacts[];
  changeLog: ChangeLog;
  ruleSet: RuleSet;
  trees: TreeListings;
  /** Its workspaces are on the disk of `trees`. */
  openWorkspace: (directory: string) => Workspace | undefined;
  home: string;
}

const MAX_DIRECTORIES = 50_000;

/** Returns undefined unless `rule` is for a path. A rule keeps its id when it is edited. */
export function getPathMatchKey({ id, pattern }: SavedRule): string | undefined {
  const { kind, text } = pattern as Restriction;
  return kind === "path" ? `${id} ${text}` : undefined;
}

export function scanRestrictions(input: ScanInput): RestrictionScan {
  const { project, facts, ruleSet, trees, home } = input;
  const changes = listChanges(input);
  const { projects, isComplete } = ruleSet.hasProjectRestrictions
    ? findTouchedProjects(input, changes)
    : { projects: [], isComplete: true };
  const ignoresCase = hasCaseVariant(project.root, trees.disk);
  const ownScope: PathScope = {
    root: findOutermostRoot(project, input),
    isRootUncertain: !project.repositoryId,
    home,
    ignoresCase,
  };
  const isStopped = facts.some(({ operations }) =>
    operations.some((operation) => operation.type === "unchecked" && operation.reason === "limit"),
  );
  const pathMatches = new Map<string, RestrictionMatch>();
  const matchRules = (rules: KeyedRule[], scope: PathScope): void => {
    for (const rule of rules) {
      const key = getPathMatchKey(rule);
      if (key === undefined || pathMatches.get(key) === "certain") continue;
      const match = matchPathChanges((rule.pattern as Restriction).text, scope, changes, trees);
      pathMatches.set(
        key,
        match !== "none" ? match : isStopped ? "possible" : (pathMatches.get(key) ?? match),
      );
    }
  };
  matchRules(ruleSet.listRestrictions([]), ownScope);
  matchRules(ruleSet.listProjectRestrictions(project), { root: project.root, home, ignoresCase });
  for (const other of projects)
    matchRules(ruleSet.listProjectRestrictions(other), {
      root: other.root,
      isConfined: true,
      home,
      ignoresCase,
    });
  return { projects, pathMatches, isComplete };
}

function listChanges({ project, facts, changeLog }: ScanInput): PathChange[] {
  const { changes, namedPaths, hasUnresolvedTarget, hasUnresolvedTree } = changeLog;
  const changedPaths = listChangedPaths(facts.flatMap(({ operations }) => operations));
  return [
    ...changedPaths.map((path): PathChange => ({ path, certainty: "certain" })),
    ...changes,
    ...[...(hasUnresolvedTarget ? namedPaths : [])].map((path): PathChange => ({
      path,
      certainty: "possible",
      // Every command names its working directory.
      contents:
        hasUnresolvedTree && !isWithin(project.directory, collapseDotSegments(path)) ? "possible" : undefined,
    })),
  ];
}

/** A project is touched by a path at or below its root, and by a change to the contents of a directory above it. */
function findTouchedProjects(input: ScanInput, changes: PathChange[]): Omit<RestrictionScan, "pathMatches"> {
  const { project, facts, changeLog, ruleSet, trees, home } = input;
  const { disk } = trees;
  const operationPaths = facts
    .flatMap(({ operations }) => operations)
    .flatMap((operation) =>
      operation.type === "file"
        ? operation.paths
        : operation.type === "link"
          ? (operation.realPath ?? [])
          : [],
    );
  const enclosedRoots = changes
    .filter(({ path, contents, source }) => contents && !source && !isWithin(path, project.root))
    .flatMap(({ path, skipsDependencies }) =>
      skipsDependencies
        ? []
        : trees
            .listTree(path, false)
            .suffixes.flatMap((suffix) => (suffix.endsWith("/.git") ? path + suffix : [])),
    );
  const paths = [
    project.directory,
    ...changeLog.namedPaths,
    ...operationPaths,
    ...changes.map(({ path }) => path),
    ...enclosedRoots,
  ];
  const realHome = disk.resolvePath(home) ?? home;
  const visited = new Set<string>();
  const projects: Project[] = [];
  for (const path of paths)
    for (
      let current = collapseDotSegments(path);
      current.includes("/") && !visited.has(current);
      current = getParentPath(current)
    ) {
      if (visited.size > MAX_DIRECTORIES || disk.isExpired()) return { projects, isComplete: false };
      visited.add(current);
      if (
        isWithin(realHome, current) ||
        current.includes("\0") ||
        disk.getStatus(current)?.kind !== "directory"
      )
        continue;
      const candidates = [{ directory: current, root: current }, locateRepository(current, input)];
      projects.push(
        ...candidates.filter(
          (other): other is Project =>
            other !== undefined && ruleSet.listProjectRestrictions(other).length > 0,
        ),
      );
    }
  return { projects, isComplete: true };
}

/** Returns undefined unless `directory` is the root of a working tree. */
function locateRepository(directory: string, { trees, openWorkspace, home }: ScanInput): Project | undefined {
  const workspace = trees.disk.exists(`${directory}/.git`) ? openWorkspace(directory) : undefined;
  const project = workspace && locateProject(workspace, home);
  return project?.repositoryId === undefined ? undefined : project;
}

/** A submodule or nested repository is part of the one around it, but a linked worktree is not. */
function findOutermostRoot({ root }: Project, input: ScanInput): string {
  let outermostRoot = root;
  for (let current = root; current.includes("/"); current = getParentPath(current)) {
    if (!locateRepository(current, input)) continue;
    outermostRoot = current;
    if (/\/worktrees\/[^/]+$/.test(input.trees.disk.readText(`${current}/.git`) ?? "")) break;
  }
  return outermostRoot;
}

/** Whether the file system of the existing `path` ignores letter case. */
function hasCaseVariant(path: string, disk: Disk): boolean {
  const variant = path === path.toUpperCase() ? path.toLowerCase() : path.toUpperCase();
  return variant !== path && disk.exists(variant);
}
