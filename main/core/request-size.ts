import {
  LABEL_ALLOWANCE_BYTES,
  MAX_ARGUMENT_DEPTH,
  MAX_TEXT_BYTES,
  TOO_LARGE_MESSAGE,
} from "../../app/protocol/limits.ts";
import { isNumberLiteral } from "../../app/protocol/number-literal.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { RequestError } from "./request-error.ts";

/** Fixed cost of a value: an empty one still needs a row and analysis time. */
const BYTES_PER_VALUE = 32;

/** Returns the size of the request's text. Throws a `RequestError` above `MAX_TEXT_BYTES` or `MAX_ARGUMENT_DEPTH`. */
export function measureRequestBytes({
  subject,
  arguments: args,
  env,
  agent,
  session,
  cwd,
  description,
}: ApprovalRequest): number {
  const language = subject.kind === "code" ? subject.language : undefined;
  const labelBytes = measureValueBytes([agent, session, cwd, description, language]);
  const contentBytes =
    measureValueBytes("text" in subject ? subject.text : subject) +
    measureValueBytes(args) +
    measureValueBytes(env);
  if (contentBytes + Math.max(0, labelBytes - LABEL_ALLOWANCE_BYTES) > MAX_TEXT_BYTES) {
    throw new RequestError("too-large", TOO_LARGE_MESSAGE);
  }
  return contentBytes + labelBytes;
}

function measureValueBytes(value: unknown, depth = 0): number {
  if (typeof value === "string" || value instanceof Uint8Array) return Buffer.byteLength(value);
  if (isNumberLiteral(value)) return value.length;
  if (typeof value !== "object" || value === null) return 0;
  if (depth > MAX_ARGUMENT_DEPTH) {
    throw new RequestError("too-deep", `Arguments may nest at most ${MAX_ARGUMENT_DEPTH} levels deep.`);
  }
  let size = 0;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    size += BYTES_PER_VALUE + measureValueBytes(key) + measureValueBytes(Reflect.get(value, key), depth + 1);
    if (size > MAX_TEXT_BYTES) break;
  }
  return size;
}
