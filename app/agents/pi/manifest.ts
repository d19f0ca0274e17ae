import { ALL_CALLS_OPTION, type AgentManifest, SESSIONS_ONLY_SUMMARIES } from "../agent-manifest.ts";

const HAND_BACK_SUMMARY =
  "Pi has no prompt of its own, so after Answer in terminal the extension asks in Pi, or blocks the call if Pi has no UI. " +
  "While Plainsight is down or paused, new calls run without asking.";

export const PI: AgentManifest = {
  id: "pi",
  name: "Pi",
  program: "pi",
  configDirectory: ".pi/agent",
  projectDirectory: ".pi",
  directoryVariables: [{ name: "PI_CODING_AGENT_DIR" }],
  // `npm` and `git` hold installed packages, whose extensions run inside Pi.
  settingsPaths: ["extensions", "settings.json", "trust.json", "npm", "git"],
  credentialPaths: [".pi/agent/auth.json", ".pi/agent/mcp-auth.json", ".pi/agent/models.json"],
  approvalBypassArguments: ["--no-extensions", "-ne"],
  readOnlyTools: ["read", "grep", "find", "ls"],
  watch: { formerMode: "always", summaries: SESSIONS_ONLY_SUMMARIES },
  allCallsOption: {
    ...ALL_CALLS_OPTION,
    summaries: {
      enabled: `Every call asks you, reads included. ${HAND_BACK_SUMMARY}`,
      disabled: `Only a call with a caution or danger finding asks you. Pi runs the rest as before. ${HAND_BACK_SUMMARY}`,
    },
  },
};
