import { mayLeaveCodexSandbox } from "../agents/manifests.ts";
import { createFinding, type Finding } from "../findings/finding.ts";
import type { ApprovalRequest } from "../protocol/request.ts";

/** Returns the findings about how the agent sent `request`, as opposed to what its text does. */
export function findHookRisks(request: ApprovalRequest): Finding[] {
  const { hook, sandboxExit } = request;
  const findings: Finding[] = [];
  if (hook?.unverified) findings.push(createFinding("unverified"));
  if (hook?.unknownDirectory) findings.push(createFinding("unknown-directory"));
  if (sandboxExit) {
    const { host } = sandboxExit;
    findings.push(
      createFinding(host === undefined ? "leaves-sandbox" : "leaves-sandbox-for-host", { subject: host }),
    );
  } else if (mayLeaveCodexSandbox(request)) findings.push(createFinding("may-leave-sandbox"));
  return findings;
}
