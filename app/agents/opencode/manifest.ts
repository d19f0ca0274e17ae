import type { AgentManifest } from "../agent-manifest.ts";

export const OPENCODE: AgentManifest = {
  id: "opencode",
  name: "OpenCode",
  program: "opencode",
  configDirectory: ".config/opencode",
  projectDirectory: ".opencode",
  directoryVariables: [
    { name: "OPENCODE_CONFIG_DIR" },
    { name: "XDG_CONFIG_HOME", subdirectory: "opencode" },
  ],
  settingsPaths: ["plugin", "plugins", "config.json"],
  otherSettingsPaths: ["opencode.json", "opencode.jsonc"],
  credentialPaths: [".local/share/opencode/auth.json"],
  approvalBypassArguments: ["--yolo", "--dangerously-*"],
  readOnlyTools: ["read", "list", "glob", "grep", "webfetch", "websearch"],
  watch: {},
};
