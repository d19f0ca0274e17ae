import * as z from "zod/mini";
import type { Outcome } from "../../protocol/request.ts";
import { createAnswerFormatter, type AdapterEvent, type AgentAdapter } from "../agent-adapter.ts";
import { ALL_CALLS_OPTION } from "../agent-manifest.ts";
import { embedHookCommands } from "../plugin-source.ts";
import { PLUGIN_SESSION_EVENTS } from "../session-events.ts";
import { describeCall, toolInputSchema } from "../tools/tool-call.ts";
import extension from "./extension.js?raw";
import { buildTerminalPrompt } from "./terminal-prompt.ts";
import { createToolParsers, editPreviewSchema } from "./tools.ts";

/**
 * The extension sends a call to `screen`, and after any answer to `hold`, which waits for a copy or a card. With
 * `--all`, a call that passes goes to `ask`. The escalation is the terminal prompt, so a flagged call is still asked
 * about if the app quits, crashes or is paused while its card waits.
 */
const toolCallSchema = z.object({
  phase: z.enum(["screen", "hold", "ask"]),
  /** An outdated extension sends none. It has no `hold` phase, and follows an escalation with `ask`. */
  toolCallId: z.optional(z.string()),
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
  const { phase, toolCallId, sessionId, cwd, toolName, input, preview } = toolCallSchema.parse(payload);
  const call = { name: toolName, input, cwd };
  const request = {
    ...describeCall(call, createToolParsers(preview)),
    session: sessionId,
    hook: { passBehavior: "prompts", allowBehavior: "runs", canStop: true, toolUseId: toolCallId },
  } as const;
  const answer = (outcome: Outcome): unknown =>
    formatDecision(outcome) ?? (outcome.by === "app" ? undefined : buildTerminalPrompt(call));
  if (phase === "ask") return { type: "ask", request, answer };
  const hold = { isRepeated: phase === "hold", passAnswer: { action: "pass" }, card: { request, answer } };
  return {
    type: "screen",
    request,
    escalation: buildTerminalPrompt(call),
    ...(toolCallId !== undefined && { hold }),
  };
}

export const adapter: AgentAdapter = {
  nextSteps: ["Run /reload in any Pi session that is open, or restart it."],
  limitations: [
    "By default, calls with no caution or danger finding: Pi runs them without asking.",
    "Sessions started with --no-extensions, and commands that you type after `!`.",
    "What another extension does, including a later change to a call's arguments.",
  ],
  getConfigPatches(buildHook, { watch, all: asksAboutAllCalls }) {
    const askOption = asksAboutAllCalls ? ALL_CALLS_OPTION.name : undefined;
    const content = embedHookCommands(extension, (mode, option) => buildHook(mode, option ?? askOption))
      .replace(/^(const IS_WATCHING = )true/m, `$1${watch}`)
      .replace(/^(const ASKS_ABOUT_ALL_CALLS = )false/m, `$1${asksAboutAllCalls}`);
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
