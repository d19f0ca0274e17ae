import { isUtf8 } from "node:buffer";
import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_BODY_BYTES, MAX_PENDING_BYTES, TOO_LARGE_MESSAGE } from "../../app/protocol/limits.ts";
import { RequestError } from "../core/request-error.ts";

/** Total across all connections, which bounds the memory of incomplete uploads. */
let inFlightBytes = 0;
/** A body up to this size is exempt from the total, so that stalled uploads cannot starve other callers. */
const SMALL_BODY_BYTES = 64 * 1024;

/** Returns the body's text and its parsed value. */
export async function readJsonBody(
  request: IncomingMessage,
  response: ServerResponse,
): Promise<{ json: string; value: unknown }> {
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES)
    throw new RequestError("too-large", TOO_LARGE_MESSAGE);
  if (request.headers.expect) response.writeContinue();

  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      inFlightBytes += chunk.length;
      if (size > MAX_BODY_BYTES) throw new RequestError("too-large", TOO_LARGE_MESSAGE);
      if (size > SMALL_BODY_BYTES && inFlightBytes > MAX_PENDING_BYTES) {
        throw new RequestError("busy", "Too many large requests are arriving at once.");
      }
      chunks.push(chunk);
    }
  } finally {
    inFlightBytes -= size;
  }
  return parseJsonBody(Buffer.concat(chunks));
}

function parseJsonBody(body: Buffer): { json: string; value: unknown } {
  if (!isUtf8(body)) {
    throw new RequestError(
      "invalid-utf8",
      "The body is not valid UTF-8. Send such a command as commandBase64.",
    );
  }
  try {
    const json = new TextDecoder().decode(body);
    return { json, value: JSON.parse(json) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // V8's message quotes the body, which may hold a secret.
    const position = / at position \d+/.exec(error.message)?.[0] ?? "";
    throw new RequestError("invalid-json", `The body is not valid JSON${position}.`);
  }
}
