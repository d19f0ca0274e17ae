import * as z from "zod/mini";
import { createAnswerFormatter, type AdapterEvent, type AgentAdapter } from "../agent-adapter.ts";
import { ALL_CALLS_OPTION } from "../agent-manifest.ts";
import { embedHookCommands } from "../plugin-source.ts";
import { PLUGIN_SESSION_EVENTS } from "../session-events.ts";
import { describeCall, toolInputSchema } from "../tools/tool-call.ts";
import extension from "./extension.js?raw";
import { buildTerminalPrompt } from "./terminal-prompt.ts";
import { createToolParsers, editPreviewSchema } from "./tools.ts";

/**
 * The extension sends a call to `screen` and then, if that escalates or with `--all`, to `ask`. The escalation is the
 * terminal prompt, so a flagged call is still asked about if the app quits, crashes or is paused while its card waits.
 */
const toolCallSchema = z.object({
  phase: z.enum(["screen", "ask"]),
  sessionId: z.string(),
  cwd: z.string(),
  toolName: z.string(),
  input: toolInputSchema,
  preview: z.optional(editPreviewSchema),
});

/** An entry of the `extensions` setting that disables the extension by name. */
const EXCLUSION_PATTERN = /^[-!](?:.*[\\/])?plainsight\.ts$/;

const formatDecision = createAnswerFormatter({ action: "allow" }, (reason, stopsTurn) => ({
  action: "block",
  reason,
  ...(stopsTurn && { stopsTurn }),
}));

function parseHookPayload(payload: unknown): AdapterEvent {
  const { phase, sessionId: session, cwd, toolName: name, input, preview } = toolCallSchema.parse(payload);
  const call = { name, input, cwd };
  const request = { ...describeCall(call, createToolParsers(preview)), session };
  if (phase === "screen") return { type: "screen", request, escalation: buildTerminalPrompt(call) };
  return {
    type: "ask",
    request: { ...request, hook: { passBehavior: "prompts", allowBehavior: "runs", canStop: true } },
    answer: (outcome) =>
      formatDecision(outcome) ?? (outcome.by === "app" ? undefined : buildTerminalPrompt(call)),
  };
}

export const adapter: AgentAdapter = {
  nextSteps: ["Run /reload in any Pi session that is open, or restart it."],
  limitations: [
    "By default, calls with no caution or danger finding: Pi runs them without asking.",
    "Sessions started with --no-extensions, and commands that you type after `!`.",
    "What another extension does, including a later change to a call's arguments.",
  ],
  getConfigPatches(buildHook, { all: asksAboutAllCalls }) {
    const askOption = asksAboutAllCalls ? ALL_CALLS_OPTION.name : undefined;
    const content = embedHookCommands(extension, (mode, option) =>
      buildHook(mode, option ?? askOption),
    ).replace(/^(const ASKS_ABOUT_ALL_CALLS = )false/m, `$1${asksAboutAllCalls}`);
    return [{ type: "owned", file: "extensions/plainsight.ts", content }];
  },
  parseHookPayload,
  formatFailure: (cause) => ({
    action: "block",
    reason: `Plainsight could not check this call, so it was blocked. ${cause}`,
    isFailure: true,
  }),
  sessionEvents: PLUGIN_SESSION_EVENTS,
  diagnoseConfig(readSetting) {
    const entries = [readSetting("settings.json", "extensions")].flat();
    const isDisabled = entries.some((entry) => typeof entry === "string" && EXCLUSION_PATTERN.test(entry));
    return isDisabled ? 'the "extensions" in its settings.json exclude plainsight.ts.' : undefined;
  },
};
