import type { PushedRef, PushOperation } from "../operations.ts";
import { listNames, type StatementPart } from "./statement-parts.ts";

const MAX_REFS = 10;
const MAX_URLS = 3;
const DEFAULT_BRANCH_SENTENCES = {
  certain: " That is the default branch.",
  probable: " That is probably the default branch.",
};

export function describePush({ remote, urls, refs, certainty }: PushOperation): StatementPart[][] {
  if (remote === undefined) return [["The branch and the remote of this push could not be established."]];
  const name = { name: remote };
  const remoteParts =
    urls.length === 1 && urls[0] === remote ? [name] : [name, " (", ...listNames(urls, MAX_URLS), ")"];
  const sentences = refs
    .slice(0, MAX_REFS)
    .map((ref) => describeRef(ref, remoteParts, certainty !== "exact"));
  return refs.length > MAX_REFS
    ? [...sentences, [`${refs.length - MAX_REFS} more refspecs were not checked.`]]
    : sentences;
}

function describeRef(ref: PushedRef, remote: StatementPart[], isUncertain: boolean): StatementPart[] {
  const verb = isUncertain
    ? ref.isForced
      ? "May force-push "
      : "May push "
    : ref.isForced
      ? "Force-pushes "
      : "Pushes ";
  switch (ref.kind) {
    case "mirror":
      return [
        "Mirrors every branch and tag to ",
        ...remote,
        ", the default branch included, and deletes its other refs.",
      ];
    case "all-branches":
      return [verb, "every branch to ", ...remote, ", the default branch included."];
    case "matching-branches":
      return [verb, "every branch that also exists on ", ...remote, ", the default branch included."];
    case "all-tags":
      return [verb, "every tag to ", ...remote, "."];
    case "reachable-tags":
      return ["Also pushes every annotated tag on those commits."];
    case "nothing":
      return ["Pushes nothing: push.default is set to nothing."];
    case "unknown":
      return [verb, "to ", ...remote, ". The branch could not be established."];
    case "pattern":
      return [verb, "every ref that matches ", { name: ref.source }, " to ", ...remote, "."];
    case "refused":
      return [
        "Git will refuse to push ",
        { name: ref.source },
        " to ",
        ...remote,
        ": its upstream has another name, ",
        { name: ref.upstream },
        ".",
      ];
  }
  const { kind, source, destination, defaultBranch } = ref;
  const target = [`the ${kind} `, { name: destination }];
  const suffix = `.${defaultBranch ? DEFAULT_BRANCH_SENTENCES[defaultBranch] : ""}`;
  if (source === undefined) return ["Deletes ", ...target, " from ", ...remote, suffix];
  return source === destination
    ? [verb, ...target, " to ", ...remote, suffix]
    : [verb, { name: source }, " to ", ...target, " on ", ...remote, suffix];
}
