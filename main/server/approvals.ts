import type { RawText } from "../../app/protocol/request.ts";
import { type ApprovalBody, approvalBodySchema, type ApprovalReply } from "../../app/protocol/socket-api.ts";
import { createTextSubject } from "../../app/view/text-subject.ts";
import type { Core } from "../core/core.ts";
import { RequestError } from "../core/request-error.ts";
import type { RouteContext } from "./route-context.ts";

export async function answerApproval(
  { approvals }: Core,
  { body, remote, disconnectSignal }: RouteContext,
): Promise<ApprovalReply> {
  const issue = approvalBodySchema.safeParse(body).error?.issues[0];
  if (issue)
    throw new RequestError("invalid-request", `${issue.path.join(".") || "The body"} ${issue.message}.`);

  // Use `body`, not the parsed copy, which omits a variable named `__proto__`.
  const { command, commandBase64, language, ...context } = body as ApprovalBody;
  const subject = createTextSubject(parseCommand(command, commandBase64), language);
  const outcome = await approvals.submitRequest({ ...context, subject, remote }, disconnectSignal);
  return outcome.decision === "allow" ? { ...outcome, command, commandBase64 } : outcome;
}

function parseCommand(command: string | undefined, base64: string | undefined): RawText {
  if ((command === undefined) === (base64 === undefined)) {
    throw new RequestError("invalid-request", "Send either command or commandBase64.");
  }
  const text = command ?? decodeBase64(base64!);
  const isBlank =
    typeof text === "string" ? !/[^ \t\n]/.test(text) : text.every((byte) => [9, 10, 32].includes(byte));
  if (isBlank) throw new RequestError("empty-command", "The command is empty.");
  return text;
}

/** Accepts canonical base64 only: decoders differ on other input, and the caller must decode the displayed bytes. */
function decodeBase64(base64: string): Uint8Array {
  const bytes = Buffer.from(base64, "base64");
  if (
    bytes.toString("base64").replace(/={1,2}$/, "") !== base64.replace(/\r?\n/g, "").replace(/={1,2}$/, "")
  ) {
    throw new RequestError("invalid-request", "commandBase64 is not valid base64.");
  }
  return bytes;
}
