import type { AgentManifest } from "../agent-manifest.ts";

export const CODEX: AgentManifest = {
  id: "codex",
  name: "Codex",
  program: "codex",
  configDirectory: ".codex",
  directoryVariables: [{ name: "CODEX_HOME" }],
  settingsPaths: ["hooks.json", "config.toml", "rules"],
  otherSettingsPaths: ["codex/managed_*.toml", "codex/requirements.toml"],
  credentialPaths: [".codex/auth.json"],
  approvalBypassArguments: ["--yolo", "--dangerously-*", "danger-full-access", "*=danger-full-access"],
  readOnlyTools: ["view_image"],
  watch: { gap: "from typing into a program that is already running" },
};
