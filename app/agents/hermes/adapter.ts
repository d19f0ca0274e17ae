import * as z from "zod/mini";
import type { ApprovalRequest, Outcome, Subject } from "../../protocol/request.ts";
import { createAnswerFormatter, type AdapterEvent, type AgentAdapter } from "../agent-adapter.ts";
import plugin from "./plugin.py?raw";
import { embedHookCommands } from "../plugin-source.ts";
import { PLUGIN_SESSION_EVENTS } from "../session-events.ts";
import { createCodeParser, createShellParser } from "../tools/commands.ts";
import { payloadNumberSchema } from "../values.ts";
import { describeCall, isAbsolutePath, toolInputSchema } from "../tools/tool-call.ts";
import { getActiveProfileDirectory, listProfileDirectories } from "./profiles.ts";

const approvalSchema = z.object({
  event: z.literal("approval"),
  request_id: z.string(),
  /** Hermes's own rendering, already masked. */
  command: z.string(),
  description: z.optional(z.string()),
  session: z.optional(z.string()),
  /** Only an outdated plugin sends it. That one forwards gateway requests, and reports neither directory nor backend. */
  cwd: z.optional(z.string()),
  /** The directory that the call's `workdir` is relative to. */
  directory: z.optional(z.string()),
  /** The directory where the session started, which neither `cd` nor `workdir` changes. */
  session_directory: z.optional(z.string()),
  /** Where the terminal tool runs commands: `local`, `ssh`, `docker` and so on. */
  backend: z.optional(z.string()),
  surface: z.optional(z.string()),
  timeout_seconds: z.optional(payloadNumberSchema),
  call: z.optional(z.object({ tool: z.string(), args: toolInputSchema })),
});
type Approval = z.infer<typeof approvalSchema>;

const eventSchema = z.discriminatedUnion("event", [
  approvalSchema,
  z.object({ event: z.literal("withdrawn"), request_id: z.string(), session: z.string() }),
]);

const TOOL_PARSERS = {
  terminal: createShellParser({ directoryArgument: "workdir", bashOnWindows: true }),
  execute_code: createCodeParser("code", "python"),
};
/** Lists `workdir` as an argument, for a card that has no directory. */
const TOOL_PARSERS_WITHOUT_DIRECTORY = {
  ...TOOL_PARSERS,
  terminal: createShellParser({ bashOnWindows: true }),
};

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

function isAbsolutePathString(path: unknown): path is string {
  return typeof path === "string" && isAbsolutePath(path);
}

/** Returns the local directory against which the call's `workdir` resolves, or `undefined` if it is unknown. */
function getBaseDirectory({ call, directory, backend }: Approval): string | undefined {
  if (backend !== "local" || call?.tool !== "terminal") return undefined;
  const workdir = call.args.workdir ?? "";
  if (isAbsolutePathString(workdir)) return workdir;
  // The shell resolves `~` and `-` from its own HOME and OLDPWD.
  if (typeof workdir !== "string" || /^(?:~|-$)/.test(workdir)) return undefined;
  return isAbsolutePathString(directory) ? directory : undefined;
}

/** Describes the raw call, or returns undefined if `command` is a nested call or another plugin's rewrite. */
function describeRawCall(event: Approval): ApprovalRequest | undefined {
  const { command, call } = event;
  if (!call) return undefined;
  const cwd = getBaseDirectory(event);
  const request = describeCall(
    { name: call.tool, input: call.args, cwd },
    cwd ? TOOL_PARSERS : TOOL_PARSERS_WITHOUT_DIRECTORY,
  );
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
function getTimeoutMs({ timeout_seconds: seconds }: Approval): number | undefined {
  if (seconds === undefined) return undefined;
  const totalMs = Math.min(seconds * 1000, MAX_TIMER_MS);
  return Math.max(1, Math.floor(Math.max(totalMs - ANSWER_MARGIN_MS, totalMs / 2)));
}

function parseHookPayload(payload: unknown): AdapterEvent | undefined {
  const event = eventSchema.parse(payload);
  const call = event.request_id;
  if (event.event === "withdrawn") return { type: "answered-elsewhere", session: event.session, call };
  if (event.cwd !== undefined) return { type: "unrecognized", reason: OUTDATED_PLUGIN_REASON };
  if (event.surface === "gateway") return undefined;
  const raw = describeRawCall(event);
  const baseRequest = raw ?? describeMaskedCommand(event);
  const { backend = "local" } = event;
  const request: ApprovalRequest = {
    description: event.description,
    ...baseRequest,
    ...(backend !== "local" && { arguments: { ...baseRequest.arguments, "terminal backend": backend } }),
    sessionDirectory: event.session_directory ?? event.directory ?? "",
    session: event.session,
    timeoutMs: getTimeoutMs(event),
    hook: {
      passBehavior: "prompts",
      allowBehavior: "runs",
      unverified: !raw,
      unknownDirectory: baseRequest.cwd === undefined,
      call,
    },
  };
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
    "Whatever Hermes does not flag as dangerous, and what its allowlist or smart approvals let through.",
    "The unmasked text of a command started from inside execute_code. Its card says so.",
    "Approvals that go through its gateway, such as those of chats. Hermes asks about them itself.",
    "A profile that is not connected. Connect again after `hermes profile use`.",
  ],
  getConfigPatches: (buildHook) => [
    {
      type: "owned",
      file: "plugins/plainsight/__init__.py",
      content: embedHookCommands(plugin, buildHook),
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
