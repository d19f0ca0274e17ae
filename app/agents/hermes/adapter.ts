import * as z from "zod/mini";
import type { ApprovalRequest, Outcome, Subject } from "../../protocol/request.ts";
import { createAnswerFormatter, type AdapterEvent, type AgentAdapter } from "../agent-adapter.ts";
import plugin from "./plugin.py?raw";
import { embedHookCommands } from "../plugin-source.ts";
import { PLUGIN_SESSION_EVENTS } from "../session-events.ts";
import { payloadNumberSchema } from "../values.ts";
import { toolInputSchema } from "../tools/tool-call.ts";
import { buildFinalScreenEvent } from "../watch-answers.ts";
import { getActiveProfileDirectory, listProfileDirectories } from "./profiles.ts";
import { describeToolCall, TOOL_PARSERS } from "./tools.ts";

const callSchema = z.object({ tool: z.string(), args: toolInputSchema });

const contextSchema = z.object({
  session: z.optional(z.string()),
  /** For a subagent's call: the top-level session. */
  parent_session: z.optional(z.string()),
  tool_call_id: z.optional(z.string()),
  directory: z.optional(z.string()),
  /** The directory where the session started, which neither `cd` nor `workdir` changes. */
  session_directory: z.optional(z.string()),
  backend: z.optional(z.string()),
  timeout_seconds: z.optional(payloadNumberSchema),
});
type CallContext = z.infer<typeof contextSchema>;

const approvalSchema = z.extend(contextSchema, {
  event: z.literal("approval"),
  request_id: z.string(),
  /** Hermes's own rendering, already masked. */
  command: z.string(),
  description: z.optional(z.string()),
  /** Only an outdated plugin sends it. That one forwards gateway requests, and reports neither directory nor backend. */
  cwd: z.optional(z.string()),
  surface: z.optional(z.string()),
  call: z.optional(callSchema),
});
type Approval = z.infer<typeof approvalSchema>;

/** The plugin sends it from `pre_tool_call`, before Hermes decides whether to ask. */
const watchedCallSchema = z.extend(contextSchema, { event: z.literal("tool_call"), call: callSchema });

const eventSchema = z.discriminatedUnion("event", [
  approvalSchema,
  watchedCallSchema,
  z.object({ event: z.literal("withdrawn"), request_id: z.string(), session: z.string() }),
]);

const OUTDATED_PLUGIN_REASON =
  "the plugin is outdated, so run `plainsight connect hermes` and restart Hermes";

const MAX_TIMER_MS = 2 ** 31 - 1;
const ANSWER_MARGIN_MS = 1000;

const SCRIPT_PATTERN = /^execute_code <<'PY'\n(.*)\nPY$/s;

/** What Hermes puts in place of a secret, a hidden character or padding. */
const PLACEHOLDER_PATTERN =
  /\*\*\*|(?<=[\w-])\.\.\.(?=[\w-])|\[REDACTED[^\]\n]{0,40}\]|«[^»\n]{0,60}»|\\(?:r|x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8})| ?⟨[^⟩\n]{0,40}⟩/;

