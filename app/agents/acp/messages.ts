// What `plainsight acp` posts to the app.
import * as z from "zod/mini";
import type { ApprovalRequest, Outcome } from "../../protocol/request.ts";
import type { SessionEvent } from "../../protocol/sessions.ts";
import { createAnswerFormatter } from "../agent-adapter.ts";
import { AGENT_MANIFESTS } from "../manifests.ts";
import { describePayloadError } from "../payload-error.ts";
import { isAbsolutePath, markReadOnlyTool, toolInputSchema } from "../tools/tool-call.ts";
import { followsShellDirectory, relocateRequest } from "./call-directory.ts";
import { parsePermissionRequest } from "./permission-request.ts";
import { describeToolCall } from "./tool-call.ts";

export type AcpEvent =
  /** The session is open for as long as this request is. */
  | { type: "attachment"; agent: string; session: string }
  | { type: "activity"; event: SessionEvent }
  | {
      type: "ask";
      request: ApprovalRequest;
      /** The agent's hook, if it is connected, reports the true directory of this call. */
      isLocatedByHook: boolean;
      answer: (outcome: Outcome) => unknown;
    }
  /** The editor gets it, unless a deny rule matches the part that was read. */
  | {
      type: "unrecognized";
      agent: string;
      reason: string;
      partial?: { request: ApprovalRequest; denial: unknown };
    };

const MAX_PROTOCOL_VERSION = 2;

const optionalString = z.catch(z.optional(z.string()), undefined);
const optionalPath = z.catch(z.optional(z.string().check(z.refine(isAbsolutePath))), undefined);
const sessionShape = {
  agentInfo: z.catch(z.object({ name: z.string(), title: optionalString }), { name: "An ACP agent" }),
  sessionId: z.string(),
  cwd: optionalPath,
};
const permissionBodySchema = z.object({
  ...sessionShape,
  type: z.literal("permission"),
  protocolVersion: z.optional(z.unknown()),
  /** The session of the call, if `sessionId` is that of an ancestor. */
  subagentId: optionalString,
  location: z.optional(z.object({ cwd: optionalPath, mayHaveMoved: z.boolean() })),
  messages: z.array(z.object({ params: z.looseObject({ update: z.optional(toolInputSchema) }) })),
});
const bodySchema = z.discriminatedUnion("type", [
  permissionBodySchema,
  z.object({ ...sessionShape, type: z.literal("attachment") }),
  z.object({ ...sessionShape, type: z.literal("unrecognized"), reason: z.string() }),
  z.object({
    ...sessionShape,
    type: z.literal("activity"),
    activity: z.enum(["started", "prompted", "working", "waiting", "finished", "interrupted", "updated"]),
    prompt: optionalString,
    title: optionalString,
  }),
]);

/** Returns undefined for a body that is not the proxy's, and for a request that is no plain yes or no. */
export function parseAcpBody(body: unknown): AcpEvent | undefined {
  const { data } = bodySchema.safeParse(body);
  if (!data) return undefined;
  const { agentInfo, sessionId: session, cwd } = data;
  // An agent that also has hooks is the same agent to rules and to the session list.
  const words = agentInfo.name.toLowerCase().split(/[^a-z]+/);
  const manifest = AGENT_MANIFESTS.find(({ program }) => words.includes(program));
  const agent = manifest?.id ?? (agentInfo.title || agentInfo.name);
  if (data.type === "attachment") return { type: "attachment", agent, session };
  if (data.type === "unrecognized") return { type: "unrecognized", agent, reason: data.reason };
  if (data.type === "activity") {
    const { activity, prompt, title } = data;
    return { type: "activity", event: { agent, session, activity, cwd, prompt, title } };
  }
  if (Number(data.protocolVersion) > MAX_PROTOCOL_VERSION)
    return {
      type: "unrecognized",
      agent,
      reason: `protocolVersion: expected at most ${MAX_PROTOCOL_VERSION}`,
    };
  try {
    return parsePermissionBody(data, agent, manifest?.readOnlyTools);
  } catch (error) {
    if (!(error instanceof z.core.$ZodError)) throw error;
    return { type: "unrecognized", agent, reason: describePayloadError(error) };
  }
}

function parsePermissionBody(
  { sessionId, subagentId, cwd: rootDirectory, location, messages }: z.infer<typeof permissionBodySchema>,
  agent: string,
  readOnlyTools: readonly string[] | undefined,
): AcpEvent | undefined {
  const updates = messages.flatMap(({ params }) => (params.update ? [params.update] : []));
  const { call, captions, options, isFromSubagent } = parsePermissionRequest(
    messages.at(-1)?.params ?? {},
    updates,
  );
  const listOptionIds = (expectedKind: string): string[] =>
    options.filter(({ kind }) => kind === expectedKind).map(({ optionId }) => optionId);
  const [[allowId, otherAllowId], [rejectId]] = [listOptionIds("allow_once"), listOptionIds("reject_once")];
  const hasUniqueIds = new Set(options.map(({ optionId }) => optionId)).size === options.length;
  // Several ways to allow are the options of a question, and a mode switch can turn prompts off.
  const isYesOrNo =
    allowId !== undefined && otherAllowId === undefined && rejectId !== undefined && hasUniqueIds;
  if (!isYesOrNo || call.kind === "switch_mode") return undefined;

  const cwd = location ? location.cwd : rootDirectory;
  const { described, problem } = describeToolCall(call, { cwd, captions, wrapsCommands: agent === "codex" });
  if (!described) return { type: "unrecognized", agent, reason: problem! };
  let request: ApprovalRequest = {
    ...described.request,
    ...(cwd !== rootDirectory && { sessionDirectory: rootDirectory ?? "" }),
    subject: markReadOnlyTool(described.request.subject, readOnlyTools),
    agent,
    session: subagentId === undefined ? sessionId : `${sessionId}/${subagentId}`,
    hook: {
      passBehavior: "prompts",
      allowBehavior: "runs",
      isInEditor: true,
      dropsReason: true,
      unverified: described.isUnverified,
      unknownDirectory: !isAbsolutePath(described.request.cwd ?? ""),
      toolName: call.name,
      ...(subagentId !== undefined && { parentSession: sessionId }),
    },
  };
  const followsShell = followsShellDirectory(agent, call, request);
  // A subagent without a session of its own may be in a worktree that nothing reports.
  const isUnlocated = location?.mayHaveMoved || (isFromSubagent && subagentId === undefined);
  if (followsShell && isUnlocated) request = relocateRequest(request, undefined);
  const denial = { optionId: rejectId };
  if (problem) return { type: "unrecognized", agent, reason: problem, partial: { request, denial } };
  return {
    type: "ask",
    request,
    isLocatedByHook: followsShell && agent === "claude-code",
    answer: createAnswerFormatter({ optionId: allowId }, () => denial),
  };
}
