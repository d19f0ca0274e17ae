// The revision arguments that a proof of git's output supports: commits and their ranges. Any other syntax throws.
import { InputError } from "../../text/errors.ts";
import type { Commit, GitHistory } from "./history.ts";

/** One revision argument. */
export type Revision =
  | { type: "commit" | "exclusion"; commit: Commit }
  /** `left..right` and `left...right`. */
  | { type: "range" | "symmetric-range"; left: Commit; right: Commit };

const LEFT = 1;
const RIGHT = 2;
const BOTH = LEFT | RIGHT;
/** An ancestor of a commit that both sides reach. */
const STALE = 4;

/** Returns undefined if git does not take `text` for a revision. */
export function parseRevision(text: string, history: GitHistory): Revision | undefined {
  if (text === "..") return undefined;
  const [, leftName, dots, rightName] = /^(.*?)(\.{2,3})(.*)$/s.exec(text) ?? [];
  if (dots) {
    // If it is not a range, git may take all of `text` for the output of `git describe`.
    if (/-g[\da-f]{4}/i.test(text)) throw new InputError(`Revision ${text} is not supported`);
    const left = resolveCommit(leftName || "HEAD", history);
    const right = resolveCommit(rightName || "HEAD", history);
    return left && right && { type: dots === ".." ? "range" : "symmetric-range", left, right };
  }
  const commit = resolveCommit(text.replace(/^\^/, ""), history);
  return commit && { type: text.startsWith("^") ? "exclusion" : "commit", commit };
}

/** Returns undefined if there is no such commit. */
export function resolveCommit(text: string, history: GitHistory): Commit | undefined {
  if (text.replace(/^stash@\{\d+\}/, "").includes("{"))
    throw new InputError(`Revision ${text} is not supported`);
  return history.resolveCommit(text);
}

/**
 * Walks down from `left` and `right`, newest first, until only common ancestors remain. `mergeBases` includes every
 * merge base. `leftIds` holds ancestors of `left`, among them each at which a walk from `right` first meets one.
 */
export function findCommonAncestors(
  left: Commit[],
  right: Commit[],
  history: GitHistory,
  isExpired: () => boolean,
): { mergeBases: Commit[]; leftIds: Set<string> } {
  const flagsById = new Map<string, number>();
  const pending = new Set<Commit>();
  const addFlags = (commit: Commit, flags: number): void => {
    const oldFlags = flagsById.get(commit.id) ?? 0;
    flagsById.set(commit.id, oldFlags | flags);
    if ((oldFlags | flags) !== oldFlags) pending.add(commit);
  };
  for (const commit of left) addFlags(commit, LEFT);
  for (const commit of right) addFlags(commit, RIGHT);
  while ([...pending].some(({ id }) => !(flagsById.get(id)! & STALE))) {
    if (isExpired()) throw new InputError("The timeout is exceeded");
    const commit = [...pending].reduce((newest, other) =>
      other.timestamp > newest.timestamp ? other : newest,
    );
    pending.delete(commit);
    const flags = flagsById.get(commit.id)!;
    for (const id of commit.parentIds)
      addFlags(history.readCommit(id), flags === BOTH ? flags | STALE : flags);
  }
  const entries = [...flagsById];
  return {
    mergeBases: entries.flatMap(([id, flags]) => (flags === BOTH ? history.readCommit(id) : [])),
    leftIds: new Set(entries.flatMap(([id, flags]) => (flags & LEFT ? id : []))),
  };
}
