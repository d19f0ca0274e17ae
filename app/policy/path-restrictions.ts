// Matches a deny or always-ask rule for a path against what a request changes.
import { listChangedPaths } from "../assessment/operations.ts";
import { findProgramSpec } from "../programs/registry.ts";
import { compileGlob } from "../text/globs.ts";
import {
  collapseDotSegments,
  getParentPath,
  isWithin,
  replacePrefix,
  toAbsolutePath,
} from "../text/paths.ts";
import type { ChangeCertainty, PathChange } from "../workspace/change-log.ts";
import type { TreeListings } from "../workspace/tree-listings.ts";
import {
  compilePathPattern,
  getAnchoredPattern,
  type PathMatcher,
  type PatternScope,
} from "./path-patterns.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { RestrictionMatch } from "./saved-rule.ts";

export interface PathScope extends PatternScope {
  root: string;
  /** `root` is only a working directory, which may itself lie in what a relative pattern names. */
  isRootUncertain?: boolean;
  /** A relative pattern matches only below `root`. */
  isConfined?: boolean;
}

/** Matches without the disk, as for a remote request. */
export function matchPathRestriction(
  pattern: string,
  { request, facts, textFacts }: AnalyzedRequest,
): RestrictionMatch {
  const isMatch = compilePathPattern(pattern, { root: facts.project?.repositoryId && facts.project.root });
  if (listChangedPaths([...textFacts.operations, ...facts.operations]).some(isMatch)) return "certain";
  const isNamed = facts.invocations.some(
    ({ program, args }) =>
      program !== "git" &&
      !findProgramSpec(program)?.readOnly &&
      !findProgramSpec(program)?.effects &&
      args.some(
        ({ text }) =>
          /[/.]/.test(text) && !/\s/.test(text) && isMatch(toAbsolutePath(request.cwd ?? "", text)),
      ),
  );
  return isNamed ? "possible" : "none";
}

/** Reads the directories whose contents `changes` affect. */
export function matchPathChanges(
  pattern: string,
  scope: PathScope,
  allChanges: PathChange[],
  trees: TreeListings,
): RestrictionMatch {
  const { root, isRootUncertain, isConfined } = scope;
  const anchored = getAnchoredPattern(pattern, scope);
  // A copy of a directory that is made outside the project changes none of its paths.
  const changes = allChanges.filter(
    ({ path, source }) => !source || anchored || isWithin(collapseDotSegments(path), root),
  );
  const isNamed = compilePathPattern(
    pattern,
    isRootUncertain && !anchored ? { ...scope, root: getParentPath(root) } : scope,
  );
  const linkTarget = resolvePatternLinks(anchored ?? collapseDotSegments(`${root}/${pattern}`), trees);
  const isLinked = linkTarget === undefined ? undefined : compilePathPattern(linkTarget, scope);
  const isMatch: PathMatcher = (path) =>
    (isNamed(path) && (!isConfined || anchored !== undefined || isWithin(collapseDotSegments(path), root))) ||
    isLinked?.(path) === true;
  const mayMatch = isRootUncertain ? compilePathPattern(pattern, { ...scope, root: undefined }) : undefined;
  if (changes.some(({ path, certainty }) => certainty === "certain" && isMatch(path))) return "certain";
  let result: RestrictionMatch = changes.some(
    ({ path, certainty }) => certainty && (isMatch(path) || mayMatch?.(path)),
  )
    ? "possible"
    : "none";
  const fixedPrefix =
    anchored === undefined ? undefined : getFixedPrefix(linkTarget ?? anchored).toLowerCase();
  for (const change of changes) {
    const { path, contents } = change;
    if (!contents || (contents === "possible" && result === "possible")) continue;
    const isDisjoint =
      fixedPrefix !== undefined &&
      !isWithin(fixedPrefix, path.toLowerCase().replace(/\/$/, "")) &&
      !isWithin(path.toLowerCase(), fixedPrefix);
    if (isDisjoint) continue;
    const match = matchContents(change, contents, isMatch, trees);
    if (match === "certain") return match;
    if (match === "possible") result = match;
  }
  return result;
}

/** Returns the directories of the absolute `pattern` that precede its first wildcard. */
function getFixedPrefix(pattern: string): string {
  return pattern.replace(/\/[^/]*\*.*$/s, "");
}

/** Returns the absolute `pattern` with its links resolved, or undefined if it has none. */
function resolvePatternLinks(pattern: string, { disk }: TreeListings): string | undefined {
  const prefix = getFixedPrefix(pattern);
  const realPrefix = disk.resolvePath(prefix);
  return realPrefix === undefined || realPrefix === prefix
    ? undefined
    : replacePrefix(pattern, prefix, realPrefix);
}

function matchContents(
  change: PathChange,
  contents: ChangeCertainty,
  isMatch: PathMatcher,
  trees: TreeListings,
): RestrictionMatch {
  const { path, source = path, names, skipsDependencies = false, hasFile } = change;
  if (hasFile) return hasFile(isMatch) ? contents : "none";
  const nameMatchers = names?.map(compileGlob);
  const hasName = (suffix: string): boolean =>
    !nameMatchers ||
    suffix.split("/").some((name) => name !== "" && nameMatchers.some((isName) => isName(name)));
  const { suffixes, isComplete } = trees.listTree(source, skipsDependencies);
  if (suffixes.some((suffix) => isMatch(path + suffix) && hasName(suffix))) return contents;
  return isComplete ? "none" : "possible";
}
