import type { Finding } from "../../findings/finding.ts";
import { formatInteger } from "../../text/counts.ts";
import type { Span } from "../../text/span.ts";

const MAX_LISTED_NAMES = 5;
const MAX_FINDING_NAMES = 3;

/** The app's own wording, or the raw name of a file, branch or remote. */
export type StatementPart = string | { name: string };

/** A sentence about what a command does to what is on disk. */
export interface Statement extends Span {
  parts: StatementPart[];
}

export interface FileSpan extends Span {
  /** Replaces `deletes-directory`. */
  findingType: "deletes-file" | "deletes-glob" | "deletes-link";
}

export interface ConsequenceReport {
  statements: Statement[];
  findings: Finding[];
  /** The deleted or overwritten targets that hold only build output, temporary files or the session's own files. */
  exemptSpans: Span[];
  /** The deleted targets that name no directory. */
  fileSpans: FileSpan[];
  /** The offsets of the git commands that discard only what earlier commands have saved. */
  savedDiscardStarts: number[];
  /** Real paths that do not exist yet. */
  createdPaths: string[];
}

/** Returns the first few of `names`, as in `a, b and 3 more`. */
export function listNames(names: readonly string[]): StatementPart[] {
  const parts = names.slice(0, MAX_LISTED_NAMES).flatMap((name) => [", ", { name }]);
  return [...parts.slice(1), formatOmittedCount(names.length - MAX_LISTED_NAMES)];
}

/** Returns the `count` and `detail` of a finding about the files `names`. */
export function getNameFields(names: readonly string[]): Pick<Finding, "count" | "detail"> {
  const detail =
    names.slice(0, MAX_FINDING_NAMES).join(", ") + formatOmittedCount(names.length - MAX_FINDING_NAMES);
  return { count: names.length, detail };
}

function formatOmittedCount(count: number): string {
  return count > 0 ? ` and ${formatInteger(count)} more` : "";
}
