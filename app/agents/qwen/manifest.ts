import type { AgentManifest } from "../agent-manifest.ts";

export const QWEN: AgentManifest = {
  id: "qwen",
  name: "Qwen Code",
  program: "qwen",
  configDirectory: ".qwen",
  directoryVariables: [{ name: "QWEN_HOME" }],
  settingsPaths: ["settings*.json", "hooks"],
  otherSettingsPaths: ["qwen-code/settings.json"],
  approvalBypassArguments: ["--yolo", "-y", "yolo", "--approval-mode=yolo"],
  readOnlyTools: ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch"],
  watch: {},
};
