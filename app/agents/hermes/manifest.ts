import type { AgentManifest } from "../agent-manifest.ts";

export const HERMES: AgentManifest = {
  id: "hermes",
  name: "Hermes Agent",
  program: "hermes",
  configDirectory: ".hermes",
  windowsConfigDirectory: "AppData/Local/hermes",
  directoryVariables: [{ name: "HERMES_HOME" }],
  settingsPaths: [
    "config.yaml",
    "config.yml",
    "plugins",
    "hooks",
    "active_profile",
    "profiles/*/config.yaml",
    "profiles/*/plugins",
    "profiles/*/hooks",
  ],
  credentialPaths: [".hermes/auth.json"],
  approvalBypassArguments: ["--yolo"],
  readOnlyTools: ["read_file", "search_files"],
  watch: { gap: "in a session of its gateway" },
};
