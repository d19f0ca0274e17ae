import type { Span } from "../text/span.ts";
import { FINDING_CATALOG, type FindingType } from "./catalog.ts";
import { type FindingCode, SEVERITIES, type Severity } from "./codes.ts";

const MAX_FINDINGS_PER_CODE = 50;

/** What is done to a path. `mention` and `possible-write` apply where the program's or tool's effects are unknown. */
export type PathOperation = "read" | "write" | "delete" | "move" | "mention" | "possible-write";

/** The field of a request that a finding is about, if it is not the command, edit or arguments. */
export type FindingSource = "directory" | "description" | "agent";

/** The followed file that a finding is in. `path` is raw text. */
export interface FileSource {
  path: string;
  line?: number;
}

/** A finding as data. `formatFinding` makes its message, and no logic reads that. An empty span points nowhere. */
export interface Finding extends Span {
  type: FindingType;
  code: FindingCode;
  severity: Severity;
  /** Raw text: the program, path or variable that it is about. */
  subject?: string;
  /** Raw text that the message quotes in addition. */
  detail?: string;
  operation?: PathOperation;
  count?: number;
  source?: FindingSource | FileSource;
  /** It stands for all further findings with its code. */
  isOverflow?: boolean;
}

export function createFinding(
  type: FindingType,
  fields: Partial<Omit<Finding, "type" | "code" | "severity">> = {},
): Finding {
  const { code } = FINDING_CATALOG[type];
  return { type, code, severity: SEVERITIES[code], start: 0, end: 0, ...fields };
}

export function attachSpan(finding: Finding, { start, end }: Span): Finding {
  return { ...finding, start, end };
}

/** Keeps `MAX_FINDINGS_PER_CODE` findings of each code. One more, marked `isOverflow`, spans the rest. */
export function limitFindings(findings: readonly Finding[]): Finding[] {
  const counts = new Map<FindingCode, number>();
  const overflows = new Map<FindingCode, Finding>();
  const limited: Finding[] = [];
  for (const finding of findings) {
    const count = (counts.get(finding.code) ?? 0) + 1;
    counts.set(finding.code, count);
    const overflow = overflows.get(finding.code);
    if (overflow) overflow.end = Math.max(overflow.end, finding.end);
    else if (count <= MAX_FINDINGS_PER_CODE) limited.push(finding);
    else {
      const first = { ...finding, isOverflow: true };
      overflows.set(finding.code, first);
      limited.push(first);
    }
  }
  return limited;
}
