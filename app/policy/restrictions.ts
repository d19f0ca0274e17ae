import { matchesWildcards } from "../text/wildcards.ts";
import { matchCommandRestriction } from "./command-restrictions.ts";
import { matchPathRestriction } from "./path-restrictions.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { Restriction, RestrictionMatch } from "./saved-rule.ts";

/** Matches a deny or always-ask pattern against what the request will do. */
export function matchRestriction({ kind, text }: Restriction, analyzed: AnalyzedRequest): RestrictionMatch {
  const { subject } = analyzed.request;
  if (kind === "tool")
    return subject.kind === "tool" && matchesWildcards(text, subject.name) ? "certain" : "none";
  return kind === "path" ? matchPathRestriction(text, analyzed) : matchCommandRestriction(text, analyzed);
}
