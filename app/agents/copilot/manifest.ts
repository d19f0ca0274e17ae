import { ALL_CALLS_OPTION, type AgentManifest, SESSIONS_ONLY_SUMMARIES } from "../agent-manifest.ts";

export const COPILOT: AgentManifest = {
  id: "copilot",
  name: "Copilot CLI",
  program: "copilot",
  configDirectory: ".copilot",
  directoryVariables: [{ name: "COPILOT_HOME" }],
  settingsPaths: ["hooks", "config.json", "settings.json"],
  otherSettingsPaths: [".github/hooks"],
  approvalBypassArguments: ["--yolo", "--allow-all*"],
  readOnlyTools: ["view", "glob", "grep", "web_fetch"],
  allowOutranksDenyRules: true,
  watch: { formerMode: "always", summaries: SESSIONS_ONLY_SUMMARIES },
  allCallsOption: ALL_CALLS_OPTION,
};
