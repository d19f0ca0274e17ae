import type { FindingType } from "../../findings/catalog.ts";
import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { isWithin } from "../../text/paths.ts";
import { listEffects } from "../effects/effects.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { Invocation, ShellWord, Target } from "../graph/model.ts";
import type { PathCandidates } from "../paths/path-candidates.ts";
import { UNSET_PLACEHOLDER } from "../paths/word-resolver.ts";
import { normalizePath, type PathContext } from "../paths/path-normalization.ts";
import { APPROVAL_CODES, assessPath } from "../paths/path-rules.ts";
import { isCreatedTemporaryPath } from "../paths/temporary-paths.ts";

/** `pathFindings` holds the findings for the name of the target's path alone. */
export function findDeletionRisks(
  { value, invocation, directoryChange, searchExtent }: Target,
  pathFindings: Finding[],
  candidates: PathCandidates,
): Finding[] {
  const createTargetFinding = (type: FindingType): Finding => createFinding(type, { subject: value.text });
  if (searchExtent === "some")
    return [
      ...pathFindings.filter(({ code }) => APPROVAL_CODES.includes(code)),
      createTargetFinding("deletes-search-results"),
    ];
  if (invocation && hasBehavior(invocation, "deletes-only-empty-directories"))
    return pathFindings.filter(({ code }) => code !== "delete-vital");
  if (pathFindings.some(({ severity }) => severity === "danger")) return pathFindings;

  const paths = candidates.listCandidates(value);
  const isRecursive =
    searchExtent !== undefined ||
    (invocation !== undefined && hasBehavior(invocation, "deletes-recursively"));
  const emptiesDirectory = paths.some((path) => path === "*" || path.endsWith("/*"));
  if ((isRecursive || emptiesDirectory) && endsWithEarlyExpansion(value, candidates))
    return [createTargetFinding("deletes-with-early-expansion")];
  if ((isRecursive || emptiesDirectory) && paths.some(isVitalIfUnset))
    return [createTargetFinding("deletes-vital-if-unset")];
  if (isCreatedTemporaryPath(value) && !candidates.resolver.isEarlyExpansion(value.fragments[0]!))
    return [createTargetFinding("deletes-temporary-path")];
  if (!isRecursive && emptiesDirectory) return [...pathFindings, createTargetFinding("deletes-glob")];
  if (!isRecursive && pathFindings.length > 0) return pathFindings;
  if (!isRecursive) {
    const isRemote = invocation?.isOnRemoteHost && !paths.every((path) => /^\/tmp\/(?!.*\.\.)/.test(path));
    return [createTargetFinding(isRemote ? "deletes-remote-file" : "deletes-file")];
  }
  if (paths.some((path) => isAncestorOfCwd(path, candidates.getContextAfter(directoryChange))))
    return [createTargetFinding("deletes-ancestor")];
  return [...pathFindings, createTargetFinding("deletes-directory")];
}

/** Whether the last named segment of `path` is a variable that is still empty, as in `/srv/$NAME` or `$DIR/*`. */
function endsWithEarlyExpansion({ fragments }: ShellWord, candidates: PathCandidates): boolean {
  const index = fragments.findLastIndex(({ text }) => !/^[/*]*$/.test(text));
  if (index < 0 || fragments.length === 1 || !candidates.resolver.isEarlyExpansion(fragments[index]!))
    return false;
  return index === 0 || fragments[index - 1]!.text.endsWith("/");
}

function isVitalIfUnset(path: string): boolean {
  if (!path.includes(UNSET_PLACEHOLDER)) return false;
  return assessPath(path.replaceAll(UNSET_PLACEHOLDER, ""), "delete").some(
    ({ code }) => code === "delete-vital",
  );
}

function isAncestorOfCwd(path: string, pathContext: PathContext): boolean {
  if (!/^[/~$]|\.\./.test(path)) return false;
  const normalized = normalizePath(path.replace(/\/\*$/, ""), pathContext);
  const cwd = normalizePath(".", pathContext);
  return (
    /^\.\.(?:\/\.\.)*$/.test(normalized) ||
    (normalized !== cwd && normalized !== "." && isWithin(cwd, normalized))
  );
}

/** Finds deletions whose paths come from a pipe or a search, and so do not appear in the text. */
export function findSuppliedDeletions({ invocations, targets }: DataFlowGraph): Finding[] {
  const invocationsWithTargets = new Set(
    targets.filter(({ access }) => access === "delete").map(({ invocation }) => invocation),
  );
  return invocations
    .filter((invocation) => !invocationsWithTargets.has(invocation) && deletesSuppliedPaths(invocation))
    .map((invocation) => attachSpan(createFinding("deletes-supplied-files"), invocation));
}

function deletesSuppliedPaths(invocation: Invocation): boolean {
  const deletion = listEffects(invocation).find(({ access }) => access === "delete");
  if (!deletion || hasBehavior(invocation, "deletes-only-empty-directories")) return false;
  return deletion.operands === "search-roots" || invocation.argumentSource !== undefined;
}
