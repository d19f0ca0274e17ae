import type { ApprovalRequest } from "../protocol/request.ts";
import type { AgentManifest } from "./agent-manifest.ts";
import { CLAUDE_CODE } from "./claude-code/manifest.ts";
import { CODEX } from "./codex/manifest.ts";
import { COPILOT } from "./copilot/manifest.ts";
import { GEMINI } from "./gemini/manifest.ts";
import { HERMES } from "./hermes/manifest.ts";
import { OPENCODE } from "./opencode/manifest.ts";
import { PI } from "./pi/manifest.ts";
import { QWEN } from "./qwen/manifest.ts";
import { VSCODE } from "./vscode/identity.ts";

export { CODEX };

/** The supported agents. Each has a directory here, named after its `id`, with a `manifest.ts` and an `adapter.ts`. */
export const AGENT_MANIFESTS: readonly AgentManifest[] = [
  CLAUDE_CODE,
  CODEX,
  QWEN,
  COPILOT,
  GEMINI,
  OPENCODE,
  HERMES,
  PI,
];

export function findAgentManifest(id: string): AgentManifest | undefined {
  return AGENT_MANIFESTS.find((manifest) => manifest.id === id);
}

/**
 * Whether allowing `request` may release it from Codex's sandbox. That is what Codex usually asks for, by its hook or
 * over ACP, and its request does not say so. An MCP server runs outside the sandbox in any case.
 */
export function mayLeaveCodexSandbox({ agent, hook, subject }: ApprovalRequest): boolean {
  return agent === CODEX.id && hook !== undefined && ["shell", "code", "edit"].includes(subject.kind);
}

export function getAgentName(id: string): string | undefined {
  return id === VSCODE.id ? VSCODE.name : findAgentManifest(id)?.name;
}
