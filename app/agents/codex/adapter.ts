import * as z from "zod/mini";
import type { ApprovalRequest, FileChange } from "../../protocol/request.ts";
import type { AdapterEvent, AgentAdapter } from "../agent-adapter.ts";
import { APPROVAL_TIMEOUT_SECONDS, HOLD_OPTION, NOTIFY_TIMEOUT_SECONDS } from "../hook-command.ts";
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
import { buildFinalScreenEvent, buildWatchMatcher } from "../watch-answers.ts";
import { parseShellPatch, ScreenedPatches } from "./shell-patches.ts";

const SHELL_TOOL = "Bash";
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
  /** For a patch that was sent through the shell tool: the id of that call. */
  parent_tool_use_id: z.nullish(z.string()),
  /** For a patch: the session's directory. */
  workspace_cwd: z.nullish(z.string()),
  tool_target_is_remote: z.optional(z.boolean()),
});
type CodexPayload = z.infer<typeof codexPayloadSchema>;

const patchDirectories = new PatchDirectories();
const screenedPatches = new ScreenedPatches();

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

/** `reportedDirectory` is where the patch is applied, if that is known. */
function describePatch(call: CodexPayload, reportedDirectory: string | undefined): ApprovalRequest {
  const { command } = call.tool_input;
  const patch = typeof command === "string" ? parsePatch(command) : undefined;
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
    ...describePayload(call, { [SHELL_TOOL]: createShellParser({ directoryArgument: "workdir" }) }),
    hook: HOOK_CAPABILITIES,
  };
  const host = NETWORK_DESCRIPTION.exec(request.description ?? "")?.[1];
  if (host === undefined) return request;
  const args = { ...request.arguments, "network-access": host };
  return { ...request, description: undefined, arguments: args, sandboxExit: { host } };
}

/** Returns undefined unless `call` is a shell command that only applies a valid patch. */
function describeShellPatch(call: CodexPayload): ApprovalRequest | undefined {
  const { command, ...otherArguments } = call.tool_input;
  const isPlainCommand = call.tool_name === SHELL_TOOL && Object.keys(otherArguments).length === 0;
  const shellPatch = isPlainCommand && typeof command === "string" ? parseShellPatch(command) : undefined;
  if (!shellPatch) return undefined;
  const patchCall = { ...call, tool_name: PATCH_TOOL, tool_input: { command: shellPatch.patch } };
  const request = describePatch(patchCall, call.cwd && resolvePath(call.cwd, shellPatch.directory));
  return request.hook?.unknownDirectory ? undefined : request;
}

/** The payload's `cwd` is the `workdir` that the model chose. Only the transcript has the session's directory. */
function locateSession(request: ApprovalRequest, { transcript_path: path }: CodexPayload): ApprovalRequest {
  if (path === null) return { ...request, sessionDirectory: "" };
  return path ? { ...request, hook: { ...request.hook!, sessionRecordPath: path } } : request;
}

/** Returns undefined for a patch that has been screened as a shell command. */
function describeWatchedCall(call: CodexPayload, directory: string | undefined): ApprovalRequest | undefined {
  if (call.tool_name === PATCH_TOOL) {
    const request = describePatch({ ...call, cwd: call.workspace_cwd ?? call.cwd }, directory);
    return screenedPatches.take([call.session_id, call.parent_tool_use_id, request.subject])
      ? undefined
      : request;
  }
  const request = describeShellPatch(call);
  if (request && call.tool_use_id) screenedPatches.add([call.session_id, call.tool_use_id, request.subject]);
  return request ?? describeOtherCall(call);
}

function parsePreToolUse(call: CodexPayload, query: URLSearchParams): AdapterEvent | undefined {
  const isPatch = call.tool_name === PATCH_TOOL;
  const directory = call.tool_target_is_remote ? undefined : call.cwd;
  if (isPatch && !query.has(HOLD_OPTION)) patchDirectories.add(getPatchIdentity(call), directory);
  const description =
    query.has("watch") && call.tool_name !== QUESTION_TOOL && describeWatchedCall(call, directory);
  if (!description) return undefined;
  const request = locateSession(description, call);
  const toolUseId = (isPatch && call.parent_tool_use_id) || call.tool_use_id;
  const hook = { ...request.hook!, passBehavior: "denies", toolUseId } as const;
  return buildFinalScreenEvent(call.tool_name, query, { ...request, hook });
}

function parseHookPayload(payload: unknown, query: URLSearchParams): AdapterEvent | undefined {
  const call = codexPayloadSchema.parse(payload);
  if (call.hook_event_name === "PreToolUse") return parsePreToolUse(call, query);
  const description =
    call.tool_name === PATCH_TOOL
      ? describePatch(call, patchDirectories.take(getPatchIdentity(call)))
      : describeOtherCall(call);
  const request = locateSession(description, call);
  const event = { type: "ask", request, answer: formatPermissionAnswer } as const;
  const { transcript_path: transcriptPath } = call;
  if (!transcriptPath) return event;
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
const WATCH_STATUS_FIELDS = { statusMessage: "Checking this call, or waiting for your answer in Plainsight" };

export const adapter: AgentAdapter = {
  nextSteps: ["Start Codex and trust each new hook on its start-up screen. Until then Codex skips it."],
  limitations: [
    "Whatever Codex runs inside its sandbox or under your rules without asking. With the watch on, those with a " +
      "caution or danger finding do come here.",
    "What it types into a program that is already running (write_stdin): no hook reports that.",
    "With its auto review on, a request gets a card only if it has a caution or danger finding, or a rule asks.",
    "Whether a command leaves the sandbox, except for one network host, and which shell runs it. " +
      "Assume that an allowed command runs outside the sandbox.",
    "That you closed its terminal: the session goes on in the background, and Allow still runs the command.",
  ],
  // Codex asks for trust again whenever the command or timeout of a hook changes.
  getConfigPatches: (buildHook, { watch }) => [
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
        PreToolUse: watch
          ? createHookGroup(
              buildWatchMatcher([SHELL_TOOL, PATCH_TOOL, QUESTION_TOOL]),
              buildHook("hold", "watch").portableLine,
              APPROVAL_TIMEOUT_SECONDS,
              WATCH_STATUS_FIELDS,
            )
          : createHookGroup(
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
