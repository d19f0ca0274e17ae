// What `plainsight acp` posts to the app.
import * as z from "zod/mini";
import type { ApprovalRequest, Outcome } from "../../protocol/request.ts";
import type { SessionEvent } from "../../protocol/sessions.ts";
import { createAnswerFormatter } from "../agent-adapter.ts";
import { AGENT_MANIFESTS } from "../manifests.ts";
import { isAbsolutePath, markReadOnlyTool, toolInputSchema } from "../tools/tool-call.ts";
import { describeToolCall, toolCallSchema } from "./tool-call.ts";

export type AcpEvent =
  /** The session is open for as long as this request is. */
  | { type: "attachment"; agent: string; session: string }
  | { type: "activity"; event: SessionEvent }
  | { type: "ask"; request: ApprovalRequest; answer: (outcome: Outcome) => unknown };

const optionalString = z.catch(z.optional(z.string()), undefined);
const sessionShape = {
  agentInfo: z.catch(z.object({ name: z.string(), title: optionalString }), { name: "An ACP agent" }),
  sessionId: z.string(),
  cwd: optionalString,
};
const bodySchema = z.discriminatedUnion("type", [
  z.object({ ...sessionShape, type: z.literal("attachment") }),
  z.object({
    ...sessionShape,
    type: z.literal("activity"),
    activity: z.enum(["started", "prompted", "working", "waiting", "finished", "interrupted", "updated"]),
    prompt: optionalString,
    title: optionalString,
  }),
  z.object({
    ...sessionShape,
    type: z.literal("permission"),
    messages: z.array(z.object({ params: z.looseObject({ update: z.optional(toolInputSchema) }) })),
  }),
]);
/** Strict, since an unknown field could change what an option means. */
const permissionParamsSchema = z.strictObject({
  sessionId: z.string(),
  toolCall: toolInputSchema,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
  _meta: z.optional(z.unknown()),
});

/** Returns undefined for a shape that is not understood, which the editor then gets. */
export function parseAcpBody(body: unknown): AcpEvent | undefined {
  const { data } = bodySchema.safeParse(body);
  if (!data) return undefined;
  const { agentInfo, sessionId: session } = data;
  const cwd = data.cwd !== undefined && isAbsolutePath(data.cwd) ? data.cwd : undefined;
  // An agent that also has hooks is the same agent to rules and to the session list.
  const words = agentInfo.name.toLowerCase().split(/[^a-z]+/);
  const manifest = AGENT_MANIFESTS.find(({ program }) => words.includes(program));
  const agent = manifest?.id ?? (agentInfo.title || agentInfo.name);
  if (data.type === "attachment") return { type: "attachment", agent, session };
  if (data.type === "activity") {
    const { activity, prompt, title } = data;
    return { type: "activity", event: { agent, session, activity, cwd, prompt, title } };
  }

  const params = permissionParamsSchema.safeParse(data.messages.at(-1)?.params).data;
  const updates = [...data.messages.map((message) => message.params.update), params?.toolCall];
  const fields = updates
    .flatMap((update) => Object.entries(update ?? {}))
    .filter(([, value]) => value !== null);
  const call = toolCallSchema.safeParse(Object.fromEntries(fields)).data;
  const listOptionIds = (expectedKind: string): string[] =>
    params?.options.filter(({ kind }) => kind === expectedKind).map(({ optionId }) => optionId) ?? [];
  const [[allowId, otherAllowId], [rejectId]] = [listOptionIds("allow_once"), listOptionIds("reject_once")];
  const hasUniqueIds =
    new Set(params?.options.map(({ optionId }) => optionId)).size === params?.options.length;
  // Several ways to allow are the options of a question, and a mode switch can turn prompts off.
  const isYesOrNo =
    allowId !== undefined && otherAllowId === undefined && rejectId !== undefined && hasUniqueIds;
  const described =
    call && isYesOrNo && call.kind !== "switch_mode" ? describeToolCall(call, cwd) : undefined;
  if (!described) return undefined;
  const { request, isUnverified } = described;
  return {
    type: "ask",
    request: {
      ...request,
      subject: markReadOnlyTool(request.subject, manifest?.readOnlyTools),
      agent,
      session,
      hook: {
        passBehavior: "prompts",
        allowBehavior: "runs",
        isInEditor: true,
        dropsReason: true,
        unverified: isUnverified,
        unknownDirectory: request.cwd === undefined,
        toolName: call?.name,
      },
    },
    answer: createAnswerFormatter({ optionId: allowId }, () => ({ optionId: rejectId })),
  };
}
