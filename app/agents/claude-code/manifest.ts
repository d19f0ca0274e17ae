import type { AgentManifest } from "../agent-manifest.ts";

export const CLAUDE_CODE: AgentManifest = {
  id: "claude-code",
  name: "Claude Code",
  program: "claude",
  configDirectory: ".claude",
  directoryVariables: [{ name: "CLAUDE_CONFIG_DIR" }],
  settingsPaths: ["settings*.json", "hooks"],
  otherSettingsPaths: ["claude-code/managed-*", "claudecode/managed-*"],
  credentialPaths: [".claude.json"],
  approvalBypassArguments: ["--dangerously-*", "bypassPermissions", "--permission-mode=bypassPermissions"],
  readOnlyTools: ["Read", "Glob", "Grep", "LS", "NotebookRead", "WebFetch", "WebSearch"],
  permissionRules: {
    userFiles: ["settings.json", "remote-settings.json"],
    projectFiles: [".claude/settings.json", ".claude/settings.local.json"],
    managedPaths: [
      ...[
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
      ].flatMap((directory) => [`${directory}/managed-settings.json`, `${directory}/managed-settings.d`]),
      // Not JSON, so its presence alone turns smart mode off for this agent.
      "/Library/Managed Preferences/com.anthropic.claudecode.plist",
    ],
    shellTool: "Bash",
    readTool: "Read",
  },
  watch: {
    formerMode: "by-default",
    label: "Watch auto mode: ask about any command or edit with a caution or danger finding",
    summaries: {
      disabled:
        "Watching is off: you see only what Claude Code asks about, which in auto mode, its default, is very little.",
    },
  },
};
