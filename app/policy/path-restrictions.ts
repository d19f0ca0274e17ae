import { listChangedPaths } from "../assessment/operations.ts";
import { matchesWildcards } from "../text/wildcards.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { RestrictionMatch } from "./saved-rule.ts";

export function matchPathRestriction(
  pattern: string,
  { facts, textFacts }: AnalyzedRequest,
): RestrictionMatch {
  const paths = listChangedPaths([...textFacts.operations, ...facts.operations]);
  return paths.some((path) => matchesPath(pattern, path)) ? "certain" : "none";
}

/** A relative `pattern` matches at any depth, and a directory includes everything below it. */
function matchesPath(pattern: string, path: string): boolean {
  const segments: string[] = [];
  for (const name of path.split(/[\\/]/))
    if (name === "..") segments.pop();
    else if (name !== "." && name !== "") segments.push(name);
  const trimmed = pattern.replace(/^(?:\.|~)\/|\/$/g, "");
  return matchesWildcards(`${trimmed.startsWith("/") ? "" : "*/"}${trimmed}/*`, `/${segments.join("/")}/`);
}
