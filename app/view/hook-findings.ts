import { createFinding, type Finding } from "../findings/finding.ts";
import type { ApprovalRequest } from "../protocol/request.ts";

/** Returns the findings about how the agent sent `request`, as opposed to what its text does. */
export function findHookRisks({ hook, sandboxExit }: ApprovalRequest): Finding[] {
  const findings: Finding[] = [];
  if (hook?.unverified) findings.push(createFinding("unverified"));
  if (hook?.unknownDirectory) findings.push(createFinding("unknown-directory"));
  if (sandboxExit) {
    const { host } = sandboxExit;
    findings.push(
      createFinding(host === undefined ? "leaves-sandbox" : "leaves-sandbox-for-host", { subject: host }),
    );
  }
  return findings;
}
