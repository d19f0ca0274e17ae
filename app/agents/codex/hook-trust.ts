import { join } from "node:path";
import type { SettingReader } from "../agent-adapter.ts";
import { isPlainsightHook } from "../hook-command.ts";

/** The hooked events, their names in Codex's trust records, and how a message names each hook. */
const HOOKS = [
  { event: "PermissionRequest", recordName: "permission_request", label: "the hook" },
  {
    event: "PreToolUse",
    recordName: "pre_tool_use",
    label: "the hook that watches calls and reports a patch's directory",
  },
  { event: "UserPromptSubmit", recordName: "user_prompt_submit", label: "a hook that reports sessions" },
  { event: "Stop", recordName: "stop", label: "a hook that reports sessions" },
];

/** Codex records trust by a hook's index. The recorded hash is not verified, so a changed hook may pass. */
export function diagnoseHookTrust(readSetting: SettingReader, configDirectory: string): string | undefined {
  for (const { event, recordName, label } of HOOKS) {
    const groups = (readSetting("hooks.json", "hooks", event) ?? []) as unknown[];
    const index = groups.findIndex((group) => isPlainsightHook(JSON.stringify(group)));
    if (index < 0) continue;
    const key = `${join(configDirectory, "hooks.json")}:${recordName}:${index}:0`;
    const getState = (name: string): unknown => readSetting("config.toml", "hooks", "state", key, name);
    if (getState("enabled") === false) return `${label} is switched off. Switch it on with /hooks in Codex.`;
    if (!getState("trusted_hash")) return `${label} is not trusted yet. Start Codex, and trust it there.`;
  }
  return undefined;
}
