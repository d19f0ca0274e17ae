import * as z from "zod/mini";
import type { ApprovalRequest, FileChange } from "../../protocol/request.ts";
import type { AdapterEvent, AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
import { COMMON_SESSION_EVENTS } from "../session-events.ts";
import { parsePatch } from "./apply-patch.ts";
import { createShellParser } from "../tools/commands.ts";
import { createEditParser } from "../tools/edits.ts";
import { isAbsolutePath, resolvePath } from "../tools/tool-call.ts";
import { usesAutoReview } from "./auto-review.ts";
import { diagnoseHookTrust } from "./hook-trust.ts";
import { PatchDirectories } from "./patch-directories.ts";
import {
  formatPermissionAnswer,
  describePayload,
  createHookGroup,
  createSessionHookGroups,
  toolPayloadSchema,
} from "../hook-protocol.ts";

const PATCH_TOOL = "apply_patch";
/** Codex describes a request for one network host in this form, and marks it in no other way. */
const NETWORK_DESCRIPTION = /^network-access (.+)$/s;
const HOOK_CAPABILITIES = { passBehavior: "prompts", allowBehavior: "runs" } as const;

/** A hook cannot answer this tool, so its session is shown as waiting. */
const QUESTION_TOOL = "request_user_input";
const SESSION_EVENTS = {
  ...COMMON_SESSION_EVENTS,
  Interrupt: "interrupted",
  [`PreToolUse:${QUESTION_TOOL}`]: "waiting",
} as const;
/** The longest timeout that Codex accepts for `SessionEnd` and `Interrupt`. */
const SESSION_HOOK_TIMEOUT_SECONDS = 3;

const codexPayloadSchema = z.extend(toolPayloadSchema, {
  hook_event_name: z.enum(["PermissionRequest", "PreToolUse"]),
  turn_id: z.optional(z.string()),
  /** Null in an ephemeral session. */
  transcript_path: z.nullish(z.string()),
  tool_target_is_remote: z.optional(z.boolean()),
});
type CodexPayload = z.infer<typeof codexPayloadSchema>;

const patchDirectories = new PatchDirectories();

function getPatchIdentity({ session_id, turn_id, tool_input }: CodexPayload): unknown {
  return [session_id, turn_id, tool_input.command];
}

function listPaths(change: FileChange): string[] {
  return change.action === "patch" && change.movedTo !== undefined
    ? [change.path, change.movedTo]
    : [change.path];
}

function resolveChange(change: FileChange, directory: string | undefined): FileChange {
  const resolved = { ...change, path: resolvePath(directory, change.path) };
  if (resolved.action === "patch" && resolved.movedTo !== undefined)
    resolved.movedTo = resolvePath(directory, resolved.movedTo);
  return resolved;
}

function describePatch(call: CodexPayload): ApprovalRequest {
  const { command } = call.tool_input;
  const patch = typeof command === "string" ? parsePatch(command) : undefined;
  const reportedDirectory = patchDirectories.take(getPatchIdentity(call));
  const directory = patch?.hasEnvironment ? undefined : reportedDirectory;
  const hasOnlyAbsolutePaths = patch?.changes.flatMap(listPaths).every(isAbsolutePath) ?? false;
  const unknownDirectory =
    !patch || patch.hasEnvironment || (directory === undefined && !hasOnlyAbsolutePaths);
  const parsePatchCall = createEditParser({ command: z.string() }, () =>
    patch?.changes.map((change) => resolveChange(change, directory)),
  );
  const cwd = unknownDirectory ? undefined : call.cwd;
  return {
    ...describePayload({ ...call, cwd }, { [PATCH_TOOL]: parsePatchCall }),
    hook: { ...HOOK_CAPABILITIES, unknownDirectory },
  };
}

function describeOtherCall(call: CodexPayload): ApprovalRequest {
  const request = {
    ...describePayload(call, { Bash: createShellParser({ directoryArgument: "workdir" }) }),
    hook: HOOK_CAPABILITIES,
  };
  const host = NETWORK_DESCRIPTION.exec(request.description ?? "")?.[1];
  if (host === undefined) return request;
  const args = { ...request.arguments, "network-access": host };
  return { ...request, description: undefined, arguments: args, sandboxExit: { host } };
}

function parseHookPayload(payload: unknown): AdapterEvent | undefined {
  const call = codexPayloadSchema.parse(payload);
  const isPatch = call.tool_name === PATCH_TOOL;
  if (isPatch && call.hook_event_name === "PreToolUse")
    patchDirectories.add(getPatchIdentity(call), call.tool_target_is_remote ? undefined : call.cwd);
  if (call.hook_event_name === "PreToolUse") return undefined;
  const request = isPatch ? describePatch(call) : describeOtherCall(call);
  // The payload's `cwd` is the `workdir` that the model chose. Only the transcript has the session's directory.
  const { transcript_path: transcriptPath } = call;
  if (transcriptPath === null) request.sessionDirectory = "";
  const event = { type: "ask", request, answer: formatPermissionAnswer } as const;
  if (!transcriptPath) return event;
  request.hook = { ...request.hook!, sessionRecordPath: transcriptPath };
  return {
    ...event,
    detectAutoReview: async (signal) =>
      (await usesAutoReview(transcriptPath, signal)) ? getWatchedFields(request) : undefined,
  };
}

/** Returns the fields that make `request` go back to Codex's auto review unless it is flagged or a rule restricts it. */
function getWatchedFields({ hook, sandboxExit }: ApprovalRequest): Partial<ApprovalRequest> {
  return {
    hook: { ...hook!, passBehavior: "may-run", onlyIfFlagged: true },
    // Leaving the sandbox is what auto review is asked about, so that alone is only a note.
    sandboxExit: sandboxExit?.host === undefined ? undefined : sandboxExit,
  };
}

/** Its terminal shows no prompt while the hook waits. */
const STATUS_FIELDS = { statusMessage: "Waiting for your answer in Plainsight" };

export const adapter: AgentAdapter = {
  nextSteps: ["Start Codex and trust each new hook on its start-up screen. Until then Codex skips it."],
  limitations: [
    "Whatever Codex runs inside its sandbox or under your rules without asking.",
    "With its auto review on, a request gets a card only if it has a caution or danger finding, or a rule asks.",
    "Whether a command leaves the sandbox, except for one network host, and which shell runs it. " +
      "Assume that an allowed command runs outside the sandbox.",
    "That you closed its terminal: the session goes on in the background, and Allow still runs the command.",
  ],
  // Codex asks for trust again whenever the command or timeout of a hook changes.
  getConfigPatches: (buildHook) => [
    {
      type: "hooks",
      file: "hooks.json",
      groups: {
        ...createSessionHookGroups(SESSION_EVENTS, buildHook, {
          timeout: SESSION_HOOK_TIMEOUT_SECONDS,
          syntax: "portableLine",
        }),
        PermissionRequest: createHookGroup(
          "*",
          buildHook("ask").portableLine,
          APPROVAL_TIMEOUT_SECONDS,
          STATUS_FIELDS,
        ),
        PreToolUse: createHookGroup(
          `${PATCH_TOOL}|${QUESTION_TOOL}`,
          buildHook("notify").portableLine,
          NOTIFY_TIMEOUT_SECONDS * 5,
        ),
      },
    },
  ],
  parseHookPayload,
  sessionEvents: SESSION_EVENTS,
  diagnoseConfig: diagnoseHookTrust,
};
