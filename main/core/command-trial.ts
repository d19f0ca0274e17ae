import { findAgentManifest } from "../../app/agents/manifests.ts";
import { toDisplayText } from "../../app/display/display-text.ts";
import type { ActionInputs } from "../../app/protocol/bridge-inputs.ts";
import type { ActionResults } from "../../app/protocol/bridge.ts";
import type { PolicyService } from "./policy-service.ts";
import { receiveRequest } from "./queue.ts";
import type { RequestPipeline } from "./request-pipeline.ts";
import { describeMatchedRules, explainAsk } from "./rule-wording.ts";

/** Returns what the policy would decide for `command`. Nothing is queued or recorded. */
export async function tryCommand(
  pipeline: RequestPipeline,
  policy: PolicyService,
  { command, directory, agent }: ActionInputs["tryCommand"],
): Promise<ActionResults["tryCommand"]> {
  const received = receiveRequest({
    subject: { kind: "shell", text: command },
    cwd: directory,
    agent,
    // A supported agent asks through its hook, which can decide the scopes that apply.
    hook: findAgentManifest(agent) && { passBehavior: "prompts", allowBehavior: "runs" },
  });
  const trial = await pipeline.assessRequest(received, "trial");
  const result = policy.evaluateRequest(trial);
  if (result.decision === "allow" || result.decision === "deny")
    return { decision: result.decision, explanation: describeMatchedRules(result) };
  return { decision: "ask", explanation: explainAsk(trial, result) ?? toDisplayText("No rule covers it.") };
}
