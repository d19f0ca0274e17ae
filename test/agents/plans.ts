import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ToolCall } from "./mock-model.ts";

export const PLAN = "# Add a marker\n\n1. Create the file.\n";

/** Claude Code names the plan file in its system prompt. */
function getPlanPath(requestBody: string): string {
  return /\/[^\s"`]*\/\.claude\/plans\/[\w-]+\.md/.exec(requestBody)![0];
}

/** Writes the plan file as the model would have, and asks to leave plan mode. */
export function createPlanCalls(requestBody: string): ToolCall[] {
  const path = getPlanPath(requestBody);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, PLAN);
  return [{ name: "ExitPlanMode", input: {} }];
}
