// What a worker thread executes. It is bundled apart from Piscina, of which the thread must load only one copy.
export { executePolicyJob } from "../../app/policy/policy-job.ts";
export { executeViewJob } from "../../app/view/view-job.ts";
export { openWorkspace } from "../../app/workspace/file-system.ts";
