import { ALL_CALLS_OPTION, type AgentManifest, SESSIONS_ONLY_SUMMARIES } from "../agent-manifest.ts";

export const GEMINI: AgentManifest = {
  id: "gemini",
  name: "Gemini CLI",
  program: "gemini",
  configDirectory: ".gemini",
  directoryVariables: [{ name: "GEMINI_CLI_HOME", subdirectory: ".gemini" }],
  settingsPaths: ["settings*.json", "hooks"],
  otherSettingsPaths: ["gemini-cli/settings.json"],
  approvalBypassArguments: ["--yolo", "-y", "yolo", "--approval-mode=yolo"],
  readOnlyTools: ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch"],
  watch: {
    formerMode: "always",
    summaries: SESSIONS_ONLY_SUMMARIES,
    gap: "in a directory that it does not trust",
  },
  allCallsOption: ALL_CALLS_OPTION,
};
