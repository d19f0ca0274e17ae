import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyPlan, planConnect } from "../../../app/agents/connection.ts";
import { diagnoseAgentConfig } from "../../../app/agents/diagnostics.ts";
import { requireAgent } from "../../../app/agents/registry.ts";
import { useTemporaryHome } from "./temporary-home.ts";

const home = useTemporaryHome();

function connectAndDiagnose(id: string) {
  applyPlan(planConnect(id, { cli: [] }));
  return diagnoseAgentConfig(requireAgent(id));
}

test.each([
  ["claude-code", ".claude/settings.json", '{"disableAllHooks": true}'],
  ["qwen", ".qwen/settings.json", '\ufeff{"disableAllHooks": true}'],
  ["gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'],
  ["gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["Plainsight"]}}'],
])("%s with %s as %s calls no hook", (id, file, content) => {
  expect(connectAndDiagnose(id)).toBeUndefined();
  home.write(file, content);
  expect(connectAndDiagnose(id)).toContain("settings.json");
});

test("Codex must trust Plainsight's hook, not just another", () => {
  const path = home.write(".codex/hooks.json", '{"hooks": {"PermissionRequest": [{"hooks": []}]}}');
  const writeTrustRecord = (index: number) =>
    home.write(
      ".codex/config.toml",
      `[hooks.state."${path}:permission_request:${index}:0"]\ntrusted_hash = "x"`,
    );
  writeTrustRecord(0);
  expect(connectAndDiagnose("codex")).toContain("not trusted");
  writeTrustRecord(1);
  expect(connectAndDiagnose("codex")).toContain("reports a patch's directory is not trusted");
  const configPath = writeTrustRecord(1);
  const trustHook = (name) =>
    appendFileSync(configPath, `\n[hooks.state."${path}:${name}:0:0"]\ntrusted_hash = "x"`);
  trustHook("pre_tool_use");
  expect(connectAndDiagnose("codex")).toContain("reports sessions is not trusted");
  trustHook("user_prompt_submit");
  trustHook("stop");
  expect(connectAndDiagnose("codex")).toBeUndefined();
});

test("OpenCode must ask about something", () => {
  expect(connectAndDiagnose("opencode")).toContain('"permission"');
  home.write(".config/opencode/opencode.jsonc", '{"permission": {"bash": "ask"}} // mine');
  expect(connectAndDiagnose("opencode")).toBeUndefined();
});