/** Whether `masked` could be Hermes's rendering of `raw`: equal, except for its placeholders. */
function matchesMaskedText(masked: string, raw: string): boolean {
  const [first = "", ...rest] = masked.split(PLACEHOLDER_PATTERN);
  const last = rest.pop();
  if (last === undefined) return masked === raw;
  if (!raw.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const index = raw.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return raw.slice(position).endsWith(last);
}

/** Describes the raw call, or returns undefined if `command` is a nested call or another plugin's rewrite. */
function describeRawCall(event: Approval): ApprovalRequest | undefined {
  const { command, call } = event;
  if (!call) return undefined;
  const request = describeToolCall(call, event);
  const { subject } = request;
  if (subject.kind !== "shell" && subject.kind !== "code")
    return command.startsWith(`<${call.tool}>`) ? request : undefined;
  const masked = subject.kind === "code" ? SCRIPT_PATTERN.exec(command)?.[1] : command;
  return masked !== undefined && matchesMaskedText(masked, String(subject.text)) ? request : undefined;
}

function describeMaskedCommand({ command, call }: Approval): ApprovalRequest {
  const code = SCRIPT_PATTERN.exec(command)?.[1];
  const subject: Subject =
    code === undefined ? { kind: "shell", text: command } : { kind: "code", text: code, language: "python" };
  return { subject, ...(call && { arguments: { [`during the ${call.tool} call`]: call.args } }) };
}

/** Never `session` or `always`, which grant a whole category. Hermes takes no reason for a denial. */
const formatAnswer = createAnswerFormatter({ choice: "once" }, () => ({ choice: "deny" }));

/** A hand-back on timeout would open Hermes's own prompt, with Allow selected. */
function formatAnswerOrDenyOnTimeout(outcome: Outcome): unknown {
  return outcome.by === "timeout" ? { choice: "deny" } : formatAnswer(outcome);
}

/** The card expires just before Hermes's deadline, so that every answer it accepts arrives in time. */
function getTimeoutMs({ timeout_seconds: seconds }: CallContext): number | undefined {
  if (seconds === undefined) return undefined;
  const totalMs = Math.min(seconds * 1000, MAX_TIMER_MS);
  return Math.max(1, Math.floor(Math.max(totalMs - ANSWER_MARGIN_MS, totalMs / 2)));
}

type HookFields = NonNullable<ApprovalRequest["hook"]>;

/** A watched call and Hermes's own request for it get equal fields, by which the second is given the first's answer. */
function addContext(request: ApprovalRequest, context: CallContext, hook: HookFields): ApprovalRequest {
  const { backend = "local" } = context;
  return {
    ...request,
    ...(backend !== "local" && { arguments: { ...request.arguments, "terminal backend": backend } }),
    sessionDirectory: context.session_directory ?? context.directory ?? "",
    session: context.session,
    timeoutMs: getTimeoutMs(context),
    hook: {
      unknownDirectory: request.cwd === undefined,
      parentSession: context.parent_session,
      toolUseId: context.tool_call_id,
      ...hook,
    },
  };
}

function parseWatchedCall(event: z.infer<typeof watchedCallSchema>, query: URLSearchParams): AdapterEvent {
  const { tool } = event.call;
  const hook = { passBehavior: "denies", allowBehavior: "runs" } as const;
  const request = addContext(describeToolCall(event.call, event), event, hook);
  return {
    ...buildFinalScreenEvent(tool, query, request),
    ignoresFindings: !Object.hasOwn(TOOL_PARSERS, tool),
  };
}

function parseHookPayload(payload: unknown, query: URLSearchParams): AdapterEvent | undefined {
  const event = eventSchema.parse(payload);
  if (event.event === "tool_call") return parseWatchedCall(event, query);
  const call = event.request_id;
  if (event.event === "withdrawn") return { type: "answered-elsewhere", session: event.session, call };
  if (event.cwd !== undefined) return { type: "unrecognized", reason: OUTDATED_PLUGIN_REASON };
  if (event.surface === "gateway") return undefined;
  const raw = describeRawCall(event);
  const request = addContext(
    { description: event.description, ...(raw ?? describeMaskedCommand(event)) },
    event,
    {
      passBehavior: "prompts",
      allowBehavior: "runs",
      unverified: !raw,
      call,
    },
  );
  return { type: "ask", request, answer: formatAnswerOrDenyOnTimeout };
}

const PLUGIN_MANIFEST = `# Written by \`plainsight connect hermes\`.
name: plainsight
version: "1.0.0"
description: Shows approval requests in Plainsight.
`;

export const adapter: AgentAdapter = {
  nextSteps: ["Restart Hermes, and its gateway if one is running."],
  limitations: [
    "Whatever Hermes does not flag as dangerous, and what its allowlist or smart approvals let through. " +
      "With the watch on, commands and edits with a caution or danger finding do come here.",
    "Calls and approvals that go through its gateway, such as those of chats. Hermes asks about them itself.",
    "A profile that is not connected. Connect again after `hermes profile use`.",
  ],
  getConfigPatches: (buildHook, { watch }) => [
    {
      type: "owned",
      file: "plugins/plainsight/__init__.py",
      content: embedHookCommands(plugin, buildHook, watch),
    },
    { type: "owned", file: "plugins/plainsight/plugin.yaml", content: PLUGIN_MANIFEST },
    {
      type: "yaml",
      file: "config.yaml",
      settings: [
        { path: ["plugins", "enabled"], member: "plainsight" },
        { path: ["security", "approval", "transport"], value: "plainsight", replaces: ["builtin"] },
        // Without this, Hermes denies every request while the app is down.
        // Keep it last: `createYamlEditor` matches settings to the undo splices of an undo record by index.
        { path: ["security", "approval", "transport_fallback"], value: "builtin", replaces: ["deny"] },
      ],
    },
  ],
  parseHookPayload,
  sessionEvents: PLUGIN_SESSION_EVENTS,
  getActiveProfileDirectory,
  listProfileDirectories,
};
