import * as z from "zod/mini";
import type { Outcome } from "./request.ts";

const optionalString = z.optional(z.string("must be a string"));
const TIMEOUT_ERROR_MESSAGE = "must be a whole number of milliseconds, from 1 to 2147483647";

/**
 * The body of `POST /v1/approvals`. Unknown fields are rejected, because they could affect what the caller executes.
 */
export const approvalBodySchema = z.strictObject(
  {
    command: optionalString,
    commandBase64: optionalString,
    language: optionalString,
    cwd: optionalString,
    env: z.optional(z.record(z.string(), z.string("must be a string"), "must be an object of strings")),
    agent: optionalString,
    session: optionalString,
    description: optionalString,
    timeoutMs: z.optional(
      z
        .int(TIMEOUT_ERROR_MESSAGE)
        .check(z.gte(1, TIMEOUT_ERROR_MESSAGE), z.lte(2 ** 31 - 1, TIMEOUT_ERROR_MESSAGE)),
    ),
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? `has an unknown field: ${issue.keys[0]}` : "must be a JSON object",
  },
);

export type ApprovalBody = z.infer<typeof approvalBodySchema>;

/** An allow echoes the command in the request's field: `command` or `commandBase64`. */
export type ApprovalReply = Outcome & { id: string } & Pick<ApprovalBody, "command" | "commandBase64">;

export interface ErrorReply {
  error: { code: string; message: string };
}
