import type { ProgramSpec } from "../program-spec.ts";
import { AGENT_MANIFESTS } from "../../agents/manifests.ts";

export const listAgentPrograms = (): ProgramSpec[] => [
  {
    names: ["plainsight"],
    risks: [{ finding: "changes-connection", verbs: ["connect", "disconnect"] }],
    rules: { requiresExactRule: true },
    examples: { "plainsight disconnect codex": "approval-data", "plainsight doctor": "none" },
  },
  ...AGENT_MANIFESTS.map(({ program, approvalBypassArguments }): ProgramSpec => ({
    names: [program],
    risks: [{ finding: "skips-approval", arguments: approvalBypassArguments }],
    rules: { requiresExactRule: true },
    examples: { [`${program} ${approvalBypassArguments[0]}`]: "skips-approval", [program]: "none" },
  })),
];
